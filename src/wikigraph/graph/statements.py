"""What stating a wiki's facts yields: the facts, and what was odd about links and dates on the way."""

from typing import Literal

import msgspec

from wikigraph.base.rdf import Term
from wikigraph.graph.facts import Facts
from wikigraph.graph.identity import Identity
from wikigraph.graph.resolve import Resolution

Oddity = Literal["dead", "loose", "ambiguous", "anchored", "unlinked", "bad-date"]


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


class Checksum(msgspec.Struct, frozen=True, gc=False):
    page: str
    line: int
    written: str
    sha: str
    file: str | None  # From the project root.


class Statements(msgspec.Struct):
    facts: Facts
    identities: dict[str, Identity] = {}
    notes: list[Note] = []
    checksums: list[Checksum] = []
