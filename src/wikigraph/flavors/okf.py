"""A bundle in the Open Knowledge Format. Its keys are in the ontology, since any wiki may use them."""

import re
from pathlib import Path

from wikigraph.flavors.flavor import Absence, Flavor, Place, has_extension, joined
from wikigraph.read.discover import portable
from wikigraph.read.page import Link

_MARKER = re.compile(r"(?m)\A\s*---[ \t]*\n(?:.*\n){0,30}?okf_version:")
_PROVENANCE = re.compile(
    r"(?m)^(?:generated:\s*\{?\s*(?:by|at):|timestamp:(?s:.*)^resource:|resource:(?s:.*)^timestamp:)"
)
_FIRST_LINK = re.compile(r"(?m)^[*-] \[[^\]\n]*\]\((?:\.?/)?((?:[\w-]++/)*+[\w.-]+\.md)\)")
_MOST_HOPS = 4


class Okf(Flavor):
    name = "okf"
    idle_rules = Flavor.idle_rules | {"unknown-type"}
    link_form = "markdown"
    insists_on_form = True

    @classmethod
    def is_marked(cls, place: Place, folder: Path) -> bool:
        """The marker is optional, so the first concept that the index leads to may tell instead."""
        file = folder / "index.md"
        for hop in range(_MOST_HOPS if folder == place.wiki else 1):
            text = place.glance(file)
            if file.name != "index.md":
                return _PROVENANCE.search(text.partition("\n---")[0]) is not None
            if not hop and _MARKER.match(text):
                return True
            if not (link := _FIRST_LINK.search(text)):
                break
            file = file.parent / link[1]
        return False

    def follows(self, link: Link, path: str, name: str, found: str, by_alias: bool) -> bool:
        """A path starts at the page, or with a `/` at the top of the bundle."""
        is_relative = link.form == "markdown" and has_extension(name) and not name.startswith("/")
        return not by_alias and (not is_relative or joined(path, name) == found)

    def absence(self, link: Link, path: str) -> Absence:
        """The format allows a link to a concept that is not written yet."""
        return "placeholder" if link.target.partition("#")[0].endswith(".md") else super().absence(link, path)


class AmongBundles(Flavor):
    """A plain folder, such as a code base, with bundles in it."""

    def __init__(self, place: Place, home: Path) -> None:
        super().__init__(place, home)
        self._bundles = bundles_in(place)

    def is_outdated(self) -> bool:
        return self._bundles != bundles_in(self.place)

    def spellings(self, link: Link, path: str) -> list[str]:
        is_from_top = link.form == "markdown" and link.target.startswith("/")
        tops = (each for each in self._bundles if is_from_top and path.startswith(each))
        return [*(f"/{top}{link.target[1:]}" for top in tops), *super().spellings(link, path)]


def bundles_in(place: Place) -> list[str]:
    """The near folders whose index says that they are bundles, an inner one first."""
    marked = (each for each in place.near_folders() if Okf.is_marked(place, place.wiki / each))
    return sorted(map(portable, marked), reverse=True)
