"""An RDF document, such as an ontology, parsed into term strings."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pyoxigraph as ox

from wikigraph.base.cache import Cache, digest
from wikigraph.base.errors import error_in
from wikigraph.base.rdf import RDF, XSD, Term, Triple, literal

# By the end of a file's name. Graph names are ignored.
FORMATS = {
    ".ttl": ox.RdfFormat.TURTLE,
    ".rdf": ox.RdfFormat.RDF_XML,
    ".rdfs": ox.RdfFormat.RDF_XML,
    ".owl": ox.RdfFormat.RDF_XML,
    ".jsonld": ox.RdfFormat.JSON_LD,
    ".nt": ox.RdfFormat.N_TRIPLES,
    ".nq": ox.RdfFormat.N_QUADS,
    ".trig": ox.RdfFormat.TRIG,
    ".n3": ox.RdfFormat.TURTLE,  # Vocabularies use no more of N3 than that.
}
_WORTH_CACHING = 30_000  # Characters. Less is parsed as fast as it is looked up.


class _Parsed(NamedTuple):
    triples: list[Triple]
    prefixes: dict[str, str]
    blank_nodes: int


def term_of(node: object) -> Term:
    """Oxigraph's term as ours."""
    if isinstance(node, ox.Triple):  # A query can make one, and our terms are those of RDF 1.1.
        return literal(f"<<( {node} )>>")
    if not isinstance(node, ox.Literal):
        return str(node)
    if node.language:
        return f"{literal(node.value)}@{node.language}"
    datatype = str(node.datatype)
    return literal(node.value, "" if datatype == XSD.string else datatype)


def is_valid_iri(text: str) -> bool:
    try:
        ox.NamedNode(text)
    except ValueError:
        return False
    return True


class Document:
    """Triples in the order written, with blank nodes numbered in that order so that output is stable."""

    def __init__(self, triples: Iterable[Triple] = ()) -> None:
        self.triples: dict[Triple, Path | None] = {}
        self.prefixes: dict[str, str] = {}
        self._by_predicate: dict[Term, dict[Term, list[Term]]] = defaultdict(dict)
        self._blank_count = 0
        for triple in triples:
            self.add(triple)

    def add(self, triple: Triple, file: Path | None = None) -> None:
        if triple not in self.triples:
            self.triples[triple] = file
            self._by_predicate[triple[1]].setdefault(triple[0], []).append(triple[2])

    def parse(self, text: str, file: Path, blank_prefix: str, cache: Cache | None = None) -> None:
        """The file's name tells the format."""

        def parsed() -> _Parsed:
            return _parse(text, file, blank_prefix, self._blank_count)

        if cache and len(text) > _WORTH_CACHING:
            name = "rdf-" + digest(os.fsencode(file))
            triples, prefixes, blanks = cache.remember(
                name, digest(text, blank_prefix, self._blank_count), _Parsed, parsed
            )
        else:
            triples, prefixes, blanks = parsed()
        for triple in triples:
            self.add(triple, file)
        self._blank_count += blanks
        self.prefixes = prefixes | self.prefixes

    def objects(self, subject: Term, predicate: Term) -> list[Term]:
        return self._by_predicate[predicate].get(subject, [])

    def value(self, subject: Term, predicate: Term) -> Term | None:
        return next(iter(self.objects(subject, predicate)), None)

    def pairs(self, predicate: Term) -> list[tuple[Term, Term]]:
        return [(s, o) for s, objects in self._by_predicate[predicate].items() for o in objects]

    def subjects(self, predicate: Term, value: Term) -> list[Term]:
        return [s for s, o in self.pairs(predicate) if o == value]

    def members(self, head: Term | None) -> list[Term]:
        """The items of an RDF list."""
        items: dict[Term, Term] = {}
        while head and head not in items and (first := self.value(head, RDF.first)):
            items[head] = first
            head = self.value(head, RDF.rest)
        return list(items.values())


def _parse(text: str, file: Path, blank_prefix: str, blanks_before: int) -> _Parsed:
    labels: dict[object, Term] = {}

    def convert(node: object) -> Term:
        if isinstance(node, ox.Triple):
            raise error_in(file, None, "triple terms (RDF 1.2) are not supported. Use plain Turtle.")
        if not isinstance(node, ox.BlankNode):
            return term_of(node)
        return labels.setdefault(node, f"_:{blank_prefix}{blanks_before + len(labels) + 1}")

    syntax = _format_of(text, file)
    if syntax == ox.RdfFormat.RDF_XML:
        text = _plain_xml(text, file)
    parser = ox.parse(text, syntax, base_iri="urn:wikigraph:project/")
    triples, prefixes = [], {}
    try:
        for quad in parser:
            triples.append((convert(quad.subject), str(quad.predicate), convert(quad.object)))
            if len(triples) == 1:  # In XML and JSON-LD they end with the element that declares them.
                prefixes = parser.prefixes
    except SyntaxError as error:
        if "remote context" in error.msg:
            raise error_in(file, None, "a remote @context is not fetched. Copy it into the file.") from error
        cause = re.sub(r"^Parser error .*?: ", "", error.msg)
        raise error_in(file, error.lineno, f"this is not valid {syntax.name}: {cause}") from error
    # XML and JSON-LD allow names that Turtle and SPARQL do not.
    usable = {
        name: iri
        for name, iri in (prefixes | parser.prefixes).items()
        if re.fullmatch(r"([^\W\d_]([\w.-]*[\w-])?)?", name) and is_valid_iri(iri)
    }
    return _Parsed(triples, usable, len(labels))


def _plain_xml(text: str, file: Path) -> str:
    """Oxigraph knows only some ways to declare an entity or an encoding, and overlooks a cut-off file."""
    from xml.dom.minidom import parseString
    from xml.parsers.expat import ErrorString, ExpatError

    try:
        return "".join(
            node.toxml() for node in parseString(text).childNodes if node.nodeType == node.ELEMENT_NODE
        )
    except ExpatError as error:
        raise error_in(file, error.lineno, f"this is not valid RDF/XML: {ErrorString(error.code)}") from error
    except RecursionError as error:
        raise error_in(file, None, "its elements are nested too deeply. Save it as Turtle.") from error


def _format_of(text: str, file: Path) -> ox.RdfFormat:
    syntax = FORMATS.get(file.suffix.lower(), ox.RdfFormat.TURTLE)
    if syntax != ox.RdfFormat.RDF_XML:
        return syntax
    # Ontology editors save any syntax under these endings.
    if re.search(r"(?m)^(<Ontology\b[^>]*ontologyIRI|Ontology[(:]|Prefix[(:])", text):
        raise error_in(file, None, "this OWL syntax is not RDF. Save the ontology as Turtle or RDF/XML.")
    return syntax if re.match(r"\s*<([?!]|[\w:.-]+\s)", text) else ox.RdfFormat.TURTLE
