import os
import random
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from conftest import EXAMPLE, TODAY

from wikigraph import Wiki
from wikigraph.base import cache as cache_module
from wikigraph.base import process
from wikigraph.base.cache import Cache
from wikigraph.base.feedback import Feedback
from wikigraph.check.run import Check
from wikigraph.query import store
from wikigraph.read import worker
from wikigraph.read.page import Limits, Syntax
from wikigraph.read.parallel import Parsing
from wikigraph.retrieval.context import context_for
from wikigraph.retrieval.search_index import SearchIndex

EDGES = "SELECT ?s ?p ?o { ?s a wg:Page ; ?p ?o } ORDER BY ?s ?p ?o"


def results(folder, cache):
    wiki = Wiki(folder.wiki, cache=cache)
    answers = [list(wiki.query(query)) for query in (EDGES, "hubs", "wanted")]
    return answers, wiki.context("owl p1 p2"), wiki.check(today=TODAY)


def cache_files():
    return [file for file in Path(os.environ["WIKIGRAPH_CACHE_DIR"]).rglob("*") if file.is_file()]


def random_page(rng):
    """All of one length, so that a rewrite keeps the file's size."""
    a, b, c, d = (rng.randrange(6) for _ in range(4))
    kind = rng.choice(["concept ", "decision", "analysis"])
    body = f"## Question\nAn owl. [[p{c}]] ![[f{d % 2}.png]]\n"
    edge = rng.choice(["up:         ", "extends:    ", "supersedes: ", "criticizes: "])
    return f"---\ntype: {kind}\n{edge}p{a}\naliases: [p{b}]\nupdated: 2026-0{d + 1}-01\n---\n{body}"


def test_only_changed_pages_are_parsed_again(folder, monkeypatch):
    folder.write({"a.md": "one", "b.md": "two", "c.md": "three"}).facts()
    parsed, parse = [], worker.parse_page
    monkeypatch.setattr(worker, "parse_page", lambda data, *how: parsed.append(data) or parse(data, *how))
    (folder.wiki / "c.md").rename(folder.wiki / "d.md")
    folder.write({"a.md": "new"}).facts()
    assert parsed == [b"new"]


def test_an_edit_runs_only_the_rules_it_reaches_on_only_its_pages(folder, monkeypatch):
    shutil.copytree(EXAMPLE, folder.wiki, dirs_exist_ok=True)
    wiki = Wiki(folder.write({"a.md": "Text."}).wiki)
    wiki.check(today=TODAY)
    loaded, load = [], store.BackgroundStore.load
    monkeypatch.setattr(store.BackgroundStore, "load", lambda *given: loaded.append(given[1]) or load(*given))
    wiki.check(today=TODAY)
    assert loaded == []
    folder.write({"a.md": "## Later"})
    assert ("empty-section", "a.md") in [(each.rule, each.path) for each in wiki.check(today=TODAY)]
    assert set(re.findall(rb"(?m)^<urn:[^/]*/([^.>]*)>", b"".join(loaded))) == {b"a"}


def test_a_projects_rules_and_queries_always_run_again(folder):
    fresh = "SELECT ?page (STRUUID() AS ?value) { ?page a wg:Page }"
    files = {"lint/mine.rq": "# message: {value}\n" + fresh, "explore/hubs.rq": fresh}
    folder.write({f"../.wiki/queries/{name}": text for name, text in files.items()} | {"a.md": ""})
    assert Wiki(folder.wiki).check(select=["mine"]) != Wiki(folder.wiki).check(select=["mine"])
    assert list(Wiki(folder.wiki).query("hubs")) != list(Wiki(folder.wiki).query("hubs"))


def test_a_projects_rule_and_the_built_in_ones_do_not_see_each_others_facts(folder):
    rule = "SELECT ?page { { ?page a wg:Ingest } UNION { ?page a wg:Page GRAPH ?any { ?s ?p ?o } } }"
    axioms = "prov:Activity owl:disjointWith prov:Entity . dcterms:references rdfs:domain prov:Entity ."
    folder.write({"../.wiki/queries/lint/aa.rq": rule, "../.wiki/ontology/x.ttl": axioms})
    folder.write({"a.md": "[[nope]]", "log.md": "## [2026-01-02] query | Thing\n- [[a]]\n"})
    first = folder.findings()
    assert folder.findings() == first and folder.findings("aa", "logical-clash") == []


def test_a_shape_that_reports_on_a_linked_page_follows_edits_to_the_link(folder):
    shape = """ex:Needs a sh:NodeShape ; sh:targetClass wg:Concept ;
        sh:property [ sh:path wg:dependsOn ; sh:property [ sh:path wg:status ; sh:minCount 1 ] ] ."""
    concept = "---\ntype: concept\n{}\n---\n".format
    folder.write({"../.wiki/shapes/x.ttl": shape, "a.md": concept("depends_on: b"), "b.md": concept("")})
    assert folder.findings("needs") == ["needs b.md:1"]
    assert folder.write({"a.md": concept("")}).findings("needs") == []


def test_a_named_query_answers_for_each_parameter(folder):
    wiki = Wiki(folder.write({"a.md": "[[b]]", "b.md": "[[c]]", "c.md": ""}).wiki)
    answers = [list(wiki.query("backlinks", {"page": page})) for page in "bcbb"]
    assert answers[1] != answers[0] == answers[2] == answers[3]


@pytest.mark.parametrize("damage", ["flip", "truncate", "delete"])
def test_a_damaged_cache_is_rebuilt(folder, damage):
    rng = random.Random(0)
    expected = results(folder.write({f"p{n}.md": random_page(rng) for n in range(4)}), cache=True)
    for file in cache_files():
        data = bytearray(file.read_bytes())
        if damage == "delete" and file.suffix == ".db":
            file.unlink()
        elif data and damage != "delete":
            data[len(data) * 3 // 4] ^= 1
            file.write_bytes(data if damage == "flip" else data[: len(data) // 2])
    assert results(folder, cache=True) == expected


def test_no_cache_writes_nothing(folder):
    results(folder.write({"a.md": "---\ntype: decision\n---\n"}), cache=False)
    assert cache_files() == []


def test_a_cache_folder_that_cannot_be_made_is_no_error(folder, monkeypatch):
    expected = results(folder.write({"a.md": "owl [[b]]"}), cache=False)
    monkeypatch.setenv("WIKIGRAPH_CACHE_DIR", str(folder.wiki / "a.md" / "cache"))
    assert results(folder, cache=True) == expected


def test_parallel_runs_agree(folder):
    rng = random.Random(0)
    folder.write({f"p{n}.md": random_page(rng) for n in range(30)})
    command = [sys.executable, "-m", "wikigraph", "query", EDGES]
    runs = [subprocess.Popen(command, cwd=folder.root, stdout=subprocess.PIPE, text=True) for _ in range(12)]
    assert {run.communicate()[0] for run in runs} == {folder.run("query", EDGES, "--no-cache").stdout}


def test_the_cache_stays_bounded_and_spares_other_files(tmp_path, monkeypatch):
    monkeypatch.setattr(cache_module, "_MOST_BYTES", 3500)
    foreign = Path(os.environ["WIKIGRAPH_CACHE_DIR"]) / "wiki-notes" / "mine"
    foreign.parent.mkdir(parents=True)
    foreign.write_text("mine")
    for number in range(10):
        Cache(tmp_path / str(number)).write("entry", "key", b"x" * 1000)
    assert len(cache_files()) <= 5 and foreign.exists()
    assert Cache(tmp_path / "9").read("entry", "key", bytes) == b"x" * 1000


@pytest.mark.parametrize("workers", ["work", "false", "echo", "no-such-python"])
def test_parsing_in_parallel_gives_the_same_pages(folder, monkeypatch, workers):
    rng = random.Random(0)
    folder.write({f"é{n}.md": random_page(rng) + str(n) for n in range(700)})
    monkeypatch.setenv("WIKIGRAPH_CACHE_DIR", os.devnull)
    monkeypatch.setattr(process, "usable_cores", lambda: 1)
    alone = folder.compile().pages
    monkeypatch.setattr(process, "usable_cores", lambda: 3)
    if workers != "work":
        monkeypatch.setattr(sys, "executable", workers)
    here, parse = [], worker.parse_page

    def parse_after_the_workers(data, *how):
        for thread in set(threading.enumerate()) - threads_before:
            thread.join()
        here.append(data)
        return parse(data, *how)

    threads_before = set(threading.enumerate())
    monkeypatch.setattr(worker, "parse_page", parse_after_the_workers)
    assert folder.compile().pages == alone
    assert len(here) <= 20 if workers == "work" else len(here) == 700


@pytest.mark.parametrize(
    ("name", "before", "meanwhile"),
    [
        ("a.md", "An owl. [[old]]", "An owl. [[new]]"),
        ("../.wiki/ontology/x.ttl", "", "wg:up rdfs:subPropertyOf wg:supports ."),
        ("../.wiki/shapes/x.ttl", "", "ex:S sh:targetClass wg:Page ; sh:class wg:Entity ."),
    ],
)
@pytest.mark.parametrize("stage", ["project", "pages", "facts"])
def test_a_file_edited_during_a_run_poisons_nothing(folder, name, before, meanwhile, stage):
    expected = results(folder.write({"b.md": "---\nup: a\n---\n", "a.md": "", name: before}), cache=False)
    racing = folder.compile()
    assert getattr(racing, stage)
    folder.write({name: meanwhile})
    context_for(SearchIndex.of(racing), "owl")
    assert Check(racing, today=TODAY).hits
    assert results(folder.write({name: before}), cache=True) == expected


def test_the_cache_may_be_deleted_under_a_running_process(folder):
    wiki = Wiki(folder.write({"a.md": "An owl. [[b]]"}).wiki)
    for text in ("An owl. [[a]]", "---\ntype: decision\n---\nOwls."):
        wiki.context("owl"), wiki.check(today=TODAY)
        shutil.rmtree(os.environ["WIKIGRAPH_CACHE_DIR"])
        folder.write({"b.md": text})
        assert (wiki.context("owl p1 p2"), wiki.check(today=TODAY)) == results(folder, cache=False)[1:]


@pytest.mark.parametrize("command", [("check",), ("query", "hubs"), ("context", "owl")])
@pytest.mark.parametrize("room", [0, 5000])
def test_a_disk_with_no_room_for_the_cache_changes_no_answer(folder, command, room):
    resource = pytest.importorskip("resource")
    rng = random.Random(0)
    folder.write({f"p{n}.md": random_page(rng) for n in range(30)})
    full = subprocess.run(
        [sys.executable, "-m", "wikigraph", *command],
        cwd=folder.root,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    later = folder.run(*command, exits=(0, 1))
    assert (full.returncode, full.stdout) == (later.returncode, later.stdout) and later.stdout


def test_a_file_that_goes_and_comes_back_elsewhere(folder):
    folder.write({"a.md": "![[pic.png]]", "pic.png": ""})
    results(folder, cache=True)
    (folder.wiki / "pic.png").unlink()
    results(folder, cache=True)
    folder.write({"img/pic.png": ""})
    assert results(folder, cache=True) == results(folder, cache=False)


def test_a_failure_of_git_is_not_remembered(folder):
    folder.commit({"a.md": "---\ncreated: 2026-06-01\n---\n"}, day="2020-01-01")
    folder.git("config", "log.date", "nonsense")
    assert "no git history" in folder.run("lint").stderr
    folder.git("config", "--unset", "log.date")
    assert folder.findings("stale-page") == ["stale-page a.md:1"]


def test_batches_and_answers_larger_than_a_pipe_do_not_wait_for_each_other(monkeypatch):
    monkeypatch.setattr(process, "usable_cores", lambda: 2)
    texts = [f"# {number}\n\n[[{'x' * 5000}]]".encode() for number in range(345)]
    with Parsing(Limits(), Syntax()) as parsing:
        before = set(threading.enumerate())
        for text in texts:
            parsing.add((b"", text))
        [feeder] = set(threading.enumerate()) - before
        parse = worker.parse_page
        monkeypatch.setattr(worker, "parse_page", lambda *how: feeder.join() or parse(*how))
        parsed = parsing.finish(Feedback())
    assert [page.headings[0].text for _, _, page in parsed] == list(map(str, range(345)))
