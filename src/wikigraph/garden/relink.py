"""The edits that keep every link's meaning when pages and files get other places."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from posixpath import dirname, join, normpath, relpath

from msgspec.structs import replace

from wikigraph.base.errors import WikigraphError, error_in
from wikigraph.base.rdf import WG
from wikigraph.base.text import shorten
from wikigraph.edit.prose import Replacement
from wikigraph.edit.references import Reference, Spelled, follow, place_of, references_in, rooted
from wikigraph.edit.respelling import Ends, encoded, plain_name, respelled, split_anchor
from wikigraph.flavors.github_wiki import GitHubWiki
from wikigraph.garden.log_history import as_readable
from wikigraph.garden.unstated import implied_references, unstated_references
from wikigraph.graph.site import Followed, Site
from wikigraph.graph.stating.again import names_in_target, names_of_path
from wikigraph.read.discover import folder_of, is_page_name
from wikigraph.read.links import is_on_a_machine, starts_with_host
from wikigraph.read.page import Page

_MOST_NAMED = 10


class Relinker:
    """`after` is the wiki with its files in their new places. `moved` maps paths from the project root."""

    def __init__(self, before: Site, after: Site, moved: Mapping[str, str]) -> None:
        self.before, self.after, self.moved = before, after, moved
        self.links = 0
        # By the old path of the page: the lines that change, and those of dead links that come alive.
        self.touched: set[tuple[str, int]] = set()
        self.revived: set[tuple[str, int]] = set()
        self.dead: dict[tuple[str, str], str] = {}  # By page and missing name, what that is called now.
        self._guessed: set[tuple[str, int]] = set()
        self._unaffected: set[tuple[str, ...]] = set()
        self._respelled: dict[tuple[str, ...], str | None] = {}

    def new_path(self, path: str) -> str:
        """Of a page, from the wiki root."""
        place = self.moved.get(rooted(self.before, path))
        return relpath("/" + place, "/" + self.before.files.wiki_prefix) if place else path

    def references(self, path: str, page: Page, text: str) -> Iterator[Reference]:
        site, data = self.before, text.encode()
        return chain(
            references_in(site, path, page),
            unstated_references(site, page, data, is_log=site.identify(path, page).role == WG.Log),
            implied_references(site, path, page, data),
        )

    def edits(self, path: str, text: str, references: Iterable[Reference]) -> list[Replacement]:
        """`path` is where the text was."""
        new_path, spelled = self.new_path(path), None
        # Most links mean the same on every page of a folder.
        is_alike = new_path == path and not self.before.flavor.serves_addresses
        folder, found = folder_of(path) if is_alike else path, set()
        for reference in references:
            link, kind = reference.link, reference.kind
            key = (path if kind in ("name", "source") else folder, kind, link.form, link.manner, link.target)
            if key in self._unaffected:
                continue
            is_near = new_path != path or self._may_name_a_moved(reference, path)
            was = follow(self.before, reference, path) if is_near else None
            if not was or not self._is_affected(reference, was, path, new_path):
                self._unaffected.add(key)
                continue
            spelled = spelled or Spelled(text)
            if edit := self._edit(reference, was, path, spelled, key):
                found.add(edit)
                self.touched.add((path, link.line))
        self.links += len(found)
        return sorted(found)

    def notes(self) -> list[str]:
        said = (
            (self.revived, "Links that led nowhere now lead to a page"),
            (self._guessed, "Links that could mean several pages now name the one that they led to"),
        )
        return [f"{what}: {places(where)}." for where, what in said if where]

    @cached_property
    def _moved_names(self) -> set[str]:
        """One of these is a part of any target whose meaning the move can change."""
        places = {*self.moved, *self.moved.values()}
        names = {part for place in places for part in place.split("/")}
        for site in (self.before, self.after):
            paths = [path for path in site.listing.pages if rooted(site, path) in places]
            for path, page in site.library.some(paths).items():
                names.update(*site.own_names(path, page))
        return {each for name in names for each in names_of_path(name, is_folder_page=True)}

    def _may_name_a_moved(self, reference: Reference, path: str) -> bool:
        """Most links cannot, which is far quicker to tell than where they lead before and after."""
        flavor = self.before.flavor_of_keys if reference.kind == "key" else self.before.flavor
        spellings = {reference.link.target, *flavor.spellings(reference.link, path)}
        return not all(map(self._moved_names.isdisjoint, map(names_in_target, spellings)))

    def _is_affected(self, reference: Reference, was: Followed, path: str, new_path: str) -> bool:
        if was.found.kind == "url" or reference.link.target[0] in "#^":
            return False
        if new_path != path or place_of(self.before, was.found) in self.moved:
            return True
        now = follow(self.after, reference, path)
        if now == was:
            return False
        is_same = (now.found.kind, now.found.path) == (was.found.kind, was.found.path)
        return not is_same or bool(now.found.tied and not was.found.tied) or now.by_tool < was.by_tool

    def _edit(
        self, reference: Reference, was: Followed, path: str, spelled: Spelled, key: tuple[str, ...]
    ) -> Replacement | None:
        link, new_path, target = reference.link, self.new_path(path), place_of(self.before, was.found)
        span = spelled.target(reference)
        if not target:
            way, rebased = (span and self._rebased(reference, span[2], path)) or (link.target, "")
            now = follow(self.after, replace(reference, link=replace(link, target=way)), new_path).found
            if now.kind != "missing":
                self.revived.add((path, link.line))
            elif now.path != was.found.path:
                self.dead[path, was.found.path] = now.path
            is_new = span and rebased not in ("", span[2])
            return spelled.replacement(reference, *span[:2], rebased) if span and is_new else None
        written = (
            link.target if span is None or (reference.kind, link.form) == ("implied", "wiki") else span[2]
        )
        if (known := (*key, written)) not in self._respelled:
            ends = Ends(rooted(self.before, path), target, was.found.loose)
            place = self.moved.get(target, target)
            self._respelled[known] = respelled(
                self.after, new_path, reference, written, ends, place, strict=was.by_tool
            )
        if (new := self._respelled[known]) == written:
            return None
        if was.found.tied:
            if target not in self.moved and follow(self.after, reference, new_path).found == was.found:
                return None
            self._guessed.add((path, link.line))
        if span and new and reference.kind == "implied" and link.form == "wiki":
            new = self._as_tag(new, written.removesuffix(span[2]), is_value=reference.value is not None)
        if span is None:
            raise self._stuck(path, reference, "is written with escapes, or across lines. Write it plainly")
        if new is None:
            place = self.moved.get(target, target)
            raise self._stuck(path, reference, f"cannot be made to name {place}. Choose a plainer name")
        edit = spelled.replacement(reference, *span[:2], new)
        is_in_log = reference.kind == "name" and reference.value is None
        return as_readable(spelled.data, edit) if is_in_log else edit

    def _stuck(self, path: str, reference: Reference, why: str) -> WikigraphError:
        message = f"the link to '{shorten(reference.link.target)}' {why}. Nothing was changed."
        return error_in(rooted(self.before, path), reference.link.line, message)

    def _as_tag(self, name: str, lead: str, *, is_value: bool) -> str | None:
        """`lead` is what the tool puts before a tag to get a page's name."""
        tag = name.removeprefix(lead)
        is_plain = "," not in tag if is_value else re.fullmatch(r"\w[\w/-]*", tag)
        return (tag if is_plain else None if lead else f"[[{tag}]]") if name.startswith(lead) else None

    def _rebased(self, reference: Reference, written: str, path: str) -> tuple[str, str] | None:
        """A dead relative link keeps its aim, which the built site may have. As it reads and is written."""
        site, link = self.before, reference.link
        name, anchor = split_anchor(written, "")
        plain = plain_name(name, link)
        is_path = link.form == "markdown" and (is_page_name(plain) or link.is_embed) and plain[:1] != "/"
        if is_on_a_machine(plain) or starts_with_host(plain):
            return None
        if not (is_path or plain.startswith(("./", "../"))) or isinstance(site.flavor, GitHubWiki):
            return None
        page = rooted(site, path)
        old, new = (
            join(site.project.root.as_posix(), dirname(each)) for each in (page, self.moved.get(page, page))
        )
        aim = normpath(join(old, plain))
        if old == new or dirname(normpath(join(dirname(page), plain))) in self.moved:
            return None
        way = relpath(aim, new) + "/" * plain.endswith("/")
        way = "./" * (link.form == "wiki" and not way.startswith("../")) + way
        return way, (encoded(way, name) if link.form == "markdown" else way) + anchor


def places(where: Iterable[tuple[str, int]]) -> str:
    named = [f"{path}:{line}" for path, line in sorted(set(where))]
    more = f" and {len(named) - _MOST_NAMED:,} more" if len(named) > _MOST_NAMED else ""
    return ", ".join(named[:_MOST_NAMED]) + more
