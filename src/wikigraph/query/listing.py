"""`list`: a table of pages, chosen and sorted by the wiki's own keys."""

import re
from collections.abc import Iterable
from typing import Any

import msgspec

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import Term, is_iri, literal, text_of
from wikigraph.base.text import fold_key
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display
from wikigraph.query.answer import Table
from wikigraph.query.listing_keys import PAGE, ListedKey
from wikigraph.query.listing_sparql import ListingQuery
from wikigraph.query.python_rows import python_value
from wikigraph.query.store import Stores
from wikigraph.query.text_formats import Namer

MOST_PARTS = 60  # Oxigraph plans a query by recursion over its clauses.
_WIKILINK = re.compile(r"\[\[[^\[\]]+\]\]")
Names = str | Iterable[str]


class Listing(msgspec.Struct, frozen=True):
    """A page must have any of the types, and all of the tags and conditions."""

    types: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()  # If there are none, the keys in `where` and `sort`.
    sort: tuple[str, ...] = ()
    limit: int | None = None

    @classmethod
    def of(
        cls, types: Names, tags: Names, where: Names, columns: Names, sort: Names, limit: int | None
    ) -> "Listing":
        """From what a user gives: one text or several, and except in `where`, with commas between names."""
        conditions = (where,) if isinstance(where, str) else tuple(where)
        return cls(_split(types), _split(tags), conditions, _split(columns), _split(sort), limit)


class PageTable(msgspec.Struct, frozen=True):
    columns: list[str]  # The first is the page.
    rows: list[list[list[Term]]]  # A cell holds each of the key's values.
    sparql: str

    def joined(self, name: Namer) -> Table:
        """With each cell as one text."""
        texts = ([literal(", ".join(map(name, cell))) for cell in row] for row in self.rows)
        return Table(self.columns, [dict(zip(self.columns, row, strict=True)) for row in texts])

    def records(self, name: Namer) -> list[dict[str, Any]]:
        """A cell is None, a value, or a list of several."""

        def value(cell: list[Term]) -> Any:
            values = [python_value(term, name) for term in cell]
            return values if len(values) > 1 else next(iter(values), None)

        return [dict(zip(self.columns, map(value, row), strict=True)) for row in self.rows]


def list_pages(compilation: Compilation, listing: Listing) -> PageTable:
    _refuse_excess(listing)
    query = ListingQuery(compilation)
    if listing.types:
        query.of_types(listing.types)
    for tag in listing.tags:
        query.tagged(tag)
    used = [*map(query.where, listing.where), *map(query.sort_by, listing.sort)]
    shown: dict[tuple[Term, ...], ListedKey] = {}
    for key in map(query.keys.key, listing.columns) if listing.columns else used:
        if key and key.properties:
            shown.setdefault(key.properties, key)
    columns = _by_variable(shown.values())
    text = query.text(columns, listing.limit)
    found = compilation.follower(Stores).select(text, query.properties)
    # Cells come from the facts, since a store forgets the order of a list and makes 1.1 of 1.10.
    name, cells = Display(compilation).name, [key.by_page() for key in columns.values()]
    rows = [
        [[page], *(_distinct(each.get(page, []), name) for each in cells)]
        for page in dict.fromkeys(row[PAGE] for row in found)
    ]
    headings = [f"field:{PAGE}" if fold_key(key.name) == PAGE else key.name for key in columns.values()]
    return PageTable([PAGE, *headings], rows, text)


def _refuse_excess(listing: Listing) -> None:
    if listing.limit is not None and not 0 < listing.limit <= 10**9:
        raise WikigraphError(f"The limit cannot be {listing.limit}. Give a number of pages, from 1.")
    parts = (listing.types, listing.tags, listing.where, listing.columns, listing.sort)
    if sum(map(len, parts)) > MOST_PARTS:
        raise WikigraphError(f"A list takes at most {MOST_PARTS} types, tags, conditions and keys in all.")


def _by_variable(keys: Iterable[ListedKey]) -> dict[str, ListedKey]:
    columns: dict[str, ListedKey] = {}
    for key in keys:
        variable = re.sub(r"[^A-Za-z0-9]+", "_", key.name).strip("_") or "key"
        while variable == PAGE or variable in columns:
            variable += "_"
        columns[variable] = key
    return columns


def _distinct(values: list[Term], name: Namer) -> list[Term]:
    """`status: "[[Done]]"` is both a text and a link in the graph, and one value to its author."""
    if len(values) < 2 or not any(map(is_iri, values)):
        return list(dict.fromkeys(values))
    by_name: dict[str, Term] = {}
    for value in values:
        if is_iri(value) or not _WIKILINK.fullmatch(text_of(value)):
            by_name.setdefault(name(value), value)
    return list(by_name.values())


def _split(given: Names) -> tuple[str, ...]:
    texts = [given] if isinstance(given, str) else given
    return tuple(name for text in texts for part in text.split(",") if (name := part.strip()))
