"""Running lint rules."""

from collections.abc import Callable, Sequence
from datetime import date
from itertools import chain

from wikigraph.base import sparql
from wikigraph.base.errors import WikigraphError, error_in
from wikigraph.base.rdf import RDF, Term
from wikigraph.check.finding import SEVERITIES, Hit, in_order
from wikigraph.check.helper_facts import helper_quads
from wikigraph.check.place import Places
from wikigraph.check.rules import Rule
from wikigraph.check.wording import Wording
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display
from wikigraph.graph.history import history_for
from wikigraph.graph.literals import date_literal
from wikigraph.policy.layers import is_built_in
from wikigraph.policy.project import Project
from wikigraph.query.answer import Row
from wikigraph.query.store import BackgroundStore, graph_text


class LintRun:
    """The queries start at once and run in the background, so that SHACL can run at the same time."""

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
        is_narrow = all(is_built_in(rule.file) for rule in rules)
        texts = chain(
            graph_text(compilation, named | {RDF.type} | self._project_terms() if is_narrow else None),
            history_for(compilation, "\n".join(self._queries.values())).ntriples(),
            helper_quads(compilation, today, named),
        )
        self._store = BackgroundStore()
        self._store.fill_and_ask(texts, list(self._queries.values()))

    def _project_terms(self) -> set[Term]:
        """A built-in rule reads only the properties that it names, or that the project's axioms name."""
        triples = self._compilation.project.ontology.triples.items()
        return {term for triple, file in triples if file and not is_built_in(file) for term in triple}

    def hits(self, wanted: Callable[[Rule, str], bool]) -> dict[str, list[Hit]]:
        """By rule. `wanted` says whether a rule may report on a path."""
        places, display = Places(self._compilation), Display(self._compilation)
        found = {}
        for rule in self._rules:
            wording, hits = Wording(rule, self._bindings[rule.name], display), []
            for row in self._rows(rule):
                path, line = places.of(row["page"], row.get("property"), row.get("value"), rule.file)
                if wanted(rule, path):
                    hits.append(wording.hit(row, path, line))
            found[rule.name] = _once(rule, hits)
        return found

    def _rows(self, rule: Rule) -> list[Row]:
        try:
            rows = self._store.next_rows()
        except (SyntaxError, OSError, RuntimeError, ValueError) as error:
            raise error_in(rule.file, None, f"the rule could not run: {error}") from error
        if not all("page" in row for row in rows):
            raise error_in(rule.file, None, "the rule gave a row with no ?page. Bind it in every branch.")
        return rows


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
