"""The files that `init` generates. Each carries a checksum, which tells an old one from an edited one."""

from pathlib import Path
from typing import Literal

from wikigraph.base.stamps import is_unedited, stamped
from wikigraph.base.text import read_text
from wikigraph.policy.project import Project
from wikigraph.policy.prose import prose_schema

State = Literal["missing", "current", "stale", "edited"]
_NOTE = "`wikigraph init` keeps this file up to date until you edit it. "
_PRELUDE = """
if ! command -v wikigraph >/dev/null 2>&1; then
    echo "$0: wikigraph was not found. Install it, or put its folder on PATH." >&2
    exit 2
fi
CDPATH= cd -- "$(dirname -- "$0")/../.." || exit 2

"""
_SCRIPTS = {
    "verify.sh": """\
# Exit 0: clean. 1: errors. 2: there is no wiki, or it could not be checked.
# Put checks of your own in .wiki/scripts/verify-ext.sh.
wikigraph check
status=$?
[ "$status" -le 1 ] || exit 2

extension=.wiki/scripts/verify-ext.sh
if [ -x "$extension" ]; then
    "$extension" || status=1
elif [ -f "$extension" ]; then
    sh "$extension" || status=1
fi
exit "$status"
""",
    "freshness.sh": """\
# Exit 1 if a source has changed, or is gone, since a page recorded its sha.
exec wikigraph lint --select source-drift --fail-on info
""",
    "publish.sh": """\
# Writes the static files to .wiki/dist/. Exit 0 only if it did.
exec wikigraph publish
""",
}


def schema_file(project: Project) -> Path:
    return project.policy_folder / "context" / "schema.md"


def schema_text(project: Project) -> str:
    return stamped(f"<!-- {_NOTE}", f" -->\n\n{prose_schema(project)}")


def schema_state(project: Project) -> State:
    """Whether `.wiki/context/schema.md` says what the ontology and shapes in force do."""
    file = schema_file(project)
    return state_of(read_text(file), schema_text(project)) if file.exists() else "missing"


def scripts(project: Project) -> dict[Path, str]:
    folder = project.policy_folder / "scripts"
    return {
        folder / name: stamped(f"#!/bin/sh\n# {_NOTE}", _PRELUDE + text) for name, text in _SCRIPTS.items()
    }


def state_of(text: str, wanted: str) -> State:
    if text == wanted:
        return "current"
    return "stale" if is_unedited(text) else "edited"
