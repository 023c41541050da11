"""A compiled wiki as an Oxigraph database on disk, which opens at once however large it is."""

from collections import defaultdict
from pathlib import Path

import msgspec
import pyoxigraph as ox

from wikigraph.base.cache import digest
from wikigraph.base.memory import collector_paused
from wikigraph.base.rdf import Term, Triple, is_iri, text_of
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.history import history_for

_DIGESTS = "subjects.msgpack"
_BLANK_NODES = "_:"
_MOST_PATCHED = 0.1  # Of the subjects. Beyond that, loading everything is quicker.


def store_folder(compilation: Compilation, query: str = "") -> Path:
    """The exported graph as a database that never changes, which any number of processes may read.

    It has the history too if the query is about that. It is kept in the cache.
    With no cache, it lasts as long as the compilation's project.
    """
    history = list(history_for(compilation, query).triples())

    def update(folder: Path) -> None:
        _update(folder, _by_subject(compilation, history))

    if history:
        return compilation.cached_folder("history", update, digest(sorted(history)))
    return compilation.cached_folder("store", update)


@collector_paused()
def _by_subject(compilation: Compilation, history: list[Triple]) -> dict[Term, str]:
    """Each subject's triples as text. Those with blank nodes stay together, as labels are local to a text."""
    lines: dict[Term, list[str]] = defaultdict(list)
    for s, p, o in compilation.schema + history:
        lines[s if is_iri(s) and not o.startswith(_BLANK_NODES) else _BLANK_NODES].append(f"{s} {p} {o} .\n")
    for p in compilation.facts.predicates():
        for s, o in compilation.facts.pairs(p):
            lines[s].append(f"{s} {p} {o} .\n")
    return {subject: "".join(sorted(each)) for subject, each in lines.items()}


def _update(folder: Path, texts: dict[Term, str]) -> None:
    record = folder / _DIGESTS
    before: dict[Term, str] = msgspec.msgpack.decode(record.read_bytes()) if record.exists() else {}
    now = {subject: digest(text) for subject, text in texts.items()}
    changed = {subject for subject in before.keys() | now.keys() if before.get(subject) != now.get(subject)}
    blank = texts.get(_BLANK_NODES, "")
    if _BLANK_NODES in changed or len(changed) > _MOST_PATCHED * len(now) or any(s in blank for s in changed):
        for file in folder.iterdir():
            file.unlink()
        store = ox.Store(folder)
        store.bulk_load("".join(texts.values()), ox.RdfFormat.N_TRIPLES, lenient=True)
    else:
        store = ox.Store(folder)
        for subject in changed:
            for quad in list(store.quads_for_pattern(ox.NamedNode(text_of(subject)), None, None)):
                store.remove(quad)
        store.load("".join(texts.get(subject, "") for subject in changed), ox.RdfFormat.N_TRIPLES)
    store.flush()
    record.write_bytes(msgspec.msgpack.encode(now))
