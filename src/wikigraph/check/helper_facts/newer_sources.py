"""The sources that bear on a page, came after its last change, and have left no trace in it."""

from collections.abc import Iterable
from datetime import date
from functools import cache
from typing import NamedTuple

from wikigraph.base.rdf import DCTERMS, RDF, WG, XSD, Term, datatype_of, text_of
from wikigraph.check.helper_facts.source import Changed, Source, Triples, X, integer
from wikigraph.graph.literals import date_literal
from wikigraph.read.discover import folder_of

# The more pages a source links to, the less it says of each. Past the first it needs a second source to
# count, and past the second it is a mere list.
_FEW_SUBJECTS, _MOST_SUBJECTS = 8, 25


class _Arrival(NamedTuple):
    day: date
    is_narrow: bool


def newer_sources(source: Source) -> Triples:
    days: dict[Term, date] = source.now["days"]
    index, holds, iris = source.compilation.index, source.facts.holds, source.site.iris
    arrivals: dict[Term, _Arrival | None] = source.now["arrivals"]
    if not arrivals:
        return
    linkers, drawn_on, bases = (
        index.side(WG.linksTo, 1),
        index.side(WG.source, 0),
        index.side(WG.derivedFrom, 0),
    )
    for path in source.pages:
        if (day := days.get(page := iris[path])) is None or page in arrivals:
            continue
        linking = arrivals.keys() & linkers.get(page, ())
        cited = arrivals.keys() & {*drawn_on.get(page, ()), *bases.get(page, ())}
        newer = [
            (arrival.day, source.site.paths[each], arrival.is_narrow or each in cited)
            for each in linking | cited
            if (arrival := arrivals[each]) and arrival.day > day
            if each in cited or not holds(page, WG.linksTo, each)
        ]
        if newer and (newer[1:] or newer[0][2]):
            arrived, newest, _ = max(newer)
            terms = {
                X.target: iris[newest],
                X.arrived: date_literal(arrived),
                X.sourceCount: integer(len(newer)),
                X.daysBehind: integer((arrived - day).days),
            }
            yield from source.place(X.NewerSources, path, 1, *terms.items())


def with_newer_sources(source: Source, changed: Changed) -> Iterable[str]:
    """It follows `outside.dated_otherwise`, and uses its days."""
    site, index = source.site, source.compilation.index
    redated = source.differing("days of sources", source.now["days"]) & site.paths.keys()
    if "arrivals" not in source.now or changed.is_sweeping:
        source.now["arrivals"] = _arrivals(source, site.paths)
        return site.iris
    stale = redated | {site.iris[each] for each in changed.pages & site.iris.keys()}
    arrivals, new, reached = source.now["arrivals"], _arrivals(source, stale), set(redated)
    for page in stale | changed.gone:
        if arrivals.pop(page, None) != new.get(page):
            reached.update(*(index.objects(page, edge) for edge in (WG.linksTo, WG.sourceOf, WG.basisOf)))
    arrivals |= new
    return {site.paths[each] for each in reached & site.paths.keys()}


def _arrivals(source: Source, pages: Iterable[Term]) -> dict[Term, _Arrival | None]:
    """Of the sources among these pages."""
    paths, holds = source.site.paths, source.facts.holds
    is_named = source.project.vocabulary.name_pattern(WG.SourceSummary, X.sourceFolder).match
    is_filed = cache(lambda folder: any(map(is_named, folder.split("/"))))
    return {
        page: _arrival(source, page)
        for page in pages
        if is_filed(folder_of(paths[page])) or holds(page, RDF.type, WG.SourceSummary)
        if holds(page, RDF.type, WG.ContentPage)
    }


def _arrival(source: Source, page: Term) -> _Arrival | None:
    """By `created` if it can be, since touching up a summary brings no news. None if it tells nothing."""
    index = source.compilation.index
    subjects = len(source.site.paths.keys() & index.objects(page, WG.linksTo))
    created = [
        text_of(each) for each in index.objects(page, DCTERMS.created) if datatype_of(each) == XSD.date
    ]
    day = date.fromisoformat(min(created)[:10]) if created else source.now["days"].get(page)
    return _Arrival(day, subjects <= _FEW_SUBJECTS) if day and subjects <= _MOST_SUBJECTS else None
