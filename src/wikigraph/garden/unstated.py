"""References that state no fact, or that only the wiki's tool follows, and so are found in the text."""

import re
from collections.abc import Iterator
from typing import Literal
from urllib.parse import unquote

from msgspec.structs import replace

from wikigraph.base.rdf import WG
from wikigraph.base.text import fold_name
from wikigraph.edit.references import Reference
from wikigraph.graph.site import Site
from wikigraph.history.log_names import names_in
from wikigraph.read.discover import name_of
from wikigraph.read.markdown import scan_markdown
from wikigraph.read.page import Link, Page, Value
from wikigraph.read.table_blocks import table_blocks

_DEFINITION = re.compile(rb"(?m)^[ >]*+\[([^\[\]\n^][^\[\]\n]*+)\]:[ \t]*+<?")
_CODE_SPAN = re.compile(rb"`++ ?([^`\n]+?\.md) ?`++")
_WIKILINK = re.compile(rb"\[\[([^\[\]|\n]{1,300}?)(?:\\?\|[^\[\]\n]{0,300})?\]\]")
# What stands before and after a path, and an item of a list.
_PATH = re.compile(rb"[^\w/.\[-]\Z"), re.compile(rb"(?![\w/\]-]|\.\w)")
_ITEM = (
    re.compile(rb"""(?i)(?:[:,;(+|]|\n *[-*]|\band|ed) *[`*"]*\Z"""),
    re.compile(rb"""(?m)[`*"]* *(?:[,;()+:]|\.?$|\. |and )"""),
)
_LOG_ENTRY = re.compile(rb"(?m)^(?=.).*\n?(?:(?!#{1,2} ).*\n?){0,200}")


def unstated_references(site: Site, page: Page, data: bytes, *, is_log: bool) -> Iterator[Reference]:
    if b"]:" in data:
        yield from _in_definitions(site, page, data)
    for table in table_blocks(data):
        links = scan_markdown(data[table.start : table.end].decode(), site.flavor.syntax)[0]
        lines = data.count(b"\n", 0, table.start)
        yield from (Reference(_shifted(link, table.start, lines)) for link in links)
    if is_log:
        yield from _in_log(site, page, data)


def implied_references(site: Site, path: str, page: Page, data: bytes) -> Iterator[Reference]:
    """Tags that are pages, full addresses and an index's paths. The span is of the end of the target."""
    yield from _listed_paths(site, path, page, data)
    starts: list[int] = []
    for link in (links[0] for links in site.flavor.implied_links(path, page) if not links[0].key):
        starts = starts or [0, *(found.end() for found in re.finditer(b"\n", data)), len(data)]
        for start, end, value in _implied_spans(page, data, link, starts[link.line - 1 : link.line + 1]):
            yield Reference(replace(link, target_start=start, target_end=end), "implied", value)


def _listed_paths(site: Site, path: str, page: Page, data: bytes) -> Iterator[Reference]:
    marks = {(each.line, each.text) for each in page.marks if each.kind == "path"}
    if not marks or not site.identifier.has_catalog_name(path) or site.identify(path, page).role != WG.Index:
        return
    line, counted = 1, 0
    for found in _CODE_SPAN.finditer(data):
        line, counted = line + data.count(b"\n", counted, found.start()), found.start()
        if (line, name := found[1].decode()) in marks:
            yield Reference(Link(name, line, "markdown", "", "", *found.span(), *found.span(1)), "path")


def _implied_spans(
    page: Page, data: bytes, link: Link, line: list[int]
) -> Iterator[tuple[int, int, Value | None]]:
    if link.form == "markdown":
        for url in page.links:
            _, wiki, name = data[url.target_start : url.target_end].partition(b"/wiki/")
            if url.form == "url" and wiki and unquote(name := name.partition(b"?")[0]) == link.target:
                start = data.index(wiki, url.target_start) + len(wiki)
                yield start, start + len(name), None
        return
    for value in page.values:
        is_bare = value.start and data[value.start : value.end].decode().lstrip("#") == link.target
        if is_bare and value.line == link.line:
            yield value.end - len(link.target.encode()), value.end, value
    for mark in page.marks:
        if mark.kind == "tag" and mark.line == link.line and link.target in (mark.text, f"tags.{mark.text}"):
            tag = re.compile(rb"(?<![^\s(*_,])#(%s)(?![\w/-])" % re.escape(mark.text.encode()))
            yield from ((*found.span(1), None) for found in tag.finditer(data, *line))


def _shifted(link: Link, by: int, lines: int) -> Link:
    spans = {name: getattr(link, name) + by for name in ("start", "end", "target_start", "target_end")}
    return replace(link, line=link.line + lines, **spans)


def _at(data: bytes, start: int, end: int, line: int, kind: Literal["body", "name"] = "body") -> Reference:
    return Reference(Link(data[start:end].decode(), line, "wiki", "", "", start, end, start, end), kind)


def _in_definitions(site: Site, page: Page, data: bytes) -> Iterator[Reference]:
    """Those that nothing uses. And Foam's, whose label is a wikilink's text and must stay in step with it."""
    definitions = {found.end(): found for found in _DEFINITION.finditer(data)}
    for link in page.links:
        inner = link.manner == "reference" and _WIKILINK.fullmatch(data, link.start, link.end)
        if inner and (label := definitions.get(link.target_start)):
            yield _at(data, *inner.span(1), link.line)
            yield _at(data, label.start(1), label.start(1) + len(inner[1]), link.line)
    unused = definitions.keys() - {link.target_start for link in page.links}
    if unused:  # Once they are used, the parser tells which are definitions.
        uses = b"".join(b"\n\n[a][%s]" % definitions[start][1] for start in sorted(unused))
        for link in site.parse((data + uses).decode()).links:
            if link.target_start in unused:
                line = data.count(b"\n", 0, link.target_start) + 1
                yield Reference(replace(link, line=line, start=0, end=0))


def _in_log(site: Site, page: Page, data: bytes) -> Iterator[Reference]:
    """What the metrics take for the pages of an entry: wikilinks in code, paths, and names in a list."""

    def is_page(name: str) -> bool:
        """By the name of its file. A word that happens to be a title or a folder's name stays a word."""
        found = site.resolver.link(name, "")
        return found.kind == "page" and fold_name(name_of(found.path)) == fold_name(name_of(name))

    file_names = set(map(name_of, site.listing.pages))
    linked = {link.target_start for link in page.links}
    blanked = bytearray(data)
    for link in page.links:
        blanked[link.start : link.end] = b"]" * (link.end - link.start)
    line = 1
    for entry in _LOG_ENTRY.finditer(data):
        for found in _WIKILINK.finditer(blanked, *entry.span()):
            if found.start(1) not in linked:
                yield _at(data, *found.span(1), line)
        named = names_in(entry[0].decode())
        paths = {next((name for name in readings if is_page(name)), "") for readings in named.paths}
        listed = {
            name
            for each in named.lists
            if each.is_announced
            or 2 * sum(name_of(name) in file_names for name in each.names) > len(each.names)
            for name in filter(is_page, each.names)
        }
        for name in sorted(filter(None, paths | listed)):
            (lead, tail), written, start = _PATH if name in paths else _ITEM, name.encode(), entry.start()
            while (start := blanked.find(written, start + 1, entry.end())) >= 0:
                end = start + len(written)
                if lead.search(blanked, max(0, start - 12), start) and tail.match(blanked, end):
                    yield _at(data, start, end, line, "name")
        line += entry[0].count(b"\n")
