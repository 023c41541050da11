"""`record`: what a harness or a script reports, written where the `[events]` table says."""

import re
from collections.abc import Sequence
from datetime import date

from wikigraph.base.errors import WikigraphError, did_you_mean
from wikigraph.base.text import unix_lines
from wikigraph.edit.draft import Draft, Outcome
from wikigraph.edit.hot import refresh_hot
from wikigraph.edit.lock import locked
from wikigraph.edit.log import Happening, add_entry
from wikigraph.edit.prose import one_line
from wikigraph.graph.site import Site
from wikigraph.policy.project import Project
from wikigraph.policy.settings import Event, events_in_force

_OPERATION = re.compile(r"[^\W\d_](?:[\w-]{0,38}[^\W_])?")


def record_event(
    project: Project,
    event: str,
    *,
    title: str | None = None,
    identifier: str | None = None,
    pages: Sequence[str] = (),
    body: str = "",
    today: date,
) -> Outcome:
    """Write all that the event maps to, or raise WikigraphError and write nothing.

    It prints nothing. The outcome's `files` are those that it wrote, if any, and its `notes` say what a page
    lacks or why none was made. `pages` are paths from the wiki root, names as in links, or files.
    """
    writes = _event_named(project, event)
    title, identifier = one_line(title or "", "title"), one_line(identifier or "", "id")
    if "\0" in body:
        raise WikigraphError("The body is not text, as it holds a NUL. Give it as UTF-8.")
    body = re.sub(r"\A\s*\n", "", unix_lines(body)).rstrip()
    with locked(project):
        site = Site(project)
        paths = [name if name in site.listing.pages else site.find_page(name) for name in pages]
        paths = list(dict.fromkeys(paths))
        draft, notes = Draft(site), list[str]()
        if writes.page:
            from wikigraph.edit.event_page import EventPage

            page = EventPage(site, writes, Happening(today, event, title, paths, body), identifier)
            draft, notes = page.write()
            paths = list(dict.fromkeys([page.path, *paths])) if draft.changes else paths
        subject = f"{title} ({identifier})" if title and identifier else title or identifier
        happening = Happening(today, event, subject, paths, "" if writes.page else body)
        if writes.is_logged:
            draft = add_entry(draft, happening)
        if writes.hot:
            draft, more = refresh_hot(draft, happening)
            notes += more
        return Outcome(draft.save(), notes)


def _event_named(project: Project, name: str) -> Event:
    events = {each.lower(): Event() for each in project.config.ingest_operations}
    events |= events_in_force(project.config.events)
    if name not in events:
        raise WikigraphError(
            f"There is no event '{name}'.{did_you_mean(name, events)} "
            "Add your own as [events.NAME] in .wiki/config.toml."
        )
    if not _OPERATION.fullmatch(name):
        message = (
            "an event's name is one word of up to 40 letters, digits, _ and -, which starts with a letter."
        )
        raise project.error(f"events.{name}", message)
    return events[name]
