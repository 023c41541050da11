"""Findings for a person at a terminal."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import click
import msgspec

from wikigraph.base.text import counted, printable
from wikigraph.check.finding import SEVERITIES, Hit, in_order
from wikigraph.check.reports import Report

_COLOURS = {"error": "red", "warning": "yellow", "info": "cyan"}
_LONG_REPORT, _MOST_OF_A_RULE, _MOST_PLACES = 50, 10, 5

# A finding, and those on other pages that it stands for.
_Group = tuple[Hit, list[Hit]]


def as_text(report: Report, *, with_info: bool, is_whole: bool) -> Iterator[str]:
    """Grouped by page, each finding starting with a `path:line` that editors can open."""
    files = report.files_from(Path.cwd())

    def place(hit: Hit) -> str:
        # A line that starts with `::` would be a workflow command in GitHub Actions.
        file = files[hit.path]
        return f"{printable('./' + file if file.lstrip().startswith('::') else file)}:{hit.line}"

    sure = {rule.name for rule in report.rules if rule.header("shown")}
    wanted = [
        hit
        for hit in report.hits
        if with_info or hit.severity != "info" or hit.is_always_shown or hit.rule in sure
    ]
    folded = [hit for _, hits in groupby(wanted, lambda hit: hit.path) for hit in _fold_sections(list(hits))]
    folded.sort(key=lambda hit: hit.identity in report.earlier)  # So that what is new is never left out.
    groups = _by_target(folded, report.rules_about_targets())
    is_short = is_whole or len(groups) <= _LONG_REPORT
    shown, left_out = (groups, Counter[str]()) if is_short else _worst(groups, report.earlier)
    shown.sort(key=lambda group: in_order(group[0]))
    for _, on_page in groupby(shown, lambda group: group[0].path):
        for hit, others in on_page:
            label = click.style(
                f"{hit.severity}[{printable(hit.rule)}]", fg=_COLOURS[hit.severity], bold=True
            )
            yield f"{click.style(place(hit) + ':', bold=True)} {label} {printable(hit.message)}"
            yield click.style(f"    help: {printable(hit.help)}", dim=True)
            if named := others if is_whole else others[:_MOST_PLACES]:
                more = f" and {len(others) - len(named):,} more" * (len(others) > len(named))
                yield f"    also: {', '.join(map(place, named))}{more}"
        yield ""
    for rule, count in sorted(left_out.items()):
        yield printable(f"Not shown: {counted(count, 'more finding')}. `--select {rule}` lists all of them.")


def _by_target(hits: Sequence[Hit], rules: set[str]) -> list[_Group]:
    groups: dict[object, _Group] = {}
    for number, hit in enumerate(hits):
        key = (hit.rule, hit.severity, hit.subject) if hit.rule in rules else number
        if key in groups:
            groups[key][1].append(hit)
        else:
            groups[key] = hit, []
    return list(groups.values())


def _worst(groups: list[_Group], earlier: frozenset[object]) -> tuple[list[_Group], Counter[str]]:
    """Of each rule the new, the gravest, then those on the most pages. Also counts the findings left out."""
    by_rule: dict[str, list[_Group]] = defaultdict(list)
    for group in sorted(
        groups,
        key=lambda each: (each[0].identity in earlier, SEVERITIES.index(each[0].severity), -len(each[1])),
    ):
        by_rule[group[0].rule].append(group)
    shown = [group for each in by_rule.values() for group in each[:_MOST_OF_A_RULE]]
    left = {
        rule: sum(1 + len(others) for _, others in each[_MOST_OF_A_RULE:]) for rule, each in by_rule.items()
    }
    return shown, +Counter(left)


def _fold_sections(hits: Sequence[Hit]) -> list[Hit]:
    folded = [hit for hit in hits if not hit.section]
    for key in dict.fromkeys((hit.rule, hit.severity) for hit in hits if hit.section):
        group = [hit for hit in hits if hit.section and (hit.rule, hit.severity) == key]
        message = f"These sections are missing or empty: {', '.join(hit.section for hit in group)}."
        remedy = f"Give each a '## ' heading and some text. {group[0].hint}".strip()
        folded.append(
            msgspec.structs.replace(group[0], message=message, help=remedy) if group[1:] else group[0]
        )
    return sorted(folded, key=in_order)
