"""`wikigraph hook`."""

from datetime import date

import click

from wikigraph.agent.protocol import EVENTS
from wikigraph.cli.hook_process import answer
from wikigraph.cli.options import Location, reads_wiki, today_option


@click.command()
@click.argument("event", type=click.Choice(list(EVENTS), case_sensitive=False), metavar="EVENT")
@today_option
@reads_wiki()
def hook(location: Location, event: str, today: date) -> None:
    """Answer a coding agent's event, given as JSON on stdin. Always exits 0.

    EVENT is session-start, user-prompt-submit, post-tool-use, stop or session-end.
    """
    answer(event, wiki=location.wiki, cache=location.cache, today=today)
