"""A check's findings as a page of the wiki."""

from datetime import date
from pathlib import Path

from wikigraph.base.atomic import refuse_if_read_only, write_atomically
from wikigraph.base.errors import WikigraphError
from wikigraph.base.stamps import is_unedited, stamped
from wikigraph.base.text import markdown_text, read_text
from wikigraph.check.reports import Report, as_markdown


def save_report(report: Report, today: date, *, is_partial: bool) -> Path:
    """Replaces the same day's report, unless someone has written in it."""
    wiki = report.site.project.wiki
    file = wiki / "meta" / f"lint-report-{today}.md"
    if file.is_symlink() or not file.resolve().is_relative_to(wiki):
        raise WikigraphError(f"{file} leads elsewhere by a symbolic link, so the report was not saved.")
    if file.exists() and not is_unedited(read_text(file)):
        raise WikigraphError(
            f"{file} holds text that wikigraph did not write. Rename it, then run this again."
        )
    refuse_if_read_only(file)
    lines = list(as_markdown(report))
    if is_partial:
        lines += [
            "",
            "Only these rules ran: " + markdown_text(", ".join(rule.name for rule in report.rules)) + ".",
        ]
    head, body = f"---\ntype: lint-report\ncreated: {today}\n", "---\n\n" + "\n".join(lines) + "\n"
    file.parent.mkdir(exist_ok=True)
    write_atomically(file, stamped(f'{head}checksum: "', f'"\n{body}').encode())
    return file
