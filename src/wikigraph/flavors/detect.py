"""Which flavor a wiki has."""

from collections import Counter
from pathlib import Path

from wikigraph.flavors.dendron import Dendron
from wikigraph.flavors.flavor import Flavor, Place
from wikigraph.flavors.github_wiki import GitHubWiki
from wikigraph.flavors.logseq import Logseq
from wikigraph.flavors.mkdocs import MkDocs
from wikigraph.flavors.obsidian import Obsidian
from wikigraph.flavors.okf import Okf
from wikigraph.flavors.other_site import OtherSite
from wikigraph.flavors.plain import Plain
from wikigraph.read.discover import Listing

# Of two markers in one folder the earlier wins, since any folder gets `.obsidian` by being opened once.
_MARKED: list[type[Flavor]] = [GitHubWiki, Logseq, Dendron, Okf, MkDocs, Obsidian, OtherSite]
FLAVORS = {each.name: each for each in _MARKED} | {Plain.name: Plain}
# Where a repository usually keeps such a wiki. To look in every folder would mean to watch them all.
_USUAL_FOLDERS = ("docs", "doc", "documentation", "notes", "vault", "content", "site", "website")


def find_flavor(place: Place, name: str | None) -> tuple[type[Flavor], Path]:
    """The one that the config names, else that of the nearest marker, and the folder of its marker."""
    kinds = [FLAVORS[name]] if name else _MARKED
    for folder in place.upward():
        for kind in kinds:
            if kind.is_marked(place, folder):
                return kind, folder
    for folder in (place.wiki / each for each in _USUAL_FOLDERS):
        for kind in kinds if place.view.kind(folder) == "folder" else ():
            if (kind.markers or kind is OtherSite) and kind.is_marked(place, folder):
                return kind, folder
    unmarked = next((kind for kind in kinds if kind.has_its_pages(place)), None)
    return unmarked or FLAVORS[name or Plain.name], place.wiki


def wiki_below(listing: Listing) -> tuple[str, str] | None:
    """A folder that has a tool's marker and most of the pages, and the name of that tool."""
    tools = {"/" + marker: kind.tool for kind in _MARKED for marker in kind.markers}
    endings = tuple(tools)
    marked = {
        path.removesuffix(ending) + "/": tool
        for path in (*listing.skipped, *listing.others)
        if path.endswith(endings)
        for ending, tool in tools.items()
        if path.endswith(ending)
    }
    counts = Counter(
        path[: at + 1]
        for path in (listing.pages if marked else ())
        for at, char in enumerate(path)
        if char == "/"
    )
    return next((each for each in sorted(marked.items()) if 2 * counts[each[0]] > len(listing.pages)), None)
