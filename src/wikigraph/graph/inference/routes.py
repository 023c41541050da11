"""The pages between the ends of a fact that a chain or transitivity gave, found when asked for."""

from collections import defaultdict, deque
from collections.abc import Callable
from functools import cache

from wikigraph.base.rdf import Term, Triple
from wikigraph.graph.facts import Facts, Reason
from wikigraph.policy.hierarchy import INVERSE

# A node, and how many steps of a chain lie behind it.
_Stop = tuple[Term, int]


def is_transitive(predicate: Term, reason: Reason | None) -> bool:
    return reason == ("chain", (predicate, predicate))


class Routes:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._next: Callable[[Term, bool, bool], dict[Term, list[Term]]] = cache(self._index)
        self._from: Callable[[Term, tuple[Term, ...], bool, bool], dict[_Stop, _Stop]] = cache(self._search)

    def between(self, triple: Triple, end: Term) -> list[Term]:
        """In order from its subject to its value. All routes from one `end` of theirs share one search."""
        subject, predicate, value = self._facts.root(*triple)
        reason = self._reason(subject, predicate, value)
        if reason is None or reason.rule != "chain" or end not in (subject, value):
            return []
        backwards, repeats = end != subject, is_transitive(predicate, reason)
        steps = reason.premises[:1] if repeats else reason.premises[:: -1 if backwards else 1]
        earlier = self._from(end, steps, backwards, repeats)
        route, stop = [], (subject if backwards else value, len(steps))
        while stop in earlier and (stop := earlier[stop])[1]:
            route.append(stop[0])
        return route[::-1] if end == triple[0] else route

    def _reason(self, subject: Term, predicate: Term, value: Term) -> Reason | None:
        return self._facts.inferred.get(predicate, {}).get((subject, value))

    def _search(
        self, start: Term, steps: tuple[Term, ...], backwards: bool, repeats: bool
    ) -> dict[_Stop, _Stop]:
        """For each stop, the one before it on a shortest route."""
        earlier: dict[_Stop, _Stop] = {}
        pending = deque([(start, 0)])
        while pending:
            node, taken = stop = pending.popleft()
            position = 0 if repeats else taken
            for other in self._next(steps[position], backwards, repeats).get(node, ()):
                if (following := (other, position + 1)) not in earlier:
                    earlier[following] = stop
                    if repeats or position + 1 < len(steps):
                        pending.append(following)
        return earlier

    def _index(self, step: Term, backwards: bool, without_shortcuts: bool) -> dict[Term, list[Term]]:
        predicate = step.removeprefix(INVERSE)
        index = defaultdict(list)
        for subject, value in self._facts.pairs(predicate):
            if without_shortcuts:
                root = self._facts.root(subject, predicate, value)
                if is_transitive(root[1], self._reason(*root)):
                    continue
            start, end = (subject, value) if backwards == (predicate != step) else (value, subject)
            index[start].append(end)
        return {start: sorted(ends) for start, ends in index.items()}
