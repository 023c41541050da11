"""Putting parameters into a query, in a form that any store can run."""

from collections.abc import Iterator, Mapping

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import Term
from wikigraph.base.sparql.groups import (
    Group,
    Use,
    always_binds,
    bound_from,
    may_bind,
    parse_groups,
    projects,
)
from wikigraph.base.sparql.tokens import tokenize

_Edit = tuple[int, int, str]  # What replaces the text between two offsets.


def sets_itself(text: str, name: str) -> bool:
    """Whether the query gives the variable its value, by VALUES or AS."""
    return _is_set(parse_groups(text), name)


def _is_set(query: Group, name: str) -> bool:
    return any(group.uses(name, "set") for group in query.walk())


def bind(text: str, bindings: Mapping[str, Term]) -> str:
    """The query with each variable fixed to its term.

    If every solution has the variable, the result is that of filtering the solutions. If not, the term just
    stands in its place, as it does in any expression. A term is a single token with its own escapes, so no
    value can change the query's structure.
    """
    for name, term in bindings.items():
        query = parse_groups(text)
        if _is_set(query, name):
            raise WikigraphError(f"The query sets ?{name} itself, so it cannot be a parameter.")
        text = _edited(text, list(_Binding(query, name, term).edits()))
    return text


def with_terms_joined(text: str) -> str:
    """The query with STR around what GROUP_CONCAT joins. Oxigraph has no value for a link or a number."""
    edits: list[_Edit] = []
    tokens = list(tokenize(text))
    words = [token[0].upper() for token in tokens]
    for call in (index for index, word in enumerate(words) if word == "GROUP_CONCAT"):
        first, depth = call + 2 + (words[call + 2 : call + 3] == ["DISTINCT"]), 0
        for index in range(first, len(words)):
            if depth == 0 and words[index] in (";", ")"):
                start, end = tokens[first].start(), tokens[index].start()
                edits += [(start, start, "STR("), (end, end, ")")]
                break
            depth += (words[index] in ("(", "{")) - (words[index] in (")", "}"))
    return _edited(text, edits)


def _edited(text: str, edits: list[_Edit]) -> str:
    pieces, position = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [text[position:start], f" {new} "]
        position = end
    return "".join(pieces) + text[position:]


class _Binding:
    """The term replaces the variable, so that any store looks it up in an index.

    That takes the variable out of the solutions. In a query where this would show, the variable stays, and
    VALUES stands before each run of patterns that has it. Virtuoso gets MINUS wrong if the two are mixed.
    """

    def __init__(self, query: Group, name: str, term: Term) -> None:
        self._query, self._name, self._term = query, name, term
        self._values = f"VALUES ?{name} {{ {term} }}"
        self._filters = query.where is not None and always_binds(query.where, name)
        self._keeps_variable = any(self._needs_variable(group) for group in query.walk())

    def edits(self) -> Iterator[_Edit]:
        return self._in_query(self._query, self._filters)

    def _needs_variable(self, group: Group) -> bool:
        name = self._name
        if group is not self._query and group.uses(name, "column"):
            return True
        if group.selects_all or group.keyword == "MINUS":  # Which takes away only by shared variables.
            return may_bind(group, name)
        return self._filters and any(self._comes_first(child, group) for child in group.children)

    def _comes_first(self, child: Group, group: Group) -> bool:
        """Whether it is an OPTIONAL or a MINUS that is worked out while the variable is still free."""
        if child.keyword not in ("OPTIONAL", "MINUS") or not may_bind(child, self._name):
            return False
        offset = bound_from(group, self._name)
        return offset is None or offset > child.start

    def _in_query(self, query: Group, filters: bool) -> Iterator[_Edit]:
        name, where = self._name, query.where
        yield from map(self._replaced, query.uses(name, "value"))
        bare = query.uses(name, "column", "key")
        is_wrapped = self._keeps_variable and bare and not filters
        if not self._keeps_variable:
            for use in bare:
                alias = f" AS ?{name}" if use.role == "column" else ""
                yield use.start, use.end, f"({self._term}{alias})"
        for child in query.children:
            inside = self._in_group(child, filters and child is where)
            yield from self._joined(child, inside) if is_wrapped and child is where else inside

    def _in_group(self, group: Group, filters: bool) -> Iterator[_Edit]:
        if group.is_query:
            yield from self._in_subquery(group, filters)
            return
        if self._keeps_variable:
            for block in {use.block for use in group.uses(self._name, "pattern")}:
                yield block, block, self._values
        else:
            yield from map(self._replaced, group.uses(self._name, "pattern"))
        yield from map(self._replaced, group.uses(self._name, "value"))
        for child in group.children:
            if not (filters and self._comes_first(child, group)):
                yield from self._in_group(child, filters and child.keyword != "EXISTS")

    def _in_subquery(self, query: Group, filters: bool) -> Iterator[_Edit]:
        if not filters or not may_bind(query, self._name):
            yield from self._in_query(query, filters=False)
        elif not projects(query, self._name):
            return  # Its variable is another one of the same name.
        elif query.is_sliced:  # Which rows it keeps depends on those of the other values.
            yield from self._joined(query, iter(()))
        else:
            yield from self._in_query(query, filters=True)

    def _joined(self, group: Group, inside: Iterator[_Edit]) -> Iterator[_Edit]:
        yield group.start, group.start, f"{{ {self._values}"
        yield from inside
        yield group.end, group.end, "}"

    def _replaced(self, use: Use) -> _Edit:
        return use.start, use.end, "(true" if use.is_tested else self._term
