"""`init --agent`, `init --uninstall`, the skills and `doctor`."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import click
import frontmatter
import pytest
from conftest import REPOSITORY

from wikigraph.agent.install import install_agent, uninstall_agent
from wikigraph.agent.launch import own_command, skill_for
from wikigraph.agent.protocol import EVENTS
from wikigraph.agent.skill_files import BUILT_IN_SKILLS, sealed
from wikigraph.cli.main import wikigraph
from wikigraph.policy.project import Project
from wikigraph.policy.settings import HookSettings

pytestmark = pytest.mark.slow

SETTINGS = "../.claude/settings.json"
THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./guard.sh"}]}
THEIRS = {
    SETTINGS: json.dumps({"model": "é", "hooks": {"PostToolUse": [THEIR_HOOK]}}, indent=4, ensure_ascii=False)
    + "\n",
    "../.mcp.json": json.dumps({"mcpServers": {"db": {"command": "db"}}}, indent=2) + "\n",
    "../CLAUDE.md": b"\xef\xbb\xbf# Ours\r\n\r\nNo line end",
    "../.codex/config.toml": '# Ours\r\nmodel = "é"\r\n\r\n[mcp_servers.db]\r\ncommand = "db" # Keep\r\n',
    "../.gemini/settings.json": '{\n\t"ui": {\n\t\t"theme": "Dark"\n\t}\n}\n',
}
AGENTS = ["claude", "codex", "gemini", "generic"]
OLD_BLOCK = "<!-- wikigraph:begin v1 -->\n## Project wiki\n<!-- wikigraph:end -->\n"
SKILLS = ["wiki-ingest", "wiki-init", "wiki-lint", "wiki-publish", "wiki-query"]


def files_of(folder):
    return {file: file.is_file() and file.read_bytes() for file in folder.root.rglob("*")}


def read(folder, name):
    return Path(os.path.normpath(folder.wiki / name)).read_text(encoding="utf-8")


def edit_settings(folder, edit):
    settings = json.loads(read(folder, SETTINGS))
    edit(settings)
    folder.write({SETTINGS: json.dumps(settings)})


def set_command(folder, event, command):
    edit_settings(folder, lambda settings: settings["hooks"][event][0]["hooks"][0].update(command=command))


@pytest.fixture
def project(folder):
    folder.write({"A.md": "---\ntype: concept\n---\nText.\n"}).run("init")
    return folder


@pytest.fixture
def installed(project):
    project.run("init", "--agent", "claude")
    project.run("lint")
    return project


@pytest.mark.parametrize("theirs", [THEIRS, {}], ids=["among the user's own", "alone"])
def test_install_is_repeatable_and_uninstall_restores_every_byte(project, theirs):
    before = files_of(project.write(theirs))
    for agent in AGENTS:
        project.run("init", "--agent", agent)
    once = files_of(project)
    assert all("already up to date" in project.run("init", "--agent", agent).stderr for agent in AGENTS)
    assert files_of(project) == once != before
    project.run("init", "--uninstall")
    assert files_of(project) == before


def test_the_users_settings_stay_and_ours_work_without_the_environment(project):
    project.write(THEIRS).run("init", "--agent", "claude")
    settings, servers = json.loads(read(project, SETTINGS)), json.loads(read(project, "../.mcp.json"))
    assert settings["model"] == "é" and set(settings["hooks"]) == {*EVENTS.values(), "PostToolUseFailure"}
    theirs, ours = settings["hooks"]["PostToolUse"]
    assert theirs == THEIR_HOOK and ours["matcher"] == "Write|Edit|Bash"
    assert (
        list(servers["mcpServers"]) == ["db", "wikigraph"]
        and servers["mcpServers"]["wikigraph"]["args"][-1] == "mcp"
    )
    path = os.pathsep.join(
        each
        for each in os.get_exec_path()
        if sys.prefix == sys.base_prefix or not each.startswith(sys.prefix)
    )
    command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    done = subprocess.run(
        command,
        shell=True,
        input=b"{}",
        cwd=project.root,
        env=os.environ | {"PATH": path},
        capture_output=True,
    )
    assert json.loads(done.stdout)["hookSpecificOutput"]["hookEventName"] == "SessionStart"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a symbolic link")
def test_the_bare_name_is_used_only_if_it_leads_to_this_install(tmp_path, monkeypatch):
    script = shutil.which("wikigraph")
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "wikigraph").write_text("#!/bin/sh\n")
    (tmp_path / "wikigraph").chmod(0o755)
    assert own_command() == [script]
    (tmp_path / "wikigraph").unlink()
    (tmp_path / "wikigraph").symlink_to(script)
    assert own_command() == ["wikigraph"]


def test_another_machines_command_is_replaced_and_a_customised_one_is_kept(installed):
    right, custom = (
        json.loads(read(installed, SETTINGS))["hooks"]["Stop"],
        "wikigraph hook session-end && say bye",
    )
    set_command(installed, "Stop", "'/else where/wikigraph' hook stop")
    set_command(installed, "SessionEnd", custom)
    assert "Kept your own command for the session-end" in installed.run("init", "--agent", "claude").stderr
    hooks = json.loads(read(installed, SETTINGS))["hooks"]
    assert hooks["Stop"] == right and len(hooks["SessionEnd"]) == 1
    installed.run("init", "--uninstall")
    assert json.loads(read(installed, SETTINGS)) == {"hooks": {"SessionEnd": hooks["SessionEnd"]}}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (SETTINGS, '{\n"a": 1,\n// no\n}', "settings.json:3"),
        (SETTINGS, "[]", "one JSON object"),
        (SETTINGS, '{"hooks": {"Stop": {}}}', "hooks.Stop"),
        (SETTINGS, '{"env": {}, "env": {}}', "twice"),
        ("../.mcp.json", '{"mcpServers": []}', "mcpServers"),
        ("../CLAUDE.md", "Ours\n<!-- wikigraph:begin v1 -->\nMore of ours\n", "CLAUDE.md:2"),
    ],
)
def test_a_file_that_cannot_be_merged_stops_everything(project, name, text, cause):
    before = files_of(project.write({name: text}))
    assert cause in project.run("init", "--agent", "claude", exits=(2,)).stderr
    assert files_of(project) == before


@pytest.mark.parametrize(
    ("agent", "name", "text", "cause"),
    [
        ("codex", "../.codex/config.toml", "a = 1\nb = \n", "config.toml:2"),
        ("codex", "../.codex/config.toml", "mcp_servers = 1", "mcp_servers"),
        ("gemini", "../.gemini/settings.json", '{\n// Ours\n"a": 1}', "would lose this comment"),
        ("gemini", "../.gemini/settings.json", '{"hooks": {"AfterTool": {}}}', "hooks.AfterTool"),
    ],
)
def test_another_clients_bad_file_stops_only_its_own_install(project, agent, name, text, cause):
    before = files_of(project.write({name: text}))
    assert cause in project.run("init", "--agent", agent, exits=(2,)).stderr
    project.run("init", "--agent", "generic")
    project.run("doctor")
    project.run("init", "--uninstall")
    assert files_of(project) == before


@pytest.mark.parametrize(
    "text",
    [
        'model = "m"',
        "# Only a comment\n",
        'model = "m"\n\n\n',
        'mcp_servers.db.command = "db"\nmodel = "m"\n',
        'mcp_servers = {db = {command = "db"}}\n',
        '[mcp_servers]\ndb = {command = "db"}\n',
        '[mcp_servers.db]\ncommand = "db"\n\n# About the screen\n[tui]\ntheme = "dark"\n',
        '[mcp_servers.a]\ncommand = "a"\n[tui]\ntheme = "dark"\n[mcp_servers.b]\ncommand = "b"\n',
    ],
)
def test_the_server_joins_a_codex_config_however_that_is_written(project, text):
    name, expected = "../.codex/config.toml", tomllib.loads(text)
    program, *arguments = own_command()
    expected.setdefault("mcp_servers", {})["wikigraph"] = {"command": program, "args": [*arguments, "mcp"]}
    opened = Project(project.write({name: text}).wiki)
    install_agent(opened, "codex")
    assert tomllib.loads(read(project, name)) == expected
    uninstall_agent(opened)
    assert read(project, name) == text


def test_what_the_user_added_to_the_codex_server_stays(project):
    text = '[mcp_servers.wikigraph]\ncommand = "/else/wikigraph"\nargs = ["mcp"]\nrequired = true\n[tui]\n'
    install_agent(Project(project.write({"../.codex/config.toml": text}).wiki), "codex")
    assert read(project, "../.codex/config.toml") == text.replace("/else/wikigraph", own_command()[0])


@pytest.mark.parametrize(
    ("theirs", "name", "imports"),
    [
        ({}, "CLAUDE.md", True),
        ({"AGENTS.md": "Ours"}, "AGENTS.md", False),
        ({"src/AGENTS.md": "Ours"}, "AGENTS.md", False),
        ({"../AGENTS.md": "Ours"}, "AGENTS.md", False),
        ({"AGENTS.md": "Ours", "CLAUDE.md": "Ours too"}, "CLAUDE.md", False),
        ({"AGENTS.md": "Ours", ".claude/CLAUDE.md": "Ours too"}, "CLAUDE.md", False),
        ({"AGENTS.md": "Ours", "CLAUDE.local.md": "Mine"}, "CLAUDE.md", True),
    ],
)
def test_the_block_goes_where_claude_code_reads_it_and_hides_nothing(project, theirs, name, imports):
    install_agent(
        Project(project.commit({f"../{each}": text for each, text in theirs.items()}).wiki), "claude"
    )
    assert [file.name for file in project.root.glob("*.md") if "wikigraph:begin" in file.read_text()] == [
        name
    ]
    assert ("\n@AGENTS.md\n" in read(project, f"../{name}")) == imports


def test_the_import_stays_when_the_user_adds_to_claude_md(installed):
    installed.write(
        {"../CLAUDE.md": "Ours\n\n" + read(installed, "../CLAUDE.md"), "../AGENTS.md": "Ours too"}
    )
    assert "already up to date" in installed.run("init", "--agent", "claude").stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a symbolic link")
def test_one_file_under_three_names_gets_one_block(project):
    project.write({"../AGENTS.md": "Ours\n"})
    for name in ("CLAUDE.md", "GEMINI.md"):
        (project.root / name).symlink_to("AGENTS.md")
    before, opened = files_of(project), Project(project.wiki)
    for agent in AGENTS:
        install_agent(opened, agent)
    text = read(project, "../CLAUDE.md")
    assert text.count("wikigraph:begin") == 1 and "@AGENTS.md" not in text
    uninstall_agent(opened)
    assert files_of(project) == before


def test_an_install_by_version_0_1_passes_doctor_and_is_brought_up_to_date(installed):
    pytest.importorskip("mcp")
    current = json.loads(read(installed, SETTINGS))
    edit_settings(
        installed, lambda settings: settings["hooks"]["PostToolUse"][0].update(matcher="Write|Edit")
    )
    edit_settings(installed, lambda settings: settings["hooks"].pop("PostToolUseFailure"))
    assert (
        "does not run after the Bash tool"
        in installed.write({"../CLAUDE.md": OLD_BLOCK}).run("doctor").stdout
    )
    found = problems(installed.write({"../AGENTS.md": "Ours\n"}))
    assert list(found) == ["CLAUDE.md"] and "from reading AGENTS.md" in found["CLAUDE.md"]
    assert "Removed CLAUDE.md" in installed.run("init", "--agent", "claude").stderr
    assert json.loads(read(installed, SETTINGS)) == current
    assert "ok      AGENTS.md: It has the wikigraph block" in installed.run("doctor").stdout


@pytest.mark.parametrize(
    "allowed", ["Read, Bash(wikigraph check:*)", "\n  - Read\n  - Bash(wikigraph check:*)"]
)
def test_a_skill_allows_the_command_that_it_tells_the_model_to_run(allowed):
    text = f"---\nname: own\nallowed-tools: {allowed}\n---\nRun `wikigraph check`.\n"
    assert skill_for(["wikigraph"], text) == text
    skill = frontmatter.loads(skill_for(["/my #1 env/wikigraph"], text))
    tools = skill["allowed-tools"]
    assert (tools if isinstance(tools, list) else tools.split(", ")) == [
        "Read",
        "Bash(wikigraph check:*)",
        "Bash('/my #1 env/wikigraph' check:*)",
    ]
    assert "is run as `'/my #1 env/wikigraph'`" in skill.content


@pytest.mark.parametrize(
    ("agent", "name"), [("claude", "../CLAUDE.md"), ("gemini", "../GEMINI.md"), ("generic", "../AGENTS.md")]
)
def test_the_block_states_the_rules_and_is_rewritten_in_place(project, agent, name):
    project.run("init", "--agent", agent)
    project.write({name: f"Above\n\n{read(project, name)}\nBelow\n"})
    project.configure('primary_wiki = "main"\n[wikis.main]\nbase = "urn:m/"\n[wikis.team]\nbase = "urn:t/"')
    project.run("init", "--agent", agent)
    text = read(project, name)
    assert text.startswith("Above\n") and text.endswith("\nBelow\n") and text.count("wikigraph:begin") == 1
    for words in (
        "primary wiki is main, in `wiki/`",
        "Other wikis: team",
        "cross_wiki_link:",
        "tell the user",
        "own memory",
    ):
        assert words in text
    assert (project.root / ".mcp.json").exists() == (agent == "claude")


@pytest.mark.parametrize(("agent", "name"), [("claude", "CLAUDE.md"), ("gemini", "GEMINI.md")])
def test_the_block_adds_no_finding_where_it_lies_inside_the_wiki(folder, agent, name):
    folder.write({"../A.md": "[[B]]", "../B.md": "[[A]]"}).configure('wiki = "."')
    folder.run("init", "--agent", agent)
    report = folder.json("check")
    assert report["summary"]["pages"] == 3
    assert [each for each in report["findings"] if each["path"] == name] == []


def test_a_projects_own_skill_wins(installed):
    assert sorted(os.listdir(installed.root / ".claude/skills")) == SKILLS
    lint, query, init = (f"../.claude/skills/wiki-{name}/SKILL.md" for name in ("lint", "query", "init"))
    edited = read(installed, lint).replace("# Lint", "# Our lint")
    installed.write({lint: edited, init: "Written by us.", "../.wiki/skills/wiki-query.md": "From policy."})
    installed.run("init", "--agent", "claude")
    assert read(installed, query).startswith("From policy.")
    installed.run("init", "--uninstall")
    assert sorted(os.listdir(installed.root / ".claude/skills")) == ["wiki-init", "wiki-lint"]
    assert (read(installed, lint), read(installed, init)) == (edited, "Written by us.")


@pytest.mark.parametrize("name", SKILLS)
def test_a_skill_is_short_and_uses_real_commands(name):
    text = sealed((BUILT_IN_SKILLS / f"{name}.md").read_text(encoding="utf-8"))
    skill = frontmatter.loads(text)
    assert len(text.encode()) < 800 * 3  # Commands take more tokens a byte than prose does.
    assert skill["name"] == name and skill["description"]
    if name in ("wiki-lint", "wiki-query"):
        assert not re.search(r"Write|Edit|new|record|fix|init", skill["allowed-tools"])
    for line in re.findall(r"wikigraph ([a-z][^`\n]*)", skill.content):
        word, *arguments = shlex.split(line)
        command = wikigraph.get_command(click.Context(wikigraph), word)
        known = {"--help", *(flag for parameter in command.params for flag in parameter.opts)}
        assert {each for each in arguments if each.startswith("-")} <= known


def test_the_guide_names_every_event_and_switch():
    guide = (REPOSITORY / "docs" / "agents.md").read_text(encoding="utf-8")
    assert [
        name for name in (*EVENTS, *HookSettings.__struct_fields__, *SKILLS) if f"`{name}`" not in guide
    ] == []


def test_doctor_passes_a_sound_project_and_leaves_no_trace(installed):
    pytest.importorskip("mcp")
    before = files_of(installed)
    lines = installed.run("doctor").stdout.splitlines()
    assert all(line.startswith("ok") for line in lines) and sum("sample event" in line for line in lines) == 5
    assert any(f"only when it is started in {installed.root}" in line for line in lines)
    assert files_of(installed) == before


def problems(folder, *arguments):
    output = folder.run("doctor", *arguments, exits=(1,)).stdout
    return dict(re.findall(r"(?m)^problem ([^:]+): (.*\n +help: .+)", output))


def test_doctor_gives_each_problem_its_remedy(installed):
    set_command(installed, "Stop", "/no/such/wikigraph hook stop")
    set_command(installed, "UserPromptSubmit", "touch ran; wikigraph hook user-prompt-submit")
    edit_settings(installed, lambda settings: settings["hooks"].pop("SessionEnd"))
    edit_settings(installed, lambda settings: settings["hooks"]["PostToolUse"][0].update(matcher="Write"))
    shutil.rmtree(installed.root / ".claude/skills/wiki-lint")
    own_type = 'ex:Tool a owl:Class ; skos:notation "tool" .'
    installed.write({"../.wiki/ontology/own.ttl": own_type, "../.mcp.json": "{}", "../CLAUDE.md": ""})
    installed.write({"../.claude/settings.local.json": '{"disableAllHooks": true}'})
    found = problems(installed, "--today", "2999-01-01")
    expected = {
        "schema.md": "stale",
        "CLAUDE.md": "init --agent claude",
        "skills": "wiki-lint",
        "hooks": "disableAllHooks",
        "hook post-tool-use": "Edit tool",
        "hook stop": "cannot be run",
        "hook session-end": "not installed",
        "mcp": "no wikigraph server",
        "last lint": "Run `wikigraph lint`",
    }
    assert found.keys() == expected.keys() and all(expected[subject] in found[subject] for subject in found)
    assert not (installed.root / "ran").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script")
def test_doctor_judges_what_a_hook_really_prints(installed, tmp_path):
    script = tmp_path / "wikigraph"
    script.write_text(
        "#!/bin/sh\ncase $2 in\nstop) echo plain;;\nsession-end) echo old >&2; exit 2;;\npost-tool-use) "
        'echo \'{"systemMessage": "wikigraph hook could not run: no"}\';;\nesac\n'
    )
    script.chmod(0o755)
    for event, name in EVENTS.items():
        set_command(installed, name, shlex.join([str(script), "hook", event]))
    found = problems(installed)
    assert "not what the agent reads" in found["hook stop"] and "exits 2: old" in found["hook session-end"]
    assert "could not run" in found["hook post-tool-use"] and "finds no wiki" in found["hook session-start"]


@pytest.mark.parametrize(
    ("agent", "name", "turn_off"),
    [
        ("codex", "../.codex/config.toml", lambda text: f"features.hooks = false\n{text}"),
        ("gemini", "../.gemini/settings.json", lambda text: '{"hooksConfig": {"enabled": false},' + text[1:]),
    ],
)
def test_doctor_tries_the_hooks_of_each_client(project, agent, name, turn_off):
    pytest.importorskip("mcp")
    assert "trust" in project.run("init", "--agent", agent).stderr
    output = project.run("doctor").stdout
    assert len(re.findall(rf"{agent} hook .*sample event is valid\.\n", output)) == 5 and "trust" in output
    assert list(problems(project.write({name: turn_off(read(project, name))}))) == [f"{agent} hooks"]


def test_doctor_on_a_project_that_is_not_set_up(folder):
    assert "no markdown pages" in problems(folder)["wiki"]
    assert set(problems(folder.write({"A.md": "a"}))) == {"config", "schema.md", "state", "agent"}
    assert "config.toml:1" in problems(folder.configure("nme = 1"))["project"]


def test_doctor_asks_no_hooks_of_a_generic_agent(project):
    project.run("init", "--agent", "generic")
    project.run("lint")
    assert "hook" not in re.sub(r"(?m)^ok +(wiki|config):.*", "", project.run("doctor").stdout)
