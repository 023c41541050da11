"""Parsing batches of pages, here or as a process of its own."""

import gc
import os
import sys
import threading
from collections.abc import Iterable
from queue import SimpleQueue

import msgspec

from wikigraph.base.process import receive, send
from wikigraph.read.page import Limits, Parsed, Source, Syntax, Unreadable, unreadable
from wikigraph.read.parse import parse_page
from wikigraph.read.tree import Tree, content_key, failure_key, refuse_if_over


def parse_files(sources: Iterable[Source], limits: Limits, syntax: Syntax) -> Parsed:
    parsed: Parsed = []
    for name, data in sources:
        try:
            stamp, data = (
                ((), data) if data is not None else Tree().read(os.fsdecode(name), limits.page_bytes)
            )
            refuse_if_over(len(data), limits.page_bytes)
        except Unreadable as cause:
            parsed.append(((), failure_key(cause), unreadable(str(cause))))
        else:
            parsed.append((stamp, content_key(data), parse_page(data, limits, syntax)))
    return parsed


def _serve() -> None:
    """Gets the settings, and then batches until it is stopped."""
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    limits, syntax = msgspec.msgpack.decode(receive(requests), type=tuple[Limits, Syntax])
    batches: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        """Else a long answer and the next batch could each wait for the other to be read."""
        try:
            while True:
                batches.put(receive(requests))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        send(answers, parse_files(msgspec.msgpack.decode(batches.get(), type=list[Source]), limits, syntax))


if __name__ == "__main__":
    gc.disable()
    try:
        _serve()
    finally:
        os._exit(1)  # A clean end would wait for the lock on stdin.
