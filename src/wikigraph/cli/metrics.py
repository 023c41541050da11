"""`wikigraph metrics`."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import click

from wikigraph.base.text import counted, printable
from wikigraph.cli.options import Location, format_option, print_json, reads_wiki, say, today_option
from wikigraph.history.compounding import (
    compounding_sentence,
    compounding_warning,
    git_findings,
    uncounted_sentence,
)
from wikigraph.insight.metrics import metrics as measure
from wikigraph.query.text_formats import aligned

_WEEKS_SHOWN, _LONGEST_BAR, _NAMES_SHOWN, _OPERATIONS_SHOWN = 12, 30, 5, 8


@click.command()
@format_option("text", "json")
@today_option
@reads_wiki(argument=True)
def metrics(location: Location, output_format: str, today: date) -> None:
    """Measure whether the wiki's knowledge is compounding, and its health."""
    figures = measure(location.compile(), today)
    if output_format == "text":
        click.echo("\n".join([*_compounding(figures), "", *aligned(list(_health(figures)))]))
        return
    print_json(figures)
    if warning := compounding_warning(figures["compounding"]):
        say(warning)


def _compounding(figures: dict[str, Any]) -> Iterator[str]:
    # The operations that were not counted get a line of their own below.
    yield compounding_sentence(figures["compounding"] | {"uncounted": {}})
    if (sessions := figures["sessions"])["count"]:
        over = counted(sessions["count"], "agent session")
        yield f"Pages per session: {sessions['pages_per_session']:.2f} over {over}."
    weeks = figures["compounding"]["weekly"][-_WEEKS_SHOWN:]
    scale = _LONGEST_BAR / max([10, *(week["ratio"] for week in weeks)])
    rows = [
        (
            week["week"],
            counted(week["ingests"], "ingest"),
            f"{week['ratio']:5.1f}",
            "█" * round(week["ratio"] * scale),
        )
        for week in weeks
    ]
    yield from aligned(rows, "  ")
    yield from map(printable, _basis(figures["compounding"]))


def _basis(figures: dict[str, Any]) -> Iterator[str]:
    """What went into the ratio, and what did not."""
    if recent := figures["recent"]:
        yield (
            f"Since {recent['since']}: {recent['ratio']:.2f} over {counted(recent['ingests'], 'ingest')}, "
            f"median {recent['median']:g} ({recent['verdict']})."
        )
    for each in figures["outliers"][:_NAMES_SHOWN]:
        place = f"{each['path']}:{each['line']}" if each["path"] else "a commit"
        yield f"Outlier: {each['pages']:,} pages at {place}, {each['date']} {each['subject']}".rstrip()
    if routine := figures["routine_pages"]:
        yield f"Not credited, as nearly every ingest touches them: {', '.join(routine)}."
    if (check := figures["git_check"]) and (found := git_findings(check)):
        entries = counted(check["ingests"], "entry", "entries")
        yield f"For {entries}, git shows {found}. By git the median is {check['median']:g}."
    if figures["uncounted"]:
        yield uncounted_sentence(figures["uncounted"], _OPERATIONS_SHOWN)
    for each in figures["damaged"]:
        runs = [str(first) if first == last else f"{first}-{last}" for first, last in each["lines"]]
        lines = ", ".join(runs[:_NAMES_SHOWN]) + " and more" * (len(runs) > _NAMES_SHOWN)
        yield (
            f"Damaged: {each['path']}:{lines}. "
            "Take out the pasted line numbers or bars, and start each heading on a line of its own."
        )


def _percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.1%}"


def _health(figures: dict[str, Any]) -> Iterator[tuple[str, str]]:
    pages, sources, links = figures["pages"], figures["sources"], figures["links"]
    returned, fresh, parts = figures["reciprocity"], figures["freshness"], figures["components"]
    yield "Pages", f"{pages['total']:,}, of which {pages['content']:,} are content"
    yield (
        "Pages per source",
        f"{sources['pages_per_source']:.1f} over {counted(sources['count'], 'source')}"
        if sources["count"]
        else "n/a",
    )
    yield (
        "Typed links",
        f"{_percent(links['typed_share'])} "
        f"({links['typed']:,} typed, {links['related']:,} related, {links['mentions']:,} mentions)",
    )
    yield (
        "Written reciprocity",
        f"{_percent(returned['rate'])} ({returned['returned']:,} of {counted(returned['edges'], 'edge')})",
    )
    for label, key in (("Orphans", "orphans"), ("Dead links", "dead_links")):
        yield label, f"{_percent(figures[key]['rate'])} ({figures[key]['count']:,})"
    recent = f"{_percent(fresh['recent_share'])} changed in the last 30 days"
    yield (
        "Freshness",
        f"median age {fresh['median_age_days']:g} days, {recent}"
        if fresh["dated"]
        else "n/a (no page has a date)",
    )
    yield (
        "Components",
        f"{parts['count']:,} (the largest has {counted(parts['largest'], 'page')}, "
        f"{parts['isolated']:,} are single pages)",
    )
    yield (
        "Hubs",
        ", ".join(f"{each['page']} ({each['backlinks']})" for each in figures["hubs"][:_NAMES_SHOWN])
        or "none",
    )
    yield "Bridges", ", ".join(each["page"] for each in figures["bridges"][:_NAMES_SHOWN]) or "none"
