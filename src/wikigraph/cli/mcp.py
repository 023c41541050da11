"""`wikigraph mcp`."""

import click

from wikigraph.agent.launch import MCP_REMEDY, has_mcp_sdk
from wikigraph.base.errors import WikigraphError
from wikigraph.cli.options import Location, reads_wiki


@click.command()
@reads_wiki()
def mcp(location: Location) -> None:
    """Serve read-only tools on the wiki to an MCP client, over stdin and stdout."""
    if not has_mcp_sdk():
        raise WikigraphError(f"The MCP server needs the MCP SDK. {MCP_REMEDY}")
    from wikigraph.agent.mcp_server import build_server
    from wikigraph.agent.mcp_tools import Tools

    build_server(Tools(location.wiki, cache=location.cache)).run("stdio")
