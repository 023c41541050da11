"""The Python API."""

import os
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wikigraph.graph.compilation import Compilation
from wikigraph.policy.notices import notice_policy
from wikigraph.policy.project import Project

if TYPE_CHECKING:
    import networkx
    import rdflib

    from wikigraph.check.finding import Finding
    from wikigraph.query.rows import Rows
    from wikigraph.retrieval.context import Context, Depth
    from wikigraph.retrieval.search import Match
    from wikigraph.retrieval.search_index import SearchIndex


class Wiki:
    """A folder of markdown pages. Each call sees the files as they are then, and none changes them.

    Without `path`, the wiki is found as the command line finds it. Every method raises WikigraphError
    if it cannot run. Notices go to the logger `wikigraph`.
    """

    def __init__(
        self, path: str | os.PathLike[str] | None = None, *, base: str | None = None, cache: bool = True
    ) -> None:
        self._path = Project(None if path is None else Path(path).expanduser(), base=base).wiki
        self._base, self._cache = base, cache
        self._index: SearchIndex | None = None

    def __repr__(self) -> str:
        return f"Wiki({str(self._path)!r})"

    @property
    def path(self) -> Path:
        """The folder that holds the pages."""
        return self._path

    def _project(self) -> Project:
        project = Project(self._path, base=self._base, cache=self._cache)
        notice_policy(project)
        return project

    def to_rdflib(self, *, infer: bool = True) -> "rdflib.Graph":
        """The triples that `wikigraph build` writes, the ontology among them."""
        from wikigraph.base.rdflib_terms import to_graph
        from wikigraph.export.dataset import Dataset

        dataset = Dataset(Compilation(self._project(), reasoner="auto" if infer else "none"))
        return to_graph(dataset.triples(), dataset.prefixes)

    def to_networkx(self, *, infer: bool = True) -> "networkx.MultiDiGraph[str]":
        """Pages and what they link to, by IRI, with one edge for each typed edge and mention."""
        from wikigraph.export.network import to_networkx

        return to_networkx(Compilation(self._project(), reasoner="auto" if infer else "none"))

    def query(
        self,
        query: str,
        params: Mapping[str, object] | None = None,
        *,
        iris: bool = False,
        today: date | None = None,
    ) -> Any:
        """Run a named query, a `.rq` file or SPARQL text.

        SELECT gives Rows, ASK a bool, and CONSTRUCT and DESCRIBE an rdflib.Graph. With `iris`, rows hold
        IRIs instead of names.
        """
        from wikigraph.base.rdf import text_of
        from wikigraph.graph.display import Display
        from wikigraph.query.answer import Table
        from wikigraph.query.local import run_query
        from wikigraph.query.rows import Rows

        compilation = Compilation(self._project())
        answer = run_query(compilation, os.fspath(query), params or {}, today or date.today())
        if isinstance(answer, list):
            from wikigraph.base.rdflib_terms import to_graph

            return to_graph(answer, compilation.project.prefixes)
        if isinstance(answer, Table):
            return Rows(answer, text_of if iris else Display(compilation).name)
        return answer

    def check(
        self, *, select: Iterable[str] = (), ignore: Iterable[str] = (), today: date | None = None
    ) -> "list[Finding]":
        """The findings of `wikigraph check`, in the order of their paths and lines."""
        from wikigraph.check.run import Check

        compilation = Compilation(self._project())
        run = Check(compilation, today=today or date.today(), select=_names(select), ignore=_names(ignore))
        return [hit.finding() for hit in run.hits]

    def metrics(self, *, today: date | None = None) -> dict[str, Any]:
        """What `wikigraph metrics --format json` prints."""
        from wikigraph.insight.metrics import metrics

        return metrics(Compilation(self._project()), today or date.today())

    def _search_index(self) -> "SearchIndex":
        from wikigraph.retrieval.search_index import up_to_date

        self._index = up_to_date(self._index, Compilation(self._project()))
        return self._index

    def context(
        self,
        question: str,
        *,
        depth: "Depth" = "standard",
        budget: int | None = None,
        type: str | Iterable[str] = (),
        tag: str | Iterable[str] = (),
        since: date | str | None = None,
    ) -> "Context":
        """The passages to read for a question. `budget` is in tokens, and overrides the depth's own."""
        from wikigraph.retrieval.context import context_for
        from wikigraph.retrieval.page_facts import Filter

        return context_for(self._search_index(), question, depth, budget, Filter.of(type, tag, since))

    def search(
        self,
        words: str,
        *,
        limit: int = 10,
        type: str | Iterable[str] = (),
        tag: str | Iterable[str] = (),
        since: date | str | None = None,
    ) -> "list[Match]":
        """The pages that fit the words, the best first, each with its best passage."""
        from wikigraph.retrieval.page_facts import Filter
        from wikigraph.retrieval.search import search

        return search(self._search_index(), words, limit, Filter.of(type, tag, since)).matches

    def list(
        self,
        *,
        type: str | Iterable[str] = (),
        tag: str | Iterable[str] = (),
        where: str | Iterable[str] = (),
        columns: str | Iterable[str] = (),
        sort: str | Iterable[str] = (),
        limit: int | None = None,
    ) -> "Rows":
        """The table of `wikigraph list`. Where a page has several values for a key, they are a list."""
        from wikigraph.graph.display import Display
        from wikigraph.query.listing import Listing, list_pages
        from wikigraph.query.rows import Rows

        compilation = Compilation(self._project())
        table = list_pages(compilation, Listing.of(type, tag, where, columns, sort, limit))
        name = Display(compilation).name
        return Rows(table.joined(name), name, table.records(name))


def _names(given: Iterable[str]) -> list[str]:
    """One rule's name may stand alone."""
    return [given] if isinstance(given, str) else list(given)
