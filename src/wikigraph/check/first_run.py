"""Which findings a wiki with no config is warned of: those that its owner did not mean, by all we can see."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import product

import msgspec

from wikigraph.check.doubts import Doubts
from wikigraph.check.finding import Hit, in_order
from wikigraph.check.habits import FEWEST_FOR_A_HABIT, Habit, case_of, hint_of
from wikigraph.check.lost_pages import INDEX_RULE, LostPages, about_targets
from wikigraph.check.rules import Rule
from wikigraph.check.surroundings import Surroundings
from wikigraph.check.ways import FailingWays, Way
from wikigraph.graph.compilation import Compilation
from wikigraph.policy.layers import is_built_in

_FEWEST_PAGES_TO_JUDGE = 10
_TARGETS_OF_A_MISREAD_SITE, _SHARE_OF_A_MISREAD_SITE = 10, 0.05
_LINK_RULE = "dead-link"


class FirstRun:
    """`hits` are those of the whole wiki. docs/checking.md has the reasons."""

    def __init__(
        self, compilation: Compilation, hits: Collection[Hit], rules: Iterable[Rule], habits: list[Habit]
    ) -> None:
        self._site, self._hits = compilation.site, hits
        self._rules = {rule.name: rule for rule in rules if is_built_in(rule.file)}
        self._about_targets = about_targets(self._rules.values())
        self._habits: dict[str, list[Habit]] = defaultdict(list)
        for habit in habits:
            self._habits[habit.rule.name].append(habit)
        # An agent keeps a log, and lists only what it has written. A person's index is also an outline.
        red_rules = [_LINK_RULE] if compilation.logs else [_LINK_RULE, INDEX_RULE]
        self._invited = set(product(red_rules, self._site.flavor.invited_cases))
        self._prunes_pages = self._site.flavor.gathers_red_links and not compilation.logs
        self._meant, self._unsure = self._cases("meant"), self._cases("unsure") | self._invited
        self._doubted = self._cases("doubted")
        self._dead = [hit for hit in hits if hit.rule in self._about_targets and not self._is_meant(hit)]
        self._doubts = Doubts(compilation, self._dead)
        self._surroundings = Surroundings(self._site, self._dead)
        self._lost = LostPages(compilation, self._dead, self._habits)
        self._ways = FailingWays(self._site, self._dead, self._lost.was_never_there)

    def _cases(self, key: str) -> set[tuple[str, str]]:
        return {(name, case) for name, rule in self._rules.items() for case in rule.header(key).split()}

    def reported(self, pages: set[str] | None) -> list[Hit]:
        """The findings on these pages, or on all."""
        return self._lost.with_history(sorted(self._standing(pages), key=in_order), self._rules.values())

    def _standing(self, pages: set[str] | None) -> Iterator[Hit]:
        for habits in self._habits.values():
            told = (each for each in habits if each.is_folded or each.is_announced)
            if habit := next((each for each in told if pages is None or each.first.path in pages), None):
                yield habit.finding()
        told_ways: set[Way] = set()
        for hit in (each for each in self._hits if pages is None or each.path in pages):
            habit = next((each for each in self._habits.get(hit.rule, ()) if each.covers(hit)), None)
            if not (habit and habit.is_folded):
                yield from self._weighed(hit, habit, told_ways)

    def _weighed(self, hit: Hit, habit: Habit | None, told_ways: set[Way]) -> Iterator[Hit]:
        """The finding, and with the first link of a failing way, why it is only info."""
        is_grave = hit.severity != "info" and hit.rule in self._rules
        is_mild = is_grave and self._is_mild(hit, habit)
        way = self._ways.of(hit) if is_grave and not is_mild and hit.rule in self._about_targets else None
        if way and way not in told_ways:
            told_ways.add(way)
            yield self._ways.finding(hit, way)
        yield msgspec.structs.replace(hit, severity="info") if is_mild or way else hit

    def _is_meant(self, hit: Hit) -> bool:
        return (hit.rule, case_of(hit)) in self._meant

    def _is_mild(self, hit: Hit, habit: Habit | None) -> bool:
        rule = self._rules[hit.rule]
        if self._is_meant(hit) and not (case_of(hit) == "copied" and self._lost.was_at_its_path(hit)):
            return True
        if rule.query and (self._doubts.is_imported(hit.path) or self._doubts.is_put_away(hit.path)):
            return True
        if rule.kind == "shape" and self._doubts.is_about_its_kind(hit.path):
            return True
        if hit.rule in self._about_targets and self._may_stay_dead(hit):
            return True
        if habit and habit.case == "attachment":  # Pictures leave a repository together, for their size.
            return True
        if not (habit or (hit.rule, case_of(hit)) in self._unsure or self._is_doubted(hit)):
            return False
        return hit.rule not in self._about_targets or not self._lost.is_lost(hit)

    def _may_stay_dead(self, hit: Hit) -> bool:
        return (
            self._is_built_otherwise
            or self._doubts.is_retired(hit.path)
            or self._doubts.may_be_in_submodule(hit)
            or self._lost.is_withheld(hit)
            or (_lacks_a_lead(hit) and hit.subject in self._never_seen)
            or (self._lost.was_never_there(hit) and self._surroundings.may_supply(hit))
            or (hit.rule == _LINK_RULE and self._prunes_pages and self._lost.was_pruned(hit))
        )

    @cached_property
    def _never_seen(self) -> set[str]:
        """The targets that git never had, if they are so many that they are plans, or out of our sight."""
        grave = (hit for hit in self._dead if hit.severity != "info" and _lacks_a_lead(hit))
        unseen = {hit.subject for hit in grave if self._lost.was_never_there(hit)}
        return unseen if len(unseen) >= FEWEST_FOR_A_HABIT else set()

    @cached_property
    def _is_built_otherwise(self) -> bool:
        """A site that seems full of dead links has a step in its build that we miss."""
        targets = {hit.subject for hit in self._dead if hit.severity != "info"}
        is_many = len(targets) >= max(
            _TARGETS_OF_A_MISREAD_SITE, _SHARE_OF_A_MISREAD_SITE * len(self._site.iris)
        )
        return is_many and self._site.flavor.serves_addresses

    def _is_doubted(self, hit: Hit) -> bool:
        """By the rest of the wiki, if there is enough of it."""
        if len(self._site.iris) < _FEWEST_PAGES_TO_JUDGE:
            return False
        if share := self._rules[hit.rule].header("listed"):
            return self._doubts.may_stand_alone(hit.path, float(share))
        is_doubted = (hit.rule, case_of(hit)) in self._doubted
        return is_doubted or (hit.rule in self._about_targets and self._doubts.may_work(hit))


def _lacks_a_lead(hit: Hit) -> bool:
    """Whether nothing says what a dead link should be."""
    return not hint_of(hit) and case_of(hit) not in ("schemeless", "nested")
