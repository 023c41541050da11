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
        rf"(?P<before>\b(?:{other})[ -])?(?<![a-z])(?:{words})(?:s|ed|ing)?(?![a-z])"
        rf"(?P<after>[ -](?:{other})\Z)?",
        re.IGNORECASE,
    )
    other_work = re.compile(rf"(?:{other})(?:\([^()]*\))?!?:|(?:{other}) (?:the |[\"'])", re.IGNORECASE)

    def is_one(subject: str) -> bool:
        found = mention.finditer(subject)
        is_said = any(not each["before"] and not (each["after"] and each.start()) for each in found)
        return is_said and not other_work.match(subject)

    return {at: each for at, each in enumerate(commits) if each.changes and is_one(each.subject)}
