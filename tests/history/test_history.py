"""Which pages an ingest touched. Every expected figure is counted in the test's own comments."""

import random
from datetime import date, timedelta

import pytest
import rdflib
from conftest import EXAMPLE, TODAY, Folder

from wikigraph import Wiki
from wikigraph.history import commits, log_commits
from wikigraph.history.compounding import compounding_sentence

TOUCHED = """SELECT ?subject ?evidence ?page WHERE {
  ?ingest a wg:Ingest ; rdfs:label ?subject .
  OPTIONAL { ?ingest wg:evidence ?evidence } OPTIONAL { ?ingest wg:touched ?page }
} ORDER BY ?page"""
NOTHING_TO_ADD = {
    "from_commits": False,
    "ingest_commits": 0,
    "only_sources": 0,
    "recent": None,
    "outliers": [],
    "routine_pages": [],
    "git_check": None,
    "uncounted": {},
    "damaged": [],
}


def ingests(folder):
    """By subject: the evidence, then the pages."""
    found = {}
    for row in Wiki(folder.wiki).query(TOUCHED):
        found.setdefault(row["subject"], [row["evidence"]]).extend([row["page"]] if row["page"] else [])
    return found


def compounding(folder):
    return Wiki(folder.wiki).metrics(today=TODAY)["compounding"]


def pages(names, text="Text."):
    return {f"{name}.md": f"# {name}\n\n{text}\n" for name in names}


def log(folder, entry, file="log.md", day="2026-01-01"):
    """Appends an entry, and commits it with whatever else has changed."""
    path = folder.wiki / file
    before = path.read_text(encoding="utf-8") if path.exists() else "# Log\n"
    folder.commit({file: f"{before}\n## {entry}\n"}, "Update the log", day)


@pytest.fixture
def started(folder):
    return folder.commit({"log.md": "# Log\n", "index.md": "# Index\n"}, "Start")


def test_the_example():
    # Its eight ingests name 5, 6, 5, 6, 4, 6, 5 and 5 pages: 42 / 8.
    figures = Wiki(EXAMPLE).metrics(today=TODAY)["compounding"]
    assert (figures["ratio"], figures["ingests"], figures["verdict"]) == (5.25, 8, "compounding")
    assert [week["ratio"] for week in figures["weekly"]] == [5, 6, 5, 6, 4, 6, 5, 5]


def test_a_log_that_names_pages(folder):
    text = """# Log
## [2026-03-02] ingest | One
- Source: `raw/c.md`, https://example.org/d.md
- Created: [[a]], [b](b.md), [[A|again]], [[index]], [[Gone]]
## [2026-03-03] query | Not an ingest
- [[a]], [[b]], [[c]], [[d]]
## [2026-03-04] ingest | Two
- 更新：`[[a]]`、wiki/notes/Long Name.md、`c.md`、[[d#Part]]
## [2026-03-10] ingest | Three
- `wiki/b.md`
## [2026-03-11] ingest | Four
Read raw/lost.md and [[lost.pdf]].
"""
    folder.write(pages(["a", "b", "c", "d", "index", "notes/Long Name", "../raw/c"]) | {"log.md": text})
    assert ingests(folder) == {
        "One": ["log", "a", "b"],
        "Two": ["log", "a", "c", "d", "Long Name"],
        "Three": ["log", "b"],
        "Four": [None],
    }
    assert folder.json("metrics")["compounding"] == {
        "ratio": 2.3333,  # (2 + 4 + 1) / 3
        "median": 2,
        "ingests": 3,
        "evidence": {"log": 3, "git": 0, "none": 1},
        "verdict": "mixed",
        "weekly": [
            {"week": "2026-W10", "start": "2026-03-02", "ingests": 2, "ratio": 3},
            {"week": "2026-W11", "start": "2026-03-09", "ingests": 1, "ratio": 1},
        ],
        "falling": False,  # One ingest is no trend.
        "coverage": 1,
        **NOTHING_TO_ADD,
        "uncounted": {"query": 1},
    }
    assert "2.33 pages per ingest over 3 ingests, median 2 (mixed). 1 more" in folder.run("lint").stderr


def test_a_log_that_is_committed_apart(started):
    started.commit(pages("ab")).commit(pages("c") | pages("a", "More.") | {"index.md": "[[a]]"})
    log(started, "[2026-01-01] ingest | One")
    started.commit(pages("q"))
    log(started, "[2026-01-02] query | Filed an answer")
    started.commit(pages("defg")).commit(pages("b", "More."))
    log(started, "[2026-01-03] ingest | Two")
    started.write(pages("hijk"))
    log(started, "[2026-01-04] ingest | Three")
    (started.wiki / "g.md").unlink()
    started.commit(pages("z"))
    assert ingests(started) == {"One": ["git", *"abc"], "Two": ["git", *"bdef"], "Three": ["git", *"hijk"]}
    figures = compounding(started)
    assert (figures["ratio"], figures["verdict"]) == (3.6667, "compounding")  # (3 + 4 + 4) / 3
    assert figures == started.json("metrics", "--no-cache")["compounding"]


def test_neither_a_log_nor_git(folder):
    assert compounding(folder.write(pages("ab"))) == {
        "ratio": None,
        "median": None,
        "ingests": 0,
        "evidence": {"log": 0, "git": 0, "none": 0},
        "verdict": "unknown",
        "weekly": [],
        "falling": False,
        "coverage": None,
        **NOTHING_TO_ADD,
    }
    assert "unknown, as no ingest is logged" in folder.run("metrics").stdout


def test_commit_subjects_serve_when_no_ingest_is_logged(started):
    started.commit(pages("ab"), "wiki: Ingested one").commit(pages("c"), "Tidy the ingestion notes")
    started.commit(pages("d"), 'Revert "ingest: x"').commit({"../code.py": "x"}, "Fix the ingest script")
    started.commit({"index.md": "[[a]]"}, "ingest: only the index")
    assert ingests(started) == {"wiki: Ingested one": ["git", "a", "b"], "ingest: only the index": [None]}


def test_operations_from_the_config(folder):
    text = "## [2026-03-02] Clip | One\n[[a]]\n## [2026-03-02] web import | Two\n[[b]]\n"
    folder.write(pages("ab") | {"log.md": text + "## [2026-03-02] ingest paper | Three\n[[a]]"})
    assert list(ingests(folder)) == ["Three"]
    folder.configure('ingest_operations = ["clip", "Web Import"]')
    assert set(ingests(folder)) == {"One", "Two", "Three"}


def test_a_log_in_the_project_root(folder):
    folder.commit(pages("a"))
    log(folder, "[2026-01-01] ingest | One", "../log.md")
    log(folder, "[2026-01-02] ingest | Two\n[b](wiki/b.md), wiki/c.md", "../log.md")
    assert ingests(folder.write(pages("bc"))) == {"One": ["git", "a"], "Two": ["log", "b", "c"]}


def test_a_wiki_that_is_a_repository_of_its_own(folder):
    folder.commit(pages(["../README"]))
    inner = Folder.__new__(Folder)
    inner.root = inner.wiki = folder.wiki / "study.wiki"
    inner.commit(pages(["Home", "a", "b"]))
    log(inner, "[2026-01-01] ingest | One", "log_study.md")
    assert ingests(inner) == {"One": ["git", "a", "b"]}


@pytest.mark.parametrize(
    ("edited", "counts"),
    [
        ('---\nupdated: 2026-01-01\nsupported_by: "[[new]]"\n---\nText.\n', False),
        ("---\nupdated: 2026-02-02\nsupported_by:\n  - new\n---\nText.\n", False),
        ('---\nupdated: 2026-01-01\nsupported_by: "[[new]]"\n---\nText, and more.\n', True),
        ('---\nupdated: 2026-01-01\nsupported_by: "[[new]]"\nstatus: done\n---\nText.\n', True),
        ('---\nupdated: 2026-01-01\ncriticizes: "[[new]]"\n---\nText.\n', True),
    ],
)
def test_a_reciprocal_key_alone_does_not_count(started, edited, counts):
    started.commit({"old.md": "---\nupdated: 2026-01-01\n---\nText.\n"})
    started.commit({"old.md": edited, "new.md": '---\nsupports: "[[old]]"\n---\n'}, "ingest")
    assert ingests(started)["ingest"] == (["git", "new", "old"] if counts else ["git", "new"])


@pytest.mark.parametrize("name", ["[[gone]]", "`[[gone]]`", "wiki/gone.md"])
def test_an_ingest_whose_named_pages_are_gone_counts_as_none(folder, name):
    folder.write({"log.md": f"## [2026-03-02] ingest | One\n{name}\n"})
    assert ingests(folder) == {"One": ["log"]}
    assert compounding(folder)["ratio"] == 0


def test_so_does_one_whose_committed_pages_are_gone(started):
    started.commit(pages("a"), "ingest a").commit(pages(["raw/b"]), "ingest raw")
    started.git("rm", "wiki/a.md", "wiki/raw/b.md")
    started.write(pages(["raw/c"]))
    assert ingests(started.commit()) == {"ingest a": ["git"], "ingest raw": [None]}


def test_a_page_that_moved_is_still_there_and_moving_is_no_update(started):
    started.commit(pages("abc"), "ingest one")
    started.git("mv", "wiki/a.md", "wiki/renamed.md")
    started.commit(pages("d"), "ingest two")
    started.git("rm", "wiki/b.md")
    started.commit(pages(["notes/b"], "Moved and edited."))
    assert ingests(started) == {"ingest one": ["git", "c", "b", "renamed"], "ingest two": ["git", "d"]}


def test_an_entry_keeps_its_commit_when_reworded_or_archived(started):
    started.commit(pages("ab"))
    log(started, "[2026-01-01] ingest | Oen")
    started.commit(pages("c"))
    log(started, "[2026-01-02] ingest | Two")
    started.commit({"log.md": "# Log\n\n## [2026-01-01] ingest | One\n\n## [2026-01-02] ingest | Two\n"})
    started.commit({"log.md": "# Log\n", "log-2026-01.md": (started.wiki / "log.md").read_text()})
    assert ingests(started) == {"One": ["git", "a", "b"], "Two": ["git", "c"]}


def test_repeated_headings_in_a_log_that_grows_upward(started):
    entries = ""
    for day, names in (("01", "a"), ("02", "bc"), ("02", "def")):
        entries = f"## [2026-01-{day}] ingest | Batch\r\n\r\n{entries}"
        started.commit(pages(names)).commit({"log.md": entries})
    rows = Wiki(started.wiki).query("SELECT (COUNT(*) AS ?n) { ?i wg:touched ?p } GROUP BY ?i ORDER BY ?n")
    assert [row["n"] for row in rows] == [1, 2, 3]


def test_the_pages_that_a_wiki_began_with_are_not_its_first_ingest(folder):
    folder.commit(pages("xyz") | {"log.md": "# Log\n"}).commit(pages("a"))
    log(folder, "[2026-01-01] ingest | One")
    assert ingests(folder) == {"One": ["git", "a"]}


def test_nor_are_those_written_long_before_the_log(folder):
    folder.commit(pages("xyz"), day="2025-06-01").commit(pages("a"))
    log(folder, "[2026-01-01] ingest | One")
    assert ingests(folder) == {"One": ["git", "a"]}


def test_an_import_and_an_uncommitted_entry_are_not_measured(folder):
    text = "## [2026-01-01] ingest | One\n## [2026-01-02] ingest | Two\n"
    folder.commit(pages("abc") | {"log.md": text}).write({"log.md": text + "## [2026-01-03] ingest | Three"})
    assert ingests(folder) == {"One": [None], "Two": [None], "Three": [None]}


def test_a_shallow_clone_says_so(started, tmp_path):
    started.commit(pages("ab"), "ingest one").commit(pages("c"), "ingest two")
    started.git("clone", "-q", "--depth", "1", started.root.as_uri(), tmp_path / "clone")
    done = started.run("metrics", tmp_path / "clone" / "wiki")
    assert "shallow clone" in done.stderr
    assert "Compounding ratio: unknown" in done.stdout


def test_a_guessed_day_is_reported(folder):
    folder.write(pages("a") | {"log.md": "## 03/04/2026 ingest | One\n[[a]]\n"})
    assert "log.md:1: the date could be two days" in folder.run("metrics").stderr


def test_so_is_an_unreadable_log(folder):
    folder.write(pages("a") | {"log.md": "## [2026-03-02] ingest | One\n[[a]]\0"})
    assert "log.md cannot be read" in folder.run("metrics").stderr


def test_build_exports_history_only_when_asked(folder):
    folder.write(pages("a") | {"log.md": "## [2026-03-02] ingest | One\n[[a]]\n"})
    question = """PREFIX prov: <http://www.w3.org/ns/prov#>
        ASK { ?activity a prov:Activity ; prov:influenced <urn:wiki:project/a> }"""
    for options, expected in (((), False), (("--history",), True)):
        graph = rdflib.Graph().parse(data=folder.run("build", "-o", "-", *options).stdout, format="turtle")
        assert graph.query(question).askAnswer is expected


def test_a_lint_rule_can_use_history(folder):
    rule = """# severity: warning
# message: No ingest touched this page.
# help: Cite a source.
SELECT ?page { ?page a wg:ContentPage MINUS { ?ingest wg:touched ?page } }"""
    folder.write(pages("ab") | {"log.md": "## [2026-03-02] ingest | One\n[[a]]\n"})
    folder.write({"../.wiki/queries/lint/untouched.rq": rule})
    assert folder.findings("untouched") == ["untouched b.md:1"]


@pytest.mark.parametrize(
    ("operation", "counts"),
    [
        *(
            (each, True)
            for each in ("ingest-pt2", "Batch-Ingest", "batch ingest", "re-ingest", "reingest", "web_ingest")
        ),
        ("clip-2", True),
        *((each, False) for each in ("fix ingest", "ingest-failed", "post-ingest", "digest", "ingestion")),
    ],
)
def test_the_ways_to_say_ingest(folder, operation, counts):
    folder.configure('ingest_operations = ["clip"]')
    figures = compounding(folder.write(pages("a") | {"log.md": f"## [2026-03-02] {operation} | One\n[[a]]"}))
    assert (figures["ingests"], figures["uncounted"]) == ((1, {}) if counts else (0, {operation: 1}))


def test_what_was_not_counted_is_named_with_the_setting(folder):
    text = "".join(f"## [2026-03-02] {each} | x\n[[a]]\n" for each in ("save", "lint", "save", "ingest"))
    folder.write(pages("a") | {"log.md": text})
    assert "Not counted as ingests: save (2). The setting `ingest_operations`" in compounding_sentence(
        compounding(folder)
    )
    assert folder.run("metrics").stdout.count("save (2), lint (1). The setting `ingest_operations`") == 1


def test_entries_with_pasted_line_numbers_are_counted_apart_and_reported(folder):
    text = """## [2026-03-02] ingest | One
- [[a]]

    13|## [2026-03-03] ingest | Two
    14|- [[b]], c.md
## [2026-03-04] ingest | Three
    16|- Updated: d
"""
    folder.write(pages("abcd") | {"log.md": text})
    assert ingests(folder) == {"One": ["log", "a"], "Two": ["log", "b", "c"], "Three": ["log", "d"]}
    assert compounding(folder)["damaged"] == [{"path": "log.md", "lines": [[4, 5], [7, 7]]}]
    shown = folder.run("metrics").stdout
    assert "3 damaged lines, from log.md:4" in shown and "Damaged: log.md:4-5, 7." in shown


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (
            "- Pages touched: owl (new, long), bat; index. Then moth, gone and others were read.",
            ["bat", "owl"],
        ),
        ("- **Updated:** `owl`, Barn Owl and bat", ["barn-owl", "bat", "owl"]),
        ("Updated owl (a note), bat", ["bat", "owl"]),
        ("### Pages created\n\n- owl\n- bat: a stub\n\n### Remarks\n- moth", ["bat", "owl"]),
        ("**New pages:**\n- owl\n\nmoth", ["owl"]),
        ("x | gone (new), lost (new), owl (updated)", ["owl"]),
        ("- 更新：owl、bat", ["bat", "owl"]),
        ("新建 3 页（owl / bat / gone）", ["bat", "owl"]),
        ("- Tags: owl, bat\n- Sources: moth, owl\n- Not updated: bat", []),
        ("It compares: Owl, Bat, Moth", []),
        ("It is about night, hunting, owl\n- owl", []),
    ],
)
def test_bare_names_in_a_list(folder, text, named):
    folder.write(pages(["owl", "bat", "moth", "barn-owl", "index"]))
    assert ingests(folder.write({"log.md": f"## [2026-03-02] ingest | One\n{text}\n"}))["One"][1:] == named


@pytest.mark.parametrize(
    "name", ["[[old/a]]", "[a](old/a.md)", "wiki/old/a.md", "`old/a.md`", "Updated: old/a"]
)
@pytest.mark.parametrize("with_git", [False, True])
def test_a_named_page_is_followed_to_another_folder(folder, name, with_git):
    folder.write(pages(["old/a"]) | {"log.md": f"## [2026-01-01] ingest | One\n{name}\n"})
    if with_git:
        folder.commit()
    (folder.wiki / "old").rename(folder.wiki / "new")
    assert ingests(folder.commit() if with_git else folder) == {"One": ["log", "a"]}


def test_git_tells_a_renamed_page_from_a_deleted_one_with_a_namesake(folder):
    text = "## [2026-01-01] ingest | One\n[[a]], [[old/b]]\n"
    text += "Read raw/c.md, https://example.org/c.md, in ~/code/c.md\n"
    folder.commit(pages(["a", "old/b", "other/b", "c"]) | {"log.md": text})
    folder.git("mv", "wiki/a.md", "wiki/renamed.md")
    folder.git("rm", "wiki/old/b.md")
    assert ingests(folder.commit()) == {"One": ["log", "renamed"]}


def test_git_says_when_the_named_pages_did_not_change(folder):
    folder.commit(pages("wxyz") | {"log.md": "## [2026-01-01] init\n"})
    log(folder.write(pages("a")), "[2026-01-01] ingest | One\n[[a]] [[w]] [[x]] [[y]]")
    log(folder, "[2026-01-01] ingest | Two\n[[b]] [[x]] [[y]] [[z]]")
    folder.commit(pages("b"))  # After its entry, and before the next.
    log(folder.write(pages("c")), "[2026-01-01] ingest | Three\n[[c]] [[w]] [[x]] [[z]]")
    figures = compounding(folder)
    assert figures["verdict"] == "compounding"
    assert figures["git_check"] == {
        "ingests": 3,
        "named": 12,
        "unchanged": 9,
        "unnamed": 0,
        "median": 1,
        "verdict": "file-mirror",
    }
    assert "git shows no change to 9 of the 12 pages named" in compounding_sentence(figures)


def test_a_verdict_on_few_of_the_entries_says_so(folder):
    text = "## [2026-03-02] ingest | x\n[[a]]\n" * 3 + "## [2026-03-02] ingest | y\n" * 4
    figures = compounding(folder.write(pages("a") | {"log.md": text}))
    assert "It rests on only 3 of 7" in compounding_sentence(figures)


def test_an_entry_that_was_lost_and_put_back_keeps_its_commit(started):
    log(started.write(pages("a")), "[2026-01-01] ingest | One")
    whole = (started.wiki / "log.md").read_text()
    started.commit({"log.md": "# Log\n"}).commit(pages("z") | {"log.md": whole})
    assert ingests(started) == {"One": ["git", "a"]}


@pytest.fixture
def patches_asked(monkeypatch):
    """The commits whose patches git was asked for."""
    asked, real = [], log_commits._patches_by_git

    def watched(repository, names, files):
        asked.extend(names)
        return real(repository, names, files)

    monkeypatch.setattr(log_commits, "_patches_by_git", watched)
    return asked


@pytest.mark.parametrize("growth", ["end", "top", "anyhow"])
def test_each_entry_of_a_long_log_finds_its_commit(folder, growth, patches_asked):
    chance, entries, expected = random.Random(growth), [], {}
    for number in range(40):
        day = date(2026, 1, 1) + timedelta(number)
        place = {"end": number, "top": 0}.get(growth, chance.choice([number] * 9 + [0, number // 2]))
        entries.insert(place, f"## [{day}] ingest | E{number}\n\n{'Très long. ' * chance.randrange(9)}\n")
        text = f"---\nupdated: {day}\n---\n# Log\n\n" + "\n".join(entries)
        folder.commit(pages([f"p{number}"]) | {"log.md": text}, day=str(day))
        expected[f"E{number}"] = ["git", f"p{number}"]
    assert ingests(folder) == expected
    assert growth == "anyhow" or len(patches_asked) == 1  # Only the one that made the file.
    patches_asked.clear()
    log(folder.write(pages("z")), "[2026-03-01] ingest | Last")
    assert ingests(folder) == expected | {"Last": ["git", "z"]}
    assert len(patches_asked) == 1


def test_what_is_kept_of_git_follows_amends_resets_and_merges(started):
    def agrees_with_no_cache():
        commits._first_seen.cache_clear()
        assert compounding(started) == Wiki(started.wiki, cache=False).metrics(today=TODAY)["compounding"]
        return ingests(started)

    log(started.write(pages("a")), "[2026-01-01] ingest | One")
    assert agrees_with_no_cache() == {"One": ["git", "a"]}
    started.write(pages("b")).git("add", "-A")
    started.git("commit", "--amend", "--no-edit")
    assert agrees_with_no_cache() == {"One": ["git", "a", "b"]}
    started.git("checkout", "-b", "side")
    log(started.write(pages("c")), "[2026-01-02] ingest | Two")
    started.git("checkout", "-")
    started.commit({"index.md": "[[a]]"})
    assert list(agrees_with_no_cache()) == ["One"]
    started.git("merge", "--no-edit", "side")
    assert agrees_with_no_cache()["Two"] == ["git", "c"]
    started.git("reset", "--hard", "HEAD~")
    assert list(agrees_with_no_cache()) == ["One"]


@pytest.mark.parametrize(("names", "is_told"), [("", True), ("[[a]]", False)])
def test_a_partial_clone_says_so_if_an_ingest_needs_git(started, tmp_path, names, is_told):
    log(started.write(pages("a")), f"[2026-01-01] ingest | One\n{names}")
    started.git("config", "uploadpack.allowFilter", "true")
    started.git("clone", "-q", "--filter=blob:none", started.root.as_uri(), tmp_path / "clone")
    done = started.run("metrics", tmp_path / "clone" / "wiki")
    assert ("could not read old versions of log.md" in done.stderr) is is_told


def test_a_title_with_a_slash_in_an_entry_is_no_path(folder):
    folder.write({"log.md": "## [2026-03-02] ingest | Lab/Robot\n", "a.md": "---\ntitle: Lab/Robot\n---\n"})
    assert ingests(folder) == {"Lab/Robot": [None]}


@pytest.mark.parametrize(("day", "falling"), [("02", False), ("09", True)])
def test_a_sunday_and_its_monday_are_no_trend(folder, day, falling):
    log = "## [2026-03-01] ingest | A\n[[a]] [[b]] [[c]]\n## [2026-03-01] ingest | B\n[[d]] [[e]] [[f]]\n"
    log += f"## [2026-03-{day}] ingest | C\n[[g]]\n## [2026-03-{day}] ingest | D\n[[h]]\n"
    folder.write(pages("a b c d e f g h") | {"log.md": log})
    assert compounding(folder)["falling"] is falling


@pytest.mark.parametrize(("names", "is_doubted"), [("abcdefghijklm", True), ("abcd", False)])
def test_a_file_mirror_is_doubted_if_the_log_names_few_of_the_pages(folder, names, is_doubted):
    text = "".join(f"## [2026-03-02] ingest | {name}\n- Detail: {name}.md\n" for name in "abc")
    printed = folder.write(pages(names) | {"log.md": text}).run("metrics").stdout
    assert "file-mirror" in printed and ("name only 23% of the pages" in printed) == is_doubted


def test_git_doubts_a_log_that_names_few_of_the_pages_that_it_made(started):
    for name in "abc":
        started.write(pages(f"{name}{number}" for number in range(5)))
        log(started, f"[2026-01-01] ingest | {name}\n- [[{name}0]]")
    assert (
        "12 changed pages that no entry names. By git the median is 5 (compounding)"
        in started.run("metrics").stdout
    )


def test_the_sentence_says_when_commits_stand_in_for_a_log(folder):
    assert "No log has an ingest" in folder.commit(pages("ab"), "Ingest a paper").run("metrics").stdout


def test_a_log_with_a_stray_byte_is_named(folder):
    (folder.write(pages("a")).wiki / "log.md").write_bytes("## 2026-06-01 — ingest a\n".encode() + b"\xe5\n")
    assert "log.md:2: this is not UTF-8" in folder.run("metrics").stderr


def test_a_log_may_name_only_pages_that_are_gone(folder):
    text = "".join(f"## [2026-03-02] ingest | {name}\n- Created [[{name}]]\n" for name in "abc")
    assert "(file-mirror)." in folder.write({"log.md": text}).run("metrics").stdout


def test_an_ingest_is_not_credited_with_what_another_entry_of_its_commit_made(started):
    log(started.write(pages("ab")), "[2026-01-01] ingest | A\n[[a]]\n## [2026-01-01] query | B\n[[b]]")
    assert compounding(started)["git_check"]["unnamed"] == 0


def test_a_log_that_a_linked_folder_shows_twice_counts_once(folder):
    folder.write({"kb/log.md": "## [2026-01-01] ingest | A\n[[a]]", "kb/a.md": ""})
    (folder.wiki / "content").symlink_to("kb")
    assert compounding(folder)["ingests"] == 1


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("- Touched: wiki/birds/{a, b}.md", ["log", "a", "b"]),
        ("- Pages: [[barn-owl]]; bird pages `a`, `b`", ["log", "a", "b", "barn-owl"]),
        ("Módulos `a` e `b` atualizados.", ["log", "a", "b"]),
        ("- 新建:\n  - barn-owl: 说明\n- [[a]]", ["log", "a", "barn-owl"]),
        ("- [[a]]\n- Sources: `b`, barn-owl", ["log", "a"]),
        ("- [[a]] from raw/barn-owl.pdf and a tawny-barn-owl", ["log", "a"]),
        ("Created [[a]]. No change to barn-owl or `b`.", ["log", "a"]),
        ("Wrote [[a]]. Also `b` and barn-owl, no conflicts.", ["log", "a", "b", "barn-owl"]),
        ("Wrote [[a]]. Reworked `b`, barn-owl unchanged.", ["log", "a", "b"]),
        ("It says little of the barn-owl.", [None]),
    ],
)
def test_a_files_name_may_stand_in_running_text(folder, body, expected):
    files = pages(["birds/a", "birds/b", "birds/barn-owl"])
    found = ingests(folder.write(files | {"log.md": f"## [2026-01-01] ingest | One\n{body}\n"}))["One"]
    assert [found[0], *sorted(found[1:])] == expected


def test_git_knows_more_than_a_title_that_links_to_the_source(started):
    log(started.write(pages("abc")), "[2026-01-01] ingest | [[a]]")
    assert compounding(started)["ratio"] == 3


def test_git_doubts_titles_that_one_commit_brought_with_many_pages(started):
    started.write(pages("abcdefghijkl"))
    log(started, "\n## ".join(f"[2026-01-01] ingest | [[{name}]]" for name in "abc"))
    assert "By git the median is 4 (compounding)." in compounding_sentence(compounding(started))


@pytest.mark.parametrize("names", ["wiki/own/a.md, wiki/own/b.md, [[c]]", "[[a]]", "[[d]]"])
def test_pages_that_a_clone_lacks_were_not_deleted(started, names):
    started.commit(pages(["own/d"])).git("rm", "-q", "wiki/own/d.md")
    started.commit(pages("c") | {".gitignore": "own/"})
    log(started, "[2026-01-01] lint")
    log(started, f"[2026-01-01] ingest | A\n- {names}")
    assert "neither the log nor git shows the pages of its 1 ingest." in started.run("metrics").stdout


def test_a_new_date_is_no_update(started):
    started.commit({"a.md": "---\nbuiltAt: 2026-01-01T10:00:00Z\n---\nText."})
    log(started, "[2026-01-01] lint")
    started.write(pages("b") | {"a.md": "---\nbuiltAt: 2026-01-02T11:00:00Z\n---\nText."})
    log(started, "[2026-01-02] ingest | B")
    assert ingests(started) == {"B": ["git", "b"]}


def test_an_ingest_that_two_logs_have_counts_once(folder):
    text = "## [2026-01-01] ingest | A\n[[a]]"
    assert compounding(folder.write({"log.md": text, "birds/log.md": text, "a.md": ""}))["ingests"] == 1


def test_a_log_with_far_fewer_ingests_than_git_has_says_so(started):
    for number in range(10):
        started.commit(pages([f"p{number}"]), subject=f"Ingest paper {number}, fix links")
    for number, subject in enumerate(
        ["fix(wiki): broken ingest script", "Lint post-ingest", "Reword after the ingest fix"]
    ):
        started.commit(pages([f"q{number}"]), subject=subject)
    log(started, "[2026-01-01] ingest | A\n[[p1]]")
    assert "But 10 commits speak of an ingest" in compounding_sentence(compounding(started))


def test_a_log_whose_line_breaks_were_written_out_is_named(folder):
    folder.write({"log.md": "# Log\n\nStart\\n2026-05-08 | INGEST: A\\n2026-05-09 | INGEST: B"})
    assert "log.md:3: `\\n` stands where a line should end" in folder.run("metrics").stderr


def test_entries_that_grow_terse_are_no_fall(started):
    for week, named in enumerate([4, 4, 4, 1, 1, 1]):
        names, day = (
            [f"w{week}n{number}" for number in range(4)],
            str(date(2026, 3, 2) + timedelta(weeks=week)),
        )
        links = " ".join(f"[[{each}]]" for each in names[:named])
        text = (started.wiki / "log.md").read_text() + f"\n## [{day}] ingest | A\n{links}\n"
        started.commit(pages(names) | {"log.md": text}, day=day)
    figures = compounding(started)
    assert not figures["falling"] and not figures["recent"]["worse"]


@pytest.mark.parametrize(
    "subject",
    [
        "Ingest post",
        "wiki: ingest owls + post-ingest lint",
        "Fix links and ingest owls",
        "Ingest audit report",
        "blog post: ingest owls",
        "Ingest A, end ingest plan",
    ],
)
def test_a_commit_may_ingest_what_sounds_like_other_work(started, subject):
    assert compounding(started.commit(pages("ab"), subject=subject))["ratio"] == 2


def test_a_source_that_git_ignores_takes_nothing_from_gits_evidence(started):
    log(
        started.write(pages("abc") | {".gitignore": "inbox/"}),
        "[2026-01-01] ingest | A\nFrom [[inbox/paper]]",
    )
    assert compounding(started)["ratio"] == 3


@pytest.mark.parametrize(("other", "counts"), [("See the main log.", (1, 2)), ("[[c]] [[d]]", (2, 2))])
def test_of_two_logs_the_fuller_entry_stays_and_one_with_other_pages_too(folder, other, counts):
    heading = "## [2026-01-01] ingest | Digest\n"
    folder.write(pages("abcd") | {"birds/log.md": heading + other, "log.md": heading + "[[a]] [[b]]"})
    figures = compounding(folder)
    assert (sum(figures["evidence"].values()), figures["ratio"]) == counts


def test_an_entry_that_lists_its_one_page_is_taken_at_its_word(started):
    started.commit(pages("xyz"))
    log(started.write(pages("a")), "[2026-01-01] ingest | [[a]]\n- Pages created: [[a]]")
    assert compounding(started)["ratio"] == 1


@pytest.mark.parametrize("key", ["isbn: 1593279280", "source: 2026-01-01"])
def test_what_only_looks_like_a_stamp_is_an_update(started, key):
    log(started.commit({"a.md": "Text."}), "[2026-01-01] lint")
    log(started.write({"a.md": f"---\n{key}\n---\nText."}), "[2026-01-02] ingest | B")
    assert ingests(started) == {"B": ["git", "a"]}


def test_what_another_entry_of_the_commit_names_is_not_unnamed(started):
    text = "[2026-01-01] ingest | A\n[[a]]\n## [2026-01-01] ingest | B\n[[b]]\n"
    log(started.write(pages("abxyz")), text + "## [2026-01-01] lint\n[[x]] [[y]] [[z]]")
    assert compounding(started)["git_check"]["unnamed"] == 0


def test_two_logs_may_have_one_heading_for_different_ingests(started):
    for topic, names in (("birds", "abc"), ("fish", "defgh")):
        started.commit(pages(names) | {f"{topic}/log.md": f"## [2026-01-01] ingest | Digest\nOn {topic}.\n"})
    assert sum(compounding(started)["evidence"].values()) == 2


def test_a_batch_of_summaries_is_no_sign_of_compounding(folder):
    summaries = {f"{name}.md": "---\ntype: source\n---\n" for name in "abcd"}
    folder.write(summaries | {"log.md": "## [2026-01-01] ingest | Four\n[[a]] [[b]] [[c]] [[d]]"})
    assert "But 1 of them wrote only summaries" in compounding_sentence(compounding(folder))


def test_a_log_beside_a_wiki_that_was_only_guessed_is_named(folder):
    folder.commit({"../kb/log.md": "## [2026-01-01] ingest | A\n[[a]]", "../kb/wiki/a.md": ""})
    assert "kb/log.md lies beside the wiki" in folder.run("metrics", cwd=folder.root / "kb").stderr
    assert "1.00 pages" in folder.run("metrics", "kb").stdout


def test_a_log_whose_entries_have_no_dates_is_named(folder):
    said = folder.write({"log.md": "# Log\n## [INGEST] Owls\n"}).run("metrics").stderr
    assert "log.md:2: an entry needs a date" in said


def test_an_entry_that_one_commit_wrote_to_two_logs_keeps_gits_evidence(started):
    entry = "[2026-01-02] ingest | Owls\nOn owls."
    log(started.write(pages("abc") | {"birds/log.md": f"## {entry}\n"}), entry)
    assert compounding(started)["ratio"] == 3


@pytest.mark.parametrize(
    ("name", "count"), [("wiki-log-archive-2026", 1), ("log-archive", 1), ("log-archiver", 0)]
)
def test_an_archive_of_the_log_is_a_log(folder, name, count):
    folder.write({f"{name}.md": "## [2026-01-01] ingest | A\n[[a]]", "a.md": ""})
    assert compounding(folder)["ingests"] == count
