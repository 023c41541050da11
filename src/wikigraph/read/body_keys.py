"""Keys that a page gives in its body: `key:: value`, and the status and date of a decision record."""

import re
from collections.abc import Callable, Iterator

from wikigraph.base.patterns import lazy_pattern
from wikigraph.read.page import Heading, Link, Syntax, Value
from wikigraph.read.values import links_in

_KEY = rb"[A-Za-z\x80-\xff][\w\x80-\xff-]{0,60}+(?: [\w\x80-\xff-]{1,30}+){0,3}+"
_TOP_LINE = lazy_pattern(rb"[ \t]*+(?:- )?([^\s:]{1,100}+)::(?:[ \t]++(.*+))?(?:\n|\Z)")
_FIELD = lazy_pattern(
    rb"(?m)^[ \t>*-]{0,40}+(%s)[*_]{0,2}::[*_]{0,2}[ \t]++(.*+)"
    rb"|[\[(](%s)::[ \t]*+((?:\[\[[^\[\]\n]*+\]\]|\[[^\[\]\n]*+\]\([^()\n]*+\)|[^\[\]()\n])*+)[\])]"
    % (_KEY, _KEY)
)
_ITEM = lazy_pattern(rb"(?:\[\[[^\[\]]*+\]\]|[^,])++")
_TASK = lazy_pattern(rb"[ \t>]*+(?:[-*+]|\d++[.)]) \[.\] ")
_LISTS = (b"alias", b"aliases", b"tags")

# A status that was struck out, or a template's comment.
_UNSAID = rb"(?:(?:~~[^~\n]*+~~|<!--(?s:.*?)-->)[\s>*_,-]*+)*+"
_LABELLED = lazy_pattern(
    rb"(?im)^[ \t>*_|-]{0,8}+(status|date)[*_]{0,2} ?[:|][*_ \t]{0,8}+%s([^\n|]{1,500}+)" % _UNSAID
)
_SUCCESSION = lazy_pattern(rb"(?im)^[ \t>*_-]{0,8}+(super[sc]eded[ -]by|super[sc]edes)\b[^\n]*+")
_FIRST_LINE = lazy_pattern(rb"[\s>*_-]*+%s([^\n]{1,500}+)" % _UNSAID)
_PREAMBLE_BYTES = 3000


def inline_values(body: bytes, syntax: Syntax, is_prose: Callable[[int], bool]) -> Iterator[Value]:
    line, counted = 1, 0
    for key, start, end in _at_top(body) if syntax.inline_keys == "top" else _anywhere(body, is_prose):
        line, counted = line + body.count(b"\n", counted, start), start
        text = body[start:end].decode().rstrip()
        links, only_links = links_in(text, line, start, syntax)
        if key.lower() in _LISTS and links:  # Brackets only keep a name with a comma together.
            text, links, only_links = links[0].target, (), False
        # Elsewhere in the body, a link is typed by its key as it is found.
        if syntax.inline_keys == "top" or not links:
            end = start + len(body[start:end].rstrip())
            yield Value(key.decode(), text, line, "plain", links, only_links, "", 0, "", start, end)


def _at_top(body: bytes) -> Iterator[tuple[bytes, int, int]]:
    position = len(body) - len(body.lstrip())
    while line := _TOP_LINE.match(body, position):
        position = line.end()
        if line[2] and line[1].lower() in _LISTS:
            for item in _ITEM.finditer(body, *line.span(2)):
                yield line[1], item.end() - len(item[0].lstrip()), item.end()
        elif line[2]:
            yield line[1], *line.span(2)


def _anywhere(body: bytes, is_prose: Callable[[int], bool]) -> Iterator[tuple[bytes, int, int]]:
    for field in _FIELD.finditer(body) if b"::" in body else ():
        key, value = (1, 2) if field[1] else (3, 4)
        if is_prose(field.start(key)) and field[value].strip() and not _names_a_task(body, field):
            yield field[key], *field.span(value)


def _names_a_task(body: bytes, field: re.Match[bytes]) -> bool:
    """As `[dependsOn:: a1b2c3]` of the plugin Tasks does."""
    if field[3] != b"dependsOn":
        return False
    return bool(_TASK.match(body[max(0, field.start() - 2000) : field.start()].rpartition(b"\n")[2]))


def record_values(
    body: bytes, headings: tuple[Heading, ...], links: tuple[Link, ...], is_prose: Callable[[int], bool]
) -> tuple[Value, ...]:
    """`Status: accepted` and `Date: ...` above the first section, and what a section Status says."""
    sections = [each for each in headings[:6] if each.level > 1]
    preamble_end = min(sections[0].start if sections else len(body), _PREAMBLE_BYTES)
    preamble = body[:preamble_end].lower()
    status = next((each for each in sections if each.name == "status" and each.filled), None)
    if not status and not any(word in preamble for word in (b"status", b"date", b"super")):
        return ()

    def value(key: str, found: re.Match[bytes], group: int) -> Value:
        start, end = found.span(group)
        inside = tuple(link for link in links if start <= link.start < end)
        text = found[group].decode(errors="ignore").strip(" \t*_.")
        return Value(key, text, body.count(b"\n", 0, start) + 1, "quoted", inside, start=start, end=end)

    labelled = _LABELLED.finditer(body, 0, preamble_end)
    values = [value(each[1].decode().lower(), each, 2) for each in labelled if is_prose(each.start(1))]
    regions = [(0, preamble_end)]
    if status:
        following = next((each.start for each in headings if each.start > status.start), len(body))
        regions.append((status.end, min(following, status.end + _PREAMBLE_BYTES)))
        if (first := _FIRST_LINE.match(body, *regions[1])) and is_prose(first.start(1)):
            values.append(value("status", first, 1))
    for region in regions:
        said = (each for each in _SUCCESSION.finditer(body, *region) if is_prose(each.start(1)))
        values += [value(each[1].decode().lower().replace("c", "s"), each, 0) for each in said]
    return tuple(values)
