"""Bringing the search index up to date. Only the pages that changed are read again."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import msgspec

from wikigraph.base.cache import digest
from wikigraph.base.memory import collector_paused
from wikigraph.base.rdf import DCTERMS, SKOS, WG, Term, text_of
from wikigraph.graph.compilation import Compilation
from wikigraph.insight.passages import PROPERTIES_LINE, Passage, body_lines, passages_of, trimmed
from wikigraph.insight.words import searchable
from wikigraph.read.discover import folder_of

HOT_PAGE = "hot"
_TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
_SCHEMA = f"""
    CREATE TABLE pages (path TEXT PRIMARY KEY, description TEXT, names TEXT, version TEXT) WITHOUT ROWID;
    CREATE TABLE passages (id INTEGER PRIMARY KEY, path TEXT, heading TEXT, line INTEGER, text TEXT);
    CREATE INDEX passages_by_page ON passages (path);
    CREATE TABLE entries (id INTEGER PRIMARY KEY, path TEXT, text TEXT);
    CREATE TABLE links (path TEXT PRIMARY KEY, neighbours BLOB);
    CREATE TABLE doubts (path TEXT, mark TEXT, other TEXT);
    CREATE INDEX doubts_by_page ON doubts (path);
    CREATE VIRTUAL TABLE passage_words USING fts5(names, heading, text, content='', tokenize="{_TOKENIZER}");
    CREATE VIRTUAL TABLE entry_words USING fts5(text, content='', tokenize="{_TOKENIZER}");
"""
# What any page can change, and what is quick to write again in full.
_CLEAR = """
    DELETE FROM entries; DELETE FROM links; DELETE FROM doubts;
    INSERT INTO entry_words (entry_words) VALUES ('delete-all');
"""
_ADD_WORDS = "INSERT INTO passage_words (rowid, names, heading, text) VALUES (?, ?, ?, ?)"
# A table that keeps no content must be told the very words that it is to forget.
_FORGET_WORDS = """
    INSERT INTO passage_words (passage_words, rowid, names, heading, text) VALUES ('delete', ?, ?, ?, ?)
"""
SUPERSEDED_BY = "superseded by"
_DOUBTS = {
    WG.supersededBy: SUPERSEDED_BY,
    WG.criticizedBy: "criticized by",
    WG.contradicts: "contradicted by",
}


@collector_paused()
def update_index(compilation: Compilation, file: Path) -> None:
    site = compilation.site
    left_out = {*compilation.catalogs, site.top_page(HOT_PAGE)}
    paths = {
        site.iris[path]: path
        for path, identity in compilation.statements.identities.items()
        if not identity.is_history and path not in left_out
    }
    preparation = _CLEAR if file.exists() else _SCHEMA
    with closing(sqlite3.connect(file)) as db, db:
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;" + preparation)
        _update_pages(db, compilation, paths)
        for path, text in _index_lines(compilation):
            row = db.execute("INSERT INTO entries VALUES (NULL, ?, ?)", (path, text)).lastrowid
            db.execute("INSERT INTO entry_words (rowid, text) VALUES (?, ?)", (row, searchable(text)))
        db.executemany("INSERT INTO links VALUES (?, ?)", _links(compilation, paths))
        db.executemany("INSERT INTO doubts VALUES (?, ?, ?)", _doubts(compilation))


def _update_pages(db: sqlite3.Connection, compilation: Compilation, paths: dict[Term, str]) -> None:
    names = _names(compilation, paths)
    library, limits = compilation.site.library, compilation.project.config.limits
    descriptions = {page: text_of(value) for page, value in compilation.facts.pairs(DCTERMS.description)}
    versions = {
        path: digest(library.key(path), limits, names[page], descriptions.get(page))
        for page, path in paths.items()
    }
    for path, known_as, version in db.execute("SELECT path, names, version FROM pages").fetchall():
        if versions.get(path) == version:
            del versions[path]
        else:
            db.executemany(_FORGET_WORDS, _words(db, path, known_as))
            db.execute("DELETE FROM passages WHERE path = ?", (path,))
            db.execute("DELETE FROM pages WHERE path = ?", (path,))
    for path in compilation.project.feedback.track_pages(list(versions), "Indexing pages", len(versions)):
        page, passages = compilation.site.iris[path], list(passages_of(compilation, path))
        description = descriptions.get(page) or _first_prose(passages)
        db.execute("INSERT INTO pages VALUES (?, ?, ?, ?)", (path, description, names[page], versions[path]))
        db.executemany("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?)", (each[:4] for each in passages))
        db.executemany(_ADD_WORDS, _words(db, path, names[page]))


def _words(db: sqlite3.Connection, path: str, names: str) -> list[tuple[int, str, str, str]]:
    """The rows of the full-text table for a page's stored passages."""
    passages = db.execute("SELECT id, heading, line, text FROM passages WHERE path = ?", (path,)).fetchall()
    # With the names too, the frontmatter would be quoted whenever the title matches.
    return [
        (
            row,
            "" if line == PROPERTIES_LINE and passages[1:] else names,
            searchable(heading),
            searchable(text),
        )
        for row, heading, line, text in passages
    ]


def _names(compilation: Compilation, paths: dict[Term, str]) -> dict[Term, str]:
    """What each page is known by: its title, name, aliases, tags and description."""
    identities, site = compilation.statements.identities, compilation.site
    names = {page: [identities[path].title, site.link_name(path)] for page, path in paths.items()}
    for predicate in (SKOS.altLabel, WG.tag, DCTERMS.description):
        for page, value in compilation.facts.pairs(predicate):
            if page in names:
                names[page].append(text_of(value))
    return {page: searchable(" ".join(dict.fromkeys(each))[:1000]) for page, each in names.items()}


def _first_prose(passages: list[Passage]) -> str:
    lines = passages[0].text.split("\n")
    return trimmed(lines[0], 200) if lines[0].lstrip("*_")[:1].isalnum() else ""


def _index_lines(compilation: Compilation) -> Iterator[tuple[str, str]]:
    """Each line of the index that links to a page, with the first page that it links to."""
    site = compilation.site
    for catalog in compilation.catalogs:
        lines, listed = body_lines(compilation, catalog), set()
        for link in compilation.pages[catalog].links:
            if link.form == "url" or link.line in listed or link.line > len(lines):
                continue
            target = site.resolver.link(link.target, folder_of(catalog))
            if target.kind == "page":
                listed.add(link.line)
                if text := lines[link.line - 1].strip():  # A line of the frontmatter is empty.
                    yield target.path, trimmed(text, 600)


def _links(compilation: Compilation, paths: dict[Term, str]) -> list[tuple[str, bytes]]:
    """For each page, the pages linked with it either way, and whether by a typed edge."""
    links: dict[str, dict[str, bool]] = defaultdict(dict)
    for predicate in (WG.linksTo, *compilation.project.vocabulary.edges - {WG.related}):
        for page, other in compilation.facts.stated.get(predicate, ()):
            if page != other and page in paths and other in paths:
                links[paths[page]][paths[other]] = links[paths[other]][paths[page]] = predicate != WG.linksTo
    return [(path, msgspec.msgpack.encode(sorted(others.items()))) for path, others in links.items()]


def _doubts(compilation: Compilation) -> Iterator[tuple[str, str, str | None]]:
    facts, paths = compilation.facts, compilation.site.paths
    is_retired = compilation.project.vocabulary.is_retired
    replaced = {page for page, _ in facts.pairs(WG.supersededBy)}
    for page, status in facts.pairs(WG.status):
        if page in paths and page not in replaced and is_retired(text_of(status)):
            yield paths[page], text_of(status).lower(), None
    for predicate, mark in _DOUBTS.items():
        for page, other in sorted(facts.pairs(predicate)):
            if page in paths and page != other:
                yield paths[page], mark if other in paths else mark.removesuffix(" by"), paths.get(other)
