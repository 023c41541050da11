"""The sources that bear on a page, came after its last change, and have left no trace in it."""

from collections.abc import Iterable
from datetime import date
from functools import cache
from typing import NamedTuple

from wikigraph.base.rdf import DCTERMS, RDF, WG, XSD, Term, datatype_of, text_of
from wikigraph.base.text import fold_key
from wikigraph.check.helper_facts.source import Changed, Source, Triples, X, integer
from wikigraph.graph.literals import date_literal
from wikigraph.read.dates import parse_date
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
            (arrival.day, source.site.paths[each], arrival.is_narrow)
            for each in linking | cited
            if (arrival := arrivals[each]) and arrival.day > day
            if each in cited or not holds(page, WG.linksTo, each)
        ]
        if not newer:
            continue
        arrived, newest, is_narrow = max(newer)
        if newer[1:] or iris[newest] in cited or (is_narrow and _speaks_of(source, newest, path)):
            terms = {
                X.target: iris[newest],
                X.arrived: date_literal(arrived),
                X.sourceCount: integer(len(newer)),
                X.daysBehind: integer((arrived - day).days),
            }
            yield from source.place(X.NewerSources, path, 1, *terms.items())


def _speaks_of(source: Source, path: str, target: str) -> bool:
    """Whether it links there from more than a list such as "See also"."""
    page = source.compilation.pages[path]
    is_aside = source.project.vocabulary.name_pattern(WG.SourceSummary, X.asideHeading).match
    places = [(value.key, link) for value in page.values for link in value.links]
    for link in page.links:
        above = (each.text for each in reversed(page.headings) if each.line < link.line)
        places.append((link.key or next(above, ""), link))
    found = [name for name, link in places if source.site.follow(link, path).found.path == target]
    return not found or not all(map(is_aside, found))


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
        if arrivals.pop(page, None) or new.get(page):
            reached.update(*(index.objects(page, edge) for edge in (WG.linksTo, WG.sourceOf, WG.basisOf)))
    arrivals |= new
    return {site.paths[each] for each in reached & site.paths.keys()}


def _arrivals(source: Source, pages: Iterable[Term]) -> dict[Term, _Arrival | None]:
    """Of the sources among these pages."""
    paths, holds = source.site.paths, source.facts.holds
    is_named = source.project.vocabulary.name_pattern(WG.SourceSummary, X.sourceFolder).match
    is_filed = cache(lambda folder: any(map(is_named, folder.split("/"))))
    keys = set(map(fold_key, source.project.vocabulary.texts(WG.SourceSummary, X.arrivalKey)))
    return {
        page: _arrival(source, page, keys)
        for page in pages
        if is_filed(folder_of(paths[page])) or holds(page, RDF.type, WG.SourceSummary)
        if holds(page, RDF.type, WG.ContentPage)
    }


def _arrival(source: Source, page: Term, keys: set[str]) -> _Arrival | None:
    """By a day that it states, since touching up a summary brings no news. None if it tells nothing."""
    index, values = source.compilation.index, source.compilation.pages[source.site.paths[page]].values
    subjects = len(source.site.paths.keys() & index.objects(page, WG.linksTo))
    stated = [parse_date(each.text) for each in values if fold_key(each.key) in keys]
    created = [
        date.fromisoformat(text_of(each)[:10])
        for each in index.objects(page, DCTERMS.created)
        if datatype_of(each) == XSD.date
    ]
    day = min(filter(None, stated), default=None) or min(created, default=source.now["days"].get(page))
    return _Arrival(day, subjects <= _FEW_SUBJECTS) if day and subjects <= _MOST_SUBJECTS else None
