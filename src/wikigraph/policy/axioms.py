"""The ontology as rules over facts, each filed under the property or class that sets it off."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Protocol, TypeVar

import msgspec

from wikigraph.base.cache import Cache, digest
from wikigraph.base.rdf import (
    OWL,
    RDF,
    RDFS,
    SKOS,
    XSD,
    Pair,
    Term,
    Triple,
    is_iri,
    is_literal,
    local_name,
    text_of,
)
from wikigraph.base.turtle import Document
from wikigraph.policy.hierarchy import Hierarchy

T = TypeVar("T")
TOP_CLASSES = {OWL.Thing, RDFS.Resource}
# From a member of an `owl:oneOf` to its class. Its super-property is `rdf:type`.
_LISTED_IN = "_:listedIn"
# A fact with one of these properties or classes is itself an axiom, which only owlrl can act on.
_MAKES_AXIOMS = {
    RDFS.subClassOf,
    RDFS.subPropertyOf,
    RDFS.domain,
    RDFS.range,
    OWL.equivalentClass,
    OWL.equivalentProperty,
    OWL.inverseOf,
    OWL.onProperty,
    OWL.hasValue,
    OWL.someValuesFrom,
    OWL.allValuesFrom,
    OWL.SymmetricProperty,
    OWL.TransitiveProperty,
}


class Tables(Protocol):
    """What `Axioms` reads of `Facts`."""

    @property
    def stated(self) -> Mapping[Term, Collection[Pair]]: ...

    @property
    def inferred(self) -> Mapping[Term, Collection[Pair]]: ...


class Join(msgspec.Struct, frozen=True, array_like=True):
    """A rule with several premises."""

    how: Term  # The OWL term that declares it.
    # The steps of a chain, the parts of an intersection, or a restriction's property and then a class.
    body: tuple[Term, ...]
    head: Term


class Limit(msgspec.Struct, frozen=True):
    """A subject may have only so many values."""

    predicate: Term
    most: int
    kind: Term = OWL.Thing  # Of the subjects that it binds.
    counted: Term = OWL.Thing  # The class of the values that count.


class Key(msgspec.Struct, frozen=True):
    """No two members of a class may agree on all of these properties."""

    predicates: tuple[Term, ...]
    kind: Term = OWL.Thing


class Axioms(msgspec.Struct, frozen=True):
    superproperties: dict[Term, list[Term]]  # All of them, however far up, as are `superclasses`.
    superclasses: dict[Term, list[Term]]
    domains: dict[Term, list[Term]]
    ranges: dict[Term, list[Term]]
    inverses: dict[Term, list[Term]]  # A symmetric property is its own inverse.
    # `owl:hasValue` both ways: by class a property and a value, and by property and value the classes.
    values: dict[Term, list[Pair]]
    classes_by_value: dict[Term, dict[Term, list[Term]]]
    joined: dict[Term, list[Join]]  # Under each term of the body.
    limits: list[Limit]
    keys: list[Key]
    premises: list[Triple]  # What the ontology says about things.
    premise_terms: set[Term]  # Their properties and classes.
    # Why only owlrl will do: whatever the facts, and by a property or class of some fact.
    always_uncovered: list[str]
    uncovered_by: dict[Term, str]
    may_need_owlrl: bool

    def joins(self, facts: Tables) -> bool:
        """Whether a rule with several premises can apply to these facts, reasoned yet or not.

        If not, their closure is that of each page alone, together with that of `premises` alone.
        """
        own = self.reach(_terms_in(facts.stated))
        every = self.reach(own | self.premise_terms)
        if self.always_uncovered or not every.isdisjoint([OWL.sameAs, *self.uncovered_by]):
            return True  # These can act on any fact.
        return any(every.issuperset(join.body) for term in own for join in self.joined.get(term, ()))

    def uncovered(self, facts: Tables) -> list[str]:
        """What these reasoned facts set off that can entail a triple, and that the rules cannot express."""
        used = _terms_in(facts.stated, facts.inferred) if self.may_need_owlrl else ()
        return sorted({*self.always_uncovered, *filter(None, map(self.uncovered_by.get, used))})

    def reach(self, terms: Iterable[Term]) -> set[Term]:
        """These properties and classes, and those that facts with them might lead to."""
        found: set[Term] = set()
        pending = [RDF.type, *terms]
        while pending:
            if (term := pending.pop()) not in found:
                found.add(term)
                heads = list(self.heads(term))
                heads += [join.head for join in self.joined.get(term, ()) if found.issuperset(join.body)]
                if RDF.type in heads:  # A value becomes a class, so it may be any.
                    heads += [*self.superclasses, *self.values, *filter(self._is_joined_class, self.joined)]
                pending += heads
        return found

    def heads(self, term: Term) -> Iterator[Term]:
        """What the rules with one premise conclude from this term."""
        for table in (self.superproperties, self.superclasses, self.domains, self.ranges, self.inverses):
            yield from table.get(term, ())
        yield from (predicate for predicate, _ in self.values.get(term, ()))
        for kinds in self.classes_by_value.get(term, {}).values():
            yield from kinds

    def _is_joined_class(self, term: Term) -> bool:
        return any(term in classes_of(join) for join in self.joined[term])


def classes_of(join: Join) -> tuple[Term, ...]:
    """The classes in its body. The rest are properties."""
    if join.how in (OWL.someValuesFrom, OWL.allValuesFrom):
        return join.body[1:]
    return join.body if join.how == OWL.intersectionOf else ()


def _terms_in(*tables: Mapping[Term, Collection[Pair]]) -> set[Term]:
    predicates = {predicate for table in tables for predicate, pairs in table.items() if pairs}
    return predicates | {kind for table in tables for _, kind in table.get(RDF.type, ())}


def is_language(term: Term) -> bool:
    """Whether the term belongs to RDF, RDFS or OWL themselves."""
    return term in RDF or term in RDFS or term in OWL


def axioms_of(ontology: Document, cache: Cache) -> Axioms:
    return cache.remember("axioms", digest(list(ontology.triples)), Axioms, lambda: _read_axioms(ontology))


def _read_axioms(ontology: Document) -> Axioms:
    hierarchy = Hierarchy(ontology)
    limits, keys = list(_limits(ontology, hierarchy)), list(_keys(hierarchy))
    values = [each for each in hierarchy.restrictions if each.how == OWL.hasValue]
    wanted = _Wanted(hierarchy, {each.kind for each in values})
    wanted.classes.update(kind for limit in limits for kind in (limit.kind, limit.counted))
    wanted.classes.update(key.kind for key in keys)
    wanted.classes.update(_disjoint_classes(ontology))
    wanted.classes.discard(OWL.Thing)
    joins = wanted.joins(list(_joins(hierarchy)))
    # To have some value, of whatever class, is to be in the property's domain.
    some = [each for each in hierarchy.restrictions if each.how == OWL.someValuesFrom]
    domains = hierarchy.pairs(RDFS.domain) + [(p, kind) for kind, _, p, value in some if value == OWL.Thing]
    inverses = hierarchy.pairs(OWL.inverseOf) + [(p, p) for p in hierarchy.of_type(OWL.SymmetricProperty)]
    by_value = _filed((p, (value, kind)) for kind, _, p, value in values if wanted.follows_from(kind))
    listed = [(member, kind) for kind, members in hierarchy.lists(OWL.oneOf) for member in members]
    listed = [(member, kind) for member, kind in listed if wanted.follows_from(kind)]
    premises = [triple for triple in ontology.triples if _is_about_a_thing(triple)]
    premise_terms = {o if p == RDF.type else p for _, p, o in premises} | {kind for _, kind in listed}
    axioms = Axioms(
        superproperties=hierarchy.superproperties | {_LISTED_IN: [RDF.type]},
        superclasses=_filed(
            (kind, each)
            for kind, parents in hierarchy.superclasses.items()
            for each in parents
            if wanted(each)
        ),
        domains=_filed((p, kind) for p, kind in domains if wanted.follows_from(kind)),
        ranges=_filed((p, kind) for p, kind in hierarchy.pairs(RDFS.range) if wanted.follows_from(kind)),
        inverses=_filed([*inverses, *((o, s) for s, o in inverses), (OWL.sameAs, OWL.sameAs)]),
        values=_filed((kind, (p, value)) for kind, _, p, value in values),
        classes_by_value={p: _filed(pairs) for p, pairs in by_value.items()},
        joined=_filed((term, join) for join in joins for term in join.body),
        limits=limits,
        keys=keys,
        premises=premises + [(member, _LISTED_IN, kind) for member, kind in listed],
        premise_terms=premise_terms,
        always_uncovered=[],
        uncovered_by={},
        may_need_owlrl=False,
    )
    return _with_uncovered(axioms, ontology, joins)


def _filed(entries: Iterable[tuple[Term, T]]) -> dict[Term, list[T]]:
    table: dict[Term, list[T]] = defaultdict(list)
    for term, entry in dict.fromkeys(entries):
        table[term].append(entry)
    return dict(table)


def _is_about_a_thing(triple: Triple) -> bool:
    """As opposed to a class or a property."""
    _, predicate, value = triple
    if predicate == RDF.type:
        return value in TOP_CLASSES or not (is_language(value) or is_literal(value))
    return predicate == OWL.sameAs or not is_language(predicate)


class _Wanted:
    """The classes whose members are worth finding: those with a name, and those that a rule asks about."""

    def __init__(self, hierarchy: Hierarchy, classes: set[Term]) -> None:
        self._superclasses, self.classes = hierarchy.superclasses, classes

    def __call__(self, kind: Term) -> bool:
        return kind in self.classes or (is_iri(kind) and kind not in TOP_CLASSES and kind not in XSD)

    def follows_from(self, kind: Term, given: Collection[Term] = ()) -> bool:
        """Whether a wanted class does that does not follow from the given ones already."""
        return any(map(self, self._upwards([kind]) - self._upwards(given)))

    def _upwards(self, kinds: Collection[Term]) -> set[Term]:
        return {*kinds, *(parent for kind in kinds for parent in self._superclasses.get(kind, ()))}

    def joins(self, joins: list[Join]) -> list[Join]:
        """Those that can lead to a fact. The classes that they ask about become wanted."""
        while True:
            kept = [join for join in joins if self._is_useful(join)]
            asked = {kind for join in kept for kind in classes_of(join)}
            if asked <= self.classes:
                return kept
            self.classes |= asked

    def _is_useful(self, join: Join) -> bool:
        given = join.body if join.how == OWL.intersectionOf else ()
        return not classes_of(join) or self.follows_from(join.head, given)


def _joins(hierarchy: Hierarchy) -> Iterator[Join]:
    for predicate in (OWL.sameAs, *hierarchy.of_type(OWL.TransitiveProperty)):
        yield Join(OWL.TransitiveProperty, (predicate, predicate), predicate)
    for predicate, steps in hierarchy.lists(OWL.propertyChainAxiom):
        how = OWL.TransitiveProperty if steps == [predicate, predicate] else OWL.propertyChainAxiom
        yield Join(how, tuple(steps), predicate)
    for kind, parts in hierarchy.intersections:
        yield Join(OWL.intersectionOf, tuple(parts), kind)
    for kind, how, predicate, value in hierarchy.restrictions:
        if how == OWL.allValuesFrom:
            yield Join(how, (predicate, kind), value)
        elif how == OWL.someValuesFrom and value != OWL.Thing:
            yield Join(how, (predicate, value), kind)


def _limits(ontology: Document, hierarchy: Hierarchy) -> Iterator[Limit]:
    yield from (Limit(predicate, 1) for predicate in hierarchy.of_type(OWL.FunctionalProperty))
    qualified = (OWL.maxQualifiedCardinality, OWL.qualifiedCardinality)
    for how in (OWL.maxCardinality, OWL.cardinality, *qualified):
        for kind, most in ontology.pairs(how):
            counted = ontology.value(kind, OWL.onClass) or ontology.value(kind, OWL.onDataRange)
            if text_of(most).isdecimal() and (counted or how not in qualified):
                for predicate in ontology.objects(kind, OWL.onProperty):
                    yield Limit(hierarchy.name(predicate), int(text_of(most)), kind, counted or OWL.Thing)


def _disjoint_classes(ontology: Document) -> Iterator[Term]:
    for pair in ontology.pairs(OWL.disjointWith) + ontology.pairs(OWL.complementOf):
        yield from pair
    for node in ontology.subjects(RDF.type, OWL.AllDisjointClasses):
        yield from ontology.members(ontology.value(node, OWL.members))


def _keys(hierarchy: Hierarchy) -> Iterator[Key]:
    yield from (Key((predicate,)) for predicate in hierarchy.of_type(OWL.InverseFunctionalProperty))
    yield from (Key(tuple(predicates), kind) for kind, predicates in hierarchy.lists(OWL.hasKey))


def _with_uncovered(axioms: Axioms, ontology: Document, joins: list[Join]) -> Axioms:
    """The rules never see the axioms themselves as facts, nor that all things are the same as themselves."""
    in_axioms = {
        o if p == RDF.type else p for s, p, o in ontology.triples if not _is_about_a_thing((s, p, o))
    }
    always = [
        term
        for term in in_axioms
        if not (_MAKES_AXIOMS | {OWL.sameAs}).isdisjoint(axioms.reach(axioms.heads(term)))
    ]
    always += [term for pair in ontology.pairs(OWL.sameAs) for term in pair if is_language(term)]
    if {*axioms.heads(OWL.sameAs), *(join.head for join in axioms.joined[OWL.sameAs])} != {OWL.sameAs}:
        always.append(OWL.sameAs)
    by_term = {
        term: f"{'owl' if term in OWL else 'rdfs'}:{local_name(term)} in a page's facts"
        for term in _MAKES_AXIOMS
    }
    datatypes = {RDFS.Literal, *ontology.subjects(RDF.type, RDFS.Datatype)}
    for join in joins:
        if join.how == OWL.someValuesFrom and (join.body[1] in XSD or join.body[1] in datatypes):
            by_term[join.body[0]] = "owl:someValuesFrom with a datatype"
    # To reach a fact, such a term needs a spelling or a rule, and either mentions it.
    naming = {SKOS.notation, RDF.first, *_MAKES_AXIOMS}
    mentioned = {term for predicate in naming for pair in ontology.pairs(predicate) for term in pair}
    return msgspec.structs.replace(
        axioms,
        always_uncovered=sorted({f"an axiom about {local_name(term)}" for term in always}),
        uncovered_by=by_term,
        may_need_owlrl=bool(always) or not mentioned.isdisjoint(by_term),
    )
