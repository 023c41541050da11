"""The command line. It loads only the command that was asked for, and turns errors into exit codes."""

import io
import os
import sys
from importlib import import_module

import click

from wikigraph import __version__
from wikigraph.base.errors import WikigraphError, cause_of, did_you_mean, is_bug
from wikigraph.base.process import is_resident
from wikigraph.base.text import printable

# Each command, in the order of the help, and the module of `wikigraph.cli` that defines it.
COMMANDS = {
    "build": "build",
    "check": "check",
    "validate": "check",
    "lint": "check",
    "diff": "diff",
    "rules": "policy",
    "schema": "policy",
    "query": "query",
    "list": "tables",
    "show": "show",
    "metrics": "metrics",
    "context": "context",
    "search": "context",
    "embed": "embed",
    "init": "init",
    "new": "new",
    "record": "record",
    "fix": "fix",
    "mv": "garden",
    "merge": "garden",
    "rm": "garden",
    "mentions": "mentions",
    "render": "tables",
    "push": "push",
    "serve": "serve",
    "publish": "publish",
    "hook": "hook",
    "mcp": "mcp",
    "lsp": "lsp",
    "doctor": "doctor",
    "daemon": "daemon",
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


def _invoke() -> int:
    return int(wikigraph.main(prog_name="wikigraph", standalone_mode=False) or 0)


def _show_error(error: BaseException) -> None:
    lines = map(printable, cause_of(error).split("\n"))
    click.echo(click.style("error: ", fg="red", bold=True) + "\n".join(lines), err=True)


def _run() -> int:
    try:
        return _invoke()
    except click.ClickException as error:
        error.show()
    except (click.Abort, KeyboardInterrupt):
        return _INTERRUPTED
    except Exception as error:
        if is_bug(error) and (os.environ.get("WIKIGRAPH_DEBUG") or is_resident()):
            raise
        _show_error(error)
    return 2


def _is_hook(arguments: list[str]) -> bool:
    """Also when an option was put before the command by mistake."""
    if arguments and arguments[0].startswith("-"):
        arguments = [each for each in arguments if each in COMMANDS]
    return arguments[:1] == ["hook"]


def _invoke_hook() -> None:
    try:
        _invoke()
    except click.ClickException as error:
        raise WikigraphError(" ".join(error.format_message().split())) from error
    except click.Abort as error:
        raise KeyboardInterrupt from error


def run() -> int:
    """The exit code."""
    # Data is UTF-8 whatever the locale. Messages follow the locale, and escape what it cannot show.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    if _is_hook(sys.argv[1:]):
        from wikigraph.cli.hook_process import never_failing

        return never_failing(_invoke_hook)
    return _run()
