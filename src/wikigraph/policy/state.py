"""`.wiki/state/`: what this machine remembers about a wiki. `init` makes the folder, and git ignores it."""

import time
from contextlib import suppress
from datetime import date
from pathlib import Path

import msgspec

from wikigraph.base.atomic import write_atomically
from wikigraph.policy.project import Project


class LintStamp(msgspec.Struct, frozen=True):
    date: date
    time: float  # Seconds since 1970, to tell which page writes came after.
    version: int = 1


def state_folder(project: Project) -> Path | None:
    """None in a project that has none: commands that only read never create it."""
    folder = project.policy_folder / "state"
    return folder if folder.is_dir() and folder.resolve().is_relative_to(project.root) else None


def stamp_lint(project: Project, today: date) -> None:
    if (folder := state_folder(project)) and not (file := folder / "last-lint.json").is_symlink():
        with suppress(OSError):  # A read-only checkout can still be checked.
            write_atomically(file, msgspec.json.encode(LintStamp(today, time.time())))


def last_lint(project: Project) -> LintStamp | None:
    if folder := state_folder(project):
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode((folder / "last-lint.json").read_bytes(), type=LintStamp)
    return None
