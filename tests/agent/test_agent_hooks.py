"""The hooks, through the real command."""

import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import TODAY, Folder

from wikigraph.agent.hooks import run_hook
from wikigraph.agent.protocol import HookInput
from wikigraph.policy.project import Project
from wikigraph.policy.state import page_writes, record_writes

pytestmark = pytest.mark.slow

NAMES = {
    "session-start": "SessionStart",
    "user-prompt-submit": "UserPromptSubmit",
    "post-tool-use": "PostToolUse",
    "stop": "Stop",
    "session-end": "SessionEnd",
}
GEMINI_NAMES = NAMES | {
    "user-prompt-submit": "BeforeAgent",
    "post-tool-use": "AfterTool",
    "stop": "AfterAgent",
}
PAGES = {
    "index.md": "# Index\n\n- [[Tree Canopy]]: shade\n- [[Cool Roofs]]: paint\n",
    "hot.md": "---\ntype: meta\n---\nWe are pricing trees.\n",
    "log.md": "## [2026-06-29] lint | Clean\n",
    "Tree Canopy.md": "---\ntype: concept\n---\nTrees shade the street and cool it.\n",
    "Cool Roofs.md": "---\ntype: concept\n---\nWhite paint cools a roof.\n",
}
DECISION = (
    "I recommend trees rather than paint for the street, because shade lowers the heat that people feel "
    "while paint only lowers that of the surface. The cost per degree is also lower over twenty years, and "
    "the council can water them from the canal in dry summers."
)
ANALYSIS_PAGE = "---\ntype: analysis\nderived_from: '[[Tree Canopy]]'\n---\n" + "".join(
    f"## {name}\nText.\n" for name in ("Question", "Context", "Analysis", "Conclusion", "Open follow-ups")
)


class Agent:
    """Sends events as Claude Code does, and holds every reply to the documented format."""

    def __init__(self, folder, session="one", cwd=None, names=NAMES):
        self.folder, self.session, self.cwd, self.names = folder, session, cwd or folder.root, names

    def send(self, event, **fields):
        """What the model is told, and what the user is shown."""
        common = {"session_id": self.session, "transcript_path": "t.jsonl", "cwd": str(self.cwd)}
        stdin = json.dumps(common | {"hook_event_name": self.names[event]} | fields)
        done = self.folder.run(
            "hook", event, "--today", "2026-06-30", stdin=stdin, cwd=self.folder.root.parent
        )
        assert done.stderr == ""
        reply = json.loads(done.stdout) if done.stdout else {}
        assert set(reply) <= {"hookSpecificOutput", "systemMessage"}
        context = ""
        if "hookSpecificOutput" in reply:
            context = reply["hookSpecificOutput"]["additionalContext"]
            assert reply["hookSpecificOutput"] == {
                "hookEventName": self.names[event],
                "additionalContext": context,
            }
            assert context and event != "session-end"
        message = reply.get("systemMessage", "")
        assert all(len(text.encode("utf-16-le")) // 2 <= 10_000 for text in (context, message))
        return context, message

    def start(self):
        return self.send("session-start", source="startup")[0]

    def ask(self, prompt):
        return self.send("user-prompt-submit", prompt=prompt)[0]

    def write(self, name, text):
        self.folder.write({name: text})
        file = os.path.normpath(self.folder.wiki / name)
        return self.send(
            "post-tool-use", tool_name="Write", tool_input={"file_path": file}, tool_response={}
        )[0]

    def stop(self, answer="Done.", active=False):
        return self.send("stop", stop_hook_active=active, last_assistant_message=answer)

    def end(self):
        return self.send("session-end", reason="prompt_input_exit")


@pytest.fixture(autouse=True)
def outside_any_agent(monkeypatch):
    for name in [name for name in os.environ if name.startswith("CLAUDE")]:
        monkeypatch.delenv(name)


@pytest.fixture
def agent(folder):
    folder.commit(PAGES | {"../.wiki/state/.gitignore": "*\n"})
    return Agent(folder)


def skip_prompts(agent, count):
    """In this process, as it is only the counting that matters."""
    given = HookInput(agent.session, str(agent.cwd), prompt="go on")
    replies = [
        run_hook("user-prompt-submit", given, wiki=None, cache=True, today=TODAY) for _ in range(count)
    ]
    return [reply.context for reply in replies]


def test_a_whole_conversation(folder):
    folder.commit(PAGES).run("init", "--agent", "claude")
    folder.commit()
    agent = Agent(folder)
    briefing = agent.start()
    assert "We are pricing trees." in briefing and "- [[Cool Roofs]]: paint" in briefing
    assert "lint | Clean" in briefing and "is due" not in briefing

    hint = agent.ask("Why do trees cool a street?")
    assert hint.splitlines()[1].startswith("- [[Tree Canopy]] (wiki/Tree Canopy.md; updated 2026-01-01)")
    assert "analysis or decision page" in hint
    reminder, shown = agent.stop(DECISION)
    assert "wikigraph new decision" in reminder and shown == ""

    report = agent.write("Shade Pays.md", ANALYSIS_PAGE)
    assert "1 new problem in the wiki page wiki/Shade Pays.md" in report
    assert "line 3, info[one-way-edge]" in report
    assert report.endswith('frontmatter of Tree Canopy.md: basis_of: "[[Shade Pays]]"')
    line = report.partition("Tree Canopy.md: ")[2]
    assert agent.write("Tree Canopy.md", PAGES["Tree Canopy.md"].replace("concept", f"concept\n{line}")) == ""
    assert folder.findings("one-way-edge") == []
    assert agent.stop(DECISION, active=True) == ("", "Filed: Shade Pays (new analysis)\nUpdated: Tree Canopy")

    assert agent.end() == ("", "")
    assert "[[Shade Pays]]" in (folder.wiki / "hot.md").read_text()
    hot, _, log = Agent(folder, "two").start().partition("=== Index")
    assert "We are pricing trees." in hot and "[[Shade Pays]]" in hot
    assert log.index("session_shutdown") < log.index("lint | Clean")
    assert folder.json("metrics")["sessions"] == {"count": 1, "pages_per_session": 2}
    assert folder.run("metrics").stdout.splitlines()[1] == "Pages per session: 2.00 over 1 agent session."
    assert ".wiki" not in folder.git("status", "--porcelain")


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["hook"], "{}", "Missing argument"),
        (["hook", "stopp"], "{}", "'stopp' is not one of"),
        (["hook", "stop", "--nope"], "{}", "--nope"),
        (["--wiki", "wiki", "hook", "stop"], "{}", "--wiki"),
        (["hook", "stop", "--today", "soon"], "{}", "soon"),
        (["hook", "stop", "--wiki", "gone"], "{}", "does not exist"),
        (["hook", "stop"], "", "not a hook event"),
        (["hook", "stop"], "{oops", "not a hook event"),
        (["hook", "stop"], "[]", "not a hook event"),
        (["hook", "stop"], '{"cwd": 3}', "cwd"),
        (["hook", "stop"], '{"hook_event_name": "SessionStart"}', "was sent SessionStart"),
    ],
)
def test_a_failure_exits_0_and_tells_the_user(agent, arguments, stdin, cause):
    reply = json.loads(agent.folder.run(*arguments, stdin=stdin).stdout)
    assert list(reply) == ["systemMessage"] and cause in reply["systemMessage"]


def test_a_broken_config_is_named_with_its_line(agent):
    agent.folder.configure("[hooks]\nlint_remindr = false\n")
    message = json.loads(agent.folder.run("hook", "session-start", stdin="{}").stdout)["systemMessage"]
    assert "config.toml:2" in message and "lint_reminder" in message


def test_a_closed_stdout_still_exits_0(agent):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "wikigraph", "hook", "session-start"]
    assert subprocess.run(command, input=b"{}", stdout=writing, cwd=agent.cwd).returncode == 0
    os.close(writing)


def test_other_commands_still_fail(agent):
    assert "no command" in agent.folder.run("contxt", "hook", exits=(2,)).stderr


def test_null_fields_and_half_an_emoji_are_accepted(agent):
    assert agent.stop(None) == ("", "")
    assert "[[Tree Canopy]]" in agent.ask("Why do trees cool a street? \ud83d")


def test_a_repository_without_a_wiki_is_left_in_peace(folder):
    shutil.rmtree(folder.root / ".wiki")
    folder.commit({"../README.md": "[[Gone]]", "../docs/a.md": "a", "models.py": "# A package named wiki.\n"})
    agent = Agent(folder)
    assert [agent.start(), agent.ask("Why do we use trees?"), agent.write("../README.md", "[[No]]")] == [
        ""
    ] * 3
    assert agent.stop(DECISION) == agent.end() == ("", "")


@pytest.mark.parametrize("place", ["src/deep", "wiki", "wiki/sub"])
@pytest.mark.parametrize("configured", [True, False])
def test_the_wiki_is_found_from_anywhere_in_the_project(agent, place, configured):
    if configured:
        agent.folder.configure('wiki = "wiki"')
    (agent.cwd / place).mkdir(parents=True, exist_ok=True)
    assert "We are pricing trees." in Agent(agent.folder, cwd=agent.cwd / place).start()


def test_without_a_state_folder_hooks_work_and_add_no_file(folder):
    agent = Agent(folder.commit(PAGES | {"log.md": ""}))
    assert "is due" not in agent.start()
    agent.ask("go on")
    assert "Gone" in agent.write("New.md", "[[Gone]]")
    assert agent.write("New.md", "More. [[Gone]]") == ""
    assert agent.stop() == ("", "Filed: New (new page)")
    assert list((folder.root / ".wiki").iterdir()) == []


def test_the_five_newest_entries_are_chosen_by_date(agent):
    days = [3, 9, 1, 7, 2, 8, 5]
    agent.folder.write({"log.md": "".join(f"## [2026-06-0{day}] ingest | S{day}\n\n" for day in days)})
    log = agent.start().partition("=== Newest log")[2]
    assert [line[-1] for line in log.splitlines()[1:]] == list("98753")


def test_a_large_wiki_gives_the_useful_part_of_each_file(agent):
    names = [f"Page {number} 🌳" for number in range(400)]
    index = "# Index\n\n## All\n" + "".join(f"- [[{name}]]: {'words ' * 10}\n" for name in names)
    hot = (
        f"Working on [[{names[390]}]].\n\n{'🌳 filler ' * 2000}\n\n## Recent activity\n\n- The newest thing\n"
    )
    log = "## [2026-06-29] lint | Long\n" + "detail " * 3000
    pages = {f"{name}.md": f"See [[{names[380]}]]." for name in names}
    agent.folder.write(pages | {"index.md": index, "hot.md": hot, "log.md": log})
    briefing = agent.start()
    listed = briefing.partition("=== Index")[2]
    assert "400 entries" in listed and "## All" in listed and "lint | Long" in listed
    assert f"- [[{names[390]}]]" in listed and f"- [[{names[380]}]]" in listed and names[370] not in listed
    assert "Working on" in briefing and "The newest thing" in briefing


@pytest.mark.parametrize(
    ("day", "writes", "is_due"),
    [("06-23", 0, False), ("06-22", 0, True), ("06-30", 12, False), ("06-30", 13, True)],
)
def test_the_lint_reminder(agent, day, writes, is_due):
    project = Project(agent.folder.write({"log.md": ""}).wiki)
    record_writes(project, "before the lint", ["a.md"] * 20)
    agent.folder.run("lint", "--today", f"2026-{day}")
    record_writes(project, "other", ["a.md"] * writes)
    assert ("due for `wikigraph lint`" in agent.start()) == is_due


def test_rules_are_restated_every_25_prompts(agent):
    replies = skip_prompts(agent, 51)
    assert [number for number, reply in enumerate(replies, 1) if "conventions" in reply] == [25, 50]
    assert sum(map(bool, replies)) == 2


def test_rules_follow_a_named_page_or_a_wish_to_save_but_do_not_nag(agent):
    assert agent.ask("Why is this test failing for Tree Canopy?") == ""
    assert "conventions" in agent.ask("Add the prices to tree canopy")
    assert agent.ask("Save this to the wiki") == ""
    skip_prompts(agent, 3)
    assert "conventions" in agent.ask("Save this to the wiki")


def test_a_question_that_the_wiki_does_not_cover_names_no_page(agent):
    assert agent.ask("Why does the billing service shard its street tables?").startswith("No wiki page")


def test_a_page_is_named_for_its_title_or_for_most_of_the_words(agent):
    assert "[[Tree Canopy]]" in agent.ask("Why did the council settle on a canopy last winter?")
    assert "[[Cool Roofs]]" in agent.ask("Why did we choose paint?")


def test_only_new_findings_are_reported(agent):
    agent.folder.commit({"Old.md": "[[Long Gone]]\n"})
    report = agent.write("Old.md", "Moved down.\n\n[[Long Gone]] [[Tree Canpoy]]\n")
    assert "Did you mean 'Tree Canopy'?" in report and "Long Gone" not in report
    assert agent.write("Old.md", "[[Tree Canpoy]] [[Long Gone]]\n") == ""
    assert "Canpoy" in Agent(agent.folder, "two").write("Old.md", "[[Tree Canpoy]]\n")
    assert agent.write("Old.md", "Repaired.\n") == ""
    assert "Canpoy" in agent.write("Old.md", "[[Tree Canpoy]] [[Long Gone]]\n")


def test_only_new_shape_violations_are_reported(agent):
    lacking = ANALYSIS_PAGE.replace("## Context\nText.\n", "")
    agent.folder.commit({"A.md": lacking})
    report = agent.write("A.md", lacking.replace("## Conclusion\nText.\n", ""))
    assert "1 new problem" in report and "error[analysis-shape]" in report and "'Conclusion'" in report


def test_a_wiki_that_is_its_own_repository_is_compared_with_its_own_commit(folder):
    folder.commit({"../.gitignore": "wiki/\n", "app.wiki/Home.md": "[[Long Gone]]"})
    for step in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        folder.git("-C", "wiki/app.wiki", *step)
    report = Agent(folder).write("app.wiki/Home.md", "[[Long Gone]] [[Fresh]]")
    assert "Fresh" in report and "Long Gone" not in report


def test_a_target_that_has_the_key_is_not_told_to_repeat_it(agent):
    agent.folder.write({"B.md": "---\nExtended By: '[[Cool Roofs]]'\n---\n"})
    assert "`Extended By` is already at line 2" in agent.write("A.md", "---\nextends: '[[B]]'\n---\n")


def test_findings_past_the_cap_wait_for_the_next_write(agent):
    text = " ".join(f"[[Gone {number}]]" for number in range(100))
    first, second = agent.write("A.md", text), agent.write("A.md", text)
    assert "more. `wikigraph check" in first
    assert first.count("[dead-link]") + second.count("[dead-link]") == 100


@pytest.mark.parametrize("name", ["../README.md", "raw/source.md", "notes.txt"])
def test_a_file_that_is_no_page_is_ignored(agent, name):
    assert agent.write(name, "[[Gone]]") == ""
    assert page_writes(Project(agent.folder.wiki)) == []


@pytest.mark.parametrize("config", ['reciprocity = "inferred"', '[rules]\none-way-edge = "off"'])
def test_a_rule_that_is_off_stays_off(agent, config):
    agent.folder.configure(config)
    assert agent.write("A.md", "---\nextends: '[[Cool Roofs]]'\n---\n") == ""


def test_leaving_out_owlrl_is_said_once(agent):
    agent.folder.write({"../.wiki/ontology/own.ttl": "owl:sameAs rdfs:subPropertyOf ex:same ."})
    event = {"tool_input": {"file_path": str(agent.folder.wiki / "Cool Roofs.md")}}
    assert "about sameAs was left out" in agent.send("post-tool-use", **event)[1]
    assert agent.send("post-tool-use", **event) == ("", "")
    for session in ("cold cache", "warm cache"):
        reply = Agent(agent.folder, session).send("user-prompt-submit", prompt="Why do trees cool a street?")
        assert "about sameAs was left out" in reply[1]


def test_a_page_without_a_shape_loads_no_heavy_library(agent):
    agent.folder.write({"A.md": ANALYSIS_PAGE})
    agent.start()
    agent.folder.write({"B.md": "---\nextends: '[[A]]'\n---\n[[Gone]]"})
    event = json.dumps({"session_id": "one", "tool_input": {"file_path": str(agent.folder.wiki / "B.md")}})
    done = agent.folder.run("hook", "post-tool-use", stdin=event, env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "2 new problems" in done.stdout and "pyoxigraph" in loaded
    assert loaded.isdisjoint({"rdflib", "pyshacl", "owlrl", "networkx", "mcp"})


def test_parallel_hooks_lose_no_activity(agent):
    names = [f"P{number}.md" for number in range(12)]
    agent.folder.write(dict.fromkeys(names, "[[Gone]]"))
    agent.ask("go on")

    def touch(name):
        return agent.send("post-tool-use", tool_input={"file_path": str(agent.folder.wiki / name)})[0]

    with ThreadPoolExecutor(12) as pool:
        assert all("Gone" in report for report in pool.map(touch, names))
    writes = page_writes(Project(agent.folder.wiki))
    assert sorted((each.page, each.session) for each in writes) == [(name, "one") for name in sorted(names)]
    assert agent.stop()[1].endswith("and 4 more")


def test_racing_appends_stay_whole(agent):
    project = Project(agent.folder.wiki)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: record_writes(project, "s", [f"{number}.md"]), range(800)))
    assert len({write.page for write in page_writes(project)}) == 800


def test_damaged_and_newer_activity_lines_are_passed_over(agent):
    newer = b'{"version":2,"time":1,"page":"x","session":"s"}\n'
    agent.folder.write({"../.wiki/state/activity.jsonl": newer + b'\xff\n{"version":1,"ti'})
    agent.write("A.md", "a")
    assert [write.page for write in page_writes(Project(agent.folder.wiki))] == ["A.md"]


def test_a_write_through_the_shell_counts_and_one_between_turns_does_not(agent):
    agent.start()
    agent.folder.write({"By Hand.md": "a"})
    agent.ask("go on")
    agent.folder.write(
        {"Cool Roofs.md": "Changed.", "log.md": "Changed.", "Tree Canopy.md": PAGES["Tree Canopy.md"]}
    )
    assert agent.stop(DECISION) == ("", "Updated: Cool Roofs")
    assert [write.page for write in page_writes(Project(agent.folder.wiki))] == ["Cool Roofs.md", "log.md"]
    agent.ask("go on")
    assert agent.stop() == ("", "")


def test_another_sessions_write_is_not_ours(agent):
    agent.ask("go on")
    Agent(agent.folder, "two").write("Theirs.md", "a")
    assert agent.stop() == ("", "")


def test_the_filing_reminder_comes_at_most_once_in_ten_prompts(agent):
    agent.ask("go on")
    assert agent.stop(DECISION, active=True) == ("", "")
    assert agent.stop(DECISION)[0]
    skip_prompts(agent, 9)
    assert not agent.stop(DECISION)[0]
    skip_prompts(agent, 1)
    assert agent.stop(DECISION)[0]


@pytest.mark.parametrize(
    ("names", "fields", "variables"),
    [
        (NAMES, {"last_assistant_message": DECISION}, {"CLAUDE_CODE_ENTRYPOINT": "sdk-py"}),
        (NAMES, {"last_assistant_message": DECISION}, {"CLAUDE_CODE_SESSION_ATTENDED": "0"}),
        (NAMES, {"last_assistant_message": DECISION, "turn_id": "1"}, {}),
        (GEMINI_NAMES, {"prompt_response": DECISION}, {}),
    ],
    ids=["an SDK", "claude -p", "codex", "gemini"],
)
def test_where_a_turn_must_not_go_on_the_reminder_waits(agent, monkeypatch, names, fields, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    agent.names = names
    assert agent.send("stop", **fields) == ("", "")
    assert "holds a decision" in agent.ask("go on")
    assert agent.ask("go on") == ""


@pytest.mark.parametrize("name", ["sessionStart", "SESSIONSTART"])
def test_an_events_name_may_be_in_either_case(agent, name):
    assert "We are pricing trees." in agent.send("session-start", hook_event_name=name)[0]


def test_context_that_gemini_puts_before_the_prompt_is_not_the_users(agent):
    agent.names = GEMINI_NAMES
    assert agent.ask(f"<hook_context>{agent.start()}</hook_context>\n\ngo on") == ""


def test_a_patch_to_many_pages_loses_no_finding_to_the_cap(agent):
    names = ["A.md", "B.md", "My C.md"]
    agent.folder.write({name: " ".join(f"[[Gone {name[0]}{n}]]" for n in range(40)) for name in names})
    patch = "".join(f"*** Add File: wiki/{name}\r\n+*** Add File: wiki/Cool Roofs.md\n" for name in names)
    first, second = (
        agent.send("post-tool-use", tool_name="apply_patch", tool_input={"command": patch})[0]
        for _ in range(2)
    )
    assert "more. `wikigraph check" in first and (first + second).count("[dead-link]") == 120
    assert {write.page for write in page_writes(Project(agent.folder.wiki))} == set(names)


def test_a_shell_command_that_changes_nothing_gets_no_word(agent):
    assert agent.send("post-tool-use", tool_name="Bash", tool_input={"command": "ls"}) == ("", "")


@pytest.mark.parametrize("files", [{}, {"Theirs.md": "a"}], ids=["plain", "with a wiki of its own"])
def test_in_an_added_folder_the_agent_still_works_for_its_project(agent, tmp_path, monkeypatch, files):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(agent.cwd))
    agent.ask("go on")
    agent.cwd = Folder(tmp_path / "added").write(files).root
    assert "Gone" in agent.write("New.md", "[[Gone]]")
    assert agent.stop() == ("", "Filed: New (new page)")
    agent.end()
    assert "session_shutdown" in (agent.folder.wiki / "log.md").read_text()


def test_a_page_is_checked_against_its_own_wiki(agent, tmp_path):
    agent.folder = Folder(tmp_path / "added").write({"Theirs.md": "a"})
    report = agent.write("New.md", "[[Theirs]] [[Cool Roofs]]")
    assert "1 new problem" in report and "'Cool Roofs'" in report


@pytest.mark.parametrize("place", ["../beside", ".claude/worktrees/inside"])
@pytest.mark.parametrize("ignored", ["", "wiki/"])
def test_in_a_worktree_the_wiki_is_its_copy_if_it_has_one(folder, monkeypatch, place, ignored):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(folder.root))
    folder.configure('wiki = "wiki"').commit(PAGES | {"../.gitignore": ignored}).git("worktree", "add", place)
    folder.write({"hot.md": "Only in the first."})
    assert ("Only in the first." if ignored else "pricing trees") in Agent(
        folder, cwd=folder.root / place
    ).start()


def test_a_failure_at_the_end_is_shown_by_doctor_and_once_at_the_next_start(agent):
    agent.write("New.md", "a")
    (agent.folder.wiki / "hot.md").write_bytes(b"a\0b")
    assert "hot.md" in agent.folder.run("hook", "session-end", stdin='{"session_id": "one"}').stdout
    assert "problem session end" in agent.folder.run("doctor", exits=(1,)).stdout
    shown = Agent(agent.folder, "two").send("session-start")[1]
    assert "end was not recorded" in shown and "hot.md" in shown
    assert "not recorded" not in Agent(agent.folder, "three").send("session-start")[1]


def test_a_hook_that_is_stopped_at_the_end_is_reported_and_a_sound_end_is_not(agent, monkeypatch):
    agent.write("New.md", "a"), agent.end()
    assert Agent(agent.folder, "two").send("session-start")[1] == ""
    agent.write("New.md", "b")
    monkeypatch.setattr("wikigraph.edit.record.record_event", lambda *_, **__: sys.exit())
    with pytest.raises(SystemExit):
        run_hook("session-end", HookInput("one", str(agent.cwd)), wiki=None, cache=True, today=TODAY)
    assert "stopped the hook" in Agent(agent.folder, "two").send("session-start")[1]


def test_a_session_that_wrote_nothing_is_not_recorded(agent):
    agent.start(), agent.ask("go on"), agent.stop(), agent.end()
    assert agent.folder.git("status", "--porcelain") == ""


def test_an_interrupted_turn_is_recorded_once_without_deleted_pages(agent):
    agent.ask("go on")
    agent.folder.write({"Kept.md": "a", "Dropped.md": "a"})
    agent.ask("wait")
    (agent.folder.wiki / "Dropped.md").unlink()
    agent.end(), agent.start(), agent.end()
    log = (agent.folder.wiki / "log.md").read_text()
    assert log.count("session_shutdown") == 1 and "[[Kept]]" in log and "Dropped" not in log


def test_old_sessions_are_forgotten(agent):
    agent.ask("go on")
    [old] = (agent.cwd / ".wiki/state/sessions-1").iterdir()
    Agent(agent.folder, "two").start()
    assert old.exists()
    os.utime(old, (0, time.time() - 30 * 86400))
    Agent(agent.folder, "two").start()
    assert not old.exists()


def _shuts_down(agent):
    agent.write("A.md", "a"), agent.end()
    return "session_shutdown" in (agent.folder.wiki / "log.md").read_text()


BEHAVIOURS = {
    "session_context": lambda agent: "pricing trees" in agent.start(),
    "lint_reminder": lambda agent: agent.folder.write({"log.md": ""}) and "is due" in agent.start(),
    "related_pages": lambda agent: agent.ask("Why do trees cool a street?"),
    "restate_rules": lambda agent: agent.ask("Save this to the wiki"),
    "check_writes": lambda agent: agent.write("A.md", "[[Gone]]"),
    "record_activity": lambda agent: agent.write("A.md", "a") or page_writes(Project(agent.folder.wiki)),
    "filing_reminder": lambda agent: agent.stop(DECISION)[0],
    "filed_summary": lambda agent: agent.write("A.md", "a") or agent.stop()[1],
    "record_shutdown": _shuts_down,
}


@pytest.mark.parametrize("switch", BEHAVIOURS)
def test_each_behaviour_has_a_switch_of_its_own(agent, switch):
    agent.folder.configure(f"[hooks]\n{switch} = false")
    assert not BEHAVIOURS[switch](agent)
    agent.folder.configure(
        "[hooks]\n" + "".join(f"{other} = false\n" for other in BEHAVIOURS if other != switch)
    )
    assert BEHAVIOURS[switch](Agent(agent.folder, "two"))


def test_real_wikis_get_a_briefing_and_an_answer(folder, sample_wiki):
    shutil.copytree(sample_wiki, folder.wiki, dirs_exist_ok=True)
    agent = Agent(folder)
    assert "conventions" in agent.start()
    assert "analysis or decision page" in agent.ask("Tell me about the index")


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("a\0b", "unreadable-page"),
        ("---\ntitle: a: b\n---\n", "bad-frontmatter"),
        ("---\nextends: Nowhere\n---\n", "unlinked-value"),
    ],
)
def test_a_write_that_cannot_be_read_as_meant_is_reported_once(agent, text, rule):
    assert f"[{rule}]" in agent.write("New.md", text)
    assert agent.write("New.md", text) == ""


def test_pages_per_session_leaves_out_the_index_and_the_log(agent):
    for name in ("New.md", "index.md", "log.md"):
        agent.write(name, "Text.")
    assert agent.folder.json("metrics")["sessions"] == {"count": 1, "pages_per_session": 1}
