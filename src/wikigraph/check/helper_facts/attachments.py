"""Attachments that nothing uses. A name in any text is a use, since a theme or a plugin may read it."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from urllib.parse import unquote

from wikigraph.base.rdf import RDF, WG, literal
from wikigraph.base.text import decode, nfc
from wikigraph.check.helper_facts.source import Changed, Source, Triples, X
from wikigraph.graph.compilation import Compilation, Delta
from wikigraph.graph.iris import file_iri
from wikigraph.read.discover import Listing, folder_of, is_tool_folder
from wikigraph.read.page import Unreadable
from wikigraph.read.tree import Stamp

_LONGEST_NAME = 800  # 255 bytes, percent-encoded.


class Attachments:
    def __init__(self, compilation: Compilation) -> None:
        self._compilation, self._site = compilation, compilation.site
        vocabulary = compilation.project.vocabulary
        self._suffixes = tuple(f".{each}" for each in vocabulary.texts(WG.File, X.attachmentSuffix))
        self._text_suffixes = tuple(f".{each}" for each in vocabulary.texts(WG.File, X.textSuffix))
        self._is_served = vocabulary.name_pattern(WG.File, X.servedName).match
        self._is_kept = vocabulary.name_pattern(WG.File, X.keptFolder).match
        self._is_theme = vocabulary.name_pattern(WG.File, X.themeFolder).match
        self._suffix = re.compile("|".join(map(re.escape, self._suffixes)) or "(?!)")
        self._listing: Listing | None = None
        self._iris: dict[str, str] = {}  # Of the attachments, by path.
        self._texts: list[str] = []  # The files on the disk that are no pages and may name one.
        self._stale = set(compilation.pages)
        # Of each page and each of those files, just the stretches that may hold an attachment's name.
        self._in_pages: dict[str, str] = {}
        self._in_files: dict[str, tuple[Stamp, str]] = {}
        self._last: tuple[object, list[str]] = None, []

    def follow(self, delta: Delta) -> None:
        self._stale |= delta.site.pages

    def unused(self) -> dict[str, str]:
        """The IRI of each, by its path."""
        if self._listing is not self._site.listing:
            self._list()
        holds = self._compilation.facts.holds
        unlinked = [path for path, iri in self._iris.items() if not holds(iri, RDF.type, WG.File)]
        if not unlinked:
            return {}
        for path in self._stale:
            self._in_pages.pop(path, None)
            if path in self._site.listing.pages and (stretches := self._stretches(self._site.text(path))):
                self._in_pages[path] = stretches
        self._stale, self._in_files = set(), {file: self._read(file) for file in self._texts}
        texts = [*self._in_pages.values(), *(text for _, text in self._in_files.values())]
        if self._last[0] != (unlinked, texts):
            self._last = (unlinked, texts), _unnamed(unlinked, "\n".join(texts))
        return {path: self._iris[path] for path in self._last[1]}

    def _list(self) -> None:
        site, project = self._site, self._compilation.project
        self._listing, prefix = site.listing, site.files.wiki_prefix
        self._iris = {
            path: file_iri(project.base, prefix + path)
            for path in site.listing.others
            if path.lower().endswith(self._suffixes)
            and not self._is_served(path.rpartition("/")[2])
            and not any(map(self._is_kept, folder_of(path).split("/")))
            and not site.flavor.is_muted(path)
        }
        paths = (each for each in site.files.paths if each.lower().endswith(self._text_suffixes))
        found = map(site.files.on_disk, paths if self._iris else ())
        self._texts = [str(file) for file in found if file]
        for folder in {project.root, site.flavor.home} - {project.wiki} if self._iris else ():
            self._texts += self._texts_in(str(folder), self._is_theme)

    def _texts_in(self, folder: str, is_entered: Callable[[str], object]) -> Iterator[str]:
        for name, kind in (self._site.view.entries(folder) or {}).items():
            if kind == "file" and name.lower().endswith(self._text_suffixes):
                yield os.path.join(folder, name)
            elif kind == "folder" and is_entered(name):
                yield from self._texts_in(os.path.join(folder, name), lambda each: not is_tool_folder(each))

    def _read(self, file: str) -> tuple[Stamp, str]:
        """Past the view, since an edit to such a file changes no fact of the graph."""
        view = self._site.view
        if (known := self._in_files.get(file)) and known[0] and known[0] == view.tree.stamp(file):
            return known
        with suppress(Unreadable):
            stamp, data = view.tree.read(file, view.most_bytes)
            return stamp, self._stretches(decode(data))
        return (), ""

    def _stretches(self, text: str) -> str:
        text, done, found = text.lower(), 0, []
        for match in self._suffix.finditer(text):
            start = max(done, match.start() - _LONGEST_NAME)
            line = text.rfind("\n", start, match.start())
            found += ["" if line < 0 and start == done else "\n", text[max(start, line + 1) : match.end()]]
            done = match.end()
        return _folded(unquote("".join(found)))


def _folded(text: str) -> str:
    return nfc(text.lower()).replace("\\", "")


def _unnamed(paths: list[str], text: str) -> list[str]:
    from ahocorasick_rs import AhoCorasick

    names = {path: _folded(path.rpartition("/")[2]) for path in paths}
    wanted = sorted(set(names.values()))
    found = AhoCorasick(wanted).find_matches_as_indexes(text, overlapping=True)
    named = {wanted[index] for index, start, _ in found if not text[start - 1 : start].isalnum()}
    return [path for path, name in names.items() if name not in named]


def unused_files(source: Source) -> Triples:
    for path, iri in source.now["unused"].items():
        yield iri, X.unusedName, literal(path.rpartition("/")[2])


def with_unused_files(source: Source, _: Changed) -> Iterable[str]:
    source.now["unused"] = source.compilation.follower(Attachments).unused()
    return ()
