"""The marked block that tells an agent about its wiki, and the instructions file that it goes in."""

import os
import re
import shlex
from pathlib import Path

from wikigraph.agent.clients import CLAUDE, GENERIC, Client
from wikigraph.agent.launch import PROGRAM
from wikigraph.agent.wording import wiki_place, wiki_rules
from wikigraph.base.errors import error_in
from wikigraph.base.git import git
from wikigraph.base.text import markdown_text, read_text
from wikigraph.policy.project import Project

_BEGIN = "<!-- wikigraph:begin v1 (`wikigraph init --agent` rewrites this block) -->"
_END = "<!-- wikigraph:end -->"
_IMPORT = f"@{GENERIC.instructions}"
_MARKER = re.compile(r"(?m)^<!-- wikigraph:(begin|end)\b.*-->[ \t]*$")


def project_text(project: Project, name: str) -> str:
    """Empty if there is no such file."""
    return read_text(project.root / name) if (project.root / name).exists() else ""


def instructions_file(project: Project, client: Client) -> str:
    """Claude Code reads no AGENTS.md once there is a CLAUDE.md, so none is made where they are in use."""
    if client is not CLAUDE:
        return client.instructions
    keeps_it = _has_own_text(project, CLAUDE.instructions) or _has_import(project)
    others = [project.root / ".claude/CLAUDE.md", project.root / "CLAUDE.local.md"]
    others += [folder / CLAUDE.instructions for folder in project.root.parents]
    if keeps_it or (project.root / CLAUDE.instructions).is_symlink() or any(map(os.path.exists, others)):
        return CLAUDE.instructions
    return (GENERIC if _agents_files(project) else CLAUDE).instructions


def hides_agents_file(project: Project) -> bool:
    """Whether a CLAUDE.md that holds only our block keeps the project's own AGENTS.md from the model."""
    return (
        (project.root / CLAUDE.instructions).exists()
        and instructions_file(project, CLAUDE) != CLAUDE.instructions
        and any(_has_own_text(project, name) for name in _agents_files(project))
    )


def _agents_files(project: Project) -> list[str]:
    """Those in the project's folder, above it, and in git below it."""
    name, root = GENERIC.instructions, project.root
    tracked = os.fsdecode(git(root, "ls-files", "-z") or b"").split("\0")
    below = [each for each in tracked if each.endswith(f"/{name}")]
    above = [str(folder / name) for folder in root.parents]
    return [each for each in (name, *above, *below) if os.path.isfile(root / each)]


def _has_own_text(project: Project, name: str) -> bool:
    return bool(without_block(project.root / name, project_text(project, name)).strip())


def _has_import(project: Project) -> bool:
    text = project_text(project, CLAUDE.instructions)
    start, end = block_span(project.root / CLAUDE.instructions, text) or (0, 0)
    return _IMPORT in text[start:end].split()


def _needs_import(project: Project) -> bool:
    """A CLAUDE.md that is only there for our block must not hide an AGENTS.md, even one that comes later."""
    root, name = project.root, CLAUDE.instructions
    is_theirs = (
        _has_own_text(project, name) or (root / name).is_symlink() or (root / ".claude" / name).exists()
    )
    return _has_import(project) or not is_theirs


def instruction_block(project: Project, name: str, command: list[str]) -> str:
    lines = [_BEGIN, "## Project wiki", "", wiki_rules(project), "", _primary_wiki(project)]
    lines += [
        "When knowledge touches another wiki too, file it in the primary wiki, point at the other page with "
        '`cross_wiki_link: "WIKI:Page"`, and tell the user that you did.',
        "",
        "Where no hook has shown them, read the wiki's hot.md and index when a session starts.",
    ]
    if command != [PROGRAM]:
        lines.append(f"If `{PROGRAM}` is not on the PATH, run it as `{shlex.join(command)}`.")
    if name == CLAUDE.instructions and _needs_import(project):
        lines += ["", _IMPORT, ""]
    return "\n".join([*lines, _END])


def _primary_wiki(project: Project) -> str:
    wikis, primary = project.config.wikis, project.config.primary_wiki or project.name
    others = ", ".join(markdown_text(name) for name in wikis if name != primary)
    return (
        f"The primary wiki is {markdown_text(primary)}, in {wiki_place(project)}."
        + f" Other wikis: {others}." * bool(others)
    )


def block_span(file: Path, text: str) -> tuple[int, int] | None:
    markers = list(_MARKER.finditer(text))
    if not markers:
        return None
    if [marker[1] for marker in markers] != ["begin", "end"]:
        raise error_in(
            file,
            text.count("\n", 0, markers[0].start()) + 1,
            "the wikigraph block needs one begin and one end marker. Correct them, or delete the block.",
        )
    return markers[0].start(), markers[1].end()


def with_block(file: Path, block: str, text: str) -> str:
    if span := block_span(file, text):
        return text[: span[0]] + block + text[span[1] :]
    return f"{text}\n{block}\n" if text else f"{block}\n"


def without_block(file: Path, text: str) -> str:
    """Takes out just what `with_block` added."""
    if (span := block_span(file, text)) is None:
        return text
    before, after = text[: span[0]], text[span[1] :].removeprefix("\n")
    if not after or before.endswith("\n\n"):
        before = before.removesuffix("\n")
    return before + after
