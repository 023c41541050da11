"""Mending a dead link, where git or a file name that only one file has shows where its target went."""

import os
import re
from collections.abc import Collection
from functools import cached_property, lru_cache
from posixpath import basename

from wikigraph.base.git import blob_hash, git, repository_of
from wikigraph.base.text import fold_name
from wikigraph.edit.prose import replaced
from wikigraph.edit.references import Spelled, follow, references_in, rooted
from wikigraph.edit.respelling import Ends, respelled
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.names import Names, suffixes
from wikigraph.history.git_evidence import GitEvidence
from wikigraph.read.discover import folder_of, is_page_name, name_of, portable, without_suffix

# A source that was never committed, or an address that lacks its scheme, is not its namesake here.
_ELSEWHERE = re.compile(r"(?i)(?:\A|/)[._]?raw/|\A~|\A[\w.-]+\.[a-z]{2,10}/")


def with_moved_links(compilation: Compilation, path: str, text: str, lines: Collection[int]) -> str:
    """The links that are dead on these lines are mended on the whole page."""
    site, spelled, edits = compilation.site, Spelled(text), []
    followed = (
        (each, follow(site, each, path).found) for each in references_in(site, path, site.pages[path])
    )
    dead = [(each, found.path) for each, found in followed if found.kind == "missing"]
    wanted, page = {name for each, name in dead if each.link.line in lines}, rooted(site, path)
    for reference, name in dead:
        if name not in wanted or reference.kind not in ("body", "key"):
            continue
        is_address = reference.link.form == "markdown" and not reference.link.target.startswith("/")
        is_relative = is_address and not reference.link.target.startswith(("./", "../"))
        readings = [folder_of(path) + name, name] if is_relative else [name]
        target = _whereabouts(compilation, compilation.version).of(readings)
        if target and target != page and (span := spelled.target(reference)):
            old = rooted(site, readings[0]) + ".md" * is_page_name(target)
            if new := respelled(site, path, reference, span[2], Ends(page, old), target, strict=True):
                edits.append(spelled.replacement(reference, *span[:2], new))
    return replaced(text, edits)


class _Whereabouts:
    def __init__(self, compilation: Compilation) -> None:
        self._site, self._git = compilation.site, GitEvidence(compilation, [])

    def of(self, readings: list[str]) -> str | None:
        """From the project root. The readings are what a dead link may have meant, from the wiki root."""
        site = self._site
        for name in readings:
            committed = self._git.last_path(name)
            moved = self._uncommitted.all(without_suffix(committed or name))
            if path := (moved[0] if len(moved) == 1 else committed):
                # If git saw it deleted, a namesake is another page.
                return rooted(site, path) if site.files.at(rooted(site, path)) else None
        name = readings[-1]
        namesakes = self._by_name.all(fold_name(basename(name)))
        is_folder_page = basename(name).lower() in site.project.vocabulary.folder_pages
        if len(namesakes) != 1 or is_folder_page or _ELSEWHERE.search(name):
            return None
        # Above the wiki lie other files, unless only the number of steps up is wrong.
        is_inside = not name.startswith("../") or name.replace("../", "") in suffixes(
            without_suffix(namesakes[0])
        )
        return namesakes[0] if is_inside else None

    @cached_property
    def _by_name(self) -> Names:
        site = self._site
        places = [*(rooted(site, path) for path in site.listing.pages), *site.files.paths]
        return Names((fold_name(name_of(place)), place) for place in places)

    @cached_property
    def _uncommitted(self) -> Names:
        """The files moved since the last commit, by each ending of their old path."""
        site, wiki = self._site, self._site.project.wiki
        options = ("-M75%", "-z", "--relative", "--diff-filter=RD", "HEAD", "--", ".")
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
        return Names((name, new) for old, new in moved.items() for name in suffixes(without_suffix(old)))


@lru_cache(maxsize=1)
def _whereabouts(compilation: Compilation, _version: int) -> _Whereabouts:
    """A live compilation stays the same object while its files move."""
    return _Whereabouts(compilation)
