"""A wiki's log entries and ingests, each with its pages. docs/metrics.md gives the rules."""

import re
from collections import Counter, defaultdict
from datetime import date
from itertools import pairwise
from typing import Literal

import msgspec

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import WG
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.git_evidence import GitEvidence
from wikigraph.graph.resolve import Resolution
from wikigraph.read.discover import folder_of
from wikigraph.read.logs import backticked_links, is_one_of, log_entries, oldest_first, unlinked_names

INGEST = "ingest"
_NO_PAGE = lazy_pattern(r"\.[A-Za-z]\w{1,3}\Z|(?:\A|/)\.?raw/|\A#|\A\d{4}-\d\d-\d\d\Z")


class Activity(msgspec.Struct):
    key: str  # The entry's first line, or the commit's hash.
    day: date
    operation: str
    subject: str
    is_ingest: bool
    log: str | None = None
    pages: set[str] = set()
    evidence: Literal["log", "git"] | None = None

    def take_from_git(self, pages: set[str] | None) -> None:
        if pages is not None:
            self.pages, self.evidence = pages, "git"


def activities_of(compilation: Compilation) -> list[Activity]:
    ingests = {INGEST, "ingested", *(name.lower() for name in compilation.project.config.ingest_operations)}
    activities = [each for log in compilation.logs for each in _logged(compilation, log, ingests)]
    git = GitEvidence(compilation)
    if not any(each.is_ingest for each in activities):
        return activities + _committed(git, ingests)
    if any(each.is_ingest and not each.pages for each in activities):
        _add_git_evidence(git, activities)
    return activities


def _logged(compilation: Compilation, log: str, ingests: set[str]) -> list[Activity]:
    if compilation.pages[log].is_unreadable:
        compilation.project.feedback.notice(
            f"{log} cannot be read, so its entries are left out. `wikigraph lint` says why."
        )
    text = compilation.site.text(log)
    entries, names = log_entries(text, ingests), _NamedPages(compilation, log, text)
    if guessed := next((entry for entry in entries if entry.is_day_guessed), None):
        compilation.project.feedback.notice(
            f"{log}:{guessed.line}: the date could be two days, and was read day first. Write YYYY-MM-DD."
        )
    activities = []
    for entry in oldest_first(entries):
        pages, names_lost_page = names.between(entry.line, entry.last_line)
        activity = Activity(
            entry.first_text, entry.day, entry.operation, entry.subject, is_one_of(entry.operation, ingests)
        )
        activity.log, activity.pages = log, pages
        if pages or names_lost_page:
            activity.evidence = "log"
        activities.append(activity)
    return activities


class _NamedPages:
    """The pages that a log's lines name, by link, backticked link or path."""

    def __init__(self, compilation: Compilation, log: str, text: str) -> None:
        self._site, self._identities = compilation.site, compilation.statements.identities
        self._folder, self._lines = folder_of(log), text.split("\n")
        self._targets: dict[int, list[str]] = defaultdict(list)
        for link in compilation.pages[log].links:
            if link.form != "url":
                self._targets[link.line].append(link.target)

    def between(self, first: int, last: int) -> tuple[set[str], bool]:
        """The content pages that are still there, and whether a page that is gone is named too."""
        pages, names_lost_page = set(), False
        for number in range(first, last + 1):
            for found in self._on_line(number):
                if found.kind == "page" and self._identities[found.path].role == WG.ContentPage:
                    pages.add(found.path)
                elif found.kind == "missing" and not _NO_PAGE.search(found.path):
                    names_lost_page = True
        return pages, names_lost_page

    def _on_line(self, number: int) -> list[Resolution]:
        line, resolver = self._lines[number - 1], self._site.resolver
        targets = self._targets.get(number, []) + backticked_links(line)
        named = [resolver.link(target, self._folder) for target in targets]
        prefix = self._site.files.wiki_prefix
        for readings in unlinked_names(line):
            for name in readings:
                found = resolver.link(name, self._folder)
                # A path that leads nowhere may be any file's, unless it is within the wiki's folder.
                if found.kind != "missing" or (prefix and name.startswith(prefix) and name.endswith(".md")):
                    named.append(found)
                    break
        return named


def _committed(git: GitEvidence, ingests: set[str]) -> list[Activity]:
    words = "|".join(map(re.escape, sorted(ingests)))
    says_ingest = re.compile(rf"(?<![a-z])(?:{words})(?:s|ed|ing)?(?![a-z])", re.IGNORECASE)
    commits = [
        commit
        for commit in git.commits
        if commit.changes and says_ingest.search(commit.subject) and not commit.subject.startswith("Revert ")
    ]
    activities = [Activity(commit.hash, commit.day, INGEST, commit.subject, True) for commit in commits]
    for activity, pages in zip(activities, git.pages_changed([[each] for each in commits]), strict=True):
        activity.take_from_git(pages)
    return activities


def _add_git_evidence(git: GitEvidence, activities: list[Activity]) -> None:
    """An entry's commits are those after the previous entry's, up to the one that added it."""
    in_order = sorted(activities, key=lambda each: each.day)
    placed = git.commits_adding([each.key for each in in_order])
    positions = list(zip(in_order, placed, strict=True))
    boundaries = sorted({position for position in placed if position is not None})
    starts = {position: previous + 1 for previous, position in pairwise(boundaries)}
    # One commit that brings several ingests, as a first import does, says nothing about any one of them.
    ingests_at = Counter(position for each, position in positions if each.is_ingest)
    wanted, spans = [], []
    for activity, position in positions:
        if position is not None and activity.is_ingest and not activity.pages and ingests_at[position] == 1:
            start = starts[position] if position in starts else git.start_of_first_entry(position)
            wanted.append(activity)
            spans.append(git.commits[start : position + 1])
    for activity, pages in zip(wanted, git.pages_changed(spans), strict=True):
        activity.take_from_git(pages)
