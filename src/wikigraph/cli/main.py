"""The entry point. It loads only the command that was asked for, and turns errors into exit codes."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import NoReturn

import click

from wikigraph import __version__
from wikigraph.base.errors import WikigraphError, did_you_mean
from wikigraph.base.text import printable

# Each command, in the order of the help, and the module of `wikigraph.cli` that defines it.
COMMANDS = {
    "build": "build",
    "check": "check",
    "validate": "check",
    "lint": "check",
    "rules": "policy",
    "schema": "policy",
    "query": "query",
    "show": "show",
    "metrics": "metrics",
    "context": "context",
}
_INTERRUPTED, _PIPE_CLOSED = 130, 141


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            command: click.Command = getattr(import_module(f"wikigraph.cli.{COMMANDS[cmd_name]}"), cmd_name)
            return command
        if not ctx.resilient_parsing and not cmd_name.startswith("-"):
            ctx.fail(f"There is no command '{cmd_name}'.{did_you_mean(cmd_name, COMMANDS)}")
        return None

    def invoke(self, ctx: click.Context) -> object:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:
            # Not click's own handling, whose exit 1 would read as "findings".
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return _PIPE_CLOSED


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__, "-V", "--version", prog_name="wikigraph", message="%(prog)s %(version)s")
def wikigraph() -> None:
    """Compile a markdown wiki into reasoned RDF, check it, and query it.

    Exit codes: 0 done, 1 findings at or above --fail-on, 2 could not run.
    """


def _run() -> int:
    try:
        return int(wikigraph.main(prog_name="wikigraph", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return 2
    except (click.Abort, KeyboardInterrupt):
        return _INTERRUPTED
    except WikigraphError as error:
        cause = str(error)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
    except MemoryError:
        cause = "There is not enough memory for this wiki. Leave out part of it with `exclude` in the config."
    except Exception as error:
        if os.environ.get("WIKIGRAPH_DEBUG"):
            raise
        cause = f"wikigraph has a bug: {error!r}. Set WIKIGRAPH_DEBUG=1 to see where, and please report it."
    click.echo(
        click.style("error: ", fg="red", bold=True) + "\n".join(map(printable, cause.split("\n"))), err=True
    )
    return 2


def main() -> NoReturn:
    # Data is UTF-8 whatever the locale. Messages follow the locale, and escape what it cannot show.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    # A command's objects live until it ends, so frequent collections would only cost time.
    gc.set_threshold(1_000_000, 20, 20)
    code = _run()
    gc.freeze()
    sys.exit(code)
