"""The edges that a page's links state, and notes on those that resolved oddly."""

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import FIELD, RDF, RDFS, WG, Term, literal
from wikigraph.base.text import fold_key, snake
from wikigraph.graph.iris import file_iri, missing_iri, url_iri
from wikigraph.graph.names import folder_of
from wikigraph.graph.resolve import Resolution
from wikigraph.graph.site import Site
from wikigraph.graph.statements import Note, Oddity, Statements
from wikigraph.read.links import is_url
from wikigraph.read.page import Link

_ON_GITHUB = lazy_pattern(
    r"(?:\.\.|/[\w.-]+/[\w.-]+)/(?:wiki/(?P<page>.+)|(?:issues|pulls?|blob|tree|raw|releases|commits?|actions)\b)"
)


class LinkFacts:
    """`turn_to` chooses the page that states them."""

    def __init__(self, site: Site, result: Statements) -> None:
        self._site, self._project, self._result = site, site.project, result
        self._state = result.facts.state
        self.path = self.iri = self._folder = ""
        self._labelled: set[Term] = set()
        # The pages behind untroubled links, by folder and target. Most links take this short cut.
        self._plain_by_folder: dict[str, dict[str, Term]] = {}
        self._plain: dict[str, Term] = {}

    def turn_to(self, path: str) -> None:
        self.path, self.iri, self._folder = path, self._site.iris[path], folder_of(path)
        self._plain = self._plain_by_folder.setdefault(self._folder, {})

    def body(self, links: tuple[Link, ...]) -> None:
        stated, plain, iri = self._result.facts.stated, self._plain, self.iri
        mentions, links_to = stated[WG.mentions], stated[WG.linksTo]
        for link in links:
            if target := plain.get(link.target):  # As `link` would do, in the compile's hottest loop.
                pair = (iri, target)
                mentions.setdefault(pair, link.line)
                links_to.setdefault(pair, link.line)
            else:
                self.link(link, WG.mentions, "")
            if link.key:
                key = self._project.vocabulary.keys.get(fold_key(link.key))
                self.link(link, key.term if key and key.is_edge else FIELD[snake(link.key)], link.key)

    def link(self, link: Link, predicate: Term, key: str) -> None:
        target = url_iri(link.target) if link.form == "url" else self._plain.get(link.target)
        if target:
            self.edge(predicate, target, link.line)
            return
        found = self._site.resolver.link(link.target, self._folder)
        if found.kind == "missing" and link.target[0] in "#^":
            here = Resolution("page", self.path, link.target.removeprefix("#"))
            self._note(Note("anchored", self.path, link.line, key, link.target, predicate, self.iri, here))
        elif found.kind == "missing" and self._has_text_first(link):
            self.link(Link(link.label, link.line, "url" if is_url(link.label) else "wiki"), predicate, key)
        elif (
            found.kind == "missing" and self._project.is_on_github and (site := _ON_GITHUB.match(link.target))
        ):
            if site["page"]:  # The rest of the repository is out of sight, and no fault.
                self.link(Link(site["page"], link.line, link.form), predicate, key)
        else:
            target = self.resolved(found, predicate, link.line, key, link.target)
            if found.kind == "page" and not (found.loose or found.tied or found.anchor):
                self._plain[link.target] = target

    def _has_text_first(self, link: Link) -> bool:
        """GitHub's wikis write [[text|Page]]."""
        if not self._project.is_on_github:
            return False
        return is_url(link.label) or self._site.resolver.link(link.label, self._folder).kind != "missing"

    def resolved(
        self, found: Resolution, predicate: Term, line: int, key: str, written: str, target: Term = ""
    ) -> Term:
        """State the edge and what its target is. `target` is for a missing page whose IRI is known."""
        oddities: dict[Oddity, object] = {}
        if found.kind == "page":
            target = self._site.iris[found.path]
            oddities = {"loose": found.loose, "ambiguous": found.tied, "anchored": found.anchor}
        elif found.kind == "file":
            target = file_iri(self._project.base, found.path)
            self._state(target, RDF.type, WG.File)
            self._state(target, WG.filePath, literal(found.path))
        else:
            target = target or missing_iri(self._project.base, found.path)
            oddities = {"dead": True}
            if target not in self._labelled:
                self._labelled.add(target)
                self._state(target, RDF.type, WG.MissingPage)
                self._state(target, RDFS.label, literal(found.path))
        self.edge(predicate, target, line)
        for oddity, holds in oddities.items():
            if holds:
                self._note(Note(oddity, self.path, line, key, written, predicate, target, found))
        return target

    def edge(self, predicate: Term, target: Term, line: int) -> None:
        self._state(self.iri, predicate, target, line)
        self._state(self.iri, WG.linksTo, target, line)

    def _note(self, note: Note) -> None:
        self._result.notes.append(note)
