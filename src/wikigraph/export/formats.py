"""A dataset in each file format."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import pyoxigraph as ox

from wikigraph.base.errors import WikigraphError, did_you_mean
from wikigraph.base.rdf import Term, Triple, is_literal, literal, ntriples, text_of
from wikigraph.base.text import NOT_IN_XML
from wikigraph.export.dataset import Dataset
from wikigraph.export.jsonld import jsonld_lines
from wikigraph.export.turtle import TurtleWriter, by_predicate, turtle_text

# Each format's name, then its extension and other names that mean it.
FORMATS = {
    "turtle": ("ttl",),
    "ntriples": ("nt", "n-triples"),
    "nquads": ("nq", "n-quads"),
    "trig": (),
    "jsonld": ("jsonld", "json-ld", "json"),
    "rdfxml": ("rdf", "xml", "owl", "rdf-xml", "rdf/xml"),
    "graphml": (),
}


def format_named(name: str) -> str | None:
    return next((each for each, others in FORMATS.items() if name.lower() in (each, *others)), None)


def choose_format(name: str | None, file: Path | None) -> str:
    """`--format` if given, else the file's extension. With neither it is Turtle."""
    if name:
        if chosen := format_named(name):
            return chosen
        raise WikigraphError(f"There is no format '{name}'.{did_you_mean(name.lower(), FORMATS)}")
    if chosen := format_named(file.suffix[1:] or "turtle") if file else "turtle":
        return chosen
    raise WikigraphError(
        f"The extension of {file} names no format. Pass --format with one of: {', '.join(FORMATS)}."
    )


def write_dataset(dataset: Dataset, name: str, stream: BinaryIO) -> None:
    if name == "graphml":
        from wikigraph.export.network import write_graphml

        write_graphml(dataset.compilation, stream)
    elif name in _TEXT_WRITERS:
        pieces = _TEXT_WRITERS[name](dataset)
        while batch := list(islice(pieces, 2000)):
            stream.write("".join(batch).encode())
    else:
        stream.write(_rdfxml(sorted(dataset.triples()), dataset.prefixes))


def _rdfxml(triples: Iterable[Triple], prefixes: Mapping[str, str]) -> bytes:
    """Oxigraph's parser and serializer keep the order and each literal's spelling."""
    property_named = cache(_xml_property)
    fit = ((s, property_named(p), _xml_value(o)) for s, p, o in triples)
    parsed = ox.parse(ntriples(fit), ox.RdfFormat.N_TRIPLES)
    written = ox.serialize(parsed, format=ox.RdfFormat.RDF_XML, prefixes=dict(prefixes)) or b""
    # An XML parser would turn a raw carriage return into a line feed.
    return written.replace(b"\r", b"&#13;") + b"\n"


def _xml_property(predicate: Term) -> Term:
    """XML can only write a property whose IRI ends in an XML name, so `field:2024` becomes `field:_2024`."""
    from xml.parsers import expat

    start, local = re.findall(r"(.*[#/:])(.*)", text_of(predicate))[0]
    try:
        expat.ParserCreate().Parse(f"<{local}/>", True)
    except expat.ExpatError:
        local = "_" + re.sub(r"[^A-Za-z0-9_.-]", lambda match: f"_x{ord(match[0]):04X}_", local)
    return f"<{start}{local}>"


def _xml_value(term: Term) -> Term:
    unfit = is_literal(term) and NOT_IN_XML.search(text_of(term))
    return literal(NOT_IN_XML.sub("\ufffd", text_of(term))) if unfit else term


def _turtle(dataset: Dataset) -> Iterator[str]:
    writer = TurtleWriter(dataset.prefixes)
    yield writer.header()
    yield from writer.statements(dataset.relations())
    yield "\n# The ontology\n"
    yield from writer.statements(by_predicate(dataset.schema))


def _trig(dataset: Dataset) -> Iterator[str]:
    writer = TurtleWriter(dataset.prefixes)
    yield f"{writer.header()}\n<{dataset.base}> {{\n"
    yield from writer.statements(dataset.relations(inferred=False))
    yield from writer.statements(by_predicate(dataset.schema))
    yield f"}}\n\n<{dataset.base}.inferred> {{\n"
    yield from writer.statements(dataset.relations(stated=False))
    yield "}\n"


def _ntriples(dataset: Dataset) -> Iterator[str]:
    return (f"{s} {p} {o} .\n" for s, p, o in sorted(dataset.triples()))


def _nquads(dataset: Dataset) -> Iterator[str]:
    for graph, stated in ((dataset.base, True), (dataset.base + ".inferred", False)):
        triples = sorted(dataset.triples(stated=stated, inferred=not stated))
        yield from (f"{s} {p} {o} <{graph}> .\n" for s, p, o in triples)


_TEXT_WRITERS: dict[str, Callable[[Dataset], Iterator[str]]] = {
    "turtle": _turtle,
    "trig": _trig,
    "ntriples": _ntriples,
    "nquads": _nquads,
    "jsonld": lambda dataset: jsonld_lines(sorted(dataset.triples()), dataset.prefixes),
}


def serialize_triples(triples: Iterable[Triple], name: str, prefixes: Mapping[str, str]) -> bytes:
    """A small graph in any of the RDF formats."""
    if name == "graphml":
        raise WikigraphError("GraphML is not an RDF format, and only `build` writes it. Choose turtle.")
    if name in ("turtle", "trig"):
        return turtle_text(triples, prefixes).encode()
    if name in ("ntriples", "nquads"):
        return ntriples(sorted(triples)).encode()
    if name == "jsonld":
        return "".join(jsonld_lines(sorted(triples), prefixes)).encode()
    return _rdfxml(sorted(triples), prefixes)
