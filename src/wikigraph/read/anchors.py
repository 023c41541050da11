"""The place in a page that a link's anchor names, in any tool's spelling."""

import re
from collections import defaultdict
from unicodedata import normalize

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.text import letters
from wikigraph.read.page import Page

_NUMBERED = lazy_pattern(r"(.*)[-_](\d{1,3})")


class Anchors:
    def __init__(self, page: Page) -> None:
        places = [(each.line, each.text) for each in page.headings]
        places += [(each.line, each.text) for each in page.marks if each.kind == "anchor"]
        self._lines: dict[str, list[int]] = defaultdict(list)
        for line, name in sorted(places):
            # MkDocs drops from a heading what is not ASCII, and GitHub an emoji's name.
            plain = normalize("NFKD", name).encode("ascii", "ignore").decode()
            for spelling in set(map(letters, (name, plain, re.sub(r":[\w+-]+:", "", name)))):
                self._lines[spelling].append(line)

    def line_of(self, anchor: str) -> int | None:
        """Obsidian nests headings with #. GitHub and MkDocs number those that repeat."""
        anchor = anchor.removeprefix("user-content-")
        readings = [(anchor, 0), (anchor.rpartition("#")[2], 0)]
        if numbered := _NUMBERED.fullmatch(anchor):
            readings.append((numbered[1], max(0, int(numbered[2]) - (not numbered[1]))))
        lines = (line for name, nth in readings for line in self._lines.get(letters(name), ())[nth:])
        return next(lines, None)
