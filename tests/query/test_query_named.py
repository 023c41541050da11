"""The shipped queries give the right rows, and the same ones in another engine."""

from collections import Counter

import pytest
import rdflib
from conftest import EXAMPLE, REPOSITORY

from wikigraph import Wiki

QUERIES = {file.stem: file for file in sorted((REPOSITORY / "queries" / "explore").glob("*.rq"))}
PAGES = {
    "top": "type: concept\ntags: [Heat]",
    "mid": "type: concept\nup: top\ntags: [heat/night]\nsource: raw/data.txt",
    "leaf": "up: mid\nextends: mid\ntags: [heater]\nrelated: '[[Wanted]]'",
    "loop": "depends_on: leaf\nprerequisite_of: leaf\nsupports: mid",
    "critic": "criticizes: mid\nrelated: ['[[Wanted]]', '[[Rare]]']",
    "old": "type: decision\nderived_from: leaf\ndecided_at: 2026-01-01",
    "new": "type: adr\nsupersedes: old\ndecided_at: 2026-02-01",
    "newer": "type: decision\ndecided_at: 2026-03-01",
    "undated": "type: decision",
    "dropped": "type: decision\nstatus: Deprecated",
    "log": "related: '[[Rare]]'",
}
# The query, its parameter, the columns to compare, and the rows.
CASES = [
    ("ancestors", {"page": "leaf"}, "ancestor", "mid, top"),
    ("children", {"page": "top"}, "child", "mid"),
    ("backlinks", {"page": "mid"}, "from", "critic, leaf, loop"),
    ("neighborhood", {"page": "old"}, "edge neighbor", "derived_from leaf, superseded_by new"),
    ("hubs", {}, "hub backlinks", "mid 3, leaf 2, old 1, top 1"),
    ("by-type", {"type": "Concept"}, "page", "mid, top"),
    ("by-tag", {"tag": "#heat"}, "page", "mid, top"),
    ("evidence", {"page": "mid"}, "stance from", "for loop, against critic"),
    ("current-decisions", {}, "decision", "newer, new, undated"),
    (
        "lineage",
        {"page": "old"},
        "from edge to",
        "leaf extends mid, mid source raw/data.txt, new supersedes old, old derived_from leaf",
    ),
    ("wanted", {}, "missing demand", "Wanted 2, Rare 1"),
    ("impact", {"page": "raw/data.txt"}, "dependent", "leaf, loop, mid, old"),
    ("impact", {"page": "leaf"}, "dependent", "loop, old"),
]


@pytest.fixture
def wiki(folder):
    folder.write({f"{name}.md": f"---\n{keys}\n---\n" for name, keys in PAGES.items()})
    return Wiki(folder.write({"../raw/data.txt": "1"}).wiki)


def test_every_query_is_listed_with_a_description_and_has_a_case(folder):
    listed = folder.json("query", "--list", "--wiki", EXAMPLE)["queries"]
    assert (
        {each["name"] for each in listed if each["description"]}
        == set(QUERIES)
        == {case[0] for case in CASES}
    )


@pytest.mark.parametrize(("name", "params", "columns", "expected"), CASES)
def test_the_right_rows(wiki, name, params, columns, expected):
    rows = [" ".join(str(row[column]) for column in columns.split()) for row in wiki.query(name, params)]
    assert ", ".join(rows) == expected


def assert_rdflib_agrees(wiki, graph, name, params):
    """rdflib gets the file as it is shipped, with none of our prefixes. Returns the number of rows."""
    bindings = {}
    for key, value in params.items():
        [row] = wiki.query(f"SELECT ?{key} {{}}", {key: value}, iris=True)
        bindings[key] = rdflib.Literal(row[key]) if key == "tag" else rdflib.URIRef(row[key])
    result = graph.query(
        QUERIES[name].read_text(encoding="utf-8"), initNs={"_unused": "urn:x"}, initBindings=bindings
    )
    theirs = Counter(tuple(str(term) for term in row) for row in result)
    ours = Counter(tuple(map(str, row.values())) for row in wiki.query(name, params, iris=True))
    assert ours == theirs, (name, params)
    return ours.total()


def exported(folder, wiki):
    return rdflib.Graph().parse(data=folder.run("build", wiki.path, "-o", "-").stdout, format="turtle")


def test_rdflib_gets_the_same_rows(folder, wiki):
    graph = exported(folder, wiki)
    for name, params, _, _ in CASES:
        assert assert_rdflib_agrees(wiki, graph, name, params)


def test_rdflib_gets_the_same_rows_on_whole_wikis(folder, sample_wiki):
    wiki = Wiki(sample_wiki)
    graph = exported(folder, wiki)
    tags = wiki.query("SELECT ?tag { ?page wg:tag ?tag } ORDER BY ?tag LIMIT 1") or [{"tag": "none"}]
    values = {"page": wiki.query("hubs")[0]["hub"], "type": "concept", "tag": tags[0]["tag"]}
    for name, params in {case[0]: case[1] for case in CASES}.items():
        assert_rdflib_agrees(wiki, graph, name, {key: values[key] for key in params})
