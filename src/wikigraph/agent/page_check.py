"""One page's faults in reading, shapes and links, from as little of the wiki as will do."""

from datetime import date
from functools import cached_property

import msgspec

from wikigraph.agent.committed import committed_bytes
from wikigraph.base.rdf import RDF, SH, WG, Term
from wikigraph.base.text import fold_name
from wikigraph.check.finding import Hit
from wikigraph.check.rules import rules_in_force
from wikigraph.check.run import Check
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.site import Site
from wikigraph.policy.layers import is_built_in
from wikigraph.policy.shapes import TARGETS, active_shapes, target_classes
from wikigraph.read.discover import name_of
from wikigraph.read.page import Page

# Each of these reads only a page and the targets of its edges.
LOCAL_RULES = (
    *("unreadable-page", "bad-frontmatter", "unlinked-value"),
    *("dead-edge", "dead-link", "stale-index-entry", "one-way-edge"),
)
_ROLES_THEY_READ = {WG.ContentPage, WG.Index}


class PageCheck:
    def __init__(self, site: Site, path: str, today: date) -> None:
        self._site, self._path, self._today = site, path, today
        self._rules = [
            rule
            for rule in rules_in_force(site.project).values()
            if rule.enabled and (rule.kind == "shape" or rule.name in LOCAL_RULES)
        ]

    def as_committed(self, among: set[str]) -> list[Hit]:
        """What these rules would find if this one page were as git last committed it."""
        committed = committed_bytes(self._site, self._path)
        if committed is None or len(committed) > self._site.project.config.limits.page_bytes:
            return []
        return self._hits(self._site.with_files({self._site.listing.pages[self._path]: committed}), among)

    def hits(self, among: set[str] | None = None) -> list[Hit]:
        """The same as a check of the whole wiki without owlrl finds on this page."""
        return self._hits(self._site, among)

    def _hits(self, site: Site, among: set[str] | None) -> list[Hit]:
        alone = Compilation(site, reasoner="rules", only={self._path})
        rules = [rule for rule in self._rules if among is None or rule.name in among]
        if not self._may_have_a_shape(alone):
            rules = [rule for rule in rules if rule.kind != "shape"]
        if not rules:
            return []
        is_local = all(rule.kind == "lint" and is_built_in(rule.file) for rule in rules)
        if is_local and not self._edges_can_give(_ROLES_THEY_READ):
            compilation: Compilation = _Neighbourhood(site, self._path, self._edge_targets(alone))
        else:
            compilation = Compilation(site, reasoner="rules")
        names = [rule.name for rule in rules]
        return Check(compilation, today=self._today, select=names, pages={self._path}).every_hit

    def _edge_targets(self, alone: Compilation) -> set[str]:
        paths, stated = self._site.paths, alone.facts.stated
        edges = self._site.project.vocabulary.edges
        return {paths[target] for edge in edges for _, target in stated.get(edge, ()) if target in paths}

    def _may_have_a_shape(self, alone: Compilation) -> bool:
        """A shape's finding about a file or a missing page is shown at a link to it, so those count too."""
        shapes = self._site.project.shapes
        if any(shapes.pairs(target) for target in TARGETS if target != SH.targetClass):
            return True
        classes = {kind for shape in active_shapes(shapes) for kind in target_classes(shapes, shape)}
        return any(kind in classes for _, kind in alone.facts.pairs(RDF.type)) or self._edges_can_give(
            classes
        )

    def _edges_can_give(self, classes: set[Term]) -> bool:
        """Whether a rule lets some other page make this one a member."""
        rules, is_a = self._site.project.rules, self._site.identifier.is_a
        given = {
            kind for table in (rules.domains, rules.ranges) for kinds in table.values() for kind in kinds
        }
        given.update(join.head for joins in rules.joined.values() for join in joins)
        given.update(
            kind for table in rules.classes_by_value.values() for kinds in table.values() for kind in kinds
        )
        return any(is_a(kind, wanted) for kind in given for wanted in classes)


class _Neighbourhood(Compilation):
    """A page, and the targets of its edges without the body links that cannot lead back to it.

    Any dead link among those would have every page of the wiki read, in search of an alias.
    """

    def __init__(self, site: Site, path: str, targets: set[str]) -> None:
        super().__init__(site, reasoner="rules", only={path, *targets})
        self._path, self._targets = path, targets - {path}

    @cached_property
    def pages(self) -> dict[str, Page]:
        site, path = self.site, self._path
        pages = super().pages
        if name_of(path).lower() in site.project.vocabulary.folder_pages:  # `../` may lead to it.
            return pages
        names = set(map(fold_name, [name_of(path), *sum(site.own_names(path, pages[path]), ())]))
        for target in self._targets:
            links = tuple(
                link
                for link in pages[target].links
                if any(name in fold_name(text) for name in names for text in (link.target, link.label))
            )
            pages[target] = msgspec.structs.replace(pages[target], links=links)
        return pages
