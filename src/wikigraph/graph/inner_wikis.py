"""The wikis that a code base keeps under a name other than `wiki`."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from wikigraph.base.git import repository_of
from wikigraph.base.rdf import PRIVATE, WG
from wikigraph.flavors.flavor import Flavor, Place
from wikigraph.flavors.okf import Okf
from wikigraph.graph.git_ignores import GitIgnores
from wikigraph.policy.locate import project_root
from wikigraph.policy.project import Project
from wikigraph.read.discover import ROOT_PAGES


def wikis_inside(project: Project) -> list[str]:
    """The near folders that are bundles or have an index and a log, if the folder is no wiki itself."""
    place = project.flavor.place
    is_named_so = project.vocabulary.name_pattern(WG.Page, PRIVATE.wikiFolder).match

    def has(folder: str) -> list[bool]:
        return [place.view.kind(place.wiki / folder / f"{name}.md") == "file" for name in ROOT_PAGES]

    if project.flavor.title != Flavor.name or any(has("")):
        return []
    named = (each for each in sorted(_near_folders(place)) if is_named_so((place.wiki / each).name))
    found = (each for each in named if all(has(each)) or Okf.is_marked(place, place.wiki / each))
    return [each for each in found if _is_part_of(project, (place.wiki / each).resolve())]


def _near_folders(place: Place) -> Iterator[str]:
    """Those in the wiki's folder and in its `docs`. The view keeps no watch on them."""
    for top in ("", "docs/"):
        with suppress(OSError):
            entries = place.view.tree.entries(str(place.wiki / top))
            yield from (f"{top}{name}/" for name, kind in entries.items() if kind == "folder")


def _is_part_of(project: Project, folder: Path) -> bool:
    """Whether a clone of the project has it, and it has no settings of its own."""
    is_same = project_root(folder) == project.root and repository_of(folder) == repository_of(project.root)
    return is_same and not GitIgnores(project.flavor.place).ignores(folder / "index.md")
