import json
import os
import random
import re
import shutil
import subprocess

import msgspec
import pyoxigraph as ox
import pyromark
import pytest
import yaml
from conftest import EXAMPLE, TODAY, Folder

from wikigraph.agent.mcp_tools import Tools
from wikigraph.base.errors import WikigraphError
from wikigraph.base.git import blob_hash
from wikigraph.base.rdf import ntriples
from wikigraph.check.run import Check
from wikigraph.export.dataset import Dataset
from wikigraph.insight.metrics import metrics
from wikigraph.policy.project import Project
from wikigraph.read import worker
from wikigraph.read.page import Unreadable
from wikigraph.review import reports
from wikigraph.review.changes import changes_in
from wikigraph.review.comparison import Comparison
from wikigraph.review.naming import span_of
from wikigraph.review.renames import find_renames
from wikigraph.review.revision import Revision
from wikigraph.review.update import sparql_update

PROSE = "Trees cool a street by shade.\nThey also cool it by evaporation.\nBoth effects fade at night.\n"


def page(body="", **keys):
    head = "".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items())
    return f"---\n{head}---\n{body}\n"


def changes(folder, *revisions):
    return changes_in(Project(folder.wiki), span_of(folder.wiki, *(revisions or ["HEAD"])), TODAY)


def rows(records):
    return [msgspec.structs.astuple(each) for each in records]


def places(findings, *rules):
    return [f"{each.rule} {each.path}:{each.line}" for each in findings if each.rule in rules]


def revision(folder):
    return Revision(folder.root, folder.git("rev-parse", "HEAD").strip(), folder.wiki)


def update(folder, *revisions, graph=None):
    pair = Comparison(Project(folder.wiki), span_of(folder.wiki, *revisions), lambda _: None)
    return "\n".join(sparql_update(pair.old, pair.new, graph))


def store_of(folder, graph=None):
    store, text = ox.Store(), ntriples(Dataset(folder.compile()).triples())
    store.load(text, ox.RdfFormat.N_TRIPLES, to_graph=ox.NamedNode(graph) if graph else None)
    return store


def canonical(store):
    dataset = ox.Dataset(store)
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return set(dataset)


def test_a_revision_has_its_own_files_and_takes_the_rest_from_the_disk(folder, tmp_path):
    folder.commit({"a.md": "one", "sub/né\n.md": "two", "../.gitignore": "private/\n", "same.md": "x\ny\n"})
    shutil.rmtree(folder.wiki / "sub")
    folder.write({"a.md": "other", "new.md": "", "private/p.md": "mine", "same.md": "x\r\ny\r\n"})
    (tmp_path / "outside").write_text("out")
    tree, wiki = revision(folder), str(folder.wiki)
    assert tree.entries(wiki) == {"a.md": "file", "same.md": "file", "sub": "folder", "private": "folder"}
    read = [tree.read(f"{wiki}/{name}", 9)[1] for name in ("a.md", "sub/né\n.md", "private/p.md")]
    assert [*read, tree.read(str(tmp_path / "outside"), 9)[1]] == [b"one", b"two", b"mine", b"out"]
    assert [tree.is_on_disk(f"{wiki}/{name}") for name in ("a.md", "same.md")] == [False, True]
    assert tree.kind(f"{wiki}/new.md") is None
    with pytest.raises(Unreadable, match="over the limit"):
        tree.read(f"{wiki}/a.md", 2)


def test_links_lead_within_the_revision_and_one_that_is_gone_never_loops_or_leaves(folder, tmp_path):
    (tmp_path / "outside.md").write_text("# Outside")
    links = {
        "kept.md": "a.md",
        "gone.md": "a.md",
        "up": ".",
        "out.md": tmp_path / "outside.md",
        "me.md": "me.md",
    }
    for name, target in links.items():
        (folder.wiki / name).symlink_to(target)
    folder.commit({"a.md": "# Old"}).write({"a.md": "# New"})
    for name in ("gone.md", "up", "out.md"):
        (folder.wiki / name).unlink()
    found = {each.path: (each.change, each.title) for each in changes(folder).pages}
    assert found == {
        "a.md": ("edited", "New"),
        "kept.md": ("edited", "New"),
        "gone.md": ("removed", "Old"),
        "out.md": ("removed", "out"),
    }


def test_pages_edges_and_statuses(folder):
    folder.commit(
        {
            "a.md": page("[[b]]", status="draft", type="concept", extends="[[b]]", up="[[moves]]"),
            "b.md": page(supports="[[goes]]", extends="[[comes]]"),
            "moves.md": page(PROSE, extends="[[b]]"),
            "goes.md": "# Going",
        }
    )
    (folder.wiki / "moves.md").unlink()
    (folder.wiki / "goes.md").unlink()
    folder.write(
        {
            "a.md": page("[[comes]]", status="active", type="entity", supports="[[b]]", up="[[moved]]"),
            "sub/moved.md": page(PROSE + "More.", extends="[[b]]"),
            "comes.md": "# Coming",
        }
    )
    found = changes(folder)
    assert rows(found.pages) == [
        ("edited", "a.md", "a", ["entity"], None),
        ("added", "comes.md", "Coming", [], None),
        ("removed", "goes.md", "Going", [], None),
        ("renamed", "sub/moved.md", "moved", [], "moves.md"),
    ]
    assert rows(found.values) == [
        ("a.md", "status", "draft", "active"),
        ("a.md", "type", "concept", "entity"),
    ]
    assert rows(found.edges) == [
        ("a.md", "extends", "removed", "b.md", "page", 4),
        ("a.md", "mentions", "added", "comes.md", "page", 7),
        ("a.md", "mentions", "removed", "b.md", "page", 7),
        ("a.md", "supports", "added", "b.md", "page", 4),
    ]
    assert places(found.new_findings, "dead-edge") == ["dead-edge b.md:2"]
    assert places(found.gone_findings, "dead-edge") == ["dead-edge b.md:3"]
    folder.commit()
    assert changes(folder, "HEAD~..HEAD").edges == found.edges
    assert reports.summary_of(changes(folder)) == "No page changed. No new findings."


def test_renames_need_half_the_text_and_pair_each_page_once():
    template = "## Summary\n"
    removed = {"a.md": PROSE, "b.md": template + "Something about rivers.", "x/empty.md": "", "void.md": ""}
    added = {"c.md": PROSE + "More.", "d.md": PROSE, "e.md": template + "All about hills.", "y/empty.md": ""}
    assert find_renames(removed, added | {"blank.md": ""}) == {"a.md": "d.md", "x/empty.md": "y/empty.md"}


def test_what_rests_on_a_changed_retired_or_removed_page(folder):
    bases = {f"{name}.md": page(f"About {name}.") for name in ("old", "edited", "keyed", "gone")}
    resting = {f"on-{name}": page(depends_on=f"[[{name}]]") for name in bases}
    others = {"far.md": page(extends="[[on-old]]"), "along.md": page("One.", source="[[edited]]")}
    folder.commit(bases | resting | others)
    (folder.wiki / "gone.md").unlink()
    folder.write(
        {
            "heir.md": page(supersedes="[[old]]", derived_from="[[old]]"),
            "edited.md": page("Another claim."),
            "along.md": page("Two.", source="[[edited]]"),
            "keyed.md": page("About\nkeyed.", tags=["new"]),
        }
    )
    assert rows(changes(folder).dependents) == [
        ("on-gone.md", "depends_on", "gone.md", "removed", None),
        ("on-old.md", "depends_on", "old.md", "retired", None),
        ("far.md", "extends", "old.md", "retired", "on-old.md"),
        ("on-edited.md", "depends_on", "edited.md", "changed", None),
    ]


def test_a_page_whose_links_only_followed_a_move_has_not_changed_for_others(folder):
    bases = {
        "owl.md": "Owls hunt at night.",
        "a.md": "See [[owl]].",
        "b.md": "See [[owl]].",
        "c.md": "[[owl]]",
    }
    folder.commit(bases | {f"on-{name}.md": page(depends_on=f"[[{name}]]") for name in "abc"})
    assert folder.run("mv", "owl", "barn-owl", "--write").returncode == 0
    folder.write({"b.md": "Never see [[barn-owl]].", "c.md": "[[a]]"})
    assert [each.rests_on for each in changes(folder).dependents] == ["b.md", "c.md"]


def test_a_finding_follows_its_page_its_line_and_the_page_that_it_is_about(folder):
    files = {"old.md": page(PROSE + "[[nowhere]]", status="deprecated"), "b.md": page(depends_on="[[old]]")}
    folder.configure("").commit(files, day=str(TODAY))
    assert len(folder.findings("dead-link", "rests-on-superseded")) == 2
    (folder.wiki / "old.md").unlink()
    folder.write({"new name.md": files["old.md"].replace("Trees", "\n\nTrees")})
    found = changes(folder.write({"b.md": page(depends_on="[[new name]]")}))
    assert (found.new_findings, found.gone_findings) == ([], [])


def test_each_revision_has_its_own_policy_and_only_a_graver_finding_is_new(folder):
    folder.configure("").commit({"a.md": "[[nowhere]]"})
    folder.configure('[rules]\ndead-link = "error"').commit()
    assert places(changes(folder, "HEAD~").new_findings, "dead-link") == ["dead-link a.md:1"]
    eased = changes(folder, "HEAD", "HEAD~")
    assert (eased.new_findings, eased.gone_findings) == ([], [])


def test_each_revision_has_its_own_dates_and_source_files(folder):
    cited = page(source=[{"path": "raw/notes.txt", "sha": blob_hash(b"one")}])
    files = {"claim.md": "A claim.", "cites.md": cited, "../raw/notes.txt": "one"}
    folder.configure("").commit(files | {"critic.md": page(criticizes="[[claim]]")}, day="2026-06-01")
    folder.commit(
        {"critic.md": page("New.", criticizes="[[claim]]"), "../raw/notes.txt": "two"}, day="2026-06-09"
    )
    new = places(changes(folder, "HEAD~").new_findings, "stale-claim", "source-drift")
    assert [each.partition(":")[0] for each in new] == ["source-drift cites.md", "stale-claim claim.md"]


@pytest.mark.parametrize("config", ["", "fail_on = 'warning'"])
def test_no_page_is_parsed_twice_even_without_a_cache(folder, monkeypatch, config):
    folder.configure("").commit({f"p{n}.md": f"Page {n}." for n in range(9)})
    folder.configure(config).write({"p0.md": "Edited."})
    parsed, parse = [], worker.parse_page
    monkeypatch.setattr(worker, "parse_page", lambda data, *more: parsed.append(data) or parse(data, *more))
    changes_in(Project(folder.wiki, cache=False), span_of(folder.wiki, "HEAD"), TODAY)
    assert len(parsed) == len(set(parsed)) == 10


@pytest.mark.parametrize("seed", range(3))
def test_findings_metrics_and_the_update_agree_with_two_checkouts(folder, seed):
    shutil.copytree(EXAMPLE, folder.wiki, dirs_exist_ok=True)
    folder.configure("").commit()
    chance, graph = random.Random(seed), "urn:test:graph" if seed else None

    def look():
        compilation = folder.compile()
        hits = Check(compilation, today=TODAY).hits
        return store_of(folder, graph), {each.identity for each in hits}, metrics(compilation, TODAY)

    store, had, old = look()
    files = sorted(folder.wiki.rglob("*.md"))
    for number, file in enumerate(chance.sample(files, 6)):
        other = chance.choice(files).stem
        if number % 3:
            file.write_text(page(f"[[{other}]] [[lost {number}]]", supersedes=f"[[{other}]]", n=number))
        else:
            file.unlink()
    folder.commit({"fresh.md": page(type="decision")}, day="2026-06-01")
    expected, has, new = look()
    folder.write({"later.md": "Not in either revision."})
    store.update(update(folder, "HEAD~", "HEAD", graph=graph))
    assert canonical(store) == canonical(expected)
    found = changes(folder, "HEAD~", "HEAD")
    assert {each.rule for each in found.new_findings} == {rule for rule, _, _ in has - had} != set()
    assert {each.rule for each in found.gone_findings} == {rule for rule, _, _ in had - has}
    assert len(found.metrics) > 3
    for each in found.metrics:
        group, name = each.name.split(".")
        assert (each.old, each.new) == (old[group][name], new[group][name])


def test_the_update_carries_odd_text_equal_numbers_and_a_changed_ontology(folder):
    chain = "ex:far a owl:ObjectProperty ; owl:propertyChainAxiom (wg:up wg:{}) ."
    odd = 'a \\u0022 " } ; DROP ALL \\\\U0000005C\n'
    folder.commit({"a.md": "---\nn: [1.0, 1.00]\n---\n", "../.wiki/ontology/own.ttl": chain.format("up")})
    store = store_of(folder)
    store.update(update(folder, "HEAD"))
    assert canonical(store) == canonical(store_of(folder))
    folder.write({"a.md": f"---\nn: 1.00\ntitle: {json.dumps(odd)}\n---\n"})
    folder.write({"../.wiki/ontology/own.ttl": chain.format("extends")})
    store.update(text := update(folder, "HEAD"))
    assert canonical(store) == canonical(store_of(folder))
    assert "\\u0022" not in text


def test_the_command_updates_the_graph_that_push_replaces(folder):
    folder.configure('name = "notes"').commit({"a.md": "[[b]]"})
    store = store_of(folder, "urn:wiki:notes/")
    store.update(folder.write({"b.md": ""}).run("diff", "--format", "sparql").stdout)
    assert canonical(store) == canonical(store_of(folder, "urn:wiki:notes/"))
    folder.configure('name = "other"')
    assert "--graph" in folder.run("diff", "--format", "sparql", exits=(2,)).stderr


def test_the_change_that_starts_a_wiki_adds_every_page(folder):
    folder.commit({"../README.md": "Code."}).write({"a.md": "[[nowhere]]"})
    found = changes(folder)
    assert [each.change for each in found.pages] == ["added"]
    assert places(found.new_findings, "dead-link") == ["dead-link a.md:1"]


def test_three_dots_start_where_the_branch_left(folder):
    folder.commit({"a.md": ""}).git("branch", "-M", "trunk")
    folder.git("branch", "topic")
    folder.commit({"theirs.md": "Theirs."}).git("checkout", "-q", "topic")
    folder.commit({"ours.md": "Ours."})
    assert [each.path for each in changes(folder, "trunk...").pages] == ["ours.md"]
    assert [each.path for each in changes(folder, "trunk").pages] == ["ours.md", "theirs.md"]


def test_each_lack_of_a_revision_has_its_own_message(folder, tmp_path):
    def refused(place, message, *revisions):
        with pytest.raises(WikigraphError, match=message):
            changes(place, *revisions)

    refused(folder.write({"a.md": "One."}), "not in a git repository")
    folder.git("init", "-q")
    refused(folder, "has no commit yet")
    folder.configure("nonsense").commit().configure("").commit({"a.md": "Two."}).commit({"a.md": "Three."})
    for name in ("mian", "--all", "HEAD:wiki", "^HEAD", "", "f" * 40):
        refused(folder, "There is no revision", name)
    refused(folder, r"At HEAD~2: .*config\.toml.*not valid TOML", "HEAD~2")
    folder.git("config", "uploadpack.allowFilter", "true")
    for option, message in (
        ("--depth=1", "shallow clone.*--unshallow"),
        ("--filter=blob:none", "partial clone"),
    ):
        clone = Folder(tmp_path / option[2:7])
        shutil.rmtree(clone.root)
        folder.git("clone", "-q", option, folder.root.as_uri(), clone.root)
        refused(clone, message, "HEAD~")
        assert changes(clone).pages == []
    folder.git("rm", "-rq", "--cached", "wiki")
    refused(folder.commit({"../.gitignore": "wiki/"}), "git ignores")


def test_markdown_keeps_text_as_text_and_fits_a_comment(folder):
    title = "<b>|[x](y) @team #12 `"
    folder.configure("").commit({"a.md": ""})
    folder.write({f"{'é' * 90}{n}.md": page(title=title, up=f"[[{'ü' * 200}{n}]]") for n in range(120)})
    text = "\n".join(reports.as_markdown(changes(folder)))
    html = pyromark.html(text, options=pyromark.Options.ENABLE_TABLES)
    assert "<td>&lt;b&gt;|[x](y) @\u2060team #\u206012 `</td>" in html
    assert len(text.encode()) < 65_536 and "more, which `wikigraph diff` lists" in text


def test_since_reports_what_a_change_broke_on_other_pages(folder):
    folder.configure("").commit({"a.md": page("[[nowhere]]", up="[[b]]"), "b.md": "B.", "c.md": "[[a]]"})
    assert folder.json("check", "--since", "HEAD")["findings"] == []
    (folder.wiki / "b.md").unlink()
    done = folder.run("check", "--since", "HEAD", exits=(1,))
    assert re.findall(r"(?m)^\S+ \w+\[.*?\]", done.stdout) == ["wiki/a.md:2: error[dead-edge]"]
    assert "new since HEAD" in done.stderr
    folder.run("check", "--since", "HEAD", "wiki/c.md")
    assert "Leave out --since" in folder.run("check", "--since", "HEAD", "--watch", exits=(2,)).stderr
    assert "Leave out --since" in folder.run("check", "--since", "HEAD", "--save-report", exits=(2,)).stderr


def test_every_front_end_tells_of_the_same_change(folder):
    folder.commit({"a.md": page(status="draft")}).write({"a.md": page(status="final")})
    assert folder.json("diff")["values"] == [
        {"path": "a.md", "key": "status", "old": "draft", "new": "final"}
    ]
    assert "a.md  status  draft  final" in folder.run("diff").stdout
    assert "a.md  status  draft  final" in Tools(folder.wiki).diff()


def test_the_workflows_steps_review_a_pull_request(folder, tmp_path):
    folder.commit({"a.md": "[[b]] [[nowhere]]", "b.md": "[[a]]"}).run("init", "--ci")
    folder.commit().git("branch", "-M", "trunk")
    folder.git("checkout", "-qb", "topic")
    folder.commit({"b.md": "[[a]] [[lost]]"}).git("checkout", "-q", "--detach", "trunk")
    folder.git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
    steps = yaml.safe_load((folder.root / ".github/workflows/wiki.yml").read_text())["jobs"]["check"]["steps"]
    summary = tmp_path / "summary.md"
    environment = os.environ | {"GITHUB_STEP_SUMMARY": str(summary)}
    done = [
        subprocess.run(
            step["run"], shell=True, cwd=folder.root, env=environment, capture_output=True, text=True
        )
        for step in steps
        if "== 'pull_request'" in step.get("if", "")
    ]
    assert [each.returncode for each in done] == [0, 1]
    assert re.findall(r"::warning file=(.*?),", done[1].stdout) == ["wiki/b.md"]
    assert "'lost'" in summary.read_text() and "nowhere'" not in summary.read_text()
