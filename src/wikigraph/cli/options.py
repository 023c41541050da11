"""The arguments and options that commands share, and the Project that they add up to."""

import functools
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any, TypeVar

import click
import msgspec

from wikigraph.base.errors import WikigraphError
from wikigraph.base.feedback import Feedback
from wikigraph.base.process import is_resident
from wikigraph.base.text import inert_json, printable
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.workspace import Workspace, workspace_for
from wikigraph.policy.locate import existing_wiki, larger_wiki, project_root
from wikigraph.policy.project import Project
from wikigraph.read.discover import relative_path

T = TypeVar("T")
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def say(message: str) -> None:
    """A summary or a remark. Stdout is for data."""
    click.echo(printable(message), err=True)


def print_json(value: object) -> None:
    text = msgspec.json.format(msgspec.json.encode(value)).decode()
    sys.stdout.write(inert_json(text) + "\n")


def from_here(folder: Path) -> str:
    """A wiki's folder, for a summary, so that a wrong guess shows."""
    return (
        relative_path(folder, Path.cwd())
        if folder.is_relative_to(Path.cwd()) and folder != Path.cwd()
        else str(folder)
    )


class Terminal(Feedback):
    def show(self, message: str) -> None:
        click.echo(click.style("note: ", fg="cyan") + printable(message), err=True)

    def track(self, items: Sequence[T], label: str) -> Iterable[T]:
        return self._bar(items, label) if sys.stderr.isatty() and not is_resident() else items

    def _bar(self, items: Sequence[T], label: str) -> Iterator[T]:
        with click.progressbar(
            items, label=label, file=sys.stderr, update_min_steps=len(items) // 100 + 1
        ) as bar:
            yield from bar


class Location:
    """Where the user said the wiki is, and how to read it."""

    def __init__(self, wiki: Path | None, cache: bool) -> None:
        self.wiki, self.cache, self.feedback = wiki, cache, Terminal()
        self._workspace: Workspace | None = None
        self.last_version = 0  # Of the graph that `compile` last gave.

    def folders(self) -> tuple[Path, Path]:
        """The wiki's and its project's."""
        wiki = existing_wiki(self.wiki)
        return wiki, project_root(wiki)

    def workspace(self, **options: Any) -> Workspace:
        """The options count at the first call, here as in `open` and `compile`."""
        self._workspace = self._workspace or workspace_for(self.wiki, cache=self.cache, **options)
        return self._workspace

    def open(self, **options: Any) -> Project:
        project = self.workspace(**options).project(self.feedback)
        if larger := larger_wiki(project.wiki, is_configured=project.config.wiki is not None):
            self.feedback.notice(
                f"{project.wiki} is read as a whole wiki, so links to the rest of {larger} lead nowhere. "
                "To read all of that, pass it as --wiki."
            )
        return project

    def compile(self, **options: Any) -> Compilation:
        """The wiki as its files are now."""
        if self._workspace is None:
            self.open(**options)
        compilation = self.workspace().compile(self.feedback)
        self.last_version = compilation.version
        return compilation


def reads_wiki(*, argument: bool = False) -> Decorator:
    """Adds `--wiki` and `--no-cache`, and with `argument` also [WIKI]. The command gets `location`."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def located(wiki: Path | None, no_cache: bool, folder: Path | None = None, **others: Any) -> Any:
            if wiki and folder and wiki.resolve() != folder.resolve():
                raise WikigraphError(f"Two wikis were given, {folder} and {wiki}. Name one.")
            return command(location=Location(wiki or folder, not no_cache), **others)

        folder_type = click.Path(path_type=Path)
        added = click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")(located)
        added = click.option(
            "--wiki", type=folder_type, help="The wiki's folder. Found by itself if left out."
        )(added)
        if argument:
            added = click.argument("folder", metavar="[WIKI]", required=False, type=folder_type)(added)
        return added

    return decorate


today_option: Decorator = click.option(
    "--today",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    callback=lambda _context, _option, moment: moment.date() if moment else date.today(),
    help="The date to take as today.",
)
allow_service_option: Decorator = click.option(
    "--allow-service", is_flag=True, help="Let SPARQL use SERVICE, and so the network."
)


def format_option(*names: str) -> Decorator:
    """`--format`, whose first name is the default. The command gets `output_format`."""
    choice = click.Choice(names, case_sensitive=False)
    return click.option(
        "--format", "output_format", type=choice, default=names[0], show_default=True, help="Output format."
    )


def names_option(flag: str, purpose: str) -> Decorator:
    """An option for rule names, which may be repeated or joined by commas."""
    return click.option(
        flag,
        multiple=True,
        metavar="RULES",
        callback=lambda _context, _option, values: [
            name for each in values for name in each.replace(",", " ").split()
        ],
        help=f"{purpose} Separate names with commas.",
    )


STORE_SECONDS = 600
_LONGEST = 24 * 3600


def timeout_option(purpose: str, default: float) -> Decorator:
    """The command gets `seconds`."""
    return click.option(
        "--timeout",
        "seconds",
        default=float(default),
        metavar="SECONDS",
        callback=_checked,
        help=f"{purpose}  [default: {default:g}]",
    )


def _checked(_context: click.Context, _option: click.Parameter, seconds: float) -> float:
    if math.isnan(seconds) or not 0 < seconds <= _LONGEST:
        raise click.BadParameter(f"give more than 0 seconds and at most {_LONGEST}.")
    return seconds
