"""The wiki's files as git has them."""

import os
from collections.abc import Collection
from pathlib import Path

from wikigraph.base.cache import Cache
from wikigraph.base.git import git, repository_of
from wikigraph.graph.site import Site

_MOST_OWN_COMMITS = 100
_MOST_ARGUMENTS = 100


def committed_bytes(site: Site, path: str) -> bytes | None:
    """Git is asked in the page's own folder, since a wiki may be a repository inside the project's."""
    file = Path(site.listing.pages[path]).resolve()
    return git(file.parent, "cat-file", "blob", f"HEAD:./{file.name}") if repository_of(file.parent) else None


def is_uncommitted(site: Site, path: str) -> bool:
    """False outside git, where there is no telling."""
    return repository_of(site.project.wiki) is not None and committed_bytes(site, path) is None


def last_taken(wiki: Path, earlier: str, head: str) -> str:
    """Where a checkout, pull, merge or reset last put HEAD. If only commits moved it, the earlier one."""
    if not earlier or earlier == head:
        return head
    moves = git(wiki, "reflog", f"-{_MOST_OWN_COMMITS}", "--format=%H %gs") or b""
    for move in moves.decode(errors="replace").split("\n")[:-1]:
        commit, _, action = move.partition(" ")
        if commit == earlier or not action.startswith(("commit:", "commit (amend):")):
            return commit
    return head


def differing_files(wiki: Path, *commits: str) -> set[str]:
    """Between two commits, or between one and the disk."""
    top = repository_of(wiki) or wiki
    listed = git(top, "diff", "--name-only", "--no-renames", "-z", *commits, "--") or b""
    if len(commits) == 1:
        listed += git(wiki, "ls-files", "--others", "--exclude-standard", "--full-name", "-z") or b""
    return {str(top / os.fsdecode(name)) for name in listed.split(b"\0") if name}


def files_in(wiki: Path, commit: str, files: Collection[str]) -> dict[str, bytes]:
    """Those of the files that the commit has. A repository inside the wiki's answers with its HEAD."""
    from wikigraph.history.commits import Repository

    by_repository: dict[Path | None, list[str]] = {}
    for file in files:
        by_repository.setdefault(repository_of(Path(file).parent), []).append(file)
    found: dict[str, bytes] = {}
    for top, inside in by_repository.items():
        if top is None:
            continue
        revision = commit if commit and top == repository_of(wiki) else "HEAD"
        names = [os.path.relpath(file, top) for file in inside] if len(inside) <= _MOST_ARGUMENTS else []
        blobs = {}
        for entry in (git(top, "ls-tree", "-r", "-z", revision, "--", *names) or b"").split(b"\0")[:-1]:
            header, _, name = entry.partition(b"\t")
            if header.startswith(b"100"):  # Neither a link nor a submodule.
                blobs[str(top / os.fsdecode(name))] = header.split()[2].decode()
        wanted = {file: blobs[file] for file in inside if file in blobs}
        data = Repository(top, [], Cache(top, enabled=False)).blobs(list(wanted.values())) if wanted else {}
        found |= {file: data[blob] for file, blob in wanted.items() if blob in data}
    return found
