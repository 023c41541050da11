"""Parsing batches of pages, here or as a process of its own."""

import gc
import os
import sys
from collections.abc import Iterable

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
    """Gets every batch, and then the number of each one to parse, until it is stopped."""
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    batches, limits, syntax = msgspec.msgpack.decode(
        receive(requests), type=tuple[list[list[Source]], Limits, Syntax]
    )
    while True:
        send(
            answers, parse_files(batches[msgspec.msgpack.decode(receive(requests), type=int)], limits, syntax)
        )


if __name__ == "__main__":
    gc.disable()
    _serve()
