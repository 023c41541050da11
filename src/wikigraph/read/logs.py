"""The entries of a log, however its keepers lay it out."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise
from typing import Literal

import msgspec

from wikigraph.read.blocks import body_of, find_blocks
from wikigraph.read.dates import parse_date

Layout = Literal["heading", "bullet", "row", "line"]
_LEAD = re.compile(
    r"(?P<heading>#{1,6}) +|(?P<bullet>[-*+]|\d{1,4}\.) +|(?P<row>\|) *|(?=[\[*_]{0,3}\d{4}\D)"
)
_DAY = (
    r"\d{4}[-/.年]\d{1,2}[-/.月]\d{1,2}日?|\d{1,2}[-/.]\d{1,2}[-/.]\d{4}"
    r"|\d{1,2} [A-Za-z]{3,9},? \d{4}|[A-Za-z]{3,9} \d{1,2}, \d{4}"
)
_TIME = r"(?:[T ]\d{1,2}:\d\d[\d:.]{0,10}(?: ?(?:Z|UTC|[AP]M|[+-]\d\d:?\d\d))?)?"
_GAP = r"[\W_]{0,12}"
_WORD = r"[^\W\d_][\w-]{0,40}"
_DATE_FIRST = re.compile(
    rf"[\[(*_`]{{0,4}}(?P<day>{_DAY}){_TIME}[\])*_`]{{0,4}}{_TIME}"
    rf"(?: +`?(?=[a-f]*\d)[0-9a-f]{{7,40}}`?(?= ))?"
)
_WORD_FIRST = re.compile(
    rf"[\[*_`]{{0,3}}(?P<word>{_WORD})[\]*_`]{{0,3}} ?[|:—–\[(-] ?[\[(]?(?P<day>{_DAY}){_TIME}[\])]?"
)
_OPERATION = re.compile(rf"(?!\W{{0,12}}\[\[){_GAP}(?P<word>{_WORD})(?:[\]*_`]{{0,3}})")
_DETAIL = re.compile(r"[\[*_`]{0,3}[^\W\d_][\w -]{0,30}[\]*_`]{0,3} ?[:：|]")
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")
_CODE_SPAN = re.compile(r"`([^`\n]{1,300})`")
_WIKILINK = re.compile(r"\[\[([^\[\]|\n]{1,300}?)(?:\\?\|[^\[\]\n]{0,300})?\]\]")
_PAGE_SUFFIX = re.compile(r"\.(?:md|markdown)\b(?![/\]])", re.IGNORECASE)
_BEFORE_PATH = re.compile(r"[,;:|()\[\]`\"'*，、：；→]")
_MOST_WORDS = 10


class Entry(msgspec.Struct):
    line: int
    last_line: int
    day: date
    operation: str  # In lower case. Empty if the entry names none.
    subject: str
    layout: Layout
    first_text: str  # Its first line, as written.
    # The line of the date's own heading, where entries are grouped under one.
    group_line: int | None = None


def log_entries(text: str) -> list[Entry]:
    """In the order of the file."""
    entries: list[Entry] = []
    current: Entry | None = None
    depth = 0  # The level of the heading that opened `current`, or 0.
    group: tuple[Entry, int] | None = None  # A heading that is only a date, and its level.
    for number, line in _prose_lines(body_of(text, find_blocks(text))):
        lead = _LEAD.match(line)
        level = len(lead["heading"] or "") if lead else 0
        if level and level <= depth:
            current, depth = None, 0
        if level and group and level <= group[1]:
            current, group = None, None
        entry = _entry(line, number, lead, group[0] if group else None) if lead else None
        if entry and level and not entry.operation and not entry.subject and not depth:
            group, current = (entry, level), entry
            entries.append(entry)
        elif entry and (not depth or (level and entry.group_line is None)):
            current, depth = entry, level
            entries.append(entry)
        elif level and not depth:
            current = None
        elif current and line.strip():
            current.last_line = number
    groups = {entry.group_line for entry in entries}
    return [entry for entry in entries if entry.line not in groups]


def _prose_lines(body: str) -> Iterator[tuple[int, str]]:
    """A template in a code block or a comment is no entry, so those lines come indented."""
    closer = ""
    for number, line in enumerate(body.split("\n"), 1):
        if closer:
            yield number, "    " + line
            closer = "" if closer in line else closer
            continue
        if fence := _FENCE.match(line):
            closer = fence[1]
        elif line.lstrip().startswith("<!--") and "-->" not in line:
            closer = "-->"
        yield number, line


def _entry(line: str, number: int, lead: re.Match[str], group: Entry | None) -> Entry | None:
    layout: Layout = (
        "heading" if lead["heading"] else "bullet" if lead["bullet"] else "row" if lead["row"] else "line"
    )
    rest = line[lead.end() :]
    dated = _DATE_FIRST.match(rest) or (_WORD_FIRST.match(rest) if layout != "bullet" else None)
    day = parse_date(dated["day"]) if dated else None
    if dated and day:
        word, rest, under = dated.groupdict().get("word"), rest[dated.end() :], None
    elif group and layout in ("heading", "bullet"):
        word, day, under = None, group.day, group.line
        if layout == "bullet" and _is_detail(rest):
            return None
    else:
        return None
    if word is None and (operation := _OPERATION.match(rest)):
        word, rest = operation["word"], rest[operation.end() :]
    subject = rest.strip(" |:：—–-*")
    return Entry(number, number, day, (word or "").lower().strip("-_"), subject, layout, line.strip(), under)


def _is_detail(text: str) -> bool:
    """`Pages updated: ...` under a date goes on the entry above it. `ingest: ...` starts a new one."""
    label = _DETAIL.match(text)
    words = label[0].strip("[]*_`:：| ").lower() if label else ""
    is_label = " " in words or words in ("pages", "created", "updated", "touched", "source", "new")
    return text.startswith("[[") or (is_label and not words.startswith("ingest"))


def is_newest_first(entries: Sequence[Entry]) -> bool:
    """By the majority of steps between neighbours. A log that shows no order is taken to grow downward."""
    steps = [(a.day > b.day) - (a.day < b.day) for a, b in pairwise(entries)]
    return sum(steps) > 0


def oldest_first(entries: Sequence[Entry]) -> list[Entry]:
    return sorted(reversed(entries) if is_newest_first(entries) else entries, key=lambda entry: entry.day)


def unlinked_names(line: str) -> Iterator[list[str]]:
    """The pages that a line names without a live link. Each comes as its readings, the longest first."""
    for span in _CODE_SPAN.findall(line) if "`" in line else ():
        yield from ([name] for name in _WIKILINK.findall(span))
        if "/" in span and "[[" not in span:
            yield [span.strip()]
    for suffix in _PAGE_SUFFIX.finditer(line):
        before = _BEFORE_PATH.split(line[max(0, suffix.start() - 200) : suffix.start()])[-1]
        words = before.split(" ")[-_MOST_WORDS:]
        # In `raw/Field Notes.md`, `Notes.md` is no reading: a path does not shed its folders.
        last = max((index for index, word in enumerate(words) if "/" in word), default=len(words) - 1)
        if words[-1]:
            yield [" ".join(words[start:]).strip() + suffix[0] for start in range(last + 1)]
