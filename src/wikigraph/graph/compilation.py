"""One compile of a wiki. Each stage runs when it is first needed, and then stays as it was."""

from collections.abc import Callable, Collection
from functools import cached_property
from pathlib import Path
from typing import Literal

from wikigraph.base.cache import digest
from wikigraph.base.memory import collector_paused
from wikigraph.base.rdf import FIELD, OWL, RDF, RDFS, TYPE, WG, Triple, literal
from wikigraph.graph.facts import Facts
from wikigraph.graph.reason import apply_owlrl, apply_rules
from wikigraph.graph.site import Site
from wikigraph.graph.state import state_facts
from wikigraph.graph.statements import Statements
from wikigraph.policy.declarations import public_ontology
from wikigraph.policy.project import Project
from wikigraph.read.page import Page

# auto: the rules, or owlrl if the ontology needs it. rules: never owlrl, for callers that cannot wait.
Reasoner = Literal["auto", "owlrl", "rules", "none"]


class Compilation:
    def __init__(
        self, source: Project | Site, *, reasoner: Reasoner = "auto", only: Collection[str] | None = None
    ) -> None:
        """With `only`, just those pages state facts, though links still resolve in the whole wiki."""
        self.site = source if isinstance(source, Site) else Site(source)
        self.project = self.site.project
        self._reasoner, self._only = reasoner, only

    @cached_property
    def pages(self) -> dict[str, Page]:
        with collector_paused():
            return self.site.pages if self._only is None else self.site.library.some(sorted(self._only))

    @cached_property
    def statements(self) -> Statements:
        with collector_paused():
            statements = state_facts(self.site, self.pages)
            self._infer(statements.facts)
        return statements

    @property
    def is_partial(self) -> bool:
        return self._only is not None

    @property
    def is_stated(self) -> bool:
        """Whether the facts are at hand, so that using them costs nothing more."""
        return "statements" in self.__dict__

    @property
    def facts(self) -> Facts:
        return self.statements.facts

    @cached_property
    def catalogs(self) -> list[str]:
        """The pages that count as "the index", the main one first. A README is never one."""
        site = self.site
        named = filter(
            site.identifier.has_catalog_name, site.listing.pages if site.flavor.keeps_index else ()
        )
        pages = site.library.some(named)
        found = [path for path, page in pages.items() if site.identify(path, page).role == WG.Index]
        found.sort(key=lambda path: (path.count("/"), len(path)))
        return list(dict.fromkeys([site.configured_index, *found] if site.configured_index else found))

    @property
    def logs(self) -> list[str]:
        return [path for path, identity in self.statements.identities.items() if identity.role == WG.Log]

    def _infer(self, facts: Facts) -> None:
        if self._reasoner == "none":
            return
        project = self.project
        apply_rules(facts, project.rules, project.rules.premises)
        uncovered = ", ".join(project.rules.uncovered(facts))
        if uncovered and self._reasoner == "auto":
            project.feedback.notice(
                f"The ontology uses {uncovered}, so the full owlrl reasoner runs. It is much slower."
            )
        elif uncovered and self._reasoner == "rules":
            project.feedback.notice(
                f"What follows from {uncovered} was left out. `wikigraph check` includes it."
            )
        if self._reasoner == "owlrl" or (uncovered and self._reasoner == "auto"):
            apply_owlrl(facts, project.ontology)

    @cached_property
    def schema(self) -> list[Triple]:
        """What an export needs to stand alone: the ontology, and the fields and types in use."""
        declared = public_ontology(self.project.ontology)
        used = [(p, OWL.AnnotationProperty) for p in self.facts.predicates() if p in FIELD]
        used += [(kind, OWL.Class) for kind in {o for _, o in self.facts.stated[RDF.type]} if kind in TYPE]
        for term, kind in used:
            if not self.project.ontology.objects(term, RDF.type):
                declared |= {
                    (term, RDF.type, kind),
                    (term, RDFS.label, literal(self.project.vocabulary.spelling(term))),
                }
        return sorted(declared)

    def cached_folder(self, name: str, update: Callable[[Path], None], key: str = "") -> Path:
        """A database of this graph. `update` gets an empty folder, or a copy of an earlier graph's."""

        def update_and_vouch(folder: Path) -> bool:
            update(folder)
            return not self.site.library.changed_while_read

        from wikigraph.base.cached_folders import cached_folder

        return cached_folder(self.project.cache, name, self.fingerprint + key, update_and_vouch)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two compiles only if their graphs are. With nothing changed, it needs no compile."""
        site, project = self.site, self.project
        others = [other for name in project.config.wikis if (other := site.other_wiki(name))]
        keys = [[(path, each.library.key(path)) for path in each.listing.pages] for each in (site, *others)]
        files = site.files.paths, sorted(self.facts.stated[WG.filePath])
        return digest(self._reasoner, self._only and sorted(self._only), project.fingerprint, keys, files)
