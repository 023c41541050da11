"""The shape of the link graph between content pages. Indexes are left out, as they join everything."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import networkx as nx

from wikigraph.base.rdf import WG
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.site import Site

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
    # Without a page, its component falls into as many parts as there are biconnected blocks that hold it.
    blocks = Counter(str(path) for block in nx.biconnected_components(graph) for path in block)
    parts = {path: count for path, count in blocks.items() if count > 1}
    return {
        "components": {"count": len(sizes), "largest": max(sizes, default=0), "isolated": sizes.count(1)},
        "hubs": _leaders(site, dict(directed.in_degree), "backlinks"),
        "bridges": _leaders(site, parts, "parts"),
    }


def _leaders(site: Site, counts: Mapping[str, int], measure: str) -> list[dict[str, Any]]:
    ranked = sorted((path for path in counts if counts[path]), key=lambda path: (-counts[path], path))
    return [{"page": site.link_name(path), "path": path, measure: counts[path]} for path in ranked[:_LISTED]]
