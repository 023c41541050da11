"""Changing one key of a page's frontmatter, and no byte of the others."""

import re
import textwrap
from collections import Counter
from collections.abc import Collection

import yaml

from wikigraph.base.text import fold_key
from wikigraph.graph.stating.frontmatter import NO_EDGE
from wikigraph.policy.project import Project
from wikigraph.read.blocks import Block, find_blocks
from wikigraph.read.page import Limits, Page
from wikigraph.read.parse import parse_page
from wikigraph.read.yaml_repair import compose, is_valid_map, quoted, repair, split_keys, swallows_comment

_PLAIN = re.compile(r"[a-z][a-z-]{4,}|true|false|\d+|\d{4}-\d\d-\d\d")
_DATA_KEY = re.compile(r"""(?m)(?:^|(?<=[{,]))[ \t]*"?([\w -]+?)"?[ \t]*[=:][ \t]*(\[|"(?:[^"\\\n]|\\.)*")""")


def with_value(project: Project, text: str, key: str, *values: str, replace: bool = False) -> str | None:
    """The page with values added to a key, or with `replace` as its only one. None if that is not safe.

    The key is found under any of its spellings, and is added at the end if the page lacks it.
    """
    before = _parse(text, project.config.limits)
    if before.is_unreadable:
        return None
    keys = project.vocabulary.keys
    known = keys.get(fold_key(key))
    spellings = {fold_key(key), *(name for name, each in keys.items() if each == known)}
    scalars = [value if _PLAIN.fullmatch(value) else quoted(value) for value in values]
    blocks = find_blocks(text)
    if not blocks:
        edited: str | None = f"---\n{key}:{_yaml_value(scalars)}\n---\n\n{text}"
    elif blocks[0].language == "yaml":
        edited = _with_yaml_value(text, blocks[0], key, spellings, scalars, replace)
    else:
        edited = _with_data_value(text, blocks[0], key, spellings, list(map(quoted, values)), replace)
    if edited is None:
        return None
    after = _parse(edited, project.config.limits)
    return edited if _differs_only_in(before, after, spellings, values, replace) else None


def with_lines_of_key(project: Project, text: str, key: str, source: str) -> str | None:
    """The page with one key of another page's YAML, as it is written there. None if that is not safe.

    With `key`, the page has that key already, and the items of `source` join its list.
    """
    blocks, limits, lines = find_blocks(text), project.config.limits, source.split("\n")
    if not blocks:
        edited = f"---\n{source}\n---\n\n{text}"
    elif blocks[0].language != "yaml":
        return None
    elif not key:
        edited = _with_lines(text, blocks[0], blocks[0].line + blocks[0].text.count("\n"), [], lines)
    else:
        first, own = next((each for each in _keys(blocks[0]) if each[1][0].startswith(key)), (0, []))
        margin = re.match(r"( *)- ", own[1]) if own[1:] else None
        items = textwrap.dedent("\n".join(lines[1:]))
        if not margin or not items.startswith("- "):
            return None
        edited = _with_lines(text, blocks[0], first, own, own + textwrap.indent(items, margin[1]).split("\n"))
    parts = [_parse(each, limits) for each in (text, f"---\n{source}\n---\n")]
    after = _parse(edited, limits)
    wanted = Counter((each.subkey, each.text) for part in parts for each in part.values)
    is_whole = Counter((each.subkey, each.text) for each in after.values) == wanted
    is_yaml = source.startswith("#") or is_valid_map(source)
    return edited if is_yaml and is_whole and len(after.problems) <= len(parts[0].problems) else None


def with_quotes(text: str, line: int, limits: Limits) -> str | None:
    """The page with the key that starts at a line written as reading recovers it, if quoting does that."""
    for block in find_blocks(text):
        for first, lines in _keys(block) if block.language == "yaml" else ():
            # An alias is invalid only when its key is read alone. Quotes would make it text for good.
            is_alias = any(f"&{name}" in block.text for name in re.findall(r"\*([\w-]+)", "\n".join(lines)))
            if first == line and not is_alias and (repaired := repair(lines)):
                if swallows_comment(lines, repaired):
                    return None
                edited = _with_lines(text, block, first, lines, repaired)
                before, after = _parse(text, limits), _parse(edited, limits)
                if _meant(after) == _meant(before) and len(after.problems) < len(before.problems):
                    return edited
    return None


def _meant(page: Page) -> list[tuple[str, str, str, int, str]]:
    """Its values without their spans, which quotes move."""
    return [(each.key, each.subkey, each.text, each.line, each.style) for each in page.values]


def _parse(text: str, limits: Limits) -> Page:
    return parse_page(text.encode(), limits)


def _differs_only_in(
    before: Page, after: Page, spellings: Collection[str], added: Collection[str], replace: bool
) -> bool:
    def values(page: Page) -> Counter[tuple[str, str, str]]:
        return Counter(
            ("" if fold_key(each.key) in spellings else each.key, each.subkey, each.text)
            for each in page.values
            if fold_key(each.key) not in spellings or each.text.lower() not in NO_EDGE
        )

    def body(page: Page) -> list[str]:
        return [link.target for link in page.links] + [heading.text for heading in page.headings]

    wanted = Counter({each: count for each, count in values(before).items() if each[0] or not replace})
    wanted.update(("", "", value) for value in added)
    return (
        values(after) == wanted
        and body(after) == body(before)
        and len(after.problems) <= len(before.problems)
    )


def _keys(block: Block) -> list[tuple[int, list[str]]]:
    """Each key's lines without the block's margin, and the page line of the first."""
    return [(block.line + index, lines) for index, lines in split_keys(textwrap.dedent(block.text))]


def _with_lines(text: str, block: Block, first: int, old: list[str], new: list[str]) -> str:
    """A line that stays keeps its bytes, and any other gets the block's margin."""
    lines = text.split("\n")
    margin = min(re.findall(r"(?m)^[ \t]*(?=\S)", block.text), key=len, default="")
    written = lines[first - 1 : first - 1 + len(old)]
    kept: dict[str, list[str]] = {}
    for bare, line in zip(old, written, strict=True):
        kept.setdefault(bare, []).append(line)
    lines[first - 1 : first - 1 + len(old)] = [
        kept[line].pop(0) if kept.get(line) else margin + line for line in new
    ]
    return "\n".join(lines)


def _yaml_value(scalars: list[str]) -> str:
    """What follows a key's colon."""
    return "".join(f"\n  - {scalar}" for scalar in scalars) if scalars[1:] else f" {scalars[0]}"


def _with_yaml_value(
    text: str, block: Block, key: str, spellings: Collection[str], scalars: list[str], replace: bool
) -> str | None:
    for first, lines in _keys(block):
        if fold_key(lines[0].partition(":")[0].strip("\"'")) in spellings:
            edited = _with_item("\n".join(lines), scalars, replace)
            return _with_lines(text, block, first, lines, edited.split("\n")) if edited else None
    added = f"{key}:{_yaml_value(scalars)}".split("\n")
    return _with_lines(text, block, block.line + block.text.count("\n"), [], added)


def _with_item(source: str, scalars: list[str], replace: bool) -> str | None:
    """`source` is the YAML of one key."""
    root = compose(source) if is_valid_map(source) else None
    if root is None:
        return None
    node: yaml.Node = root.value[0][1]
    start, end = node.start_mark.index, node.end_mark.index
    written = source[start:end]
    is_scalar = isinstance(node, yaml.ScalarNode)
    if is_scalar and (replace or node.value.lower() in NO_EDGE):
        edited = source[:start] + ("" if written else " ") + scalars[0] + source[end:]
        return _with_item(edited, scalars[1:], replace=False) if scalars[1:] else edited
    if replace:
        return None
    if isinstance(node, yaml.SequenceNode) and not node.flow_style:
        lines = source.split("\n")
        last = max(number for number, line in enumerate(lines) if line.strip()[:1] not in ("", "#"))
        lines[last + 1 : last + 1] = [f"{' ' * node.start_mark.column}- {scalar}" for scalar in scalars]
        return "\n".join(lines)
    if isinstance(node, yaml.SequenceNode) and not re.fullmatch(r"\[\[[^\[\]]+\]\]", written):
        place = node.value[-1].end_mark.index if node.value else start + 1
        return source[:place] + (", " if node.value else "") + ", ".join(scalars) + source[place:]
    if node.start_mark.line or "\n" in written:
        return None
    # One value becomes a list. A comment stays with it.
    comment, newline, rest = source[end:].partition("\n")
    return f"{source[:start].rstrip()}{_yaml_value([written + comment, *scalars])}{newline}{rest}"


def _with_data_value(
    text: str, block: Block, key: str, spellings: Collection[str], scalars: list[str], replace: bool
) -> str | None:
    """TOML and JSON write text and lists alike."""
    start = text.index(block.text, block.start) if block.text else text.index("\n", block.start) + 1
    end = start + len(block.text)
    items = ", ".join(scalars)
    value = f"[{items}]" if scalars[1:] else items
    found = next(
        (each for each in _DATA_KEY.finditer(text, start, end) if fold_key(each[1]) in spellings), None
    )
    if found and found[2] == "[":
        is_empty = text[found.end() :].lstrip().startswith("]")
        return (
            None
            if replace
            else text[: found.end()] + items + ("" if is_empty else ", ") + text[found.end() :]
        )
    if found:
        written = value if replace or found[2] == '""' else f"[{found[2]}, {items}]"
        return text[: found.start(2)] + written + text[found.end() :]
    if block.language == "toml":
        table = re.compile(r"(?m)^\n*\[").search(text, start, end)  # A key after it would be the table's.
        place = table.start() if table else end
        return f"{text[:place]}{key} = {value}\n{text[place:]}"
    members = text[: text.rindex("}", start, end)].rstrip()
    indent = re.search(r"\n[ \t]*", block.text)
    comma = "" if members.endswith("{") else ","
    return f"{members}{comma}{indent[0] if indent else ' '}{quoted(key)}: {value}{text[len(members) :]}"
