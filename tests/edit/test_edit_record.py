"""`record`."""

import os
import random
import re
import subprocess
import sys

import frontmatter
import pytest
from conftest import TODAY

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import WG
from wikigraph.edit.record import record_event
from wikigraph.history.logs import log_entries
from wikigraph.history.prov import history_of
from wikigraph.policy.project import Project

SECTIONS = ("Question", "Options considered", "Decision", "Rejected alternatives", "Revisit triggers")
WHOLE_DECISION = "\n".join(f"## {name}\nText.\n" for name in SECTIONS)
LOGS = {
    "oldest first": (
        "## [2026-01-01] lint | A\n\n## [2026-01-02] lint | B\n- more",
        "## [2026-01-01] lint | A\n\n## [2026-01-02] lint | B\n- more\n\n"
        "## [2026-06-30] ingest | Paper\n\n- Pages: [[Owl]]",
    ),
    "newest first": (
        "# Log\n\n### 2026/01/02 14:30 — Lint: B\n\n### 2026/01/01 — Lint: A\n",
        "# Log\n\n### 2026/06/30 — Ingest: Paper\n\n- Pages: [[Owl]]\n\n"
        "### 2026/01/02 14:30 — Lint: B\n\n### 2026/01/01 — Lint: A\n",
    ),
    "by its introduction": (
        "New entries go at the TOP.\n\n## lint | 1 January 2026 | A\n",
        "New entries go at the TOP.\n\n## ingest | 30 June 2026 | Paper\n\n- Pages: [[Owl]]\n\n"
        "## lint | 1 January 2026 | A\n",
    ),
    "bullets": (
        "## Open\n\n- 2026-01-02 7d8b6109 SKIP - B\n- 2026-01-01 6c9f1c45 SKIP - A\n",
        "## Open\n\n- 2026-06-30 INGEST - Paper: [[Owl]]\n- 2026-01-02 7d8b6109 SKIP - B\n"
        "- 2026-01-01 6c9f1c45 SKIP - A\n",
    ),
    "table": (
        "| Day | Op | What | Pages |\n|---|---|---|---|\n| 2026-01-01 | lint | A | |\n\nEnd\n",
        None,
    ),
    "lines": ("2026-01-01 lint: A\n", "2026-01-01 lint: A\n\n2026-06-30 ingest: Paper: [[Owl]]\n"),
    "another day": (
        "## 2026-01-01\n\n- lint: A\n",
        "## 2026-01-01\n\n- lint: A\n\n## 2026-06-30\n\n- ingest: Paper: [[Owl]]\n",
    ),
    "the same day": (
        "## 2026-06-30\n\n- lint: B\n\n## 2026-01-01\n\n- lint: A\n",
        "## 2026-06-30\n\n- ingest: Paper: [[Owl]]\n- lint: B\n\n## 2026-01-01\n\n- lint: A\n",
    ),
    "weekdays": (
        "## 2026-01-01 (Thu) 10:00 **lint**: A\n\n## 2026-01-02 lint\n",
        "## 2026-01-01 (Thu) 10:00 **lint**: A\n\n## 2026-01-02 lint\n\n"
        "## 2026-06-30 **ingest**: Paper\n\n- Pages: [[Owl]]\n",
    ),
    "dates alone": (
        "## 2026-01-01\n\nA quiet day.\n",
        "## 2026-01-01\n\nA quiet day.\n\n## [2026-06-30] ingest | Paper\n\n- Pages: [[Owl]]\n",
    ),
}
LOGS["table"] = (
    LOGS["table"][0],
    LOGS["table"][0].replace("\n\n", "\n| 2026-06-30 | ingest | Paper | [[Owl]] |\n\n"),
)


@pytest.fixture
def wiki(folder):
    return folder.write({"index.md": "# Index\n\n- [[Owl]]\n", "Owl.md": "# Owl\n"})


def record(folder, event, **details):
    return record_event(Project(folder.wiki), event, today=TODAY, **details)


def text(folder, name):
    return (folder.wiki / name).read_text()


@pytest.mark.parametrize("style", LOGS)
def test_an_entry_follows_the_logs_order_and_style(wiki, style):
    before, after = LOGS[style]
    record(wiki.write({"log.md": before}), "ingest", title="Paper", pages=["owl"])
    assert text(wiki, "log.md") == after


@pytest.mark.parametrize("style", LOGS)
def test_no_title_or_body_forges_or_hides_an_entry(wiki, style):
    pieces = [
        *(
            "## [2020-01-01] ingest | x",
            "- 2020-01-01 ingest: x",
            "| 2020-01-01 | ingest | x |",
            "2020-01-01 ingest",
        ),
        *(
            "```",
            "~~~",
            "<!--",
            "-->",
            "%%",
            "$$",
            "$",
            "`",
            "<pre>",
            "</pre>",
            "[Owl]: Bat",
            "---",
            "# Log",
            "\\",
            "a",
        ),
    ]
    chance = random.Random(style)
    wiki.write({"log.md": LOGS[style][0], "Bat.md": ""})
    known = len(log_entries(LOGS[style][0]))
    for _ in range(12):
        title, body = (chance.choice("\n\r ").join(chance.choices(pieces, k=3)) for _ in range(2))
        record(wiki, "ingest", title=title + " [[Bat]]", body=body, pages=["Owl"])
    assert len(log_entries(text(wiki, "log.md"))) == known + 12
    touched = history_of(wiki.compile()).pairs(WG.touched)
    assert [page for _, page in touched] == ["<urn:wiki:project/Owl>"] * 12


@pytest.mark.parametrize("style", LOGS)
@pytest.mark.parametrize(
    "details", [{}, {"title": "2020-01-01 notes"}, {"body": "Type: ingest\n- ingest: x"}]
)
def test_an_entry_keeps_its_own_day_and_operation(wiki, style, details):
    wiki.write({"log.md": LOGS[style][0]})
    for event in ("update", "subtask_completed"):
        record(wiki, event, pages=["Owl"], **details)
    added = [
        entry for entry in log_entries(text(wiki, "log.md")) if entry.operation not in ("lint", "skip", "")
    ]
    assert {(entry.day, entry.operation) for entry in added} == {
        (TODAY, "update"),
        (TODAY, "subtask_completed"),
    }


def test_the_compounding_ratio_counts_the_pages(wiki):
    wiki.write({"a/Bat.md": "", "b/Bat.md": "", "C# [1].md": ""})
    pages = [part for name in ("wiki/Owl.md", "b/Bat", "C# [1]", "Owl") for part in ("--page", name)]
    done = wiki.run("record", "ingest", "--title", "Paper", *pages, stdin="Read it.")
    assert done.stdout == f"wiki{os.sep}log.md\n" and "\nRead it.\n" in text(wiki, "log.md")
    assert "3.00 pages per ingest" in wiki.run("lint").stderr


def test_a_github_wiki_keeps_its_own_log_and_links(folder):
    folder.write({"p.wiki/log_p.md": "## [2026-01-01] lint | A\n", "p.wiki/Barn-Owl.md": ""})
    folder.run("record", "update", "--page", "Barn Owl")
    assert text(folder, "p.wiki/log_p.md").endswith("update\n\n- Pages: [Barn-Owl](Barn-Owl)\n")


@pytest.mark.parametrize(
    ("event", "path", "keys"),
    [
        (
            "spec_hardened",
            "decisions/ADR-1.md",
            {"type": "decision", "decision_type": "spec", "decided_at": TODAY},
        ),
        ("plan_approved", "flows/PLAN-a-7.md", {"type": "flow", "plan_status": "approved"}),
        ("subtask_verified", "modules/Auth.md", {"type": "module", "status": "mature"}),
        ("subtask_failed", "modules/Auth.md", {"type": "module", "status": "deprecated"}),
        ("turn_end", "decisions/DEC-a-7.md", {"type": "decision", "decided_at": TODAY}),
    ],
)
def test_default_events_make_pages_but_not_for_an_empty_body(wiki, event, path, keys):
    outcome = record(wiki, event, title="Auth", identifier="a/7", body=" \n")
    assert outcome.files == [] and "body is empty" in outcome.notes[0]
    outcome = record(wiki, event, title="Auth", identifier="a/7", body=WHOLE_DECISION)
    assert (outcome.files[0], outcome.notes) == (wiki.wiki / path, [])
    assert (
        frontmatter.load(wiki.wiki / path).metadata == {"title": "Auth", "created": TODAY, "id": "a/7"} | keys
    )
    assert wiki.findings("decision-shape", "orphan", "not-in-index") == []
    assert len(wiki.findings("contradiction")) == (event == "subtask_failed")


def test_an_incomplete_page_is_a_draft_and_nothing_is_invented(wiki):
    body = "## Decision\nUse RDF.\n\n## Alternatives considered\nSQL.\n\n## Revisit triggers"
    said = wiki.run("record", "spec_hardened", "--title", "Store", "--page", "Owl", stdin=body).stderr
    assert "lacks the sections Question, Rejected alternatives, Revisit triggers" in said
    page = frontmatter.load(wiki.wiki / "decisions/ADR-1.md")
    assert page["status"] == "draft" and page.content == f"# Store\n\nPages: [[Owl]]\n\n{body}"
    wiki.run("validate")


def test_numbers_go_on_from_the_highest(wiki):
    wiki.write({"Decisions/ADR-007 Use RDF.md": "", "old/adr_009.md": ""})
    assert record(wiki, "spec_hardened", body="Text").files[0] == wiki.wiki / "Decisions/ADR-010.md"


def test_a_page_that_is_there_is_added_to(wiki):
    page = "---\r\nStatus: active  # by hand\r\ntype: module\r\n---\r\nMine."
    wiki.write({"parts/auth.md": page})
    record(wiki, "subtask_verified", title="Auth")
    assert (wiki.wiki / "parts/auth.md").read_bytes().decode() == page.replace("active", "mature")
    for _ in range(2):
        record(wiki, "subtask_failed", title="Auth", body="Tokens\nleak.")
    assert text(wiki, "parts/auth.md") == (
        "---\nStatus: deprecated  # by hand\ntype: module\n---\nMine.\n\n"
        "## 2026-06-30 subtask failed: Auth\n\n"
        "> [!contradiction] 2026-06-30: Auth\n> Tokens\n> leak.\n"
    )


def test_the_config_changes_and_adds_events(wiki):
    wiki.configure(
        '[events.spec_hardened]\npage = "specs/{n}-{name}.md"\nlog = true\n[events.deployed]\n'
        '[events.turn_end]\npage = ""\n'
    )
    wiki.write({"2026-01-01.md": ""})
    assert (
        record(wiki, "spec_hardened", title="Store", body="Text").files[0] == wiki.wiki / "specs/1-Store.md"
    )
    assert "decision_type: spec" in text(wiki, "specs/1-Store.md")
    for event in ("deployed", "turn_end", "subtask_completed"):
        record(wiki, event)
    operations = [entry.operation for entry in log_entries(text(wiki, "log.md"))]
    assert operations == ["spec_hardened", "deployed", "turn_end", "subtask_completed"]


@pytest.mark.parametrize(
    ("config", "event", "details", "cause"),
    [
        ("", "ingets", {}, "Did you mean 'ingest'"),
        ("", "ingest", {"pages": ["Owll"]}, "No page is named 'Owll'"),
        ("", "ingest", {"body": "a\0"}, "not text"),
        ("", "turn_end", {"body": "Text"}, "--id or --title"),
        ('[events.x]\npage = "../{id}.md"\ntype = "flow"', "x", {"body": "T"}, "config.toml:2: 'page' must"),
        ('[events.x]\npage = "a/{title}.md"\ntype = "flow"', "x", {"body": "T"}, "'page' must"),
        ('[events.x]\npage = "raw/{n}.md"\ntype = "flow"', "x", {"body": "T"}, "would leave raw/1.md out"),
        ('[events.x]\npage = "{n}.md"', "x", {"body": "T"}, "needs a 'type'"),
        ('[events."a b"]', "a b", {}, "one word"),
        ("[limits]\npage_bytes = 200", "ingest", {"body": "a" * 200}, "pass the limit"),
    ],
)
def test_refusals_write_nothing(wiki, config, event, details, cause):
    with pytest.raises(WikigraphError, match=re.escape(cause)):
        record(wiki.configure(config), event, **details)
    assert sorted(file.name for file in wiki.wiki.iterdir()) == ["Owl.md", "index.md"]


@pytest.mark.parametrize("own_words", [5, 400, 470, 495])
def test_hot_stays_short_and_keeps_what_people_wrote(wiki, own_words):
    own = "# Hot\n\n" + "word " * (own_words - 2) + "\n"
    wiki.write({"hot.md": own})
    for number in range(12):
        outcome = record(wiki, "session_shutdown", title=f"S{number} " * 9, body="long " * 900, pages=["Owl"])
    hot = text(wiki, "hot.md")
    assert hot.startswith(own) and len(hot.split()) < 500
    assert hot.count("## Recent activity") == (own_words < 495) and bool(outcome.notes) == (own_words == 495)
    assert len(log_entries(text(wiki, "log.md"))) == 12


def test_hot_keeps_lines_added_inside_and_after_our_part(wiki):
    record(wiki.write({"log.md": "## [2026-01-01] lint | [[Gone]]\n"}), "session_shutdown", body="First.")
    edited = text(wiki, "hot.md").replace("- Summary", "Mine inside.\n- Summary") + "Mine after.\n"
    record(wiki.write({"hot.md": edited}), "session_shutdown", body="Second.")
    hot = text(wiki, "hot.md")
    assert "\nMine inside.\n" in hot and hot.endswith("-->\nMine after.\n")
    assert "Second." in hot and "First." not in hot and "lint: Gone" in hot
    assert wiki.findings("dead-link") == []


def test_a_hot_page_that_is_already_long_is_kept_whole(wiki):
    outcome = record(wiki.write({"hot.md": "word " * 600}), "session_shutdown")
    assert text(wiki, "hot.md").startswith("word " * 600) and "600 words" in outcome.notes[0]


def test_twenty_processes_lose_no_entry_and_share_no_number(wiki, tmp_path):
    wiki.configure("[events.spec_hardened]\nlog = true")
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "wikigraph", "record", "spec_hardened", "--title", f"Spec {number}"],
            cwd=wiki.root,
            stdin=subprocess.PIPE,
            env=os.environ | {"WIKIGRAPH_CACHE_DIR": str(tmp_path / f"cache-{number}")},
        )
        for number in range(20)
    ]
    for process in processes:
        process.stdin.write(b"Text")
    for process in processes:
        process.stdin.close()
    assert [process.wait() for process in processes] == [0] * 20
    titles = {f"Spec {number}" for number in range(20)}
    assert {frontmatter.load(wiki.wiki / f"decisions/ADR-{n}.md")["title"] for n in range(1, 21)} == titles
    assert {entry.subject for entry in log_entries(text(wiki, "log.md"))} == titles
    assert text(wiki, "index.md").count("[[ADR-") == 20
    assert [file.name for file in wiki.root.rglob("*") if file.is_file() and file.suffix != ".md"] == [
        "config.toml"
    ]


def test_ending_a_session_loads_nothing_heavy(wiki):
    done = wiki.run("record", "session_shutdown", "--page", "Owl", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "wikigraph.edit.hot" in done.stderr and not re.search("pyshacl|owlrl|rdflib|networkx", done.stderr)


def test_a_log_that_began_newest_first_and_now_grows_at_the_end(wiki):
    days = [*range(20, 0, -1), 21, 22]
    wiki.write({"log.md": "".join(f"## [2026-01-{day:02}] ingest | Day {day}\n\n" for day in days)})
    record(wiki, "ingest", title="Paper")
    assert log_entries(text(wiki, "log.md"))[-1].subject == "Paper"
    record(wiki, "session_shutdown")
    listed = [line.rpartition(": ")[2] for line in text(wiki, "hot.md").split("\n") if " ingest: " in line]
    assert listed[:4] == ["Paper", "Day 22", "Day 21", "Day 20"]


def test_an_entry_after_a_damaged_one_is_written_whole(wiki):
    record(wiki.write({"log.md": "    13|## [2026-01-01] ingest | One\n"}), "ingest", title="Paper")
    assert text(wiki, "log.md") == f"    13|## [2026-01-01] ingest | One\n\n## [{TODAY}] ingest | Paper\n"


@pytest.mark.parametrize("forged", ["13|## [2020-01-01] ingest | x", "a## [2020-01-01] ingest | x"])
@pytest.mark.parametrize("part", ["title", "body"])
def test_text_that_looks_like_a_damaged_entry_forges_none(wiki, forged, part):
    record(wiki, "ingest", **{part: forged})
    assert [entry.day for entry in log_entries(text(wiki, "log.md"))] == [TODAY]
