"""A compiled wiki in Oxigraph, in memory."""

import threading
from collections.abc import Collection, Iterable, Iterator
from queue import SimpleQueue

import pyoxigraph as ox

from wikigraph.base.rdf import XSD, Term, literal, ntriples, text_of
from wikigraph.graph.compilation import Compilation
from wikigraph.query.answer import Row


def graph_text(compilation: Compilation, predicates: Collection[Term] | None = None) -> Iterator[bytes]:
    """The exported graph as N-Triples, or only the facts under some predicates."""
    yield ntriples(compilation.schema).encode()
    yield from compilation.facts.ntriples(predicates)


def load(texts: Iterable[bytes], store: ox.Store | None = None) -> ox.Store:
    """Each text is N-Quads with blank nodes of its own. We wrote the terms, so they need no checking."""
    store = ox.Store() if store is None else store
    for text in texts:
        store.load(text, ox.RdfFormat.N_QUADS, lenient=True)
    return store


def select(store: ox.Store, query: str) -> list[Row]:
    return _rows(_select_as_text(store, query))


class BackgroundStore:
    """Loads and answers on a thread. Oxigraph needs no GIL, so the caller's Python runs meanwhile."""

    def __init__(self) -> None:
        self._tasks: SimpleQueue[bytes | list[str]] = SimpleQueue()
        self._results: SimpleQueue[bytes | Exception] = SimpleQueue()
        threading.Thread(target=self._work, daemon=True).start()

    def fill_and_ask(self, texts: Iterable[bytes], queries: list[str]) -> None:
        """Call this once. `next_rows` then gives each query's rows in turn."""
        try:
            for text in filter(None, texts):
                self._tasks.put(text)
        except BaseException:
            queries = []
            raise
        finally:
            self._tasks.put(queries)

    def next_rows(self) -> list[Row]:
        """Raises what the query raised."""
        if isinstance(result := self._results.get(), Exception):
            raise result
        return _rows(result)

    def _work(self) -> None:
        store = ox.Store()
        try:
            while isinstance(task := self._tasks.get(), bytes):
                load([task], store)
            for query in task:
                self._results.put(_select_as_text(store, query))
        except Exception as error:
            self._results.put(error)


def _select_as_text(store: ox.Store, query: str) -> bytes:
    solutions = store.query(query)
    assert isinstance(solutions, ox.QuerySolutions)
    return solutions.serialize(format=ox.QueryResultsFormat.TSV) or b""


def _rows(tsv: bytes) -> list[Row]:
    """SPARQL's TSV nearly has our terms already, so splitting it is far quicker than making objects."""
    head, *lines = tsv.decode().split("\n")[:-1]
    names = [name[1:] for name in head.split("\t")]
    return [
        {
            name: cell if cell[0] == "<" else _term(cell)
            for name, cell in zip(names, line.split("\t"), strict=True)
            if cell
        }
        for line in lines
    ]


def _term(cell: str) -> Term:
    if cell[0] == '"':
        return cell if cell.isprintable() else literal(text_of(cell)) + cell[cell.rindex('"') + 1 :]
    if cell[0] == "_":
        return cell
    if cell in ("true", "false"):
        return literal(cell, XSD.boolean)
    return literal(cell, XSD.double if "e" in cell.lower() else XSD.decimal if "." in cell else XSD.integer)
