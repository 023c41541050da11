"""The project's files that are not pages.

Paths are compared with directory listings, never opened by name, so the answer is the same on a file
system that ignores case or Unicode form.
"""

import os
import re
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.text import fold_name
from wikigraph.graph.names import Match, Names, suffixes
from wikigraph.read.discover import Listing, is_tool_folder, portable
from wikigraph.read.tree import View

_RAW_FOLDERS = ("raw", ".raw")
# An editor's own documents, which people link to by name alone.
_DOCUMENT_SUFFIX = lazy_pattern(
    r"\.(?:md|markdown|mdx|canvas|base|asciidoc|adoc|mediawiki|creole|textile|rst|rest|org|rdoc|pod)\Z",
    re.IGNORECASE,
)


class OtherFiles:
    """All paths here are from the project root."""

    def __init__(
        self, view: View, root: Path, wiki: Path, listing: Listing, also: Sequence[Path] = ()
    ) -> None:
        """`also` are folders around the wiki in which a link may name a file by its name alone."""
        self._view, self._root, self._listing = view, root, listing
        self.wiki_prefix = _prefix(wiki.relative_to(root))
        self._also = [_prefix(each.relative_to(root)) for each in also if each.is_relative_to(root)]
        self._folders: dict[str, Names] = {}

    def _entry(self, location: str, part: str) -> str | None:
        """The name on the disk that one part of a path means."""
        entries = self._view.entries(location) or {}
        if part in entries:
            return part
        if location not in self._folders:
            self._folders[location] = Names((fold_name(portable(name)), name) for name in entries)
        alike = self._folders[location].all(fold_name(part))
        return next((name for name in alike if portable(name) == part), alike[0] if alike else None)

    def update(self, listing: Listing, moved: Collection[str]) -> set[str]:
        """After these paths on the disk came or went. Returns the files that did, of those known by name."""
        for location, name in map(os.path.split, moved):
            if names := self._folders.get(location):
                entry = [(fold_name(portable(name)), name)]
                names.add(entry)
                if name not in (self._view.entries(location) or ()):
                    names.remove(entry)
        self._listing, before = listing, self.__dict__.pop("paths", None)
        changed = set() if before is None else set(before).symmetric_difference(self.paths)
        if changed:
            self.__dict__.pop("_names", None)
        return changed

    def _walk(self, path: str) -> tuple[str, str] | None:
        location, spelled = str(self._root), []
        for part in path.split("/") if path != "." else ():
            if (real := self._entry(location, part)) is None:
                return None
            location = os.path.join(location, real)
            spelled.append(portable(real))
        return "/".join(spelled) or ".", location

    def at(self, path: str) -> str | None:
        """The path as the disk spells it, if something is there."""
        found = self._walk(path)
        return found[0] if found else None

    def on_disk(self, path: str) -> Path | None:
        """The file itself, unless a symbolic link leads out of the project."""
        found = self._walk(path)
        file = Path(os.path.realpath(found[1])) if found else None
        return file if file and file.is_relative_to(self._root) else None

    def named(self, name: str, folder: str) -> Match | None:
        return self._names.nearest(fold_name(name), folder)

    @cached_property
    def paths(self) -> list[str]:
        """The files that a link may name without their folder."""
        paths = {self.wiki_prefix + path for path in self._listing.others}
        in_root = self._view.entries(self._root) or ()
        folders = [name + "/" for name in in_root if name.lower() in _RAW_FOLDERS] + self._also
        for path in self._listing.skipped:
            name = path.rstrip("/").rpartition("/")[2]
            if not path.endswith("/"):
                paths.add(self.wiki_prefix + path)
            elif not is_tool_folder(name):
                folders.append(self.wiki_prefix + path)
        pending = [(str(top), each) for each in folders if (top := self.on_disk(each[:-1] or "."))]
        while pending:
            location, folder = pending.pop()
            for name, kind in (self._view.entries(location) or {}).items():
                path = folder + portable(name)
                if kind.endswith("file"):
                    paths.add(path)
                elif kind == "folder" and not is_tool_folder(name) and path + "/" != self.wiki_prefix:
                    pending.append((os.path.join(location, name), path + "/"))
        return sorted(paths)

    @cached_property
    def _names(self) -> Names:
        spellings = ((name, path) for path in self.paths for name in (path, _DOCUMENT_SUFFIX.sub("", path)))
        return Names((suffix, path) for name, path in spellings for suffix in suffixes(fold_name(name)))


def _prefix(folder: Path) -> str:
    return "".join(portable(part) + "/" for part in folder.parts)
