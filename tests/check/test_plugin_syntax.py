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


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("[[Birds/Owl#Call]]", "01 Birds/Owl.md"),
        ("[x](birds/owl.md)", "01 Birds/Owl.md"),
        ("![[pics/x.png]]", "file:wiki/_pics/x.png"),
        ("![[_pics/x.png]](media/x.png)", "file:wiki/_pics/x.png"),
        ("[[Notes/paper]]", "file:wiki/raw/_Notes/paper.md"),
        ("[[Night/Owl]]", None),
        ("[[/Birds/Owl]]", None),
        ("[[wl]]", None),
    ],
)
def test_obsidian_takes_the_end_of_a_folders_name(folder, link, target):
    folder.write(
        VAULT
        | {
            "a.md": link,
            "01 Birds/Owl.md": "# Call",
            "Owl.md": "",
            "raw/_Notes/paper.md": "",
            "_pics/x.png": "",
        }
    )
    assert folder.findings("dead-link", "loose-link", "dead-anchor") == ["dead-link a.md:1"] * (not target)
    assert not target or f"a.md wg:linksTo {target}" in folder.facts()


def test_a_link_by_the_end_of_a_folders_name_follows_its_page(folder):
    wiki = Wiki(folder.write(VAULT | {"a.md": "[[Birds/Owl]]"}).wiki)
    assert len(wiki.check(select=["dead-link"])) == 1
    folder.write({"01 Birds/Owl.md": ""})
    assert wiki.check(select=["dead-link"]) == []
    folder.run("mv", "01 Birds/Owl.md", "01 Birds/Tyto.md", "--write")
    assert "a.md wg:linksTo 01 Birds/Tyto.md" in folder.facts()


def test_a_zensical_site_is_read_as_one_of_mkdocs(folder):
    settings = '[project]\ndocs_dir = "wiki"\nnav = [\n  {"What\'s C#" = "a.md"}, "a.md#top",\n]\n# "a.md"\n'
    folder.write({"../zensical.toml": settings, "a.md": "![](x.png) [b](../b/)", "b.md": "", "c.md": ""})
    assert folder.findings("dead-link", "orphan") == ["dead-link a.md:1", "orphan c.md:1"]
    done = folder.run("mv", "a.md", "d.md")
    assert "zensical.toml keeps an old path on 1 line: 4." in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("files", "fact"),
    [
        (
            VAULT
            | {"a.md": "# HTTP\n[[#HTTP]] [x](#HTTP) [[b]]", "web.md": "---\naliases: ['#HTTP']\n---\n"},
            "b.md",
        ),
        ({"../mkdocs.yml": "docs_dir: wiki\nhooks: [links.py]", "a.md": "[[b]]"}, "b.md"),
        (
            {"../zensical.toml": "project.docs_dir = 'wiki'", "a.md": "[x](d/)", "d/index.md": ""},
            "d/index.md",
        ),
        (
            {
                "logseq/config.edn": "{:file/name-format :triple-lowbar}",
                "a.md": "[[So...]]",
                "So...___.md": "",
            },
            "So...___.md",
        ),
    ],
)
def test_a_link_that_its_tool_follows_is_not_loose(folder, files, fact):
    assert folder.write({"b.md": ""} | files).findings("loose-link", "dead-link", "dead-anchor") == []
    assert [each for each in folder.facts() if each.startswith("a.md wg:linksTo")] == [
        f"a.md wg:linksTo {fact}"
    ]


@pytest.mark.parametrize(
    ("files", "is_rewritten"),
    [
        (VAULT | {"a.md": "[[Hardware]]", "b.md": "# Hardware\nText."}, True),
        (VAULT | {"a.md": "[[Hardware]]", "b.md": "# Hardware\n# Software"}, False),
        (VAULT | {"a.md": "[[Hardware]]", "b.md": "# [[Hardware]]"}, False),
        (VAULT | {"a.md": "---\naliases: [Hardware]\n---\n[[Hardware]]"}, False),
        (VAULT | {"a.md": "[to come](/^TK)", "README.md": ""}, False),
        (
            {"root.md": "", "root.schema.yml": "", "a.md": "[[vim]]", "b.vim.md": "---\ntitle: Vim\n---\n"},
            False,
        ),
    ],
)
def test_fix_leaves_a_link_whose_target_is_a_guess(folder, files, is_rewritten):
    finding = Wiki(folder.write(files).wiki).check(select="loose-link")[0]
    folder.run("fix", "--write", "--select", "loose-link", exits=(0, 1))
    assert ((folder.wiki / "a.md").read_text() != files["a.md"]) == is_rewritten
    assert ("`wikigraph fix`" in finding.help) == is_rewritten


def test_a_kept_wiki_sees_a_title_become_a_section(folder):
    wiki = Wiki(folder.write(VAULT | {"a.md": "[[Hardware]]", "b.md": "# Hardware"}).wiki)
    assert "may mean" not in wiki.check(select="loose-link")[0].message
    folder.write({"b.md": "# Hardware\n# Software"})
    assert "may mean" in wiki.check(select="loose-link")[0].message


def test_a_file_of_the_theme_is_served_beside_the_pages(folder):
    settings = "docs_dir: wiki\ntheme: {custom_dir: wiki/theme}"
    folder.write({"../mkdocs.yml": settings, "a.md": "![](img/x.png)", "theme/img/x.png": ""})
    assert folder.findings("loose-link", "dead-link") == []


def test_an_embed_alone_under_a_table_is_no_row(folder):
    folder.write(VAULT | {"a.md": "| a |\n|---|\n| [[b|B]] |\n![[b|500]]\n", "b.md": ""})
    assert folder.findings("split-link") == ["split-link a.md:3"]


def test_of_several_endings_the_shortest_path_is_taken_and_the_tie_reported(folder):
    folder.write(VAULT | {"a.md": "[[Birds/Owl]]", "Old/01 Birds/Owl.md": "", "02 Birds/Owl.md": ""})
    assert "a.md wg:linksTo 02 Birds/Owl.md" in folder.facts()
    assert folder.findings("ambiguous-link") == ["ambiguous-link a.md:1"]
