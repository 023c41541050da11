"""`wikigraph hook`. It is `main` that makes it exit 0 whatever happens."""

import sys
from datetime import date

import click

from wikigraph.agent.hooks import run_hook
from wikigraph.agent.protocol import EVENTS, parse_input
from wikigraph.cli.options import Location, reads_wiki, today_option


@click.command()
@click.argument("event", type=click.Choice(list(EVENTS)), metavar="EVENT")
@today_option
@reads_wiki()
def hook(location: Location, event: str, today: date) -> None:
    """Answer a coding agent's event, given as JSON on stdin. Always exits 0.

    EVENT is session-start, user-prompt-submit, post-tool-use, stop or session-end.
    """
    given = parse_input(b"" if sys.stdin.isatty() else sys.stdin.buffer.read(), event)
    reply = run_hook(event, given, wiki=location.wiki, cache=location.cache, today=today)
    sys.stdout.buffer.write(reply.encoded(event))
