"""What stands behind the explorer's SPARQL box: the named queries, parameters, and rows with names."""

from collections.abc import Callable
from itertools import islice

import msgspec
import pyoxigraph as ox

from wikigraph.base.rdf import Term
from wikigraph.base.turtle import term_of
from wikigraph.graph.display import Display
from wikigraph.policy import layers
from wikigraph.policy.project import Project
from wikigraph.query.prepare import bind_query, find_query
from wikigraph.share.live import Snapshot
from wikigraph.share.protocol import gives_graph

_MOST_ROWS = 1000
_Rows = list[list[Term | None]]


class Typed(msgspec.Struct, frozen=True):
    query: str
    parameters: dict[str, str] = {}


def named_queries(project: Project) -> bytes:
    return msgspec.json.encode(
        [
            {"name": name, "description": each.description, "parameters": each.parameters, "text": each.text}
            for name, each in project.queries(layers.EXPLORE).items()
        ]
    )


def answer(snapshot: Snapshot, typed: Typed, run: Callable[[str, str], bytes]) -> bytes:
    """`run` takes SPARQL and a media type. Each cell is its text, then its path if it is a page."""
    site, display = snapshot.compilation.site, Display(snapshot.compilation)
    query = find_query(site.project, typed.query, files=False)
    with snapshot.lock:
        text = bind_query(site.project, query, typed.parameters, lambda: site, snapshot.today)
    columns, rows = _triples(text, run) if gives_graph(text) else _solutions(text, run)
    with snapshot.lock:
        cells = [
            [(display.name(term), site.paths.get(term)) if term else ("", None) for term in row]
            for row in rows[:_MOST_ROWS]
        ]
    return msgspec.json.encode({"columns": columns, "rows": cells, "more": len(rows) > _MOST_ROWS})


def _triples(text: str, run: Callable[[str, str], bytes]) -> tuple[list[str], _Rows]:
    syntax = ox.RdfFormat.N_TRIPLES
    quads = islice(ox.parse(run(text, syntax.media_type), syntax), _MOST_ROWS + 1)
    return ["subject", "predicate", "object"], [[term_of(node) for node in quad.triple] for quad in quads]


def _solutions(text: str, run: Callable[[str, str], bytes]) -> tuple[list[str], _Rows]:
    syntax = ox.QueryResultsFormat.JSON
    result = ox.parse_query_results(run(text, syntax.media_type), syntax)
    if isinstance(result, ox.QueryBoolean):
        return ["answer"], [['"true"' if result else '"false"']]
    columns = [variable.value for variable in result.variables]
    solutions = islice(result, _MOST_ROWS + 1)
    return columns, [[None if node is None else term_of(node) for node in each] for each in solutions]
