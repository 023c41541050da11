"""A first check reports what the owner would mend, and `init` and `fix` fit the wiki as it is."""

import json
import subprocess
import tomllib
from collections import Counter

import pytest
import yaml
from conftest import TODAY
from servers import program

from wikigraph import Wiki
from wikigraph.base.feedback import Collected
from wikigraph.check.reports import Report
from wikigraph.check.run import Check
from wikigraph.check.suggest import Suggester
from wikigraph.cli.findings_text import as_text
from wikigraph.edit import loose_links
from wikigraph.edit.ci import set_up_ci
from wikigraph.edit.draft import Draft
from wikigraph.edit.fix import plan_fixes
from wikigraph.edit.index import list_new_page
from wikigraph.edit.init import init_project
from wikigraph.graph.site import Site
from wikigraph.policy.project import Project

OURS = ("Question", "Options considered", "Decision", "Rejected alternatives", "Revisit triggers")


def page(*keys, body=""):
    return "---\n" + "".join(key + "\n" for key in keys) + "---\n" + body


def decisions(count, *sections, name="d"):
    text = page("type: decision", "date: 2026-01-01", body="".join(f"## {each}\nSo.\n" for each in sections))
    return {f"{name}{number}.md": text for number in range(count)}


def tally(folder, rule):
    return Counter(each.severity for each in Wiki(folder.wiki).check(today=TODAY) if each.rule == rule)


def init(folder):
    return init_project(folder.wiki, (), TODAY, cache=False, feedback=Collected())


def fixes(folder, **options):
    return plan_fixes(Site(Project(folder.wiki)), today=TODAY, **options)


def text_report(folder, *, is_whole=False):
    run = Check(folder.compile(), today=TODAY)
    report = Report(run.compilation.site, run.hits, run.rules, 0, 0)
    return "\n".join(as_text(report, with_info=False, is_whole=is_whole))


def test_a_layout_of_its_own_is_one_finding_until_there_is_a_config(folder):
    folder.write(decisions(3, "Why"))
    assert tally(folder, "decision-shape") == {"info": 1}
    assert "3 of 3 decision pages keep a layout of their own" in text_report(folder)
    assert len(Check(folder.compile(), today=TODAY, kinds=["shape"]).hits) == 15
    assert tally(folder.configure(""), "decision-shape") == {"error": 15}


@pytest.mark.parametrize(("own", "good"), [(2, 1), (1, 5), (3, 4)])
def test_stray_pages_are_no_layout(folder, own, good):
    folder.write(decisions(own, "Why") | decisions(good, *OURS, name="good"))
    assert tally(folder, "decision-shape") == {"error": 5 * own}


@pytest.mark.parametrize(
    ("sections", "setting"),
    [(("Context", "Decision", "Consequences"), 'profile = "adr"'), (("Why",), 'decision-shape = "info"')],
)
def test_init_picks_what_fits_and_says_so(folder, sections, setting):
    project, outcome = init(folder.write(decisions(3, *sections)))
    assert setting in project.config_file.read_text() and setting in " ".join(outcome.notes)
    assert "error" not in tally(folder, "decision-shape")


BASE = "filters:\n  and:\n    - file.hasTag(\"bird\")\n    - 'rating > 3'\nviews:\n  - type: table\n"
CANVAS = {"nodes": [{"file": "pinned.md"}, {"type": "text", "text": "See [[carded]]"}]}


def test_what_can_be_found_without_a_link_is_no_orphan(folder):
    plain = [
        "pinned",
        "carded",
        "readme-named",
        "404",
        "journal/monday",
        "0-Inbox/x",
        "2026-06-01",
        "q3-report",
    ]
    folder.write({f"{name}.md": "" for name in [*plain, "stray"]})
    folder.write(
        {
            "../README.md": "[x](wiki/readme-named.md)",
            "plan.canvas": json.dumps(CANVAS),
            "birds.base": BASE,
            "anything.base": "filters: rating > 3",
            "child.md": page("parent: Home"),
            "tern.md": page("tags: [bird/sea]"),
            "night.base": 'filters: file.hasTag("time/night")',
            "bat.md": "#time/night/dusk",
            "cod.md": page("tags: fish"),
        }
    )
    assert folder.findings("orphan") == ["orphan cod.md:1", "orphan stray.md:1"]


def test_orphans_are_info_where_they_are_the_rule(folder):
    folder.write({f"p{number}.md": "" for number in range(4)})
    assert tally(folder, "orphan") == {"warning": 4}
    assert tally(folder.write({"p4.md": ""}), "orphan") == {"info": 5}


def test_type_is_asked_only_of_a_wiki_that_uses_it(folder):
    folder.write({f"p{number}.md": "" for number in range(6)})
    assert not tally(folder, "missing-field")
    assert tally(folder.write({"typed.md": page("type: concept")}), "missing-field") == {"info": 1}
    folder.write({"typed.md": ""}).configure('required_keys = ["type"]')
    assert tally(folder, "missing-field") == {"info": 7}


def test_a_wiki_that_is_old_as_a_whole_hears_it_once(folder):
    folder.write({f"p{number}.md": page("updated: 2020-01-01") for number in range(6)})
    assert (tally(folder, "stale-page"), len(folder.findings("stale-page"))) == ({"info": 1}, 6)


def test_red_links_are_info_where_they_are_a_habit_but_slips_and_files_are_not(folder):
    wishes = "[[Tern]] [[Gull]] [[Skua]] [[Node.js]] [[example.org]]\n"
    folder.write({"a.md": wishes + "[[Albatorss]] [[chart.pdf]] ![[Auk]] [x](auk2.md)", "Albatross.md": ""})
    assert tally(folder, "dead-link") == {"info": 5, "warning": 4}


def test_a_vault_invites_red_links_but_to_what_its_index_lists(folder):
    folder.write({f"p{number}.md": f"[[wish {number}]]" * (number < 5) for number in range(120)})
    assert tally(folder, "dead-link") == {"warning": 5}
    assert tally(folder.write({".obsidian/app.json": "{}"}), "dead-link") == {"info": 5}
    assert tally(folder.write({"index.md": "- [[p0]]: on [[wish 0]]"}), "dead-link") == {"info": 6}
    assert tally(folder.write({"index.md": "- [[wish 0]]"}), "dead-link") == {"info": 4, "warning": 1}


def test_a_much_linked_page_that_is_lost_from_a_vault_is_a_warning(folder):
    folder.write({f"p{number}.md": f"[[Hub]] [[wish {number}]]" for number in range(9)})
    folder.write({".obsidian/app.json": "{}", "index.md": "- [[p0]]"})
    assert tally(folder, "dead-link") == {"warning": 9, "info": 9}


def test_a_path_that_ends_in_an_alias_or_has_one_for_a_label_is_a_slip(folder):
    links = "[[ops/scan]]\n[[ops/reading|Scan]]\n[[papers/on-reading|Scan]]"
    folder.write(
        {".obsidian/app.json": "{}", "ops/table-operator.md": page("aliases: [Scan]"), "a.md": links}
    )
    found = [each for each in Wiki(folder.wiki).check(today=TODAY) if each.rule == "dead-link"]
    assert {each.line: (each.severity, "'table-operator'?" in each.help) for each in found} == {
        1: ("warning", True),
        2: ("warning", True),
        3: ("info", False),
    }


def test_only_the_first_link_of_a_line_is_an_entry(folder):
    folder.write({"index.md": "- [[a]]: on [[b]]\n- [[c]]: on [[a]]", "a.md": ""})
    assert sorted(folder.findings("dead-link", "stale-index-entry")) == [
        "dead-link index.md:1",
        "stale-index-entry index.md:2",
    ]


def test_a_note_about_indexes_is_no_index(folder):
    folder.write({"db/Index.md": "An index speeds up the search of a large text.\n1. [[Trie]]"})
    folder.write({"a.md": "[[b]]", "b.md": "[[a]]"})
    rules = "dead-link", "stale-index-entry", "not-in-index"
    assert folder.findings(*rules) == ["dead-link db/Index.md:2"]
    assert folder.write({"db/Index.md": "- [[a]]\n- [[b]]\n- [[Trie]]"}).findings(*rules) == [
        "stale-index-entry db/Index.md:3"
    ]


def test_an_index_lists_a_page_by_its_path_in_backticks(folder):
    folder.write(
        {"index.md": "| A | `x/a.md` |\n\n`gone.md` <!-- `x/b.md` -->", "x/a.md": "`b.md`", "x/b.md": ""}
    )
    assert folder.findings("orphan", "not-in-index", "stale-index-entry") == ["orphan x/b.md:1"]


def test_a_schema_is_no_orphan_and_a_link_for_a_heading_no_empty_section(folder):
    folder.write({"schema/config.md": "# T\n## Parts\n### 1. [[a]]\n## On [[a]]\n", "a.md": ""})
    assert folder.findings("orphan", "empty-section") == ["empty-section schema/config.md:4"]


def test_a_github_wiki_is_known_by_its_sidebar_under_any_name(folder):
    folder.write({"Home.md": "[[the guide|Guide]]", "Guide.md": "", "Setup.md": ""})
    assert folder.findings("stale-index-entry") == ["stale-index-entry Home.md:1"]
    folder.write({"_Sidebar.md": "[Setup](https://github.com/owner/former/wiki/Setup)"})
    assert folder.findings("stale-index-entry", "orphan") == []


def test_many_links_to_one_lost_page_are_no_habit_and_one_entry_in_text(folder):
    folder.write({f"p{number}.md": "[[Hub]]" for number in range(9)})
    assert tally(folder, "dead-link") == {"warning": 9}
    assert text_report(folder).count("dead-link") == 1 and "p5.md:1 and 3 more" in text_report(folder)


def test_ignore_links_names_the_targets_that_may_stay_missing(folder):
    folder.configure('ignore_links = ["people/*", "Draft *"]')
    folder.write({"a.md": page("extends: '[[people/Kim]]'", "up: draft one", body="[[Draft 2#x]]\n[[Kim]]")})
    assert folder.findings("dead-link", "dead-edge", "unlinked-value") == ["dead-link a.md:6"]


def test_a_long_text_report_shows_the_worst_and_how_to_see_the_rest(folder):
    folder.write({"a.md": "".join(f"[x]({number}.md)\n" for number in range(60)), "b.md": "[[a]] [x](59.md)"})
    text = text_report(folder.configure(""))
    assert text.count("[dead-link]") == 10 and "'59.md'" in text
    assert "50 more findings. `--select dead-link`" in text
    assert text_report(folder, is_whole=True).count("[dead-link]") == 60


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("cli-grep", "tools/cli/grep.md"),
        ("old/Tree Canopy", "Tree Canopy.md"),
        ("Tree Canpoy", "Tree Canopy.md"),
        ("Tree Canopies", "Tree Canopy.md"),
        *[
            (each, None)
            for each in ("model-k2", "video-x", "sync", "Canopy", "plan", "text", "SETS", "Heorn")
        ],
    ],
)
def test_a_hint_is_a_slip_and_never_a_sibling_another_word_or_the_page_itself(written, meant):
    names = ["tools/cli/grep", "Tree Canopy", "model-k3", "audio-x", "async", "plant", "txt", "Set", "Heron"]
    assert Suggester(f"{name}.md" for name in names).nearest(written, "Heron.md") == meant


def test_fix_leaves_a_selective_index_alone_unless_asked(folder):
    folder.write({f"p{number}.md": "" for number in range(15)} | {"index.md": "- [[p0]]\n"})
    plan = fixes(folder)
    assert not plan.fixed and "too many to add" in plan.draft.project.feedback.notices[-1]
    assert fixes(folder, select=["orphan"]).fixed == {"orphan": 14}


def test_a_new_page_is_not_listed_in_a_page_about_indexes(folder):
    folder.write({f"p{number}.md": "" for number in range(45)} | {"INDEX.md": "See [[p0]].\n"})
    draft, notes = list_new_page(Draft(Site(Project(folder.wiki))), "p1.md")
    assert draft.text("INDEX.md") == "See [[p0]].\n" and "lists few of the pages" in notes[0]


def test_fix_adds_no_list_to_a_sites_home_page(folder):
    folder.write({"../mkdocs.yml": "docs_dir: wiki\nnav: [index.md]", "index.md": "Welcome.\n", "a.md": ""})
    assert fixes(folder, select=["orphan"]).draft.text("index.md") == "Welcome.\n"


def test_fix_prefers_a_title_to_an_alias(folder):
    folder.write({"a.md": "[[Hoot]]", "b.md": page("aliases: Hoot"), "c.md": page("title: Hoot")})
    assert fixes(folder).draft.text("a.md") == "[[c|Hoot]]"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (
            "[raw/[1] Moss, ferns, and fungi.pdf, raw/b.md]",
            ["raw/[1] Moss, ferns, and fungi.pdf", "raw/b.md"],
        ),
        ("[@kim, raw/Moss,ferns.md, b.md]", ["@kim", "raw/Moss,ferns.md", "b.md"]),
        ("[@kim, raw/talks, raw/b.md]", ["@kim", "raw/talks", "raw/b.md"]),
        ("[@kim, https://example.org/a, b.md]", ["@kim", "https://example.org/a", "b.md"]),
        ("[@kim, x/y, [[z]], b.md]", ["@kim", "x/y", "[[z]]", "b.md"]),
        ("raw/Moss: ferns, fungi.pdf", "raw/Moss: ferns, fungi.pdf"),
        ("raw/Moss, ferns.pdf", "raw/Moss, ferns.pdf"),
    ],
)
def test_fix_keeps_a_file_name_with_commas_whole(folder, written, meant):
    folder.write({"a.md": page(f"sources: {written}"), "x.md": page("title: ferns.pdf")})
    assert yaml.safe_load(fixes(folder).draft.text("a.md").split("---")[1]) == {"sources": meant}


def test_fix_leaves_a_list_whose_commas_may_be_a_file_names(folder):
    folder.write(
        {"a.md": page("sources: [Moss [draft], ferns.pdf]"), "b.md": page("sources: [a [1].md, b.md]")}
    )
    plan = fixes(folder, select=["bad-frontmatter"])
    assert plan.left == plan.fixed == {"bad-frontmatter": 1}


def test_a_bare_source_with_commas_is_one_file(folder):
    folder.write({"a.md": page("sources: raw/Moss, ferns.pdf"), "../raw/Moss, ferns.pdf": ""})
    assert [each for each in folder.facts() if " wg:source " in each] == [
        "a.md wg:source file:raw/Moss,%20ferns.pdf"
    ]


def test_fix_rewrites_a_page_once_however_many_links_are_loose(folder, monkeypatch):
    rewrites, replaced = [], loose_links.replaced
    monkeypatch.setattr(loose_links, "replaced", lambda *given: rewrites.append(1) or replaced(*given))
    folder.write({"a.md": "é [[Hoot]] [[Hoot]]\n" * 200, "owl.md": page("aliases: Hoot") + "[[a]] " * 400})
    assert fixes(folder).draft.text("a.md") == "é [[owl|Hoot]] [[owl|Hoot]]\n" * 200
    assert len(rewrites) == 1


def test_a_projects_own_retired_status_holds_in_every_query(folder):
    folder.write(
        {
            "old.md": page("type: decision", "status: Withdrawn in May", "updated: 2020-01-01"),
            "idea.md": page("status: withdrawn", "updated: 2020-01-01"),
            "a.md": page("depends_on: old"),
        }
    )

    def answers():
        current = Wiki(folder.wiki).query("current-decisions")
        return folder.findings("rests-on-superseded", "stale-page"), len(current)

    assert answers() == (["stale-page idea.md:1"], 1)
    folder.write({"../.wiki/ontology/own.ttl": 'wg:status wg:retiredStatus "withdrawn" .'})
    assert answers() == (["rests-on-superseded a.md:2"], 0)


def test_a_bad_decision_date_is_one_finding(folder):
    folder.write({"d.md": decisions(1, *OURS)["d0.md"].replace("2026-01-01", "03/04/2026")})
    assert [each for each in folder.findings() if each.endswith(":3")] == ["decision-shape d.md:3"]
    assert folder.findings("bad-date") == ["bad-date d.md:3"]


@pytest.mark.parametrize("comment", ["%%\n```\n[[hidden]]\n%%", "%% so\n~~~js\n%%\n\n%%\n```\n%%"])
def test_a_fence_left_open_in_a_comment_hides_no_later_link(folder, comment):
    folder.write({"a.md": comment + "\n\n[[gone]]\n\n```\n[[code]]\n```\n"})
    assert folder.findings("dead-link") == [f"dead-link a.md:{comment.count(chr(10)) + 3}"]


def test_after_init_ci_the_wiki_is_green_until_a_page_is_lost(folder):
    pages = {f"p{number}.md": f"[[hub]] [[wish {number}]]" for number in range(8)}
    folder.commit(pages | {"hub.md": "", "bad.md": page("extends: '[[gone]]'")})
    folder.run("init", "--ci")
    workflow = yaml.safe_load((folder.root / ".github/workflows/wiki.yml").read_text())
    command = workflow["jobs"]["check"]["steps"][-1]["run"].split()[1:]
    folder.commit().run(*command)
    folder.git("rm", "-q", "wiki/hub.md")
    assert folder.commit().run(*command, exits=(1,)).stdout.count("::warning") == 8
    assert (
        subprocess.run(
            [folder.root / ".wiki/scripts/verify.sh"], cwd=folder.root, capture_output=True
        ).returncode
        == 1
    )
    folder.run("check", "--fail-on", "error")
    folder.run("check", "--fail-on", "error", "--no-baseline", exits=(1,))


def test_init_ci_keeps_what_is_there(folder):
    folder.write({"a.md": "", "../.github/workflows/wiki.yml": "mine"}).configure(
        'fail_on = "info" # Ours.\n'
    )
    set_up_ci(Project(folder.wiki), TODAY)
    config = (folder.root / ".wiki/config.toml").read_text()
    assert "# Ours." in config
    assert tomllib.loads(config) == {
        "fail_on": "info",
        "baseline": ".wiki/baseline.json",
        "rules": {"lost-page": "warning"},
    }
    assert (folder.root / ".github/workflows/wiki.yml").read_text() == "mine"
    assert set_up_ci(Project(folder.write({"b.md": "[[gone]]"}).wiki), TODAY).files == []
    assert "dead-link b.md:1" in folder.findings()


def test_the_workflow_of_a_project_deep_in_a_repository_passes_actionlint(folder):
    inner = "notes: ${{ x }}"
    folder.commit({f"../{inner}/wiki/a.md": "", f"../{inner}/.wiki/config.toml": ""})
    set_up_ci(Project(folder.root / inner / "wiki"), TODAY)
    command = program("actionlint", "conda-forge's actionlint")
    done = subprocess.run(command, cwd=folder.root, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


def test_a_name_is_offered_that_only_adds_its_own_initials():
    names = Suggester(["birds/barn-owl-bo.md", "birds/snowy-owl-uk.md"])
    assert names.nearest("birds/barn-owl") == "birds/barn-owl-bo.md"
    assert names.nearest("birds/snowy-owl") is None


def test_a_page_that_no_link_can_name_keeps_no_other_out_of_the_index(folder):
    folder.write({".obsidian/app.json": "", "index.md": "- [[a]]\n", "a.md": "", "d/b.md": "", "d/.md": ""})
    assert "No link can name d/.md" in folder.run("fix", "--write", exits=(0, 1)).stderr
    assert "[[b]]" in (folder.wiki / "index.md").read_text()


def test_a_dated_lint_is_a_report(folder):
    folder.write({"lint/lint-2026-04-01.md": "[[gone]]", "lint-2024-edition.md": "[[gone]]"})
    assert folder.findings("dead-link") == ["dead-link lint-2024-edition.md:1"]
