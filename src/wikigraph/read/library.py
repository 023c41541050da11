"""All the pages of a wiki: from the cache where the content is known, else parsed on every core."""

import os
import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack

import msgspec

from wikigraph.base.cache import Cache, digest
from wikigraph.base.feedback import Feedback
from wikigraph.read.files import content_key, file_key, read_bytes
from wikigraph.read.page import Limits, Page

# A worker takes as long to start as this many pages take to parse.
_STARTUP_PAGES = 150
_MOST_WORKERS = 15
_Parsed = list[tuple[bytes, Page]]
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
            pages = self.some(new) if len(new) < _STARTUP_PAGES else self.all()
            known |= {self._keys[path]: extract(page) for path, page in pages.items()}
            self._cache.write(name, key, {each: known[each] for each in self._keys.values()})
        return {path: known[self._keys[path]] for path in self._files}

    def _parse(self, paths: list[str]) -> None:
        if paths:
            files = [self._files[path] for path in paths]
            for path, (key, page) in zip(paths, self._parse_in_parallel(files), strict=True):
                self.changed_while_read |= self._keys.get(path, key) != key
                self._keys[path], self._pages[path] = key, page

    def _parse_in_parallel(self, files: list[str]) -> _Parsed:
        from wikigraph.base.process import usable_cores

        workers = max(0, min(usable_cores() - 1, len(files) // (2 * _STARTUP_PAGES), _MOST_WORKERS))
        share = (len(files) - _STARTUP_PAGES // 2) // (workers + 1)
        own = len(files) - workers * share
        with ExitStack() as running:
            started = [
                _Worker(files[own + index * share :][:share], self._limits, running)
                for index in range(workers)
            ]
            from wikigraph.read.worker import parse_files

            parsed = parse_files(self._feedback.track(files[:own], "Reading pages"), self._limits)
            for worker in started:
                parsed += worker.result() or parse_files(worker.files, self._limits)
        return parsed


class _Worker:
    def __init__(self, files: list[str], limits: Limits, running: ExitStack) -> None:
        from wikigraph.base.process import start_worker

        self.files = files
        self._output = b""
        self._thread = threading.Thread(target=self._talk, args=(limits,), daemon=True)
        try:
            self._process = start_worker("wikigraph.read.worker")
        except OSError:
            return
        running.callback(self._process.kill)
        self._thread.start()

    def _talk(self, limits: Limits) -> None:
        stdin, stdout = self._process.stdin, self._process.stdout
        assert stdin is not None and stdout is not None
        try:
            # One write and one read: each return to Python would wait for the parsing thread's turn to end.
            with stdin:
                stdin.write(msgspec.msgpack.encode((list(map(os.fsencode, self.files)), limits)))
            with stdout:
                self._output = stdout.read()
        except OSError:
            self._output = b""
        self._process.wait()

    def result(self) -> _Parsed | None:
        """None if the process could not start or did not finish."""
        if self._thread.ident is not None:
            self._thread.join()
        try:
            return msgspec.msgpack.decode(self._output, type=_Parsed)
        except msgspec.DecodeError:
            return None
