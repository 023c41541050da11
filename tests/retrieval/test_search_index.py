"""The index gives a cold run's answers, whatever was done to the wiki or to the cache before."""

import os
import random
import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from wikigraph import Wiki
from wikigraph.base.feedback import Collected
from wikigraph.graph.workspace import Workspace
from wikigraph.retrieval import database, indexing
from wikigraph.retrieval.context import context_for
from wikigraph.retrieval.search import search
from wikigraph.retrieval.search_index import SearchIndex

WORDS = ["owl", "vole", "barn", "night", "熊猫", "pellet", "moss", "fog"]
QUESTION = "owl vole p1 熊猫"


def random_page(rng):
    edge = rng.choice(["up", "supersedes", "criticizes", "aliases", "description"])
    kind = rng.choice(["concept", "concept", "log", "index"])
    lines = (
        f"[[p{rng.randrange(9)}]] {' '.join(rng.choices(WORDS, k=9))}\n" for _ in range(rng.randrange(20))
    )
    return f"---\ntype: {kind}\n{edge}: p{rng.randrange(9)}\n---\n" + "".join(lines)


@pytest.fixture
def wiki(folder):
    rng = random.Random(0)
    return folder.write({f"p{n}.md": random_page(rng) for n in range(30)})


def cold(folder):
    fresh = Wiki(folder.wiki, cache=False)
    return fresh.context(QUESTION), fresh.search(QUESTION)


def answers(index):
    return context_for(index, QUESTION), search(index, QUESTION).matches


def indexed(compilation):
    """The file is written at the first question."""
    index = SearchIndex.of(compilation)
    answers(index)
    return index


def file_of(index):
    return index.compilation.project.cache.folder / database.FILE


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_no_run_of_edits_changes_an_answer(folder, seed):
    rng = random.Random(seed)
    names = [*(f"p{n}.md" for n in range(6)), "x/p1.md", "index.md", "x/index.md", "hot.md"]
    workspace = Workspace(folder.write({"stays.md": "An owl."}).wiki)
    for _ in range(25):
        one, other, chance = folder.wiki / rng.choice(names), rng.choice(names), rng.random()
        if chance < 0.1:
            folder.configure(rng.choice(["", 'flavor = "logseq"', "limits.values = 1", 'index = "stays"']))
        elif chance < 0.4 and one.exists():
            text = one.read_bytes()
            one.unlink()
            folder.write({other: text} if chance < 0.3 else {})
        else:
            folder.write({other: random_page(rng)})
        assert answers(SearchIndex.of(workspace.compile(Collected()))) == cold(folder)


def test_only_changed_pages_are_read_again(folder, monkeypatch):
    Wiki(folder.write({"a.md": "An owl.", "b.md": "A vole.", "c.md": "A vole."}).wiki).context("vole")
    read, passages_of = [], indexing.passages_of
    monkeypatch.setattr(indexing, "passages_of", lambda *given: read.append(given[1]) or passages_of(*given))
    folder.write({"b.md": "An owl!", "x/c.md": "A namesake."})
    assert Wiki(folder.wiki).context("vole").pages == ["c.md"]
    assert read == ["An owl!", "A namesake."]


def test_a_word_that_is_everywhere_counts_only_if_it_is_alone(folder):
    parts = "".join(f"## Part {n}\nMemory.\n" for n in range(900))
    wiki = Wiki(folder.write({f"p{n}.md": parts for n in range(6)} | {"rare.md": "A quokka."}).wiki)
    assert wiki.context("quokka memory").pages == ["rare.md"]
    assert wiki.context("memory").pages[0] == "p0.md"


def test_two_holders_of_one_file_each_get_their_own_pages(wiki):
    index, expected = indexed(wiki.compile()), cold(wiki)
    other = indexed(wiki.write({"new.md": "Owl and vole."}).compile())
    assert answers(index) == expected != cold(wiki) == answers(other)


def test_a_page_edited_while_it_is_indexed_is_indexed_again(folder):
    racing = folder.write({"a.md": "An owl."}).compile()
    assert racing.facts
    folder.write({"a.md": "A newt."})
    indexed(racing)
    assert Wiki(folder.write({"a.md": "An owl."}).wiki).context("owl").pages == ["a.md"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data.replace(b"owl", b"elk"),
        lambda data: data[: len(data) // 2],
        lambda data: b"",
        lambda data: b"no database" * 999,
        lambda data: data[:5000] + random.Random(0).randbytes(len(data) - 5000),
    ],
)
def test_a_damaged_file_is_built_again(wiki, damage):
    index = indexed(wiki.compile())
    expected, file = cold(wiki), file_of(index)
    file.write_bytes(damage(file.read_bytes()))
    assert answers(index) == expected
    with closing(sqlite3.connect(file)) as db:
        assert db.execute("SELECT count(*) FROM pages").fetchone()[0] > 10


@pytest.mark.parametrize("moment", ["between questions", "while indexing"])
def test_the_cache_may_be_deleted(wiki, monkeypatch, moment):
    index, passages_of = indexed(wiki.compile()), indexing.passages_of
    wiki.write({"new.md": "Owl and vole."})

    def delete():
        shutil.rmtree(os.environ["WIKIGRAPH_CACHE_DIR"], ignore_errors=True)

    if moment == "while indexing":
        monkeypatch.setattr(indexing, "passages_of", lambda *given: delete() or passages_of(*given))
    assert index.compilation.catch_up()
    answers(index)
    delete()
    assert answers(index) == cold(wiki)


def test_a_file_that_cannot_be_opened_is_done_without(wiki):
    index = indexed(wiki.compile())
    file_of(index).unlink()
    file_of(index).mkdir()
    assert answers(index) == cold(wiki)
    wiki.write({"new.md": "Owl and vole."})
    assert index.compilation.catch_up()
    assert answers(index) == cold(wiki)


def test_a_process_that_holds_the_lock_is_not_waited_for(wiki, monkeypatch):
    monkeypatch.setattr(database, "_PATIENCE", 0.01)
    index = indexed(wiki.compile())
    with closing(sqlite3.connect(file_of(index))) as db:
        db.execute("BEGIN EXCLUSIVE")
        assert answers(index) == cold(wiki)


def ask(folder, **options):
    command = [sys.executable, "-m", "wikigraph", "context", QUESTION]
    return subprocess.Popen(command, cwd=folder.root, stdout=subprocess.PIPE, encoding="utf-8", **options)


@pytest.mark.parametrize("is_warm", [False, True])
def test_a_disk_that_takes_no_more_bytes(wiki, is_warm):
    if is_warm:
        indexed(wiki.compile())
    wiki.write({"new.md": "Owl and vole."})
    run = ask(wiki, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)))
    assert (run.communicate()[0], run.returncode) == (cold(wiki)[0].text, 0)


def test_parallel_runs_agree(wiki):
    runs = [ask(wiki) for _ in range(5)]
    assert {(run.communicate()[0], run.returncode) for run in runs} == {(cold(wiki)[0].text, 0)}


def test_a_process_that_is_killed_within_a_write_leaves_nothing_wrong(wiki):
    indexed(wiki.compile())
    script = """if True:
        import os
        from wikigraph.graph.compilation import Compilation
        from wikigraph.policy.project import Project
        from wikigraph.retrieval.search_index import SearchIndex

        def spill_and_die(db, pages):
            db.execute("PRAGMA cache_size = 1")
            db.execute("UPDATE passages SET text = hex(zeroblob(90000))")
            os.kill(os.getpid(), 9)

        SearchIndex(Compilation(Project())).write(spill_and_die)"""
    assert subprocess.run([sys.executable, "-c", script], cwd=wiki.root).returncode == -9
    assert answers(indexed(wiki.compile())) == cold(wiki)
