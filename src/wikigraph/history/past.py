"""What a page held at the time when another file was removed."""

from collections import defaultdict
from posixpath import basename

from wikigraph.history.commits import Change, Repository, moves_in


class Past:
    """Paths are from the repository's root, and an age counts commits back from HEAD."""

    def __init__(self, repository: Repository) -> None:
        self._latest: dict[str, tuple[int, Change]] = {}
        # By file name, so that a page is followed from folder to folder.
        self._changes: dict[str, list[tuple[int, Change]]] = defaultdict(list)
        self._renames: dict[str, tuple[int, str]] = {}  # By the new path. Only those with no edit.
        for age, commit in enumerate(repository.commits):
            for change in commit.changes:
                self._latest.setdefault(change.path, (age, change))
                self._changes[basename(change.path)].append((age, change))
            for added, removed in moves_in(commit.changes):
                if added.after == removed.before:
                    self._renames.setdefault(added.path, (age, removed.path))

    def versions(self, page: str, removed: str) -> list[str] | None:
        """The blobs that the page may have been just before. None if no commit has changed it since."""
        removal, last = self._latest[removed]
        if last.after:  # The removal is not committed.
            return None
        since = -1
        while (rename := self._renames.get(page)) and since < rename[0] <= removal:
            since, page = rename
        earliest = {each.path: each.before for age, each in self._changes[basename(page)] if age <= removal}
        return list(filter(None, earliest.values())) if page in earliest else None
