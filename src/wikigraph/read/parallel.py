"""Parsing on every core. Each process takes the next batch when it is free, so none waits for another."""

import threading
from contextlib import ExitStack, suppress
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


def parse_in_parallel(files: list[Source], limits: Limits, syntax: Syntax, feedback: Feedback) -> Parsed:
    batches = _Batches(files, limits, syntax)
    workers = min(process.usable_cores() - 1, len(files) // _PAGES_PER_WORKER, _MOST_WORKERS)
    with ExitStack() as running:
        threads = [batches.start_worker(running) for _ in range(workers)]
        from wikigraph.read.worker import parse_files  # The parsers load while the workers start.

        numbers = range(len(batches.files))
        for number in feedback.track_pages(numbers, "Reading pages", len(files)):
            if batches.claim(number):
                batches.done[number] = parse_files(batches.files[number], limits, syntax)
        for thread in filter(None, threads):
            thread.join()
    # What a worker took and did not finish is parsed here.
    return [
        each for n in numbers for each in batches.done.get(n) or parse_files(batches.files[n], limits, syntax)
    ]


class _Batches:
    def __init__(self, files: list[Source], limits: Limits, syntax: Syntax) -> None:
        self.files = [files[start : start + _BATCH_PAGES] for start in range(0, len(files), _BATCH_PAGES)]
        self.done: dict[int, Parsed] = {}
        self._settings = limits, syntax
        self._claims: dict[int, int] = {}

    def claim(self, number: int) -> bool:
        """True for the first thread to ask, and no other."""
        thread = threading.get_ident()
        return number not in self._claims and self._claims.setdefault(number, thread) == thread

    def start_worker(self, running: ExitStack) -> threading.Thread | None:
        try:
            worker = process.start_worker("wikigraph.read.worker")
        except OSError:
            return None
        running.callback(worker.kill)
        thread = threading.Thread(target=self._keep_busy, args=(worker,), daemon=True)
        thread.start()
        return thread

    def _keep_busy(self, worker: Popen[bytes]) -> None:
        assert worker.stdin is not None and worker.stdout is not None
        with suppress(OSError, EOFError, msgspec.DecodeError), worker:
            send(worker.stdin, (self.files, *self._settings))
            asked = []
            for number in filter(self.claim, range(len(self.files))):
                send(worker.stdin, number)
                asked.append(number)
                if asked[1:]:  # One more is always waiting, since this thread may be slow to get its turn.
                    self.done[asked.pop(0)] = _decode_batch(receive(worker.stdout))
            for number in asked:
                self.done[number] = _decode_batch(receive(worker.stdout))
            worker.kill()  # Sooner than it would end by itself.
