"""A wiki's search index: one long-lived object, brought up to date page by page."""

import sqlite3
import threading
from collections.abc import Callable, Collection, Iterable, Sequence
from math import log
from typing import TYPE_CHECKING, TypeVar

import msgspec

from wikigraph.base.cache import digest
from wikigraph.base.errors import WikigraphError
from wikigraph.base.text import counted
from wikigraph.graph.compilation import Compilation, Delta
from wikigraph.read.page import Link
from wikigraph.retrieval.database import Database
from wikigraph.retrieval.indexing import PLACE_BITS, IndexedPages, stored_passages, wanted_versions
from wikigraph.retrieval.model import Model, chosen_model
from wikigraph.retrieval.page_facts import PageFacts
from wikigraph.retrieval.passages import Passage, trimmed

if TYPE_CHECKING:
    from wikigraph.retrieval.vectors import Vectors

T = TypeVar("T")
# The most passages that a question embeds on its way, in some seconds. A longer backlog is left to `embed`.
_USUAL_BACKLOG = 200
_WRITERS_PATIENCE = 120  # Seconds.
_MANY_PASSAGES = 5000
SATURATION = 2.2  # What a term's score in a passage tends to as it repeats, in FTS5's BM25.


class SearchIndex:
    """It holds no file open, so it needs no closing, and threads may share it."""

    def __init__(self, compilation: Compilation) -> None:
        self._database, self._lock = Database(compilation.project.cache), threading.Lock()
        self._vectors: Vectors | None = None
        self.compilation, self._pages = compilation, IndexedPages()
        project, flavor = compilation.project, compilation.site.flavor
        # All but a page's own bytes that its rows depend on.
        self._policy = digest(
            project.config, list(project.ontology.triples), type(flavor).__name__, flavor.syntax
        )
        self._hot = compilation.site.hot_page()
        self._versions = wanted_versions(compilation, self._hot, compilation.pages)

    @classmethod
    def of(cls, compilation: Compilation) -> "SearchIndex":
        return compilation.follower(cls)

    def follow(self, delta: Delta) -> None:
        """The file is brought up to date at the next question."""
        compilation, paths = self.compilation, delta.site.pages
        if delta.is_sweeping or any("/" not in path for path in (*delta.site.added, *delta.site.removed)):
            hot, self._hot = self._hot, compilation.site.hot_page()
            paths = {*self._versions, *compilation.pages} if delta.is_sweeping or hot != self._hot else paths
        for path in paths:
            self._versions.pop(path, None)
        self._versions |= wanted_versions(compilation, self._hot, compilation.pages.keys() & paths)

    def _catch_up(self, db: sqlite3.Connection) -> sqlite3.Connection:
        self._pages.update(db, self.compilation, self._versions)
        return db

    def read(self, work: "Callable[[Reader], T]", backlog: int = _USUAL_BACKLOG) -> T:
        """Run `work` on the index as of the last update, whatever other processes did to the file since."""

        def with_reader(db: sqlite3.Connection) -> T:
            self._catch_up(db)
            return work(Reader(db, self.compilation, self._pages, self._hot, self._meaning(db, backlog)))

        with self._lock:
            return self._database.transact(self._policy, with_reader)

    def write(self, work: Callable[[sqlite3.Connection, IndexedPages], T]) -> T:
        """For work that must reach the file. Raises sqlite3.Error and OSError."""
        with self._lock:
            return self._database.transact_in_file(
                self._policy, lambda db: work(self._catch_up(db), self._pages), _WRITERS_PATIENCE
            )

    def _meaning(self, db: sqlite3.Connection, most: int) -> "Vectors | None":
        project = self.compilation.project
        if not (choice := chosen_model(project.cache.folder)):
            return None
        try:
            if self._vectors is None or self._vectors.model.choice != choice:
                if obstacle := choice.obstacle():
                    raise WikigraphError(obstacle)
                from wikigraph.retrieval.vectors import Vectors

                self._vectors = Vectors(Model(choice))
        except WikigraphError as error:
            project.feedback.notice(f"Pages are ranked by words alone. {error}")
            return None
        self._vectors.catch_up(db, self._pages, most)
        if waiting := self._vectors.waiting_pages:
            project.feedback.notice(
                f"{counted(waiting, 'page')} can be found by words alone, until you run `wikigraph embed`."
            )
        return self._vectors


class Reader:
    """The index within one transaction."""

    def __init__(
        self,
        db: sqlite3.Connection,
        compilation: Compilation,
        pages: IndexedPages,
        hot: str | None,
        vectors: "Vectors | None",
    ) -> None:
        self._db, self.compilation, self.hot, self.vectors = db, compilation, hot, vectors
        self.site, self.facts = compilation.site, PageFacts(compilation)
        self.ids, self._paths, self._lengths = pages.ids, pages.paths, pages.lengths
        self.passage_count = sum(pages.lengths.values())
        self._passages: dict[str, list[Passage]] = {}
        self._counts: dict[str, int] = {}

    def relative_length(self, path: str) -> float:
        """1 for a page with the wiki's mean number of passages."""
        return self._lengths[path] * len(self._lengths) / self.passage_count

    def count(self, term: str) -> int:
        """How many passages have the term."""
        if term not in self._counts:
            self._counts[term] = self._db.execute(
                "SELECT count(*) FROM passage_words(?)", (term,)
            ).fetchone()[0]
        return self._counts[term]

    def is_everywhere(self, term: str) -> bool:
        """Whether the term tells too little to be worth scoring each passage that has it."""
        return self.count(term) > _MANY_PASSAGES and self.count(term) > self.passage_count / 2

    def matches(self, term: str) -> dict[str, dict[int, float]]:
        """By page and place, BM25 less the term's rarity. Names weigh most, then the heading."""
        query = "SELECT rowid, bm25(passage_words, 3, 2, 1) FROM passage_words(?)"
        rows = self._db.execute(query, (term,)).fetchall()
        # FTS5's own weight is nil for a term in half of the passages, as a small wiki's subject may be.
        rarity = log((self.passage_count - len(rows) + 0.5) / (len(rows) + 0.5))
        factor, mask = -1 / (rarity if rarity > 0 else 1e-6), (1 << PLACE_BITS) - 1
        found: dict[int, dict[int, float]] = {}
        for row, score in rows:
            found.setdefault(row >> PLACE_BITS, {})[row & mask] = score * factor
        return {self._paths[number]: places for number, places in found.items()}

    def has_term(self, path: str, term: str) -> bool:
        query = "SELECT 1 FROM passage_words(?) WHERE rowid >= ? AND rowid < ? LIMIT 1"
        number = self.ids[path]
        return bool(
            self._db.execute(query, (term, number << PLACE_BITS, number + 1 << PLACE_BITS)).fetchone()
        )

    def named(self, names: Iterable[str]) -> dict[str, list[str]]:
        """The pages that have each name as their file's name, title or alias."""
        query = "SELECT name, page FROM names WHERE name IN (SELECT value FROM json_each(?))"
        found: dict[str, list[str]] = {}
        for name, number in self._db.execute(query, (msgspec.json.encode(list(names)).decode(),)):
            found.setdefault(name, []).append(self._paths[number])
        return found

    def entries(self, terms: Sequence[str], most: int, among: Collection[str] | None) -> dict[str, str]:
        """For each page that a matching index line lists, the best such line. The best page comes first."""
        query = """SELECT path, targets, entries.text FROM entry_words(?)
            CROSS JOIN entries ON entries.id = entry_words.rowid CROSS JOIN pages ON pages.id = page
            ORDER BY bm25(entry_words), entries.text, path LIMIT ?"""
        lines: dict[str, str] = {}
        for catalog, targets, text in self._db.execute(query, (" OR ".join(terms), most)) if terms else ():
            links = (each.partition(" ") for each in targets.split("\n"))
            found = (self.site.follow(Link(target, 1, form), catalog).found for form, _, target in links)
            path = next((each.path for each in found if each.kind == "page"), None)
            if path and path not in lines and (among is None or path in among):
                lines[path] = trimmed(text, 600)
        return lines

    def passages(self, path: str) -> list[Passage]:
        if path not in self._passages:
            self._passages[path] = stored_passages(self._db, self.ids[path]) if path in self.ids else []
        return self._passages[path]

    def description(self, path: str) -> str:
        row = self._db.execute(
            "SELECT description FROM about WHERE page = ?", (self.ids.get(path),)
        ).fetchone()
        return str(row[0]) if row else ""
