"""A wiki's passages in SQLite's full-text index, with the edges that retrieval follows."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from wikigraph.base.errors import WikigraphError
from wikigraph.graph.compilation import Compilation
from wikigraph.insight.indexing import update_index
from wikigraph.insight.passages import Passage

_FILE = "index.db"
_MOST_HITS = 600


class Doubt(NamedTuple):
    mark: str
    other: str | None  # The path of the page that casts it.


class SearchIndex:
    def __init__(self, compilation: Compilation) -> None:
        try:
            folder = compilation.cached_folder("search", lambda at: update_index(compilation, at / _FILE))
        except sqlite3.OperationalError as error:
            raise WikigraphError(
                f"The search index could not be built: {error}. It needs disk space, and SQLite with FTS5."
            ) from error
        self._db = sqlite3.connect((folder / _FILE).as_uri() + "?immutable=1", uri=True)

    def close(self) -> None:
        self._db.close()

    def passages(self, terms: Sequence[str]) -> list[Passage]:
        """The best matches by BM25, with a page's names weighing most, then the heading, then the text."""
        if not terms:
            return []
        # Ties go by path, since row numbers depend on the order in which pages were last changed.
        query = """WITH hits AS (
                SELECT rowid, -bm25(passage_words, 4, 2, 1) AS score FROM passage_words(:terms)
            ), best AS (SELECT score FROM hits ORDER BY score DESC LIMIT :most)
            SELECT path, heading, line, text, score FROM hits CROSS JOIN passages ON id = hits.rowid
            WHERE score >= (SELECT min(score) FROM best) ORDER BY score DESC, path, id LIMIT :most"""
        rows = self._db.execute(query, {"terms": " OR ".join(terms), "most": _MOST_HITS})
        return [Passage(*row) for row in rows]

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
        row = self._db.execute("SELECT neighbours FROM links WHERE path = ?", (path,)).fetchone()
        return msgspec.msgpack.decode(row[0], type=list[tuple[str, bool]]) if row else []

    def doubts(self, path: str) -> list[Doubt]:
        query = "SELECT mark, other FROM doubts WHERE path = ? ORDER BY rowid"
        return [Doubt(*row) for row in self._db.execute(query, (path,))]
