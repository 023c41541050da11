"""A compiled wiki in Oxigraph, in memory."""

import threading
from collections.abc import Iterable, Iterator
from queue import SimpleQueue

import pyoxigraph as ox

from wikigraph.base.rdf import XSD, Term, literal, ntriples, text_of
from wikigraph.graph.compilation import Compilation
from wikigraph.query.answer import Row


def graph_text(compilation: Compilation) -> Iterator[bytes]:
    """The exported graph as N-Triples."""
    yield ntriples(compilation.schema).encode()
    yield from compilation.facts.ntriples()


def load(texts: Iterable[bytes], store: ox.Store | None = None) -> ox.Store:
    """Each text is N-Quads with blank nodes of its own. We wrote the terms, so they need no checking."""
    store = ox.Store() if store is None else store
    for text in texts:
        store.load(text, ox.RdfFormat.N_QUADS, lenient=True)
    return store


def select(store: ox.Store, query: str) -> list[Row]:
    return rows_of(_select_as_text(store, query))


class BackgroundStore:
    """Loads and answers on a thread. Oxigraph needs no GIL, so the caller's Python runs meanwhile."""

    def __init__(self) -> None:
        self._tasks: SimpleQueue[bytes | str | None] = SimpleQueue()
        self._answers: SimpleQueue[bytes | Exception] = SimpleQueue()
        self._store = ox.Store()  # Not the thread's own, as freeing it there would hold up the caller.
        threading.Thread(target=self._work, daemon=True).start()

    def load(self, text: bytes) -> None:
        if text:
            self._tasks.put(text)

    def ask(self, query: str) -> None:
        """A SELECT over what was loaded before it."""
        self._tasks.put(query)

    def close(self) -> None:
        """The thread ends once it has answered what was asked."""
        self._tasks.put(None)

    def next_answer(self) -> bytes:
        """Each query's answer in turn, for `rows_of`. Raises what the query raised."""
        if isinstance(answer := self._answers.get(), Exception):
            raise answer
        return answer

    def _work(self) -> None:
        try:
            while (task := self._tasks.get()) is not None:
                if isinstance(task, bytes):
                    load([task], self._store)
                else:
                    self._answers.put(_select_as_text(self._store, task))
        except Exception as error:
            self._answers.put(error)


def _select_as_text(store: ox.Store, query: str) -> bytes:
    solutions = store.query(query)
    assert isinstance(solutions, ox.QuerySolutions)
    return solutions.serialize(format=ox.QueryResultsFormat.TSV) or b""


def rows_of(tsv: bytes) -> list[Row]:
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
