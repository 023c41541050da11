"""Ranked pages for some words, each with its best passage."""

import msgspec

from wikigraph.base.errors import WikigraphError
from wikigraph.base.text import printable, shorten
from wikigraph.retrieval.page_facts import NO_FILTER, Filter
from wikigraph.retrieval.passages import worth_quoting
from wikigraph.retrieval.ranking import Ranking, rank
from wikigraph.retrieval.search_index import Reader, SearchIndex

USUAL_LIMIT = 10
_SHOWN_CHARACTERS = 240


class Match(msgspec.Struct, frozen=True):
    """A page that a search found, with its best passage."""

    page: str  # Its name in a link.
    path: str
    line: int  # Where the passage starts.
    heading: str
    text: str
    date: str | None  # As YYYY-MM-DD.
    doubts: list[str]


class Results(msgspec.Struct, frozen=True):
    matches: list[Match]
    remark: str  # Says so if nothing fits.


def search(index: SearchIndex, words: str, limit: int = USUAL_LIMIT, only: Filter = NO_FILTER) -> Results:
    if limit < 1:
        raise WikigraphError("The limit must be at least 1.")

    def find(reader: Reader) -> Results:
        ranking = rank(reader, words, only, limit)
        matches = [_match(reader, ranking, path) for path in (ranking.pages or ranking.newest)[:limit]]
        if ranking.newest:
            return Results(matches, "The words name no subject, so these are the pages that changed last.")
        remark = f"Nothing fits{' well' if matches else ''}: {ranking.shortfall}."
        return Results(matches, "" if ranking.fits else remark)

    return index.read(find)


def _match(index: Reader, ranking: Ranking, path: str) -> Match:
    passages, dated = index.passages(path), index.facts.dated(path)
    best = passages[worth_quoting(passages, ranking.passages.get(path, {}))[0]]
    name, day = index.site.link_name(path), dated.day if dated else None
    return Match(name, path, best.line, best.heading, best.text, day, index.facts.marks(path))


def match_text(match: Match, path: str) -> str:
    """Two lines: where the passage is, and how it starts. `path` is the page's, as it is to be shown."""
    heading = f" > {shorten(match.heading, 60)}" if match.heading not in ("", match.page) else ""
    notes = "; ".join(filter(None, [match.date, *match.doubts]))
    place = f"{path}:{match.line}: [[{match.page}]]{heading}{f' ({notes})' if notes else ''}"
    return f"{printable(place)}\n    {printable(shorten(' '.join(match.text.split()), _SHOWN_CHARACTERS))}"
