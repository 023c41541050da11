"""A whole check: which rules run, on which pages, and which of their findings stand."""

from collections.abc import Callable, Collection, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Literal

from wikigraph.base.errors import did_you_mean
from wikigraph.base.process import collector_paused
from wikigraph.base.rdf import FIELD, Triple, text_of
from wikigraph.check.baseline import beyond, configured_baseline, read_baseline
from wikigraph.check.finding import Hit, in_order
from wikigraph.check.first_run import FirstRun
from wikigraph.check.habits import Habit, habits_of
from wikigraph.check.lint import ByPage, Lint, once
from wikigraph.check.lost_pages import LostPages
from wikigraph.check.rules import KINDS, Kind, Rule, choose_rules, rules_in_force
from wikigraph.check.shapes.kept_results import Validation
from wikigraph.graph.compilation import Compilation
from wikigraph.read.discover import pattern_matcher

_ALL = "*"
_SHAPES = "shapes"  # In `unless`: any shape's finding at the same line.


class Check:
    def __init__(
        self,
        compilation: Compilation,
        *,
        today: date,
        kinds: Collection[Kind] = KINDS,
        select: Sequence[str] = (),
        ignore: Sequence[str] = (),
        pages: Collection[str] | None = None,
        baseline: Path | Literal["configured"] | None = "configured",
        is_hurried: bool = False,
    ) -> None:
        """Only findings on `pages` are reported, if given. In a hurry, git is not asked just for the help."""
        self._is_hurried = is_hurried
        project = compilation.project
        self.compilation, self._today, self._reported = compilation, today, pages
        self._baseline = configured_baseline(project) if baseline == "configured" else baseline
        is_first_run = not project.view.kind(project.config_file) and not self._baseline
        self._is_lenient = is_first_run and "lint" in kinds and not select
        self._pages = None if self._is_lenient else pages
        self._in_force = compilation.project.derived(rules_in_force)
        self._choice = kinds, select, ignore
        self.rules = choose_rules(self._in_force, kinds, select, ignore)
        self.covered_by_shapes: list[Hit] = []  # What `hits` leaves out, but a lint alone would report.

    def again_on(self, compilation: Compilation) -> "Check":
        """The same rules on the whole of another state of the wiki."""
        kinds, select, ignore = self._choice
        return Check(compilation, today=self._today, kinds=kinds, select=select, ignore=ignore)

    @property
    def validation(self) -> list[Triple]:
        return self.compilation.follower(Validation).report()

    @cached_property
    def hits(self) -> list[Hit]:
        """What is reported: less what the baseline accepts, and on a first run what is the wiki's habit."""
        if self._is_lenient:
            return self.on_a_first_run()
        hits = beyond(self.every_hit, read_baseline(self._baseline)) if self._baseline else self.every_hit
        return hits if self._is_hurried else LostPages(self.compilation).with_history(hits, self.rules)

    def on_a_first_run(self) -> list[Hit]:
        pages = None if self._reported is None else set(self._reported)
        return FirstRun(self.compilation, self.every_hit, self.rules, self.habits).reported(pages)

    @property
    def baselined(self) -> int:
        return len(self.every_hit) - len(self.hits) if self._baseline else 0

    @cached_property
    def habits(self) -> list[Habit]:
        found: dict[str, list[Hit]] = {}
        for hit in self.every_hit:
            found.setdefault(hit.rule, []).append(hit)
        return habits_of(self.compilation, self.rules, found, len(self.compilation.content_pages))

    @cached_property
    def every_hit(self) -> list[Hit]:
        names = {rule.name for rule in self.rules}
        # A rule that another gives way to must run even if it is not chosen, or its faults would change name.
        rivals = {name for rule in self.rules for name in _gives_way_to(rule) if name in self._in_force}
        queries = [rule for rule in self._in_force.values() if rule.query and rule.name in names | rivals]
        with collector_paused():
            lint_findings = self.compilation.follower(Lint).start(queries, self._today, self._pages)
            hits = self._shape_hits(names) if any(rule.kind == "shape" for rule in self.rules) else []
            found = lint_findings()
            at_shapes = {(hit.path, hit.line) for hit in hits if hit.section or hit.line > 1}
            for rule in (each for each in self.rules if each.query):
                for hit in self._standing(rule, found):
                    is_covered = (
                        at_shapes and (hit.path, hit.line) in at_shapes and _SHAPES in _gives_way_to(rule)
                    )
                    (self.covered_by_shapes if is_covered else hits).append(hit)
            return sorted(hits, key=in_order)

    def _standing(self, rule: Rule, found: dict[str, ByPage]) -> list[Hit]:
        """A rule's findings, less those that are ignored, or are another rule's to report."""
        by_page, rivals = found[rule.name], [name for name in _gives_way_to(rule) if name in found]
        paths = by_page.keys() if self._pages is None else by_page.keys() & self._pages
        plain = paths - self._exceptional
        hits = [
            hit
            for path in sorted(paths)
            if path in plain or self._applies(rule, path)
            for hit in by_page[path]
        ]
        for name in rivals:
            taken = {
                (hit.path, hit.subject) for path in found[name].keys() & paths for hit in found[name][path]
            }
            hits = [hit for hit in hits if (hit.path, hit.subject) not in taken] if taken else hits
        return hits if "page" in (rule.header("once") or "page").split() else once(rule, hits)

    def _shape_hits(self, names: set[str]) -> list[Hit]:
        hits = self.compilation.follower(Validation).hits(self._in_force, self._pages)
        return [
            hit for hit in hits if hit.rule in names and self._applies(self._in_force[hit.rule], hit.path)
        ]

    @cached_property
    def _exceptional(self) -> set[str]:
        """The pages on which some rule may not report."""
        pages = self.compilation.pages if self._pages is None else self._pages
        ignored = {path for matches, _ in self._path_ignores for path in filter(matches, pages)}
        return ignored | self._muted | self._reading_only | self._own_ignores.keys() | self._mirrors.keys()

    def _applies(self, rule: Rule, path: str) -> bool:
        if self._pages is not None and path not in self._pages:
            return False
        if path in self._muted or (path in self._mirrors and self._applies(rule, self._mirrors[path])):
            return False
        if path in self._reading_only and not (rule.query and rule.query.header.get("history")):
            return False
        if not self._own_ignores.get(path, set()).isdisjoint((rule.name, _ALL)):
            return False
        return not any(
            matches(path) for matches, names in self._path_ignores if rule.name in names or _ALL in names
        )

    @cached_property
    def _muted(self) -> set[str]:
        site = self.compilation.site
        return site.ignored_by_git() | set(
            filter(site.flavor.is_muted, site.listing.pages if self._pages is None else self._pages)
        )

    @cached_property
    def _mirrors(self) -> dict[str, str]:
        """Not those that a site shows only where the link is, as their links must work from there."""
        site, reported = self.compilation.site, self._reported
        return {
            path: own
            for path, own in site.listing.mirrors().items()
            if own.startswith(site.flavor.shown_folder) and (reported is None or own in reported)
        }

    @cached_property
    def _reading_only(self) -> set[str]:
        """Logs and lint reports are history, and an unreadable page has one fault."""
        identities, pages = self.compilation.statements.identities, self.compilation.pages
        return {
            path
            for path in (pages if self._pages is None else pages.keys() & self._pages)
            if identities[path].is_history or (pages[path].problems and pages[path].is_unreadable)
        }

    @cached_property
    def _own_ignores(self) -> dict[str, set[str]]:
        ignores: dict[str, set[str]] = {}
        for page, value in sorted(self.compilation.facts.stated.get(FIELD.lint_ignore, ())):
            path = self.compilation.site.paths[page]
            for name in text_of(value).replace(",", " ").lower().split():
                ignores.setdefault(path, set()).add(name)
                if name != _ALL and name not in self._in_force:
                    hint = did_you_mean(name, self._in_force)
                    self.compilation.project.feedback.notice(
                        f"{path}: lint_ignore names '{name}', which is no rule.{hint}"
                    )
        return ignores

    @cached_property
    def _path_ignores(self) -> list[tuple[Callable[[str], bool | None], tuple[str, ...]]]:
        project, prefix = self.compilation.project, self.compilation.site.files.wiki_prefix
        try:
            return [
                (pattern_matcher([pattern, _within(pattern, prefix)]), names)
                for pattern, names in project.config.ignore.items()
            ]
        except ValueError as error:
            raise project.error("ignore", f"'ignore' has a bad pattern: {error}") from error


def _within(pattern: str, wiki_prefix: str) -> str:
    """A pattern from the project root, as `check` prints paths, is one from the wiki root too."""
    return (
        "/" + pattern.removeprefix(wiki_prefix)
        if wiki_prefix and pattern.startswith(wiki_prefix)
        else pattern
    )


def _gives_way_to(rule: Rule) -> list[str]:
    return rule.query.header.get("unless", "").split() if rule.query else []
