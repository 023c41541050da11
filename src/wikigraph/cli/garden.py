"""`wikigraph mv`, `merge` and `rm`."""

from collections.abc import Callable
from contextlib import nullcontext

import click

from wikigraph.base.process import collector_paused
from wikigraph.cli.options import Decorator, Location, format_option, print_json, reads_wiki, say
from wikigraph.cli.written import print_diff_lines
from wikigraph.edit.diff import diff_lines
from wikigraph.edit.files import shown_path
from wikigraph.edit.lock import locked
from wikigraph.garden.merge import plan_merge
from wikigraph.garden.move import one_page, paths_meant, plan_move
from wikigraph.garden.plan import Plan, carry_out, plan_lines, take_back
from wikigraph.garden.remove import plan_removal
from wikigraph.graph.compilation import Compilation

_JSON_VERSION = 1
_write_option: Decorator = click.option(
    "--write", is_flag=True, help="Change the files. Without it, only the diff is printed."
)


@click.command()
@click.argument("old")
@click.argument("new")
@_write_option
@format_option("text", "json")
@reads_wiki()
def mv(location: Location, old: str, new: str, write: bool, output_format: str) -> None:
    """Rename or move a page, an attachment or a folder, and keep every link."""
    _run(location, lambda wiki: plan_move(wiki, *paths_meant(wiki.site, old, new)), write, output_format)


@click.command()
@click.argument("page")
@click.option("--into", required=True, metavar="PAGE", help="The page that stays.")
@_write_option
@format_option("text", "json")
@reads_wiki()
def merge(location: Location, page: str, into: str, write: bool, output_format: str) -> None:
    """Fold one page into another, and point its links there."""

    def plan(wiki: Compilation) -> Plan:
        return plan_merge(wiki, one_page(wiki.site, page), one_page(wiki.site, into))

    _run(location, plan, write, output_format)


@click.command()
@click.argument("page")
@click.option("--unlink", is_flag=True, help="Turn the links to it into text.")
@_write_option
@format_option("text", "json")
@reads_wiki()
def rm(location: Location, page: str, unlink: bool, write: bool, output_format: str) -> None:
    """Delete a page that nothing links to."""

    def plan(wiki: Compilation) -> Plan:
        return plan_removal(wiki, one_page(wiki.site, page), unlink=unlink)

    _run(location, plan, write, output_format)


def _run(location: Location, make: Callable[[Compilation], Plan], write: bool, output_format: str) -> None:
    project = location.open()
    with locked(project) if write else nullcontext(), collector_paused():
        if write:
            take_back(project)
        plan = make(Compilation(project, reasoner="none"))
        if write:  # Before printing, so that a closed pipe cannot stop it.
            carry_out(project, plan)
    if output_format == "json":
        renames = [{"from": shown_path(project, a), "to": shown_path(project, b)} for a, b in plan.renames]
        changes = [
            {
                "path": shown_path(project, each.file),
                "deleted": each.after is None,
                "diff": "".join(diff_lines(project, each)),
            }
            for each in plan.changes
        ]
        rest = {"links": plan.links, "notes": plan.notes}
        print_json(
            {"version": _JSON_VERSION, "written": write, "renames": renames, "changes": changes} | rest
        )
    else:
        print_diff_lines(plan_lines(project, plan))
    for note in plan.notes:
        project.feedback.notice(note)
    say(f"Done: {plan.summary}." if write else f"Would {plan.summary}. Pass --write to do it.")
