"""`init --ci`: a workflow that is green today, and red at the first new error or warning."""

import json
import re
import shlex
from collections.abc import Container
from datetime import date
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import tomlkit

from wikigraph.base.atomic import write_atomically
from wikigraph.base.git import git, repository_of
from wikigraph.base.text import counted
from wikigraph.check.accept import accept_findings
from wikigraph.check.baseline import configured_baseline
from wikigraph.check.clone import as_cloned
from wikigraph.check.rules import rules_in_force
from wikigraph.check.run import Check
from wikigraph.edit.draft import Outcome
from wikigraph.edit.files import read_file, save, shown_path
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.git_ignores import GitIgnores
from wikigraph.policy.project import Project

_SETTINGS = {"fail_on": "warning", "baseline": ".wiki/baseline.json"}
_UNKNOWN_SOURCE = "git+WIKIGRAPH_URL@COMMIT"
_WORKFLOW = """\
name: wiki
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    defaults:
      run:
        working-directory: {folder}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # So that git can date the pages.
      - run: {install}
      - if: github.event_name != 'pull_request'
        run: wikigraph check --format github
      # A pull request is checked out merged into its base, which is then HEAD^.
      - if: github.event_name == 'pull_request'
        run: wikigraph diff HEAD^ --format markdown >> "$GITHUB_STEP_SUMMARY"
      - if: github.event_name == 'pull_request'
        run: wikigraph check --since HEAD^ --format github
"""


def set_up_ci(project: Project, today: date) -> Outcome:
    """A setting, a baseline or a workflow that is already there is kept."""
    found = read_file(project, project.config_file)
    settings = tomlkit.parse(found.text)
    notes = _add_settings(project, settings)
    written = save(project, [found.changed_to(settings.as_string())])
    project = Project(project.wiki, cache=project.cache.enabled, feedback=project.feedback)
    if (baseline := configured_baseline(project)) and not baseline.exists():
        check = Check(Compilation(project), today=today, baseline=None)
        accept_findings(check, baseline)
        written.append(baseline)
        notes.append(
            f"The baseline accepts today's {counted(len(check.every_hit), 'finding')}. "
            f'With fail_on = "{project.config.fail_on}" a new one fails. `check --no-baseline` shows all.'
        )
    for file in filter(
        GitIgnores(project.flavor.place).ignores, filter(None, (project.config_file, baseline))
    ):
        notes.append(f"git ignores {shown_path(project, file)}, which CI needs. Add it with `git add -f`.")
    top = repository_of(project.root) or project.root
    workflow = top / ".github" / "workflows" / "wiki.yml"
    if workflow.exists() or workflow.is_symlink() or not workflow.resolve().is_relative_to(top):
        return Outcome(written, [*notes, f"Kept {shown_path(project, workflow)} as it is."])
    source = _own_source()
    texts = {
        "folder": project.root.relative_to(top).as_posix(),
        "install": f"pipx install {shlex.quote(source)}",
    }
    workflow.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(
        workflow, _WORKFLOW.format_map({key: _scalar(text) for key, text in texts.items()}).encode()
    )
    if top.suffix == ".wiki" or (project.flavor.name == "github-wiki" and project.wiki == top):
        notes.append("GitHub runs no workflow in a wiki's own repository. Push it to an ordinary one too.")
    if source == _UNKNOWN_SOURCE:
        notes.append(f"This wikigraph came from no git address. In the workflow, replace {source} with one.")
    return Outcome([*written, workflow], notes)


def _add_settings(project: Project, settings: tomlkit.TOMLDocument) -> list[str]:
    """Returns what the user should know."""
    notes, flavor = [], project.flavor.name
    is_new = "baseline" not in settings and not (project.root / _SETTINGS["baseline"]).exists()
    if is_new and (raised := _only_for_ci(project, settings.get("rules", {}))):
        settings.setdefault("rules", tomlkit.table()).update(dict.fromkeys(raised, "warning"))
        notes.append(f"Made {', '.join(raised)} a warning, for a deleted page whose links need none.")
    if is_new and project.flavor.has_a_tool and "loose-link" not in settings.get("rules", {}):
        notes.append(
            'To warn of a link that the wiki\'s tool may not follow, set loose-link = "warning" in [rules].'
        )
    for key, value in _SETTINGS.items():
        settings.setdefault(key, value)
    if (clone := as_cloned(project)) and clone.flavor.name != flavor:
        settings["flavor"] = flavor
        notes.append(f'Chose flavor = "{flavor}", as git ignores what would show that in CI.')
    return notes


def _only_for_ci(project: Project, configured: Container[str]) -> list[str]:
    """The rules that are of use only beside a baseline, less those that the config has set."""
    rules = project.derived(rules_in_force)
    return [name for name, rule in rules.items() if rule.header("ci") and name not in configured]


def _scalar(text: str) -> str:
    """GitHub would evaluate `${{ }}` even within quotes."""
    return (
        text
        if re.fullmatch(r"[\w./][\w./@+ -]*(?:://[\w./@-]+)?", text)
        else json.dumps(text.replace("${{", "${{ '${{' }}"))
    )


def _own_source() -> str:
    """The address and the commit that this very wikigraph was installed from."""
    try:
        origin = json.loads(distribution("wikigraph").read_text("direct_url.json") or "{}")
    except PackageNotFoundError:
        origin = {}
    url, commit = origin.get("url", ""), origin.get("vcs_info", {}).get("commit_id")
    if url.startswith("file:") and (clone := Path(url2pathname(urlsplit(url).path))).is_dir():
        asked = (git(clone, "remote", "get-url", "origin"), git(clone, "rev-parse", "HEAD"))
        url, commit = ((each or b"").decode(errors="replace").strip() for each in asked)
    # Without a user or a token, which a workflow must not show.
    address = re.fullmatch(r"(?:(?:https|ssh)://(?:[^/]*@)?|[\w-]+@)([\w.-]+)[/:]([\w./-]+)", url)
    return f"git+https://{address[1]}/{address[2]}@{commit}" if address and commit else _UNKNOWN_SOURCE
