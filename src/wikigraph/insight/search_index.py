"""A wiki's passages in SQLite's full-text index, with the edges that retrieval follows."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from wikigraph.base.errors import WikigraphError
from wikigraph.base.memory import collector_paused
from wikigraph.base.rdf import DCTERMS, SKOS, WG, Term, text_of
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.names import folder_of
from wikigraph.insight.passages import PROPERTIES_LINE, Passage, body_lines, passages_of, trimmed
from wikigraph.insight.words import searchable

HOT_PAGE = "hot"
_MOST_HITS = 600
_TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
_SCHEMA = f"""
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE pages (path TEXT PRIMARY KEY, description TEXT) WITHOUT ROWID;
    CREATE TABLE passages (id INTEGER PRIMARY KEY, path TEXT, heading TEXT, line INTEGER, text TEXT);
    CREATE INDEX passages_by_page ON passages (path);
    CREATE TABLE entries (id INTEGER PRIMARY KEY, path TEXT, text TEXT);
    CREATE TABLE links (path TEXT, other TEXT, typed INTEGER, PRIMARY KEY (path, other)) WITHOUT ROWID;
    CREATE TABLE doubts (path TEXT, mark TEXT, other TEXT);
    CREATE INDEX doubts_by_page ON doubts (path);
    CREATE VIRTUAL TABLE passage_words USING fts5(names, heading, text, content='', tokenize="{_TOKENIZER}");
    CREATE VIRTUAL TABLE entry_words USING fts5(text, content='', tokenize="{_TOKENIZER}");
"""
SUPERSEDED_BY = "superseded by"
_DOUBTS = {
    WG.supersededBy: SUPERSEDED_BY,
    WG.criticizedBy: "criticized by",
    WG.contradicts: "contradicted by",
}
_RETIRED = ("superseded", "deprecated")


class Doubt(NamedTuple):
    mark: str
    other: str | None  # The path of the page that casts it.


class SearchIndex:
    def __init__(self, compilation: Compilation) -> None:
        try:
            folder = compilation.project.cache.folder(
                "search", compilation.fingerprint, lambda at: _build(compilation, at)
            )
        except sqlite3.OperationalError as error:
            raise WikigraphError(
                f"The search index could not be built: {error}. It needs disk space, and SQLite with FTS5."
            ) from error
        self._db = sqlite3.connect((folder / "index.db").as_uri() + "?immutable=1", uri=True)

    def close(self) -> None:
        self._db.close()

    def passages(self, terms: Sequence[str]) -> list[Passage]:
        """The best matches by BM25, with a page's names weighing most, then the heading, then the text."""
        if not terms:
            return []
        query = """SELECT path, heading, line, text, score FROM passages JOIN (
            SELECT rowid, -bm25(passage_words, 4, 2, 1) AS score FROM passage_words
            WHERE passage_words MATCH ? ORDER BY score DESC, rowid LIMIT ?
        ) AS hits ON id = hits.rowid ORDER BY score DESC, id"""
        return [Passage(*row) for row in self._db.execute(query, (" OR ".join(terms), _MOST_HITS))]

    def entries(self, terms: Sequence[str], most: int) -> dict[str, str]:
        """For each page that a matching index line lists, the best such line. The best page comes first."""
        query = """SELECT path, entries.text FROM entry_words JOIN entries ON id = entry_words.rowid
            WHERE entry_words MATCH ? ORDER BY bm25(entry_words), id LIMIT ?"""
        lines: dict[str, str] = {}
        for path, text in self._db.execute(query, (" OR ".join(terms), most)) if terms else ():
            lines.setdefault(path, text)
        return lines

    def occurs(self, term: str) -> bool:
        query = "SELECT 1 FROM passage_words WHERE passage_words MATCH ? LIMIT 1"
        return self._db.execute(query, (term,)).fetchone() is not None

    def opening(self, path: str, most: int) -> list[Passage]:
        query = "SELECT path, heading, line, text FROM passages WHERE path = ? ORDER BY id LIMIT ?"
        return [Passage(*row) for row in self._db.execute(query, (path, most))]

    def description(self, path: str) -> str:
        row = self._db.execute("SELECT description FROM pages WHERE path = ?", (path,)).fetchone()
        return str(row[0]) if row else ""

    def neighbours(self, path: str) -> list[tuple[str, bool]]:
        """The pages linked with this one either way, and whether by a typed edge."""
        return self._db.execute("SELECT other, typed FROM links WHERE path = ?", (path,)).fetchall()

    def doubts(self, path: str) -> list[Doubt]:
        query = "SELECT mark, other FROM doubts WHERE path = ? ORDER BY rowid"
        return [Doubt(*row) for row in self._db.execute(query, (path,))]


@collector_paused()
def _build(compilation: Compilation, folder: Path) -> None:
    site = compilation.site
    left_out = {*compilation.catalogs, site.top_page(HOT_PAGE)}
    paths = {
        site.iris[path]: path
        for path, identity in compilation.statements.identities.items()
        if not identity.is_history and path not in left_out
    }
    with closing(sqlite3.connect(folder / "index.db")) as db, db:
        db.executescript(_SCHEMA)
        _add_pages(db, compilation, paths)
        for path, text in _index_lines(compilation):
            row = db.execute("INSERT INTO entries VALUES (NULL, ?, ?)", (path, text)).lastrowid
            db.execute("INSERT INTO entry_words (rowid, text) VALUES (?, ?)", (row, searchable(text)))
        db.executemany("INSERT INTO links VALUES (?, ?, ?)", _links(compilation, paths))
        db.executemany("INSERT INTO doubts VALUES (?, ?, ?)", _doubts(compilation))


def _add_pages(db: sqlite3.Connection, compilation: Compilation, paths: dict[Term, str]) -> None:
    names = _names(compilation, paths)
    descriptions = {page: text_of(value) for page, value in compilation.facts.pairs(DCTERMS.description)}
    for page in compilation.project.feedback.track(list(paths), "Indexing pages"):
        passages = list(passages_of(compilation, paths[page]))
        description = descriptions.get(page) or _first_prose(passages)
        db.execute("INSERT INTO pages VALUES (?, ?)", (paths[page], description))
        for each in passages:
            row = db.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?)", each[:4]).lastrowid
            # With the names too, the frontmatter would be quoted whenever the title matches.
            only_text = each.line == PROPERTIES_LINE and len(passages) > 1
            words = (row, "" if only_text else names[page], searchable(each.heading), searchable(each.text))
            db.execute("INSERT INTO passage_words (rowid, names, heading, text) VALUES (?, ?, ?, ?)", words)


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


def _links(compilation: Compilation, paths: dict[Term, str]) -> list[tuple[str, str, bool]]:
    links: dict[tuple[str, str], bool] = {}
    for predicate in (WG.linksTo, *compilation.project.vocabulary.edges - {WG.related}):
        for page, other in compilation.facts.stated.get(predicate, ()):
            if page != other and page in paths and other in paths:
                is_typed = predicate != WG.linksTo
                links[paths[page], paths[other]] = links[paths[other], paths[page]] = is_typed
    return [(*pair, is_typed) for pair, is_typed in sorted(links.items())]


def _doubts(compilation: Compilation) -> Iterator[tuple[str, str, str | None]]:
    facts, paths = compilation.facts, compilation.site.paths
    replaced = {page for page, _ in facts.pairs(WG.supersededBy)}
    for page, status in facts.pairs(WG.status):
        if page in paths and page not in replaced and text_of(status).lower() in _RETIRED:
            yield paths[page], text_of(status).lower(), None
    for predicate, mark in _DOUBTS.items():
        for page, other in sorted(facts.pairs(predicate)):
            if page in paths and page != other:
                yield paths[page], mark if other in paths else mark.removesuffix(" by"), paths.get(other)
