"""The facts that one page's frontmatter states."""

import re
from collections import Counter
from functools import cached_property, lru_cache

from wikigraph.base.rdf import DCTERMS, FIELD, Term, datatype_of, literal
from wikigraph.base.text import fold_key, nfc, snake
from wikigraph.graph.identity import TYPE_KEY, is_null
from wikigraph.graph.iris import url_iri
from wikigraph.graph.link_facts import LinkFacts
from wikigraph.graph.literals import date_literal, tags_in, typed_literal
from wikigraph.graph.resolve import Resolution
from wikigraph.graph.site import Site
from wikigraph.graph.statements import Checksum, Note, Oddity, Statements
from wikigraph.policy.vocabulary import Key, Reads
from wikigraph.read.dates import parse_date
from wikigraph.read.links import is_url
from wikigraph.read.page import Style, Value

NO_EDGE = {"", "null", "none", "n/a", "~"}
_NULLS = ("null", "Null", "NULL", "~")
_TARGET_SUBKEYS = ("path", "url")
_CHECKSUM_SUBKEY = "sha"


def field_of(value: Value) -> Term:
    return FIELD[snake(f"{value.key}.{value.subkey}" if value.subkey else value.key)]


def _is_sentence(text: str) -> bool:
    words = len(text.split())
    return words > 6 or (words > 2 and text[-1] in ".!?") or any(mark in text for mark in "。！？，")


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

    def __init__(self, site: Site, result: Statements, links: LinkFacts, values: tuple[Value, ...]) -> None:
        self._site, self._vocabulary, self._result = site, site.project.vocabulary, result
        self._links, self._values = links, values
        self._path, self._identity = links.path, result.identities[links.path]

    def state(self) -> None:
        for value in self._values:
            name = fold_key(value.key)
            key = self._vocabulary.keys.get(name) or self._fallback(name)
            if key and key.is_edge and (not value.subkey or value.subkey.lower() in _TARGET_SUBKEYS):
                self._edge_value(value, key)
                continue
            for link in value.links:
                self._links.link(link, field_of(value), value.key)
            if key and not value.subkey:
                self._property(value, key)
            elif not is_null(value) and not value.only_links and (name != TYPE_KEY or value.subkey):
                as_text = field_of(value) in self._vocabulary.text_fields
                self._state(field_of(value), literal(value.text) if as_text else typed_literal(value), value)

    def _state(self, predicate: Term, term: Term, value: Value) -> None:
        self._result.facts.state(self._links.iri, predicate, term, value.line)

    def _note(self, oddity: Oddity, value: Value, key: Key) -> None:
        self._result.notes.append(
            Note(oddity, self._path, value.line, value.key, value.text.strip(), key.term)
        )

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

    def _is_absent(self, value: Value) -> bool:
        """Tools write `aliases: null` for none. Among other items, `null` is a word."""
        return value.style == "plain" and value.text in _NULLS and self._value_counts[value.key] == 1

    def _edge_value(self, value: Value, key: Key) -> None:
        text = value.text.strip()
        if text.lower() in NO_EDGE or value.style == "comment":
            return
        if key.reads == "cross-wiki" and self._cross_wiki(value, key):
            return
        if value.links:
            for link in value.links:
                self._links.link(link, key.term, value.key)
            is_whole = value.only_links
        elif is_url(text):
            words = re.split(r"[,;]?\s+", text)
            for url in filter(is_url, words):
                self._links.edge(key.term, url_iri(url), value.line)
            is_whole = all(map(is_url, words))
        else:
            is_whole = self._bare_value(value, key)
        if not is_whole:
            self._state(FIELD[snake(value.key)], literal(text), value)

    def _bare_value(self, value: Value, key: Key) -> bool:
        """State the edges of a name, or of names between commas. False if they do not all resolve."""
        text, is_source = value.text.strip(), key.reads == "source"
        found = self._resolve_all([text], is_source) or self._resolve_all(text.split(","), is_source)
        for name, each in found.items():
            self._links.resolved(each, key.term, value.line, value.key, name)
        if not found and not is_source and not _is_sentence(text):
            self._note("unlinked", value, key)
        if is_source and value.subkey and (sha := self._checksums.get(value.item)):
            file = next(map(self._from_root, found.values()), None)
            self._result.checksums.append(Checksum(self._path, sha.line, text, sha.text.strip(), file))
        return bool(found)

    def _resolve_all(self, names: list[str], files_first: bool) -> dict[str, Resolution]:
        """Nothing, unless every name resolves."""
        found = {}
        for name in map(str.strip, names):
            found[name] = self._site.resolver.bare(name, self._path, files_first=files_first)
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
