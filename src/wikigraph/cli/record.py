"""`wikigraph record`."""

import sys
import threading
from datetime import date

import click

from wikigraph.base.text import decode
from wikigraph.cli.options import Location, reads_wiki, say, today_option
from wikigraph.cli.written import report
from wikigraph.edit.record import record_event


@click.command()
@click.argument("event")
@click.option("--title", help="What happened, in a line.")
@click.option("--id", "identifier", help="The id of the plan, task or turn.")
@click.option(
    "--page", "pages", multiple=True, help="A page that it touched, by name or file. May be repeated."
)
@today_option
@reads_wiki()
def record(
    location: Location,
    event: str,
    title: str | None,
    identifier: str | None,
    pages: tuple[str, ...],
    today: date,
) -> None:
    """Write an event to the log, or to a page. A body is read from stdin.

    EVENT is ingest, query, lint, update, spec_hardened, plan_approved, subtask_completed, subtask_verified,
    subtask_failed, turn_end, session_shutdown, or one from the config.
    """
    project = location.open()
    body = _read_body() if sys.stdin and not sys.stdin.isatty() else ""
    report(
        record_event(project, event, title=title, identifier=identifier, pages=pages, body=body, today=today)
    )


def _read_body() -> str:
    """A harness that leaves the pipe open would otherwise wait with no clue why."""
    reminder = threading.Timer(2, say, ["Waiting for the body on stdin. Close it, or add < /dev/null."])
    reminder.daemon = True
    reminder.start()
    try:
        return decode(sys.stdin.buffer.read())
    finally:
        reminder.cancel()
