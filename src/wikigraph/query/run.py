"""Running a query on the wiki itself."""

from collections.abc import Mapping
from datetime import date

import pyoxigraph as ox

from wikigraph.base import sparql
from wikigraph.base.errors import WikigraphError
from wikigraph.base.process import NotResident, is_resident
from wikigraph.base.rdf import RDF, Term
from wikigraph.graph.compilation import Compilation
from wikigraph.policy.layers import is_built_in
from wikigraph.query.answer import Answer, Table, answer_of, triples_of
from wikigraph.query.prepare import bind_query, find_query, vet_query
from wikigraph.query.store import Stores
from wikigraph.query.typos import notice_typos

# A daemon serves one client at a time, so it hands a slow query back to its client.
_DAEMON_SECONDS, _DAEMON_BYTES = 3.0, 64 * 2**20


def run_query(compilation: Compilation, given: str, values: Mapping[str, object], today: date) -> Answer:
    project = compilation.project
    query = find_query(project, given)
    vet_query(project, query)
    text = bind_query(project, query, values, lambda: compilation, today)
    sparql.keep_offline(text, str(query.file), allow_service=project.allow_service)
    named = sparql.named_iris(text) | {RDF.type} if query.header.get("scope") == "named" else None
    answer = _run(compilation, text, named)
    if not is_built_in(query.file) or (values and isinstance(answer, Table) and not answer.rows):
        notice_typos(project, text, lambda asked: _run(compilation, asked, None))
    if isinstance(answer, Table) and "ORDER" not in sparql.keywords(text):
        # The store's own order depends on the edits that it has seen.
        answer.rows.sort(key=lambda row: [row.get(column, "") for column in answer.columns])
    return answer


def _run(compilation: Compilation, text: str, predicates: set[Term] | None) -> Answer:
    if is_resident():
        from wikigraph.query.replica import QueryFault

        try:
            return run_limited(compilation, text, _DAEMON_SECONDS, _DAEMON_BYTES, predicates)
        except QueryFault as fault:
            raise NotResident from fault
    store = compilation.follower(Stores).local(text, predicates)
    try:
        return answer_of(store.query(text))
    except (SyntaxError, OSError, RuntimeError, ValueError) as error:
        raise WikigraphError(f"The query could not run: {error}") from error


def run_limited(
    compilation: Compilation, text: str, seconds: float, most_bytes: int, predicates: set[Term] | None = None
) -> Answer:
    """For a query that may run away. Raises QueryFault."""
    from wikigraph.query.replica import Job

    job = Job(
        text, compilation.project.prefixes, seconds, most_bytes, graph_type=ox.RdfFormat.N_TRIPLES.media_type
    )
    result = compilation.follower(Stores).replica(text, predicates).run(job)
    if sparql.form_of(text) in ("SELECT", "ASK"):
        return answer_of(ox.parse_query_results(result, ox.QueryResultsFormat.JSON))
    return triples_of(ox.parse(result, ox.RdfFormat.N_TRIPLES, lenient=True))
