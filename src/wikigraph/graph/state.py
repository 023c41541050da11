"""The facts that pages state, each with its line."""

import re

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import DCTERMS, FIELD, RDF, RDFS, WG, Term, literal
from wikigraph.base.text import fold_key, nfc, snake
from wikigraph.graph.facts import Facts
from wikigraph.graph.identity import TYPE_KEY, Identity, is_null
from wikigraph.graph.iris import file_iri, missing_iri, url_iri
from wikigraph.graph.literals import date_literal, tags_in, typed_literal
from wikigraph.graph.names import folder_of
from wikigraph.graph.resolve import Resolution
from wikigraph.graph.site import Site
from wikigraph.graph.statements import Checksum, Note, Oddity, Statements
from wikigraph.policy.vocabulary import ROLES, Key
from wikigraph.read.dates import parse_date
from wikigraph.read.links import is_url
from wikigraph.read.page import Link, Page, Value

NO_EDGE = {"", "null", "none", "n/a", "~"}
_TARGET_SUBKEYS = ("path", "url")
_CHECKSUM_SUBKEY = "sha"
_SENTENCE = lazy_pattern(r"\S+(?:\s+\S+){2}.*[.!?]\Z|\S+(?:\s+\S+){6}|.*[。！？，]", re.DOTALL)


def state_facts(site: Site, pages: dict[str, Page]) -> Statements:
    stater = _Stater(site)
    for path, page in pages.items():
        stater.page(path, page)
    return stater.result


class _Stater:
    def __init__(self, site: Site) -> None:
        self.site, self.base = site, site.project.base
        self.vocabulary = site.project.vocabulary
        self.result = Statements(Facts())
        self.state = self.result.facts.state
        self.path = self.folder = self.iri = ""
        self._labelled: set[Term] = set()
        self._sections: dict[str, list[Term]] = {}
        # The pages behind untroubled links, by folder and target. Most links take this short cut.
        self._plain: dict[str, dict[str, Term]] = {}

    def page(self, path: str, page: Page) -> None:
        iri = self.iri = self.site.iris[path]
        self.path, self.folder = path, folder_of(path)
        identity = self.result.identities[path] = self.site.identify(path, page)
        state, stated = self.state, self.result.facts.stated
        state(iri, RDF.type, WG.Page)
        state(iri, RDF.type, identity.role)
        state(iri, WG.path, literal(path))
        title = literal(identity.title)
        state(iri, DCTERMS.title, title, identity.title_line)
        state(iri, RDFS.label, title, identity.title_line)
        for kind, value in identity.types:
            if kind not in ROLES:
                state(iri, RDF.type, kind, value.line)
            elif fold_key(value.key) == TYPE_KEY:  # A page has one role, so the word is kept apart.
                self._field(value, literal(value.text))
        for value in page.values:
            self._value(value, page, identity)
        mentions, links_to = stated[WG.mentions], stated[WG.linksTo]
        plain = self._plain.setdefault(self.folder, {})
        for link in page.links:
            if not link.key and (target := plain.get(link.target)):
                pair = (iri, target)
                if pair not in mentions:
                    mentions[pair] = link.line
                    links_to.setdefault(pair, link.line)
            else:
                self._body_link(link)
        for heading in page.headings:
            for name in self._section_names(heading.name) if heading.filled else ():
                state(iri, WG.section, name, heading.line)
        for mark in page.marks:
            if mark.kind == "tag":
                state(iri, WG.tag, literal(nfc(mark.text)), mark.line)

    def _section_names(self, name: str) -> list[Term]:
        if name not in self._sections:
            names = [name, *self.vocabulary.section_synonyms.get(name, ())]
            self._sections[name] = [literal(each) for each in names if each]
        return self._sections[name]

    def _body_link(self, link: Link) -> None:
        self._link(link, WG.mentions, "")
        if link.key:
            key = self.vocabulary.keys.get(fold_key(link.key))
            self._link(link, key.term if key and key.is_edge else FIELD[snake(link.key)], link.key)

    def _link(self, link: Link, predicate: Term, key: str) -> None:
        plain = self._plain.setdefault(self.folder, {})
        if link.form == "url":
            self._edge(predicate, url_iri(link.target), link.line)
        elif target := plain.get(link.target):
            self._edge(predicate, target, link.line)
        else:
            found = self.site.resolver.link(link.target, self.folder)
            if found.kind == "missing" and link.target[0] in "#^":
                here = Resolution("page", self.path, link.target.removeprefix("#"))
                self._note("anchored", link.line, key, link.target, predicate, self.iri, here)
            elif found.kind == "missing" and self.site.project.is_on_github and self._is_target(link.label):
                # GitHub's wikis put the text first: [[text|Page]].
                self._link(
                    Link(link.label, link.line, "url" if is_url(link.label) else "wiki"), predicate, key
                )
            else:
                target = self._resolved(found, predicate, link.line, key, link.target)
                if found.kind == "page" and not (found.loose or found.tied or found.anchor):
                    plain[link.target] = target

    def _is_target(self, text: str) -> bool:
        return is_url(text) or self.site.resolver.link(text, self.folder).kind != "missing"

    def _resolved(self, found: Resolution, predicate: Term, line: int, key: str, written: str) -> Term:
        oddities: list[Oddity] = []
        if found.kind == "page":
            target = self.site.iris[found.path]
            flags: dict[Oddity, object] = {
                "loose": found.loose,
                "ambiguous": found.tied,
                "anchored": found.anchor,
            }
            oddities += [oddity for oddity, holds in flags.items() if holds]
        elif found.kind == "file":
            target = file_iri(self.base, found.path)
            self.state(target, RDF.type, WG.File)
            self.state(target, WG.filePath, literal(found.path))
        else:
            target = missing_iri(self.base, found.path)
            self._missing(target, found.path)
            oddities.append("dead")
        self._edge(predicate, target, line)
        for oddity in oddities:
            self._note(oddity, line, key, written, predicate, target, found)
        return target

    def _missing(self, target: Term, name: str) -> None:
        if target not in self._labelled:
            self._labelled.add(target)
            self.state(target, RDF.type, WG.MissingPage)
            self.state(target, RDFS.label, literal(name))

    def _edge(self, predicate: Term, target: Term, line: int) -> None:
        self.state(self.iri, predicate, target, line)
        self.state(self.iri, WG.linksTo, target, line)

    def _note(
        self,
        oddity: Oddity,
        line: int,
        key: str,
        written: str,
        predicate: Term,
        target: Term = "",
        found: Resolution | None = None,
    ) -> None:
        self.result.notes.append(Note(oddity, self.path, line, key, written, predicate, target, found))

    def _field_of(self, value: Value) -> Term:
        return FIELD[snake(f"{value.key}.{value.subkey}" if value.subkey else value.key)]

    def _field(self, value: Value, term: Term) -> None:
        self.state(self.iri, self._field_of(value), term, value.line)

    def _value(self, value: Value, page: Page, identity: Identity) -> None:
        name = fold_key(value.key)
        key = self.vocabulary.keys.get(name) or self._fallback(name, page, identity)
        if key and key.is_edge and (not value.subkey or value.subkey.lower() in _TARGET_SUBKEYS):
            self._edge_value(value, key, page)
            return
        for link in value.links:
            self._link(link, self._field_of(value), value.key)
        if key and not value.subkey:
            self._property(value, key, identity)
        elif not is_null(value) and not value.only_links and (name != TYPE_KEY or value.subkey):
            as_text = self._field_of(value) in self.vocabulary.text_fields
            self._field(value, literal(value.text) if as_text else typed_literal(value))

    def _fallback(self, name: str, page: Page, identity: Identity) -> Key | None:
        if name not in self.vocabulary.fallbacks:
            return None
        key, wanted = self.vocabulary.fallbacks[name]
        has_own = any(
            self.vocabulary.keys.get(fold_key(v.key)) == key and not is_null(v) for v in page.values
        )
        applies = any(self.site.identifier.is_a(kind, wanted) for kind, _ in identity.types)
        return key if applies and not has_own else None

    def _property(self, value: Value, key: Key, identity: Identity) -> None:
        text = nfc(value.text.strip())
        if key.reads == "tag":
            terms = [literal(nfc(tag)) for tag in tags_in(value)]
        elif key.term == DCTERMS.title:
            terms = []
            if text and text != identity.title:  # A page has one title.
                self._field(value, literal(text))
        elif key.reads == "text":
            terms = [literal(text)] if text and value.style != "comment" else []
        elif is_null(value):
            terms = []
        elif key.reads == "date":  # Daily-note wikis write a date as a link to that day's page.
            day = parse_date(value.links[0].target.rpartition("/")[2] if value.only_links else text)
            terms = [date_literal(day) if day else literal(text)]
            if not day:
                self._note("bad-date", value.line, value.key, text, key.term)
        else:
            terms = [typed_literal(value)]
        for term in terms:
            self.state(self.iri, key.term, term, value.line)

    def _edge_value(self, value: Value, key: Key, page: Page) -> None:
        text = value.text.strip()
        if text.lower() in NO_EDGE or value.style == "comment":
            return
        if key.reads == "cross-wiki" and self._cross_wiki(value, key):
            return
        if value.links:
            for link in value.links:
                self._link(link, key.term, value.key)
            is_whole = value.only_links
        elif is_url(text):
            self._edge(key.term, url_iri(text.split()[0]), value.line)
            is_whole = len(text.split()) == 1
        else:
            is_whole = self._bare_value(value, key, page)
        if not is_whole:
            self.state(self.iri, FIELD[snake(value.key)], literal(text), value.line)

    def _bare_value(self, value: Value, key: Key, page: Page) -> bool:
        """State the edges of a name, or of names between commas. False if they do not all resolve."""
        text, is_source = value.text.strip(), key.reads == "source"
        for names in ([text], [part.strip() for part in text.split(",")]):
            found = [self.site.resolver.bare(name, self.path, files_first=is_source) for name in names]
            if is_whole := all(each.kind != "missing" for each in found):
                for name, each in zip(names, found, strict=True):
                    self._resolved(each, key.term, value.line, value.key, name)
                break
        else:
            if not is_source and not _SENTENCE.match(text):
                self._note("unlinked", value.line, value.key, text, key.term)
        if value.subkey and is_source:
            self._checksum(value, page, found[0] if is_whole else None)
        return is_whole

    def _checksum(self, value: Value, page: Page, found: Resolution | None) -> None:
        prefix = self.site.files.wiki_prefix if found and found.kind == "page" else ""
        for other in page.values:
            if other.item == value.item and other.subkey.lower() == _CHECKSUM_SUBKEY and not is_null(other):
                file = prefix + found.path if found else None
                self.result.checksums.append(
                    Checksum(self.path, other.line, value.text, other.text.strip(), file)
                )

    def _cross_wiki(self, value: Value, key: Key) -> bool:
        """State `other:Page`, if the config names that wiki."""
        text = value.links[0].target if len(value.links) == 1 and value.only_links else value.text.strip()
        wiki, _, name = (part.strip() for part in text.partition(":"))
        config = self.site.project.config
        if not name or is_url(text) or wiki not in (*config.wikis, config.primary_wiki):
            return False
        target, is_dead = self.site.cross_wiki(wiki, name.removeprefix("[[").removesuffix("]]"))
        self._edge(key.term, target, value.line)
        if is_dead:
            self._missing(target, text)
            self._note("dead", value.line, value.key, text, key.term, target, Resolution("missing", text))
        return True
