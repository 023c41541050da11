"""The entries of a log, however its keepers lay it out."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Literal

import msgspec

from wikigraph.base.patterns import lazy_pattern
from wikigraph.history.settings import history_rules
from wikigraph.read.blocks import body_of, find_blocks
from wikigraph.read.dates import parse_date

Layout = Literal["heading", "bullet", "row", "line"]

# Every repeat in these patterns is bounded or cannot backtrack, so that no line takes more than linear time.
_ODD_SPACE = lazy_pattern(r"[^\S ]")  # Tabs, and the no-break and wide spaces that come with pasted text.
_LEAD = lazy_pattern(r"(?P<heading>#{1,6}) +|(?P<bullet>[-*+]|\d{1,4}\.) +|(?P<row>\|) *|(?=\S)")
_NUMERIC_DAY = r"(?P<first>\d{1,2})[-/.](?P<second>\d{1,2})[-/.](?P<year>\d{4})"
_DAY = (
    r"(?P<day>\d{4} ?[-/.年년] ?\d{1,2} ?[-/.月월] ?\d{1,2}(?!\d)(?: ?[日일])?"
    rf"|{_NUMERIC_DAY}"
    r"|\d{1,2}(?:st|nd|rd|th|\.)? [^\W\d_]{3,10}\.?,? \d{4}"
    r"|[^\W\d_]{3,10}\.? \d{1,2}(?:st|nd|rd|th)?,? \d{4})"
)
_CLOCK = r"\d{1,2}:\d\d[\d:.]{0,10}(?: ?(?:Z|[AaPp][Mm]|UTC|GMT|[A-Z]{1,2}[SD]T|CET|[+-]\d\d:?\d\d)\b)?"
_WEEKDAY = r"(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\b|(?:周|星期)\w)"
_MARKUP = r"[\])*_`]{0,4}"
# What may trail a day: a weekday, a time, and the hash of a commit.
_AFTER_DAY = (
    rf"(?:{_MARKUP},? ?[(（]?{_WEEKDAY}[)）]?)?(?:{_MARKUP}[T ,]{{1,2}}{_CLOCK})?{_MARKUP}"
    r"(?: {1,3}`?(?=[a-f]{0,39}\d)[0-9a-f]{7,40}`?(?= ))?"
)
_GAP = r"[\W_]{0,12}"
_WORD = r"[^\W\d_][\w-]{0,40}"
_DATE_FIRST = lazy_pattern(rf"{_GAP}(?:{_WEEKDAY},? )?{_DAY}{_AFTER_DAY}")
_WORD_FIRST = lazy_pattern(
    rf"{_GAP}(?P<word>{_WORD}){_MARKUP} ?(?P<mark>[|:—–\[(-])? ?[\[(]?{_DAY}{_AFTER_DAY}"
)
_DATE_LAST = lazy_pattern(rf"[\[(|—–-] ?{_DAY}{_AFTER_DAY}\Z")
_TIME_FIRST = lazy_pattern(rf"{_GAP}{_CLOCK}{_MARKUP}")
# One word, several joined by `+`, or up to three before a bar. A link or an article is never an operation.
_OPERATION = lazy_pattern(
    rf"(?!\W{{0,12}}\[\[){_GAP}(?!(?i:the|an?) \w)"
    rf"(?P<word>{_WORD}(?: {_WORD}){{1,2}}(?={_MARKUP} ?\|(?!.{{0,200}}?(?<!\[)\]\]))"
    rf"|{_WORD}(?: ?\+ ?{_WORD}){{0,3}}){_MARKUP}"
)
# `Initial ingest (all papers)` is an operation, and `Notes after the ingest` is not.
_PHRASE = lazy_pattern(
    rf"(?i)(?:(?!(?:an?|the|after|before|during|for|from|in|of|on|to|not|nothing|next|already|pending) )"
    rf"{_WORD}[ +]{{1,3}}){{1,5}}?"
    rf"(?P<last>{_WORD})(?= ?(?:[:：|(（—–]|\Z))"
)
_LABEL = lazy_pattern(r"[\[*_`]{0,3}(?P<label>[^\W\d_][\w -]{0,30})[\]*_`]{0,3} ?[:：][*_ ]{0,4}")
_SEPARATORS = " |:：—–-*"
_OPERATION_LABELS = ("operation", "op", "action", "type")
_DETAIL_LABELS = ("pages", "created", "updated", "touched", "source", "sources", "new", "summary", "notes")
_NAMES_FIRST = lazy_pattern(r"`?\[|`?[^\s/]{1,100}/|.{1,100}?\.md\b")
_FENCE = lazy_pattern(r" {0,3}(`{3,}+(?!.*`)|~{3,})")
_LINK_DEFINITION = lazy_pattern(r"\[(?!\d{4}\D)[^\]]{1,300}\]: ")

# What a tool that showed the file put before each line: `13|`, `13:   13|   12|`, `13→`, or only the bar.
_PASTED = lazy_pattern(
    r"(?:\d{1,6}:)?(?: {0,8}\d{1,6}(?:[|→]|\t(?=#))){1,50}+(?!\d++(?![-./]\d|\. ))"  # Not `195→194 pending`.
    r"|\|{1,5}(?=#{1,6} (?!\|)|- [^|]{1,2000}\Z)"
)
# A heading that was appended to a file without a final line break.
_RUN_ON = lazy_pattern(r"(?<=[^\s#`\"'\\>(])#{2,6} \[?\d{4}-\d\d-\d\d")
_WORD_BREAK = lazy_pattern(r"[ _+-]+")
_SAYS_NEWEST_FIRST = lazy_pattern(
    r"(?i)(?:newest|latest|most recent)(?: \w+){0,2} (?:first|(?:at|on) (?:the )?top)"
    r"|new entries(?: \w+){0,2} (?:at|on|to) (?:the )?top|reverse[ -]chronological"
)
_END_ENTRIES = 3  # How many entries stand for an end of the log, so that one backdated entry does not.


class Entry(msgspec.Struct):
    line: int
    last_line: int
    day: date
    operation: str  # In lower case. Empty if the entry names none.
    subject: str
    layout: Layout
    first_text: str  # Its first line, without any damage.
    # The line of the date's own heading, where entries are grouped under one.
    group_line: int | None = None
    # As for 03/04/2026, in a log where no other date shows whether the day or the month comes first.
    is_day_guessed: bool = False


class Log(msgspec.Struct, frozen=True):
    """Callers share it, so none may change it."""

    entries: list[Entry]  # In the order of the file.
    mended: dict[int, str]  # The damaged lines by number, each as it was read.


def log_entries(text: str, operations: Collection[str] = ()) -> list[Entry]:
    return read_log(text, frozenset(operations)).entries


@lru_cache(maxsize=16)
def read_log(text: str, operations: frozenset[str]) -> Log:
    """`operations` are the project's own words for one, in lower case."""
    body = body_of(text, find_blocks(text))
    ingests = history_rules().ingest_words | operations
    # Where a layout leaves in doubt whether a line starts an entry, one of these words settles it.
    known = ingests | history_rules().plain_operations
    reader = _Reader(known, _is_month_first(body))
    damaged = {}
    for number, line, is_damaged in _prose_lines(body):
        reader.read(number, line)
        if is_damaged:
            damaged[number] = line
    groups = {entry.group_line for entry in reader.entries}
    entries = [entry for entry in reader.entries if entry.line not in groups]
    for entry in entries:
        if entry.layout == "heading" and entry.operation and not _is_known(entry.operation, known):
            _take_phrase(entry, ingests)
    return Log(entries, damaged)


def _take_phrase(entry: Entry, ingests: frozenset[str]) -> None:
    """The operation may be a title's first few words."""
    text = _ODD_SPACE.sub(" ", entry.first_text)
    phrase = _PHRASE.match(text, text.lower().find(entry.operation))
    if phrase and phrase["last"].lower() in ingests:
        entry.operation, entry.subject = phrase[0].lower(), text[phrase.end() :].strip(_SEPARATORS)


def mended(line: str) -> str:
    """Without pasted line numbers. Of a line that a dated heading runs on from, only that heading."""
    if pasted := _PASTED.match(line):
        line = line[pasted.end() :]
    run_on = _RUN_ON.search(line) if "## " in line[1:] and not line.lstrip().startswith(">") else None
    return line[run_on.start() :] if run_on and not line.count("`", 0, run_on.start()) % 2 else line


def _prose_lines(body: str) -> Iterator[tuple[int, str, bool]]:
    """The lines with text, less comments and link definitions, and whether each had to be mended.

    Code comes indented, so it starts no entry.
    """
    fence, is_fence_damaged, in_comment = "", False, False
    for number, written in enumerate(body.split("\n"), 1):
        if not written:
            continue
        line = written if fence and not is_fence_damaged else mended(written)
        is_damaged = line != written
        if fence:
            if line.lstrip().startswith(fence):
                fence = ""
            yield number, "    " + line, is_damaged
        elif in_comment or line.lstrip().startswith("<!--"):
            in_comment = "-->" not in written
        elif opening := _FENCE.match(line):
            fence, is_fence_damaged = opening[1], is_damaged
            yield number, "    " + line, is_damaged
        elif is_damaged or (line.strip() and not _LINK_DEFINITION.match(line)):
            yield number, line, is_damaged


def _is_month_first(body: str) -> bool | None:
    """What the first telling date at the start of a line shows, such as 04/25/2026."""
    for day in re.finditer(rf"(?m)^{_GAP}{_NUMERIC_DAY}", body):
        first, second = int(day["first"]), int(day["second"])
        if max(first, second) > 12:
            return second > 12
    return None


class _Reader:
    """Takes a log's lines in turn. A line starts an entry, continues the open one, or belongs to none."""

    def __init__(self, operations: frozenset[str], month_first: bool | None) -> None:
        self.entries: list[Entry] = []
        self._operations, self._month_first = operations, month_first
        self._open: Entry | None = None
        self._open_level = 0  # Of the heading that started the open entry, or 0.
        self._group: Entry | None = None  # A dated heading that lends its day to the entries under it.
        self._group_level = 0

    def read(self, number: int, written: str) -> None:
        line = _ODD_SPACE.sub(" ", written)
        lead = _LEAD.match(line)
        level = len(lead["heading"] or "") if lead else 0
        if level:
            self._close_sections(level)
        entry = self._entry(number, line, lead) if lead else None
        if entry:
            entry.first_text = written.strip()
            self._start(entry, level)
        elif self._open:
            self._open.last_line = number
            if not self._is_known(self._open.operation):
                self._take_labelled_operation(self._open, line)

    def _close_sections(self, level: int) -> None:
        if level <= self._group_level:
            self._group, self._group_level = None, 0
            self._open, self._open_level = None, 0
        elif level <= self._open_level or (not self._open_level and self._open is not self._group):
            self._open, self._open_level = None, 0

    def _start(self, entry: Entry, level: int) -> None:
        self.entries.append(entry)
        self._open, self._open_level = entry, level
        if level and entry.group_line is None and not self._is_known(entry.operation):
            self._group, self._group_level = entry, level
            if not entry.operation and not entry.subject.strip("()0123456789"):
                self._open_level = 0  # Only a date, so the bullets under it are entries too.

    def _take_labelled_operation(self, entry: Entry, line: str) -> None:
        """`Operation: ingest` on a line of its own says what the entry is."""
        text = line.lstrip(" -+*")
        label = _LABEL.match(text)
        if not label or label["label"].lower() not in _OPERATION_LABELS:
            return
        operation, _ = _split_operation(text[label.end() :])
        if self._is_known(operation):
            entry.operation = operation
            self._open_level = self._open_level or (self._group_level if entry is self._group else 0)

    def _is_known(self, operation: str) -> bool:
        return _is_known(operation, self._operations)

    def _entry(self, number: int, line: str, lead: re.Match[str]) -> Entry | None:
        layout, text = _layout(lead), line[lead.end() :].rstrip()
        is_inside = bool(self._open_level) and layout != "heading"
        if is_inside and not (layout == "bullet" and _DATE_FIRST.match(text)):
            return None
        if dated := _dated_start(text, layout, self._operations, self._month_first):
            day, operation, subject, guessed = dated
            # The log may have gone over to bullets. An earlier day is only part of the entry's story.
            if is_inside and not (self._is_known(operation) and self._open and day >= self._open.day):
                return None
            return Entry(number, number, day, operation, subject, layout, line, is_day_guessed=guessed)
        if is_inside:
            return None
        operation, subject = _split_operation(text)
        if self._group and self._starts_under_date(text, operation, layout):
            day, group_line = self._group.day, self._group.line
            return Entry(number, number, day, operation, subject, layout, line, group_line)
        return None

    def _starts_under_date(self, text: str, operation: str, layout: Layout) -> bool:
        """`ingest: ...` under a date starts an entry. `Pages updated: ...` goes on the one above it."""
        if self._open_level and self._open is not self._group:
            return False
        if operation in self._operations or operation.partition(" ")[0] in self._operations:
            return True
        if self._open_level or layout not in ("heading", "bullet"):
            # In the text of a titled entry, `post-ingest` or `lint-free` is only a word.
            return self._is_known(operation) and (layout == "heading" or not self._open_level)
        return layout == "heading" or self._is_known(operation) or not _is_detail(text)


@lru_cache(maxsize=1024)
def _is_known(operation: str, operations: frozenset[str]) -> bool:
    return operation in operations or not operations.isdisjoint(words_of(operation))


@lru_cache(maxsize=2**14)  # So that a log which gained an entry is quick to read again.
def _dated_start(
    text: str, layout: Layout, operations: frozenset[str], month_first: bool | None
) -> tuple[date, str, str, bool] | None:
    """The day, the operation, the subject, and whether the day is a guess."""
    if not (dated := _dated(text, layout, operations)):
        return None
    day = certain = parse_date(dated["day"])
    if not day and dated["first"]:
        first, second = dated["first"], dated["second"]
        month, day_of_month = (first, second) if month_first else (second, first)
        day = parse_date(f"{dated['year']}-{month}-{day_of_month}")
    return (day, *_around_day(dated), month_first is None and not certain) if day else None


def _dated(text: str, layout: Layout, operations: frozenset[str]) -> re.Match[str] | None:
    if dated := _DATE_FIRST.match(text):
        return dated
    dated = _WORD_FIRST.match(text)
    if dated and (_is_known(dated["word"].lower(), operations) or (layout == "heading" and dated["mark"])):
        return dated
    if layout == "heading" and _is_known(_split_operation(text)[0], operations):
        return _DATE_LAST.search(text, max(0, len(text) - 60))
    return None


def _layout(lead: re.Match[str]) -> Layout:
    if lead["heading"]:
        return "heading"
    if lead["bullet"]:
        return "bullet"
    return "row" if lead["row"] else "line"


def _around_day(dated: re.Match[str]) -> tuple[str, str]:
    """The operation and the subject, wherever the day stands in the line."""
    before, after = dated.string[: dated.start()], dated.string[dated.end() :]
    if "word" in dated.re.groupindex:
        return dated["word"].lower().strip("-_"), after.strip(_SEPARATORS)
    return _split_operation(before + after)


def _split_operation(text: str) -> tuple[str, str]:
    """The operation and the subject, from what is left of a first line without its day."""
    if time := _TIME_FIRST.match(text):
        text = text[time.end() :]
    operation = ""
    if found := _OPERATION.match(text):
        operation, text = found["word"].lower().strip("-_"), text[found.end() :]
    return operation, text.strip(_SEPARATORS)


def _is_detail(text: str) -> bool:
    """Whether a bullet lists pages or fills a field. A label in any language counts if names follow it."""
    label = _LABEL.match(text)
    if not label:
        return text.startswith(("[[", "`")) or text.lower().partition(" ")[0] in _DETAIL_LABELS
    name = label["label"].lower().strip()
    if " " in name or name in _DETAIL_LABELS or name in _OPERATION_LABELS:
        return True
    return _NAMES_FIRST.match(text, label.end()) is not None


def words_of(operation: str) -> list[str]:
    return _WORD_BREAK.split(operation)


def is_newest_first(entries: Sequence[Entry], text: str = "") -> bool:
    """Whether the log now grows at its top, whatever it did before.

    The end with the later day decides, else most steps between neighbours, else the introduction in `text`.
    """
    days = [entry.day for entry in entries]
    few = min(_END_ENTRIES, (len(days) + 1) // 2)
    if days and (top := max(days[:few])) != (bottom := max(days[-few:])):
        return top > bottom
    if len(set(days)) > 1:
        return _descent(days) > 0
    introduction = text.split("\n")[: entries[0].line - 1 if entries else None]
    return _SAYS_NEWEST_FIRST.search("\n".join(introduction)) is not None


def oldest_first(entries: Sequence[Entry], text: str = "") -> list[Entry]:
    """By day. The entries of one day run the way that the days around them do."""
    grows_upward = is_newest_first(entries, text)
    runs = [list(run) for _, run in groupby(entries, key=lambda entry: entry.day)]
    days = [run[0].day for run in runs]
    for index, run in enumerate(runs):
        if len(run) > 1 and (_descent(days[max(0, index - 1) : index + 2]) or grows_upward) > 0:
            run.reverse()
    runs = sorted(runs[::-1] if grows_upward else runs, key=lambda run: run[0].day)
    return [entry for run in runs for entry in run]


def _descent(days: Sequence[date]) -> int:
    return sum((one > other) - (one < other) for one, other in pairwise(days))
