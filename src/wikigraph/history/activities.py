"""A wiki's log entries and ingests, each with its pages. docs/metrics.md gives the rules."""

import re
from collections import Counter
from datetime import date
from functools import lru_cache
from itertools import pairwise
from typing import Literal

import msgspec

from wikigraph.graph.compilation import Compilation
from wikigraph.history.git_evidence import REACH, GitEvidence
from wikigraph.history.logs import oldest_first, read_log, words_of
from wikigraph.history.named_pages import NamedPages
from wikigraph.history.settings import history_rules

INGEST = "ingest"


class Activity(msgspec.Struct, gc=False):
    key: str  # The entry's first line, or the commit's hash.
    day: date
    operation: str
    subject: str
    is_ingest: bool
    log: str | None = None
    line: int | None = None
    pages: set[str] = set()
    evidence: Literal["log", "git"] | None = None
    # The pages that the entry names and that git shows no change to. None if git cannot tell.
    unchanged: set[str] | None = None
    unnamed: set[str] = set()  # The pages that its commit created and that it does not name.

    def take_from_git(self, pages: set[str] | None) -> None:
        if pages is not None:
            self.pages, self.evidence = pages, "git"


class Activities(msgspec.Struct):
    all: list[Activity] = []
    damaged_lines: dict[str, list[int]] = {}  # By log.


def activities_of(compilation: Compilation, *, only_ingest_pages: bool = False) -> Activities:
    """With `only_ingest_pages`, the pages that other entries name are not looked up."""
    own = frozenset(name.lower() for name in compilation.project.config.ingest_operations)
    mirrors, found = compilation.site.listing.mirrors(), Activities()
    logs = sorted(log for log in compilation.logs if mirrors.get(log) not in compilation.logs)
    git = GitEvidence(compilation, logs)
    for log in logs:
        _add_logged(found, compilation, log, own, git, only_ingest_pages)
    if any(each.is_ingest for each in found.all):
        _add_git_evidence(git, found.all)
    else:
        found.all += _committed(git, own | history_rules().ingest_words)
    return found


@lru_cache(maxsize=1024)
def _is_ingest(operation: str, own: frozenset[str]) -> bool:
    """`batch-ingest` and `ingest-pt2` are ingests, and `fix ingest` is not."""
    rules, words = history_rules(), words_of(operation)
    if operation in own:
        return True
    phrase = f" {' '.join(words)} "
    has_word = any(f" {' '.join(words_of(each))} " in phrase for each in own | rules.ingest_words)
    return has_word and (rules.other_work_words - own).isdisjoint(words)


def _add_logged(
    found: Activities,
    compilation: Compilation,
    log: str,
    own: frozenset[str],
    git: GitEvidence,
    only_ingest_pages: bool,
) -> None:
    notice = compilation.project.feedback.notice
    if compilation.pages[log].is_unreadable:
        notice(f"{log} cannot be read, so its entries are left out. `wikigraph lint` says why.")
    elif bad := next((each for each in compilation.pages[log].problems if each.rule == "bad-encoding"), None):
        notice(f"{log}:{bad.line}: this is not UTF-8, so the log's entries may be misread. Mend the line.")
    text = compilation.site.text(log)
    read = read_log(text, own)
    if read.mended:
        found.damaged_lines[log] = list(read.mended)
    if guessed := next((entry for entry in read.entries if entry.is_day_guessed), None):
        notice(f"{log}:{guessed.line}: the date could be two days, and was read day first. Write YYYY-MM-DD.")
    names = NamedPages(compilation, log, text, read.mended, git.last_path)
    for entry in oldest_first(read.entries, text):
        is_ingest = _is_ingest(entry.operation, own)
        activity = Activity(
            entry.first_text, entry.day, entry.operation, entry.subject, is_ingest, log, entry.line
        )
        if is_ingest or not only_ingest_pages:
            activity.pages, names_lost_page = names.between(entry.line, entry.last_line)
            activity.evidence = "log" if activity.pages or names_lost_page else None
        found.all.append(activity)


def _committed(git: GitEvidence, ingests: frozenset[str]) -> list[Activity]:
    words = "|".join(map(re.escape, sorted(ingests)))
    says_ingest = re.compile(rf"(?<![a-z])(?:{words})(?:s|ed|ing)?(?![a-z])", re.IGNORECASE)
    commits = {
        position: commit
        for position, commit in enumerate(git.commits)
        if commit.changes and says_ingest.search(commit.subject) and not commit.subject.startswith("Revert ")
    }
    activities = [Activity(each.hash, each.day, INGEST, each.subject, True) for each in commits.values()]
    spans = [range(position, position + 1) for position in commits]
    for activity, pages in zip(activities, git.pages_changed(spans), strict=True):
        activity.take_from_git(pages)
    return activities


def _add_git_evidence(git: GitEvidence, activities: list[Activity]) -> None:
    """An entry's commits are those after the previous entry's, up to the one that added it."""
    in_order = sorted(activities, key=lambda each: each.day)
    is_needed = any(each.is_ingest and not each.pages for each in in_order)
    placed = git.commits_adding([each.key for each in in_order], is_needed=is_needed)
    boundaries = sorted({position for position in placed if position is not None})
    starts = {position: previous + 1 for previous, position in pairwise(boundaries)}
    ends = dict(pairwise([*boundaries, len(git.commits)]))
    ingests = [
        (each, at) for each, at in zip(in_order, placed, strict=True) if each.is_ingest and at is not None
    ]
    # One commit that brings several ingests, as a first import does, says nothing about any one of them.
    ingests_at, entries_at = Counter(position for _, position in ingests), Counter(placed)
    wanted, spans = [], []
    for activity, position in ingests:
        if activity.pages:
            # Some commit the entry first and its pages next. One that came much later was copied or restored.
            if git.commits[position].day - activity.day <= REACH:
                activity.unchanged = git.unchanged(
                    activity.pages, range(starts.get(position, 0), ends[position])
                )
                if position and entries_at[position] == 1:  # The first commit may bring a whole wiki.
                    activity.unnamed = git.created(position) - activity.pages
        elif ingests_at[position] == 1:
            start = starts[position] if position in starts else git.start_of_first_entry(position)
            wanted.append(activity)
            spans.append(range(start, position + 1))
    for activity, pages in zip(wanted, git.pages_changed(spans), strict=True):
        activity.take_from_git(pages)
