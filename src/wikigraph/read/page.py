"""What reading one file yields. A Page depends on its bytes, the limits and the syntax alone, so it caches.

A span is a pair of offsets into the page's text as UTF-8 with `\\n` line ends. (0, 0) means that the file
does not spell the thing as it was read, as in a YAML string with escapes.
"""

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


class Syntax(msgspec.Struct, frozen=True):
    """Where the markdown of one wiki tool differs from that of others."""

    # Which side of a wikilink's pipe the label is on. With `none`, a pipe is part of the name.
    label: Literal["last", "first", "none"] = "last"
    # `key:: value` is a key of the page only in the lines at its top, or anywhere.
    inline_keys: Literal["none", "top", "anywhere"] = "none"
    # Whether all but a number can be a tag, even `#fff` and `#2024-01`.
    any_tags: bool = False
    # Whether an indented bullet is an item even under a heading, where CommonMark sees code.
    is_outline: bool = False


class Unreadable(Exception):
    """The page is past a limit, or is no text at all."""


class Record(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    pass


class Link(Record, frozen=True):
    target: str  # As written, with any #anchor. A markdown link's is percent-decoded.
    line: int
    form: Literal["wiki", "markdown", "url"]
    key: str = ""  # The edge that a body link is typed with.
    label: str = ""  # A wikilink's.
    start: int = 0
    end: int = 0
    # A reference link's target stands in its definition.
    target_start: int = 0
    target_end: int = 0
    # html: an attribute's value. reference: by a definition.
    manner: Literal["", "html", "reference"] = ""
    is_embed: bool = False
    in_table: bool = False


class Value(Record, frozen=True):
    """One scalar of the frontmatter, or of a key in the body."""

    key: str  # The top-level key, as written.
    text: str
    line: int
    style: Style = "plain"
    links: tuple[Link, ...] = ()
    only_links: bool = False
    subkey: str = ""  # The dotted path within nested maps.
    item: int = 0  # Shared by the values of one map.
    cut_off: str = ""  # In `Issue #42 fix`, what YAML took for a comment.
    start: int = 0
    end: int = 0


class Heading(Record, frozen=True):
    text: str
    name: str  # As `wg:section` has it.
    level: int
    line: int
    filled: bool
    start: int = 0
    end: int = 0


# reference: one with no definition. split: a wikilink whose pipe ends a table's cell.
# included: text that a site generator fills in. path: a page's file name in backticks.
# table: one that `render` writes. query: Dataview's. shown: a wikilink that only a plugin shows.
MarkKind = Literal[
    "tag",
    "todo",
    "contradiction",
    "anchor",
    "reference",
    "split",
    "included",
    "path",
    "table",
    "query",
    "shown",
]


class Mark(Record, frozen=True):
    kind: MarkKind
    text: str
    line: int


class Problem(Record, frozen=True):
    rule: Literal["unreadable-page", "bad-encoding", "bad-frontmatter"]
    line: int
    detail: str
    case: str = ""  # As the rule's query calls it.


class Page(Record, frozen=True):
    values: tuple[Value, ...] = ()
    links: tuple[Link, ...] = ()
    headings: tuple[Heading, ...] = ()
    marks: tuple[Mark, ...] = ()
    problems: tuple[Problem, ...] = ()
    # The status and the date, where the body gives them as a decision record does.
    record: tuple[Value, ...] = ()
    sketch: tuple[int, ...] = ()  # Of the body, for finding its copies.

    @property
    def is_unreadable(self) -> bool:
        return any(problem.rule == "unreadable-page" for problem in self.problems)


# A file's name on the disk, and its bytes if they are not to be read from there.
Source = tuple[bytes, bytes | None]
# Each page with the stamp and key of the very bytes it was parsed from, which no later edit can falsify.
Parsed = list[tuple[tuple[int, ...], bytes, Page]]


def unreadable(cause: str, case: str = "") -> Page:
    return Page(problems=(Problem("unreadable-page", 1, cause, case),))
