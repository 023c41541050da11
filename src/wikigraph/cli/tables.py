"""`wikigraph list` and `render`."""

import shlex
import sys
from collections import Counter
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any

import click
import msgspec

from wikigraph.base.errors import WikigraphError, did_you_mean
from wikigraph.base.text import counted, printable
from wikigraph.cli.options import (
    Location,
    format_option,
    print_json,
    reads_wiki,
    say,
    timeout_option,
    today_option,
)
from wikigraph.cli.targets import open_targets, targets_argument
from wikigraph.cli.written import print_diff
from wikigraph.edit.files import shown_path
from wikigraph.edit.render import Request, render_tables
from wikigraph.graph.display import Display
from wikigraph.query.listing import Listing, list_pages
from wikigraph.query.page_query import PageQuery
from wikigraph.query.text_formats import TEXT_FORMATS

_SECONDS_A_PAGE = 10
_LONGEST_COMMENT = 20_000


def _listing_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command gets the arguments of `Listing.of`."""
    command = click.option("--limit", type=int, metavar="N", help="Only the first N pages.")(command)
    for flag, name, metavar, purpose in (
        ("--sort", "sort", "[-]KEYS", "Sort by these keys. A - before one puts the greatest first."),
        ("--columns", "columns", "KEYS", "The keys to show. By default, those of --where and --sort."),
        ("--where", "where", "CONDITION", "Such as 'rating>=7', with = != < <= > >= ~ !~. Repeatable."),
        ("--tag", "tags", "TAGS", "Only pages with all of these tags."),
        ("--type", "types", "TYPES", "Only pages of any of these types."),
    ):
        command = click.option(flag, name, multiple=True, metavar=metavar, help=purpose)(command)
    return command


@click.command()
@_listing_options
@format_option("table", "text", "json", "csv", "tsv", "markdown")
@click.option("--sparql", is_flag=True, help="Print the query instead of its table.")
@reads_wiki(argument=True)
def list(location: Location, output_format: str, sparql: bool, **options: Any) -> None:
    """Print a table of pages, chosen and sorted by their keys. Separate names with commas."""
    compilation = location.compile()
    table, name = list_pages(compilation, Listing.of(**options)), Display(compilation).name
    if sparql:
        click.echo(table.sparql, nl=False)
    elif output_format == "json":
        print_json({"version": 1, "columns": table.columns, "rows": table.records(name)})
    elif output_format in ("table", "text"):
        click.echo(TEXT_FORMATS["table"](table.joined(name), name), nl=False)
        say(counted(len(table.rows), "page") + ".")
    else:
        sys.stdout.write(TEXT_FORMATS[output_format](table.joined(name), name))


@click.command()
@targets_argument
@click.option("--write", is_flag=True, help="Change the files. Without it, only the diff is printed.")
@click.option("--check", is_flag=True, help="Exit 1 if a table is out of date.")
@format_option("text", "json")
@timeout_option("How long the tables of one page may take.", _SECONDS_A_PAGE)
@today_option
@reads_wiki()
def render(
    location: Location,
    targets: tuple[Path, ...],
    write: bool,
    check: bool,
    output_format: str,
    seconds: float,
    today: date,
) -> int:
    """Refresh the tables that pages ask for in <!-- wikigraph list ... --> comments."""
    if write and check:
        raise click.UsageError("--check changes nothing. Pass either it or --write.")
    compilation, pages = open_targets(location, targets)
    site = compilation.site
    draft, tables = render_tables(compilation, read_request, today=today, seconds=seconds, pages=pages)
    if write:  # Before printing, so that a closed pipe cannot stop it.
        draft.save()
    if output_format == "json":
        print_json({"version": 1, "written": write, "tables": msgspec.to_builtins(tables)})
    else:
        print_diff(site.project, draft.changes)
    for each in tables:
        place = f"{shown_path(site.project, site.project.wiki / each.path)}:{each.line}"
        if each.error:
            lines = map(printable, f"{place}: {each.error}".split("\n"))
            click.echo(click.style("error: ", fg="red", bold=True) + "\n    ".join(lines), err=True)
        elif check and each.state == "stale":
            say(f"{place}: This table is out of date.")
    states = Counter(each.state for each in tables)
    stale = f"{counted(states['stale'], 'table')} in {counted(len(draft.changes), 'file')}"
    if states["stale"]:
        say(f"Rendered {stale}." if write else f"Would render {stale}. Run `wikigraph render --write`.")
    elif states["current"]:
        say(f"{counted(states['current'], 'table is', 'tables are')} up to date.")
    elif not tables:
        say("No page asks for a table.")
    return 2 if states["failed"] else int(check and states["stale"] > 0)


# What a comment may say. These commands only parse, and have no option that names a file or a server.
_IN_COMMENTS = {
    "list": click.command("list", add_help_option=False)(_listing_options(lambda: None)),
    "query": click.Command(
        "query",
        params=[click.Argument(["query"]), click.Option(["--param"], multiple=True)],
        add_help_option=False,
    ),
}


def read_request(comment: str) -> Request:
    if len(comment) > _LONGEST_COMMENT:
        raise WikigraphError(f"The comment is over {_LONGEST_COMMENT:,} characters. Use a named query.")
    try:
        name, *arguments = shlex.split(comment.replace("\xa0", " "))  # As pasted from a web page.
    except ValueError as error:
        raise WikigraphError(f"The comment cannot be read: {error}. Quote as in a shell.") from error
    if name not in _IN_COMMENTS:
        raise WikigraphError(f"'{name}' gives no table.{did_you_mean(name, _IN_COMMENTS)}")
    command = _IN_COMMENTS[name]
    try:
        given = command.make_context(name, arguments).params
    except click.ClickException as error:
        flags = ", ".join(flag for each in command.params for flag in each.opts if flag.startswith("-"))
        raise WikigraphError(
            f"{error.format_message().rstrip('.')}. In a page, `{name}` takes {flags}. "
            "Put straight quotes around what has spaces."
        ) from error
    if name == "list":
        return Listing.of(**given)
    if bare := next((pair for pair in given["param"] if "=" not in pair), None):
        raise WikigraphError(f"Write --param as NAME=VALUE, such as page={bare}.")
    return PageQuery(given["query"], tuple(pair.partition("=")[::2] for pair in given["param"]))
