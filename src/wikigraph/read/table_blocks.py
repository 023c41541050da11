"""Where a markdown body holds a table that `render` writes. All positions are byte offsets."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyromark

from wikigraph.base.patterns import lazy_pattern

CLOSER = "<!-- /wikigraph -->"
COMMANDS = ("list", "query")
_HINT = lazy_pattern(rb"<!--[\s>\xc2\xa0]*+/?wikigraph\b")
_COMMENT = lazy_pattern(rb"<!--(.*?)(-->|\Z)", re.DOTALL)
_OURS = lazy_pattern(r"\s*+(?:/wikigraph\s*+|wikigraph\s++(?P<arguments>\S.*))", re.DOTALL)
_VERBATIM = lazy_pattern(rb"\s*+<(?:pre|script|style|textarea|code)\b", re.IGNORECASE)
_MARGIN = lazy_pattern(rb"(?:[ \t>]|[-*+][ \t]|[0-9]{1,9}[.)][ \t])*+")
_SPACES = bytes(10 if byte == 10 else 32 for byte in range(256))
_WIDEST_MARGIN = 200


class TableBlock(NamedTuple):
    line: int
    arguments: str
    opener: int
    start: int  # The table lies from here to `end`, between the comments.
    end: int
    margin: str  # What a line starts with in the quote or the list item around the table.
    fault: str = ""  # With one, nothing belongs to the table.


def table_blocks(body: bytes) -> list[TableBlock]:
    if b"wikigraph" not in body or not _HINT.search(body):
        return []
    blocks: list[TableBlock] = []
    is_open, line, counted = False, 1, 0
    for comment in _comments(body):
        start = comment.start()
        before = body[max(0, start - _WIDEST_MARGIN) : start].rpartition(b"\n")[2]
        text = re.sub(rb"\n(?:[ \t]*>){0,%d}" % before.count(b">"), b"\n", comment[1]).decode()
        if not comment[2] or not (ours := _OURS.fullmatch(text)):
            continue
        if ours["arguments"]:
            line, counted = line + body.count(b"\n", counted, start), start
            is_open = bool(_MARGIN.fullmatch(before))
            fault = f"Add the line {CLOSER} after it." if is_open else "Put it on a line of its own."
            margin = re.sub(rb"[^>\t]", b" ", before).decode()
            arguments = ours["arguments"].strip()
            blocks.append(TableBlock(line, arguments, start, comment.end(), comment.end(), margin, fault))
        elif is_open:
            blocks[-1], is_open = blocks[-1]._replace(end=start, fault=""), False
    # A remark that only starts with the word is none of ours.
    return [block for block in blocks if not block.fault or block.arguments.split()[0] in COMMANDS]


def without_tables(body: bytes, blocks: list[TableBlock]) -> bytes:
    """Spaces take their place, so that every position and line stays."""
    emptied = bytearray(body)
    for block in blocks:
        emptied[block.start : block.end] = body[block.start : block.end].translate(_SPACES)
    return bytes(emptied)


def _comments(body: bytes) -> Iterator[re.Match[bytes]]:
    """The HTML comments outside code."""
    events: Any = pyromark.events_with_range(body.decode())
    for event, span in events:
        is_html = isinstance(event, dict) and (event.get("Start") == "HtmlBlock" or "InlineHtml" in event)
        if is_html and not _VERBATIM.match(body, span["start"]):
            yield from _COMMENT.finditer(body, span["start"], span["end"])
