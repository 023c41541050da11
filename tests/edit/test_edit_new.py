"""`new`."""

import re
import shutil

import frontmatter
import pytest
from conftest import TODAY

from wikigraph.base.errors import WikigraphError
from wikigraph.edit.new import new_page
from wikigraph.policy.project import Project

CONCEPT = "---\ntype: concept\n---\n"


def new(folder, kind, title, *settings):
    return new_page(Project(folder.wiki), kind, title, settings, TODAY).files[0]


def test_a_page_is_listed_and_logged_and_fails_validation_until_it_is_filled(folder):
    folder.write({"index.md": "# Index\n\n- [[Owl]]\n", "Owl.md": CONCEPT})
    done = folder.run("new", "analysis", "Do owls hunt?", "--set", "derived_from=owl", "--today", TODAY)
    file = folder.root / done.stdout.strip()
    assert file == folder.wiki / "Do owls hunt.md"
    assert "the sections Question, Context, Analysis, Conclusion, Open follow-ups" in done.stderr
    assert file.read_text().startswith(
        '---\ntype: analysis\ntitle: Do owls hunt?\ncreated: 2026-06-30\nderived_from: "[[Owl]]"\n---\n\n'
        "# Do owls hunt?\n\n## Question\n\n<!-- What was asked. -->\n"
    )
    assert (folder.wiki / "index.md").read_text() == "# Index\n\n- [[Owl]]\n- [[Do owls hunt]]\n"
    assert (
        (folder.wiki / "log.md").read_text().endswith("create | Do owls hunt?\n\n- Pages: [[Do owls hunt]]\n")
    )
    assert len(folder.findings("analysis-shape")) == 5
    file.write_text(re.sub("<!--.*-->", "Filled.", file.read_text()))
    folder.run("check", "--fail-on", "warning")


def test_project_shapes_and_required_keys_count(folder):
    shape = """ex:RecipeShape a sh:NodeShape ; sh:targetClass type:recipe ; sh:property
        [ sh:path field:serves ; sh:minCount 1 ], [ sh:path field:unit ; sh:hasValue "metric" ],
        [ sh:path wg:section ; sh:hasValue "method" ; sh:description "Heat --> stir" ] ."""
    folder.write({"index.md": "", "../.wiki/shapes/recipe.ttl": shape}).configure('required_keys = ["owner"]')
    assert new(folder, "recipe", "Soup").read_text() == (
        "---\ntype: recipe\ntitle: Soup\ncreated: 2026-06-30\nserves:\nunit: metric\nowner:\n---\n\n"
        "# Soup\n\n## Method\n\n<!-- Heat -> stir -->\n"
    )
    assert len(folder.findings("recipe-shape")) == 2


def test_values_stay_as_typed(folder):
    settings = "n=4 price=1.10 ok=true zip=010 country=No version=2 tags=a,b aliases=[x,y] up=[[A]] x=1 x=2"
    pairs = [tuple(each.split("=")) for each in settings.split()]
    file = new(folder.write({"A.md": ""}), "concept", "1984", *pairs, ("note", "a: b\n---\nc"))
    assert frontmatter.load(file).metadata == {
        **{
            "type": "concept",
            "title": "1984",
            "created": TODAY,
            "n": 4,
            "price": 1.1,
            "ok": True,
            "zip": "010",
        },
        **{"country": "No", "version": "2", "tags": ["a", "b"], "aliases": ["x", "y"], "up": "[[A]]"},
        **{"x": [1, 2], "note": "a: b\n---\nc"},
    }
    assert '1984.md field:price "1.10"^^decimal' in folder.facts()


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("../../x", "x"),
        ("..\\..\\x", "x"),
        ("/etc/x", "etc x"),
        ("a: b", "a b"),
        ("CON", "CON page"),
        ("nul.txt", "nul page.txt"),
        ("one\ntype: log\n---", "one type log"),
        (".hidden.", "hidden"),
        ("[a|b]] #c `d` <!-- %%", "a b c d !"),
        ("notes.md", "notes"),
        ('"it\'s" (so) & 100%', "it's (so) & 100"),
        ("梟" * 200, "梟" * 50),
        ("null", "null"),
    ],
)
def test_any_title_gives_a_safe_name_and_valid_frontmatter(folder, title, name):
    file = new(folder.write({"index.md": "# Index\n"}), "concept", title)
    assert file == folder.wiki / "concepts" / f"{name}.md"
    assert frontmatter.load(file)["title"] == " ".join(title.split())
    assert [each.split()[0] for each in folder.findings()] == ["index-only"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("concept", "..."), "gives no file name"),
        (("concept", ""), "gives no file name"),
        (("concept", "a\x1b[2J"), "not printable"),
        (("concept", "caf\udce9"), "not printable"),
        (("concept", "barn-owl"), "birds/Barn Owl.md already has that name"),
        (("concpet", "A"), "Did you mean 'concept'"),
        (("log", "A"), "no type of content page"),
        (("reference", "README"), "a name for an index"),
        (("concept", "A", ("Type", "log")), "cannot be set"),
        (("concept", "A", ("a: b", "c")), "cannot be a key"),
        (("entity", "A"), "would leave entities/A.md out"),
    ],
)
def test_refusals_write_nothing(folder, arguments, cause):
    folder.write({"birds/Barn Owl.md": CONCEPT}).configure('exclude = ["entities/"]')
    with pytest.raises(WikigraphError, match=cause):
        new(folder, *arguments)
    assert [file.name for file in folder.wiki.rglob("*")] == ["birds", "Barn Owl.md"]


@pytest.mark.parametrize(
    ("peer", "before", "after"),
    [
        (
            "ideas/tawny-owl.md",
            "# I\n\n## Birds\n\n* [Tawny](ideas/tawny-owl.md) — brown\n  and loud\n\n## Other\n",
            "  and loud\n* [Barn Owl](ideas/barn-owl.md) — Pale.\n\n## Other\n",
        ),
        ("Tawny-Owl.md", "- [Tawny](Tawny-Owl)", "- [Tawny](Tawny-Owl)\n- [Barn Owl](Barn-Owl): Pale."),
        ("Owl.md", "- [[Owl]]\n<!-- list:end -->\n", "<!-- list:end -->\n- [[Barn Owl]]: Pale.\n"),
        ("Tawny Owl.md", "1. [T](Tawny%20Owl.md)\n", "\n1. [Barn Owl](Barn%20Owl.md): Pale.\n"),
        (
            "a/Tawny Owl.md",
            "| N | Page | About |\n|---|---|---|\n| 1 | [[Tawny Owl\\|T]] | Brown |\n\nEnd\n",
            "| Brown |\n|  | [[Barn Owl]] | Pale. |\n\nEnd\n",
        ),
        (
            "a/Owl.md",
            "# I\n\n## Concepts\n\n---\n\n## More\n",
            "Concepts\n\n- [[Barn Owl]]: Pale.\n\n---\n\n## More\n",
        ),
    ],
)
def test_folder_names_links_and_index_follow_the_wiki(folder, peer, before, after):
    file = new(folder.write({peer: CONCEPT, "index.md": before}), "concept", "Barn Owl", ("summary", "Pale."))
    assert file.parent == (folder.wiki / peer).parent
    assert (folder.wiki / "index.md").read_text().endswith(after)


def test_an_index_that_would_swallow_the_link_stops_everything(folder):
    with pytest.raises(WikigraphError, match="never closed"):
        new(folder.write({"index.md": "```\n"}), "concept", "Owl")
    assert [file.name for file in folder.wiki.iterdir()] == ["index.md"]


def test_a_real_wiki_gains_no_warning(folder, sample_wiki):
    shutil.copytree(sample_wiki, folder.wiki, dirs_exist_ok=True, copy_function=shutil.copyfile)
    rules = ("dead-link", "stale-index-entry", "ambiguous-link", "bad-frontmatter", "not-in-index", "orphan")
    before = len(folder.findings(*rules))
    new(folder, "concept", "Barn Owl")
    is_unlisted = not folder.compile().catalogs
    assert len(folder.findings(*rules)) == before + is_unlisted


def test_a_new_page_never_takes_over_an_alias(folder):
    folder.write({"Owl.md": "---\naliases: [Hoot]\n---\n"})
    assert "Owl.md has that title or alias" in folder.run("new", "concept", "Hoot", exits=(2,)).stderr
