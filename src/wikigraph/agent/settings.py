"""Our entries in Claude Code's JSON files, among the user's own."""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wikigraph.agent.launch import PROGRAM, is_plain, words_of
from wikigraph.agent.protocol import EVENTS
from wikigraph.base.errors import error_in

SETTINGS, LOCAL_SETTINGS, SERVERS = ".claude/settings.json", ".claude/settings.local.json", ".mcp.json"
WRITING_TOOLS = ("Write", "Edit")
# Long enough for the first, uncached run on a large wiki. SessionEnd would get only 1.5 by default.
HOOK_SECONDS = 60
Json = dict[str, Any]


def parse_settings(file: Path, text: str) -> Json:
    """Refuses whatever could not be written back without loss."""

    def unique(pairs: list[tuple[str, Any]]) -> Json:
        keys = [key for key, _ in pairs]
        for key in {key for key in keys if keys.count(key) > 1}:
            raise error_in(file, None, f"'{key}' is there twice. Merge the two, then run this again.")
        return dict(pairs)

    try:
        settings = json.loads(text if text.strip() else "{}", object_pairs_hook=unique)
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON ({error.msg}). Correct it, then run this again."
        raise error_in(file, error.lineno, message) from error
    if fault := _misshapen(settings):
        raise error_in(file, None, f"{fault}. Correct it, then run this again.")
    return dict(settings)


def _misshapen(settings: object) -> str:
    if not isinstance(settings, dict):
        return "it must hold one JSON object"
    for key in ("hooks", "mcpServers"):
        if not isinstance(settings.get(key, {}), dict):
            return f"'{key}' must be an object"
    for name in EVENTS.values():
        groups = settings.get("hooks", {}).get(name, [])
        if not _are_objects(groups) or not all(_are_objects(group.get("hooks", [])) for group in groups):
            return f"'hooks.{name}' must be a list of objects, each with a list of objects under 'hooks'"
    return ""


def _are_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)


def format_settings(settings: Json, like: str) -> str:
    indent = re.search(r"\n([ \t]+)\"", like)
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    return text.encode(errors="backslashreplace").decode()


def our_hooks(settings: Json, event: str) -> Iterator[tuple[Json, Json]]:
    """Each hook that runs `wikigraph hook EVENT`, plainly or in a command of the user's, and its group."""
    runs_it = re.compile(rf"{PROGRAM}(?:\.exe)?['\"]?\s+hook\s.*?(?<![\w-]){event}(?![\w-])", re.IGNORECASE)
    for group in settings.get("hooks", {}).get(EVENTS[event], []):
        yield from (
            (group, hook) for hook in group.get("hooks", []) if runs_it.search(str(hook.get("command")))
        )


def is_plain_hook(hook: Json, event: str) -> bool:
    return is_plain(words_of(str(hook["command"])), "hook", event)


def add_hooks(settings: Json, command: list[str]) -> None:
    """A hook that the user has customised stays as it is, and gets no twin."""
    for event, name in EVENTS.items():
        line = shlex.join([*command, "hook", event])
        present = [hook for _, hook in our_hooks(settings, event)]
        for hook in present:
            if is_plain_hook(hook, event):
                hook["command"] = line
        if not present:
            matcher = {"matcher": "|".join(WRITING_TOOLS)} if event == "post-tool-use" else {}
            hook = {"type": "command", "command": line, "timeout": HOOK_SECONDS}
            settings.setdefault("hooks", {}).setdefault(name, []).append(matcher | {"hooks": [hook]})


def remove_hooks(settings: Json) -> None:
    """Along with the containers that this leaves empty."""
    for event, name in EVENTS.items():
        for group, hook in [each for each in our_hooks(settings, event) if is_plain_hook(each[1], event)]:
            group["hooks"].remove(hook)
            if not group["hooks"]:
                settings["hooks"][name].remove(group)
            if not settings["hooks"][name]:
                del settings["hooks"][name]
            if not settings["hooks"]:
                del settings["hooks"]


def server_command(servers: Json) -> list[str]:
    """Empty if no server has our name."""
    server = servers.get("mcpServers", {}).get(PROGRAM)
    if server is None:
        return []
    server = server if isinstance(server, dict) else {}
    arguments = server.get("args")
    return [str(server.get("command")), *map(str, arguments if isinstance(arguments, list) else ())]


def add_server(servers: Json, command: list[str]) -> None:
    present = server_command(servers)
    if not present or is_plain(present, "mcp"):
        server = servers.setdefault("mcpServers", {}).get(PROGRAM) or {}
        servers["mcpServers"][PROGRAM] = server | {"command": command[0], "args": [*command[1:], "mcp"]}


def remove_server(servers: Json) -> None:
    if is_plain(server_command(servers), "mcp"):
        del servers["mcpServers"][PROGRAM]
        if not servers["mcpServers"]:
            del servers["mcpServers"]
