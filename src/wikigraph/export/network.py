"""The wiki as a networkx graph, and as GraphML."""

from typing import BinaryIO

import networkx as nx

from wikigraph.base.rdf import Term, is_iri, text_of
from wikigraph.base.text import NOT_IN_XML
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display


def to_networkx(compilation: Compilation) -> "nx.MultiDiGraph[str]":
    display, facts, site = Display(compilation), compilation.facts, compilation.site
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    for path, identity in compilation.statements.identities.items():
        graph.add_node(
            text_of(site.iris[path]),
            kind="page",
            name=site.link_name(path),
            path=path,
            title=identity.title,
            role=display.name(identity.role),
            type=display.name(identity.types[0][0]) if identity.types else "",
        )

    def node(term: Term) -> str:
        if text_of(term) not in graph:
            graph.add_node(text_of(term), kind=display.kind(term), name=display.name(term))
        return text_of(term)

    for predicate in display.edge_properties():
        name, stated = display.name(predicate), facts.stated[predicate]
        for s, o in sorted(facts.pairs(predicate)):
            if is_iri(o):
                graph.add_edge(node(s), node(o), key=name, edge=name, inferred=(s, o) not in stated)
    return graph


def write_graphml(compilation: Compilation, stream: BinaryIO) -> None:
    source = to_networkx(compilation)
    # GraphML wants each edge to have an id of its own, which the edge's name is not.
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    for node, attributes in source.nodes(data=True):
        graph.add_node(node, **{key: NOT_IN_XML.sub("\ufffd", text) for key, text in attributes.items()})
    for number, (start, end, edge) in enumerate(source.edges(data=True)):
        graph.add_edge(
            start,
            end,
            key=f"e{number}",
            edge=NOT_IN_XML.sub("\ufffd", edge["edge"]),
            inferred=edge["inferred"],
        )
    nx.write_graphml_xml(graph, stream)
