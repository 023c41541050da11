"""From an event to its reply. Each event's code is loaded only when that event comes."""

import os
from datetime import date
from importlib import import_module
from pathlib import Path

from wikigraph.agent.protocol import HookInput, Reply
from wikigraph.agent.session import Session
from wikigraph.base.feedback import Collected
from wikigraph.base.git import repository_of
from wikigraph.base.text import printable
from wikigraph.policy.locate import config_file, default_wiki, project_root, wiki_by_convention
from wikigraph.policy.project import Project
from wikigraph.read.discover import is_page_name


def run_hook(event: str, given: HookInput, *, wiki: Path | None, cache: bool, today: date) -> Reply:
    here = Path(given.cwd).resolve()
    wiki = here / wiki if wiki else wiki_near(here)
    if wiki is None:
        return Reply()
    session = Session(Project(wiki, cache=cache, feedback=Collected()), given.session_id)
    reply: Reply = import_module(f"wikigraph.agent.on_{event.replace('-', '_')}").respond(
        session, given, today
    )
    notices = [f"wikigraph: {printable(each)}" for each in session.unseen(session.project.feedback.notices)]
    return Reply(reply.context, "\n".join(filter(None, [reply.message, *notices])))


def wiki_near(folder: Path) -> Path | None:
    """The wiki of the project that an agent works in, wherever in it the agent has gone.

    Unlike a command, a hook never takes the folder itself for a wiki: most repositories have a README.
    """
    upward = (folder, *folder.parents)
    if any(config_file(each).is_file() for each in upward):
        return default_wiki(folder)
    enclosing = [each.parent for each in upward if each.name == "wiki"]
    top = [project_root(folder)] if repository_of(folder) else []
    for place in (folder, *enclosing, *top):
        if (wiki := wiki_by_convention(place)) != place and _has_pages(wiki):
            return wiki
    return None


def _has_pages(folder: Path) -> bool:
    return any(is_page_name(name) for _, _, names in os.walk(folder) for name in names)
