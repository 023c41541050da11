"""The facts that pages state, each with its line."""

from collections.abc import Callable
from functools import cache

from wikigraph.base.rdf import DCTERMS, RDF, RDFS, WG, Term, literal
from wikigraph.base.text import fold_key, nfc
from wikigraph.graph.facts import Facts
from wikigraph.graph.identity import TYPE_KEY, Identity
from wikigraph.graph.site import Site
from wikigraph.graph.stating.frontmatter import FrontmatterFacts, field_of
from wikigraph.graph.stating.links import LinkFacts
from wikigraph.graph.stating.record import Statements
from wikigraph.graph.stating.sections import section_edges
from wikigraph.policy.vocabulary import ROLES
from wikigraph.read.page import Link, Page


def state_facts(site: Site, pages: dict[str, Page]) -> Statements:
    result = Statements()
    links = LinkFacts(site, result)

    @cache
    def sections(name: str, level: int) -> list[Term]:
        return list(map(literal, site.project.vocabulary.section_names(name, level)))

    for path, page in pages.items():
        links.turn_to(path)
        result.identities[path] = site.identify(path, page)
        _state_identity(result.facts, links.iri, path, result.identities[path])
        FrontmatterFacts(site, result, links, page).state()
        links.body(page)
        if result.identities[path].role == WG.Index and site.identifier.has_catalog_name(path):
            for mark in (each for each in page.marks if each.kind == "path"):
                links.implied([Link(mark.text, mark.line, "markdown")], WG.mentions)
        for link, edge in section_edges(page, site.project.vocabulary):
            links.also(link, edge)
        _state_outline(result.facts, links.iri, page, sections)
    return result


def _state_identity(facts: Facts, iri: Term, path: str, identity: Identity) -> None:
    facts.state(iri, RDF.type, WG.Page)
    facts.state(iri, RDF.type, identity.role)
    facts.state(iri, WG.path, literal(path))
    title = literal(identity.title)
    facts.state(iri, DCTERMS.title, title, identity.title_line)
    facts.state(iri, RDFS.label, title, identity.title_line)
    for kind, value in identity.types:
        if kind not in ROLES:
            facts.state(iri, RDF.type, kind, value.line)
        elif fold_key(value.key) == TYPE_KEY:  # A page has one role, so the word is kept apart.
            facts.state(iri, field_of(value), literal(value.text), value.line)


def _state_outline(facts: Facts, iri: Term, page: Page, sections: Callable[[str, int], list[Term]]) -> None:
    for heading in page.headings:
        for name in sections(heading.name, heading.level) if heading.filled else ():
            facts.state(iri, WG.section, name, heading.line)
    for mark in page.marks:
        if mark.kind == "tag":
            facts.state(iri, WG.tag, literal(nfc(mark.text)), mark.line)
