"""Refreshing hot.md: one marked part is ours, and every other line is kept."""

import re
import zlib

from wikigraph.base.text import shorten
from wikigraph.edit.draft import Draft
from wikigraph.edit.links import Linker
from wikigraph.edit.log import Happening, find_log
from wikigraph.edit.prose import appended, inline
from wikigraph.history.logs import log_entries, oldest_first
from wikigraph.read.headings import plain_heading

NEW_HOT = "---\ntype: meta\n---\n\n# Current state\n\nWhat to know first, in under 500 words.\n"
WORD_LIMIT = 500
_OPEN = "<!-- wikigraph:recent v1 -->"
# The closing mark lists a checksum for each of our lines, so a line that someone adds or rewords is known.
_PART = re.compile(rf"(?ms)^{_OPEN}\n((?:(?!^{_OPEN}).)*?)^<!-- /wikigraph:recent ([0-9a-f,]*) -->$\n?")
_MOST_ENTRIES = _MOST_PAGES = 10
_MOST_SUMMARY_WORDS = 120
_WORDS_IN_A_LONG_PAGE = 60


def refresh_hot(draft: Draft, happening: Happening) -> tuple[Draft, list[str]]:
    """Also returns what the user should know."""
    path = draft.site.hot_page() or f"{draft.site.project.vocabulary.hot_names[0]}.md"
    before, after = _around_our_part(draft.text(path) if path in draft.site.listing.pages else NEW_HOT)
    theirs = _words(before) + _words(after)
    room = WORD_LIMIT - 1 - theirs if theirs < WORD_LIMIT else _WORDS_IN_A_LONG_PAGE
    items: list[str] = []
    for item in _items(draft, path, happening, room):
        if _words(_part([*items, item])) <= room:
            items.append(item)
    notes = []
    if theirs >= WORD_LIMIT or not items:
        notes.append(
            f"{path} has {theirs:,} words that people wrote, and all were kept. "
            f"Shorten it, so that it stays under {WORD_LIMIT} with the recent activity."
        )
    return draft.with_text(path, (appended(before, _part(items)) if items else before) + after), notes


def _words(text: str) -> int:
    return len(text.split())


def _checksum(line: str) -> str:
    return f"{zlib.crc32(line.encode()):08x}"


def _around_our_part(text: str) -> tuple[str, str]:
    """What people wrote inside the part moves up out of it."""
    part = _PART.search(text)
    if not part:
        return text, ""
    ours = part[2].split(",")
    theirs = "\n".join(line for line in part[1].split("\n") if _checksum(line) not in ours).strip("\n")
    before = text[: part.start()]
    return appended(before, theirs + "\n") if theirs else before, text[part.end() :]


def _part(items: list[str]) -> str:
    heading = "## Recent activity"
    checksums = ",".join(map(_checksum, [heading, *items]))
    return "\n".join([_OPEN, "", heading, "", *items, "", f"<!-- /wikigraph:recent {checksums} -->", ""])


def _items(draft: Draft, path: str, happening: Happening, room: int) -> list[str]:
    """The most useful first."""
    items = []
    if summary := happening.body.split():
        most = max(1, min(_MOST_SUMMARY_WORDS, room // 3))
        text = " ".join(summary[:most]) + "…" * (len(summary) > most)
        items.append(f"- Summary, {happening.day}: {inline(shorten(text, 1000))}")
    if pages := happening.pages:
        links = ", ".join(map(Linker(draft.site, path).in_body, pages[:_MOST_PAGES]))
        items.append(
            f"- Pages: {links}" + f" and {len(pages) - _MOST_PAGES} more" * (len(pages) > _MOST_PAGES)
        )
    log = find_log(draft.site)
    text = draft.site.text(log) if log in draft.site.listing.pages else ""
    for entry in oldest_first(log_entries(text), text)[::-1][:_MOST_ENTRIES]:
        # As plain text: the log may name pages that are gone.
        subject = inline(shorten(plain_heading(entry.subject)))
        items.append(f"- {entry.day} " + ": ".join(filter(None, (entry.operation, subject))))
    return items
