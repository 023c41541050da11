"""Hostile and huge input, and hostile surroundings. The real command runs under a 2 GB memory cap."""

import json
import os
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

pytestmark = pytest.mark.slow

resource = pytest.importorskip("resource")
COMMAND = [sys.executable, "-m", "wikigraph"]


def capped(folder, *arguments, limit=("RLIMIT_AS", 2 * 2**30)):
    def cap():
        resource.setrlimit(getattr(resource, limit[0]), (limit[1], limit[1]))

    done = subprocess.run(
        [*COMMAND, *arguments], cwd=folder.root, capture_output=True, text=True, preexec_fn=cap, timeout=200
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def findings(folder, rule):
    report = json.loads(capped(folder, "check", "--format", "json").stdout)
    return [each["path"] for each in report["findings"] if each["rule"] == rule]


def test_each_bad_page_is_a_finding_and_the_rest_builds(folder):
    bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
        f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 30)
    )
    bad = {
        "bomb.md": f"---\n{bomb}---\n",
        "wide-bomb.md": f"---\na: &a {'x' * 100_000}\nb: [{'*a,' * 40_000}]\n---\n",
        "deep.md": f"---\na: {'[' * 100_000}{']' * 100_000}\n---\n",
        "binary.md": bytes(range(256)),
        "huge.md": "",
    }
    odd = {
        "brackets.md": "[" * 2**20,
        "quotes.md": ">" * 100_000 + " [[good]]",
        "good.md": "[[huge]] [[pipe]]",
    }
    folder.write(bad | odd)
    os.truncate(folder.wiki / "huge.md", 200 * 2**20)
    os.mkfifo(folder.wiki / "pipe.md")
    (folder.wiki / "loop.md").symlink_to("loop.md")
    (folder.wiki / "circle").symlink_to(".")
    assert findings(folder, "unreadable-page") == sorted([*bad, "pipe.md", "loop.md"])
    graph = capped(folder, "build", "-o", "-", "--format", "nt", "--base", "urn:w/").stdout
    assert "<urn:w/quotes> <https://w3id.org/wikigraph#mentions> <urn:w/good>" in graph


def test_a_chain_of_ten_thousand_parents(folder):
    folder.write({f"p{n}.md": f"---\nup: p{(n + 1) % 10_000}\n---\n" for n in range(10_000)})
    assert findings(folder, "edge-cycle") == ["p0.md"]
    folder.write({"p9999.md": ""})
    assert "9,999 rows" in capped(folder, "query", "ancestors", "--param", "page=p0").stderr


def test_a_page_with_fifty_thousand_links(folder):
    folder.write({"a.md": " ".join(f"[[Page {n}]]" for n in range(50_000)), "Page 7.md": ""})
    assert len(findings(folder, "dead-link")) == 49_999


def test_five_thousand_files_of_one_name(folder):
    folder.write(
        {f"d{n}/index.md": f"[[index]]\n[[d{n + 1}/index]]\n[[a]]" for n in range(5000)}
        | {"a.md": "[[index]]"}
    )
    assert findings(folder, "ambiguous-link") == ["a.md"]
    assert findings(folder, "stale-index-entry") == ["d4999/index.md"]


@pytest.mark.parametrize(
    "command", [["build", "-o", "-"], ["check"], ["query", "wanted"], ["rules"]], ids=lambda each: each[0]
)
def test_a_closed_pipe_is_quiet(folder, command):
    folder.write({"a.md": "[[b]]"})
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*COMMAND, *command], cwd=folder.root, stdout=writer, stderr=subprocess.PIPE, text=True
    )
    os.close(writer)
    assert done.returncode == 141 and "Error" not in done.stderr and "Exception" not in done.stderr


def test_an_ascii_locale_changes_no_data(folder):
    folder.write({"日本/Café.md": "[[É]] [[Café]] ![[図.png]]", "日本/図.png": ""})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for command in (
        ["build", "-o", "-"],
        ["check"],
        ["query", "wanted"],
        ["show", "Café"],
        ["context", "café"],
    ):
        assert folder.run(*command, env=ascii_only).stdout == folder.run(*command).stdout != ""


def test_a_full_disk_leaves_the_old_graph(folder):
    folder.write({"a.md": "", "../graph.ttl": b"old"})
    done = capped(folder, "build", limit=("RLIMIT_FSIZE", 4096))
    assert (done.returncode, "could not be written" in done.stderr) == (2, True)
    assert sorted(each.name for each in folder.root.iterdir()) == [".wiki", "graph.ttl", "wiki"]
    assert (folder.root / "graph.ttl").read_text() == "old"


def test_ctrl_c_while_writing_leaves_the_old_graph(folder):
    folder.write({"a.md": " ".join(f"[[p{n}]]" for n in range(30_000)), "../graph.rdf": b"old"})
    # A background job, as in CI, starts with Ctrl-C ignored.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        [*COMMAND, "build", "-o", "graph.rdf"],
        preexec_fn=listen,
        cwd=folder.root,
        stderr=subprocess.PIPE,
        text=True,
    ) as run:
        while not list(folder.root.glob(".wikigraph-*")) and run.poll() is None:
            time.sleep(0.002)
        run.send_signal(signal.SIGINT)
        assert "Traceback" not in run.stderr.read()
    assert run.returncode == 130
    assert (folder.root / "graph.rdf").read_text() == "old" and not list(folder.root.glob(".wikigraph-*"))


def test_a_terminal_gets_colour_and_a_progress_bar(folder):
    import pty

    folder.configure("").write({f"p{n}.md": f"[[gone{n}]]" for n in range(1300)})
    master, slave = pty.openpty()
    output = b""
    command = [*COMMAND, "check", "wiki/p1.md"]
    with subprocess.Popen(command, cwd=folder.root, stdout=slave, stderr=slave):
        os.close(slave)
        while b"Checked" not in output:
            output += os.read(master, 65536)
    os.close(master)
    assert b"Reading pages" in output and b"\x1b[33m" in output
