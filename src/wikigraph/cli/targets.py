"""The `[WIKI | PAGE...]` argument of the commands that can report on single pages."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from wikigraph.base.errors import WikigraphError
from wikigraph.cli.options import Decorator, Location
from wikigraph.graph.site import Site
from wikigraph.policy.locate import wiki_holding

targets_argument: Decorator = click.argument(
    "targets", nargs=-1, metavar="[WIKI | PAGE...]", type=click.Path(path_type=Path)
)


def open_targets(
    location: Location, targets: Sequence[Path], *, allow_service: bool = False
) -> tuple[Site, set[str] | None]:
    """The wiki, and the paths of the pages that were named. None means all of them."""
    for target in targets:
        if not os.path.lexists(target):
            raise WikigraphError(f"{target} does not exist. Name a wiki's folder, or page files.")
    folders = {
        each.resolve()
        for each in (*targets, location.wiki)
        if each and (each.is_dir() or each == location.wiki)
    }
    files = [target.parent.resolve() / target.name for target in targets if not target.is_dir()]
    if len(folders) > 1:
        raise WikigraphError("More than one folder was given. Name one wiki, or page files.")
    wiki = folders.pop() if folders else wiki_holding(files) if files else None
    site = Site(Location(wiki, location.cache).open(allow_service=allow_service))
    if not files:
        return site, None
    paths = {Path(file): path for path, file in site.listing.pages.items()}
    for file in files:
        if file not in paths:  # Not an error: pre-commit passes every markdown file that changed.
            site.project.feedback.notice(
                f"{file} is not a page of the wiki in {site.project.wiki}, so it is left out."
            )
    return site, {paths[file] for file in files if file in paths}
