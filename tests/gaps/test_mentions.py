import unicodedata

import pytest

from wikigraph.agent.mcp_tools import Tools
from wikigraph.base.errors import WikigraphError
from wikigraph.gaps.linking import link_mentions
from wikigraph.gaps.mentions import find_mentions
from wikigraph.gaps.missing import missing_names

ENTITY = "---\ntype: entity\n---\n"


def linked(folder, text, files=None):
    """The text of a page after its mentions are linked."""
    compilation = folder.write({"a.md": text} | (files or {"Barn Owl.md": ENTITY})).compile()
    link_mentions(compilation.site, find_mentions(compilation)).draft.save()
    data = (folder.wiki / "a.md").read_bytes()
    return data if isinstance(text, bytes) else data.decode()


@pytest.mark.parametrize(
    "text",
    [
        "`Barn Owl`",
        "```\nBarn Owl\n```",
        "    Barn Owl",
        "# The Barn Owl",
        "Barn Owl\n===",
        "- ## Barn Owl",
        "---\nnote: Barn Owl\n---\n",
        "[the Barn Owl](https://example.org) [[Fox|a Barn Owl]] [a Barn Owl][r]\n\n[r]: x 'Barn Owl'",
        "<!-- Barn Owl --> %% Barn Owl %% $Barn Owl$",
        '<img alt="Barn Owl"> <a href="x">Barn Owl</a>',
        "<div>\nthe Barn Owl\n</div>",
        "https://example.org/barn-owl #barn-owl birds/barn-owl barn_owl.png",
        "> [!note] Barn Owl",
        "kind:: Barn Owl",
        "{{query Barn Owl}}",
        "Barn Owlet, Barn\n\nOwl",
        "A Barn Owl, the [[Barn Owl]].",
    ],
)
def test_what_is_no_mention(folder, text):
    assert find_mentions(folder.write({"a.md": text, "Barn Owl.md": ENTITY}).compile()) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("é: a Barn Owl. A Barn Owl.", "é: a [[Barn Owl]]. A Barn Owl."),
        ("İİ **barn-owl**'s", "İİ **[[Barn Owl|barn-owl]]**'s"),
        ("a Barn\nOwl and a Barn Owl", "a Barn\nOwl and a [[Barn Owl]]"),
        ("| a barn-owl |\n|---|\n", "| a [[Barn Owl\\|barn-owl]] |\n|---|\n"),
        ("| x |\n|---|\n| a barn-owl |\n", "| x |\n|---|\n| a [[Barn Owl\\|barn-owl]] |\n"),
        ("[me](a.md), a Barn\nOwl", "[me](a.md), a [Barn\nOwl](Barn%20Owl.md)"),
        ("Look!Barn Owl", "Look!Barn Owl"),
        ("the Barn Owl Trust", "the Barn Owl Trust"),
    ],
)
def test_the_first_is_linked_and_shows_the_same_words(folder, before, after):
    assert linked(folder, before) == after
    assert linked(folder, after) == after


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encoding_and_line_ends_stay(folder, encoding):
    text = "---\r\nx: é\r\n---\r\nCafé.\r\nA {}.\r\n"
    assert linked(folder, text.format("Barn Owl").encode(encoding)) == text.format("[[Barn Owl]]").encode(
        encoding
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Москва", "Это не Москвач, а {}."),
        ("知识图谱", "我们用{}来检索。"),
        ("올빼미", "밤에 {}는 운다."),
        ("クラス", "クラスターと{}の話"),
        ("भारत", "भारतीय लोग {} में"),
        ("C++", "We use {} here."),
    ],
)
def test_any_script(folder, name, text):
    assert linked(folder, text.format(name), {f"{name}.md": ENTITY}) == text.format(f"[[{name}]]")


def test_an_alias_and_decomposed_letters(folder):
    written = unicodedata.normalize("NFD", "Café Noir")
    files = {"bar.md": "---\naliases: [Café Noir]\n---\n"}
    assert linked(folder, f"At {written}.", files) == f"At [[bar|{written}]]."


def test_ordinary_words_and_shared_names_are_found_and_left_alone(folder):
    text = "Testing helps, and so does testing with Mercury."
    assert linked(folder, text, {"Testing.md": "", "x/Mercury.md": "", "y/Mercury.md": ""}) == text
    found = folder.json("mentions")["mentions"]
    assert [(each["text"], each["doubt"]) for each in found] == [
        ("Testing", "ordinary"),
        ("Mercury", "ambiguous"),
    ]
    assert folder.run("mentions").stdout == (
        "wiki/a.md:1: 'Mercury' may mean wiki/x/Mercury.md or wiki/y/Mercury.md\n"
    )
    assert folder.run("mentions", "testing").stdout == "wiki/a.md:1: 'Testing' may mean wiki/Testing.md\n"


def test_the_longest_name_wins_and_logs_and_the_page_itself_are_left_out(folder):
    files = {"Barn Owl.md": "The Barn Owl.", "Owl.md": ENTITY, "log.md": "A Barn Owl."}
    compilation = folder.write(files | {"a.md": "\nA Barn Owl."}).compile()
    assert [(each.path, each.line, each.target) for each in find_mentions(compilation)] == [
        ("a.md", 2, "Barn Owl.md")
    ]


def test_a_github_wiki_has_the_label_first(folder):
    folder.configure('flavor = "github-wiki"')
    files = {"tyto.md": "# Barn Owl", "Home.md": "[[tyto]]"}
    assert linked(folder, "A Barn Owl.", files) == "A [[Barn Owl|tyto]]."


def test_dry_run_write_and_a_page_that_cannot_be_edited(folder):
    folder.write(
        {
            "a.md": "A Barn Owl.\n",
            "b.md": "At Café Noir.\n".encode("cp1252"),
            "Barn Owl.md": "",
            "Café Noir.md": "",
        }
    )
    assert "+A [[Barn Owl]]." in folder.run("mentions", "--write", "--dry-run").stdout
    assert (folder.wiki / "a.md").read_text() == "A Barn Owl.\n"
    done = folder.run("mentions", "--write")
    assert "Linked 1 mention in 1 file." in done.stderr and "b.md is not UTF-8" in done.stderr
    assert (folder.wiki / "a.md").read_text() == "A [[Barn Owl]].\n"
    assert "No page is named" in folder.run("mentions", "Fox", exits=(2,)).stderr
    assert "takes no PAGE" in folder.run("mentions", "--missing", "--write", exits=(2,)).stderr


def test_missing_names(folder):
    text = (
        "Usually we run Zephyr Cloud on gVisor, as in {n}.\n"
        "The Barn Owls fly in March, by an API for `Coded`.\n"
        "Often it is Rust-based, see Notes.md or [[red fox]], {n} of データベース.\n"
        "**Status**: a Model, a model, a model, Skipped."
    )
    folder.write(
        {f"{n}.md": text.format(n=n) for n in range(3)}
        | {"Barn Owl.md": "By Zephyr Cloud, " * 9 + "and Twice."}
    )
    folder.configure('ignore_links = ["Skipped"]').write({"b.md": "Only Twice. It is often based on rust."})
    found = missing_names(folder.compile())
    assert (found[0].name, len(found[0].pages)) == ("Zephyr Cloud", 4)
    assert {each.name for each in found[1:]} == {"gVisor", "red fox", "データベース"}
    assert folder.run("mentions", "--missing").stdout.startswith(
        "Zephyr Cloud: 4 pages, most in wiki/Barn Owl.md:1\n"
    )
    assert folder.json("mentions", "--missing")["missing"][0]["pages"][1] == {"path": "0.md", "line": 1}


def ranked(folder, text, files=None):
    pages = {f"{n}.md": text.format(n=n) for n in range(3)}
    return [each.name for each in missing_names(folder.write(pages | (files or {})).compile())]


def test_labels_and_what_all_readers_know_are_no_missing_names(folder):
    text = (
        "**Recent Activity**\n\nWe use Python, list PLx9Kq2Rwv4KGXiVEmSBzgl and a DB on Zephyr {n}."
        + " Some recent activity." * 2
    )
    assert ranked(folder, text) == ["Zephyr"]


def test_the_wikis_own_name_is_not_missing(folder):
    assert ranked(folder, "With Acme on Zephyr.", {"index.md": "# Acme wiki"}) == ["Zephyr"]


@pytest.mark.parametrize(
    ("name", "path", "page", "link"),
    [
        ("Darwin", "cd", "---\ntype: entity\ntitle: Charles Darwin\n---\n", ""),
        ("Darwin", "darwin-foundation", "", "[[darwin-foundation]]"),
        ("BOE", "Bank of England", "", "[[Bank of England]]"),
    ],
)
def test_the_short_form_of_a_pages_name_ranks_low(folder, name, path, page, link):
    text = f"So {{n}} says {name} too.\n" * 12 + "We run Zephyr here. "
    assert ranked(folder, text) == [name, "Zephyr"]
    assert ranked(folder, text + link, {f"{path}.md": page}) == ["Zephyr", name]


def test_one_form_of_a_name_stands_for_the_others(folder):
    text = "By Acme {n}.\nBy Acme Medical {n}.\n" * 2 + "Or by Acme, on Zephyr."
    assert ranked(folder, text) == ["Acme", "Zephyr", "Acme Medical"]


def test_the_mcp_tool_only_reads(folder):
    folder.write({f"{n}.md": "A Barn Owl on Zephyr." for n in range(3)} | {"Barn Owl.md": ""})
    tools = Tools(folder.wiki)
    assert "wiki/0.md:1: 'Barn Owl' names wiki/Barn Owl.md" in tools.mentions("barn owl")
    assert "Zephyr: 3 pages" in tools.mentions(missing=True)
    with pytest.raises(WikigraphError, match="takes no"):
        tools.mentions("0", missing=True)
    assert "[[" not in (folder.wiki / "0.md").read_text()


@pytest.mark.parametrize(
    ("page", "doubt"),
    [
        ("# Python support", "ordinary"),
        ("---\ntype: entity\ntitle: Supported versions\n---\n", "ordinary"),
        ("---\naliases: [Python]\n---\n# Python support", ""),
        ("# 🐍 Python", ""),
        ("No title.", ""),
    ],
)
def test_a_file_name_is_doubtful_beside_another_title(folder, page, doubt):
    found = find_mentions(folder.write({"a.md": "We use Python here.", "python.md": page}).compile())
    assert [(each.written, each.doubt) for each in found] == [("Python", doubt)]


def test_a_first_section_does_not_name_its_page(folder):
    folder.write({"a.md": "In the Overview tab of Zephyr.", "Zephyr.md": "# Overview\n\n# Details"})
    assert [(each.written, each.doubt) for each in find_mentions(folder.compile())] == [("Zephyr", "")]


def test_a_lists_number_is_no_part_of_a_name(folder):
    files = {"1. Barn Owl.md": ENTITY}
    assert linked(folder, "1. Barn Owl\n2. See 1. Barn Owl", files) == "1. Barn Owl\n2. See [[1. Barn Owl]]"
