"""The figures of `wikigraph metrics`, on wikis small enough to count."""

from datetime import date, timedelta

import pytest
from conftest import EXAMPLE, REPOSITORY, TODAY

from wikigraph import Wiki
from wikigraph.history.compounding import compounding_sentence


def page(body="", **keys):
    return "---\n" + "".join(f'{key}: "{value}"\n' for key, value in keys.items()) + f"---\n{body}\n"


def measure(folder):
    return Wiki(folder.wiki).metrics(today=TODAY)


def weekly_ingests(folder, counts, also=""):
    """One a week, each with pages of its own."""
    folder.write({f"p{week}-{n}.md": "Text." for week, count in enumerate(counts) for n in range(count)})
    entries = [
        f"## [{date(2026, 3, 2) + timedelta(weeks=week)}] ingest | Paper\n{also} "
        + " ".join(f"[[p{week}-{number}]]" for number in range(count))
        for week, count in enumerate(counts)
    ]
    return measure(folder.write({"log.md": "\n".join(entries)}))["compounding"]


@pytest.mark.parametrize(
    ("counts", "ratio", "verdict"),
    [
        ([9, 9], 9, "unknown"),
        ([1, 1, 2], 1.3333, "file-mirror"),
        ([1, 1, 2, 2], 1.5, "mixed"),
        ([3, 3, 3], 3, "mixed"),
        ([3, 4, 4], 3.6667, "compounding"),
        ([2, 2, 104], 36, "mixed"),
    ],
)
def test_verdict(folder, counts, ratio, verdict):
    figures = weekly_ingests(folder, counts)
    assert (figures["ratio"], figures["verdict"]) == (ratio, verdict)


@pytest.mark.parametrize(
    ("counts", "falling"),
    [
        ([8, 6, 4, 2], True),
        ([2, 4, 6, 8], False),
        ([6, 5, 6, 5], False),
        ([9, 1], False),
        ([6, 6, 1], False),
        ([9, 9, 3, 3, 3, 3, 3, 3], False),
    ],
)
def test_a_falling_ratio_warns(folder, counts, falling):
    assert weekly_ingests(folder, counts)["falling"] is falling
    text = folder.run("metrics").stdout
    assert "2026-W10" in text
    assert ("falling" in text) is falling


def test_one_huge_entry_is_shown_and_moves_neither_verdict_nor_trend(folder):
    figures = weekly_ingests(folder, [2, 104, 2, 2, 2, 2])
    assert (figures["ratio"], figures["median"], figures["verdict"]) == (19, 2, "mixed")
    assert not figures["falling"]
    assert figures["outliers"] == [
        {"pages": 104, "date": "2026-03-09", "subject": "Paper", "path": "log.md", "line": 3}
    ]
    assert "Outlier: 104 pages at log.md:3" in folder.run("metrics").stdout


def test_a_wiki_that_stopped_compounding_weeks_ago_is_warned(folder):
    figures = weekly_ingests(folder, [12] * 6 + [1] * 8)
    assert (figures["verdict"], figures["outliers"]) == ("file-mirror", [])
    assert figures["recent"] == {
        "since": "2026-05-18",
        "ratio": 1,
        "median": 1,
        "ingests": 3,
        "verdict": "file-mirror",
        "earlier_median": 12,
        "worse": True,
    }
    assert "Warning: since 2026-05-18 the median is 1 (file-mirror), down from 12." in compounding_sentence(
        figures
    )


@pytest.mark.parametrize(("weeks", "ratio", "routine"), [(4, 2, []), (5, 1, ["checklist.md"])])
def test_a_page_that_every_ingest_touches_is_not_credited(folder, weeks, ratio, routine):
    figures = weekly_ingests(folder.write({"checklist.md": "Text."}), [1] * weeks, "[[checklist]]")
    assert (figures["ratio"], figures["routine_pages"]) == (ratio, routine)


def test_a_small_wiki_that_is_reworked_each_time_has_no_routine_page(folder):
    figures = weekly_ingests(
        folder.write({f"{name}.md": "Text." for name in "abcd"}), [0] * 6, "[[a]] [[b]] [[c]] [[d]]"
    )
    assert (figures["ratio"], figures["routine_pages"]) == (4, [])


def test_the_ingests_query_gives_the_counts_behind_the_ratio():
    wiki = Wiki(EXAMPLE)
    counts = [row["pages"] for row in wiki.query(str(REPOSITORY / "queries/metrics/ingests.rq"))]
    assert sum(counts) / len(counts) == wiki.metrics(today=TODAY)["compounding"]["ratio"]


def test_health(folder):
    folder.write(
        {
            "index.md": "[[a]] [[summary]] [[Lost]]",
            "log.md": "[[alone]] [[Lost]] [[Lost too]]",
            "a.md": page("[[b]] [[c]]", type="concept", supports="[[b]]", updated="2026-06-20"),
            "b.md": page("[[a]]", type="concept", extends="[[c]]", related="[[d]]", updated="2026-05-31"),
            "c.md": page(source="[[summary]]", updated="2026-03-22"),
            "d.md": page("[[summary]] [[Lost]]", source="https://example.org/paper"),
            "summary.md": page(type="source", source="https://example.org/summarized"),
            "alone.md": "[[alone]]",
        }
    )
    figures = measure(folder)
    assert figures["pages"] == {"total": 8, "content": 6, "by_type": {"concept": 2, "source-summary": 1}}
    # The summary has c and d, and the paper has d.
    assert figures["sources"] == {"count": 2, "pages_per_source": 1.5}
    # Typed: a-b, b-c, c-summary. Related: b-d. Mentions: a-c, b-a, d-summary.
    assert figures["links"] == {"typed": 3, "related": 1, "mentions": 3, "typed_share": 0.4286}
    # b links back to a, and c does not to b.
    assert figures["reciprocity"] == {"edges": 2, "returned": 1, "rate": 0.5}
    assert figures["orphans"] == {"count": 1, "rate": 0.1667}
    # Two dead among the index's 3 links, a's 2, b's 3, c's 1 and d's 2.
    assert figures["dead_links"] == {"count": 2, "rate": 0.1818}
    # Ages of 10, 30 and 100 days.
    assert figures["freshness"] == {"dated": 3, "median_age_days": 30, "recent_share": 0.6667}
    assert figures["components"] == {"count": 2, "largest": 5, "isolated": 1}
    assert [(each["page"], each["backlinks"]) for each in figures["hubs"][:2]] == [("c", 2), ("summary", 2)]
    assert figures["bridges"] == []


def test_bridges(folder):
    # x joins a, b and the triangle that y is in.
    folder.write(
        {"x.md": "[[a]] [[b]] [[y]]", "y.md": "[[c]] [[d]]", "c.md": "[[d]]", "index.md": "[[a]] [[d]]"}
    )
    folder.write({f"{name}.md": "Text." for name in "abd"})
    assert [(each["page"], each["parts"]) for each in measure(folder)["bridges"]] == [("x", 3), ("y", 2)]


def test_a_wiki_with_no_content_has_no_rates(folder):
    figures = measure(folder.write({"index.md": "# Index"}))
    assert [figures[key]["rate"] for key in ("orphans", "dead_links", "reciprocity")] == [None] * 3
    assert "n/a" in folder.run("metrics").stdout


def test_the_command_the_api_and_lint_agree(folder, sample_wiki):
    wiki = Wiki(sample_wiki)
    figures = wiki.metrics(today=TODAY)
    assert folder.json("metrics", sample_wiki, "--today", TODAY) == figures
    assert figures["orphans"]["count"] == len(wiki.check(select="orphan", today=TODAY))
    assert figures["hubs"][0]["backlinks"] == wiki.query("hubs")[0]["backlinks"]


def test_links_in_a_lint_report_are_neither_dead_nor_wanted(folder):
    wiki = Wiki(folder.write({"a.md": "[[Gone]]", "meta/lint-report-2026-01-01.md": "[[Old]] [[Gone]]"}).wiki)
    assert wiki.metrics(today=TODAY)["dead_links"] == {"count": 1, "rate": 1}
    assert list(wiki.query("wanted")) == [{"missing": "Gone", "demand": 1}]
