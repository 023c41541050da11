"""The pages that git credits to an ingest, and what it says of those that an entry names."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import pairwise

from wikigraph.history.activity import INGEST, Activity
from wikigraph.history.commits import Commit
from wikigraph.history.git_evidence import REACH, GitEvidence


def as_activities(git: GitEvidence, commits: dict[int, Commit]) -> list[Activity]:
    activities = [Activity(each.hash, each.day, INGEST, each.subject, True) for each in commits.values()]
    spans = [range(position, position + 1) for position in commits]
    for activity, pages in zip(activities, git.pages_changed(spans), strict=True):
        activity.take_from_git(pages)
    return activities


def add_git_evidence(git: GitEvidence, activities: list[Activity]) -> None:
    """An entry's commits are those after the previous entry's, up to the one that added it."""
    in_order = sorted(activities, key=lambda each: each.day)
    is_needed = any(each.is_ingest and each.wants_git for each in in_order)
    placed = git.commits_adding([each.key for each in in_order], is_needed=is_needed)
    boundaries = sorted({position for position in placed if position is not None})
    starts = {position: previous + 1 for previous, position in pairwise(boundaries)}
    ends = dict(pairwise([*boundaries, len(git.commits)]))
    ingests = [
        (each, at) for each, at in zip(in_order, placed, strict=True) if each.is_ingest and at is not None
    ]
    # One commit that brings several ingests, as a first import does, says nothing about any one of them.
    ingests_at = Counter(position for _, position in ingests)
    wanted, spans = [], []
    for activity, position in ingests:
        # Some commit the entry first and its pages next. One that came much later was copied or restored.
        if activity.pages and git.commits[position].day - activity.day <= REACH:
            activity.unchanged = git.unchanged(activity.pages, range(starts.get(position, 0), ends[position]))
        if activity.wants_git and ingests_at[position] == 1:
            start = starts[position] if position in starts else git.start_of_first_entry(position)
            wanted.append(activity)
            spans.append(range(start, position + 1))
    entries_at: dict[int, list[Activity]] = defaultdict(list)
    for activity, at in zip(in_order, placed, strict=True):
        if at:  # The first commit may bring a whole wiki.
            entries_at[at].append(activity)
    _share_out_unnamed(git, entries_at)
    for activity, pages in zip(wanted, git.pages_changed(spans), strict=True):
        activity.take_from_git(pages)


def _share_out_unnamed(git: GitEvidence, entries_at: Mapping[int, list[Activity]]) -> None:
    """Git cannot tell which of a commit's entries changed a page, so each gets as many."""
    checked = [
        at for at, entries in entries_at.items() if any(each.unchanged is not None for each in entries)
    ]
    changes = git.pages_changed([range(at, at + 1) for at in checked])
    for entries, changed in zip(map(entries_at.__getitem__, checked), changes, strict=True):
        named = (each.look_up().pages if each.look_up else each.pages for each in entries)
        unnamed = sorted((changed or set()).difference(*named))
        for nth, activity in enumerate(entries):
            if activity.unchanged is not None:
                activity.unnamed = set(unnamed[nth :: len(entries)])
