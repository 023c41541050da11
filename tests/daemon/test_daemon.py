"""A real daemon, and the real command as its client."""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from conftest import EXAMPLE, TODAY

import wikigraph

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="There is no daemon on Windows."),
]
ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?o ?p }"
CHECK = ("check", "--today", TODAY)
COMMANDS = [
    CHECK,
    (*CHECK, "wiki/new.md", "--format", "json"),
    ("validate",),
    ("query", "hubs"),
    ("query", "backlinks", "--param", "page=new", "--format", "csv"),
    ("query", "SELECT ?x { ?x wg:extend ?y }"),
    ("query", "SELECT {"),
    ("show", "new"),
    ("show", "nothing"),
    ("list", "--type", "decision"),
    ("metrics", "--today", TODAY),
    ("context", "what is new about owls"),
    ("search", "owls"),
    ("check", "--nonsense"),
]


def outcome(folder, *arguments, **options):
    done = folder.run(*arguments, exits=(0, 1, 2), **options)
    return done.returncode, done.stdout, done.stderr


def alone(folder, *arguments):
    return outcome(folder, *arguments, env={"WIKIGRAPH_DAEMON_DIR": str(folder.root / "none")})


def started(folder, **options):
    answer = folder.run("daemon", "start", "--format", "json", **options)
    return psutil.Process(json.loads(answer.stdout)["pid"])


def commands_run(folder):
    return int(folder.run("daemon", "status").stdout.split("has run ")[1].split()[0])


def wait_until_gone(process):
    for _ in range(1200):
        if not process.is_running() or process.status() == psutil.STATUS_ZOMBIE:
            return
        time.sleep(0.05)
    pytest.fail("The daemon is still there.")


@pytest.fixture
def wiki(folder, monkeypatch):
    monkeypatch.setenv("WIKIGRAPH_DAEMON_IDLE", "300")
    shutil.copytree(EXAMPLE, folder.wiki, dirs_exist_ok=True)
    yield folder.configure("").write({"new.md": "Owls. [[nowhere]]"})
    if folder.wiki.exists():
        folder.configure("").run("daemon", "stop")


def test_it_starts_once_and_stops(wiki):
    assert "has no daemon" in wiki.run("daemon", "status", exits=(1,)).stdout
    with ThreadPoolExecutor() as pool:
        (daemon,) = set(pool.map(started, [wiki] * 3))
    assert str(daemon.pid) in wiki.run("daemon", "status").stdout
    (socket,) = Path(os.environ["WIKIGRAPH_DAEMON_DIR"]).rglob("*.sock")
    assert [stat.S_IMODE(each.stat().st_mode) for each in (socket, socket.parent)] == [0o600, 0o700]
    wiki.run("daemon", "stop")
    wait_until_gone(daemon)
    assert not socket.exists() and "has no daemon" in wiki.run("daemon", "stop").stderr


def test_each_command_says_what_it_would_alone(wiki):
    started(wiki)
    wiki.write({"new.md": "---\ntype: decision\nlint_ignore: orfan\n---\nOwls. [[elsewhere]]"})
    for command in COMMANDS:
        assert outcome(wiki, *command) == alone(wiki, *command), command
    assert commands_run(wiki) >= len(COMMANDS) - 1


def test_it_outlives_a_broken_config(wiki):
    daemon = started(wiki)
    for config in ("name =", 'rules.dead-link = "error"'):
        wiki.configure(config)
        assert outcome(wiki, *CHECK) == alone(wiki, *CHECK) and outcome(wiki, *CHECK)[0]
    assert daemon.is_running() and commands_run(wiki) >= 2


def test_no_command_starts_one_and_some_never_use_one(wiki, tmp_path):
    outcome(wiki, *CHECK)
    wiki.run("daemon", "status", exits=(1,))
    started(wiki)
    outcome(wiki, *CHECK, "--no-cache")
    outcome(wiki, *CHECK, "--baseline", "/dev/stdin")
    (other := wiki.root / "other").mkdir()
    (other / "only.md").write_text("")
    assert "1 page" in "".join(outcome(wiki, "check", "--wiki", other)[1:])
    assert commands_run(wiki) == 0


def test_a_folder_that_others_can_open_is_not_used(wiki):
    (Path(os.environ["WIKIGRAPH_DAEMON_DIR"]) / f"wikigraph-{os.getuid()}").mkdir(mode=0o755)
    assert "only you can open" in wiki.run("daemon", "start", exits=(2,)).stderr


def test_parallel_clients_agree(wiki):
    started(wiki)
    asked = COMMANDS[:4] * 4
    with ThreadPoolExecutor(len(asked)) as pool:
        found = list(pool.map(lambda command: outcome(wiki, *command), asked))
    assert found == [alone(wiki, *command) for command in COMMANDS[:4]] * 4
    assert commands_run(wiki) == len(asked)


@pytest.mark.parametrize("blow", ["SIGKILL", "SIGSTOP"])
def test_the_command_does_the_work_if_it_is_dead_or_stuck(wiki, blow):
    daemon = started(wiki)
    daemon.send_signal(getattr(signal, blow))
    assert outcome(wiki, *CHECK) == alone(wiki, *CHECK)
    assert started(wiki) != daemon
    wait_until_gone(daemon)


def test_a_runaway_query_is_handed_back_to_its_client(wiki):
    daemon = started(wiki)
    workers = daemon.children()
    with subprocess.Popen(["wikigraph", "query", ENDLESS], cwd=wiki.root) as client:
        wait_until_gone(*workers)
        assert outcome(wiki, "query", "hubs") == alone(wiki, "query", "hubs")
        assert client.poll() is None and commands_run(wiki) == 1
        client.kill()


def test_it_leaves_when_idle(wiki):
    wait_until_gone(started(wiki, env={"WIKIGRAPH_DAEMON_IDLE": "2"}))


def test_it_leaves_when_its_wiki_is_gone(wiki):
    daemon = started(wiki)
    workers = daemon.children()
    shutil.rmtree(wiki.wiki)
    for process in (daemon, *workers):
        wait_until_gone(process)


def test_it_leaves_when_wikigraph_is_upgraded(wiki, tmp_path, monkeypatch):
    copy = shutil.copytree(Path(wikigraph.__file__).parent, tmp_path / "src" / "wikigraph")
    for name in ("ontology", "shapes", "queries"):
        shutil.copytree(EXAMPLE.parent.parent / name, tmp_path / name)
    monkeypatch.setenv("PYTHONPATH", str(copy.parent))
    daemon = started(wiki)
    (copy / "check" / "run.py").touch()
    assert outcome(wiki, *CHECK) == alone(wiki, *CHECK)
    wait_until_gone(daemon)


def test_watch_reports_again_after_each_change(folder):
    folder.configure("").write({"0.md": " ".join(f"[[old {n}]]" for n in range(60)), "a.md": "[[0]]"})
    command = ["wikigraph", "check", "--watch"]
    with subprocess.Popen(
        command,
        cwd=folder.root,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
    ) as watch:
        for wanted, change in [
            ("Watching", {"a.md": "[[first]]"}),
            ("first", {"../.wiki/config.toml": "name ="}),
            ("config.toml", {"a.md": "[[second]]", "../.wiki/config.toml": ""}),
            ("second", {}),
        ]:
            assert any(wanted in line for line in watch.stdout)
            folder.write(change)
        watch.send_signal(signal.SIGINT)
        assert "Traceback" not in watch.stdout.read()
