"""A compiled wiki in Oxigraph."""

from collections.abc import Collection, Iterable, Iterator

import pyoxigraph as ox

from wikigraph.base.rdf import Term, ntriples
from wikigraph.graph.compilation import Compilation
from wikigraph.query.answer import Row, table_of


def graph_text(compilation: Compilation, predicates: Collection[Term] | None = None) -> Iterator[bytes]:
    """The exported graph as N-Triples, or only the facts under some predicates."""
    yield ntriples(compilation.schema).encode()
    yield from compilation.facts.ntriples(predicates)


def load(texts: Iterable[bytes]) -> ox.Store:
    """A store of these N-Quads in memory. Loading releases the GIL."""
    store = ox.Store()
    # As one document, since blank nodes are local to it. We wrote the terms, so they need no checking.
    store.bulk_load(b"".join(texts), ox.RdfFormat.N_QUADS, lenient=True)
    return store


def select_unparsed(store: ox.Store, query: str) -> bytes:
    """Runs wholly without the GIL, so that another thread can work meanwhile."""
    solutions = store.query(query)
    assert isinstance(solutions, ox.QuerySolutions)
    return solutions.serialize(format=ox.QueryResultsFormat.TSV) or b""


def parse_rows(results: bytes) -> list[Row]:
    solutions = ox.parse_query_results(results, ox.QueryResultsFormat.TSV)
    assert isinstance(solutions, ox.QuerySolutions)
    return table_of(solutions).rows
