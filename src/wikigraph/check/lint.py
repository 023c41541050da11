"""Running lint rules, and turning their rows into findings."""

import threading
from collections.abc import Callable, Sequence
from datetime import date
from typing import cast

from wikigraph.base import sparql
from wikigraph.base.errors import WikigraphError, error_in
from wikigraph.base.rdf import RDF, Term, text_of
from wikigraph.base.text import shorten
from wikigraph.check.finding import SEVERITIES, Hit, Severity, in_order, milder
from wikigraph.check.helper_facts import helper_quads
from wikigraph.check.place import Places
from wikigraph.check.rules import PLACEHOLDER, Rule
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display
from wikigraph.graph.history import history_for
from wikigraph.graph.literals import date_literal
from wikigraph.policy.layers import is_built_in
from wikigraph.policy.project import Project
from wikigraph.query import store
from wikigraph.query.answer import Row

_LONGEST_VALUE = 300


class LintRun:
    """Starts the queries on another thread. Oxigraph needs no GIL, so SHACL can run at the same time."""

    def __init__(
        self,
        compilation: Compilation,
        rules: Sequence[Rule],
        today: date,
    ) -> None:
        self._compilation, self._rules = compilation, rules
        self._bindings = {rule.name: _bindings(rule, today) for rule in rules}
        self._queries = {
            rule.name: _query(compilation.project, rule, self._bindings[rule.name]) for rule in rules
        }
        named = {term for query in self._queries.values() for term in sparql.named_iris(query)}
        if all(is_built_in(rule.file) for rule in rules):
            texts = list(store.graph_text(compilation, named | {RDF.type} | self._project_terms()))
        else:
            texts = list(store.graph_text(compilation))
        texts += history_for(compilation, "\n".join(self._queries.values())).ntriples()
        texts += helper_quads(compilation, today, named)
        self._results: dict[str, bytes | Exception] = {}
        self._thread = threading.Thread(target=self._run, args=(texts,), daemon=True)
        self._thread.start()

    def _project_terms(self) -> set[Term]:
        """A built-in rule reads only the properties that it names, or that the project's axioms name."""
        triples = self._compilation.project.ontology.triples.items()
        return {term for triple, file in triples if file and not is_built_in(file) for term in triple}

    def _run(self, texts: list[bytes]) -> None:
        loaded = None
        for name, query in self._queries.items():
            try:
                if loaded is None:
                    loaded = store.load(texts)
                    texts.clear()
                self._results[name] = store.select_unparsed(loaded, query)
            except Exception as error:
                self._results[name] = error

    def hits(self, wanted: Callable[[Rule, str], bool]) -> dict[str, list[Hit]]:
        """By rule. `wanted` says whether a rule may report on a path."""
        self._thread.join()
        places, display = Places(self._compilation), Display(self._compilation)
        found = {}
        for rule in self._rules:
            result = self._results[rule.name]
            if isinstance(result, Exception):
                raise error_in(rule.file, None, f"the rule could not run: {result}")
            hits = []
            for row in store.parse_rows(result):
                if "page" not in row:
                    raise error_in(
                        rule.file, None, "the rule gave a row with no ?page. Bind it in every branch."
                    )
                path, line = places.of(row["page"], row.get("property"), row.get("value"), rule.file)
                if wanted(rule, path):
                    hits.append(_hit(rule, self._bindings[rule.name] | row, path, line, display))
            found[rule.name] = _once(rule, hits)
        return found


def _bindings(rule: Rule, today: date) -> Row:
    assert rule.query is not None
    wants_today = "today" not in rule.query.text or not sparql.sets_itself(rule.query.text, "today")
    return rule.parameters | ({"today": date_literal(today)} if wants_today else {})


def _query(project: Project, rule: Rule, bindings: Row) -> str:
    assert rule.query is not None
    try:
        text = sparql.with_prefixes(sparql.bind(rule.query.text, bindings), project.prefixes)
    except WikigraphError as error:
        raise error_in(rule.file, None, str(error)) from error
    sparql.keep_offline(text, str(rule.file), allow_service=project.allow_service)
    return text


def _hit(rule: Rule, row: Row, path: str, line: int, display: Display) -> Hit:
    assert rule.query is not None
    header, case = rule.query.header, "." + text_of(row.get("case", '""'))

    def fill(template: str) -> str:
        return PLACEHOLDER.sub(
            lambda name: shorten(display.name(row.get(name[1], '""')), _LONGEST_VALUE), template
        )

    if "line" in row and text_of(row["line"]).isdecimal():
        line = max(1, int(text_of(row["line"])[:9]))
    about = ["subject"] if "subject" in row else [name for name in ("property", "value") if name in row]
    once = header.get("once", "page").split()
    return Hit(
        rule.name,
        milder(rule.severity, cast(Severity, header.get("severity" + case, "error").lower())),
        path,
        line,
        fill(
            header.get("message" + case) or header.get("message") or f"This page breaks the rule {rule.name}."
        ),
        fill(header.get("help" + case) or header.get("help") or f"See `wikigraph rules {rule.name}`."),
        subject=" ".join(display.stable_name(row[name]) for name in about),
        wiki_wide="page" not in once,
        row=row,
    )


def _once(rule: Rule, hits: list[Hit]) -> list[Hit]:
    """Of the rows that agree on the rule's `once` variables, the gravest and then the first."""
    assert rule.query is not None
    names = rule.query.header.get("once", "").split()
    chosen: dict[object, Hit] = {}
    for hit in sorted(
        hits, key=lambda each: (SEVERITIES.index(each.severity), in_order(each), each.message, each.help)
    ):
        chosen.setdefault(tuple(map(hit.row.get, names)) if names else (in_order(hit), hit.message), hit)
    return list(chosen.values())
