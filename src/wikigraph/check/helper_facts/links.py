"""Helper facts about links: how each was written, and how it resolved."""

import re
from urllib.parse import unquote

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import FIELD, RDF, WG, XSD, Pair, Term, is_iri, literal, text_of
from wikigraph.base.text import letters
from wikigraph.check.helper_facts.source import MOST_NAMED, Source, Triples, X
from wikigraph.read.discover import without_suffix
from wikigraph.read.page import Page

_WEB_ADDRESS = lazy_pattern(r"(?:https?://(?:www\.)?|(?=doi:))([^#]*?)/?(?:#.*)?", re.IGNORECASE)
_BROWSER_ANCHOR = lazy_pattern(r"top|L\d+(?:-L\d+)?|:~:.*|/.*")


def dead_links(source: Source) -> Triples:
    for note in source.notes("dead"):
        if note.found and not source.identities[note.page].is_history:
            near = source.page_names.sentence(note.found.path) if note.property != WG.crossWikiLink else ""
            terms = (X.target, note.target), (X.property, note.property)
            yield from source.place(
                X.DeadLink, note.page, note.line, *terms, key=note.key, written=note.written, suggestion=near
            )


def doubtful_links(source: Source) -> Triples:
    for note in source.notes("unlinked"):
        near = source.page_names.sentence(without_suffix(note.written))
        yield from source.place(
            X.UnlinkedValue, note.page, note.line, key=note.key, written=note.written, suggestion=near
        )
    for note in source.notes("loose"):
        yield from source.place(
            X.LooseLink, note.page, note.line, (X.target, note.target), written=note.written
        )
    for note in source.notes("ambiguous"):
        tied = note.found.tied if note.found else ()
        clash = " or ".join(tied[:MOST_NAMED]) + (" or others" if len(tied) > MOST_NAMED else "")
        yield from source.place(X.AmbiguousLink, note.page, note.line, written=note.written, clash=clash)


def _anchor(path: str, name: str) -> Term:
    return X[f"anchor/{path}/{letters(name)}"]


def anchors(source: Source) -> Triples:
    targets: dict[str, Page] = {}
    for note in source.notes("anchored"):
        assert note.found is not None
        path, anchor = note.found.path, note.found.anchor
        page = source.pages.get(path)
        if page is None or page.is_unreadable or _BROWSER_ANCHOR.fullmatch(anchor):
            continue
        targets[path] = page
        # Obsidian nests headings with #, and GitHub numbers a repeated one.
        readings = {anchor, anchor.rpartition("#")[2], re.sub(r"-\d{1,3}\Z", "", anchor)}
        terms = [(X.target, note.target), *((X.anchor, _anchor(path, each)) for each in sorted(readings))]
        yield from source.place(X.AnchoredLink, note.page, note.line, *terms, written=anchor)
    for path, page in targets.items():
        names = [each.text for each in page.headings] + [
            each.text for each in page.marks if each.kind == "anchor"
        ]
        yield from ((_anchor(path, name), RDF.type, X.Anchor) for name in names)


def backlinks(source: Source) -> Triples:
    """Which kinds of page link to each page. Logs and lint reports do not count."""
    iris = source.site.iris
    roles = {iris[path]: each.role for path, each in source.identities.items() if not each.is_history}
    catalogs = {iris[path] for path in source.compilation.catalogs}
    for links in (source.facts.stated[WG.linksTo], _tied_links(source, roles, catalogs)):
        # Not a set, whose order would differ from run to run.
        linked = {(target, roles[page]): None for page, target in links if page != target and page in roles}
        yield from ((target, X.linkedFromRole, role) for target, role in linked)
        yield from ((target, X.listedIn, page) for page, target in links if page in catalogs)
    yield from ((catalog, RDF.type, X.Catalog) for catalog in sorted(catalogs))


def _tied_links(source: Source, roles: dict[Term, Term], catalogs: set[Term]) -> list[Pair]:
    """A tied link counts for every page that it may mean. One link of each kind is enough for a tie."""
    iris = source.site.iris
    ties: dict[object, tuple[Term, tuple[str, ...]]] = {}
    for note in source.notes("ambiguous"):
        page, tied = iris[note.page], note.found.tied if note.found else ()
        ties[roles.get(page), page in catalogs, tied[:MOST_NAMED], len(tied)] = page, tied
    return [(page, iris[path]) for page, tied in ties.values() for path in tied]


def web_links(source: Source) -> Triples:
    """Links to the web and `url` keys, each with an address that the usual variants of a URL share."""
    base = source.project.base
    for predicate in (WG.linksTo, FIELD.url):
        for page, target in source.facts.stated.get(predicate, ()):
            if target in source.site.paths or target.startswith(base + ".", 1):
                continue
            if address := _WEB_ADDRESS.fullmatch(text_of(target).strip()):
                terms = (X.target, target), (X.isLink, literal(str(is_iri(target)).lower(), XSD.boolean))
                yield from source.place(
                    X.WebLink, source.site.paths[page], 1, *terms, address=unquote(address[1])
                )
