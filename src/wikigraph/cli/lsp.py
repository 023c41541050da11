"""`wikigraph lsp`."""

from importlib.util import find_spec

import click

from wikigraph.base.errors import WikigraphError, install_hint
from wikigraph.base.process import collect_often
from wikigraph.cli.options import Location, reads_wiki
from wikigraph.graph.workspace import Workspace


@click.command()
@reads_wiki()
def lsp(location: Location) -> None:
    """Serve findings, completion, navigation and renaming to an editor, over stdin and stdout."""
    if find_spec("pygls") is None:
        raise WikigraphError(f"The language server needs the extra `lsp`. {install_hint('lsp')}")
    from wikigraph.lsp.server import Server

    collect_often()
    Server(Workspace(location.wiki and location.wiki.absolute(), cache=location.cache)).serve()
