"""Which pages bear on a question: those that match its words, and those that their edges lead to."""

from collections import defaultdict
from math import sqrt

import msgspec

from wikigraph.insight.search_index import Passage, SearchIndex
from wikigraph.insight.words import search_terms

_SEEDS = 5
_HOPS = 2
# The share of a page's score that passes along one of its edges, before it is spread over them all.
_TYPED, _UNTYPED = 0.8, 0.4
_SECOND_PASSAGE = 0.25
_RELEVANT = 0.12  # Of the best score.


class Ranking(msgspec.Struct, frozen=True):
    terms: list[str]
    pages: list[str]  # The relevant ones, best first.
    passages: dict[str, list[Passage]]  # Those that match, best first.
    reached_from: dict[str, str]  # For a page found by edges alone, the page that led to it.


def rank(index: SearchIndex, question: str) -> Ranking:
    terms = search_terms(question)
    passages: dict[str, list[Passage]] = defaultdict(list)
    for passage in index.passages(terms):
        passages[passage.path].append(passage)
    scores = {
        path: best.score + _SECOND_PASSAGE * sum(each.score for each in rest[:1])
        for path, (best, *rest) in passages.items()
    }
    gains: dict[str, float] = {}
    reached_from: dict[str, str] = {}
    frontier = _best(scores, _SEEDS)
    for _ in range(_HOPS):
        reached: dict[str, float] = {}
        for path, score in frontier.items():
            neighbours = index.neighbours(path)
            for other, typed in neighbours:
                gain = score * (_TYPED if typed else _UNTYPED) / max(1.7, sqrt(len(neighbours)))
                if gain > gains.get(other, 0):
                    reached[other] = gains[other] = gain
                    reached_from.setdefault(other, path)
        frontier = _best(reached, 4 * _SEEDS)
    # Edges may bring a page in or break a tie, but should not lift it over a much better match.
    totals = {
        path: max(gain, scores.get(path, 0) + gain / 4)
        for path, gain in (dict.fromkeys(scores, 0.0) | gains).items()
    }
    floor = _RELEVANT * max(totals.values(), default=0)
    pages = [path for path, score in _best(totals, len(totals)).items() if score >= floor]
    return Ranking(
        terms,
        pages,
        dict(passages),
        {path: source for path, source in reached_from.items() if path not in scores},
    )


def _best(scores: dict[str, float], most: int) -> dict[str, float]:
    return dict(sorted(scores.items(), key=lambda each: (-each[1], each[0]))[:most])
