"""What stating a wiki's facts yields: the facts, and what was odd about links and dates on the way."""

from collections.abc import Collection, Iterator
from typing import Literal

import msgspec

from wikigraph.base.rdf import Term
from wikigraph.flavors.flavor import Absence
from wikigraph.graph.facts import Facts
from wikigraph.graph.identity import Identity
from wikigraph.graph.resolve import Resolution
from wikigraph.read.page import Link

Oddity = Literal["dead", "loose", "ambiguous", "anchored", "unlinked", "bad-date", "bad-value", "lost-source"]


class Note(msgspec.Struct, frozen=True, gc=False):
    """One link or value that a rule may want to report."""

    oddity: Oddity
    page: str
    line: int
    key: str  # As written. Empty for a plain link in the body.
    written: str
    property: Term
    target: Term = ""
    found: Resolution | None = None
    link: Link | None = None
    absence: Absence = "dead"


class Checksum(msgspec.Struct, frozen=True, gc=False):
    page: str
    line: int
    written: str
    sha: str
    file: str | None  # From the project root.


class Statements:
    """All but the facts are by page. Only `identities` has every page, and in path order."""

    def __init__(self) -> None:
        self.facts = Facts()
        self.identities: dict[str, Identity] = {}
        self.notes: dict[str, list[Note]] = {}
        self.checksums: dict[str, list[Checksum]] = {}
        self.looked_up: dict[str, list[str]] = {}  # The names besides the targets of its links.

    def every_note(self) -> Iterator[Note]:
        return (note for path in sorted(self.notes) for note in self.notes[path])

    def replace(self, paths: Collection[str], new: "Statements") -> None:
        """All but the facts. A path that `new` lacks is gone."""
        has_come = not new.identities.keys() <= self.identities.keys()
        for path in paths:
            for table in (self.notes, self.checksums, self.looked_up):
                table.pop(path, None)
            if path not in new.identities:
                self.identities.pop(path, None)
        self.notes |= new.notes
        self.checksums |= new.checksums
        self.looked_up |= new.looked_up
        self.identities |= new.identities
        if has_come:
            self.identities = {path: self.identities[path] for path in sorted(self.identities)}
