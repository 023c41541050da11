"""A page for reading: its properties and its text as a tree, with the links that the compile found in it.

An element is `[tag, attributes, *children]`, and a child is an element or a string. No HTML is passed on, so
the explorer has nothing to sanitise. A block has its `line`. A link has the `key` of a node and maybe the
line `at` which its anchor is, or a `url`.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from html import unescape
from itertools import groupby
from typing import Any

import pyromark

from wikigraph.explorer.data import node_key
from wikigraph.flavors.flavor import Flavor
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display
from wikigraph.graph.iris import file_iri, missing_iri
from wikigraph.read.anchors import Anchors
from wikigraph.read.blocks import find_blocks
from wikigraph.read.links import is_url
from wikigraph.read.markdown import as_commonmark
from wikigraph.read.page import Link, Syntax, Value
from wikigraph.read.parse import blanked

Element = list[Any]
Attributes = dict[str, Any]

_OPTIONS = pyromark.Options
_PARSER = pyromark.Markdown(
    options=_OPTIONS.ENABLE_TABLES
    | _OPTIONS.ENABLE_FOOTNOTES
    | _OPTIONS.ENABLE_STRIKETHROUGH
    | _OPTIONS.ENABLE_TASKLISTS
    | _OPTIONS.ENABLE_MATH
)
_BLOCKS = {
    "Paragraph": "p",
    "BlockQuote": "blockquote",
    "CodeBlock": "pre",
    "HtmlBlock": "p",
    "FootnoteDefinition": "aside",
    "Item": "li",
    "Table": "table",
    "TableHead": "tr",
    "TableRow": "tr",
}
_SPANS = {"Emphasis": "em", "Strong": "strong", "Strikethrough": "del", "TableCell": "td"}
_DEEPEST = 40  # Deeper markup is flattened, as encoding and showing a tree take recursion.

_COMMENT = re.compile(rb"%%.*?%%", re.DOTALL)
_NOTHING = b"\x01"  # Fills a comment. Spaces would make code of what follows it, or a line break.
_ADMONITION = re.compile(rb"[ \t]*+[!?=:]")  # What `as_commonmark` has made a list item of.
_CALLOUT = re.compile(r"\[!([\w-]+)\][+-]?")
# A callout's title and a `Key: value` line stand alone in the editors that wikis are written with.
_TITLE_LINE = re.compile(rb"[ \t>]*(?:> ?\[!|!!! |\?\?\?|===)")
_FIELD_LINE = re.compile(rb"[ \t>]*(?:\*\*[^*\n]{1,40}(?::\*\*|\*\*:)|[\w-]{1,40}:: )")
_HTML = re.compile(rb"<!--.*?(?:-->|\Z)|<(/?)([a-zA-Z][a-zA-Z0-9]*+)(?:\s[^<>]*+|/)?>", re.DOTALL)
# These only dress their text. Any other tag is shown as written, since `<name>` is as often prose.
_HTML_DRESS = re.compile(
    "a|b|center|code|del|details|div|em|figcaption|figure|font|h[1-6]|i|ins|kbd|li|mark|ol|p|picture|pre"
    "|s|small|source|span|strong|sub|summary|sup|table|tbody|td|th|thead|tr|u|ul"
)
_HTML_LINE_END = re.compile("br|hr|/(?:div|h[1-6]|li|p|summary|tr)")


class PageTexts:
    def __init__(self, compilation: Compilation) -> None:
        self._site, self._pages = compilation.site, compilation.pages
        self._display = Display(compilation)
        self._anchors: dict[str, Anchors] = {}

    def of(self, path: str) -> dict[str, Any]:
        page, site = self._pages[path], self._site
        text = "" if page.is_unreadable else site.text(path)
        blocks = find_blocks(text)
        last_line = text.count("\n", 0, blocks[-1].end) + 1 if blocks else 0  # Later keys show in the text.
        keys = groupby((value for value in page.values if value.line <= last_line), lambda value: value.key)
        leads_to = partial(self._leads_to, path=path, flavor=site.flavor)
        body = _Body(blanked(text, blocks), site.flavor.syntax, page.links, leads_to)
        return {
            "properties": [[key, [self._value(value, path) for value in values]] for key, values in keys],
            "body": body.read(),
        }

    def _value(self, value: Value, path: str) -> Element:
        parts: list[Element | str] = [f"{value.subkey}:"] if value.subkey else []
        if is_url(value.text) and not value.links and " " not in value.text:
            parts.append(["a", {"url": value.text}, value.text])
        elif not value.only_links:
            parts.append(value.text + value.cut_off)
        for link in value.links:
            parts.append(
                ["a", self._leads_to(link, path, self._site.flavor_of_keys), link.label or link.target]
            )
        spaced = [each for part in parts for each in (" ", part)][1:]
        return ["span", {"line": value.line, "nested": bool(value.subkey)}, *spaced]

    def _leads_to(self, link: Link, path: str, flavor: Flavor) -> Attributes:
        found, spelling, _ = self._site.follow(link, path, flavor)
        if found.kind == "page":
            return {"key": found.path} | self._line_of(found.anchor, found.path)
        if found.kind == "url":
            return {"url": link.target}
        if found.kind == "missing" and spelling.startswith(("#", "^")):
            return {"key": path} | self._line_of(spelling, path)
        term = (file_iri if found.kind == "file" else missing_iri)(self._site.project.base, found.path)
        outside = {"url": link.target} if link.form == "url" else {}  # In case the graph has no such node.
        return {"key": node_key(self._display, self._site.paths, term)} | outside

    def _line_of(self, anchor: str, path: str) -> Attributes:
        if not anchor:
            return {}
        if path not in self._anchors:
            self._anchors[path] = Anchors(self._pages[path])
        line = self._anchors[path].line_of(anchor)
        return {"at": line} if line else {}


class _Body:
    """The parser gets a masked copy of the text, with the same offsets. What is shown is from the text."""

    def __init__(
        self, data: bytes, syntax: Syntax, links: Iterable[Link], leads_to: Callable[[Link], Attributes]
    ) -> None:
        self._data, self._leads_to = _without_comments(data), leads_to
        self._links = {link.start: link for link in links}
        self._starts = sorted(self._links)
        self._source = _masked(self._data, syntax, self._links.values())
        self._open: list[Element] = [["div", {}]]
        self._too_deep = 0
        self._html_link: Element | None = None

    def read(self) -> list[Element]:
        line_starts = [0, *(match.end() for match in re.finditer(b"\n", self._data))]
        for kind, detail, start, end in _events(self._source):
            line = bisect_right(line_starts, start)
            if kind == "Start":
                self._start(*_variant(detail), start, end, line)
            elif kind == "End":
                self._end()
            elif kind == "SoftBreak":
                is_kept = _TITLE_LINE.match(self._data, line_starts[line - 1]) or _FIELD_LINE.match(
                    self._data, end
                )
                self._add(["br", {}] if is_kept else " ")
            elif kind == "Rule":
                self._add(["hr", {"line": line}])
            else:
                self._inline(kind, detail, start, end)
        return self._open[0][2:]

    def _start(self, kind: str, about: Any, start: int, end: int, line: int) -> None:
        element: Element
        if kind in ("List", "Item") and _ADMONITION.match(self._data, start):
            element = ["blockquote", {"line": line}] if kind == "Item" else ["div", {}]
        elif kind == "Heading":
            element = [about["level"].lower(), {"line": line}]
        elif kind == "List":
            element = ["ul", {}] if about is None else ["ol", {"start": about}]
        elif kind in ("Link", "Image"):
            wrapped = self._links.get(end - 1 - len(about["dest_url"]))  # [text]([[Page]])
            element = self._link(self._links.get(start) or wrapped)
        elif kind in _BLOCKS:
            element = [_BLOCKS[kind], {"line": line}]
        else:
            element = [_SPANS.get(kind, "span"), {}]
        if len(self._open) > _DEEPEST:
            self._too_deep += 1
        else:
            self._enter(element)
        if kind == "FootnoteDefinition":
            self._add(["sup", {}, about])
        elif kind == "HtmlBlock":
            self._markup(start, end)

    def _end(self) -> None:
        if self._too_deep:
            self._too_deep -= 1
        else:
            self._leave_html_link()
            self._leave()

    def _inline(self, kind: str, detail: Any, start: int, end: int) -> None:
        is_masked = self._source[start:end] != self._data[start:end]
        if kind == "Text" and is_masked:
            self._text(
                start, end, str if self._open[-1][0] == "pre" else lambda text: text.replace("\\[", "[")
            )
        elif kind == "Text":
            self._add(detail)
        elif kind in ("Code", "InlineMath", "DisplayMath"):
            self._add(["code", {}, self._written(start, end).strip("`$") if is_masked else detail])
        elif kind == "InlineHtml":
            self._markup(start, end)
        elif kind == "HardBreak":
            self._add(["br", {}])
        elif kind == "TaskListMarker":
            self._add("☑ " if detail else "☐ ")
        elif kind == "FootnoteReference":
            self._add(["sup", {}, detail])

    def _text(self, start: int, end: int, decoded: Callable[[str], str]) -> None:
        """A stretch of the text, with the links that lie wholly within it."""
        for index in range(bisect_left(self._starts, start), bisect_left(self._starts, end)):
            link = self._links[self._starts[index]]
            if start <= link.start and link.end <= end:
                written = self._written(link.start, link.end).removeprefix("!")
                if written.startswith("[[") and written.endswith("]]"):
                    label = link.label or (
                        link.target if link.form == "wiki" else written[2:-2].rpartition("|")[2]
                    )
                else:
                    label = written[1:].rpartition("](")[0] if written.startswith("[") else written
                self._add(decoded(self._written(start, link.start)))
                self._add([*self._link(link), label or link.target])
                start = link.end
        self._add(decoded(self._written(start, end)))

    def _markup(self, start: int, end: int) -> None:
        """The text of some HTML, with a link for each address in it."""
        for match in _HTML.finditer(self._source, start, end):
            self._text(start, match.start(), unescape)
            start, name = match.end(), (match[2] or b"").decode().lower()
            link = self._links.get(match.start())
            if link and name != "a":
                self._add(self._link(link))
            elif link and not self._html_link:
                self._html_link = self._link(link)
                self._enter(self._html_link)
            elif name == "a":
                self._leave_html_link()
            elif name and _HTML_LINE_END.fullmatch(match[1].decode() + name):
                self._break_line()
            elif name and not _HTML_DRESS.fullmatch(name):
                self._add(["code", {}, self._written(*match.span())])
        self._text(start, end, unescape)

    def _link(self, link: Link | None) -> Element:
        """Within another link, as a badge is, it leads nowhere of its own."""
        if link is None:
            return ["span", {}]
        embed = {"embed": link.target.rpartition("/")[2]} if link.is_embed else {}
        is_inner = any(element[0] == "a" for element in self._open)
        return ["span", embed] if is_inner else ["a", self._leads_to(link) | embed]

    def _enter(self, element: Element) -> None:
        self._add(element)
        self._open.append(element)

    def _leave(self) -> None:
        element = self._open.pop()
        element[2:] = list(_joined(element[2:]))
        parent, first = self._open[-1], element[2] if element[2:] else None
        if element[0] == "p" and all(
            isinstance(each, str) and each.isspace() for each in element[2:]
        ):  # It held only a comment.
            parent.pop()
        elif parent[0] == "blockquote" and isinstance(first, str) and (callout := _CALLOUT.match(first)):
            element[2:3] = ["label", {}, callout[1]], first[callout.end() :]

    def _leave_html_link(self) -> None:
        if self._open[-1] is self._html_link:
            self._html_link = None
            self._leave()

    def _break_line(self) -> None:
        """Once, and only after some text, though HTML may close many blocks in a row."""
        siblings = self._open[-1]
        while len(siblings) > 2 and isinstance(siblings[-1], str) and not siblings[-1].strip():
            siblings.pop()
        if len(siblings) > 2 and siblings[-1] != ["br", {}]:
            self._add(["br", {}])

    def _add(self, child: Element | str) -> None:
        self._open[-1].append(child)

    def _written(self, start: int, end: int) -> str:
        return self._data[start:end].decode(errors="replace")


def _without_comments(data: bytes) -> bytes:
    """With what stands between `%%` and `%%` erased, unless that is code."""
    if b"%%" not in data:
        return data
    prose, result = bytearray(data), bytearray(data)
    for kind, detail, start, end in _events(as_commonmark(data)):
        if kind == "Code" or (kind == "Start" and _variant(detail)[0] == "CodeBlock"):
            prose[start:end] = b"x" * (end - start)
    for match in _COMMENT.finditer(bytes(prose)):
        start, end = match.span()
        result[start:end] = b"\n".join(_NOTHING * len(line) for line in data[start:end].split(b"\n"))
    return bytes(result)


def _masked(data: bytes, syntax: Syntax, links: Iterable[Link]) -> bytes:
    """With a plain word for each link that the parser would miss or break up, or for its target."""
    source = bytearray(as_commonmark(data, syntax))
    for link in links:
        start, end = link.start, link.end
        if data.startswith((b"[", b"!["), start) and not data.endswith(b"]]", start, end):
            start, end = link.target_start, link.target_end
        if link.start <= start < end <= min(link.end, len(data)) and data[link.start] != ord("<"):
            source[start:end] = b"x" * (end - start)
    return bytes(source)


def _events(source: bytes) -> Iterator[tuple[str, Any, int, int]]:
    events: Any = _PARSER.events_with_range(source.decode(errors="replace"))
    return ((*_variant(event), span["start"], span["end"]) for event, span in events)


def _variant(value: Any) -> tuple[str, Any]:
    """pyromark gives a kind as a name, or as a name with what belongs to it."""
    return next(iter(value.items())) if isinstance(value, dict) else (value, None)


def _joined(children: list[Element | str]) -> Iterator[Element | str]:
    for is_text, run in groupby(children, lambda child: isinstance(child, str)):
        if not is_text:
            yield from run
        elif text := "".join(map(str, run)).replace(_NOTHING.decode(), ""):
            yield text
