"""What stands behind the explorer's SPARQL box: the named queries, parameters, and rows with names."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from itertools import islice
from pathlib import Path

import msgspec
import pyoxigraph as ox

from wikigraph.base.errors import WikigraphError
from wikigraph.base.feedback import Collected, Feedback
from wikigraph.base.rdf import Term, is_iri
from wikigraph.base.turtle import term_of
from wikigraph.explorer.data import node_key
from wikigraph.graph.display import Display
from wikigraph.policy import layers
from wikigraph.policy.project import Project
from wikigraph.query.answer import answer_of
from wikigraph.query.prepare import bind_query, find_query
from wikigraph.query.replica import QueryFault
from wikigraph.query.typos import notice_typos
from wikigraph.server.live import Hold
from wikigraph.server.protocol import gives_graph

_MOST_ROWS = 1000
_Rows = list[list[Term | None]]
_Run = Callable[[str, str], bytes]  # Takes SPARQL and a media type.


class Typed(msgspec.Struct, frozen=True):
    query: str
    parameters: dict[str, str] = {}


def named_queries(project: Project) -> bytes:
    """A file that cannot be read is listed with its fault, and spoils no other."""

    def described(file: Path) -> dict[str, object]:
        try:
            query = project.query_file(file)
        except WikigraphError as error:
            return {"description": "", "parameters": {}, "text": "", "fault": str(error)}
        return {"description": query.description, "parameters": query.parameters, "text": query.text}

    files = sorted(project.files(layers.EXPLORE).items())
    return msgspec.json.encode([{"name": name} | described(file) for name, file in files])


def answer(hold: Hold, typed: Typed, run: _Run) -> bytes:
    """Each cell is its text, then the key of the node that it may be."""
    try:
        return _answer(hold, typed, run)
    except WikigraphError as error:  # The text came from the box, and from no file named `query`.
        error.args = (
            re.sub(r"\Aquery:(?:(\d+):)? ", lambda at: f"Line {at[1]}: " if at[1] else "", str(error)),
        )
        raise


def _answer(hold: Hold, typed: Typed, run: _Run) -> bytes:
    if not typed.query.strip():
        raise WikigraphError("Type a query, or choose a named one.")
    with hold() as snapshot:
        query = find_query(snapshot.compilation.project, typed.query, files=False)
    for name, value in (query.parameters | typed.parameters).items():
        if value is None:
            raise WikigraphError(f"Fill in '{name}', and run the query again.")
    heard, read = Collected(), _triples if gives_graph(query.text) else _solutions
    try:
        with hold() as snapshot, telling(snapshot.compilation.project, heard) as project:
            text = bind_query(project, query, typed.parameters, lambda: snapshot.compilation, snapshot.today)
        columns, rows = read(text, run)
    except WikigraphError as error:
        # Binding moves the text about, so a fault in the SPARQL is looked for in what was typed.
        if error.fault == "refused" if isinstance(error, QueryFault) else error.__cause__:
            read(query.text, run)
        raise
    with hold() as snapshot:
        display, site = Display(snapshot.compilation), snapshot.compilation.site
        cells = [[cell(display, site.paths, term) for term in row] for row in rows[:_MOST_ROWS]]
    with telling(copy(project), heard) as own:  # This runs queries, so it must not hold the wiki.
        notice_typos(own, text, lambda asked: answer_of(_results(asked, run)))
    return msgspec.json.encode(
        {"columns": columns, "rows": cells, "more": len(rows) > _MOST_ROWS, "notes": heard.notices}
    )


def cell(display: Display, paths: Mapping[Term, str], term: Term | None) -> tuple[str, str | None]:
    if term is None:
        return "", None
    return display.name(term), node_key(display, paths, term) if is_iri(term) else None


@contextmanager
def telling(project: Project, listener: Feedback) -> Iterator[Project]:
    """Hints about a query are for the one who typed it, and not for the server's terminal."""
    usual, project.feedback = project.feedback, listener
    try:
        yield project
    finally:
        project.feedback = usual


def _triples(text: str, run: _Run) -> tuple[list[str], _Rows]:
    syntax = ox.RdfFormat.N_TRIPLES
    quads = islice(ox.parse(run(text, syntax.media_type), syntax), _MOST_ROWS + 1)
    return ["subject", "predicate", "object"], [[term_of(node) for node in quad.triple] for quad in quads]


def _results(text: str, run: _Run) -> ox.QuerySolutions | ox.QueryBoolean:
    syntax = ox.QueryResultsFormat.JSON
    return ox.parse_query_results(run(text, syntax.media_type), syntax)


def _solutions(text: str, run: _Run) -> tuple[list[str], _Rows]:
    result = _results(text, run)
    if isinstance(result, ox.QueryBoolean):
        return ["answer"], [['"true"' if result else '"false"']]
    columns = [variable.value for variable in result.variables]
    solutions = islice(result, _MOST_ROWS + 1)
    return columns, [[None if node is None else term_of(node) for node in each] for each in solutions]
