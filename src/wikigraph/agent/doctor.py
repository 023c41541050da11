"""What is really in force for a project, worked out from its files and by trying its hooks."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from datetime import date
from typing import Any

import msgspec

from wikigraph.agent import settings
from wikigraph.agent.clients import CLAUDE, CLIENTS, GENERIC, HOOK_SECONDS, Client
from wikigraph.agent.install import names_wikigraph
from wikigraph.agent.instructions import block_span, hides_agents_file, instructions_file, project_text
from wikigraph.agent.launch import MCP_REMEDY, has_mcp_sdk, is_plain, own_command, words_of
from wikigraph.agent.lint_age import lint_age, logged_entries
from wikigraph.agent.protocol import FAILURE, MOST_BYTES
from wikigraph.agent.session import RECORD_REMEDY, TRIAL_SESSION, Session
from wikigraph.agent.skill_files import skills_in_force
from wikigraph.base.errors import WikigraphError, cause_of
from wikigraph.base.text import counted, shorten
from wikigraph.check.rules import rules_in_force
from wikigraph.edit.generated import schema_state
from wikigraph.graph.site import Site
from wikigraph.graph.workspace import Workspace
from wikigraph.policy.project import Project
from wikigraph.policy.state import state_folder
from wikigraph.retrieval.embedding import ranking_in_use

_INIT = "Run `wikigraph init`."
_CORRECT = "Correct that, then run `wikigraph doctor` again."
_SCHEMA_STATES = {
    "current": ("It matches the ontology and shapes in force.", ""),
    "edited": ("It was edited by hand, so wikigraph no longer keeps it up to date.", ""),
    "stale": ("It is stale: the ontology, shapes or config have changed since it was written.", _INIT),
    "missing": ("It is missing from .wiki/context/.", _INIT),
}


class Diagnosis(msgspec.Struct, frozen=True):
    subject: str
    detail: str
    remedy: str = ""  # Only a problem has one.


def diagnose(open_project: Callable[[], Project], today: date) -> list[Diagnosis]:
    try:
        project = open_project()
    except WikigraphError as error:
        return [Diagnosis("project", str(error), _CORRECT)]
    try:
        doctor = _Doctor(Site(project), today)
    except WikigraphError as error:
        return [Diagnosis("wiki", str(error), _CORRECT)]
    found: list[Diagnosis] = []
    for subject, examine in doctor.examinations().items():
        try:
            found += examine()
        except (WikigraphError, OSError) as error:
            found.append(Diagnosis(subject, cause_of(error), _CORRECT))
    return found


class _Context(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    hook_event_name: str
    additional_context: str


class _Output(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    hook_specific_output: _Context | None = None
    system_message: str = ""


_Found = Iterator[Diagnosis]


class _Doctor:
    def __init__(self, site: Site, today: date) -> None:
        self._site, self._project, self._today = site, site.project, today
        self._root = site.project.root

    def examinations(self) -> dict[str, Callable[[], _Found]]:
        return {
            "wiki": self._wiki,
            "config": self._config,
            "schema.md": self._schema,
            "state": self._state,
            "search": self._search,
            "agent": self._agent,
            "session end": self._session_end,
            "last lint": self._lint,
        }

    def _wiki(self) -> _Found:
        yield Diagnosis(
            "wiki", f"{self._project.wiki}, with {counted(len(self._site.listing.pages), 'page')}."
        )

    def _config(self) -> _Found:
        project = self._project
        if not project.config_file.is_file():
            yield Diagnosis("config", f"There is no {project.config_file}, so the defaults apply.", _INIT)
            return
        _ = project.vocabulary, project.base, self._site.configured_index
        rules = counted(sum(rule.enabled for rule in rules_in_force(project).values()), "rule")
        profiles = ", ".join(project.config.profiles) or "none"
        off = ", ".join(
            name for name, is_on in msgspec.structs.asdict(project.config.hooks).items() if not is_on
        )
        switches = f" Switched off under [hooks]: {off}." if off else ""
        yield Diagnosis("config", f"{project.config_file}: {rules} in force, profile {profiles}.{switches}")

    def _schema(self) -> _Found:
        state = schema_state(self._project)
        detail, remedy = _SCHEMA_STATES[state]
        yield Diagnosis("schema.md", detail, remedy)

    def _state(self) -> _Found:
        if state_folder(self._project):
            yield Diagnosis("state", ".wiki/state/ keeps page writes and the date of the last lint.")
        else:
            yield Diagnosis(
                "state", "There is no .wiki/state/, so page writes and lints are not recorded.", _INIT
            )

    def _search(self) -> _Found:
        yield Diagnosis("search", *ranking_in_use(self._project))

    def _lint(self) -> _Found:
        age = lint_age(self._site, logged_entries(self._site), self._today)
        yield Diagnosis(
            "last lint", age.sentence, "Run `wikigraph lint`." if age.is_overdue and not age.is_early else ""
        )

    def _session_end(self) -> _Found:
        for failure in Session(
            Workspace(self._project.wiki, cache=self._project.cache.enabled), TRIAL_SESSION
        ).take_end_failures():
            yield Diagnosis("session end", failure, f"{RECORD_REMEDY} The next session clears this.")

    def _agent(self) -> _Found:
        every = {name: _ClientDoctor(self._site, client) for name, client in CLIENTS.items()}
        in_use = [each for each in every.values() if each.is_set_up()]
        generic = every[GENERIC.name]
        if generic.has_block() and all(each.instructions != generic.instructions for each in in_use):
            in_use.append(generic)
        if not in_use:
            yield Diagnosis(
                "agent", "No hooks are installed, and no agent is told of the wiki.", CLAUDE.remedy
            )
        # Some clients share their instructions and their skills.
        yield from dict.fromkeys(diagnosis for each in in_use for diagnosis in each.examine())


class _ClientDoctor:
    def __init__(self, site: Site, client: Client) -> None:
        self._site, self._project, self._root = site, site.project, site.project.root
        self._client, self._remedy = client, client.remedy
        self._label = "" if client is CLAUDE else f"{client.name} "
        self.instructions = client.instructions
        if not self.has_block():
            self.instructions = instructions_file(site.project, client)

    def has_block(self) -> bool:
        text = project_text(self._project, self.instructions)
        return block_span(self._root / self.instructions, text) is not None

    def is_set_up(self) -> bool:
        """A block in AGENTS.md may be for any agent."""
        if self.instructions != GENERIC.instructions and self.has_block():
            return True
        return names_wikigraph(self._project, self._client) and any(map(self._hooks, self._client.events))

    def examine(self) -> _Found:
        client = self._client
        yield self._instructions()
        yield self._skills()
        if not client.hook_files:
            return
        if settings.turns_hooks_off(client, [*map(self._settings, client.settings_files)]):
            setting, off = client.hooks_off
            detail = f"`{setting}` is {str(off).lower()} in {client.hook_files[0].partition('/')[0]}/."
            yield Diagnosis(f"{self._label}hooks", detail, "Remove that setting.")
        yield from map(self._hook, client.events)
        yield self._server()
        yield Diagnosis(f"{self._label}start", client.condition.format(root=self._root))

    def _settings(self, name: str) -> settings.Json:
        return settings.parse_settings(self._root / name, project_text(self._project, name))

    def _hooks(self, event: str, name: str = "") -> list[tuple[settings.Json, settings.Json]]:
        layers, name = map(self._settings, self._client.hook_files), name or self._client.events[event]
        return [each for layer in layers for each in settings.our_hooks(layer, event, name)]

    def _instructions(self) -> Diagnosis:
        if not self.has_block():
            return Diagnosis(self.instructions, "It has no wikigraph block.", self._remedy)
        if self._client is CLAUDE and hides_agents_file(self._project):
            detail = "It holds only the wikigraph block, and keeps Claude Code from reading AGENTS.md."
            return Diagnosis(CLAUDE.instructions, detail, self._remedy)
        return Diagnosis(self.instructions, "It has the wikigraph block.")

    def _skills(self) -> Diagnosis:
        folder, skills = self._client.skills, skills_in_force(self._project)
        if missing := [
            each for each in skills if not project_text(self._project, f"{folder}/{each}/SKILL.md")
        ]:
            return Diagnosis("skills", f"{folder}/ lacks {', '.join(missing)}.", self._remedy)
        return Diagnosis("skills", f"{folder}/ has {', '.join(skills)}.")

    def _server(self) -> Diagnosis:
        subject, file = f"{self._label}mcp", self._client.server_file
        command = settings.server_command(self._client, self._settings(file))
        if not command:
            return Diagnosis(subject, f"{file} has no wikigraph server.", self._remedy)
        if not is_plain(command, "mcp"):
            return Diagnosis(subject, "It is registered with a command of your own, which was not tried.")
        if not shutil.which(command[0]):
            return Diagnosis(subject, f"{command[0]} is not found.", self._remedy)
        if not has_mcp_sdk():
            return Diagnosis(subject, "The MCP SDK is not installed.", MCP_REMEDY)
        return Diagnosis(subject, "It is registered, and the SDK is installed.")

    def _hook(self, event: str) -> Diagnosis:
        client, subject, installed = self._client, f"{self._label}hook {event}", self._hooks(event)
        if not installed:
            return Diagnosis(subject, "It is not installed.", self._remedy)
        caveat = ""
        if event == "post-tool-use":
            remedy = f'Set its "matcher" to "{client.matcher}".'
            for tool in (*client.file_tools, client.shell_tool):
                if not any(_matches(group.get("matcher"), tool) for group, _ in installed):
                    if tool != client.shell_tool:
                        return Diagnosis(subject, f"Its matcher leaves out the {tool} tool.", remedy)
                    caveat = f" It does not run after the {tool} tool."
            if not caveat and client.failure_event and not self._hooks(event, client.failure_event):
                caveat = f" It does not run after a command that fails. {self._remedy}"
        # Anything but wikigraph itself is a script of the project's, which a check must not run.
        plain = [words_of(hook["command"]) for _, hook in installed if settings.is_plain_hook(hook, event)]
        for command in plain or [[*own_command(), "hook", event]]:
            if problem := self._trial(event, command):
                return Diagnosis(subject, *problem)
        caveat += "" if plain else " Your own command around it was not run."
        return Diagnosis(subject, f"It is installed, and its output on a sample event is valid.{caveat}")

    def _sample(self, event: str) -> dict[str, Any]:
        page = next(iter(self._site.listing.pages.values()))
        details: dict[str, dict[str, Any]] = {
            "session-start": {"source": "startup"},
            "user-prompt-submit": {"prompt": "What is the best way to organise this wiki?"},
            "post-tool-use": {
                "tool_name": self._client.file_tools[0],
                "tool_input": {"file_path": page, "command": f"*** Update File: {page}"},
            },
            "stop": {"stop_hook_active": False, "last_assistant_message": "Done."},
            "session-end": {"reason": "other"},
        }
        common = {"session_id": TRIAL_SESSION, "cwd": str(self._root)}
        return common | {"hook_event_name": self._client.events[event]} | details[event]

    def _trial(self, event: str, command: list[str]) -> tuple[str, str] | None:
        """What went wrong and its remedy, if anything did."""
        try:
            done = subprocess.run(
                command,
                input=json.dumps(self._sample(event)).encode(),
                cwd=self._root,
                env=os.environ | {"CLAUDE_PROJECT_DIR": str(self._root)},
                capture_output=True,
                timeout=HOOK_SECONDS,
                check=False,
            )
        except OSError as error:
            return f"{command[0]} cannot be run ({error.strerror}).", self._remedy
        except subprocess.TimeoutExpired:
            return f"It took over {HOOK_SECONDS} seconds.", "Run `wikigraph check` to fill the cache."
        if done.returncode:
            cause = shorten(done.stderr.decode(errors="replace").strip().rpartition("\n")[2], 200)
            return f"It exits {done.returncode}: {cause}", self._remedy
        return self._fault_in(event, done.stdout)

    def _fault_in(self, event: str, stdout: bytes) -> tuple[str, str] | None:
        try:
            output = msgspec.json.decode(stdout.strip() or b"{}", type=_Output)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            return f"Its output is not what the agent reads: {error}.", self._remedy
        context = output.hook_specific_output
        if output.system_message.startswith(FAILURE):
            return output.system_message, _CORRECT
        if context and (
            context.hook_event_name != self._client.events[event]
            or len(context.additional_context) > MOST_BYTES
        ):
            return "Its output is for another event, or over the cap.", self._remedy
        if not context and event == "session-start" and self._project.config.hooks.session_context:
            return f"It finds no wiki from {self._root}.", _INIT
        return None


def _matches(matcher: object, tool: str) -> bool:
    if matcher in (None, "", "*"):
        return True
    if re.fullmatch(r"[\w\s|,-]+", pattern := str(matcher)):
        return tool in re.split(r"[\s|,]+", pattern)
    try:
        return re.search(pattern, tool) is not None
    except re.error:
        return False
