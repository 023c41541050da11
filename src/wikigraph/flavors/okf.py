"""A bundle in the Open Knowledge Format. Its keys are in the ontology, since any wiki may use them."""

import re
from pathlib import Path

from wikigraph.flavors.flavor import Absence, Flavor, Place, has_extension, joined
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

    def is_an_index(self, path: str) -> bool:
        return path.rpartition("/")[2] == "index.md"

    def follows(self, link: Link, path: str, name: str, found: str, by_alias: bool) -> bool:
        """A path starts at the page, or with a `/` at the top of the bundle."""
        is_relative = link.form == "markdown" and has_extension(name) and not name.startswith("/")
        return not by_alias and (not is_relative or joined(path, name) == found)

    def absence(self, link: Link, path: str) -> Absence:
        """The format allows a link to a concept that is not written yet."""
        return "placeholder" if link.target.partition("#")[0].endswith(".md") else super().absence(link, path)
