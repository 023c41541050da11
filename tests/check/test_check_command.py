import json
import re

import pytest

from wikigraph import Wiki

ROTTEN = {"a.md": "---\ntype: concept\nup: '[[Gone]]'\n---\n[[Lost]] [[b]]\n", "sub/b.md": "TODO: x [[a]]\n"}


def found(folder, *arguments):
    return [f"{each['rule']} {each['path']}" for each in folder.json("check", *arguments)["findings"]]


def test_text_gives_the_place_from_the_current_folder_and_counts_info(folder):
    done = folder.write(ROTTEN).run("check", "..", exits=(1,), cwd=folder.wiki / "sub")
    assert re.findall(r"(?m)^(\S+) (\S+) ", done.stdout) == [
        ("../a.md:3:", "error[dead-edge]"),
        ("../a.md:5:", "warning[dead-link]"),
    ]
    assert "1 error, 1 warning, 2 info" in done.stderr
    assert "info[open-todo]" in folder.run("check", "--show-info", exits=(1,)).stdout


def test_text_folds_a_pages_missing_sections(folder):
    text = (
        folder.write({"a.md": "---\ntype: decision\n---\n## Decision\nYes.\n"})
        .run("validate", exits=(1,))
        .stdout
    )
    assert text.count("decision-shape") == 2
    assert "missing or empty: Question, Options considered, Rejected alternatives, Revisit triggers." in text


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["check"], 1),
        (["validate"], 0),
        (["check", "--fail-on", "never"], 0),
        (["lint", "--ignore", "dead-edge"], 0),
        (["lint", "--ignore", "dead-edge", "--fail-on", "warning"], 1),
        (["lint", "--select", "orphan,open-todo", "--fail-on", "warning"], 0),
        (["lint", "--select", "open-todo", "--fail-on", "info"], 1),
        (["lint", "--select", "decision-shape"], 2),
        (["check", "wiki/nothing.md"], 2),
    ],
)
def test_exit_codes(folder, arguments, code):
    assert folder.write(ROTTEN).run(*arguments, exits=(0, 1, 2)).returncode == code


def test_json(folder):
    report = folder.write(ROTTEN).json("lint")
    assert list(report["findings"][0]) == ["rule", "severity", "path", "line", "message", "help"]
    assert (report["version"], report["summary"]["errors"], report["summary"]["compounding"]["ratio"]) == (
        1,
        1,
        None,
    )


def test_page_files_are_reported_alone_but_resolve_in_the_whole_wiki(folder, tmp_path):
    folder.write(ROTTEN | {"../README.md": "[[Nowhere]]"})
    assert found(folder, "wiki/sub/b.md", "README.md") == ["missing-field sub/b.md", "open-todo sub/b.md"]
    assert "No page" in folder.run("check", "README.md", exits=(2,)).stderr
    from_elsewhere = folder.run("check", folder.wiki / "sub/b.md", "--format", "json", cwd=tmp_path)
    assert json.loads(from_elsewhere.stdout)["summary"]["rules"] == {"missing-field": 1, "open-todo": 1}


def test_a_cycle_shows_on_whichever_of_its_pages_is_checked(folder):
    folder.write({"a.md": "up:: [[b]]", "b.md": "up:: [[a]]"})
    assert found(folder, "wiki/b.md", "--select", "edge-cycle") == ["edge-cycle b.md"]


def test_config_and_pages_tune_the_rules(folder):
    folder.write(ROTTEN | {"c.md": "---\nlint_ignore: [orphan]\nupdated: 2026-06-20\n---\n"})
    folder.configure(
        '[rules]\ndead-edge = "off"\nopen-todo = "error"\n[rules.stale-page]\ndays = 5\n'
        '[ignore]\n"sub/" = ["missing-field"]\n"a.md" = ["*"]\n'
    )
    assert folder.findings() == ["missing-field c.md:1", "stale-page c.md:1", "open-todo sub/b.md:1"]
    assert Wiki(folder.wiki).check(select="open-todo")[0].severity == "error"


def test_a_baseline_survives_moved_lines_and_another_base(folder):
    folder.write(ROTTEN | {"d.md": "---\ntype: decision\n---\n"}).run(
        "check", "--write-baseline", "base.json"
    )
    folder.write(
        {"a.md": ROTTEN["a.md"].replace("up:", "x: 1\nup:") + "[[New]]", "sub/b.md": "\nTODO: x [[a]]\n" * 2}
    )
    folder.configure('name = "renamed"')
    assert found(folder, "--baseline", "base.json") == ["dead-link a.md", "open-todo sub/b.md"]
    assert "in the baseline" in folder.run("check", "--baseline", "base.json").stderr


def test_a_version_1_baseline_opens(folder):
    accepted = [{"rule": "dead-edge", "path": "a.md", "subject": ".missing/gone", "count": 1}]
    folder.write(ROTTEN | {"../base.json": json.dumps({"version": 1, "accepted": accepted})})
    assert found(folder, "--baseline", "base.json", "--select", "dead-edge") == []


@pytest.mark.parametrize(("text", "cause"), [("{", "not a wikigraph baseline"), ('{"version": 9}', "newer")])
def test_what_is_no_baseline_is_neither_read_nor_overwritten(folder, text, cause):
    folder.write(ROTTEN | {"../base.json": text})
    for flag in ("--baseline", "--write-baseline"):
        assert cause in folder.run("check", flag, "base.json", exits=(2,)).stderr
    assert (folder.root / "base.json").read_text() == text


def test_sarif_and_annotations_are_relative_to_the_repository(folder):
    folder.commit({"a b,c.md": "[[Lost]]"})
    run = json.loads(folder.run("check", "--format", "sarif", cwd=folder.wiki).stdout)["runs"][0]
    result = run["results"][0]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "wiki/a%20b%2Cc.md"
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "dead-link"
    annotations = folder.run("check", "--format", "github", cwd=folder.wiki).stdout
    assert annotations.startswith("::warning file=wiki/a b%2Cc.md,line=1,title=dead-link::")


@pytest.mark.parametrize("name", ["text", "github", "markdown", "json", "sarif"])
def test_page_text_stays_text(folder, name):
    value = r"\e[2J\x9b\n::error::x ##[error] <script> [t](u) | %0A"
    folder.write({"::stop\n::add.md": f'---\ncreated: "{value}"\n---\n'})
    done = folder.run("check", "--format", name, "--select", "bad-date", cwd=folder.wiki)
    assert not re.search("[\x1b\x9b]", done.stdout + done.stderr)
    assert len(re.findall(r"(?m)^\s*::", done.stdout)) == (name == "github")
    if name == "markdown":
        assert r"\<script\> \[t\](u) \|" in done.stdout
    if name in ("text", "github"):
        assert "##[" not in done.stdout


def test_a_saved_report_changes_no_finding(folder):
    before = folder.write(ROTTEN | {"alone.md": "TODO: see [[c]] #tag https://example.org"}).findings()
    for _ in range(2):
        folder.run("lint", "--save-report", "--today", "2026-06-30", exits=(1,))
    assert "dead-edge" in (folder.wiki / "meta/lint-report-2026-06-30.md").read_text(encoding="utf-8")
    assert folder.findings() == before
    assert not [fact for fact in folder.facts() if re.match(r"meta/\S+ wg:(linksTo|tag)", fact)]


def test_reading_leaves_the_project_untouched_but_for_the_state_folder(folder):
    folder.commit(ROTTEN).run("check", exits=(1,))
    assert folder.git("status", "--porcelain", "--ignored") == ""
    (folder.root / ".wiki/state").mkdir()
    folder.run("check", "wiki/a.md", exits=(1,))
    assert not list((folder.root / ".wiki/state").iterdir())
    folder.run("lint", "--today", "2026-06-30", exits=(1,))
    assert json.loads((folder.root / ".wiki/state/last-lint.json").read_text())["date"] == "2026-06-30"


def test_rules_lists_and_explains(folder):
    assert re.search(
        r"(?m)^orphan +off +Nothing", folder.configure('rules.orphan = "off"').run("rules").stdout
    )
    assert "`days` is 90" in folder.run("rules", "stale-page").stdout
    assert "Did you mean 'orphan'" in folder.run("rules", "orphans", exits=(2,)).stderr


def test_an_edited_report_is_kept_and_a_partial_one_says_so(folder):
    folder.write(ROTTEN).run("validate", "--save-report", "--today", "2026-06-30")
    report = folder.wiki / "meta/lint-report-2026-06-30.md"
    assert "Only these rules ran: analysis-shape, decision-shape." in report.read_text()
    report.write_text(report.read_text() + "My notes.")
    folder.run("lint", "--save-report", "--today", "2026-06-30", exits=(2,))
    assert report.read_text().endswith("My notes.")


def test_a_baseline_keeps_the_rules_that_did_not_run(folder):
    folder.write(ROTTEN).run("check", "--write-baseline", "base.json")
    folder.run("check", "--select", "orphan", "--write-baseline", "base.json")
    assert found(folder, "--baseline", "base.json") == []


def test_a_part_of_the_configured_wiki_stands_for_its_pages(folder):
    folder.write(ROTTEN).configure('wiki = "wiki"\nignore."wiki/sub/b.md" = ["open-todo"]')
    assert found(folder, "wiki/sub") == ["missing-field sub/b.md"]


def test_a_page_file_in_a_vault_is_checked_with_the_vault(folder, tmp_path):
    folder.wiki = tmp_path / "vault"
    folder.write({".obsidian/app.json": "", "a/x.md": "[[y]]", "b/y.md": "[[x]]"})
    assert folder.run("check", "x.md", cwd=folder.wiki / "a").stdout == ""


def test_the_validation_report_is_the_same_bytes_each_time(folder):
    folder.write({f"{name}.md": "---\ntype: decision\n---\n" for name in "abc"})
    for name in ("one.ttl", "two.ttl"):
        folder.run("validate", "--no-cache", "--report", name, exits=(1,))
    assert (folder.root / "one.ttl").read_bytes() == (folder.root / "two.ttl").read_bytes()


def test_a_baseline_from_check_holds_for_lint_alone(folder):
    folder.write({"a.md": "---\ntype: decision\n---\n## Question\n"}).run(
        "check", "--write-baseline", "b.json"
    )
    assert "empty-section" in folder.run("lint", "--show-info").stdout
    assert folder.run("lint", "--baseline", "b.json", "--fail-on", "info").stdout == ""


@pytest.mark.parametrize(("place", "page"), [("project/wiki/x", "a.md"), (".", "project/wiki/x/a.md")])
def test_a_page_is_read_in_the_wiki_around_it_from_any_folder(folder, place, page):
    folder.write({"x/a.md": "[[b]] [[/b]]", "b.md": ""})
    (folder.root / ".wiki").rmdir()
    done = folder.run("check", page, "--select", "dead-link", cwd=folder.root.parent / place)
    assert done.stdout == "" and "Checked 1 page" in done.stderr


def test_reading_part_of_a_wiki_as_a_whole_one_gives_a_notice(folder):
    folder.write({"x/a.md": "[[b]]", "b.md": ""})
    assert "pass it as --wiki" in folder.run("check", "wiki/x").stderr
    assert "--wiki" not in folder.run("check", "wiki").stderr
    assert "pass it as --wiki" in folder.configure('wiki = "wiki"').run("build", "wiki/x").stderr
    assert "--wiki" not in folder.configure('wiki = "wiki/x"').run("build").stderr
