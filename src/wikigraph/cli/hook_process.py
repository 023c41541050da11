"""A hook as a process. The usual call never loads click, which would take a tenth of its time."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from pathlib import Path

from wikigraph.agent.hooks import run_hook
from wikigraph.agent.protocol import FAILURE, Reply, parse_input
from wikigraph.base.errors import WikigraphError, cause_of, is_bug
from wikigraph.base.process import NotResident
from wikigraph.base.text import printable


def answer(event: str, *, wiki: Path | None = None, cache: bool = True, today: date | None = None) -> None:
    given = parse_input(b"" if sys.stdin.isatty() else sys.stdin.buffer.read(), event, os.environ)
    reply = run_hook(event, given, wiki=wiki, cache=cache, today=today or date.today())
    sys.stdout.buffer.write(reply.encoded(given.hook_event_name))
    sys.stdout.flush()


def never_failing(run: Callable[[], object]) -> int:
    """Always 0, since an agent takes exit 2 as an order to erase the user's prompt or to block a step."""
    try:
        run()
    except NotResident:
        raise
    except BaseException as error:
        with suppress(Exception):
            _report(WikigraphError("It was interrupted.") if isinstance(error, KeyboardInterrupt) else error)
    return 0


def _report(error: BaseException) -> None:
    """An agent shows the user neither stderr nor plain stdout of a hook that exits 0."""
    sys.stdout.buffer.write(Reply(message=FAILURE + cause_of(error)).encoded(""))
    sys.stdout.flush()
    print("error:", printable(cause_of(error)), file=sys.stderr)
    if is_bug(error) and os.environ.get("WIKIGRAPH_DEBUG"):
        sys.excepthook(type(error), error, error.__traceback__)
