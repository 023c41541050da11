"""SPARQL as tokens, and what can be told from them without parsing."""

import re
from collections.abc import Iterator, Mapping

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import PREFIXES, Term

# `?a<?b&&?c>1` holds two comparisons and no IRI.
_TOKEN = lazy_pattern(
    r"""(?P<comment>\#[^\n]*)
    |(?P<string>\"\"\"(?:[^"\\]|\\.|"(?!""))*+\"\"\"|'''(?:[^'\\]|\\.|'(?!''))*+'''
        |"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')
    |(?P<iri><(?![?$=('])(?:(?!&&)[^<>"{}|^`\\\x00-\x20])*+>)
    |(?P<variable>[?$]\w+)
    |(?P<name>(?:\w[\w.-]*+)?:(?:(?:[\w:%-]|\\.|\.++(?=[\w:%-]))*+))
    |(?P<word>\w+)
    |(?P<mark>\S)""",
    re.VERBOSE | re.DOTALL,
)
UPDATES = {"INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH"}
_FORMS = {"SELECT", "ASK", "CONSTRUCT", "DESCRIBE"}


def tokenize(text: str) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text) if token.lastgroup != "comment")


def keywords(text: str) -> list[str]:
    return [token[0].upper() for token in tokenize(text) if token.lastgroup == "word"]


def form_of(text: str) -> str:
    """SELECT, ASK, CONSTRUCT, DESCRIBE, an update's first keyword, or nothing."""
    return next((word for word in keywords(text) if word in _FORMS | UPDATES), "")


def variables(text: str) -> set[str]:
    return {token[0][1:] for token in tokenize(text) if token.lastgroup == "variable"}


def declared_prefixes(text: str) -> dict[str, str]:
    tokens = [token[0] for token in tokenize(text)]
    triples = zip(tokens, tokens[1:], tokens[2:], strict=False)
    return {name[:-1]: iri[1:-1] for word, name, iri in triples if word.upper() == "PREFIX"}


def with_prefixes(text: str, prefixes: Mapping[str, str] = PREFIXES) -> str:
    """The query with the prefixes that it leaves out, on its first line so that line numbers hold."""
    used = {token[0].partition(":")[0] for token in tokenize(text) if token.lastgroup == "name"}
    lacking = sorted((used & prefixes.keys()) - declared_prefixes(text).keys())
    return "".join(f"PREFIX {name}: <{prefixes[name]}> " for name in lacking) + text


def named_iris(text: str) -> set[Term]:
    prefixes = PREFIXES | declared_prefixes(text)
    names = (token[0].partition(":") for token in tokenize(text) if token.lastgroup == "name")
    expanded = {f"<{prefixes[prefix]}{local}>" for prefix, _, local in names if prefix in prefixes}
    return expanded | {token[0] for token in tokenize(text) if token.lastgroup == "iri"}


def selected_variables(text: str) -> set[str]:
    """The columns of a SELECT."""
    words = [token[0] for token in tokenize(text)]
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
