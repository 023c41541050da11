"""What the commands that change pages print."""

import os
import sys
from collections.abc import Iterable

import click

from wikigraph.base.text import printable
from wikigraph.cli.options import say
from wikigraph.edit.diff import diff_lines
from wikigraph.edit.draft import Outcome
from wikigraph.edit.files import Change
from wikigraph.policy.project import Project

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def report(outcome: Outcome) -> None:
    """The main file alone is data, so that `$EDITOR "$(wikigraph new ...)"` opens it."""
    names = [os.path.relpath(file) for file in outcome.files]
    if names:
        click.echo(printable(names[0]))
    say(f"Wrote {', '.join(names)}." if names else "Nothing was written.")
    for note in outcome.notes:
        say(note)


def print_diff(project: Project, changes: dict[str, Change]) -> None:
    print_diff_lines(line for _, change in sorted(changes.items()) for line in diff_lines(project, change))


def print_diff_lines(lines: Iterable[str]) -> None:
    """A pipe gets the pages' text as it is. A terminal must not act on it."""
    if not sys.stdout.isatty():
        sys.stdout.write("".join(lines))
        return
    for line in (part for each in lines for part in each.removesuffix("\n").split("\n")):
        click.secho(printable(line.removesuffix("\r")), fg=_COLOURS.get(line[:1]))
