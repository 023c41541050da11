"""Finding the wiki and its project root."""

import re
from pathlib import Path

from wikigraph.base.errors import WikigraphError
from wikigraph.base.git import git, repository_of
from wikigraph.policy.config import load_config, setting_error
from wikigraph.read.discover import is_tool_folder

POLICY_FOLDER = ".wiki"


def config_file(root: Path) -> Path:
    return root / POLICY_FOLDER / "config.toml"


def configured_wiki(root: Path) -> Path:
    """Where a project's config puts its wiki. The folder need not exist."""
    setting = load_config(config_file(root)).wiki
    return wiki_by_convention(root) if setting is None else root / setting.replace("\\", "/")


def default_wiki(start: Path) -> Path:
    """The wiki that a command run in `start` means when it is given none."""
    for folder in (start, *start.parents):
        if (file := config_file(folder)).is_file():
            wiki = configured_wiki(folder)
            if not wiki.is_dir():
                raise setting_error(file, "wiki", f"'wiki' names {wiki}, which is not a folder.")
            if not wiki.resolve().is_relative_to(folder.resolve()):
                raise setting_error(
                    file,
                    "wiki",
                    f"{wiki.resolve()} is outside the project, where this config does not apply. "
                    f"Move {POLICY_FOLDER}/ to a folder above the wiki.",
                )
            return wiki
    return wiki_by_convention(start)


def wiki_by_convention(folder: Path) -> Path:
    clones = [
        each for each in (folder / "wiki").glob("*.wiki") if each.is_dir() and each.name != POLICY_FOLDER
    ]
    if len(clones) == 1:
        return clones[0]
    return folder / "wiki" if (folder / "wiki").is_dir() else folder


def existing_wiki(given: Path | None) -> Path:
    if given is None:
        return default_wiki(Path.cwd()).resolve()
    if not given.is_dir():
        state = "is a file" if given.exists() else "does not exist"
        raise WikigraphError(f"{given} {state}. Name the folder that holds the wiki's pages.")
    return given.resolve()


def project_root(wiki: Path) -> Path:
    for folder in (wiki, *wiki.parents):
        if (folder / POLICY_FOLDER).is_dir():
            return folder
    if repository := repository_of(wiki):
        outer = repository_of(repository.parent) if repository.name.endswith(".wiki") else None
        return outer or repository
    return wiki.parent if wiki.name == "wiki" else wiki


def default_name(root: Path) -> str:
    """The git remote's repository name, else the folder's."""
    if repository_of(root):
        listed = git(root, "config", "--local", "--get-regexp", r"^remote\..*\.url$") or b""
        urls = dict(line.partition(" ")[::2] for line in listed.decode(errors="replace").splitlines())
        if url := urls.get("remote.origin.url") or next(iter(urls.values()), ""):
            name = re.split(r"[/:\\]", url.rstrip("/").removesuffix(".git").rstrip("/"))[-1]
            return name or root.name
    return root.name or "wiki"


def enclosing_wiki(folder: Path) -> Path:
    """The wiki that a config names, if this folder is a visible part of it. Else the folder itself."""
    root = project_root(folder)
    if load_config(config_file(root)).wiki is None or not folder.is_relative_to(
        wiki := configured_wiki(root).resolve()
    ):
        return folder
    return folder if any(map(is_tool_folder, folder.relative_to(wiki).parts)) else wiki


def _has_wiki_name(folder: Path) -> bool:
    return folder.name == "wiki" or folder.suffix == ".wiki"


def vault_around(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".obsidian").is_dir()), None)


def apparent_wiki(folder: Path) -> Path | None:
    """The nearest folder at or above this one, within its project, that looks like the top of a wiki."""
    for each in (folder, *folder.parents):
        if (each / ".obsidian").is_dir() or (
            _has_wiki_name(each) and (each == folder or any(each.glob("*.md")))
        ):
            return each
        if (each / ".git").exists() or (each / POLICY_FOLDER).is_dir():
            break
    return None


def larger_wiki(wiki: Path, *, is_configured: bool) -> Path | None:
    """The wiki that this one seems to be only a part of."""
    larger = enclosing_wiki(wiki) if is_configured else apparent_wiki(wiki)
    if larger and (larger / ".obsidian").is_dir() and larger.is_relative_to(project_root(wiki)):
        return None  # Links to the rest of a vault resolve, to its files.
    return larger if larger != wiki else None


def wiki_holding(files: list[Path]) -> Path:
    """The wiki that some page files belong to: the current folder's if it holds one, else their own."""
    here = default_wiki(Path.cwd()).resolve()
    if config_file(project_root(files[0].parent)).is_file() and project_root(files[0].parent) != project_root(
        here
    ):
        return default_wiki(files[0].parent)
    apparent = vault_around(files[0].parent) or apparent_wiki(files[0].parent)
    if apparent and here == Path.cwd().resolve() and not config_file(project_root(here)).is_file():
        return apparent  # The current folder was only a guess.
    if any(file.is_relative_to(here) for file in files) or files[0].is_relative_to(project_root(here)):
        return here
    return next(filter(_has_wiki_name, files[0].parents), None) or project_root(files[0].parent)
