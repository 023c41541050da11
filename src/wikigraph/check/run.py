"""A whole check: which rules run, on which pages, and which of their findings stand."""

from collections.abc import Callable, Collection, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Literal

from wikigraph.base.errors import did_you_mean
from wikigraph.base.memory import collector_paused
from wikigraph.base.rdf import FIELD, WG, Triple, text_of
from wikigraph.check.baseline import beyond, configured_baseline, read_baseline
from wikigraph.check.finding import Hit, in_order
from wikigraph.check.habits import Habit, habits_of, tolerated
from wikigraph.check.lint import LintRun
from wikigraph.check.rules import KINDS, Kind, Rule, choose_rules, rules_in_force
from wikigraph.check.shacl import ShapeFindings
from wikigraph.check.validation import validation_report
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
    ) -> None:
        """With `pages`, only findings on those paths are reported."""
        project = compilation.project
        self.compilation, self._today, self._reported = compilation, today, pages
        self._baseline = configured_baseline(project) if baseline == "configured" else baseline
        is_first_run = not project.view.kind(project.config_file) and not self._baseline
        self._is_lenient = is_first_run and "lint" in kinds and not select
        self._pages = None if self._is_lenient else pages
        self._in_force = rules_in_force(compilation.project)
        self.rules = choose_rules(self._in_force, kinds, select, ignore)
        self.covered_by_shapes: list[Hit] = []  # What `hits` leaves out, but a lint alone would report.
        self._lint: LintRun | None = None  # It lasts as long as this does, since its store is slow to free.

    @cached_property
    def validation(self) -> list[Triple]:
        return validation_report(self.compilation, self._pages)

    @cached_property
    def hits(self) -> list[Hit]:
        """What is reported: less what the baseline accepts, and on a first run what is the wiki's habit."""
        if self._baseline:
            accepted = read_baseline(self._baseline)
            return beyond(self.every_hit, accepted)
        if not self._is_lenient:
            return self.every_hit
        pages = None if self._reported is None else set(self._reported)
        hits = [hit for hit in self.every_hit if pages is None or hit.path in pages]
        return sorted(tolerated(hits, self.habits(), pages), key=in_order)

    @property
    def baselined(self) -> int:
        return len(self.every_hit) - len(self.hits) if self._baseline else 0

    def habits(self) -> list[Habit]:
        found: dict[str, list[Hit]] = {}
        for hit in self.every_hit:
            found.setdefault(hit.rule, []).append(hit)
        content = sum(each.role == WG.ContentPage for each in self.compilation.statements.identities.values())
        return habits_of(self.compilation, self.rules, found, content)

    @cached_property
    def every_hit(self) -> list[Hit]:
        names = {rule.name for rule in self.rules}
        # A rule that another gives way to must run even if it is not chosen, or its faults would change name.
        rivals = {name for rule in self.rules for name in _gives_way_to(rule) if name in self._in_force}
        queries = [rule for rule in self._in_force.values() if rule.query and rule.name in names | rivals]
        with collector_paused():
            self._lint = lint = LintRun(self.compilation, queries, self._today) if queries else None
            hits = self._shape_hits(names) if any(rule.kind == "shape" for rule in self.rules) else []
            by_rule = (
                lint.hits(lambda rule, path: self._applies(rule, path, rule.name in rivals)) if lint else {}
            )
        reported_sections = {(hit.path, hit.line) for hit in hits if hit.section or hit.line > 1}
        for rule in self.rules:
            taken = {(hit.path, hit.subject) for name in _gives_way_to(rule) for hit in by_rule.get(name, ())}
            for hit in by_rule.get(rule.name, ()):
                if (hit.path, hit.subject) not in taken and self._applies(rule, hit.path):
                    is_covered = (hit.path, hit.line) in reported_sections and _SHAPES in _gives_way_to(rule)
                    (self.covered_by_shapes if is_covered else hits).append(hit)
        return sorted(hits, key=in_order)

    def _shape_hits(self, names: set[str]) -> list[Hit]:
        hits = ShapeFindings(self.compilation, self.validation, self._in_force).hits()
        return [
            hit for hit in hits if hit.rule in names and self._applies(self._in_force[hit.rule], hit.path)
        ]

    def _applies(self, rule: Rule, path: str, even_if_ignored: bool = False) -> bool:
        if self._pages is not None and path not in self._pages:
            return False
        if path in self._muted:
            return False
        if path in self._reading_only and not (rule.query and rule.query.header.get("history")):
            return False
        if even_if_ignored:
            return True
        if not self._own_ignores.get(path, set()).isdisjoint((rule.name, _ALL)):
            return False
        return not any(
            matches(path) for matches, names in self._path_ignores if rule.name in names or _ALL in names
        )

    @cached_property
    def _muted(self) -> set[str]:
        site = self.compilation.site
        return site.ignored_by_git() | set(filter(site.flavor.is_muted, site.listing.pages))

    @cached_property
    def _reading_only(self) -> set[str]:
        """Logs and lint reports are history, and an unreadable page has one fault."""
        identities, pages = self.compilation.statements.identities, self.compilation.pages
        return {
            path
            for path, page in pages.items()
            if identities[path].is_history or (page.problems and page.is_unreadable)
        }

    @cached_property
    def _own_ignores(self) -> dict[str, set[str]]:
        ignores: dict[str, set[str]] = {}
        for page, value in self.compilation.facts.stated.get(FIELD.lint_ignore, ()):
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
