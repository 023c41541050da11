"""`.wiki/state/`: what this machine remembers about a wiki. `init` makes the folder, and git ignores it.

`last-lint.json` dates the last check. `activity.jsonl` says which agent session wrote which page, and when.
"""

import os
import sys
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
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


VERSION = 1


class PageWrite(msgspec.Struct, frozen=True):
    version: int
    time: float  # Seconds since 1970.
    page: str
    session: str


def _file(project: Project) -> Path | None:
    folder = state_folder(project)
    return file if folder and not (file := folder / "activity.jsonl").is_symlink() else None


def _turn_to_append(file: Path) -> AbstractContextManager[object]:
    """POSIX keeps parallel appends apart by itself, which spares a hook the slow import of the lock."""
    if sys.platform == "win32":
        from filelock import FileLock

        return FileLock(file.with_suffix(".lock"))
    return nullcontext()


def record_writes(project: Project, session: str, pages: Iterable[str]) -> None:
    """Does nothing in a project without a state folder."""
    lines = msgspec.json.Encoder().encode_lines(
        [PageWrite(VERSION, time.time(), page, session) for page in pages]
    )
    if lines and (file := _file(project)):
        with _turn_to_append(file), file.open("a+b", buffering=0) as stream:
            stream.seek(max(0, stream.seek(0, os.SEEK_END) - 1))
            is_torn = stream.read(1) not in (b"", b"\n")  # As a full disk leaves it.
            stream.write(b"\n" * is_torn + lines)


def page_writes(project: Project) -> list[PageWrite]:
    """Oldest first, without lines that are damaged or from a newer wikigraph."""
    file = _file(project)
    try:
        lines = file.read_bytes().splitlines() if file else []
    except OSError:
        return []
    decode, writes = msgspec.json.Decoder(PageWrite).decode, []
    for line in lines:
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            writes.append(decode(line))
    return [write for write in writes if write.version == VERSION]
