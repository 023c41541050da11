"""A query's braces as a tree, with the part that each variable plays. It takes the query to be valid."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

import msgspec

from wikigraph.base.sparql.tokens import tokenize

Token = re.Match[str]
# `column` is a bare variable after SELECT, and `key` one after GROUP BY or ORDER BY. `set` is by AS or
# VALUES. `value` is any other place where a term could stand, such as in an expression.
Role = Literal["pattern", "column", "key", "set", "value"]
_CLAUSES = ("SELECT", "CONSTRUCT", "DESCRIBE", "WHERE", "BY", "VALUES", "FILTER", "BIND")


class Use(msgspec.Struct, frozen=True):
    name: str
    role: Role
    start: int
    end: int
    block: int  # Where a new element may be put before the run of triple patterns that it is in.
    is_tested: bool  # By BOUND, which is then within `start` and `end`, with its opening bracket.


class Group(msgspec.Struct):
    """A pair of braces, or the whole query. `start` and `end` are outside the braces."""

    keyword: str  # OPTIONAL, MINUS, EXISTS, UNION, CONSTRUCT, VALUES, or whatever else stands before it.
    start: int
    end: int = 0
    parts: list["Use | Group"] = []
    is_query: bool = False
    selects_all: bool = False
    is_sliced: bool = False  # By LIMIT or OFFSET.

    @property
    def children(self) -> list["Group"]:
        return [part for part in self.parts if isinstance(part, Group)]

    @property
    def where(self) -> "Group | None":
        others = ("EXISTS", "CONSTRUCT", "VALUES")
        return next((child for child in self.children if child.keyword not in others), None)

    def uses(self, name: str, *roles: Role) -> list[Use]:
        """Its own, without those of the groups in it."""
        return [
            part for part in self.parts if isinstance(part, Use) and part.name == name and part.role in roles
        ]

    def walk(self) -> Iterator["Group"]:
        yield self
        for child in self.children:
            yield from child.walk()


def parse_groups(text: str) -> Group:
    root = Group("", 0, len(text), is_query=True)
    _fill(root, tokenize(text), is_template=False)
    return root


def _fill(group: Group, tokens: Iterator[Token], *, is_template: bool) -> None:
    clause, depth, block = "", 0, group.start + 1
    before: list[tuple[str, int]] = [("", 0), ("", 0)]
    for token in tokens:
        word = token[0].upper()
        (earlier, earlier_start), (previous, _) = before[-2:]
        before.append((word, token.start()))
        depth += (word == "(") - (word == ")")
        if word == "}":
            group.end = token.end()
            return
        if word == "{":
            child = Group("VALUES" if clause == "VALUES" else previous, token.start())
            _fill(child, tokens, is_template=previous == "CONSTRUCT")
            group.parts.append(child)
            if depth == 0:
                clause, block = "", child.end
        elif word == ")" and depth == 0 and clause in ("FILTER", "BIND"):
            clause = ""
        elif word in _CLAUSES:
            clause = word
            group.is_query |= word == "SELECT"
        elif word == "*" and depth == 0 and clause in ("SELECT", "DESCRIBE"):
            group.selects_all = True
        elif word in ("LIMIT", "OFFSET"):
            group.is_sliced = True
        elif token.lastgroup == "variable":
            role: Role = "value"
            if clause == "VALUES" or previous == "AS":
                role = "set"
            elif depth == 0 and clause in ("SELECT", "BY"):
                role = "column" if clause == "SELECT" else "key"
            elif not (clause or group.is_query or is_template):
                role = "pattern"
            is_tested = (earlier, previous) == ("BOUND", "(")
            start = earlier_start if is_tested else token.start()
            group.parts.append(Use(token[0][1:], role, start, token.end(), block, is_tested))


def projects(query: Group, name: str) -> bool:
    return query.selects_all or bool(query.uses(name, "column"))


def may_bind(group: Group, name: str) -> bool:
    """Whether a triple pattern in the group has the variable, other than in an expression."""
    return bool(group.uses(name, "pattern")) or any(
        may_bind(child, name) for child in group.children if child.keyword != "EXISTS"
    )


def bound_from(group: Group, name: str) -> int | None:
    """The offset from which every solution of a group of patterns has the variable, if there is one."""
    offsets = [use.end for use in group.uses(name, "pattern")]
    in_every_branch = True
    for child, following in pairwise([*group.children, None]):
        assert child is not None
        is_required = child.keyword not in ("OPTIONAL", "MINUS", "EXISTS")
        in_every_branch = is_required and always_binds(child, name) and in_every_branch
        if following is None or following.keyword != "UNION":
            offsets += [child.end] if in_every_branch else []
            in_every_branch = True
    return min(offsets, default=None)


def always_binds(group: Group, name: str) -> bool:
    if not group.is_query:
        return bound_from(group, name) is not None
    return projects(group, name) and group.where is not None and always_binds(group.where, name)
