"""Adding an entry to the log, in the log's own order and style."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

import msgspec

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import WG
from wikigraph.edit.draft import Draft
from wikigraph.edit.links import Linker
from wikigraph.edit.prose import appended, contained, inline, inserted
from wikigraph.graph.site import Site
from wikigraph.read.discover import name_of
from wikigraph.read.logs import Entry, is_newest_first, log_entries

NEW_LOG = "---\ntype: log\n---\n\n# Log\n\nOldest first. Add new entries at the end.\n"
_SAYS_NEWEST_FIRST = re.compile(
    r"(?i)(?:newest|latest|most recent)(?: \w+){0,2} (?:first|(?:at|on) (?:the )?top)"
    r"|new entries(?: \w+){0,2} (?:at|on|to) (?:the )?top|reverse[ -]chronological"
)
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
# The model entry's time of day and commit hash are its own.
_PARTICULARS = re.compile(
    r"[T ]\d{1,2}:\d\d[\d:.]*(?: ?(?:Z|UTC|[AP]M|[+-]\d\d:?\d\d))?| `?(?=[a-f]*\d)[0-9a-f]{7,40}`?(?= )"
)
_SEPARATORS = " |:：—–-"


class Happening(msgspec.Struct, frozen=True):
    day: date
    operation: str
    subject: str = ""
    pages: Sequence[str] = ()
    body: str = ""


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


def newest_first(text: str, entries: Sequence[Entry]) -> bool:
    """By its dates, or while they are all one day, by what its introduction says."""
    if len({entry.day for entry in entries}) > 1:
        return is_newest_first(entries)
    introduction = text.split("\n")[: entries[0].line - 1 if entries else None]
    return _SAYS_NEWEST_FIRST.search("\n".join(introduction)) is not None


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
    standard = f"[{happening.day}] {happening.operation} | "
    if not entries:
        yield appended(text, "\n".join(_section("## " + standard, happening, links)) + "\n")
        return
    at_top = newest_first(text, entries)
    model = entries[0] if at_top else entries[-1]
    lines = text.split("\n")
    marker = "" if model.layout == "line" else "| " if model.layout == "row" else _marker(model)
    if model.group_line:
        standard = f"{happening.operation} | "
    elif model.layout == "row":
        standard = f"{happening.day} | {happening.operation} | "
    for lead in filter(None, (_lead_like(model, happening), marker + standard)):
        yield _placed(text, lines, model, happening.day, _lay_out(model, lead, happening, links), at_top)


def _marker(model: Entry) -> str:
    return model.first_text.split()[0] + " "


def _lead_like(model: Entry, happening: Happening) -> str | None:
    """What stands before the model's subject, with the new date and operation."""
    operation = re.compile(rf"(?i)(?<![^\W_]){re.escape(model.operation)}(?![^\W_])")
    lead = model.first_text[: model.first_text.rfind(model.subject)]
    if not model.subject or not model.operation:
        return None
    if not model.group_line:
        lead = _redated(_PARTICULARS.sub("", lead), model.day, happening.day) or ""
    if not (old := operation.search(lead)):
        return None
    word = happening.operation
    word = word.upper() if old[0].isupper() else word.capitalize() if old[0].istitle() else word
    # `**ingest: subject**` would leave its emphasis open.
    lead = lead[: old.start()] + word + lead[old.end() :]
    return lead if lead.count("**") % 2 == 0 else lead.replace("**", "")


def _redated(text: str, old: date, new: date) -> str | None:
    for form in _DAY_FORMATS:
        if (spelled := re.compile(rf"(?<!\d)0?{re.escape(form.format(old))}")).search(text):
            return spelled.sub(form.format(new), text, count=1)
    return None


def _lay_out(model: Entry, lead: str, happening: Happening, links: str) -> list[str]:
    if model.layout == "heading":
        return _section(lead, happening, links)
    if model.layout == "row":
        return [_row(lead, _columns(model.first_text.rstrip("|") + "|"), happening, links)]
    first = _first_line(lead, ": ".join(filter(None, (inline(happening.subject), links))))
    indent = " " * (len(_marker(model)) if model.layout == "bullet" else 2)
    return [first, *(indent + line if line else "" for line in _body(happening))]


def _first_line(lead: str, subject: str) -> str:
    return lead + subject if subject else lead.rstrip(_SEPARATORS)


def _body(happening: Happening) -> list[str]:
    return contained(happening.body) if happening.body else []


def _section(lead: str, happening: Happening, links: str) -> list[str]:
    lines = [_first_line(lead, inline(happening.subject))]
    for part in filter(None, (_body(happening), [f"- Pages: {links}"] if links else [])):
        lines += ["", *part]
    return lines


def _columns(row: str) -> int:
    return len(re.findall(r"(?<!\\)\|", re.sub(r"\[\[.*?\]\]", "", row))) - 1


def _row(lead: str, columns: int, happening: Happening, links: str) -> str:
    """What has no column of its own goes into the last."""
    room = max(1, columns - _columns(lead))
    cells = [inline(happening.subject), links, inline(happening.body)]
    cells[room - 1 :] = [": ".join(filter(None, cells[room - 1 :]))]
    return lead + " | ".join(cells + [""] * (room - len(cells))) + " |"


def _placed(text: str, lines: list[str], model: Entry, day: date, entry: list[str], at_top: bool) -> str:
    # Without a blank line, one plain line would run into the next.
    gap = [""] if model.layout in ("heading", "line") else []
    first_line = model.line
    if model.group_line and model.day != day:
        heading = lines[model.group_line - 1]
        dated = _redated(heading, model.day, day) or f"{heading.split()[0]} {day}"
        entry, gap, first_line = [dated, "", *entry], [""], model.group_line
    if at_top:
        return inserted(text, {first_line - 1: [*entry, *gap]})
    runs_on = model.last_line < len(lines) and lines[model.last_line].strip()
    return inserted(text, {model.last_line: [*gap, *entry, *(gap if runs_on else [])]})
