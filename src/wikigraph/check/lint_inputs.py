"""The part of the graph that a rule reads, in pieces, so that an edit reruns only the rules it affects."""

from collections.abc import Callable
from datetime import date
from functools import cached_property, partial

from wikigraph.base import sparql
from wikigraph.base.rdf import RDF, Term, ntriples
from wikigraph.check.helper_facts import helper_pieces
from wikigraph.check.helper_facts.source import Source
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.history import history_of, is_about_history
from wikigraph.policy.layers import is_built_in

# By name, how to write each piece as N-Quads.
Pieces = dict[str, Callable[[], bytes]]


class LintInputs:
    def __init__(self, compilation: Compilation, today: date) -> None:
        self._compilation, self._source = compilation, Source(compilation, today)
        self._predicates = compilation.facts.predicates()

    def of(self, query: str, *, is_narrow: bool) -> Pieces:
        """A narrow query reads only the properties that it names, or that the project's axioms name."""
        compilation, named = self._compilation, sparql.named_iris(query)
        read = named | {RDF.type} | self._project_terms
        pieces: Pieces = {"schema": lambda: ntriples(compilation.schema).encode()}
        for predicate in self._predicates:
            if predicate in read or not is_narrow:
                pieces[predicate] = partial(compilation.facts.ntriples_under, predicate)
        if is_about_history(query):
            pieces["history"] = lambda: b"".join(history_of(compilation).ntriples())
        return pieces | helper_pieces(self._source, named)

    @cached_property
    def _project_terms(self) -> set[Term]:
        triples = self._compilation.project.ontology.triples.items()
        return {term for triple, file in triples if file and not is_built_in(file) for term in triple}
