"""Inference: the ontology's rules over whole relations, or full owlrl where they would miss something."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from wikigraph.base.rdf import OWL, RDF, WG, Pair, Term, Triple, is_iri, is_literal
from wikigraph.base.turtle import Document
from wikigraph.graph.facts import Facts, Reason
from wikigraph.graph.inference.joins import Conclusions, Joins, Relations
from wikigraph.policy.axioms import TOP_CLASSES, Axioms, is_language


def apply_axioms(facts: Facts, axioms: Axioms, premises: Iterable[Triple]) -> None:
    """Adds all that follows. The cost is that of the facts and the premises, however many rules there are.

    A whole wiki takes `rules.premises`. A single page needs none, unless `rules.joins` the wiki's facts.
    """
    saturate(facts, axioms, premises)
    _drop_inexpressible(facts)


def saturate(facts: Facts, axioms: Axioms, premises: Iterable[Triple]) -> None:
    """Each round applies the rules to what the last one added. Steps that are no RDF facts stay in."""
    given: dict[Term, dict[Pair, None]] = defaultdict(dict)
    for subject, predicate, value in premises:
        given[predicate][subject, value] = None

    def known() -> Iterator[Triple]:
        yield from facts.triples()
        yield from ((s, p, o) for p, pairs in given.items() for s, o in pairs)

    new = {p: [*facts.pairs(p), *given.get(p, ())] for p in sorted({*facts.predicates(), *given})}
    joins = Joins(axioms, known)
    while new:
        if OWL.sameAs in new:  # A page cannot be a piece of text.
            new[OWL.sameAs] = [pair for pair in new[OWL.sameAs] if not any(map(is_literal, pair))]
        members: dict[Term, list[Term]] = defaultdict(list)
        for subject, kind in new.get(RDF.type, ()):
            members[kind].append(subject)
        added: dict[Term, list[Pair]] = defaultdict(list)
        for predicate, pairs, reason in (
            *_from_properties(new, axioms),
            *_from_classes(members, axioms),
            *joins.conclusions(new, members),
        ):
            stated, inferred, taken = facts.stated[predicate], facts.inferred[predicate], given[predicate]
            for pair in pairs:
                if pair not in stated and pair not in inferred and pair not in taken:
                    inferred[pair] = reason
                    added[predicate].append(pair)
        new = dict(sorted(added.items()))  # So that a part of a graph gives the reasons that the whole does.


def _from_properties(new: Relations, axioms: Axioms) -> Conclusions:
    for predicate, pairs in new.items():
        for inverse in axioms.inverses.get(predicate, ()):
            yield inverse, [(o, s) for s, o in pairs], Reason("inverse", (predicate,))
        for parent in axioms.superproperties.get(predicate, ()):
            yield parent, pairs, Reason("subproperty", (predicate,))
        for kind in axioms.domains.get(predicate, ()):
            yield RDF.type, [(s, kind) for s, _ in pairs], Reason("domain", (predicate,))
        for kind in axioms.ranges.get(predicate, ()):
            yield RDF.type, [(o, kind) for _, o in pairs], Reason("range", (predicate,))
        if by_value := axioms.classes_by_value.get(predicate):
            for subject, value in pairs:
                if kinds := by_value.get(value):
                    yield RDF.type, [(subject, kind) for kind in kinds], Reason("value", (predicate, value))


def _from_classes(members: Mapping[Term, list[Term]], axioms: Axioms) -> Conclusions:
    for kind, subjects in sorted(members.items()):
        for parent in axioms.superclasses.get(kind, ()):
            yield RDF.type, [(subject, parent) for subject in subjects], Reason("subclass", (kind,))
        for predicate, value in axioms.values.get(kind, ()):
            yield predicate, [(subject, value) for subject in subjects], Reason("value", (RDF.type, kind))


def apply_owlrl(facts: Facts, ontology: Document) -> None:
    """Call `apply_axioms` first, so that what the rules can explain keeps its reason."""
    stated = [(s, p, o) for p, pairs in facts.stated.items() for s, o in pairs]
    for subject, predicate, value in owlrl_conclusions(stated, ontology):
        facts.inferred[predicate].setdefault((subject, value), Reason("owl"))
    _drop_inexpressible(facts)


def owlrl_conclusions(stated: list[Triple], ontology: Document) -> list[Triple]:
    """What owlrl adds about the things that the facts name."""
    from wikigraph.base.owl import owl_closure

    given = {*stated, *ontology.triples}
    things = {s for s, _, _ in stated} | {o for _, p, o in stated if p != RDF.type and not is_language(o)}
    return sorted(triple for triple in owl_closure(given) if triple[0] in things and triple not in given)


def _drop_inexpressible(facts: Facts) -> None:
    """Steps with a literal subject or a blank node may lead to real facts, but are none themselves.

    What holds of everything goes too.
    """
    _bypass_unnamed(facts)
    for predicate, pairs in facts.inferred.items():
        if not is_iri(predicate) or predicate == WG.linksTo:
            pairs.clear()
        dropped = [(s, o) for s, o in pairs if s[0] != "<" or o[0] not in '<"']
        if predicate == RDF.type:
            dropped += [pair for pair in pairs if pair[1] in TOP_CLASSES]
        elif predicate == OWL.sameAs:
            dropped += [(s, o) for s, o in pairs if s == o]
        for pair in dropped:
            pairs.pop(pair, None)


def _bypass_unnamed(facts: Facts) -> None:
    """A fact that follows from being in a class with no name takes the reason for being in that class."""
    types = facts.inferred.get(RDF.type, {})
    for pairs in facts.inferred.values():
        unnamed = {
            reason
            for reason in set(pairs.values())
            if reason.rule in ("subclass", "value") and reason.premises[-1][0] == "_"
        }
        for pair, reason in pairs.items() if unnamed else ():
            earlier = types.get((pair[0], reason.premises[-1])) if reason in unnamed else None
            if earlier and pairs is types:
                pairs[pair] = earlier
            elif earlier and earlier.rule == "subclass":
                pairs[pair] = Reason("value", (RDF.type, *earlier.premises))
