"""A wiki's pages and the means to name them: everything that comes before facts."""

import os
from bisect import bisect_left
from collections.abc import Collection, Mapping
from copy import copy
from functools import cached_property
from posixpath import normpath
from typing import NamedTuple

import msgspec

from wikigraph.base.errors import WikigraphError, did_you_mean
from wikigraph.base.git import ignored_in
from wikigraph.base.rdf import Term
from wikigraph.base.text import decode, nfc
from wikigraph.flavors.flavor import Absence, Flavor
from wikigraph.graph.git_ignores import GitIgnores
from wikigraph.graph.identity import Identifier, Identity
from wikigraph.graph.iris import missing_iri, page_iri, page_iris
from wikigraph.graph.names import LinkNames
from wikigraph.graph.navigation import SUFFIXES as NAVIGATION_SUFFIXES
from wikigraph.graph.navigation import Navigation
from wikigraph.graph.other_files import OtherFiles
from wikigraph.graph.resolve import OwnNames, Resolution, Resolver
from wikigraph.policy.project import Project
from wikigraph.read.discover import (
    Listing,
    discover,
    folder_of,
    is_page_name,
    name_of,
    portable,
    without_suffix,
)
from wikigraph.read.library import Library
from wikigraph.read.page import Link, Page, Unreadable
from wikigraph.read.tree import Overlay, View

_OUR_OWN = ("/context/schema.md", "/dist/")  # In `.wiki`, where some tools keep the pages.


class NoPages(WikigraphError):
    """The folder holds no wiki."""


class Followed(NamedTuple):
    found: Resolution
    spelling: str
    by_tool: bool  # Whether the wiki's own tool gets there too.


class SiteChange(msgspec.Struct, frozen=True):
    edited: set[str] = set()
    added: set[str] = set()
    removed: dict[str, Term] = {}  # With the IRI that each had.
    names: set[str] = set()  # The titles, aliases and paths of other files that came or went.
    has_other_files: bool = False  # Whether any that is known by its name alone came or went.
    has_renamed: bool = False  # Whether a page that stays has another link name.

    @property
    def pages(self) -> set[str]:
        return self.edited | self.added | self.removed.keys()

    @property
    def is_empty(self) -> bool:
        return not (self.edited or self.added or self.removed or self.names)


class Site:
    """Lists the files at once, and reads a page only when something needs it."""

    def __init__(self, project: Project) -> None:
        self.project, self.flavor = project, project.flavor
        limits = project.config.limits
        self.view = View(project.tree, limits.page_bytes)
        self.listing = self._discover()
        self.library = Library(
            self.listing.pages, self.view, limits, self.flavor.syntax, project.cache, lambda: project.feedback
        )
        self.files = OtherFiles(self.view, project.root, project.wiki, self.listing, self.flavor.file_folders)
        self._others: dict[str, Site | None] = {}
        self._drop_needless_root_pages()

    @property
    def excluded(self) -> list[str]:
        """As gitignore patterns, the files that are no pages."""
        ours = _OUR_OWN if self.project.wiki == self.project.policy_folder else ()
        return [*ours, *self.flavor.excluded, *self.project.config.exclude]

    def _discover(self) -> Listing:
        project = self.project
        try:
            listing = discover(self.view, project.wiki, project.root, self.excluded)
        except ValueError as error:
            raise project.error("exclude", f"'exclude' has a bad pattern: {error}") from error
        if not listing.pages:
            skipped = ", ".join(sorted(listing.skipped)[:5])
            hint = f" These were skipped: {skipped}." if skipped else ""
            raise NoPages(
                f"There are no markdown pages in {project.wiki}.{hint} "
                "Name the wiki's folder, or start one with `wikigraph init`."
            )
        closed = ", ".join(listing.unlisted)
        project.stand(
            closed and f"The folder {closed} could not be opened, so its pages are left out.", about="folders"
        )
        self._root_pages = [path for path in listing.pages if path.startswith("../")]
        return listing

    def with_files(self, files: Mapping[str, bytes | None]) -> "Site":
        """The wiki as it would be if these files, named as on the disk, had other bytes or were gone."""
        site = copy(self)
        site.__dict__ = {name: self.__dict__[name] for name in ("project", "_others")}
        site.view = self.view.copy(Overlay(self.view.tree, files))
        site.view.catch_up(files)
        site.flavor = self.flavor.seen_through(site.view)
        site.listing = site._discover()
        site.library = self.library.copy(site.listing.pages, site.view)
        site.library.forget(path for path, file in site.listing.pages.items() if file in files)
        project = self.project
        site.files = OtherFiles(site.view, project.root, project.wiki, site.listing, self.flavor.file_folders)
        site._drop_needless_root_pages()
        return site

    def prepare(self) -> None:
        """Make the tables that the first change would need."""
        _ = self.paths, self._link_names, self.files.paths
        self.resolver.link("\0", "")

    def catch_up(self, only: Collection[str] | None) -> SiteChange | None:
        """Follow the files as they are now. None if it takes a new Site."""
        for other in filter(None, self._others.values()):
            if other.project.has_changed() or any(other.view.catch_up()):
                return None
        files, moved = self.view.catch_up(only)
        if not files and not moved:
            return SiteChange()
        old, known, iris = self.listing.pages, self.__dict__.get("pages", {}), self.iris
        _ = self.paths, self._link_names, self.configured_index  # As they were.
        if moved or self._root_pages:
            self.listing = self._discover()
            self.library.files = self.listing.pages
        new = self.listing.pages
        added, removed = new.keys() - old.keys(), old.keys() - new.keys()
        edited = {path for path, file in new.items() if file in files or old.get(path, file) != file} - added
        self.library.forget(edited | removed)
        self._drop_needless_root_pages()
        added, removed, edited = added & new.keys(), old.keys() - new.keys(), edited & new.keys()
        for path in removed:
            self.view.forget(old[path])
            self._identified.pop(path, None)
        others = self.files.update(self.listing, moved) if moved else set()
        if any(each.endswith(NAVIGATION_SUFFIXES) for each in others) or not self._keeps_iris(added, removed):
            return None
        change = SiteChange(
            edited, added, {path: iris[path] for path in removed}, has_other_files=bool(others)
        )
        change.names.update(others, (portable(os.path.basename(each)) for each in moved))
        return self._rename(change, known)

    def _keeps_iris(self, added: set[str], removed: set[str]) -> bool:
        """Of `a.md` and `a.markdown`, the IRI of one depends on the other."""
        if self.project.config.index is not None and (added or removed):
            index, _ = self.configured_index, self.__dict__.pop("configured_index")
            if index != self.configured_index:
                return False
        new = {page_iri(self.project.base, path) for path in added}
        twins = (
            f"{self.iris[path][:-1]}%2E{suffix}>" for path in removed for suffix in ("md", "MD", "markdown")
        )
        is_plain = all(path.endswith(".md") for path in added | removed)
        return is_plain and len(new) == len(added) and self.paths.keys().isdisjoint([*new, *twins])

    def _rename(self, change: SiteChange, known: dict[str, Page]) -> SiteChange:
        """Bring every table of names up to date. `known` are the pages as they were, if all had been read."""
        pages, counts = self.listing.pages, self._link_names
        now = self.library.some(change.edited | change.added) if known else {}
        before = {path: self.own_names(path, known[path]) for path in change.pages & known.keys()}
        after = {path: self.own_names(path, page) for path, page in now.items()}
        for path in before.keys() | after.keys():
            if before.get(path) != after.get(path):
                was, has = (
                    {(rank, name) for rank, names in enumerate(each.get(path, ())) for name in names}
                    for each in (before, after)
                )
                change.names.update(name for _, name in was ^ has)
        has_renamed = any(
            before[path].by_tool != after[path].by_tool for path in before.keys() & after.keys()
        )
        for path, iri in change.removed.items():
            del self.iris[path], self.paths[iri]
            has_renamed |= counts.remove(path)
        for path in change.added:
            self.iris[path] = page_iri(self.project.base, path)
            self.paths[self.iris[path]] = path
            has_renamed |= counts.add(path)
        if change.added or change.removed:
            self.__dict__.pop("_ordered", None)
        if known:
            known |= now
            self.pages = {path: known[path] for path in pages} if change.added or change.removed else known
        if "resolver" in self.__dict__ and (change.names or change.added or change.removed):
            self.resolver.update(pages, change.added, change.removed, before, after)
        return msgspec.structs.replace(change, has_renamed=has_renamed)

    def parse(self, text: str) -> Page:
        """A text as it would be read in this wiki."""
        from wikigraph.read.parse import parse_page

        return parse_page(text.encode(), self.project.config.limits, self.flavor.syntax)

    def _drop_needless_root_pages(self) -> None:
        """`log_project` is the wiki's own log, but `Log_rotation` may be content. Only its type tells."""
        pages = self.listing.pages
        for outside in self._root_pages:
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
        return Identifier(self.project.vocabulary, self.project.axioms)

    @cached_property
    def resolver(self) -> Resolver:
        folder_pages = self.project.vocabulary.folder_pages
        return Resolver(
            self.listing.pages,
            self.files,
            folder_pages,
            lambda: {path: self.own_names(path, page) for path, page in self.pages.items()},
            has_tool_names=self.flavor.names_pages,
        )

    def own_names(self, path: str, page: Page) -> OwnNames:
        names = (self.flavor.name_of(path, page), self.identifier.title("", page)[0])
        by_tool, title = ((name,) if name else () for name in names)
        return OwnNames(by_tool, title, self.identifier.aliases(page))

    def follow(self, link: Link, path: str, flavor: Flavor | None = None) -> Followed:
        """Where a link in the page at `path` leads, by the first spelling that the tool follows too."""
        flavor, folder, best = flavor or self.flavor, folder_of(path), None
        spellings = flavor.spellings(link, path)
        for spelling in spellings:
            found = self.resolver.link(spelling, folder) if spelling else Resolution("page", path)
            if found.kind != "missing" and self._is_followed(flavor, link, path, spelling, found):
                return Followed(found, spelling, True)
            if best is None or (best.found.kind == "missing" and found.kind != "missing"):
                best = Followed(found, spelling, False)
        is_dead = best is not None and best.found.kind == "missing"
        for spelling in spellings if is_dead and flavor.takes_any_ending else ():
            if ending := self.resolver.by_ending(spelling):
                return Followed(ending, spelling, True)
        return best or Followed(Resolution("url", link.target), link.target, True)

    def _is_followed(self, flavor: Flavor, link: Link, path: str, spelling: str, found: Resolution) -> bool:
        prefix = self.files.wiki_prefix if found.kind == "file" else ""
        if not found.path.startswith(prefix) or found.path.startswith("../") or path.startswith("../"):
            return not found.loose
        name = nfc(spelling).removesuffix(found.anchor).rstrip("# ")
        name = name.partition("?")[0] if "=" in name.partition("?")[2] else name
        return flavor.follows(link, path, name, found.path[len(prefix) :], found.loose)

    def absence(self, link: Link, path: str, spelling: str, flavor: Flavor) -> Absence:
        """What it means that a link leads nowhere."""
        for start in map(str.lower, flavor.stub_prefixes(spelling.partition("#")[0])):
            if "".join(self._ordered[(at := bisect_left(self._ordered, start)) : at + 1]).startswith(start):
                return "optional"
        absence = flavor.absence(link, path)
        is_beyond = normpath(self.files.wiki_prefix + folder_of(path) + link.target).startswith("../")
        return (
            "doubtful" if is_beyond and absence == "dead" else absence
        )  # Outside the project we do not look.

    @cached_property
    def _ordered(self) -> list[str]:
        return sorted(map(str.lower, self.listing.pages))

    @cached_property
    def flavor_of_keys(self) -> Flavor:
        flavor = self.flavor
        return flavor if flavor.reads_keys else Flavor(flavor.place, flavor.home)

    def ignored_by_git(self) -> set[str]:
        """Nothing if the whole wiki is, as one that is kept apart from the code around it."""
        ignored = [portable(os.fsdecode(each)) for each in ignored_in(self.project.wiki)]
        folders, pages = tuple(each for each in ignored if each.endswith("/")), self.listing.pages
        found = {path for path in pages if path.startswith(folders)} if folders else set()
        found |= pages.keys() & ignored
        return found if not found or len(found) < sum(not path.startswith("../") for path in pages) else set()

    @cached_property
    def git_ignores(self) -> GitIgnores:
        return GitIgnores(self.flavor.place)

    @cached_property
    def navigation(self) -> Navigation:
        return Navigation(self.flavor, self.project.vocabulary, self.files, self.project.root)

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
        return self.resolver.at_top(name)

    def hot_page(self) -> str | None:
        """The page that sums up recent work."""
        return next(filter(None, map(self.top_page, self.project.vocabulary.hot_names)), None)

    def identify(self, path: str, page: Page) -> Identity:
        known = self._identified.get(path)
        if known is None or known[0] is not page:
            is_index = path == self.configured_index or self.flavor.is_an_index(path)
            identity = self.identifier.identify(path, page, is_index=is_index)
            known = self._identified[path] = page, identity
        return known[1]

    @cached_property
    def _identified(self) -> dict[str, tuple[Page, Identity]]:
        return {}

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
        if self.flavor.names_pages and path in self.listing.pages:
            return self.flavor.name_of(path, self.library.some([path])[path])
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
            if other.path and project.view.entries(folder):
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
