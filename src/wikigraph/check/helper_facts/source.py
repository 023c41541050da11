"""What every group of helper facts is made from."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from datetime import date
from functools import cached_property
from typing import Any

import msgspec

from wikigraph.base.rdf import FIELD, PRIVATE, RDF, XSD, Pair, Term, Triple, literal
from wikigraph.check.suggest import Suggester
from wikigraph.graph.compilation import Compilation, Delta
from wikigraph.graph.facts import Facts
from wikigraph.graph.identity import Identity
from wikigraph.graph.stating.record import Note, Oddity
from wikigraph.read.discover import pattern_matcher
from wikigraph.read.page import Page

X = PRIVATE
Triples = Iterator[Triple]
MOST_NAMED = 6  # Pages in one message.


def integer(number: int) -> Term:
    return f'"{number}"^^{XSD.integer}'


class Changed(msgspec.Struct):
    """What has happened since the helper facts were last brought up to date."""

    pages: set[str] = set()  # Those that were stated again, and those at either end of a fact that changed.
    edited: set[str] = set()
    gone: set[Term] = set()
    predicates: set[Term] = set()
    recast: set[str] = set()
    has_other_pages: bool = False
    has_other_files: bool = False
    has_other_names: bool = False  # Titles, aliases, files or folders.
    is_sweeping: bool = False


class Source:
    """`pages`, `identities` and `notes` are of those pages that it is turned to."""

    def __init__(self, compilation: Compilation, today: date) -> None:
        self.compilation, self.today = compilation, today
        self.site, self.project = compilation.site, compilation.project
        self.pages: dict[str, Page] = {}
        self.identities: dict[str, Identity] = {}
        self.owners: dict[Term, Term] = {}  # Of each node that `place` made.
        self.now: dict[str, Any] = {}  # What `differing` was last shown.
        self._numbers = Counter[Term]()

    @property
    def facts(self) -> Facts:
        return self.compilation.facts

    def follow(self, delta: Delta, missed: Iterable[Changed]) -> None:
        paths, change = self.site.paths, delta.site
        ends = {term for subjects in delta.subjects.values() for term in subjects}
        ends.update(value for _, _, value in (*delta.added, *delta.removed))
        pages = delta.pages | {paths[term] for term in ends & paths.keys()}
        for changed in missed:
            changed.pages |= pages
            changed.edited |= change.edited
            changed.gone.update(change.removed.values())
            changed.predicates.update(delta.subjects)
            changed.recast |= delta.recast
            changed.has_other_pages |= bool(change.added or change.removed)
            changed.has_other_files |= change.has_other_files
            changed.has_other_names |= bool(change.names)
            changed.is_sweeping |= delta.is_sweeping
        if "suggester" in self.__dict__:
            for path in change.removed:
                self.suggester.remove(path)
            for path in change.added:
                self.suggester.add(path)

    def turn_to(self, paths: Collection[str] | None) -> "Source":
        """None is all."""
        pages, identities = self.compilation.pages, self.compilation.statements.identities
        if paths is not None:
            pages = {path: pages[path] for path in sorted(paths) if path in pages}
            identities = {path: identities[path] for path in pages}
        self.pages, self.identities, self.owners, self._numbers = pages, identities, {}, Counter()
        return self

    def differing(self, name: str, now: Mapping[str, object]) -> set[str]:
        """The keys whose values are not what they were when this name was last used."""
        before, self.now[name] = self.now.get(name, {}), now
        return set() if before == now else {key for key in (*before, *now) if before.get(key) != now.get(key)}

    def place(
        self, kind: Term, path: str, line: int, *terms: tuple[Term, Term], **texts: str
    ) -> list[Triple]:
        """A new node for something at a line of a page. Each keyword is a property under `x:`."""
        page = self.site.iris[path]
        self._numbers[page] += 1  # By page, so that one page's text does not depend on another's.
        node = f"{kind[:-1]}/{self._numbers[page]}/{page[1:]}"
        self.owners[node] = page
        return [
            (node, RDF.type, kind),
            (node, X.page, page),
            (node, X.line, integer(line)),
            *[(node, predicate, value) for predicate, value in terms],
            *[(node, getattr(X, name), literal(text)) for name, text in texts.items()],
        ]

    def notes(self, oddity: Oddity) -> Iterator[Note]:
        notes = self.compilation.statements.notes
        return (
            note for path in notes.keys() & self.pages.keys() for note in notes[path] if note.oddity == oddity
        )

    def every_note(self, *oddities: Oddity) -> Iterator[Note]:
        """Of all pages."""
        return (
            note
            for each in self.compilation.statements.notes.values()
            for note in each
            if note.oddity in oddities
        )

    def stated(self, predicate: Term) -> Iterable[Pair]:
        """What the pages state."""
        pairs, index, iris = self.facts.stated.get(predicate, {}), self.compilation.index, self.site.iris
        if len(self.pages) == len(iris) or not pairs:
            return pairs
        found = ((iris[path], value) for path in self.pages for value in index.objects(iris[path], predicate))
        return sorted(pair for pair in found if pair in pairs)

    def may_stay_dead(self, note: Note) -> bool:
        """Whether `ignore_links` names the link's target, as resolved or as written."""
        return bool(
            (note.found and self.may_stay_missing(note.found.path)) or self.may_stay_missing(note.written)
        )

    def is_lenient(self, key: Term) -> bool:
        """Whether a link under this key may be a mere label."""
        return key in self._lenient or key in FIELD

    @cached_property
    def _lenient(self) -> set[Term]:
        return {key.term for key in self.project.vocabulary.keys.values() if key.is_lenient}

    @cached_property
    def suggester(self) -> Suggester:
        return Suggester(self.site.listing.pages)

    @cached_property
    def may_stay_missing(self) -> Callable[[str], object]:
        try:
            patterns = self.project.config.ignore_links
            return pattern_matcher(patterns) if patterns else lambda _: False
        except ValueError as error:
            raise self.project.error("ignore_links", f"'ignore_links' has a bad pattern: {error}") from error
