"""Which findings a change brought, and which it cured."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date
from itertools import combinations
from typing import Any, NamedTuple

from wikigraph.base.errors import WikigraphError
from wikigraph.check.finding import SEVERITIES, Hit
from wikigraph.check.rules import KINDS, Kind, rules_in_force
from wikigraph.check.run import Check
from wikigraph.graph.compilation import Compilation
from wikigraph.policy.project import Project
from wikigraph.read.discover import without_suffix
from wikigraph.review.comparison import Comparison
from wikigraph.review.naming import span_of

_Identity = tuple[str, str, str]
_Known = list[tuple[_Identity, Hit]]


class Found(NamedTuple):
    """One revision's findings. A wiki's habit or its baseline may hide one, and that does not cure it."""

    every: Sequence[Hit] = ()
    reported: Sequence[Hit] = ()

    @classmethod
    def by(cls, check: Check) -> "Found":
        return cls(check.every_hit + check.covered_by_shapes, check.hits)


def found_earlier(
    compilation: Compilation,
    today: date,
    kinds: Collection[Kind] = KINDS,
    select: Sequence[str] = (),
    ignore: Sequence[str] = (),
) -> Found:
    """In a revision that may not have had every rule that is named."""
    known = compilation.project.derived(rules_in_force)
    chosen, ignored = ([name for name in names if name in known] for names in (select, ignore))
    return Found.by(
        Check(compilation, today=today, kinds=kinds, select=chosen, ignore=ignored, baseline=None)
    )


class Since:
    """For `check --since`: the files as they are, and a revision whose findings are no news."""

    def __init__(self, project: Project, revision: str, look: Callable[[Compilation], Found]) -> None:
        span = span_of(project.wiki, revision)
        if span.new:
            raise WikigraphError(
                f"--since takes one revision. To compare two, run `wikigraph diff {revision}`."
            )
        self._pair = Comparison(project, span, look)
        self.compilation = self._pair.compilation

    def brought(self, check: Check) -> list[Hit]:
        return gone_and_new(self._pair.earlier or Found(), Found.by(check), self._pair.renames)[1]


def gone_and_new(old: Found, new: Found, renames: Mapping[str, str]) -> tuple[list[Hit], list[Hit]]:
    """A finding follows its page. One that got graver is gone and new, and one that got milder neither."""
    names = {without_suffix(before): without_suffix(after) for before, after in renames.items()}

    def moved(hit: Hit) -> _Identity:
        rule, path, subject = hit.identity
        key, space, page = subject.partition(" ")
        return rule, renames.get(path, path), names.get(subject) or key + space + names.get(page, page)

    gone = [(moved(hit) if renames else hit.identity, hit) for hit in old.every]
    come = [(hit.identity, hit) for hit in new.every]
    # Of several with one identity, those that read the same are the ones that stayed.
    gone, come = _cancelled(gone, come, "message", {})
    for eased in ({}, *({graver: milder} for graver, milder in combinations(SEVERITIES, 2))):
        gone, come = _cancelled(gone, come, "rule", eased)
    return _reported(gone, old), _reported(come, new)


def _cancelled(old: _Known, new: _Known, alike: str, eased: Mapping[Any, str]) -> tuple[_Known, _Known]:
    """Each side, less what the other has with the same field `alike`, and the same or an `eased` severity."""
    before = [(each, getattr(hit, alike), eased.get(hit.severity, hit.severity)) for each, hit in old]
    after = [(each, getattr(hit, alike), hit.severity) for each, hit in new]
    return _beyond(old, before, Counter(after)), _beyond(new, after, Counter(before))


def _beyond(known: _Known, keys: Sequence[object], left: Counter[Any]) -> _Known:
    kept = []
    for each, key in zip(known, keys, strict=True):
        if left.get(key):
            left[key] -= 1
        else:
            kept.append(each)
    return kept


def _reported(known: _Known, found: Found) -> list[Hit]:
    wanted = {(hit.identity, hit.line, hit.message) for _, hit in known}
    return [hit for hit in found.reported if (hit.identity, hit.line, hit.message) in wanted]
