"""A folder with no tool of its own. It may be a code base, with bundles and other wikis inside."""

from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from wikigraph.flavors.flavor import Flavor, Place
from wikigraph.flavors.okf import Okf
from wikigraph.read.page import Link
from wikigraph.read.tree import View

_Top = Literal["bundle", "indexed", ""]


class Plain(Flavor):
    reads_keys = True

    def __init__(self, place: Place, home: Path) -> None:
        super().__init__(place, home)
        self._tops: dict[str, _Top] = {}

    def is_outdated(self) -> bool:
        return any(top != self._look_at(folder) for folder, top in self._tops.items())

    def seen_through(self, view: View) -> Flavor:
        return Plain(replace(self.place, view=view), self.home)

    def spellings(self, link: Link, path: str) -> list[str]:
        """A leading `/` is the top of the page's bundle. Its marker is optional, so an index may do."""
        own = super().spellings(link, path)
        if link.form != "markdown" or not link.target.startswith("/") or path.startswith("../"):
            return own
        above = [path[: at + 1] for at, char in enumerate(path) if char == "/"]
        bundles = [f"/{each[:-1]}{link.target}" for each in reversed(above) if self._top(each) == "bundle"]
        indexed = [f"/{each[:-1]}{link.target}" for each in above if self._top(each) == "indexed"]
        return bundles + own + ([] if self._top("") else indexed[:1])

    def _top(self, folder: str) -> _Top:
        if folder not in self._tops:
            self._tops[folder] = self._look_at(folder)
        return self._tops[folder]

    def _look_at(self, folder: str) -> _Top:
        if not self.place.view.tree.kind(str(self.place.wiki / folder / "index.md")):
            return ""
        return "bundle" if Okf.is_marked(self.place, self.place.wiki / folder) else "indexed"
