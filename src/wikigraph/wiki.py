"""The Python API."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from wikigraph.base.feedback import Feedback
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.workspace import Workspace
from wikigraph.policy.project import Project

if TYPE_CHECKING:
    import networkx
    import rdflib

    from wikigraph.check.finding import Finding
    from wikigraph.query.python_rows import Rows
    from wikigraph.retrieval.context import Context, Depth
    from wikigraph.retrieval.search import Match
    from wikigraph.retrieval.search_index import SearchIndex

P = ParamSpec("P")
T = TypeVar("T")


def _in_turn(method: Callable[Concatenate["Wiki", P], T]) -> Callable[Concatenate["Wiki", P], T]:
    """Threads may share a Wiki, but not its workspace."""

    @wraps(method)
    def locked(wiki: "Wiki", /, *arguments: P.args, **options: P.kwargs) -> T:
        with wiki._lock:
            return method(wiki, *arguments, **options)

    return locked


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
        self._workspace, self._lock = Workspace(self._path, base=base, cache=cache), threading.RLock()

    def __getstate__(self) -> tuple[Path, str | None, bool]:
        """A copy compiles for itself."""
        return self._path, self._base, self._cache

    def __setstate__(self, state: tuple[Path, str | None, bool]) -> None:
        Wiki.__init__(self, state[0], base=state[1], cache=state[2])

    def __repr__(self) -> str:
        return f"Wiki({str(self._path)!r})"

    @property
    def path(self) -> Path:
        """The folder that holds the pages."""
        return self._path

    def _compile(self, *, infer: bool = True) -> Compilation:
        compilation = self._workspace.compile(Feedback())
        return compilation if infer else Compilation(compilation.site, reasoner="none")

    @_in_turn
    def to_rdflib(self, *, infer: bool = True) -> "rdflib.Graph":
        """The triples that `wikigraph build` writes, the ontology among them."""
        from wikigraph.base.rdflib_terms import to_graph
        from wikigraph.export.dataset import Dataset

        dataset = Dataset(self._compile(infer=infer))
        return to_graph(dataset.triples(), dataset.prefixes)

    @_in_turn
    def to_networkx(self, *, infer: bool = True) -> "networkx.MultiDiGraph[str]":
        """Pages and what they link to, by IRI, with one edge for each typed edge and mention."""
        from wikigraph.export.network import to_networkx

        return to_networkx(self._compile(infer=infer))

    @_in_turn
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
        from wikigraph.query.python_rows import Rows
        from wikigraph.query.run import run_query

        compilation = self._compile()
        answer = run_query(compilation, os.fspath(query), params or {}, today or date.today())
        if isinstance(answer, list):
            from wikigraph.base.rdflib_terms import to_graph

            return to_graph(answer, compilation.project.prefixes)
        if isinstance(answer, Table):
            return Rows(answer, text_of if iris else Display(compilation).name)
        return answer

    @_in_turn
    def check(
        self, *, select: Iterable[str] = (), ignore: Iterable[str] = (), today: date | None = None
    ) -> "list[Finding]":
        """The findings of `wikigraph check`, in the order of their paths and lines."""
        from wikigraph.check.run import Check

        compilation = self._compile()
        run = Check(compilation, today=today or date.today(), select=_names(select), ignore=_names(ignore))
        return [hit.finding() for hit in run.hits]

    @_in_turn
    def metrics(self, *, today: date | None = None) -> dict[str, Any]:
        """What `wikigraph metrics --format json` prints."""
        from wikigraph.insight.metrics import metrics

        return metrics(self._compile(), today or date.today())

    def _search_index(self) -> "SearchIndex":
        from wikigraph.retrieval.search_index import SearchIndex

        return SearchIndex.of(self._compile())

    @_in_turn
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

    @_in_turn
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

    @_in_turn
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
        from wikigraph.query.python_rows import Rows

        compilation = self._compile()
        table = list_pages(compilation, Listing.of(type, tag, where, columns, sort, limit))
        name = Display(compilation).name
        return Rows(table.joined(name), name, table.records(name))


def _names(given: Iterable[str]) -> list[str]:
    """One rule's name may stand alone."""
    return [given] if isinstance(given, str) else list(given)
