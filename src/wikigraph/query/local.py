"""Running a query on the wiki itself, in this process."""

from collections.abc import Mapping
from datetime import date
from functools import cache

import pyoxigraph as ox

from wikigraph.base import sparql
from wikigraph.base.cache import digest
from wikigraph.base.errors import WikigraphError
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.history import history_for, is_about_history
from wikigraph.policy.layers import is_built_in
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
    # Other queries may read the time or the network. History lies outside the fingerprint.
    is_repeatable = project.cache.enabled and is_built_in(query.file) and not is_about_history(text)
    loaded = cache(lambda: _loaded(compilation, text))
    answer = _remembered(compilation, query.name, text) if is_repeatable else _run(loaded(), text)
    notice_typos(project, text, lambda asked: _run(loaded(), asked))
    return answer


def _remembered(compilation: Compilation, name: str, text: str) -> Answer:
    """A named query's last table is kept, since one like `hubs` has to visit every link."""
    cache, entry, key = compilation.project.cache, f"answer-{name}", digest(compilation.fingerprint, text)
    if known := cache.read(entry, key, Table):
        return known
    answer = _run(_loaded(compilation, text), text)
    if isinstance(answer, Table) and not compilation.site.library.changed_while_read:
        cache.write(entry, key, answer)
    return answer


def _loaded(compilation: Compilation, text: str) -> ox.Store:
    if compilation.project.cache.enabled:
        return ox.Store.read_only(str(store_folder(compilation, text)))
    return store.load([*store.graph_text(compilation), *history_for(compilation, text).ntriples()])


def _run(loaded: ox.Store, text: str) -> Answer:
    try:
        return answer_of(loaded.query(text))
    except (SyntaxError, OSError, RuntimeError, ValueError) as error:
        raise WikigraphError(f"The query could not run: {error}") from error
