"""What a wiki does so often that it must be meant. Until it has a config, that is no fault."""

from collections.abc import Iterable, Mapping

import msgspec

from wikigraph.base.rdf import SH, text_of
from wikigraph.base.text import counted
from wikigraph.check.finding import Hit, in_order
from wikigraph.check.rules import Rule
from wikigraph.check.suggest import name_asked
from wikigraph.graph.compilation import Compilation
from wikigraph.policy.layers import is_built_in
from wikigraph.policy.shapes import active_shapes, rule_name, target_classes
from wikigraph.read.page import Page

FEWEST_FOR_A_HABIT = 5
_FEWEST_FOR_A_LAYOUT, _SHARE_FOR_A_LAYOUT = 3, 0.6


class Habit(msgspec.Struct, frozen=True):
    rule: Rule
    case: str  # Empty if it is the whole rule's.
    count: int
    among: int
    first: Hit
    noun: str = "page"

    def covers(self, hit: Hit) -> bool:
        if self.rule.kind == "shape":
            return hit.is_lack
        return not self.case or case_of(hit) == self.case

    @property
    def is_folded(self) -> bool:
        """Whether one finding stands for all. Otherwise each stays, as info."""
        return self.rule.kind == "shape" or self.rule.severity == "info"

    @property
    def is_announced(self) -> bool:
        """Whether text always shows a finding about it, since it costs the owner something."""
        return not self.rule.query or _is_toolless(self.rule, self.case)

    def finding(self) -> Hit:
        name, share = self.rule.name, f"{self.count:,} of {counted(self.among, self.noun)}"
        if self.rule.query:
            message = self.rule.query.header["message.habit"].replace("{share}", share)
            remedy = f"`wikigraph check --select {name}` lists them."
        else:
            message = f"{share} keep a layout of their own, so they were not held to ours."
            remedy = "`wikigraph validate` lists what they lack. `wikigraph init` picks a profile that fits."
        return Hit(
            name,
            "info",
            self.first.path,
            1,
            message,
            remedy,
            "habit",
            wiki_wide=True,
            is_always_shown=self.is_announced,
        )


def case_of(hit: Hit) -> str:
    return text_of(hit.row.get("case", '""'))


def form_of(hit: Hit) -> str:
    """How a dead link was written, as `Link.form` has it. Empty for a bare name."""
    return text_of(hit.row.get("form", '""'))


def hint_of(hit: Hit) -> str:
    return name_asked(text_of(hit.row.get("suggestion", '""')))


def habits_of(
    compilation: Compilation, rules: Iterable[Rule], found: Mapping[str, Iterable[Hit]], content_pages: int
) -> list[Habit]:
    """`found` has each rule's findings in the whole wiki."""
    habits = []
    for rule in (each for each in rules if is_built_in(each.file) and each.name in found):
        if rule.kind == "shape":
            habits += _layout(compilation, rule, [hit for hit in found[rule.name] if hit.section])
            continue
        for case, share in habit_shares(rule).items():
            if _is_toolless(rule, case) and compilation.site.flavor.has_a_tool:
                continue
            others = f"{rule.header('unsure')} {rule.header('meant')}".split()
            cases = [case, *others] if case == "placeholder" else [case]
            hits = [hit for hit in found[rule.name] if not case or case_of(hit) in cases]
            # By target, so that the many links to one deleted page are no habit.
            count = len({hit.subject or hit.path if case else hit.path for hit in hits})
            if case in compilation.site.flavor.invited_cases and not compilation.catalogs:
                share = 0
            if count >= max(FEWEST_FOR_A_HABIT, share * content_pages):
                among = len(compilation.site.iris) if rule.header("history") else content_pages
                habits.append(Habit(rule, case, count, among, min(hits, key=in_order)))
    return habits


def habit_shares(rule: Rule) -> dict[str, float]:
    """By case, the share of the content pages from which on the rule's findings are a habit."""
    header = rule.query.header if rule.query and is_built_in(rule.file) else {}
    return {key.partition(".")[2]: float(value) for key, value in header.items() if key.startswith("habit")}


def _is_toolless(rule: Rule, case: str) -> bool:
    """Whether the case is a habit only in a wiki with no known tool."""
    return case in rule.header("toolless").split()


def _layout(compilation: Compilation, rule: Rule, lacking: list[Hit]) -> list[Habit]:
    shapes, pages = compilation.project.shapes, {hit.path for hit in lacking}
    if not pages:
        return []
    shape = next(each for each in active_shapes(shapes) if rule_name(shapes, each) == rule.name)
    kind = target_classes(shapes, shape)[0]
    among = len(compilation.facts.instances(kind))
    noun = f"{compilation.project.vocabulary.spelling(kind)} page"
    if len(pages) >= _FEWEST_FOR_A_LAYOUT:
        is_habit = len(pages) >= _SHARE_FOR_A_LAYOUT * among
    else:
        asked = (shapes.objects(each, SH.hasValue) for each in shapes.objects(shape, SH.property))
        ours = {text_of(name) for names in asked for name in names}
        is_habit = len(pages) == among and any(
            _has_own_sections(compilation.pages[path], ours, sum(hit.path == path for hit in lacking))
            for path in pages
        )
    return [Habit(rule, "", len(pages), among, min(lacking, key=in_order), noun)] if is_habit else []


def _has_own_sections(page: Page, ours: set[str], lacks: int) -> bool:
    """Whether several of ours are missing and others stand there. A half-written page has none."""
    sections = (each for nth, each in enumerate(page.headings) if nth or each.level > 1)
    return lacks > 1 and any(each.filled and each.name not in ours for each in sections)
