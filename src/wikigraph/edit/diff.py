"""A change as a unified diff."""

import codecs
from collections.abc import Iterator
from difflib import unified_diff
from io import StringIO
from itertools import groupby

from wikigraph.base.text import printable, sniff
from wikigraph.edit.files import Change, shown_path
from wikigraph.policy.project import Project

_CONTEXT = 3


def diff_lines(project: Project, change: Change) -> Iterator[str]:
    """With their line ends. For a UTF-8 file, `git apply` in the project root takes them."""
    path = printable(shown_path(project, change.file))
    path += "\t" * (" " in path)  # As git ends such a name.
    for line in _unified(_lines(change.before), _lines(change.after), f"a/{path}", f"b/{path}"):
        yield line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"


def _unified(old: list[str], new: list[str], old_name: str, new_name: str) -> Iterator[str]:
    """Where lines were only edited in place, they need no matching, which is slow on thousands of files."""
    edited = [number for number, (a, b) in enumerate(zip(old, new, strict=False)) if a != b]
    if len(old) != len(new) or not edited or {old[n] for n in edited} & {new[n] for n in edited}:
        yield from unified_diff(old, new, old_name, new_name)
        return
    yield from (f"--- {old_name}\n", f"+++ {new_name}\n")
    hunks: list[list[int]] = []
    for number in edited:
        if not hunks or number - hunks[-1][-1] > 2 * _CONTEXT + 1:
            hunks.append([])
        hunks[-1].append(number)
    for hunk in hunks:
        start, end = max(0, hunk[0] - _CONTEXT), min(len(old), hunk[-1] + _CONTEXT + 1)
        lines = f"{start + 1},{end - start}" if end - start > 1 else str(end)
        yield f"@@ -{lines} +{lines} @@\n"
        for is_same, run in groupby(range(start, end), lambda n: old[n] == new[n]):
            numbers = list(run)
            for sign, side in [(" ", old)] if is_same else [("-", old), ("+", new)]:
                yield from (sign + side[n] for n in numbers)


def _lines(data: bytes | None) -> list[str]:
    """As git has them, for which a lone carriage return ends none."""
    bom, _, text = sniff(data or b"")
    return StringIO("\ufeff" * (bom == codecs.BOM_UTF8) + text, newline="\n").readlines()
