"""Parsing on every core. Each process takes the next batch when it is free, so none waits for another."""

import threading
from contextlib import ExitStack, suppress
from queue import SimpleQueue
from subprocess import Popen

import msgspec

from wikigraph.base import process
from wikigraph.base.feedback import Feedback
from wikigraph.base.process import receive, send
from wikigraph.read.page import Limits, Parsed, Source, Syntax

_PAGES_PER_WORKER = 300  # With fewer, it hardly makes up for its start.
_MOST_WORKERS = 15
_BATCH_PAGES = 20
_decode_batch = msgspec.msgpack.Decoder(Parsed).decode


class Parsing(ExitStack):
    """Workers start on the files while more are added. This process joins in at `finish`."""

    def __init__(self, limits: Limits, syntax: Syntax) -> None:
        super().__init__()
        self._settings = limits, syntax
        self._files: list[Source] = []
        self._done: dict[int, Parsed] = {}  # A batch goes by the position of its first file.
        self._waiting: SimpleQueue[int | None] = SimpleQueue()  # None ends the work of one process.
        self._threads: list[threading.Thread] = []
        self._most_workers = min(process.usable_cores() - 1, _MOST_WORKERS)

    def add(self, file: Source) -> None:
        self._files.append(file)
        if len(self._files) % _BATCH_PAGES == 0:
            self._waiting.put(len(self._files) - _BATCH_PAGES)
        if len(self._files) % _PAGES_PER_WORKER == 0 and len(self._threads) < self._most_workers:
            with suppress(OSError):
                self._start_worker()

    def finish(self, feedback: Feedback) -> Parsed:
        from wikigraph.read.worker import parse_files  # The parsers load while the workers start.

        def parsed(start: int) -> Parsed:
            return self._done.get(start) or parse_files(self._batch(start), *self._settings)

        starts = range(0, len(self._files), _BATCH_PAGES)
        for _ in range(len(self._threads) + 1):
            self._waiting.put(None)
        mine = iter(self._waiting.get, None)
        for shown in feedback.track_pages(starts, "Reading pages", len(self._files)):
            if shown >= len(self._done) * _BATCH_PAGES and (start := next(mine, None)) is not None:
                self._done[start] = parsed(start)
        for thread in self._threads:
            thread.join()
        # Also the last few files, and what a worker took and did not finish.
        return [each for start in starts for each in parsed(start)]

    def _batch(self, start: int) -> list[Source]:
        return self._files[start : start + _BATCH_PAGES]

    def _start_worker(self) -> None:
        worker = process.start_worker("wikigraph.read.worker")
        self.callback(worker.kill)
        self.callback(self._waiting.put, None)
        self._threads.append(threading.Thread(target=self._keep_busy, args=(worker,), daemon=True))
        self._threads[-1].start()

    def _keep_busy(self, worker: Popen[bytes]) -> None:
        assert worker.stdin is not None and worker.stdout is not None
        with suppress(OSError, EOFError, msgspec.DecodeError), worker:
            send(worker.stdin, self._settings)
            asked = []
            for start in iter(self._waiting.get, None):
                send(worker.stdin, self._batch(start))
                asked.append(start)
                if asked[1:]:  # One more is always waiting, since this thread may be slow to get its turn.
                    self._done[asked.pop(0)] = _decode_batch(receive(worker.stdout))
            for start in asked:
                self._done[start] = _decode_batch(receive(worker.stdout))
            worker.kill()  # Sooner than it would end by itself.
