"""Our entries in an agent's settings files, among the user's own."""

import json
import re
import shlex
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import tomlkit
from tomlkit.exceptions import TOMLKitError

from wikigraph.agent.clients import CODEX, Client
from wikigraph.agent.launch import PROGRAM, is_plain, words_of
from wikigraph.agent.protocol import AFTER_FAILURE, EVENTS, GEMINI_EVENTS, paragraphs
from wikigraph.base.errors import error_in

Json = dict[str, Any]
_AGAIN = "Correct it, then run this again."


def parse_settings(file: Path, text: str) -> Json:
    """Refuses whatever could not be written back without loss."""
    settings = _parse_toml(file, text) if file.suffix == ".toml" else _parse_json(file, text)
    if fault := _misshapen(settings):
        raise error_in(file, None, f"{fault}. {_AGAIN}")
    return cast(Json, settings)


def _parse_toml(file: Path, text: str) -> object:
    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise error_in(
            file, getattr(error, "line", None), f"this is not valid TOML ({error}). {_AGAIN}"
        ) from error


def _parse_json(file: Path, text: str) -> object:
    def unique(pairs: list[tuple[str, Any]]) -> Json:
        keys = [key for key, _ in pairs]
        for key in {key for key in keys if keys.count(key) > 1}:
            raise error_in(file, None, f"'{key}' is there twice. Merge the two, then run this again.")
        return dict(pairs)

    try:
        return json.loads(text if text.strip() else "{}", object_pairs_hook=unique)
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON ({error.msg}). {_AGAIN}"
        if text.startswith(("//", "/*"), error.pos):  # Gemini CLI allows them.
            message = (
                "wikigraph reads plain JSON, and would lose this comment. Take it out, then run this again."
            )
        raise error_in(file, error.lineno, message) from error


def _misshapen(settings: object) -> str:
    if not isinstance(settings, dict):
        return "it must hold one JSON object"
    for key in ("hooks", "mcpServers", "mcp_servers"):
        if not isinstance(settings.get(key, {}), dict):
            return f"'{key}' must be an object"
    for name in (*EVENTS.values(), *GEMINI_EVENTS.values(), AFTER_FAILURE):
        groups = settings.get("hooks", {}).get(name, [])
        if not _are_objects(groups) or not all(_are_objects(group.get("hooks", [])) for group in groups):
            return f"'hooks.{name}' must be a list of objects, each with a list of objects under 'hooks'"
    return ""


def _are_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)


def format_settings(file: Path, settings: Json, like: str) -> str:
    """Empty if nothing is left to keep."""
    if isinstance(settings, tomlkit.TOMLDocument):
        return _format_toml(file, settings, like)
    if not settings:
        return ""
    indent = re.search(r"\n([ \t]+)\"", like)
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    return text.encode(errors="backslashreplace").decode()


def _format_toml(file: Path, document: tomlkit.TOMLDocument, like: str) -> str:
    """A new server goes at the end: tomlkit would part a comment from its table, or take in a dotted key."""
    wanted, ending = document.unwrap(), like[len(like.rstrip("\n")) :] if like else "\n"
    table = tomlkit.dumps({CODEX.servers_key: {PROGRAM: wanted.get(CODEX.servers_key, {}).get(PROGRAM, {})}})
    for text in (paragraphs(like.rstrip("\n"), table), document.as_string()):
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(text := text.rstrip("\n")) == wanted:
                return text and text + ending
    raise error_in(
        file, None, f"its {PROGRAM} server cannot be changed safely. Delete that, then run this again."
    )


def our_hooks(settings: Json, event: str, name: str) -> Iterator[tuple[Json, Json]]:
    """Each hook that runs `wikigraph hook EVENT`, plainly or in a command of the user's, and its group."""
    runs_it = re.compile(rf"{PROGRAM}(?:\.exe)?['\"]?\s+hook\s.*?(?<![\w-]){event}(?![\w-])", re.IGNORECASE)
    for group in settings.get("hooks", {}).get(name, []):
        yield from (
            (group, hook) for hook in group.get("hooks", []) if runs_it.search(str(hook.get("command")))
        )


def is_plain_hook(hook: Json, event: str) -> bool:
    return is_plain(words_of(str(hook["command"])), "hook", event)


def add_hooks(client: Client, command: list[str], settings: Json) -> None:
    """A hook that the user has customised stays as it is, and gets no twin."""
    for event, name, tools in client.hooks:
        line = shlex.join([*command, "hook", event])
        present = list(our_hooks(settings, event, name))
        for group, hook in present:
            if is_plain_hook(hook, event):
                hook["command"] = line
                if group["hooks"] == [hook] and group.get("matcher") == "|".join(client.file_tools):
                    group["matcher"] = client.matcher
        if not present:
            matcher = {"matcher": tools} if tools else {}
            hook = {"type": "command", "command": line, "timeout": client.timeouts[event]}
            settings.setdefault("hooks", {}).setdefault(name, []).append(matcher | {"hooks": [hook]})


def remove_hooks(client: Client, settings: Json) -> None:
    """Along with the containers that this leaves empty."""
    for event, name, _ in client.hooks:
        ours = [each for each in our_hooks(settings, event, name) if is_plain_hook(each[1], event)]
        for group, hook in ours:
            group["hooks"].remove(hook)
            if not group["hooks"]:
                settings["hooks"][name].remove(group)
            if not settings["hooks"][name]:
                del settings["hooks"][name]
            if not settings["hooks"]:
                del settings["hooks"]


def turns_hooks_off(client: Client, layers: list[Json]) -> bool:
    """The last of the files that has the setting decides."""
    setting, off = client.hooks_off
    values: list[Any] = layers
    for key in setting.split("."):
        values = [each[key] for each in values if isinstance(each, dict) and key in each]
    return values[-1:] == [off]


def server_command(client: Client, servers: Json) -> list[str]:
    """Empty if no server has our name."""
    server = servers.get(client.servers_key, {}).get(PROGRAM)
    if server is None:
        return []
    server = server if isinstance(server, dict) else {}
    arguments = server.get("args")
    return [str(server.get("command")), *map(str, arguments if isinstance(arguments, list) else ())]


def add_server(client: Client, command: list[str], servers: Json) -> None:
    present = server_command(client, servers)
    entry = {"command": command[0], "args": [*command[1:], "mcp"]}
    if client.servers_key not in servers:
        servers[client.servers_key] = {PROGRAM: entry}
    elif not present:
        servers[client.servers_key][PROGRAM] = entry
    elif is_plain(present, "mcp"):
        servers[client.servers_key][PROGRAM].update(entry)


def remove_server(client: Client, servers: Json) -> None:
    if is_plain(server_command(client, servers), "mcp"):
        del servers[client.servers_key][PROGRAM]
        if not servers[client.servers_key]:
            del servers[client.servers_key]
