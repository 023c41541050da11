"""Keeping a page in the log entries that name it, as the metrics read them."""

import re
from collections.abc import Mapping

from wikigraph.edit.prose import Replacement
from wikigraph.graph.compilation import Compilation
from wikigraph.history.log_names import names_in
from wikigraph.history.logs import read_log
from wikigraph.history.named_pages import NamedPages

_NOT_IN_WIKILINK = re.compile(r"[\[\]|`]")


def as_readable(data: bytes, edit: Replacement) -> Replacement:
    """A bare name that the log's reader would cut up becomes a wikilink in code, which states no fact."""
    start, end, new = edit
    lead = data[data.rfind(b"\n", 0, start) + 1 : start].decode()
    old, tail = data[start:end].decode(), data[end : end + 1000].partition(b"\n")[0].decode(errors="ignore")

    def is_path(name: str) -> bool:
        return any(name in readings for readings in names_in(lead + name + tail).paths)

    is_item = any(each.names == (new,) for each in names_in(f"Updated: {new}").lists)
    if is_path(new) or (is_item and not is_path(old)) or _NOT_IN_WIKILINK.search(new):
        return edit
    return start, end, f"[[{new}]]" if lead.count("`") % 2 else f"`[[{new}]]`"


def entries_that_lose_pages(
    before: Compilation, after: Compilation, paths: Mapping[str, str]
) -> list[tuple[str, int]]:
    """`paths` has the new path of each page that moves. What git could tell is left aside."""
    operations = frozenset(name.lower() for name in before.project.config.ingest_operations)

    def named(compilation: Compilation, log: str) -> list[tuple[int, set[str]]]:
        text = compilation.site.text(log)
        read = read_log(text, operations)
        names = NamedPages(compilation, log, text, read.mended, lambda _: None)
        return [(each.line, names.between(each.line, each.last_line).pages) for each in read.entries]

    return [
        (paths.get(log, log), line)
        for log in before.logs
        if log not in paths or paths[log] not in before.pages  # Entries that are merged get other places.
        for (_, was), (line, now) in zip(named(before, log), named(after, paths.get(log, log)), strict=False)
        if {paths.get(each, each) for each in was} - now
    ]
