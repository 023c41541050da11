"""Bringing the index's tables up to date. A page's rows follow from its own bytes and the policy alone."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable

from wikigraph.base.process import collector_paused
from wikigraph.base.rdf import DCTERMS, SKOS, WG, Term, text_of
from wikigraph.graph.compilation import Compilation
from wikigraph.read.discover import name_of
from wikigraph.read.page import Unreadable
from wikigraph.read.tree import content_key
from wikigraph.retrieval.passages import Passage, body_lines, passages_of, trimmed
from wikigraph.retrieval.words import name_words, searchable

# A passage's id is its page's, followed by this many bits for its place in the page.
PLACE_BITS = 24
# The last byte of a page's version says how it is indexed.
_CONTENT, _CATALOG = b"p", b"c"
_ADD_WORDS = "INSERT INTO passage_words (rowid, names, heading, text) VALUES (?, ?, ?, ?)"
# A table that keeps no content must be told the very words that it is to forget.
_FORGET_WORDS = """
    INSERT INTO passage_words (passage_words, rowid, names, heading, text) VALUES ('delete', ?, ?, ?, ?)
"""
_FORGET_ENTRY = "INSERT INTO entry_words (entry_words, rowid, text) VALUES ('delete', ?, ?)"


def wanted_versions(compilation: Compilation, hot: str | None, paths: Iterable[str]) -> dict[str, bytes]:
    """Of these pages, those that belong in the index, each with the version that it should have there."""
    identities, key, catalogs = (
        compilation.statements.identities,
        compilation.site.library.key,
        set(compilation.catalogs),
    )
    return {
        path: key(path) + (_CATALOG if path in catalogs else _CONTENT)
        for path in paths
        if path in catalogs or not (identities[path].is_history or path == hot)
    }


class IndexedPages:
    """Keeps the tables at the wanted versions, with a copy of the table of pages, to spare reading it."""

    def __init__(self) -> None:
        self.versions: dict[str, bytes] = {}
        # These are of the pages that have passages.
        self.ids: dict[str, int] = {}
        self.paths: dict[int, str] = {}
        self.lengths: dict[str, int] = {}
        # Each write leaves a random number in the file's header. Another one means that the copy is stale.
        self._generation = 0

    def update(self, db: sqlite3.Connection, compilation: Compilation, wanted: dict[str, bytes]) -> None:
        (generation,) = db.execute("PRAGMA user_version").fetchone()
        if not generation or generation != self._generation:
            self.versions, self.ids, self.paths, self.lengths = {}, {}, {}, {}
            for row in db.execute("SELECT id, path, version, passages FROM pages"):
                self._note(*row)
            self._generation = generation
        if self.versions != wanted:
            self._generation = int.from_bytes(os.urandom(4)) >> 1
            with collector_paused():
                self._change(db, compilation, wanted)
            db.execute(f"PRAGMA user_version = {self._generation}")

    def _note(self, number: int, path: str, version: bytes, length: int) -> None:
        self.versions[path] = version
        if length:
            self.ids[path], self.paths[number], self.lengths[path] = number, path, length

    def _forget(self, db: sqlite3.Connection, path: str) -> None:
        if path in self.ids:
            _forget_passages(db, self.ids[path])
            del self.paths[self.ids[path]], self.ids[path], self.lengths[path]

    def _change(self, db: sqlite3.Connection, compilation: Compilation, wanted: dict[str, bytes]) -> None:
        stored = self.versions
        changed = [path for path, version in wanted.items() if stored.get(path) != version]
        for path in [path for path in stored if path not in wanted]:
            self._forget(db, path)
            _set_entries(db, _page_id(db, path), set())
            db.execute("DELETE FROM pages WHERE path = ?", (path,))
            del stored[path]
        labels = _labels(compilation, changed)
        for path in compilation.project.feedback.track_pages(changed, "Indexing pages", len(changed)):
            number, kind, length = _page_id(db, path), wanted[path][-1:], 0
            self._forget(db, path)
            _set_entries(db, number, _entries(compilation, path) if kind == _CATALOG else set())
            if kind == _CONTENT:
                length = _add_passages(db, number, compilation, path, labels[path])
            # A page that was edited since it was parsed gets a version that no file has.
            version = wanted[path] if _is_as_parsed(compilation, path) else os.urandom(8)
            db.execute("UPDATE pages SET version = ?, passages = ? WHERE id = ?", (version, length, number))
            self._note(number, path, version, length)


def _is_as_parsed(compilation: Compilation, path: str) -> bool:
    library = compilation.site.library
    try:
        return content_key(library.data(path)) == library.key(path)
    except Unreadable:
        return compilation.pages[path].is_unreadable


def _page_id(db: sqlite3.Connection, path: str) -> int:
    db.execute("INSERT OR IGNORE INTO pages (path) VALUES (?)", (path,))
    return int(db.execute("SELECT id FROM pages WHERE path = ?", (path,)).fetchone()[0])


def stored_passages(db: sqlite3.Connection, page: int) -> list[Passage]:
    query = "SELECT heading, line, kind, text FROM passages WHERE id >= ? AND id < ? ORDER BY id"
    return [Passage(*row) for row in db.execute(query, (page << PLACE_BITS, page + 1 << PLACE_BITS))]


def _labels(compilation: Compilation, paths: Collection[str]) -> dict[str, dict[Term, list[str]]]:
    """Each page's aliases, tags and description."""
    labels: dict[str, dict[Term, list[str]]] = {path: defaultdict(list) for path in paths}
    by_iri = {compilation.site.iris[path]: each for path, each in labels.items()}
    for predicate in (SKOS.altLabel, WG.tag, DCTERMS.description):
        for page, value in compilation.facts.stated.get(predicate, ()):
            if page in by_iri:
                by_iri[page][predicate].append(text_of(value))
    return labels


def _add_passages(
    db: sqlite3.Connection, number: int, compilation: Compilation, path: str, labels: dict[Term, list[str]]
) -> int:
    site, page = compilation.site, compilation.pages[path]
    passages = list(passages_of(page, site.text(path)))
    title = compilation.statements.identities[path].title
    names = [title, site.flavor.name_of(path, page) or name_of(path), *sorted(labels[SKOS.altLabel])]
    descriptions = sorted(labels[DCTERMS.description])
    known_as = searchable(" ".join(dict.fromkeys([*names, *sorted(labels[WG.tag]), *descriptions]))[:1000])
    description = descriptions[0] if descriptions else _first_prose(passages)
    db.execute("INSERT INTO about VALUES (?, ?, ?, ?)", (number, title, known_as, description))
    spellings = {" ".join(name_words(name[:1000])).casefold() for name in names}
    db.executemany("INSERT INTO names VALUES (?, ?)", ((name, number) for name in spellings))
    rows = ((row, *each) for row, each in enumerate(passages, number << PLACE_BITS))
    db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?)", rows)
    db.executemany(_ADD_WORDS, _words(number, known_as, passages))
    return len(passages)


def _forget_passages(db: sqlite3.Connection, number: int) -> None:
    for (known_as,) in db.execute("SELECT known_as FROM about WHERE page = ?", (number,)).fetchall():
        db.executemany(_FORGET_WORDS, _words(number, known_as, stored_passages(db, number)))
    bounds = (number << PLACE_BITS, number + 1 << PLACE_BITS)
    db.execute("DELETE FROM passages WHERE id >= ? AND id < ?", bounds)
    db.execute("DELETE FROM about WHERE page = ?", (number,))
    db.execute("DELETE FROM names WHERE page = ?", (number,))


def _words(number: int, known_as: str, passages: list[Passage]) -> list[tuple[int, str, str, str]]:
    """The rows of the full-text table for a page's passages."""
    # With the names too, the frontmatter would be quoted whenever the title matches.
    return [
        (
            row,
            "" if each.kind == "properties" and passages[1:] else known_as,
            searchable(each.heading),
            searchable(each.text),
        )
        for row, each in enumerate(passages, number << PLACE_BITS)
    ]


def _first_prose(passages: list[Passage]) -> str:
    lines = passages[0].text.split("\n")
    return trimmed(lines[0], 200) if lines[0].lstrip("*_")[:1].isalnum() else ""


def _entries(compilation: Compilation, catalog: str) -> set[tuple[str, str]]:
    """An index's lines, with each link's form and target, since other pages decide where those lead."""
    page = compilation.pages[catalog]
    lines = body_lines(compilation, catalog)
    targets: dict[int, list[str]] = defaultdict(list)
    for link in page.links:
        if link.form != "url" and link.line <= len(lines):
            targets[link.line].append(f"{link.form} {link.target}")
    # A line of the frontmatter is empty.
    return {
        ("\n".join(each), text[:1000]) for line, each in targets.items() if (text := lines[line - 1].strip())
    }


def _set_entries(db: sqlite3.Connection, number: int, entries: set[tuple[str, str]]) -> None:
    """Only the lines that differ are touched, as an index grows by a line with each new page."""
    rows = db.execute("SELECT targets, text, id FROM entries WHERE page = ?", (number,))
    stored = {(targets, text): row for targets, text, row in rows}
    for entry in stored.keys() - entries:
        db.execute(_FORGET_ENTRY, (stored[entry], searchable(entry[1])))
        db.execute("DELETE FROM entries WHERE id = ?", (stored[entry],))
    for targets, text in entries - stored.keys():
        row = db.execute("INSERT INTO entries VALUES (NULL, ?, ?, ?)", (number, targets, text)).lastrowid
        db.execute("INSERT INTO entry_words (rowid, text) VALUES (?, ?)", (row, searchable(text)))
