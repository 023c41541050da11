"""Findings for programs: JSON, SARIF, GitHub annotations and markdown."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec

from wikigraph import __version__
from wikigraph.base.cache import digest
from wikigraph.base.git import repository_of
from wikigraph.base.text import counted, markdown_text, printable, shorten
from wikigraph.check.finding import SEVERITIES, Hit
from wikigraph.check.rules import Rule
from wikigraph.graph.site import Site
from wikigraph.read.discover import portable, relative_path

_SARIF_LEVELS = {"error": "error", "warning": "warning", "info": "note"}
_MOST_SARIF_RESULTS, _LONGEST_SARIF_DESCRIPTION = 5000, 1024  # What GitHub keeps.
_GITHUB_LEVELS = {"error": "error", "warning": "warning", "info": "notice"}


class Report(msgspec.Struct, frozen=True):
    site: Site
    hits: Sequence[Hit]
    rules: Sequence[Rule]
    pages: int
    baselined: int = 0
    compounding: dict[str, Any] | None = None
    earlier: frozenset[object] = frozenset()  # In a watch, the identities of the last check's findings.
    since: str | None = None  # The revision whose findings are left out.

    def counts(self) -> dict[str, int]:
        counts = Counter(hit.severity for hit in self.hits)
        return {severity: counts[severity] for severity in SEVERITIES}

    def rules_about_targets(self) -> set[str]:
        return {rule.name for rule in self.rules if rule.is_grouped}

    def sentence(self, place: str = "") -> str:
        counts = self.counts()
        parts = [
            counted(counts["error"], "error"),
            counted(counts["warning"], "warning"),
            f"{counts['info']:,} info",
        ]
        new = f" new since {self.since}" if self.since else ""
        accepted = f", and {self.baselined:,} in the baseline" if self.baselined else ""
        pages = counted(self.pages, "page") + (f" in {place}" if place else "")
        return f"Checked {pages} ({self.site.flavor.title}): {', '.join(parts)}{new}{accepted}."

    def files_from(self, folder: Path) -> dict[str, str]:
        """For each path with findings, its file from that folder."""
        on_disk, wiki = self.site.listing.pages, self.site.project.wiki
        relative = cache(lambda parent: relative_path(parent, folder) + "/")
        files = {
            path: os.path.split(on_disk.get(path) or wiki / path) for path in {hit.path for hit in self.hits}
        }
        return {
            path: (relative(parent) + portable(name)).removeprefix("./")
            for path, (parent, name) in files.items()
        }

    def files_in_repository(self) -> dict[str, str]:
        project = self.site.project
        return self.files_from(repository_of(project.root) or project.root)


def as_json(report: Report) -> dict[str, Any]:
    counts = report.counts()
    summary = {
        "pages": report.pages,
        "flavor": report.site.flavor.name,
        "errors": counts["error"],
        "warnings": counts["warning"],
        "infos": counts["info"],
        "baselined": report.baselined,
        "rules": dict(sorted(Counter(hit.rule for hit in report.hits).items())),
    }
    if report.compounding:
        summary["compounding"] = report.compounding
    return {"version": 1, "findings": [hit.finding() for hit in report.hits], "summary": summary}


def as_sarif(report: Report) -> dict[str, Any]:
    files = report.files_in_repository()
    positions = {rule.name: index for index, rule in enumerate(report.rules)}
    rules = [
        {
            "id": rule.name,
            "shortDescription": _sarif_description(rule.description or rule.name),
            "fullDescription": _sarif_description(
                " ".join([rule.description or rule.name, *rule.explanation.partition("\n\n")[0].split()])
            ),
            "help": {"text": rule.explanation or rule.description or rule.name},
            "defaultConfiguration": {"level": _SARIF_LEVELS[rule.severity]},
        }
        for rule in report.rules
    ]
    seen: Counter[tuple[str, str, str]] = Counter()
    results = []
    for hit in _kept_in_sarif(report):
        seen[hit.identity] += 1
        text = printable(f"{hit.message} {hit.help}")
        place = {
            "artifactLocation": {"uri": quote(files[hit.path]), "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": hit.line},
        }
        results.append(
            {
                "ruleId": hit.rule,
                "ruleIndex": positions[hit.rule],
                "level": _SARIF_LEVELS[hit.severity],
                # In SARIF's plain text, `[a](b)` is a link and `{0}` a placeholder.
                "message": {"text": text.replace("](", "] (").replace("{", "{{").replace("}", "}}")},
                "locations": [{"physicalLocation": place}],
                "partialFingerprints": {
                    "wikigraph/v1": digest(hit.identity, seen[hit.identity]),
                    # The only one by which GitHub knows an alert again when its line moves.
                    "primaryLocationLineHash": f"{digest(hit.identity)[:16]}:{seen[hit.identity]}",
                },
            }
        )
    driver = {"name": "wikigraph", "version": __version__, "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }


def _sarif_description(text: str) -> dict[str, str]:
    return {"text": shorten(text, _LONGEST_SARIF_DESCRIPTION)}


def _kept_in_sarif(report: Report) -> Sequence[Hit]:
    if len(report.hits) <= _MOST_SARIF_RESULTS:
        return report.hits
    report.site.project.feedback.notice(
        f"The SARIF has the gravest {_MOST_SARIF_RESULTS:,} of {len(report.hits):,} findings, as GitHub "
        "keeps no more. --format json has them all."
    )
    return _gravest_first(report.hits)[:_MOST_SARIF_RESULTS]


def _gravest_first(hits: Sequence[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: SEVERITIES.index(hit.severity))


def as_github(report: Report) -> Iterator[str]:
    def data(text: str) -> str:
        return printable(text).replace("%", "%25")

    def option(text: str) -> str:
        return data(text).replace(":", "%3A").replace(",", "%2C")

    files = report.files_in_repository()
    # GitHub shows only the first few of a step, so the gravest go first.
    for hit in _gravest_first(report.hits):
        options = f"file={option(files[hit.path])},line={hit.line},title={option(hit.rule)}"
        yield f"::{_GITHUB_LEVELS[hit.severity]} {options}::{data(hit.message)}%0A{data(hit.help)}"


def as_markdown(report: Report) -> Iterator[str]:
    """With no live link, so that a saved report changes no page's backlinks."""
    yield from ("# Lint report", "", report.sentence())
    ordered = sorted(report.hits, key=lambda hit: (SEVERITIES.index(hit.severity), hit.rule))
    for (severity, rule), group in groupby(ordered, lambda hit: (hit.severity, hit.rule)):
        hits = list(group)
        yield from ("", f"## {markdown_text(rule)} ({severity}, {len(hits)})", "")
        yield from ("| Page | Line | Finding | Remedy |", "|---|---|---|---|")
        for hit in hits:
            cells = map(markdown_text, (hit.path, str(hit.line), hit.message, hit.help))
            yield f"| {' | '.join(cells)} |"
