"""`wikigraph new`."""

from contextlib import suppress
from datetime import date

import click

from wikigraph.base.errors import WikigraphError
from wikigraph.cli.options import Location, reads_wiki, say, today_option
from wikigraph.cli.written import report
from wikigraph.edit.new import new_page
from wikigraph.gaps.new_twins import twin_warnings


@click.command()
@click.argument("type_name", metavar="TYPE")
@click.argument("title")
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    help="A frontmatter key. Repeat a key for a list.",
)
@today_option
@reads_wiki()
def new(location: Location, type_name: str, title: str, settings: tuple[str, ...], today: date) -> None:
    """Make a page with the keys and sections that its type needs, list it in the index, and log it."""
    outcome = new_page(location.open(), type_name, title, [_pair(each) for each in settings], today)
    report(outcome)
    with suppress(WikigraphError):  # The page is made. A fault in the rules is for `check` to report.
        for warning in twin_warnings(location.compile(), outcome.files[0], today):
            say(warning)


def _pair(setting: str) -> tuple[str, str]:
    key, equals, value = setting.partition("=")
    if not equals:
        raise WikigraphError(f"--set {setting} has no value. Write --set KEY=VALUE.")
    return key.strip(), value.strip()
