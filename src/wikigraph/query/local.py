"""Running a query on the wiki itself, in this process."""

from collections.abc import Mapping
from datetime import date

import pyoxigraph as ox

from wikigraph.base import sparql
from wikigraph.base.errors import WikigraphError
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.history import history_for
from wikigraph.query import store
from wikigraph.query.answer import Answer, Table, answer_of
from wikigraph.query.database import store_folder
from wikigraph.query.prepare import bind_query, find_query, vet_query
from wikigraph.query.typos import notice_typos


def run_query(compilation: Compilation, given: str, values: Mapping[str, object], today: date) -> Answer:
    project = compilation.project
    query = find_query(project, given)
    vet_query(project, query)
    text = bind_query(project, query, values, lambda: compilation.site, today)
    sparql.keep_offline(text, str(query.file), allow_service=project.allow_service)
    if project.cache.enabled:
        loaded = ox.Store.read_only(str(store_folder(compilation, text)))
    else:
        loaded = store.load([*store.graph_text(compilation), *history_for(compilation, text).ntriples()])
    try:
        answer = answer_of(loaded.query(text))
    except (SyntaxError, OSError, RuntimeError, ValueError) as error:
        raise WikigraphError(f"The query could not run: {error}") from error
    if not (answer.rows if isinstance(answer, Table) else answer):
        notice_typos(project, text)
    return answer
