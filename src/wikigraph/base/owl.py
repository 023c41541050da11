"""The full OWL 2 RL closure, by owlrl."""

from collections.abc import Iterable

import owlrl

from wikigraph.base.rdf import Triple
from wikigraph.base.rdflib_terms import from_node, to_graph


def owl_closure(triples: Iterable[Triple]) -> list[Triple]:
    graph = to_graph(triples)
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)
    return [(from_node(s), from_node(p), from_node(o)) for s, p, o in graph]
