"""A git revision as a Tree, with no checkout."""

import errno
import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from wikigraph.base.cache import Cache
from wikigraph.base.errors import WikigraphError
from wikigraph.base.git import blob_hash, git, ignored_in
from wikigraph.history.commits import Repository
from wikigraph.read.discover import is_page_name
from wikigraph.read.page import Unreadable
from wikigraph.read.tree import Entries, Kind, Stamp, Tree, refuse_if_over

_LINK, _SUBMODULE = b"120000", b"160000"
_MOST_PREFETCHED_BYTES = 2**20  # Of one file that nothing has asked for yet.
_MOST_COMPARED_BYTES = 2**26


class Revision(Tree):
    """One commit's files, at the paths that a checkout would give them.

    What no commit can hold comes from the disk: paths outside the repository, submodules, and what git
    ignores. So does a file that the disk has as it is in the commit, which then keeps its stamp.
    """

    def __init__(self, top: Path, commit: str, wiki: Path, *, from_disk: Collection[Path] = ()) -> None:
        self._top, self._commit, self._inside = top, commit, os.path.join(top, "")
        self._repository = Repository(top, [], Cache(top, enabled=False))
        self._folders: dict[str, Entries] = defaultdict(dict, {str(top): {}})
        self._blobs: dict[str, str] = {}  # By file.
        self._links: dict[str, str | None] = {}  # Where each leads.
        self._untracked: set[str] = set()  # Each with all that is under it.
        self._is_same: dict[str, bool] = {}
        self._sizes: dict[str, int] = {}
        self._data: dict[str, bytes] = {}
        self._list([str(each) for each in from_disk if each.is_relative_to(top)])
        start = os.path.join(wiki, "")
        self._pages = {file for file in self._blobs if file.startswith(start) and is_page_name(file)}
        if not self._pages and self._located(str(wiki))[1]:
            raise WikigraphError(f"git ignores {wiki}, so no revision holds it. Take it out of .gitignore.")

    def _list(self, from_disk: list[str]) -> None:
        listed = git(self._top, "ls-tree", "-r", "-z", "--full-tree", self._commit)
        if listed is None:
            raise self._lacks("the list of files")
        untracked, links = [self._inside + ".git", *from_disk], {}
        left_out = tuple(os.path.join(each, "") for each in from_disk)
        for entry in listed.split(b"\0")[:-1]:
            header, _, name = entry.partition(b"\t")
            (mode, _, blob), path = header.split(), self._path(name)
            if mode == _SUBMODULE:
                untracked.append(path)
            elif mode == _LINK:
                links[path] = blob.decode()
            elif not path.startswith(left_out):
                self._blobs[path] = blob.decode()
                self._enter(path)[os.path.basename(path)] = "file"
        for path in (*untracked, *(self._path(name.rstrip(b"/")) for name in ignored_in(self._top))):
            self._take_from_disk(path, links)
        targets = self._repository.blobs(list(links.values())) if links else {}
        self._links = {path: self._target(path, targets.get(blob, b"")) for path, blob in links.items()}
        for path in links:
            is_folder = self.kind(path) == "folder"
            self._enter(path)[os.path.basename(path)] = "linked folder" if is_folder else "linked file"

    def _path(self, name: bytes) -> str:
        return self._inside + os.fsdecode(name).replace("/", os.sep)

    def _enter(self, path: str) -> Entries:
        """The entries of the folder that holds this path."""
        if (folder := os.path.dirname(path)) not in self._folders:
            self._enter(folder)[os.path.basename(folder)] = "folder"
        return self._folders[folder]

    def _take_from_disk(self, path: str, links: Collection[str]) -> None:
        """Unless the commit has it, as it may have a file that is ignored only since."""
        if path in self._blobs or path in links or not os.path.lexists(path):
            return
        self._untracked.add(path)
        is_folder, entries, name = os.path.isdir(path), self._enter(path), os.path.basename(path)
        if os.path.islink(path):
            entries[name] = "linked folder" if is_folder else "linked file"
        else:
            entries[name] = "folder" if is_folder else "file"

    def _target(self, link: str, written: bytes) -> str | None:
        """Only the disk shows whether a link loops or leaves the wiki. One that it lacks must name a file."""
        if os.path.islink(link) and os.readlink(link) == os.fsdecode(written):
            return os.path.realpath(link)
        target = os.path.normpath(os.path.join(os.path.dirname(link), os.fsdecode(written)))
        return target if target in self._blobs else None

    def _located(self, path: str) -> tuple[str, bool]:
        """The path without its links, and whether it is the disk's to answer for."""
        if path in self._blobs:
            return path, False
        above = path
        while above.startswith(self._inside):
            if above in self._untracked:
                return path, True
            if (target := self._links.get(above)) and target not in self._links:
                return self._located(target + path[len(above) :])
            above = os.path.dirname(above)
        return path, above != str(self._top)

    def entries(self, folder: str) -> Entries:
        folder, is_untracked = self._located(folder)
        if folder in self._folders:
            return (super().entries(folder) if is_untracked else {}) | self._folders[folder]
        if is_untracked:
            return super().entries(folder)
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), folder)

    def kind(self, path: str) -> Kind | None:
        path, is_untracked = self._located(path)
        if path in self._folders:
            return "folder"
        return super().kind(path) if is_untracked else "file" if path in self._blobs else None

    def stamp(self, path: str) -> Stamp:
        return super().stamp(self._located(path)[0]) if self.is_on_disk(path) else ()

    def folder_stamp(self, folder: str) -> Stamp:
        return ()

    def read(self, file: str, most_bytes: int) -> tuple[Stamp, bytes]:
        file, is_untracked = self._located(file)
        if is_untracked or self._is_as_on_disk(file, most_bytes):
            return super().read(file, most_bytes)
        if (blob := self._blobs.get(file)) is None:
            raise Unreadable("it could not be opened (No such file or directory)")
        if blob not in self._sizes:
            self._fetch(self._batch_of(file))
        if blob not in self._sizes:
            raise self._lacks(os.path.relpath(file, self._top))
        refuse_if_over(self._sizes[blob], most_bytes)
        return (), self._data[blob] if blob in self._data else self._repository.blobs([blob])[blob]

    def is_on_disk(self, file: str) -> bool:
        located, is_untracked = self._located(file)
        return is_untracked or (located == file and self._is_as_on_disk(file, _MOST_COMPARED_BYTES))

    def commit_in(self, top: Path) -> str | None:
        return self._commit if top == self._top else None

    def _is_as_on_disk(self, file: str, most_bytes: int) -> bool:
        """Line ends apart, which git may convert at a checkout."""
        if file in self._blobs and file not in self._is_same:
            blob = self._blobs[file]
            try:
                data, algorithm = super().read(file, most_bytes)[1], "sha1" if len(blob) == 40 else "sha256"
            except Unreadable:
                return False
            self._is_same[file] = blob == blob_hash(data, algorithm) or (
                b"\r\n" in data and blob == blob_hash(data.replace(b"\r\n", b"\n"), algorithm)
            )
        return self._is_same.get(file, False)

    def _batch_of(self, file: str) -> Iterable[str]:
        """What is likely to be read with this file: the other pages, or the rest of its folder."""
        if file in self._pages:
            return [file, *(each for each in self._pages if not self.is_on_disk(each))]
        folder = os.path.dirname(file)
        return self._blobs.keys() & (os.path.join(folder, name) for name in self._folders[folder])

    def _fetch(self, files: Iterable[str]) -> None:
        sizes = self._repository.sizes(sorted({self._blobs[file] for file in files} - self._sizes.keys()))
        self._sizes |= sizes
        self._data |= self._repository.blobs(
            [b for b, size in sizes.items() if size <= _MOST_PREFETCHED_BYTES]
        )

    def _lacks(self, what: str) -> WikigraphError:
        return WikigraphError(
            f"This clone lacks {what} of commit {self._commit[:10]}, as a partial clone may. "
            "`git fetch --refetch --no-filter` gets it."
        )
