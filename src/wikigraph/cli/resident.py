"""The daemon's process: it compiles its wiki, and then runs the command line for its clients."""

import os
import sys
from contextlib import suppress
from datetime import date
from pathlib import Path

from wikigraph.base.errors import WikigraphError, cause_of
from wikigraph.base.feedback import Collected
from wikigraph.base.process import collector_paused
from wikigraph.cli.main import COMMANDS, run, wikigraph
from wikigraph.daemon.control import READY, address_of
from wikigraph.daemon.server import Server
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.workspace import Workspace, reside
from wikigraph.policy.locate import project_root


def _warm_up(compilation: Compilation) -> None:
    """All that the first command of each kind would wait for. A fault in the policy is for it to report."""
    import click

    from wikigraph.check.run import Check
    from wikigraph.check.shapes import pyshacl_run  # noqa: F401
    from wikigraph.history.compounding import compounding
    from wikigraph.query.run import run_query
    from wikigraph.retrieval.context import context_for
    from wikigraph.retrieval.search_index import SearchIndex

    for name in COMMANDS.keys() & {"check", "query", "context", "hook"}:
        wikigraph.get_command(click.Context(wikigraph), name)
    compilation.prepare()
    for step in (
        lambda: run_query(compilation, "hubs", {}, date.today()),
        lambda: Check(compilation, today=date.today()).hits,
        lambda: compounding(compilation),
        lambda: context_for(SearchIndex.of(compilation), "wiki"),
    ):
        with suppress(WikigraphError):
            step()


def _tell_starter(message: bytes) -> None:
    with suppress(OSError):
        os.write(1, message)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def main(wiki: Path) -> None:
    sys.setswitchinterval(0.0005)
    server = None
    try:
        server = Server(address_of(project_root(wiki), wiki, create=True) or "", wiki)
        reside(wiki, workspace := Workspace(wiki))
        with collector_paused():
            _warm_up(workspace.compile(Collected()))
    except BlockingIOError:  # Another was started at the same moment.
        _tell_starter(READY)
    except Exception as error:
        _tell_starter(cause_of(error).encode(errors="replace"))
        if server:
            server.leave()
    else:
        _tell_starter(READY)
        server.serve(run)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
