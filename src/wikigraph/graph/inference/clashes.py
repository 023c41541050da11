"""Where facts break a functional property, a cardinality or a key. Two names mean two things here."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from decimal import Decimal, InvalidOperation
from functools import cache
from itertools import product
from typing import NamedTuple

from wikigraph.base.rdf import OWL, RDF, RDFS, XSD, Term, Triple, datatype_of, is_iri, is_literal, text_of
from wikigraph.graph.facts import Facts
from wikigraph.graph.inference.closure import saturate
from wikigraph.policy.axioms import Axioms, Key, Limit

_NUMBERS = {XSD.integer, XSD.decimal, XSD.int, XSD.long, XSD.nonNegativeInteger, XSD.positiveInteger}


class Clash(NamedTuple):
    axiom: Limit | Key
    # For a limit, one subject with its values. For a key, the subjects with the values that they share.
    triples: list[Triple]


class Clashes:
    def __init__(self, facts: Facts, axioms: Axioms) -> None:
        """The facts are reasoned already."""
        kinds = {kind for _, kind in facts.pairs(RDF.type)}
        possible = axioms.reach([OWL.Thing, *facts.predicates(), *kinds, *axioms.premise_terms])
        self._limits = [
            limit for limit in axioms.limits if possible.issuperset((limit.predicate, limit.kind))
        ]
        self._keys = [key for key in axioms.keys if possible.issuperset((*key.predicates, key.kind))]
        terms = [term for each in self._limits for term in (each.predicate, each.kind, each.counted)]
        terms += [term for each in self._keys for term in (*each.predicates, each.kind)]
        self.facts = facts  # With the steps through unnamed classes and properties, if an axiom has any.
        if not all(map(is_iri, terms)):
            self.facts = Facts()
            self.facts.stated.update(facts.stated)
            self.facts.inferred.update((p, dict(pairs)) for p, pairs in facts.inferred.items())
            saturate(self.facts, axioms, axioms.premises)
        self._premises = axioms.premises
        self._values: Callable[[Term], dict[Term, list[Term]]] = cache(self._values_under)

    def __iter__(self) -> Iterator[Clash]:
        """The same statements can break several axioms, through inverses and super-properties.

        Then the clash that is nearest to what the pages say stands for all.
        """
        found = [clash for limit in self._limits for clash in self._over(limit)]
        found += [clash for key in self._keys for clash in self._sharing(key)]
        by_roots: dict[frozenset[Triple], list[Clash]] = defaultdict(list)
        for clash in found:
            by_roots[frozenset(self.facts.root(*triple) for triple in clash.triples)].append(clash)
        for roots, alike in by_roots.items():
            yield max(alike, key=lambda clash: len(roots.intersection(clash.triples)))

    def _values_under(self, predicate: Term) -> dict[Term, list[Term]]:
        values = defaultdict(list)
        given = [(s, o) for s, p, o in self._premises if p == predicate]
        for subject, value in dict.fromkeys([*self.facts.pairs(predicate), *given]):
            values[subject].append(value)
        return dict(values)

    def _is_a(self, term: Term, kind: Term) -> bool:
        if kind == OWL.Thing:
            return True
        if is_literal(term) and kind in (RDFS.Literal, datatype_of(term) or XSD.string):
            return True
        return kind in self._values(RDF.type).get(term, ())

    def _identity(self, term: Term) -> Hashable:
        """Equal for numbers that are, and for the names that `owl:sameAs` joins."""
        if datatype_of(term) in _NUMBERS:
            try:
                return number if (number := Decimal(text_of(term))).is_finite() else term
            except InvalidOperation:
                return term
        return min([term, *filter(is_iri, self._values(OWL.sameAs).get(term, ()))])

    def _over(self, limit: Limit) -> Iterator[Clash]:
        for subject, values in self._values(limit.predicate).items():
            if len(values) > limit.most and self._is_a(subject, limit.kind):
                counted = {self._identity(o): o for o in reversed(values) if self._is_a(o, limit.counted)}
                if len(counted) > limit.most:
                    yield Clash(limit, [(subject, limit.predicate, o) for o in sorted(counted.values())])

    def _sharing(self, key: Key) -> Iterator[Clash]:
        holders: dict[Hashable, dict[Hashable, list[Triple]]] = defaultdict(dict)
        for subject in self._values(key.predicates[0]):
            if self._is_a(subject, key.kind):
                for values in product(*(self._values(p).get(subject, ()) for p in key.predicates)):
                    triples = [(subject, p, o) for p, o in zip(key.predicates, values, strict=True)]
                    holders[tuple(map(self._identity, values))].setdefault(self._identity(subject), triples)
        for subjects in holders.values():
            if len(subjects) > 1:
                yield Clash(key, [triple for triples in sorted(subjects.values()) for triple in triples])
