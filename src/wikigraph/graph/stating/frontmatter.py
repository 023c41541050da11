"""The facts that one page's frontmatter states."""

import re
from collections import Counter
from functools import cached_property, lru_cache

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import DCTERMS, FIELD, PRIVATE, WG, Term, datatype_of, literal
from wikigraph.base.text import fold_key, fold_name, nfc, snake
from wikigraph.flavors.flavor import has_extension
from wikigraph.graph.identity import TYPE_KEY, is_null
from wikigraph.graph.iris import url_iri
from wikigraph.graph.literals import date_literal, literal_as, tags_in, typed_literal
from wikigraph.graph.resolve import Resolution
from wikigraph.graph.site import Site
from wikigraph.graph.stating.links import LinkFacts
from wikigraph.graph.stating.record import Checksum, Note, Oddity, Statements
from wikigraph.policy.vocabulary import Key, Reads
from wikigraph.read.dates import parse_date
from wikigraph.read.discover import name_of
from wikigraph.read.links import is_document_name, is_url
from wikigraph.read.page import Page, Style, Value

NO_EDGE = {"", "null", "none", "n/a", "~"}
_NULLS = ("null", "Null", "NULL", "~")
_TARGET_SUBKEYS = ("path", "url")
_CHECKSUM_SUBKEY = "sha"
_PATH = lazy_pattern(r"((?:\.{0,2}/)*[^/\s]+)/[^\n]*\.[A-Za-z][A-Za-z0-9]{1,7}")
_STATUS = lazy_pattern(r"(?i)[^\W\d_]++(?:[ -](?!(?:by|on|in|as)\b)[^\W\d_]++)*+")
_MOST_STATUS_WORDS = 3
_RECORD_NUMBER = lazy_pattern(r"(?i)(?:\b(?:adr|dr|dec|rfc)[ _-]?|(?<=by )|(?<=edes ))\d+\b(?![-/.]\d)")


def field_of(value: Value) -> Term:
    return _field(value.key, value.subkey)


@lru_cache(maxsize=4096)
def _field(key: str, subkey: str) -> Term:
    return FIELD[snake(f"{key}.{subkey}" if subkey else key)]


def _is_sentence(text: str) -> bool:
    words = len(text.split())
    return words > 6 or (words > 2 and text[-1] in ".!?") or any(mark in text for mark in "。！？，")


def _between_commas(text: str) -> list[str]:
    """The commas of `raw/Moss, ferns and fungi.pdf` are part of its name."""
    parts = text.split(",")
    is_one_file = has_extension(text) and not all(map(has_extension, map(str.strip, parts)))
    return [text] if is_one_file else parts


@lru_cache(maxsize=4096)  # Tags, statuses and dates repeat from page to page.
def _literals(reads: Reads, text: str, style: Style) -> list[Term]:
    value = Value("", text, 1, style)
    if reads == "tag":
        return [literal(tag) for tag in tags_in(value)]
    if reads == "text":
        return [literal(text)] if text and style != "comment" else []
    if is_null(value):
        return []
    if reads == "date":
        return [date_literal(day) if (day := parse_date(text)) else literal(text)]
    return [typed_literal(value)]


class FrontmatterFacts:
    """For the page that `links` is turned to."""

    def __init__(self, site: Site, result: Statements, links: LinkFacts, page: Page) -> None:
        self._site, self._vocabulary, self._result = site, site.project.vocabulary, result
        self._links, self._page, self._values = links, page, page.values
        self._path, self._identity = links.path, result.identities[links.path]

    def state(self) -> None:
        for value in self._values:
            name = fold_key(value.key)
            key = self._vocabulary.keys.get(name) or self._fallback(name)
            if key and key.is_edge and (not value.subkey or value.subkey.lower() in _TARGET_SUBKEYS):
                self._edge_value(value, key)
                continue
            is_field = not key or value.subkey or key.reads == "anything"
            if key and not is_field and not value.links:  # The usual value, by the shortest way.
                self._property(value, key)
                continue
            field = key.term if key and is_field and not value.subkey else field_of(value)
            for link in value.links:
                self._links.link(link, field, value.key)
            if is_field and (also := self._vocabulary.also.get(field_of(value))):
                self._also(value, also)
            is_type = name == TYPE_KEY and name in self._vocabulary.type_keys and not (key or value.subkey)
            if key and not is_field:
                self._property(value, key)
            elif not is_null(value) and not value.only_links and not is_type:
                as_text = field_of(value) in self._vocabulary.text_fields
                self._state(field, literal(value.text) if as_text else typed_literal(value), value)
        if self._page.record and self._is_record():
            self._record()

    def _also(self, value: Value, key: Key) -> None:
        """What cannot be read as the property is no fault, since the key may mean something else here."""
        if key.is_edge:
            self._edges(value, key)
        elif key not in self._filled_keys:
            for term in _literals(key.reads, nfc(value.text.strip()), value.style):
                if key.reads != "date" or datatype_of(term):
                    self._state(key.term, term, value)

    def _is_record(self) -> bool:
        """Whether the page is a decision, by its type or by its sections."""
        if any(self._site.identifier.is_a(kind, WG.Decision) for kind, _ in self._identity.types):
            return True
        names = {
            name for h in self._page.headings for name in self._vocabulary.section_names(h.name, h.level)
        }
        return names.issuperset(self._vocabulary.texts(WG.Decision, PRIVATE.recordSection))

    def _record(self) -> None:
        """The status, the date and the successor that the body gives. The frontmatter's own come first."""
        stated = {fold_key(value.key) for value in self._values if not is_null(value)}
        for value in self._page.record:
            key = self._vocabulary.keys.get(name := fold_key(value.key))
            if key and key.is_edge:
                self._succession(value, key)
            elif key and name not in stated and key not in self._filled_keys:
                status = _STATUS.search(value.text[:100])
                if status and len(status[0].split()) <= _MOST_STATUS_WORDS:
                    self._state(key.term, literal(nfc(status[0].strip())), value)
                self._successor_in(value)
            elif name in self._vocabulary.fallbacks and name not in stated:
                self._also(value, self._vocabulary.fallbacks[name][0])

    def _successor_in(self, status: Value) -> None:
        """A status may be an edge's key and its target, as in `superseded by ADR-0002`."""
        words = status.text.split()
        key = self._vocabulary.keys.get(fold_key("".join(words[:2]).rstrip(":")))
        if key and key.term == WG.supersededBy:
            self._succession(status, key)

    def _succession(self, value: Value, key: Key) -> None:
        for link in value.links:
            self._links.implied([link], key.term)
        if not value.links and (number := _RECORD_NUMBER.search(value.text)):
            self._links.numbered(number[0], key.term, value.line)

    def _state(self, predicate: Term, term: Term, value: Value) -> None:
        self._result.facts.state(self._links.iri, predicate, term, value.line)

    def _note(self, oddity: Oddity, value: Value, key: Key) -> None:
        self._links.note(Note(oddity, self._path, value.line, value.key, value.text.strip(), key.term))

    @cached_property
    def _filled_keys(self) -> set[Key | None]:
        return {self._vocabulary.keys.get(fold_key(each.key)) for each in self._values if not is_null(each)}

    @cached_property
    def _value_counts(self) -> Counter[str]:
        return Counter(each.key for each in self._values)

    @cached_property
    def _checksums(self) -> dict[int, Value]:
        return {v.item: v for v in self._values if v.subkey.lower() == _CHECKSUM_SUBKEY and not is_null(v)}

    def _fallback(self, name: str) -> Key | None:
        if name not in self._vocabulary.fallbacks:
            return None
        key, wanted = self._vocabulary.fallbacks[name]
        applies = any(self._site.identifier.is_a(kind, wanted) for kind, _ in self._identity.types)
        return key if applies and key not in self._filled_keys else None

    def _property(self, value: Value, key: Key) -> None:
        is_prose = key.term in (DCTERMS.title, DCTERMS.description)
        text = nfc(value.text.strip() + (value.cut_off if is_prose else ""))
        if key.term == DCTERMS.title:
            if text and text != self._identity.title:  # A page has one title.
                self._state(field_of(value), literal(text), value)
        elif key.datatype and key.reads == "value":
            self._typed_value(value, key)
        elif not self._is_absent(value):
            # Daily-note wikis write a date as a link to that day's page.
            is_linked_day = key.reads == "date" and value.only_links
            terms = _literals(
                key.reads, value.links[0].target.rpartition("/")[2] if is_linked_day else text, value.style
            )
            for term in terms:
                is_bad_date = key.reads == "date" and not datatype_of(term)
                self._state(key.term, literal(text) if is_bad_date else term, value)
                if is_bad_date:
                    self._note("bad-date", value, key)
            if key.term == WG.status and " " in text:
                self._successor_in(value)

    def _typed_value(self, value: Value, key: Key) -> None:
        if is_null(value):
            return
        is_linked = value.only_links and value.links[0].form == "wiki"  # As in `year: "[[1992]]"`.
        text = value.links[0].target.rpartition("/")[2] if is_linked else value.text.strip()
        term = literal_as(nfc(text), key.datatype)
        self._state(key.term, term or literal(nfc(value.text.strip())), value)
        if not term:
            self._note("bad-value", value, key)

    def _is_absent(self, value: Value) -> bool:
        """Tools write `aliases: null` for none. Among other items, `null` is a word."""
        return value.style == "plain" and value.text in _NULLS and self._value_counts[value.key] == 1

    def _edge_value(self, value: Value, key: Key) -> None:
        if self._edges(value, key):
            return
        if key.is_lenient:
            self._state(key.term, typed_literal(value), value)
        else:
            self._state(FIELD[snake(value.key)], literal(value.text.strip()), value)

    def _edges(self, value: Value, key: Key) -> bool:
        """State a value's edges. False if it says more than they do."""
        text = value.text.strip()
        if text.lower() in NO_EDGE or value.style == "comment":
            return is_null(value) or not key.is_lenient
        if key.reads == "cross-wiki" and self._cross_wiki(value, key):
            return True
        if value.links:
            for link in value.links:
                self._links.link(link, key.term, value.key)
            return value.only_links
        if is_url(text):
            words = re.split(r"[,;]?\s+", text)
            for url in filter(is_url, words):
                self._links.edge(key.term, url_iri(url), value.line)
            return all(map(is_url, words))
        return self._bare_value(value, key)

    def _bare_value(self, value: Value, key: Key) -> bool:
        """State the edges of a name, or of names between commas. False if they do not all resolve."""
        text, is_source = value.text.strip(), key.reads == "source"
        found = self._resolve_all([text], is_source) or self._resolve_all(_between_commas(text), is_source)
        for name, each in found.items():
            # No editor follows a bare source, so one that gives a page's title is as good as any.
            self._links.resolved(
                each, key.term, value.line, value.key, name, is_loose=each.loose and not is_source
            )
        sha = self._checksums.get(value.item) if is_source and value.subkey else None
        if sha:
            file = next(map(self._from_root, found.values()), None)
            self._result.checksums.setdefault(self._path, []).append(
                Checksum(self._path, sha.line, text, sha.text.strip(), file)
            )
        elif not found and is_source and self._is_lost(text):
            self._note("lost-source", value, key)
        elif not (found or is_source or key.is_lenient) and self._wants_a_page(text, key):
            self._note("unlinked", value, key)
        return bool(found)

    def _wants_a_page(self, text: str, key: Key) -> bool:
        """A page's own name, as in `concept: Owl`, only says what the page is about."""
        own_names = (name_of(self._path), self._identity.title) if key.term == WG.concept else ()
        is_own = fold_name(text) in map(fold_name, own_names)
        return not (is_own or _is_sentence(text)) and self._links.needs_page(text)

    def _is_lost(self, text: str) -> bool:
        """Whether the text is a file's path in a folder that is there, and so was committed."""
        top = _PATH.fullmatch(text)
        if any(is_document_name(word.rstrip(",;:")) for word in text.split()[:-1]):
            return False  # A file, and a remark on it.
        return top is not None and self._links.bare(top[1] + "/", files_first=True).kind != "missing"

    def _resolve_all(self, names: list[str], files_first: bool) -> dict[str, Resolution]:
        """Nothing, unless every name resolves."""
        found = {}
        for name in map(str.strip, names):
            found[name] = self._links.bare(name, files_first=files_first)
            if found[name].kind == "missing":
                return {}
        return found

    def _from_root(self, found: Resolution) -> str:
        return self._site.files.wiki_prefix + found.path if found.kind == "page" else found.path

    def _cross_wiki(self, value: Value, key: Key) -> bool:
        """State `other:Page`, if the config names that wiki."""
        text = value.links[0].target if len(value.links) == 1 and value.only_links else value.text.strip()
        wiki, _, name = (part.strip() for part in text.partition(":"))
        config = self._site.project.config
        if not name or is_url(text) or wiki not in (*config.wikis, config.primary_wiki):
            return False
        target, is_dead = self._site.cross_wiki(wiki, name.removeprefix("[[").removesuffix("]]"))
        if is_dead:
            self._links.resolved(Resolution("missing", text), key.term, value.line, value.key, text, target)
        else:
            self._links.edge(key.term, target, value.line)
        return True
