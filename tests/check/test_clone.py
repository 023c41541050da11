"""What passes on the owner's disk passes in a fresh clone, which is all that CI has."""

import tomllib

import pytest
from conftest import Folder

VAULT = {
    ".obsidian/templates.json": '{"folder": "forms"}',
    ".gitignore": ".obsidian\nprivate/\n",
    "a.md": "[[secret]] [[b]] [[2026-01-01]]",
    "b.md": "[[a]]",
    "c.md": "",
    "private/secret.md": "[[c]]",
    "forms/form.md": "[[Project]]",
}


def clone_of(folder):
    clone = Folder(folder.root.with_name("clone"))
    clone.git("init", "-q")
    clone.git("pull", "-q", folder.commit().root)
    return clone


def test_init_ci_is_green_in_a_clone_that_lacks_the_settings_and_private_pages(folder):
    done = folder.commit(VAULT).run("init", "--ci")
    assert "A clone lacks what git ignores" in done.stderr
    assert tomllib.loads((folder.root / ".wiki/config.toml").read_text())["flavor"] == "obsidian"
    clone = clone_of(folder)
    assert clone.findings() == []
    assert clone.write({"b.md": "[[a]] [[2026-01-02]] [[gone]]"}).findings() == ["dead-link b.md:1"]


def test_a_new_baseline_keeps_a_clone_green(folder):
    folder.commit(VAULT).run("init", "--ci")
    folder.write({"private/plan.md": "", "b.md": "[[a]] [[plan]]"})
    folder.run("lint", "--select", "dead-link", "--write-baseline", ".wiki/baseline.json")
    assert clone_of(folder).findings() == []


def test_a_clone_has_its_submodules_empty(folder):
    inner = Folder(folder.root.with_name("inner")).commit({"owl.md": "[[b]]"})
    folder.commit({"a.md": "[[owl]] [[a2]]", "a2.md": "[[a]]", "b.md": ""})
    folder.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.root, "wiki/birds")
    folder.run("init", "--ci")
    assert clone_of(folder).findings() == []


@pytest.mark.parametrize("ignored", ["*.tmp", "/wiki/"])
def test_nothing_more_is_accepted_if_the_pages_go_together(folder, ignored):
    folder.commit({"../.gitignore": ignored, "a.md": "[[b]]", "b.md": "[[a]]", "../x.tmp": ""})
    assert "A clone lacks" not in folder.run("init", "--ci").stderr
    assert "flavor" not in tomllib.loads((folder.root / ".wiki/config.toml").read_text())


def test_a_clone_that_cannot_be_checked_is_named_and_the_baseline_written(folder):
    folder.configure('index = "list.md"').commit({".gitignore": "list.md", "list.md": "", "a.md": "[[gone]]"})
    assert "'index' names list.md" in folder.run("init", "--ci").stderr
    assert folder.findings() == []


@pytest.mark.parametrize(("ignored", "name"), [(".*/", "config.toml"), ("*.json", "baseline.json")])
def test_init_ci_names_an_ignored_file_that_ci_needs(folder, ignored, name):
    done = folder.commit({"../.gitignore": ignored, "a.md": ""}).run("init", "--ci")
    assert f"git ignores .wiki/{name}" in done.stdout + done.stderr
