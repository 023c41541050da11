"""What `new` and `record` print."""

import os

import click

from wikigraph.base.text import printable
from wikigraph.cli.options import say
from wikigraph.edit.draft import Outcome


def report(outcome: Outcome) -> None:
    """The main file alone is data, so that `$EDITOR "$(wikigraph new ...)"` opens it."""
    names = [os.path.relpath(file) for file in outcome.files]
    if names:
        click.echo(printable(names[0]))
    say(f"Wrote {', '.join(names)}." if names else "Nothing was written.")
    for note in outcome.notes:
        say(note)
