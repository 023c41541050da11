"""The compounding ratio: how many pages each ingest touches."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from itertools import chain
from typing import Any

from wikigraph.base.text import counted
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
    history = store.load(history_of(compilation).ntriples())
    rows = store.select(history, query)
    evidence = Counter(python_value(row.get("evidence")) or "none" for row in rows)
    by_monday: dict[date, list[int]] = defaultdict(list)
    for row in rows:
        if "evidence" in row:
            day = python_value(row["date"])
            by_monday[day - timedelta(day.weekday())].append(python_value(row["pages"]))
    mondays = sorted(by_monday)
    weeks = [by_monday[monday] for monday in mondays]
    counts = list(chain(*weeks))
    return {
        "ratio": round(_mean(counts), 4) if counts else None,
        "ingests": len(counts),
        "evidence": {kind: evidence[kind] for kind in ("log", "git", "none")},
        "verdict": _verdict(counts),
        "weekly": [_week(monday, by_monday[monday]) for monday in mondays],
        "falling": len(counts) >= _ENOUGH_INGESTS and _is_falling(weeks),
    }


def _mean(counts: Iterable[int]) -> float:
    listed = list(counts)
    return sum(listed) / len(listed)


def _week(monday: date, counts: list[int]) -> dict[str, Any]:
    year, number, _ = monday.isocalendar()
    ratio = round(_mean(counts), 4)
    return {"week": f"{year}-W{number:02}", "start": str(monday), "ingests": len(counts), "ratio": ratio}


def _verdict(counts: list[int]) -> str:
    if len(counts) < _ENOUGH_INGESTS:
        return "unknown"
    if _mean(counts) < _MIRROR_BELOW:
        return "file-mirror"
    return "compounding" if _mean(counts) > _COMPOUNDING_ABOVE else "mixed"


def _is_falling(weeks: list[list[int]]) -> bool:
    """Whether the latest weeks with ingests are a fifth or more below the three before them."""
    span = min(_RECENT_WEEKS, len(weeks) // 2)
    if not span:
        return False
    recent = _mean(chain(*weeks[-span:]))
    earlier = _mean(chain(*weeks[:-span][-_RECENT_WEEKS:]))
    return earlier > 0 and recent <= _FALL * earlier


def compounding_sentence(figures: dict[str, Any]) -> str:
    unmeasured = figures["evidence"]["none"]
    if figures["ratio"] is None:
        cause = "no ingest names its pages or shows in git" if unmeasured else "no ingest is logged"
        return f"Compounding ratio: unknown, as {cause}."
    over = counted(figures["ingests"], "ingest")
    verdict = "too few for a verdict" if figures["verdict"] == "unknown" else figures["verdict"]
    sentence = f"Compounding ratio: {figures['ratio']:.2f} pages per ingest over {over} ({verdict})."
    if unmeasured:
        sentence += f" {unmeasured:,} more could not be measured."
    if figures["falling"]:
        sentence += " Warning: it is falling."
    return sentence
