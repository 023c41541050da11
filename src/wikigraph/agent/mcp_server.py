"""The tools on the official MCP SDK, which nothing else imports."""

import functools
from collections.abc import Callable
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from wikigraph import __version__
from wikigraph.agent.mcp_tools import Tools, bounded
from wikigraph.base.failure import cause_of

_INSTRUCTIONS = (
    "Read-only tools on this project's wiki, which is its long-term memory. Start with `context` for a "
    "question, `show` for one page's edges, and `list_queries` for questions about structure. "
    "Every call sees the files as they are now."
)
_READ_ONLY = ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)


def build_server(tools: Tools) -> MCPServer:
    server = MCPServer("wikigraph", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    asking = (tools.context, tools.search, tools.show, tools.list, tools.list_queries, tools.query)
    for tool in (*asking, tools.check, tools.metrics):
        server.tool(annotations=_READ_ONLY, structured_output=False)(_guarded(tool))
    return server


def _guarded(tool: Callable[..., str]) -> Callable[..., str]:
    """The SDK hides the message of any exception but ToolError from the model."""

    @functools.wraps(tool)
    def call(**arguments: Any) -> str:
        try:
            return bounded(tool(**arguments))
        except Exception as error:
            raise ToolError(bounded(cause_of(error))) from error

    return call
