"""What git knows of a folder's files, read in one pass."""

import os
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from functools import cached_property, lru_cache
from pathlib import Path
from posixpath import basename

import msgspec

from wikigraph.base.cache import Cache, digest
from wikigraph.base.git import blob_hash, git, repository_of
from wikigraph.policy.project import Project
from wikigraph.read.discover import portable

# Whatever the user's own git config says.
_LOG = (
    *("-c", "log.follow=false", "log", "--topo-order", "--root", "--encoding=UTF-8"),
    *("--no-renames", "--no-color", "--no-ext-diff", "--no-textconv", "--no-relative"),
)
# No file, or an empty one, such as an editor makes at a click on a red link.
_EMPTY = {"", *(blob_hash(b"", algorithm) for algorithm in ("sha1", "sha256"))}


class Change(msgspec.Struct, frozen=True, array_like=True, gc=False):
    path: str  # From the repository's root.
    before: str  # Blob hashes. Empty where the file did not exist.
    after: str


class Commit(msgspec.Struct, frozen=True, array_like=True, gc=False):
    hash: str
    day: date
    subject: str
    changes: list[Change]
    # A shallow clone's first commit seems to add every file, which says nothing about when each changed.
    is_cut_off: bool


class _Stored(msgspec.Struct, frozen=True, array_like=True):
    head: str
    commits: list[Commit]


class Repository:
    """Some folders of a repository, as of one HEAD. Two are equal if their commits must be."""

    def __init__(self, top: Path, scopes: Sequence[Path], cache: Cache, commit: str | None = None) -> None:
        """With `commit`, as of that one, and with no working tree."""
        self.top, self.cache, self.commit = top, cache, commit
        self._scopes = sorted({str(scope.relative_to(top)) for scope in scopes})

    @classmethod
    def around(cls, folder: Path, project: Project, also: Sequence[Path] = ()) -> "Repository | None":
        """None if the folder is in no repository, or git cannot read it."""
        top = repository_of(folder)
        scopes = [folder, *(each for each in also if top and each.is_relative_to(top))]
        repository = top and cls(top, scopes, project.cache, project.tree.commit_in(top))
        repository = _first_seen(repository) if repository and repository.head else None
        return repository if repository and repository.is_readable else None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Repository) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @cached_property
    def _identity(self) -> tuple[object, ...]:
        return self.top, self.cache.folder, self.commit, self.head, *self.cut_off, *self._scopes

    @cached_property
    def _state(self) -> list[str]:
        asked = git(self.top, "rev-parse", self.commit or "HEAD", "--git-path", "shallow")
        return os.fsdecode(asked or b"").splitlines()

    @property
    def head(self) -> str:
        return self._state[0] if self._state else ""

    @cached_property
    def cut_off(self) -> list[str]:
        file = self.top / self._state[1]
        return file.read_text(encoding="ascii").split() if file.is_file() else []

    def path_of(self, file: str) -> str:
        """A file on disk, as `Change.path` has it."""
        return portable(file[len(str(self.top).rstrip(os.sep)) + 1 :]).replace(os.sep, "/")

    @cached_property
    def _commits(self) -> list[Commit] | None:
        name, key = f"commits-{len(self._scopes)}", digest(self.cut_off, list(map(os.fsencode, self._scopes)))
        stored = self.cache.read(name, key, _Stored)
        if stored and stored.head == self.head:
            return stored.commits
        if stored and self._follows(stored.head):
            newer = self._read_log(f"{stored.head}..{self.head}")
            commits = None if newer is None else newer + stored.commits
        else:
            commits = self._read_log(self.head)
        if commits is not None:
            self.cache.write(name, key, _Stored(self.head, commits))
        return commits

    def _follows(self, earlier: str) -> bool:
        """Whether HEAD came from that commit in a straight line. A merge may reorder what came before."""
        listed = git(self.top, "rev-list", "--parents", f"{earlier}..{self.head}", "--") or b""
        steps = [line.split() for line in listed.decode().splitlines()]
        return bool(steps) and all(len(step) == 2 for step in steps) and steps[-1][1] == earlier

    @property
    def is_readable(self) -> bool:
        return self._commits is not None

    @property
    def commits(self) -> list[Commit]:
        """Newest first, and never a parent before its child."""
        return self._commits or []

    def log(self, *options: str, scopes: Sequence[str] = (), stdin: bytes = b"") -> bytes | None:
        """None if git failed."""
        return git(self.top, *_LOG, *options, "--", *(scopes or self._scopes), stdin=stdin)

    def _read_log(self, revisions: str) -> list[Commit] | None:
        output = self.log("--raw", "--no-abbrev", "-z", "--format=%H %as %s", revisions)
        if output is None:
            return None
        commits: list[Commit] = []
        fields = iter(output.split(b"\0"))
        for field in fields:
            text = field.decode(errors="replace").lstrip("\n")
            if text.startswith(":"):
                before, after = (blob if blob.strip("0") else "" for blob in text.split()[2:4])
                commits[-1].changes.append(Change(portable(os.fsdecode(next(fields))), before, after))
            elif text:
                name, day, subject = [*text.split(" ", 2), ""][:3]
                commits.append(Commit(name, date.fromisoformat(day), subject, [], name in self.cut_off))
        return commits

    @cached_property
    def _last_commits(self) -> dict[str, date | None]:
        days: dict[str, date | None] = {}
        for commit in self.commits:
            for change in commit.changes:
                if not commit.is_cut_off:
                    days[change.path] = max(commit.day, days.get(change.path) or date.min)
                else:
                    days.setdefault(change.path, None)
        return days

    @cached_property
    def ever_written(self) -> dict[str, int]:
        """The paths that have had some content, each with how many commits ago that was last written."""
        commits = reversed(list(enumerate(self.commits)))
        return {
            each.path: age for age, commit in commits for each in commit.changes if each.after not in _EMPTY
        }

    def last_changes(self, today: date) -> dict[str, date | None]:
        """By path. An uncommitted edit is today's, and None is a day that a shallow clone hides."""
        edited = self.edited()
        return self._last_commits | dict.fromkeys(edited, today) if edited else self._last_commits

    def edited(self) -> set[str]:
        """The tracked files with changes that are not committed."""
        options = ("--porcelain", "-z", "-uno", "--no-renames", "--", *self._scopes)
        entries = (None if self.commit else git(self.top, "status", *options)) or b""
        return {portable(os.fsdecode(each[3:])) for each in entries.split(b"\0") if b"M" in each[:2]}

    def files(self) -> list[str]:
        """All that HEAD has, in any folder."""
        listed = git(self.top, "ls-tree", "-r", "-z", "--name-only", self.head) or b""
        return [portable(os.fsdecode(each)) for each in listed.split(b"\0")[:-1]]

    def occurrences(self, texts: Collection[str]) -> list[tuple[str, str]]:
        """Each text file in any folder that holds one of these as a word, with the one that it holds."""
        options = ("--no-color", "--no-line-number", "--no-column", "-IFowz", "-f", "-")
        wanted = "\n".join(texts).encode()
        found = git(self.top, "grep", *options, *filter(None, [self.commit]), stdin=wanted) or b""
        lines = (each.decode(errors="replace").partition("\0") for each in found.split(b"\n"))
        return [(file, text) for file, _, text in lines]

    def _cat(self, option: str, hashes: Sequence[str]) -> bytes:
        wanted = "".join(f"{each}\n" for each in hashes).encode()
        return git(self.top, "cat-file", "--buffer", option, stdin=wanted) or b""

    def sizes(self, hashes: Sequence[str]) -> dict[str, int]:
        """Of the blobs that are there. Git need not unpack them for this."""
        rows = map(
            str.split, self._cat("--batch-check=%(objectname) %(objectsize)", hashes).decode().splitlines()
        )
        return {name: int(size) for name, size in rows if size.isdigit()}

    def blobs(self, hashes: Sequence[str]) -> dict[str, bytes]:
        output = self._cat("--batch", hashes)
        found, position = {}, 0
        while (end := output.find(b"\n", position)) >= 0:
            name, *header = output[position:end].decode().split()
            position = end + 1
            if len(header) == 2:
                found[name] = output[position : position + int(header[1])]
                position += int(header[1]) + 1
        return found


@lru_cache(maxsize=4)
def _first_seen(repository: Repository) -> Repository:
    """The equal one that has read its commits already."""
    return repository


def moves_in(changes: Sequence[Change], common: Collection[str]) -> Iterator[tuple[Change, Change]]:
    """Each file that a commit added, with a removed one that had the same content or the same name.

    A `common` name, such as `overview.md`, needs its folder's name too.
    """

    def name(change: Change) -> tuple[str, ...]:
        return tuple(change.path.split("/")[-2 if basename(change.path) in common else -1 :])

    removed = [change for change in changes if not change.after]
    by_content = {change.before: change for change in removed if change.before not in _EMPTY}
    by_name = {name(change): change for change in removed}
    for change in changes if removed else ():
        source = by_content.get(change.after) or by_name.get(name(change))
        if source and not change.before:
            yield change, source
