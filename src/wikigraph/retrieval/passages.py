"""A page as pieces that can be quoted, and cutting a piece to size."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import DCTERMS, text_of
from wikigraph.base.text import printable, shorten
from wikigraph.graph.compilation import Compilation
from wikigraph.read.page import Page

_LONGEST_PASSAGE, _LONGEST_PROPERTIES = 700, 1200
_FENCE = lazy_pattern(r"(?m)^[ \t]*(`{3,20}(?!.*`)|~{3,20})(.*)")
_WIKILINK = lazy_pattern(r"!?\[\[([^\[\]\n]*+)\]\]")
_MARKDOWN_LINK = lazy_pattern(r"!?\[([^\[\]\n]*+)\]\([^()\n]*+\)")
_DEFINITION = lazy_pattern(r"(?m)^\[[^\[\]\n^]++\]: .*")
_WORD_CHARACTER = lazy_pattern(r"[^\W\d_]")
_LETTERS_PER_LINK = 8  # With no more than these beside each link, a passage only points elsewhere.
_ELLIPSIS = " …"

Kind = Literal["prose", "links", "properties"]


class Passage(NamedTuple):
    heading: str
    line: int
    kind: Kind
    text: str


def byte_size(text: str) -> int:
    return len(text.encode())


def body_lines(compilation: Compilation, path: str) -> list[str]:
    return _body_lines(compilation.site.text(path))


def _body_lines(text: str) -> list[str]:
    """A page's lines, with those of its frontmatter empty."""
    from wikigraph.read.blocks import body_of, find_blocks

    return body_of(text, find_blocks(text)).split("\n")


def passages_of(page: Page, text: str) -> Iterator[Passage]:
    """Each section, a long one in pieces, and last the frontmatter, which may be empty."""
    lines = [] if page.is_unreadable else _body_lines(text)
    starts = [(0, ""), *((each.line, each.text) for each in page.headings), (len(lines) + 1, "")]
    for (start, heading), (end, _) in pairwise(starts):
        line, fence = start + 1, ""
        for piece in _pieces("\n".join(lines[start : end - 1])):
            # A code block that spans two pieces is closed in one and opened again in the next.
            text = (f"{fence}\n" if fence else "") + piece.strip("\n")
            fence = _open_fence(text)
            if re.search(r"\w", piece):
                first = line + len(piece) - len(piece.lstrip("\n"))
                yield Passage(heading, first, _kind(text), f"{text}\n{fence}" if fence else text)
            line += piece.count("\n")
    yield Passage("", min((each.line for each in page.values), default=1), "properties", _properties(page))


def summary_of(compilation: Compilation, path: str) -> str:
    """A page's description, or else its first paragraph of prose."""
    site = compilation.site
    if described := compilation.index.objects(site.iris[path], DCTERMS.description):
        return as_read(text_of(min(described)))
    prose = (each.text for each in passages_of(site.pages[path], site.text(path)) if each.kind == "prose")
    return as_read(next(prose, "").partition("\n\n")[0])


def _kind(text: str) -> Kind:
    links = 0
    for pattern in (_WIKILINK, _MARKDOWN_LINK, _DEFINITION):
        text, count = pattern.subn("", text)
        links += count
    most = _LETTERS_PER_LINK * links
    # The length spares counting the letters of plain prose. One link in a short sentence is no list.
    is_short = links and len(text) < 10 * most and len(_WORD_CHARACTER.findall(text)) <= most * (links > 1)
    return "links" if is_short else "prose"


def worth_quoting(passages: list[Passage], scores: dict[int, float]) -> list[int]:
    """Of a page's passages, the places of those that match, the best first, and then of its opening.

    Frontmatter mostly repeats the title and the links, so it counts only if it matches best. A list of links
    counts only if nothing else matches.
    """
    kinds = [each.kind for each in passages]
    ranked = sorted(scores, key=lambda place: (kinds[place] == "links", -scores[place], place))
    prose = [place for place, kind in enumerate(kinds) if kind == "prose"]
    places = list(dict.fromkeys([*ranked, *(prose[: 1 if scores else 3] or range(len(kinds))[:1])]))
    return places[:1] + [place for place in places[1:] if kinds[place] == "prose"]


def as_read(text: str) -> str:
    """The words that a reader sees, without the addresses of links."""
    text = _MARKDOWN_LINK.sub(r"\1", _WIKILINK.sub(r"\1", _DEFINITION.sub("", text)))
    return " ".join(text.split())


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
    return "\n".join(lines)[:_LONGEST_PROPERTIES]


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
