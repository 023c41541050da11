"""`wikigraph fix`."""

from collections import Counter
from datetime import date
from pathlib import Path

import click

from wikigraph.base.text import counted
from wikigraph.cli.options import Location, allow_service_option, names_option, reads_wiki, say, today_option
from wikigraph.cli.targets import open_targets, targets_argument
from wikigraph.cli.written import print_diff
from wikigraph.edit.fix import plan_fixes


@click.command()
@targets_argument
@click.option("--write", is_flag=True, help="Change the files. Without it, only the diff is printed.")
@names_option("--select", "Mend only these rules.")
@names_option("--ignore", "Leave out these rules.")
@today_option
@allow_service_option
@reads_wiki()
def fix(
    location: Location,
    targets: tuple[Path, ...],
    write: bool,
    select: list[str],
    ignore: list[str],
    today: date,
    allow_service: bool,
) -> None:
    """Mend one-way edges, unindexed pages, loose or moved links, and unquoted frontmatter."""
    compilation, pages = open_targets(location, targets, allow_service=allow_service)
    site = compilation.site
    fixes = plan_fixes(site, today=today, select=select, ignore=ignore, pages=pages)
    if write:  # Before printing, so that a closed pipe cannot stop it.
        fixes.draft.save()
    print_diff(site.project, fixes.draft.changes)
    summary = f"{_findings(fixes.fixed)} in {counted(len(fixes.draft.changes), 'file')}"
    if not fixes.draft.changes:
        say("Nothing to fix.")
    else:
        say(f"Fixed {summary}." if write else f"Would fix {summary}. Pass --write to do it.")
    if fixes.left:
        say(f"No safe fix for {_findings(fixes.left)}. See `wikigraph check --show-info`.")


def _findings(by_rule: Counter[str]) -> str:
    each = ", ".join(f"{count:,} {rule}" for rule, count in sorted(by_rule.items()))
    return f"{counted(by_rule.total(), 'finding')} ({each})"
