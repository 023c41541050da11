"""Taking one item out of an index, a menu or a key's list."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from wikigraph.edit.prose import Replacement
from wikigraph.edit.references import Reference
from wikigraph.read.page import Link, Page

_BEFORE_ENTRY = re.compile(rb"([ \t]*+)(?:[-*+]|\d+[.)]|\|)[ \t*_]*+")
_COMMA_AND_LINK = re.compile(rb" *, *(?=\[)")
_BEFORE_VALUE = re.compile(rb"[ \t]*+- ++|[\w -]++::? ++")


def line_around(data: bytes, position: int) -> tuple[int, int]:
    """With its line end."""
    return data.rfind(b"\n", 0, position) + 1, data.find(b"\n", position) + 1 or len(data)


def without_entries(data: bytes, page: Page, references: Iterable[Reference]) -> Iterator[Replacement]:
    """The list items and table rows that start with one of these links, have no other, and hold no more."""
    links = Counter(link.line for link in page.links)
    paths = Counter(mark.line for mark in page.marks if mark.kind == "path")
    for each in references:
        link = each.link
        start, end = line_around(data, link.start)
        marker = _BEFORE_ENTRY.match(data, start, link.start)
        if not marker or each.kind not in ("body", "path") or links[link.line] != (each.kind == "body"):
            continue
        following = data[end : line_around(data, end)[1]]
        indent = len(following) - len(following.lstrip()) if following.strip() else 0
        # A row often has its title first, and its path in a later cell.
        is_its_own = marker.end() == link.start or (each.kind == "path" and paths[link.line] == 1)
        if is_its_own and indent <= len(marker[1]):
            yield start, end, ""


def without_value(data: bytes, reference: Reference) -> Replacement | None:
    """None unless the reference is all of a value that can go by itself."""
    value = reference.value
    if value is None or not value.start or value.subkey:
        return None
    if value.links[1:]:
        return without_listed(data, reference.link) if value.only_links else None
    if not value.only_links and value.text.strip() != reference.link.target:
        return None
    is_quoted = data[value.start - 1] in b"\"'"
    first, last = value.start - is_quoted, value.end + is_quoted
    start, end = line_around(data, first)
    before, after = data[start:first], data[last:end]
    if _BEFORE_VALUE.fullmatch(before) and not after.strip():
        return start, end, ""
    if comma := re.match(rb" *, *", after):
        return first, last + comma.end(), ""
    if (comma := re.search(rb", *\Z|(?<=\[)\Z", before)) and after.lstrip().startswith(b"]"):
        return start + comma.start(), last, ""
    return None


def without_listed(data: bytes, link: Link) -> Replacement | None:
    """A link among others, with the comma that sets it off."""
    if comma := _COMMA_AND_LINK.match(data, link.end):
        return link.start, comma.end(), ""
    before = data[max(0, link.start - 10) : link.start]
    comma = re.search(rb"(?<=[\])]) *, *\Z", before)
    return (link.start - len(comma[0]), link.end, "") if comma else None


def without_menu_item(data: bytes, start: int, end: int) -> Replacement | None:
    """A YAML list's item that has a line to itself. The sections that it leaves empty go with it."""
    first, last = line_around(data, start)
    item = re.fullmatch(rb"( *)- (?:[^\[{]*: +)?", data[first:start])
    if not item or data[end:last].strip()[:1] not in (b"", b"#"):
        return None
    indent = item[1]
    while first and not data.startswith(indent + b"- ", last):
        above = line_around(data, first - 1)[0]
        section = re.fullmatch(rb"( *)- .*:\s*", data[above:first])
        if not section or len(section[1]) >= len(indent):
            break
        first, indent = above, section[1]
    return first, last, ""
