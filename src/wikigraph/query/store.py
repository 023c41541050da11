"""A compiled wiki in Oxigraph, in memory: in this process, or in one that can be stopped."""

import threading
from collections.abc import Collection, Iterable
from queue import SimpleQueue
from typing import TYPE_CHECKING, NamedTuple

import pyoxigraph as ox

from wikigraph.base.rdf import XSD, Term, Triple, datatype_of, literal, ntriples, text_of
from wikigraph.graph.compilation import Compilation, Delta
from wikigraph.history.prov import history_for
from wikigraph.query.answer import Row

if TYPE_CHECKING:
    from wikigraph.query.replica import Replica

# Oxigraph never frees what is removed, so a store is made anew once that is a good part of it.
_LEAST_WASTE, _MOST_WASTE = 20_000, 0.25


class Patch(NamedTuple):
    """As N-Quads. Each text that is added has blank nodes of its own."""

    starts_anew: bool
    removed: bytes
    added: list[bytes]

    def applied_to(self, store: ox.Store | None) -> ox.Store:
        store = ox.Store() if store is None or self.starts_anew else store
        for quad in ox.parse(self.removed, ox.RdfFormat.N_QUADS, lenient=True):
            store.remove(quad)
        return load(self.added, store)


class Mirror:
    """What a store holds of a graph, and what it has missed since. A property is loaded when needed."""

    def __init__(self, compilation: Compilation) -> None:
        self._compilation = compilation
        self._forget()

    def _forget(self) -> None:
        self._loaded: set[Term] | None = None
        self._missed: dict[Triple, bool] = {}  # Whether the store has the triple.
        self._others: set[str] = set()  # The lines that are no facts of pages.
        self._size = self._waste = 0

    def follow(self, delta: Delta) -> None:
        for triples, is_there in ((delta.added, False), (delta.removed, True)):
            for triple in triples if self._loaded else ():
                if triple[1] in (self._loaded or ()):
                    self._missed.setdefault(triple, is_there)
        self._waste += len(delta.removed)
        if self._waste > max(_LEAST_WASTE, _MOST_WASTE * self._size):
            self._forget()

    def patch(self, predicates: Collection[Term] | None, also: Iterable[str] = ()) -> Patch:
        """What brings the store up to date for a query that reads these properties, or any, and `also`.

        That is pieces of N-Quads, no two of which have a line in common.
        """
        compilation, facts = self._compilation, self._compilation.facts
        starts_anew, loaded = self._loaded is None, self._loaded or set()
        others = {*ntriples(compilation.declarations).split("\n"), *also}
        gone = [triple for triple, is_there in self._missed.items() if is_there and not facts.holds(*triple)]
        came = [triple for triple, is_there in self._missed.items() if not is_there and facts.holds(*triple)]
        # To the store, 1.0 and 1.00 are one value, which must stay while either does.
        came += [
            (s, p, each) for s, p, o in gone if datatype_of(o) for each in compilation.index.objects(s, p)
        ]
        removed = ntriples(gone) + "\n".join(self._others - others)
        added = [
            ntriples(compilation.ontology if starts_anew else ()),
            ntriples(came),
            "\n".join(others - self._others),
        ]
        new = {each for each in facts.predicates() if predicates is None or each in predicates} - loaded
        texts = [*map(str.encode, added), *map(facts.ntriples_under, sorted(new))]
        self._waste += len(self._others - others)
        self._size += sum(text.count(b"\n") for text in texts)
        self._loaded, self._missed, self._others = loaded | new, {}, others
        return Patch(starts_anew, removed.encode(), texts)


class Stores:
    """The stores of one graph, which follow its changes."""

    def __init__(self, compilation: Compilation) -> None:
        self._compilation = compilation
        self._mirror = Mirror(compilation)
        self._store: ox.Store | None = None
        self._replicas: list[Replica] = []

    def follow(self, delta: Delta) -> None:
        for mirror in (self._mirror, *(each.mirror for each in self._replicas)):
            mirror.follow(delta)

    def _history(self, query: str) -> str:
        holds = self._compilation.facts.holds
        return ntriples(each for each in history_for(self._compilation, query).triples() if not holds(*each))

    def local(self, query: str, predicates: Collection[Term] | None = None, also: str = "") -> ox.Store:
        """With all that the query can read. `predicates` are those, if the caller knows them."""
        also += self._history(query)
        try:
            self._store = self._mirror.patch(predicates, also.split("\n")).applied_to(self._store)
        except BaseException:
            self._mirror = Mirror(self._compilation)
            raise
        return self._store

    def select(self, query: str, predicates: Collection[Term] | None = None, also: str = "") -> list[Row]:
        return select(self.local(query, predicates, also), query)

    def replica(
        self, query: str, predicates: Collection[Term] | None = None, *, with_history: bool = True
    ) -> "Replica":
        """An up-to-date one, the caller's alone until its `run` ends. That needs no lock on the graph."""
        from wikigraph.query.replica import Replica

        alive = [each for each in self._replicas if each.is_alive]
        idle = [each for each in alive if not each.is_busy]
        replica = idle[0] if idle else Replica(Mirror(self._compilation))
        self._replicas = [replica, *(each for each in alive if each.is_busy)]
        replica.take(
            replica.mirror.patch(predicates, self._history(query).split("\n") if with_history else ())
        )
        return replica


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

    def __init__(self, earlier: "BackgroundStore | None" = None) -> None:
        """With `earlier`, which is closed, it goes on where that one ends."""
        self._tasks: SimpleQueue[Patch | str | None] = SimpleQueue()
        self._answers: SimpleQueue[bytes | Exception] = SimpleQueue()
        # Not the thread's own, as freeing it there would hold up the caller.
        self._store: ox.Store = earlier._store if earlier else ox.Store()
        self._thread: threading.Thread = threading.Thread(
            target=self._work, args=(earlier and earlier._thread,), daemon=True
        )
        self._thread.start()

    def load(self, text: bytes) -> None:
        if text:
            self.take(Patch(False, b"", [text]))

    def take(self, patch: Patch) -> None:
        self._tasks.put(patch)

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

    def _work(self, earlier: threading.Thread | None) -> None:
        if earlier:
            earlier.join()
        try:
            while (task := self._tasks.get()) is not None:
                if isinstance(task, Patch):
                    self._store = task.applied_to(self._store)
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
