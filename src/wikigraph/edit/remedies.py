"""For each rule that `fix` can mend: which page to edit, and how."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import pairwise

import msgspec

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import text_of
from wikigraph.check.finding import Hit
from wikigraph.check.habits import case_of
from wikigraph.edit.draft import Draft
from wikigraph.edit.frontmatter import with_quotes, with_value
from wikigraph.edit.index import index_for, with_pages_listed
from wikigraph.edit.links import Linker
from wikigraph.edit.loose_links import with_links_named, with_pipes_escaped
from wikigraph.edit.moved_links import with_moved_links
from wikigraph.edit.objections import (
    is_set_aside,
    to_editing,
    to_linking_back,
    to_listing,
    to_listing_each,
    to_naming_pages,
    to_quoting,
)
from wikigraph.graph.compilation import Compilation
from wikigraph.read.blocks import has_template_tag
from wikigraph.read.discover import folder_of
from wikigraph.read.links import is_document_name, is_url
from wikigraph.read.page import Page

_MAY_WORK_ELSEWHERE = ("doubtful", "ignored", "submodule")


class Remedy(msgspec.Struct, frozen=True):
    rules: tuple[str, ...]
    # For each finding a page, or None if it cannot be mended.
    pages_to_edit: Callable[[Compilation, list[Hit]], list[str | None]]
    # The page's new text, with as many of the findings mended as can be.
    edit: Callable[[Draft, Compilation, str, list[Hit]], str]
    # Why the page's owner might not want this edit. Each gives its reason, if it has one.
    objections: tuple[Callable[[Compilation, str, list[Hit]], str], ...]
    rewrites_links: bool = False
    # The same for single findings: the reason for each, or nothing.
    exceptions: Callable[[Compilation, str, list[Hit]], list[str]] | None = None

    def reasons_against(self, compilation: Compilation, path: str, hits: list[Hit]) -> list[str]:
        """For each finding, why it should not be mended unasked, or nothing."""
        objection = next(filter(None, (each(compilation, path, hits) for each in self.objections)), "")
        if self.exceptions and not objection:
            return self.exceptions(compilation, path, hits)
        return [objection] * len(hits)


def _own_pages(_: Compilation, hits: list[Hit]) -> list[str | None]:
    return [hit.path for hit in hits]


def _quote(draft: Draft, _: Compilation, path: str, hits: list[Hit]) -> str:
    text = draft.text(path)
    page = draft.page(path)
    # Quotes and escapes would break a template's code.
    unclear = {each.line for each in page.values if has_template_tag(each.text)}
    unclear |= _lines_with_cut_names(page, text.split("\n"))
    for hit in hits:
        if hit.line not in unclear:
            text = with_quotes(text, hit.line, draft.project.config.limits) or text
    return text


def _lines_with_cut_names(page: Page, lines: list[str]) -> set[int]:
    """`[Moss, ferns.pdf]` may be one file or two things. Only the author can tell."""
    return {
        first.line
        for first, second in pairwise(page.values)
        if first.line == second.line
        and not (first.links or is_url(first.text) or is_document_name(first.text))
        and is_document_name(second.text)
        and "/" not in second.text
        and f"{first.text}," in lines[first.line - 1]
    }


def _name_pages(draft: Draft, compilation: Compilation, path: str, hits: list[Hit]) -> str:
    wanted = {(hit.line, text_of(hit.row.get("written", '""'))) for hit in hits}
    notes = compilation.statements.notes.get(path, [])
    loose = (
        each
        for each in notes
        if each.page == path and each.oddity == "loose" and (each.line, each.written) in wanted
    )
    return with_links_named(draft.site, path, draft.text(path), loose)


def _follow_moves(draft: Draft, compilation: Compilation, path: str, hits: list[Hit]) -> str:
    doubted = {text_of(hit.row["written"]) for hit in hits if case_of(hit) in _MAY_WORK_ELSEWHERE}
    return with_moved_links(compilation, path, draft.text(path), {hit.line for hit in hits}, doubted)


def _escape_pipes(draft: Draft, _: Compilation, path: str, hits: list[Hit]) -> str:
    return with_pipes_escaped(draft.text(path), draft.page(path), (hit.line for hit in hits))


def _edge_targets(compilation: Compilation, hits: list[Hit]) -> list[str | None]:
    """None for an edge that has no inverse, and for one whose link might mean another page."""
    guesses = {
        (note.page, note.target) for note in compilation.statements.every_note() if note.oddity == "ambiguous"
    }

    def target(hit: Hit) -> str | None:
        value = hit.row.get("value", "")
        is_known = "inverse" in hit.row and (hit.path, value) not in guesses
        return compilation.site.paths.get(value) if is_known else None

    return [target(hit) for hit in hits]


def _link_back(draft: Draft, _: Compilation, path: str, hits: list[Hit]) -> str:
    text, linker = draft.text(path), Linker(draft.site, path)
    links: dict[str, list[str]] = {}
    for hit in hits:
        key = draft.project.vocabulary.spelling(hit.row["inverse"])
        with suppress(WikigraphError):  # No link can name that page.
            link = linker.in_frontmatter(hit.path)
            links.setdefault(key, []).append(link)
    for key, values in links.items():
        # Some ways to write a key leave room for one value and no more.
        edits = (with_value(draft.project, text, key, *some) for some in (values, values[:1]))
        text = next(filter(None, edits), text)
    return text


def _indexes(compilation: Compilation, hits: list[Hit]) -> list[str | None]:
    by_folder = cache(lambda folder: index_for(compilation, folder + "_"))
    return [None if is_set_aside(compilation, hit.path) else by_folder(folder_of(hit.path)) for hit in hits]


def _list(draft: Draft, _: Compilation, path: str, hits: list[Hit]) -> str:
    return with_pages_listed(draft, path, [hit.path for hit in hits])


# In this order, since a key can be added only to valid YAML, and a link back may end an orphan.
REMEDIES = (
    Remedy(("bad-frontmatter",), _own_pages, _quote, (to_editing, to_quoting)),
    Remedy(
        ("dead-link", "dead-edge", "stale-index-entry", "unlinked-value", "dead-source"),
        _own_pages,
        _follow_moves,
        (to_editing,),
        rewrites_links=True,
    ),
    Remedy(("loose-link",), _own_pages, _name_pages, (to_editing, to_naming_pages), rewrites_links=True),
    Remedy(("split-link",), _own_pages, _escape_pipes, (to_editing,), rewrites_links=True),
    Remedy(("one-way-edge",), _edge_targets, _link_back, (to_linking_back,)),
    Remedy(("not-in-index", "orphan"), _indexes, _list, (to_listing,), exceptions=to_listing_each),
)
FIXABLE = tuple(rule for remedy in REMEDIES for rule in remedy.rules)
