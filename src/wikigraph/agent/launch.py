"""The command line by which an agent starts this install of wikigraph."""

import os
import re
import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from wikigraph.base.errors import install_hint

PROGRAM = "wikigraph"
MCP_REMEDY = install_hint("mcp")
_AS_MODULE = ["-P", "-m", PROGRAM]


def has_mcp_sdk() -> bool:
    return find_spec("mcp") is not None


def own_command() -> list[str]:
    """The bare name, which suits a whole team, if it works without activating an environment."""
    import sysconfig

    folders = [
        sysconfig.get_path("scripts"),
        sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user")),
    ]
    script = shutil.which(PROGRAM, path=os.pathsep.join(folders))
    if script is None:
        return [Path(sys.executable).as_posix(), *_AS_MODULE]
    is_environment = sys.prefix != sys.base_prefix or Path(sys.prefix, "conda-meta").is_dir()
    lasting = [
        each for each in os.get_exec_path() if not (is_environment and Path(each).is_relative_to(sys.prefix))
    ]
    found = shutil.which(PROGRAM, path=os.pathsep.join(lasting))
    return [PROGRAM] if found and _is_same_script(found, script) else [Path(script).as_posix()]


def _is_same_script(one: str, other: str) -> bool:
    """pipx and uv put a link on the PATH, or on Windows a copy."""
    import filecmp

    return filecmp.cmp(one, other, shallow=False)


def is_plain(words: list[str], *arguments: str) -> bool:
    """Whether a command is wikigraph with just these arguments, as `own_command` gives it on some machine."""
    start = words[: -len(arguments)]
    if not start or words[len(start) :] != list(arguments):
        return False
    name = start[0].rpartition("/")[2].lower().removesuffix(".exe")
    if not (start[0] == PROGRAM or re.match(r"/|[A-Za-z]:/", start[0])):
        return False
    return name.startswith("python") if start[1:] == _AS_MODULE else name == PROGRAM and not start[1:]


def skill_for(command: list[str], skill: str) -> str:
    """A skill that names `wikigraph`, made to run this command too without asking for approval."""
    import yaml

    head = re.match(r"(?s)---\n(.*?\n)---\n", skill)
    if command == [PROGRAM] or not head or f"Bash({PROGRAM}" not in head[1]:
        return skill
    try:
        fields = yaml.safe_load(head[1])
    except yaml.YAMLError:
        return skill
    if not isinstance(fields, dict) or "allowed-tools" not in fields:
        return skill
    line, allowed = shlex.join(command), fields["allowed-tools"]
    twins = [f"Bash({line}{rest})" for rest in re.findall(rf"Bash\({PROGRAM}([ :][^()]*|)\)", str(allowed))]
    fields["allowed-tools"] = (
        [*allowed, *twins] if isinstance(allowed, list) else ", ".join([str(allowed), *twins])
    )
    written = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=sys.maxsize)
    return f"---\n{written}---\n\nHere `{PROGRAM}` is run as `{line}`.\n{skill[head.end() :]}"


def words_of(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return []
