"""What a link's target names. The steps are those of "Resolution" in docs/reading.md."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from posixpath import normpath
from typing import Literal

import msgspec

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.text import fold_name, nfc
from wikigraph.graph.names import Match, Names, folder_of, suffixes
from wikigraph.graph.other_files import OtherFiles
from wikigraph.read.discover import is_page_name, without_suffix

_ANCHOR = lazy_pattern(r"[#^?]")
_MOST_SPLITS = 4


class Resolution(msgspec.Struct, frozen=True, gc=False):
    kind: Literal["page", "file", "missing"]
    path: str  # Of the page, of the file from the project root, or the missing name.
    anchor: str = ""
    loose: bool = False  # Found by alias or title alone.
    tied: tuple[str, ...] = ()


class _Tables:
    """Steps 1 and 2, under one way of comparing names."""

    def __init__(
        self, paths: Collection[str], folder_pages: Sequence[str], key: Callable[[str], str]
    ) -> None:
        self._paths, self._key = paths, key
        # A list, since paths that differ only in case are one name in step 3.
        self._exact: dict[str, list[str]] = {}
        indexes = []
        for path in paths:
            stem = path.rpartition(".")[0]
            self._exact.setdefault(key(stem), []).append(path)
            if (name := stem.rpartition("/")[2].lower()) in folder_pages:
                indexes.append((folder_pages.index(name), path))
        for _, path in sorted(indexes):
            self._exact.setdefault(key(folder_of(path) or "./"), [path])

    @cached_property
    def _by_suffix(self) -> Names:
        return Names(
            (name, path) for path in self._paths for name in suffixes(self._key(without_suffix(path)))
        )

    def is_only(self, path: str) -> bool:
        """Whether no other page has the same path but for the extension."""
        return len(self._exact[path.rpartition(".")[0]]) == 1

    def find(self, places: list[str], name: str, folder: str, excluded: str) -> Match | None:
        for place in places:
            for stem in (place, without_suffix(place), place + "/"):
                if found := [path for path in self._exact.get(self._key(stem), ()) if path != excluded]:
                    # Of `a.md` and `a.markdown`, a link with an extension means the one that has it.
                    spelled = [path for path in found if self._key(path) == self._key(place)] or found
                    return Match(spelled[0], tuple(spelled) if len(spelled) > 1 else ())
        if name.startswith("/"):
            return None
        stems = (name, without_suffix(name)) if is_page_name(name) else (name,)
        return next(
            filter(None, (self._by_suffix.nearest(self._key(s), folder, excluded) for s in stems)), None
        )


class Resolver:
    def __init__(
        self,
        paths: Collection[str],
        files: OtherFiles,
        folder_pages: Sequence[str],
        other_names: Callable[[], dict[str, list[str]]],
    ) -> None:
        """`other_names` gives aliases and titles. It is called only if needed, as it reads every page."""
        self._paths, self._files, self._folder_pages = paths, files, folder_pages
        self._other_names = other_names
        self._exact = _Tables(paths, folder_pages, str)
        self._known: dict[tuple[str, str], Resolution] = {}

    @cached_property
    def _folded(self) -> _Tables:
        return _Tables(self._paths, self._folder_pages, fold_name)

    @cached_property
    def _aliases(self) -> Names:
        return Names((fold_name(name), path) for path, names in self._other_names().items() for name in names)

    def link(self, target: str, folder: str) -> Resolution:
        """A link written in a page of `folder`, which is empty or ends in `/`."""
        known = self._known.get((folder, target))
        if known is None:
            sibling = f"{folder}{target}.md"  # The usual link, which step 1 would find first.
            is_plain = "." not in target and sibling in self._paths and self._exact.is_only(sibling)
            known = (
                Resolution("page", sibling)
                if is_plain
                else self._resolve(target, folder, "", files_first=False)
            )
            self._known[folder, target] = known
        return known

    def bare(self, target: str, page: str, *, files_first: bool) -> Resolution:
        """A name without link syntax, under an edge key of `page`."""
        if (
            not files_first
            and (found := self.link(target, folder_of(page))).path != page
            and page not in found.tied
        ):
            return found
        return self._resolve(target, folder_of(page), page, files_first=files_first)

    def _resolve(self, target: str, folder: str, excluded: str, *, files_first: bool) -> Resolution:
        target = nfc(target.strip())
        readings = list(_readings(target))
        for name, anchor in readings:
            name = (
                name.replace("\\", "/")
                if name not in self._paths and without_suffix(name) + ".md" not in self._paths
                else name
            )
            found = self._file(name, folder, None) if files_first else None
            if found := found or self._steps(name, folder, excluded):
                return msgspec.structs.replace(found, anchor=anchor) if anchor else found
        # `C# notes` is a name, and `Notes#Part` is not.
        name = re.split(r"#(?! )|\^", target, maxsplit=1)[0].strip() or target
        if name.startswith(("./", "../", "/")):
            name = self._places(name, folder)[0]
        return Resolution("missing", without_suffix(name) or name)

    def _steps(self, name: str, folder: str, excluded: str) -> Resolution | None:
        places = self._places(name, folder)
        name = name.rstrip("/") or name
        match = self._exact.find(places, name, folder, excluded) or self._folded.find(
            places, name, folder, excluded
        )
        if match:
            return Resolution("page", match.path, tied=match.tied)
        if file := self._file(name, folder, excluded):
            return file
        if match := self._aliases.nearest(fold_name(name), folder, excluded):
            return Resolution("page", match.path, loose=True, tied=match.tied)
        return None

    def _places(self, name: str, folder: str) -> list[str]:
        """The paths from the wiki root that the name may be: from the page's folder, then from the root."""
        if "/" not in name and name not in (".", "..") and not folder.startswith("../"):
            return [folder + name, name] if folder else [name]
        joined = [name.lstrip("/")] if name.startswith("/") else [folder + name, name]
        prefix, places = self._files.wiki_prefix, []
        for place in map(normpath, joined):
            from_root = normpath(prefix + place) + "/"  # `../wiki/a` leaves the wiki and comes back.
            places.append(
                (from_root[len(prefix) : -1] or ".") if prefix and from_root.startswith(prefix) else place
            )
        return places

    def _file(self, name: str, folder: str, excluded: str | None) -> Resolution | None:
        """Step 4. A page's path from the project root is that page, unless `excluded` is None."""
        prefix = self._files.wiki_prefix
        places = [normpath(prefix + place) for place in self._places(name, folder)] + [
            normpath(name.lstrip("/"))
        ]
        for place in dict.fromkeys(places):
            for spelling in (place, place + ".md") if not place.startswith("..") else ():
                if (path := self._files.at(spelling)) is None:
                    continue
                page = path[len(prefix) :] if path.startswith(prefix) else "../" * prefix.count("/") + path
                if page not in self._paths:
                    return Resolution("file", path)
                if excluded is not None and page != excluded:
                    return Resolution("page", page)
        match = self._files.named(name, prefix + folder)
        return Resolution("file", match.path) if match else None


def _readings(target: str) -> Iterator[tuple[str, str]]:
    """The ways to split a target into a name and an anchor, the whole name first."""
    if target:
        yield target, ""
    for split in reversed(list(_ANCHOR.finditer(target[:1000]))[:_MOST_SPLITS]):
        name, rest = target[: split.start()].strip(), target[split.start() :]
        if name and (rest[0] != "?" or "=" in rest):  # As in `image.png?raw=true`.
            yield name, rest if rest[0] == "^" else rest.partition("#")[2]
