"""A lint rule's row as a finding."""

from functools import cache
from typing import NamedTuple, cast

from wikigraph.base.rdf import Term, text_of
from wikigraph.base.text import shorten
from wikigraph.check.finding import Hit, Severity, milder
from wikigraph.check.rules import PLACEHOLDER, Rule
from wikigraph.graph.display import Display
from wikigraph.query.answer import Row

_LONGEST_VALUE = 300
_NOTHING = '""'


class _Case(NamedTuple):
    severity: Severity
    # Text and variable names, in turn.
    message: list[str]
    help: list[str]


class Wording:
    def __init__(self, rule: Rule, bindings: Row, display: Display) -> None:
        assert rule.query is not None
        self._rule, self._header, self._bindings = rule, rule.query.header, bindings
        self._is_wiki_wide = "page" not in self._header.get("once", "page").split()
        self._case = cache(self._case_named)
        self._name = cache(lambda term: shorten(display.name(term), _LONGEST_VALUE))
        self._stable_name = cache(display.stable_name)

    def hit(self, row: Row, path: str, line: int) -> Hit:
        case = self._case(row.get("case", _NOTHING))
        terms = self._bindings | row
        if "line" in row and (number := text_of(row["line"])[:9]).isdecimal():
            line = max(1, int(number))
        about = [row["subject"]] if "subject" in row else filter(None, map(row.get, ("property", "value")))
        message, remedy = self._filled(case.message, terms), self._filled(case.help, terms)
        subject = " ".join(map(self._stable_name, about))
        return Hit(
            self._rule.name,
            case.severity,
            path,
            line,
            message,
            remedy,
            subject,
            self._is_wiki_wide,
            row=terms,
        )

    def _case_named(self, case: Term) -> _Case:
        def setting(key: str, default: str) -> str:
            return self._header.get(f"{key}.{text_of(case)}") or self._header.get(key) or default

        name, most = self._rule.name, self._header.get(f"severity.{text_of(case)}", "error").lower()
        return _Case(
            milder(self._rule.severity, cast(Severity, most)),
            PLACEHOLDER.split(setting("message", f"This page breaks the rule {name}.")),
            PLACEHOLDER.split(setting("help", f"See `wikigraph rules {name}`.")),
        )

    def _filled(self, template: list[str], terms: Row) -> str:
        parts = template.copy()
        parts[1::2] = [self._name(terms.get(name, _NOTHING)) for name in template[1::2]]
        return "".join(parts)
