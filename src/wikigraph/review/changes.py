"""What differs between two revisions, as the wiki's authors would say it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any, Literal

import msgspec

from wikigraph.base import sparql
from wikigraph.base.process import collector_paused
from wikigraph.base.rdf import WG, is_iri
from wikigraph.base.text import fold_name
from wikigraph.check.finding import Finding
from wikigraph.check.run import Check
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Kind
from wikigraph.insight.metrics import Health
from wikigraph.policy import layers
from wikigraph.policy.project import Project
from wikigraph.read.blocks import find_blocks
from wikigraph.read.discover import name_of
from wikigraph.read.page import Page
from wikigraph.review.comparison import Comparison
from wikigraph.review.findings import Found, found_earlier, gone_and_new
from wikigraph.review.naming import Span
from wikigraph.review.snapshot import Snapshot

VERSION = 1
Cause = Literal["removed", "retired", "changed"]
_CAUSES: tuple[Cause, ...] = ("removed", "retired", "changed")


class End(msgspec.Struct, frozen=True):
    name: str
    commit: str


class PageChange(msgspec.Struct, frozen=True):
    change: Literal["added", "removed", "renamed", "edited"]
    path: str
    title: str
    types: list[str]
    old_path: str | None = None


class EdgeChange(msgspec.Struct, frozen=True, order=True):
    path: str
    edge: str
    change: Literal["added", "removed"]
    target: str
    kind: Kind
    line: int


class ValueChange(msgspec.Struct, frozen=True, order=True):
    path: str
    key: Literal["status", "type"]
    old: str | None
    new: str | None


class Dependent(msgspec.Struct, frozen=True):
    path: str
    edge: str
    rests_on: str
    cause: Cause
    through: str | None = None  # The page that `edge` leads to, where that is not `rests_on` itself.


class MetricChange(msgspec.Struct, frozen=True):
    name: str  # Its place in the JSON of `metrics`.
    old: float | None
    new: float | None


class Changes(msgspec.Struct, frozen=True):
    """Paths are from the wiki root, and are the new ones of pages that moved."""

    version: int
    old: End
    new: End | None
    pages: list[PageChange]
    values: list[ValueChange]
    edges: list[EdgeChange]
    dependents: list[Dependent]
    new_findings: list[Finding]
    gone_findings: list[Finding]
    metrics: list[MetricChange]


@collector_paused()
def changes_in(project: Project, span: Span, today: date) -> Changes:
    # The figures come first, so that the other core has work while the check is prepared.
    pair = Comparison(project, span, lambda at: (at.follower(Health).start(today), found_earlier(at, today)))
    old_figures, found = pair.earlier or (dict, Found())
    new_figures = pair.compilation.follower(Health).start(today)
    now = Found.by(Check(pair.compilation, today=today, baseline=None))
    gone, new = gone_and_new(found, now, pair.renames)
    pages, values = sorted(_pages(pair), key=lambda each: each.path), sorted(_values(pair))
    edges = _edges(pair.old, pair.new, pair.renames)
    return Changes(
        VERSION,
        End(*span.old),
        End(*span.new) if span.new else None,
        pages,
        values,
        edges,
        _dependents(pair, pages, values, edges),
        [hit.finding() for hit in new],
        [hit.finding() for hit in gone],
        _metrics(old_figures(), new_figures()),
    )


def _kept(pair: Comparison[Any]) -> dict[str, str]:
    """The new path of each page that both revisions have."""
    return {path: path for path in pair.old.files if path in pair.new.files} | pair.renames


def _types(pair: Comparison[Any], side: Snapshot, path: str) -> list[str]:
    spelling = pair.compilation.project.vocabulary.spelling
    return sorted({spelling(kind) for kind, _ in side.identities[path].types})


def _pages(pair: Comparison[Any]) -> Iterator[PageChange]:
    old, new, kept = pair.old, pair.new, _kept(pair)

    def described(side: Snapshot, path: str) -> tuple[str, str, list[str]]:
        return path, side.identities[path].title, _types(pair, side, path)

    yield from (PageChange("removed", *described(old, path)) for path in old.files.keys() - kept.keys())
    yield from (PageChange("added", *described(new, path)) for path in new.files.keys() - set(kept.values()))
    for before, path in kept.items():
        if before != path:
            yield PageChange("renamed", *described(new, path), before)
        elif old.keys[path] != new.keys[path] and pair.text(old, path) != pair.text(new, path):
            yield PageChange("edited", *described(new, path))


def _values(pair: Comparison[Any]) -> Iterator[ValueChange]:
    old, new = pair.old, pair.new
    had, has = old.statuses, new.statuses
    for before, path in _kept(pair).items():
        if had.get(before) != has.get(path):
            yield ValueChange(path, "status", had.get(before), has.get(path))
        if old.identities[before].types != new.identities[path].types:
            one, other = (", ".join(_types(pair, *each)) or None for each in ((old, before), (new, path)))
            if one != other:
                yield ValueChange(path, "type", one, other)


def _edges(old: Snapshot, new: Snapshot, renames: Mapping[str, str]) -> list[EdgeChange]:
    """What authors wrote. An edge stays the same when an end of it moves, or its target comes or goes."""
    gone, come = _own_edges(old, new, "removed", renames), _own_edges(new, old, "added", {})

    def exact(edge: EdgeChange) -> object:
        return edge.path, edge.edge, edge.kind, edge.target

    def by_name(edge: EdgeChange, *, is_missing: bool) -> object:
        return edge.path, edge.edge, is_missing, fold_name(name_of(edge.target))

    stayed = set(map(exact, gone)) & set(map(exact, come))
    gone, come = ([each for each in side if exact(each) not in stayed] for side in (gone, come))
    moved = {after: before for before, after in renames.items()}
    # A link to a page that moved, which was left as it was written.
    written = [msgspec.structs.replace(each, target=moved.get(each.target, each.target)) for each in gone]
    had, has = ({by_name(e, is_missing=e.kind == "missing") for e in side} for side in (written, come))
    return sorted(
        [
            e
            for e, w in zip(gone, written, strict=True)
            if by_name(w, is_missing=e.kind != "missing") not in has
        ]
        + [e for e in come if by_name(e, is_missing=e.kind != "missing") not in had]
    )


def _own_edges(
    side: Snapshot, other: Snapshot, change: Literal["added", "removed"], renames: Mapping[str, str]
) -> list[EdgeChange]:
    found = []
    for predicate, edge in side.edges.items():
        lines = side.facts.stated[predicate]
        for page, value in lines.keys() - other.facts.stated[predicate].keys():
            if is_iri(value) and (path := side.paths.get(page)):
                kind, target = side.target(value)
                target = renames.get(target, target) if kind == "page" else target
                found.append(
                    EdgeChange(renames.get(path, path), edge, change, target, kind, lines[page, value])
                )
    return found


def _body(text: str) -> list[str]:
    """Its words, so that neither a new key nor a wrapped line sends a reviewer to other pages."""
    blocks = find_blocks(text)
    return text[blocks[-1].end if blocks else 0 :].split()


def _is_rewritten(pair: Comparison[Any], page: PageChange, relinked: set[str]) -> bool:
    """Not if its links were only made to follow a move. `relinked` are the pages with other edges."""
    texts = [pair.text(pair.old, page.old_path or page.path), pair.text(pair.new, page.path)]
    if pair.renames and page.path not in relinked:
        parse = pair.compilation.site.parse
        texts = [_without_targets(text, parse(text)) for text in texts]
    return _body(texts[0]) != _body(texts[1])


def _without_targets(text: str, page: Page) -> str:
    data, kept, done = text.encode(), [], 0
    for start, end in sorted((each.target_start, each.target_end) for each in page.links):
        kept.append(data[done:start])
        done = max(done, end)
    return b"".join([*kept, data[done:]]).decode()


def _retired(side: Snapshot, project: Project) -> set[str]:
    replaced = {side.paths[page] for page, _ in side.facts.pairs(WG.supersededBy) if page in side.paths}
    return replaced | {path for path, each in side.statuses.items() if project.vocabulary.is_retired(each)}


def _resting(side: Snapshot, compilation: Compilation) -> dict[str, dict[str, str]]:
    """By page, those that rest on it and their edge. The query `impact` says which edges count."""
    project, found = compilation.project, defaultdict[str, dict[str, str]](dict)
    vocabulary, paths = project.vocabulary, side.paths
    impact = project.query_file(project.files(layers.EXPLORE)["impact"])
    for predicate in sorted(sparql.named_iris(impact.text) & vocabulary.inverses.keys()):
        edge = vocabulary.spelling(vocabulary.inverses[predicate])
        for basis, page in side.facts.pairs(predicate):
            if basis in paths and page in paths and basis != page:
                found[paths[basis]].setdefault(paths[page], edge)
    return found


def _dependents(
    pair: Comparison[Any], pages: list[PageChange], values: list[ValueChange], edges: list[EdgeChange]
) -> list[Dependent]:
    """Each direct one. Of those further off, each once, under the gravest and then the nearest cause."""
    old, new, project, kept = pair.old, pair.new, pair.compilation.project, _kept(pair)
    retired = _retired(new, project)
    edited, relinked = (
        (each for each in pages if each.change in ("edited", "renamed")),
        {each.path for each in edges},
    )
    rewritten = {each.path for each in edited if _is_rewritten(pair, each, relinked)}
    causes: dict[Cause, set[str]] = {
        "removed": old.files.keys() - kept.keys(),
        "retired": (retired & set(kept.values())) - {kept.get(each) for each in _retired(old, project)},
    }
    causes["changed"] = (rewritten | {each.path for each in values if each.key == "status"}) - retired
    resting = _resting(new, pair.compilation)
    before = _resting(old, pair.compilation) if causes["removed"] else {}
    for path in causes["removed"]:
        resting[path] = {kept[page]: edge for page, edge in before.get(path, {}).items() if page in kept}
    # Whoever wrote a page in this change had the others before them.
    written = rewritten | {each.path for each in pages if each.change == "added"}
    found, seen = [], retired | written
    for cause in _CAUSES:
        frontier = []
        for basis in sorted(causes[cause]):
            for path, edge in sorted(resting[basis].items()):
                is_heir = new.facts.holds(new.iris[path], WG.supersedes, new.iris.get(basis, ""))
                if not (path in retired or is_heir or (cause != "retired" and path in written)):
                    found.append(Dependent(path, edge, basis, cause))
                    frontier += [] if path in seen else [(path, basis)]
                    seen.add(path)
        for through, basis in frontier:  # It grows on the way.
            for path, edge in sorted(resting[through].items()):
                if path not in seen and path != basis:
                    seen.add(path)
                    found.append(Dependent(path, edge, basis, cause, through))
                    frontier.append((path, basis))
    return found


def _figures(metrics: Mapping[str, Any]) -> dict[str, float | None]:
    return {
        f"{group}.{name}": value
        for group, figures in metrics.items()
        for name, value in figures.items()
        if type(value) in (int, float)
    }


def _metrics(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[MetricChange]:
    had, has = _figures(old), _figures(new)
    return [
        MetricChange(name, had.get(name), has.get(name))
        for name in has | had
        if had.get(name) != has.get(name)
    ]
