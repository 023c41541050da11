"""Which commit added each line of the logs.

Git compares two whole files for each commit, so asking it for every patch of a growing log takes quadratic
time. Where a log only grew at one end, the sizes of its versions show what each commit added.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import groupby, pairwise

from wikigraph.base.cache import digest
from wikigraph.base.text import decode
from wikigraph.history.commits import Change, Repository
from wikigraph.history.logs import log_entries, mended

KEY_LENGTH = 200  # How much of a line identifies it.
_SHORTEST_STRETCH, _MOST_STRETCHES = 16, 64
_LONGEST_INTRODUCTION = 8192
_Patch = tuple[list[str], list[str]]  # The lines that came, and those that went.
_Stretch = Sequence[tuple[str, Change]]  # Commits in a row, each with its change to the same log.


@lru_cache(maxsize=4)
def line_additions(repository: Repository, files: tuple[str, ...]) -> dict[str, list[int]] | None:
    """For each line, the positions of the commits that added it, oldest first. None if git cannot tell.

    All logs are read at once, so that an entry which moved to an archive keeps its commit.
    """
    logs = set(map(repository.path_of, files))
    commits = repository.commits[::-1]
    changes = {
        commit.hash: found
        for commit in commits
        if (found := [change for change in commit.changes if change.path in logs])
    }
    key = digest(sorted(logs), repository.cut_off)
    patches = repository.cache.read("log-patches", key, dict[str, _Patch]) or {}
    if new := {name: found for name, found in changes.items() if name not in patches}:
        patches |= _patches_by_size(repository, new)
        if (
            rest := _patches_by_git(repository, [name for name in new if name not in patches], files)
        ) is None:
            return None
        patches |= rest
        repository.cache.write("log-patches", key, {name: patches[name] for name in changes})
    additions: dict[str, list[int]] = defaultdict(list)
    removed: dict[str, int] = {}
    for position, commit in enumerate(commits):
        if commit.hash in changes:
            _apply(additions, removed, patches[commit.hash], position)
    return dict(additions)


def _keys(lines: Iterable[str]) -> list[str]:
    return [key for line in lines if (key := mended(line).strip()[:KEY_LENGTH])]


def _patches_by_git(
    repository: Repository, commits: list[str], files: Sequence[str]
) -> dict[str, _Patch] | None:
    patches: dict[str, _Patch] = {name: ([], []) for name in commits}
    options = ("--no-walk=unsorted", "--stdin", "--patch", "--text", "-U0", "--format=%x00%x01%H")
    output = repository.log(*options, scopes=files, stdin="\n".join(commits).encode()) if commits else b""
    if output is None:  # A partial clone lacks old versions, and we do not fetch them.
        return None
    for patch in output.split(b"\0\1")[1:]:
        name, *lines = decode(patch).split("\n")
        came, went = (Counter(_keys(line[1:] for line in lines if line[:1] == sign)) for sign in "+-")
        patches[name] = list((came - went).elements()), list((went - came).elements())
    return patches


def _patches_by_size(repository: Repository, changes: dict[str, list[Change]]) -> dict[str, _Patch]:
    """Only the versions at the ends of each stretch are read."""
    length = max(_SHORTEST_STRETCH, len(changes) // _MOST_STRETCHES)
    edits = [(name, change) for name, (change, *others) in changes.items() if change.before and not others]
    stretches: list[_Stretch] = []
    for _, group in groupby(edits, key=lambda edit: edit[1].path):
        run = list(group)
        stretches += [run[start : start + length] for start in range(0, len(run) - 1, length)]
    stretches = [each for each in stretches if all(a.after == b.before for (_, a), (_, b) in pairwise(each))]
    if not stretches:
        return {}
    sizes = repository.sizes([change.after for each in stretches for _, change in each if change.after])
    ends = {blob for each in stretches for blob in (each[0][1].before, each[-1][1].after) if blob}
    blobs = repository.blobs(sorted(ends))
    patches: dict[str, _Patch] = {}
    for each in stretches:
        old, new = blobs.get(each[0][1].before), blobs.get(each[-1][1].after)
        if old and new:
            pieces = _growth(old, new, [len(old), *(sizes.get(change.after, 0) for _, change in each)])
            for (name, _), piece in zip(each, pieces, strict=False):
                patches[name] = _keys(decode(piece).split("\n")), []
    return patches


def _growth(old: bytes, new: bytes, sizes: list[int]) -> Iterator[bytes]:
    """What each step added, or nothing unless the entries only grew, at one end and by whole lines.

    The introduction may change, as long as its length does not: it often holds the day of the last update.
    """
    entries = log_entries(decode(old[: old.rfind(b"\n", 0, _LONGEST_INTRODUCTION) + 1]))
    if not entries or any(before >= after for before, after in pairwise(sizes)):
        return
    kept = old.split(b"\n", (entries[0].group_line or entries[0].line) - 1)[-1]
    start = len(old) - len(kept)
    at_end, at_top = new.startswith(kept, start), new.endswith(kept)
    cuts = sizes if at_end else [start + len(new) - size for size in sizes]
    if at_end != at_top and all(
        not cut or b"\n" in new[cut - 1 : cut + 1] or cut == len(new) for cut in cuts
    ):
        yield from (new[min(pair) : max(pair)] for pair in pairwise(cuts))


def _apply(additions: dict[str, list[int]], removed: dict[str, int], patch: _Patch, position: int) -> None:
    """An entry keeps its commit if it is reworded, or if it is lost and a later commit puts it back."""
    came, went = patch
    vacated: dict[tuple[date, str], list[int]] = defaultdict(list)
    for line in went:
        if additions.get(line):
            earlier = removed[line] = additions[line].pop()
            if stamp := _stamp(line):
                vacated[stamp].append(earlier)
    for line in came:
        stamp = _stamp(line) if vacated else None
        reworded = vacated[stamp].pop(0) if stamp and vacated.get(stamp) else position
        additions[line].append(removed.pop(line, reworded))


def _stamp(line: str) -> tuple[date, str] | None:
    entries = log_entries(line)
    return (entries[0].day, entries[0].operation) if entries else None
