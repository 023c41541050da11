"""A change as a unified diff."""

import codecs
from collections.abc import Iterator
from difflib import unified_diff

from wikigraph.base.text import printable, sniff
from wikigraph.edit.files import Change, lines_with_ends, shown_path
from wikigraph.policy.project import Project


def diff_lines(project: Project, change: Change) -> Iterator[str]:
    """With their line ends. For a UTF-8 file, `git apply` in the project root takes them."""
    path = printable(shown_path(project, change.file))
    path += "\t" * (" " in path)  # As git ends such a name.
    for line in unified_diff(_lines(change.before), _lines(change.after), f"a/{path}", f"b/{path}"):
        yield (
            line
            if line.endswith("\n")
            else line + "\n" + "\\ No newline at end of file\n" * (line[-1] != "\r")
        )


def _lines(data: bytes | None) -> list[str]:
    bom, _, text = sniff(data or b"")
    return lines_with_ends("\ufeff" * (bom == codecs.BOM_UTF8) + text)
