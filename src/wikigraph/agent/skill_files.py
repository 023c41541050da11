"""The skills in force, and the seal by which an installed one is known to be ours and unedited."""

from pathlib import Path

from wikigraph.base.stamps import is_unedited, stamped
from wikigraph.base.text import read_text
from wikigraph.policy.layers import user_folder
from wikigraph.policy.project import Project

BUILT_IN_SKILLS = Path(__file__).parent / "skills"
SKILL_FOLDERS = {"claude": ".claude/skills", "generic": ".agents/skills"}


def skills_in_force(project: Project) -> dict[str, str]:
    """Each skill's text by name. The project's file beats the user's, which beats the built-in one."""
    folders = (BUILT_IN_SKILLS, user_folder() / "skills", project.policy_folder / "skills")
    files = {file.stem: file for folder in folders for file in sorted(folder.glob("[!.]*.md"))}
    return {name: read_text(file) for name, file in files.items()}


def sealed(text: str) -> str:
    return stamped(text.rstrip("\n") + "\n\n<!-- ", " (once edited, this file is left alone) -->\n")


def is_sealed(text: str) -> bool:
    """Editors add and drop line ends at the end of a file, which is no edit."""
    return is_unedited(text.rstrip("\n") + "\n")
