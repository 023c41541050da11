"""The marked block that tells an agent about its wiki, in CLAUDE.md or AGENTS.md."""

import re
import shlex
from pathlib import Path

from wikigraph.agent.launch import PROGRAM
from wikigraph.agent.wording import wiki_place, wiki_rules
from wikigraph.base.errors import error_in
from wikigraph.base.text import markdown_text
from wikigraph.policy.project import Project

INSTRUCTION_FILES = {"claude": "CLAUDE.md", "generic": "AGENTS.md"}
_BEGIN = "<!-- wikigraph:begin v1 (`wikigraph init --agent` rewrites this block) -->"
_END = "<!-- wikigraph:end -->"
_MARKER = re.compile(r"(?m)^<!-- wikigraph:(begin|end)\b.*-->[ \t]*$")


def instruction_block(project: Project, command: list[str]) -> str:
    lines = [_BEGIN, "## Project wiki", "", wiki_rules(project), "", _primary_wiki(project)]
    lines += [
        "When knowledge touches another wiki too, file it in the primary wiki, point at the other page with "
        '`cross_wiki_link: "WIKI:Page"`, and tell the user that you did.',
        "",
        "Where no hook has shown them, read the wiki's hot.md and index when a session starts.",
    ]
    if command != [PROGRAM]:
        lines.append(f"If `{PROGRAM}` is not on the PATH, run it as `{shlex.join(command)}`.")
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
