"""A few numbers that two pages share if they have nearly the same text."""

from string import ascii_lowercase, ascii_uppercase
from zlib import crc32

_STOPS, _IGNORED = b".,;:!?|", b" \t\n*_`>#-[]"
_FOLD = bytes.maketrans(ascii_uppercase.encode() + _STOPS, ascii_lowercase.encode() + b"." * len(_STOPS))
_OTHER_STOPS = tuple(stop.encode() for stop in "。，।،")
_SHORTEST_CLAUSE = 16
_SIZE = 8


def sketch(body: bytes) -> tuple[int, ...]:
    """The lowest hashes of its clauses, which case, markup and the wrapping of lines do not change."""
    for stop in () if body.isascii() else _OTHER_STOPS:
        body = body.replace(stop, b".")
    clauses = body.translate(_FOLD, _IGNORED).split(b".")
    return tuple(sorted({crc32(each) for each in clauses if len(each) >= _SHORTEST_CLAUSE})[:_SIZE])
