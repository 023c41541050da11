"""The entry point. It loads only the command that was asked for, and turns errors into exit codes."""

import gc
import io
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import click

from wikigraph import __version__
from wikigraph.base.errors import WikigraphError, did_you_mean
from wikigraph.base.failure import cause_of, is_bug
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
    "init": "init",
    "new": "new",
    "record": "record",
    "fix": "fix",
    "push": "push",
    "serve": "serve",
    "publish": "publish",
    "hook": "hook",
    "mcp": "mcp",
    "doctor": "doctor",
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
        if is_bug(error) and os.environ.get("WIKIGRAPH_DEBUG"):
            raise
        _show_error(error)
    return 2


def _is_hook(arguments: list[str]) -> bool:
    """Also when an option was put before the command by mistake."""
    if arguments and arguments[0].startswith("-"):
        arguments = [each for each in arguments if each in COMMANDS]
    return arguments[:1] == ["hook"]


def _run_hook() -> int:
    """Always 0, since an agent takes exit 2 as an order to erase the user's prompt or to block a step."""
    try:
        _invoke()
    except BaseException as error:
        with suppress(Exception):
            _report_hook_failure(error)
    return 0


def _report_hook_failure(error: BaseException) -> None:
    """An agent shows the user neither stderr nor plain stdout of a hook that exits 0."""
    from wikigraph.agent.protocol import FAILURE, Reply

    if isinstance(error, click.ClickException):
        error = WikigraphError(" ".join(error.format_message().split()))
    elif isinstance(error, click.Abort | KeyboardInterrupt):
        error = WikigraphError("It was interrupted.")
    os.write(1, Reply(message=FAILURE + cause_of(error)).encoded(""))
    _show_error(error)
    if is_bug(error) and os.environ.get("WIKIGRAPH_DEBUG"):
        sys.excepthook(type(error), error, error.__traceback__)


def _leave_ascii_locale() -> None:
    """Start again in UTF-8 mode, since otherwise no accented argument would equal the name it means."""
    if sys.getfilesystemencoding() == "ascii" and not sys.flags.utf8_mode and not "".join(sys.argv).isascii():
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def main() -> NoReturn:
    _leave_ascii_locale()
    # Data is UTF-8 whatever the locale. Messages follow the locale, and escape what it cannot show.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    # A command's objects live until it ends, so frequent collections would only cost time.
    gc.set_threshold(1_000_000, 20, 20)
    code = _run_hook() if _is_hook(sys.argv[1:]) else _run()
    gc.freeze()
    sys.exit(code)
