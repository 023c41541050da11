"""The project's files that are not pages.

Paths are compared with directory listings, never opened by name, so the answer is the same on a file
system that ignores case or Unicode form.
"""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from wikigraph.base.cache import digest
from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.text import fold_name
from wikigraph.graph.names import Match, Names, suffixes
from wikigraph.read.discover import Listing, is_tool_folder, portable

_RAW_FOLDERS = ("raw", ".raw")
# An editor's own documents, which people link to by name alone.
_DOCUMENT_SUFFIX = lazy_pattern(r"\.(?:md|markdown|canvas|base)\Z", re.IGNORECASE)
BY_NAME = "*"


class OtherFiles:
    """All paths here are from the project root."""

    def __init__(self, root: Path, wiki: Path, listing: Listing) -> None:
        self._root, self._listing = root, listing
        self.wiki_prefix = "".join(portable(part) + "/" for part in wiki.relative_to(root).parts)
        self._folders: dict[str, tuple[dict[str, str], dict[str, str]]] = {}
        self.asked: set[str] = set()

    def _entries(self, location: str) -> tuple[dict[str, str], dict[str, str]]:
        if location not in self._folders:
            try:
                exact = {portable(name): name for name in sorted(os.listdir(location), reverse=True)}
            except OSError:
                exact = {}
            self._folders[location] = exact, {fold_name(name): real for name, real in exact.items()}
        return self._folders[location]

    def _walk(self, path: str) -> tuple[str, str] | None:
        location, spelled = str(self._root), []
        for part in path.split("/") if path != "." else ():
            exact, folded = self._entries(location)
            if (real := exact.get(part) or folded.get(fold_name(part))) is None:
                return None
            location = location + os.sep + real
            spelled.append(portable(real))
        return "/".join(spelled) or ".", location

    def at(self, path: str) -> str | None:
        """The path as the disk spells it, if something is there."""
        self.asked.add(path)
        found = self._walk(path)
        return found[0] if found else None

    def on_disk(self, path: str) -> Path | None:
        """The file itself, unless a symbolic link leads out of the project."""
        found = self._walk(path)
        file = Path(os.path.realpath(found[1])) if found else None
        return file if file and file.is_relative_to(self._root) else None

    def named(self, name: str, folder: str) -> Match | None:
        self.asked.add(BY_NAME)
        return self._names.nearest(fold_name(name), folder)

    @cached_property
    def _paths(self) -> list[str]:
        paths = {self.wiki_prefix + path for path in self._listing.others}
        folders = [name + "/" for name in self._entries(str(self._root))[0] if name.lower() in _RAW_FOLDERS]
        for path in self._listing.skipped:
            name = path.rstrip("/").rpartition("/")[2]
            if not path.endswith("/"):
                paths.add(self.wiki_prefix + path)
            elif not is_tool_folder(name):
                folders.append(self.wiki_prefix + path)
        for folder in folders:
            top = self.on_disk(folder[:-1])
            for location, inner, files in os.walk(top) if top else ():
                inner[:] = [name for name in inner if not is_tool_folder(name)]
                below = "".join(portable(part) + "/" for part in Path(location).relative_to(str(top)).parts)
                paths.update(folder + below + portable(name) for name in files)
        return sorted(paths)

    @cached_property
    def _names(self) -> Names:
        spellings = ((name, path) for path in self._paths for name in (path, _DOCUMENT_SUFFIX.sub("", path)))
        return Names((suffix, path) for name, path in spellings for suffix in suffixes(fold_name(name)))

    def answers(self, questions: Iterable[str]) -> str:
        """A digest of today's answers to what was once `asked`. If it is unchanged, so is the graph."""
        return digest(
            [(each, self._paths if each == BY_NAME else self.at(each)) for each in sorted(questions)]
        )
