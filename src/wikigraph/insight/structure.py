"""The shape of the link graph between content pages. Indexes are left out, as they join everything."""

from typing import Any

import networkx as nx

from wikigraph.base.rdf import WG
from wikigraph.graph.compilation import Compilation

_LISTED = 10


def structure(compilation: Compilation) -> dict[str, Any]:
    site, identities = compilation.site, compilation.statements.identities
    content = {site.iris[path]: path for path, each in identities.items() if each.role == WG.ContentPage}
    links = [
        (content[s], content[o])
        for s, o in compilation.facts.stated[WG.linksTo]
        if s != o and s in content and o in content
    ]
    directed: nx.DiGraph[str] = nx.DiGraph(links)
    graph: nx.Graph[str] = nx.Graph(links)
    graph.add_nodes_from(content.values())
    sizes = [len(component) for component in nx.connected_components(graph)]

    def leaders(counts: dict[str, int], measure: str) -> list[dict[str, Any]]:
        ranked = sorted(
            (path for path, count in counts.items() if count), key=lambda path: (-counts[path], path)
        )
        return [
            {"page": site.link_name(path), "path": path, measure: counts[path]} for path in ranked[:_LISTED]
        ]

    # Without a page, its component falls into as many parts as there are blocks that hold it.
    parts = dict.fromkeys(nx.articulation_points(graph), 0)
    for block in nx.biconnected_components(graph):
        for path in filter(parts.__contains__, map(str, block)):
            parts[path] += 1
    return {
        "components": {"count": len(sizes), "largest": max(sizes, default=0), "isolated": sizes.count(1)},
        "hubs": leaders(dict(directed.in_degree), "backlinks"),
        "bridges": leaders(parts, "parts"),
    }
