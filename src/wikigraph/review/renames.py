"""Which removed page became which added one. git cannot say, while the new file is untracked."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from wikigraph.read.discover import name_of

_LEAST_SHARE = 0.5  # Of the longer text, as for git.
_MOST_HOLDERS = 10  # A line that more pages have is a template's, and points to none of them.
_MOST_CANDIDATES = 3


def find_renames(removed: Mapping[str, str], added: Mapping[str, str]) -> dict[str, str]:
    """From texts by path, the new path of each old one. The most alike pair first, then the same name."""
    old, new = ({path: _lines(text) for path, text in each.items()} for each in (removed, added))
    holders: dict[object, list[str]] = defaultdict(list)
    for path, lines in old.items():
        for clue in _clues(path, lines):
            holders[clue].append(path)
    pairs = []
    for path, lines in new.items():
        telling = (holders[clue] for clue in _clues(path, lines) if len(holders[clue]) <= _MOST_HOLDERS)
        votes = Counter(other for each in telling for other in each)
        for other in sorted(votes, key=lambda each: (-votes[each], each))[:_MOST_CANDIDATES]:
            is_namesake = name_of(path) == name_of(other)
            if (share := _share(old[other], lines) if lines or old[other] else is_namesake) >= _LEAST_SHARE:
                pairs.append((-share, not is_namesake, other, path))
    renames, taken = {}, set()
    for _, _, other, path in sorted(pairs):
        if other not in renames and path not in taken:
            renames[other] = path
            taken.add(path)
    return renames


def _lines(text: str) -> frozenset[str]:
    return frozenset(filter(None, map(str.strip, text.split("\n"))))


def _clues(path: str, lines: frozenset[str]) -> list[object]:
    return [*lines, lines, (name_of(path),)]


def _share(one: frozenset[str], other: frozenset[str]) -> float:
    return sum(map(len, one & other)) / max(sum(map(len, one)), sum(map(len, other)))
