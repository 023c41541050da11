"""A query's result, wherever it ran."""

from collections.abc import Iterable

import msgspec
import pyoxigraph as ox

from wikigraph.base.rdf import Term, Triple
from wikigraph.base.turtle import term_of

Row = dict[str, Term]  # A variable that is unbound is absent.


class Table(msgspec.Struct, frozen=True):
    columns: list[str]
    rows: list[Row]


Answer = Table | bool | list[Triple]


def answer_of(result: ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples) -> Answer:
    if isinstance(result, ox.QuerySolutions):
        return table_of(result)
    if isinstance(result, ox.QueryBoolean):
        return bool(result)
    return triples_of(result)


def triples_of(result: Iterable[ox.Triple | ox.Quad]) -> list[Triple]:
    return sorted({(term_of(each.subject), term_of(each.predicate), term_of(each.object)) for each in result})


def table_of(solutions: ox.QuerySolutions) -> Table:
    columns = [variable.value for variable in solutions.variables]
    rows = [
        {name: term_of(node) for name, node in zip(columns, solution, strict=True) if node is not None}
        for solution in solutions
    ]
    return Table(columns, rows)
