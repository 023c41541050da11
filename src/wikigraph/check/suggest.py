"""The existing name that a dead link probably meant."""

from bisect import bisect_left
from collections.abc import Mapping
from difflib import SequenceMatcher

from wikigraph.base.text import fold_name

_NEIGHBOURS = 3
_ALIKE = 0.8


class Suggester:
    """A typo leaves a name's start or its end intact, so only neighbours in those two orders are compared.

    Comparing every dead link with every name would take quadratic time.
    """

    def __init__(self, names: Mapping[str, str]) -> None:
        """From each name to how a suggestion should spell it."""
        self._names = {fold_name(name): shown for name, shown in reversed(list(names.items()))}
        self._forward = sorted(self._names)
        self._backward = sorted(name[::-1] for name in self._names)
        self._known: dict[str, str] = {}

    def sentence(self, written: str) -> str:
        """Empty, or a question with a space after it."""
        name = fold_name(written.rstrip("/").rpartition("/")[2][:200])
        if name not in self._known:
            near = self._nearest(name)
            self._known[name] = f"Did you mean '{self._names[near]}'? " if near else ""
        return self._known[name]

    def _nearest(self, name: str) -> str | None:
        candidates = {
            *_around(self._forward, name),
            *(each[::-1] for each in _around(self._backward, name[::-1])),
        }
        matcher, best, score = SequenceMatcher(b=name), None, _ALIKE
        for candidate in sorted(candidates):
            matcher.set_seq1(candidate)
            if (
                matcher.real_quick_ratio() > score
                and matcher.quick_ratio() > score
                and matcher.ratio() > score
            ):
                best, score = candidate, matcher.ratio()
        return best


def _around(names: list[str], name: str) -> list[str]:
    position = bisect_left(names, name)
    return names[max(0, position - _NEIGHBOURS) : position + _NEIGHBOURS]
