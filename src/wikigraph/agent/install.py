"""`init --agent` and `init --uninstall`. Every change is worked out before the first file is written."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from wikigraph.agent import settings
from wikigraph.agent.clients import CLIENTS, Client
from wikigraph.agent.instructions import (
    instruction_block,
    instructions_file,
    project_text,
    with_block,
    without_block,
)
from wikigraph.agent.launch import MCP_REMEDY, PROGRAM, has_mcp_sdk, is_plain, own_command, skill_for
from wikigraph.agent.skill_files import SKILL_FOLDERS, is_sealed, sealed, skills_in_force
from wikigraph.base.errors import WikigraphError, did_you_mean
from wikigraph.edit.files import TextFile, read_file, save, shown_path
from wikigraph.policy.project import Project


def install_agent(project: Project, agent: str) -> list[str]:
    """Returns the lines to show the user."""
    if agent not in CLIENTS:
        raise WikigraphError(f"There is no agent '{agent}'.{did_you_mean(agent, CLIENTS)}")
    client, plan, command = CLIENTS[agent], _Plan(project), own_command()
    if client.hook_files:
        plan.edit_settings(client.hook_files[0], partial(settings.add_hooks, client, command))
        plan.edit_settings(client.server_file, partial(settings.add_server, client, command))
        plan.remarks += [*_customised(plan, client), client.condition.format(root=project.root)]
        if command != [PROGRAM]:
            plan.remarks.append(
                f"The hooks run {command[0]}, as it is on no lasting PATH. "
                f"On another machine, run `wikigraph init --agent {agent}` again."
            )
        if not has_mcp_sdk():
            plan.remarks.append(f"The MCP server will not start without the MCP SDK. {MCP_REMEDY}")
    name = instructions_file(project, client)
    plan.edit(name, partial(with_block, project.root / name, instruction_block(project, name, command)))
    if name != client.instructions:
        plan.edit(client.instructions, partial(without_block, project.root / client.instructions))
    for skill, text in skills_in_force(project).items():
        name = f"{client.skills}/{skill}/SKILL.md"
        plan.edit(name, partial(_unless_edited, sealed(skill_for(command, text))))
        if not is_sealed(plan.text(name)):
            plan.remarks.append(f"Kept {name}, which is the project's own.")
    return plan.carry_out("The agent's files were already up to date.")


def uninstall_agent(project: Project) -> list[str]:
    """Takes out what `install_agent` put in, for every agent. The wiki stays."""
    plan = _Plan(project)
    for client in CLIENTS.values():
        if names_wikigraph(project, client):
            for name in client.hook_files:
                plan.edit_settings(name, partial(settings.remove_hooks, client))
            plan.edit_settings(client.server_file, partial(settings.remove_server, client))
            plan.remarks += _customised(plan, client)
        plan.edit(client.instructions, partial(without_block, project.root / client.instructions))
    for folder in SKILL_FOLDERS.values():
        for file in sorted((project.root / folder).glob("*/SKILL.md")):
            plan.edit(shown_path(project, file), partial(_unless_edited, ""))
    return plan.carry_out("There was nothing of wikigraph's in the agent's files.")


def names_wikigraph(project: Project, client: Client) -> bool:
    """The settings of a client that was never set up for us are not ours to parse, or to find fault with."""
    return any(PROGRAM in project_text(project, name).lower() for name in client.settings_files)


def _unless_edited(wanted: str, present: str) -> str:
    return wanted if not present or is_sealed(present) else present


def _customised(plan: "_Plan", client: Client) -> list[str]:
    hooks = plan.parsed(client.hook_files[0])
    remarks = [
        f"Kept your own command for the {event} hook in {client.hook_files[0]}."
        for event in client.events
        if any(
            not settings.is_plain_hook(hook, event)
            for _, hook in settings.our_hooks(hooks, event, client.events[event])
        )
    ]
    server = settings.server_command(client, plan.parsed(client.server_file))
    if server and not is_plain(server, "mcp"):
        remarks.append(f"Kept your own command for the MCP server in {client.server_file}.")
    return remarks


class _Plan:
    """New texts for files in the project. A file that is left empty is removed."""

    def __init__(self, project: Project) -> None:
        self._project, self._root = project, project.root
        self._edits: dict[str, tuple[TextFile, str]] = {}  # By real path: CLAUDE.md is often a link.
        self.remarks: list[str] = []

    def text(self, name: str) -> str:
        """With the edits so far."""
        edit = self._edits.get(os.path.realpath(self._root / name))
        return edit[1] if edit else project_text(self._project, name)

    def parsed(self, name: str) -> settings.Json:
        return settings.parse_settings(self._root / name, self.text(name))

    def edit(self, name: str, edited: Callable[[str], str]) -> None:
        """A file that needs no change may be anything, such as a link out of the project."""
        if edited(self.text(name)) != self.text(name):
            if (real := os.path.realpath(self._root / name)) not in self._edits:
                found = read_file(self._project, self._root / name)
                self._edits[real] = found, found.text
            found, text = self._edits[real]
            self._edits[real] = found, edited(text)

    def edit_settings(self, name: str, edit: Callable[[settings.Json], None]) -> None:
        def edited(text: str) -> str:
            old, new = (settings.parse_settings(self._root / name, text) for _ in range(2))
            edit(new)
            return text if new == old else settings.format_settings(self._root / name, new, text)

        self.edit(name, edited)

    def carry_out(self, if_unchanged: str) -> list[str]:
        changes = [
            found.changed_to(text) if text or found.file.is_symlink() else found.removed()
            for found, text in self._edits.values()
        ]
        save(self._project, changes)
        done = []
        for change in changes:
            name = shown_path(self._project, change.file)
            done.append(f"Removed {name}." if change.after is None else f"Wrote {name}.")
            with suppress(OSError):  # At the first folder that still holds something.
                for folder in Path(name).parents[:-1] if change.after is None else ():
                    (self._root / folder).rmdir()
        return [*(done or [if_unchanged]), *self.remarks]
