"""A wiki as a reasoned graph. Each stage runs when it is first needed, and `catch_up` keeps it true."""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar

import msgspec

from wikigraph.base.process import collector_paused
from wikigraph.base.rdf import FIELD, OWL, RDF, RDFS, TYPE, WG, Term, Triple, literal
from wikigraph.graph.facts import Facts, Index
from wikigraph.graph.inference.closure import apply_axioms, apply_owlrl
from wikigraph.graph.site import Site, SiteChange
from wikigraph.graph.stating.pages import state_facts
from wikigraph.graph.stating.record import Statements
from wikigraph.policy.declarations import public_ontology
from wikigraph.policy.project import Project
from wikigraph.read.blocks import is_prose
from wikigraph.read.discover import name_of
from wikigraph.read.page import Page

if TYPE_CHECKING:
    from wikigraph.graph.stating.again import Lookups

# auto: the rules, and owlrl if the ontology needs it. rules: never owlrl, for callers that cannot wait.
Reasoner = Literal["auto", "owlrl", "rules", "none"]

_MOST_RESTATED = 0.25  # Of the pages. Beyond that, and beyond a few, stating them all is quicker.
_FEW = 200
_VERSIONS = count(1)


class Delta(msgspec.Struct, frozen=True):
    """What one look at the files changed."""

    site: SiteChange
    pages: set[str]  # Those that came, went, or were stated again.
    added: list[Triple]
    removed: list[Triple]
    # By predicate, and for `rdf:type` by class too, the subjects whose facts changed in any way.
    subjects: dict[Term, set[Term]]
    recast: set[str]  # The pages that have another role now.
    # Whether something changed that any finding may show or rest on: a page's link name, or the index.
    is_sweeping: bool


class Follower(Protocol):
    """Something derived from a graph, which redoes only what a change can reach."""

    def follow(self, delta: Delta) -> None: ...


F = TypeVar("F", bound=Follower)


class Compilation:
    def __init__(self, source: Project | Site, *, reasoner: Reasoner = "auto") -> None:
        self.site = source if isinstance(source, Site) else Site(source)
        self.project, self.reasoner = self.site.project, reasoner
        self.version = next(_VERSIONS)  # No other state of any graph in this process has it.
        self.needs_owlrl = False
        self._followers: dict[object, Any] = {}

    @property
    def pages(self) -> dict[str, Page]:
        with collector_paused():
            return self.site.pages

    @cached_property
    def statements(self) -> Statements:
        with collector_paused():
            statements = state_facts(self.site, self.pages)
            self._infer(statements.facts)
        return statements

    @property
    def is_stated(self) -> bool:
        """Whether the facts are at hand, so that using them costs nothing more."""
        return "statements" in self.__dict__

    @property
    def facts(self) -> Facts:
        return self.statements.facts

    @cached_property
    def index(self) -> Index:
        return Index(self.facts)

    @cached_property
    def catalogs(self) -> list[str]:
        """The pages that count as "the index", the main one first. A README is never one."""
        site = self.site
        named = filter(
            site.identifier.has_catalog_name, site.listing.pages if site.flavor.keeps_index else ()
        )
        pages = site.library.some(path for path in named if not self.is_about_indexes(path))
        found = [path for path, page in pages.items() if site.identify(path, page).role == WG.Index]
        found.sort(key=lambda path: (path.count("/"), len(path)))
        return list(dict.fromkeys([site.configured_index, *found] if site.configured_index else found))

    def is_about_indexes(self, path: str) -> bool:
        """Whether a nested `Index.md`, named as any note is, has more prose than lists."""
        if not path.endswith("/Index.md") or path == self.site.configured_index:
            return False
        return not self.site.library.some([path])[path].is_unreadable and is_prose(self.site.text(path))

    @property
    def logs(self) -> list[str]:
        return [path for path, identity in self.statements.identities.items() if identity.role == WG.Log]

    @property
    def content_pages(self) -> list[str]:
        return [path for path, each in self.statements.identities.items() if each.role == WG.ContentPage]

    def _infer(self, facts: Facts) -> None:
        if self.reasoner == "none":
            return
        project, message = self.project, ""
        apply_axioms(facts, project.axioms, project.axioms.premises)
        uncovered = ", ".join(project.axioms.uncovered(facts))
        if uncovered and self.reasoner == "auto":
            message = f"The ontology uses {uncovered}, so the full owlrl reasoner runs. It is much slower."
        elif uncovered and self.reasoner == "rules":
            message = f"What follows from {uncovered} was left out. `wikigraph check` includes it."
        self.needs_owlrl = bool(uncovered)
        project.stand(message, about="reasoner")
        if self.reasoner == "owlrl" or (uncovered and self.reasoner == "auto"):
            apply_owlrl(facts, project.ontology)

    @cached_property
    def ontology(self) -> set[Triple]:
        """As it is exported."""
        return public_ontology(self.project.ontology)

    @property
    def schema(self) -> list[Triple]:
        """What an export needs to stand alone: the ontology, and the fields and types in use."""
        return sorted(self.ontology | self.declarations)

    @property
    def declarations(self) -> set[Triple]:
        """Of the fields and types in use that the ontology does not have."""
        project, stated = self.project, self.facts.stated[RDF.type]
        used = [(p, OWL.AnnotationProperty) for p in self.facts.predicates() if p in FIELD]
        members = self.index.side(RDF.type, 1).items()
        used += [(o, OWL.Class) for o, each in members if o in TYPE and any((s, o) in stated for s in each)]
        return {
            triple
            for term, kind in used
            if not project.ontology.objects(term, RDF.type)
            for triple in (
                (term, RDF.type, kind),
                (term, RDFS.label, literal(project.vocabulary.spelling(term))),
            )
        }

    def follower(self, kind: Callable[["Compilation"], F]) -> F:
        """This graph's one object of that kind. It is told of every change from now on."""
        if kind not in self._followers:
            self._followers[kind] = kind(self)
        follower: F = self._followers[kind]
        return follower

    def prepare(self) -> None:
        """Do now what the first change would have to."""
        _ = self._lookups, self.catalogs
        self.site.prepare()
        for predicate in self.facts.predicates():
            self.index.side(predicate, 0)

    @cached_property
    def _lookups(self) -> "Lookups":
        from wikigraph.graph.stating.again import Lookups

        return Lookups(self.pages, self.statements)

    @collector_paused()
    def catch_up(self, only: Collection[str] | None = None) -> bool:
        """Follow the files as they are now. False if it takes a new Compilation, and this one is spoilt.

        With `only`, no other file's content has changed.
        """
        catalogs = self.__dict__.get("catalogs")
        change = self.site.catch_up(only)
        if change is None or change.is_empty:
            return change is not None
        self.version = next(_VERSIONS)
        if any(map(self.site.identifier.has_catalog_name, change.pages)):
            self.__dict__.pop("catalogs", None)
        if not self.is_stated:
            return True
        reached = self._reach(change)
        if len(reached) > max(_FEW, _MOST_RESTATED * len(self.site.listing.pages)):
            return False
        delta = self._restate(change, reached, has_new_index=catalogs not in (None, self.catalogs))
        for follower in self._followers.values():
            follower.follow(delta)
        return True

    def _reach(self, change: SiteChange) -> set[str]:
        from wikigraph.graph.stating.again import names_of_path

        folder_pages, names = self.project.vocabulary.folder_pages, set()
        for path in (*change.added, *change.removed):
            names |= names_of_path(path, is_folder_page=name_of(path).lower() in folder_pages)
        names = names.union(*map(names_of_path, change.names))
        return change.pages | self._lookups.pages(names) if names else change.pages

    def _restate(self, change: SiteChange, reached: set[str], *, has_new_index: bool) -> Delta:
        from wikigraph.graph.stating.again import Restating

        site, statements, axioms = self.site, self.statements, self.project.axioms
        roles = self._roles(reached)
        joined = self._joins
        step = Restating(site, statements, self.index)
        pages = site.library.some(sorted(reached & site.listing.pages.keys()))
        step.state({path: site.iris.get(path) or change.removed[path] for path in reached}, pages)
        if {
            term for _, p, o in step.touched for term in (p, o if p == RDF.type else p)
        } - self._terms or joined:
            del self._joins, self._terms
        is_wide = self.reasoner == "owlrl" or joined or self._joins
        if self.reasoner != "none" and (is_wide or not step.infer_nearby(axioms)):
            step.infer_all(self._infer)
        step.finish()
        subjects: dict[Term, set[Term]] = defaultdict(set)
        for subject, predicate, value in step.touched:
            subjects[predicate].add(subject)
            if predicate == RDF.type:
                subjects[value].add(subject)
        for path in reached if "_lookups" in self.__dict__ else ():
            self._lookups.note(path, pages.get(path), statements)
        recast = {path for path, role in self._roles(reached).items() if role != roles[path]}
        is_sweeping = change.has_renamed or step.has_relabelled or has_new_index
        return Delta(change, reached, step.added, step.removed, dict(subjects), recast, is_sweeping)

    def _roles(self, paths: Collection[str]) -> dict[str, object]:
        identities = self.statements.identities
        return {path: (each := identities.get(path)) and (each.role, each.is_history) for path in paths}

    @cached_property
    def _terms(self) -> set[Term]:
        """The properties and classes for which `_joins` was worked out."""
        return {*self.facts.predicates(), *(kind for _, kind in self.facts.stated[RDF.type])}

    @cached_property
    def _joins(self) -> bool:
        _ = self._terms
        return self.reasoner != "none" and self.project.axioms.joins(self.facts)
