"""One thing that was done to a wiki: an entry of a log, or a commit."""

from collections.abc import Callable
from datetime import date
from typing import Literal

import msgspec

from wikigraph.history.named_pages import Naming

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
    unnamed: set[str] = set()  # Its share of the pages that its commit changed and that no entry names.
    look_up: Callable[[], Naming] | None = None  # What the entry names, if that was not read into `pages`.
    body: str = ""  # Of an ingest's entry that names no page.
    wants_git: bool = False  # Whether git would know its pages better than the entry does.

    def take_from_git(self, pages: set[str] | None) -> None:
        if pages is not None:
            self.pages, self.evidence, self.unchanged, self.unnamed = pages, "git", None, set()
