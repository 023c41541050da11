"""When a session starts: hot.md, the index and the newest log entries, within the output cap."""

import re
from collections import Counter
from datetime import date

from wikigraph.agent.lint_age import lint_age, logged_entries
from wikigraph.agent.news import accept_as_found
from wikigraph.agent.protocol import MOST_BYTES, HookInput, Reply, paragraphs
from wikigraph.agent.session import RECORD_REMEDY, TRIAL_SESSION, Session
from wikigraph.agent.wording import from_root, wiki_rules
from wikigraph.base.process import is_resident
from wikigraph.base.text import counted, printable, shorten
from wikigraph.daemon.control import start_if_it_pays
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.site import Site
from wikigraph.history.logs import Entry
from wikigraph.read.discover import folder_of
from wikigraph.retrieval.passages import body_lines, byte_size, trimmed

_NEWEST_ENTRIES = 5
_HOT_BYTES, _ENTRY_BYTES, _LONGEST_INDEX_LINE = 3900, 400, 160
_Entries = list[tuple[str, Entry]]


def respond(session: Session, given: HookInput, today: date) -> Reply:
    for failure in session.take_end_failures():
        session.project.feedback.notice(f"{failure} {RECORD_REMEDY}")
    session.forget_old_sessions()
    if session.snapshot() is None:  # After a compaction the turn goes on, and keeps its snapshot.
        session.save_snapshot()
    settings = session.settings
    if session.identifier != TRIAL_SESSION:
        may_start = settings.start_daemon and not is_resident()
        is_starting = may_start and start_if_it_pays(session.project, len(session.site.listing.pages))
        # A daemon is about to do this work, and will have it at hand for the first prompt.
        if not is_starting and session.ledger() is None:
            accept_as_found(session, today)
    if not settings.session_context and not settings.lint_reminder:
        return Reply()
    entries = logged_entries(session.site)
    age = lint_age(session.site, entries, today)
    is_due = settings.lint_reminder and age.is_overdue
    reminder = f"The wiki is due for `wikigraph lint`. {age.sentence}" if is_due else ""
    if not settings.session_context:
        return Reply(reminder)
    return Reply(_briefing(session.compilation, entries[::-1][:_NEWEST_ENTRIES], reminder))


def _briefing(compilation: Compilation, newest: _Entries, reminder: str) -> str:
    site = compilation.site
    opening = paragraphs(wiki_rules(site.project), reminder)
    hot, log = _hot(compilation), _log(site, newest)
    room = MOST_BYTES - byte_size(paragraphs(opening, hot, log)) - 2
    return paragraphs(opening, hot, _index(compilation, newest, room), log)


def _body(compilation: Compilation, path: str) -> str:
    return "\n".join(body_lines(compilation, path)).strip()


def _hot(compilation: Compilation) -> str:
    """Of a long one, the start and the last section, which is where `record` puts the newest activity."""
    path = compilation.site.hot_page()
    body = re.sub(r"(?m)^<!--.*-->\n*", "", _body(compilation, path)).strip() if path else ""
    if not path or not body:
        return ""
    start, heading, end = body.rpartition("\n## ")
    if start and byte_size(body) > _HOT_BYTES:
        end = trimmed(heading + end, max(_HOT_BYTES // 3, _HOT_BYTES - byte_size(start)))
        body = trimmed(start, _HOT_BYTES - byte_size(end) - 1) + "\n" + end
    return f"=== Recent context, from {from_root(compilation.site, path)} ===\n{trimmed(body, _HOT_BYTES)}"


def _log(site: Site, newest: _Entries) -> str:
    lines = {path: site.text(path).split("\n") for path in dict(newest)}
    texts = []
    for path, entry in newest:
        text = "\n".join(filter(str.strip, lines[path][entry.line - 1 : entry.last_line]))
        texts.append(trimmed(f"{entry.day}: {text}" if entry.group_line else text, _ENTRY_BYTES))
    return "\n".join(["=== Newest log entries, newest first ===", *texts]) if texts else ""


def _index(compilation: Compilation, newest: _Entries, room: int) -> str:
    if not compilation.catalogs:
        return ""
    site, path = compilation.site, compilation.catalogs[0]
    body = trimmed(_body(compilation, path), 2 * room)
    whole = f"=== Index, from {from_root(site, path)} ===\n{body}"
    if byte_size(whole) <= room:
        return whole if body else ""
    scores = _line_scores(site, path, newest)
    if not scores:
        return trimmed(whole, room)
    head = (
        f"=== Index, from {from_root(site, path)}: of its {counted(len(scores), 'entry', 'entries')}, those "
        "recently worked on and most linked to ===\n"
    )
    return head + _best_lines(body_lines(compilation, path), scores, room - byte_size(head))


def _line_scores(site: Site, index: str, newest: _Entries) -> dict[int, tuple[bool, int]]:
    """For each line of the index that lists a page: whether it is in recent use, and how many link to it."""
    pages, hot = site.pages, site.hot_page()

    def linked(path: str, first: int = 1, last: float = float("inf")) -> list[tuple[int, str]]:
        links = (each for each in pages[path].links if each.form != "url" and first <= each.line <= last)
        found = ((link.line, site.resolver.link(link.target, folder_of(path))) for link in links)
        return [(line, each.path) for line, each in found if each.kind == "page"]

    recent = {target for path, entry in newest for _, target in linked(path, entry.line, entry.last_line)}
    recent |= {target for _, target in (linked(hot) if hot else ())}
    backlinks = Counter(target for path in pages for target in {target for _, target in linked(path)})
    scores: dict[int, tuple[bool, int]] = {}
    for line, target in linked(index):
        scores.setdefault(line, (target in recent, backlinks[target]))
    return scores


def _best_lines(lines: list[str], scores: dict[int, tuple[bool, int]], room: int) -> str:
    """As many lines as fit, the best first, shown in the index's own order and under its headings."""
    headings, heading = {}, None
    for number, line in enumerate(lines, 1):
        heading = number if re.match(r"#{1,6} ", line) else heading
        headings[number] = heading or number
    chosen: dict[int, str] = {}
    for number in sorted(
        scores.keys() & headings.keys(), key=lambda each: (scores[each], -each), reverse=True
    ):
        new = {
            each: printable(shorten(lines[each - 1].strip(), _LONGEST_INDEX_LINE))
            for each in (headings[number], number)
            if each not in chosen
        }
        room -= sum(byte_size(text) + 1 for text in new.values())
        if room < 0:
            break
        chosen |= new
    return "\n".join(chosen[number] for number in sorted(chosen))
