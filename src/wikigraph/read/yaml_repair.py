"""Making invalid YAML valid, one top-level key at a time, by quoting what its author meant as text.

Reading recovers a page by parsing the repaired text, and `fix` writes that same text.
"""

import json
import re

import yaml

from wikigraph.base.patterns import lazy_pattern
from wikigraph.read.blocks import KEY_LINE
from wikigraph.read.links import is_document_name, is_url
from wikigraph.read.page import Unreadable

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_GLUED_KEY = lazy_pattern(r"[\w-]++:(?![/\s])(?=.)")
# Quotes would bury the next key or the fence in the value.
RUN_ON = lazy_pattern(r"""(?P<whole>[\w-]++: ++(?:"[^"]*+"|'[^']*+'))(?:-{3} *$|\w[\w-]*+:(?: |$))""")
_PHRASES = lazy_pattern(r"""(["'])[^"']*+(?<!\s)\1[\s,].*\s\1[^\s"'][^"']*+\1""")  # As `"a" or "b"`.
_LINE = lazy_pattern(r"""( *+(?:- ++)*+)((?:"[^"]*+"|'[^']*+'|[\w-][\w .-]*+):(?: ++|$))?(.*)""")
_ITEM = lazy_pattern(r"""\s*+("(?:[^"\\]|\\.)*+"|'[^']*+'|(?:\[\[[^\[\]]*+\]\]|[^,])*+)\s*+(?:,|$)""")
_BULLET = lazy_pattern(r" *+[-*+](?: |$)")
_GLUED_ITEM = lazy_pattern(r"( *+-)([^\s-].*)")
_OPENS_TEXT_BLOCK = lazy_pattern(r"[:-] ++[|>][\d+-]{0,2} *+(?:#.*)?$")
_OPENS_LIST = lazy_pattern(r"\[(?:\[\[[^\[\]]*+\]\]|[^\[\]])*+")
_QUOTED_ITEMS = lazy_pattern(r"""(?:(?:"[^"]*+"|'[^']*+')\s*+(?:,\s*+|$)){2,}""")
_PATH_START = lazy_pattern(r"[\w.-]*+/")
_WIKILINKS = lazy_pattern(r"(?:\[\[[^\[\]]++\]\][\s,]*+)++")
# A `#` within quotes, a wikilink or code is text. So is one before a digit, as in `issue #12`.
_HASH = lazy_pattern(
    r"""(?<!\w)"[^"]*+"|(?<!\w)'[^']*+'(?!\w)|\[\[[^\[\]]*+\]\]|`[^`]*+`|(?<![^ \t])(?P<hash>#)(?!\d)"""
)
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
    if RUN_ON.match(lines[0]) or lines[0].partition(":")[2].startswith(":"):
        return None
    first = _GLUED_KEY.sub(r"\g<0> ", lines[0], count=1) if _GLUED_KEY.match(lines[0]) else lines[0]
    spaced = [re.sub(r"^[ \t]+", lambda match: match[0].replace("\t", "  "), line) for line in lines[1:]]
    listed = _with_spaced_items([first, *spaced])
    for attempt in (
        [first, *spaced],
        listed,
        [_quote_line(line) for line in listed],
        _quote_as_one(first, spaced),
    ):
        if attempt and is_valid_map("\n".join(attempt)):
            return attempt
    return None


def _with_spaced_items(lines: list[str]) -> list[str]:
    """`-owl` is an item that lacks its space, if it stands first under a key or in line with other items."""
    margins = {_margin(line) for line in lines if _BULLET.match(line)}
    mended, block_margin, is_first = [], None, False
    for line in lines:
        if line.strip() and (block_margin is None or _margin(line) <= block_margin):
            if (glued := _GLUED_ITEM.fullmatch(line)) and (is_first or _margin(line) in margins):
                margins.add(_margin(line))
                line = f"{glued[1]} {glued[2]}"
            block_margin = _margin(line) if _OPENS_TEXT_BLOCK.search(line) else None
            is_first = _split_comment(line)[0].rstrip().endswith(":")
        mended.append(line)
    return mended


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def swallows_comment(lines: list[str], repaired: list[str]) -> bool:
    """Whether a repair took for text what may be a comment, such as `#lead`. Only the author can tell."""
    tokens = yaml.scan("\n".join(repaired), _LOADER)
    texts = [token.value for token in tokens if isinstance(token, yaml.ScalarToken) and token.style == '"']
    for old, new in zip(lines, repaired, strict=True):
        for comment in (old[start:].rstrip() for start in _hashes(old)[:1]):
            if not new.rstrip().endswith(comment) or any(comment in text for text in texts):
                return True
    return False


def _hashes(line: str) -> list[int]:
    return [match.start() for match in _HASH.finditer(line) if match["hash"]]


def _split_comment(value: str) -> tuple[str, str]:
    """The comment keeps the space before it. `#word` is one only after a list, and else more likely a tag."""
    for start in _hashes(value):
        text = value[:start].rstrip()
        list_goes_on = value.count("]", start) > value.count("[", start)
        if list_goes_on and _OPENS_LIST.fullmatch(text):
            continue
        if value[start + 1 : start + 2] in ("", " ", "\t", "#") or text[:1] + text[-1:] == "[]":
            return text, value[len(text) :]
    return value, ""


def quoted(text: str) -> str:
    """Any text as a YAML scalar on one line."""
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(text, ensure_ascii=False))


def _quote_line(line: str) -> str:
    parts = _LINE.fullmatch(line)
    assert parts is not None
    lead, key, value = parts[1], parts[2] or "", parts[3].strip()
    if not (key or "-" in lead) or not value or is_valid_map(f"key: {value}"):
        return line
    value, comment = _split_comment(value)
    if _WIKILINKS.fullmatch(value):
        items = re.findall(r"\[\[.*?\]\]", value)
    elif value[0] == "[" and value[-1] == "]" and (value[1] != "[" or value[2] == "["):
        items = _items(value[1:-1])
    elif "," in value and _OPENS_LIST.fullmatch(value):
        items = _items(value[1:])
    elif _QUOTED_ITEMS.fullmatch(value):
        items = _items(value)
    else:
        return lead + key + _quote_value(value) + comment
    return f"{lead}{key}[{', '.join(map(_quote_value, items))}]{comment}"


def _items(listed: str) -> list[str]:
    """Of a list in brackets. The commas of `raw/Moss, ferns and fungi.pdf` are part of its name."""
    items: list[str] = []
    opened = None  # Of a path that has no ending yet, its place among the items and in the text.
    for match in _ITEM.finditer(listed):
        if not (item := match[1].strip()):
            continue
        if item[0] in "\"'[" or is_url(item) or (opened and "/" in item):
            opened = None
        if opened and is_document_name(item):
            items[opened[0] :], opened = [listed[opened[1] : match.end(1)].strip()], None
            continue
        if _PATH_START.match(item) and not is_document_name(item):
            opened = len(items), match.start(1)
        items.append(item)
    return items


def _quote_value(value: str) -> str:
    """Quotes around the whole value were meant as YAML's, even if those inside it broke them."""
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" and not _PHRASES.fullmatch(value):
        plain = value[:-1].replace("\\'", "'") + value[-1]  # Other languages escape an apostrophe.
        return next((each for each in (value, plain) if is_valid_map(f"key: {each}")), quoted(plain[1:-1]))
    if value.count('"') == 1 and (value[0] == '"' or value.endswith(']]"')):  # Its partner was forgotten.
        return quoted(value.strip('"'))
    return quoted(value)


def _quote_as_one(first: str, rest: list[str]) -> list[str] | None:
    """Text that runs on over indented lines. A list is no text, however it is broken."""
    key = KEY_LINE.match(first)
    count = max(
        (number for number, line in enumerate(rest, 1) if line.strip()[:1] not in ("", "#")), default=0
    )
    if not key or not count or not all(line.startswith(" ") and line.strip() for line in rest[:count]):
        return None
    value = first[key.end() :].strip() or rest[0].strip()
    if _OPENS_LIST.fullmatch(value) or any(map(_BULLET.match, rest)):
        return None
    last, comment = _split_comment(rest[count - 1])
    inner = ["  " + quoted(line.strip())[1:-1] for line in (*rest[: count - 1], last)]
    opening = f"{key[0]} {quoted(first[key.end() :].strip())[:-1]}"
    return [opening, *inner[:-1], f'{inner[-1]}"{comment}', *rest[count:]]
