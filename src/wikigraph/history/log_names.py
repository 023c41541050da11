"""How a log's lines name pages without a live link: in backticks, by path, or bare in a list."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from wikigraph.base.patterns import lazy_pattern

_CODE_SPAN = lazy_pattern(r"`([^`\n]{1,300})`")
_WIKILINK = lazy_pattern(r"\[\[([^\[\]|\n]{1,300}?)(?:\\?\|[^\[\]\n]{0,300})?\]\]")
_PAGE_SUFFIX = lazy_pattern(r"\.(?:md|markdown)(?![a-z0-9_/\]]|\.[a-z])", re.IGNORECASE)
_BEFORE_PATH = lazy_pattern(r"[,;:|\[\]`\"*=，、：；→（）]|(?<!\w)'|\((?![\w ]{1,40}\))|\.md\b")
_BARE_PATH = lazy_pattern(r"(?<![^\s,;(])[\w-]{1,100}+(?:/[\w-]{1,100}+){1,10}+(?=[,;)]|\.?\s*\Z| [(—–-])")
_MOST_WORDS = 10

_LINK = lazy_pattern(r"\[\[[^\[\]]{1,600}\]\]|\[[^\[\]]{0,300}\]\([^()]{0,600}\)")
_ASIDE = lazy_pattern(r"[(（][^()（）]{0,1000}[)）]")
_CLAUSE_END = lazy_pattern(r"[:：|→。]|\.(?= |\Z)| [—–-] | -> ")
_ITEM_END = lazy_pattern(r"[,;，、；]| [+/] ")
_BULLET = lazy_pattern(r" *(?:[-*+]|\d{1,4}\.) +")
_MARKUP = " \t*_`#\"'"
_CHANGED = r"(?:touched|created?|updated?|changed|edited|modified|added|revised|new)"
# A label that ends in one of these words announces the pages that an entry touched.
_TOUCH_LABEL = lazy_pattern(rf"(?i)\b(?:{_CHANGED}(?: \w+)?|pages?)\Z")
_TOUCH_ASIDE = lazy_pattern(rf"(?i)\({_CHANGED}\b[^()]{{0,1000}}\)")
_TOUCHED = "\x01"  # Stands for such an aside.
_TOUCH_VERB = lazy_pattern(rf"(?i){_CHANGED} +")
# What follows these may be called as pages are, but was only read or talked of.
_OTHER_LABEL = lazy_pattern(
    r"(?i)\b(?:sources?|tags?|topics?|keywords?|authors?|related|see also|read|skipped|unchanged"
    r"|not \w+|queued?|todo|next)\Z"
)
_LONGEST_NAME = 120
_SLUG = lazy_pattern(r"(?<![\w/.-])\w{1,60}+(?:-\w{1,60}+){1,20}+(?![/-]|\.\w)")
_DENIAL = lazy_pattern(r"(?i)(?<![\w`-])(?:(?P<leading>no)|not|unchanged|untouched|skipped|left)(?![\w`-])")
_BRACES = lazy_pattern(r"(?<![\w/.-])([\w/.-]{0,200}+)\{([\w/., -]{1,2000}+)\}([\w-]{0,60}+\.md)")


class NameList(NamedTuple):
    """Words set off by commas, which may or may not be the names of pages."""

    names: tuple[str, ...]
    is_announced: bool  # By a label such as `Pages updated:`, or an aside such as `(new)`.


class Named(NamedTuple):
    links: tuple[str, ...]
    paths: tuple[tuple[str, ...], ...]  # Each as its readings.
    lists: tuple[NameList, ...]
    words: frozenset[str]  # In backticks or with a hyphen, as a file's name is in running text.


@lru_cache(maxsize=2**14)
def names_in(lines: str) -> Named:
    """In the lines of one entry. An entry seldom changes once it is written, so the answer is kept."""
    split = (_BRACES.sub(_expanded, lines) if "{" in lines else lines).split("\n")
    clauses = list(_clauses(split))
    return Named(
        tuple(name for line in split for name in backticked_links(line)),
        tuple(dict.fromkeys(tuple(readings) for line in split for readings in unlinked_names(line))),
        tuple(filter(None, (_list(label, clause.strip(_MARKUP)) for label, clause in clauses))),
        frozenset(word for _, clause in clauses for word in _words(clause)),
    )


def _words(clause: str) -> list[str]:
    """Up to a word such as `no`. What is said to be `unchanged` stands before that."""
    if not ("`" in clause or "-" in clause):
        return []
    denial = _DENIAL.search(clause)
    if denial:
        before = clause[: denial.start()]
        clause = before if denial["leading"] else before[: max(0, before.rfind(","), before.rfind(";"))]
    return [*_CODE_SPAN.findall(clause), *_SLUG.findall(clause)]


def _expanded(braces: re.Match[str]) -> str:
    """`birds/{owl,tern}.md`, as a shell reads it."""
    return ", ".join(braces[1] + each.strip() + braces[3] for each in braces[2].split(","))


def wikilinks(line: str) -> list[str]:
    return _WIKILINK.findall(line)


def _clauses(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each with its label, less those whose label is not about what was touched."""
    heading = ""  # A label on a line of its own is that of the bullets under it.
    for line in lines:
        bullet = _BULLET.match(line)
        text = _TOUCH_ASIDE.sub(_TOUCHED, _LINK.sub("[]", line[bullet.end() if bullet else 0 :]))
        for _ in range(2):  # An aside may hold another.
            yield from (("", aside[1:-1]) for aside in _ASIDE.findall(text))
            text = _ASIDE.sub("", text)
        written = _CLAUSE_END.split(text)
        clauses = [clause.strip(_MARKUP) for clause in written]
        if line.startswith("#") or (len(clauses) == 2 and not clauses[1] and ":" in text):
            heading = clauses[0] if len(clauses) <= 2 else ""
            if heading:
                continue
        elif line.strip() and not bullet:
            heading = ""
        for label, clause in zip([heading, *clauses], written, strict=False):
            if not _OTHER_LABEL.search(label[-40:]):
                yield label[-40:], clause


def _list(label: str, clause: str) -> NameList | None:
    is_announced = _TOUCHED in clause or _TOUCH_LABEL.search(label) is not None
    clause = clause.replace(_TOUCHED, "")
    if not is_announced and (verb := _TOUCH_VERB.match(clause)):
        clause, is_announced = clause[verb.end() :], True
    items = [item.strip(_MARKUP).removeprefix("and ") for item in _ITEM_END.split(clause)]
    if is_announced and " and " in items[-1]:
        items += items[-1].rsplit(" and ", 1)
    names = tuple(item.strip(_MARKUP) for item in items if 0 < len(item) < _LONGEST_NAME and "[]" not in item)
    return NameList(names, is_announced) if len(names) >= (1 if is_announced else 2) else None


def backticked_links(line: str) -> list[str]:
    return [name for span in _CODE_SPAN.findall(line) for name in wikilinks(span)]


def unlinked_names(line: str) -> Iterator[list[str]]:
    """The pages that a line names by a path. Each comes as its readings, the longest first."""
    for span in _CODE_SPAN.findall(line):
        if "[[" not in span and ("/" in span or _PAGE_SUFFIX.search(span)):
            yield [span.strip()]
    for path in _BARE_PATH.findall(line) if "/" in line else ():
        yield [path]
    for suffix in _PAGE_SUFFIX.finditer(line):
        before = _BEFORE_PATH.split(line[max(0, suffix.start() - 200) : suffix.start()])[-1]
        words = before.split(" ")[-_MOST_WORDS:]
        # In `raw/Field Notes.md`, `Notes.md` is no reading: a path does not shed its folders.
        last = max((index for index, word in enumerate(words) if "/" in word), default=len(words) - 1)
        if words[-1]:
            yield [" ".join(words[start:]).strip() + suffix[0] for start in range(last + 1)]
