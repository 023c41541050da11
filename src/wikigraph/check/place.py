"""Where in the wiki a fact is written, and which text a finding is about."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from wikigraph.base.rdf import WG, Term, text_of
from wikigraph.check.finding import Hit
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.iris import file_iri, missing_iri
from wikigraph.graph.resolve import Resolution
from wikigraph.graph.site import Site
from wikigraph.read.discover import relative_path
from wikigraph.read.page import Link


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


def span_of(site: Site, hit: Hit, line: str, line_start: int) -> tuple[int, int]:
    """The link, value or words that a finding is about, or else all of its line, whose text is `line`."""
    written, data = text_of(hit.row.get("written", '""')).encode(), line.encode()
    for start, end in _named_spans(site, hit):
        if end:
            return start, end
    at = data.find(written) if written else -1
    start, end = (at, at + len(written)) if at >= 0 else (len(data) - len(data.lstrip()), len(data.rstrip()))
    return line_start + min(start, end), line_start + end


def _named_spans(site: Site, hit: Hit) -> Iterator[tuple[int, int]]:
    page, term = site.pages[hit.path], hit.row.get("value") or hit.row.get("subject", "")
    values = [each for each in (*page.values, *page.record) if each.line == hit.line]
    links = [
        (link, site.flavor_of_keys) for each in page.values for link in each.links if link.line == hit.line
    ]
    links += [(link, site.flavor) for link in page.links if link.line == hit.line]
    if written := text_of(hit.row.get("written", '""')).strip():
        yield from ((link.start, link.end) for link, _ in links if link.target == written)
        yield from ((link.start, link.end) for link, _ in links if _has_anchor(link, written))
        yield from ((each.start, each.end) for each in values if each.text.strip() == written)
    elif term:
        for link, flavor in links:
            if term_of(site, site.follow(link, hit.path, flavor).found) == term:
                yield link.start, link.end
        for each in values:
            named = term_of(site, site.resolver.bare(each.text, hit.path, files_first=False))
            if named == term or each.text.strip() == text_of(term):
                yield each.start, each.end


def term_of(site: Site, found: Resolution) -> Term:
    """What a link leads to, as the graph names it. Empty for a URL."""
    others = {"missing": missing_iri, "file": file_iri}.get(found.kind)
    return others(site.project.base, found.path) if others else site.iris.get(found.path, "")


def _has_anchor(link: Link, anchor: str) -> bool:
    return link.target.endswith(anchor if anchor.startswith("^") else "#" + anchor)
