"""When a turn ends: what was filed, or that something worth filing was not."""

from datetime import date

from wikigraph.agent.detect import lasting_content
from wikigraph.agent.protocol import HookInput, Reply
from wikigraph.agent.session import Session
from wikigraph.agent.turns import content_pages, end_turn
from wikigraph.base.text import printable, shorten
from wikigraph.graph.site import Site

_PROMPTS_BETWEEN_REMINDERS = 10
_MOST_NAMED = 8


def respond(session: Session, given: HookInput, today: date) -> Reply:
    written = end_turn(session)
    reminder = "" if written else _filing_reminder(session, given)
    if reminder and not given.may_prolong:
        session.progress.held_context, reminder = reminder, ""
    session.save_progress()
    return Reply(reminder, _summary(session.site, written) if session.settings.filed_summary else "")


def _filing_reminder(session: Session, given: HookInput) -> str:
    """Context makes the turn go on, so it is never sent in a turn that a hook has already prolonged."""
    progress = session.progress
    is_recent = (
        progress.reminded_at is not None
        and progress.prompts - progress.reminded_at < _PROMPTS_BETWEEN_REMINDERS
    )
    if given.stop_hook_active or is_recent or not session.settings.filing_reminder:
        return ""
    kind = lasting_content(given.last_assistant_message)
    if kind is None:
        return ""
    progress.reminded_at = progress.prompts
    return (
        f"The last answer holds {'an analysis' if kind == 'analysis' else 'a decision'}, and no wiki page "
        f"was written in its turn. If it will matter later, `wikigraph new {kind} TITLE` starts a page for "
        "it. If the wiki already has it, or it is of passing interest, nothing more is needed."
    )


def _summary(site: Site, written: dict[str, bool]) -> str:
    filed, updated = [], []
    for path, page in site.library.some(content_pages(site, written) or written).items():
        name, types = shorten(site.link_name(path), 80), site.identify(path, page).types
        if written[path]:
            filed.append(f"{name} (new {site.project.vocabulary.spelling(types[0][0]) if types else 'page'})")
        else:
            updated.append(name)
    groups = {"Filed": filed, "Updated": updated}
    return "\n".join(f"{label}: {_listed(names)}" for label, names in groups.items() if names)


def _listed(names: list[str]) -> str:
    others = f", and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else ""
    return printable(", ".join(names[:_MOST_NAMED]) + others)
