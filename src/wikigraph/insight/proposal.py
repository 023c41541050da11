"""`schema infer`: the config for the types, keys and sections in use that the policy does not have yet."""

import json
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from wikigraph.base.rdf import DCTERMS, FIELD, PRIVATE, TYPE, WG, XSD, Term, datatype_of, local_name
from wikigraph.base.text import counted, fold_key, printable, shorten, snake
from wikigraph.graph.identity import is_null
from wikigraph.graph.literals import typed_literal
from wikigraph.graph.site import Site
from wikigraph.graph.stating.sections import links_by_section
from wikigraph.insight.usage import KeyUse, Usage, commonest
from wikigraph.policy.vocabulary import without_subtitle
from wikigraph.read.dates import parse_date
from wikigraph.read.discover import folder_of, name_of
from wikigraph.read.headings import plain_heading, section_name
from wikigraph.read.page import Heading, Link, Page, Value

_FEWEST_FOR_A_RULE = 3  # Pages, before what they all have looks like more than chance.
_RARE = 0.005  # Of the pages.
_MOST_NAMED = 30
_MOST_UNKNOWN_SECTIONS = 10
_HEAD = """\
# For .wiki/config.toml, from {pages}. Keep what you mean, and drop the rest.
# To speak another vocabulary, add its prefix under [prefixes] and an `iri` to each table.
"""


def proposed_config(site: Site) -> str:
    return _Proposal(site).text()


class _Section(NamedTuple):
    path: str
    heading: Heading
    links: list[Link]


class _Proposal:
    def __init__(self, site: Site) -> None:
        self._site, self._config, self._vocabulary = site, site.project.config, site.project.vocabulary
        self._usage = Usage(site)
        self._edge_for = cache(self._hinted_edge)
        self._fewest = _RARE * len(self._usage.pages)
        self._new_type_keys = self._find_type_keys()
        self._type_keys = {*self._vocabulary.type_keys, *(fold_key(use.name) for use in self._new_type_keys)}
        self._new_keys = {fold_key(use.name): use for use in self._usage.keys if self._is_new(use)}

    def text(self) -> str:
        parts = [*self._type_keys_setting(), *self._types(), *self._keys(), *self._sections()]
        head = _HEAD.format(pages=counted(len(self._usage.pages), "content page"))
        if not self._site.project.config_file.exists():
            head += (
                "# A config makes `check` stricter. Start it with `wikigraph init`, which fits the rules.\n"
            )
        return "\n".join([head, *(part + "\n" for part in parts or ["# There is nothing to add."])])

    def _find_type_keys(self) -> list[KeyUse]:
        """A key with a name such as `categories`, if it types a fair part of the pages that have no type."""
        if self._config.type_keys:
            return []
        hints = set(map(fold_key, self._vocabulary.texts(WG.typeKey, PRIVATE.typeKeyHint)))
        untyped = {path for path, each in self._usage.identities.items() if not each.types}
        return [
            use
            for use in self._usage.keys
            if fold_key(use.name) in hints - self._vocabulary.type_keys.keys()
            and use.filled
            and 10 * len(untyped.intersection(use.pages)) > len(self._usage.pages)
        ]

    def _type_keys_setting(self) -> Iterator[str]:
        if uses := self._new_type_keys:
            names = [*self._vocabulary.type_keys.values(), *(use.name for use in uses)]
            counts = ", ".join(f"{use.name} is on {counted(len(use.pages), 'page')}" for use in uses)
            yield f"type_keys = {_array(names)}  # {printable(counts)}. This line goes above every [table]."

    def _types(self) -> Iterator[str]:
        pages: dict[str, dict[str, Page]] = {}
        names: dict[str, list[str]] = {}
        for path, page in self._usage.pages.items():
            for value in page.values:
                if fold_key(value.key) in self._type_keys and not value.subkey and not is_null(value):
                    for name in filter(fold_key, _type_names(value)):
                        pages.setdefault(fold_key(name), {})[path] = page
                        names.setdefault(fold_key(name), []).append(name)
        known, rare = [], []
        for folded in sorted(pages, key=lambda each: (-len(pages[each]), each)):
            name, count = commonest(names[folded]), len(pages[folded])
            if folded in self._vocabulary.types or TYPE[snake(name)] in self._site.identifier.weak_types:
                known.append((name, count))
            elif count < self._fewest or not _is_name(name):
                rare.append((name, count))
            else:
                head = f"[types.{_key(name)}]  # {counted(count, 'page')}"
                yield "\n".join([head, *self._requirements(pages[folded])])
        yield from _remarks("Types", known, rare)

    def _requirements(self, pages: dict[str, Page]) -> Iterator[str]:
        """Only what every page has, so that the new shape finds no fault today."""
        if len(pages) < _FEWEST_FOR_A_RULE:
            return
        keys = [
            {fold_key(each.key): each.key for each in page.values if self._is_sure(each)}
            for page in pages.values()
        ]
        sections = [
            {each.name: each.text for each in page.headings if self._is_plain(each)}
            for page in pages.values()
        ]
        for setting, found in (("keys", keys), ("sections", sections)):
            shared = [text for name, text in found[0].items() if all(name in each for each in found)]
            if shared := [text for text in shared if _is_name(text)]:
                yield f"{setting} = {_array(shared)}  # All have these. Each would be required."

    def _is_plain(self, heading: Heading) -> bool:
        return (
            heading.filled and heading.level > 1 and section_name(plain_heading(heading.text)) == heading.name
        )

    def _is_sure(self, value: Value) -> bool:
        """Whether the value gives a fact that a shape could ask for. Prose under an edge does not."""
        name = fold_key(value.key)
        if value.subkey or is_null(value) or name in self._type_keys:
            return False
        if key := self._vocabulary.keys.get(name):
            return key.term not in self._vocabulary.edges and key.term != DCTERMS.title
        return name in self._new_keys and len(self._new_keys[name].pages) >= self._fewest

    def _is_new(self, use: KeyUse) -> bool:
        name, vocabulary = fold_key(use.name), self._vocabulary
        if FIELD[snake(use.name)] in vocabulary.also:  # It has a meaning already.
            return False
        if name in vocabulary.fallbacks:  # Declaring it would take it from the pages on which it stands in.
            wanted = vocabulary.fallbacks[name][1]
            if any(self._site.identifier.is_a(kind, wanted) for kind in self._usage.types):
                return False
        return name not in vocabulary.keys and name not in self._type_keys and _is_name(use.name)

    def _keys(self) -> Iterator[str]:
        known, rare = [], []
        for use in self._usage.keys:
            if fold_key(use.name) in self._vocabulary.keys:
                known.append((use.name, len(use.pages)))
            elif fold_key(use.name) not in self._new_keys or use.looks["maps"]:
                continue
            elif len(use.pages) < self._fewest:
                rare.append((use.name, len(use.pages)))
            else:
                looks = ", ".join(f"{look} {count:,}" for look, count in use.looks.most_common()) or "empty"
                lines = [f"[keys.{_key(use.name)}]  # {counted(len(use.pages), 'page')}: {looks}"]
                if use.is_mostly_links:
                    lines.append("link = true")
                elif datatype := self._datatype(use):
                    lines.append(f'datatype = "xsd:{local_name(datatype)}"')
                yield "\n".join(lines)
        yield from _remarks("Keys", known, rare)

    def _datatype(self, use: KeyUse) -> Term | None:
        """One that every value fits."""
        found = {datatype_of(typed_literal(value)) for value in use.filled}
        texts = [value.text.strip() for value in use.filled]
        if not found or FIELD[snake(use.name)] in self._vocabulary.text_fields:
            return None
        if "year" in snake(use.name).split("_") and all(re.fullmatch("[0-9]{4}", each) for each in texts):
            return XSD.gYear
        if "" in found:
            is_day = [len(re.findall("[0-9]", each)) <= 8 and parse_date(each) for each in texts]
            return XSD.date if all(is_day) and not any(map(str.isdecimal, texts)) else None
        if found == {XSD.integer, XSD.decimal}:
            return XSD.decimal
        return found.pop() if len(found) == 1 else None

    def _sections(self) -> Iterator[str]:
        """An edge is proposed where the heading gives it away. Other lists of links are only shown."""
        found: dict[str, list[_Section]] = {}
        for path, page in self._usage.pages.items():
            for heading, inside in links_by_section(page):
                links = [link for link in inside if link.target[:1] != "#"]
                if links and heading.level > 1 and _is_name(heading.text):
                    found.setdefault(self._stem(heading.name), []).append(_Section(path, heading, links))
        pages = {name: len({each.path for each in sections}) for name, sections in found.items()}
        declared = {*map(section_name, self._config.sections), *self._vocabulary.section_edges}
        unknown = []
        for name in sorted(found, key=lambda each: (-pages[each], each)):
            if pages[name] < self._fewest or declared.intersection(self._vocabulary.section_names(name, 2)):
                continue
            sections = found[name]
            links_in_all = counted(sum(len(each.links) for each in sections), "link")
            text = commonest(each.heading.text for each in sections)
            text = cased[0] if (cased := re.search(re.escape(name), text, re.IGNORECASE)) else text
            head = f"[sections.{_key(text)}]  # {links_in_all} on {counted(pages[name], 'page')}"
            if edge := self._edge_for(name):
                yield f"{head}\nedge = {_string(edge)}"
            elif pages[name] > 1 and 2 * sum(map(self._lists_pages, sections)) > len(sections):
                unknown.append(f'# {head}\n# edge = ""  # Say what these links mean.')
        yield from unknown[:_MOST_UNKNOWN_SECTIONS]

    def _stem(self, name: str) -> str:
        """One table does for "Sources (3)" and "Sources (12)"."""
        start = without_subtitle(name)
        return start if self._edge_for(start) else name

    def _lists_pages(self, section: _Section) -> bool:
        """Whether, up to its last link, every other line has a link to a page."""
        resolve, folder = self._site.resolver.link, folder_of(section.path)
        links = (link for link in section.links if link.form != "url")
        lines = {link.line for link in links if resolve(link.target, folder).kind == "page"}
        return 2 * len(lines) >= section.links[-1].line - section.heading.line

    def _hinted_edge(self, name: str) -> str | None:
        vocabulary = self._vocabulary
        if (key := vocabulary.keys.get(fold_key(name))) and key.is_edge:
            return vocabulary.spelling(key.term)
        for edge in sorted(vocabulary.edges):
            if any(fnmatchcase(name, hint) for hint in vocabulary.texts(edge, PRIVATE.headingHint)):
                return vocabulary.spelling(edge)
        return None


def _type_names(value: Value) -> list[str]:
    if value.only_links:
        return [name_of(link.target.partition("#")[0]) for link in value.links]
    return [value.text.strip()]


def _remarks(noun: str, known: list[tuple[str, int]], rare: list[tuple[str, int]]) -> Iterator[str]:
    for why, found in (("that are declared already", known), ("left out as rare", rare)):
        names = ", ".join(f"{shorten(name, 40)} {count:,}" for name, count in found[:_MOST_NAMED])
        if found:
            yield printable(f"# {noun} {why}: {names}{', …' * (len(found) > _MOST_NAMED)}")


def _is_name(text: str) -> bool:
    return text.isprintable() and len(text) <= 80 and any(map(str.isalnum, text)) and "{{" not in text


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _key(name: str) -> str:
    return name if re.fullmatch("[A-Za-z0-9_-]+", name) else _string(name)


def _array(names: list[str]) -> str:
    return f"[{', '.join(map(_string, names))}]"
