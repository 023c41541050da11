"""The index's SQLite file, which is updated in place, and its stand-in when the file cannot be had.

SQLite has no checksums, so each write ends with a seal of the file's size, times and inode. A file that does
not match its seal was left by a killed process, an older wikigraph or a stranger, and only its vectors, which
are dear and carry checksums of their own, are kept.
"""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from wikigraph.base.cache import Cache, digest
from wikigraph.base.errors import WikigraphError

T = TypeVar("T")
FILE = "search-1.db"  # The number is the version of `vectors`, the one table that outlives an upgrade.
_SEAL = "search-seal"
_PATIENCE = 3.0  # Seconds to wait for another process, before doing without the file.
_WORDS = "content='', tokenize=\"porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'\""
_TABLES = {
    "pages": "TABLE pages (id INTEGER PRIMARY KEY, path TEXT UNIQUE, version BLOB, passages INT)",
    "about": "TABLE about (page INTEGER PRIMARY KEY, title TEXT, known_as TEXT, description TEXT)",
    "names": "TABLE names (name TEXT, page INT, PRIMARY KEY (name, page), UNIQUE (page, name)) WITHOUT ROWID",
    "passages": "TABLE passages (id INTEGER PRIMARY KEY, heading TEXT, line INT, kind TEXT, text TEXT)",
    "entries": "TABLE entries (id INTEGER PRIMARY KEY, page INT, targets, text, UNIQUE (page, id))",
    "passage_words": f"VIRTUAL TABLE passage_words USING fts5(names, heading, text, {_WORDS})",
    "entry_words": f"VIRTUAL TABLE entry_words USING fts5(text, {_WORDS})",
}
_VECTORS = "CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, vector BLOB, checksum INT)"
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Database:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._file = cache.folder and cache.folder / FILE
        self._memory: sqlite3.Connection | None = None
        self._memory_policy = ""
        self._given_up_at = ""  # The state of the file when memory took its place.

    def transact(self, policy: str, work: Callable[[sqlite3.Connection], T]) -> T:
        """Run `work` in one transaction, alone. It may be run again, on a database that lacks more."""
        if self._file and (self._memory is None or _state(self._file) != self._given_up_at):
            with suppress(sqlite3.Error, OSError):
                result = self.transact_in_file(policy, work, _PATIENCE)
                self._memory = None
                return result
            self._memory, self._given_up_at = None, _state(self._file)
        try:
            if self._memory is None or policy != self._memory_policy:
                self._memory, self._memory_policy = self._in_memory(policy), policy
            with self._memory:
                return work(self._memory)
        except sqlite3.OperationalError as error:
            raise WikigraphError(
                f"The search index could not be built: {error}. It needs SQLite with FTS5."
            ) from error

    def transact_in_file(self, policy: str, work: Callable[[sqlite3.Connection], T], patience: float) -> T:
        """For work that is lost unless it is saved. Raises sqlite3.Error and OSError."""
        assert self._file is not None
        try:
            return self._in_file(self._file, policy, work, patience)
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            # A plain error in a sealed file is the query's fault, and no reason to lose the vectors.
            is_suspect = code == sqlite3.SQLITE_ERROR and not self._is_sealed(self._file, policy)
            if code not in _DAMAGED and not is_suspect:
                raise
        self._file.unlink(missing_ok=True)
        return self._in_file(self._file, policy, work, patience)

    def _in_file(
        self, file: Path, policy: str, work: Callable[[sqlite3.Connection], T], patience: float
    ) -> T:
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        # A connection for each transaction, so that none outlives a file that was deleted or replaced.
        with closing(sqlite3.connect(file, timeout=patience)) as db:
            db.execute("BEGIN EXCLUSIVE")
            db.execute("PRAGMA locking_mode = EXCLUSIVE")  # Keeps the lock past the commit, for the seal.
            inode = file.stat().st_ino
            if not (was_sealed := self._is_sealed(file, policy)):
                _start_again(db)
            result = work(db)
            db.commit()
            if (db.total_changes or not was_sealed) and file.stat().st_ino == inode:
                self._cache.write(_SEAL, policy, _state(file))
            return result

    def _is_sealed(self, file: Path, policy: str) -> bool:
        return self._cache.read(_SEAL, policy, str) == _state(file)

    def _in_memory(self, policy: str) -> sqlite3.Connection:
        """A copy of the file if that can still be read, as on a full disk, and else an empty database."""
        if self._file:
            with suppress(sqlite3.Error, OSError):
                return self._copy(self._file, policy)
        memory = sqlite3.connect(":memory:", check_same_thread=False)
        _start_again(memory)
        return memory

    def _copy(self, file: Path, policy: str) -> sqlite3.Connection:
        memory = sqlite3.connect(":memory:", check_same_thread=False)
        with closing(sqlite3.connect(file.as_uri() + "?mode=ro", uri=True, timeout=0)) as db:
            db.execute("BEGIN")
            db.execute("SELECT 1 FROM vectors LIMIT 1")  # Takes the lock, for which a backup waits for ever.
            db.backup(memory)
            if not self._is_sealed(file, policy):
                _start_again(memory)
        return memory


def _state(file: Path) -> str:
    try:
        status = os.stat(file)
    except OSError:
        return ""
    return digest(status.st_size, status.st_mtime_ns, status.st_ctime_ns, str(status.st_ino))


def _start_again(db: sqlite3.Connection) -> None:
    for name in _TABLES:
        db.execute(f"DROP TABLE IF EXISTS {name}")
    if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise sqlite3.DatabaseError("the file is damaged")
    for definition in _TABLES.values():
        db.execute(f"CREATE {definition}")
    db.execute(_VECTORS)
    db.execute("PRAGMA user_version = 0")
