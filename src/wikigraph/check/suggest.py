"""The existing name that a mistyped one probably meant. A wrong hint is worse than none."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator
from functools import lru_cache

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.text import letters, nfc
from wikigraph.read.discover import folder_of, name_of, without_suffix

_NEIGHBOURS = 4
_WORD = lazy_pattern(r"[^\W_]+")
_SHORTEST_WITH_TYPO, _SHORTEST_WITH_ANY_END = 4, 9
_LONGEST = 200


def _words(name: str) -> list[str]:
    return _WORD.findall(nfc(name[-_LONGEST:].casefold()))


def is_slip(written: str, meant: str) -> bool:
    """Whether two words differ as by a slip of the fingers or a plural, and not as two words do."""
    from rapidfuzz.distance import OSA

    shorter, longer = sorted((written, meant), key=len)
    if len(shorter) < _SHORTEST_WITH_TYPO - 1 or any(map(str.isdigit, written + meant)):
        return False
    if longer in (shorter + "s", shorter + "es", shorter[:-1] + "ies"):
        return True
    is_swap = sorted(written) == sorted(meant)
    if (shorter[0] != longer[0] and not is_swap) or len(longer) < _SHORTEST_WITH_TYPO:
        return False  # `sync` and `async`, `encode` and `decode`.
    if len(meant) < _SHORTEST_WITH_TYPO or (len(meant) == _SHORTEST_WITH_TYPO and set(written) > set(meant)):
        return False  # `text` and `txt`, `heart` and `heat`.
    if len(written) == len(meant) and written[2:] == meant[2:] and not is_swap:
        return False  # `microscope` and `macroscope`.
    if longer.startswith(shorter) and len(longer) < _SHORTEST_WITH_ANY_END:
        return False  # `plan` and `plant`.
    if len(shorter) == len(longer) and (len(longer) < 7 or written[:-1] == meant[:-1]) and not is_swap:
        return False  # In a short word or at the end, another letter mostly makes another word.
    return OSA.distance(written, meant, score_cutoff=1) <= 1  # With two, it is mostly another word.


class Suggester:
    """A typo leaves a name's start or its end intact, so only neighbours in those two orders are compared.

    Comparing every dead link with every name would take quadratic time.
    """

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths: dict[str, list[str]] = {}
        for path in paths:
            for key in _keys(path):
                self._paths.setdefault(key, []).append(path)
        self._forward = sorted(self._paths)
        self._backward = sorted(key[::-1] for key in self._paths)
        self._changed: set[str] = set()

    def near_changes(self, names: Iterable[str]) -> set[str]:
        """Those of the names whose hint may differ, after what was added and removed since the last call."""
        changed, self._changed = self._changed, set()
        forward = [_stretch(self._forward, key) for key in changed]
        backward = [_stretch(self._backward, key[::-1]) for key in changed]
        return {
            name
            for name in names
            for key in _keys(name)
            if any(low <= key <= high for low, high in forward)
            or any(low <= key[::-1] <= high for low, high in backward)
        }

    def add(self, path: str) -> None:
        self._changed |= _keys(path)
        for key in _keys(path):
            if key not in self._paths:
                insort(self._forward, key)
                insort(self._backward, key[::-1])
            self._paths.setdefault(key, []).append(path)

    def remove(self, path: str) -> None:
        self._changed |= _keys(path)
        for key in _keys(path):
            self._paths[key].remove(path)
            if not self._paths[key]:
                del self._paths[key], self._forward[bisect_left(self._forward, key)]
                del self._backward[bisect_left(self._backward, key[::-1])]

    def candidates(self, written: str) -> list[str]:
        """All that `nearest` looks at. While they stay, so does its answer."""
        found = []
        for key in _keys(written):
            backwards = (each[::-1] for each in _around(self._backward, key[::-1]))
            found += [
                path for each in (*_around(self._forward, key), *backwards) for path in self._paths[each]
            ]
        return found

    def nearest(self, written: str, excluded: str = "") -> str | None:
        """The one path that is spelled alike, or lies in another folder, or differs by a slip in one word."""
        spellings = list(_spellings(written))
        for wanted in spellings:
            key = letters("".join(wanted))
            alike = set(self._paths.get(key, ())) - {excluded}
            if same := {each for each in alike if not _is_another(written, each)}:
                return same.pop() if len(same) == 1 else None
        if written.isupper() and written.isalpha():  # A keyword or an acronym, as `SETS` beside `SET`.
            return None
        near = {
            path
            for path in set(self.candidates(written)[: 50 * _NEIGHBOURS]) - {excluded}
            if any(_differs_by_a_slip(one, other) for one in spellings for other in _spellings(path))
        }
        return near.pop() if len(near) == 1 else None


def question(name: str | None) -> str:
    """Empty, or a question with a space after it."""
    return f"Did you mean '{name}'? " if name else ""


def name_asked(text: str) -> str:
    """The name in a `question`."""
    return text.partition("'")[2].rpartition("'")[0]


def _is_another(written: str, path: str) -> bool:
    """Whether a sign or a numbered folder parts two like names: `$PATH`, `C++`, `source-`, `2025/May`."""
    one, other = name_of(written), name_of(path)
    folders = {folder_of(each)[:-1].rpartition("/")[2] for each in (written, path)}
    return (
        any(one.startswith(sign) != other.startswith(sign) for sign in ("$", "@", "__"))
        or any(one.endswith(sign) != other.endswith(sign) for sign in ("+", "-", ".."))
        or (len(folders) > 1 and all(map(str.isdecimal, folders)))
    )


def _spellings(path: str) -> Iterator[list[str]]:
    """The words of the name with its folder, as `cli/grep` for `cli-grep`, and of the name alone."""
    parts = [each for each in without_suffix(path).split("/") if each.strip(".")]
    if parts[1:]:
        yield _words(" ".join(parts[-2:]))
    if parts and not parts[-1].isdecimal() and parts[-1].lower() not in ("index", "readme", "_index"):
        yield (words := _words(parts[-1]))
        if words[2:] and words[-1] == "".join(each[0] for each in words[:-1]):  # `barn-owl-bo`
            yield words[:-1]


@lru_cache(maxsize=2**15)
def _keys(path: str) -> frozenset[str]:
    return frozenset(filter(None, (letters("".join(words)) for words in _spellings(path))))


def _differs_by_a_slip(written: list[str], meant: list[str]) -> bool:
    if (
        len(written) == len(meant) == 1
        and len(written[0]) <= _SHORTEST_WITH_TYPO
        and {*written[0]} < {*meant[0]}
    ):
        return False  # `sudo` and `scudo`, with no other word to say that they are one.
    differing = [pair for pair in zip(written, meant, strict=False) if pair[0] != pair[1]]
    return len(written) == len(meant) and len(differing) == 1 and is_slip(*differing[0])


def _around(names: list[str], name: str) -> list[str]:
    position = bisect_left(names, name)
    return names[max(0, position - _NEIGHBOURS) : position + _NEIGHBOURS]


def _stretch(names: list[str], name: str) -> tuple[str, str]:
    """The bounds of the names that have this one, or had it, among their neighbours."""
    position, far = bisect_left(names, name), _NEIGHBOURS + 1
    return names[position - far] if position >= far else "", "".join(
        names[position + far : position + far + 1]
    ) or "\U0010ffff"
