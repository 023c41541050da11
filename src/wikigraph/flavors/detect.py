"""Which flavor a wiki has."""

from pathlib import Path

from wikigraph.flavors.dendron import Dendron
from wikigraph.flavors.flavor import Flavor, Place
from wikigraph.flavors.github_wiki import GitHubWiki
from wikigraph.flavors.logseq import Logseq
from wikigraph.flavors.mkdocs import MkDocs
from wikigraph.flavors.obsidian import Obsidian
from wikigraph.flavors.okf import Okf
from wikigraph.flavors.other_site import OtherSite

# Of two markers in one folder the earlier wins, since any folder gets `.obsidian` by being opened once.
_MARKED: list[type[Flavor]] = [GitHubWiki, Logseq, Dendron, Okf, MkDocs, Obsidian, OtherSite]
FLAVORS = {each.name: each for each in _MARKED} | {Flavor.name: Flavor}


def find_flavor(place: Place, name: str | None) -> tuple[type[Flavor], Path]:
    """The one that the config names, else that of the nearest marker, and the folder of its marker."""
    kinds = [FLAVORS[name]] if name else _MARKED
    for folder in place.upward():
        for kind in kinds:
            if kind.is_marked(place, folder):
                return kind, folder
    return FLAVORS[name or Flavor.name], place.wiki
