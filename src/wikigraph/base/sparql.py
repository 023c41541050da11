"""SPARQL as text: parse errors, the network guard, and binding parameters."""

import re
from collections.abc import Iterator, Mapping

import pyoxigraph as ox

from wikigraph.base.errors import WikigraphError, error_in
from wikigraph.base.rdf import PREFIXES, Term

_TOKEN = re.compile(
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
_CODEPOINT = re.compile(r"\\u00([46][1-9a-fA-F]|[57][0-9aA])|\\U000000([46][1-9a-fA-F]|[57][0-9aA])")
_UPDATES = {"INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH"}
_FORMS = {"SELECT", "ASK", "CONSTRUCT", "DESCRIBE"}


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
    defused = re.sub("(servi)c(e)", r"\1x\2", plain, flags=re.IGNORECASE)
    try:
        # Oxigraph has no call that only parses, so the query runs on an empty store.
        ox.Store().query(defused, prefixes=dict(prefixes))
    except SyntaxError as error:
        if "SERVICE" not in keywords(plain):
            raise _syntax_error(text, origin, error, prefixes) from error
        if not allow_service:
            raise error_in(
                origin, None, "SERVICE would use the network. Pass --allow-service if you trust this query."
            ) from error
    except (OSError, RuntimeError, ValueError) as error:
        raise error_in(origin, None, f"the query cannot run: {error}") from error


def _syntax_error(text: str, origin: str, error: SyntaxError, prefixes: Mapping[str, str]) -> WikigraphError:
    known = {*prefixes, *declared_prefixes(text), "_"}
    for token in _tokens(text):
        if token.lastgroup == "name" and (prefix := token[0].partition(":")[0]) not in known:
            line = text.count("\n", 0, token.start()) + 1
            return error_in(origin, line, f"the prefix '{prefix}:' is not declared. Add a PREFIX line.")
    place = re.match(r"error at (\d+):(\d+): (.*)", str(error), re.DOTALL)
    if not place:
        return error_in(origin, None, f"SPARQL syntax error: {error}")
    line, column = int(place[1]), int(place[2])
    source = [*text.split("\n"), ""][line - 1].replace("\t", " ")
    start = max(0, column - 70)
    expected = " ".join(place[3].split())
    cause = expected if len(expected) < 160 else "unexpected text"
    pointer = f"\n    {source[start : column + 30]}\n    {' ' * (column - 1 - start)}^"
    return error_in(origin, line, f"SPARQL syntax error at column {column}: {cause}{pointer}")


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
