"""What plugins and template engines add to a page is read as they read it."""

import random

import pytest
from conftest import TODAY

from wikigraph import Wiki
from wikigraph.graph.dataview import Dataview
from wikigraph.read.page import Page

VAULT = {".obsidian/app.json": "{}"}
PAGES = {
    "birds/owl.md": "---\ntags: [night/hunter]\nsize: big\n---\n",
    "birds/sea/tern.md": "#day",
    "birdsong.md": "#night",
}


def unreached(folder, text):
    folder.write(VAULT | PAGES | {"index.md": text})
    return {each.split("/")[-1].split()[-1].removesuffix(".md:1") for each in folder.findings("orphan")}


@pytest.mark.parametrize(
    ("query", "listed"),
    [
        ('LIST FROM "birds"', "owl tern"),
        ('table size as "From where"\nfrom "wiki/birds/sea"\nsort file.name', "tern"),
        ('LIST FROM "birds/owl.md"', "owl"),
        ("LIST FROM #night", "owl birdsong"),
        ('LIST FROM #night and "birds" and -#old', "owl"),
        ("LIST FROM #day OR #night/hunter", "owl tern"),
        ('LIST WHERE size = "big"', "owl"),
        ('LIST FROM "birds" WHERE file.name != this.file.name', "owl tern"),
        ('LIST FROM "birds" SORT file.mtime LIMIT 1', ""),
        ('LIST FROM "birds" WHERE length(file.inlinks) = 0', ""),
        ('LIST FROM "birds" AND [[Night]]', ""),
        ('LIST FROM "birds" and -(#a or #night or #b)', ""),
        ('TASK FROM "birds"', ""),
        ('LIST FROM ""', ""),
        ("", ""),
    ],
)
def test_a_page_that_a_dataview_query_lists_is_no_orphan(folder, query, listed):
    assert unreached(folder, f"```dataview\n{query}\n```") == {"owl", "tern", "birdsong"} - {*listed.split()}


@pytest.mark.parametrize(
    ("text", "is_reached"),
    [
        ('> [!note]\n> ```dataview\n> LIST\n> FROM "birds"\n> ```', True),
        ('%%\n```dataview\nLIST FROM "birds"\n```\n%%', False),
        ('````md\n```dataview\nLIST FROM "birds"\n```\n````', False),
        ("```ad-note\nSee [[owl|the owl]] and [[gone]].\n```", True),
        ("%%\n# Excalidraw Data\n## Text Elements\n[[owl]] ^a1\n%%", True),
        ("%% [[owl]] %%", False),
        ("%%\n```ad-note\n[[owl]]\n```\n%%", False),
        ("```text\n[[owl]]\n```", False),
    ],
)
def test_only_what_obsidian_shows_reaches_a_page(folder, text, is_reached):
    assert ("owl" not in unreached(folder, text)) == is_reached
    assert folder.findings("dead-link") == []


@pytest.mark.parametrize("block", ["ad-note\n[[owl#Call]]", "dataview\nLIST FROM #night"])
def test_a_page_does_not_reach_itself(folder, block):
    assert folder.write({"owl.md": f"#night\n```{block}\n```"}).findings("orphan") == ["orphan owl.md:1"]


def test_a_kept_wiki_follows_a_query_and_the_pages_that_it_lists(folder):
    wiki = Wiki(folder.write(PAGES | {"index.md": "[[birdsong]] [[tern]]"}).wiki)

    def orphans(files):
        folder.write(files)
        return [each.path for each in wiki.check(select=["orphan"], today=TODAY)]

    assert orphans({}) == ["birds/owl.md"]
    assert orphans({"birdsong.md": "```dataview\nLIST FROM #night\n```"}) == []
    assert orphans({"birds/owl.md": "No tag."}) == ["birds/owl.md"]
    assert orphans({"birdsong.md": "```ad-tip\n[[owl]]\n```"}) == []


def test_no_jumble_of_a_query_lists_a_page_that_it_does_not_name():
    words = [
        "LIST",
        "from",
        "where",
        "and",
        "or",
        "-",
        "!",
        "=",
        "!=",
        "(",
        ")",
        '"',
        '""',
        '"a"',
        "#",
        "#b",
        "[[",
    ]
    generator = random.Random(1)
    queries = ["LIST " + " ".join(generator.choices(words, k=generator.randrange(9))) for _ in range(3000)]
    dataview = Dataview(dict.fromkeys(queries, ""), "")
    assert dataview.lists("a/x.md", Page()) and not dataview.lists("c/x.md", Page())


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("{# [old](gone.md)\n\n[[gone]] #}", 0),
        ("{#- [old](gone.md) -#}", 0),
        ("## A {#a}\n[old](gone.md) #}", 1),
        ("{# {{ a }} {% b %} 5% [old](gone.md) #}", 0),
        ("It is {# of items}.\n\n[[gone]] ${#}", 1),
        ("{# open\n\n[[gone]]\n\n```\n#}\n```", 1),
        ("{# [x](gone.md){.button} {a: 1} {#id} #}", 0),
        ("{{# each }} [[gone]] #}", 1),
        ("{# never closed [old](gone.md)", 1),
        ("![](pics/<%tp.file.title%>.png)", 0),
        ("- [ ] Paint [id:: a1] [dependsOn:: b2]", 0),
        ("Paint [dependsOn:: b2]", 1),
        ("- [ ] Paint [dependsOn:: [[gone]]]", 1),
        ("![[b#^group=x1]] ![[b#>title]]", 0),
        ("[[#]] [[b#]]", 0),
        ("![[b#^x1]]", 1),
    ],
)
def test_a_plugins_own_syntax_is_no_dead_link(folder, text, count):
    folder.write(VAULT | {"a.md": text, "b.md": ""})
    assert len(folder.findings("dead-link", "dead-edge", "dead-anchor", "unlinked-value")) == count
