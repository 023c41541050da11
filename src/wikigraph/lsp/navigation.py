"""From a place in a page to what it names: definition, references, hover and symbols."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types

from wikigraph.base.rdf import WG
from wikigraph.base.text import counted, fold_key, markdown_text, shorten
from wikigraph.check.place import term_of
from wikigraph.edit.references import follow, references_in
from wikigraph.graph.resolve import Resolution
from wikigraph.graph.site import Site
from wikigraph.insight.show import describe_path
from wikigraph.lsp.session import Document, Session
from wikigraph.read.anchors import Anchors
from wikigraph.read.page import Link, Page
from wikigraph.retrieval.passages import summary_of

TOP = types.Range(types.Position(0, 0), types.Position(0, 0))
_LONGEST_SUMMARY, _MOST_PER_EDGE = 400, 8


class Target(NamedTuple):
    found: Resolution
    link: Link


def _targets(site: Site, path: str, page: Page) -> Iterator[Target]:
    for reference in references_in(site, path, page):
        found, spelling, _ = follow(site, reference, path)
        if found.kind == "missing" and spelling.startswith(("#", "^")):
            found = Resolution("page", path, spelling.removeprefix("#"))
        yield Target(found, reference.link)


def target_at(session: Session, document: Document, position: types.Position) -> Target | None:
    """Of an image in a link, the image. A cursor just after a link counts as on it."""
    row, column = document.text.cursor(position)
    at = document.text.offset(row, column)
    around = [
        each
        for each in _targets(session.site, document.path, document.page)
        if (each.link.start <= at <= each.link.end if each.link.end else each.link.line == row + 1)
        or 0 < each.link.target_start <= at <= each.link.target_end
    ]
    return min(around, key=lambda each: (each.link.end == at, each.link.end - each.link.start), default=None)


def range_of(document: Document, link: Link) -> types.Range:
    return document.text.range(link.start, link.end) if link.end else document.text.line_range(link.line)


def definitions(session: Session, document: Document, position: types.Position) -> list[types.Location]:
    """More than one if the link could mean several pages."""
    if (target := target_at(session, document, position)) is None:
        return []
    site, found = session.site, target.found
    if found.kind == "file" and (file := site.files.on_disk(found.path)):
        return [types.Location(session.uri_of(file), TOP)]
    places = []
    for other in map(session.document, found.tied or [found.path]) if found.kind == "page" else ():
        line = found.anchor and Anchors(other.page).line_of(found.anchor)
        places.append(types.Location(other.uri, other.text.line_range(line) if line else TOP))
    return places


def references(session: Session, document: Document, position: types.Position) -> list[types.Location]:
    """The links to what the cursor is on: a link's target, a section's heading, or else the page."""
    site, compilation = session.site, session.compilation
    target = target_at(session, document, position)
    wanted = target.found if target and target.found.kind != "url" else Resolution("page", document.path)
    is_on_section = not target and any(
        each.line == position.line + 1 and each.level > 1 for each in document.page.headings
    )
    term = term_of(site, wanted)
    linking = {site.paths[each] for each in compilation.index.subjects(WG.linksTo, term)}
    anchors, places = Anchors(document.page), []
    for other in map(session.document, sorted(linking | {document.path})):
        ranges = [
            range_of(other, link)
            for found, link in _targets(site, other.path, other.page)
            if term_of(site, found) == term
            and (not is_on_section or (found.anchor and anchors.line_of(found.anchor) == position.line + 1))
        ]
        if (
            not ranges and not is_on_section and other.path in linking
        ):  # By what only its tool takes for a link.
            ranges = [
                other.text.line_range(compilation.facts.line(site.iris[other.path], WG.linksTo, term) or 1)
            ]
        places += [types.Location(other.uri, each) for each in ranges]
    return places


def hover(session: Session, document: Document, position: types.Position) -> types.Hover | None:
    target = target_at(session, document, position)
    if target and target.found.kind == "page":
        text, place = _about_page(session, target.found.path), range_of(document, target.link)
    else:
        text, place = _about_term(session, document, position), None
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text), place) if text else None


def _about_page(session: Session, path: str) -> str:
    page, others = describe_path(session.compilation, path), defaultdict(list)
    stated = {each.other for each in page.edges if each.direction == "out" and each.edge != "mentions"}
    for edge in page.edges:
        # An edge with an inverse is there both ways.
        if edge.edge != "mentions" and (edge.direction == "out" or edge.other not in stated):
            others[edge.edge if edge.direction == "out" else f"{edge.edge} of"].append(edge.other)
    lines = []
    for name, each in others.items():
        more = f" and {len(each) - _MOST_PER_EDGE:,} more" if each[_MOST_PER_EDGE:] else ""
        lines.append("- " + markdown_text(f"{name}: {', '.join(each[:_MOST_PER_EDGE])}{more}"))
    linking = len(session.compilation.index.subjects(WG.linksTo, session.site.iris[path]))
    facts = [*page.types, path, f"linked from {counted(linking, 'page')}"]
    parts = (
        f"**{markdown_text(page.title)}**",
        markdown_text(" · ".join(facts)),
        markdown_text(shorten(summary_of(session.compilation, path), _LONGEST_SUMMARY)),
        "\n".join(lines),
    )
    return "\n\n".join(filter(None, parts))


def _about_term(session: Session, document: Document, position: types.Position) -> str:
    """What the vocabulary says of the type or the key on this line."""
    vocabulary, row = session.site.project.vocabulary, position.line
    at = document.text.offset(*document.text.cursor(position))
    types_here = (
        kind
        for kind, value in session.compilation.statements.identities[document.path].types
        if value.line == row + 1 and value.start <= at <= value.end
    )
    keys = (vocabulary.keys.get(fold_key(each.key)) for each in document.page.values if each.line == row + 1)
    term = next(types_here, None) or next((key.term for key in keys if key), None)
    return markdown_text(vocabulary.definition(term)) if term else ""


def outline(document: Document) -> list[types.DocumentSymbol]:
    """Each heading, with its section as its range."""
    text, top = document.text, list[types.DocumentSymbol]()
    around: list[tuple[int, types.DocumentSymbol, list[types.DocumentSymbol]]] = []
    for heading in document.page.headings:
        while around and around[-1][0] >= heading.level:
            around.pop()[1].range.end = text.line_range(heading.line - 1).end
        line, children = text.line_range(heading.line), list[types.DocumentSymbol]()
        section = types.Range(line.start, text.line_range(len(text.lines)).end)
        name = heading.text or "#" * heading.level
        symbol = types.DocumentSymbol(name, types.SymbolKind.String, section, line, children=children)
        (around[-1][2] if around else top).append(symbol)
        around.append((heading.level, symbol, children))
    return top
