"""Where files come from: the disk, or the disk under text that is not saved. A View remembers what it saw."""

import hashlib
import os
import stat
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import Literal

from wikigraph.base.errors import error_in
from wikigraph.base.text import decode
from wikigraph.read.page import Unreadable

Kind = Literal["file", "folder", "linked file", "linked folder"]
Entries = dict[str, Kind]
# While a file's stamp stays, so does its content. An empty stamp vouches for nothing.
Stamp = tuple[int, ...]

# Without O_NONBLOCK, opening a named pipe would wait for a writer for ever.
_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_CLOCK_TICK_NS = 2 * 10**9  # Of the coarsest file system. A second write within it may leave the same times.
_MOST_SETTINGS_BYTES = 2**28


def content_key(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


def failure_key(cause: Unreadable) -> bytes:
    return b"!" + content_key(str(cause).encode())


_stamp: Callable[[os.stat_result], Stamp] = attrgetter("st_size", "st_mtime_ns", "st_ctime_ns", "st_ino")


def trusted(stamp: Stamp) -> Stamp:
    """Nothing for a file that changed so lately that it could change again unseen."""
    now = time.time_ns()
    return () if stamp[1:] and min(abs(now - stamp[1]), abs(now - stamp[2])) < _CLOCK_TICK_NS else stamp


class Tree:
    """The disk. Paths are absolute."""

    def entries(self, folder: str) -> Entries:
        """Raises OSError."""
        with os.scandir(folder) as found:
            return {
                entry.name: ("linked folder" if os.path.isdir(entry) else "linked file")
                if entry.is_symlink()
                else ("folder" if entry.is_dir() else "file")
                for entry in found
            }

    def kind(self, path: str) -> Kind | None:
        """A link counts as what it leads to."""
        return "folder" if os.path.isdir(path) else "file" if os.path.exists(path) else None

    def stamp(self, path: str) -> Stamp:
        try:
            return _stamp(os.stat(path))
        except OSError:
            return ()

    def stamper(self) -> Callable[[str], Stamp]:
        """`stamp` by the shortest way, for a scan of every file."""
        return self.stamp

    def folder_stamp(self, folder: str) -> Stamp:
        return self.stamp(folder)

    def read(self, file: str, most_bytes: int) -> tuple[Stamp, bytes]:
        """Raises Unreadable."""
        try:
            handle = os.open(file, _FLAGS)
            try:
                status = os.fstat(handle)
                if not stat.S_ISREG(status.st_mode):
                    raise Unreadable("it is not a regular file")
                refuse_if_over(status.st_size, most_bytes)
                stamp, data = trusted(_stamp(status)), os.read(handle, status.st_size + 1)
                while len(data) < status.st_size and (more := os.read(handle, status.st_size)):
                    data += more
                return stamp, data
            finally:
                os.close(handle)
        except OSError as error:
            if isinstance(error, FileNotFoundError) and os.path.islink(file):
                raise Unreadable(
                    f"it is a symbolic link to {os.readlink(file)!r}, which is not there"
                ) from error
            raise Unreadable(f"it could not be opened ({error.strerror})") from error

    def is_on_disk(self, file: str) -> bool:
        """Whether another process would read the same bytes by this name."""
        return True

    def commit_in(self, top: Path) -> str | None:
        """The commit that this tree shows of that repository. None is its working tree."""
        return None


def refuse_if_over(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise Unreadable(f"it is over the limit of {most_bytes:,} bytes")


class Overlay(Tree):
    """Another tree, with some files changed or added. A file or a folder whose bytes are None is gone."""

    def __init__(self, under: Tree, files: Mapping[str, bytes | None] | None = None) -> None:
        self.under = under
        self.lay(files or {})

    def lay(self, files: Mapping[str, bytes | None]) -> None:
        """In place of those that were there."""
        self.files = dict(files)
        self._gone = {path for path, data in files.items() if data is None}
        self._inside: dict[str, list[str]] = {}  # By folder, the files at any depth.
        for file in files:
            path = file
            while path != (path := os.path.dirname(path)):
                self._inside.setdefault(path, []).append(file)

    def entries(self, folder: str) -> Entries:
        if self._is_gone(folder):
            return {}
        start, found = os.path.join(folder, ""), {}
        inside = {file[len(start) :]: self.files[file] for file in self._inside.get(folder, ())}
        if not inside or self.under.kind(folder):
            found = dict(self.under.entries(folder))
        for path, data in inside.items():
            name, is_deeper, _ = path.partition(os.sep)
            if data is not None:
                found.setdefault(name, "folder" if is_deeper else "file")
            elif not is_deeper:
                found.pop(name, None)
        return found

    def kind(self, path: str) -> Kind | None:
        if self._is_gone(path):
            return None
        if path in self.files:
            return "file"
        return self.under.kind(path) or ("folder" if path in self._inside else None)

    def _is_gone(self, path: str) -> bool:
        if not self._gone:
            return False
        above = os.path.normpath(path)
        while above not in self._gone:
            if above == (above := os.path.dirname(above)):
                return False
        return True

    def stamp(self, path: str) -> Stamp:
        return () if path in self.files else self.under.stamp(path)

    def stamper(self) -> Callable[[str], Stamp]:
        return self.stamp if self.files else self.under.stamper()

    def folder_stamp(self, folder: str) -> Stamp:
        return () if folder in self._inside else self.under.folder_stamp(folder)

    def read(self, file: str, most_bytes: int) -> tuple[Stamp, bytes]:
        if file not in self.files:
            return self.under.read(file, most_bytes)
        if (data := self.files[file]) is None:
            raise Unreadable("it could not be opened (No such file or directory)")
        refuse_if_over(len(data), most_bytes)
        return (), data

    def is_on_disk(self, file: str) -> bool:
        return file not in self.files and self.under.is_on_disk(file)

    def commit_in(self, top: Path) -> str | None:
        return self.under.commit_in(top)


class View:
    """A tree as it was first seen. `catch_up` says how it has changed since, in all that was looked at."""

    def __init__(self, tree: Tree, most_bytes: int = _MOST_SETTINGS_BYTES) -> None:
        self.tree, self.most_bytes = tree, most_bytes
        self._folders: dict[str, tuple[Stamp, Entries | None]] = {}
        self._files: dict[str, tuple[Stamp, bytes]] = {}
        self._kinds: dict[str, Kind | None] = {}

    def copy(self, tree: Tree) -> "View":
        """What this one saw, to be caught up with another tree."""
        twin = View(tree, self.most_bytes)
        twin._folders, twin._files, twin._kinds = dict(self._folders), dict(self._files), dict(self._kinds)
        return twin

    def entries(self, folder: str | Path) -> Entries | None:
        """None if the folder cannot be opened."""
        if (folder := str(folder)) not in self._folders:
            self._folders[folder] = self._list(folder)
        return self._folders[folder][1]

    def _list(self, folder: str) -> tuple[Stamp, Entries | None]:
        stamp = trusted(self.tree.folder_stamp(folder))
        try:
            entries = self.tree.entries(folder)
        except OSError:
            return (), None
        # What a link leads to can change while its folder does not.
        return () if {"linked file", "linked folder"} & set(entries.values()) else stamp, entries

    def kind(self, path: str | Path) -> Kind | None:
        if (path := str(path)) not in self._kinds:
            self._kinds[path] = self.tree.kind(path)
        return self._kinds[path]

    def read(self, file: str | Path) -> bytes:
        """The bytes as they are now. Raises Unreadable."""
        try:
            stamp, data = self.tree.read(file := str(file), self.most_bytes)
        except Unreadable as cause:
            self._files.setdefault(str(file), ((), failure_key(cause)))
            raise
        if file not in self._files:
            self._files[file] = stamp, content_key(data)
        return data

    def text(self, file: Path) -> str:
        try:
            return decode(self.read(file))
        except Unreadable as cause:
            raise error_in(file, None, f"cannot be read: {cause}.") from cause

    def key(self, file: str) -> bytes:
        """Identifies the content that was seen."""
        if file not in self._files:
            with suppress(Unreadable):
                self.read(file)
        return self._files[file][1]

    def keys(self, files: Mapping[str, str]) -> dict[str, bytes]:
        """By each file's name."""
        seen = self._files
        return {name: seen[file][1] if file in seen else self.key(file) for name, file in files.items()}

    def saw(self, file: str, stamp: Stamp, key: bytes) -> None:
        """For a file that another process read."""
        self._files[file] = stamp, key

    def forget(self, file: str) -> None:
        self._files.pop(file, None)

    def catch_up(self, only: Collection[str] | None = None) -> tuple[set[str], set[str]]:
        """The files whose content changed, and the paths that came, went or changed their kind.

        With `only`, every other file is taken to have the content that was seen.
        """
        stamp_of, edited, files = self.tree.stamper(), set(), self._files
        seen = files.items() if only is None else [(file, files[file]) for file in only if file in files]
        for file in [file for file, (stamp, _) in seen if not stamp or stamp != stamp_of(file)]:
            if self._files.pop(file)[1] != self.key(file):
                edited.add(file)
        moved = {path for path, kind in self._kinds.items() if kind != self.tree.kind(path)}
        self._kinds |= {path: self.tree.kind(path) for path in moved}
        for folder, (stamp, before) in self._folders.items():
            if not stamp or stamp != self.tree.folder_stamp(folder):
                self._folders[folder] = _, after = self._list(folder)
                if before != after:
                    differing = (before or {}).items() ^ (after or {}).items()
                    moved.update([os.path.join(folder, name) for name, _ in differing] or [folder])
        return edited, moved
