"""Frontmatter blocks as a flat list of values, each with its line."""

import json
import re
import textwrap
import tomllib
from datetime import date, time
from itertools import accumulate

import msgspec
import yaml

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.text import printable, shorten
from wikigraph.read.blocks import KEY_LINE, Block
from wikigraph.read.links import lone_wikilink
from wikigraph.read.markdown import scan_markdown
from wikigraph.read.page import Limits, Link, Problem, Style, Syntax, Unreadable, Value
from wikigraph.read.yaml_repair import RUN_ON, compose, is_valid_map, repair, split_keys

# YAML counts these as line breaks and editors do not, so they travel through the parser in disguise.
_DISGUISE = str.maketrans("\x85\u2028\u2029", "\ufdd0\ufdd1\ufdd2")
_REVEAL = {disguise: char for char, disguise in _DISGUISE.items()}
_UNQUOTED_LINK = lazy_pattern(r"\[\[(?![\s\"'\[])[^\[\]]+\]\]")
_LINK_SYNTAX = lazy_pattern(r"!?\[\[[^\[\]]*+\]\]|!?\[[^\[\]]*+\]\([^()]*+\)|[\s,;]++")
_HASH_WORD = lazy_pattern(r" {1,9}#\w.{0,1000}")
_SURROGATE = lazy_pattern("[\ud800-\udfff]")
_OPENS_WITH_WIKILINK = lazy_pattern(r"[^:]*+:[\s-]*+\[\[[^\[\]]++\]\]")
_LACKS_A_SPACE = lazy_pattern(r"[\w-]++:(?!//|\[\[|[\w:-]++(?<=:)\s)[^\s:]")
_CONTROL = lazy_pattern(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_CONFLICT = lazy_pattern(r"(?m)^<{7}(?: |$)")
_STRAY_KEY = "unparsed"
_FARTHEST = 300  # From the end of a key, or of the value before, to the start of a value.


class _Number(str):
    """A TOML or JSON number, as typed."""


def _json_text(value: object) -> str:
    """Python refuses to print a huge integer in decimal."""
    return hex(value) if isinstance(value, int) and value.bit_length() > 4000 else json.dumps(value)


def links_in(text: str, line: int, start: int, syntax: Syntax) -> tuple[tuple[Link, ...], bool]:
    """The links of a value whose text is at `start`, and whether it holds nothing else."""
    if start and (link := lone_wikilink(text, line, start, syntax)):
        return (link,), True
    if "[[" not in text and "](" not in text:
        return (), False
    lead = len(text.encode()) - len(text.lstrip().encode())
    links = tuple(
        _moved(link, line, start and start + lead) for link in scan_markdown(text.strip(), syntax)[0]
    )
    return links, bool(links) and not _LINK_SYNTAX.sub("", text)


def _moved(link: Link, line: int, by: int) -> Link:
    spans = (link.start, link.end, link.target_start, link.target_end)
    start, end, first, last = (by and each + by for each in spans)
    return msgspec.structs.replace(link, line=line, start=start, end=end, target_start=first, target_end=last)


def read_values(
    blocks: list[Block], head: bytes, limits: Limits, syntax: Syntax
) -> tuple[list[Value], list[Problem]]:
    """`head` is the page up to the end of its last block."""
    reader = _Reader(head, limits, syntax)
    for block in blocks:
        if len(block.text.encode()) > limits.frontmatter_bytes:
            raise Unreadable(f"its frontmatter is over the limit of {limits.frontmatter_bytes:,} bytes")
        if block.fault:
            reader.fault(block.line - 1, block.fault, block.case)
        known = len(reader.problems)
        if block.language == "yaml":
            reader.yaml_block(block)
        else:
            reader.data_block(block)
        if reader.problems[known:] and (marker := _CONFLICT.search(block.text)):
            del reader.problems[known:]
            line = block.line + block.text.count("\n", 0, marker.start())
            reader.fault(line, "The frontmatter holds a merge conflict. Keep one side of it")
    return reader.values, reader.problems


class _Reader:
    def __init__(self, head: bytes, limits: Limits, syntax: Syntax) -> None:
        self.limits, self._syntax, self._head = limits, syntax, head
        self._line_starts = [0, *accumulate(len(line) + 1 for line in head.split(b"\n"))]
        self._last_place = 0, 0  # The line of the last value, and its end.
        self.values: list[Value] = []
        self.problems: list[Problem] = []
        self._keys: set[str] = set()
        self._visited = self._characters = self._maps = 0
        self._text, self._lines, self._first_line = "", [""], 1

    def fault(self, line: int, detail: str, case: str = "") -> None:
        self.problems.append(Problem("bad-frontmatter", line, detail, case))

    def _spend(self, depth: int, characters: int = 0) -> None:
        self._visited += 1
        self._characters += characters
        if depth > self.limits.nesting:
            raise self._too_deep()
        if self._visited > self.limits.values or self._characters > self.limits.page_bytes:
            raise Unreadable(f"its frontmatter expands past the limit of {self.limits.values:,} values")

    def _too_deep(self) -> Unreadable:
        return Unreadable(f"its frontmatter is nested deeper than the limit of {self.limits.nesting}")

    def _add(
        self,
        keys: tuple[str, ...],
        text: str,
        line: int,
        style: Style,
        item: int,
    ) -> None:
        self._spend(0, len(text) + sum(map(len, keys)))
        if not text.isascii():
            text = _SURROGATE.sub("\ufffd", text.translate(_REVEAL))
        start, end = self._span_of(text, keys[-1], line)
        links, only_links = links_in(text, line, start, self._syntax) if "[" in text else ((), False)
        subkey = ".".join(keys[1:])
        self.values.append(Value(keys[0], text, line, style, links, only_links, subkey, item, "", start, end))

    def _span_of(self, text: str, key: str, line: int) -> tuple[int, int]:
        """Found by its text, since the parsers' positions are of repaired lines, or there are none."""
        head, written = self._head, text.encode()
        if line == self._last_place[0]:
            after = self._last_place[1]
        else:
            after, stop = [*self._line_starts[line - 1 : line + 1], len(head), len(head)][:2]
            if head[after:stop].lstrip(b" \t-\"'{").startswith(name := key.encode()):
                after = head.find(name, after) + len(name)
        start = head.find(written, after, after + len(written) + _FARTHEST)
        if start < 0 or not written:
            return 0, 0
        self._last_place = line, start + len(written)
        return start, start + len(written)

    def yaml_block(self, block: Block) -> None:
        self._keys.clear()  # A second block is one fault, whatever keys it repeats.
        text = block.text if block.text.isascii() else block.text.translate(_DISGUISE)
        try:
            if self._parse(text, block.line):
                return
            cause, line = "it is not a list of keys", block.line
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            cause, line = (
                str(getattr(error, "problem", "a control character")),
                block.line + (mark.line if mark else 0),
            )
        known = len(self.problems)
        for index, lines in split_keys(textwrap.dedent(text)):
            self._recover(lines, block.line + index)
        if len(self.problems) == known:
            self.fault(line, f"The frontmatter is not valid YAML: {cause}")

    def _parse(self, text: str, first_line: int) -> bool:
        root = compose(text)
        if not isinstance(root, yaml.MappingNode):
            return root is None
        self._text, self._lines, self._first_line = text, text.split("\n"), first_line
        for key, value in root.value:
            name, line = self._key(key), first_line + key.start_mark.line
            if name in self._keys:
                self.fault(line, f"The key '{shorten(name)}' is repeated", "repeated")
            self._keys.add(name)
            self._walk(value, () if name == "<<" and isinstance(value, yaml.MappingNode) else (name,), 1, 0)
        return True

    def _recover(self, lines: list[str], first_line: int) -> None:
        text = "\n".join(lines)
        if all(line.lstrip()[:1] in ("", "#") for line in lines):
            return
        if is_valid_map(text):
            self._parse(text, first_line)
            return
        name = shorten(lines[0].partition(":")[0].strip(), 60)
        joined = RUN_ON.match(lines[0])
        if control := _CONTROL.search(text):
            self.fault(first_line, f"The value of '{name}' has the control character U+{ord(control[0]):04X}")
        elif _LACKS_A_SPACE.match(text):
            self.fault(first_line, f"The colon after '{name}' needs a space", "tight")
        elif joined:
            self.fault(first_line, f"The line of '{name}' runs on after its value", "joined")
        elif (keyless := _keyless_line(lines)) is None:
            case = "links" if _OPENS_WITH_WIKILINK.match(text) else "value"
            self.fault(first_line, f"The value of '{name}' is not valid YAML", case)
        elif lines[keyless].startswith(("```", "~~~")):
            self.fault(first_line + keyless, "A code fence does not belong in the frontmatter")
        else:
            self.fault(first_line + keyless, "This line has no key", "keyless")
        if repaired := repair(lines):
            self._parse("\n".join(repaired), first_line)
            return
        if joined:
            self._parse(joined["whole"], first_line)
            lines = [lines[0][joined.end("whole") :], *lines[1:]]
            if is_valid_map(rest := "\n".join(lines)):
                self._parse(rest, first_line)
                return
        # What no quoting mends is kept line by line: list items under their key, the rest apart.
        key = KEY_LINE.match(lines[0])
        for index, line in enumerate(lines):
            listed = line.lstrip().startswith("- ")
            attempt = (
                repair([f"{key[0]} {line.lstrip()[2:]}" if listed else line])
                if key and (listed or not index)
                else None
            )
            if attempt:
                self._keys.discard(name)
                self._parse(attempt[0], first_line + index)
            elif line.strip():
                self._add((_STRAY_KEY,), line.strip(), first_line + index, "quoted", 0)

    def _source(self, node: yaml.Node) -> str:
        return self._text[node.start_mark.index : node.end_mark.index]

    def _key(self, node: yaml.Node) -> str:
        name = node.value if isinstance(node, yaml.ScalarNode) else self._source(node)
        return str(name) if name.isascii() else _SURROGATE.sub("\ufffd", name.translate(_REVEAL))

    def _walk(self, node: yaml.Node, keys: tuple[str, ...], depth: int, item: int) -> None:
        line = self._first_line + node.start_mark.line
        if isinstance(node, yaml.ScalarNode):
            if node.value or node.style:
                self._add(keys, node.value, line, "quoted" if node.style else "plain", item)
                if not node.style and (tail := _HASH_WORD.match(self._text, node.end_mark.index)):
                    self.values[-1] = msgspec.structs.replace(
                        self.values[-1], cut_off=tail[0].rstrip().translate(_REVEAL)
                    )
            elif node.start_mark.line < len(self._lines):
                rest = self._lines[node.start_mark.line][node.start_mark.column :].strip()
                is_hashtag = rest[:1] == "#" and rest[1:2].strip()
                self._add(keys, rest if is_hashtag else "", line, "comment" if is_hashtag else "plain", item)
            return
        self._spend(depth)
        assert isinstance(node, yaml.CollectionNode)
        if node.flow_style:
            source = self._source(node)
            if _UNQUOTED_LINK.fullmatch(source) or (source.startswith("{{") and source.count("{") == 2):
                self._add(keys or (_STRAY_KEY,), source, line, "quoted", item)
                return
        if isinstance(node, yaml.SequenceNode):
            for child in node.value:
                self._walk(child, keys, depth + 1, item)
            return
        self._maps += 1
        item = self._maps
        for key, child in node.value:
            name = self._key(key)
            merged = name == "<<" and isinstance(child, yaml.MappingNode)
            self._walk(child, keys if merged else (*keys, name), depth + 1, item)

    def data_block(self, block: Block) -> None:
        lines = block.text.split("\n")
        self._first_line = block.line
        places: dict[str, int] = {}
        for index, line in enumerate(lines):
            places.setdefault(re.split(r"[=:.\]]", line.strip(" \t[{"))[0].strip(" \"'"), block.line + index)
        try:
            tables = [self._load(block.language, block.text)]
        except ValueError as error:
            cause = re.split(r":? \(?(?:at )?line (\d+)", str(error))
            line_in_block = int(cause[1]) - 1 if cause[1:] else 0
            self.fault(
                block.line + line_in_block,
                f"The frontmatter is not valid {block.language.upper()}: {cause[0]}",
                block.language,
            )
            tables = [self._salvage(block.language, line) for line in lines if line.strip(" \t{}")]
        for table in tables:
            for key, value in table.items():
                name = _SURROGATE.sub("\ufffd", key)
                self._walk_data(value, (name,), places.get(key, block.line), 1, 0)

    def _load(self, language: str, text: str) -> dict[str, object]:
        try:
            if language == "toml":
                if re.search(rf"(?m)^[\[ \t]*+(?:[^.=\n]++\.){{{self.limits.nesting + 1}}}.*[=\]]", text):
                    raise self._too_deep()  # tomllib would take quadratic time to find that out.
                return tomllib.loads(text, parse_float=_Number)
            return dict(
                json.loads(
                    text, parse_float=_Number, parse_int=_Number, strict=False, object_pairs_hook=self._merged
                )
            )
        except RecursionError as error:
            raise self._too_deep() from error

    def _merged(self, pairs: list[tuple[str, object]]) -> dict[str, object]:
        """A JSON object. The values of a repeated key become a list."""
        merged: dict[str, list[object]] = {}
        for key, value in pairs:
            merged.setdefault(key, []).append(value)
            if len(merged[key]) == 2:
                self.fault(self._first_line, f"The key '{printable(shorten(key))}' is repeated", "repeated")
        return {key: values if values[1:] else values[0] for key, values in merged.items()}

    def _salvage(self, language: str, line: str) -> dict[str, object]:
        try:
            return self._load(language, line if language == "toml" else "{" + line.rstrip(", ") + "}")
        except ValueError:
            key, separator, value = line.partition("=" if language == "toml" else ":")
            return {key.strip(' \t"'): value.strip(' \t",')} if separator else {_STRAY_KEY: line.strip()}

    def _walk_data(self, value: object, keys: tuple[str, ...], line: int, depth: int, item: int) -> None:
        if isinstance(value, dict):
            self._spend(depth)
            self._maps += 1
            item = self._maps
            for key, child in value.items():
                self._walk_data(child, (*keys, _SURROGATE.sub("\ufffd", key)), line, depth + 1, item)
        elif isinstance(value, list):
            self._spend(depth)
            for child in value:
                self._walk_data(child, keys, line, depth + 1, item)
        elif isinstance(value, str):
            self._add(keys, str(value), line, "plain" if isinstance(value, _Number) else "quoted", item)
        else:
            text = value.isoformat() if isinstance(value, date | time) else _json_text(value)
            self._add(keys, text, line, "plain", item)


def _keyless_line(lines: list[str]) -> int | None:
    """Among a key's invalid lines, the one at the margin that is to blame. None if its value is."""
    has_key = ":" in lines[0]
    stray = next((at for at in range(has_key, len(lines)) if lines[at][:1] not in " \t#-"), 0)
    return stray if not has_key or (stray and is_valid_map("\n".join(lines[:stray]))) else None
