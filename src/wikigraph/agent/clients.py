"""The coding agents that `init --agent` knows, and where each keeps its settings."""

import msgspec

from wikigraph.agent.protocol import AFTER_FAILURE, EVENTS, GEMINI_EVENTS
from wikigraph.agent.skill_files import SKILL_FOLDERS

# Long enough for the first, uncached run on a large wiki.
HOOK_SECONDS = 60


class Client(msgspec.Struct, frozen=True):
    name: str
    instructions: str
    skills: str = SKILL_FOLDERS["generic"]
    hook_files: tuple[str, ...] = ()  # The hooks are installed in the first.
    server_file: str = ""
    servers_key: str = "mcpServers"
    events: dict[str, str] = msgspec.field(default_factory=EVENTS.copy)
    timeouts: dict[str, int] = {}  # In the client's own unit.
    file_tools: tuple[str, ...] = ()
    shell_tool: str = ""
    failure_event: str = ""  # Where a shell command that failed has an event of its own.
    hooks_off: tuple[str, bool] = ("", False)  # The setting, and the value of it, that turns all hooks off.
    condition: str = ""  # What the user must do for the hooks to run. No file of the project shows it.

    @property
    def settings_files(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (*self.hook_files, self.server_file))))

    @property
    def matcher(self) -> str:
        return "|".join((*self.file_tools, self.shell_tool))

    @property
    def hooks(self) -> list[tuple[str, str, str]]:
        """Each hook's event as we name it, as the client does, and the tools that it is for."""
        usual = [
            (event, name, self.matcher * (event == "post-tool-use")) for event, name in self.events.items()
        ]
        return usual + [("post-tool-use", self.failure_event, self.shell_tool)] * bool(self.failure_event)

    @property
    def remedy(self) -> str:
        return f"Run `wikigraph init --agent {self.name}`."


CLAUDE = Client(
    "claude",
    "CLAUDE.md",
    SKILL_FOLDERS["claude"],
    hook_files=(".claude/settings.json", ".claude/settings.local.json"),
    server_file=".mcp.json",
    timeouts=dict.fromkeys(EVENTS, HOOK_SECONDS),  # SessionEnd would get only 1.5 by default.
    file_tools=("Write", "Edit"),
    shell_tool="Bash",
    failure_event=AFTER_FAILURE,
    hooks_off=("disableAllHooks", True),
    condition="Claude Code runs the hooks only when it is started in {root}, not in a folder below.",
)
CODEX = Client(
    "codex",
    "AGENTS.md",
    hook_files=(".codex/hooks.json",),
    server_file=".codex/config.toml",
    servers_key="mcp_servers",
    timeouts=dict.fromkeys(EVENTS, HOOK_SECONDS) | {"session-end": 3},  # It allows no more, and warns.
    file_tools=("apply_patch",),
    shell_tool="Bash",
    hooks_off=("features.hooks", False),
    condition="Codex runs the hooks only once you have trusted {root}, and then each hook under `/hooks`.",
)
GEMINI = Client(
    "gemini",
    "GEMINI.md",
    hook_files=(".gemini/settings.json",),
    server_file=".gemini/settings.json",
    events=GEMINI_EVENTS,
    timeouts=dict.fromkeys(EVENTS, HOOK_SECONDS * 1000),
    file_tools=("write_file", "replace"),
    shell_tool="run_shell_command",
    hooks_off=("hooksConfig.enabled", False),
    condition="Gemini CLI runs the hooks only when it is started in {root}, and you trust that folder.",
)
GENERIC = Client("generic", "AGENTS.md")
CLIENTS = {each.name: each for each in (CLAUDE, CODEX, GEMINI, GENERIC)}
