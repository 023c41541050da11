"""Which pages bear on a question: by its words, by its meaning, by the names in it, and along links.

A score is a share of the best passage's, so that words and meaning can be added. docs/retrieval.md says how
the weights were chosen.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from heapq import nsmallest
from math import log, sqrt
from typing import TYPE_CHECKING

import msgspec

from wikigraph.base.errors import WikigraphError
from wikigraph.base.text import shorten
from wikigraph.retrieval.page_facts import Filter, neighbours
from wikigraph.retrieval.search_index import SATURATION, Reader
from wikigraph.retrieval.words import Mention, Question

if TYPE_CHECKING:
    from wikigraph.retrieval.vectors import Comparison

_CANDIDATES = 150  # The pages that words put forward, and as many for meaning.
# The share of words, where meaning has the rest. Meaning finds the page, and words the place in it.
_WORDS_FOR_PAGES, _WORDS_FOR_PASSAGES = 0.4, 0.65
_WHOLE_PAGE = 0.5  # The share of a page's words as a whole, where its best passage has the rest.
_SECOND_PASSAGE = 0.25
_NEXT_DOOR = 0.3  # What a passage gains from the one before and the one after it.
_LINK_LIST = 0.5
_LENGTH = 0.08  # A long page has more chances at a good passage, and pays by this power of its length.
_SEEDS, _HOPS = 5, 2
# The share of a page's score that passes along one of its edges, before it is spread over them all.
_TYPED, _UNTYPED = 0.8, 0.4
_LEAST_SPREAD = 1.7  # So that even a lone neighbour ranks well below the page that led to it.
_EDGE_BONUS = 0.5
_ENOUGH_PAGES = 3
_RELEVANT = 0.12  # Of the best score.
_MOST_NAMED, _MOST_NAMESAKES = 8, 2
_MOST_NEWS, _MOST_COMMON_TERMS = 20, 2
# A page fits if it has more than this share of the question, and a larger one if its meaning is far off.
_FITS_BY_WORDS, _FITS_DESPITE_MEANING = 0.45, 0.65
_FAR_BY_MEANING, _FITS_BY_MEANING, _CLOSE_BY_MEANING = 0.2, 0.32, 0.45  # Cosines.


class Ranking(msgspec.Struct, frozen=True):
    asked: list[str] = []  # The question's terms.
    terms: list[str] = []  # Those that were scored.
    pages: list[str] = []  # The relevant ones, best first.
    passages: dict[str, dict[int, float]] = {}  # Each page's scores, by place in the page.
    named: list[str] = []  # The pages that the question names.
    near: list[str] = []  # The pages that are close to it in meaning.
    reached_from: dict[str, str] = {}  # For a page found by edges alone, the page that led to it.
    among: set[str] | None = None  # The pages that pass the filter, if there is one.
    newest: list[str] = []  # For a question that asks only what is new.
    shortfall: str = ""  # Why coverage is thin, if it is.
    fits: bool = False  # Whether any page seems to be about the question.


class _WordScores:
    """BM25 of each passage, and of each page as a whole."""

    def __init__(self, index: Reader, question: Question, among: Collection[str] | None) -> None:
        present = [term for term in question.terms if index.count(term)]
        telling = [term for term in present if not index.is_everywhere(term)]
        self.terms = telling or sorted(present, key=index.count)[:_MOST_COMMON_TERMS]
        self.is_widely_matched = len(self.terms) < len(present)
        self.passages: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        self.pages: dict[str, float] = defaultdict(float)
        self._held: dict[str, float] = defaultdict(float)
        total = index.passage_count
        rarities = {
            t: log(1 + (total - index.count(t) + 0.5) / (index.count(t) + 0.5)) for t in question.terms
        }
        # Of unspaced text, many terms straddle two words, and no page should be expected to have those.
        lacking = [term for term in question.word_terms if not index.count(term)]
        self._asked = sum(rarities[term] for term in (*self.terms, *lacking))
        for term in self.terms:
            for path, places in index.matches(term).items():
                if among is None or path in among:
                    self._add(path, places, rarities[term], index.relative_length(path))
        self.best = max((max(each.values()) for each in self.passages.values()), default=1)

    def _add(self, path: str, places: dict[int, float], rarity: float, length: float) -> None:
        scores, frequency = self.passages[path], 0.0
        for place, score in places.items():
            scores[place] += rarity * score
            frequency += score / (
                SATURATION - score
            )  # Undoes the levelling off, which is redone for the sum.
        self.pages[path] += rarity * SATURATION * frequency / (frequency + length)
        self._held[path] += rarity

    def candidates(self, most: int) -> list[str]:
        scores = {path: whole + max(self.passages[path].values()) for path, whole in self.pages.items()}
        return list(_best(scores, most))

    def share_held(self, path: str) -> float:
        """How much of the question the page has words for, a rare word counting for more."""
        return self._held[path] / self._asked if path in self._held else 0


def rank(index: Reader, text: str, only: Filter, wanted: int = 0) -> Ranking:
    """`wanted` is how many pages the caller may use, if that could be more than are usually weighed."""
    if not text.strip():
        raise WikigraphError("The question is empty. Say what you want to know.")
    question, among = Question(text), index.facts.passing(index.ids, only)
    allowed = index.ids.keys() if among is None else among
    if not allowed:
        return Ranking(
            among=among, shortfall="no page " + ("passes the filters" if index.ids else "has content")
        )
    mentioned = _mentioned(index, question, allowed)
    if question.asks_for_news and not any(each.is_sure for each in mentioned):
        shortfall = "the question names no subject, so no passage fits it"
        return Ranking(
            among=among, newest=_newest(index, allowed)[: wanted or _MOST_NEWS], shortfall=shortfall
        )
    words, most = _WordScores(index, question, among), max(wanted, _CANDIDATES)
    near = index.vectors.compare(question.text, among) if index.vectors and question.terms else None
    candidates = {*words.candidates(most), *(path for paths in mentioned.values() for path in paths)}
    candidates.update(_best(near.pages, most) if near else ())
    scores, passages = {}, {}
    for path in candidates:
        scores[path], passages[path] = _score_page(index, path, words, near)
    totals, reached_from = _with_links(index, scores, allowed)
    floor = _RELEVANT * max(totals.values(), default=0)
    ranked = _best(totals, len(totals))
    pages = [path for place, path in enumerate(ranked) if place < _ENOUGH_PAGES or ranked[path] >= floor]
    named, surely_named = _named(mentioned, totals)
    pages = list(dict.fromkeys([*surely_named, *pages, *named]))
    close = [path for path in pages if near.cosine(path) >= _CLOSE_BY_MEANING] if near else []
    nearest = max(map(near.cosine, pages), default=0) if near else 0
    is_near = nearest >= _FITS_BY_MEANING
    enough = _FITS_DESPITE_MEANING if near else _FITS_BY_WORDS
    fits = bool(surely_named) or is_near or any(words.share_held(path) > enough for path in pages)
    # Some passage is always the nearest, however far away.
    if not words.pages and not named and nearest < _FAR_BY_MEANING:
        return Ranking(among=among, shortfall="no page matches the question")
    return Ranking(
        asked=question.terms,
        terms=words.terms,
        pages=pages,
        passages=passages,
        named=named,
        near=close,
        reached_from=reached_from,
        among=among,
        shortfall=_shortfall(index, question, words, fits, is_near),
        fits=fits,
    )


def _shortfall(index: Reader, question: Question, words: _WordScores, fits: bool, is_near: bool) -> str:
    covered, absent = question.coverage(lambda term: index.count(term) > 0)
    are_enough = words.is_widely_matched or len(words.pages) >= _ENOUGH_PAGES
    if fits and (is_near or (are_enough and covered > 0.5)):
        return ""
    if absent:
        return f"no page mentions {shorten(', '.join(absent))}"
    return "few pages match the question" if fits else "no page has more than a little of the question"


def _score_page(
    index: Reader, path: str, words: _WordScores, near: "Comparison | None"
) -> tuple[float, dict[int, float]]:
    """The page's score, and its passages'."""
    kinds = [each.kind for each in index.passages(path)]
    by_words = {place: score / words.best for place, score in words.passages.get(path, {}).items()}
    by_meaning = near.of_page(path) if near else {}

    def blended(share: float) -> dict[int, float]:
        return {
            place: score * (_LINK_LIST if kinds[place] == "links" else 1)
            for place in sorted({*by_words, *by_meaning})
            if (score := share * by_words.get(place, 0) + (1 - share) * by_meaning.get(place, 0))
        }

    for_page, for_passage = (_WORDS_FOR_PAGES, _WORDS_FOR_PASSAGES) if by_meaning else (1, 1)
    first, second = [*sorted(blended(for_page).values(), reverse=True), 0, 0][:2]
    whole = words.pages.get(path, 0) / words.best - max(by_words.values(), default=0)
    total = max(0, first + _SECOND_PASSAGE * second + for_page * _WHOLE_PAGE * whole)
    scores = blended(for_passage)
    for place, score in list(scores.items()):
        for other in (place - 1, place + 1):
            if 0 <= other < len(kinds) and kinds[place] == kinds[other] == "prose":
                scores[other] = scores.get(other, 0) + _NEXT_DOOR * score
    return total * index.relative_length(path) ** -_LENGTH, scores


def _with_links(
    index: Reader, scores: dict[str, float], allowed: Collection[str]
) -> tuple[dict[str, float], dict[str, str]]:
    """The scores with what the best pages pass to their neighbours, and where each newcomer came from."""
    totals, seeds = dict(scores), _best(scores, _SEEDS)
    sources: dict[str, str] = {}
    for _ in range(_HOPS):
        gains: dict[str, float] = {}
        for path, linked in neighbours(index.compilation, seeds).items():
            others = {other: is_typed for other, is_typed in linked.items() if other in allowed}
            share = seeds[path] / max(_LEAST_SPREAD, sqrt(len(others)))
            for other, is_typed in others.items():
                gains[other] = max(gains.get(other, 0), share * (_TYPED if is_typed else _UNTYPED))
                if other not in totals:
                    sources.setdefault(other, path)
        seeds = {path: gain for path, gain in gains.items() if path not in totals}
        for path, gain in gains.items():
            # Edges may bring a page in or break a tie, but should not lift it over a much better match.
            totals[path] = max(gain, totals.get(path, 0), scores.get(path, 0) + _EDGE_BONUS * gain)
        if len(totals) >= _ENOUGH_PAGES:  # A second hop is worth it only to fill a short list.
            break
    return totals, sources


def _mentioned(index: Reader, question: Question, allowed: Collection[str]) -> dict[Mention, list[str]]:
    """The names in the question, with their pages. One that is only a part of a longer one does not count."""
    mentions = question.mentions()
    pages = index.named(each.name for each in mentions)
    found = {
        each: paths for each in mentions if (paths := [p for p in pages.get(each.name, ()) if p in allowed])
    }
    return {
        each: paths
        for each, paths in found.items()
        if not any(other != each and other.start <= each.start and each.end <= other.end for other in found)
    }


def _named(mentioned: dict[Mention, list[str]], scores: dict[str, float]) -> tuple[list[str], list[str]]:
    """The pages that the question may name, and those that it surely does. The best come first."""
    named: dict[str, float] = {}
    sure: set[str] = set()
    for mention, paths in mentioned.items():
        namesakes = _best({path: scores[path] for path in paths}, _MOST_NAMESAKES)
        named |= namesakes
        sure.update(namesakes if mention.is_sure else ())
    paths = sorted(_best(named, len(named)), key=lambda path: path not in sure)[:_MOST_NAMED]
    return paths, [path for path in paths if path in sure]


def _newest(index: Reader, paths: Collection[str]) -> list[str]:
    days = {path: dated.day for path in sorted(paths) if (dated := index.facts.dated(path))}
    return sorted(days, key=days.__getitem__, reverse=True)


def _best(scores: Mapping[str, float], most: int) -> dict[str, float]:
    return dict(nsmallest(most, scores.items(), key=lambda each: (-each[1], each[0])))
