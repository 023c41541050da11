"""The commits whose subject says that they are an ingest."""

import re

from wikigraph.history.commits import Commit
from wikigraph.history.settings import history_rules


def ingest_commits(commits: list[Commit], own: frozenset[str]) -> dict[int, Commit]:
    """By position. `fix: ingest` and `the ingest fix` are other work, and `Ingest audit report` is not."""
    rules = history_rules()
    words = "|".join(map(re.escape, sorted(own | rules.ingest_words)))
    other = "|".join(map(re.escape, sorted(rules.other_work_words - own)))
    ingest = rf"(?<![a-z])(?:{words})(?:s|ed|ing)?(?![a-z])"
    says_ingest = re.compile(ingest, re.IGNORECASE)
    says_other = re.compile(
        rf"(?!{ingest})(?:(?:{other})\b|.*(?:\b(?:{other})[ -]{ingest}|{ingest}[ -](?:{other})\Z))",
        re.IGNORECASE,
    )
    return {
        position: commit
        for position, commit in enumerate(commits)
        if commit.changes and says_ingest.search(commit.subject) and not says_other.match(commit.subject)
    }
