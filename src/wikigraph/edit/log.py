"""Adding an entry to the log, in the log's own order and style."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

import msgspec

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import WG
from wikigraph.edit.draft import Draft
from wikigraph.edit.links import Linker
from wikigraph.edit.prose import appended, contained, inline, inserted, quotation
from wikigraph.graph.site import Site
from wikigraph.history.logs import Entry, is_newest_first, log_entries
from wikigraph.read.discover import name_of

NEW_LOG = "---\ntype: log\n---\n\n# Log\n\nOldest first. Add new entries at the end.\n"
_DAY_FORMATS = (
    "{0:%Y-%m-%d}",
    "{0:%Y/%m/%d}",
    "{0:%Y.%m.%d}",
    "{0:%Y}年{0:%m}月{0:%d}日",
    "{0.year}年{0.month}月{0.day}日",
    "{0.day} {0:%B %Y}",
    "{0.day} {0:%b %Y}",
    "{0:%B} {0.day}, {0.year}",
    "{0:%b} {0.day}, {0.year}",
)
_DAY_SLOT, _OPERATION_SLOT = "\x01", "\x02"
# Any other word before an entry's subject is its own: a time, a weekday, the hash of a commit.
_PARTICULAR = r"[^\W_](?:[:.+-]?[^\W_])*"
_PARTICULARS = re.compile(rf"[ ,]*(?:[\[(（`]{_PARTICULAR}(?: {_PARTICULAR})*[\])）`]|\+?{_PARTICULAR})")
_MOST_MODELS = 20
_SEPARATORS = " |:：—–-"


class Happening(msgspec.Struct, frozen=True):
    day: date
    operation: str
    subject: str = ""
    pages: Sequence[str] = ()
    body: str = ""


class _Wording(msgspec.Struct, frozen=True):
    """The parts of an entry, as markdown."""

    subject: str
    links: str
    body: list[str]
    body_in_a_line: str


def find_log(site: Site) -> str:
    """The log nearest the top, and of `log-2026-04` and `log-2026-05` the later. Else where one belongs."""
    named = sorted((path for path in site.listing.pages if "log" in name_of(path).lower()), reverse=True)
    named.sort(key=lambda path: (path.replace("../", "").count("/"), name_of(path).lower() != "log"))
    logs = (path for path in named if site.identify(path, site.library.some([path])[path]).role == WG.Log)
    return next(logs, "log.md")


def add_entry(draft: Draft, happening: Happening) -> Draft:
    path = find_log(draft.site)
    text = draft.text(path) if path in draft.site.listing.pages else NEW_LOG
    linker = Linker(draft.site, path)
    links = [linker.in_body(page) for page in happening.pages]
    entries = log_entries(text)
    for attempt in _attempts(text, entries, happening, ", ".join(links)):
        if added := _only_addition(entries, log_entries(attempt), happening):
            edited = draft.with_text(path, attempt)
            if sum(added.line <= link.line <= added.last_line for link in edited.page(path).links) >= len(
                links
            ):
                return edited
    raise WikigraphError(
        f"An entry added to {path} would not be read as one, so nothing was written. "
        "Look for a code block or a comment in it that is never closed."
    )


def _only_addition(before: list[Entry], after: list[Entry], happening: Happening) -> Entry | None:
    """The new entry, if it is read as it was meant and the others are as they were."""

    def summary(entries: list[Entry]) -> list[tuple[date, str]]:
        return [(entry.day, entry.first_text) for entry in entries]

    if len(after) != len(before) + 1:
        return None
    wanted = (happening.day, happening.operation.lower())
    for added, others in ((after[-1], after[:-1]), (after[0], after[1:])):
        if (added.day, added.operation) == wanted and summary(others) == summary(before):
            return added
    return None


def _attempts(text: str, entries: list[Entry], happening: Happening, links: str) -> Iterator[str]:
    """The log with the entry in the style of the newest one, and then in the standard style."""
    wordings = _wordings(happening, links)
    if not entries:
        for wording in wordings:
            yield appended(text, "\n".join(_section("## " + _standard_lead(happening), wording)) + "\n")
        return
    at_top = is_newest_first(entries, text)
    model = entries[0] if at_top else entries[-1]
    recent = (entries if at_top else entries[::-1])[:_MOST_MODELS]
    alike = (each for each in recent if _is_laid_out_alike(each, model))
    usual = next(filter(None, (_lead_like(each, happening) for each in alike)), None)
    for lead in filter(None, (usual, _marker(model) + _standard_lead(happening, model))):
        for wording in wordings:
            yield _placed(text, model, happening.day, _lay_out(model, lead, wording), at_top)


def _wordings(happening: Happening, links: str) -> list[_Wording]:
    """Plain, and then in quotes, for text that a reader would take for the entry's date or operation."""
    subject, body = inline(happening.subject), happening.body
    plain = _Wording(subject, links, contained(body) if body else [], inline(body))
    body_quoted = msgspec.structs.replace(plain, body=quotation(body) if body else [])
    return [plain, body_quoted, msgspec.structs.replace(body_quoted, subject=subject and f'"{subject}"')]


def _standard_lead(happening: Happening, model: Entry | None = None) -> str:
    if model and model.group_line:
        return f"{happening.operation} | "
    if model and model.layout == "row":
        return f"{happening.day} | {happening.operation} | "
    return f"[{happening.day}] {happening.operation} | "


def _marker(model: Entry) -> str:
    if model.layout == "row":
        return "| "
    return "" if model.layout == "line" else model.first_text.split()[0] + " "


def _is_laid_out_alike(one: Entry, other: Entry) -> bool:
    return _marker(one) == _marker(other) and bool(one.group_line) == bool(other.group_line)


def _lead_like(model: Entry, happening: Happening) -> str | None:
    """What stands before the model's subject, with the new date and operation."""
    if not model.operation:
        return None
    marker = _marker(model)
    # A subject that is empty, or is not one piece of the line, does not show how one is set off.
    if (end := model.first_text.rfind(model.subject) if model.subject else -1) < 0:
        return None
    lead = model.first_text[len(marker.rstrip()) : end]
    day = _day_in(lead, model.day)
    if day:
        lead = lead.replace(day[0], _DAY_SLOT, 1)
    old = re.search(rf"(?i)(?<![^\W_]){re.escape(model.operation)}(?![^\W_])", lead)
    if not old or not (day or model.group_line):
        return None
    lead = _PARTICULARS.sub("", lead[: old.start()] + _OPERATION_SLOT + lead[old.end() :]).lstrip(", \t")
    if lead.count("**") % 2:  # As in `**ingest: subject**`, whose emphasis would stay open.
        lead = lead.replace("**", "")
    word = happening.operation
    word = word.upper() if old[0].isupper() else word.capitalize() if old[0].istitle() else word
    return marker + lead.replace(_OPERATION_SLOT, word).replace(
        _DAY_SLOT, day[1].format(happening.day) if day else ""
    )


def _day_in(text: str, day: date) -> tuple[str, str] | None:
    """How a text spells a day, and the format that does so."""
    for form in _DAY_FORMATS:
        if spelled := re.search(rf"(?<!\d)0?{re.escape(form.format(day))}", text):
            return spelled[0], form
    return None


def _lay_out(model: Entry, lead: str, wording: _Wording) -> list[str]:
    if model.layout == "heading":
        return _section(lead, wording)
    if model.layout == "row":
        return [_row(lead, _columns(model.first_text.rstrip("|") + "|"), wording)]
    subject = (
        ""
        if wording.links.startswith((f"[[{wording.subject}]]", f"[{wording.subject}]("))
        else wording.subject
    )
    first = _first_line(lead, ": ".join(filter(None, (subject, wording.links))))
    indent = " " * max(2, len(_marker(model)))
    return [first, *(indent + line if line else "" for line in wording.body)]


def _first_line(lead: str, subject: str) -> str:
    return lead + subject if subject else lead.rstrip(_SEPARATORS)


def _section(lead: str, wording: _Wording) -> list[str]:
    lines = [_first_line(lead, wording.subject)]
    for part in filter(None, (wording.body, [f"- Pages: {wording.links}"] if wording.links else [])):
        lines += ["", *part]
    return lines


def _columns(row: str) -> int:
    return len(re.findall(r"(?<!\\)\|", re.sub(r"\[\[.*?\]\]", "", row))) - 1


def _row(lead: str, columns: int, wording: _Wording) -> str:
    """What has no column of its own goes into the last."""
    room = max(1, columns - _columns(lead))
    cells = [wording.subject, wording.links, wording.body_in_a_line]
    cells[room - 1 :] = [": ".join(filter(None, cells[room - 1 :]))]
    return lead + " | ".join(cells + [""] * (room - len(cells))) + " |"


def _placed(text: str, model: Entry, day: date, entry: list[str], at_top: bool) -> str:
    lines = text.split("\n")
    # Without a blank line, one plain line would run into the next.
    gap = [""] if model.layout in ("heading", "line") else []
    first, last = model.line, model.line if model.layout == "row" else model.last_line
    if model.group_line and model.day != day:
        heading = lines[model.group_line - 1]
        spelled = _day_in(heading, model.day)
        dated = f"{heading.split()[0]} {spelled[1].format(day) if spelled else day}"
        entry, gap, first, last = [dated, "", *entry], [""], model.group_line, model.last_line
    if at_top:
        return inserted(text, {first - 1: [*entry, *gap]})
    runs_on = last < len(lines) and lines[last].strip()
    return inserted(text, {last: [*gap, *entry, *(gap if runs_on else [])]})
