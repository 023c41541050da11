"""The passages' vectors, and how near each is to a question. Only a wiki with a model loads this."""

import hashlib
import sqlite3
import zlib
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy
from numpy.typing import NDArray

from wikigraph.retrieval.indexing import IndexedPages, stored_passages
from wikigraph.retrieval.model import Model
from wikigraph.retrieval.passages import as_read


class _Block(NamedTuple):
    """A page's vectors, and the place in the page of each one's passage."""

    version: bytes
    places: list[int]
    vectors: NDArray[numpy.int8]


class Vectors:
    """A vector is stored under a hash of its text, so it outlasts other edits, moves and upgrades."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._blocks: dict[str, _Block] = {}
        self.waiting_pages = 0  # Those with a passage that has no vector. They are matched by words alone.

    def _texts(self, db: sqlite3.Connection, page: int) -> list[tuple[int, int, str]]:
        """Each passage that is worth a vector: its place, the vector's id and the text to embed."""
        (title,) = db.execute("SELECT title FROM about WHERE page = ?", (page,)).fetchone()
        passages, found = stored_passages(db, page), []
        kind = "prose" if any(each.kind == "prose" for each in passages) else "properties"
        for place, each in enumerate(passages):
            if each.kind == kind:
                above = ": ".join(dict.fromkeys(filter(None, (title[:200], each.heading[:200]))))
                text = f"{above}. {as_read(each.text)}"
                hashed = hashlib.sha256((self.model.choice.key + text).encode()).digest()
                found.append((place, int.from_bytes(hashed[:8], signed=True), text))
        return found

    def load(self, db: sqlite3.Connection, pages: IndexedPages) -> dict[int, str]:
        """Take in the pages that changed. Returns the texts that have no vector yet, by id."""
        earlier, blocks, waiting = self._blocks, {}, 0
        backlog: dict[int, str] = {}
        for path, number in pages.ids.items():
            version = pages.versions[path]
            if (block := earlier.get(path)) and block.version == version:
                blocks[path] = block
                continue
            texts = self._texts(db, number)
            stored = [_stored(db, key) for _, key, _ in texts]
            if all(stored):
                matrix = numpy.frombuffer(b"".join(stored), numpy.int8).reshape(-1, self.model.dimensions)
                blocks[path] = _Block(version, [place for place, _, _ in texts], matrix)
            else:
                waiting += 1
                backlog |= {key: text for (_, key, text), has in zip(texts, stored, strict=True) if not has}
        self._blocks, self.waiting_pages = blocks, waiting
        return backlog

    def catch_up(self, db: sqlite3.Connection, pages: IndexedPages, most: int) -> None:
        """Embed what is new, unless it is more than `most` passages."""
        backlog = self.load(db, pages)
        if 0 < len(backlog) <= most:
            store(db, ((key, self.model.of_passage(text)) for key, text in backlog.items()))
            self.load(db, pages)

    def drop_unused(self, db: sqlite3.Connection, pages: IndexedPages) -> int:
        """Returns how many vectors are left."""
        used = {key for number in pages.paths for _, key, _ in self._texts(db, number)}
        stored = {key for (key,) in db.execute("SELECT id FROM vectors")}
        db.executemany("DELETE FROM vectors WHERE id = ?", ((key,) for key in stored - used))
        return len(stored & used)

    def compare(self, question: str, among: Collection[str] | None) -> "Comparison | None":
        blocks = {path: each for path, each in self._blocks.items() if each.places}
        if not blocks or (among is not None and blocks.keys().isdisjoint(among)):
            return None
        # Sums of products of bytes are exact, so the order of the pages cannot change a score.
        asked = numpy.frombuffer(self.model.of_question(question), numpy.int8).astype(numpy.float32)
        products = numpy.concatenate([each.vectors.dot(asked) for each in blocks.values()])
        return Comparison(blocks, products.astype(numpy.int64), self.model.scale**2, among)


class Comparison:
    """How near each passage is to one question: 0 for the wiki's mean or less, and 1 for the nearest."""

    def __init__(
        self,
        blocks: dict[str, _Block],
        products: NDArray[numpy.int64],
        unit: float,
        among: Collection[str] | None,
    ) -> None:
        starts = numpy.cumsum([0, *(len(each.places) for each in blocks.values())])[:-1]
        self._blocks, self._products = blocks, products
        self._starts = dict(zip(blocks, starts.tolist(), strict=True))
        # One more passage that has nothing to do with the question gives a wiki of one passage a mean too.
        self._mean = int(products.sum()) / (len(products) + 1)
        nearest = zip(blocks, numpy.maximum.reduceat(products, starts).tolist(), strict=True)
        self.pages: dict[str, float] = {
            path: product - self._mean
            for path, product in nearest
            if product > self._mean and (among is None or path in among)
        }
        self._best = max(self.pages.values(), default=unit)
        self._unit = unit

    def cosine(self, path: str) -> float:
        """Of the page's nearest passage, or 0 if that is no nearer than the mean."""
        return (self.pages[path] + self._mean) / self._unit if path in self.pages else 0

    def of_page(self, path: str) -> dict[int, float]:
        if path not in self._blocks:
            return {}
        places, start = self._blocks[path].places, self._starts[path]
        products = self._products[start : start + len(places)].tolist()
        return {at: max(0, each - self._mean) / self._best for at, each in zip(places, products, strict=True)}


def _checksum(key: int, vector: bytes) -> int:
    return zlib.crc32(vector, key & 0xFFFFFFFF)


def _stored(db: sqlite3.Connection, key: int) -> bytes:
    row = db.execute("SELECT vector, checksum FROM vectors WHERE id = ?", (key,)).fetchone()
    return row[0] if row and isinstance(row[0], bytes) and row[1] == _checksum(key, row[0]) else b""


def store(db: sqlite3.Connection, vectors: Iterable[tuple[int, bytes]]) -> None:
    rows = [(key, vector, _checksum(key, vector)) for key, vector in vectors]
    db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
