"""What an agent sends to a hook, and what it accepts back. The format is Claude Code's."""

from typing import Any

import msgspec

from wikigraph.base.errors import WikigraphError
from wikigraph.base.text import decode, shorten

# Each event as `wikigraph hook` names it, and as the agent does.
EVENTS = {
    "session-start": "SessionStart",
    "user-prompt-submit": "UserPromptSubmit",
    "post-tool-use": "PostToolUse",
    "stop": "Stop",
    "session-end": "SessionEnd",
}
# The agent's cap is 10,000 characters a string. No way of counting them finds more than there are bytes.
MOST_BYTES = 9000
_LONGEST_MESSAGE = 2000
FAILURE = "wikigraph hook could not run: "


class HookInput(msgspec.Struct, frozen=True):
    session_id: str = ""
    cwd: str = ""
    hook_event_name: str = ""
    prompt: str = ""
    tool_name: str = ""
    tool_input: Any = None
    tool_response: Any = None
    stop_hook_active: bool = False
    last_assistant_message: str = ""


def parse_input(data: bytes, event: str) -> HookInput:
    import json

    advice = "The agent sends one JSON object on stdin. `wikigraph doctor` tries each hook."
    try:
        # Unlike msgspec, json accepts half an emoji, which JavaScript sends when it has cut a string.
        fields = json.loads(decode(data))
        if isinstance(fields, dict):
            fields = {name: _whole(value) for name, value in fields.items() if value is not None}
        given = msgspec.convert(fields, HookInput)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise WikigraphError(f"The input is not a hook event: {error}. {advice}") from error
    if given.hook_event_name not in ("", EVENTS[event]):
        raise WikigraphError(
            f"`hook {event}` is for {EVENTS[event]}, but was sent {given.hook_event_name}. "
            "Correct the agent's settings."
        )
    return given


def _whole(value: object) -> object:
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


class Reply(msgspec.Struct, frozen=True):
    context: str = ""  # For the model.
    message: str = ""  # For the user alone.

    def encoded(self, event: str) -> bytes:
        """One line of JSON within the cap, or nothing if there is nothing to say."""
        output: dict[str, object] = {}
        if self.context:
            context = self.context.encode(errors="replace")[:MOST_BYTES].decode(errors="ignore")
            output["hookSpecificOutput"] = {"hookEventName": EVENTS[event], "additionalContext": context}
        if self.message:
            output["systemMessage"] = _whole(shorten(self.message, _LONGEST_MESSAGE))
        return msgspec.json.encode(output) + b"\n" if output else b""


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
