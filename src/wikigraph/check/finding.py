"""What a check reports."""

from typing import Literal

import msgspec

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")


class Finding(msgspec.Struct, frozen=True):
    """One fault, where it is, and what to do about it. `path` is from the wiki root."""

    rule: str
    severity: Severity
    path: str
    line: int
    message: str
    help: str


class Hit(Finding, frozen=True):
    """A finding with what only our own code needs."""

    # What it is about within its page. It outlasts moved lines and reworded messages.
    subject: str = ""
    # A fault of the whole wiki, which is reported at just one of the pages that share it.
    wiki_wide: bool = False
    # The heading, if the fault is a section that a shape asks for.
    section: str = ""
    # What the shape says to any page that lacks its sections. It ends `help` too.
    hint: str = ""
    # The rule's row, as terms.
    row: dict[str, str] = {}

    # Whether a shape asks for a key or a section that the page lacks.
    is_lack: bool = False
    # Info that says why something else is not reported.
    is_always_shown: bool = False

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.rule, "" if self.wiki_wide else self.path, self.subject

    def finding(self) -> Finding:
        return Finding(self.rule, self.severity, self.path, self.line, self.message, self.help)


def milder(one: Severity, other: Severity) -> Severity:
    return max(one, other, key=SEVERITIES.index)


def in_order(hit: Finding) -> tuple[str, int, str]:
    return hit.path, hit.line, hit.rule
