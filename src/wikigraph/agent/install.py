"""`init --agent` and `init --uninstall`. Every change is worked out before the first file is written."""

from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from functools import partial
from pathlib import Path

from wikigraph.agent import settings
from wikigraph.agent.instructions import INSTRUCTION_FILES, instruction_block, with_block, without_block
from wikigraph.agent.launch import MCP_REMEDY, PROGRAM, has_mcp_sdk, is_plain, own_command
from wikigraph.agent.protocol import EVENTS
from wikigraph.agent.skill_files import SKILL_FOLDERS, is_sealed, sealed, skills_in_force
from wikigraph.base.errors import WikigraphError, did_you_mean
from wikigraph.base.text import read_text
from wikigraph.edit.files import Change, read_file, save, shown_path
from wikigraph.policy.project import Project


def install_agent(project: Project, agent: str) -> list[str]:
    """Returns the lines to show the user."""
    if agent not in INSTRUCTION_FILES:
        raise WikigraphError(f"There is no agent '{agent}'.{did_you_mean(agent, INSTRUCTION_FILES)}")
    plan, command = _Plan(project), own_command()
    if agent == "claude":
        plan.edit_json(settings.SETTINGS, lambda each: settings.add_hooks(each, command))
        plan.edit_json(settings.SERVERS, lambda each: settings.add_server(each, command))
        plan.remarks += _customised(plan)
        if command != [PROGRAM]:
            plan.remarks.append(
                f"The hooks run {command[0]}, as it is on no lasting PATH. "
                "On another machine, run `wikigraph init --agent claude` again."
            )
        if not has_mcp_sdk():
            plan.remarks.append(f"The MCP server will not start without the MCP SDK. {MCP_REMEDY}")
    name, block = INSTRUCTION_FILES[agent], instruction_block(project, command)
    plan.edit(name, partial(with_block, project.root / name, block))
    for skill, text in skills_in_force(project).items():
        name = f"{SKILL_FOLDERS[agent]}/{skill}/SKILL.md"
        plan.edit(name, partial(_unless_edited, sealed(text)))
        if plan.text(name) and not is_sealed(plan.text(name)):
            plan.remarks.append(f"Kept {name}, which is the project's own.")
    return plan.carry_out("The agent's files were already up to date.")


def uninstall_agent(project: Project) -> list[str]:
    """Takes out what `install_agent` put in, for every agent. The wiki stays."""
    plan = _Plan(project)
    for name in (settings.SETTINGS, settings.LOCAL_SETTINGS):
        plan.edit_json(name, settings.remove_hooks)
    plan.edit_json(settings.SERVERS, settings.remove_server)
    plan.remarks += _customised(plan)
    for name in INSTRUCTION_FILES.values():
        plan.edit(name, partial(without_block, project.root / name))
    for folder in SKILL_FOLDERS.values():
        for file in sorted((project.root / folder).glob("*/SKILL.md")):
            plan.edit(shown_path(project, file), partial(_unless_edited, ""))
    return plan.carry_out("There was nothing of wikigraph's in the agent's files.")


def _unless_edited(wanted: str, present: str) -> str:
    return wanted if not present or is_sealed(present) else present


def _customised(plan: "_Plan") -> list[str]:
    hooks, server = plan.json(settings.SETTINGS), settings.server_command(plan.json(settings.SERVERS))
    remarks = [
        f"Kept your own command for the {event} hook in {settings.SETTINGS}."
        for event in EVENTS
        if any(not settings.is_plain_hook(hook, event) for _, hook in settings.our_hooks(hooks, event))
    ]
    if server and not is_plain(server, "mcp"):
        remarks.append(f"Kept your own command for the MCP server in {settings.SERVERS}.")
    return remarks


class _Plan:
    """New texts for files in the project. A file that is left empty is removed."""

    def __init__(self, project: Project) -> None:
        self._project, self._root = project, project.root
        self._changes: list[Change] = []
        self.remarks: list[str] = []

    def text(self, name: str) -> str:
        return project_text(self._project, name)

    def json(self, name: str) -> settings.Json:
        return settings.parse_settings(self._root / name, self.text(name))

    def edit(self, name: str, edited: Callable[[str], str]) -> None:
        """A file that needs no change may be anything, such as a link out of the project."""
        if edited(self.text(name)) != self.text(name):
            found = read_file(self._project, self._root / name)
            text = edited(found.text)
            self._changes.append(
                found.changed_to(text) if text or found.file.is_symlink() else found.removed()
            )

    def edit_json(self, name: str, edit: Callable[[settings.Json], None]) -> None:
        def edited(text: str) -> str:
            old = settings.parse_settings(self._root / name, text)
            edit(new := deepcopy(old))
            if new == old:
                return text
            return settings.format_settings(new, text) if new else ""

        self.edit(name, edited)

    def carry_out(self, if_unchanged: str) -> list[str]:
        save(self._project, self._changes)
        done = []
        for change in self._changes:
            name = shown_path(self._project, change.file)
            done.append(f"Removed {name}." if change.after is None else f"Wrote {name}.")
            with suppress(OSError):  # At the first folder that still holds something.
                for folder in Path(name).parents[:-1] if change.after is None else ():
                    (self._root / folder).rmdir()
        return [*(done or [if_unchanged]), *self.remarks]


def project_text(project: Project, name: str) -> str:
    """Empty if there is no such file."""
    return read_text(project.root / name) if (project.root / name).exists() else ""
