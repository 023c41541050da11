"""SPARQL as text: parse errors, the network guard, and binding parameters."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping

import pyoxigraph as ox

from wikigraph.base.errors import WikigraphError, error_in
from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import PREFIXES, Term
from wikigraph.base.text import printable, shorten

_TOKEN = lazy_pattern(
    r"""(?P<comment>\#[^\n]*)
    |(?P<string>\"\"\"(?:[^"\\]|\\.|"(?!""))*+\"\"\"|'''(?:[^'\\]|\\.|'(?!''))*+'''
        |"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')
    |(?P<iri><[^<>"{}|^`\\\x00-\x20]*>)
    |(?P<variable>[?$]\w+)
    |(?P<name>(?:\w[\w.-]*+)?:(?:(?:[\w:%-]|\\.|\.++(?=[\w:%-]))*+))
    |(?P<word>\w+)
    |(?P<mark>\S)""",
    re.VERBOSE | re.DOTALL,
)
_CODEPOINT = lazy_pattern(r"\\u00([46][1-9a-fA-F]|[57][0-9aA])|\\U000000([46][1-9a-fA-F]|[57][0-9aA])")
_UPDATES = {"INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH"}
_WIDE_GAP = " " * 20
_FORMS = {"SELECT", "ASK", "CONSTRUCT", "DESCRIBE"}


class ServiceRefused(WikigraphError):
    """The query would use the network."""


def _tokens(text: str) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text) if token.lastgroup != "comment")


def keywords(text: str) -> list[str]:
    return [token[0].upper() for token in _tokens(text) if token.lastgroup == "word"]


def form_of(text: str) -> str:
    """SELECT, ASK, CONSTRUCT, DESCRIBE, an update's first keyword, or nothing."""
    return next((word for word in keywords(text) if word in _FORMS | _UPDATES), "")


def variables(text: str) -> set[str]:
    return {token[0][1:] for token in _tokens(text) if token.lastgroup == "variable"}


def declared_prefixes(text: str) -> dict[str, str]:
    tokens = [token[0] for token in _tokens(text)]
    triples = zip(tokens, tokens[1:], tokens[2:], strict=False)
    return {name[:-1]: iri[1:-1] for word, name, iri in triples if word.upper() == "PREFIX"}


def with_prefixes(text: str, prefixes: Mapping[str, str] = PREFIXES) -> str:
    """The query with the prefixes that it leaves out, on its first line so that line numbers hold."""
    used = {token[0].partition(":")[0] for token in _tokens(text) if token.lastgroup == "name"}
    lacking = sorted((used & prefixes.keys()) - declared_prefixes(text).keys())
    return "".join(f"PREFIX {name}: <{prefixes[name]}> " for name in lacking) + text


def named_iris(text: str) -> set[Term]:
    prefixes = PREFIXES | declared_prefixes(text)
    names = (token[0].partition(":") for token in _tokens(text) if token.lastgroup == "name")
    expanded = {f"<{prefixes[prefix]}{local}>" for prefix, _, local in names if prefix in prefixes}
    return expanded | {token[0] for token in _tokens(text) if token.lastgroup == "iri"}


def vet(
    text: str, origin: str, *, allow_service: bool = False, prefixes: Mapping[str, str] = PREFIXES
) -> None:
    """Raise unless this is a well-formed query that stays off the network."""
    if (form := form_of(text)) in _UPDATES:
        raise error_in(
            origin, None, f"{form} is an update, and the graph is read-only. Edit the pages instead."
        )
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


def _syntax_error(text: str, origin: str, error: SyntaxError, prefixes: Mapping[str, str]) -> WikigraphError:
    known = {*prefixes, *declared_prefixes(text), "_"}
    for token in _tokens(text):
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
    tokens, spaced, starts = list(_tokens(text)), "", []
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


def bind(text: str, bindings: Mapping[str, Term]) -> str:
    """The query with each variable replaced by its term.

    Unlike a VALUES block this reaches into subqueries and MINUS, and it works on any store. A term is a
    single token with its own escapes, so no value can change the query's structure.
    """
    tokens = list(_tokens(text))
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
            raise WikigraphError(f"The query sets {token[0]} itself, so it cannot be a parameter.")
        if before == ["BOUND", "("]:
            term, start = "(true", tokens[index - 2].start()
        elif depth == 0 and clause == "SELECT":
            term = f"({term} AS {token[0]})"
        elif depth == 0 and clause == "BY":
            term = f"({term})"
        pieces += [text[position:start], f" {term} "]
        position = end
    return "".join(pieces) + text[position:]


def selected_variables(text: str) -> set[str]:
    """The columns of a SELECT."""
    words = [token[0] for token in _tokens(text)]
    start = next((index for index, word in enumerate(words) if word.upper() == "SELECT"), len(words))
    selected, depth = set(), 0
    for previous, word in zip(words[start:], words[start + 1 :], strict=False):
        depth += (word == "(") - (word == ")")
        if depth == 0 and word.upper() in ("{", "WHERE", "FROM"):
            break
        if depth == 0 and word == "*":
            return variables(text)
        if word[0] in "?$" and (depth == 0 or previous.upper() == "AS"):
            selected.add(word[1:])
    return selected
