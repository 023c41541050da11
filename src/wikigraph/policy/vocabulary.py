"""What the ontology tells the reader: which keys and types exist, and what names give a page its role."""

import re
from fnmatch import translate
from typing import Literal, cast

import msgspec

from wikigraph.base import xsd
from wikigraph.base.errors import error_in
from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import (
    FIELD,
    OWL,
    PRIVATE,
    RDF,
    RDFS,
    SKOS,
    WG,
    XSD,
    Term,
    is_iri,
    literal,
    local_name,
    text_of,
)
from wikigraph.base.text import fold_key, snake
from wikigraph.base.turtle import Document
from wikigraph.read.headings import section_name

# edge: links or names. source: an edge that prefers files and may hold prose. value: typed by its look.
# links: an edge that may hold text and that no rule on edges watches. anything: as under an unknown key.
Reads = Literal["edge", "source", "cross-wiki", "links", "anything", "text", "tag", "date", "value"]
_EDGE_TYPES = {
    OWL.ObjectProperty,
    OWL.SymmetricProperty,
    OWL.AsymmetricProperty,
    OWL.TransitiveProperty,
    OWL.IrreflexiveProperty,
    OWL.InverseFunctionalProperty,
}
_VALUE_TYPES = {OWL.DatatypeProperty, OWL.AnnotationProperty, OWL.FunctionalProperty, RDF.Property}
_CLASS_TYPES = {OWL.Class, RDFS.Class}
_RANGES: dict[Term | None, Reads] = {XSD.date: "date", XSD.string: "text"}
_TAKES: dict[Term | None, Reads] = {'"links"': "links", '"anything"': "anything"}
_DATATYPES = {XSD[name] for name in xsd.EXAMPLES}
_SUBTITLE = lazy_pattern(r"[:：(（—–]| - ")
ROLES = (WG.Index, WG.Log, WG.Meta)


def without_subtitle(heading: str) -> str:
    return _SUBTITLE.split(heading, 1)[0].strip()


class Key(msgspec.Struct, frozen=True):
    term: Term
    reads: Reads
    datatype: Term = ""

    @property
    def is_edge(self) -> bool:
        return self.reads in ("edge", "source", "cross-wiki", "links")

    @property
    def holds_links(self) -> bool:
        return self.is_edge or self.is_lenient

    @property
    def is_lenient(self) -> bool:
        return self.reads in ("links", "anything")


class Vocabulary:
    def __init__(self, ontology: Document) -> None:
        self._ontology = ontology
        self.keys: dict[str, Key] = {}  # By `fold_key` of each spelling, as are `types`.
        self.types: dict[str, Term] = {}
        self.spellings: dict[Term, list[str]] = {}  # The first is the one that wikigraph writes.
        self.inverses: dict[Term, Term] = {p: p for p in ontology.subjects(RDF.type, OWL.SymmetricProperty)}
        for one, other in ontology.pairs(OWL.inverseOf):
            if is_iri(one) and is_iri(other):
                self.inverses.setdefault(one, other)
                self.inverses.setdefault(other, one)
        for term, notation in ontology.pairs(SKOS.notation):
            self._learn(term, text_of(notation))
        for term, inverse in self.inverses.items():  # Authors may write either direction of an edge.
            unspelled = term in self.spellings and inverse not in self.spellings
            if unspelled and fold_key(local_name(inverse)) not in self.keys:
                self._learn(inverse, snake(local_name(inverse)))
        self.edges = {key.term for key in self.keys.values() if key.is_edge and not key.is_lenient}
        self.type_keys = {fold_key(key): key for key in self.texts(WG.Page, WG.typeKey) or ["type"]}
        self.section_edges: dict[str, list[Term]] = {}
        for section, edge in ontology.pairs(WG.edge):
            for name in self.texts(section, SKOS.prefLabel) if is_iri(edge) else ():
                self.section_edges.setdefault(section_name(name), []).append(edge)
        self.text_fields = {term for term, how in ontology.pairs(PRIVATE.reads) if how == '"text"'}
        self.draft_status = next(iter(self.texts(WG.status, PRIVATE.unfinished)), "")
        retired = self.texts(WG.status, WG.retiredStatus) + self.texts(WG.status, PRIVATE.retired)
        # For Python and SPARQL alike. "Superseded by ADR-2" is such a status too.
        words = "|".join(re.sub(r"[^\w ]", r"[\g<0>]", re.sub(r"[\\^\[\]]", "", each)) for each in retired)
        self.retired_pattern = f"^({words.lower()})($|[ ,.:;(])" if retired else "^$."
        self._section_synonyms: dict[str, list[str]] = {}
        for term in ontology.subjects(RDF.type, WG.SectionName):
            canonical = list(map(section_name, self.texts(term, SKOS.prefLabel)))
            for synonym in (*canonical, *map(section_name, self.texts(term, SKOS.hiddenLabel))):
                self._section_synonyms.setdefault(synonym, []).extend(canonical)
        # A key that stands in for a property on pages of one type, such as `date` on a decision.
        self.fallbacks = {
            fold_key(text_of(key)): (self.key_of(term), ontology.value(term, PRIVATE.fallbackType))
            for term, key in ontology.pairs(PRIVATE.fallbackKey)
        }
        # A key that keeps its `field:` triple, and gives this property too.
        self.also = {
            FIELD[text_of(key)]: Key(term, self._reads(term)) for term, key in ontology.pairs(PRIVATE.alsoKey)
        }
        self.hot_names = [text_of(name) for name in ontology.objects(WG.Meta, PRIVATE.recentName)]
        self.folder_pages = [
            text_of(name) for name in ontology.members(ontology.value(WG.Index, PRIVATE.folderPage))
        ]

    def _learn(self, term: Term, spelling: str) -> None:
        ontology = self._ontology
        kinds = set(ontology.objects(term, RDF.type))
        if not is_iri(term):
            return
        if self.is_class(term):
            self.types[fold_key(spelling)] = term
        elif self.is_property(term):
            self.keys[fold_key(spelling)] = self.key_of(term)
        elif not kinds:
            file = next(
                file for triple, file in ontology.triples.items() if triple[:2] == (term, SKOS.notation)
            )
            hint = "Declare it an owl:Class, an owl:ObjectProperty or an owl:DatatypeProperty."
            raise error_in(
                file or "ontology", None, f"the term with the notation '{spelling}' has no type. {hint}"
            )
        else:
            return
        self.spellings.setdefault(term, []).append(spelling)

    def is_class(self, term: Term) -> bool:
        kinds = self._ontology.objects(term, RDF.type)
        return bool(_CLASS_TYPES.intersection(kinds) or self._ontology.objects(term, RDFS.subClassOf))

    def is_property(self, term: Term) -> bool:
        kinds = self._ontology.objects(term, RDF.type)
        return bool((_EDGE_TYPES | _VALUE_TYPES).intersection(kinds)) or self._reads(term) == "edge"

    def key_of(self, term: Term) -> Key:
        return Key(term, self._reads(term), self._datatype(term))

    def _datatype(self, term: Term) -> Term:
        """Of several, the last, which is the project's."""
        return next((o for o in reversed(self._ontology.objects(term, RDFS.range)) if o in _DATATYPES), "")

    def _reads(self, term: Term) -> Reads:
        ontology = self._ontology
        if chosen := ontology.value(term, PRIVATE.reads):
            return cast(Reads, text_of(chosen))
        if takes := _TAKES.get(ontology.value(term, WG.takes)):
            return takes
        if self._datatype(term) and OWL.DatatypeProperty in ontology.objects(term, RDF.type):
            return _RANGES.get(self._datatype(term), "value")
        parents = ontology.objects(term, RDFS.subPropertyOf) + ontology.objects(term, OWL.equivalentProperty)
        for each in (term, *parents):
            if each in self.inverses or _EDGE_TYPES.intersection(ontology.objects(each, RDF.type)):
                return "edge"
        return _RANGES.get(self._datatype(term), "value")

    def given(self, names: str) -> dict[str, Term]:
        """What a query's `# given:` header asks for."""
        return {"retired": literal(self.retired_pattern)} if "retired" in names.split() else {}

    def is_retired(self, status: str) -> bool:
        return re.match(self.retired_pattern, status.lower()) is not None

    def section_names(self, name: str, level: int) -> list[str]:
        """A heading's own name, and the canonical ones that it counts as. "Decision: use X" is a Decision."""
        names = [name, *self._section_synonyms.get(name, ())]
        start = without_subtitle(name)
        if level > 1 and start != name:  # In a title, what follows names the page and not a section.
            names += self._section_synonyms.get(start, ())
        return list(dict.fromkeys(filter(None, names)))

    def texts(self, term: Term, predicate: Term) -> list[str]:
        return [text_of(value) for value in self._ontology.objects(term, predicate)]

    def name_pattern(self, role: Term, predicate: Term) -> re.Pattern[str]:
        return re.compile("|".join(map(translate, self.texts(role, predicate))) or "(?!)", re.IGNORECASE)

    def spelling(self, term: Term) -> str:
        """A key or type as an author would write it."""
        from urllib.parse import unquote

        return self.spellings[term][0] if term in self.spellings else snake(unquote(local_name(term)))

    def definition(self, term: Term) -> str:
        return next(iter(self.texts(term, SKOS.definition) + self.texts(term, RDFS.comment)), "")
