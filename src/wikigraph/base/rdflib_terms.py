"""Our term strings to rdflib's terms, and back. Importing this costs as much as a small build."""

import logging
from collections.abc import Iterable, Mapping

from rdflib import BNode, Graph, Literal, URIRef
from rdflib.term import Node

from wikigraph.base.rdf import XSD, Term, Triple, datatype_of, is_iri, is_literal, literal, text_of

# rdflib logs a traceback for a literal that does not fit its datatype. Shapes are what reports those.
logging.getLogger("rdflib.term").setLevel(logging.ERROR)


def to_node(term: Term) -> Node:
    if not is_literal(term):
        return URIRef(term[1:-1]) if is_iri(term) else BNode(term[2:])
    if datatype := datatype_of(term):
        return Literal(text_of(term), datatype=URIRef(datatype[1:-1]), normalize=False)
    return Literal(text_of(term), lang=term[term.rindex('"') + 2 :] or None)


def from_node(node: Node) -> Term:
    if not isinstance(node, Literal):
        return f"_:{node}" if isinstance(node, BNode) else f"<{node}>"
    if node.language:
        return f"{literal(str(node))}@{node.language}"
    datatype = f"<{node.datatype}>" if node.datatype else XSD.string
    return literal(str(node), "" if datatype == XSD.string else datatype)


def to_graph(triples: Iterable[Triple], prefixes: Mapping[str, str] | None = None) -> Graph:
    graph = Graph(bind_namespaces="core")
    for prefix, iri in (prefixes or {}).items():
        graph.bind(prefix, iri)
    nodes: dict[Term, Node] = {}
    for triple in triples:
        for term in triple:
            if term not in nodes:
                nodes[term] = to_node(term)
        graph.add((nodes[triple[0]], nodes[triple[1]], nodes[triple[2]]))
    return graph
