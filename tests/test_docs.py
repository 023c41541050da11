import re
import runpy
import shlex
import shutil

import click
import pytest
import yaml
from conftest import EXAMPLE, REPOSITORY, TODAY

from wikigraph import Wiki
from wikigraph.cli.main import COMMANDS, wikigraph
from wikigraph.policy.config import Config

DOCS = {file.name: file.read_text(encoding="utf-8") for file in (REPOSITORY / "docs").glob("*.md")}
MANUAL = "\n".join(DOCS.values())
README = (REPOSITORY / "README.md").read_text(encoding="utf-8")
GENERATED = runpy.run_path(str(REPOSITORY / "scripts/generate.py"))["GENERATED"]


def blocks(text, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", text)


@pytest.mark.parametrize("name", GENERATED)
def test_generated_files_are_current(name):
    assert (REPOSITORY / name).read_text(encoding="utf-8") == GENERATED[name](), "Run `make generate`."


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    command = wikigraph.get_command(click.Context(wikigraph), name)
    assert f"wikigraph {name}" in MANUAL
    assert [
        flag for each in command.params for flag in each.opts if flag[0] == "-" and flag not in MANUAL
    ] == []


def test_every_setting_is_documented():
    assert [name for name in Config.__struct_fields__ if name not in DOCS["configuration.md"]] == []


def test_the_manual_has_no_dead_link_and_the_readme_lists_it():
    assert (
        Wiki(REPOSITORY / "docs").check(select=["dead-link", "dead-anchor", "stale-index-entry", "orphan"])
        == []
    )
    assert [name for name in DOCS if f"(docs/{name})" not in README] == ["index.md"]


def test_the_configuration_examples_work_together(folder):
    page = DOCS["configuration.md"]
    folder.configure("\n".join(blocks(page, "toml")))
    for block in blocks(page, "turtle") + blocks(page, "sparql"):
        folder.write({"../" + block.split("\n")[0].removeprefix("# "): block.encode()})
    folder.write({"Home.md": "[[a]]", "a.md": "---\ntype: trial\nstatus: running\ndue: 1 May 2026\n---\n"})
    found = Wiki(folder.wiki).check(ignore="index-only", today=TODAY)
    assert [(each.rule, each.line, each.message) for each in found] == [
        ("trial-shape", 1, "This page has no filled section 'Method'."),
        ("overdue-trial", 4, "This trial was due on 2026-05-01, and is still running."),
    ]


def test_the_readmes_commands_run_on_the_example(folder, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLE.parent, tmp_path / "examples")
    lines = [
        line for block in blocks(README, "sh") for line in block.split("\n") if line.startswith("wikigraph")
    ]
    assert len(lines) > 5
    for line in lines:
        if "serve" not in line:
            folder.run(*shlex.split(line, comments=True)[1:], cwd=tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    exec(blocks(README, "python")[0])


def test_the_readmes_finding_is_what_check_prints(folder):
    folder.write({"Shade.md": '---\ntype: concept\nextends: "[[Tree Canpoy]]"\n---\n', "Tree Canopy.md": ""})
    assert blocks(README, "text")[0] in folder.run("check", exits=(1,)).stdout


def test_the_pre_commit_hook_fails_on_a_bad_page(folder):
    (hook,) = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    assert re.search(hook["files"], "wiki/a.MD") and not re.search(hook["files"], "src/a.py")
    done = folder.write({"a.md": "up:: [[Gone]]"}).run(*hook["entry"].split()[1:], exits=(1,))
    assert "dead-edge" in done.stdout
