"""The compounding ratio: how many pages each ingest touches."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from statistics import fmean
from typing import Any

from wikigraph.graph.compilation import Compilation
from wikigraph.graph.history import history_of
from wikigraph.policy import layers
from wikigraph.policy.query_file import load_query_file
from wikigraph.query import store
from wikigraph.query.rows import python_value

_MIRROR_BELOW, _COMPOUNDING_ABOVE, _ENOUGH_INGESTS = 1.5, 3, 3
_RECENT_WEEKS, _FALL = 3, 0.8


def compounding(compilation: Compilation) -> dict[str, Any]:
    query = load_query_file(compilation.project.files(layers.METRICS)["ingests"]).text
    rows = store.parse_rows(store.select_unparsed(store.load(history_of(compilation).ntriples()), query))
    evidence = Counter(python_value(row.get("evidence")) or "none" for row in rows)
    weeks: dict[date, list[int]] = defaultdict(list)
    for row in rows:
        if "evidence" in row:
            day = python_value(row["date"])
            weeks[day - timedelta(day.weekday())].append(python_value(row["pages"]))
    by_week = [counts for _, counts in sorted(weeks.items())]
    counts = [count for each in by_week for count in each]
    return {
        "ratio": _mean(by_week),
        "ingests": len(counts),
        "evidence": {kind: evidence[kind] for kind in ("log", "git", "none")},
        "verdict": _verdict(counts),
        "weekly": [
            {
                "week": "{}-W{:02}".format(*monday.isocalendar()),
                "start": str(monday),
                "ingests": len(each),
                "ratio": _mean([each]),
            }
            for monday, each in sorted(weeks.items())
        ],
        "falling": _is_falling(by_week),
    }


def _mean(weeks: list[list[int]]) -> float | None:
    return round(fmean(count for each in weeks for count in each), 4) if weeks else None


def _verdict(counts: list[int]) -> str:
    if len(counts) < _ENOUGH_INGESTS:
        return "unknown"
    ratio = fmean(counts)
    return (
        "file-mirror" if ratio < _MIRROR_BELOW else "compounding" if ratio > _COMPOUNDING_ABOVE else "mixed"
    )


def _is_falling(weeks: list[list[int]]) -> bool:
    """Whether the latest weeks with ingests are a fifth or more below the three before them."""
    span = min(_RECENT_WEEKS, len(weeks) // 2)
    if not span or sum(map(len, weeks)) < _ENOUGH_INGESTS:
        return False
    recent, earlier = _mean(weeks[-span:]) or 0, _mean(weeks[:-span][-_RECENT_WEEKS:]) or 0
    return earlier > 0 and recent <= _FALL * earlier


def compounding_sentence(figures: dict[str, Any]) -> str:
    unmeasured = figures["evidence"]["none"]
    apart = f" {unmeasured} more could not be measured." if unmeasured else ""
    if figures["ratio"] is None:
        cause = "no ingest names its pages or shows in git" if unmeasured else "no ingest is logged"
        return f"Compounding ratio: unknown, as {cause}."
    over = f"{figures['ingests']} ingest{'s' * (figures['ingests'] != 1)}"
    falling = " Warning: it is falling." if figures["falling"] else ""
    verdict = "too few for a verdict" if figures["verdict"] == "unknown" else figures["verdict"]
    return (
        f"Compounding ratio: {figures['ratio']:.2f} pages per ingest over {over} ({verdict}).{apart}{falling}"
    )
