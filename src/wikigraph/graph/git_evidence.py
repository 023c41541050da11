"""Which commits added a log's entries, and which content pages a run of commits changed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path
from posixpath import basename

from wikigraph.base.cache import digest
from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import WG
from wikigraph.base.text import decode
from wikigraph.graph.commits import Change, Commit, Repository
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.reciprocal_edits import ReciprocalEdits
from wikigraph.read.discover import is_page_name
from wikigraph.read.logs import log_entries
from wikigraph.read.page import Page

_KEY_LENGTH = 200  # How much of a line identifies it.
_FIRST_ENTRY_REACH = timedelta(days=7)
Additions = dict[str, list[int]]  # For each line, the positions of the commits that added it, oldest first.


class GitEvidence:
    def __init__(self, compilation: Compilation) -> None:
        self._compilation, self._site, self._project = compilation, compilation.site, compilation.project

    @cached_property
    def _repository(self) -> Repository | None:
        files = self._site.listing.pages
        outside = [Path(files[log]) for log in self._compilation.logs if log.startswith("../")]
        return Repository.around(self._project.wiki, self._project.cache, outside)

    @cached_property
    def commits(self) -> list[Commit]:
        """Oldest first. A position is an index into this list."""
        return self._repository.commits[::-1] if self._repository else []

    def _tracked(self, role: str) -> dict[str, str]:
        """The pages with a role, by the path that git knows them by."""
        repository, files = self._repository, self._site.listing.pages
        if not repository:
            return {}
        top = str(repository.top / "_")[:-1]  # With its separator, also at the root of a drive.
        return {
            repository.path_of(files[path]): path
            for path, identity in self._compilation.statements.identities.items()
            if identity.role == role and files[path].startswith(top)
        }

    @cached_property
    def _content(self) -> dict[str, str]:
        return self._tracked(WG.ContentPage)

    def commits_adding(self, lines: Sequence[str]) -> list[int | None]:
        """For the first lines of entries, oldest first, the position of the commit that added each."""
        additions = self._additions()
        positions: list[int | None] = []
        for line in reversed(lines):  # Of lines that repeat, the last entry has the last addition.
            added = additions.get(line[:_KEY_LENGTH])
            positions.append(added.pop() if added else None)
        return positions[::-1]

    def _additions(self) -> Additions:
        repository, logs = self._repository, sorted(self._tracked(WG.Log).values())
        if not repository or not logs:
            return {}
        positions = {commit.hash: position for position, commit in enumerate(self.commits)}

        def read() -> Additions:
            # All logs at once, so that an entry which moved to an archive keeps its commit.
            files = [self._site.listing.pages[log] for log in logs]
            options = ("--reverse", "--patch", "--text", "-U0", "--format=%x00%x01%H")
            additions: Additions = defaultdict(list)
            if (patches := repository.log(*options, scopes=files)) is None:
                raise WikigraphError(
                    f"git could not read old versions of {logs[0]}, so ingests lack its evidence."
                )
            for patch in patches.split(b"\0\1")[1:]:
                name, *lines = decode(patch).split("\n")
                if name in positions:
                    _apply_patch(additions, lines, positions[name])
            return additions

        try:
            return self._project.cache.remember(
                "log-lines", digest(repository.version, logs), Additions, read
            )
        except WikigraphError as error:  # A partial clone lacks old versions, and we do not fetch them.
            self._project.feedback.notice(str(error))
            return {}

    def start_of_first_entry(self, position: int) -> int:
        """No entry bounds the first one, and the pages that the wiki began with are not its work."""
        earliest = self.commits[position].day - _FIRST_ENTRY_REACH
        logs = self._tracked(WG.Log)
        start, found_pages = position, any(map(self._is_content, self.commits[position].changes))
        while start > 0 and self.commits[start - 1].day >= earliest:
            changes = self.commits[start - 1].changes
            if found_pages and any(change.path in logs and not change.before for change in changes):
                break
            found_pages = found_pages or any(map(self._is_content, changes))
            start -= 1
        return start

    def pages_changed(self, spans: Sequence[Sequence[Commit]]) -> list[set[str] | None]:
        """For each run of commits, the pages that it really changed and that are still there.

        None if git shows no change to any content page.
        """
        if not self._repository or not spans:
            return [None] * len(spans)
        edits = [self._edits_of(span) for span in spans]
        changes = [change for each in edits for change, path in each if path]
        reciprocal = ReciprocalEdits(self._compilation, self._repository, changes)
        pages: list[set[str] | None] = []
        for each in edits:
            kept = {path for change, path in each if path and not reciprocal.includes(change, path)}
            pages.append(kept if each else None)
        return pages

    def _edits_of(self, span: Sequence[Commit]) -> list[tuple[Change, str | None]]:
        if any(commit.is_cut_off for commit in span):
            self._project.feedback.notice(
                "This is a shallow clone, so git cannot show what every ingest changed. "
                "Run `git fetch --unshallow`."
            )
            return []
        return [edit for commit in span for edit in self._edits[commit.hash]]

    @cached_property
    def _edits(self) -> dict[str, list[tuple[Change, str | None]]]:
        """Each commit's changes to content pages, with the page's path today, or None if it is gone."""
        today = dict(self._content)  # By the path that each page had at the commit in hand.
        edits: dict[str, list[tuple[Change, str | None]]] = {}
        for commit in reversed(self.commits):
            moves = dict(_moves(commit))
            edits[commit.hash] = []
            for change in commit.changes:
                before = moves[change].before if change in moves else change.before
                is_edit = change.after not in ("", before)
                if is_edit and (change.path in today or self._is_content(change)):
                    edits[commit.hash].append(
                        (Change(change.path, before, change.after), today.get(change.path))
                    )
            for added, removed in moves.items():
                if added.path in today:
                    today[removed.path] = today[added.path]
        return edits

    def _is_content(self, change: Change) -> bool:
        """A page that is gone is judged by its name, and by whether its folder is read."""
        if change.path in self._content:
            return True
        assert self._repository is not None
        file = self._repository.top / change.path
        if not is_page_name(change.path) or not file.is_relative_to(self._project.wiki) or file.exists():
            return False
        path = file.relative_to(self._project.wiki).as_posix()
        is_skipped = any(path.startswith(each.rstrip("/") + "/") for each in self._site.listing.skipped)
        return not is_skipped and self._site.identify(path, Page()).role == WG.ContentPage


def _moves(commit: Commit) -> Iterator[tuple[Change, Change]]:
    """Each file that the commit added, with a removed one that had the same content or the same name."""
    removed = [change for change in commit.changes if not change.after]
    by_content = {change.before: change for change in removed}
    by_name = {basename(change.path): change for change in removed}
    for change in commit.changes if removed else ():
        source = by_content.get(change.after) or by_name.get(basename(change.path))
        if source and not change.before:
            yield change, source


def _apply_patch(additions: Additions, patch: list[str], position: int) -> None:
    """A line that only moved is not added, and an entry that was reworded keeps its commit."""
    plus = Counter(line[1:].strip()[:_KEY_LENGTH] for line in patch if line.startswith("+"))
    minus = Counter(line[1:].strip()[:_KEY_LENGTH] for line in patch if line.startswith("-"))
    vacated: dict[tuple[date, str], list[int]] = defaultdict(list)
    for line in (minus - plus).elements():
        if additions.get(line):
            earlier = additions[line].pop()
            if stamp := _stamp(line):
                vacated[stamp].append(earlier)
    for line in (plus - minus).elements():
        stamp = _stamp(line) if vacated else None
        additions[line].append(vacated[stamp].pop(0) if stamp and vacated.get(stamp) else position)


def _stamp(line: str) -> tuple[date, str] | None:
    entries = log_entries(line)
    return (entries[0].day, entries[0].operation) if entries else None
