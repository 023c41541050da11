"""Running a command again at every change to its wiki."""

import sys
from collections.abc import Callable
from datetime import datetime
from typing import NoReturn

import click
from watchfiles import watch

from wikigraph.base.errors import WikigraphError
from wikigraph.base.process import collect_often
from wikigraph.cli.options import Location, say

_LOOK_MILLISECONDS = 2000  # Events can be late or lost, so they only bring the next look forward.


def keep_running(location: Location, run: Callable[[], object]) -> NoReturn:
    """A fault at the start ends it. A later one, such as a half-typed config, is shown until it is mended."""
    collect_often()
    run()
    shown: object = location.last_version
    say("Watching for changes. Ctrl-C stops it.")
    _, root = location.folders()
    while True:
        for _ in watch(
            root,
            debounce=300,
            rust_timeout=_LOOK_MILLISECONDS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            if (state := _state(location)) != shown:
                shown = state
                if sys.stdout.isatty():
                    click.clear()
                say(f"Changed at {datetime.now():%H:%M:%S}.")
                try:
                    run()
                    shown = location.last_version
                except WikigraphError as error:
                    say(f"error: {error}")
                sys.stdout.flush()


def _state(location: Location) -> object:
    try:
        return location.compile().version
    except WikigraphError as error:
        return str(error)
