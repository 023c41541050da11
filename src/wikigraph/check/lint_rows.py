"""The rows of lint queries: from the cache where all that a query reads is as it was, else from Oxigraph."""

from contextlib import closing
from datetime import date

from wikigraph.base.cache import digest
from wikigraph.check.lint_inputs import LintInputs, Pieces
from wikigraph.graph.compilation import Compilation
from wikigraph.query.answer import Row
from wikigraph.query.store import BackgroundStore, rows_of
from wikigraph.read.tree import content_key

_ENTRY = "lint"


class LintRows:
    """The queries start at once and run in the background, so that SHACL can run at the same time."""

    def __init__(
        self, compilation: Compilation, queries: dict[str, str], today: date, *, are_built_in: bool
    ) -> None:
        """`queries` are by rule. A project's own may read anything, even the time, so they always run."""
        self._cache = compilation.project.cache if are_built_in and not compilation.is_partial else None
        # By rule, a digest of its query and inputs, and its rows as text.
        self._known = (self._cache and self._cache.read(_ENTRY, "", dict[str, tuple[str, bytes]])) or {}
        self._asked: dict[str, str] = {}
        self._unloaded: dict[str, bytes] = {}
        self._digests: dict[str, bytes] = {}
        inputs = LintInputs(compilation, today)
        with closing(BackgroundStore()) as self._store:
            for name, query in queries.items():
                pieces = inputs.of(query, is_narrow=are_built_in)
                key = digest(query, self._digests_of(pieces))
                if self._known.get(name, ("",))[0] != key:
                    self._asked[name] = key
                    for piece in pieces:
                        self._store.load(self._unloaded.pop(piece, b""))
                    self._store.ask(query)
        self._unloaded.clear()

    def _digests_of(self, pieces: Pieces) -> list[bytes]:
        for name, write in pieces.items():
            if name not in self._digests:
                self._unloaded[name] = write()
                self._digests[name] = content_key(self._unloaded[name])
        return [self._digests[name] for name in pieces]

    def take(self, name: str) -> list[Row]:
        """Call this once for each rule, in their order. Raises what the query raised."""
        if name in self._asked:
            self._known[name] = self._asked.pop(name), self._store.next_answer()
            if self._cache and not self._asked:
                self._cache.write(_ENTRY, "", self._known)
        return rows_of(self._known[name][1])
