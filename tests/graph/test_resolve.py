from unicodedata import normalize

import pytest


def mentioned(folder, page, text, *others, **files):
    facts = folder.write(dict.fromkeys(others, "") | files | {page: text}).facts()
    return sorted(
        fact.removeprefix(f"{page} wg:mentions ") for fact in facts if fact.startswith(f"{page} wg:mentions")
    )


@pytest.mark.parametrize(
    ("link", "others", "expected"),
    [
        ("[[x]]", ["a/x.md", "x.md"], "a/x.md"),
        ("[[x]]", ["a/b/x.md", "x.md"], "x.md"),
        ("[[/x]]", ["a/x.md", "x.md"], "x.md"),
        ("[t](../x.md#part)", ["a/x.md", "x.md"], "x.md"),
        ("[t](../../wiki/x.md)", ["x.md"], "x.md"),
        ("[[wiki/b/x]]", ["b/x.md"], "b/x.md"),
        ("[t](..\\\\b\\\\x.md)", ["b/x.md"], "b/x.md"),
        ("[t](../b/)", ["b/README.md", "b/index.md"], "b/index.md"),
        ("[t](/)", ["Home.md"], "Home.md"),
        ("[[c/x]]", ["b/c/x.md", "a/x.md"], "b/c/x.md"),
        ("[[c/x]]", ["a/x.md"], "missing:c/x"),
        ("[[Red Fox]]", ["a/red-fox.md", "b/Red Fox.md"], "b/Red Fox.md"),
        ("[[RED_FOX]]", ["b/red fox.MD"], "b/red fox.MD"),
        ("[[x]]", ["a/b/x.md", "c/x.md"], "a/b/x.md"),
        ("[[C# notes]]", ["C.md", "C# notes.md"], "C# notes.md"),
        ("[[C# notes#Part]]", ["C.md", "C# notes.md"], "C# notes.md"),
        ("[[x.markdown]]", ["x.md", "x.markdown"], "x.markdown"),
        (normalize("NFD", "[[Café]]"), ["Café.md"], "Café.md"),
        ("[[Café]]", [normalize("NFD", "Café.md")], "Café.md"),
        ("![[p.png]]", ["img/p.png"], "file:wiki/img/p.png"),
        ("![i](../img/P.png?raw=true)", ["img/p.png"], "file:wiki/img/p.png"),
        ("[t](src/main.py)", ["../src/main.py"], "file:src/main.py"),
        ("[t](../../src)", ["../src/main.py"], "file:src"),
        ("[[paper.pdf]]", ["../.raw/2026/paper.pdf"], "file:.raw/2026/paper.pdf"),
        ("[[Book]]", ["Templates/Book.md"], "file:wiki/Templates/Book.md"),
        ("[[Map]]", ["Map.canvas"], "file:wiki/Map.canvas"),
        ("[[main.py]]", ["../src/main.py"], "missing:main.py"),
        ("[t](../../../project/wiki)", [], "missing:%2E%2E/%2E%2E/project/wiki"),
        ("[[Gone#Part]]", [], "missing:gone"),
    ],
)
def test_steps(folder, link, others, expected):
    assert mentioned(folder, "a/p.md", link, *others) == [expected]


def test_a_file_name_beats_an_alias_and_an_alias_is_loose(folder):
    files = {"owl.md": "---\naliases: [Hoot, Bird]\n---\n", "bird.md": "# Sky Things\n"}
    assert mentioned(folder, "p.md", "[[Bird]]\n[[hoot]]\n[[Sky Things]]", **files) == ["bird.md", "owl.md"]
    assert folder.findings("loose-link") == ["loose-link p.md:2", "loose-link p.md:3"]


def test_a_link_within_the_page_is_no_mention(folder):
    assert mentioned(folder, "p.md", "[[#Part]] [t](#part) [[^block]]") == []


def test_missing_names_that_fold_alike_are_one_with_the_first_spelling(folder):
    facts = folder.write({"b.md": "[[red_fox]]", "a.md": "[t](Red%20Fox.md)"}).facts()
    assert {fact for fact in facts if fact.startswith("missing:")} == {
        "missing:red-fox a wg:MissingPage",
        'missing:red-fox rdfs:label "Red Fox"',
    }


def test_a_github_wiki_puts_the_text_first(folder):
    folder.wiki = folder.wiki / "tool.wiki"
    found = mentioned(folder, "p.md", "[[the guide|Guide]] [[Guide|gone]]", "Guide.md")
    assert found == ["Guide.md", "missing:gone"]


def test_the_project_roots_index_and_log_serve_a_wiki_without_them(folder):
    folder.write({"a.md": "[[index]]", "log.md": "", "../index.md": "[a](wiki/a.md)", "../log.md": ""})
    facts = folder.facts()
    assert {"../index.md a wg:Index", "../index.md wg:mentions a.md", "a.md wg:mentions ../index.md"} <= facts
    assert "../log.md a wg:Page" not in facts


@pytest.mark.parametrize(("kind", "serves"), [("concept", True), ("reference", False)])
def test_only_a_real_log_keeps_the_project_roots_out(folder, kind, serves):
    facts = folder.write({"Log_rotation.md": f"---\ntype: {kind}\n---\n", "../log.md": ""}).facts()
    assert ("../log.md a wg:Log" in facts) == serves


def test_githubs_own_relative_links_are_not_dead(folder):
    folder.wiki = folder.wiki / "tool.wiki"
    text = "[i](../issues/3) [p](/team/tool/wiki/Guide) [x](../wiki/Gone)"
    assert mentioned(folder, "p.md", text, "Guide.md") == ["Guide.md", "missing:gone"]
