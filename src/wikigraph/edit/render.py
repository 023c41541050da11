"""`render`: the tables that pages ask for in comments, written between those comments."""

import posixpath
import re
import time
from collections.abc import Callable, Collection
from datetime import date
from functools import cache
from typing import Literal
from urllib.parse import unquote

import msgspec

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import Term, is_iri, is_literal, percent_encode, text_of
from wikigraph.base.text import markdown_text
from wikigraph.edit.draft import Draft
from wikigraph.flavors.github_wiki import GitHubWiki
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display
from wikigraph.query.listing import Listing, list_pages
from wikigraph.query.page_query import PageQueries, PageQuery
from wikigraph.query.replica import QueryFault
from wikigraph.read.blocks import body_of, find_blocks
from wikigraph.read.discover import name_of, relative_path
from wikigraph.read.table_blocks import TableBlock, table_blocks

Request = Listing | PageQuery
State = Literal["current", "stale", "failed"]
Cells = tuple[list[str], list[list[list[Term]]]]
_UNSAFE = r"\s\x00-\x1f\x7f-\x9f()<>\[\]\"'`^|\\${}"
_NOT_IN_PATH, _NOT_IN_URL = re.compile(f"[{_UNSAFE}%#?&:]+"), re.compile(f"[{_UNSAFE}]+")
_RULE_CELL = re.compile(":?-+:?")


class Rendered(msgspec.Struct, frozen=True):
    path: str
    line: int
    state: State  # As it was found.
    error: str = ""


def render_tables(
    compilation: Compilation,
    read_request: Callable[[str], Request],
    *,
    today: date,
    seconds: float,
    pages: Collection[str] | None = None,
) -> tuple[Draft, list[Rendered]]:
    """A table that fails stays as it is. The tables of one page have `seconds` between them."""
    changes, report, draft = {}, [], Draft(compilation.site)
    queries = PageQueries(compilation, today)
    renderer = _Renderer(compilation, queries, cache(read_request), seconds)
    for path in sorted(compilation.site.listing.pages if pages is None else pages):
        text = compilation.site.text(path)
        if "wikigraph" not in text:
            continue
        edited, tables = renderer.page(path, text)
        try:
            if edited != text:
                changes[path] = draft.change(path, edited)
        except WikigraphError as error:
            tables = [
                Rendered(path, each.line, "failed", str(error)) if each.state == "stale" else each
                for each in tables
            ]
        report += tables
    return draft.with_changes(changes), report


class _Renderer:
    def __init__(
        self,
        compilation: Compilation,
        queries: PageQueries,
        read_request: Callable[[str], Request],
        seconds: float,
    ) -> None:
        self._compilation, self._site, self._project = compilation, compilation.site, compilation.project
        self._queries, self._read_request, self._seconds = queries, read_request, seconds
        self._display = Display(compilation)
        self._known: dict[Request, Cells] = {}
        self._seconds_left = seconds

    def page(self, path: str, text: str) -> tuple[str, list[Rendered]]:
        data, body = text.encode(), body_of(text, find_blocks(text)).encode()
        shift = len(data) - len(body)  # Tables come after the frontmatter.
        self._seconds_left, room = self._seconds, self._project.config.limits.page_bytes
        parts, done, report = [], 0, []
        for block in table_blocks(body):
            _ = self._compilation.facts  # A fault in the policy is no table's, and nor is the time it takes.
            try:
                if room < 0:
                    raise WikigraphError("The page's tables are over `limits.page_bytes`. Show fewer rows.")
                table = self._table(path, block)
            except WikigraphError as error:
                report.append(Rendered(path, block.line, "failed", str(error)))
                continue
            room -= len(table)
            is_current = _content(table) == _content(body[block.start : block.end].decode())
            report.append(Rendered(path, block.line, "current" if is_current else "stale"))
            if not is_current:
                parts += [data[done : block.start + shift], table.encode()]
                done = block.end + shift
        return b"".join([*parts, data[done:]]).decode(), report

    def _table(self, path: str, block: TableBlock) -> str:
        if block.fault:
            raise WikigraphError(f"This comment cannot hold a table. {block.fault}")
        columns, rows = self._cells(self._read_request(block.arguments))
        cells = [
            list(map(markdown_text, columns)),
            ["---"] * len(columns),
            *([", ".join(self._shown(term, path) for term in cell) for cell in row] for row in rows),
        ]
        lines = ["", *(f"| {' | '.join(row)} |" for row in cells), ""]
        return "\n".join(["", *((block.margin + line).rstrip() for line in lines), block.margin])

    def _cells(self, request: Request) -> Cells:
        if request in self._known:
            return self._known[request]
        too_slow = WikigraphError(
            f"This page's tables took over {self._seconds:g} seconds. Narrow them, or raise --timeout."
        )
        if self._seconds_left <= 0:
            raise too_slow
        if isinstance(request, PageQuery):
            self._queries.prepare()  # Before the clock starts.
        started = time.monotonic()
        try:
            if isinstance(request, Listing):
                listed = list_pages(self._compilation, request)
                self._known[request] = listed.columns, listed.rows
            else:
                table = self._queries.run(request, self._seconds_left)
                rows = [[[row[each]] if each in row else [] for each in table.columns] for row in table.rows]
                self._known[request] = table.columns, rows
        except QueryFault as error:
            raise (too_slow if error.fault == "too-slow" else error) from None
        finally:
            self._seconds_left -= time.monotonic() - started
        return self._known[request]

    def _shown(self, term: Term, path: str) -> str:
        """A link is plain markdown, which GitHub follows too, unless the wiki's tool takes only wikilinks."""
        text, flavor = self._display.name(term) if is_iri(term) or is_literal(term) else "", self._site.flavor
        needs_wikilink = flavor.insists_on_form and flavor.link_form == "wiki" and term in self._site.paths
        if needs_wikilink and text.isprintable() and not re.search(r"[\[\]|<>`\\]", text):
            return f"[[{text}]]"
        name = markdown_text(text)
        address = self._address(term, path) if is_iri(term) else ""
        return f"[{name}]({address})" if address else name

    def _address(self, term: Term, path: str) -> str:
        project, kind, text = self._project, self._display.kind(term), text_of(term)
        if (
            kind == "page" and project.flavor.name == GitHubWiki.name
        ):  # There a page has one address, whatever its folder.
            return _NOT_IN_PATH.sub(percent_encode, name_of(self._site.paths[term]))
        if kind in ("page", "file"):
            file = unquote(text[len(project.base) :].partition("/")[2])
            target = project.wiki / self._site.paths[term] if kind == "page" else project.root / file
            relative = relative_path(target, project.wiki / posixpath.dirname(path))
            return _NOT_IN_PATH.sub(percent_encode, relative)
        is_web = kind == "url" and self._display.name(term).startswith(("http://", "https://"))
        return _NOT_IN_URL.sub(percent_encode, text) if is_web else ""


def _content(table: str) -> list[list[str]]:
    """Without the padding and alignment that a formatter adds, so that the two do not undo each other."""
    lines = filter(None, (line.lstrip("> \t").rstrip() for line in table.split("\n")))
    rows = [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)] for line in lines]
    return [[_RULE_CELL.sub("-", cell) for cell in row] if n == 1 else row for n, row in enumerate(rows)]
