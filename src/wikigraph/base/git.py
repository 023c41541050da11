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


def blobs_in_commits(folder: Path, files: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """By a commit's hash and a path from the folder, that file's hash there, if git knows it."""
    asked = [
        each for each in set(files) if re.fullmatch("[0-9a-fA-F]{4,64}", each[0]) and "\n" not in each[1]
    ]
    lines = "".join(f"{commit}^{{commit}}:./{path}\n" for commit, path in asked).encode()
    options = ("cat-file", "--batch-check=%(objecttype) %(objectname)")
    answers = git(folder, *options, stdin=lines) if asked and repository_of(folder) else None
    found = zip(asked, (answers or b"").split(b"\n"), strict=False)
    return {each: answer[5:].decode() for each, answer in found if answer.startswith(b"blob ")}


def blob_hash(data: bytes, algorithm: str = "sha1") -> str:
    """What `git hash-object` prints."""
    return hashlib.new(algorithm, b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()
