"""A wiki that is being edited while it is served."""

import threading
import time
from collections.abc import Callable
from datetime import date
from pathlib import Path

from wikigraph.base.cache import digest
from wikigraph.base.git import git, repository_of
from wikigraph.base.text import read_text
from wikigraph.check.run import Check
from wikigraph.graph.compilation import Compilation
from wikigraph.policy import layers
from wikigraph.policy.project import Project
from wikigraph.query.database import store_folder
from wikigraph.share.explorer_data import explorer_data


class Snapshot:
    """The wiki at one moment. The store and the explorer's data are made when first asked for."""

    def __init__(self, compilation: Compilation, today: date) -> None:
        self.compilation, self.today = compilation, today
        project = compilation.project
        policy = [
            (name, read_text(file))
            for kind in (layers.SHAPES, layers.LINT, layers.EXPLORE)
            for name, file in project.files(kind).items()
        ]
        commit = git(project.wiki, "rev-parse", "HEAD") if repository_of(project.wiki) else None
        self.revision = digest(compilation.fingerprint, policy, commit, today)
        self._store: Path | None = None
        self._data: bytes | None = None
        self.lock = threading.Lock()  # A Compilation is not safe to share between threads.

    def store(self) -> Path:
        if self._store is None or not self._store.is_dir():  # The cache may be emptied at any time.
            with self.lock:
                self._store = store_folder(self.compilation)
        return self._store

    def data(self) -> bytes:
        with self.lock:
            if self._data is None:
                self._data = explorer_data(Check(self.compilation, today=self.today), self.today)
        return self._data


class LiveWiki:
    def __init__(self, open_project: Callable[[], Project], today: Callable[[], date]) -> None:
        self._open_project, self._today = open_project, today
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
        return Snapshot(Compilation(self._open_project()), self._today())
