"""`init`: adopting a wiki, or starting one."""

import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from wikigraph.base.errors import WikigraphError
from wikigraph.base.feedback import Collected, Feedback
from wikigraph.edit import generated
from wikigraph.edit.adoption import Fit, fit_of
from wikigraph.edit.draft import Outcome
from wikigraph.edit.files import Change, make_executable, read_file, save, shown_path
from wikigraph.edit.hot import NEW_HOT
from wikigraph.edit.lock import locked
from wikigraph.edit.log import NEW_LOG
from wikigraph.edit.prose import inline
from wikigraph.graph.inner_wikis import wikis_inside
from wikigraph.graph.site import Site
from wikigraph.policy.config import VERSION
from wikigraph.policy.locate import (
    config_file,
    configured_wiki,
    default_wiki,
    project_root,
)
from wikigraph.policy.project import Project
from wikigraph.policy.settings import DEFAULTS_FILE
from wikigraph.read.discover import discover, name_of
from wikigraph.read.tree import Tree, View
from wikigraph.read.yaml_repair import quoted

_GIT_FILES = {
    ".gitignore": "/dist/\n",
    ".gitattributes": "*.sh text eol=lf\n",  # A shell cannot run a script that was checked out with CRLF.
    # This one file is committed, so that a fresh clone has the folder.
    "state/.gitignore": "*\n!.gitignore\n",
}


def init_project(
    given: Path | None, profiles: Sequence[str], today: date, *, cache: bool, feedback: Feedback
) -> tuple[Project, Outcome]:
    """Write what is missing and refresh what is out of date. What a user has edited stays as it is."""
    inner = None if given else _only_wiki_inside(Path.cwd().resolve())
    wiki = _wiki_for(given or inner)
    wiki.mkdir(parents=True, exist_ok=True)
    project = Project(wiki, cache=cache, feedback=feedback)
    with locked(project):
        notes = _profile_notes(project, profiles)
        if inner:
            notes.append(
                f'Chose the wiki in {shown_path(project, wiki)}. For every page here, set wiki = ".".'
            )
        is_adopted = not project.config_file.exists() and _has_pages(project)
        fit = fit_of(project, profiles, today) if is_adopted else Fit(list(profiles))
        notes += fit.notes
        written = save(project, _unless_there(project, {project.config_file: _config(project, fit)}))
        project = Project(wiki, cache=cache, feedback=feedback)  # With the profiles in force.
        git_files = {project.policy_folder / name: text for name, text in _GIT_FILES.items()}
        changes = _unless_there(project, git_files | _first_pages(project, today))
        scripts = generated.scripts(project)
        for file, text in {generated.schema_file(project): generated.schema_text(project), **scripts}.items():
            found = read_file(project, file)
            if found.exists and generated.state_of(found.text, text) == "edited":
                notes.append(
                    f"Kept {shown_path(project, file)}, as it has your own text. Delete it for a new one."
                )
                continue
            changes.append(found.changed_to(text, executable=file in scripts))
            if found.exists and file in scripts:
                make_executable(file)
        return project, Outcome(written + save(project, changes), notes)


def _only_wiki_inside(here: Path) -> Path | None:
    """As a code base has it under a name other than `wiki`."""
    if default_wiki(here).resolve() != here or project_root(here) != here or config_file(here).exists():
        return None
    inner = wikis_inside(Project(here, cache=False, feedback=Collected()))
    return here / inner[0] if len(inner) == 1 else None


def _wiki_for(given: Path | None) -> Path:
    here = Path.cwd().resolve()
    if given is None:
        wiki = default_wiki(here).resolve()
        is_bare = wiki == here and not config_file(project_root(here)).exists() and not _has_own_pages(here)
        wiki = here / "wiki" if is_bare and here.name != "wiki" and here.suffix != ".wiki" else wiki
    else:
        wiki = given.resolve()
    if os.path.lexists(wiki) and not wiki.is_dir():
        raise WikigraphError(
            f"{given or wiki} is a file. Name the folder that holds the pages, or is to hold them."
        )
    root = project_root(wiki)
    if config_file(root).is_file() and (own := configured_wiki(root).resolve()) != wiki:
        raise WikigraphError(
            f"The project {root} has its wiki in {own}. To move it, change `wiki` in {config_file(root)}. "
            f"For a second wiki, make the folder {wiki / '.wiki'} first."
        )
    return wiki


def _has_own_pages(folder: Path) -> bool:
    """A README, a CHANGELOG and their like do not make a code base a wiki."""
    names = map(name_of, discover(View(Tree()), folder, folder, ()).pages)
    return any(not (name.isascii() and name.isupper()) and name.lower() != "readme" for name in names)


def _unless_there(project: Project, texts: dict[Path, str]) -> list[Change]:
    return [
        read_file(project, file).changed_to(text) for file, text in texts.items() if not os.path.lexists(file)
    ]


def _profile_notes(project: Project, profiles: Sequence[str]) -> list[str]:
    if not project.config_file.exists() or set(profiles) <= set(project.config.profiles):
        return []
    return [
        f"The config was kept as it is. To change the profile, set {_profile_setting(profiles)} "
        f"in {shown_path(project, project.config_file)}, and run this again."
    ]


def _profile_setting(profiles: Sequence[str]) -> str:
    names = ", ".join(map(quoted, profiles))
    return f"profile = {names}" if len(profiles) == 1 else f"profile = [{names}]"


def _config(project: Project, fit: Fit) -> str:
    lines = [
        f"version = {VERSION}",
        f"wiki = {quoted(shown_path(project, project.wiki))}",
        *([_profile_setting(fit.profiles)] if fit.profiles else []),
        "",
        "# Pages keep their IRIs while these stay, wherever the project is cloned.",
        f"name = {quoted(project.name)}",
        f"base = {quoted(project.base)}",
        "",
        *(
            ["[rules]", *(f'{name} = "{level}"' for name, level in fit.severities.items()), ""]
            * bool(fit.severities)
        ),
        "# What `wikigraph record` writes by default. An event without a page goes to the log.",
        *(f"# {line}".rstrip() for line in DEFAULTS_FILE.read_text(encoding="utf-8").splitlines()),
    ]
    return "\n".join(lines) + "\n"


def _has_pages(project: Project) -> bool:
    try:
        Site(project)
    except WikigraphError:
        if discover(View(project.tree), project.wiki, project.root, ()).pages:  # The fault is in `exclude`.
            raise
        return False
    return True


def _first_pages(project: Project, today: date) -> dict[Path, str]:
    if _has_pages(project):
        return {}
    hot = project.vocabulary.hot_names[0]
    texts = {
        "index": f"---\ntype: index\n---\n\n# {inline(project.name)}\n\n"
        f"Start with [[{hot}]] for the current state. The [[log]] says what was done, and when.\n",
        "log": f"{NEW_LOG}\n## [{today}] init | Started the wiki\n",
        hot: NEW_HOT,
    }
    # An index or a log in the project root serves the wiki, and a second one would hide it.
    in_root = {file.stem.lower() for file in project.root.glob("*.[mM][dD]")} - {hot}
    return {project.wiki / f"{name}.md": text for name, text in texts.items() if name not in in_root}
