"""Findings for a person at a terminal."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import click
import msgspec

from wikigraph.base.text import printable
from wikigraph.check.finding import Hit, in_order
from wikigraph.check.reports import Report

_COLOURS = {"error": "red", "warning": "yellow", "info": "cyan"}


def as_text(report: Report, *, with_info: bool) -> Iterator[str]:
    """Grouped by page, each finding starting with a `path:line` that editors can open."""
    files = report.files_from(Path.cwd())
    shown = [hit for hit in report.hits if with_info or hit.severity != "info"]
    for path, hits in groupby(shown, lambda hit: hit.path):
        # A line that starts with `::` would be a workflow command in GitHub Actions.
        file = printable("./" + files[path] if files[path].lstrip().startswith("::") else files[path])
        for hit in _fold_sections(list(hits)):
            place = click.style(f"{file}:{hit.line}:", bold=True)
            label = click.style(
                f"{hit.severity}[{printable(hit.rule)}]", fg=_COLOURS[hit.severity], bold=True
            )
            yield f"{place} {label} {printable(hit.message)}"
            yield click.style(f"    help: {printable(hit.help)}", dim=True)
        yield ""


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
