"""Loops in the edges that should order pages."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from wikigraph.base.rdf import Pair, Term


def loops(pairs: list[Pair]) -> Iterator[list[Term]]:
    """One shortest loop through the first page of each knot of two pages or more."""
    knotted = _without_loose_ends([(s, o) for s, o in pairs if s != o])
    if not knotted:  # The usual case, which spares the import.
        return
    import networkx as nx

    graph = nx.DiGraph(sorted(knotted))
    for knot in nx.strongly_connected_components(graph):
        if len(knot) > 1:
            first = min(knot)
            inside = nx.DiGraph((s, o) for s in sorted(knot) for o in graph[s] if o in knot)
            distances = nx.single_source_shortest_path_length(inside, first)
            last = min(inside.predecessors(first), key=lambda each: (distances[each], each))
            yield nx.shortest_path(inside, first, last)


def _without_loose_ends(pairs: list[Pair]) -> list[Pair]:
    """What is left after repeatedly taking away the pages that nothing points to."""
    targets: dict[Term, list[Term]] = defaultdict(list)
    for source, target in pairs:
        targets[source].append(target)
    incoming = Counter(target for _, target in pairs)
    free = [source for source in targets if source not in incoming]
    while free:
        for target in targets.pop(free.pop(), ()):
            incoming[target] -= 1
            if not incoming[target]:
                free.append(target)
    return [(source, target) for source, each in targets.items() for target in each]
