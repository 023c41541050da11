"""`wikigraph query`: forms, formats, parameters and errors."""

import csv
import io

import pytest
import rdflib
from rdflib.query import Result

from wikigraph.query.text_formats import aligned

TITLES = "SELECT ?page ?title { ?page dcterms:title ?title } ORDER BY ?page"
EDGES = "CONSTRUCT WHERE { ?from wg:extends ?to }"
A, B = rdflib.URIRef("urn:wiki:project/notes/First%20Page"), rdflib.URIRef("urn:wiki:project/b")
EXTENDS = rdflib.URIRef("https://w3id.org/wikigraph#extends")


@pytest.fixture
def small(folder):
    first = (
        '---\ntitle: One | *1*\naliases: [Uno]\nextends: "[[b]]"\nrank: 4\nupdated: 2026-03-01\n---\n[[Lost]]'
    )
    return folder.write({"notes/First Page.md": first, "b.md": "# 二\n"})


def answer(folder, *arguments, **options):
    return folder.run("query", *arguments, **options).stdout


def refusal(folder, *arguments):
    done = folder.run("query", *arguments, exits=(2,), env={"WIKIGRAPH_DEBUG": ""})
    assert done.stdout == ""
    return done.stderr


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("table", "page        title\n----        -----\nb           二\nFirst Page  One | *1*\n"),
        ("csv", "page,title\nb,二\nFirst Page,One | *1*\n"),
        ("tsv", "page\ttitle\nb\t二\nFirst Page\tOne | *1*\n"),
        ("markdown", "| page | title |\n| --- | --- |\n| b | 二 |\n| First Page | One \\| \\*1\\* |\n"),
    ],
)
def test_rows_show_page_names(small, name, text):
    assert answer(small, TITLES, "--format", name) == text


def test_iris_on_request(small):
    assert str(A) in answer(small, TITLES, "--iris")


def test_json_is_the_w3c_format(small):
    query = """SELECT * { ?page field:rank ?rank BIND ("x"@en AS ?text) BIND (BNODE() AS ?node)
        OPTIONAL { ?page wg:up ?up } }"""
    [row] = Result.parse(io.StringIO(answer(small, query, "--format", "json")), format="json")
    assert (row.page, row.rank, row.text, row.up) == (A, rdflib.Literal(4), rdflib.Literal("x", "en"), None)
    assert isinstance(row.node, rdflib.BNode)


def test_ask(small):
    assert answer(small, "ASK { ?b wg:extendedBy ?a }") == "true\n"
    assert small.json("query", "ASK { ?a wg:up ?b }") == {"head": {}, "boolean": False}


@pytest.mark.parametrize(("ours", "theirs"), [("turtle", "turtle"), ("nt", "nt"), ("jsonld", "json-ld")])
def test_construct(small, ours, theirs):
    graph = rdflib.Graph().parse(data=answer(small, EDGES, "--format", ours), format=theirs)
    assert set(graph) == {(A, EXTENDS, B)}


def test_describe(small):
    graph = rdflib.Graph().parse(data=answer(small, "DESCRIBE ?page", "--param", "page=Uno"), format="turtle")
    assert (A, EXTENDS, B) in graph
    assert set(graph.subjects()) == {A}


@pytest.mark.parametrize(("name", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_page_text_cannot_become_a_formula(folder, name, delimiter):
    titles = ["=1+1", "+1+1", "-1+1", "@SUM(1)", "＝1", "a\\t=1", "a\\r=1", 'a\\",=1', "a\\n=1"]
    folder.write({f"={number}.md": f'---\ntitle: "{title}"\n---\n' for number, title in enumerate(titles)})
    query = 'SELECT ?page ?title (" =1" AS ?padded) (-5 AS ?number) { ?page dcterms:title ?title }'
    _, *rows = csv.reader(io.StringIO(answer(folder, query, "--format", name)), delimiter=delimiter)
    assert len(rows) == len(titles)
    for *texts, number in rows:
        assert [text[0] for text in texts] in (["'", "'", "'"], ["'", "a", "'"])
        assert number == "-5"


@pytest.mark.parametrize(
    "name", ["First Page", "first-page", "[[First Page|x]]", "wiki/notes/First Page.md", "Uno"]
)
def test_a_page_parameter_resolves_as_a_link(small, name):
    assert answer(small, "ASK { ?page wg:extends ?b }", "--param", f"page={name}") == "true\n"


def test_a_missing_page_has_backlinks(small):
    assert "First Page" in answer(small, "backlinks", "--param", "page=lost")


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        ("rank=4", "true"),
        ('rank="4"', "false"),
        ("day=2026-03-01", "true"),
        ("other=[[b]]", "true"),
        ("other=<urn:wiki:project/b>", "true"),
        ("other=b", "false"),
        ('other=x" } UNION { ?s ?p ?o } #', "false"),
    ],
)
def test_parameters_are_terms(small, pair, expected):
    query = "ASK { ?a field:rank ?rank ; dcterms:modified ?day ; wg:extends ?other }"
    assert answer(small, query, "--param", pair) == expected + "\n"


def test_today(small):
    query = "ASK { ?page dcterms:modified ?today }"
    assert [answer(small, query, "--today", day) for day in ("2026-03-01", "2026-03-02")] == [
        "true\n",
        "false\n",
    ]


def test_a_file_stdin_and_no_cache_give_the_same(small):
    small.write({"../my query.rq": TITLES.encode("utf-16")})
    expected = answer(small, TITLES)
    assert answer(small, "my query.rq") == answer(small, "-", stdin=TITLES) == expected
    assert answer(small, TITLES, "--no-cache") == expected


def test_a_projects_own_named_query(small):
    text = "# description: Pages of a rank.\n# param: rank = 4\nSELECT ?page { ?page field:rank ?rank }"
    small.write({"../.wiki/queries/explore/ranked.rq": text})
    assert "First Page" in answer(small, "ranked")
    assert "First Page" not in answer(small, "ranked", "--param", "rank=5")
    assert "Pages of a rank." in answer(small, "--list")


def test_a_syntax_error_shows_its_place(small):
    message = refusal(small, "SELECT ?page WHERE {\n  ?page wg:up ?up .\n  FILTER (?up = )\n}")
    assert "query:3: SPARQL syntax error at column 17: unexpected ')'" in message
    assert "FILTER (?up = )\n" in message and "^" in message


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hubz"], "Did you mean 'hubs'?"),
        (["absent.rq"], "cannot be read"),
        (["backlinks"], "--param page="),
        (["backlinks", "--param", "b"], "NAME=VALUE"),
        (["backlinks", "--param", "pages=b"], "Did you mean 'page'?"),
        (["backlinks", "--param", "page=First Pgae"], "Did you mean 'First Page'?"),
        (["backlinks", "--param", "page=<a b>"], "not an absolute IRI"),
        (["ASK { ?a foaf:name ?b }"], "'foaf:' is not declared"),
        (["DELETE WHERE { ?s ?p ?o }"], "read-only"),
        ([TITLES, "--format", "turtle"], "Only CONSTRUCT and DESCRIBE"),
    ],
)
def test_bad_input(small, arguments, message):
    assert message in refusal(small, *arguments)


def test_the_table_is_also_called_text(folder):
    folder.write({"a.md": "[[b]]", "b.md": ""})
    assert folder.run("query", "hubs", "--format", "text").stdout == folder.run("query", "hubs").stdout != ""


def test_columns_line_up_in_any_script():
    wide = ["二", "e\u0301e", "👍🏽", "👨\u200d👩\u200d👧", "❤\ufe0f", "\u1112\u1161\u11ab"]
    assert aligned([[each, "x"] for each in ("abc", *wide)])[1:] == [f"{each}   x" for each in wide]
