import os
import subprocess
import sys
import zipfile

import pytest
from conftest import EXAMPLE, REPOSITORY

import wikigraph

pytestmark = pytest.mark.slow


def test_the_wheel_works_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, REPOSITORY]
    subprocess.run(build, check=True, capture_output=True)  # Through the sdist, as pip would.
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, "-m", "wikigraph", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, check=True, capture_output=True, text=True
        ).stdout

    assert str(tmp_path / "site") in run("rules", "unused-experiment", "--wiki", EXAMPLE)
    assert "wg:extendedBy" in run("build", EXAMPLE, "-o", "-")
    assert "one-way-edge" in run("check", EXAMPLE, "--show-info")
    assert "Tree Canopy" in run("query", "hubs", "--wiki", EXAMPLE)
    package = REPOSITORY / "src"
    sources = {
        file.relative_to(package)
        for file in (package / "wikigraph").rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    assert [file for file in sources if not (tmp_path / "site" / file).exists()] == []


def test_the_public_api():
    assert wikigraph.__all__ == [
        "Context",
        "Finding",
        "Match",
        "Rows",
        "Wiki",
        "WikigraphError",
        "__version__",
    ]
    assert all(getattr(wikigraph, name) for name in wikigraph.__all__)


def test_a_build_imports_no_heavy_library(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "wikigraph", "build", EXAMPLE, "--no-cache"]
    imports = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stderr
    assert [name for name in ("rdflib", "owlrl", "networkx", "pyshacl") if name in imports] == []
