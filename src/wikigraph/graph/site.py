"""A wiki's pages and the means to name them: everything that comes before facts."""

import os
from functools import cached_property

from wikigraph.base.cache import digest
from wikigraph.base.errors import WikigraphError, did_you_mean
from wikigraph.base.rdf import Term
from wikigraph.base.text import decode, nfc
from wikigraph.graph.identity import Identifier, Identity
from wikigraph.graph.iris import missing_iri, page_iri, page_iris
from wikigraph.graph.names import LinkNames
from wikigraph.graph.other_files import OtherFiles
from wikigraph.graph.resolve import Resolver
from wikigraph.policy.project import Project
from wikigraph.read.discover import Listing, discover, is_page_name, name_of, without_suffix
from wikigraph.read.library import Library
from wikigraph.read.page import Page, Unreadable


class Site:
    """Lists the files at once, and reads a page only when something needs it."""

    def __init__(self, project: Project) -> None:
        self.project = project
        try:
            self.listing: Listing = discover(project.wiki, project.root, project.config.exclude)
        except ValueError as error:
            raise project.error("exclude", f"'exclude' has a bad pattern: {error}") from error
        if not self.listing.pages:
            skipped = ", ".join(sorted(self.listing.skipped)[:5])
            hint = f" These were skipped: {skipped}." if skipped else ""
            raise WikigraphError(
                f"There are no markdown pages in {project.wiki}.{hint} "
                "Name the wiki's folder, or start one with `wikigraph init`."
            )
        for folder in self.listing.unlisted:
            project.feedback.notice(f"The folder {folder} could not be opened, so its pages are left out.")
        self.library = Library(self.listing.pages, project.config.limits, project.cache, project.feedback)
        self.files = OtherFiles(project.root, project.wiki, self.listing)
        self._others: dict[str, Site | None] = {}
        self._drop_needless_root_pages()

    def _drop_needless_root_pages(self) -> None:
        """`log_project` is the wiki's own log, but `Log_rotation` may be content. Only its type tells."""
        pages = self.listing.pages
        for outside in [path for path in pages if path.startswith("../")]:
            start = name_of(outside).lower()
            rivals = self.library.some(
                path for path in pages if "/" not in path and path.lower().startswith(start)
            )
            role = self.identifier.identify(outside, Page()).role
            if any(self.identifier.identify(path, page).role == role for path, page in rivals.items()):
                del pages[outside]

    @cached_property
    def pages(self) -> dict[str, Page]:
        return self.library.all()

    @cached_property
    def iris(self) -> dict[str, Term]:
        return page_iris(self.project.base, self.listing.pages)

    @cached_property
    def paths(self) -> dict[Term, str]:
        return {iri: path for path, iri in self.iris.items()}

    @cached_property
    def identifier(self) -> Identifier:
        return Identifier(self.project.vocabulary, self.project.rules)

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(
            self.listing.pages, self.files, self.project.vocabulary.folder_pages, self.other_names
        )

    def other_names(self) -> dict[str, list[str]]:
        """Each page's title and aliases."""
        spellings = self.project.vocabulary.spellings
        return self.library.extracts("names", digest(spellings), self.identifier.names_in)

    @cached_property
    def configured_index(self) -> str | None:
        if (setting := self.project.config.index) is None:
            return None
        wanted = nfc(setting.replace("\\", "/"))
        for spelling in (wanted, wanted.removeprefix(self.files.wiki_prefix)):
            if path := next((p for p in self.listing.pages if spelling in (p, without_suffix(p))), None):
                return path
        raise self.project.error("index", f"'index' names {setting}, which is not a page of the wiki.")

    def text(self, path: str) -> str:
        """A page's text with `\\n` line ends, or nothing if it cannot be read."""
        try:
            text = decode(self.library.data(path))
        except Unreadable:
            return ""
        return "" if "\0" in text else text

    def top_page(self, name: str) -> str | None:
        """The page with this name, in any case, at the top of the wiki."""
        return next((path for path in self.listing.pages if without_suffix(path).lower() == name), None)

    def identify(self, path: str, page: Page) -> Identity:
        return self.identifier.identify(path, page, is_the_index=path == self.configured_index)

    def find_page(self, name: str) -> str:
        """The path of the page that a user means, by a name as in a link or by a path from the shell."""
        target = name.strip().removeprefix("[[").removesuffix("]]").partition("|")[0]
        if is_page_name(target) and os.path.isfile(target):
            file = os.path.join(os.path.realpath(os.path.dirname(target)), os.path.basename(target))
            target = next(
                (
                    "/" * (path[:3] != "../") + path
                    for path, each in self.listing.pages.items()
                    if each == file
                ),
                target,
            )
        found = self.resolver.link(target, "")
        if found.kind != "page":
            hint = did_you_mean(target, {name_of(path) for path in self.listing.pages})
            raise WikigraphError(f"No page is named '{target}'.{hint}")
        if found.tied:
            self.project.feedback.notice(
                f"'{target}' could be {' or '.join(found.tied[:5])}. Using the first."
            )
        return found.path

    @cached_property
    def _link_names(self) -> LinkNames:
        return LinkNames(self.listing.pages)

    def link_name(self, path: str) -> str:
        """The shortest name that links to this page from anywhere in the wiki."""
        return self._link_names.of(path)

    def other_wiki(self, name: str) -> "Site | None":
        """A wiki that the config names, if it is on disk."""
        if name == self.project.config.primary_wiki:
            return self
        if name not in self._others:
            project, other = self.project, self.project.config.wikis[name]
            base = other.base and project.checked_base(other.base, f"wikis.{name}.base")
            self._others[name] = None
            folder = project.root / os.path.expanduser(other.path or "")
            # A submodule that was never fetched is an empty folder.
            if other.path and folder.is_dir() and any(folder.iterdir()):
                self._others[name] = Site(project.neighbour(folder, base))
            elif not base:
                raise project.error(
                    f"wikis.{name}", f"the wiki '{name}' needs a 'base', as it is not on disk."
                )
        return self._others[name]

    def cross_wiki(self, wiki: str, target: str) -> tuple[Term, bool]:
        """The IRI of another wiki's page, and whether that wiki is known to lack it."""
        if other := self.other_wiki(wiki):
            found = other.resolver.link(target, "")
            if found.kind == "page":
                return other.iris[found.path], False
            return missing_iri(self.project.base, f"{wiki}:{target}"), True
        base = self.project.checked_base(self.project.config.wikis[wiki].base or "", f"wikis.{wiki}.base")
        return page_iri(base, nfc(target.partition("#")[0].strip("/ "))), False
