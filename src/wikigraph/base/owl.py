"""The OWL 2 RL closure by owlrl, less the rules that would merge things because of a mistake in a page."""

from collections.abc import Iterable

import owlrl
from rdflib import OWL, RDF, Literal
from rdflib.term import Node

from wikigraph.base.rdf import Triple
from wikigraph.base.rdflib_terms import from_node, to_graph

_MERGING_TYPES = {OWL.FunctionalProperty, OWL.InverseFunctionalProperty}
_MERGING_PREDICATES = {OWL.hasKey, OWL.maxCardinality, OWL.maxQualifiedCardinality}


class _WithoutMerging(owlrl.OWLRL_Semantics):  # type: ignore[misc]
    """owlrl fires a rule when it meets the axiom's triple, so passing over that turns the rule off."""

    def rules(self, triple: tuple[Node, Node, Node], cycle_num: int) -> None:
        subject, predicate, value = triple
        if predicate == OWL.sameAs:
            merges = isinstance(subject, Literal) or isinstance(value, Literal)
        else:
            merges = predicate in _MERGING_PREDICATES or (predicate == RDF.type and value in _MERGING_TYPES)
        if not merges:
            super().rules(triple, cycle_num)


def owl_closure(triples: Iterable[Triple]) -> list[Triple]:
    graph = to_graph(triples)
    owlrl.DeductiveClosure(_WithoutMerging).expand(graph)
    return [(from_node(s), from_node(p), from_node(o)) for s, p, o in graph]
