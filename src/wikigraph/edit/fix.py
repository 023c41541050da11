"""`fix`: edits that are tried on a draft of the wiki, and kept only if checking it shows no harm."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import msgspec

from wikigraph.base.atomic import refuse_if_read_only
from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import WG, Term, literal
from wikigraph.check.finding import Hit
from wikigraph.check.rules import KINDS, choose_rules, rules_in_force
from wikigraph.check.run import Check
from wikigraph.edit.draft import Draft
from wikigraph.edit.files import Change
from wikigraph.edit.remedies import FIXABLE, REMEDIES, Remedy
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.site import Site

_ByPage = dict[str, list[Hit]]


class _HeldBack(NamedTuple):
    reason: str
    path: str  # Of the page that would be edited.
    rule: str


class Fixes(msgspec.Struct, frozen=True):
    draft: Draft
    fixed: Counter[str]  # How many findings of each rule are gone.
    left: Counter[str]  # Besides those that an objection held back.


class _Checked:
    def __init__(self, draft: Draft, rules: list[str], today: date) -> None:
        self.draft, self.compilation = draft, Compilation(draft.site)
        self.hits = Check(self.compilation, today=today, select=rules).every_hit
        self.counts = Counter(hit.identity for hit in self.hits)
        self.serious = Counter((hit.identity, hit.severity) for hit in self.hits if hit.severity != "info")

    @cached_property
    def dead_names(self) -> set[tuple[Term, Term]]:
        """Each page with a bare value of its own that names nothing, and so is stated as text."""
        iris, notes = self.compilation.site.iris, self.compilation.statements.every_note()
        unlinked = (each for each in notes if each.oddity in ("unlinked", "lost-source"))
        return {(iris[each.page], literal(each.written)) for each in unlinked}


def plan_fixes(
    site: Site,
    *,
    today: date,
    select: Sequence[str] = (),
    ignore: Sequence[str] = (),
    pages: Collection[str] | None = None,
    subject: str | None = None,
) -> Fixes:
    """Nothing is written. With `pages`, only findings on those are mended, in whichever file it takes.

    With `subject`, only those about it.
    """
    in_force = rules_in_force(site.project)
    chosen = [rule.name for rule in choose_rules(in_force, KINDS, select, ignore)]
    if unfixable := [name for name in chosen if select and name not in FIXABLE]:
        raise WikigraphError(f"`fix` has no safe fix for '{unfixable[0]}'. It mends: {', '.join(FIXABLE)}.")
    # A shape's parts have severities of their own.
    serious = [rule for rule in in_force.values() if rule.severity != "info" or rule.kind == "shape"]
    mended = [name for name in chosen if name in FIXABLE and (select or not _needs_asking(site, name))]
    checked = [rule.name for rule in serious if rule.enabled] + mended
    return _Planner(site, checked, mended, pages, subject, today, is_asked=bool(select)).plan()


def page_to_mend(compilation: Compilation, hit: Hit) -> str | None:
    """The page that a remedy for this finding would edit. Quick, since it does not try the edit for harm."""
    for remedy in (each for each in REMEDIES if hit.rule in each.rules):
        draft, (path,) = Draft(compilation.site), remedy.pages_to_edit(compilation, [hit])
        if path and remedy.exceptions and any(remedy.exceptions(compilation, path, [hit])):
            continue
        with suppress(WikigraphError):
            if path and remedy.edit(draft, compilation, path, [hit]) != draft.text(path):
                return path
    return None


def _needs_asking(site: Site, rule: str) -> bool:
    """In a site that we do not read, a link that looks loose may well be right."""
    return not site.flavor.is_understood and any(
        rule in each.rules for each in REMEDIES if each.rewrites_links
    )


class _Planner:
    def __init__(
        self,
        site: Site,
        checked: list[str],
        chosen: list[str],
        pages: Collection[str] | None,
        subject: str | None,
        today: date,
        *,
        is_asked: bool,
    ) -> None:
        """`is_asked` says that the user named the rules."""
        self._is_asked, self._subject = is_asked, subject
        self._checked, self._chosen, self._pages, self._today = checked, chosen, pages, today
        self._now = _Checked(Draft(site), checked, today)
        self._held_back: dict[Remedy, list[_HeldBack]] = {}
        mirrors = site.listing.mirrors()
        # An edit to a file that a symbolic link makes two pages would have to be right for both.
        self._editable = site.listing.pages.keys() - {*mirrors, *mirrors.values()}

    def plan(self) -> Fixes:
        """One fix can uncover another, so this goes round until every remedy has found nothing to do."""
        found = self._wanted(FIXABLE)
        idle_at: dict[tuple[str, ...], _Checked] = {}
        while pending := [remedy for remedy in REMEDIES if idle_at.get(remedy.rules) is not self._now]:
            for remedy in pending:
                idle_at[remedy.rules] = self._now
                self._attempt(remedy, self._by_page(remedy))
        left = Counter(hit.rule for hit in self._wanted(FIXABLE))
        held_back = list(chain.from_iterable(self._held_back.values()))
        self._explain(held_back)
        fixed = Counter(hit.rule for hit in found) - left
        return Fixes(self._now.draft, fixed, left - Counter(each.rule for each in held_back))

    def _explain(self, held_back: list[_HeldBack]) -> None:
        by_reason = defaultdict(list)
        for each in held_back:
            by_reason[each.reason].append(each)
        for reason, alike in by_reason.items():
            rules, paths = sorted({each.rule for each in alike}), {each.path for each in alike}
            where = min(paths) + f" and {len(paths) - 1:,} more" * (len(paths) > 1)
            self._now.draft.project.feedback.notice(
                f"{reason} `wikigraph fix --select {','.join(rules)}` tries anyway, in {where}."
            )

    def _wanted(self, rules: Collection[str]) -> list[Hit]:
        return [
            hit
            for hit in self._now.hits
            if hit.rule in rules
            and hit.rule in self._chosen
            and (self._pages is None or hit.path in self._pages)
            and self._subject in (None, hit.subject)
        ]

    def _by_page(self, remedy: Remedy) -> _ByPage:
        found: _ByPage = defaultdict(list)
        hits = self._wanted(remedy.rules)
        for hit, path in zip(hits, remedy.pages_to_edit(self._now.compilation, hits), strict=True):
            if path in self._editable:
                found[path].append(hit)
        return found if self._is_asked else self._unopposed(remedy, found)

    def _unopposed(self, remedy: Remedy, work: _ByPage) -> _ByPage:
        unopposed: _ByPage = defaultdict(list)
        self._held_back[remedy] = []
        for path, hits in work.items():
            for hit, reason in zip(
                hits, remedy.reasons_against(self._now.compilation, path, hits), strict=True
            ):
                if reason:
                    self._held_back[remedy].append(_HeldBack(reason, path, hit.rule))
                else:
                    unopposed[path].append(hit)
        return unopposed

    def _attempt(self, remedy: Remedy, work: _ByPage) -> None:
        """Keep all these edits if they are safe. Else narrow down to those that are."""
        changes = {
            path: change for path, hits in work.items() if (change := self._change(remedy, path, hits))
        }
        if not changes:
            return
        trial = _Checked(self._now.draft.with_changes(changes), self._checked, self._today)
        harmed = self._harmed(trial) | {path for path in changes if not self._is_mended(trial, work[path])}
        if not harmed:
            self._now = trial
            return
        for part in _narrowed({path: work[path] for path in changes}, harmed):
            self._attempt(remedy, part)

    def _change(self, remedy: Remedy, path: str, hits: list[Hit]) -> Change | None:
        draft = self._now.draft
        try:
            text = remedy.edit(draft, self._now.compilation, path, hits)
            if text == draft.text(path):
                return None
            change = draft.change(path, text)
            refuse_if_read_only(change.file)
        except WikigraphError as error:
            draft.project.feedback.notice(str(error))
            return None
        return change

    def _is_mended(self, trial: _Checked, hits: list[Hit]) -> bool:
        return any(trial.counts[hit.identity] < self._now.counts[hit.identity] for hit in hits)

    def _harmed(self, trial: _Checked) -> set[str]:
        """The pages that gain an error or a warning, or lose a fact other than a dead link or name."""
        gained = trial.serious - self._now.serious
        harmed = {hit.path for hit in trial.hits if (hit.identity, hit.severity) in gained}
        paths, after = trial.compilation.site.paths, trial.compilation.facts.stated
        missing = set(self._now.compilation.facts.instances(WG.MissingPage))
        for predicate, pairs in self._now.compilation.facts.stated.items():
            lost = pairs.keys() - after.get(predicate, {}).keys() - self._now.dead_names
            harmed |= {
                paths.get(subject, "") for subject, value in lost if missing.isdisjoint((subject, value))
            }
        return harmed


def _narrowed(work: _ByPage, harmed: set[str]) -> list[_ByPage]:
    """Smaller lots to try. An edit for a single finding that harms its own page is given up."""
    suspects = {path: hits for path, hits in work.items() if path in harmed}
    others = [(path, hits) for path, hits in work.items() if path not in harmed]
    if not suspects and len(others) > 1:
        return [dict(others[::2]), dict(others[1::2])]
    divisible = {path: hits for path, hits in (suspects or work).items() if len(hits) > 1}
    halves = [{path: hits[start::2] for path, hits in divisible.items()} for start in (0, 1)]
    return [dict(others), *halves] if suspects else halves
