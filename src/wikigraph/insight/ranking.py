"""Which pages bear on a question: those that match its words, and those that their edges lead to."""

from collections import defaultdict
from math import sqrt

import msgspec

from wikigraph.insight.passages import Passage
from wikigraph.insight.search_index import SearchIndex
from wikigraph.insight.words import Question

_SEEDS = 5
_HOPS = 2
# The share of a page's score that passes along one of its edges, before it is spread over them all.
_TYPED, _UNTYPED = 0.8, 0.4
_LEAST_SPREAD = 1.7  # So that even a lone neighbour ranks well below the page that led to it.
_SECOND_PASSAGE = 0.25
_EDGE_BONUS = 0.25
_ENOUGH_PAGES = 3
_RELEVANT = 0.12  # Of the best score.


class Ranking(msgspec.Struct, frozen=True):
    terms: list[str]
    pages: list[str]  # The relevant ones, best first.
    passages: dict[str, list[Passage]]  # Those that match, best first.
    reached_from: dict[str, str]  # For a page found by edges alone, the page that led to it.
    absent: list[str]  # The words of the question that no page has.
    thin: bool


def rank(index: SearchIndex, text: str) -> Ranking:
    question = Question(text)
    passages: dict[str, list[Passage]] = defaultdict(list)
    for passage in index.passages(question.terms):
        passages[passage.path].append(passage)
    scores = {path: _page_score(each) for path, each in passages.items()}
    gains, sources = _spread(index, scores)
    totals = dict(scores)
    for path, gain in gains.items():
        # Edges may bring a page in or break a tie, but should not lift it over a much better match.
        totals[path] = max(gain, scores.get(path, 0) + _EDGE_BONUS * gain)
    floor = _RELEVANT * max(totals.values(), default=0)
    ranked = _best(totals, len(totals))
    pages = [path for place, path in enumerate(ranked) if place < _ENOUGH_PAGES or ranked[path] >= floor]
    reached_from = {path: source for path, source in sources.items() if path not in scores}
    covered, absent = question.coverage(index.occurs)
    thin = len(passages) < _ENOUGH_PAGES or covered <= 0.5
    return Ranking(question.terms, pages, dict(passages), reached_from, absent, thin)


def _page_score(passages: list[Passage]) -> float:
    second = passages[1].score if len(passages) > 1 else 0
    return passages[0].score + _SECOND_PASSAGE * second


def _spread(index: SearchIndex, scores: dict[str, float]) -> tuple[dict[str, float], dict[str, str]]:
    """What each page gains from the best matches within two edges of it, and the page it was reached from."""
    gains: dict[str, float] = {}
    sources: dict[str, str] = {}
    frontier = _best(scores, _SEEDS)
    for _ in range(_HOPS):
        reached: dict[str, float] = {}
        for path, score in frontier.items():
            neighbours = index.neighbours(path)
            share = score / max(_LEAST_SPREAD, sqrt(len(neighbours)))
            for other, is_typed in neighbours:
                gain = share * (_TYPED if is_typed else _UNTYPED)
                if gain > gains.get(other, 0):
                    reached[other] = gains[other] = gain
                    sources.setdefault(other, path)
        frontier = _best(reached, 4 * _SEEDS)
    return gains, sources


def _best(scores: dict[str, float], most: int) -> dict[str, float]:
    return dict(sorted(scores.items(), key=lambda each: (-each[1], each[0]))[:most])
