"""From a link as the scanner found it to a Link: its target, its line and the edge it is typed with."""

import re
from bisect import bisect_right
from typing import Literal
from urllib.parse import unquote

from wikigraph.base.patterns import lazy_pattern
from wikigraph.read.page import Link, Syntax

# Start, end, target, form, and the span of a markdown link's target.
FoundLink = tuple[int, int, str, Literal["wiki", "markdown", "url", "html", "reference"], int, int]
# By label, a definition's target and its span.
Definitions = dict[str, tuple[str, int, int]]

_ON_A_MACHINE = lazy_pattern(r"/?[A-Za-z]:[/\\]|~/|\\|/(?:Users|home|Volumes|mnt|tmp|var|private|storage)/")
_HOST = lazy_pattern(r"(?i)www\.|(?:[\w+-]+[.@])+(?:com|org|net|edu|gov|io|dev|co|ai|de|uk|cn)(?:[/?]|\Z)")
_URL = lazy_pattern(r"[a-z][a-z0-9+.-]{0,60}://|mailto:|urn:|doi:", re.IGNORECASE | re.ASCII)
# Addresses that are neither URLs of ours nor pages, and what a site generator fills in later.
_NO_TARGET = lazy_pattern(
    r"(?:tel|sms|callto|data|javascript|about|geo|magnet|blob|vscode|xmpp|x-[\w-]++|cid):|.*?(?:\{[{%]|<%)",
    re.IGNORECASE,
)
_MACROS = ("", "_TOC_", "_TOSP_")  # Tables of contents in GitLab and Azure DevOps.
_URL_END = lazy_pattern(r"[\s。，、；：！？（）「」『』【】《》“”‘’—…]|\]\(|\[\[|\[\^|\*\*")
_BRACKET = lazy_pattern(r"[()\[\]{}]")
_REL_COMMENT = lazy_pattern(rb"""[ \t]{0,8}<!--\s{0,8}rel\s?=\s?["']?([\w -]{1,60}?)["']?\s{0,8}-->""")
_INLINE_FIELD = lazy_pattern(
    rb"(?:^|[\s\[(>])[*_]{0,2}([A-Za-z\x80-\xff][\w\x80-\xff-]*?)[*_]{0,2}::[*_]{0,2}[ \t]*!?\Z"
)
_SPACED_FIELD = lazy_pattern(rb"(?m)^[ \t>*-]*([A-Za-z]+(?: [A-Za-z]+){1,3})::[ \t]*\Z")
_LIST_GAP = lazy_pattern(rb"[ \t]*(?:[,;]|and)?[ \t]*")
_EDGE_TYPE = lazy_pattern(r"(?:.*/)?edge[ _-]types(?:\.md)?#(.+)", re.IGNORECASE)
_IMAGE = lazy_pattern(r"(?i)\.(?:png|jpe?g|gif|svg|webp)\s*\Z")
_DOCUMENT = lazy_pattern(
    r"(?i)\.(?:md|markdown|mdx|txt|pdf|html?|epub|docx?|xlsx?|pptx?|csv|json|ya?ml|ipynb|canvas|base|excalidraw"
    r"|png|jpe?g|gif|svg|webp|mp[34]|m4a|mov|wav|zip)\Z"
)
_PURE_WIKILINK = lazy_pattern(r"!?\[\[([^\[\]\n`$%<]+)\]\]")


def is_url(text: str) -> bool:
    return ":" in text and _URL.match(text) is not None


def is_on_a_machine(target: str) -> bool:
    return _ON_A_MACHINE.match(target) is not None


def starts_with_host(target: str) -> bool:
    """As an address that lacks its scheme does."""
    return _HOST.match(target) is not None


def is_document_name(text: str) -> bool:
    """Unlike `Node.js` or `example.org`, such a name can only be a file's."""
    return _DOCUMENT.search(text) is not None


def is_picture_name(text: str) -> bool:
    return _IMAGE.search(text) is not None


def trim_url(text: str) -> str:
    """A bare URL without the punctuation and closing brackets of the sentence around it."""
    if end := _URL_END.search(text):
        text = text[: end.start()]
    depth = 0
    for bracket in _BRACKET.finditer(text):
        depth += 1 if bracket[0] in "([{" else -1
        if depth < 0:
            text = text[: bracket.start()]
            break
    return text.rstrip(".,;:!?*_~'\\([")


def lone_wikilink(text: str, line: int, start: int, syntax: Syntax) -> Link | None:
    """The usual frontmatter link, recognised without the cost of parsing markdown."""
    match = _PURE_WIKILINK.fullmatch(text)
    if not match:
        return None
    is_embed = text[0] == "!"
    return _wikilink(
        match[1], line, "", start + is_embed, start + len(text.encode()), is_embed, False, syntax
    )


def _wikilink(
    inner: str, line: int, key: str, start: int, end: int, is_embed: bool, in_table: bool, syntax: Syntax
) -> Link | None:
    """`start` is at the brackets."""
    target, label, before = inner, "", 0
    if "|" in inner and syntax.label != "none":
        target, _, label = inner.partition("|")
        target = target.removesuffix("\\")
        if syntax.label == "first" and not is_picture_name(target):  # An image's options follow it.
            page = label.partition("|")[0].removesuffix("\\")  # GitHub drops any third part.
            target, label, before = page, target, inner.index("|") + 1
    name = target.strip()
    if name in _MACROS or "{{" in name or "<%" in name:
        return None
    before += target.find(name)
    first = start + 2 + (before and len(inner[:before].encode()))
    last = first + (len(name) if name.isascii() else len(name.encode()))
    form: Literal["url", "wiki"] = "url" if is_url(name) else "wiki"
    return Link(
        name, line, form, key, label.strip(), start - is_embed, end, first, last, "", is_embed, in_table
    )


def _markdown_link(found: FoundLink, line: int, key: str, is_embed: bool, in_table: bool) -> Link | None:
    start, end, target, how, first, last = found
    form: Literal["url", "markdown"] = "markdown"
    if target.startswith("//"):
        target = "https:" + target
    if is_url(target):
        form = "url"
    elif target.strip("# ")[:1] in ("", "?") or (
        (":" in target or "{" in target or "<%" in target) and _NO_TARGET.match(target)
    ):
        return None
    elif "%" in target:
        target = unquote(target)
    manner = how if how == "html" or how == "reference" else ""
    return Link(target, line, form, key, "", start, end, first, last, manner, is_embed, in_table)


def finish_links(
    data: bytes, found: list[FoundLink], definitions: Definitions, tables: list[int], syntax: Syntax
) -> tuple[Link, ...]:
    """`tables` are their starts and ends, in turn."""
    found.sort()
    may_be_typed = b"::" in data or b"rel" in data or b"ypes#" in data or b"ypes.md#" in data
    keys = _edge_keys(data, found) if may_be_typed else {}
    links, line, counted = [], 1, 0
    for each in found:
        start, end, target, form, _, _ = each
        line, counted = line + data.count(b"\n", counted, start), start
        if (key := keys.get(start, "")) is None:
            continue
        in_table = bool(tables) and bisect_right(tables, start) % 2 == 1
        if form != "wiki":
            link = _markdown_link(each, line, key, data.startswith((b"!", b"<img"), start), in_table)
        elif definitions and (defined := _definition_of(target, definitions)):
            link = _markdown_link(
                (start, end, defined[0], "reference", *defined[1:]), line, key, False, in_table
            )
        else:
            link = _wikilink(target, line, key, start, end, data[start - 1 : start] == b"!", in_table, syntax)
        if link:
            links.append(link)
    return tuple(links)


def _definition_of(inner: str, definitions: Definitions) -> tuple[str, int, int] | None:
    target = inner.partition("|")[0].removesuffix("\\").strip()
    return definitions.get(inner.casefold()) or definitions.get(target.casefold())


def _edge_keys(data: bytes, found: list[FoundLink]) -> dict[int, str | None]:
    """By start, the key of each typed link, and None for a link that only names another's type."""
    keys: dict[int, str | None] = {}
    previous_start, previous_end, field = -1, 0, ""
    for start, end, target, _, _, _ in found:
        gap = data[max(previous_end, start - 80) : start]
        if b"::" in gap:
            lead = data[max(0, start - 80) : start]
            named = _SPACED_FIELD.search(lead) or _INLINE_FIELD.search(lead)
            field = named[1].decode(errors="ignore") if named else ""
        elif field and not _LIST_GAP.fullmatch(gap):
            field = ""
        if field:
            keys[start] = field
        elif data[end : end + 1] in b"< \t" and (comment := _REL_COMMENT.match(data, end)):
            keys[start] = comment[1].decode()
        elif previous_start >= 0 and gap.strip(b" *_") == b"(" and (edge := _EDGE_TYPE.fullmatch(target)):
            keys[previous_start], keys[start] = unquote(edge[1]), None
        previous_start, previous_end = start, end
    return keys
