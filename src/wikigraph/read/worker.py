"""Parsing batches of pages, here or as a process of its own."""

import gc
import os
import sys
from collections.abc import Iterable

import msgspec

from wikigraph.base.frames import receive, send
from wikigraph.read.files import content_key, failure_key, read_bytes
from wikigraph.read.page import Limits, Parsed, Unreadable, unreadable
from wikigraph.read.parse import parse_page


def parse_files(files: Iterable[str], limits: Limits) -> Parsed:
    parsed = []
    for file in files:
        try:
            data = read_bytes(file, limits)
        except Unreadable as cause:
            parsed.append((failure_key(cause), unreadable(str(cause))))
        else:
            parsed.append((content_key(data), parse_page(data, limits)))
    return parsed


def _serve() -> None:
    """Gets every batch, and then the number of each one to parse, until it is stopped."""
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    batches, limits = msgspec.msgpack.decode(receive(requests), type=tuple[list[list[bytes]], Limits])
    while True:
        batch = batches[msgspec.msgpack.decode(receive(requests), type=int)]
        send(answers, parse_files(map(os.fsdecode, batch), limits))


if __name__ == "__main__":
    gc.disable()
    _serve()
