"""Terms as a wiki's authors would say them: names and keys, never IRIs."""

from functools import cached_property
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

    @cached_property
    def _missing(self) -> dict[Term, str]:
        def labels() -> dict[Term, str]:
            facts = self._compilation.facts
            return {s: text_of(o) for s, o in facts.stated[RDFS.label] if s not in self._site.paths}

        if self._compilation.is_stated:
            return labels()
        return self._project.cache.remember("missing", self._compilation.fingerprint, dict[Term, str], labels)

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
        if kind == "missing" and term in self._missing:
            return self._missing[term]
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
