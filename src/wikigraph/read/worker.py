"""Parsing a share of the pages, here or as a process of its own."""

import gc
import sys
from collections.abc import Iterable

import msgspec

from wikigraph.read.files import content_key, failure_key, read_bytes
from wikigraph.read.page import Limits, Page, Unreadable, unreadable
from wikigraph.read.parse import parse_page


def parse_files(files: Iterable[str], limits: Limits) -> list[tuple[bytes, Page]]:
    """Each page with the key of the very bytes it was parsed from, which a later edit cannot falsify."""
    parsed = []
    for file in files:
        try:
            data = read_bytes(file, limits)
        except Unreadable as cause:
            parsed.append((failure_key(cause), unreadable(str(cause))))
        else:
            parsed.append((content_key(data), parse_page(data, limits)))
    return parsed


if __name__ == "__main__":
    from os import fsdecode

    gc.disable()
    names, limits = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=tuple[list[bytes], Limits])
    sys.stdout.buffer.write(msgspec.msgpack.encode(parse_files(map(fsdecode, names), limits)))
