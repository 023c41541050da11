"""Which classes and properties lie under which: the schema rules (scm-*) of OWL 2 RL."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from wikigraph.base.rdf import OWL, RDF, RDFS, Pair, Term, is_iri, is_literal
from wikigraph.base.turtle import Document

INVERSE = "^"  # Before an IRI, it names the property that an ontology writes as `[ owl:inverseOf IRI ]`.


class Restriction(NamedTuple):
    kind: Term  # The class that it defines.
    how: Term
    predicate: Term
    value: Term


class Hierarchy:
    def __init__(self, ontology: Document) -> None:
        self._ontology = ontology
        self._names = {
            s: INVERSE + o for s, o in ontology.pairs(OWL.inverseOf) if not is_iri(s) and is_iri(o)
        }
        self.superproperties = _ancestors(self._parents(RDFS.subPropertyOf, OWL.equivalentProperty))
        self.intersections = self.lists(OWL.intersectionOf)
        self.restrictions = [
            Restriction(kind, how, self.name(predicate), value)
            for how in (OWL.hasValue, OWL.someValuesFrom, OWL.allValuesFrom)
            for kind, value in ontology.pairs(how)
            for predicate in ontology.objects(kind, OWL.onProperty)
        ]
        self.superclasses = self._superclasses()

    def name(self, term: Term) -> Term:
        return self._names.get(term, term)

    def pairs(self, predicate: Term) -> list[Pair]:
        return [(self.name(s), self.name(o)) for s, o in self._ontology.pairs(predicate) if not is_literal(o)]

    def lists(self, predicate: Term) -> list[tuple[Term, list[Term]]]:
        found = ((term, self._ontology.members(head)) for term, head in self.pairs(predicate))
        return [(term, list(map(self.name, members))) for term, members in found if members]

    def of_type(self, kind: Term) -> list[Term]:
        return list(map(self.name, self._ontology.subjects(RDF.type, kind)))

    def _parents(self, under: Term, equivalent: Term) -> dict[Term, set[Term]]:
        parents: dict[Term, set[Term]] = defaultdict(set)
        equal = self.pairs(equivalent)
        for child, parent in (*self.pairs(under), *equal, *((o, s) for s, o in equal)):
            parents[child].add(parent)
        return parents

    def _superclasses(self) -> dict[Term, list[Term]]:
        parents = self._parents(RDFS.subClassOf, OWL.equivalentClass)
        for kind, parts in self.intersections:
            parents[kind].update(parts)
        for kind, parts in self.lists(OWL.unionOf):
            for part in parts:
                parents[part].add(kind)
        parts = [part for _, members in self.intersections for part in members]
        if OWL.Thing in parents or OWL.Thing in parts:
            for kind in self.of_type(OWL.Class):
                parents[kind].add(OWL.Thing)
        # Large ontologies repeat a restriction many times. The first stands for the copies that lead nowhere.
        leading = {*parents, *parts, *(each.value for each in self.restrictions)}
        leading.update(kind for _, kind in self.pairs(OWL.onClass))
        alike: dict[tuple[Term, ...], list[Term]] = defaultdict(list)
        for each in self.restrictions:
            if each[1:] not in alike or is_iri(each.kind) or each.kind in leading:
                alike[each[1:]].append(each.kind)
        while True:
            closed = _ancestors(parents)
            found = [(s, o) for s, o in self._between_restrictions(alike, closed) if o not in parents[s]]
            if not found:
                return closed
            for child, parent in found:
                parents[child].add(parent)

    def _between_restrictions(
        self, alike: Mapping[tuple[Term, ...], list[Term]], superclasses: Mapping[Term, list[Term]]
    ) -> Iterator[Pair]:
        for kind, how, predicate, value in self.restrictions:
            wider = [] if how == OWL.hasValue else [*superclasses.get(value, ()), OWL.Thing]
            for each in (value, *wider):
                yield from ((kind, other) for other in alike.get((how, predicate, each), ()) if other != kind)
            for parent in self.superproperties.get(predicate, ()):
                for other in alike.get((how, parent, value), ()):
                    yield (other, kind) if how == OWL.allValuesFrom else (kind, other)


def _ancestors(parents: Mapping[Term, Collection[Term]]) -> dict[Term, list[Term]]:
    closed = {}
    for term, own in parents.items():
        found, pending = {term}, list(own)
        while pending:
            if (each := pending.pop()) not in found:
                found.add(each)
                pending += parents.get(each, ())
        if len(found) > 1:
            closed[term] = sorted(found - {term})
    return closed
