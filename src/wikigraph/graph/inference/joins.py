"""The rules with several premises. Each round they join what is new with all that is known."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from random import Random

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import OWL, RDF, Pair, Term, Triple
from wikigraph.graph.facts import Reason
from wikigraph.policy.axioms import Axioms, Join, classes_of

MOST_FACTS = 1_000_000  # From one axiom. A transitive line of about 1,400 pages gives that many.

Relations = Mapping[Term, list[Pair]]
Conclusions = Iterator[tuple[Term, Iterable[Pair], Reason]]
_Index = dict[Term, set[Term]]


class Joins:
    def __init__(self, axioms: Axioms, known: Callable[[], Iterable[Triple]]) -> None:
        """`known` gives every fact so far."""
        self._joined, self._known = axioms.joined, known
        self._forward: dict[Term, _Index] = defaultdict(lambda: defaultdict(set))
        self._backward: dict[Term, _Index] = defaultdict(lambda: defaultdict(set))
        self._members: _Index = defaultdict(set)
        self._closures: dict[Term, _TransitiveClosure] = {}
        self._same: _Index = defaultdict(set)
        self._concluded = Counter[Join]()

    def conclusions(self, new: Relations, members: Mapping[Term, list[Term]]) -> Conclusions:
        """`members` are the new `rdf:type` facts, by class."""
        joins = dict.fromkeys(join for term in (*new, *members) for join in self._joined.get(term, ()))
        self._index(new, members)
        for join in joins:
            if join.how == OWL.TransitiveProperty:
                closure = self._closures.setdefault(join.head, _TransitiveClosure(join))
                yield join.head, closure.add(new.get(join.head, ())), Reason("chain", join.body)
            elif join.how == OWL.propertyChainAxiom:
                yield join.head, self._chain(join, new), Reason("chain", join.body)
            else:
                found = sorted(self._new_members(join, new, members))
                yield RDF.type, [(each, join.head) for each in found], Reason("class", join.body)
        if self._same or OWL.sameAs in new:
            yield from self._copies(new)

    def _index(self, new: Relations, members: Mapping[Term, list[Term]]) -> None:
        for predicate, pairs in new.items():
            if any(join.how != OWL.TransitiveProperty for join in self._joined.get(predicate, ())):
                forward, backward = self._forward[predicate], self._backward[predicate]
                for subject, value in pairs:
                    forward[subject].add(value)
                    backward[value].add(subject)
        for kind, subjects in members.items():
            if kind in self._joined:
                self._members[kind].update(subjects)

    def _new_members(self, join: Join, new: Relations, members: Mapping[Term, list[Term]]) -> set[Term]:
        fresh = {each for kind in classes_of(join) for each in members.get(kind, ())}
        if join.how == OWL.intersectionOf:
            return fresh.intersection(*(self._members[kind] for kind in join.body))
        predicate, kind = join.body
        if join.how == OWL.allValuesFrom:
            found = {o for s, o in new.get(predicate, ()) if s in self._members[kind]}
            return found.union(*(self._forward[predicate].get(each, ()) for each in fresh))
        found = {s for s, o in new.get(predicate, ()) if o in self._members[kind]}
        return found.union(*(self._backward[predicate].get(each, ()) for each in fresh))

    def _chain(self, join: Join, new: Relations) -> list[Pair]:
        if not all(self._forward[step] for step in join.body):
            return []
        found: set[Pair] = set()
        for position, step in enumerate(join.body):
            ends = _grouped(new.get(step, ()))
            for later in join.body[position + 1 :]:
                ends = _followed(ends, self._forward[later], join)
            starts = _grouped((o, s) for s, values in ends.items() for o in values)
            for earlier in reversed(join.body[:position]):
                starts = _followed(starts, self._backward[earlier], join)
            found.update((s, o) for o, subjects in starts.items() for s in subjects)
        self._count(join, found)
        return sorted(found)

    def _count(self, join: Join, pairs: set[Pair]) -> None:
        known = self._forward[join.head]  # Filled only if the head is a step too, which is when pairs recur.
        self._concluded[join] += sum(o not in known.get(s, ()) for s, o in pairs)
        _keep_within_limit(self._concluded[join], join)

    def _copies(self, new: Relations) -> Conclusions:
        """What holds of a thing holds of all that `owl:sameAs` says it is."""
        same = self._same
        equal = [(s, o) for s, o in new.get(OWL.sameAs, ()) if s != o]
        for one, other in equal:
            same[one].add(other)
        triples = self._known() if equal else ((s, p, o) for p, pairs in new.items() for s, o in pairs)
        copies: dict[Term, set[Pair]] = defaultdict(set)
        # Triples that differ only in which name they use have the same copies.
        names = {term: frozenset({term, *others}) for term, others in same.items()}
        touched = {
            (names.get(s) or frozenset({s}), names.get(p) or frozenset({p}), names.get(o) or frozenset({o}))
            for s, p, o in triples
            if p != OWL.sameAs and (s in same or p in same or o in same)
        }
        size = sum(len(subjects) * len(predicates) * len(values) for subjects, predicates, values in touched)
        _keep_within_limit(size, Join(OWL.sameAs, (), OWL.sameAs))
        for subjects, predicates, values in touched:
            for predicate in predicates:
                copies[predicate].update((s, o) for s in subjects for o in values)
        for predicate in sorted(copies):
            yield predicate, sorted(copies[predicate]), Reason("same")


def _grouped(pairs: Iterable[Pair]) -> _Index:
    index: _Index = defaultdict(set)
    for key, value in pairs:
        index[key].add(value)
    return index


def _followed(ends: _Index, step: _Index, join: Join) -> _Index:
    """One step further from each end."""
    further, size = {}, 0
    for start, middles in ends.items():
        further[start] = set[Term]().union(*(step.get(middle, ()) for middle in middles))
        size += len(further[start])
        _keep_within_limit(size, join)
    return further


class _TransitiveClosure:
    """Closed after every edge, so an edge costs what it adds, and one that adds nothing costs one look."""

    def __init__(self, join: Join) -> None:
        self._join, self._size = join, 0
        self._after: _Index = defaultdict(set)
        self._before: _Index = defaultdict(set)

    def add(self, edges: Iterable[Pair]) -> list[Pair]:
        after, before = self._after, self._before
        gains: list[tuple[Term, set[Term]]] = []
        # Along a line, each edge would add one fact to each page. Out of order, they are added in blocks.
        shuffled = [(start, end) for start, end in edges if end not in after[start]]
        Random(0).shuffle(shuffled)
        for start, end in shuffled:
            if end in after[start]:
                continue
            self._size -= 1  # The edge itself is no conclusion.
            sources, targets = (before[start] | {start}) - before[end], (after[end] | {end}) - after[start]
            for source in sources:
                gains.append((source, gained := targets - after[source]))
                after[source] |= gained
                self._size += len(gained)
                _keep_within_limit(self._size, self._join)
            for target in targets:
                before[target] |= sources
        return sorted((source, target) for source, gained in gains for target in gained)


def _keep_within_limit(size: int, join: Join) -> None:
    if size <= MOST_FACTS:
        return
    too_many = f"would infer more than {MOST_FACTS:,} facts"
    if join.head == OWL.sameAs:
        raise WikigraphError(f"owl:sameAs {too_many}. Use a plain edge, such as `related`, in its place.")
    if join.how == OWL.TransitiveProperty:
        axiom, path = f"{join.head} a owl:TransitiveProperty", f"{join.head}+"
    else:
        axiom, path = f"{join.head} owl:propertyChainAxiom", "/".join(join.body)
    raise WikigraphError(
        f"The axiom `{axiom}` {too_many}. Remove it from .wiki/ontology/, and query with the path {path}."
    )
