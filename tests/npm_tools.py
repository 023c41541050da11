"""The packages of .ci/package.json, which `npm install --prefix .ci --no-package-lock` installs."""

import subprocess

import pytest
from conftest import REPOSITORY
from servers import program


def node(package, script, *arguments):
    """What a script prints. It has the package as `tool`, and the arguments from `process.argv[1]` on."""
    folder = REPOSITORY / ".ci"
    if not (folder / "node_modules" / package).is_dir():
        pytest.skip(f"needs {package}, from .ci/package.json")
    command = [program("node", "Debian's nodejs"), "-e", f"const tool = require('{package}'); {script}"]
    done = subprocess.run(
        [*command, *arguments], cwd=folder, capture_output=True, encoding="utf-8", timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
