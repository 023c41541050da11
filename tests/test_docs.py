import re
import runpy
import shlex
import shutil
import tomllib

import click
import pytest
from conftest import EXAMPLE, REPOSITORY, TODAY

from wikigraph import Wiki
from wikigraph.cli.main import COMMANDS, wikigraph
from wikigraph.policy.config import Config

DOCS = {file.name: file.read_text(encoding="utf-8") for file in (REPOSITORY / "docs").glob("*.md")}
README = (REPOSITORY / "README.md").read_text(encoding="utf-8")
GENERATED = runpy.run_path(str(REPOSITORY / "scripts/generate.py"))["GENERATED"]


def blocks(text, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", text)


@pytest.mark.parametrize("name", GENERATED)
def test_generated_files_are_current(name):
    assert (REPOSITORY / name).read_text(encoding="utf-8") == GENERATED[name](), "Run `make generate`."


def code_in(text):
    """Its code blocks and code spans. A word of the prose documents no name."""
    return [block or span for block, span in re.findall(r"(?s)```\w*\n(.*?)```|`([^`]+)`", text)]


def has_name(name, code):
    return any(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", each) for each in code)


def flags_of(command):
    own = [flag for each in command.params for flag in (*each.opts, *each.secondary_opts) if flag[0] == "-"]
    return own + [flag for each in getattr(command, "commands", {}).values() for flag in flags_of(each)]


def test_a_name_counts_only_whole_and_as_code():
    code = code_in("The base of `--fail-on` and\n```sh\nx --no-cache -o\n```\nwiki")
    names = ("--fail-on", "-o", "--no-cache", "-on", "--fail", "-c", "cache", "base", "wiki")
    assert [name for name in names if has_name(name, code)] == ["--fail-on", "-o", "--no-cache"]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_shown_and_its_options_are_on_a_page_that_shows_it(name):
    command = wikigraph.get_command(click.Context(wikigraph), name)
    pages = [code for code in map(code_in, DOCS.values()) if has_name(f"wikigraph {name}", code)]
    assert pages
    shared = DOCS["building.md"].partition("## Every command")[2].partition("\n## ")[0]
    code = code_in(shared) + [each for page in pages for each in page]
    assert [flag for flag in flags_of(command) if not has_name(flag, code)] == []


def test_every_setting_is_documented():
    page = DOCS["configuration.md"]
    shown = {key for block in blocks(page, "toml") for key in tomllib.loads(block)}
    shown |= {span.strip("[]") for span in code_in(page)}
    assert [name for name in Config.__struct_encode_fields__ if name not in shown] == []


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
