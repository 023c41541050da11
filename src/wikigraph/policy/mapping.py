"""The config's types, keys and sections, as the ontology and the shapes that a user could have written."""

import re
from collections.abc import Iterator
from pathlib import Path

from wikigraph.base import xsd
from wikigraph.base.errors import WikigraphError, did_you_mean
from wikigraph.base.rdf import (
    FIELD,
    OWL,
    PREFIXES,
    RDF,
    RDFS,
    SH,
    SKOS,
    TYPE,
    WG,
    XSD,
    Namespace,
    Term,
    Triple,
    literal,
    local_name,
)
from wikigraph.base.text import fold_key, nfc, snake
from wikigraph.base.turtle import Document, is_valid_iri
from wikigraph.policy.config import Config, setting_error
from wikigraph.policy.settings import KeySetting, SectionSetting, TypeSetting
from wikigraph.policy.vocabulary import Key, Vocabulary
from wikigraph.read.headings import plain_heading, section_name

_SECTION = Namespace("https://w3id.org/wikigraph/section#")
_PREFIX = r"[A-Za-z](?:[A-Za-z0-9_.-]*[A-Za-z0-9_-])?"


def add_mapping(ontology: Document, config: Config, file: Path) -> None:
    if config.prefixes or config.type_keys or config.types or config.keys or config.sections:
        _Mapping(ontology, config, file).add()


def add_required(shapes: Document, vocabulary: Vocabulary, config: Config, file: Path) -> None:
    """A shape for each type that has `keys` or `sections`."""
    for number, (name, setting) in enumerate(config.types.items()):
        for triple in _shape(vocabulary, name, setting, f"_:t{number}p"):
            shapes.add(triple, file)


def _shape(vocabulary: Vocabulary, name: str, setting: TypeSetting, blank: str) -> Iterator[Triple]:
    parts = []
    for key in setting.keys:
        known = vocabulary.keys.get(fold_key(key))
        if (
            known or fold_key(key) not in vocabulary.type_keys
        ):  # The page has a type, or no shape would apply.
            path = known.term if known else FIELD[snake(key)]
            parts.append({SH.path: path, SH.minCount: literal("1", XSD.integer)})
    for heading in map(plain_heading, setting.sections):
        wanted = literal(section_name(heading.lstrip("# ")))
        parts.append({SH.path: WG.section, SH.hasValue: wanted, SH.name: literal(heading)})
    shape = TYPE[f"{snake(name)}_shape"]
    if parts:
        yield shape, RDF.type, SH.NodeShape
        yield shape, SH.targetClass, vocabulary.types[fold_key(name)]
        yield shape, RDFS.label, literal(f"A page of the type {name} lacks a key or a section that it needs.")
    for order, part in enumerate(parts, 1):
        node = f"{blank}{order}"
        yield shape, SH.property, node
        yield node, SH.order, literal(str(order), XSD.integer)
        yield from ((node, predicate, value) for predicate, value in part.items())


class _Mapping:
    def __init__(self, ontology: Document, config: Config, file: Path) -> None:
        self._ontology, self._config, self._file = ontology, config, file
        self._before = Vocabulary(ontology)
        self._classes: dict[Term, str] = {}  # Each with the setting that gave it, as are the next two.
        self._properties: dict[Term, str] = {}
        self._spelled: dict[tuple[str, str], str] = {}
        self._keys = {name: key.term for name, key in self._before.keys.items()}
        self._readings: dict[Term, tuple[bool, Term]] = {}

    def add(self) -> None:
        config = self._config
        for prefix, iri in config.prefixes.items():
            self._prefix(prefix, iri)
        for name in config.type_keys:
            self._add(WG.Page, WG.typeKey, literal(self._name("type_keys", name)))
        for name, kind in config.types.items():
            self._type(name, kind)
        inverses = {fold_key(each.inverse) for each in config.keys.values() if each.inverse}
        for name, key in config.keys.items():
            self._key(name, key, is_edge=bool(key.inverse) or fold_key(name) in inverses)
        for name, key in config.keys.items():
            if key.inverse is not None:
                self._inverse(name, key.inverse)
        vocabulary = Vocabulary(self._ontology)
        for name, section in config.sections.items():
            self._section(name, section, vocabulary)

    def _add(self, subject: Term, predicate: Term, value: Term) -> None:
        self._ontology.add((subject, predicate, value), self._file)

    def _error(self, setting: str, message: str) -> WikigraphError:
        return setting_error(self._file, setting, message)

    def _name(self, setting: str, name: str) -> str:
        if not fold_key(name):
            raise self._error(setting, f"'{setting}' has an empty name. Write it as the pages do.")
        return nfc(name.strip())

    def _prefix(self, prefix: str, iri: str) -> None:
        place, taken = f"prefixes.{prefix}", PREFIXES | self._ontology.prefixes
        if not re.fullmatch(_PREFIX, prefix):
            raise self._error(place, f"'{prefix}' cannot be a prefix. Use letters and digits, with no colon.")
        if not is_valid_iri(iri):
            raise self._error(
                place, f"'{iri}' is not an absolute IRI. Write one such as https://schema.org/."
            )
        if iri[-1].isalnum():
            raise self._error(place, f"'{iri}' would run into the names after it. End it with / or #.")
        if prefix in PREFIXES and taken[prefix] != iri:
            raise self._error(place, f"'{prefix}' already stands for {taken[prefix]}. Choose another prefix.")
        self._ontology.prefixes[prefix] = iri

    def _iri(self, setting: str, given: str) -> Term:
        prefixes = self._ontology.prefixes | PREFIXES
        text = given.strip().removeprefix("<").removesuffix(">")
        prefix, colon, local = text.partition(":")
        if colon and prefix in prefixes:
            text = prefixes[prefix] + local
        elif colon and not local.startswith("//") and prefix not in ("urn", "tag"):
            hint = did_you_mean(prefix, prefixes)
            raise self._error(setting, f"there is no prefix '{prefix}'. Add it under [prefixes].{hint}")
        if not local or not is_valid_iri(text):
            raise self._error(setting, f"'{given}' is no IRI. Write prefix:name, or a whole IRI.")
        term = f"<{text}>"
        if term in WG and not self._ontology.objects(term, RDF.type):
            ours = {f"wg:{local_name(each)}" for each in self._before.spellings if each in WG}
            raise self._error(setting, f"there is no term '{given}'.{did_you_mean(given, ours)}")
        return term

    def _describe(self, table: str, name: str, setting: TypeSetting | KeySetting, term: Term) -> None:
        place = f"{table}.{name}"
        for spelling in (name, *setting.spellings):
            other = self._spelled.setdefault((table, fold_key(self._name(place, spelling))), place)
            if other != place:
                raise self._error(place, f"'{spelling}' is also a spelling of [{other}]. Keep it in one.")
            self._add(term, SKOS.notation, literal(self._name(place, spelling)))
        if setting.description:
            self._add(term, SKOS.definition, literal(setting.description))

    def _type(self, name: str, setting: TypeSetting) -> None:
        place, known = f"types.{name}", self._before.types.get(fold_key(name))
        named = None if setting.iri is None else self._iri(f"{place}.iri", setting.iri)
        if named and self._before.is_property(named):
            raise self._error(f"{place}.iri", f"'{setting.iri}' is a property. A type needs a class.")
        term = known or named or TYPE[snake(name)]
        for each in filter(None, (term, named)):
            self._add(each, RDF.type, OWL.Class)
            self._classes[each] = place
        if named and named != term:  # The rules and shapes of the type that was there go on working.
            self._add(term, RDFS.subClassOf, named)
        self._describe("types", name, setting, term)
        for part, names in (("keys", setting.keys), ("sections", setting.sections)):
            for each in names:
                self._name(f"{place}.{part}", each)

    def _key(self, name: str, setting: KeySetting, *, is_edge: bool) -> None:
        place, known = f"keys.{name}", self._before.keys.get(fold_key(name))
        links, datatype = setting.link or is_edge, self._datatype(place, setting.datatype)
        if links and datatype:
            raise self._error(f"{place}.datatype", f"`{name}` holds links, which have no datatype. Drop one.")
        named = None if setting.iri is None else self._iri(f"{place}.iri", setting.iri)
        if named and (named in self._classes or self._before.is_class(named)):
            raise self._error(f"{place}.iri", f"'{setting.iri}' is a class. A key needs a property.")
        if known and _can_read(known, links, datatype):
            term = known.term
            if named and named != term:
                self._add(term, RDFS.subPropertyOf, named)
        else:
            term = named or FIELD[snake(name)]
            self._declare(place, term, links, datatype, is_edge=is_edge)
        self._describe("keys", name, setting, term)
        self._keys |= dict.fromkeys(map(fold_key, (name, *setting.spellings)), term)

    def _declare(self, place: str, term: Term, links: bool, datatype: Term, *, is_edge: bool) -> None:
        before = self._before
        first = self._properties.setdefault(term, f"[{place}]")
        if term in before.spellings:
            if not _can_read(before.key_of(term), links, datatype):
                clash = f"`{before.spelling(term)}` has that IRI, and takes other values. Choose another IRI."
                raise self._error(f"{place}.iri", clash)
        elif self._readings.setdefault(term, (links, datatype)) != (links, datatype):
            raise self._error(
                f"{place}.iri", f"{first} has that IRI, and takes other values. Make them agree."
            )
        elif datatype:
            self._add(term, RDF.type, OWL.DatatypeProperty)
            self._add(term, RDFS.range, datatype)
        elif is_edge:
            self._add(term, RDF.type, OWL.ObjectProperty)
        else:
            # It may hold both links and text, as schema.org's properties do and OWL's do not.
            self._add(term, RDF.type, RDF.Property)
            published = before.key_of(term)
            if links or published.is_edge:
                self._add(term, WG.takes, literal("links"))
            elif not published.datatype:
                self._add(term, WG.takes, literal("anything"))

    def _datatype(self, place: str, given: str | None) -> Term:
        if given is None:
            return ""
        name = given.strip().removeprefix("xsd:").removeprefix(PREFIXES["xsd"])
        if name not in xsd.EXAMPLES:
            hint = did_you_mean(name, xsd.EXAMPLES).replace("'", "'xsd:", 1)
            usual = " The usual ones are xsd:string, integer, decimal, boolean, date, dateTime and gYear."
            raise self._error(f"{place}.datatype", f"there is no datatype '{given}'.{hint or usual}")
        return XSD[name]

    def _inverse(self, name: str, given: str) -> None:
        place, term = f"keys.{name}.inverse", self._keys[fold_key(name)]
        other = (
            self._iri(place, given) if ":" in given else self._keys.get(fold_key(self._name(place, given)))
        )
        if other is None:
            other = self._keys[fold_key(given)] = FIELD[snake(given)]
            self._add(other, SKOS.notation, literal(self._name(place, given)))
        elif other in self._before.spellings and not self._before.key_of(other).is_edge:
            raise self._error(place, f"'{given}' holds no links, so it is no inverse. Choose another name.")
        self._add(other, RDF.type, OWL.ObjectProperty)
        self._add(term, *((RDF.type, OWL.SymmetricProperty) if other == term else (OWL.inverseOf, other)))

    def _section(self, name: str, setting: SectionSetting, vocabulary: Vocabulary) -> None:
        place = f"sections.{name}"
        first, *others = (
            plain_heading(self._name(place, each).lstrip("# ")) for each in (name, *setting.spellings)
        )
        node = _SECTION[snake(first)]
        self._add(node, RDF.type, WG.SectionName)
        self._add(node, SKOS.prefLabel, literal(first))
        for other in others:
            self._add(node, SKOS.hiddenLabel, literal(other))
        if setting.edge is None:
            return
        edges = {key.term for key in vocabulary.keys.values() if key.holds_links}
        known = vocabulary.keys.get(fold_key(setting.edge))
        edge = self._iri(f"{place}.edge", setting.edge) if ":" in setting.edge else known and known.term
        if edge is None or edge not in edges:
            hint = did_you_mean(setting.edge, map(vocabulary.spelling, edges))
            raise self._error(
                f"{place}.edge",
                f"there is no edge '{setting.edge}'.{hint} Declare your own in [keys], with `link = true`.",
            )
        self._add(node, WG.edge, edge)


def _can_read(key: Key, links: bool, datatype: Term) -> bool:
    if links:
        return key.is_edge
    by_reading = {"date": XSD.date, "text": XSD.string, "tag": XSD.string}
    return not datatype or datatype == (key.datatype or by_reading.get(key.reads))
