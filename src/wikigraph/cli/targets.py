"""The `[WIKI | PAGE...]` argument of the commands that can report on single pages."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from wikigraph.base.errors import WikigraphError
from wikigraph.cli.options import Decorator, Location
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.site import Site
from wikigraph.policy.locate import enclosing_wiki, wiki_holding

targets_argument: Decorator = click.argument(
    "targets", nargs=-1, metavar="[WIKI | PAGE...]", type=click.Path(path_type=Path)
)


def open_targets(
    location: Location, targets: Sequence[Path], *, allow_service: bool = False
) -> tuple[Compilation, set[str] | None]:
    """The wiki, and the paths of the pages that were named. None means all of them."""
    named = locate_targets(location, targets)
    compilation = location.compile(allow_service=allow_service)
    return compilation, pages_among(compilation.site, named)


def locate_targets(location: Location, targets: Sequence[Path]) -> list[Path]:
    """Their absolute paths. They tell `location` of their wiki."""
    for target in targets:
        if not os.path.lexists(target):
            raise WikigraphError(f"{target} does not exist. Name a wiki's folder, or page files.")
    named = [
        target.resolve() if target.is_dir() else target.parent.resolve() / target.name for target in targets
    ]
    location.wiki = location.wiki or _wiki_among(named)
    return named


def pages_among(site: Site, named: Sequence[Path]) -> set[str] | None:
    if not (parts := [each for each in named if each != site.project.wiki]):
        return None
    paths = {file: path for path, file in site.listing.pages.items()}
    chosen: set[str] = set()
    for part in parts:
        inside = (
            [file for file in paths if file.startswith(f"{part}{os.sep}")] if part.is_dir() else [str(part)]
        )
        if found := [paths[file] for file in inside if file in paths]:
            chosen.update(found)
        else:  # A script may pass every markdown file that changed.
            site.project.feedback.notice(
                f"{part} is no page of the wiki in {site.project.wiki}, so it is left out."
            )
    if not chosen:
        raise WikigraphError("No page of the wiki was named. For another wiki's pages, pass --wiki.")
    return chosen


def _wiki_among(named: list[Path]) -> Path | None:
    """A folder is the wiki, unless it is only part of the one that a config names."""
    wikis = {enclosing_wiki(each) for each in named if each.is_dir()}
    if len(wikis) > 1:
        raise WikigraphError("More than one wiki was given. Name one, or pages of one.")
    return wikis.pop() if wikis else wiki_holding(named) if named else None
