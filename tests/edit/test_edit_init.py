"""`init`, and the scripts that it writes."""

import shutil
import subprocess
import sys
import tomllib

import pytest
from conftest import Folder

from wikigraph.base.git import blob_hash
from wikigraph.edit.generated import schema_state
from wikigraph.policy.project import Project

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="runs shell scripts")


@pytest.fixture
def bare(folder):
    (folder.root / ".wiki").rmdir()
    folder.wiki.rmdir()
    return folder


def snapshot(root):
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in root.rglob("*") if file.is_file()}


def script(folder, name, **options):
    file = folder.root / ".wiki/scripts" / name
    return subprocess.run([file], cwd=folder.root, capture_output=True, text=True, check=False, **options)


@pytest.mark.parametrize(
    ("profile", "kind"), [("research", "experiment"), ("docs", "skill"), ("personal", "thread")]
)
def test_a_new_wiki_is_clean_and_a_second_run_changes_nothing(bare, profile, kind):
    bare.run("init", "--profile", profile)
    assert sorted(file.name for file in bare.wiki.iterdir()) == ["hot.md", "index.md", "log.md"]
    assert tomllib.loads((bare.root / ".wiki/config.toml").read_text()) == {
        "version": 1,
        "wiki": "wiki",
        "profile": profile,
        "name": "project",
        "base": "urn:wiki:project/",
    }
    assert f"| `{kind}` |" in (bare.root / ".wiki/context/schema.md").read_text()
    bare.run("check", "--fail-on", "warning")
    before = snapshot(bare.root)
    assert "Wrote" not in bare.run("init", "--profile", profile).stderr
    assert snapshot(bare.root) == before


def test_adopting_touches_no_page(bare, sample_wiki):
    shutil.copytree(sample_wiki, bare.wiki)
    before = snapshot(bare.wiki)
    bare.run("init")
    assert snapshot(bare.wiki) == before and Project(bare.wiki).config.wiki == "wiki"


@pytest.mark.parametrize(
    ("page", "wiki"),
    [("../README.md", "wiki"), ("../Owl.md", "."), ("../wiki/p.wiki/Home.md", "wiki/p.wiki")],
)
def test_where_the_wiki_is_when_none_is_named(bare, page, wiki):
    bare.commit({page: "Text"}).run("init")
    assert tomllib.loads((bare.root / ".wiki/config.toml").read_text())["wiki"] == wiki


def test_a_log_in_the_project_root_is_not_hidden_by_a_new_one(bare):
    bare.write({"../log.md": "# Log\n"}).run("init", "wiki")
    bare.run("record", "lint", "--today", "2026-06-30")
    assert (bare.root / "log.md").read_text() == "# Log\n\n## [2026-06-30] lint\n"
    bare.run("check", "--fail-on", "warning")


def test_generated_files_are_refreshed_until_someone_edits_them(folder):
    def state():
        return schema_state(Project(folder.wiki))

    schema, verify = folder.root / ".wiki/context/schema.md", folder.root / ".wiki/scripts/verify.sh"
    assert state() == "missing"
    folder.run("init")
    assert state() == "current"
    schema.write_bytes(schema.read_bytes().replace(b"\n", b"\r\n"))
    folder.write({"../.wiki/ontology/own.ttl": 'ex:Recipe a owl:Class ; skos:notation "recipe" .'})
    assert state() == "stale"
    folder.run("init")
    assert state() == "current" and b"| `recipe` |" in schema.read_bytes()
    for file in (schema, verify, folder.root / ".wiki/config.toml", folder.root / ".wiki/.gitignore"):
        file.write_bytes(file.read_bytes() + b"# mine\n")
    before = snapshot(folder.root)
    said = folder.run("init", "--profile", "docs").stderr
    assert state() == "edited" and snapshot(folder.root) == before
    assert "Kept .wiki/scripts/verify.sh" in said and 'set profile = "docs"' in said


def test_a_file_or_a_second_wiki_is_refused(folder):
    folder.run("init")
    assert "is a file" in folder.run("init", "wiki/index.md", exits=(2,)).stderr
    assert "has its wiki in" in folder.run("init", "other", exits=(2,)).stderr
    assert not (folder.root / "other").exists()


def test_a_clone_has_the_state_folder_and_git_ignores_what_is_in_it(folder, tmp_path):
    folder.run("init")
    folder.commit().git("clone", "-q", ".", tmp_path / "clone")
    folder.run("check", cwd=tmp_path / "clone")
    folder.write({"../../clone/.wiki/dist/index.html": ""})
    assert (tmp_path / "clone/.wiki/state/last-lint.json").exists()
    assert folder.git("-C", tmp_path / "clone", "status", "--porcelain") == ""
    assert Project(tmp_path / "clone/wiki").base == "urn:wiki:project/"


@posix_only
def test_verify(folder):
    folder.run("init")
    assert script(folder, "verify.sh").returncode == 0
    folder.write({"../.wiki/scripts/verify-ext.sh": "echo extension; exit 7"})
    done = script(folder, "verify.sh")
    assert (done.returncode, done.stdout) == (1, "extension\n")
    folder.write({"../.wiki/scripts/verify-ext.sh": "#!/bin/sh\necho extension", "a.md": "up:: [[Nowhere]]"})
    (folder.root / ".wiki/scripts/verify-ext.sh").chmod(0o755)
    done = script(folder, "verify.sh")
    assert done.returncode == 1 and done.stdout.endswith("extension\n")
    shutil.rmtree(folder.wiki)
    assert script(folder, "verify.sh").returncode == 2


@posix_only
def test_freshness(folder):
    page = f"---\nsources:\n  - path: raw/a.txt\n    sha: {blob_hash(b'one')}\n---\n"
    folder.write({"a.md": page, "../raw/a.txt": "one"}).run("init")
    assert script(folder, "freshness.sh").returncode == 0
    assert script(folder.write({"../raw/a.txt": "two"}), "freshness.sh").returncode == 1


@posix_only
def test_publish(folder):
    folder.run("init")
    assert script(folder, "publish.sh").returncode == 0 and any((folder.root / ".wiki/dist").iterdir())
    shutil.rmtree(folder.wiki)
    assert script(folder, "publish.sh").returncode == 2


@posix_only
def test_scripts_say_when_wikigraph_is_missing(tmp_path):
    folder = Folder(tmp_path / 'a $project\'s "name"')
    folder.run("init")
    for name in ("verify.sh", "freshness.sh", "publish.sh"):
        done = script(folder, name, env={"PATH": str(tmp_path)})
        assert done.returncode == 2 and "wikigraph was not found" in done.stderr
    assert script(folder, "verify.sh").returncode == 0
