"""When a session ends: record it, so that the next one starts from what this one wrote."""

from datetime import date

from wikigraph.agent.protocol import HookInput, Reply
from wikigraph.agent.session import Session
from wikigraph.agent.turns import content_pages, pages_of_session
from wikigraph.base.errors import cause_of
from wikigraph.base.text import counted, printable


def respond(session: Session, given: HookInput, today: date) -> Reply:
    session.save_end_failure("The agent stopped the hook before it had finished.")
    try:
        _record(session, today)
    except Exception as error:
        session.save_end_failure(printable(cause_of(error)))
        raise
    session.save_end_failure(None)
    return Reply()


def _record(session: Session, today: date) -> None:
    pages = pages_of_session(session)
    session.save_progress()
    if pages and session.settings.record_shutdown:
        from wikigraph.edit.record import record_event

        content = content_pages(session.site, pages)
        title = f"Wrote {counted(len(content or pages), 'page')}"
        outcome = record_event(session.project, "session_shutdown", title=title, pages=content, today=today)
        for note in outcome.notes:
            session.project.feedback.notice(note)
        session.progress.written = []  # A session can be resumed, and then ends again.
        session.save_progress()
