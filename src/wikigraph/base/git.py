"""Asking git, without changing the repository or letting it reach the network."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

_QUIET = ["-c", "core.fsmonitor=false", "-c", "core.quotePath=false", "-c", "log.showSignature=false"]
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "LC_ALL": "C"}
# A git hook exports these for its own repository, which need not be the wiki's.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")


def repository_of(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """What the command printed, or None if it failed or there is no git."""
    import subprocess

    inherited = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    try:
        done = subprocess.run(
            ["git", "--literal-pathspecs", *_QUIET, *arguments],
            cwd=folder,
            input=stdin,
            capture_output=True,
            env=inherited | _ENVIRONMENT,
            check=False,
        )
    except OSError:
        return None
    return done.stdout if done.returncode == 0 else None


def head_of(folder: Path) -> str:
    """The commit that is checked out, or nothing if there is none."""
    found = git(folder, "rev-parse", "--verify", "HEAD") if repository_of(folder) else None
    return (found or b"").decode().strip()


def ignored_in(folder: Path) -> list[bytes]:
    """The untracked paths below it that git ignores. One that ends in `/` stands for a whole folder."""
    options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    listed = git(folder, "ls-files", *options) if repository_of(folder) else None
    return (listed or b"").split(b"\0")[:-1]


def blobs_in_commits(files: Iterable[tuple[str, Path]]) -> dict[tuple[str, Path], str]:
    """By a commit's hash and a file, the hash that the file had there, if its repository knows it."""
    asked: dict[Path, list[tuple[str, Path]]] = {}
    for commit, file in set(files):
        is_hash = re.fullmatch("[0-9a-fA-F]{4,64}", commit)
        if is_hash and "\n" not in str(file) and (top := repository_of(file.parent)):
            asked.setdefault(top, []).append((commit, file))
    blobs: dict[tuple[str, Path], str] = {}
    for top, pairs in asked.items():
        lines = "".join(f"{commit}^{{commit}}:{file.relative_to(top).as_posix()}\n" for commit, file in pairs)
        answers = git(top, "cat-file", "--batch-check=%(objecttype) %(objectname)", stdin=os.fsencode(lines))
        found = zip(pairs, (answers or b"").split(b"\n"), strict=False)
        blobs |= {pair: answer[5:].decode() for pair, answer in found if answer.startswith(b"blob ")}
    return blobs


def blob_hash(data: bytes, algorithm: str = "sha1") -> str:
    """What `git hash-object` prints."""
    return hashlib.new(algorithm, b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()
