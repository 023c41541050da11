"""Mentions and missing names as lines, for a terminal or a model."""

from collections import Counter
from collections.abc import Callable, Sequence

from wikigraph.base.text import counted, printable
from wikigraph.gaps.mentions import Mention
from wikigraph.gaps.missing import FEWEST_PAGES, MissingName

MOST_NAMES = 20
_MOST_TARGETS = 4
_Shown = Callable[[str], str]  # A page's path as its reader can open it.


def mention_lines(mentions: Sequence[Mention], shown: _Shown, *, with_ordinary: bool) -> list[str]:
    lines = []
    for each in mentions:
        if with_ordinary or each.doubt != "ordinary":
            targets = " or ".join(map(shown, each.targets[:_MOST_TARGETS]))
            targets += " or others" * bool(each.targets[_MOST_TARGETS:])
            written, verb = " ".join(each.written.split()), "may mean" if each.doubt else "names"
            lines.append(printable(f"{shown(each.path)}:{each.line}: '{written}' {verb} {targets}"))
    return lines


def mention_summary(mentions: Sequence[Mention], *, with_ordinary: bool) -> str:
    if not mentions:
        return "No mention lacks a link."
    doubts = Counter(each.doubt for each in mentions)
    parts = [f"{counted(doubts[''], 'mention')} can be linked."]
    if doubts["ambiguous"]:
        parts.append(f"{doubts['ambiguous']:,} could mean several pages.")
    if doubts["ordinary"]:
        hint = "" if with_ordinary else ": name a page to see its own"
        parts.append(f"{doubts['ordinary']:,} may be ordinary words{hint}.")
    return " ".join(parts)


def missing_lines(names: Sequence[MissingName], shown: _Shown) -> list[str]:
    lines = []
    for name, pages in names[:MOST_NAMES]:
        path, line = pages[0]
        lines.append(printable(f"{name}: {counted(len(pages), 'page')}, most in {shown(path)}:{line}"))
    return lines


def missing_summary(names: Sequence[MissingName]) -> str:
    if not names:
        return f"No name that {FEWEST_PAGES} pages use lacks a page."
    first = f" These are the first {MOST_NAMES}." * (len(names) > MOST_NAMES)
    return (
        f"Found {counted(len(names), 'name')} that {FEWEST_PAGES} or more pages use and no page has.{first}"
    )
