"""A wiki that is being edited while it is served."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import date
from functools import cached_property, partial

from wikigraph.base.cache import digest
from wikigraph.base.errors import WikigraphError
from wikigraph.base.feedback import Feedback
from wikigraph.base.git import head_of
from wikigraph.check.run import Check
from wikigraph.explorer.data import explorer_data
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.workspace import Workspace


class Snapshot:
    def __init__(self, compilation: Compilation, today: date, revision: str) -> None:
        self.compilation, self.today, self.revision = compilation, today, revision

    @cached_property
    def data(self) -> bytes:
        return explorer_data(Check(self.compilation, today=self.today), self.today)


# Gives the wiki to one thread at a time. What it gave must not be used afterwards.
Hold = Callable[[], AbstractContextManager[Snapshot]]


class Unavailable(Exception):
    """The wiki cannot be compiled just now."""


class LiveWiki:
    def __init__(self, workspace: Workspace, feedback: Feedback, today: Callable[[], date]) -> None:
        self._workspace, self._feedback, self._today = workspace, feedback, today
        self._run = secrets.token_hex()  # A page that stays open must notice that the server is another.
        self._lock = threading.Lock()
        self._looked_at = time.monotonic()
        self._snapshot = self._look()

    def from_now(self) -> Hold:
        """With every edit made before this call. Requests that wait together share one look at the files."""
        return partial(self._held, time.monotonic())

    def now(self) -> AbstractContextManager[Snapshot]:
        return self._held(time.monotonic())

    @contextmanager
    def _held(self, asked_at: float) -> Iterator[Snapshot]:
        with self._lock:
            if self._looked_at <= asked_at:
                started, self._looked_at = time.monotonic(), 0  # A look that fails spoils the last one too.
                try:
                    latest = self._look()
                except (WikigraphError, OSError) as error:
                    raise Unavailable(f"The wiki cannot be read just now. {error}") from error
                if latest.revision != self._snapshot.revision:
                    self._snapshot = latest
                self._looked_at = started
            yield self._snapshot

    def _look(self) -> Snapshot:
        compilation, today = self._workspace.compile(self._feedback), self._today()
        commit = head_of(compilation.project.wiki)
        return Snapshot(compilation, today, digest(self._run, compilation.version, commit, today))
