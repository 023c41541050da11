"""A page as pieces that can be quoted, and cutting a piece to size."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.text import printable, shorten
from wikigraph.graph.compilation import Compilation
from wikigraph.read.page import Page

PROPERTIES_LINE = 0  # The line of the passage that holds a page's frontmatter.
_LONGEST_PASSAGE = 1200
_FENCE = lazy_pattern(r"(?m)^[ \t]*(`{3,20}(?!.*`)|~{3,20})(.*)")
_ELLIPSIS = " …"


class Passage(NamedTuple):
    path: str
    heading: str
    line: int
    text: str
    score: float = 0.0


def byte_size(text: str) -> int:
    return len(text.encode())


def body_lines(compilation: Compilation, path: str) -> list[str]:
    """The page's lines, with those of its frontmatter empty."""
    from wikigraph.read.blocks import body_of, find_blocks

    text = compilation.site.text(path)
    return body_of(text, find_blocks(text)).split("\n")


def passages_of(compilation: Compilation, path: str) -> Iterator[Passage]:
    """Each section, a long one in pieces, and last the frontmatter, which may be empty."""
    page = compilation.pages[path]
    lines = [] if page.is_unreadable else body_lines(compilation, path)
    starts = [(0, ""), *((each.line, each.text) for each in page.headings), (len(lines) + 1, "")]
    for (start, heading), (end, _) in pairwise(starts):
        line, fence = start + 1, ""
        for piece in _pieces("\n".join(lines[start : end - 1])):
            # A code block that spans two pieces is closed in one and opened again in the next.
            text = (f"{fence}\n" if fence else "") + piece.strip("\n")
            fence = _open_fence(text)
            if re.search(r"\w", piece):
                yield Passage(path, heading, line, f"{text}\n{fence}" if fence else text.lstrip("\n"))
            line += piece.count("\n") or 1
    yield Passage(path, "", PROPERTIES_LINE, _properties(page))


def _pieces(text: str) -> Iterator[str]:
    """Each ends at a paragraph if it can, else at a line, a sentence or a word."""
    position = 0
    while position < len(text):
        piece = text[position : position + _LONGEST_PASSAGE]
        if position + len(piece) < len(text):
            for gap in ("\n\n", "\n", ". ", "。", " "):
                if (cut := piece.rfind(gap)) > _LONGEST_PASSAGE // 3:
                    piece = piece[: cut + len(gap)]
                    break
        yield piece
        position += len(piece)


def _properties(page: Page) -> str:
    texts: dict[str, list[str]] = defaultdict(list)
    for value in page.values:
        if value.text.strip():
            texts[value.key].append(" ".join(value.text.split()))
    lines = [f"- {key}: {shorten(', '.join(each), 300)}" for key, each in texts.items()]
    return "\n".join(lines)[:_LONGEST_PASSAGE]


def _open_fence(text: str) -> str:
    """The fence of the code block that the text ends in, if it does."""
    fence = ""
    for marker, rest in _FENCE.findall(text) if "```" in text or "~~~" in text else ():
        if not fence:
            fence = marker
        elif marker.startswith(fence) and not rest.strip():
            fence = ""
    return fence


def trimmed(text: str, most_bytes: int) -> str:
    """As much of the text as fits, cut between words where it has any, with no code fence left open."""
    text = "\n".join(printable(line.expandtabs(4)) for line in text.split("\n"))
    shown, room = text, most_bytes
    while True:
        fence = _open_fence(shown)
        closed = f"{shown}\n{fence}" if fence else shown
        if byte_size(closed) <= max(0, most_bytes):
            return closed
        room -= len(fence) + 1
        shown = _cut(text, room)


def _cut(text: str, most_bytes: int) -> str:
    start = text.encode()[: max(0, most_bytes - byte_size(_ELLIPSIS))].decode(errors="ignore")
    gap = max(start.rfind("\n"), start.rfind(" "))
    if gap > len(start) * 0.7:
        start = start[:gap]
    if start.rfind("[[") > start.rfind("]]"):  # Half a link would cite another page.
        start = start[: start.rfind("[[")]
    start = start.rstrip()
    if not start:
        return ""
    # A closing fence is one only if nothing follows it on its line.
    return start + ("\n…" if start.endswith(("```", "~~~")) else _ELLIPSIS)
