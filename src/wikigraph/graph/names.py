"""Looking a name up among paths, where the nearest of several matches wins."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wikigraph.read.discover import folder_of, name_of, without_suffix


class Match(NamedTuple):
    path: str
    tied: tuple[str, ...] = ()  # All the equally near matches, if there are several.


class Names:
    def __init__(self, entries: Iterable[tuple[str, str]] = ()) -> None:
        """Entries are a name and the path that has it."""
        self._paths: dict[str, list[str]] = {}
        self._ties: dict[tuple[str, int, int], tuple[str, ...]] = {}
        self.add(entries)

    def add(self, entries: Iterable[tuple[str, str]]) -> None:
        self._ties.clear()
        for name, path in entries:
            paths = self._paths.setdefault(name, [])
            if not paths or paths[-1] < path:
                paths.append(path)
            elif paths[place := bisect_left(paths, path)] != path:
                paths.insert(place, path)

    def remove(self, entries: Iterable[tuple[str, str]]) -> None:
        self._ties.clear()
        for name, path in set(entries):
            self._paths[name].remove(path)
            if not self._paths[name]:
                del self._paths[name]

    def all(self, name: str) -> Sequence[str]:
        return self._paths.get(name, ())

    def nearest(self, name: str, folder: str, excluded: str = "") -> Match | None:
        """`folder` is empty or ends in `/`."""
        paths = self._paths.get(name)
        while paths:
            # The paths under a folder are one run of the sorted list, and "0" follows "/".
            low = bisect_left(paths, folder)
            high = bisect_left(paths, folder[:-1] + "0", low) if folder else len(paths)
            if (name, low, high) not in self._ties:
                self._ties[name, low, high] = tuple(paths[low:high])
            found = self._ties[name, low, high]
            if excluded and excluded in found:
                found = tuple(path for path in found if path != excluded)
            if found:
                return Match(found[0], found if len(found) > 1 else ())
            if not folder:
                break
            folder = folder_of(folder[:-1])
        return None


class LinkNames:
    """A page's file name, or its path if another page has that name too."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.counts = Counter(name_of(path).casefold() for path in paths)

    def add(self, path: str) -> bool:
        """Whether that changes another page's name."""
        self.counts[name := name_of(path).casefold()] += 1
        return self.counts[name] == 2

    def remove(self, path: str) -> bool:
        self.counts[name := name_of(path).casefold()] -= 1
        return (self.counts[name] or self.counts.pop(name)) == 1

    def of(self, path: str) -> str:
        name = name_of(path)
        return name if self.counts[name.casefold()] <= 1 else without_suffix(path)


def suffixes(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.partition("/")[2]
