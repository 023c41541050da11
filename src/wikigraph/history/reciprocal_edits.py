"""The edits in git that only wrote the other direction of an edge, or a date, and so added no knowledge."""

from collections.abc import Sequence
from functools import lru_cache

from wikigraph.base.cache import digest
from wikigraph.base.rdf import DCTERMS
from wikigraph.base.text import decode, fold_key
from wikigraph.graph.compilation import Compilation
from wikigraph.history.commits import Change, Repository
from wikigraph.read.blocks import body_of, find_blocks
from wikigraph.read.dates import parse_date
from wikigraph.read.discover import folder_of
from wikigraph.read.page import Value

_BATCH = 500  # Edits whose files are in memory at once.
# By a pair of blobs: the frontmatter values that the edit added, or None if it did anything else.
_Added = dict[str, list[Value] | None]


class ReciprocalEdits:
    def __init__(self, compilation: Compilation, repository: Repository, changes: Sequence[Change]) -> None:
        self._compilation, self._project, self._repository = compilation, compilation.project, repository
        # Whoever adds a reciprocal key often sets `updated` too.
        self._stamp_keys = sorted(map(fold_key, self._project.vocabulary.spellings[DCTERMS.modified]))
        self._added = self._read([change for change in changes if change.before])

    def includes(self, change: Change, page: str) -> bool:
        added = self._added.get(_blob_pair(change))
        return added is not None and all(self._is_reciprocal(page, value) for value in added)

    def _read(self, edits: list[Change]) -> _Added:
        key = digest(self._stamp_keys, sorted(self._project.vocabulary.keys), self._project.config.limits)
        known = _known_edits(self._repository, key)
        new = [edit for edit in edits if _blob_pair(edit) not in known]
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            blobs = self._repository.blobs([blob for edit in batch for blob in (edit.before, edit.after)])
            for edit in batch:
                if edit.before in blobs and edit.after in blobs:  # A partial clone may lack them.
                    known[_blob_pair(edit)] = self._added_values(blobs[edit.before], blobs[edit.after])
        if new:
            self._repository.cache.write("edits", key, known)
        return known

    def _added_values(self, before: bytes, after: bytes) -> list[Value] | None:
        if _body(before) != _body(after):
            return None
        old, new = self._values(before), self._values(after)
        if not old.keys() <= new.keys():
            return None
        return [value for key, value in new.items() if key not in old]

    def _values(self, data: bytes) -> dict[tuple[str, str, str], Value]:
        from wikigraph.read.parse import parse_page

        return {
            (value.key, value.subkey, value.text): value
            for value in parse_page(data, self._project.config.limits).values
            if value.text and not self._is_a_stamp(value)
        }

    def _is_a_stamp(self, value: Value) -> bool:
        """A number may look like a date, and an edge may lead to a day's page."""
        key = fold_key(value.key)
        is_own_date = key not in self._project.vocabulary.keys and not value.text.isdecimal()
        return key in self._stamp_keys or (is_own_date and parse_date(value.text) is not None)

    def _is_reciprocal(self, page: str, value: Value) -> bool:
        """Whether the value is an edge whose target states the same edge the other way round."""
        vocabulary, site = self._project.vocabulary, self._compilation.site
        key = vocabulary.keys.get(fold_key(value.key))
        if not key or key.term not in vocabulary.inverses:
            return False
        stated = self._compilation.facts.stated.get(vocabulary.inverses[key.term], {})
        for name in [link.target for link in value.links] or [value.text]:
            target = site.resolver.link(name, folder_of(page))
            if target.kind != "page" or (site.iris[target.path], site.iris[page]) not in stated:
                return False
        return True


@lru_cache(maxsize=4)
def _known_edits(repository: Repository, key: str) -> _Added:
    """Its callers add to it, which is safe since what a pair of blobs shows never changes."""
    return repository.cache.read("edits", key, _Added) or {}


def _blob_pair(change: Change) -> str:
    return change.before + change.after


def _body(data: bytes) -> str:
    text = decode(data)
    return body_of(text, find_blocks(text)).strip()
