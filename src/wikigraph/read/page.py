"""What reading one file yields. A Page depends on the file's bytes and the limits alone, so it caches."""

from typing import Annotated, Literal

import msgspec

_Positive = Annotated[int, msgspec.Meta(gt=0)]
# plain: unquoted, so it may be a number or a date. comment: `#word`, which YAML takes for a comment.
Style = Literal["plain", "quoted", "comment"]


class Limits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    page_bytes: _Positive = 16 * 2**20
    frontmatter_bytes: _Positive = 256 * 2**10
    nesting: Annotated[int, msgspec.Meta(gt=0, le=200)] = 32
    values: _Positive = 100_000


class Unreadable(Exception):
    """The page is past a limit, or is no text at all."""


class Record(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    pass


class Link(Record, frozen=True):
    target: str  # As written, with any #anchor. A markdown link's is percent-decoded.
    line: int
    form: Literal["wiki", "markdown", "url"]
    key: str = ""  # The edge that a body link is typed with.
    label: str = ""  # What follows a wikilink's pipe.


class Value(Record, frozen=True):
    """One scalar of the frontmatter."""

    key: str  # The top-level key, as written.
    text: str
    line: int
    style: Style = "plain"
    links: tuple[Link, ...] = ()
    only_links: bool = False
    subkey: str = ""  # The dotted path within nested maps.
    item: int = 0  # Shared by the values of one map.
    cut_off: str = ""  # In `Issue #42 fix`, what YAML took for a comment.


class Heading(Record, frozen=True):
    text: str
    name: str  # As `wg:section` has it.
    level: int
    line: int
    filled: bool


class Mark(Record, frozen=True):
    kind: Literal["tag", "todo", "contradiction", "anchor"]
    text: str
    line: int


class Problem(Record, frozen=True):
    rule: Literal["unreadable-page", "bad-encoding", "bad-frontmatter"]
    line: int
    detail: str


class Page(Record, frozen=True):
    values: tuple[Value, ...] = ()
    links: tuple[Link, ...] = ()
    headings: tuple[Heading, ...] = ()
    marks: tuple[Mark, ...] = ()
    problems: tuple[Problem, ...] = ()

    @property
    def is_unreadable(self) -> bool:
        return any(problem.rule == "unreadable-page" for problem in self.problems)


# Each page with the key of the very bytes it was parsed from, which a later edit cannot falsify.
Parsed = list[tuple[bytes, Page]]


def unreadable(cause: str) -> Page:
    return Page(problems=(Problem("unreadable-page", 1, cause),))
