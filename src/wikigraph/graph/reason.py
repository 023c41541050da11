"""Inference: the ontology's rules over whole relations, or full owlrl where they would miss something."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from wikigraph.base.rdf import OWL, RDF, WG, Pair, Term, Triple, is_iri, is_literal
from wikigraph.base.turtle import Document
from wikigraph.graph.facts import Facts, Reason
from wikigraph.policy.axioms import TOP_CLASSES, Rules, individual_facts, is_language

_Relations = dict[Term, list[Pair]]
_Conclusions = Iterator[tuple[Term, Iterable[Pair], Reason]]


def apply_rules(facts: Facts, rules: Rules, premises: Iterable[Triple]) -> None:
    """Each round applies the rules to what the last round added, until nothing is new."""
    given: dict[Term, set[Pair]] = defaultdict(set)
    for subject, predicate, value in premises:
        given[predicate].add((subject, value))
    new: _Relations = {
        p: [*facts.stated.get(p, ()), *given.get(p, ())] for p in sorted({*facts.stated, *given})
    }
    joins = _Joins(rules)
    while new:
        added: _Relations = defaultdict(list)
        for predicate, pairs, reason in (*_one_premise(new, rules), *joins.conclusions(new)):
            stated, inferred, known = facts.stated[predicate], facts.inferred[predicate], given[predicate]
            for pair in pairs:
                if pair not in stated and pair not in inferred and pair not in known:
                    inferred[pair] = reason
                    added[predicate].append(pair)
        new = added
    _drop_inexpressible(facts)


def _one_premise(new: _Relations, rules: Rules) -> _Conclusions:
    for predicate, pairs in new.items():
        for inverse in rules.inverses.get(predicate, ()):
            yield inverse, [(o, s) for s, o in pairs], Reason("inverse", (predicate,))
        for parent in rules.superproperties.get(predicate, ()):
            yield parent, pairs, Reason("subproperty", (predicate,))
        for kind in rules.domains.get(predicate, ()):
            yield RDF.type, [(s, kind) for s, _ in pairs], Reason("domain", (predicate,))
        for kind in rules.ranges.get(predicate, ()):
            yield RDF.type, [(o, kind) for _, o in pairs], Reason("range", (predicate,))
    members: dict[Term, list[Term]] = defaultdict(list)
    for subject, kind in new.get(RDF.type, ()):
        members[kind].append(subject)
    for kind, subjects in members.items():
        for parent in rules.superclasses.get(kind, ()):
            yield RDF.type, [(subject, parent) for subject in subjects], Reason("subclass", (kind,))


class _Joins:
    """Property chains, with an index both ways of each property that is a step in one."""

    def __init__(self, rules: Rules) -> None:
        self._chains = rules.chains
        steps = {step for _, chain in rules.chains for step in chain}
        self._forward: dict[Term, dict[Term, set[Term]]] = {step: defaultdict(set) for step in steps}
        self._backward: dict[Term, dict[Term, set[Term]]] = {step: defaultdict(set) for step in steps}

    def conclusions(self, new: _Relations) -> _Conclusions:
        for step in self._forward:
            for subject, value in new.get(step, ()):
                self._forward[step][subject].add(value)
                self._backward[step][value].add(subject)
        for predicate, chain in self._chains:
            for index, step in enumerate(chain):
                pairs = set(new.get(step, ()))
                for earlier in reversed(chain[:index]):
                    pairs = {(start, o) for s, o in pairs for start in self._backward[earlier].get(s, ())}
                for later in chain[index + 1 :]:
                    pairs = {(s, end) for s, o in pairs for end in self._forward[later].get(o, ())}
                yield predicate, sorted(pairs), Reason("chain", tuple(chain))


def apply_owlrl(facts: Facts, rules: Rules, ontology: Document) -> None:
    """The rules go first, so that what they can explain keeps its reason."""
    stated = [(s, p, o) for p, pairs in facts.stated.items() for s, o in pairs]
    apply_rules(facts, rules, individual_facts(ontology))
    for subject, predicate, value in owlrl_conclusions(stated, ontology):
        facts.inferred[predicate].setdefault((subject, value), Reason("owl"))
    _drop_inexpressible(facts)


def owlrl_conclusions(stated: list[Triple], ontology: Document) -> list[Triple]:
    """What owlrl adds about the things that the facts name, less what it says of everything."""
    from wikigraph.base.owl import owl_closure

    given = {*stated, *ontology.triples}
    things = {s for s, _, _ in stated} | {o for _, p, o in stated if p != RDF.type and not is_language(o)}
    return [
        (s, p, o)
        for s, p, o in owl_closure(given)
        if s in things and (s, p, o) not in given and _is_expressible(s, p, o)
        if not (p == OWL.sameAs and s == o) and not (p == RDF.type and o in TOP_CLASSES)
    ]


def _is_expressible(subject: Term, predicate: Term, value: Term) -> bool:
    return (
        predicate != WG.linksTo
        and is_iri(subject)
        and is_iri(predicate)
        and (is_iri(value) or is_literal(value))
    )


def _drop_inexpressible(facts: Facts) -> None:
    """Steps with a literal subject or a blank node may lead to real facts, but are none themselves."""
    for predicate, pairs in facts.inferred.items():
        usual = is_iri(predicate) and predicate != WG.linksTo
        for pair in [(s, o) for s, o in pairs if not usual or s[0] != "<" or o[0] == "_"]:
            del pairs[pair]
