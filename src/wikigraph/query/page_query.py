"""Running a query that a page asks for. Anyone may have written the page, so the query is not trusted."""

from datetime import date

import msgspec

from wikigraph.base import sparql
from wikigraph.base.errors import WikigraphError
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display
from wikigraph.history.prov import is_about_history
from wikigraph.policy.layers import user_folder
from wikigraph.query.answer import Table
from wikigraph.query.prepare import bind_query, find_query
from wikigraph.query.run import run_limited
from wikigraph.query.typos import notice_typos

_MOST_BYTES = 16 * 2**20
_LOADING_SECONDS = 60
_UNREPEATABLE = {"NOW", "RAND", "UUID", "STRUUID", "BNODE"}


class PageQuery(msgspec.Struct, frozen=True):
    query: str  # A name or SPARQL text, and never a file.
    values: tuple[tuple[str, str], ...] = ()


class PageQueries:
    def __init__(self, compilation: Compilation, today: date) -> None:
        self._compilation, self._project, self._today = compilation, compilation.project, today

    def prepare(self) -> None:
        """Load the graph, which is no part of a query's time."""
        run_limited(self._compilation, "ASK {}", _LOADING_SECONDS, _MOST_BYTES)

    def run(self, asked: PageQuery, seconds: float) -> Table:
        text = self._text(asked)
        table = run_limited(self._compilation, text, seconds, _MOST_BYTES)
        assert isinstance(table, Table)
        if not table.columns:
            raise WikigraphError("The query selects no variable, so its table has no column.")
        notice_typos(
            self._project, text, lambda each: run_limited(self._compilation, each, seconds, _MOST_BYTES)
        )
        if "ORDER" not in sparql.keywords(text):  # The store's own order differs from clone to clone.
            name = Display(self._compilation).name
            table.rows.sort(key=lambda row: [name(row.get(each, '""')) for each in table.columns])
        return table

    def _text(self, asked: PageQuery) -> str:
        project = self._project
        query = find_query(project, asked.query, files=False)
        if query.file.is_relative_to(user_folder()):
            raise WikigraphError(
                f"The query '{query.name}' is in your own config folder. Copy it to .wiki/queries/explore/."
            )
        try:
            sparql.vet(query.text, str(query.file), prefixes=project.prefixes)
        except sparql.ServiceRefused as error:
            raise WikigraphError("SERVICE would use the network, which a page may not.") from error
        text = bind_query(project, query, dict(asked.values), lambda: self._compilation, self._today)
        if sparql.form_of(text) != "SELECT":
            raise WikigraphError("Only a SELECT gives a table.")
        if changing := _UNREPEATABLE.intersection(sparql.keywords(text)):
            raise WikigraphError(
                f"{min(changing)}() would change the table at every run. Leave it out. The date is ?today."
            )
        if is_about_history(text):
            raise WikigraphError("A table cannot show the history, which committing the table would change.")
        return text
