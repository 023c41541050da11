"""The commits whose subject says that they are an ingest."""

import re

from wikigraph.history.commits import Commit
from wikigraph.history.settings import history_rules


def ingest_commits(commits: list[Commit], own: frozenset[str]) -> dict[int, Commit]:
    """By position. `fix: ingest` and `the ingest fix` are other work, and `Ingest audit report` is not."""
    rules = history_rules()
    words = "|".join(map(re.escape, sorted(own | rules.ingest_words)))
    other = "|".join(map(re.escape, sorted(rules.other_work_words - own)))
    mention = re.compile(
        rf"(?P<before>(?:\A(?:{other}):|\b(?:{other}))[ -])?(?<![a-z])(?:{words})(?:s|ed|ing)?(?![a-z])"
        rf"(?P<after>[ -](?:{other})\Z)?",
        re.IGNORECASE,
    )
    return {
        position: commit
        for position, commit in enumerate(commits)
        if commit.changes
        and not commit.subject.startswith("Revert ")
        and any(not (each["before"] or each["after"]) for each in mention.finditer(commit.subject))
    }
