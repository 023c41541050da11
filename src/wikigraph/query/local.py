"""Running a query on the wiki itself, in this process."""

from collections.abc import Mapping
from datetime import date

import pyoxigraph as ox

from wikigraph.base import sparql
from wikigraph.base.errors import WikigraphError
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.history import HISTORY_TERMS, history_of
from wikigraph.query import store
from wikigraph.query.answer import Answer, answer_of
from wikigraph.query.prepare import bind_query, find_query, vet_query


def run_query(compilation: Compilation, given: str, values: Mapping[str, object], today: date) -> Answer:
    project = compilation.project
    query = find_query(project, given)
    vet_query(project, query)
    text = bind_query(project, query, values, lambda: compilation.site, today)
    if sparql.named_iris(text) & HISTORY_TERMS:
        loaded = store.load([*store.graph_text(compilation), *history_of(compilation).ntriples()])
    elif project.cache.enabled:
        loaded = ox.Store.read_only(str(store.store_folder(compilation)))
    else:
        loaded = store.load(store.graph_text(compilation))
    try:
        return answer_of(loaded.query(text))
    except (SyntaxError, OSError, RuntimeError, ValueError) as error:
        raise WikigraphError(f"The query could not run: {error}") from error
