"""Which pages a turn of the conversation wrote, with a file tool, the shell or anything else."""

import time
from collections.abc import Iterable

from wikigraph.agent.committed import is_uncommitted
from wikigraph.agent.session import PageNote, Session
from wikigraph.base.rdf import WG
from wikigraph.graph.site import Site
from wikigraph.policy.state import page_writes


def begin_turn(session: Session) -> None:
    """What changed since the last turn ended is the user's own work, and does not count."""
    if session.progress.turn_is_open:  # An interrupted turn has no `stop`.
        end_turn(session)
    else:
        _keep(session, [note.path for note in _tool_writes(session)])
        session.save_snapshot()
    session.progress.turn_began, session.progress.turn_is_open = time.time(), True


def end_turn(session: Session) -> dict[str, bool]:
    """The pages that were written, each with whether it is new."""
    site, before = session.site, session.snapshot()
    notes = {note.path: note for note in _tool_writes(session) if note.path in site.listing.pages}
    if before is None:
        written = {
            path: note.created > session.progress.turn_began or is_uncommitted(site, path)
            for path, note in notes.items()
        }
    else:
        changed = {path for path in site.listing.pages if before.get(path) != site.library.key(path)}
        otherwise = changed - notes.keys() - written_by_other_sessions(session, session.progress.turn_began)
        session.record_activity(sorted(otherwise))
        written = {path: path not in before for path in (*notes, *otherwise)}
    _keep(session, list(written))
    session.save_snapshot()
    session.progress.turn_began, session.progress.turn_is_open = time.time(), False
    return dict(sorted(written.items()))


def pages_of_session(session: Session) -> list[str]:
    """Ends the last turn, and gives the pages that the session wrote and that are still there."""
    if session.progress.turn_is_open or _tool_writes(session):
        end_turn(session)
    return [path for path in session.progress.written if path in session.site.listing.pages]


def content_pages(site: Site, paths: Iterable[str]) -> list[str]:
    """Without the index, the log and hot.md, which change along with every page."""
    pages = site.library.some(paths)
    return [path for path, page in pages.items() if site.identify(path, page).role == WG.ContentPage]


def _tool_writes(session: Session) -> list[PageNote]:
    return [note for note in session.page_notes() if note.time > session.progress.turn_began]


def _keep(session: Session, paths: list[str]) -> None:
    session.progress.written = sorted({*session.progress.written, *paths})


def written_by_other_sessions(session: Session, since: float) -> set[str]:
    return {
        write.page
        for write in page_writes(session.project)
        if write.time > since and write.session != session.identifier
    }
