import re

import pyromark
import pytest
from conftest import TODAY

from wikigraph.cli.tables import read_request
from wikigraph.edit.render import render_tables

BOOKS = {
    "books/Tides (2).md": '---\ntype: book\nrating: 7\nauthor: ["[[Ada]]", "[[Gone]]"]\n---\n',
    "Ada.md": "Text.\n",
}
OPENER, CLOSER = "<!-- wikigraph list --type book --columns author,rating -->", "<!-- /wikigraph -->"
TABLE = """
| page | author | rating |
| --- | --- | --- |
| [Tides (2)](books/Tides%20%282%29.md) | [Ada](Ada.md), Gone | 7 |
"""


def render(folder, seconds=60):
    draft, tables = render_tables(folder.compile(), read_request, today=TODAY, seconds=seconds)
    draft.save()
    return [each.error or each.state for each in tables]


def shelf(folder, text):
    return folder.write(BOOKS | {"Shelf.md": text}).wiki / "Shelf.md"


def test_it_shows_a_diff_and_writes_when_asked(folder):
    file = shelf(folder, before := f"---\ntitle: Bücher\n---\n{OPENER}\nold\n{CLOSER}\nEnd")
    assert "+| page | author" in folder.run("render").stdout
    assert "wiki/Shelf.md:4: This table is out of date" in folder.run("render", "--check", exits=(1,)).stderr
    assert file.read_bytes() == before.encode()
    folder.run("render", "--write")
    assert file.read_bytes() == before.replace("old\n", TABLE + "\n").encode()
    assert folder.json("render", "--check")["tables"] == [
        {"path": "Shelf.md", "line": 4, "state": "current", "error": ""}
    ]


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1252", "\r")])
def test_the_files_encoding_and_line_ends_stay(folder, encoding, end):
    file = shelf(folder, f"é \n{OPENER}\n{CLOSER}\né".replace("\n", end).encode(encoding))
    assert render(folder) + render(folder) == ["stale", "current"]
    assert file.read_bytes() == f"é \n{OPENER}\n{TABLE}\n{CLOSER}\né".replace("\n", end).encode(encoding)


def test_a_table_states_no_facts(folder):
    feeding = '<!-- wikigraph query "SELECT ?s ?o { ?s wg:linksTo ?o }" -->'
    shelf(
        folder,
        f"## Books\n{OPENER}\n{CLOSER}\n## Links\n{feeding}\n# Old [[Lost]] #tag\nold:: 1\n{CLOSER}\n[[Ada]]",
    )
    before = folder.configure('flavor = "obsidian"').facts()
    assert {'Shelf.md wg:section "books"', "Shelf.md wg:mentions Ada.md"} <= before
    assert not [fact for fact in before if re.search("(?i)lost|old|tag", fact)]
    assert render(folder) + render(folder) == ["stale", "stale", "current", "current"]
    assert folder.facts() == before
    assert folder.findings("empty-section") == []


@pytest.mark.parametrize(
    "text",
    [
        f"> [!note]\n> {OPENER}\n> {CLOSER}\n",
        f"1. {OPENER}\n   {CLOSER}\n",
        f"<details>\n{OPENER}\n{CLOSER}\n</details>\n",
        f"{OPENER}{CLOSER}",
        f"{OPENER}\n{CLOSER}".replace(" ", "\xa0"),
        f"> <!-- wikigraph list\n>   --type book -->\n> {CLOSER}",
    ],
)
def test_it_is_a_table_wherever_it_stands(folder, text):
    file = shelf(folder, text)
    assert render(folder) + render(folder) == ["stale", "current"]
    html = pyromark.html(file.read_text(), options=pyromark.Options.ENABLE_TABLES)
    assert html.count("<tr>") == 2 and html.count("<blockquote>") <= 1 and html.count("<li>") <= 1


@pytest.mark.parametrize(
    ("flavor", "link"),
    [("obsidian", "[A b](../x/A%20b.md)"), ("github-wiki", "[A b](A%20b)"), ("logseq", "[[A b]]")],
)
def test_links_are_those_that_the_wikis_tool_follows(folder, flavor, link):
    folder.configure(f'flavor = "{flavor}"')
    folder.write(
        {"x/A b.md": '---\nn: "[k:: v]"\n---\n', "y/c.md": f"<!-- wikigraph list --where n -->\n{CLOSER}"}
    )
    before = folder.facts()
    assert render(folder) == ["stale"] and f"| {link} |" in (folder.wiki / "y/c.md").read_text()
    assert folder.facts() == before


def test_examples_and_remarks_are_left_alone(folder):
    pair = f"{OPENER}\n{CLOSER}\n"
    shelf(folder, f"```\n{pair}```\n`{OPENER}`\n\n<pre>\n{pair}</pre>\n\n<!-- wikigraph is used here -->\n")
    assert render(folder) == []


def test_a_formatters_padding_stays(folder):
    padded = TABLE.replace(" |", "   |").replace("---", ":-----")
    shelf(folder, f"{OPENER}{padded}{CLOSER}")
    assert render(folder) == ["current"]


def test_values_stay_text(folder):
    value = f"a|b {CLOSER} <b>*c*</b> `d $e$"
    folder.write(
        {"a.md": f'---\nnote: "{value}\\n# f"\n---\n<!-- wikigraph list --columns note -->\n{CLOSER}'}
    )
    assert render(folder) + render(folder) == ["stale", "current"]
    events = pyromark.events((folder.wiki / "a.md").read_text(), options=pyromark.Options.ENABLE_TABLES)
    assert "".join(each.get("Text", "") for each in events if isinstance(each, dict)).endswith(f"{value} # f")


def test_a_mistyped_term_gets_a_hint(folder, caplog):
    shelf(folder, f"<!-- wikigraph query 'SELECT * {{ ?page field:ratng ?n }}' -->\n{CLOSER}")
    assert render(folder) == ["stale"] and "Did you mean 'rating'?" in caplog.text


def test_a_named_query_takes_parameters(folder):
    file = shelf(folder, f"<!-- wikigraph query backlinks --param page=Ada -->\n{CLOSER}")
    assert render(folder) == ["stale"] and "[Tides (2)]" in file.read_text()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("list --columns autor", "Did you mean 'author'?"),
        ("list --wiki ..", "In a page, `list` takes --type"),
        ("list --help", "In a page"),
        ("list --where author=O'Brien", "Quote as in a shell"),
        ("lst", "Did you mean 'list'?"),
        ("query ask.rq", "no query named 'ask.rq'"),
        ("query -", "no query named '-'"),
        ("query mine", "your own config folder"),
        ("query hubs --allow-service", "In a page, `query` takes --param"),
        ("query 'SELECT * { SERVICE <urn:example:store> { ?s ?p ?o } }'", "which a page may not"),
        ("query 'DELETE WHERE { ?s ?p ?o }'", "read-only"),
        ("query 'ASK { ?s ?p ?o }'", "Only a SELECT"),
        ("query 'SELECT (RAND() AS ?n) {}'", "RAND() would change"),
        ("query 'SELECT * { ?a wg:touched ?b }'", "history"),
    ],
)
def test_a_bad_comment_keeps_its_table_and_spares_the_others(folder, monkeypatch, arguments, words):
    query = "SELECT * { ?s ?p ?o }"
    folder.write({"ask.rq": query, "../user/wikigraph/queries/explore/mine.rq": query})
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder.root / "user"))
    monkeypatch.chdir(folder.wiki)
    bad = f"<!-- wikigraph {arguments} -->\nold\n{CLOSER}\n"
    file = shelf(folder, f"{bad}{OPENER}\n{CLOSER}")
    error, state = render(folder)
    assert words in error and state == "stale" and file.read_text().startswith(bad)


def test_a_comment_with_no_end_takes_no_text(folder):
    start = f"{OPENER}\nMine: [[Ada]]\n\nSee {OPENER}\n\n"
    file = shelf(folder, f"{start}{OPENER}\n{CLOSER}")
    errors = folder.run("render", "--write", exits=(2,)).stderr
    assert re.search("Shelf.md:1: .* Add the line", errors) and re.search("Shelf.md:4: .* its own", errors)
    assert file.read_text().startswith(start) and "Shelf.md wg:mentions Ada.md" in folder.facts()


def test_a_pages_tables_share_one_time_limit(folder):
    slow = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
    shelf(folder, f"<!-- wikigraph query '{slow}' -->\n{CLOSER}\n{OPENER}\n{CLOSER}")
    assert ["took over 0.5 seconds" in each for each in render(folder, seconds=0.5)] == [True, True]


def test_a_new_page_is_not_listed_inside_a_table(folder):
    folder.write(BOOKS | {"index.md": f"# Index\n\n## Books\n\n{OPENER}\n{CLOSER}\n"})
    render(folder)
    folder.run("new", "book", "Knots")
    assert f"{CLOSER}\n\n- [" in (folder.wiki / "index.md").read_text()
