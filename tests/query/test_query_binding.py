"""A parameter gives the rows that filtering would, or else stands in its variable's place."""

import pytest
from conftest import TODAY
from generated_queries import NAMES, PAGES, USUAL, bag, generated_query

from wikigraph import Wiki, WikigraphError
from wikigraph.base import sparql
from wikigraph.policy import layers
from wikigraph.query import store
from wikigraph.query.answer import table_of


@pytest.fixture
def wiki(folder):
    return Wiki(folder.write(PAGES).wiki)


def test_binding_equals_filtering(folder):
    compilation = folder.write(PAGES).compile()
    loaded = store.Stores(compilation).local("")
    telling = 0
    for query in [*USUAL, *map(generated_query, range(400))]:
        text = sparql.with_prefixes(query)
        free = table_of(loaded.query(text))
        for page in (compilation.site.iris[f"{name}.md"] for name in NAMES):
            bound = table_of(loaded.query(sparql.bind(text, {"page": page})))
            assert bound.columns == free.columns, query
            assert bag(bound.rows) == bag(row for row in free.rows if row["page"] == page), (query, page)
            telling += 0 < len(bound.rows) < len(free.rows)
    assert telling > 300


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("SELECT ?x { ?x a wg:Page MINUS { ?x wg:linksTo ?page } }", [["b"], ["old"]]),
        ("SELECT ?x ?page { ?x wg:up ?y MINUS { ?x wg:linksTo ?page } }", [["b", "old"]]),
        ("SELECT ?n { { SELECT (COUNT(*) AS ?n) { ?x wg:linksTo ?page } } }", [[2]]),
        ("SELECT ?x ?page { { SELECT ?x ?page { ?x wg:up ?y FILTER (?y = ?page) } } }", [["c", "old"]]),
        ("SELECT ?x ?y { ?x wg:extends ?z OPTIONAL { ?y wg:up ?page } }", [["b", "c"]]),
        ("SELECT (EXISTS { ?x wg:up ?page } AS ?has) ?page {}", [[True, "old"]]),
    ],
)
def test_a_variable_that_the_pattern_leaves_open_is_the_value(wiki, query, rows):
    assert sorted(list(row.values()) for row in wiki.query(query, {"page": "old"})) == rows


def test_two_parameters_and_today_in_a_subquery(wiki):
    query = """SELECT ?page ?x ?today { { SELECT ?page ?x ?today { ?x wg:linksTo ?page } }
        MINUS { ?page wg:up ?x } }"""
    rows = wiki.query(query, {"page": "old", "x": "[[a]]", "today": TODAY})
    assert list(rows) == [{"page": "old", "x": "a", "today": TODAY}]


def test_named_queries_have_the_term_in_their_patterns(folder):
    """So a store looks it up, where a FILTER or a join with VALUES may scan."""
    queries = folder.write(PAGES).compile().project.queries(layers.EXPLORE)
    for query in queries.values():
        bound = sparql.bind(query.text, dict.fromkeys(query.parameters, "<urn:x>"))
        assert not sparql.variables(bound) & query.parameters.keys(), query.name
    assert "wg:linksTo  <urn:x> " in sparql.bind(queries["backlinks"].text, {"page": "<urn:x>"})


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("SELECT ?a { ?a ?edge ?b }", "needs an IRI for ?edge"),
        ("SELECT ?a { GRAPH ?edge { ?a ?p ?b } }", "needs an IRI for ?edge"),
        ("SELECT ?edge { BIND (1 AS ?edge) }", "sets ?edge itself"),
        ("SELECT ?edge { VALUES (?a ?edge) { (1 2) } }", "sets ?edge itself"),
    ],
)
def test_a_value_that_cannot_stand_there_is_explained(wiki, query, said):
    with pytest.raises(WikigraphError) as refusal:
        wiki.query(query, {"edge": "up"})
    assert said in str(refusal.value)


@pytest.mark.parametrize(
    ("joined", "parts"),
    [
        ('?to; SEPARATOR=" "', ["urn:wiki:project/c", "urn:wiki:project/old"]),
        ("DISTINCT ?page", ["urn:wiki:project/a"]),
        ('STRLEN(?name) ; separator = " "', ["1", "3"]),
        ("?name", ["c", "old"]),
    ],
)
def test_group_concat_joins_links_and_numbers_too(wiki, joined, parts):
    query = f"SELECT (group_concat({joined}) AS ?all) {{ ?page wg:mentions ?to . ?to rdfs:label ?name }}"
    assert sorted(wiki.query(query, {"page": "a"})[0]["all"].split()) == parts


@pytest.mark.parametrize(
    ("pattern", "notices"),
    [
        ("?p field:ratng ?r", ["No page has field:ratng. Did you mean 'rating'?"]),
        (
            "?p a wg:Page OPTIONAL { ?p field:Rating ?r }",
            ["No page has field:Rating. Did you mean 'rating'?"],
        ),
        ("?p field:tags ?r", ["No page has field:tags. Write wg:tag for that key."]),
        ("?p a type:bok", ["No page is a type:bok. Did you mean 'book'?"]),
        ("?p a type:concept", ["No page is a type:concept. Write wg:Concept for it."]),
        (
            "?p a wg:Page MINUS { ?p wg:linksto ?r }",
            ["The ontology has no term wg:linksto. Did you mean 'linksTo'?"],
        ),
        ("?p a type:book ; field:rating 9", []),
    ],
)
def test_a_term_that_matches_nothing_gets_a_notice(folder, caplog, pattern, notices):
    folder.write({"a.md": "---\ntype: book\nrating: 4\ntags: [x]\n---\n"})
    Wiki(folder.wiki).query(f"SELECT (COUNT(*) AS ?n) {{ {pattern} }}")
    assert caplog.messages == notices


def test_a_projects_rule_can_join_links_too(folder, wiki):
    rule = """# message: Under {all}.
    SELECT ?page (GROUP_CONCAT(?to) AS ?all) { ?page wg:up ?to } GROUP BY ?page"""
    folder.write({"../.wiki/queries/lint/under.rq": rule})
    assert wiki.check(select="under")[0].message == "Under urn:wiki:project/b."
