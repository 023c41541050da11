"""What `fix` leaves alone, since the wiki's owner would not accept the diff."""

import pytest
from conftest import TODAY
from first_runs import MKDOCS, VAULT

from wikigraph.edit.fix import plan_fixes

SITE = {"../mkdocs.yml": "docs_dir: wiki\nsite_url: https://example.org/notes/"}


def fixed(folder, name="a.md", **options):
    return plan_fixes(folder.compile().site, today=TODAY, **options).draft.text(name)


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("[x](/notes/owl/)", SITE | {"owl.md": ""}),
        ("[x](/elsewhere/owl/)", MKDOCS | {"owl.md": ""}),
        ('<img src="../old/owl.jpg">', MKDOCS | {"pictures/owl.jpg": ""}),
        ("[x](@/guide/owl.md)", {"birds/owl.md": ""}),
        ("[x](../calculus/5.md)", {"notes/5.md": ""}),
        ("![x](../old/image-1.png)", {"pictures/image-1.png": ""}),
        ("[[Dip]]", {"inversion.md": "---\naliases: [DIP]\n---\n"}),
        ("The end[[.]]", VAULT | {"notes/index.md": ""}),
        ("The end[[.]]", VAULT | {"notes/notes.md": ""}),
        ('[[series]]\nname = "x"\n', {"list.md": "# series"}),
        ('---\ntitle: "{{ replace .Name "-" " " }}"\n---\n', {}),
    ],
)
def test_it_guesses_at_nothing_that_may_be_right(folder, text, files):
    assert fixed(folder.write(files | {"notes/a.md": text}), "notes/a.md") == text


def test_a_link_from_the_sites_root_may_have_the_path_of_site_url(folder):
    folder.write(SITE | {"a.md": "[x](/notes/owl/) [y](/owl/)\n[z](/notes/gone/)", "owl.md": ""})
    assert folder.findings("dead-link") == ["dead-link a.md:2"]
    folder.run("mv", "owl.md", "strix.md", "--write")
    assert (folder.wiki / "a.md").read_text().startswith("[x](/notes/strix/) [y](/strix/)")


def test_a_page_in_the_trash_is_deleted(folder):
    folder.commit(VAULT | {"a.md": "[[owl]]", "owl.md": "Text.", ".trash/x.md": ""})
    folder.git("mv", "wiki/owl.md", "wiki/.trash/owl.md")
    assert fixed(folder) == fixed(folder.commit()) == "[[owl]]"


@pytest.mark.parametrize("place", ["/home/me/project/wiki/plans/", "C:/Users/me/plans/"])
def test_a_path_on_a_machine_becomes_one_from_the_page(folder, place):
    folder.write({"notes/a.md": f"[x]({place}big%20plan.md#aim)", "plans/big plan.md": "# Aim"})
    assert fixed(folder, "notes/a.md") == "[x](../plans/big%20plan.md#aim)"


@pytest.mark.parametrize(
    ("marker", "text", "mended"),
    [
        (MKDOCS, "![[../old/owl.png]]", "![[../old/owl.png]]"),
        (MKDOCS, "![[/pictures/owl.png]]", "![/pictures/owl.png](pictures/owl.png)"),
        ({"dendron.yml": ""}, "[[wiki/tern]]", "[[wiki/tern|tern]]"),
    ],
)
def test_it_writes_no_link_that_the_tool_cannot_follow(folder, marker, text, mended):
    assert fixed(folder.write(marker | {"a.md": text, "pictures/owl.png": "", "tern.md": ""})) == mended


def test_a_wiki_that_links_loosely_throughout_is_rewritten_only_if_asked(folder):
    folder.write({"a.md": "[[Hoot]]\n" * 41, "owl.md": "---\naliases: Hoot\n---\n"})
    assert "41 of 41 links are loose" in folder.run("fix").stderr
    assert fixed(folder) == "[[Hoot]]\n" * 41
    assert fixed(folder, select=["loose-link"]) == "[[owl|Hoot]]\n" * 41
    assert fixed(folder.write({"b.md": "[[owl]]\n" * 41})) == "[[owl|Hoot]]\n" * 41


def test_an_index_that_a_generator_fills_takes_no_page(folder):
    index = "- [[owl]]\n{% for page in site.pages %}{{ page.title }}{% endfor %}\n"
    assert fixed(folder.write({"index.md": index, "owl.md": "", "tern.md": ""}), "index.md") == index


@pytest.mark.parametrize(("listed", "is_added"), [("kb/owl", False), ("birds/owl", True)])
def test_a_nested_index_takes_an_outside_page_only_if_it_lists_such(folder, listed, is_added):
    folder.write({"kb/index.md": "- [[owl]]\n", f"{listed}.md": "", "birds/tern.md": ""})
    assert ("tern" in fixed(folder, "kb/index.md")) == is_added
