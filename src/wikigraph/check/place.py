"""Where in the wiki a fact is written."""

from pathlib import Path
from urllib.parse import unquote

from wikigraph.base.rdf import WG, Term
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.iris import file_iri
from wikigraph.read.discover import relative_path


class Places:
    def __init__(self, compilation: Compilation) -> None:
        self._compilation, self._facts = compilation, compilation.facts
        self._paths = compilation.site.paths

    def _first_link(self, target: Term) -> tuple[str, int] | None:
        identities, lines = self._compilation.statements.identities, self._facts.stated[WG.linksTo]
        links = (
            (self._paths[each], lines[each, target])
            for each in self._compilation.index.subjects(WG.linksTo, target)
        )
        return min((each for each in links if not identities[each[0]].is_history), default=None)

    def _attachment(self, node: Term) -> str | None:
        start = file_iri(self._compilation.project.base, self._compilation.site.files.wiki_prefix)[:-1]
        return unquote(node[len(start) : -1]) if node.startswith(start) else None

    def of(self, node: Term, predicate: Term | None, value: Term | None, rule_file: Path) -> tuple[str, int]:
        """A page and line. What is no page is placed at the first link to it, else at itself or the rule."""
        if node not in self._paths:
            rule_path = relative_path(rule_file, self._compilation.project.wiki)
            return self._first_link(node) or (self._attachment(node) or rule_path, 1)
        values = [value] if value else self._compilation.index.objects(node, predicate) if predicate else ()
        lines = (self._facts.line(node, predicate or WG.linksTo, each) for each in values)
        return self._paths[node], min(filter(None, lines), default=1)
