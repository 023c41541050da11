"""What the graph says of the pages that a question finds. It is read when asked, so it is never stale."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

from wikigraph.base.errors import WikigraphError, did_you_mean
from wikigraph.base.git import repository_of
from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import (
    DCTERMS,
    FIELD,
    PRIVATE,
    RDF,
    WG,
    XSD,
    Term,
    datatype_of,
    literal,
    text_of,
)
from wikigraph.base.text import counted, nfc, printable, shorten
from wikigraph.graph.compilation import Compilation

_DAYS_AGO = lazy_pattern(r"(?i)([0-9]{1,4}) ?([dw])")
_DATES = (
    (DCTERMS.modified, "updated"),
    (WG.decidedAt, "decided"),
    (FIELD["date"], "dated"),
    (DCTERMS.created, "created"),
)


class Doubt(NamedTuple):
    mark: str
    other: str | None = None  # The path of the page that casts it.
    is_successor: bool = False


class Dated(NamedTuple):
    day: str  # As YYYY-MM-DD.
    event: str

    def __str__(self) -> str:
        return f"{self.event} {self.day}"


class Filter(NamedTuple):
    """A page must have one of the types, all of the tags, and a date that is not before `since`."""

    types: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    since: date | None = None

    @classmethod
    def of(
        cls, types: str | Iterable[str] | None, tags: str | Iterable[str] | None, since: date | str | None
    ) -> "Filter":
        """From what a user gives: one text or several, with commas between names, and a day, `7d` or `2w`."""
        return cls(_names(types), _names(tags), _day(since) if isinstance(since, str) else since)


NO_FILTER = Filter()


def _names(given: str | Iterable[str] | None) -> tuple[str, ...]:
    text = given if isinstance(given, str) else ",".join(given or ())
    return tuple(filter(None, map(str.strip, text.split(","))))


def _day(text: str) -> date:
    if ago := _DAYS_AGO.fullmatch(text.strip()):
        return date.today() - timedelta(int(ago[1]) * (7 if ago[2] in "wW" else 1))
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise WikigraphError(
            f"'{text}' is no day. Write YYYY-MM-DD, or a time ago such as 7d or 2w."
        ) from None


def neighbours(compilation: Compilation, paths: Collection[str]) -> dict[str, dict[str, bool]]:
    """For each of these pages, the pages linked with it either way, and whether by a typed edge."""
    site, index, stated = compilation.site, compilation.index, compilation.facts.stated
    found: dict[Term, dict[Term, bool]] = {site.iris[path]: {} for path in paths}
    for predicate in (WG.linksTo, *compilation.project.vocabulary.edges - {WG.related, WG.linksTo}):
        pairs = stated.get(predicate, {})
        for page, others in found.items() if pairs else ():
            linked = [each for each in index.objects(page, predicate) if (page, each) in pairs]
            linked += [each for each in index.subjects(predicate, page) if (each, page) in pairs]
            others |= dict.fromkeys(sorted(linked), predicate != WG.linksTo)
    return {
        site.paths[page]: {
            site.paths[o]: typed for o, typed in others.items() if o != page and o in site.paths
        }
        for page, others in found.items()
    }


class PageFacts:
    """For one question."""

    def __init__(self, compilation: Compilation) -> None:
        self._site, self._project, self._facts = compilation.site, compilation.project, compilation.facts
        self._compilation = compilation

    def _values(self, path: str, predicate: Term) -> Sequence[Term]:
        return self._compilation.index.objects(self._site.iris[path], predicate)

    @cached_property
    def _doubting(self) -> list[tuple[Term, str]]:
        """The edges that cast doubt, each with its wording. Those that lead to a successor come first."""
        pairs = ((edge, text_of(mark)) for edge, mark in self._project.ontology.pairs(PRIVATE.doubt))
        return sorted(pairs, key=lambda each: each[0] not in self._replacing)

    @cached_property
    def _replacing(self) -> list[Term]:
        return list(self._project.ontology.subjects(PRIVATE.successor, literal("true", XSD.boolean)))

    def doubts(self, path: str) -> list[Doubt]:
        paths, found = self._site.paths, []
        for edge, mark in self._doubting:
            for other in sorted(self._values(path, edge)):
                if paths.get(other) != path:
                    wording = mark if other in paths else mark.removesuffix(" by")
                    found.append(Doubt(wording, paths.get(other), edge in self._replacing))
        if any(each.is_successor for each in found):
            return found
        statuses = {text_of(each).lower() for each in self._values(path, WG.status)}
        retired = sorted(filter(self._project.vocabulary.is_retired, statuses))
        return [*(Doubt(printable(shorten(each, 60))) for each in retired), *found]

    def cite(self, path: str) -> str:
        return printable(f"[[{self._site.link_name(path)}]]")

    def marks(self, path: str, most: int = 3) -> list[str]:
        doubts = self.doubts(path)
        marks = [
            f"{each.mark} {self.cite(each.other)}" if each.other else each.mark for each in doubts[:most]
        ]
        return [*marks, "and others"] if len(doubts) > most else marks

    def dated(self, path: str) -> Dated | None:
        """By `updated`, else by git, else by any other date that the page gives itself."""
        for predicate, event in _DATES:
            values = self._values(path, predicate)
            if days := [
                text_of(each)[:10] for each in values if datatype_of(each) in (XSD.date, XSD.dateTime)
            ]:
                return Dated(max(days), event)
            if predicate == DCTERMS.modified and (day := self._committed.get(path)):
                return Dated(day.isoformat(), event)
        return None

    @cached_property
    def _committed(self) -> dict[str, date | None]:
        project = self._project
        if not repository_of(project.wiki):
            return {}
        from wikigraph.history.commits import Repository

        if not (repository := Repository.around(project.wiki, project)):
            return {}
        days = repository.last_changes(date.today())
        return {path: days.get(repository.path_of(file)) for path, file in self._site.listing.pages.items()}

    def passing(self, paths: Iterable[str], only: Filter) -> set[str] | None:
        """The pages that the filter lets through, or None if it asks nothing."""
        if only == NO_FILTER:
            return None
        kept = set(paths)
        if only.types:
            from wikigraph.query.listing_keys import ListedKeys

            kinds = set(map(ListedKeys(self._compilation).type, only.types))
            kept = {path for path in kept if not kinds.isdisjoint(self._values(path, RDF.type))}
        for tag in only.tags:
            kept &= self._tagged(tag)
        if only.since:
            first = only.since.isoformat()[:10]
            days = {path: self.dated(path) for path in kept}
            if undated := sum(each is None for each in days.values()):
                self._project.feedback.notice(
                    f"Left out for want of a date in the frontmatter or in git: {counted(undated, 'page')}."
                )
            kept = {path for path, each in days.items() if each and each.day >= first}
        return kept

    def _tagged(self, name: str) -> set[str]:
        """A tag includes those nested under it."""
        wanted, pairs = nfc(name.removeprefix("#")).casefold() + "/", self._facts.pairs(WG.tag)
        known = {tag: text_of(tag) for tag in {tag for _, tag in pairs}}
        tags = {tag for tag, text in known.items() if (text.casefold() + "/").startswith(wanted)}
        if not tags:
            self._project.feedback.notice(
                f"No page has the tag '{name}'.{did_you_mean(name, known.values())}"
            )
        return {self._site.paths[page] for page, tag in pairs if tag in tags and page in self._site.paths}
