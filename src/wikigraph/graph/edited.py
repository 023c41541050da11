"""A wiki in which some pages have other bytes than on disk. Those bytes never reach the cache."""

from collections.abc import Iterable
from functools import cached_property

import msgspec

from wikigraph.base.rdf import Term
from wikigraph.base.text import decode
from wikigraph.graph.site import Site
from wikigraph.read.files import content_key
from wikigraph.read.library import Library
from wikigraph.read.page import Page
from wikigraph.read.parse import parse_page


class _EditedLibrary(Library):
    def __init__(self, saved: Site, files: dict[str, str], edited: dict[str, bytes]) -> None:
        project = saved.project
        super().__init__(files, project.config.limits, project.cache, project.feedback)
        self._saved, self._edited = saved.library, edited

    def key(self, path: str) -> bytes:
        return content_key(self._edited[path]) if path in self._edited else self._saved.key(path)

    def some(self, paths: Iterable[str]) -> dict[str, Page]:
        wanted = list(paths)
        self._pages |= self._saved.some(path for path in wanted if path not in self._edited)
        for path in wanted:
            if path not in self._pages:
                self._pages[path] = parse_page(self._edited[path], self._limits)
        return {path: self._pages[path] for path in wanted}

    def all(self) -> dict[str, Page]:
        self._saved.all()  # From the cache, which `some` does not open.
        return self.some(self._files)


class EditedSite(Site):
    """Shares the listing of the saved site, so it does not look at the folders again."""

    def __init__(
        self, saved: Site, edited: dict[str, bytes], new_files: dict[str, str] | None = None
    ) -> None:
        """`new_files` says where the edited pages that do not exist yet will be."""
        self._saved, self._edited = saved, edited
        self.project, self.files, self.listing = saved.project, saved.files, saved.listing
        if new_files:
            pages = dict(sorted((saved.listing.pages | new_files).items()))
            self.listing = msgspec.structs.replace(saved.listing, pages=pages)
        self.library = _EditedLibrary(saved, self.listing.pages, edited)

    @cached_property
    def iris(self) -> dict[str, Term]:
        return self._saved.iris if self.listing is self._saved.listing else super().iris

    def other_names(self) -> dict[str, list[str]]:
        edited = self.library.some(self._edited).items()
        names = self._saved.other_names() | {path: self.identifier.names_in(page) for path, page in edited}
        return {path: names[path] for path in self.listing.pages}

    def text(self, path: str) -> str:
        return decode(self._edited[path]) if path in self._edited else self._saved.text(path)

    def other_wiki(self, name: str) -> Site | None:
        return self._saved.other_wiki(name)
