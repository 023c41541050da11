"""Each rule with a hit and a near miss. The expected findings are all that the rule may give."""

import hashlib

import pytest
from conftest import EXAMPLE, TODAY

from wikigraph import Wiki
from wikigraph.check.rules import rules_in_force
from wikigraph.check.run import Check
from wikigraph.graph.compilation import Compilation
from wikigraph.policy import layers
from wikigraph.policy.project import Project

PROFILES = 'profile = ["research", "docs", "personal"]\n'
HELLO = "ce013625030ba8dba906f756967f9e9ca394464a"


def page(*keys, body=""):
    return "---\n" + "".join(key + "\n" for key in keys) + "---\n" + body


def sections(*names):
    return "".join(f"## {name}\nText.\n" for name in names)


ANALYSIS = sections("Question", "Context", "Analysis", "Conclusion", "Open questions")
DECISION = sections("Question", "Options considered", "Decision", "Rejected alternatives", "Revisit triggers")
CASES = {
    "analysis-shape": (
        {
            "a.md": page("type: analysis", body=ANALYSIS.replace("Conclusion\nText.", "Conclusion")),
            "fine.md": page("type: analysis", body=ANALYSIS),
            "s.md": page("basis_of: fine"),
        },
        ["a.md:1", "a.md:10"],
    ),
    "decision-shape": (
        {
            "a.md": page("type: adr", "date: 03/04/2026", "superseded_by: c", body=DECISION),
            "b.md": page("type: decision", body=DECISION),
            "c.md": "",
            "fine.md": page(
                "type: decision", "date: 2026-01-01", "superseded_by: [b, '[[Gone]]']", body=DECISION
            ),
        },
        ["a.md:3", "a.md:4", "b.md:1"],
    ),
    "unreadable-page": ({"a.md": b"\x89PNG\0", "empty.md": ""}, ["a.md:1"]),
    "bad-encoding": ({"log.md": b"a\nCaf\xe9", "b.md": "Café".encode("utf-16")}, ["log.md:2"]),
    "bad-frontmatter": ({"a.md": page("a: 1", "b: c: d"), "b.md": page("up: [[a]]")}, ["a.md:3"]),
    "bad-date": (
        {"a.md": page("created: 03/04/2026", "updated: 13/04/2026", "due: soon", "modified:")},
        ["a.md:2"],
    ),
    "bad-value": (
        {
            "../.wiki/ontology/a.ttl": 'ex:y a rdf:Property ; skos:notation "y" ; rdfs:range xsd:gYear .',
            "a.md": page("y: long ago"),
            "b.md": page("y: ['1992', null]"),
        },
        ["a.md:2"],
    ),
    "unlinked-value": (
        {
            "a.md": page("up: Hmoe", "source: Field notes", "extends: It grew out of a talk.", "supports: b"),
            "b.md": "",
        },
        ["a.md:2"],
    ),
    "ambiguous-link": (
        {
            "log.md": "[[x]]",
            "m.md": "[[x]]\n[[one/x]]",
            "n.md": "[[X]]",
            "one/x.md": "",
            "one/y.md": "[[x]]",
            "two/x.md": "",
        },
        ["m.md:1"],
    ),
    "loose-link": ({"a.md": "[[Hoot]]\n[[OWL]]", "owl.md": page("aliases: Hoot")}, ["a.md:1"]),
    "dead-edge": (
        {
            "a.md": page(
                "related: '[[R]]'",
                "source: '[[S]]'",
                "up: '[[U]]'",
                "extends: '[[u]]'",
                body="part_of:: [[P]]",
            )
        },
        ["a.md:4", "a.md:7"],
    ),
    "dead-link": (
        {
            "a.md": page("up: '[[U]]'", "x: '[[X]]'", body="[[U]]\n[[X]]\n[[x]]"),
            "index.md": "[[I]]",
            "log.md": "[[L]]",
        },
        ["a.md:6"],
    ),
    "stale-index-entry": (
        {"a.md": "[[A1]]", "index.md": page("related: '[[R]]'", body="[[a]]\n[[Gone]]")},
        ["index.md:5"],
    ),
    "dead-anchor": (
        {
            "a.md": "[[b#What's `new`?]] [t](b#whats-new) [[b#^id]] [t](b#old) [[b#Top#Sub]]\n"
            "[[b#Gone]]\n[[#Here]]",
            "b.md": "# Top\n## What's `new`?\nText ^id\n## Sub\n<a name='old'></a>",
        },
        ["a.md:2", "a.md:3"],
    ),
    "near-duplicate": ({"acme.md": "", "acme-labs.md": "", "acme-cloud.md": ""}, ["acme-labs.md:1"]),
    "unused-file": ({"a.md": "![[shown.png]]", "shown.png": "", "lost.png": ""}, ["lost.png:1"]),
    "behind-sources": (
        {
            "a.md": page("updated: 2026-01-01"),
            "fine.md": page("updated: 2026-06-02"),
            "s.md": page("type: source", "created: 2026-06-01", body="[[a]] [[fine]]"),
        },
        ["a.md:1"],
    ),
    "dead-reference": (
        {
            "a.md": "[the chart][tides]\nSo.[^gone]\n"
            "[the map][Coast] grid[x][y] [1][2] `[code][z]` [^a-z] [^here]\n\n"
            "[coast]: a.md\n\n[^here]: Note."
        },
        ["a.md:1", "a.md:2"],
    ),
    "dead-source": (
        {
            "a.md": page(
                "sources:", "- raw/gone, lost.pdf", "- raw/here.pdf", "- kept/apart.pdf", "- raw/talk"
            ),
            "b.md": page("source: {path: ../raw/gone.md}", "sources: [and/or, https://example.org/a.pdf]"),
            "c.md": page("sources:", "- raw/here.pdf, p. 4 of draft.txt", "- raw/here.pdf (see notes.md)"),
            "../raw/here.pdf": "",
        },
        ["a.md:3", "b.md:2"],
    ),
    "misspelt-key": (
        {
            "a.md": page(
                "superceded_by: '[[b]]'", "depend_on: '[[b]]'", "extneds: text", body="extneds:: [[b]]"
            ),
            "b.md": page(
                *(f"{key}: '[[a]]'" for key in ("resource", "course", "support_team", "release", "ups"))
            ),
        },
        ["a.md:2", "a.md:3", "a.md:6"],
    ),
    "split-link": (
        {
            "a.md": "| a |\n|-|\n| [[b|it]] |\n| [[b\\|it]] [[b]] |\n\n[[b|it]] | text",
            "b.md": "",
            ".obsidian/app.json": "{}",
        },
        ["a.md:3"],
    ),
    "edge-cycle": (
        {
            "a.md": page("supports: b", "part_of: b"),
            "b.md": page("supports: a", "up: b", "extends: a"),
            "c.md": page("has_part: b", "part_of: a", "extends: [a, b]"),
        },
        ["a.md:3"],
    ),
    "orphan": (
        {
            "alone.md": page("up: index", body="[[alone]]"),
            "index.md": "[[x]]",
            "log.md": "[[alone]]",
            "meta/lint-report-1.md": "[[alone]]",
            "one/x.md": "",
            "two/x.md": "",
        },
        ["alone.md:1"],
    ),
    "index-only": (
        {"a.md": "[[b]]", "b.md": "", "alone.md": "", "index.md": "[[b]]", "hot.md": "[[a]]"},
        ["a.md:1"],
    ),
    "not-in-index": (
        {"a.md": "[[b]]", "b.md": "", "alone.md": "", "x/_index.md": "[[a]]", "README.md": "[[b]]"},
        ["b.md:1"],
    ),
    "contradiction": (
        {
            "a.md": page(
                "contradicts: b",
                "supports: [c, d]",
                "criticizes: c",
                body="> [!contradiction]\n> x\n\n> [!note]",
            ),
            "b.md": page("contradicts: a"),
            "c.md": "[[d]]",
            "d.md": page("contradicts: c"),
        },
        ["a.md:2", "a.md:4", "a.md:6", "d.md:2"],
    ),
    "stale-claim": (
        {
            "critic.md": page("updated: 2026-03-01", "criticizes: [old, same, undated]", "contradicts: new"),
            "new.md": page("updated: 2026-04-01"),
            "old.md": page("updated: 2026-02-01"),
            "same.md": page("updated: 2026-03-01"),
            "undated.md": "",
        },
        ["critic.md:4", "old.md:1"],
    ),
    "rests-on-superseded": (
        {
            "a.md": page("supports: old", "source: old", "extends: gone"),
            "gone.md": page("status: Deprecated", "depends_on: old"),
            "new.md": page("supersedes: old", "derived_from: old"),
            "newer.md": page("supersedes: new", "derived_from: old"),
            "old.md": "",
        },
        ["a.md:3", "a.md:4"],
    ),
    "source-drift": (
        {
            "a.md": page(
                "sources:",
                *(
                    f"  - {{path: raw/{name}, sha: {HELLO[:9]}}}"
                    for name in ("same", "crlf", "changed", "gone")
                ),
            ),
            "../raw/same": "hello\n",
            "../raw/crlf": "hello\r\n",
            "../raw/changed": "bye\n",
        },
        ["a.md:5", "a.md:6"],
    ),
    "one-way-edge": (
        {
            "a.md": page("extends: b", "up: b", "supports: [back, hub, index]", "related: b"),
            "b.md": "",
            "back.md": "[[a]]",
            "hub.md": page("hub: true", "extends: b"),
            "index.md": "",
        },
        ["a.md:2"],
    ),
    "wanted-page": (
        {"a.md": "[[Two]]\n[[Fox]]", "b.md": "[[fox]] [[Two]]", "c.md": "[[FOX]]", "index.md": "[[Two]]"},
        ["a.md:2"],
    ),
    "unsummarized-source": (
        {
            "a.md": page(
                "type: synthesis",
                body="![](https://example.org/i.png) http://localhost:3000 "
                "https://example.org/a#p https://example.org/b\nhttps://example.org/c",
            ),
            "c.md": page("type: concept", body="https://example.org/c https://example.org/d"),
            "s.md": page("type: source", "url: http://www.example.org/a/", body="https://example.org/b"),
        },
        ["a.md:5"],
    ),
    "stale-page": (
        {
            "a.md": page("updated: 2026-04-01"),
            "b.md": page("created: 2025-01-01"),
            "day-89.md": page("created: 2025-01-01", "updated: 2026-04-02"),
            "decision.md": page("type: decision", "updated: 2025-01-01"),
            "retired.md": page("status: superseded", "updated: 2025-01-01"),
            "undated.md": "",
        },
        ["a.md:1", "b.md:1"],
    ),
    "missing-field": (
        {"a.md": page("type:"), "b.md": page("category: concepts"), "index.md": "", "c.md": b"\0"},
        ["a.md:1"],
    ),
    "unknown-type": (
        {
            "a.md": page("type: recipe"),
            "b.md": page("type: Recipe"),
            "c.md": page("type: [moc, untyped, skill]"),
        },
        ["a.md:2"],
    ),
    "open-todo": ({"a.md": "`TODO: x` and a todo list\nFIXME: y", "log.md": "TODO: z"}, ["a.md:2"]),
    "empty-section": (
        {"a.md": "# T\n## Empty\n### Too\n## Full\n### Sub\nText.", "b.md": "# Title only"},
        ["a.md:2"],
    ),
    "duplicate-title": (
        {"a.md": "# Owls", "b.md": "\n# OWLS", "c.md": "# Owl", "index.md": "# Owls"},
        ["b.md:2"],
    ),
    "logical-clash": (
        {
            "../.wiki/ontology/x.ttl": """
                wg:Concept owl:disjointWith wg:Entity . wg:defines a owl:AsymmetricProperty .
                wg:excludes a owl:IrreflexiveProperty . wg:hasPart owl:propertyDisjointWith wg:excludes .
                [] a owl:AllDisjointClasses ; owl:members ( wg:Flow wg:Module wg:Question ) .""",
            "a.md": page("type: [concept, entity]", "defines: b"),
            "b.md": page("type: [concept, flow]", "defines: [a, c]"),
            "c.md": page("type: [flow, question]", "excludes: ['[[c]]', a]", "has_part: a"),
        },
        ["a.md:2", "a.md:3", "c.md:2", "c.md:3", "c.md:3"],
    ),
    "unused-experiment": (
        {
            **{f"{name}.md": page("type: experiment") for name in ("unused", "cited")},
            "feeds.md": page("type: experiment", "feeds_into: s"),
            "s.md": page("type: synthesis", body="[[cited]]"),
            "c.md": "[[unused]]",
        },
        ["unused.md:1"],
    ),
    "lost-page": ({"a.md": page("habitat: '[[Never Written]]'")}, []),  # Its hits need git: test_losses.py.
    "readme-drift": (
        {
            "a.md": page("type: module", "readme: gone.md"),
            "b.md": page("type: skill", "readme: src/R.md"),
            "../src/R.md": "",
        },
        ["a.md:3"],
    ),
    "stale-thread": (
        {
            "a.md": page("type: thread", "status: open", "updated: 2026-05-31"),
            "b.md": page("type: thread", "status: open", "updated: 2026-06-01"),
            "c.md": page("type: thread", "status: closed", "updated: 2026-01-01"),
        },
        ["a.md:1"],
    ),
}


@pytest.mark.parametrize("rule", CASES)
def test_hits_and_near_misses(folder, rule):
    files, expected = CASES[rule]
    assert folder.configure(PROFILES).write(files).findings(rule) == [f"{rule} {place}" for place in expected]
    for finding in Wiki(folder.wiki).check(today=TODAY):
        assert finding.message and finding.help and "urn:" not in finding.message + finding.help
        assert "{" not in finding.message + finding.help


def test_every_rule_has_a_case(folder):
    assert set(rules_in_force(Project(folder.configure(PROFILES).wiki))) == set(CASES)


@pytest.mark.parametrize("rule", CASES)
@pytest.mark.slow
def test_a_rule_finds_the_same_on_the_whole_graph(folder, rule):
    """A built-in rule gets only the properties that it names. The project's copy of it gets them all."""
    among_all = folder.configure(PROFILES).write(CASES[rule][0]).findings()
    alone = Check(Compilation(Project(folder.wiki, cache=False)), today=TODAY, select=[rule]).hits
    for name, query in Project(folder.wiki).queries(layers.LINT).items():
        folder.write({f"../.wiki/queries/lint/{name}.rq": query.file.read_bytes()})
    assert Check(folder.compile(), today=TODAY, select=[rule]).hits == alone
    assert folder.findings() == among_all


@pytest.mark.slow
def test_no_rule_repeats_what_it_found_in_an_earlier_state_of_the_wiki(folder):
    folder.configure(PROFILES)
    for files, _ in CASES.values():
        folder.write(files)
        assert Wiki(folder.wiki).check(today=TODAY) == Wiki(folder.wiki, cache=False).check(today=TODAY)


def test_the_example_is_clean():
    assert {finding.severity for finding in Wiki(EXAMPLE).check()} == {"info"}


def finding(folder, rule):
    (found,) = Wiki(folder.wiki).check(select=rule, today=TODAY)
    return found


def test_a_dead_link_suggests_a_near_name_and_is_info_under_an_unknown_key(folder):
    folder.write({"a.md": page("Written-By: '[[Tree Canpoy]]'"), "x/Tree Canopy.md": "", "Tree Ring.md": ""})
    found = finding(folder, "dead-link")
    assert (found.severity, "`Written-By`" in found.message) == ("info", True)
    assert found.help.startswith("Did you mean 'Tree Canopy'?")


def test_a_one_way_edge_gives_the_line_to_add(folder):
    folder.write({"a.md": page("derivedFrom: b"), "x/b.md": ""})
    assert finding(folder, "one-way-edge").help.endswith('x/b.md: basis_of: "[[a]]"')


@pytest.mark.parametrize(("mode", "lines"), [("link", [2]), ("typed", [2, 3, 4]), ("inferred", [])])
def test_reciprocity(folder, mode, lines):
    folder.write(
        {
            "a.md": page("extends: b", "up: b", "supports: c", "defines: c"),
            "b.md": "",
            "c.md": page("defined_by: a"),
        }
    )
    assert folder.configure(f'reciprocity = "{mode}"').findings("one-way-edge") == [
        f"one-way-edge a.md:{n}" for n in lines
    ]


def test_a_readme_is_never_the_index_unless_the_config_says_so(folder):
    folder.write({"README.md": "[[a]]", "a.md": "[[b]]", "b.md": ""})
    assert folder.findings("not-in-index") == []
    assert folder.configure('index = "README.md"').findings("not-in-index") == ["not-in-index b.md:1"]


def test_required_keys_match_any_spelling(folder):
    folder.configure('required_keys = ["updated", "review_by"]')
    folder.write({"a.md": page("last_updated: 2026-01-01", "reviewBy: x"), "b.md": page("Review By: x")})
    assert folder.findings("missing-field") == ["missing-field b.md:1"]


def test_a_sha256_repositorys_hash_is_no_drift(folder):
    sha = hashlib.sha256(b"blob 6\0hello\n").hexdigest()
    folder.write({"a.md": page(f"source: {{path: raw/x, sha: {sha}}}"), "../raw/x": "hello\n"})
    assert folder.findings("source-drift") == []


@pytest.mark.parametrize("path", ["raw/x y", "raw/link"])
def test_a_sha_may_be_the_commit_at_which_the_source_was_read(folder, path):
    (folder.write({"../raw/x y": "hello\n"}).root / "raw/link").symlink_to("x y")
    sha = folder.commit().git("rev-parse", "--short", "HEAD").strip()
    folder.commit({"a.md": page("sources:", f"  - path: {path}", f"    sha: {sha}")})
    assert folder.findings("source-drift") == []
    [finding] = folder.write({"../raw/x y": "bye\n"}).json("lint", "--select", "source-drift")["findings"]
    assert finding["help"].endswith("set `sha` to a commit that has this version.")


def test_a_bare_path_may_start_in_the_folder_that_holds_the_wiki(folder):
    text = page("related: wiki/b.md", "source: raw/x.txt") + "[x](wiki/b.md)"
    files = {"../kb/wiki/a.md": text, "../kb/wiki/b.md": "", "../kb/raw/x.txt": ""}
    folder.configure('wiki = "kb/wiki"').write(files).wiki.rmdir()
    folder.wiki = folder.root / "kb/wiki"
    edges = {"a.md wg:related b.md", "a.md wg:source file:kb/raw/x.txt", "a.md wg:mentions missing:wiki/b"}
    assert edges <= folder.facts()
    folder.run("mv", "kb/wiki/b.md", "kb/wiki/d.md", "--write")
    assert "a.md wg:related d.md" in folder.facts()


def test_an_empty_required_section_is_one_finding(folder):
    folder.write(
        {
            "a.md": page(
                "type: decision", "date: 2026-01-01", body=DECISION.replace("Question\nText.", "Question")
            )
        }
    )
    assert folder.findings("decision-shape", "empty-section") == ["decision-shape a.md:5"]


def test_the_adr_profile(folder):
    folder.write(
        {"a.md": page("type: adr", "date: 2026-01-01", body=sections("Context", "Decision", "Consequences"))}
    )
    assert 'profile = "adr"' in Wiki(folder.wiki).check(select="decision-shape")[0].help
    assert folder.configure('profile = ["research", "adr"]').findings("decision-shape") == []
    folder.write({"a.md": page("type: adr", "date: 2026-01-01", body=DECISION)})
    assert folder.findings("decision-shape") == ["decision-shape a.md:1"] * 2


def test_git_dates_pages_that_have_no_updated(folder):
    folder.commit(
        {"old.md": "", "é new.md": "", "edited.md": "", "dated.md": page("updated: 2026-06-01")},
        day="2025-01-01",
    )
    folder.commit({"é new.md": page("created: 2020-01-01")}, day="2026-06-01")
    folder.write({"edited.md": "Not committed yet.", "untracked.md": ""})
    assert folder.findings("stale-page") == ["stale-page old.md:1"]


def test_a_shallow_clone_or_no_git_is_a_notice_and_no_wrong_date(folder, tmp_path):
    folder.write({"a.md": page("created: 2020-01-01")})
    assert "no git history" in folder.run("lint").stderr
    folder.commit(day="2026-06-01").commit({"../other": ""}, day="2025-01-01")
    folder.git("clone", "-q", "--depth=1", folder.root.as_uri(), tmp_path / "clone")
    done = folder.run("lint", tmp_path / "clone/wiki", "--select", "stale-page", "--today", TODAY)
    assert (done.stdout, "shallow clone" in done.stderr) == ("", True)


def test_a_readme_committed_after_its_page(folder):
    files = {f"{name}.md": page("type: module", f"readme: src/{name}/README.md") for name in "ab"}
    folder.configure(PROFILES).commit(files | {"../src/a/README.md": "", "../src/b/README.md": ""})
    folder.commit({"../src/a/README.md": "New."}, day="2026-02-01")
    assert folder.findings("readme-drift") == ["readme-drift a.md:3"]
