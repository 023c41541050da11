"""Where in the wiki a fact is written."""

from functools import cached_property
from pathlib import Path

from wikigraph.base.rdf import WG, Term
from wikigraph.graph.compilation import Compilation
from wikigraph.read.discover import relative_path


class Places:
    def __init__(self, compilation: Compilation) -> None:
        self._compilation, self._facts = compilation, compilation.facts
        self._paths = compilation.site.paths
        self._first_values: dict[Term, dict[Term, Term]] = {}

    @cached_property
    def _first_links(self) -> dict[Term, tuple[str, int]]:
        identities = self._compilation.statements.identities
        links = reversed(self._facts.stated[WG.linksTo].items())
        return {
            o: (self._paths[s], line) for (s, o), line in links if not identities[self._paths[s]].is_history
        }

    def of(self, node: Term, predicate: Term | None, value: Term | None, rule_file: Path) -> tuple[str, int]:
        """A page and line. What is no page is placed at the first link to it, else at the rule itself."""
        if node not in self._paths:
            rule_path = relative_path(rule_file, self._compilation.project.wiki)
            return self._first_links.get(node, (rule_path, 1))
        if predicate and not value:
            if predicate not in self._first_values:
                self._first_values[predicate] = dict(reversed(self._facts.pairs(predicate)))
            value = self._first_values[predicate].get(node)
        line = self._facts.line(node, predicate or WG.linksTo, value) if value else None
        return self._paths[node], line or 1
