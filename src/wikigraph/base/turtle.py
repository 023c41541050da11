"""A small RDF document, such as an ontology, parsed into term strings."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pyoxigraph as ox

from wikigraph.base.errors import error_in
from wikigraph.base.rdf import RDF, XSD, Term, Triple, literal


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

    def parse(self, text: str, file: Path, blank_prefix: str) -> None:
        labels: dict[object, Term] = {}

        def convert(node: object) -> Term:
            if isinstance(node, ox.Triple):
                raise error_in(file, None, "triple terms (RDF 1.2) are not supported. Use plain Turtle.")
            if not isinstance(node, ox.BlankNode):
                return term_of(node)
            if node not in labels:
                self._blank_count += 1
                labels[node] = f"_:{blank_prefix}{self._blank_count}"
            return labels[node]

        parser = ox.parse(text, ox.RdfFormat.TURTLE, base_iri="urn:wikigraph:project/")
        try:
            for quad in parser:
                self.add((convert(quad.subject), str(quad.predicate), convert(quad.object)), file)
        except SyntaxError as error:
            cause = error.msg.partition(": ")[2] or error.msg
            raise error_in(file, error.lineno, f"this is not valid Turtle: {cause}") from error
        self.prefixes = parser.prefixes | self.prefixes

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
