"""What an agent sends to a hook, and what it accepts back.

The format is Claude Code's. Codex and Gemini CLI differ from it in a few ways, which end here.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from wikigraph.base.errors import WikigraphError
from wikigraph.base.text import decode, shorten

# Each event as `wikigraph hook` names it, and as Claude Code and Codex do.
EVENTS = {
    "session-start": "SessionStart",
    "user-prompt-submit": "UserPromptSubmit",
    "post-tool-use": "PostToolUse",
    "stop": "Stop",
    "session-end": "SessionEnd",
}
GEMINI_EVENTS = EVENTS | {
    "user-prompt-submit": "BeforeAgent",
    "post-tool-use": "AfterTool",
    "stop": "AfterAgent",
}
# Claude Code sends this in place of PostToolUse when a command fails, though it may have changed files.
AFTER_FAILURE = "PostToolUseFailure"
# The agent's cap is 10,000 characters a string. No way of counting them finds more than there are bytes.
MOST_BYTES = 9000
_LONGEST_MESSAGE = 2000
FAILURE = "wikigraph hook could not run: "
_READING_TOOLS = ("read", "grep", "glob", "read_file")
_PATCHED_FILE = re.compile(r"(?m)^\*\*\* (?:Add File|Update File|Move to): (.*\S)")
# In a scripted run Gemini CLI puts what `session-start` said in front of the prompt.
_ECHOED_CONTEXT = re.compile(r"(?s)\A<hook_context>.*?</hook_context>\s*")


class _Sent(msgspec.Struct, frozen=True):
    session_id: str = ""
    cwd: str = ""
    hook_event_name: str = ""
    prompt: str = ""
    tool_name: str = ""
    tool_input: Any = None
    tool_response: Any = None
    stop_hook_active: bool = False
    last_assistant_message: str = ""


class HookInput(_Sent, frozen=True):
    """What was sent, and what follows from it whichever the client."""

    project_folder: str = ""  # Where the agent was started, if its `cwd` can move.
    files: list[Path] = []  # Those that a file tool wrote.
    may_prolong: bool = True  # Whether context at `stop` reaches the model, and displaces no answer.


def parse_input(data: bytes, event: str, environment: Mapping[str, str]) -> HookInput:
    import json

    advice = "The agent sends one JSON object on stdin. `wikigraph doctor` tries each hook."
    try:
        # Unlike msgspec, json accepts half an emoji, which JavaScript sends when it has cut a string.
        fields = json.loads(decode(data))
        if isinstance(fields, dict):
            fields = {name: _whole(value) for name, value in fields.items() if value is not None}
            fields.setdefault("last_assistant_message", fields.get("prompt_response", ""))
        sent = msgspec.convert(fields, _Sent)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise WikigraphError(f"The input is not a hook event: {error}. {advice}") from error
    name = _event_name(event, sent.hook_event_name)
    is_claude = name == EVENTS[event] and "turn_id" not in fields  # Only Codex numbers its turns.
    sent = msgspec.structs.replace(sent, hook_event_name=name, prompt=_ECHOED_CONTEXT.sub("", sent.prompt))
    return HookInput(
        **msgspec.structs.asdict(sent),
        project_folder=environment.get("CLAUDE_PROJECT_DIR", ""),
        files=[Path(sent.cwd, each).resolve() for each in _written_files(sent)],
        may_prolong=is_claude and _is_attended(environment),
    )


def _event_name(event: str, sent: str) -> str:
    for name in (EVENTS[event], GEMINI_EVENTS[event], *[AFTER_FAILURE] * (event == "post-tool-use")):
        if sent.lower() in ("", name.lower()):
            return name
    raise WikigraphError(
        f"`hook {event}` is for {EVENTS[event]}, but was sent {sent}. Correct the agent's settings."
    )


def _written_files(sent: _Sent) -> list[str]:
    if not isinstance(sent.tool_input, dict) or sent.tool_name.lower() in _READING_TOOLS:
        return []
    if sent.hook_event_name == AFTER_FAILURE:
        return []
    if sent.tool_name == "apply_patch":
        return list(dict.fromkeys(_PATCHED_FILE.findall(str(sent.tool_input.get("command")))))
    name = sent.tool_input.get("file_path")
    return [name] if isinstance(name, str) else []


def _is_attended(environment: Mapping[str, str]) -> bool:
    """Whether a person reads the whole turn. `claude -p` and the SDKs return only its last message."""
    if attended := environment.get("CLAUDE_CODE_SESSION_ATTENDED"):
        return attended == "1"
    return environment.get("CLAUDE_CODE_ENTRYPOINT", "cli") == "cli"


def _whole(value: object) -> object:
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


class Reply(msgspec.Struct, frozen=True):
    context: str = ""  # For the model.
    message: str = ""  # For the user alone.

    def encoded(self, event_name: str) -> bytes:
        """One line of JSON within the cap, or nothing if there is nothing to say."""
        output: dict[str, object] = {}
        if self.context:
            context = self.context.encode(errors="replace")[:MOST_BYTES].decode(errors="ignore")
            output["hookSpecificOutput"] = {"hookEventName": event_name, "additionalContext": context}
        if self.message:
            output["systemMessage"] = _whole(shorten(self.message, _LONGEST_MESSAGE))
        return msgspec.json.encode(output) + b"\n" if output else b""


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
