"""The wiki as an editor has it: the files on the disk, under the text of its buffers."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import PositionCodec

from wikigraph.base.feedback import Feedback
from wikigraph.base.text import decode
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.site import Site
from wikigraph.graph.workspace import Workspace
from wikigraph.lsp.text import Text
from wikigraph.read.page import Page, Unreadable
from wikigraph.read.tree import Tree

_ANY_SIZE = 2**31


class Buffer(NamedTuple):
    uri: str  # As the editor spells it.
    version: int
    data: bytes


def file_of(uri: str) -> str:
    """As the wiki lists it, so only links to folders are followed. Empty if it is no file."""
    folder, name = os.path.split(to_fs_path(uri) or "")
    return os.path.join(os.path.realpath(folder), name) if name else ""


class Session:
    def __init__(self, workspace: Workspace, feedback: Feedback) -> None:
        self._workspace, self.feedback = workspace, feedback
        self.codec = PositionCodec()
        self.buffers: dict[str, Buffer] = {}  # By file.
        self.root: Path | None = None  # The editor's folder, as it spells it.
        self._compilation: Compilation | None = None
        self._paths: tuple[object, dict[str, str]] = None, {}

    def put(self, uri: str, version: int, text: str) -> None:
        if file := file_of(uri):
            self.buffers[file] = Buffer(uri, version, text.encode(errors="replace"))

    def close(self, uri: str) -> None:
        self.buffers.pop(file_of(uri), None)

    def compile(self, *, scan: bool) -> Compilation:
        """Without `scan`, files that are not open are taken to be as they were."""
        unsaved = {file: each.data for file, each in self.buffers.items() if not _is_saved(file, each.data)}
        self._compilation = None  # So that there are never two in memory.
        self._compilation = self._workspace.compile(
            self.feedback, unsaved=unsaved, only=None if scan else self.buffers.keys()
        )
        return self._compilation

    @property
    def compilation(self) -> Compilation:
        """The last one."""
        assert self._compilation is not None
        return self._compilation

    @property
    def site(self) -> Site:
        return self.compilation.site

    def path_of(self, file: str) -> str | None:
        """None if it is no page."""
        pages = self.site.listing.pages
        if self._paths[0] is not pages:
            self._paths = pages, {each: path for path, each in pages.items()}
        return self._paths[1].get(file)

    def uri_of(self, file: str | Path) -> str:
        """By the editor's name for the folder, or else it would open a second buffer on the file."""
        if buffer := self.buffers.get(str(file)):
            return buffer.uri
        if self.root and Path(file).is_relative_to(real := self.root.resolve()):
            file = self.root / Path(file).relative_to(real)
        return from_fs_path(str(file)) or ""

    def document(self, path: str) -> "Document":
        site = self.site
        uri, text = self.uri_of(site.listing.pages[path]), Text(site.text(path), self.codec)
        return Document(uri, path, site.pages[path], text)


class Document(NamedTuple):
    uri: str
    path: str
    page: Page
    text: Text


def _is_saved(file: str, data: bytes) -> bool:
    """Then the file's own bytes count, since its encoding and its checksum are no part of a buffer."""
    with suppress(Unreadable):
        return decode(Tree().read(file, _ANY_SIZE)[1]) == decode(data)
    return False
