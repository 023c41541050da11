"""Which wiki an agent is working on, wherever it has gone since it started."""

import os
from pathlib import Path

from wikigraph.base.git import git, repository_of
from wikigraph.policy.locate import config_file, default_wiki, project_root, wiki_by_convention
from wikigraph.read.discover import is_page_name


def session_wiki(here: Path, start: Path) -> Path | None:
    """An agent that has left its project for an added folder still works for that project."""
    has_left = not here.is_relative_to(start) or _are_worktrees(here, start)
    if has_left and (wiki := wiki_near(start)):
        return in_worktree_of(here, wiki)
    return wiki_near(here) or wiki_near(start)


def wiki_of_file(file: Path, usual: Path | None) -> Path | None:
    """The wiki that a written file may be a page of."""
    if not is_page_name(file.name) or (usual and _holds(usual.resolve(), file)):
        return usual
    return wiki_near(file.parent) or usual


def _holds(wiki: Path, file: Path) -> bool:
    return file.is_relative_to(wiki) and not _are_worktrees(wiki, file.parent)


def wiki_near(folder: Path) -> Path | None:
    """The wiki of the project that a folder is in.

    Unlike a command, a hook never takes the folder itself for a wiki: most repositories have a README.
    """
    upward = (folder, *folder.parents)
    if any(config_file(each).is_file() for each in upward):
        return default_wiki(folder)
    enclosing = [each.parent for each in upward if each.name == "wiki"]
    top = [project_root(folder)] if repository_of(folder) else []
    for place in (folder, *enclosing, *top):
        if (wiki := wiki_by_convention(place)) != place and _has_pages(wiki):
            return wiki
    return None


def _has_pages(folder: Path) -> bool:
    return any(is_page_name(name) for _, _, names in os.walk(folder) for name in names)


def in_worktree_of(folder: Path, wiki: Path) -> Path:
    """The wiki's copy in the git worktree that holds a folder. Where there is none, the wiki itself."""
    ours, theirs = repository_of(wiki), repository_of(folder)
    if (
        ours
        and theirs
        and _are_worktrees(ours, theirs)
        and (copy := theirs / wiki.relative_to(ours)).is_dir()
    ):
        return copy
    return wiki


def has_other_worktrees(folder: Path) -> bool:
    top = repository_of(folder)
    shared = _git_folder(top) if top else None
    return shared is not None and any(shared.glob("worktrees/*"))


def _are_worktrees(one: Path, other: Path) -> bool:
    """Whether two folders lie in different worktrees of one repository."""
    first, second = repository_of(one), repository_of(other)
    if not first or not second or first == second:
        return False
    return (shared := _git_folder(first)) is not None and shared == _git_folder(second)


def _git_folder(top: Path) -> Path | None:
    """The one that all of a repository's worktrees share."""
    if (top / ".git").is_dir():
        return (top / ".git").resolve()
    found = git(top, "rev-parse", "--git-common-dir")
    return (top / os.fsdecode(found.rstrip(b"\n"))).resolve() if found else None
