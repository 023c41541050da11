"""What the hooks remember between the events of one agent session.

Only `post-tool-use` runs in parallel with itself, and it holds the project's lock.
"""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

import msgspec

from wikigraph.base.atomic import replacing
from wikigraph.base.cache import cache_home, digest
from wikigraph.base.feedback import Collected
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.site import Site
from wikigraph.graph.workspace import Workspace
from wikigraph.policy.state import record_writes, state_folder

T = TypeVar("T")
# `doctor` sends its sample events under this name, and they must leave no trace.
TRIAL_SESSION = "wikigraph-doctor"
RECORD_REMEDY = "`wikigraph record session_shutdown` brings the log and hot.md up to date."
_FOLDER = "sessions-1"  # The number is the version of the files in it.
_KEPT_SECONDS = 14 * 86400


class Progress(msgspec.Struct):
    prompts: int = 0
    rules_stated_at: int | None = None  # Each `_at` is a count of prompts.
    reminded_at: int | None = None
    turn_began: float = 0.0
    turn_is_open: bool = False
    written: list[str] = []  # In the turns that have ended since the session was last recorded.
    held_context: str = ""  # For the model, with the next prompt.


class PageNote(msgspec.Struct, frozen=True):
    """The last write of a page by the agent's file tools."""

    path: str
    time: float
    created: float = 0.0  # When the agent's tool said that it made the file.


class Ledger(msgspec.Struct):
    """The wiki as the session last saw it. A finding is a rule and a subject, under its page's path."""

    pages: dict[str, bytes] = {}  # Each one's content key.
    others: list[str] = []  # The files that are no pages.
    policy: str = ""
    time: float = 0.0
    head: str = ""  # Git's.
    mark: tuple[bytes, int] | None = None  # Of the graph, if that is kept from call to call.
    known: dict[str, list[tuple[str, str]]] = {}
    told: dict[str, list[tuple[str, str]]] = {}  # Those of `known` that were reported, or are committed.


class Session:
    def __init__(self, workspace: Workspace, identifier: str) -> None:
        project = workspace.project(Collected())
        self.workspace, self.project, self.identifier = workspace, project, identifier or "unnamed"
        self.settings = project.config.hooks
        self._is_trial = identifier == TRIAL_SESSION
        # Only `init` makes a state folder, so without one the notes go to the cache.
        state = state_folder(project)
        self._sessions = (state if state and not (state / _FOLDER).is_symlink() else cache_home()) / _FOLDER
        self._folder = self._sessions / digest(os.fsencode(project.wiki), self.identifier)
        self._end_failure = f"end-failure-{digest(os.fsencode(project.wiki))}"

    @cached_property
    def compilation(self) -> Compilation:
        return self.workspace.compile(self.project.feedback)

    @property
    def site(self) -> Site:
        return self.compilation.site

    @cached_property
    def progress(self) -> Progress:
        return self._read("progress", Progress) or Progress()

    def save_progress(self) -> None:
        self._write("progress", self.progress)

    def take_held_context(self) -> str:
        held, self.progress.held_context = self.progress.held_context, ""
        return held

    def save_end_failure(self, cause: str | None) -> None:
        """No client shows what a hook says as the session ends, so it is kept for the next session."""
        if cause:
            self._write(self._end_failure, cause)
        elif not self._is_trial:
            with suppress(OSError):
                (self._folder / self._end_failure).unlink()

    def take_end_failures(self) -> list[str]:
        """Why earlier sessions on this wiki were not recorded. A trial leaves them in place."""
        causes = set()
        for file in self._sessions.glob(f"*/{self._end_failure}"):
            with suppress(OSError, ValueError, msgspec.DecodeError):
                causes.add(msgspec.msgpack.decode(file.read_bytes(), type=str))
                if not self._is_trial:
                    file.unlink()
        return [f"An earlier session's end was not recorded: {cause}" for cause in sorted(causes)]

    def snapshot(self) -> dict[str, bytes] | None:
        """Each page's content key as the turn began."""
        return self._read("snapshot", dict[str, bytes])

    def save_snapshot(self) -> None:
        self._write("snapshot", {path: self.site.library.key(path) for path in self.site.listing.pages})

    def ledger(self) -> Ledger | None:
        return self._read("ledger", Ledger)

    def save_ledger(self, ledger: Ledger) -> None:
        self._write("ledger", ledger)

    def page_note(self, path: str) -> PageNote | None:
        return self._read(f"page-{digest(path)}", PageNote)

    def page_notes(self) -> list[PageNote]:
        notes = (self._read(file.name, PageNote) for file in self._folder.glob("page-*"))
        return [note for note in notes if note]

    def save_page_note(self, note: PageNote) -> None:
        self._write(f"page-{digest(note.path)}", note)

    def unseen(self, notices: Iterable[str]) -> list[str]:
        """The notices that this session has not been given yet. From now on it has."""
        new = [each for each in notices if not self._read(f"notice-{digest(ascii(each))}", bool)]
        for each in new:
            self._write(f"notice-{digest(ascii(each))}", True)
        return new

    def record_activity(self, pages: Iterable[str]) -> None:
        if self.settings.record_activity and not self._is_trial:
            try:
                record_writes(self.project, self.identifier, pages)
            except OSError as error:
                self.project.feedback.notice(f"The activity file could not be written: {error.strerror}.")

    def forget_old_sessions(self) -> None:
        import shutil

        for folder in self._sessions.glob("[0-9a-f]" * 32):
            with suppress(OSError):
                if folder != self._folder and time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
                    shutil.rmtree(folder)

    def _read(self, name: str, kind: type[T]) -> T | None:
        try:
            return msgspec.msgpack.decode((self._folder / name).read_bytes(), type=kind)
        except (OSError, ValueError, msgspec.DecodeError):
            return None

    def _write(self, name: str, value: object) -> None:
        if self._is_trial:
            return
        try:
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            with replacing(self._folder / name, durable=False) as stream:
                stream.write(msgspec.msgpack.encode(value))
        except OSError as error:
            self.project.feedback.notice(
                f"{self._sessions} cannot be written ({error.strerror}), so hooks may repeat themselves."
            )
