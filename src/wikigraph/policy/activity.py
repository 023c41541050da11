"""`.wiki/state/activity.jsonl`: which agent session wrote which page, and when. One JSON object a line."""

import os
import sys
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

import msgspec

from wikigraph.policy.project import Project
from wikigraph.policy.state import state_folder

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
