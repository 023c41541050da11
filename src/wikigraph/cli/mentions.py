"""`wikigraph mentions`."""

from collections.abc import Callable
from pathlib import Path

import click

from wikigraph.base.errors import WikigraphError
from wikigraph.base.process import collector_paused
from wikigraph.base.text import counted
from wikigraph.cli.options import Location, format_option, print_json, reads_wiki, say
from wikigraph.cli.written import print_diff
from wikigraph.gaps import report
from wikigraph.gaps.linking import link_mentions
from wikigraph.gaps.mentions import Mention, find_mentions
from wikigraph.gaps.missing import MissingName, missing_names
from wikigraph.graph.site import Site
from wikigraph.read.discover import relative_path

_JSON_VERSION = 1


@click.command()
@click.argument("page", required=False)
@click.option("--missing", is_flag=True, help="List the names that several pages use and no page has.")
@click.option("--write", is_flag=True, help="Link the first mention in each page.")
@click.option("--dry-run", is_flag=True, help="Print the diff of --write, and change nothing.")
@format_option("text", "json")
@reads_wiki()
@collector_paused()
def mentions(
    location: Location, page: str | None, missing: bool, write: bool, dry_run: bool, output_format: str
) -> None:
    """Find where a page is named and not linked, and the names that have no page."""
    if missing and (page or write or dry_run):
        raise WikigraphError(
            "--missing lists names that have no page, so it takes no PAGE, --write or --dry-run."
        )
    compilation = location.compile()
    site, as_json = compilation.site, output_format == "json"

    def shown(path: str) -> str:
        return relative_path(site.listing.pages[path], Path.cwd())

    if missing:
        _print_missing(missing_names(compilation), shown, as_json)
        return
    found = find_mentions(compilation, site.find_page(page) if page else None)
    if write or dry_run:
        _link(site, found, as_json, is_real=not dry_run)
        return
    if as_json:
        _print_json(found)
    elif lines := report.mention_lines(found, shown, with_ordinary=bool(page)):
        click.echo("\n".join(lines))
    hint = " --dry-run shows the links, and --write makes them." * any(not each.doubt for each in found)
    say(report.mention_summary(found, with_ordinary=bool(page) or as_json) + hint)


def _print_missing(names: list[MissingName], shown: Callable[[str], str], as_json: bool) -> None:
    if as_json:
        rows = [
            {"name": name, "pages": [{"path": path, "line": line} for path, line in pages]}
            for name, pages in names
        ]
        print_json({"version": _JSON_VERSION, "missing": rows})
        return
    for line in report.missing_lines(names, shown):
        click.echo(line)
    say(report.missing_summary(names) + " --format json has them all." * (len(names) > report.MOST_NAMES))


def _print_json(found: list[Mention]) -> None:
    rows = [
        {"path": m.path, "line": m.line, "text": m.written, "targets": m.targets, "doubt": m.doubt or None}
        for m in found
    ]
    print_json({"version": _JSON_VERSION, "mentions": rows})


def _link(site: Site, found: list[Mention], as_json: bool, *, is_real: bool) -> None:
    draft, linked, refusals = link_mentions(site, found)
    if is_real:  # Before printing, so that a closed pipe cannot stop it.
        draft.save()
    if as_json:
        _print_json(linked)
    else:
        print_diff(site.project, draft.changes)
    for refusal in refusals:
        say(refusal)
    summary = f"{counted(len(linked), 'mention')} in {counted(len(draft.changes), 'file')}"
    if not linked:
        say("Nothing to link.")
    else:
        say(f"Linked {summary}." if is_real else f"Would link {summary}. Pass --write alone to do it.")
    if unwritable := sum(not each.doubt for each in found) - len(linked):
        say(f"No safe link could be written for {counted(unwritable, 'mention')}.")
