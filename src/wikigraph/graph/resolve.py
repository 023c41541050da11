"""What a link's target names. The steps are those of "Resolution" in docs/reading.md."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from posixpath import normpath
from typing import Literal, NamedTuple

import msgspec

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.text import fold_name, nfc
from wikigraph.graph.names import Match, Names, suffixes
from wikigraph.graph.other_files import OtherFiles
from wikigraph.read.discover import folder_of, is_page_name, name_of, without_suffix

_ANCHOR = lazy_pattern(r"[#^?]")
_MOST_SPLITS = 4
_NUMBER = lazy_pattern(r"(?i)(?:adr|dr|dec|rfc)?[ _-]?0*(\d{1,6})(?![\d]|-\d\d-)")
_RECORDS = lazy_pattern(r"(?i)\b(?:adr|dr|dec|rfc|decision)s?(?![a-z])")


class Resolution(msgspec.Struct, frozen=True, gc=False):
    kind: Literal["page", "file", "missing", "url"]
    path: str  # Of the page, of the file from the project root, or the missing name.
    anchor: str = ""
    loose: bool = False  # Found by alias or title alone.
    tied: tuple[str, ...] = ()


class OwnNames(NamedTuple):
    """What a page is called besides its file's name. A link is matched with them in this order."""

    by_tool: tuple[str, ...]
    title: tuple[str, ...]
    aliases: tuple[str, ...]


class _Tables:
    """Steps 1 and 2, under one way of comparing names."""

    def __init__(
        self, paths: Collection[str], folder_pages: Sequence[str], key: Callable[[str], str]
    ) -> None:
        self._paths, self._key, self._folder_pages = paths, key, folder_pages
        # Paths that differ only in case are one name in step 3.
        self._exact = Names(self._stems(paths))

    def _stems(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        for path in paths:
            stem = path.rpartition(".")[0]
            if not stem.endswith("/"):  # A file called `.md` is not its folder's page.
                yield self._key(stem), path
            if stem.rpartition("/")[2].lower() in self._folder_pages:
                yield self._key(folder_of(path) or "./"), path

    def _suffixes(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        return ((name, path) for path in paths for name in suffixes(self._key(without_suffix(path))))

    @cached_property
    def by_suffix(self) -> Names:
        return Names(self._suffixes(self._paths))

    def update(self, paths: Collection[str], added: Collection[str], removed: Collection[str]) -> None:
        self._paths = paths
        self._exact.remove(self._stems(removed))
        self._exact.add(self._stems(added))
        if "by_suffix" in self.__dict__:
            self.by_suffix.remove(self._suffixes(removed))
            self.by_suffix.add(self._suffixes(added))

    def is_only(self, path: str) -> bool:
        """Whether no other page has the same path but for the extension."""
        return len(self._exact.all(path.rpartition(".")[0])) == 1

    def at(self, stem: str) -> Sequence[str]:
        paths = self._exact.all(self._key(stem))
        if stem.endswith("/") and paths:
            return [min(paths, key=lambda path: self._folder_pages.index(name_of(path).lower()))]
        return paths

    def find(self, places: list[str], name: str, folder: str, excluded: str) -> Match | None:
        for place in places:
            for stem in (place, without_suffix(place), place + "/"):
                if found := [path for path in self.at(stem) if path != excluded]:
                    # Of `a.md` and `a.markdown`, a link with an extension means the one that has it.
                    spelled = [path for path in found if self._key(path) == self._key(place)] or found
                    return Match(spelled[0], tuple(spelled) if len(spelled) > 1 else ())
        if name.startswith("/"):
            return None
        stems = (name, without_suffix(name)) if is_page_name(name) else (name,)
        return next(
            filter(None, (self.by_suffix.nearest(self._key(s), folder, excluded) for s in stems)), None
        )


class Resolver:
    def __init__(
        self,
        paths: Collection[str],
        files: OtherFiles,
        folder_pages: Sequence[str],
        own_names: Callable[[], Mapping[str, OwnNames]],
        *,
        has_tool_names: bool,
    ) -> None:
        """`own_names` is called only if needed, as it reads every page."""
        self._paths, self._files, self._folder_pages = paths, files, folder_pages
        self._own_names, self._has_tool_names = own_names, has_tool_names
        self._exact = _Tables(paths, folder_pages, str)
        self._known: dict[tuple[str, str], Resolution] = {}
        self._endings: dict[str, Resolution | None] = {}

    @cached_property
    def _folded(self) -> _Tables:
        return _Tables(self._paths, self._folder_pages, fold_name)

    @cached_property
    def _by_own_name(self) -> list[Names]:
        return [Names(_own_entries(self._own_names(), rank)) for rank in range(len(OwnNames._fields))]

    @cached_property
    def _by_number(self) -> Names:
        return Names((found[1], path) for path in self._paths if (found := _NUMBER.match(name_of(path))))

    @cached_property
    def _backwards(self) -> list[tuple[str, Literal["page", "file"], str]]:
        """Every page and file, in the order of its path from the wiki read backwards."""
        prefix = self._files.wiki_prefix
        return sorted(
            [(without_suffix(path).casefold()[::-1], "page", path) for path in self._paths]
            + [
                (without_suffix(path.removeprefix(prefix)).casefold()[::-1], "file", path)
                for path in self._files.paths
            ]
        )

    def update(
        self,
        paths: Collection[str],
        added: Collection[str],
        removed: Collection[str],
        before: Mapping[str, OwnNames],
        after: Mapping[str, OwnNames],
    ) -> None:
        """After pages or other files came or went, or some pages' own names changed."""
        self._paths, self._known, self._endings = paths, {}, {}
        self.__dict__.pop("_by_number", None)
        self.__dict__.pop("_backwards", None)
        for tables in filter(None, (self._exact, self.__dict__.get("_folded"))):
            tables.update(paths, added, removed)
        for rank, names in enumerate(self.__dict__.get("_by_own_name", ())):
            names.remove(_own_entries(before, rank))
            names.add(_own_entries(after, rank))

    def at_top(self, name: str) -> str | None:
        found = self._folded.at(name)
        return next((path for path in found if without_suffix(path).lower() == name), None)

    def numbered(self, text: str, page: str) -> Resolution | None:
        """The record beside a page that `ADR-0002` or `2` means."""
        number = _NUMBER.match(text.strip("[]#* "))
        match = number and self._by_number.nearest(number[1], folder_of(page), page)
        is_clear = match and not match.tied and folder_of(match.path) == folder_of(page)
        return Resolution("page", match.path) if match and is_clear else None

    def record(self, text: str) -> str | None:
        """The one record in the wiki that `ADR-0002` means."""
        number = _NUMBER.match(text) if text[:1].isalpha() else None
        paths = [each for each in self._by_number.all(number[1]) if _RECORDS.search(each)] if number else []
        return paths[0] if len(paths) == 1 else None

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

    def by_ending(self, target: str) -> Resolution | None:
        """What `Birds/Owl` names if it may start within a folder's name, as in `01 Birds/Owl.md`."""
        for name, anchor in _readings(nfc(target.strip())):
            if "/" not in name or name.startswith(("/", "./", "../")):
                continue
            if found := self._ending_in(without_suffix(name).casefold()):
                return msgspec.structs.replace(found, anchor=anchor)
        return None

    def _ending_in(self, ending: str) -> Resolution | None:
        """Of several, the shortest path."""
        if ending not in self._endings:
            low, high = (bisect_left(self._backwards, (ending[::-1] + each,)) for each in ("", "\U0010ffff"))
            found = sorted((kind != "page", len(key), path) for key, kind, path in self._backwards[low:high])
            pages = tuple(path for is_file, _, path in found if not is_file)
            tied = pages if pages[1:] else ()
            self._endings[ending] = (
                Resolution("page" if pages else "file", found[0][2], tied=tied) if found else None
            )
        return self._endings[ending]

    def bare(self, target: str, page: str, *, files_first: bool) -> Resolution:
        """A name without link syntax, under an edge key of `page`."""
        found = self._bare(target, page, files_first=files_first)
        if found.kind != "missing" or "/" not in target or target.startswith(("./", "../", "/")):
            return found
        # `wiki/` and `raw/` may lie side by side, deep in a project.
        holder = folder_of(self._files.wiki_prefix[:-1])
        beside = self._bare(holder + target, page, files_first=files_first) if holder else found
        return found if beside.kind == "missing" else beside

    def _bare(self, target: str, page: str, *, files_first: bool) -> Resolution:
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
            if "\\" in name and not self._has_backslash(name, folder):
                name = name.replace("\\", "/")
            found = self._file(name, folder, None) if files_first else None
            if found := found or self._steps(name, folder, excluded):
                return msgspec.structs.replace(found, anchor=anchor) if anchor else found
        # `C# notes` is a name, and `Notes#Part` is not.
        name = re.split(r"#(?! )|\^", target, maxsplit=1)[0].strip() or target
        if name.startswith(("./", "../", "/")):
            name = self._places(name, folder)[0]
        return Resolution("missing", without_suffix(name) or name)

    def _has_backslash(self, name: str, folder: str) -> bool:
        """Whether it is part of a file's name, and not Windows' way to part folders."""
        is_page = name in self._paths or without_suffix(name) + ".md" in self._paths
        return is_page or self._file(name, folder, None) is not None

    def _steps(self, name: str, folder: str, excluded: str) -> Resolution | None:
        places = self._places(name, folder)
        name = name.rstrip("/") or name
        match = self._exact.find(places, name, folder, excluded) or self._folded.find(
            places, name, folder, excluded
        )
        if match:
            return Resolution("page", match.path, tied=match.tied)
        file = self._file(name, folder, excluded)
        is_taken = file or name.startswith("#")  # By a heading of the linking page.
        for rank, names in enumerate(self._by_own_name if not file or self._has_tool_names else ()):
            if (rank == 0 or not is_taken) and (match := names.nearest(fold_name(name), folder, excluded)):
                return Resolution("page", match.path, loose=rank > 0, tied=match.tied)
        return file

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


def _own_entries(names: Mapping[str, OwnNames], rank: int) -> Iterator[tuple[str, str]]:
    return ((fold_name(name), path) for path, own in names.items() for name in own[rank])


def _readings(target: str) -> Iterator[tuple[str, str]]:
    """The ways to split a target into a name and an anchor, the whole name first."""
    if target:
        yield target, ""
    for split in reversed(list(_ANCHOR.finditer(target[:1000]))[:_MOST_SPLITS]):
        name, rest = target[: split.start()].strip(), target[split.start() :]
        if name and (rest[0] != "?" or "=" in rest):  # As in `image.png?raw=true`.
            yield name, rest if rest[0] == "^" else rest.partition("#")[2]
