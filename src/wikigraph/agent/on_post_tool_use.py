"""After a file tool or the shell has run: what is newly wrong in the wiki."""

import os
import time
from datetime import date
from pathlib import Path

from wikigraph.agent.alerts import alert
from wikigraph.agent.news import Look
from wikigraph.agent.protocol import HookInput, Reply
from wikigraph.agent.session import PageNote, Session
from wikigraph.base.errors import WikigraphError, cause_of
from wikigraph.edit.lock import locked
from wikigraph.read.discover import is_page_name


def respond(session: Session, given: HookInput, today: date) -> Reply:
    # Calls that run side by side share one ledger, and each must see the files no earlier than the last.
    with locked(session.project):
        written = list(dict.fromkeys(filter(None, (_written_page(session, file) for file in given.files))))
        for path in written:
            _note_write(session, given, path)  # At once, so that the write counts even if the check fails.
        try:
            return Reply(_news(session, given, written, today) if session.settings.check_writes else "")
        except WikigraphError as error:
            if written:
                raise
            session.project.feedback.notice(f"Writes cannot be checked: {cause_of(error)}")  # Said once.
            return Reply()


def _note_write(session: Session, given: HookInput, path: str) -> None:
    session.record_activity([path])
    earlier, now = session.page_note(path) or PageNote(path, 0), time.time()
    is_new = isinstance(given.tool_response, dict) and given.tool_response.get("type") == "create"
    session.save_page_note(PageNote(path, now, now if is_new else earlier.created))


def _news(session: Session, given: HookInput, written: list[str], today: date) -> str:
    look = Look(session, today, written if given.files else None)
    if not written and not look.has_changes:
        return ""
    hits = look.news()
    text, told = alert(session.site, look.rules, hits, written)
    look.save(told)
    return text


def _written_page(session: Session, file: Path) -> str | None:
    if not is_page_name(file.name):
        return None
    project = session.project
    if not file.is_file() or not (file.is_relative_to(project.wiki) or file.parent == project.root):
        return None
    pages, wanted = session.site.listing.pages, str(file)
    exact = next((path for path, each in pages.items() if each == wanted), None)
    # A file system that ignores case or Unicode form takes other spellings for the same file.
    return exact or next((path for path, each in pages.items() if _is_same(each, wanted)), None)


def _is_same(one: str, other: str) -> bool:
    try:
        return os.path.samefile(one, other)
    except OSError:
        return False
