"""Helper facts about typed edges and the axioms over them."""

from itertools import combinations, pairwise

from wikigraph.base.rdf import OWL, RDF, WG, is_iri
from wikigraph.base.text import shorten
from wikigraph.check.cycles import loops
from wikigraph.check.helper_facts.source import MOST_NAMED, Source, Triples, X
from wikigraph.graph.display import Display


def inverses(source: Source) -> Triples:
    vocabulary = source.project.vocabulary
    for edge in sorted(vocabulary.edges):
        yield edge, RDF.type, X.Edge
        if (inverse := vocabulary.inverses.get(edge)) and inverse in vocabulary.edges:
            yield edge, X.inverse, inverse


def links_back(source: Source) -> Triples:
    """The few of all the `wg:linksTo` that answer a typed edge. Loading them all would double a check."""
    stated = source.facts.stated
    links = stated[WG.linksTo]
    for edge in sorted(source.project.vocabulary.edges):
        yield from ((o, X.linksBackTo, s) for s, o in stated.get(edge, ()) if (o, s) in links)


def disjoint_terms(source: Source) -> Triples:
    """OWL's several ways to say that two terms are disjoint, as one."""
    ontology = source.project.ontology
    for predicate, axioms, group in (
        (X.disjointClass, (OWL.disjointWith, OWL.complementOf), OWL.AllDisjointClasses),
        (X.disjointProperty, (OWL.propertyDisjointWith,), OWL.AllDisjointProperties),
    ):
        pairs = [pair for axiom in axioms for pair in ontology.pairs(axiom)]
        for node in ontology.subjects(RDF.type, group):
            pairs += combinations(ontology.members(ontology.value(node, OWL.members)), 2)
        yield from ((min(pair), predicate, max(pair)) for pair in pairs if all(map(is_iri, pair)))


def cycles(source: Source) -> Triples:
    """A node at each line that states a step of a loop."""
    display, paths, facts = Display(source.compilation), source.site.paths, source.facts
    for edge, _ in source.project.ontology.pairs(X.acyclic):
        for loop in loops([(s, o) for s, o in facts.pairs(edge) if s in paths and o in paths]):
            names = list(map(display.name, loop))
            shown = [*names[:MOST_NAMED], "…"] if len(names) > MOST_NAMED else names
            texts = {
                "loop": " → ".join([*shown, names[0]]),
                "members": shorten(
                    " ".join([display.name(edge), *sorted(map(display.stable_name, loop))]), 500
                ),
            }
            for start, end in pairwise([*loop, loop[0]]):
                origin = facts.origin(start, edge, end) or (start, edge, end)
                yield from source.place(
                    X.Cycle, paths[origin[0]], facts.line(*origin) or 1, (X.edge, edge), **texts
                )
