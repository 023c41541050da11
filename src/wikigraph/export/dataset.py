"""What an export holds."""

from collections.abc import Iterator
from itertools import chain

from wikigraph.base.rdf import Triple
from wikigraph.export.turtle import Relations, by_predicate
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.facts import Facts


class Dataset:
    """A compiled wiki's facts and its schema, and optionally its history."""

    def __init__(self, compilation: Compilation, history: Facts | None = None) -> None:
        self.compilation = compilation
        self.prefixes = compilation.project.prefixes
        self.base = compilation.project.base
        self._parts = [compilation.facts, history] if history else [compilation.facts]
        stated = compilation.facts.stated
        self.schema = [(s, p, o) for s, p, o in compilation.schema if (s, o) not in stated.get(p, ())]

    def relations(self, *, stated: bool = True, inferred: bool = True) -> Relations:
        tables = [part.stated for part in self._parts if stated] + [
            part.inferred for part in self._parts if inferred
        ]
        predicates = sorted({predicate for table in tables for predicate in table})
        return {p: chain(*(table.get(p, ()) for table in tables)) for p in predicates}

    def triples(self, *, stated: bool = True, inferred: bool = True) -> Iterator[Triple]:
        """In a fixed order. The schema counts as stated."""
        for relations in (
            self.relations(stated=stated, inferred=inferred),
            by_predicate(self.schema if stated else ()),
        ):
            yield from ((s, p, o) for p, pairs in relations.items() for s, o in sorted(pairs))

    def counts(self) -> tuple[int, int]:
        stated, inferred = zip(*(part.counts() for part in self._parts), strict=True)
        return sum(stated), sum(inferred)
