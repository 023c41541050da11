"""From an event to its reply. Each event's code is loaded only when that event comes."""

from datetime import date
from importlib import import_module
from pathlib import Path

from msgspec.structs import replace

from wikigraph.agent.protocol import HookInput, Reply, paragraphs
from wikigraph.agent.session import Session
from wikigraph.agent.whereabouts import session_wiki, wiki_of_file
from wikigraph.base.text import printable
from wikigraph.graph.workspace import Workspace, workspace_for


def run_hook(event: str, given: HookInput, *, wiki: Path | None, cache: bool, today: date) -> Reply:
    # All are opened first, since a daemon may hand the event back only before anything is said.
    opened = [
        (workspace_for(each, cache=cache, reasoner="rules"), files)
        for each, files in _wikis(given, wiki).items()
    ]
    replies = [_respond(event, workspace, replace(given, files=files), today) for workspace, files in opened]
    return Reply(
        paragraphs(*(each.context for each in replies)),
        "\n".join(each.message for each in replies if each.message),
    )


def _wikis(given: HookInput, named: Path | None) -> dict[Path, list[Path]]:
    """The wikis that an event is about, each with the written files that may be its pages."""
    here = Path(given.cwd).resolve()
    start = Path(given.project_folder or here).resolve()
    if named:
        return {here / named if (here / named).is_dir() else start / named: given.files}
    usual = session_wiki(here, start)
    wikis: dict[Path, list[Path]] = {usual: []} if usual and not given.files else {}
    for file in given.files:
        if wiki := wiki_of_file(file, usual):
            wikis.setdefault(wiki, []).append(file)
    return wikis


def _respond(event: str, workspace: Workspace, given: HookInput, today: date) -> Reply:
    session = Session(workspace, given.session_id)
    held = session.take_held_context() if event == "user-prompt-submit" else ""
    reply: Reply = import_module(f"wikigraph.agent.on_{event.replace('-', '_')}").respond(
        session, given, today
    )
    notices = [f"wikigraph: {printable(each)}" for each in session.unseen(session.project.feedback.notices)]
    return Reply(paragraphs(held, reply.context), "\n".join(filter(None, [reply.message, *notices])))
