"""A wiki with edits that are not saved yet, which can be read and checked like any other."""

import os
from functools import cached_property
from pathlib import Path

import msgspec

from wikigraph.base.errors import WikigraphError
from wikigraph.base.text import decode
from wikigraph.edit.files import Change, TextFile, changed_meanwhile, read_file, save
from wikigraph.graph.site import Site
from wikigraph.read.page import Page
from wikigraph.read.tree import content_key


class Outcome(msgspec.Struct, frozen=True):
    """The files that a command wrote, the main one first, and sentences that its user should see."""

    files: list[Path]
    notes: list[str]


class Draft:
    """Never changes: an edit gives a new Draft, so that one that does harm can be dropped."""

    def __init__(self, saved: Site, changes: dict[str, Change] | None = None) -> None:
        self.saved, self.project = saved, saved.project
        self.changes = changes or {}

    @cached_property
    def site(self) -> Site:
        files = {str(change.file): change.after for change in self.changes.values()}
        return self.saved.with_files(files) if files else self.saved

    def text(self, path: str) -> str:
        """Empty for a page that is yet to be made. Raises if the file may not be edited."""
        return decode(self.changes[path].after or b"") if path in self.changes else self._original(path).text

    def page(self, path: str) -> Page:
        return self.site.library.some([path])[path]

    def change(self, path: str, text: str) -> Change:
        change = self._original(path).changed_to(text)
        if len(change.after or b"") > (limit := self.project.config.limits.page_bytes):
            raise WikigraphError(
                f"{change.file} would pass the limit of {limit:,} bytes, so nothing was written. "
                "Split the page, or raise `limits.page_bytes` in the config."
            )
        return change

    def with_changes(self, changes: dict[str, Change]) -> "Draft":
        return Draft(self.saved, self.changes | changes)

    def with_text(self, path: str, text: str) -> "Draft":
        return self.with_changes({path: self.change(path, text)})

    def save(self) -> list[Path]:
        return save(self.project, self.changes.values())

    def _original(self, path: str) -> TextFile:
        if path in self.changes:
            return TextFile(self.changes[path].file, self.changes[path].before)
        listed = self.saved.listing.pages.get(path)
        found = read_file(self.project, Path(listed or os.path.normpath(self.project.wiki / path)))
        if listed is None and found.exists:
            raise WikigraphError(
                f"{found.file} exists, but is not a page of the wiki, so it was left alone. "
                "Rename it, or take it out of `exclude` in the config."
            )
        if listed and len(found.data or b"") > self.project.config.limits.page_bytes:
            raise WikigraphError(f"{found.file} is over `limits.page_bytes`. Split it, or raise the limit.")
        # Lines were counted in the bytes that the site read, so these must be the same.
        if listed and content_key(found.data or b"") != self.saved.library.key(path):
            raise changed_meanwhile(found.file)
        return found
