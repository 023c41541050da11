"""The tools on the official MCP SDK, which nothing else imports."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mcp.server import MCPServer
from mcp.server.mcpserver import Context, ListRoots, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ListRootsResult, ToolAnnotations

from wikigraph import __version__
from wikigraph.agent.mcp_tools import Tools, bounded
from wikigraph.agent.whereabouts import has_other_worktrees
from wikigraph.base.errors import cause_of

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
    judging = (tools.check, tools.diff, tools.mentions, tools.metrics)
    for tool in (*asking, *judging, tools.mv, tools.merge, tools.rm):
        server.tool(annotations=_READ_ONLY, structured_output=False)(_guarded(tools, tool))
    return server


def _client_roots(context: Context[Any, Any]) -> ListRoots | ListRootsResult:
    """A client that enters a worktree leaves this process behind, and makes the worktree its first root."""
    has_roots = context.client_capabilities and context.client_capabilities.roots is not None
    return ListRoots() if has_roots and has_other_worktrees(Path.cwd()) else ListRootsResult(roots=[])


_Roots = Annotated[ListRootsResult, Resolve(_client_roots)]


def _guarded(tools: Tools, tool: Callable[..., str]) -> Callable[..., str]:
    """The SDK hides the message of any exception but ToolError from the model."""

    @functools.wraps(tool)
    def call(client_roots: ListRootsResult, **arguments: Any) -> str:
        try:
            folders = [Path(url2pathname(urlsplit(str(root.uri)).path)) for root in client_roots.roots]
            current = tools.working_in(folders[0].resolve()) if folders else tools
            with tools.lock:
                return bounded(getattr(current, tool.__name__)(**arguments))
        except Exception as error:
            raise ToolError(bounded(cause_of(error))) from error

    # The SDK fills this parameter itself, and leaves it out of the tool's schema.
    roots = inspect.Parameter("client_roots", inspect.Parameter.KEYWORD_ONLY, annotation=_Roots)
    signature = inspect.signature(tool)
    vars(call)["__signature__"] = signature.replace(parameters=[*signature.parameters.values(), roots])
    call.__annotations__ = tool.__annotations__ | {roots.name: _Roots}
    return call
