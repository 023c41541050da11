import os
from unicodedata import normalize

import pytest

from wikigraph import Wiki, WikigraphError
from wikigraph.policy.locate import default_wiki, project_root
from wikigraph.policy.project import Project


def pages(folder):
    return list(folder.compile().site.listing.pages)


def test_which_files_are_pages(folder):
    skipped = [
        ".git/a.md",
        "x/.hidden/a.md",
        "x/node_modules/a.md",
        "RAW/a.md",
        "_templates/a.md",
        "a.txt",
        "._a.md",
    ]
    folder.write(dict.fromkeys(["A.MD", "b.markdown", "x/raw/c.md", *skipped], ""))
    assert pages(folder) == ["A.MD", "b.markdown", "x/raw/c.md"]


def test_excludes_add_to_the_defaults_and_take_them_back(folder):
    folder.write(dict.fromkeys(["a.md", "a.draft.md", "Old/a.md", "raw/a.md", "templates/a.md"], ""))
    folder.configure('exclude = ["old/", "*.draft.md", "!/raw/"]')
    assert pages(folder) == ["a.md", "raw/a.md"]


def test_links_are_followed_only_inside_the_wiki(folder):
    folder.write({"a.md": "", "x/b.md": "", "../outside/c.md": ""})
    links = {"same.md": "a.md", "out.md": "../outside/c.md", "out": "../outside", "x/up": "..", "y": "x"}
    for name, target in links.items():
        (folder.wiki / name).symlink_to(target)
    assert pages(folder) == ["a.md", "same.md", "x/b.md", "y/b.md"]


def test_distinct_files_have_distinct_iris(folder):
    names = [
        "a.md",
        "a.MD",
        "a.markdown",
        "a.markdown.md",
        "a b.md",
        "a%20b.md",
        "é.md",
        normalize("NFD", "é.md"),
    ]
    folder.write(dict.fromkeys([*names, os.fsdecode(b"\xe8.md"), "è.md", "..md", "...md"], ""))
    iris = folder.configure('name = "w"').compile().site.iris
    assert len(set(iris.values())) == 12
    assert (iris["a.md"], iris["a b.md"], iris["é.md"]) == (
        "<urn:wiki:w/a>",
        "<urn:wiki:w/a%20b>",
        "<urn:wiki:w/é>",
    )


def test_a_folder_with_no_pages_is_an_error(folder):
    with pytest.raises(WikigraphError, match=r"no markdown pages.*raw/"):
        Wiki(folder.write({"raw/a.md": ""}).wiki).check()


def make(root, *folders):
    for name in folders:
        (root / name).mkdir(parents=True)


@pytest.mark.parametrize(
    ("folders", "expected"),
    [
        (["wiki/a.wiki"], "wiki/a.wiki"),
        (["wiki/a.wiki", "wiki/b.wiki"], "wiki"),
        (["wiki/.wiki"], "wiki"),
        ([], "."),
    ],
)
def test_the_default_wiki(tmp_path, folders, expected):
    make(tmp_path, *folders)
    assert default_wiki(tmp_path) == tmp_path / expected


def test_the_nearest_config_names_the_wiki(folder):
    folder.configure('wiki = ".notes"').write({"../.notes/a.md": "", "../src/x.py": ""})
    assert "1 page," in folder.run("build", "-o", "-", cwd=folder.root / "src").stderr


@pytest.mark.parametrize(
    ("folders", "wiki", "root"),
    [
        (["p/.wiki", "p/q/.git"], "p/q/notes", "p"),
        (["p/.git"], "p/docs/notes", "p"),
        (["p/.git", "p/wiki/a.wiki/.git"], "p/wiki/a.wiki", "p"),
        (["p/a.wiki/.git"], "p/a.wiki", "p/a.wiki"),
        ([], "p/wiki", "p"),
        ([], "p/notes", "p/notes"),
    ],
)
def test_the_project_root(tmp_path, folders, wiki, root):
    make(tmp_path, *folders)
    assert project_root(tmp_path / wiki) == tmp_path / root


def test_the_base_comes_from_the_name_else_the_remote_else_the_folder(folder):
    assert Project(folder.wiki).base == "urn:wiki:project/"
    folder.commit({"a.md": ""}).git("remote", "add", "origin", "git@example.org:team/field-notes.git")
    assert Project(folder.wiki).base == "urn:wiki:field-notes/"
    assert Project(folder.configure('name = "My wiki"').wiki).base == "urn:wiki:My%20wiki/"
    assert Project(folder.configure('base = "https://example.org/w"').wiki).base == "https://example.org/w/"
