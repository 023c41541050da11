"""The SPARQL Update that turns one revision's graph into the other's."""

import re
from collections.abc import Iterable, Iterator

from wikigraph.base.rdf import Pair, Term, Triple, datatype_of
from wikigraph.review.snapshot import Snapshot


def sparql_update(old: Snapshot, new: Snapshot, graph: str | None) -> Iterator[str]:
    """For the triples that `build` and `push` give. With no `graph`, it is the store's default graph."""
    before, after = _relations(old), _relations(new)
    removed: list[Triple] = []
    added: list[Triple] = []
    for predicate in before.keys() | after.keys():
        had, has = before.get(predicate, set()), after.get(predicate, set())
        gone, come = had - has, has - had
        # To a store, 1.0 and 1.00 may be one value, which must stay while either does.
        if typed := {subject for subject, value in gone if datatype_of(value)}:
            come |= {(subject, value) for subject, value in has if subject in typed and datatype_of(value)}
        removed += [(subject, predicate, value) for subject, value in gone]
        added += [(subject, predicate, value) for subject, value in come]
    start, end = (f"{{ GRAPH <{graph}> {{", "} }") if graph else ("{", "}")
    steps = []
    if any(map(_has_blank_node, removed + added)):  # One cannot be named, so all are replaced.
        every = f"{start} ?s ?p ?o {end}"
        steps.append([f"DELETE {every} WHERE {start} ?s ?p ?o FILTER (isBlank(?s) || isBlank(?o)) {end}"])
        removed = [each for each in removed if not _has_blank_node(each)]
        triples = ((s, p, o) for p, pairs in after.items() for s, o in pairs)
        added = list({*added, *filter(_has_blank_node, triples)})
    for verb, changed in (("DELETE", removed), ("INSERT", added)):
        if changed:
            steps.append([f"{verb} DATA {start}", *_lines(changed), end])
    for step in steps[:-1]:
        step[-1] += " ;"
    # An empty request is valid, but not every store takes one.
    yield from (line for step in steps or [[f"INSERT DATA {start} {end}"]] for line in step)


def _relations(side: Snapshot) -> dict[Term, set[Pair]]:
    relations = {predicate: set(side.facts.pairs(predicate)) for predicate in side.facts.predicates()}
    for subject, predicate, value in side.schema:
        relations.setdefault(predicate, set()).add((subject, value))
    return relations


def _has_blank_node(triple: Triple) -> bool:
    return triple[0][0] == "_" or triple[2][0] == "_"


def _lines(triples: Iterable[Triple]) -> Iterator[str]:
    return (f"  {s} {p} {_kept_as_text(o)} ." for s, p, o in sorted(triples))


def _kept_as_text(value: Term) -> str:
    """Some stores decode `\\u0022` before they parse, even where its backslash is an escaped one."""
    return re.sub(r"\\\\([uU]?)", lambda m: "\\\\" + (m[1] and f"\\u{ord(m[1]):04X}"), value)
