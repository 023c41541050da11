"""Links that a wiki's own tool follows though they look wrong, and those whose target is only a guess."""

import sys

import pytest

from wikigraph import Wiki

VAULT = {".obsidian/app.json": "{}"}


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("[[Birds/Owl#Call]]", "01 Birds/Owl.md"),
        ("[x](birds/owl.md)", "01 Birds/Owl.md"),
        ("![[pics/x.png]]", "file:wiki/_pics/x.png"),
        ("![[_pics/x.png]](media/x.png)", "file:wiki/_pics/x.png"),
        ("[[Notes/paper]]", "file:wiki/raw/_Notes/paper.md"),
        ("![](../pics/x.png)", "file:wiki/_pics/x.png"),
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
        (VAULT | {"a.md": "[[Old Hardware]]", "b.md": "# Old [[Hardware]]"}, False),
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


@pytest.mark.parametrize(("link", "count"), [('<img src="./x.png">', 0), ("![](./x.png)", 1)])
def test_html_in_mkdocs_starts_from_the_pages_own_address(folder, link, count):
    folder.write({"../mkdocs.yml": "docs_dir: wiki", "d/owl.md": link, "d/owl/x.png": ""})
    assert len(folder.findings("dead-link", "loose-link")) == count


@pytest.mark.skipif(sys.platform == "win32", reason="No name has a backslash there.")
def test_a_backslash_may_be_part_of_a_files_name(folder):
    folder.write({"d/a.md": "![](<./p/4\\4 x.png>) ![](p\\y.png)", "d/p/4\\4 x.png": "", "d/p/y.png": ""})
    assert folder.findings("dead-link") == []


SITE = {"../mkdocs.yml": "docs_dir: wiki\n"}


def test_a_picture_in_html_lies_below_its_page_in_mkdocs_and_moves_so(folder):
    folder.write(SITE | {"owl.md": '<img src="x.png">', "owl/x.png": "", "x.png": ""})
    folder.run("mv", "wiki/owl/x.png", "wiki/owl/y.png", "--write")
    assert (folder.wiki / "owl.md").read_text() == '<img src="y.png">'
    folder.write({"../mkdocs.yml": "docs_dir: wiki\nuse_directory_urls: false\n"})
    assert folder.findings("loose-link") == ["loose-link owl.md:1"]


def test_fix_writes_no_page_file_into_a_sites_html(folder):
    text = '<a href="call/">a</a>\n<a href="call.md">b</a>\n'
    folder.write(SITE | {"owl.md": text, "owl/call.md": ""})
    assert folder.findings("loose-link") == ["loose-link owl.md:2"]
    folder.run("fix", "--write")
    assert (folder.wiki / "owl.md").read_text() == text


def test_mkdocs_builds_no_hidden_file(folder):
    folder.write(SITE | {"a.md": "[x](gone.md)", ".a.swp.md": b"\0"})
    assert folder.findings("dead-link", "unreadable-page") == ["dead-link a.md:1"]


def test_html_and_markdown_may_mean_two_files_by_one_name(folder):
    folder.write(SITE | {"owl.md": '![](x.png)\n\n<img src="x.png">', "owl/x.png": "", "x.png": ""})
    assert {f"owl.md wg:mentions file:wiki/{each}x.png" for each in ("", "owl/")} <= folder.facts()
    folder.run("mv", "wiki/x.png", "wiki/y.png", "--write")
    assert (folder.wiki / "owl.md").read_text() == '![](y.png)\n\n<img src="x.png">'


def test_starlights_links_start_at_the_pages_address(folder):
    pages = {"src/content/docs/birds/owl.md": "[x](../../tern/) [y](gone.md)", "src/content/docs/tern.md": ""}
    findings = folder.write(pages | {"astro.config.mjs": ""}).json("check", "--select", "dead-link")[
        "findings"
    ]
    assert [each["message"] for each in findings] == ["The link to 'gone.md' leads nowhere."]
