"""Which policy files are in force: built-in, then each profile's, then the user's, then the project's."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from wikigraph.base.turtle import FORMATS
from wikigraph.read.tree import Tree, View

_PACKAGE = Path(__file__).parent.parent
# A wheel has the data inside the package, and a checkout has it at the top.
BUILT_IN = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent.parent
ONTOLOGY, SHAPES, LINT, EXPLORE, METRICS = (
    "ontology",
    "shapes",
    "queries/lint",
    "queries/explore",
    "queries/metrics",
)


def known_profiles() -> set[str]:
    return {each.name for kind in (ONTOLOGY, SHAPES, LINT) for each in (BUILT_IN / kind).glob("profiles/*")}


def user_folder() -> Path:
    if chosen := os.environ.get("XDG_CONFIG_HOME"):
        return Path(chosen) / "wikigraph"
    from platformdirs import user_config_path

    return user_config_path("wikigraph", appauthor=False)


@cache
def is_built_in(file: Path) -> bool:
    return any(file.is_relative_to(BUILT_IN / kind) for kind in (ONTOLOGY, SHAPES, "queries"))


def built_in_files(kind: str, profiles: Iterable[str]) -> dict[str, Path]:
    """What is in force for a project that has no files of its own."""
    return layered_files(kind, profiles, Path(os.devnull), View(Tree()))


def layered_files(kind: str, profiles: Iterable[str], policy_folder: Path, view: View) -> dict[str, Path]:
    """By name, the files of one kind. A later layer's file replaces an earlier one of the same name."""
    folders = [BUILT_IN / kind, *(BUILT_IN / kind / "profiles" / name for name in profiles)]
    # Only named queries come from the user's folder, so that a laptop and CI agree on graph and findings.
    if kind == EXPLORE:
        folders.append(user_folder() / kind)
    if kind != METRICS:
        folders.append(policy_folder / kind)
    suffix = ".rq" if kind.startswith("queries") else ".ttl"
    others = () if kind.startswith("queries") else FORMATS
    return {
        # Only Turtle replaces by name, so a downloaded `core.rdf` leaves `core.ttl` in force.
        file.stem if file.suffix.lower() == suffix else file.name: file
        for folder in folders
        for file in (folder / name for name in sorted(view.entries(folder) or ()) if name[0] != ".")
        if file.suffix.lower() in (suffix, *others)
    }
