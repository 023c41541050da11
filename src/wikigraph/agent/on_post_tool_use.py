"""After a file tool wrote a page: what is newly wrong with it."""

import os
import time
from collections import Counter
from datetime import date
from pathlib import Path

import msgspec

from wikigraph.agent.committed import committed_bytes
from wikigraph.agent.protocol import MOST_BYTES, HookInput, Reply, paragraphs
from wikigraph.agent.session import PageNote, Session
from wikigraph.agent.wording import from_root
from wikigraph.base.text import counted, fold_key, printable, shorten
from wikigraph.check.baseline import beyond
from wikigraph.check.finding import SEVERITIES, Hit
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.site import Site
from wikigraph.read.discover import is_page_name

_LONGEST_FINDING = 900


def respond(session: Session, given: HookInput, today: date) -> Reply:
    report = ""
    for path in dict.fromkeys(filter(None, (_written_page(session, file) for file in given.files))):
        room = MOST_BYTES - len(report.encode())
        report = paragraphs(report, _after_write(session, given, path, room, today))
    return Reply(report)


def _after_write(session: Session, given: HookInput, path: str, room: int, today: date) -> str:
    session.record_activity([path])
    earlier, now = session.page_note(path) or PageNote(path, 0), time.time()
    is_new = isinstance(given.tool_response, dict) and given.tool_response.get("type") == "create"
    note = PageNote(path, now, now if is_new else earlier.created, earlier.known)
    session.save_page_note(note)  # At once, so that the write counts even if the check fails.
    return _news(session, note, room, today) if session.settings.check_writes else ""


def _news(session: Session, note: PageNote, room: int, today: date) -> str:
    hits, known = _findings(session.compilation, note.path, today), Counter(note.known)
    if beyond(hits, known) and (committed := committed_bytes(session.site, note.path)) is not None:
        file, feedback = session.site.listing.pages[note.path], session.project.feedback
        as_committed = session.workspace.compile(feedback, unsaved={file: committed}, only=[file])
        known |= _counted(_findings(as_committed, note.path, today))
        session.compilation = session.workspace.compile(feedback, only=[file])
    report, untold = _report(session.site, note.path, beyond(hits, known), room)
    # What was repaired is forgotten, so that it is news if it comes back.
    now_known = list((_counted(hits) - _counted(untold)).elements())
    if now_known != note.known:
        session.save_page_note(msgspec.structs.replace(note, known=now_known))
    return report


def _findings(compilation: Compilation, path: str, today: date) -> list[Hit]:
    from wikigraph.check.rules import rules_in_force
    from wikigraph.check.run import Check

    rules = compilation.project.derived(rules_in_force).values()
    names = [each.name for each in rules if each.enabled and (each.kind == "shape" or each.header("hook"))]
    return Check(compilation, today=today, select=names, pages={path}).every_hit if names else []


def _counted(hits: list[Hit]) -> Counter[tuple[str, str, str]]:
    return Counter(hit.identity for hit in hits)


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


def _remedy(site: Site, hit: Hit) -> str:
    """Pasted into a page that has the key already, a one-way edge's line would repeat it."""
    target, inverse = site.paths.get(hit.row.get("value", "")), hit.row.get("inverse")
    keys = site.project.vocabulary.keys
    for value in site.library.some([target])[target].values if target and inverse else ():
        if (key := keys.get(fold_key(value.key))) and key.term == inverse:
            return f"{hit.help} (`{value.key}` is already at line {value.line}, so make it a list with both.)"
    return hit.help


def _report(site: Site, path: str, hits: list[Hit], room: int) -> tuple[str, list[Hit]]:
    """The text, the gravest findings first, and those that did not fit in it."""
    if not hits:
        return "", []
    lines = [f"wikigraph found {counted(len(hits), 'new problem')} in the wiki page {from_root(site, path)}:"]
    room -= len(lines[0].encode()) + 200
    ordered = sorted(hits, key=lambda hit: SEVERITIES.index(hit.severity))
    for index, hit in enumerate(ordered):
        line = f"- line {hit.line}, {hit.severity}[{hit.rule}]: {hit.message} {_remedy(site, hit)}"
        line = shorten(printable(line), _LONGEST_FINDING)
        room -= len(line.encode()) + 1
        if room < 0:
            lines.append(f"{len(hits) - index:,} more. `wikigraph check --show-info` on the file lists all.")
            return "\n".join(lines), ordered[index:]
        lines.append(line)
    return "\n".join(lines), []
