"""What the agent is told after a tool has run. Each test runs without a daemon's workspace, and with one."""

import json
import random
import shutil
import subprocess
import time

import pytest
from conftest import TODAY, Folder
from test_agent_hooks import ANALYSIS_PAGE, Agent, outside_any_agent  # noqa: F401

from wikigraph.agent.hooks import run_hook
from wikigraph.agent.protocol import parse_input
from wikigraph.base.process import RESIDENT
from wikigraph.check.run import Check
from wikigraph.daemon import control
from wikigraph.graph.workspace import Workspace

pytestmark = pytest.mark.slow

PAGES = {
    "../.wiki/state/.gitignore": "*\n",
    "index.md": "- [[Hub]]\n- [[Plan]]\n",
    "Hub.md": "## Uses\nShade.\n",
    "Plan.md": "---\ntype: concept\n---\n[[Hub#Uses]] [[Long Gone]] ![[map.png]]\n",
    "Work.md": "---\ndepends_on: '[[Plan]]'\nup: '[[Hub]]'\n---\n",
    "map.png": "",
    **{f"Note {number}.md": "See [[Hub]].\n" for number in range(9)},
}
GIT = "git -c user.name=test -c user.email=test@example.org"


class Hooks:
    def __init__(self, folder, is_kept, session="one"):
        self.folder, self.session = folder, session
        self.resident = [(folder.wiki, Workspace(folder.wiki))] if is_kept else []

    def send(self, event, **fields):
        sent = json.dumps({"session_id": self.session, "cwd": str(self.folder.root)} | fields)
        RESIDENT[:] = self.resident
        try:
            return run_hook(event, parse_input(sent.encode(), event, {}), wiki=None, cache=True, today=TODAY)
        finally:
            RESIDENT.clear()

    def prompt(self):
        self.send("user-prompt-submit", prompt="go on")
        return self

    def shell(self, command="true"):
        subprocess.run(command, shell=True, cwd=self.folder.wiki, check=True, capture_output=True)
        return self.send("post-tool-use", tool_name="Bash", tool_input={"command": "unread"}).context

    def write(self, name, text):
        file = self.folder.write({name: text}).wiki / name
        return self.send("post-tool-use", tool_name="Write", tool_input={"file_path": str(file)}).context


@pytest.fixture(params=[False, True], ids=["alone", "kept"])
def is_kept(request):
    return request.param


@pytest.fixture
def hooks(folder, is_kept):
    return Hooks(folder.commit(PAGES), is_kept).prompt()


@pytest.mark.parametrize("has_git", [True, False])
def test_a_deletion_is_one_line_for_each_fault_and_is_told_once(folder, is_kept, has_git):
    hooks = Hooks(folder.commit(PAGES) if has_git else folder.write(PAGES), is_kept)
    hooks.send("session-start")
    head, edge, links, entry = hooks.shell("rm Hub.md").splitlines()
    assert head == "wikigraph found 12 new problems in 12 wiki pages:"
    assert edge.startswith("- wiki/Work.md:3, error[dead-edge]: `up` points to 'Hub'")
    assert links.startswith("- wiki/Note 0.md:1, warning[dead-link]") and links.endswith("4.md:1 and 5 more.")
    assert entry.startswith("- wiki/index.md:1, warning[stale-index-entry]")
    assert hooks.shell() == hooks.write("Note 8.md", "Still [[Hub]].") == hooks.prompt().shell() == ""
    assert hooks.write("Hub.md", PAGES["Hub.md"]) == ""
    assert "12 new problems" in hooks.shell("rm Hub.md")


def test_a_write_reports_what_it_does_to_other_pages(hooks):
    report = hooks.write("Plan 2.md", "---\nsupersedes: '[[Plan]]'\n---\n")
    elsewhere, own = report.split("\n\n")
    assert "in 1 other wiki page:\n- wiki/Work.md:2, warning[rests-on-superseded]" in elsewhere
    assert "in the wiki page wiki/Plan 2.md:\n- line 2, info[one-way-edge]" in own
    assert "wiki/Plan.md:4, info[dead-anchor]" in hooks.write("Hub.md", "## Other\nShade.\n")


def test_a_cycle_is_told_once_whichever_of_its_pages_is_touched(hooks):
    assert "error[edge-cycle]" in hooks.write("Hub.md", "---\nup: '[[Work]]'\n---\n" + PAGES["Hub.md"])
    assert hooks.shell("echo More. >> Work.md") == hooks.write("Note 1.md", "a") == ""
    assert hooks.shell("echo More. >> Hub.md") == ""


def test_a_move_reports_the_links_that_it_broke_and_not_the_pages_old_faults(hooks):
    assert hooks.shell("mkdir old && mv Plan.md Work.md old") == ""
    report = hooks.shell("mv old/Plan.md Scheme.md")
    assert "2 new problems" in report and "error[dead-edge]" in report and "Long Gone" not in report


def test_a_rename_that_keeps_every_link_gets_no_word(hooks):
    hooks.folder.run("mv", "Plan.md", "Scheme.md", "--write")
    assert hooks.shell("test -f Scheme.md") == ""


def test_a_deleted_attachment_is_missed(hooks):
    assert "wiki/Plan.md:4, warning[dead-link]: The link to 'map.png'" in hooks.shell("rm map.png")


def test_a_patch_that_only_deletes_is_checked(hooks):
    (hooks.folder.wiki / "Hub.md").unlink()
    patch = {"command": "*** Delete File: wiki/Hub.md"}
    assert "12 new problems" in hooks.send("post-tool-use", tool_name="apply_patch", tool_input=patch).context


def test_a_page_that_was_never_committed_is_missed_too(hooks):
    assert hooks.shell("echo a > New.md; echo '[[New]]' >> Plan.md") == ""
    assert "1 new problem in" in hooks.shell("rm New.md; echo More. >> Plan.md")


def test_the_middle_of_an_ingest_gets_no_word(hooks):
    text = "---\ntype: concept\n---\n## Empty\n## Notes\nTODO: link it.\n\n> [!contradiction] With [[Hub]].\n"
    assert hooks.write("Lone.md", text) == ""
    assert {each.split()[0] for each in hooks.folder.findings() if "Lone" in each} >= {
        "orphan",
        "contradiction",
    }


def test_an_outline_is_held_to_its_shape_once_it_is_written_in(hooks):
    hooks.folder.run("new", "decision", "Trees")
    assert hooks.shell() == hooks.write("Note 1.md", "a") == ""
    assert "error[decision-shape]" in hooks.shell("echo Soon. >> $(find . -name Trees.md)")
    hooks.folder.write({"Study.md": ANALYSIS_PAGE.replace("Tree Canopy", "Hub").replace("## Context", "")})
    assert "wiki/Study.md:1, error[analysis-shape]" in hooks.shell()


def test_what_git_brings_is_no_news(hooks):
    folder = hooks.folder
    folder.git("checkout", "-b", "theirs")
    folder.git("rm", "wiki/Hub.md", "wiki/map.png")
    folder.commit({"Theirs.md": "[[Their Fault]]", "Note 1.md": "[[Also Theirs]]"}).git("checkout", "-")
    assert hooks.shell("git checkout theirs") == hooks.shell("git checkout -") == ""
    report = hooks.shell("git pull . theirs && echo '[[Mine]]' >> Theirs.md")
    assert "1 new problem in" in report and "'Mine'" in report
    assert hooks.shell("echo Mended. > Plan.md") == hooks.shell("git checkout Plan.md") == ""


def test_a_commit_in_the_same_command_hides_nothing(hooks):
    report = hooks.shell(
        f"git checkout -b mine && rm Hub.md && echo '[[Mine]]' >> Plan.md && {GIT} commit -am x"
    )
    assert "13 new problems" in report and "'Mine'" in report


def test_what_the_user_or_another_session_did_is_no_news(hooks):
    (hooks.folder.wiki / "Hub.md").unlink()
    assert hooks.prompt().shell() == ""
    assert "Their Fault" in Hooks(hooks.folder, False, "two").write("Theirs.md", "[[Their Fault]]")
    assert hooks.shell() == ""
    assert "'Hub'" not in hooks.write("Note 1.md", "Mended.")


def test_a_page_that_another_call_changed_is_left_to_that_call(hooks):
    hooks.folder.write({"Beside.md": "[[Gone]]"})
    assert hooks.write("New.md", "a") == ""
    assert "wiki/Beside.md:1" in hooks.shell()


def test_with_no_earlier_look_the_commit_stands_for_it(folder, is_kept):
    report = Hooks(folder.commit(PAGES), is_kept).shell("rm Hub.md; echo '[[Mine]]' > New.md")
    assert "13 new problems" in report and "Long Gone" not in report
    report = Hooks(folder, is_kept, "two").write("Plan 2.md", "---\nsupersedes: '[[Plan]]'\n---\n")
    assert "2 new" not in report and "rests-on-superseded" in report and "Hub" not in report


def test_the_baseline_is_respected(folder, is_kept):
    folder.write(PAGES | {"Note 1.md": "[[Accepted]]"}).run("check", "--write-baseline", "known.json")
    hooks = Hooks(folder.configure('baseline = "known.json"').write({"Note 1.md": "a"}), is_kept).prompt()
    report = hooks.write("Note 1.md", "[[Accepted]] [[Fresh]]")
    assert "Fresh" in report and "Accepted" not in report


def test_many_faults_are_counted_and_not_brought_up_again(hooks):
    lines = hooks.shell('for n in $(seq 30); do echo "[[Gone $n]]" > P$n.md; done').splitlines()
    assert len(lines) == 10 and lines[-1].startswith("22 more.")
    assert hooks.shell("echo a > Other.md") == ""


OWN_RULE = "# severity: {}\n# hook: {}\nSELECT ?page {{ ?page field:draft ?any }}"


@pytest.mark.parametrize(
    ("name", "severity", "hook", "is_told"),
    [
        ("draft", "warning", "", True),
        ("draft", "info", "", False),
        ("draft", "info", "yes", True),
        ("draft", "error", "no", False),
        ("orphan", "warning", "", False),
        ("one-way-edge", "info", "", True),
    ],
)
def test_a_projects_rule_is_told_by_its_severity_or_its_header(hooks, name, severity, hook, is_told):
    rule = OWN_RULE.format(severity, hook)
    hooks.folder.write({"Old.md": "---\ndraft: x\n---\n"})
    hooks.prompt().folder.write({f"../.wiki/queries/lint/{name}.rq": rule})
    assert hooks.shell() == ""
    assert (f"[{name}]" in hooks.write("New.md", "---\ndraft: x\n---\n")) == is_told


def test_a_faulty_rule_is_named_once_and_the_briefing_still_comes(folder, is_kept):
    hooks = Hooks(folder.write(PAGES | {"../.wiki/queries/lint/own.rq": "SELECT ?page {"}), is_kept)
    reply = hooks.send("session-start")
    assert "conventions" in reply.context and "own.rq" in reply.message
    assert hooks.send("post-tool-use", tool_name="Bash").message == ""


def test_work_follows_the_change(hooks, monkeypatch):
    asked, start = [], Check.__init__
    hooks.shell("echo a > First.md")
    monkeypatch.setattr(
        Check, "__init__", lambda *own, **given: asked.append(given["pages"]) or start(*own, **given)
    )
    assert hooks.shell("ls") == "" and asked == []
    assert "Gone" in hooks.shell("echo [[Gone]] >> Note\\ 1.md")
    assert asked == [{"Note 1.md"} if hooks.resident else None]


@pytest.mark.parametrize("seed", range(3))
def test_a_kept_graph_gives_the_same_words(tmp_path, seed):
    both = [Hooks(Folder(tmp_path / str(each)).commit(PAGES), each).prompt() for each in (False, True)]
    choose, names, heard = random.Random(seed).choice, ["Hub", "Plan", "Work", "A", "a/B", "b/B"], 0
    keys = ["up", "supersedes", "depends_on", "extends", "extended_by", "lint_ignore: dead-link\nrelated"]
    for _ in range(25):
        name, other, step = (
            choose(names),
            choose(names),
            choose(["write", "write", "shell", "rm", "mv", "commit"]),
        )
        text = f"---\n{choose(keys)}: '[[{other}]]'\n---\n## {choose('XY')}\n[[{choose([*names, 'B'])}#X]]\n"
        commands = {"rm": f"rm -f {name}.md", "mv": f"mv {name}.md {other}.md || true", "shell": "true"}
        replies = []
        for hooks in both:
            hooks.folder.write({f"{name}.md": text} if step == "shell" else {})
            command = commands.get(step, f"git add -A; {GIT} commit -m x || true")
            replies.append(hooks.write(f"{name}.md", text) if step == "write" else hooks.shell(command))
        assert replies[0] == replies[1]
        heard += bool(replies[0])
    assert heard > 5


@pytest.fixture
def large(folder):
    yield folder.write(PAGES | {f"P{number}.md": "a" for number in range(300)})
    control.stop(folder.root, folder.wiki)


def test_a_session_on_a_large_wiki_starts_a_daemon_which_answers_its_hooks(large):
    agent, deadline = Agent(large), time.monotonic() + 120
    assert "conventions" in agent.start()
    while not (control.status(large.root, large.wiki) or {}).get("ready") and time.monotonic() < deadline:
        time.sleep(0.05)

    def send(event, **fields):
        return large.run("hook", event, stdin=json.dumps({"session_id": "one"} | fields)).stdout

    send("user-prompt-submit", prompt="go on")
    (large.wiki / "Hub.md").unlink()
    assert "12 new problems" in send("post-tool-use", tool_name="Bash", hook_event_name="PostToolUseFailure")
    assert control.status(large.root, large.wiki)["requests"] == 2


@pytest.mark.parametrize("reason", ["turned off", "few pages", "no cache", "doctor"])
def test_otherwise_no_daemon_is_started(large, monkeypatch, reason):
    monkeypatch.setattr(control, "start", lambda *_, **__: pytest.fail("A daemon was started."))
    large.configure("[hooks]\nstart_daemon = false" if reason == "turned off" else "")
    if reason == "few pages":
        shutil.rmtree(large.wiki)
        large.write(PAGES)
    sent = {"cwd": str(large.root), "session_id": "wikigraph-doctor" if reason == "doctor" else "one"}
    given = parse_input(json.dumps(sent).encode(), "session-start", {})
    assert (
        "conventions"
        in run_hook("session-start", given, wiki=None, cache=reason != "no cache", today=TODAY).context
    )
