"""All the pages of a wiki: from the cache where the content is known, else parsed on every core."""

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import msgspec

from wikigraph.base.cache import Cache, digest
from wikigraph.base.feedback import Feedback
from wikigraph.read.page import Limits, Page, Parsed, Source, Syntax, Unreadable
from wikigraph.read.tree import View, content_key

if TYPE_CHECKING:
    from wikigraph.read.parallel import Parsing

_decode_page = msgspec.msgpack.Decoder(Page).decode


class Library:
    def __init__(
        self,
        files: dict[str, str],
        view: View,
        limits: Limits,
        syntax: Syntax,
        cache: Cache,
        feedback: Callable[[], Feedback],
    ) -> None:
        self.files, self._view, self._limits, self._syntax = files, view, limits, syntax
        self._cache, self._feedback = cache, feedback
        self._pages: dict[str, Page] = {}
        self._has_opened_cache = False
        self._origin: Library | None = None
        # If so, some text that was handed out is not that of its page's key, and may not be cached under it.
        self.changed_while_read = False

    def copy(self, files: dict[str, str], view: View) -> "Library":
        """For another view of mostly the same files. What it parses never reaches the cache."""
        twin = Library(files, view, self._limits, self._syntax, self._cache, self._feedback)
        twin._pages, twin._origin = dict(self._pages), self
        return twin

    def key(self, path: str) -> bytes:
        return self._view.key(self.files[path])

    def data(self, path: str) -> bytes:
        """The page's bytes as they are now. Raises Unreadable."""
        data = self._view.read(self.files[path])
        self.changed_while_read |= self.key(path) != content_key(data)
        return data

    def forget(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._pages.pop(path, None)

    def some(self, paths: Iterable[str]) -> dict[str, Page]:
        """A few pages, without the cost of opening the cache."""
        wanted = list(paths)
        self._parse([path for path in wanted if path not in self._pages])
        return {path: self._pages[path] for path in wanted}

    def all(self) -> dict[str, Page]:
        if (origin := self._origin) and not self._has_opened_cache:
            self._has_opened_cache, known = True, origin.all()
            same = (path for path in self.files if path in known and origin.key(path) == self.key(path))
            self._pages = {path: known[path] for path in same} | self._pages
        if self._has_opened_cache:
            return self.some(self.files)
        self._has_opened_cache, pages, version = True, self._pages, digest(self._limits, self._syntax)
        stored = self._cache.read("pages", version, dict[bytes, msgspec.Raw]) or {}
        for path in self.files if stored else ():
            if path not in pages and (raw := stored.get(self.key(path))) is not None:
                pages[path] = _decode_page(raw)
        found = self.some(self.files)
        current = {self.key(path): page for path, page in found.items()}
        if current.keys() != stored.keys():
            self._cache.write(
                "pages", version, {key: stored.get(key) or page for key, page in current.items()}
            )
        return found

    def _source(self, file: str) -> Source:
        try:
            return os.fsencode(file), None if self._view.tree.is_on_disk(file) else self._view.read(file)
        except Unreadable:  # Too large, and so is its stand-in.
            return os.fsencode(file), bytes(self._limits.page_bytes + 1)

    def parsing(self) -> "Parsing":
        from wikigraph.read.parallel import Parsing

        return Parsing(self._limits, self._syntax)

    def learn(self, parsed: Parsed) -> None:
        """Take those of these pages whose content a file has."""
        by_key = {key: page for _, key, page in parsed}
        unread = [path for path in self.files if path not in self._pages] if by_key else ()
        self._pages |= {path: page for path in unread if (page := by_key.get(self.key(path)))}

    def _parse(self, paths: list[str]) -> None:
        if paths:
            files = [self.files[path] for path in paths]
            with self.parsing() as parsing:
                for file in files:
                    parsing.add(self._source(file))
                parsed = parsing.finish(self._feedback())
            for path, file, (stamp, key, page) in zip(paths, files, parsed, strict=True):
                self._view.saw(file, stamp, key)
                self._pages[path] = page
