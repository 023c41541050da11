"""Mending a dead link, where git or a file name that only one file has shows where its target went."""

import os
import re
from collections.abc import Collection
from functools import cached_property, lru_cache
from posixpath import basename, dirname, normpath, relpath
from urllib.parse import unquote

from wikigraph.base.git import blob_hash, git, repository_of
from wikigraph.base.text import fold_name
from wikigraph.check.purpose import Purposes
from wikigraph.edit.prose import replaced
from wikigraph.edit.references import Spelled, follow, references_in, rooted
from wikigraph.edit.respelling import Ends, respelled, split_anchor
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.names import Names, suffixes
from wikigraph.graph.site import Site
from wikigraph.history.git_evidence import GitEvidence
from wikigraph.read.anchors import Anchors
from wikigraph.read.discover import folder_of, is_page_name, name_of, portable, without_suffix
from wikigraph.read.links import is_on_a_machine
from wikigraph.read.page import Link

# A source that was never committed, or an address that lacks its scheme, is not its namesake here.
_ELSEWHERE = re.compile(r"(?i)(?:\A|/)[._]?raw/|\A~|\A[\w.-]+\.[a-z]{2,10}/")
_UNSPACED_WORDS = re.compile(r"[\u3040-\u9fff\uac00-\ud7a3]{3}")
_IN_THE_TRASH = re.compile(r"(?i)(?:\A|/)[._]trash/")
# Any folder may have a file of such a name.
_SERIAL = re.compile(
    r"(?i)(?:\A|/)(?:image|img|figure|fig|untitled|chapter|ch|lecture|lec|week|day|part)?"
    r"[ _-]?\d{0,3}(?:\.\w+)?\Z"
)


def with_moved_links(
    compilation: Compilation, path: str, text: str, lines: Collection[int], doubted: Collection[str]
) -> str:
    """The links that are dead on these lines are mended on the whole page.

    The `doubted` targets may work elsewhere, so they only follow a move.
    """
    site, spelled, edits = compilation.site, Spelled(text), []
    followed = (
        (each, follow(site, each, path).found) for each in references_in(site, path, site.pages[path])
    )
    dead = [(each, found.path) for each, found in followed if found.kind == "missing"]
    wanted, page = {name for each, name in dead if each.link.line in lines}, rooted(site, path)
    for reference, name in dead:
        if name not in wanted:
            continue
        is_address = reference.link.form == "markdown" and not reference.link.target.startswith("/")
        is_relative = is_address and not reference.link.target.startswith(("./", "../"))
        readings = [folder_of(path) + name, name] if is_relative else [name]
        anchor = unquote(split_anchor(reference.link.target, name)[1].split("#", 1)[-1])
        is_link = reference.kind in ("body", "key")  # A bare value may be no path at all, as `CI/CD` is.
        is_served = reference.link.manner == "html" and site.flavor.serves_addresses
        may_guess = is_link and not is_served and reference.link.target not in doubted
        target = _whereabouts(compilation, compilation.version).of(readings, anchor, may_guess=may_guess)
        if not target or _IN_THE_TRASH.search(target):
            continue
        if (target != page or anchor) and (span := spelled.target(reference)):
            written, old = span[2], rooted(site, readings[0]) + ".md" * is_page_name(target)
            if _is_local(site, reference.link, target):  # That style works nowhere else.
                address, rest = split_anchor(written, name)
                written, old = re.split(r"[/\\]", address)[-1] + rest, folder_of(page) + basename(old)
            if new := respelled(site, path, reference, written, Ends(page, old), target, strict=True):
                edits.append(spelled.replacement(reference, *span[:2], new))
    return replaced(text, edits)


def _is_local(site: Site, link: Link, target: str) -> bool:
    """A wiki may have its own folder `home` or `storage`."""
    is_own = target.startswith(rooted(site, link.target.lstrip("/").partition("/")[0]) + "/")
    return link.form == "markdown" and is_on_a_machine(link.target) and not is_own


class _Whereabouts:
    def __init__(self, compilation: Compilation) -> None:
        self._site, self._git = compilation.site, GitEvidence(compilation, [])

    def of(self, readings: list[str], anchor: str, *, may_guess: bool) -> str | None:
        """From the project root. The readings are what a dead link may have meant, from the wiki root."""
        site = self._site
        for name in readings:
            committed = self._git.last_path(name)
            moved = self._uncommitted.all("/" + without_suffix(name))  # Before any older page of that name.
            moved = moved or self._uncommitted.all(without_suffix(committed or name))
            if path := (moved[0] if len(moved) == 1 else committed):
                # If git saw it deleted, a namesake is another page.
                return rooted(site, path) if site.files.at(rooted(site, path)) else None
        namesake = self._namesake(readings) if may_guess else None
        return namesake if namesake and self._is_borne_out(namesake, readings[-1], anchor) else None

    def _namesake(self, readings: list[str]) -> str | None:
        site, name = self._site, readings[-1]
        namesakes = self._by_name.all(fold_name(basename(name)))
        is_folder_page = basename(name).lower() in site.project.vocabulary.folder_pages
        if len(namesakes) != 1 or is_folder_page or _ELSEWHERE.search(name) or _SERIAL.search(name):
            return None
        # In a folder that exists, the file may be generated, or not yet written.
        if dirname(name) in self._folders or any(
            site.files.at(normpath(rooted(site, dirname(each)))) for each in readings
        ):
            return None
        # Above the wiki lie other files, unless only the number of steps up is wrong.
        is_inside = not name.startswith("../") or name.replace("../", "") in suffixes(
            without_suffix(namesakes[0])
        )
        return namesakes[0] if is_inside else None

    def _is_borne_out(self, namesake: str, name: str, anchor: str) -> bool:
        """A page needs more than its name to be the one that a link meant. An attachment does not."""
        if not is_page_name(namesake):
            return True
        if self._site.project.derived(Purposes).is_only_its_source(namesake, name):
            return False
        return self._has_anchor(namesake, anchor) if anchor else _is_telling(name, namesake)

    def _has_anchor(self, place: str, anchor: str) -> bool:
        """The anchors of a page that is not read cannot be known, and a query is none."""
        page = self._site.pages.get(relpath("/" + place, "/" + self._site.files.wiki_prefix))
        return not page or anchor[0] == "?" or Anchors(page).line_of(anchor) is not None

    @cached_property
    def _folders(self) -> set[str]:
        """By each ending of their path, as a wikilink may name them."""
        return {name for folder in set(map(dirname, self._site.listing.pages)) for name in suffixes(folder)}

    @cached_property
    def _by_name(self) -> Names:
        site = self._site
        places = [*(rooted(site, path) for path in site.listing.pages), *site.files.paths]
        return Names((fold_name(name_of(place)), place) for place in places)

    @cached_property
    def _uncommitted(self) -> Names:
        """The files moved since the last commit, by their old path from `/` and by each ending of it."""
        site, wiki = self._site, self._site.project.wiki
        options = ("-M75%", "--no-rename-empty", "-z", "--relative", "--diff-filter=RD", "HEAD", "--", ".")
        fields = iter(
            ((git(wiki, "diff-index", *options) if repository_of(wiki) else None) or b"").split(b"\0")
        )
        moved, deleted = {}, {}
        for header in filter(None, fields):
            old, (_, _, blob, _, status) = portable(os.fsdecode(next(fields))), header.decode().split()
            if status.startswith("R"):
                moved[old] = portable(os.fsdecode(next(fields)))
            else:
                deleted[old] = blob
        if deleted:  # Moved without git, so the new file is one that it does not track.
            listed = (git(wiki, "ls-files", "--others", "-z") or b"").split(b"\0")
            new = site.listing.pages.keys() & {portable(os.fsdecode(each)) for each in listed}
            readable = (path for path in new if not site.pages[path].is_unreadable)
            by_blob = Names((blob_hash(data), path) for path in readable if (data := site.library.data(path)))
            moved |= {old: found[0] for old, blob in deleted.items() if len(found := by_blob.all(blob)) == 1}
        stems = ((without_suffix(old), new) for old, new in moved.items())
        return Names((name, new) for old, new in stems for name in ("/" + old, *suffixes(old)))


def _is_telling(name: str, namesake: str) -> bool:
    """Whether a name has several words, or the link's folder agrees. Any subject may have an `overview`."""
    folder = fold_name(basename(dirname(name)))
    is_in_its_folder = not folder.strip(".") or folder in fold_name(dirname(namesake)).split("/")
    return (
        is_in_its_folder or "-" in fold_name(basename(name)) or bool(_UNSPACED_WORDS.search(basename(name)))
    )


@lru_cache(maxsize=1)
def _whereabouts(compilation: Compilation, _version: int) -> _Whereabouts:
    """A live compilation stays the same object while its files move."""
    return _Whereabouts(compilation)
