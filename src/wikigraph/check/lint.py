"""Running lint rules."""

from collections.abc import Callable, Sequence
from datetime import date

from wikigraph.base import sparql
from wikigraph.base.errors import WikigraphError, error_in
from wikigraph.check.finding import SEVERITIES, Hit, in_order
from wikigraph.check.lint_rows import LintRows
from wikigraph.check.place import Places
from wikigraph.check.rules import Rule
from wikigraph.check.wording import Wording
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display
from wikigraph.graph.literals import date_literal
from wikigraph.policy.layers import is_built_in
from wikigraph.policy.project import Project
from wikigraph.query.answer import Row


class LintRun:
    """The rules start at once, in the background."""

    def __init__(self, compilation: Compilation, rules: Sequence[Rule], today: date) -> None:
        self._compilation, self._rules = compilation, rules
        self._bindings = {rule.name: _bindings(compilation.project, rule, today) for rule in rules}
        self._answers: dict[str, LintRows] = {}
        # In two stores, since a project's rule could see what was loaded for another, and be seen by it.
        for are_built_in in (True, False):
            queries = {
                rule.name: _query(compilation.project, rule, self._bindings[rule.name])
                for rule in rules
                if is_built_in(rule.file) == are_built_in
            }
            if queries:
                rows = LintRows(compilation, queries, today, are_built_in=are_built_in)
                self._answers |= dict.fromkeys(queries, rows)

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
            rows = self._answers[rule.name].take(rule.name)
        except (SyntaxError, OSError, RuntimeError, ValueError) as error:
            raise error_in(rule.file, None, f"the rule could not run: {error}") from error
        if not all("page" in row for row in rows):
            raise error_in(rule.file, None, "the rule gave a row with no ?page. Bind it in every branch.")
        return rows


def _bindings(project: Project, rule: Rule, today: date) -> Row:
    assert rule.query is not None
    wants_today = "today" not in rule.query.text or not sparql.sets_itself(rule.query.text, "today")
    given = project.vocabulary.given(rule.query.header.get("given", ""))
    return rule.parameters | given | ({"today": date_literal(today)} if wants_today else {})


def _query(project: Project, rule: Rule, bindings: Row) -> str:
    assert rule.query is not None
    try:
        bound = sparql.with_terms_joined(sparql.bind(rule.query.text, bindings))
        text = sparql.with_prefixes(bound, project.prefixes)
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
