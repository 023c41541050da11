"""The private facts that built-in rules and metrics query, in two named graphs that are never exported.

`x:stated` holds the typed edges as their authors wrote them. `x:facts` holds what RDF does not keep, such
as a link's spelling, and what lies outside the pages, such as git dates. A group of facts is worked out
only if some query names it.
"""

from collections.abc import Callable, Collection, Iterator
from datetime import date

from wikigraph.base.rdf import Term
from wikigraph.check.helper_facts import edges, links, outside, pages
from wikigraph.check.helper_facts.source import Source, Triples, X
from wikigraph.graph.compilation import Compilation

# Each group, and the terms that call for it.
_GROUPS: dict[Callable[[Source], Triples], tuple[Term, ...]] = {
    pages.problems: tuple(pages.PROBLEMS.values()),
    pages.marks: tuple(pages.MARKS.values()),
    pages.bad_dates: (X.BadDate,),
    pages.required_keys: (X.requiredKey,),
    pages.unknown_types: (X.UnknownType,),
    pages.empty_sections: (X.EmptySection,),
    links.dead_links: (X.DeadLink,),
    links.doubtful_links: (X.UnlinkedValue, X.LooseLink, X.AmbiguousLink),
    links.anchors: (X.AnchoredLink,),
    links.backlinks: (X.linkedFromRole, X.listedIn, X.Catalog),
    links.web_links: (X.WebLink,),
    edges.links_back: (X.linksBackTo,),
    edges.inverses: (X.Edge, X.inverse),
    edges.disjoint_terms: (X.disjointClass, X.disjointProperty),
    edges.cycles: (X.Cycle,),
    outside.checksums: (X.Checksum,),
    outside.page_dates: (X.lastChanged, X.ageInDays),
    outside.file_dates: (X.fileChanged,),
}


def helper_quads(compilation: Compilation, today: date, named: Collection[Term]) -> Iterator[bytes]:
    """As N-Quads, the groups that the named terms call for."""
    source = Source(compilation, today)
    for group, terms in _GROUPS.items():
        if any(term in named for term in terms):
            yield "".join([f"{s} {p} {o} {X.facts} .\n" for s, p, o in group(source)]).encode()
    if X.stated in named:
        for edge in compilation.project.vocabulary.edges:
            pairs = compilation.facts.stated.get(edge, ())
            yield "".join([f"{s} {edge} {o} {X.stated} .\n" for s, o in pairs]).encode()
