"""Making invalid YAML valid, one top-level key at a time, by quoting what its author meant as text.

Reading recovers a page by parsing the repaired text, and `fix` writes that same text.
"""

import json
import re

import yaml

from wikigraph.base.patterns import lazy_pattern
from wikigraph.read.blocks import KEY_LINE
from wikigraph.read.page import Unreadable

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_GLUED_KEY = lazy_pattern(r"[\w-]++:(?![/\s])(?=.)")
_LINE = lazy_pattern(r"""( *+(?:- ++)*+)((?:"[^"]*+"|'[^']*+'|[\w-][\w .-]*+):(?: ++|$))?(.*)""")
_ITEM = lazy_pattern(r"""\s*+("(?:[^"\\]|\\.)*+"|'[^']*+'|(?:\[\[[^\[\]]*+\]\]|[^,])*+)\s*+(?:,|$)""")
_WIKILINKS = lazy_pattern(r"(?:\[\[[^\[\]]++\]\][\s,]*+)++")
_UNPRINTABLE = lazy_pattern("[\x7f-\x9f\ufffe\uffff]")


def compose(text: str) -> yaml.Node | None:
    """Nodes keep the text as typed, its lines and repeated keys, all of which a full load would lose."""
    try:
        node: yaml.Node | None = yaml.compose(text, _LOADER)
    except (yaml.YAMLError, RecursionError) as error:
        if isinstance(error, RecursionError) or "nesting depth" in str(getattr(error, "problem", "")):
            raise Unreadable("its frontmatter is nested too deep") from error
        raise
    return node


def is_valid_map(text: str) -> bool:
    try:
        return isinstance(compose(text), yaml.MappingNode)
    except yaml.YAMLError:
        return False


def split_keys(text: str) -> list[tuple[int, list[str]]]:
    """The lines of each top-level key, with the index of the first."""
    chunks: list[tuple[int, list[str]]] = []
    for index, line in enumerate(text.removesuffix("\n").split("\n")):
        if not chunks or KEY_LINE.match(line) or _GLUED_KEY.match(line):
            chunks.append((index, []))
        chunks[-1][1].append(line)
    return chunks


def repair(lines: list[str]) -> list[str] | None:
    """One key's lines as valid YAML, as many lines as before, or None if quoting does not do it."""
    first = _GLUED_KEY.sub(r"\g<0> ", lines[0], count=1) if _GLUED_KEY.match(lines[0]) else lines[0]
    spaced = [re.sub(r"^[ \t]+", lambda match: match[0].replace("\t", "  "), line) for line in lines[1:]]
    for attempt in (
        [first, *spaced],
        [_quote_line(line) for line in (first, *spaced)],
        _quote_as_one(first, spaced),
    ):
        if attempt and is_valid_map("\n".join(attempt)):
            return attempt
    return None


def quoted(text: str) -> str:
    """Any text as a YAML scalar on one line."""
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(text, ensure_ascii=False))


def _quote_line(line: str) -> str:
    parts = _LINE.fullmatch(line)
    assert parts is not None
    lead, key, value = parts[1], parts[2] or "", parts[3].strip()
    if not (key or "-" in lead) or not value or is_valid_map(f"key: {value}"):
        return line
    if _WIKILINKS.fullmatch(value):
        items = re.findall(r"\[\[.*?\]\]", value)
    elif value[0] == "[" and value[-1] == "]" and (value[1] != "[" or value[2] == "["):
        items = [item.strip() for item in _ITEM.findall(value[1:-1]) if item.strip()]
    else:
        return lead + key + _quote_value(value)
    return f"{lead}{key}[{', '.join(map(_quote_value, items))}]"


def _quote_value(value: str) -> str:
    """Quotes around the whole value were meant as YAML's, even if those inside it broke them."""
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        return value if is_valid_map(f"key: {value}") else quoted(value[1:-1])
    if value.count('"') == 1 and (value[0] == '"' or value.endswith(']]"')):  # Its partner was forgotten.
        return quoted(value.strip('"'))
    return quoted(value)


def _quote_as_one(first: str, rest: list[str]) -> list[str] | None:
    """Text that runs on over indented lines."""
    key = KEY_LINE.match(first)
    if not key or not rest or not all(line.startswith(" ") and line.strip() for line in rest):
        return None
    inner = ["  " + quoted(line.strip())[1:-1] for line in rest]
    return [f"{key[0]} {quoted(first[key.end() :].strip())[:-1]}", *inner[:-1], inner[-1] + '"']
