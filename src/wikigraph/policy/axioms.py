"""The ontology as rules over facts. owlrl closes it, and the rules are read off the closure."""

import json
from collections.abc import Iterable

import msgspec

from wikigraph.base.cache import Cache, digest
from wikigraph.base.rdf import OWL, RDF, RDFS, SKOS, XSD, Term, Triple, is_iri, is_literal, local_name
from wikigraph.base.turtle import Document
from wikigraph.policy.layers import BUILT_IN, ONTOLOGY

# Closing takes longer than compiling most wikis, so the closure of the built-in axioms ships with them.
SHIPPED_CLOSURE = BUILT_IN / ONTOLOGY / "closure.json"
_CLOSED = (RDFS.subPropertyOf, RDFS.subClassOf, RDFS.domain, RDFS.range)
_AXIOMS = {*_CLOSED, OWL.equivalentProperty, OWL.equivalentClass}
_COVERED = {*_AXIOMS, OWL.inverseOf}
_UNCOVERED = {
    OWL.sameAs,
    OWL.hasKey,
    OWL.intersectionOf,
    OWL.unionOf,
    OWL.oneOf,
    OWL.someValuesFrom,
    OWL.allValuesFrom,
    OWL.hasValue,
    OWL.maxCardinality,
    OWL.maxQualifiedCardinality,
    OWL.FunctionalProperty,
    OWL.InverseFunctionalProperty,
}
_INERT = {OWL.Thing, RDFS.Resource, RDFS.Literal, RDFS.label, RDFS.comment, RDFS.seeAlso, RDF.langString}
TOP_CLASSES = {OWL.Thing, RDFS.Resource}


class Rules(msgspec.Struct, frozen=True):
    superproperties: dict[Term, list[Term]]
    superclasses: dict[Term, list[Term]]
    domains: dict[Term, list[Term]]
    ranges: dict[Term, list[Term]]
    inverses: dict[Term, list[Term]]  # A symmetric property is its own inverse.
    chains: list[tuple[Term, list[Term]]]  # A transitive property is the chain of itself and itself.


def is_language(term: Term) -> bool:
    """Whether the term belongs to RDF, RDFS or OWL themselves."""
    return term in RDF or term in RDFS or term in OWL


def uncovered_axioms(ontology: Document) -> list[str]:
    """The kinds of axiom here that can entail a triple and that `Rules` cannot express."""
    found = set()
    for subject, predicate, value in ontology.triples:
        if predicate in _UNCOVERED or (predicate == RDF.type and value in _UNCOVERED):
            found.add("owl:" + local_name(value if predicate == RDF.type else predicate))
        elif predicate == SKOS.notation and is_language(subject) and subject not in _INERT:
            found.add(f"a spelling for {local_name(subject)}")  # Pages could then state axioms.
        elif predicate in _COVERED or predicate == OWL.propertyChainAxiom:
            # An axiom about the language itself, such as a sub-property of owl:sameAs, can make new axioms.
            both_ways = predicate in (OWL.equivalentClass, OWL.equivalentProperty, OWL.inverseOf)
            for term in (subject, *(ontology.members(value) or [value])):
                if is_language(term) and (term not in _INERT or term == subject or both_ways):
                    found.add(f"an axiom about {local_name(term)}")
    return sorted(found)


def hierarchy_axioms(ontology: Document) -> list[Triple]:
    """The axioms whose closure `Rules` needs."""
    return sorted(triple for triple in ontology.triples if triple[1] in _AXIOMS and not is_literal(triple[2]))


def close(axioms: Iterable[Triple]) -> list[Triple]:
    """The hierarchy axioms that owlrl derives from these."""
    from wikigraph.base.owl import owl_closure

    stated = list(axioms)
    declared = [(term, RDF.type, OWL.Class) for s, p, o in stated if p == RDFS.subClassOf for term in (s, o)]
    ours = {term for s, _, o in stated for term in (s, o)}
    closed = owl_closure([*stated, *declared])
    return sorted(
        t for t in closed if t[1] in _CLOSED and t[0] in ours and t[2] in ours and _says_something(t)
    )


def _says_something(triple: Triple) -> bool:
    subject, predicate, value = triple
    return value not in TOP_CLASSES and (subject != value or predicate in (RDFS.domain, RDFS.range))


def _closure(axioms: list[Triple], cache: Cache) -> list[Triple]:
    shipped = json.loads(SHIPPED_CLOSURE.read_bytes()) if SHIPPED_CLOSURE.exists() else {}
    for entry in shipped.get("closures", ()):
        if entry["axioms"] == digest(axioms):
            return [*filter(_says_something, axioms), *map(tuple, entry["entailed"])]
    return cache.remember("closure", digest(axioms), list[Triple], lambda: close(axioms))


def rules_of(ontology: Document, cache: Cache) -> Rules:
    tables: dict[Term, dict[Term, list[Term]]] = {predicate: {} for predicate in _CLOSED}
    for subject, predicate, value in sorted(_closure(hierarchy_axioms(ontology), cache)):
        if predicate in tables and not (predicate == RDFS.range and value in XSD):
            tables[predicate].setdefault(subject, []).append(value)
    inverses: dict[Term, list[Term]] = {}
    symmetric = [(each, each) for each in ontology.subjects(RDF.type, OWL.SymmetricProperty)]
    for one, other in ontology.pairs(OWL.inverseOf) + symmetric:
        inverses.setdefault(one, []).append(other)
        if one != other:
            inverses.setdefault(other, []).append(one)
    chains = [(each, [each, each]) for each in ontology.subjects(RDF.type, OWL.TransitiveProperty)]
    chains += [
        (p, steps) for p, head in ontology.pairs(OWL.propertyChainAxiom) if (steps := ontology.members(head))
    ]
    superproperties, superclasses, domains, ranges = tables.values()
    return Rules(superproperties, superclasses, domains, ranges, inverses, chains)


def individual_facts(ontology: Document) -> list[Triple]:
    """What the ontology says about things, as opposed to classes and properties. Rules apply to it too."""
    return [
        (s, p, o)
        for s, p, o in ontology.triples
        if (is_iri(o) and not is_language(o) if p == RDF.type else not is_language(p))
    ]
