"""Which commits added a log's entries, and which content pages a run of commits changed."""

import os
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from functools import cached_property, lru_cache
from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from wikigraph.base.rdf import WG
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.names import suffixes
from wikigraph.history.commits import Change, Commit, Repository, moves_in
from wikigraph.history.log_commits import KEY_LENGTH, line_additions
from wikigraph.history.reciprocal_edits import ReciprocalEdits
from wikigraph.read.discover import is_page_name, portable, without_suffix
from wikigraph.read.page import Page

REACH = timedelta(days=7)  # How far apart an entry and its commits may be, where nothing else bounds them.
_ALIKE = "-M75%"  # At git's own 50%, two short pages from one template are a rename.


class _Timeline(NamedTuple):
    """The edits of the wiki's pages. Each page goes by its last path, from the wiki root."""

    edits: list[list[tuple[Change, str]]]  # By position.
    positions: dict[str, list[int]]  # By page, the commits that edited it.
    former: dict[str, str]  # By each ending of a path that was moved or deleted, without its extension.


class GitEvidence:
    def __init__(self, compilation: Compilation, logs: Sequence[str]) -> None:
        self._compilation, self._site, self._project = compilation, compilation.site, compilation.project
        self._identities = compilation.statements.identities
        self._logs = {log: self._site.listing.pages[log] for log in sorted(logs)}

    @cached_property
    def _repository(self) -> Repository | None:
        outside = [Path(file) for log, file in self._logs.items() if log.startswith("../")]
        return Repository.around(self._project.wiki, self._project, outside)

    @cached_property
    def commits(self) -> list[Commit]:
        """Oldest first. A position is an index into this list."""
        return self._repository.commits[::-1] if self._repository else []

    @cached_property
    def _timeline(self) -> _Timeline:
        if not self._repository:
            return _Timeline([], {}, {})
        return _timeline_of(self._repository, self._repository.path_of(str(self._project.wiki / "_"))[:-1])

    def _log_files(self, repository: Repository) -> tuple[str, ...]:
        return tuple(file for file in self._logs.values() if Path(file).is_relative_to(repository.top))

    def commits_adding(self, lines: Sequence[str], *, is_needed: bool) -> list[int | None]:
        """For the first lines of entries, oldest first, the position of the commit that added each."""
        repository = self._repository
        additions = line_additions(repository, self._log_files(repository)) if repository else {}
        if additions is None and is_needed:
            self._project.feedback.notice(
                f"git could not read old versions of {min(self._logs)}, so ingests lack its evidence."
            )
        if not additions:
            return [None] * len(lines)
        positions: list[int | None] = []
        seen = Counter[str]()
        for line in reversed(lines):  # Of lines that repeat, the last entry has the last addition.
            key = line[:KEY_LENGTH]
            added, later = additions.get(key, ()), seen.get(key, 0)
            positions.append(added[-1 - later] if later < len(added) else None)
            seen[key] = later + 1
        return positions[::-1]

    def last_path(self, name: str) -> str | None:
        """Of a page that once had this name or path. It may since have been deleted."""
        return self._timeline.former.get(without_suffix(name).removeprefix(self._site.files.wiki_prefix))

    def unchanged(self, pages: Iterable[str], span: range) -> set[str]:
        """Those that git had by then, and that none of these commits edited."""
        positions, unchanged = self._timeline.positions, set()
        for page in pages:
            if (edited := positions.get(page)) and edited[0] < span.stop:
                index = bisect_left(edited, span.start)
                if index == len(edited) or edited[index] >= span.stop:
                    unchanged.add(page)
        return unchanged

    def start_of_first_entry(self, position: int) -> int:
        """No entry bounds the first one, and the pages that the wiki began with are not its work."""
        assert self._repository is not None
        earliest = self.commits[position].day - REACH
        logs = set(map(self._repository.path_of, self._log_files(self._repository)))
        start, found_pages = position, any(self._content_edits(position))
        while start > 0 and self.commits[start - 1].day >= earliest:
            changes = self.commits[start - 1].changes
            if found_pages and any(change.path in logs and not change.before for change in changes):
                break
            start -= 1
            found_pages = found_pages or any(self._content_edits(start))
        return start

    def pages_changed(self, spans: Sequence[range]) -> list[set[str] | None]:
        """For each run of commits, the pages that it really changed and that are still there.

        None if git shows no change to any content page.
        """
        if not self._repository or not spans:
            return [None] * len(spans)
        edits, there = [self._edits_of(span) for span in spans], self._identities
        changes = [change for each in edits for change, path in each if path in there]
        reciprocal = ReciprocalEdits(self._compilation, self._repository, changes)
        return [
            {path for change, path in each if path in there and not reciprocal.includes(change, path)}
            if each
            else None
            for each in edits
        ]

    def _edits_of(self, span: range) -> list[tuple[Change, str]]:
        if any(self.commits[position].is_cut_off for position in span):
            self._project.feedback.notice(
                "This is a shallow clone, so git cannot show what every ingest changed. "
                "Run `git fetch --unshallow`."
            )
            return []
        return [edit for position in span for edit in self._content_edits(position)]

    def _content_edits(self, position: int) -> Iterator[tuple[Change, str]]:
        return (edit for edit in self._timeline.edits[position] if self._is_content(edit[1]))

    def _is_content(self, path: str) -> bool:
        """A page that is gone is judged by its name, and by whether its folder is read."""
        if identity := self._identities.get(path):
            return identity.role == WG.ContentPage
        if any(path.startswith(each.rstrip("/") + "/") for each in self._site.listing.skipped):
            return False
        is_gone = not self._project.tree.kind(str(self._project.wiki / path))
        return is_gone and self._site.identify(path, Page()).role == WG.ContentPage


@lru_cache(maxsize=4)
def _timeline_of(repository: Repository, wiki: str) -> _Timeline:
    """`wiki` is its folder from the repository's root, and is empty or ends in `/`."""
    timeline = _Timeline([], defaultdict(list), {})
    last: dict[str, str] = {}  # By the path that a page had at the commit in hand.
    by_whole_path: dict[str, str] = {}
    of_pages = {
        commit.hash: [
            each for each in commit.changes if each.path.startswith(wiki) and is_page_name(each.path)
        ]
        for commit in repository.commits
    }
    present = {each.path: each.after for changes in reversed(of_pages.values()) for each in changes}
    names = Counter(basename(path) for path, blob in present.items() if blob)
    common = {name for name, count in names.items() if count > 1}
    sure = {commit: dict(moves_in(changes, common)) for commit, changes in of_pages.items()}
    similar = _moved_and_edited(repository, of_pages, sure)
    for commit, changes in of_pages.items():
        moves, edits = sure[commit] | similar.get(commit, {}), []
        for change in changes:
            edit = Change(change.path, moves[change].before, change.after) if change in moves else change
            if edit.after not in ("", edit.before):
                edits.append((edit, last.get(change.path) or change.path[len(wiki) :]))
        timeline.edits.append(edits)
        for added, removed in moves.items():
            last[removed.path] = last.get(added.path) or added.path[len(wiki) :]
        for gone in (change.path for change in changes if not change.after):
            stem, path = without_suffix(gone[len(wiki) :]), last.get(gone) or gone[len(wiki) :]
            by_whole_path.setdefault(stem, path)
            for name in suffixes(stem):
                timeline.former.setdefault(name, path)
    timeline.former.update(by_whole_path)
    timeline.edits.reverse()
    for position, edits in enumerate(timeline.edits):
        for _, page in edits:
            timeline.positions[page].append(position)
    return timeline


def _moved_and_edited(
    repository: Repository, by_commit: dict[str, list[Change]], sure: dict[str, dict[Change, Change]]
) -> dict[str, dict[Change, Change]]:
    """What git takes for renames, in the commits that add one page and remove another."""
    open_cases = {}
    for commit, changes in by_commit.items():
        paired = {change for pair in sure[commit].items() for change in pair}
        rest = {
            each.path: each for each in changes if each not in paired and not (each.before and each.after)
        }
        if len({not each.before for each in rest.values()}) == 2:
            open_cases[commit] = rest
    options = (
        "--no-walk=unsorted",
        "--stdin",
        _ALIKE,
        "--no-rename-empty",
        "--diff-filter=R",
        "--name-status",
        "-z",
        "--format=%H",
    )
    output = repository.log(*options, stdin="\n".join(open_cases).encode()) if open_cases else None
    found: dict[str, dict[Change, Change]] = defaultdict(dict)
    fields = (portable(os.fsdecode(each)) for each in (output or b"").split(b"\0"))
    for field in map(str.strip, fields):
        if not field.startswith("R"):
            commit = field
        elif None not in (pair := [open_cases[commit].get(next(fields)) for _ in range(2)]):
            removed, added = filter(None, pair)
            found[commit][added] = removed
    return found
