"""A wiki's passages in SQLite's full-text index, with the edges that retrieval follows."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from wikigraph.base.errors import WikigraphError
from wikigraph.base.memory import collector_paused
from wikigraph.base.rdf import DCTERMS, SKOS, WG, Term, text_of
from wikigraph.graph.compilation import Compilation
from wikigraph.insight.words import searchable

HOT_PAGE = "hot"
_LONGEST_PASSAGE = 1200
_MOST_HITS = 600
_TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
_SCHEMA = f"""
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE pages (path TEXT PRIMARY KEY, description TEXT) WITHOUT ROWID;
    CREATE TABLE passages (id INTEGER PRIMARY KEY, path TEXT, heading TEXT, line INTEGER, text TEXT);
    CREATE TABLE entries (id INTEGER PRIMARY KEY, path TEXT, text TEXT);
    CREATE TABLE links (path TEXT, other TEXT, typed INTEGER, PRIMARY KEY (path, other)) WITHOUT ROWID;
    CREATE TABLE doubts (path TEXT, mark TEXT, other TEXT);
    CREATE VIRTUAL TABLE passage_words USING fts5(names, heading, text, content='', tokenize="{_TOKENIZER}");
    CREATE VIRTUAL TABLE entry_words USING fts5(text, content='', tokenize="{_TOKENIZER}");
"""
_DOUBTS = {
    WG.supersededBy: "superseded by",
    WG.criticizedBy: "criticized by",
    WG.contradicts: "contradicted by",
}
_RETIRED = ("superseded", "deprecated")


class Passage(NamedTuple):
    path: str
    heading: str
    line: int
    text: str
    score: float = 0.0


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
        query = """SELECT path, heading, line, text, score FROM passages JOIN (
            SELECT rowid, -bm25(passage_words, 4, 2, 1) AS score FROM passage_words
            WHERE passage_words MATCH ? ORDER BY score DESC LIMIT ?
        ) AS hits ON id = hits.rowid ORDER BY score DESC, id"""
        return (
            [Passage(*row) for row in self._db.execute(query, (" OR ".join(terms), _MOST_HITS))]
            if terms
            else []
        )

    def entries(self, terms: Sequence[str], most: int) -> list[tuple[str, str]]:
        """The index lines that match, each with the page that it lists."""
        query = """SELECT path, entries.text FROM entry_words JOIN entries ON id = entry_words.rowid
            WHERE entry_words MATCH ? ORDER BY rank, id LIMIT ?"""
        return self._db.execute(query, (" OR ".join(terms), most)).fetchall() if terms else []

    def occurs(self, term: str) -> bool:
        return bool(
            self._db.execute(
                "SELECT 1 FROM passage_words WHERE passage_words MATCH ? LIMIT 1", (term,)
            ).fetchone()
        )

    def opening(self, path: str, most: int) -> list[Passage]:
        query = "SELECT path, heading, line, text FROM passages WHERE path = ? ORDER BY id LIMIT ?"
        return [Passage(*row) for row in self._db.execute(query, (path, most))]

    def description(self, path: str) -> str:
        row = self._db.execute("SELECT description FROM pages WHERE path = ?", (path,)).fetchone()
        return str(row[0]) if row else ""

    def neighbours(self, path: str) -> list[tuple[str, bool]]:
        return self._db.execute("SELECT other, typed FROM links WHERE path = ?", (path,)).fetchall()

    def doubts(self, path: str) -> list[Doubt]:
        return [
            Doubt(*row) for row in self._db.execute("SELECT mark, other FROM doubts WHERE path = ?", (path,))
        ]


@collector_paused()
def _build(compilation: Compilation, folder: Path) -> None:
    site, facts, identities = compilation.site, compilation.facts, compilation.statements.identities
    left_out = {*compilation.catalogs, site.top_page(HOT_PAGE)}
    paths = {
        site.iris[path]: path
        for path, each in identities.items()
        if not each.is_history and path not in left_out
    }
    names = {iri: [identities[path].title, site.link_name(path)] for iri, path in paths.items()}
    for predicate in (SKOS.altLabel, WG.tag, DCTERMS.description):
        for page, value in facts.pairs(predicate):
            names.get(page, []).append(text_of(value))
    descriptions = {page: text_of(value) for page, value in facts.pairs(DCTERMS.description)}
    with closing(sqlite3.connect(folder / "index.db")) as db, db:
        db.executescript(_SCHEMA)
        db.executemany(
            "INSERT INTO pages VALUES (?, ?)",
            ((path, descriptions.get(iri, "")) for iri, path in paths.items()),
        )
        for iri in compilation.project.feedback.track(list(paths), "Indexing pages"):
            known_as = searchable(" ".join(dict.fromkeys(names[iri]))[:1000])
            for each in list(_passages(compilation, paths[iri])) or [Passage(paths[iri], "", 1, "")]:
                row = db.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?)", each[:4]).lastrowid
                words = (row, known_as, searchable(each.heading), searchable(each.text))
                db.execute(
                    "INSERT INTO passage_words (rowid, names, heading, text) VALUES (?, ?, ?, ?)", words
                )
        for path, text in _index_lines(compilation):
            row = db.execute("INSERT INTO entries VALUES (NULL, ?, ?)", (path, text)).lastrowid
            db.execute("INSERT INTO entry_words (rowid, text) VALUES (?, ?)", (row, searchable(text)))
        db.executemany("INSERT INTO links VALUES (?, ?, ?)", _links(compilation, paths))
        db.executemany("INSERT INTO doubts VALUES (?, ?, ?)", _doubts(compilation))
        db.executescript("CREATE INDEX by_page ON passages (path); CREATE INDEX doubted ON doubts (path);")


def body_lines(compilation: Compilation, path: str) -> list[str]:
    """The page's lines, with those of its frontmatter empty."""
    from wikigraph.read.blocks import body_of, find_blocks

    text = compilation.site.text(path)
    return body_of(text, find_blocks(text)).split("\n")


def _passages(compilation: Compilation, path: str) -> Iterator[Passage]:
    """Each section, and a long one in pieces that end at a paragraph where they can."""
    page = compilation.pages[path]
    lines = [] if page.is_unreadable else body_lines(compilation, path)
    starts = [(0, ""), *((each.line, each.text) for each in page.headings), (len(lines) + 1, "")]
    for (line, heading), (end, _) in pairwise(starts):
        text, position = "\n".join(lines[line : end - 1]), 0
        while position < len(text):
            piece = text[position : position + _LONGEST_PASSAGE]
            if position + len(piece) < len(text):
                cuts = (piece.rfind(gap) for gap in ("\n\n", "\n", ". ", " "))
                piece = piece[: next((cut + 1 for cut in cuts if cut > _LONGEST_PASSAGE // 3), None)]
            if re.search(r"\w", piece):
                yield Passage(
                    path, heading, line + 1 + len(piece) - len(piece.lstrip("\n")), piece.strip("\n")
                )
            position, line = position + len(piece), line + piece.count("\n")


def _index_lines(compilation: Compilation) -> Iterator[tuple[str, str]]:
    site, catalogs = compilation.site, {compilation.site.iris[path]: path for path in compilation.catalogs}
    lines = {path: body_lines(compilation, path) for path in compilation.catalogs}
    listed = {
        (catalogs[s], line): o
        for (s, o), line in reversed(compilation.facts.stated[WG.mentions].items())
        if s in catalogs and o in site.paths
    }
    for (catalog, line), target in sorted(listed.items()):
        yield site.paths[target], "".join(lines[catalog][line - 1 : line]).strip()[:400]


def _links(compilation: Compilation, paths: dict[Term, str]) -> list[tuple[str, str, bool]]:
    links: dict[tuple[str, str], bool] = {}
    for predicate in (WG.linksTo, *compilation.project.vocabulary.edges - {WG.related}):
        for s, o in compilation.facts.stated.get(predicate, ()):
            if s != o and s in paths and o in paths:
                links[paths[s], paths[o]] = links[paths[o], paths[s]] = predicate != WG.linksTo
    return [(*pair, typed) for pair, typed in sorted(links.items())]


def _doubts(compilation: Compilation) -> Iterator[tuple[str, str, str | None]]:
    facts, paths = compilation.facts, compilation.site.paths
    replaced = {s for s, o in facts.pairs(WG.supersededBy) if o in paths}
    for page, status in facts.pairs(WG.status):
        if page in paths and page not in replaced and text_of(status).lower() in _RETIRED:
            yield paths[page], text_of(status).lower(), None
    for predicate, mark in _DOUBTS.items():
        for s, o in sorted(facts.pairs(predicate)):
            if s in paths and s != o:
                yield paths[s], mark if o in paths else mark.removesuffix(" by"), paths.get(o)
