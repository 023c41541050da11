"""A project on disk, and the real command to run in it."""

import json
import os
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

from wikigraph import Wiki
from wikigraph.base.rdf import PREFIXES, datatype_of, is_literal, local_name, text_of
from wikigraph.graph.compilation import Compilation
from wikigraph.policy.project import Project

REPOSITORY = Path(__file__).parent.parent
EXAMPLE = REPOSITORY / "examples" / "wiki"
REAL_WIKIS = [Path(each) for each in os.environ.get("WIKIGRAPH_TEST_WIKIS", "").split(os.pathsep) if each]
TODAY = date(2026, 6, 30)
TURTLE_PREFIXES = "".join(
    f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in (PREFIXES | {"ex": "https://example.org/ns#"}).items()
)


def pytest_generate_tests(metafunc):
    """A test that takes `sample_wiki` runs on the example, and on each wiki in WIKIGRAPH_TEST_WIKIS."""
    if "sample_wiki" in metafunc.fixturenames:
        metafunc.parametrize("sample_wiki", [EXAMPLE, *REAL_WIKIS], ids=lambda wiki: wiki.parent.name)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="run the tests that are marked slow too")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Skipped and not deselected, so that a CI run without them fails. From here they are listed once."""
    if item.get_closest_marker("slow") and not item.config.getoption("--slow"):
        pytest.skip("slow, so only `make test SLOW=1` runs it")


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """No test sees the cache, config or git settings of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("WIKIGRAPH_CACHE_DIR", str(home / "cache"))
    monkeypatch.setenv("WIKIGRAPH_DAEMON_DIR", str(home))
    monkeypatch.setenv("WIKIGRAPH_DAEMON_IDLE", "20")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("WIKIGRAPH_DEBUG", "1")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent) + os.pathsep + os.environ["PATH"])


class Folder:
    """A project whose wiki is `wiki/`. File names are from the wiki, as in `../.wiki/config.toml`."""

    def __init__(self, root):
        self.root, self.wiki = root, root / "wiki"
        (root / ".wiki").mkdir(parents=True)
        self.wiki.mkdir()

    def write(self, files):
        for name, content in files.items():
            file = Path(os.path.normpath(self.wiki / name))
            file.parent.mkdir(parents=True, exist_ok=True)
            if name.endswith(".ttl") and isinstance(content, str):
                content = TURTLE_PREFIXES + content
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def configure(self, text):
        return self.write({"../.wiki/config.toml": text})

    def run(self, *arguments, exits=(0,), stdin="", env=None, cwd=None):
        done = subprocess.run(
            [sys.executable, "-m", "wikigraph", *map(str, arguments)],
            cwd=cwd or self.root,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=os.environ | (env or {}),
            timeout=300,
        )
        assert done.returncode in exits and "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--format", "json", exits=(0, 1)).stdout)

    def git(self, *arguments, day="2026-01-01"):
        moment = f"{day}T12:00:00+00:00"
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        dates = {"GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment}
        command = ["git", *identity, *map(str, arguments)]
        return subprocess.run(
            command, cwd=self.root, env=os.environ | dates, check=True, capture_output=True, text=True
        ).stdout

    def commit(self, files=None, subject="Edit", day="2026-01-01"):
        self.write(files or {})
        if not (self.root / ".git").exists():
            self.git("init", "-q")
        self.git("add", "-A")
        self.git("commit", "-qm", subject, "--allow-empty", day=day)
        return self

    def compile(self, **options):
        return Compilation(Project(self.wiki), **options)

    def facts(self):
        """As `a.md wg:up b.md`, `a.md field:n "4"^^integer`, `missing:name`, `file:path`."""
        compilation = self.compile()
        base, paths = compilation.project.base, compilation.site.paths

        def show(term):
            if is_literal(term):
                return f'"{text_of(term)}"' + (
                    f"^^{local_name(datatype_of(term))}" if datatype_of(term) else ""
                )
            text = text_of(term)
            starts = {
                **PREFIXES,
                "ex": "https://example.org/ns#",
                "missing": base + ".missing/",
                "file": base + ".file/",
            }
            short = (f"{prefix}:{text[len(iri) :]}" for prefix, iri in starts.items() if text.startswith(iri))
            return paths.get(term) or next(short, text).replace("rdf:type", "a")

        return {" ".join(map(show, triple)) for triple in compilation.facts.triples()}

    def findings(self, *rules):
        """As `rule path:line`."""
        return [
            f"{each.rule} {each.path}:{each.line}"
            for each in Wiki(self.wiki).check(select=rules, today=TODAY)
        ]


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "project")
