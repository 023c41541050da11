"""Where a page's frontmatter is, and in which language."""

import re
from textwrap import dedent
from typing import Literal

import msgspec
from frontmatter.default_handlers import BaseHandler, JSONHandler, YAMLHandler

from wikigraph.base.patterns import lazy_pattern

KEY_LINE = lazy_pattern(r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s#:"'>|*`\[{-][^:\n]*+)[ \t]*:(?=\s|\Z)""")
_TIGHT_KEY = r"[\w-]++:(?!//)"  # One word, whose value may follow with no space.
_ANY_KEY = lazy_pattern(rf"(?m)^[ \t]*+{KEY_LINE.pattern}|^{_TIGHT_KEY}|^\{{")
# Away from the top of the page, a block must look like nothing but YAML: `Note: prose` is body.
_STRICT_YAML = lazy_pattern(r"[a-z_][\w-]*+:(?:[ \t].*+)?\n(?:(?:[\w-]++:(?:[ \t].*+)?|[ \t].*+|- .*+)\n)*+")
_ONE_WORD_KEY = lazy_pattern(r"""(?m)^[ \t]*+["']?[\w-]++["']?[ \t]*+:(?!//)|^\{""")
_TOP_COMMENTS = lazy_pattern(r"\s*+(?:#.*+\s*+)*+")
_KEYLESS_LINE = lazy_pattern(rf"(?m)^(?![\s#\]}}-]|\Z|{KEY_LINE.pattern}|{_TIGHT_KEY})")
_PLAIN_KEY = lazy_pattern(r"(?m)^[a-z_][\w-]*+:")
_LEAD = lazy_pattern(r"\s*+(<!--\s*+)?")
_HEADING = lazy_pattern(r"\s*+# .*+\n\s*+")
_BLANK_LINES = lazy_pattern(r"(?:[ \t]*+\n)*+")
_INDENTED_FENCE = lazy_pattern(r"(?m)^[ \t]++---[ \t]*+$")
_JOINED_FENCE = lazy_pattern(r"""(?m)(?<=["'\]])---[ \t]*+$""")
_LONG_VALUE = lazy_pattern(r"(?m): *+[|>][+\d-]{0,2} *+$")  # It may hold any line.
_TEMPLATE_TAG = lazy_pattern(r"\{[{%]|<%")
_COMMENT_END = lazy_pattern(r"\s*+-->")
_YAML = YAMLHandler()
# People also close a block with `...`, or start the body on the line of its `---`.
_ANY_YAML_FENCE = YAMLHandler(re.compile(r"(?m)^(?:-{3,}+[ \t]*+|\.\.\.[ \t]*+$)"))
_TOML = BaseHandler(re.compile(r"(?m)^\+{3,}+[ \t]*+$"))  # The library's own needs the `toml` package.


class Block(msgspec.Struct, frozen=True):
    language: Literal["yaml", "toml", "json"]
    text: str  # Between the fences.
    line: int  # Of the first line of `text`.
    start: int  # Offsets in the page, with the fences and any comment around them.
    end: int
    fault: str = ""
    case: str = ""  # Of the fault, as the rule's query calls it.


def find_blocks(text: str) -> list[Block]:
    lead = _LEAD.match(text)
    assert lead is not None
    first = _leading_block(text, lead.end())
    if first and lead[1]:
        closer = _COMMENT_END.match(text, first.end)
        first = closer and msgspec.structs.replace(first, start=lead.start(1), end=closer.end())
    if not first and (heading := _HEADING.match(text)):
        first = _stray_block(text, heading.end(), "The frontmatter comes after the heading")
    if not first:
        return []
    gap = _BLANK_LINES.match(text, first.end)
    assert gap is not None
    second = _stray_block(text, gap.end(), "There is a second frontmatter block")
    return [first, second] if second else [first]


def body_of(text: str, blocks: list[Block]) -> str:
    """The page with its frontmatter emptied, so that every line keeps its number."""
    for block in reversed(blocks):
        text = text[: block.start] + "\n" * text.count("\n", block.start, block.end) + text[block.end :]
    return text


def _leading_block(text: str, start: int) -> Block | None:
    line = text.count("\n", 0, start) + 1
    opening = _line_at(text, start)
    if _YAML.detect(opening):
        first = start + len(opening) + 1
        keys = _STRICT_YAML.match(text if text.endswith("\n") else text + "\n", first)
        inside, end = _split(_ANY_YAML_FENCE, text, start)
        if end and not (keys and _is_prose(inside[len(keys[0]) :])):
            # Unless it is the first line and just three dashes, it may as well be a rule above prose.
            may_be_rule = start or opening != "---"
            is_prose_first = may_be_rule and not _ANY_KEY.match(_TOP_COMMENTS.sub("", inside, count=1))
            looks_like_a_rule = opening.startswith("----") or (start and not _PLAIN_KEY.search(inside))
            is_ruled_prose = looks_like_a_rule and _KEYLESS_LINE.search(dedent(inside))
            has_keys = (_ONE_WORD_KEY if start else _ANY_KEY).search(inside)
            is_frontmatter = (has_keys and not (is_prose_first or is_ruled_prose)) or not inside.strip()
            return Block("yaml", inside, line + 1, start, end) if is_frontmatter else None
        if keys:
            return _unclosed_block(keys, line + 1, start, len(text), has_later_fence=bool(end))
    elif _TOML.detect(opening):
        inside, end = _split(_TOML, text, start)
        return Block("toml", inside, line + 1, start, end) if end else None
    elif opening.rstrip() == "{" or opening.startswith('{"'):
        return _json_block(text, start, line, opening)
    return None


def _unclosed_block(
    keys: re.Match[str], line: int, start: int, limit: int, *, has_later_fence: bool
) -> Block:
    fence = _INDENTED_FENCE.search(keys[0])
    inside = keys[0][: fence.start()] if fence else ""
    last_key = re.split(r"\n(?=\S)", inside)[-1]
    if fence and not _LONG_VALUE.search(last_key):
        fault = "The closing --- is indented, so it closes nothing"
        return Block("yaml", inside, line, start, keys.start() + fence.end(), fault, "indented")
    if fence := _JOINED_FENCE.search(keys[0]):
        fault = "The closing --- is not on a line of its own, so it closes nothing"
        inside = keys[0][: fence.start()] + "\n"
        return Block("yaml", inside, line, start, keys.start() + fence.end(), fault, "joined")
    fault = "The frontmatter has no closing ---" + " before the first line of prose" * has_later_fence
    return Block("yaml", keys[0], line, start, min(keys.end(), limit), fault, "rule" if start else "unclosed")


def _line_at(text: str, start: int) -> str:
    end = text.find("\n", start)
    return text[start : end if end >= 0 else None]


def _split(handler: BaseHandler, text: str, start: int) -> tuple[str, int]:
    """The lines between the fence at `start` and the next, and where that one ends. 0 if there is none."""
    try:
        inside, body = handler.split(text[start:])
    except ValueError:
        return "", 0
    return inside.partition("\n")[2], len(text) - len(body)


def _is_prose(rest: str) -> bool:
    """Whether what follows the keys is the body, so that the `---` after it is a rule and closes nothing."""
    return rest.startswith(("\n", "# ")) and bool(_KEYLESS_LINE.search(rest)) and not _PLAIN_KEY.search(rest)


def _json_block(text: str, start: int, line: int, opening: str) -> Block | None:
    if opening.startswith('{"') and (first := opening.rstrip()).endswith("}"):
        return Block("json", first, line, start, start + len(first))
    try:
        inside, _ = JSONHandler().split(text[start:])
    except ValueError:
        return None
    return Block("json", inside, line, start, start + len(inside)) if text.startswith(inside, start) else None


def _stray_block(text: str, start: int, fault: str) -> Block | None:
    if not _YAML.detect(_line_at(text, start)):
        return None
    inside, end = _split(_ANY_YAML_FENCE, text, start)
    if not _STRICT_YAML.fullmatch(inside):
        return None
    return Block("yaml", inside, text.count("\n", 0, start) + 2, start, end, fault, "stray")


def is_prose(text: str) -> bool:
    """Whether most of a page's body is in paragraphs, and not in lists, tables or lines of links."""
    body = text[blocks[0].end :] if (blocks := find_blocks(text)) else text
    lines = [line.strip() for line in body.split("\n")]
    return 3 * sum(len(line) for line in lines if line[:1].isalpha()) > 2 * sum(map(len, lines))


def has_template_tag(text: str) -> bool:
    return _TEMPLATE_TAG.search(text) is not None
