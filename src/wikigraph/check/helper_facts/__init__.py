"""The private facts that built-in rules and metrics query, in two named graphs that are never exported.

`x:stated` holds the typed edges as their authors wrote them. `x:facts` holds what RDF does not keep, such
as a link's spelling, and what lies outside the pages, such as git dates. A group of facts is worked out
only if some query names it. The same facts must come in the same order, since a rule
is run again whenever their text changes.
"""

from collections.abc import Callable, Collection
from functools import partial

from wikigraph.base.rdf import Term
from wikigraph.check.helper_facts import edges, links, outside, pages
from wikigraph.check.helper_facts.source import Source, Triples, X

# Each group, and the terms that call for it.
_GROUPS: dict[Callable[[Source], Triples], tuple[Term, ...]] = {
    pages.problems: tuple(pages.PROBLEMS.values()),
    pages.histories: (X.History,),
    pages.marks: tuple(pages.MARKS.values()),
    pages.bad_dates: (X.BadDate,),
    pages.bad_values: (X.BadValue,),
    pages.required_keys: (X.requiredKey,),
    pages.unknown_types: (X.UnknownType,),
    pages.empty_sections: (X.EmptySection,),
    links.dead_links: (X.DeadLink,),
    links.doubtful_links: (X.UnlinkedValue, X.LooseLink, X.AmbiguousLink, X.LostSource),
    links.reached: (X.Reached, X.Navigation),
    pages.misspelt_keys: (X.MisspeltKey,),
    links.anchors: (X.DeadAnchor,),
    links.backlinks: (X.linkedFromRole, X.listedIn, X.Catalog),
    links.web_links: (X.WebLink,),
    edges.links_back: (X.linksBackTo,),
    edges.inverses: (X.Edge, X.inverse),
    edges.disjoint_terms: (X.disjointClass, X.disjointProperty),
    edges.clashes: (X.Clash,),
    edges.cycles: (X.Cycle,),
    outside.checksums: (X.Checksum,),
    outside.page_dates: (X.lastChanged, X.ageInDays),
    outside.file_dates: (X.fileChanged,),
}


def helper_pieces(source: Source, named: Collection[Term]) -> dict[str, Callable[[], bytes]]:
    """By name, how to write as N-Quads each group that the named terms call for."""
    pieces: dict[str, Callable[[], bytes]] = {
        group.__name__: partial(_group_quads, group, source)
        for group, terms in _GROUPS.items()
        if any(term in named for term in terms)
    }
    if X.stated in named:
        pieces["stated"] = partial(_stated_quads, source)
    return pieces


def _group_quads(group: Callable[[Source], Triples], source: Source) -> bytes:
    graph = X.facts
    return "".join([f"{s} {p} {o} {graph} .\n" for s, p, o in group(source)]).encode()


def _stated_quads(source: Source) -> bytes:
    graph, stated, edges = X.stated, source.facts.stated, sorted(source.project.vocabulary.edges)
    return "".join([f"{s} {p} {o} {graph} .\n" for p in edges for s, o in stated.get(p, ())]).encode()
