"""Putting parameters into a query."""

from collections.abc import Mapping

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import Term
from wikigraph.base.sparql.tokens import tokenize


class _SetsItself(WikigraphError):
    pass


def sets_itself(text: str, name: str) -> bool:
    """Whether the query gives the variable its value, by VALUES or AS."""
    try:
        bind(text, {name: "true"})
    except _SetsItself:
        return True
    return False


def bind(text: str, bindings: Mapping[str, Term]) -> str:
    """The query with each variable replaced by its term.

    Unlike a VALUES block this reaches into subqueries and MINUS, and it works on any store. A term is a
    single token with its own escapes, so no value can change the query's structure.
    """
    tokens = list(tokenize(text))
    pieces, position, depth, clause = [], 0, 0, ""
    for index, token in enumerate(tokens):
        word = token[0].upper()
        depth += (word == "(") - (word == ")")
        if word in ("SELECT", "BY", "VALUES", "WHERE", "{", "}"):
            clause, depth = word, 0
        if token.lastgroup != "variable" or token[0][1:] not in bindings:
            continue
        term, start, end = bindings[token[0][1:]], token.start(), token.end()
        before = [each[0].upper() for each in tokens[max(0, index - 2) : index]]
        if clause == "VALUES" or before[-1:] == ["AS"]:
            raise _SetsItself(f"The query sets {token[0]} itself, so it cannot be a parameter.")
        if before == ["BOUND", "("]:
            term, start = "(true", tokens[index - 2].start()
        elif depth == 0 and clause == "SELECT":
            term = f"({term} AS {token[0]})"
        elif depth == 0 and clause == "BY":
            term = f"({term})"
        pieces += [text[position:start], f" {term} "]
        position = end
    return "".join(pieces) + text[position:]
