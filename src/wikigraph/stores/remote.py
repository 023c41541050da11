"""Running a query on a triple store, over one wiki or several."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import cache, cached_property

from wikigraph.base import sparql
from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import PREFIXES, Term, is_iri, literal, text_of
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import vocabulary_name
from wikigraph.history.prov import is_about_history
from wikigraph.policy.project import Project
from wikigraph.query.answer import Answer, Row
from wikigraph.query.prepare import bind_query, find_query, vet_query
from wikigraph.query.typos import notice_typos
from wikigraph.read.links import is_url
from wikigraph.stores.client import CutShort, StoreClient
from wikigraph.stores.directory import Directory, Stored
from wikigraph.stores.endpoints import checked_url, shown_url
from wikigraph.stores.graphs import configured_graphs, graph_named, own_graph

# Every pushed graph holds the ontology, so one look in an index finds them all.
_WIKIS = "SELECT DISTINCT ?graph WHERE { GRAPH ?graph { wg:Page a owl:Class } }"
_NODES = """SELECT DISTINCT ?node ?path ?label WHERE {
  { ?node wg:path ?path ; rdfs:label ?label }
  UNION { ?node a wg:MissingPage ; rdfs:label ?label }
  UNION { ?node wg:filePath ?label }
  FILTER (STRSTARTS(CONCAT("x", MD5(STR(?node))), ?share))
}"""
_DEEPEST_SPLIT = 4


class RemoteWikis:
    def __init__(self, project: Project, client: StoreClient, endpoint: str, graphs: Sequence[str]) -> None:
        self._project, self._client, self._url = project, client, checked_url(endpoint)
        self._given = list(dict.fromkeys(graph_named(project, each) for each in graphs))

    def run(self, given: str, values: Mapping[str, str], today: date) -> Answer:
        project = self._project
        query = find_query(project, given)
        vet_query(project, query)
        defaults = {name: value for name, value in query.parameters.items() if value is not None}
        chosen = defaults | {name.lstrip("?$"): value for name, value in values.items()}
        found = {name: self._with_page_found(name, value) for name, value in chosen.items()}
        text = bind_query(project, query, found, cache(lambda: Compilation(project, reasoner="none")), today)
        if is_about_history(text):
            project.feedback.notice("This query asks about the wiki's history, which `push` does not send.")
        keywords = sparql.keywords(text)
        if "FROM" in keywords and not self._given:  # The query chooses its own graphs.
            return self._client.query(self._url, text)
        if "GRAPH" not in keywords:
            notice_typos(project, text, lambda asked: self._client.query(self._url, asked, self._graphs))
        named = (self._given or self._wikis) if "GRAPH" in keywords else []
        return self._client.query(self._url, text, self._graphs, named)

    def name(self, term: Term) -> str:
        if not is_iri(term):
            return text_of(term)
        if term.startswith(tuple(PREFIXES.values()), 1):  # No need to fetch the pages for this.
            return vocabulary_name(self._project, term)
        return self._directory.names.get(term) or vocabulary_name(self._project, term)

    def _with_page_found(self, name: str, value: str) -> str:
        text = value.strip()
        is_link = text.startswith("[[") and text.endswith("]]")
        is_name = name == "page" and not is_url(text) and not (text.startswith("<") and text.endswith(">"))
        return self._directory.find(text) if is_link or is_name else value

    @cached_property
    def _wikis(self) -> list[str]:
        graphs = (text_of(row["graph"]) for row in self._client.select(self._url, _WIKIS))
        return sorted(graph for graph in graphs if ".staging/" not in graph)

    @cached_property
    def _graphs(self) -> list[str]:
        """Those given, else this wiki's, else every wiki's. With none, the store's default graph."""
        notice, own = self._project.feedback.notice, own_graph(self._project)
        for graph in self._given:
            if graph not in self._wikis and not self._has_triples([graph]):
                held = f" It has these wikis: {', '.join(self._wikis)}." if self._wikis else ""
                raise WikigraphError(f"The store has no graph <{graph}>.{held} Push it, or correct --graph.")
        if self._given or own in self._wikis:
            return self._given or [own or ""]
        if self._wikis and (own or len(self._wikis) > 1):
            absent = f"The store has no graph <{own}>. " if own else ""
            notice(f"{absent}Querying {', '.join(self._wikis)}. Choose with --graph.")
        elif not self._wikis and not self._has_triples([], "?s wg:path ?o"):
            notice(f"{shown_url(self._url)} holds no wiki. `wikigraph push` puts one there.")
        return self._wikis

    def _has_triples(self, graphs: list[str], pattern: str = "?s ?p ?o") -> bool:
        return bool(self._client.select(self._url, f"SELECT ?s WHERE {{ {pattern} }} LIMIT 1", graphs))

    @cached_property
    def _directory(self) -> Directory:
        nodes = (
            Stored(row["node"], text_of(row["path"]) if "path" in row else None, text_of(row["label"]))
            for row in self._nodes("")
        )
        return Directory(nodes, configured_graphs(self._project))

    def _nodes(self, share: str) -> list[Row]:
        """Those whose hash starts with `share`. A store that caps its answers is asked in smaller shares."""
        try:
            # The "x" is for Virtuoso, where no text starts with the empty string.
            text = sparql.bind(_NODES, {"share": literal("x" + share)})
            return self._client.select(self._url, text, self._graphs)
        except CutShort:
            if len(share) == _DEEPEST_SPLIT:
                raise
            return [row for digit in "0123456789abcdef" for row in self._nodes(share + digit)]
