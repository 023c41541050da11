"""Reading a log's entries, in the layouts that people keep."""

import random
from datetime import date

import pytest

from wikigraph.history.log_names import names_in, unlinked_names
from wikigraph.history.logs import is_newest_first, log_entries, oldest_first, read_log

DAY = date(2026, 4, 21)


def outline(text, *operations):
    return [(each.operation, each.line, each.last_line) for each in log_entries(text, operations)]


@pytest.mark.parametrize(
    "line",
    [
        "## [2026-04-21] ingest | Paper",
        "### [2026-04-21 14:05] INGEST | Paper",
        "## [2026-04-21] 14:05 ingest | Paper",
        "## [2026-04-21 2:05 pm] ingest | Paper",
        "## 2026-04-21 14:05 KST — Ingest: Paper",
        "## 2026-04-21 | 14:05 | ingest | Paper",
        "## 2026-04-21 (Tue) ingest - Paper",
        "## Tuesday, 21 April 2026: ingest | Paper",
        "## April 21st, 2026 – Ingest Paper",
        "## 21.04.2026 ingest | Paper",
        "## 2026年4月21日 ingest：Paper",
        "## 2026/4/21 [ingest] Paper",
        "## [[2026-04-21]] ingest | Paper",
        "## 📥 2026-04-21 · ingest | Paper",
        "## [2026-04-21] 📥 **ingest** | Paper",
        "## ingest | 2026-04-21 | Paper",
        "## [INGEST] 2026-04-21 Paper",
        "## Ingest: Paper (2026-04-21)",
        "##\t[2026-04-21] ingest | Paper  ",
        "##\u00a0[2026-04-21]\u00a0ingest\u3000|\u00a0Paper",
        "- 2026-04-21 ingest: Paper",
        "- **2026-04-21** — ingest — Paper",
        "* [2026-04-21T14:05:00Z] INGEST Paper",
        "- `2026-04-21T14:05:00+02:00` `ingest` Paper",
        "- 2026-04-21 7d8b6109 INGEST - Paper",
        "- ingest 2026-04-21: Paper",
        "12. 2026-04-21 ingest: Paper",
        "| 2026-04-21 | ingest | Paper |",
        "2026-04-21 ingest Paper",
        "[2026-04-21]: ingest Paper",
        "**[2026-04-21] ingest** | Paper",
    ],
)
def test_first_line(line):
    [entry] = log_entries(f"---\ntype: log\nupdated: 2026-01-01\n---\n# Log\n\n{line}\n")
    assert (entry.day, entry.operation, entry.subject, entry.line) == (DAY, "ingest", "Paper", 7)


@pytest.mark.parametrize(
    "text",
    [
        "Entry format: `## [YYYY-MM-DD] ingest | Title`",
        "```\n## [2026-04-21] ingest | Example\n```",
        "````\n```\n## [2026-04-21] ingest | Example\n```\n````",
        "<!--\n## [2026-04-21] ingest | Example\n-->",
        "    ## [2026-04-21] ingest | Example",
        "## [2026-02-30] ingest | No such day",
        "Updated: 2026-04-21",
        "## Ingest guide",
    ],
)
def test_no_entry(text):
    assert log_entries(text) == []


@pytest.mark.parametrize(
    ("line", "operation"),
    [
        ("## [2026-04-21] batch ingest | Papers", "batch ingest"),
        ("## [2026-04-21] 摄入 | 论文", "摄入"),
        ("## [2026-04-21] lint | after the ingest", "lint"),
        ("## [2026-04-21] ingest of [[Paper|the paper]]", "ingest"),
        ("## [2026-04-21] [[Ingest]] was rewritten", ""),
    ],
)
def test_operation(line, operation):
    assert log_entries(line)[0].operation == operation


def test_a_heading_entry_holds_its_subsections_and_dated_bullets():
    text = """## [2026-04-21] ingest | One
- 2026-01-01 is when the paper came out
### Ingest notes
- [[A]]
## Archive
[[B]]
## [2026-04-22] query | Two
"""
    assert outline(text) == [("ingest", 1, 4), ("query", 7, 7)]


def test_a_bullet_entry_holds_what_is_nested_under_it():
    text = "## April\n- 2026-04-21 ingest: One\n  - [[A]]\n- 2026-04-22 lint\n## See also\n- [[B]]\n"
    assert outline(text) == [("ingest", 2, 3), ("lint", 4, 4)]


def test_link_definitions_and_comments_at_the_end_belong_to_no_entry():
    text = '## [2026-04-21] ingest | One\n[[a]]\n\n<!-- see `[[c]]` -->\n[b]: notes/b.md "B"\n'
    assert outline(text) == [("ingest", 1, 2)]


@pytest.mark.parametrize(
    "under",
    [
        "### ingest | One\n- [[A]]\n### query | Two",
        "### 14:05 Ingest: One\n#### Pages\n### 15:00 Query: Two",
        "- **Ingest**: One\n- **Pages updated**: [[A]]\n- **Query**: [[B]]",
        "- 14:05 ingest One\n- 更新：[[A]]\n- 15:00 query Two",
        "- ingest: One\n- Erstellt: wiki/a.md\n- query: Two",
        "- Ingest One\n- Created [[A]]\n- Query Two",
        "**Ingest** One\nIt made [[A]].\n**Query** Two",
    ],
)
@pytest.mark.parametrize("heading", ["## 2026-04-21", "## [2026-04-21] (Tuesday)"])
def test_entries_grouped_under_a_date(heading, under):
    text = f"{heading}\n{under}\n## Older\n- ingest: undated\n"
    assert outline(text) == [("ingest", 2, 3), ("query", 4, 4)]
    assert {(each.day, each.group_line) for each in log_entries(text)} == {(DAY, 1)}


def test_ingests_under_a_dated_heading_with_a_title():
    text = "## 2026-04-21 Reading day\n- a remark\n### ingest | One\n### Notes\n### ingest | Two\n"
    assert [line for operation, line, _ in outline(text) if operation == "ingest"] == [3, 5]


@pytest.mark.parametrize("heading", ["## 2026-04-21", "## 2026-04-21 A paper"])
def test_an_operation_in_a_field(heading):
    text = f"{heading}\n- **Operation:** ingest\n- Result: fine\n- Pages: [[A]]\n"
    assert outline(text) == [("ingest", 1, 4)]


def test_a_configured_operation_starts_an_entry():
    text = "## 2026-04-21\n- 摄入：[[A]]\n- 更新：[[B]]\n- 摄入：[[C]]\n"
    assert outline(text, "摄入") == [("摄入", 2, 3), ("摄入", 4, 4)]


@pytest.mark.parametrize(
    ("other", "day", "guessed"),
    [
        ("25/04/2026", date(2026, 4, 3), False),
        ("04/25/2026", date(2026, 3, 4), False),
        ("", date(2026, 4, 3), True),
    ],
)
def test_other_dates_settle_an_ambiguous_one(other, day, guessed):
    entry = log_entries(f"## 03/04/2026 ingest | One\n## {other} lint\n")[0]
    assert (entry.day, entry.is_day_guessed) == (day, guessed)


def test_order():
    entries = log_entries("- 2026-04-22 c\n- 2026-04-22 b\n- 2026-04-21 a\n")
    assert is_newest_first(entries)
    assert [each.operation for each in oldest_first(entries)] == ["a", "b", "c"]
    assert not is_newest_first(entries[:2])


@pytest.mark.parametrize(
    ("days", "at_top", "order"),
    [
        ("6 5 5 4 3 2 1 7 7", False, "gfedcbahi"),  # It began at the top, and now grows at the end.
        ("9 9 1 2 3 3 4 5", True, "cdefghba"),  # And the other way round.
        ("4 5 6 7 1", False, "eabcd"),  # One backdated entry does not turn it round.
        ("1 7 6 5 4", True, "aedcb"),
        ("", False, ""),
    ],
)
def test_a_log_grows_where_its_latest_entries_are(days, at_top, order):
    entries = log_entries(
        "".join(f"- 2026-04-0{day} {name}\n" for day, name in zip(days.split(), "abcdefghi", strict=False))
    )
    assert is_newest_first(entries) is at_top
    assert "".join(each.operation for each in oldest_first(entries)) == order


def test_the_introduction_orders_a_log_of_one_day():
    text = "Newest first.\n\n- 2026-04-22 b\n- 2026-04-22 a\n"
    assert [each.operation for each in oldest_first(log_entries(text), text)] == ["a", "b"]


@pytest.mark.parametrize(
    "damage", ["13|", "    13|", "13:    13|     9|", "    13→", "    13\t", "|", "- a.md (done)"]
)
def test_a_damaged_heading_still_starts_an_entry(damage):
    text = f"## [2026-04-20] ingest | One\n\n{damage}## [2026-04-21] ingest | Two\n- [[b]]\n"
    log = read_log(text, frozenset())
    assert [(each.subject, each.line, each.last_line) for each in log.entries] == [
        ("One", 1, 1),
        ("Two", 3, 4),
    ]
    assert log.mended == {3: "## [2026-04-21] ingest | Two"}


@pytest.mark.parametrize(
    "text",
    [
        "|# | Day |\n|- |- |\n| 1| 2026-04-21 |",
        "```\n13|## [2026-04-21] ingest | Shown\n```",
        "Mended `13|## [2026-04-21] ingest`, and wrote ## 2026-04-21 anew.",
        "> 13|## [2026-04-21] ingest | Quoted",
        "2026-04-21|lint|Clean",
    ],
)
def test_what_only_looks_damaged(text):
    assert read_log(text, frozenset()).mended == {}


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("Created `concepts/trees`", "concepts/trees"),
        ("Created: concepts/trees, entities/oak", "concepts/trees"),
        ("Updated wiki/concepts/Tree Canopy.md.", "wiki/concepts/Tree Canopy.md"),
        ("Updated (wiki/Mercury (planet).md)", "wiki/Mercury (planet).md"),
        ("Updated 'Ohm's law.md'", "Ohm's law.md"),
        ("Updated `Oak, Ash.md`", "Oak, Ash.md"),
        ("Updated wiki/a.md and b.md", "b.md"),
        ("新增 wiki/树.md、草.md等", "草.md"),
        ("INGEST page=wiki/a.md", "wiki/a.md"),
    ],
)
def test_names_without_a_link(line, name):
    assert any(name in readings for readings in unlinked_names(line))


def test_a_link_in_backticks():
    assert names_in("Created `[[Tree Canopy|trees]]`").links == ("Tree Canopy",)


def test_a_path_keeps_its_folders():
    assert list(unlinked_names("Read raw/Field Notes.md")) == [
        ["Read raw/Field Notes.md", "raw/Field Notes.md"]
    ]


def test_any_text_gives_entries_in_order_that_do_not_overlap():
    pieces = [
        *(
            "\n",
            "\n",
            "\n## ",
            "\n### ",
            "\n- ",
            "\n| ",
            "\n  ",
            "\n```",
            "<!--",
            "-->",
            "---",
            " ",
            " | ",
            ": ",
        ),
        *(
            "2026-04-21",
            "[2026-04-22]",
            "03/04/2026",
            "0000-00-00",
            "99/99/9999",
            "٢٠٢٦-٠٤-٢١",
            "14:05",
            "Tue",
        ),
        *("ingest", "Operation", "摄入", "[[A]]", "`", "a/b.md", "(", ")", "**", "\t", "\u2028"),
        *("\n 13|", ", ", "(new)"),
    ]
    chance, found = random.Random(4), 0
    for _ in range(1500):
        text = "".join(chance.choices(pieces, k=40))
        lines, previous = text.split("\n"), 0
        for entry in log_entries(text):
            assert previous < entry.line <= entry.last_line <= len(lines), text
            assert lines[entry.line - 1].rstrip().endswith(entry.first_text), text
            previous, found = entry.last_line, found + 1
        assert all(readings for line in lines for readings in unlinked_names(line)), text
        assert all(each.names for each in names_in(text).lists), text
    assert found > 300


def test_a_log_may_go_over_from_headings_to_bullets():
    text = "## [2026-04-21] ingest | A\n- 2026-04-01 query logs began\n- 2026-04-23 is due\n"
    text += "- 2026-04-22 — ingest B\n  [[b]]\n"
    assert outline(text) == [("ingest", 1, 3), ("ingest", 4, 5)]


@pytest.mark.parametrize(
    ("rest", "operation"),
    [
        ("— Initial ingest (all papers)", "initial ingest"),
        ("Four new sources ingested", "four new sources ingested"),
        ("Notes after the ingest", "notes"),
        ("Paper not ingested (paywall)", "paper"),
        ("Nothing ingested", "nothing"),
        ("Next ingest", "next"),
        ("Batch\u00a0ingest: A", "batch ingest"),
        ("update | README ingest", "update"),
        ("Mend broken ingest script", "mend"),
        ("lint+ingest | A", "lint+ingest"),
        ("source + ingest: A", "source + ingest"),
        ("The owl moved", ""),
    ],
)
def test_an_operation_may_be_a_phrase_but_is_no_article(rest, operation):
    assert outline(f"## [2026-04-21] {rest}") == [(operation, 1, 1)]


@pytest.mark.parametrize(
    ("line", "is_damaged"),
    [("   195→194 pending", False), ("3→4", False), ("13→2026-04-22 ingest B", True), ("13→1. Done", True)],
)
def test_a_change_of_a_number_is_no_pasted_line_number(line, is_damaged):
    assert bool(read_log(f"## [2026-04-21] ingest | A\n{line}\n", frozenset()).mended) == is_damaged


def test_a_days_title_may_end_in_ingest_and_so_may_one_under_it():
    text = "## 2026-04-21 Morning batch ingest\n### ingest | A\n## 2026-04-22\n### Cron Ingest — B\n"
    assert outline(text) == [("ingest", 2, 2), ("cron ingest", 4, 4)]


def test_a_phrase_may_end_in_the_wikis_own_word():
    [entry] = log_entries("## [2026-04-21] First clip: Owls", ["clip"])
    assert (entry.operation, entry.subject) == ("first clip", "Owls")


def test_a_days_second_heading_groups_entries_too():
    assert outline("## 2026-04-21 (2)\n- Tidied\n- INGEST: A\n- UPDATE: B")[1] == ("ingest", 3, 3)
