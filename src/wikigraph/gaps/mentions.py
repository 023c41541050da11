"""Where a page is named in running text and not linked."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple
from unicodedata import category, normalize

from ahocorasick_rs import AhoCorasick

from wikigraph.base.rdf import PRIVATE, RDF, WG
from wikigraph.base.text import letters
from wikigraph.check.helper_facts.twins import naming_title
from wikigraph.gaps.plain_text import UNSPACED, opens_sentence, plain_texts
from wikigraph.graph.compilation import Compilation
from wikigraph.read.discover import name_of

# Why a mention gets no link. ordinary: the words may not mean the page. ambiguous: pages share them.
Doubt = Literal["", "ordinary", "ambiguous"]

_LONGEST_NAME = 120
_FEW_PAGES = 50
_UNSPACED = re.compile(f"[{UNSPACED}]")
_KATAKANA = re.compile("[\u30a1-\u30fa\u30fc]{2}")
# What makes a word part of a path, an address, a tag or a longer name, as in `owl.png` and `owl-like`.
_GLUED_BEFORE = re.compile(r"(?:[#@$\\&=~]|\w[-._]|[\w.]/|[\s(]\.|::)\Z")
_GLUED_AFTER = re.compile(r"[-._/]\w|[/+#=\\]|::|\(\)", re.ASCII)
_CAPITAL_BEFORE = re.compile(r"(?<!\w)[A-Z]\w+ \Z")
_CAPITAL_AFTER = re.compile(r" (?:[A-Z]\w|\d+(?![\d,.]*\s[a-z]))")


class Mention(NamedTuple):
    path: str
    line: int
    written: str
    targets: tuple[str, ...]  # More than one if it is ambiguous.
    doubt: Doubt
    start: int  # A span, as a Page has them.
    end: int

    @property
    def target(self) -> str:
        return self.targets[0]


class _Sighting(NamedTuple):
    name: str
    path: str
    line: int
    written: str
    start: int
    end: int
    is_opening: bool
    is_in_longer_name: bool


def find_mentions(compilation: Compilation, page: str | None = None) -> list[Mention]:
    """The best one for each page and name, and none of a page that it links to already."""
    names = _names(compilation)
    sightings = list(_sightings(compilation, names))
    judge, iris, holds = _Judge(compilation, names, sightings), compilation.site.iris, compilation.facts.holds
    best: dict[tuple[str, tuple[str, ...]], Mention] = {}
    for seen in sightings:
        targets = names[seen.name]
        if seen.path in targets or (page and page not in targets):
            continue
        if not any(holds(iris[seen.path], WG.linksTo, iris[each]) for each in targets[:10]):
            doubt = judge.doubt(seen)
            found = Mention(seen.path, seen.line, seen.written, targets, doubt, seen.start, seen.end)
            best[seen.path, targets] = min(best.get((seen.path, targets), found), found, key=_unfitness)
    return sorted(best.values(), key=lambda each: (each.path, each.start))


def _unfitness(mention: Mention) -> tuple[bool, bool]:
    return mention.doubt == "ordinary", "\n" in mention.written


def _folded(text: str) -> str:
    """As long as the text, so that a match in one is a match in the other."""
    text = text.replace("İ", "i").lower().replace("’", "'").replace("ς", "σ")
    return text.replace("-", " ").replace("_", " ").replace("\n", " ").replace("\xa0", " ")


def _names(compilation: Compilation) -> dict[str, tuple[str, ...]]:
    site, named = compilation.site, defaultdict[str, dict[str, None]](dict)
    for path, identity in compilation.statements.identities.items():
        if identity.role == WG.ContentPage and not site.flavor.is_muted(path):
            own = site.own_names(path, compilation.pages[path])
            for name in (*own.by_tool, name_of(path), naming_title(compilation, path), *own.aliases):
                if 1 < len(name) <= _LONGEST_NAME and any(map(str.isalpha, name)):
                    for form in ("NFC", "NFD"):
                        named[" ".join(_folded(normalize(form, name)).split())][path] = None
    return {name: tuple(paths) for name, paths in named.items()}


def _sightings(compilation: Compilation, names: dict[str, tuple[str, ...]]) -> Iterator[_Sighting]:
    listed = list(names)
    search = AhoCorasick(listed).find_matches_as_indexes
    for path, text in plain_texts(compilation):
        done, line, offset, counted = 0, 1, 0, 0
        for index, start, end in sorted(search(_folded(text), overlapping=True), key=lambda m: (m[1], -m[2])):
            if start < done or not _stands_alone(text, start, end):
                continue
            line, offset = line + text.count("\n", counted, start), offset + len(text[counted:start].encode())
            done, counted, written = end, start, text[start:end]
            before = _CAPITAL_BEFORE.search(text, max(0, start - 30), start)
            is_part = bool(
                _CAPITAL_AFTER.match(text, end) or (before and not opens_sentence(text, before.start()))
            )
            span = offset, offset + len(written.encode())
            yield _Sighting(listed[index], path, line, written, *span, opens_sentence(text, start), is_part)


def _stands_alone(text: str, start: int, end: int) -> bool:
    for outer, inner in ((text[start - 1 : start], text[start]), (text[end : end + 1], text[end - 1])):
        is_in_word = outer and category(outer)[0] in "LMN"
        if is_in_word and (not _UNSPACED.search(outer + inner) or _KATAKANA.match(outer + inner)):
            return False
    return not _GLUED_BEFORE.search(text, max(0, start - 2), start) and not _GLUED_AFTER.match(text, end)


class _Judge:
    """Tells a name from ordinary words by how this wiki itself writes them, so it needs no dictionary."""

    def __init__(
        self, compilation: Compilation, names: dict[str, tuple[str, ...]], sightings: list[_Sighting]
    ) -> None:
        self._compilation, self._names = compilation, names
        self._common = set(compilation.project.vocabulary.texts(WG.Page, PRIVATE.commonWord))
        self._as_name = Counter(
            each.name for each in sightings if _has_capitals(each) and not each.is_in_longer_name
        )
        self._as_word = Counter(each.name for each in sightings if each.written.islower())
        self._pages = Counter(name for name, _ in {(each.name, each.path) for each in sightings})
        # A name that is on a third of the pages is what the whole wiki is about.
        self._most_pages = max(_FEW_PAGES, len(compilation.pages) // 3)
        self._linkers: dict[str, int] = {}
        self._own: dict[str, bool] = {}

    def doubt(self, seen: _Sighting) -> Doubt:
        if not self._is_name(seen):
            return "ordinary"
        return "ambiguous" if self._names[seen.name][1:] else ""

    def _is_name(self, seen: _Sighting) -> bool:
        name, target = seen.name, self._names[seen.name][0]
        words = name.split()
        telling = [word for word in words if word not in self._common]
        if seen.is_in_longer_name or not telling or (len(name) < 3 and name.isascii()):
            return False
        if self._pages[name] > self._most_pages or not self._is_own_name(name):
            return False
        if _UNSPACED.search(name):
            return len(name) > 3 or self._is_subject(name, target)
        is_proper = self._as_name[name] > 2 * self._as_word[name]
        if not words[1:]:
            if name == name.upper():  # A script with no capitals.
                return self._is_subject(name, target)
            is_entity = self._compilation.facts.holds(
                self._compilation.site.iris[target], RDF.type, WG.Entity
            )
            is_proper |= is_entity and not self._as_word[name]
            if seen.written.isupper():  # An acronym, or a keyword.
                return is_proper and self._is_subject(name, target)
            return is_proper and not seen.written.islower()
        if is_proper or (seen.written.istitle() and not seen.is_opening):
            return bool(telling[1:]) or _has_capitals(seen)
        return bool(telling[2:]) or (bool(telling[1:]) and self._is_subject(name, target))

    def _is_own_name(self, name: str) -> bool:
        """`python.md` with the title "Python support" is not what the word Python means."""
        if name not in self._own:
            site = self._compilation.site
            self._own[name] = any(
                letters(normalize("NFC", _folded(each))) == letters(normalize("NFC", name))
                for path in self._names[name]
                for own in [site.own_names(path, site.pages[path])]
                for each in (
                    *own.by_tool,
                    naming_title(self._compilation, path) or name_of(path),
                    *own.aliases,
                )
            )
        return self._own[name]

    def _is_subject(self, name: str, target: str) -> bool:
        """Whether its type says so, or the pages that name it are not many more than those that link it."""
        compilation = self._compilation
        iri, identities = compilation.site.iris[target], compilation.statements.identities
        if target not in self._linkers:
            linkers = (compilation.site.paths[each] for each in compilation.index.subjects(WG.linksTo, iri))
            self._linkers[target] = sum(identities[each].role == WG.ContentPage for each in linkers)
        is_typed = any(compilation.facts.holds(iri, RDF.type, kind) for kind in (WG.Entity, WG.Concept))
        return is_typed or self._pages[name] <= 3 * (self._linkers[target] + 1)


def _has_capitals(seen: _Sighting) -> bool:
    """Other than one that only opens a sentence."""
    return any(map(str.isupper, seen.written[seen.is_opening :]))
