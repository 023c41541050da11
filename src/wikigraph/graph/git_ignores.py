"""What `.gitignore` files and submodules keep out of a clone. Git is not asked, so a plain copy will do."""

import os
import re
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate, takewhile
from pathlib import Path

from wikigraph.base.patterns import lazy_pattern
from wikigraph.flavors.flavor import Place
from wikigraph.read.discover import pattern_matcher

_Matcher = Callable[[str], bool | None]
_PLACED_FOLDER = lazy_pattern(r"(?m)^/?(?:[^/\n#!*.][^/\n*]*+/)*?([^/\n#!*]++)/\**+\r?$")
_SUBMODULE_PATH = lazy_pattern(r"(?m)^[ \t]*+path[ \t]*+=(.+)")


class GitIgnores:
    def __init__(self, place: Place) -> None:
        self._place = place
        self._top = [*place.upward()][-1]
        self._matchers: dict[Path, _Matcher | None] = {}

    def ignores(self, file: Path) -> bool:
        """The file need not be there. Of the `.gitignore` files that speak of it, the nearest decides."""
        file = Path(os.path.normpath(file))
        for folder in reversed(self._folders_to(file)):
            if folder not in self._matchers:
                self._matchers[folder] = self._place.settings(folder / ".gitignore", _matcher)
            matches = self._matchers[folder]
            if matches and (verdict := matches(file.relative_to(folder).as_posix())) is not None:
                return verdict
        return False

    def _folders_to(self, file: Path) -> list[Path]:
        """From the top down, as far as they are there."""
        if file == self._top or not file.is_relative_to(self._top):
            return []
        above = accumulate(file.relative_to(self._top).parts[:-1], Path.joinpath, initial=self._top)
        return list(takewhile(self._place.view.kind, above))

    @cached_property
    def folder_names(self) -> set[str]:
        """What the folders are called that the repository ignores at one place, as `work/clients/`."""
        return set(self._place.settings(self._top / ".gitignore", _PLACED_FOLDER.findall) or ())

    def is_in_absent_submodule(self, file: Path) -> bool:
        file = Path(os.path.normpath(file))
        return any(
            file != each and file.is_relative_to(each) and self._is_absent(each) for each in self.submodules
        )

    def may_lack_pages(self) -> bool:
        """Whether a submodule in sight of the wiki's pages is not checked out."""
        wiki = self._place.wiki
        inside = (each for each in self.submodules if wiki in each.parents)
        shown = (each for each in inside if not any(part[0] == "." for part in each.relative_to(wiki).parts))
        return any(map(self._is_absent, shown))

    def _is_absent(self, submodule: Path) -> bool:
        return not self._place.view.kind(submodule / ".git")

    @cached_property
    def submodules(self) -> set[Path]:
        paths = self._place.settings(self._top / ".gitmodules", _SUBMODULE_PATH.findall)
        return {self._top / each.strip().strip('"') for each in paths or ()}


def _matcher(text: str) -> _Matcher:
    return pattern_matcher(filter(_is_pattern, text.split("\n")))


def _is_pattern(line: str) -> bool:
    """Git passes over a bad one, and keeps the rest."""
    try:
        pattern_matcher([line])
    except (ValueError, re.error):
        return False
    return True
