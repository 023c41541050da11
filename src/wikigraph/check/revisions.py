"""On which pages a kept graph's findings changed, so that a caller need not go through all of them."""

import os
from collections import defaultdict
from collections.abc import Collection
from datetime import date

from wikigraph.check.lint import ByPage, Lint
from wikigraph.check.rules import Rule, rules_in_force
from wikigraph.check.shapes.kept_results import Validation
from wikigraph.graph.compilation import Compilation, Delta

Mark = tuple[bytes, int]  # A moment of one graph. It means nothing to any other, in any process.
_SHAPES = ""


class Revisions:
    def __init__(self, compilation: Compilation) -> None:
        self._compilation, self._name, self._count = compilation, os.urandom(12), 0
        self._seen: dict[str, ByPage] = {}
        self._revised: dict[str, int] = {}

    @property
    def mark(self) -> Mark:
        return self._name, self._count

    def follow(self, delta: Delta) -> None:
        """A page's role and its `lint_ignore` decide which of its findings stand."""
        self._note(delta.pages)

    def _note(self, paths: Collection[str]) -> None:
        self._count += 1
        self._revised |= dict.fromkeys(paths, self._count)

    def since(self, mark: Mark | None, rules: Collection[Rule], today: date) -> set[str] | None:
        """The pages whose findings may differ from those at the mark. None is all."""
        for name, now in self._found(rules, today).items():
            before = self._seen.get(name, {})
            if before != now:  # What was not run again is the same object, which compares at once.
                self._note([path for path in {*before, *now} if before.get(path) != now.get(path)])
                self._seen[name] = dict(now)
        if mark is None or mark[0] != self._name:
            return None
        pages = {path for path, count in self._revised.items() if count > mark[1]}
        # A fault that several pages share is reported at the first, so those pages are looked at together.
        shared = (self._seen.get(rule.name, {}) for rule in rules if _is_wiki_wide(rule))
        return pages.union(*shared)

    def _found(self, rules: Collection[Rule], today: date) -> dict[str, ByPage]:
        compilation = self._compilation
        in_force = compilation.project.derived(rules_in_force)
        names = {name for rule in rules for name in (rule.name, *rule.header("unless").split())}
        queries = [rule for rule in in_force.values() if rule.query and rule.name in names]
        finish, at_shapes = compilation.follower(Lint).start(queries, today, None), defaultdict(list)
        if any(rule.kind == "shape" for rule in rules):
            for hit in compilation.follower(Validation).hits(in_force, None):
                at_shapes[hit.path].append(hit)
        return finish() | {_SHAPES: at_shapes}


def _is_wiki_wide(rule: Rule) -> bool:
    return "page" not in (rule.header("once") or "page").split()
