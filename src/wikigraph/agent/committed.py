"""A page as git last committed it."""

from pathlib import Path

from wikigraph.base.git import git, repository_of
from wikigraph.graph.site import Site


def committed_bytes(site: Site, path: str) -> bytes | None:
    """Git is asked in the page's own folder, since a wiki may be a repository inside the project's."""
    file = Path(site.listing.pages[path]).resolve()
    return git(file.parent, "cat-file", "blob", f"HEAD:./{file.name}") if repository_of(file.parent) else None


def is_uncommitted(site: Site, path: str) -> bool:
    """False outside git, where there is no telling."""
    return repository_of(site.project.wiki) is not None and committed_bytes(site, path) is None
