"""From what a user asked for to SPARQL that any store can run."""

import re
from collections.abc import Callable, Mapping
from datetime import date
from pathlib import Path

from wikigraph.base import sparql
from wikigraph.base.errors import WikigraphError, did_you_mean
from wikigraph.base.rdf import Term, is_literal, text_of
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.literals import date_literal
from wikigraph.policy import layers
from wikigraph.policy.project import Project
from wikigraph.policy.query_file import QueryFile, load_query_file, parse_query_file
from wikigraph.query.parameters import parameter_term

_TEXT = Path("query")


def find_query(project: Project, given: str, *, files: bool = True) -> QueryFile:
    """A query's name, a `.rq` file unless `files` is off, or SPARQL text."""
    named = project.files(layers.EXPLORE)
    if given in named:
        return project.query_file(named[given])
    if files and given.lower().endswith((".rq", ".sparql")) and "{" not in given:
        return load_query_file(Path(given))
    if not re.search(r"[\s{]", given):
        raise WikigraphError(f"There is no query named '{given}'.{did_you_mean(given, named)}")
    return parse_query_file(given.encode(errors="replace").decode(), _TEXT)


def vet_query(project: Project, query: QueryFile) -> None:
    sparql.vet(query.text, str(query.file), allow_service=project.allow_service, prefixes=project.prefixes)


def bind_query(
    project: Project,
    query: QueryFile,
    values: Mapping[str, object],
    compiled: Callable[[], Compilation],
    today: date,
) -> str:
    """The text with its parameters bound and its prefixes declared. `compiled` is only for finding pages."""
    variables = sparql.variables(query.text)
    given = {name.lstrip("?$"): value for name, value in values.items()}
    if unknown := sorted(given.keys() - variables):
        hint = did_you_mean(unknown[0], query.parameters or variables)
        raise WikigraphError(f"The query has no variable ?{unknown[0]}.{hint}")
    bindings = project.vocabulary.given(query.header.get("given", ""))
    for name, value in (query.parameters | given).items():
        if value is None:
            raise WikigraphError(f"The query '{query.name}' needs the parameter '{name}': --param {name}=...")
        bindings[name] = parameter_term(name, value, project, compiled)
    if "today" in variables and not sparql.sets_itself(query.text, "today"):
        bindings.setdefault("today", date_literal(today))
    for name in given:
        if is_literal(bindings[name]):
            _vet_literal(project, query, name, bindings[name])
    text = sparql.with_terms_joined(sparql.bind(query.text, bindings))
    return sparql.with_prefixes(text, project.prefixes)


def _vet_literal(project: Project, query: QueryFile, name: str, term: Term) -> None:
    """The query was valid, so a fault after binding is a literal in the place of a property or a graph."""
    bound = sparql.bind(query.text, {name: term})
    try:
        sparql.vet(bound, str(query.file), allow_service=True, prefixes=project.prefixes)
    except WikigraphError as error:
        raise WikigraphError(
            f"The query needs an IRI for ?{name}, and '{text_of(term)}' is a plain value. "
            "Write the whole IRI between < and >."
        ) from error
