"""The compounding ratio: how many pages each ingest touches, and how far that figure can be trusted."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import chain, groupby
from statistics import fmean, median
from typing import Any

from wikigraph.base.rdf import WG
from wikigraph.base.text import counted, printable, shorten
from wikigraph.graph.compilation import Compilation
from wikigraph.history.activities import activities_of
from wikigraph.history.activity import Activity
from wikigraph.history.settings import history_rules

_VERDICTS = ("file-mirror", "mixed", "compounding")  # The worst first.
_MOST_LISTED, _FEW_PAGES, _MANY_COMMITS = 20, 0.25, 10


def compounding(compilation: Compilation) -> dict[str, Any]:
    activities = activities_of(compilation, only_ingest_pages=True)
    evidence = Counter(each.evidence or "none" for each in activities.all if each.is_ingest)
    others = Counter(each.operation for each in activities.all if not each.is_ingest and each.operation)
    measured = [each for each in activities.all if each.is_ingest and each.evidence]
    routine = _routine_pages(measured)
    counts = [len(each.pages - routine) for each in measured]
    by_git = [len((each.pages | each.unnamed).difference(routine, each.unchanged or ())) for each in measured]
    weeks = _by_monday(measured, counts)
    fence = _outlier_fence(counts)
    outliers = [_outlier(each, count) for each, count in zip(measured, counts, strict=True) if count > fence]
    return {
        **_summary(counts),
        "evidence": {kind: evidence[kind] for kind in ("log", "git", "none")},
        "from_commits": any(each.log is None for each in measured),
        "ingest_commits": activities.ingest_commits,
        "only_sources": _batches_of_summaries(compilation, measured),
        "coverage": _coverage(compilation, measured),
        "weekly": [_week(monday, week) for monday, week in weeks.items()],
        "falling": _is_falling(measured, counts) and _is_falling(measured, by_git),
        "recent": _recent(weeks, _by_monday(measured, by_git)),
        "outliers": sorted(outliers, key=lambda each: -each["pages"])[:_MOST_LISTED],
        "routine_pages": sorted(routine),
        "git_check": _git_check(measured, routine, by_git),
        "uncounted": dict(others.most_common(_MOST_LISTED)),
        "damaged": [{"path": log, "lines": _runs(lines)} for log, lines in activities.damaged_lines.items()],
    }


def _summary(counts: Sequence[int]) -> dict[str, Any]:
    return {
        "ratio": round(fmean(counts), 4) if counts else None,
        "median": float(median(counts)) if counts else None,
        "ingests": len(counts),
        "verdict": _verdict(counts),
    }


def _verdict(counts: Sequence[int]) -> str:
    rules = history_rules()
    if len(counts) < rules.enough_ingests:
        return "unknown"
    middle = median(counts)
    return _VERDICTS[(middle >= rules.mirror_below) + (middle > rules.compounding_above)]


def _coverage(compilation: Compilation, ingests: Sequence[Activity]) -> float | None:
    if not ingests or not (content := compilation.content_pages):
        return None
    touched = set(chain.from_iterable(each.pages for each in ingests))
    return round(len(touched) / len(content), 4)


def _batches_of_summaries(compilation: Compilation, ingests: Sequence[Activity]) -> int:
    if not (batches := [each.pages for each in ingests if len(each.pages) > 1]):
        return 0
    summaries = {compilation.site.paths.get(each) for each in compilation.facts.instances(WG.SourceSummary)}
    return sum(pages <= summaries for pages in batches)


def _routine_pages(ingests: Sequence[Activity]) -> set[str]:
    """Such as a checklist. A wiki so small that its ingests keep returning to the same pages has none."""
    touches = Counter(chain.from_iterable(each.pages for each in ingests))
    least = history_rules().routine_share * len(ingests) + 1
    routine = {page for page, count in touches.items() if count >= least}
    return routine if len(touches) >= len(ingests) / 2 + len(routine) * 2 else set()


def _outlier_fence(counts: Sequence[int]) -> float:
    rules = history_rules()
    upper_quartile = sorted(counts)[(len(counts) - 1) * 3 // 4] if counts else 0
    return max(rules.outlier_above, rules.outlier_factor * upper_quartile)


def _outlier(ingest: Activity, pages: int) -> dict[str, Any]:
    subject = shorten(ingest.subject)
    return {
        "pages": pages,
        "date": str(ingest.day),
        "subject": subject,
        "path": ingest.log,
        "line": ingest.line,
    }


def _week(monday: date, counts: list[int]) -> dict[str, Any]:
    year, number, _ = monday.isocalendar()
    ratio = round(fmean(counts), 4)
    return {"week": f"{year}-W{number:02}", "start": str(monday), "ingests": len(counts), "ratio": ratio}


def _by_monday(ingests: Sequence[Activity], counts: Sequence[int]) -> dict[date, list[int]]:
    weeks: dict[date, list[int]] = defaultdict(list)
    for each, count in zip(ingests, counts, strict=True):
        weeks[each.day - timedelta(each.day.weekday())].append(count)
    return dict(sorted(weeks.items()))


def _is_falling(ingests: Sequence[Activity], counts: Sequence[int]) -> bool:
    days, rules, fence = [each.day for each in ingests], history_rules(), _outlier_fence(counts)
    if not days or max(days) - min(days) < timedelta(weeks=1):  # A Sunday and its Monday are no trend.
        return False
    usual = ([count for count in week if count <= fence] for week in _by_monday(ingests, counts).values())
    weeks = list(filter(None, usual))
    span = min(rules.recent_weeks, len(weeks) // 2)
    if not span:
        return False
    recent, earlier = list(chain(*weeks[-span:])), list(chain(*weeks[:-span][-rules.recent_weeks :]))
    is_no_chance = len(recent) > 1 and len(earlier) > 1
    return is_no_chance and any(earlier) and fmean(recent) <= rules.falling_at * fmean(earlier)


def _recent(weeks: dict[date, list[int]], by_git: dict[date, list[int]]) -> dict[str, Any] | None:
    """The latest weeks with ingests, or None if those are all that there are."""
    span = history_rules().recent_weeks
    if len(weeks) <= span:
        return None
    earlier, recent = _parted(weeks, span)
    return {
        "since": str(list(weeks)[-span]),
        **_summary(recent),
        "earlier_median": float(median(earlier)),
        "worse": _is_worse(earlier, recent) and _is_worse(*_parted(by_git, span)),
    }


def _parted(weeks: dict[date, list[int]], span: int) -> tuple[list[int], list[int]]:
    counts = list(weeks.values())
    return list(chain(*counts[:-span])), list(chain(*counts[-span:]))


def _is_worse(earlier: list[int], recent: list[int]) -> bool:
    before = _verdict(earlier)
    return before in _VERDICTS and _verdict(recent) in _VERDICTS[: _VERDICTS.index(before)]


def _git_check(
    ingests: Sequence[Activity], routine: set[str], changed: Sequence[int]
) -> dict[str, Any] | None:
    """What git says of the pages that entries name, or None if it can say nothing."""
    checked = [(each.pages, each.unchanged) for each in ingests if each.unchanged is not None]
    if not checked:
        return None
    return {
        "ingests": len(checked),
        "named": sum(len(pages - routine) for pages, _ in checked),
        "unchanged": sum(len(unchanged - routine) for _, unchanged in checked),
        "unnamed": sum(len(each.unnamed - routine) for each in ingests),
        "median": float(median(changed)),
        "verdict": _verdict(changed),
    }


def _runs(lines: Sequence[int]) -> list[list[int]]:
    """The first and the last of each run of numbers."""
    runs = ([line for _, line in run] for _, run in groupby(enumerate(lines), lambda each: each[1] - each[0]))
    return [[run[0], run[-1]] for run in runs]


def compounding_sentence(figures: dict[str, Any]) -> str:
    """The figure, and whatever should keep a reader from taking it at its word."""
    return " ".join([_headline(figures), *_doubts(figures), *filter(None, [compounding_warning(figures)])])


def _headline(figures: dict[str, Any]) -> str:
    if figures["ratio"] is None:
        logged = counted(count := figures["evidence"]["none"], "ingest")
        cause = f"neither the log nor git shows the pages of its {logged}" if count else "no ingest is logged"
        return f"Compounding ratio: unknown, as {cause}."
    over = counted(figures["ingests"], "ingest")
    verdict = "too few for a verdict" if figures["verdict"] == "unknown" else figures["verdict"]
    return (
        f"Compounding ratio: {figures['ratio']:.2f} pages per ingest over {over}, "
        f"median {figures['median']:g} ({verdict})."
    )


def _doubts(figures: dict[str, Any]) -> Iterator[str]:
    measured, unmeasured, check = figures["ingests"], figures["evidence"]["none"], figures["git_check"]
    if figures["from_commits"]:
        yield "No log has an ingest, so these are the commits whose subject speaks of one."
    if 0 < measured < unmeasured:
        yield f"It rests on only {measured:,} of {measured + unmeasured:,}: the rest could not be measured."
    elif measured and unmeasured:
        yield f"{unmeasured:,} more could not be measured."
    if (commits := figures["ingest_commits"]) >= max(_MANY_COMMITS, 3 * (measured + unmeasured)):
        yield f"But {commits:,} commits speak of an ingest, so the log may have lost entries."
    if 2 * figures["only_sources"] > measured:
        yield f"But {figures['only_sources']:,} of them wrote only summaries of sources, several at a time."
    if check and check["verdict"] != figures["verdict"]:
        by_git = f"{check['median']:g} ({check['verdict']})"
        yield f"But git shows {git_findings(check)}. By git the median is {by_git}."
    is_named_mirror = figures["verdict"] == _VERDICTS[0] and figures["evidence"]["log"]
    if is_named_mirror and 0 < (figures["coverage"] or 0) < _FEW_PAGES:
        yield f"But they name only {figures['coverage']:.0%} of the pages, so the log may leave most out."
    plain = history_rules().plain_operations
    unusual = {name: count for name, count in figures["uncounted"].items() if name not in plain}
    if sum(unusual.values()) > measured + unmeasured:
        yield uncounted_sentence(unusual, 3)
    if damaged := figures["damaged"]:
        place = f"{printable(damaged[0]['path'])}:{damaged[0]['lines'][0][0]}"
        total = sum(last - first + 1 for each in damaged for first, last in each["lines"])
        yield f"The log has {counted(total, 'damaged line')}, from {place}."


def git_findings(check: dict[str, Any]) -> str:
    """Where git and the log disagree. Empty if they do not."""
    unchanged = f"no change to {check['unchanged']:,} of the {check['named']:,} pages named"
    unnamed = f"{counted(check['unnamed'], 'changed page')} that no entry names"
    return ", and ".join([unchanged] * bool(check["unchanged"]) + [unnamed] * bool(check["unnamed"]))


def uncounted_sentence(operations: dict[str, int], most: int) -> str:
    names = ", ".join(f"{name} ({count:,})" for name, count in list(operations.items())[:most])
    return (
        f"Not counted as ingests: {names}{' and others' * (len(operations) > most)}. "
        "The setting `ingest_operations` counts more."
    )


def compounding_warning(figures: dict[str, Any]) -> str | None:
    if (recent := figures["recent"]) and recent["worse"]:
        return (
            f"Warning: since {recent['since']} the median is {recent['median']:g} ({recent['verdict']}), "
            f"down from {recent['earlier_median']:g}{', and the ratio is falling' * figures['falling']}."
        )
    aside = ", outliers aside" * bool(figures["outliers"])
    return f"Warning: the ratio is falling in the latest weeks{aside}." if figures["falling"] else None
