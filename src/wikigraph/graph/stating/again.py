"""Replacing what some pages state, and inferring again only where that can make a difference."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache

from wikigraph.base.rdf import RDF, RDFS, WG, Term, Triple, is_iri, literal
from wikigraph.base.text import fold_name
from wikigraph.graph.facts import Facts, Index
from wikigraph.graph.inference.closure import apply_axioms
from wikigraph.graph.site import Site
from wikigraph.graph.stating.links import NUMBERED
from wikigraph.graph.stating.pages import state_facts
from wikigraph.graph.stating.record import Statements
from wikigraph.policy.axioms import Axioms
from wikigraph.read.discover import without_suffix
from wikigraph.read.page import Page

_ANY_FOLDER = "."
_ANCHOR = re.compile(r"[#^?]")


@lru_cache(maxsize=2**14)
def names_in_target(target: str) -> frozenset[str]:
    """Each part of a link's target, with and without a page's extension and what may be an anchor."""
    names: set[str] = set()
    for part in fold_name(target.strip()).replace("\\", "/").split("/"):
        for end in (len(part), *(mark.start() for mark in _ANCHOR.finditer(part, 0, 1000))):
            name = part[:end].strip("-")
            names.update((name, without_suffix(name).strip("-")) if "." in name else (name,))
    # `../` and `/` name no page, and lead to one.
    return frozenset([name if name.strip(".") else _ANY_FOLDER for name in names])


def names_of_path(path: str, *, is_folder_page: bool = False) -> set[str]:
    """One of these is a part of any target whose meaning can change when this path or name comes or goes."""
    folder, _, name = fold_name(path.strip()).replace("\\", "/").rstrip("/").rpartition("/")
    parts = name.split(".")
    names = {".".join(parts[:count]).strip("-") for count in range(1, len(parts) + 1)} | {NUMBERED}
    return names | {folder.rpartition("/")[2].strip("-"), _ANY_FOLDER} if is_folder_page else names


class Lookups:
    """Which pages looked up which names, so that a new or lost name has a known reach."""

    def __init__(self, pages: dict[str, Page], statements: Statements) -> None:
        self._pages: dict[str, set[str]] = defaultdict(set)
        self._names: dict[str, tuple[str, ...]] = {}
        for path, page in pages.items():
            self.note(path, page, statements)

    def note(self, path: str, page: Page | None, statements: Statements) -> None:
        for name in self._names.pop(path, ()):
            self._pages[name].remove(path)
            if not self._pages[name]:
                del self._pages[name]
        if page is not None:
            links = [*page.links, *(link for value in page.values for link in value.links)]
            targets = {link.target for link in links if link.form != "url" and link.target[0] != "#"}
            others = statements.looked_up.get(path, ())
            names = set().union(*map(names_in_target, targets.union(others)))
            self._names[path] = tuple(names)
            for name in names:
                self._pages[name].add(path)

    def pages(self, names: Iterable[str]) -> set[str]:
        return set().union(*(self._pages.get(name, ()) for name in names))


class Restating:
    """One change to a graph. Afterwards, `added` and `removed` are the difference that it made."""

    def __init__(self, site: Site, statements: Statements, index: Index) -> None:
        self._site, self._statements, self._index = site, statements, index
        self._facts = statements.facts
        self._held_before: dict[Triple, bool] = {}
        self._restated: list[Triple] = []  # Stated before or now, but not both.
        self.added: list[Triple] = []
        self.removed: list[Triple] = []
        self.has_relabelled = False  # Whether a missing page that stays has another spelling now.

    def _touch(self, triple: Triple) -> None:
        if triple not in self._held_before:
            self._held_before[triple] = self._facts.holds(*triple)

    def state(self, iris: dict[str, Term], pages: dict[str, Page]) -> None:
        """`iris` are of the paths to state again, and `pages` those of them that are still there."""
        new, old, stated = state_facts(self._site, pages), self._statements, self._facts.stated
        subjects = set(iris.values())
        before = {
            (subject, predicate, value)
            for predicate, pairs in stated.items()
            if pairs
            for subject in subjects
            for value in self._index.objects(subject, predicate)
            if (subject, value) in pairs
        }
        lines = {(s, p, o): line for p, pairs in new.facts.stated.items() for (s, o), line in pairs.items()}
        old.replace(iris, new)
        linkers: dict[Term, set[Term]] = {o: set() for _, p, o in before if p == WG.linksTo}
        for subject, value in new.facts.stated[WG.linksTo]:
            linkers.setdefault(value, set()).add(subject)
        own = {triple: line for triple, line in lines.items() if triple[0] in subjects}
        for target in linkers.keys() - self._site.paths.keys() - subjects:
            linking = linkers[target].union(set(self._index.subjects(WG.linksTo, target)) - subjects)
            was = set(self._about_target(target))
            now = self._shared(target, linking, was or set(_about(new.facts, target)))
            self.has_relabelled |= bool(was and now and was != now)
            before |= was
            own |= dict.fromkeys(now, 1)
        self._restated = list(before.symmetric_difference(own))
        for triple in self._restated:
            self._touch(triple)
        for s, p, o in before:  # All of them, so that a page's facts come back in the order of its lines.
            del stated[p][s, o]
        for (s, p, o), line in own.items():
            stated[p][s, o] = line
            self._facts.inferred[p].pop((s, o), None)

    def _about_target(self, target: Term) -> Iterator[Triple]:
        for predicate in (RDF.type, RDFS.label, WG.filePath):
            values = self._index.objects(target, predicate)
            yield from (
                (target, predicate, o) for o in values if (target, o) in self._facts.stated[predicate]
            )

    def _shared(self, target: Term, linking: set[Term], about: set[Triple]) -> set[Triple]:
        """A file or a missing page is there while a page links to it. The first such link spells its name."""
        if not linking or (target, RDF.type, WG.MissingPage) not in about:
            return about if linking else set()
        notes = self._statements.notes[min(map(self._site.paths.__getitem__, linking))]
        name = next(each.found.path for each in notes if each.target == target and each.found)
        return {(target, RDF.type, WG.MissingPage), (target, RDFS.label, literal(name))}

    def infer_nearby(self, axioms: Axioms) -> bool:
        """Where no rule joins two facts, all that is inferred of a thing follows from the facts that name it.

        False if that will not do, and nothing was inferred.
        """
        consequences = Facts()
        for triple in self._restated:
            consequences.state(*triple)
        apply_axioms(consequences, axioms, ())
        doubtful = list(consequences.triples())
        things = {s for s, _, _ in doubtful}
        given = {term for s, _, o in axioms.premises for term in (s, o)}
        given |= {value for pairs in axioms.values.values() for _, value in pairs}
        if not things.isdisjoint(given):
            return False
        nearby = self._stated_near(doubtful, axioms)
        apply_axioms(nearby, axioms, ())
        for triple in doubtful:
            self._touch(triple)
            s, p, o = triple
            if reason := nearby.inferred[p].get((s, o)):
                self._facts.inferred[p][s, o] = reason
            else:
                self._facts.inferred[p].pop((s, o), None)
        return True

    def _stated_near(self, triples: list[Triple], axioms: Axioms) -> Facts:
        """A type can follow from any edge of its thing, and an edge only from one between the same two."""
        nearby, stated, index = Facts(), self._facts.stated, self._index
        pairs = {pair for s, p, o in triples if p != RDF.type for pair in ((s, o), (o, s))}
        typed = {s for s, p, _ in triples if p == RDF.type or axioms.values}
        for predicate, table in list(stated.items()):
            found = pairs & table.keys()
            gives_types = predicate == RDF.type or any(
                each in axioms.domains or each in axioms.ranges or each in axioms.classes_by_value
                for each in axioms.reach([predicate])
            )
            for thing in typed if table and gives_types else ():
                around = [(thing, o) for o in index.objects(thing, predicate)]
                around += (
                    [(s, thing) for s in index.subjects(predicate, thing)] if predicate != RDF.type else []
                )
                found.update(pair for pair in around if pair in table)
            nearby.stated[predicate] = dict.fromkeys(found, 1)
        for s, p, o in self._restated:  # The index does not have them yet.
            if (s, o) in stated[p]:
                nearby.state(s, p, o)
        return nearby

    def infer_all(self, infer: Callable[[Facts], None]) -> None:
        before, self._facts.inferred = self._facts.inferred, defaultdict(dict)
        infer(self._facts)
        for predicate in before.keys() | self._facts.inferred.keys():
            old, new = before[predicate], self._facts.inferred[predicate]
            for s, o in old.keys() ^ new.keys():
                self._held_before.setdefault((s, predicate, o), (s, o) in old)

    def finish(self) -> None:
        for triple, held in self._held_before.items():
            if held != self._facts.holds(*triple):
                (self.removed if held else self.added).append(triple)
        self._index.update(self.added, self.removed)

    @property
    def touched(self) -> Collection[Triple]:
        """The triples that came or went, or may have another reason or line now."""
        return self._held_before


def _about(facts: Facts, subject: Term) -> Iterator[Triple]:
    """What a few pages state of something that they link to."""
    for kind in (WG.File, WG.MissingPage) if is_iri(subject) else ():
        if (subject, kind) in facts.stated[RDF.type]:
            yield subject, RDF.type, kind
    yield from ((s, WG.filePath, o) for s, o in facts.stated[WG.filePath] if s == subject)
