"""`wikigraph new`."""

from datetime import date

import click

from wikigraph.base.errors import WikigraphError
from wikigraph.cli.options import Location, reads_wiki, today_option
from wikigraph.cli.written import report
from wikigraph.edit.new import new_page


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
    report(new_page(location.open(), type_name, title, [_pair(each) for each in settings], today))


def _pair(setting: str) -> tuple[str, str]:
    key, equals, value = setting.partition("=")
    if not equals:
        raise WikigraphError(f"--set {setting} has no value. Write --set KEY=VALUE.")
    return key.strip(), value.strip()
