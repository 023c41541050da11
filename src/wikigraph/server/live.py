"""A wiki that is being edited while it is served."""

import secrets
import threading
import time
from collections.abc import Callable
from datetime import date

from wikigraph.base.cache import digest
from wikigraph.base.feedback import Feedback
from wikigraph.base.git import git, repository_of
from wikigraph.check.run import Check
from wikigraph.explorer.data import explorer_data
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.workspace import Workspace


class Snapshot:
    """The wiki as of one look, or later. Hold `lock` to use the compilation."""

    def __init__(self, compilation: Compilation, lock: threading.Lock, today: date, revision: str) -> None:
        self.compilation, self.lock, self.today, self.revision = compilation, lock, today, revision
        self._data: bytes | None = None

    def data(self) -> bytes:
        with self.lock:
            if self._data is None:
                self._data = explorer_data(Check(self.compilation, today=self.today), self.today)
        return self._data


class LiveWiki:
    def __init__(self, workspace: Workspace, feedback: Feedback, today: Callable[[], date]) -> None:
        self._workspace, self._feedback, self._today = workspace, feedback, today
        self._run = secrets.token_hex()  # A page that stays open must notice that the server is another.
        self._lock = threading.Lock()
        self._looked_at = time.monotonic()
        self._snapshot = self._look()

    def now(self) -> Snapshot:
        """Has every edit made before the call. Calls that wait together share one look at the files."""
        asked_at = time.monotonic()
        with self._lock:
            if self._looked_at <= asked_at:
                started = time.monotonic()
                latest = self._look()
                if latest.revision != self._snapshot.revision:
                    self._snapshot = latest
                self._looked_at = started
            return self._snapshot

    def _look(self) -> Snapshot:
        compilation, today = self._workspace.compile(self._feedback), self._today()
        wiki = compilation.project.wiki
        commit = git(wiki, "rev-parse", "HEAD") if repository_of(wiki) else None
        return Snapshot(compilation, self._lock, today, digest(self._run, compilation.version, commit, today))
