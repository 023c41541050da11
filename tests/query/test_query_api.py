"""The Python API, and its page in the docs."""

import re
from datetime import date

import pytest
import rdflib
from conftest import EXAMPLE, REPOSITORY, TODAY

import wikigraph
from wikigraph import Finding, Rows, Wiki, WikigraphError

PAGE = "---\ntitle: <b>$x$</b>\nrank: 4\nweight: 0.5\ndone: true\nupdated: 2026-03-01\n---\n[[Lost]]\n"
FIELDS = """SELECT ?page ?title ?rank ?weight ?done ?day ?up {
  ?page dcterms:title ?title ; field:rank ?rank ; field:weight ?weight ; field:done ?done ;
        dcterms:modified ?day .
  OPTIONAL { ?page wg:up ?up } }"""
ROW = {
    "page": "é 1",
    "title": "<b>$x$</b>",
    "rank": 4,
    "weight": 0.5,
    "done": True,
    "day": date(2026, 3, 1),
    "up": None,
}


@pytest.fixture
def wiki(folder):
    return Wiki(folder.write({"é 1.md": PAGE}).wiki)


def test_rows_hold_python_values(wiki):
    rows = wiki.query(FIELDS)
    assert isinstance(rows, Rows)
    assert (list(rows), rows.columns) == ([ROW], list(ROW))
    assert rows.to_pandas().to_dict("records") == [ROW]


def test_no_rows_keep_their_columns(wiki):
    assert list(wiki.query("SELECT ?a ?b { ?a wg:up ?b }").to_pandas().columns) == ["a", "b"]


def test_a_notebook_table_shows_text_as_text(wiki):
    assert "&lt;b&gt;$x$&lt;/b&gt;</td>" in wiki.query(FIELDS)._repr_html_()
    many = wiki.query("SELECT * { ?s ?p ?o } LIMIT 130")
    assert len(many) == 130 and repr(many).endswith("30 more rows")


@pytest.mark.parametrize("iris", [False, True])
def test_a_value_from_a_row_works_as_a_parameter(wiki, iris):
    [row] = wiki.query(FIELDS, iris=iris)
    for key in ("page", "title", "rank", "weight", "done", "day"):
        assert len(wiki.query(FIELDS, {key: row[key]})) == 1, key


def test_ask_and_construct(wiki):
    assert wiki.query("ASK { ?a wg:mentions ?b }") is True
    graph = wiki.query("CONSTRUCT WHERE { ?a wg:mentions ?b }")
    assert isinstance(graph, rdflib.Graph) and len(graph) == 1


def test_check_and_each_call_sees_the_files_as_they_are(folder, wiki):
    [finding] = wiki.check(select="dead-link", today=TODAY)
    assert (type(finding), finding.path, finding.line) == (Finding, "é 1.md", 8)
    folder.write({"Lost.md": "Found."})
    assert wiki.check(select=["dead-link"]) == []


def test_errors(wiki, tmp_path):
    with pytest.raises(WikigraphError, match="absent"):
        Wiki(tmp_path / "absent")
    with pytest.raises(WikigraphError, match="syntax error"):
        wiki.query("SELECT {")


def test_the_docs_name_the_whole_api_and_their_examples_run(monkeypatch):
    text = (REPOSITORY / "docs" / "python.md").read_text(encoding="utf-8")
    methods = [name for name in vars(Wiki) if not name.startswith("_")]
    assert [name for name in (*wikigraph.__all__, *methods) if not re.search(rf"`{name}\b", text)] == []
    monkeypatch.chdir(REPOSITORY)
    names = {}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, names)
    assert names["wiki"].path == EXAMPLE.resolve()


@pytest.mark.parametrize("page", ["querying.md", "metrics.md"])
def test_the_sparql_in_the_docs_finds_rows(page):
    queries = re.findall(r"```sparql\n(.*?)```", (REPOSITORY / "docs" / page).read_text("utf-8"), re.DOTALL)
    assert queries and all(Wiki(EXAMPLE).query(query) for query in queries)
