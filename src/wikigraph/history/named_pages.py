"""The pages that a log entry names: by link, by path, or bare in a list."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import WG
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.names import suffixes
from wikigraph.graph.resolve import Resolution
from wikigraph.history.log_names import NameList, names_in, wikilinks
from wikigraph.read.discover import folder_of, name_of

_NO_PAGE = lazy_pattern(r"\.[A-Za-z]\w{1,3}\Z|(?:\A|/)[._]?raw/|\A#|\A\d{4}-\d\d-\d\d\Z")
# Outside the wiki or on the web, so a page with the same file name is not this one.
_ELSEWHERE = lazy_pattern(r"(?:\A| )(?:~|\.\./|//|[._]?raw/|[\w.-]{1,100}\.[a-z]{2,10}/)")


class Naming(NamedTuple):
    """What some lines of a log name."""

    pages: set[str]  # The content pages that are still there.
    in_passing: set[str]  # Only by a word of running text.
    gone: set[str]  # The names that lead to no page.


class NamedPages:
    def __init__(
        self,
        compilation: Compilation,
        log: str,
        text: str,
        mended: Mapping[int, str],
        last_path: Callable[[str], str | None],
    ) -> None:
        """`last_path` says what became of a page that git knew by a name."""
        self._link, self._wiki_prefix = compilation.site.resolver.link, compilation.site.files.wiki_prefix
        self._identities, self._last_path = compilation.statements.identities, last_path
        self._folder, self._lines = folder_of(log), text.split("\n")
        self._targets: dict[int, list[str]] = defaultdict(list)
        for link in compilation.pages[log].links:
            if link.form != "url":
                self._targets[link.line].append(link.target)
        for number, line in mended.items():  # Markdown takes an indented one for code, and finds no link.
            self._lines[number - 1] = line
            self._targets[number] += wikilinks(line)

    def between(self, first: int, last: int) -> Naming:
        named = names_in("\n".join(self._lines[first - 1 : last]))
        targets = [target for number in range(first, last + 1) for target in self._targets.get(number, ())]
        linked = [self._link(name, self._folder) for name in (*targets, *named.links)]
        resolutions = [found if found.kind == "page" else self._followed(found) for found in linked]
        resolutions += [found for readings in named.paths if (found := self._at_path(readings))]
        resolutions += [found for each in named.lists for found in self._listed(each)]
        pages = self._content(resolutions)
        words = (self._link(each, self._folder) for each in named.words & self._file_names)
        gone = {
            each.path for each in resolutions if each.kind == "missing" and not _NO_PAGE.search(each.path)
        }
        return Naming(pages, self._content(each for each in words if not each.tied) - pages, gone)

    def _content(self, resolutions: Iterable[Resolution]) -> set[str]:
        paths = (each.path for each in resolutions if each.kind == "page")
        return {path for path in paths if self._identities[path].role == WG.ContentPage}

    def _followed(self, found: Resolution) -> Resolution:
        """A page that has moved is where git last saw it, or else has the same name in another folder."""
        if found.kind != "missing" or _NO_PAGE.search(found.path) or _ELSEWHERE.search(found.path):
            return found
        if (path := self._last_path(found.path)) is not None:
            return Resolution("page", path) if path in self._identities else found
        endings = (self._link(name, self._folder) for name in suffixes(found.path.partition("/")[2]))
        return next((each for each in endings if each.kind == "page" and not each.loose), found)

    def _at_path(self, readings: Sequence[str]) -> Resolution | None:
        """A path that leads nowhere may be any file's, unless it is within the wiki's folder."""
        prefix, found = self._wiki_prefix, [self._link(name, self._folder) for name in readings]
        for name, each in zip(readings, found, strict=True):
            is_there = each.kind != "missing" and not each.loose  # A title with a slash is no path.
            if is_there or (prefix and name.startswith(prefix) and name.endswith(".md")):
                return self._followed(each)
        moved = [each for each in found if self._last_path(each.path)]
        # Without git, only the path itself is tried, and not the words that stand before it.
        followed = map(self._followed, moved or (found[-1:] if readings[-1].endswith(".md") else []))
        return next((each for each in followed if each.kind == "page"), None)

    def _listed(self, listed: NameList) -> list[Resolution]:
        """Unless announced, it is a list of pages only if most of it is file names, to the letter."""
        names = listed.names
        if not listed.is_announced:
            names = tuple(name for name in names if name_of(name) in self._file_names)
            if 2 * len(names) <= len(listed.names):
                return []
        found = (self._followed(self._link(name, self._folder)) for name in names)
        return [each for each in found if each.kind == "page"]

    @cached_property
    def _file_names(self) -> frozenset[str]:
        return _names_of(tuple(self._identities))


@lru_cache(maxsize=2)
def _names_of(paths: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(name_of, paths))
