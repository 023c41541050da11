"""How long ago the wiki was last linted."""

from collections.abc import Iterable
from datetime import date

import msgspec

from wikigraph.base.rdf import WG
from wikigraph.base.text import counted
from wikigraph.graph.site import Site
from wikigraph.history.logs import Entry, log_entries, oldest_first
from wikigraph.policy.state import last_lint, page_writes, state_folder

_MOST_DAYS, _MOST_WRITES = 7, 12


class LintAge(msgspec.Struct, frozen=True):
    sentence: str
    is_overdue: bool
    # No lint is on record, but too little has happened for that to be neglect.
    is_early: bool = False


def logged_entries(site: Site) -> list[tuple[str, Entry]]:
    """The entries of every log, oldest first, each with its log's path."""
    texts = {path: site.text(path) for path in _with_role(site, WG.Log)}
    entries = [(path, each) for path, text in texts.items() for each in oldest_first(log_entries(text), text)]
    return sorted(entries, key=lambda each: each[1].day)


def _with_role(site: Site, role: str) -> Iterable[str]:
    return (path for path, page in site.pages.items() if site.identify(path, page).role == role)


def _is_long(days: int, writes: int) -> bool:
    return days > _MOST_DAYS or writes > _MOST_WRITES


def lint_age(site: Site, entries: list[tuple[str, Entry]], today: date) -> LintAge:
    """By this machine's stamp, or by the log if that knows of a later lint, such as a colleague's."""
    project = site.project
    stamp, writes = last_lint(project), page_writes(project)
    logged = max((entry.day for _, entry in entries if entry.operation == "lint"), default=None)
    if stamp and (logged is None or stamp.date >= logged):
        day, since = stamp.date, sum(write.time > stamp.time for write in writes)
    elif logged:
        day, since = logged, sum(date.fromtimestamp(write.time) > logged for write in writes)
    else:
        day, since = None, 0
    # Without a state folder a lint leaves no stamp, so a reminder could never be satisfied.
    can_stamp = state_folder(project) is not None
    if day is None:
        days = (today - date.fromtimestamp(writes[0].time)).days if writes else 0
        is_due = can_stamp and any(_with_role(site, WG.ContentPage))
        return LintAge("No lint is on record.", is_due, not _is_long(days, len(writes)))
    days = max(0, (today - day).days)
    return LintAge(
        f"The last lint was on {day}, {counted(days, 'day')} and {counted(since, 'page write')} ago.",
        can_stamp and _is_long(days, since),
    )
