"""Refusing a query that is malformed, or that would write or use the network."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate

import pyoxigraph as ox

from wikigraph.base.errors import WikigraphError, error_in
from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import PREFIXES
from wikigraph.base.sparql.tokens import UPDATES, declared_prefixes, form_of, keywords, tokenize
from wikigraph.base.text import printable, shorten

_CODEPOINT = lazy_pattern(r"\\u00([46][1-9a-fA-F]|[57][0-9aA])|\\U000000([46][1-9a-fA-F]|[57][0-9aA])")
_WIDE_GAP = " " * 20
_DEEPEST = 200  # Oxigraph parses by recursion, and far deeper nesting would crash the process.


class ServiceRefused(WikigraphError):
    """The query would use the network."""


def vet(
    text: str, origin: str, *, allow_service: bool = False, prefixes: Mapping[str, str] = PREFIXES
) -> None:
    """Raise unless this is a well-formed query that stays off the network."""
    if (form := form_of(text)) in UPDATES:
        raise error_in(
            origin, None, f"{form} is an update, and the graph is read-only. Edit the pages instead."
        )
    steps = ((token[0] in "([{") - (token[0] in ")]}") for token in tokenize(text))
    if max(accumulate(steps), default=0) > _DEEPEST:
        raise error_in(origin, None, f"the query is nested more than {_DEEPEST} deep. Simplify it.")
    # The parser decides what is a keyword: with the word misspelt everywhere, a query that has it only
    # in names, strings and comments still parses, and one that calls a service does not.
    plain = _CODEPOINT.sub(lambda match: chr(int(match[1] or match[2], 16)), text)
    try:
        # Oxigraph has no call that only parses, so the query runs on an empty store.
        ox.Store().query(_defused(plain), prefixes=dict(prefixes))
    except SyntaxError as error:
        if "SERVICE" not in keywords(plain):
            raise _syntax_error(plain, origin, error, prefixes) from error
        if not allow_service:
            remedy = "Pass --allow-service if you trust this query."
            raise ServiceRefused(f"{origin}: SERVICE would use the network. {remedy}") from error
    except (OSError, RuntimeError, ValueError) as error:
        raise error_in(origin, None, f"the query cannot run: {error}") from error


def keep_offline(bound: str, origin: str, *, allow_service: bool) -> None:
    """The guard again, on the very text that will run, so that it does not rest on how `bind` reads it."""
    if not allow_service and ("service" in bound.lower() or "\\u" in bound.lower()):
        vet(bound, origin)


def _syntax_error(text: str, origin: str, error: SyntaxError, prefixes: Mapping[str, str]) -> WikigraphError:
    known = {*prefixes, *declared_prefixes(text), "_"}
    for token in tokenize(text):
        if token.lastgroup == "name" and (prefix := token[0].partition(":")[0]) not in known:
            line = text.count("\n", 0, token.start()) + 1
            return error_in(origin, line, f"the prefix '{prefix}:' is not declared. Add a PREFIX line.")
    fault = _fault(text, prefixes)
    if fault is None:
        return error_in(origin, None, f"SPARQL syntax error: {error}")
    offset, cause = fault
    line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
    source = printable(text.split("\n")[line - 1].rstrip("\r"))
    start = max(0, column - 70)
    pointer = f"\n    {source[start : column + 30]}\n    {' ' * (column - 1 - start)}^"
    return error_in(origin, line, f"SPARQL syntax error at column {column}: {cause}{pointer}")


def _fault(text: str, prefixes: Mapping[str, str]) -> tuple[int, str] | None:
    """The offset of the token at which parsing fails, and the cause.

    Oxigraph reports how far it read, and to try a keyword it reads that many characters ahead, into later
    tokens and lines. So the query is parsed again with gaps wider than any keyword.
    """
    tokens, spaced, starts = list(tokenize(text)), "", []
    for index, token in enumerate(tokens):
        if index and token.start() > tokens[index - 1].end():
            spaced += _WIDE_GAP
        starts.append(len(spaced))
        spaced += token[0].replace("\n", " ")
    try:
        ox.Store().query(_defused(spaced) + _WIDE_GAP, prefixes=dict(prefixes))
    except SyntaxError as error:
        place = re.match(r"error at 1:(\d+): expected (.*)", str(error), re.DOTALL)
        if not place or not tokens:
            return None
        reached, expected = int(place[1]) - 1, place[2]
        if "variable that is unbound" in expected:
            return tokens[0].start(), "a selected variable is neither in GROUP BY nor in an aggregate"
        if reached >= len(spaced + _WIDE_GAP):
            return tokens[-1].end(), "the query ends too soon"
        if keyword := re.fullmatch(r"(?:one of )?([A-Z_]+)(?:, [A-Z_]+)*", expected):
            reached -= len(keyword[1])
        token = tokens[max(0, bisect_right(starts, reached) - 1)]
        return token.start(), f"unexpected '{printable(shorten(token[0], 40))}'"
    return None


def _defused(text: str) -> str:
    return re.sub("(servi)c(e)", r"\1x\2", text, flags=re.IGNORECASE)
