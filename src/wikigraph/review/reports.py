"""Changes for a person: at a terminal, or as a pull request's comment."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from wikigraph.base.text import counted, markdown_text, shorten
from wikigraph.check.finding import SEVERITIES, Finding
from wikigraph.query.text_formats import aligned
from wikigraph.read.discover import name_of
from wikigraph.review.changes import Changes, Dependent, EdgeChange, End

_PLAIN_LINK = "mentions"
_MOST_NAMES, _MOST_OPEN_ROWS, _MOST_BRIEF_ROWS, _MOST_ROWS = 5, 15, 20, 50
_SECTION_BYTES = 7_500  # All eight then fit the 65,536 characters of a comment on GitHub.
_LONGEST_CELL = 400
_PAGE_CHANGES = ("removed", "renamed", "edited", "added")  # What may lose knowledge comes before a cut.
_SIGNS = {"added": "+", "removed": "-"}
_LABELS = {
    "pages.total": "Pages",
    "compounding.ratio": "Pages per ingest",
    "compounding.ingests": "Ingests",
    "sources.count": "Sources",
    "links.typed": "Pairs with a typed edge",
    "links.typed_share": "Typed share of links",
    "reciprocity.rate": "Edges that are linked back",
    "orphans.count": "Orphans",
    "dead_links.count": "Dead links",
    "freshness.median_age_days": "Median age in days",
}

Row = tuple[str, ...]


class _Section(NamedTuple):
    title: str
    columns: Row
    rows: list[Row]
    is_folded: bool | None = None  # In markdown. None leaves it to the length.


def headline(changes: Changes) -> str:
    start, end = _revision(changes.old), _revision(changes.new) if changes.new else "the files"
    return f"Wiki changes from {start} to {end}"


def _revision(end: End) -> str:
    return end.commit[:7] if end.commit.startswith(end.name) else f"{end.name} ({end.commit[:7]})"


def summary_of(changes: Changes) -> str:
    pages = Counter[str](each.change for each in changes.pages)
    edges = Counter(("link" if e.edge == _PLAIN_LINK else "edge", e.change) for e in changes.edges)
    parts = {
        "Pages": [f"{pages[each]:,} {each}" for each in _PAGE_CHANGES if pages[each]],
        **{
            title: [f"{edges[kind, each]:,} {each}" for each in ("added", "removed") if edges[kind, each]]
            for title, kind in (("Edges", "edge"), ("Links", "link"))
        },
    }
    told = [f"{title}: {', '.join(counts)}." for title, counts in parts.items() if counts]
    new, gone = _severities(changes.new_findings), _severities(changes.gone_findings)
    findings = f"New findings: {new}." if new else "No new findings."
    return " ".join([*(told or ["No page changed."]), findings, *([f"Gone: {gone}."] if gone else [])])


def _severities(findings: Sequence[Finding]) -> str:
    counts = Counter(each.severity for each in findings)
    return ", ".join(counted(counts[s], s, "info" if s == "info" else "") for s in SEVERITIES if counts[s])


def _sections(changes: Changes, *, is_brief: bool) -> list[_Section]:
    """What a reviewer must act on comes first. In brief, long lists are cut and like findings share a row."""

    def names(found: Sequence[str]) -> str:
        shown = found[:_MOST_NAMES] if is_brief and len(found) > _MOST_NAMES + 1 else found
        return ", ".join(shown) + f" and {len(found) - len(shown):,} more" * (len(found) > len(shown))

    def findings(title: str, found: Sequence[Finding], *, is_urgent: bool = False) -> _Section:
        places: dict[tuple[str, str, int], list[str]] = defaultdict(list)
        for number, each in enumerate(sorted(found, key=lambda f: (SEVERITIES.index(f.severity), f.rule))):
            text = f"{each.message} {each.help}" if is_urgent else each.message
            key = f"{each.severity}[{each.rule}]", text, 0 if is_brief else number
            places[key].append(f"{each.path}:{each.line}")
        rows: list[Row] = [(rule, names(where), text) for (rule, text, _), where in places.items()]
        return _Section(title, ("Rule", "Where", "Finding"), rows, is_folded=not is_urgent)

    new = changes.new_findings
    values: list[Row] = [(v.path, v.key, v.old or "(none)", v.new or "(none)") for v in changes.values]
    resting: list[Row] = [
        (path, cause, names(direct) + f"; {counted(further, 'page')} further off" * bool(further))
        for path, cause, direct, further in _resting(changes.dependents)
    ]
    edges: list[Row] = [(path, edge, names(targets)) for path, edge, targets in _edges(changes)]
    sections = [
        findings(
            "New errors and warnings", [each for each in new if each.severity != "info"], is_urgent=True
        ),
        _Section("Statuses and types", ("Page", "Key", "Was", "Is"), values),
        _Section("What rests on a changed page", ("Page", "Change", "Pages to read again"), resting),
        _Section("Pages", ("Change", "Page", "Type", "Links", "Title or old path"), _pages(changes)),
        _Section("Edges", ("Page", "Edge", "Targets"), edges),
        findings("New info findings", [each for each in new if each.severity == "info"]),
        findings("Findings that are gone", changes.gone_findings),
        _Section("Metrics", ("Metric", "Was", "Is"), _metrics(changes)),
    ]
    return [_without_empty_columns(each) for each in sections if each.rows]


def _without_empty_columns(section: _Section) -> _Section:
    used = [number for number, cells in enumerate(zip(*section.rows, strict=True)) if any(cells)]
    columns, *rows = (tuple(row[number] for number in used) for row in (section.columns, *section.rows))
    return section._replace(columns=columns, rows=rows)


def _pages(changes: Changes) -> list[Row]:
    links = Counter[tuple[str, str]](
        (each.path, each.change) for each in changes.edges if each.edge == _PLAIN_LINK
    )
    return [
        (
            page.change,
            page.path,
            ", ".join(page.types),
            " ".join(
                f"{sign}{links[page.path, each]}" for each, sign in _SIGNS.items() if links[page.path, each]
            ),
            page.old_path or ("" if page.title == name_of(page.path) else shorten(page.title, 80)),
        )
        for page in sorted(changes.pages, key=lambda each: _PAGE_CHANGES.index(each.change))
    ]


def _edges(changes: Changes) -> Iterator[tuple[str, str, list[str]]]:
    """Those of pages that were there before come first. Those of removed pages go without saying."""
    kinds = {each.path: each.change for each in changes.pages}
    typed = [e for e in changes.edges if e.edge != _PLAIN_LINK and kinds.get(e.path) != "removed"]
    typed.sort(
        key=lambda each: (kinds.get(each.path) == "added", each.path, each.edge, each.change == "added")
    )
    for (path, edge), group in groupby(typed, lambda each: (each.path, each.edge)):
        yield path, edge, list(map(_target, group))


def _target(edge: EdgeChange) -> str:
    name = shorten(name_of(edge.target) if edge.kind == "page" else edge.target, 80)
    return _SIGNS[edge.change] + name + " (missing)" * (edge.kind == "missing")


def _resting(dependents: Sequence[Dependent]) -> Iterator[tuple[str, str, list[str], int]]:
    further = Counter(each.rests_on for each in dependents if each.through)
    direct = (each for each in dependents if not each.through)
    for (path, cause), group in groupby(direct, lambda each: (each.rests_on, each.cause)):
        yield path, cause, [f"{name_of(each.path)} ({each.edge})" for each in group], further[path]


def _metrics(changes: Changes) -> list[Row]:
    def shown(name: str, value: float | None) -> str:
        if value is None:
            return "-"
        return (
            f"{value:.1%}" if name.endswith(("share", "rate")) else f"{round(value, 2):,}".removesuffix(".0")
        )

    by_name = {each.name: each for each in changes.metrics}
    rows: list[Row] = [
        (label, shown(name, each.old), shown(name, each.new))
        for name, label in _LABELS.items()
        if (each := by_name.get(name))
    ]
    return [row for row in rows if row[1] != row[2]]


def as_text(changes: Changes, *, is_brief: bool = False) -> Iterator[str]:
    for section in _sections(changes, is_brief=is_brief):
        shown = section.rows[:_MOST_BRIEF_ROWS] if is_brief else section.rows
        yield section.title
        yield from aligned([section.columns, *shown], "  ")
        yield from [f"  and {len(section.rows) - len(shown):,} more"] * (len(shown) < len(section.rows))
        yield ""


def as_markdown(changes: Changes) -> Iterator[str]:
    yield from (f"## {_cell(headline(changes))}", "", summary_of(changes))
    for section in _sections(changes, is_brief=True):
        if len(section.rows) > _MOST_OPEN_ROWS if section.is_folded is None else section.is_folded:
            rows = counted(len(section.rows), "row")
            yield from ("", f"<details><summary><b>{section.title}</b> ({rows})</summary>", "")
            yield from (*_table(section), "", "</details>")
        else:
            yield from ("", f"### {section.title}", "", *_table(section))


def _table(section: _Section) -> Iterator[str]:
    yield f"| {' | '.join(section.columns)} |"
    yield "|---" * len(section.columns) + "|"
    room = _SECTION_BYTES
    for number, row in enumerate(section.rows):
        line = f"| {' | '.join(map(_cell, row))} |"
        if (room := room - len(line.encode()) - 1) < 0 or number == _MOST_ROWS:
            yield from ("", f"And {len(section.rows) - number:,} more, which `wikigraph diff` lists.")
            return
        yield line


def _cell(text: str) -> str:
    """GitHub takes an escaped `@name` or `#12` for a mention too, but not with a word joiner in it."""
    return re.sub(r"@|#(?=\d)", r"\g<0>&#8288;", markdown_text(shorten(text, _LONGEST_CELL)))
