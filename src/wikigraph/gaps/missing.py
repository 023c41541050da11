"""The names that several pages use and no page has."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from math import sqrt
from typing import NamedTuple

from wikigraph.base.rdf import PRIVATE, RDF, WG
from wikigraph.base.text import letters, nfc
from wikigraph.gaps.plain_text import UNSPACED, opens_sentence, plain_texts
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.site import Site
from wikigraph.read.discover import name_of, pattern_matcher
from wikigraph.read.page import Link, Page

FEWEST_PAGES = 3
_MOST_WORDS = 4
_LONG_LINE = 30
_DOUBTED = 0.2
_LETTER = rf"[^\W_{UNSPACED}]"
_CAPITALS = "".join(filter(str.isupper, map(chr, range(0x2000))))
_REST = rf"{_LETTER}*+(?:[-.&]{_LETTER}++)*+(?:\+\+|\#)?"
# Words with capitals in a row, or a word in katakana, which is how Japanese writes foreign names.
# It starts with a class of characters, so that the search skips other text at full speed.
_RUN = re.compile(
    rf"[{_CAPITALS}\u30a1-\u30fa](?:(?<=[\u30a1-\u30fa])[\u30a1-\u30fc]{{3,}}"
    rf"|(?<=[{_CAPITALS}]){_REST}(?:[ ](?:of[ ])?[a-z]{{0,2}}[{_CAPITALS}]{_REST})*+)"
)
# What may stand before a run, as in `gVisor`, if the run is not the end of some longer word.
_START = re.compile(rf"(?<!{_LETTER})(?<![_#@$\\.-])[a-z]{{0,2}}\Z")
_ANY_WORD = re.compile(rf"(?<![\w/.-]){_LETTER}++")
# What shows that a name stands in a sentence, and is no label, cell or title: a small word beside it.
_WORD_BEFORE = re.compile(rf"(?:(?<![\w-])[^\W\d_{_CAPITALS}]++,?[ \n]|[{UNSPACED}、，] ?)[*_\"“]*\Z")
_WORD_AFTER = re.compile(rf"[*_\"”]*+(?:['’]s)?(?:[ \n][^\W\d_{_CAPITALS}]|[{UNSPACED}])")
_FILE_NAME = re.compile(
    r"\.(?!js\b|ai\b|io\b|cpp\b)[a-z]{1,4}\Z|\A\w\.|\A\w{1,3}-?[\d.]+\Z|\A(?=\D*\d)\w{20}"
)


class MissingName(NamedTuple):
    name: str
    pages: list[tuple[str, int]]  # Each with the line of a use. Those that say most of it come first.


class _Uses:
    def __init__(self) -> None:
        self.spellings, self.counts = Counter[str](), Counter[str]()
        self.lines: dict[str, int] = {}
        self.telling = 0  # The uses that would not have capitals if they were ordinary words.
        self.in_sentences: set[str] = set()  # The pages that have it in one.
        self.is_linked = False

    def add(self, written: str, path: str, line: int, *, is_telling: bool) -> None:
        self.spellings[written] += 1
        self.counts[path] += 1
        self.lines.setdefault(path, line)
        self.telling += is_telling


def missing_names(compilation: Compilation) -> list[MissingName]:
    """The one that most deserves a page first."""
    vocabulary, ignored = compilation.project.vocabulary, compilation.project.config.ignore_links
    common = set(vocabulary.texts(WG.Page, PRIVATE.commonWord))
    texts = {path: nfc(text) for path, text in plain_texts(compilation)}
    words = _word_counts(texts.values())
    uses, seen = defaultdict[str, _Uses](_Uses), Counter[str]()
    for path, text in texts.items():
        for written, line, is_opening, start, end in _runs(text, common, words, seen):
            use = uses[_key(written)]
            use.add(written, path, line, is_telling=not is_opening or not written[1:].islower())
            if path not in use.in_sentences and _is_in_sentence(text, start, end):
                use.in_sentences.add(path)
        for note in compilation.statements.notes.get(path, ()):
            is_name = note.link and note.link.form == "wiki" and not note.link.is_embed
            if note.oddity == "dead" and is_name and note.found and note.absence == "placeholder":
                uses[_key(note.found.path)].add(note.found.path, path, note.line, is_telling=True)
                uses[_key(note.found.path)].is_linked = True
    taken = _taken(compilation) | set(map(_key, vocabulary.texts(WG.Page, PRIVATE.everydayName)))
    headed = Counter(key for page in compilation.pages.values() for key in _headed(page))
    may_stay_missing = pattern_matcher(ignored) if ignored else lambda _: False
    holders, ranked = _holders(compilation), []
    for key, use in uses.items():
        if len(use.counts) >= FEWEST_PAGES and len(key) > 1 and key not in taken:
            name = use.spellings.most_common(1)[0][0]
            weight = _weight(name, use, words)
            if weight and any(_is_meant(compilation, each, key, use) for each in holders.get(key, ())):
                weight *= _DOUBTED
            weight = max(1.5 * weight, 0.4) if use.is_linked else weight
            if weight and not may_stay_missing(name):
                places = [(path, use.lines[path]) for path, _ in use.counts.most_common()]
                score = weight * sum(map(sqrt, use.counts.values())) * (1.5 if headed[key] else 1)
                ranked.append((-score, MissingName(name, places)))
    return _variants_last([each for _, each in sorted(ranked)])


def _variants_last(names: list[MissingName]) -> list[MissingName]:
    """One page would do for `Acme`, `Acme Medical` and `Acme API`, so the first stands for all."""
    firsts, variants, wholes, parts = list[MissingName](), list[MissingName](), set[str](), set[str]()
    for each in names:
        own = _parts(each.name)
        if _key(each.name) in parts or own & wholes:
            variants.append(each)
        else:
            firsts.append(each)
            wholes.add(_key(each.name))
            parts |= own
    return firsts + variants


def _parts(name: str) -> set[str]:
    """The keys of its first words, its last words and its initials."""
    words = re.split("[ _-]+", name.strip(" _-"))
    if not 1 < len(words) <= _MOST_WORDS:
        return set()
    ends = (" ".join(part) for cut in range(1, len(words)) for part in (words[:cut], words[cut:]))
    initials = ("".join(each[0] for each in words if each.lower() != skipped) for skipped in ("", "of"))
    return {_key(each) for each in (*ends, *initials) if each}


def _holders(compilation: Compilation) -> dict[str, set[str]]:
    """The pages that a name may be short for, as `Darwin` is for `Charles Darwin`."""
    holders = defaultdict(set)
    for path, identity in compilation.statements.identities.items():
        if identity.role == WG.ContentPage and all(kind != WG.SourceSummary for kind, _ in identity.types):
            for key in _parts(name_of(path)) | _parts(identity.title):
                holders[key].add(path)
    return holders


def _is_meant(compilation: Compilation, path: str, key: str, use: _Uses) -> bool:
    """Whether the name is that page's surname, or many of the pages that use it link there."""
    site, title = compilation.site, compilation.statements.identities[path].title
    if (
        compilation.facts.holds(site.iris[path], RDF.type, WG.Entity)
        and _key(title.rpartition(" ")[2]) == key
    ):
        return True
    linkers = {site.paths.get(each) for each in compilation.index.subjects(WG.linksTo, site.iris[path])}
    return 5 * len(use.counts.keys() & {path, *linkers}) >= 2 * len(use.counts)


def _word_counts(texts: Iterable[str]) -> Counter[str]:
    counts = Counter[str]()
    for token, count in Counter(chain.from_iterable(map(str.split, texts))).items():
        for word in _ANY_WORD.findall(token):
            counts[word] += count
    return counts


def _runs(
    text: str, common: set[str], usage: Counter[str], seen: Counter[str]
) -> Iterator[tuple[str, int, bool, int, int]]:
    """A long line that keeps coming back is a template's, and counts only the first few times."""
    line, counted, line_end, is_repeated = 1, 0, -1, False
    for match in _RUN.finditer(text):
        start, end = match.span()
        if text[start - 1 : start] not in " \n":
            if not (prefix := _START.search(text, max(0, start - 2), start)):
                continue
            start = prefix.start()
        if text.startswith(("_", "(", "="), end):
            continue
        words = text[start:end].split(" ")
        if start > line_end:
            line, counted = line + text.count("\n", counted, start), start
            line_end = found if (found := text.find("\n", start)) >= 0 else len(text)
            whole = text[text.rfind("\n", 0, start) + 1 : line_end]
            seen[whole] += len(whole) > _LONG_LINE
            is_repeated = seen[whole] > FEWEST_PAGES
        is_opening = opens_sentence(text, start)
        if is_opening and words[1:] and not words[1].istitle() and usage[words[0].lower()] > usage[words[0]]:
            words, is_opening = words[1:], False  # As in "Usually AlaSQL".
        while words and words[0].lower() in common:
            words, is_opening = words[1:], False
        while words and words[-1].lower() in common:
            words.pop()
        is_label = is_opening and text[end : end + 3].lstrip("*_ ").startswith((":", "："))
        if 0 < len(words) <= _MOST_WORDS and not is_repeated and not is_label:
            yield " ".join(words), line, is_opening, start, end


def _is_in_sentence(text: str, start: int, end: int) -> bool:
    return bool(_WORD_AFTER.match(text, end) or _WORD_BEFORE.search(text, max(0, start - 14), start))


def _weight(name: str, use: _Uses, words: Counter[str]) -> float:
    """How much its form and its uses are those of a name. 0 if it is none."""
    total, parts = use.counts.total(), re.split("[ -]", name)
    if _FILE_NAME.search(name) or 4 * use.telling < total or use.telling < 2:
        return 0
    if parts[1:]:
        is_of_words = all(words[each.lower()] > words[each] for each in parts)
        is_compound = " " not in name and parts[-1].islower() and words[parts[-1]] > 0  # As `Rust-based`.
        weight = 0 if is_compound or (is_of_words and name.isupper()) else 0.6 if is_of_words else 1.2
    else:
        as_word = words[name.lower()] if name != name.lower() else 0
        is_of_words, is_acronym = as_word > 0, name.removesuffix("s").isupper()
        is_word = as_word > (use.telling if not name.istitle() and not name.isupper() else use.telling / 3)
        weight = (
            0 if is_word or (is_acronym and len(name.removesuffix("s")) < 3) else 0.35 if is_acronym else 1
        )
    is_label = len(use.in_sentences) < max(2, len(use.counts) / 4)
    return weight * (0 if is_of_words else _DOUBTED) if is_label else weight


@lru_cache(maxsize=2**16)
def _key(name: str) -> str:
    """The same for the singular and the plural, and however the words are joined."""
    key = letters(name) + "".join(char for char in name[-2:] if char in "+#")
    return key[:-1] if len(key) > 3 and name[-1] == "s" else key


def _taken(compilation: Compilation) -> set[str]:
    """Also the parts of a title such as `Kubernetes (K8s)` and `Owls: a guide`, and the labels of links."""
    site, names, whole = compilation.site, set(), set[str]()
    for path, page in compilation.pages.items():
        own = site.own_names(path, page)
        for name in (name_of(path), *own.by_tool, *own.title, *own.aliases):
            names.update([name, *re.split(r"[():（）：/]| [-–—] ", name)])
        if "/" not in path and compilation.statements.identities[path].role == WG.Index:
            whole.update(*map(_parts, own.title))  # What the wiki itself is called.
        names.update(each.label for each in page.links if each.label and _leads_to_page(site, each, path))
    return whole | {
        _key(each) for name in names for each in (name.strip(), name.removeprefix("The ").strip()) if each
    }


def _leads_to_page(site: Site, link: Link, path: str) -> bool:
    return not link.label.islower() and site.follow(link, path).found.kind == "page"


def _headed(page: Page) -> set[str]:
    """What a page has a section or a tag for."""
    tags = (each.text for each in page.values if each.key == "tags")
    return {_key(name) for name in (*tags, *(each.text for each in page.headings)) if name}
