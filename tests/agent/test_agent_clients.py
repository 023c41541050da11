"""What `init --agent` installs, under the real clients."""

import shlex

import pytest
from agent_clients import Call, Claude, Codex, Gemini
from test_agent_hooks import DECISION, PAGES

from wikigraph.agent.launch import own_command

SOURCE = "Street trees lowered the afternoon heat by four degrees.\n"
FILES = PAGES | {"../AGENTS.md": "Builds run on Tuesdays.\n", "../raw/study.txt": SOURCE}
STUDY = "---\ntype: source\nsource: raw/study.txt\n---\nShade cools by four degrees. See [[Tree Canpoy]].\n"
QUESTION = "Why do trees cool a street?"
SUGGESTION = "Did you mean 'Tree Canopy'?"
LOST_ENTRY = "wiki/index.md:3, warning[stale-index-entry]"
FAILS_HALF_WAY = "rm 'Tree Canopy.md' && cat Absent.md"


def set_up(folder, agent):
    folder.commit(FILES).run("init", "--agent", agent)
    return folder.commit()


def wikigraph(arguments):
    return f"{shlex.join(own_command())} {arguments}"


def assert_was_briefed(run):
    """By the instructions, the skills and two hooks."""
    for words in (
        "The primary wiki is",
        "wiki-ingest",
        "We are pricing trees.",
        "already bear on this question",
    ):
        assert words in run.heard[0]


def test_a_whole_ingest_under_claude_code(folder, tmp_path):
    """Only the skill allows its commands, and the MCP tool is the one thing that the user has allowed."""
    pytest.importorskip("mcp")
    claude, wiki = Claude(tmp_path / "home"), set_up(folder, "claude").wiki
    study, canopy = str(wiki / "Heat Study.md"), str(wiki / "Tree Canopy.md")
    record = wikigraph('record ingest --title "Heat Study" --page "Heat Study" --page "Tree Canopy"')
    steps = [
        Call("Read", {"file_path": str(folder.root / "raw/study.txt")}),
        Call("Bash", {"command": wikigraph('context "street trees"')}),
        Call("Bash", {"command": wikigraph('new source "Heat Study" --set source=raw/study.txt')}),
        Call("Read", {"file_path": study}),
        Call("Write", {"file_path": study, "content": STUDY}),
        Call("Edit", {"file_path": study, "old_string": "Canpoy", "new_string": "Canopy"}),
        Call("Read", {"file_path": canopy}),
        Call(
            "Edit", {"file_path": canopy, "old_string": "cool it.", "new_string": "cool it: [[Heat Study]]."}
        ),
        Call("mcp__wikigraph__check", {}),
        Call("Bash", {"command": f'echo "Shade cools." | {record}'}),
        "Ingested.",
    ]
    run = claude.run(folder.root, "/wiki-ingest raw/study.txt", steps, "--allowedTools", "mcp__wikigraph")
    assert run.stdout == "Ingested.\n"
    for words in (
        "Builds run on Tuesdays.",
        "The primary wiki is",
        "We are pricing trees.",
        "touches many pages",
    ):
        assert words in run.heard[0]
    assert "Trees shade the street" in run.news(1)
    assert SUGGESTION in run.news(4) and "new problem" not in run.news(5)
    assert "0 errors" in run.news(8) and "dead-link" not in run.news(8)
    log = (wiki / "log.md").read_text()
    assert "ingest | Heat Study" in log and "session_shutdown | Wrote 2 pages" in log
    assert all("[[Heat Study]]" in (wiki / name).read_text() for name in ("index.md", "hot.md"))


def test_what_the_shell_breaks_is_told_under_claude_code(folder, tmp_path):
    claude = Claude(tmp_path / "home")
    commands = [
        "ls wiki",
        "echo '[[Tree Canpoy]] [[Cool Roofs]]' > wiki/New.md",
        "mv 'wiki/Cool Roofs.md' wiki/Paint.md",
        f"(cd wiki && {FAILS_HALF_WAY})",
        "ls wiki",
    ]
    steps = [*(Call("Bash", {"command": each}) for each in commands), "Done."]
    run = claude.run(set_up(folder, "claude").root, "Go.", steps, "--allowedTools", "Bash")
    assert "wiki/New.md:1, warning[dead-link]" in run.news(1) and SUGGESTION in run.news(1)
    assert "wiki/New.md:1, warning[dead-link]: The link to 'Cool Roofs'" in run.news(2)
    assert "No such file" in run.news(3) and LOST_ENTRY in run.news(3)
    assert [each.count("wikigraph found") for each in run.heard] == [0, 0, 1, 2, 3, 3]


def test_a_scripts_answer_survives_and_the_reminder_waits_for_the_next_prompt(folder, tmp_path):
    claude = Claude(tmp_path / "home")
    run = claude.run(set_up(folder, "claude").root, QUESTION, [DECISION])
    assert_was_briefed(run)
    assert run.stdout == f"{DECISION}\n" and len(run.heard) == 1
    assert "holds a decision" in claude.run(folder.root, "Thanks.", ["Done."], "--continue").heard[0]


def test_hooks_and_tools_follow_claude_code_to_an_added_folder_and_a_worktree(folder, tmp_path):
    pytest.importorskip("mcp")
    claude, added = Claude(tmp_path / "home"), tmp_path / "added"
    added.mkdir()
    copy = set_up(folder, "claude").root / ".claude/worktrees/trial/wiki"
    steps = [
        Call("Bash", {"command": f"cd {shlex.quote(str(added))}"}),
        Call("Write", {"file_path": str(folder.wiki / "Here.md"), "content": "[[Gone From Here]]"}),
        Call("Bash", {"command": f"cd {shlex.quote(str(folder.root))}"}),
        Call("EnterWorktree", {"name": "trial"}),
        Call("Write", {"file_path": str(copy / "There.md"), "content": "[[Gone From There]]"}),
        Call("mcp__wikigraph__check", {}),
        "Done.",
    ]
    run = claude.run(
        folder.root, "Go.", steps, "--add-dir", added, "--allowedTools", "mcp__wikigraph,EnterWorktree"
    )
    assert "problem in the wiki page wiki/Here.md" in run.news(1)
    assert "problem in the wiki page wiki/There.md" in run.news(4)
    assert "wiki/There.md:1: warning[dead-link]" in run.news(5) and "Here.md" not in run.news(5)


def test_a_session_under_codex_started_inside_the_wiki(folder, tmp_path):
    pytest.importorskip("mcp")
    codex = Codex(tmp_path / "home")
    patch = (
        "*** Begin Patch\n*** Add File: New.md\n+[[Tree Canpoy]]\n*** Update File: Cool Roofs.md\n"
        "*** Move to: Roofs.md\n@@\n-White paint cools a roof.\n+[[Paint]]\n*** End Patch\n"
    )
    steps = [
        Call("apply_patch", patch),
        Call("check", {}, "mcp__wikigraph"),
        Call("exec_command", {"cmd": FAILS_HALF_WAY}),
        "Done.",
    ]
    with (set_up(folder, "codex").root / ".codex/config.toml").open("a") as server:
        # Otherwise Codex asks the model before the server is up, and this model answers at once.
        server.write('required = true\nstartup_timeout_sec = 120\nenv_vars = ["PYTHONPATH"]\n')
    run = codex.run(folder.wiki, QUESTION, steps)
    assert_was_briefed(run)
    assert SUGGESTION in run.news(0) and "wiki page wiki/Roofs.md" in run.news(0)
    assert "wiki/New.md:1: warning[dead-link]" in run.news(1)
    assert "wiki/index.md:4, warning[stale-index-entry]" in run.news(0) and LOST_ENTRY in run.news(2)
    again = codex.run(folder.wiki, QUESTION, [DECISION])
    assert again.stdout == f"{DECISION}\n" and "hook: Stop Completed" in again.stderr


def test_a_session_under_gemini_cli(folder, tmp_path):
    pytest.importorskip("mcp")
    gemini = Gemini(tmp_path / "home")
    steps = [
        Call("write_file", {"file_path": "wiki/New.md", "content": "[[Tree Canpoy]]\n"}),
        Call("mcp_wikigraph_check", {}),
        Call("run_shell_command", {"command": f"cd wiki && {FAILS_HALF_WAY}"}),
        "Done.",
    ]
    run = gemini.run(set_up(folder, "gemini").root, QUESTION, steps)
    assert_was_briefed(run)
    assert run.stdout.strip() == "Done." and SUGGESTION in run.news(0)
    assert "wiki/New.md:1: warning[dead-link]" in run.news(1)
    assert LOST_ENTRY in run.news(2)
    assert "session_shutdown | Wrote 1 page" in (folder.wiki / "log.md").read_text()
