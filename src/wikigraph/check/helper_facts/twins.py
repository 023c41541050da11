"""Pairs of pages that are one subject. Only pages that share a key are compared, and only after a change."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from math import inf
from string import punctuation
from typing import Literal, NamedTuple
from urllib.parse import unquote

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import WG, Term
from wikigraph.base.text import fold_key, nfc
from wikigraph.check.helper_facts.source import Changed, Source, Triples, X
from wikigraph.graph.compilation import Compilation, Delta
from wikigraph.read.blocks import find_blocks
from wikigraph.read.discover import folder_of, name_of

Case = Literal["text", "url", "alias", "name"]
_CASES: tuple[Case, ...] = ("text", "url", "alias", "name")  # The most telling first.
_Key = int | str  # A hash of a page's sketch, an address, or a subject's name.

_MOST_SHARERS = 5  # What more pages have is a template or a series.
_HASHES_AS_KEYS = 3
_FEWEST_RUNS, _FEWEST_OF_MANY = 40, 100  # A short text that three pages have is a stub's.
_LEAST_LIKENESS = (0.7, 0.9, inf)  # By how many of the two pages speak of a subject that the other does not.
_SUBJECTS: set[Term] = {WG.Entity, WG.Concept}
_VERSION = lazy_pattern(r"[ ._/-]v\d+(?:\.\d+)*")
_WORD = lazy_pattern(r"\d+(?:\.\d+)+|[^\s!-/:-@\[-`{-~\u2010-\u2027\u3000-\u3002]+[+#]*")
_CODE = lazy_pattern(r"[!-~]{1,24}")  # As `empty?`, whose signs are part of the name.
_CODE_WORD = lazy_pattern(r"\d+(?:\.\d+)+|[^_.-]+")
_TEXT_WORD = lazy_pattern(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W_\u0e00-\u0eff\u3040-\u9fff]+")
_SIGNS_AS_SPACES = bytes.maketrans(punctuation.encode(), b" " * len(punctuation))
_ADDRESS = lazy_pattern(r"https?://(?:www\.)?(\S+?)/?(?:[?&]utm_\S*)?", re.IGNORECASE)
_NUMBER = lazy_pattern(r"\d+|\b[ivx]+\b")


class _Claim(NamedTuple):
    """A page's reason for having a key."""

    case: Case
    written: str = ""
    line: int = 1
    rank: Literal["file", "own", "aside"] = "own"  # Of a name. An alias may be no more than a topic.


class Twin(NamedTuple):
    other: str
    case: Case
    written: str
    line: int


class Twins:
    def __init__(self, compilation: Compilation) -> None:
        self._compilation, self._site = compilation, compilation.site
        texts = compilation.project.vocabulary.texts
        self._endings = set(texts(WG.Page, X.companyWord))
        self._common = set(texts(WG.Page, X.commonWord))
        self._listing_folders = set(texts(WG.Page, X.listingFolder))
        self._name_keys = set(map(fold_key, texts(WG.Page, X.nameKey)))
        self._address_keys = set(map(fold_key, texts(WG.Page, X.addressKey)))
        self._stale = set(compilation.pages)
        self._claims: dict[str, dict[_Key, _Claim]] = {}
        self._sharers: dict[_Key, set[str]] = defaultdict(set)
        self._pairs: dict[_Key, list[tuple[str, Twin]]] = {}

    def follow(self, delta: Delta) -> None:
        self._stale |= delta.site.pages | delta.recast

    def by_page(self) -> dict[str, list[Twin]]:
        """Each pair once, under the page with the longer path."""
        self._catch_up()
        best: dict[tuple[str, str], Twin] = {}
        found = [pair for pairs in self._pairs.values() for pair in pairs]
        for path, twin in sorted(found, key=lambda each: (_CASES.index(each[1].case), each)):
            best.setdefault((path, twin.other), twin)
        twins = defaultdict(list)
        for (path, other), twin in best.items():
            if not self._are_told_apart(path, other, twin.case):
                twins[path].append(twin)
        return dict(twins)

    def _catch_up(self) -> None:
        touched: set[_Key] = set()
        for path in self._stale:
            for key in self._claims.pop(path, ()):
                self._sharers[key].remove(path)
                touched.add(key)
            if claims := self._claims_of(path):
                self._claims[path] = claims
                for key in claims:
                    self._sharers[key].add(path)
                touched.update(claims)
        self._stale, copies = set(), dict[tuple[str, str], int]()
        for key in touched:
            self._pairs.pop(key, None)
            if not (sharers := self._sharers[key]):
                del self._sharers[key]
            elif 1 < len(sharers) <= _MOST_SHARERS and (pairs := list(self._compare(key, copies))):
                self._pairs[key] = pairs

    def _claims_of(self, path: str) -> dict[_Key, _Claim]:
        identity = self._compilation.statements.identities.get(path)
        if identity is None or identity.role != WG.ContentPage:
            return {}
        page = self._compilation.pages[path]
        is_listing = not self._listing_folders.isdisjoint(path.lower().split("/")[:-1])
        hashes = () if is_listing else page.sketch[:_HASHES_AS_KEYS]
        claims: dict[_Key, _Claim] = dict.fromkeys(hashes, _Claim("text"))
        names = [_Claim("name", self._name(path), rank="file")]
        addresses: dict[str, dict[_Key, _Claim]] = defaultdict(dict)
        if (title := naming_title(self._compilation, path)) not in ("", names[0].written):
            names.append(_Claim("name", title, identity.title_line))
        for value in page.values:
            if (key := fold_key(value.key)) in self._name_keys and not value.subkey:
                names.append(_Claim("alias", value.text.strip(), value.line))
            elif key in self._address_keys and not value.subkey:
                address = _ADDRESS.fullmatch(text := value.text.strip())
                if address and "/" in address[1]:  # A whole site is no one source.
                    addresses[key]["/" + unquote(address[1])] = _Claim("url", text, value.line)
        for listed in addresses.values():
            claims.update(listed if len(listed) == 1 else ())  # Several are what it draws on.
        names += [_Claim("alias", alias, rank="aside") for alias in self._site.identifier.aliases(page)]
        for name in names:
            if subject := self._subject(name.written):
                claims.setdefault(subject, name)
        return claims

    def _name(self, path: str) -> str:
        flavor = self._site.flavor
        return (flavor.names_pages and flavor.name_of(path, self._compilation.pages[path])) or name_of(path)

    def _subject(self, name: str) -> str:
        """Equal for `Acme`, `acme-labs` and `The Acmes`. Nothing for a number or a folder's page."""
        words = (_CODE_WORD if _CODE.fullmatch(name) else _WORD).findall(nfc(name.casefold()))
        if words[1:] and words[0] == "the":
            del words[0]
        while words[1:] and words[-1] in self._endings:
            words.pop()
        may_be_initials = words[2:] and len(words[-1]) < len(words) and words[-1][0] == words[0][0]
        if may_be_initials and words[-1] == "".join(w[0] for w in words[:-1] if w not in self._common):
            name = words.pop()
        if not any(map(str.isalpha, joined := "".join(words))) or joined in ("readme", "index"):
            return ""
        is_acronym = name[-2:].isupper()
        return joined if is_acronym else joined.removesuffix(words[-1]) + _singular(words[-1])

    def _compare(self, key: _Key, copies: dict[tuple[str, str], int]) -> Iterator[tuple[str, Twin]]:
        sharers = sorted(self._sharers[key], key=lambda each: (len(each), each))
        for other, path in combinations(sharers, 2):
            own, its = self._claims[path][key], self._claims[other][key]
            claim = its._replace(line=own.line) if (own.case, its.case) == ("name", "alias") else own
            if claim.case == "text":
                if (other, path) not in copies:
                    copies[other, path] = self._copied_runs(path, other)
                is_twin = copies[other, path] >= (_FEWEST_OF_MANY if sharers[2:] else _FEWEST_RUNS)
            else:
                is_twin = self._are_one(path, other, claim.case, {own.rank, its.rank})
            if is_twin:
                yield path, Twin(other, claim.case, claim.written, claim.line)

    def _are_one(self, path: str, other: str, case: Case, ranks: set[str]) -> bool:
        one, two = (self._compilation.statements.identities[each] for each in (path, other))
        kinds, other_kinds = ({kind for kind, _ in each.types} for each in (one, two))
        # A source is often named for its subject, and has its address.
        if (WG.SourceSummary in kinds) != (WG.SourceSummary in other_kinds) or _are_versions(path, other):
            return False
        if case == "url":  # One source gives many concepts.
            return kinds == other_kinds and WG.Concept not in kinds and folder_of(path) == folder_of(other)
        if case == "name" and ranks != {"file"} and one.title.lower() == two.title.lower():
            return False  # That is duplicate-title's.
        if ranks == {"aside"} and not (
            self._has_aliases_of(path, other) or self._has_aliases_of(other, path)
        ):
            return False
        if self._shelf(path) == self._shelf(other):
            return True
        # Elsewhere, one name is mostly another side of the subject, such as its guide and its reference.
        are_subjects = kinds & _SUBJECTS and other_kinds & _SUBJECTS
        return bool(are_subjects) and folder_of(folder_of(path)[:-1]) == folder_of(folder_of(other)[:-1])

    def _has_aliases_of(self, path: str, other: str) -> bool:
        """Most of them."""
        aliases = [key for key, claim in self._claims[other].items() if claim.rank == "aside"]
        return 2 * len(self._claims[path].keys() & aliases) > len(aliases)

    def _shelf(self, path: str) -> str:
        return path[: max(path.rfind("/"), path.rpartition(".")[0].rfind(".") if self._has_dots else -1) + 1]

    @property
    def _has_dots(self) -> bool:
        """Whether dots in a name stand for folders."""
        return self._site.flavor.name == "dendron"

    def _copied_runs(self, path: str, other: str) -> int:
        """How many runs of three words they share, if one is a copy of the other."""
        one, two = (set(self._compilation.pages[each].sketch) for each in (path, other))
        if 3 * len(one & two) < max(len(one), len(two)) or _are_versions(path, other):
            return 0
        words, other_words = (_words(self._site.text(each)) for each in (path, other))
        runs, other_runs = (set(zip(w, w[1:], w[2:], strict=False)) for w in (words, other_words))
        names, other_names = self._name_words(path), self._name_words(other)
        sides = int(self._dwells_on(path, names - other_names, words, other_words))
        sides += self._dwells_on(other, other_names - names, other_words, words)
        shared = len(runs & other_runs)
        return shared if shared >= _LEAST_LIKENESS[sides] * max(len(runs), len(other_runs), 1) else 0

    def _name_words(self, path: str) -> set[str]:
        title = self._compilation.statements.identities[path].title
        return {*_words(self._name(path)), *_words(title)} - self._common

    def _dwells_on(self, path: str, names: set[str], words: list[str], other_words: list[str]) -> bool:
        """Siblings such as MIN and MAX say the same, each with its own name, and not just in its title."""
        heading = [word for each in self._compilation.pages[path].headings[:1] for word in _words(each.text)]
        return any(words.count(each) - heading.count(each) > 2 * other_words.count(each) for each in names)

    def _are_told_apart(self, path: str, other: str, case: Case) -> bool:
        """Whoever linked one to the other has seen both. This rests on other pages, so it is never kept."""
        holds, one, two = self._compilation.facts.holds, self._site.iris[path], self._site.iris[other]
        if holds(one, WG.supersedes, two) or holds(two, WG.supersedes, one):
            return True
        links = holds(one, WG.linksTo, two), holds(two, WG.linksTo, one)
        return all(links) if case == "text" else any(links)


def naming_title(compilation: Compilation, path: str) -> str:
    """Empty if the title is only that of the page's first section, such as "Overview"."""
    identity, headings = compilation.statements.identities[path], compilation.pages[path].headings
    tops = [each for each in headings if each.level == 1]
    if not tops or tops[0].line != identity.title_line:
        return identity.title
    is_section = tops[1:] or tops[0] is not headings[0] or compilation.site.flavor.names_pages
    return "" if is_section else identity.title


def _singular(word: str) -> str:
    """Not always a word, but the same for both forms."""
    if len(word) < 4 or word.endswith(("ss", "ics", "news", "https")):
        return word
    if word.endswith(("ies", "ie")):
        return word[: word.rindex("i")] + "y"
    stem = word.removesuffix("s")
    return stem[:-1] if stem.endswith(("sse", "xe", "che", "she")) else stem


def _are_versions(path: str, other: str) -> bool:
    """As `v1/api` and `v2/api`, `en/a` and `de/a`, or `part-1` and `part-2`. `Owl 1` is a copy of `Owl`."""
    parts, other_parts = path.casefold().split("/"), other.casefold().split("/")
    if parts[-1] == other_parts[-1] and parts[1:] and parts[-2:] == other_parts[-2:]:
        return True
    if (
        path.casefold() != other.casefold()
        and len({_VERSION.sub("", "/" + e.casefold()) for e in (path, other)}) == 1
    ):
        return True
    numbers, other_numbers = (_NUMBER.findall(each.casefold()) for each in (path, other))
    is_series = _NUMBER.sub("", path.casefold()) == _NUMBER.sub("", other.casefold())
    return is_series and numbers != other_numbers and bool(numbers and other_numbers)


def _words(text: str) -> list[str]:
    blocks = find_blocks(text)
    body = nfc(text[blocks[-1].end if blocks else 0 :].casefold()).encode(errors="replace")
    # Splitting is much quicker than the pattern, which only words beyond ASCII need.
    parts = body.translate(_SIGNS_AS_SPACES).decode().split()
    return [word for each in parts for word in ((each,) if each.isascii() else _TEXT_WORD.findall(each))]


def twins(source: Source) -> Triples:
    found: dict[str, list[Twin]] = source.now["twins"]
    for path in found.keys() & source.pages.keys():
        for twin in found[path]:
            other = X.target, source.site.iris[twin.other]
            texts = {"case": twin.case, "written": twin.written, "other": twin.other}
            yield from source.place(X.Twin, path, twin.line, other, **texts)


def with_other_twins(source: Source, _: Changed) -> Iterable[str]:
    return source.differing("twins", source.compilation.follower(Twins).by_page())
