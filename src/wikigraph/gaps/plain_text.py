"""A page's running text: all in which a name could be made a link."""

import re
from collections.abc import Iterator

from wikigraph.base.rdf import WG
from wikigraph.graph.compilation import Compilation
from wikigraph.read.blocks import find_blocks
from wikigraph.read.markdown import only_prose
from wikigraph.read.page import Page, Syntax
from wikigraph.read.parse import blanked

GAP = "\x01"  # Stands for each byte that is not running text.
_BLANK = bytes(10 if byte == 10 else ord(GAP) for byte in range(256))
# Scripts with no spaces between words, or none before endings: Thai to Khmer, and CJK.
UNSPACED = "\u0e00-\u0eff\u1000-\u103f\u1780-\u17d3\u3005\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
# Each branch starts with a literal, so that the search skips ordinary text at full speed.
_MARKUP = re.compile(
    rb"""<(?:(?P<element>a|h\d|kbd|summary|title)\b[^<>]{0,1000}+>.{0,1000}?</(?P=element)>|[a-zA-Z/][^<>]{0,1000}+>)
    |\n(?:[ ]{0,3}</?(?:div|table|details|p|center|figure|ul|ol|dl|section)\b(?:[^\n]++|\n(?![ \t]*+\n))*+
        |[ \t>-]{0,40}+(?:\#{1,6}[ ]|[\w.-]++::|!!!|\?\?\?|===|:::|\#\+|\[[^\]\n^]{1,200}+\]:|\[!)[^\n]*+
        |[ \t>]{0,40}+\d{1,9}[.)](?=[ ]))
    |\[[^\[\]\n]{0,300}+\]
    |\{[{%][^{}]{0,1000}+\}""",
    re.VERBOSE | re.DOTALL,
)
_BEFORE_OPENING = re.compile(r"(?:[\n.!?:|>。：；]|\d\)|\s[-–—]|\A)[\s*_\"'“‘(\W\x01]*\Z")
_WRAPPED = re.compile(r"[a-z,] ?\n[ >]*\Z")


def plain_texts(compilation: Compilation) -> Iterator[tuple[str, str]]:
    """Of each content page. In UTF-8, each has the offsets of the page's own text."""
    site, identities = compilation.site, compilation.statements.identities
    ignored = site.ignored_by_git()
    for path, page in compilation.pages.items():
        is_content = identities[path].role == WG.ContentPage and not page.is_unreadable
        if is_content and path not in ignored and not site.flavor.is_muted(path):
            yield path, plain_text(site.text(path), page, site.flavor.syntax)


def plain_text(text: str, page: Page, syntax: Syntax) -> str:
    data = only_prose(blanked(text, find_blocks(text)), syntax)
    spans = [(each.start, each.end) for each in page.links] + [(h.start, h.end) for h in page.headings]
    spans += [(max(0, match.start() - 1), match.end() - 1) for match in _MARKUP.finditer(b"\n" + data)]
    for start, end in spans:
        data[start:end] = data[start:end].translate(_BLANK)
    return data.decode(errors="replace")


def opens_sentence(text: str, start: int) -> bool:
    """Whether any word would have a capital there."""
    if text[start - 1 : start] == " " and text[start - 2 : start - 1].isalpha():
        return False
    before = text[max(0, start - 12) : start]
    return not before.strip(" *_" + GAP) or bool(
        _BEFORE_OPENING.search(before) and not _WRAPPED.search(before)
    )
