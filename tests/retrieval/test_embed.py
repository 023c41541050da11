"""`wikigraph embed` and ranking by meaning, with the real default model."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from conftest import TODAY

from wikigraph import Wiki, WikigraphError
from wikigraph.agent.doctor import diagnose
from wikigraph.agent.on_user_prompt_submit import bearing_pages
from wikigraph.policy.project import Project
from wikigraph.retrieval import database, embedding, model
from wikigraph.retrieval.embedding import embed_wiki
from wikigraph.retrieval.search_index import SearchIndex

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not model.has_extra(), reason="needs the extra 'semantic'"),
]
PAGES = {
    "a.md": "Physicians prescribe antibiotics against bacterial infections.",
    "b.md": "The automobile's engine needs fresh oil every year.",
    "c.md": "Knead the dough, let it rise, and bake the loaf.",
    "d.md": "Invoices are payable within thirty days.",
}
QUESTION = "How often must a car be serviced?"


@pytest.fixture(scope="module")
def fetched():
    return model.fetch_model(model.DEFAULT_MODEL)


@pytest.fixture
def model_folder(fetched, tmp_path):
    (folder := tmp_path / "model").mkdir()
    (folder / "model.onnx").symlink_to(fetched.graph)
    shutil.copy(fetched.tokenizer, folder)
    return folder


@pytest.fixture
def embedded(folder, model_folder):
    embed_wiki(folder.write(PAGES).compile(), str(model_folder))
    return folder


@pytest.fixture
def texts(monkeypatch):
    """The passages that are embedded from now on."""
    seen, of_passage = [], model.Model.of_passage
    monkeypatch.setattr(
        model.Model, "of_passage", lambda self, text: seen.append(text) or of_passage(self, text)
    )
    return seen


def found(folder, question=QUESTION, **options):
    return [each.path for each in Wiki(folder.wiki).search(question, **options)]


def diagnosis(folder):
    return next(each for each in diagnose(lambda: Project(folder.wiki), TODAY) if each.subject == "search")


def test_after_embed_a_page_is_found_in_other_words_and_with_no_network(folder):
    assert found(folder.write(PAGES)) == [] and "by words and links." in diagnosis(folder).detail
    assert folder.json("embed") == {"version": 1, "model": model.DEFAULT_MODEL, "passages": 4, "new": 4}
    done = folder.run("context", QUESTION, "--format", "json", env={"PYTHONPROFILEIMPORTTIME": "1"})
    answer = json.loads(done.stdout)
    assert answer["pages"][0] == "b.md" and not answer["thin"]
    assert "onnxruntime" in done.stderr and "huggingface_hub" not in done.stderr
    assert f"meaning, with the model {model.DEFAULT_MODEL}" in diagnosis(folder).detail


def test_the_nearest_page_is_no_answer_if_it_is_far(embedded):
    answer = Wiki(embedded.wiki).context("Who painted Guernica?")
    assert answer.thin and answer.pages == []


def test_filters_hold_for_meaning_too(embedded):
    embedded.write({"e.md": "Motor vehicles want regular servicing. #garage"})
    assert found(embedded, tag="garage") == ["e.md"]


def test_only_new_passages_are_embedded(embedded, texts):
    wiki = Wiki(embedded.wiki)
    assert wiki.search("puppy") == []
    embedded.write({"c.md": PAGES["c.md"] + "\n\n## Pets\n\nYoung dogs chew.", "x/b.md": PAGES["b.md"]})
    embedded.configure('name = "another policy"')
    assert wiki.search("puppy")[0].text == "Young dogs chew."
    assert texts == ["c: Pets. Young dogs chew."]


def test_the_order_of_edits_changes_no_answer(embedded, model_folder):
    wiki = Wiki(embedded.wiki)
    for name, text in [("a.md", "Tyres wear out."), ("0.md", PAGES["b.md"]), ("b.md", "Fuel is dear.")]:
        embedded.write({name: text})
        answer = wiki.context(QUESTION)
    shutil.rmtree(Project(embedded.wiki).cache.folder)
    embed_wiki(embedded.compile(), str(model_folder))
    assert Wiki(embedded.wiki).context(QUESTION) == answer and len(answer.pages) > 2


def test_the_hook_ranks_by_meaning_and_leaves_a_backlog_alone(embedded, texts):
    embedded.write({f"p{n}.md": f"Zebra number {n}." for n in range(20)})
    index = SearchIndex(embedded.compile())
    assert bearing_pages(index, "Which medicine do doctors give for germs?")[0].startswith("- [[a]]")
    assert bearing_pages(index, "Why zebra?")[0].startswith("- [[p") and texts == []
    assert index.compilation.project.feedback.notices == [
        "20 pages can be found by words alone, until you run `wikigraph embed`."
    ]


def test_a_stopped_run_goes_on_where_it_was(folder, model_folder, monkeypatch):
    def stopping(items, label):
        yield from items[:40]
        raise KeyboardInterrupt

    compilation = folder.write({f"p{n}.md": f"Text {n}." for n in range(50)}).compile()
    monkeypatch.setattr(compilation.project.feedback, "track", stopping)
    with pytest.raises(KeyboardInterrupt):
        embed_wiki(compilation, str(model_folder))
    assert embed_wiki(folder.compile()) == (str(model_folder), 50, 50 - 32)


def test_a_damaged_vector_is_made_again_and_the_others_are_kept(embedded, texts):
    expected = Wiki(embedded.wiki).context(QUESTION)
    with closing(sqlite3.connect(Project(embedded.wiki).cache.folder / database.FILE)) as db, db:
        db.execute("UPDATE vectors SET vector = zeroblob(384) WHERE id = (SELECT min(id) FROM vectors)")
    assert Wiki(embedded.wiki).context(QUESTION) == expected and len(texts) == 1


def test_the_vectors_are_used_when_the_file_cannot_be_written(embedded, texts):
    with closing(sqlite3.connect(Project(embedded.wiki).cache.folder / database.FILE)) as db:
        db.execute("BEGIN IMMEDIATE")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(database, "_PATIENCE", 0.01)
            assert found(embedded)[0] == "b.md" and texts == []


def test_another_model_replaces_the_vectors(embedded, model_folder):
    (model_folder / "config_sentence_transformers.json").write_text('{"prompts": {"passage": "passage: "}}')
    assert embed_wiki(embedded.compile(), str(model_folder))[1:] == (4, 4)


def test_without_its_model_a_wiki_is_ranked_by_words(embedded, model_folder):
    shutil.rmtree(model_folder)
    done = embedded.run("search", "engine")
    assert done.stdout.startswith("wiki/b.md:1:") and "ranked by words alone" in done.stderr
    assert "Run `wikigraph embed`" in diagnosis(embedded).remedy


def test_without_the_extra(embedded, monkeypatch):
    monkeypatch.setattr(model, "_LIBRARIES", ("a_library_that_is_absent",))
    assert (found(embedded), found(embedded, "engine")) == ([], ["b.md"])
    with pytest.raises(WikigraphError, match="needs the extra 'semantic'"):
        embedding.embed_wiki(embedded.compile())


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.onnx", None, "has no model.onnx"),
        ("tokenizer.json", None, "has no tokenizer.json"),
        ("model.onnx", "text", "cannot be run"),
        ("tokenizer.json", "{", "cannot be run"),
        ("config_sentence_transformers.json", "{", "cannot be read"),
    ],
)
def test_a_bad_model_is_refused_and_the_one_in_use_stays(embedded, model_folder, file, content, message):
    bad = Path(shutil.copytree(model_folder, model_folder.with_name("bad"), symlinks=True))
    (bad / file).unlink(missing_ok=True)
    if content:
        (bad / file).write_text(content)
    with pytest.raises(WikigraphError, match=message):
        embed_wiki(embedded.compile(), str(bad))
    assert found(embedded)[0] == "b.md"


def test_what_embed_cannot_do(folder, tmp_path):
    def refusal(*arguments, **env):
        return folder.write(PAGES).run("embed", *arguments, exits=(2,), env=env).stderr

    assert "cannot work with --no-cache" in refusal("--no-cache")
    assert "neither a folder nor a model's name" in refusal("--model", "./gone")
    assert "could not be fetched" in refusal(HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path))
