"""All the pages of a wiki: from the cache where the content is known, else parsed on every core."""

from collections.abc import Callable, Iterable

import msgspec

from wikigraph.base.cache import Cache, digest
from wikigraph.base.feedback import Feedback
from wikigraph.read.files import content_key, file_key, read_bytes
from wikigraph.read.page import Limits, Page

_FEW_PAGES = 150  # Parsing more than these takes longer than opening the cache.
_decode_page = msgspec.msgpack.Decoder(Page).decode


class Library:
    def __init__(self, files: dict[str, str], limits: Limits, cache: Cache, feedback: Feedback) -> None:
        self._files, self._limits, self._cache, self._feedback = files, limits, cache, feedback
        self._pages: dict[str, Page] = {}
        self._keys: dict[str, bytes] = {}
        # If so, an earlier fingerprint does not describe the pages, and nothing may be cached under it.
        self.changed_while_read = False

    def key(self, path: str) -> bytes:
        if path not in self._keys:
            self._keys[path] = file_key(self._files[path], self._limits)
        return self._keys[path]

    def data(self, path: str) -> bytes:
        """The page's bytes as they are now. Raises Unreadable."""
        data = read_bytes(self._files[path], self._limits)
        self.changed_while_read |= path in self._keys and self._keys[path] != content_key(data)
        return data

    def fingerprint(self) -> str:
        """Changes with any page's path or content."""
        return digest([(path, self.key(path)) for path in self._files])

    def some(self, paths: Iterable[str]) -> dict[str, Page]:
        """A few pages, without the cost of opening the cache."""
        wanted = list(paths)
        self._parse([path for path in wanted if path not in self._pages])
        return {path: self._pages[path] for path in wanted}

    def all(self) -> dict[str, Page]:
        pages = self._pages
        stored = self._cache.read("pages", digest(self._limits), dict[bytes, msgspec.Raw]) or {}
        for path in self._files if stored else ():
            if path not in pages and (raw := stored.get(self.key(path))) is not None:
                pages[path] = _decode_page(raw)
        self._parse([path for path in self._files if path not in pages])
        current = {self._keys[path]: page for path, page in pages.items()}
        if current.keys() != stored.keys():
            entries = {key: stored.get(key) or page for key, page in current.items()}
            self._cache.write("pages", digest(self._limits), entries)
        return {path: pages[path] for path in self._files}

    def extracts(self, name: str, key: str, extract: Callable[[Page], list[str]]) -> dict[str, list[str]]:
        """A few words from each page. They are cached by themselves, so that they load without the pages."""
        if len(self._pages) == len(self._files):
            return {path: extract(self._pages[path]) for path in self._files}
        key = digest(key, self._limits)
        known = self._cache.read(name, key, dict[bytes, list[str]]) or {}
        if new := [path for path in self._files if not known or self.key(path) not in known]:
            pages = self.some(new) if len(new) < _FEW_PAGES else self.all()
            known |= {self._keys[path]: extract(page) for path, page in pages.items()}
            self._cache.write(name, key, {each: known[each] for each in self._keys.values()})
        return {path: known[self._keys[path]] for path in self._files}

    def _parse(self, paths: list[str]) -> None:
        if paths:
            from wikigraph.read.parallel import parse_in_parallel

            parsed = parse_in_parallel([self._files[path] for path in paths], self._limits, self._feedback)
            for path, (key, page) in zip(paths, parsed, strict=True):
                self.changed_while_read |= self._keys.get(path, key) != key
                self._keys[path], self._pages[path] = key, page
