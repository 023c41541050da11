"""From revisions as a user writes them to commits."""

import os
from pathlib import Path
from typing import NamedTuple

from wikigraph.base.errors import WikigraphError
from wikigraph.base.git import git, repository_of

_DEEPEN = "`git fetch --unshallow` gets the history, as does `fetch-depth: 0` in a GitHub workflow."


class Named(NamedTuple):
    name: str
    commit: str


class Span(NamedTuple):
    top: Path  # Of the repository.
    old: Named
    new: Named | None  # None is the files on the disk.


def span_of(wiki: Path, old: str, new: str | None = None) -> Span:
    """As in `git diff`, `A..B` is A and B, and `A...B` starts where B left A. With no B, it is the files."""
    if (top := repository_of(wiki)) is None:
        raise WikigraphError(
            f"{wiki} is not in a git repository, so it has no revision to compare with. "
            "Run `git init` and commit it."
        )
    if git(top, "rev-parse", "--git-dir") is None:
        raise WikigraphError(f"git is missing, or cannot read {top}. Run `git status` there to see why.")
    dots = "..." if "..." in old else ".."
    if dots in old:
        if new is not None:
            raise WikigraphError(f"'{old}' names two revisions already. Leave out '{new}'.")
        old, _, end = old.partition(dots)
        first, last = _named(top, old or "HEAD"), _named(top, end) if end else None
        return Span(top, _fork(top, first, last or _named(top, "HEAD")) if dots == "..." else first, last)
    return Span(top, _named(top, old), None if new is None else _named(top, new))


def _answer(top: Path, *arguments: str) -> str:
    return os.fsdecode(git(top, *arguments) or b"").strip()


def _commit(top: Path, name: str) -> str:
    """In two steps, since `:/text` would take a suffix for more text."""
    verify = ("rev-parse", "--verify", "--quiet", "--end-of-options")
    found = "" if "\0" in name else _answer(top, *verify, name)
    return _answer(top, *verify, found + "^{commit}") if found.isalnum() else ""


def _is_shallow(top: Path) -> bool:
    return _answer(top, "rev-parse", "--is-shallow-repository") == "true"


def _named(top: Path, name: str) -> Named:
    if commit := _commit(top, name):
        return Named(name, commit)
    if _commit(top, f"origin/{name}") and not name.startswith("HEAD"):
        raise WikigraphError(f"There is no revision '{name}' here. Did you mean 'origin/{name}'?")
    if _is_shallow(top):
        raise WikigraphError(f"This is a shallow clone, and it has no revision '{name}'. {_DEEPEN}")
    if not _commit(top, "HEAD"):
        raise WikigraphError(
            f"{top} has no commit yet, so there is nothing to compare with. Commit the wiki."
        )
    if name and os.path.exists(name):
        raise WikigraphError(f"'{name}' is a path, not a revision. A wiki's folder is given as --wiki.")
    raise WikigraphError(
        f"There is no revision '{name}' in {top}. Name a branch, a tag or a commit, as `git log` lists them."
    )


def _fork(top: Path, one: Named, other: Named) -> Named:
    if commit := _answer(top, "merge-base", one.commit, other.commit):
        return Named(f"{one.name}...", commit)
    remedy = f"This is a shallow clone: {_DEEPEN}" if _is_shallow(top) else "Compare them with two dots."
    raise WikigraphError(f"'{one.name}' and '{other.name}' have no commit in common here. {remedy}")
