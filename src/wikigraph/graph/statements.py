"""What stating a wiki's facts yields: the facts, and what was odd about links and dates on the way."""

from collections import defaultdict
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


class Statements(msgspec.Struct):
    facts: Facts
    identities: dict[str, Identity] = {}
    notes: list[Note] = []
    checksums: list[Checksum] = []
    # By page, the names that it looked up besides the targets of its links.
    looked_up: dict[str, list[str]] = msgspec.field(default_factory=lambda: defaultdict(list))
