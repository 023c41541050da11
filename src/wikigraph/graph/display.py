"""Terms as a wiki's authors would say them: names and keys, never IRIs."""

from typing import Literal
from urllib.parse import unquote

from wikigraph.base.rdf import FIELD, RDFS, TYPE, WG, Term, is_iri, prefixed, text_of
from wikigraph.graph.compilation import Compilation
from wikigraph.policy.project import Project

Kind = Literal["page", "missing", "file", "url"]


def vocabulary_name(project: Project, term: Term) -> str:
    """A key's or a type's spelling, else a prefixed name, else the IRI."""
    if term in project.vocabulary.spellings or term in WG or term in FIELD or term in TYPE:
        return project.vocabulary.spelling(term)
    return prefixed(term, project.prefixes)


class Display:
    def __init__(self, compilation: Compilation) -> None:
        self._compilation = compilation
        self._site, self._project = compilation.site, compilation.project

    def kind(self, term: Term) -> Kind:
        if term in self._site.paths:
            return "page"
        if term.startswith(self._project.base + ".missing/", 1):
            return "missing"
        return "file" if term.startswith(self._project.base + ".file/", 1) else "url"

    def name(self, term: Term) -> str:
        """A page's link name, a file's path, a key's or a type's spelling, a literal's text, or a URL."""
        if not is_iri(term):
            return text_of(term)
        kind = self.kind(term)
        if kind == "page":
            return self._site.link_name(self._site.paths[term])
        for label in self._compilation.index.objects(term, RDFS.label) if kind == "missing" else ():
            if (term, label) in self._compilation.facts.stated[RDFS.label]:
                return text_of(label)
        if kind != "url":
            return unquote(text_of(term)[len(self._project.base) :].partition("/")[2])
        return vocabulary_name(self._project, term)

    def edge_properties(self) -> list[Term]:
        """The properties in use that authors write between pages, without the standard ones they imply."""
        edges = {key.term for key in self._project.vocabulary.keys.values() if key.holds_links}
        return [
            p for p in self._compilation.facts.predicates() if p in edges or p == WG.mentions or p in FIELD
        ]

    def stable_name(self, term: Term) -> str:
        """Like `name`, but the same under any base, and whatever other pages come and go."""
        base = self._project.base
        return unquote(term[len(base) + 1 : -1]) if term.startswith("<" + base) else self.name(term)
