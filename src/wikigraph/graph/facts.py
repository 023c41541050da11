"""The graph in memory, by predicate, so that rules and exports work a whole relation at a time."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from wikigraph.base.rdf import RDF, Pair, Term, Triple


class Reason(NamedTuple):
    rule: Literal[
        "inverse", "subproperty", "subclass", "domain", "range", "chain", "value", "class", "same", "owl"
    ]
    # Properties. For `subclass` the class, for `value` a property and its value, and for `class` the
    # properties and classes that a class's definition asks for.
    premises: tuple[Term, ...] = ()


class Facts:
    """A stated fact has the line that states it, in its subject's file. An inferred one has its reason."""

    def __init__(self) -> None:
        self.stated: dict[Term, dict[Pair, int]] = defaultdict(dict)
        self.inferred: dict[Term, dict[Pair, Reason]] = defaultdict(dict)

    def state(self, subject: Term, predicate: Term, value: Term, line: int = 1) -> None:
        self.stated[predicate].setdefault((subject, value), line)

    def predicates(self) -> list[Term]:
        return sorted({p for table in (self.stated, self.inferred) for p, pairs in table.items() if pairs})

    def pairs(self, predicate: Term) -> list[Pair]:
        return [*self.stated.get(predicate, ()), *self.inferred.get(predicate, ())]

    def holds(self, subject: Term, predicate: Term, value: Term) -> bool:
        pair = subject, value
        return pair in self.stated.get(predicate, ()) or pair in self.inferred.get(predicate, ())

    def instances(self, kind: Term) -> list[Term]:
        return [subject for subject, value in self.pairs(RDF.type) if value == kind]

    def triples(self) -> Iterator[Triple]:
        return ((s, p, o) for p in self.predicates() for s, o in self.pairs(p))

    def ntriples(self, predicates: Collection[Term] | None = None) -> Iterator[bytes]:
        for predicate in self.predicates():
            if predicates is None or predicate in predicates:
                yield self.ntriples_under(predicate)

    def ntriples_under(self, predicate: Term) -> bytes:
        return "".join([f"{s} {predicate} {o} .\n" for s, o in self.pairs(predicate)]).encode()

    def counts(self) -> tuple[int, int]:
        return sum(map(len, self.stated.values())), sum(map(len, self.inferred.values()))

    def root(self, subject: Term, predicate: Term, value: Term) -> Triple:
        """The triple that this one restates: back through inverses, hierarchies and `owl:hasValue`."""
        while (subject, value) not in self.stated.get(predicate, ()):
            reason = self.inferred.get(predicate, {}).get((subject, value))
            if reason is None or reason.rule not in ("inverse", "subproperty", "subclass", "value"):
                break
            if reason.rule == "subclass":
                value = reason.premises[0]
            elif reason.rule == "value":
                predicate, value = reason.premises
            else:
                predicate = reason.premises[0]
            if reason.rule == "inverse":
                subject, value = value, subject
        return subject, predicate, value

    def origin(self, subject: Term, predicate: Term, value: Term) -> Triple | None:
        """The stated triple that this one is or restates."""
        root = self.root(subject, predicate, value)
        return root if (root[0], root[2]) in self.stated.get(root[1], ()) else None

    def line(self, subject: Term, predicate: Term, value: Term) -> int | None:
        """The line of the subject's own page that gives this fact."""
        origin = self.origin(subject, predicate, value)
        return self.stated[origin[1]][origin[0], origin[2]] if origin and origin[0] == subject else None


class Index:
    """Facts by either end, stated or inferred. A predicate is indexed when it is first asked for.

    The order of the results depends on past edits, so it must not show in any answer.
    """

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._sides: tuple[dict[Term, dict[Term, list[Term]]], ...] = ({}, {})

    def objects(self, subject: Term, predicate: Term) -> Sequence[Term]:
        return self.side(predicate, 0).get(subject, ())

    def subjects(self, predicate: Term, value: Term) -> Sequence[Term]:
        return self.side(predicate, 1).get(value, ())

    def side(self, predicate: Term, end: int) -> Mapping[Term, Sequence[Term]]:
        """By subject if `end` is 0, and by object if it is 1."""
        if (known := self._sides[end].get(predicate)) is None:
            grouped = defaultdict(list)
            for pair in self._facts.pairs(predicate):
                grouped[pair[end]].append(pair[1 - end])
            known = self._sides[end][predicate] = dict(grouped)
        return known

    def update(self, added: Collection[Triple], removed: Collection[Triple]) -> None:
        for end, sides in enumerate(self._sides):
            gone: dict[tuple[Term, Term], set[Term]] = defaultdict(set)
            for triple in removed:
                if triple[1] in sides:
                    gone[triple[1], triple[2 * end]].add(triple[2 - 2 * end])
            for (predicate, key), others in gone.items():
                if left := [each for each in sides[predicate].pop(key) if each not in others]:
                    sides[predicate][key] = left
            for triple in added:
                if triple[1] in sides:
                    sides[triple[1]].setdefault(triple[2 * end], []).append(triple[2 - 2 * end])
