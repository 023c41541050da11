"""A page for reading: its properties and its text as a tree, with links that lead where the graph's do.

An element is `[tag, attributes, *children]`, and a child is an element or a string. No HTML is passed on, so
the explorer has nothing to sanitise. A block has its `line`. A link has the `key` of a node and maybe the
line `at` which its anchor is, or else a `url`.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from html import unescape
from itertools import groupby
from typing import Any
from urllib.parse import unquote

import pyromark

from wikigraph.base.rdf import WG, Term
from wikigraph.base.text import letters
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display
from wikigraph.graph.iris import file_iri, missing_iri, url_iri
from wikigraph.graph.names import folder_of
from wikigraph.graph.resolve import Resolution
from wikigraph.read.blocks import body_of, find_blocks
from wikigraph.read.links import is_url, trim_url
from wikigraph.read.page import Page, Value
from wikigraph.share.explorer_data import node_key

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

# What CommonMark does not know, or would break up, is held out of the text while that is parsed.
_WIKI_SYNTAX = re.compile(
    rb"(?<!\\)!?\[\[(?P<wiki>(?:[^\[\]\n]|\[[^\[\]\n]*+\](?!\](?!\])))++)\]\](?!\([^\s)]{0,2000}?[./#:])"
    rb"|(?<=>)[ \t]?\[!(?P<callout>[\w-]++)\][+-]?"
    rb"|%%(?P<comment>(?s:.*?))%%"
    rb"|\]\((?P<spaced>(?!<)[^()\[\n\"' ]++ [^()\[\n\"']++)\)"
    rb"|\xef\xb7[\x90\x91]"
)
_HELD = re.compile("\ufdd0([0-9]+)\ufdd1")  # Unicode sets these two aside for a program's own use.
_HELD_OR_URL = re.compile(_HELD.pattern + r"|\b(?:https?://|mailto:)[^\s<>\"`|\ufdd0]+")
# Such a line stands alone in the editors that wikis are written with.
_FIELD_LINE = re.compile(rb"[ \t>]*(?:\*\*[^*\n]{1,40}(?::\*\*|\*\*:)|[\w-]{1,40}:: )")
_HTML = re.compile(r"<!--.*?(?:-->|\Z)|<(/?)([a-zA-Z][a-zA-Z0-9]*+)(\s[^<>]*+|/)?>", re.DOTALL)
_HTML_ADDRESS = re.compile(r"""\s(?:href|src)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""", re.IGNORECASE)
# These only dress their text. Any other tag is shown as written, since `<name>` is as often prose.
_HTML_DRESS = re.compile(
    "a|b|center|code|del|details|div|em|figcaption|figure|font|h[1-6]|i|ins|kbd|li|mark|ol|p|picture|pre"
    "|s|small|source|span|strong|sub|summary|sup|table|tbody|td|th|thead|tr|u|ul"
)
_HTML_LINE_END = re.compile("br|hr|/(?:div|h[1-6]|li|p|summary|tr)")


class PageTexts:
    def __init__(self, compilation: Compilation) -> None:
        self._site, self._pages, self._facts = compilation.site, compilation.pages, compilation.facts
        self._display = Display(compilation)
        self._anchors: dict[str, dict[str, int]] = {}

    def of(self, path: str) -> dict[str, Any]:
        page = self._pages[path]
        text = "" if page.is_unreadable else self._site.text(path)
        body = _Body(page, partial(self._destination, path=path), partial(self._is_linked, path=path))
        return {
            "properties": [
                [key, list(self._values(list(values), path))]
                for key, values in groupby(page.values, lambda value: value.key)
            ],
            "body": body.read(body_of(text, find_blocks(text)).encode()),
        }

    def _values(self, values: list[Value], path: str) -> Iterator[Element]:
        for value in values:
            links = [
                ["a", self._destination(link.target, path), link.label or link.target] for link in value.links
            ]
            start = [f"{value.subkey}: "] if value.subkey else []
            prose = [] if value.only_links else [value.text + value.cut_off]
            if is_url(value.text) and not links and " " not in value.text:
                prose, links = [], [["a", {"url": value.text}, value.text]]
            yield [
                "span",
                {"line": value.line, "nested": bool(value.subkey)},
                *start,
                *_spaced([*prose, *links]),
            ]

    def _destination(self, target: str, path: str) -> Attributes:
        if is_url(target):
            return {"url": target}
        found = self._site.resolver.link(target, folder_of(path))
        if found.kind == "page":
            return {"key": found.path} | self._line_of(found.anchor, found.path)
        if found.kind == "missing" and target.startswith(("#", "^")):
            return {"key": path} | self._line_of(target, path)
        return {"key": node_key(self._display, self._site.paths, self._term(found))}

    def _is_linked(self, target: str, path: str) -> bool:
        """Whether the graph has a link from the page to the target."""
        resolve = self._site.resolver.link
        term = url_iri(target) if is_url(target) else self._term(resolve(target, folder_of(path)))
        return self._facts.holds(self._site.iris[path], WG.linksTo, term)

    def _term(self, found: Resolution) -> Term:
        if found.kind == "page":
            return self._site.iris[found.path]
        return (file_iri if found.kind == "file" else missing_iri)(self._site.project.base, found.path)

    def _line_of(self, anchor: str, path: str) -> Attributes:
        if not anchor:
            return {}
        if path not in self._anchors:
            page = self._pages[path]
            places = [(each.text, each.line) for each in page.headings]
            places += [(each.text, each.line) for each in page.marks if each.kind == "anchor"]
            self._anchors[path] = {letters(text): line for text, line in reversed(places)}
        lines = self._anchors[path]
        line = lines.get(letters(anchor)) or lines.get(letters(anchor.rpartition("#")[2]))
        return {"at": line} if line else {}


class _Body:
    def __init__(
        self, page: Page, destination: Callable[[str], Attributes], is_linked: Callable[[str], bool]
    ) -> None:
        self._destination, self._is_linked = destination, is_linked
        self._targets: dict[int, set[str]] = defaultdict(set)  # By line.
        for link in page.links:
            self._targets[link.line].add(link.target)
        self._held: list[tuple[str, Element | str]] = []  # As written, and as shown.
        self._open: list[Element] = [["div", {}]]
        self._too_deep = 0
        self._html: list[str] | None = None
        self._html_link: Element | None = None
        self._ends_line = False

    def read(self, data: bytes) -> list[Element]:
        source = self._hold_wiki_syntax(data)
        line_ends = _line_ends(source)
        events: Any = _PARSER.events_with_range(source.decode())
        for event, span in events:
            kind, detail = _variant(event)
            line = bisect_right(line_ends, span["start"]) + 1
            if kind == "Start":
                self._start(detail, line)
            elif kind == "End":
                self._end()
            elif kind == "SoftBreak":
                is_kept = self._ends_line or _FIELD_LINE.match(source, span["end"])
                self._add(["br", {}] if is_kept else " ")
                self._ends_line = False
            else:
                self._leaf(kind, detail, line)
        return self._open[0][2:]

    def _hold_wiki_syntax(self, data: bytes) -> bytes:
        """The text with a numbered stand-in for each piece that is not in code. Lines keep their numbers."""
        masked, line_ends = bytearray(data), _line_ends(data)
        events: Any = _PARSER.events_with_range(data.decode())
        for event, span in events:
            if isinstance(event, dict) and ("Code" in event or "CodeBlock" in event.get("Start", ())):
                masked[span["start"] : span["end"]] = b"x" * (span["end"] - span["start"])
        pieces, position = [], 0
        for match in _WIKI_SYNTAX.finditer(bytes(masked)):
            written, kind = data[match.start() : match.end()], match.lastgroup
            inner = data[match.start(kind) : match.end(kind)].decode() if kind else ""
            line = bisect_right(line_ends, match.start()) + 1
            if kind == "comment":
                stand_in = b"\n" * written.count(b"\n")
            elif kind == "spaced":  # `[text](My Page)` is a link if the graph has it.
                is_link = unquote(inner.strip()) in self._targets[line]
                stand_in = f"](<{inner.strip()}>)".encode() if is_link else written
            else:
                shown = self._wikilink(inner, line) if kind == "wiki" else kind and ["label", {}, inner]
                stand_in = f"\ufdd0{len(self._held)}\ufdd1".encode()
                self._held.append((written.decode(), shown or written.decode()))
            pieces += [data[position : match.start()], stand_in]
            position = match.end()
        return b"".join(pieces) + data[position:]

    def _wikilink(self, inner: str, line: int) -> Element | None:
        """The compile has decided which side of the pipe is the target, and whether this is a link at all."""
        first, _, second = (part.removesuffix("\\").strip() for part in inner.partition("|"))
        on_line = self._targets[line]
        is_text_first = second in on_line and first not in on_line
        if is_text_first or (second and not self._is_linked(first) and self._is_linked(second)):
            first, second = second, first
        return ["a", self._destination(first), second or first] if on_line else None

    def _start(self, detail: Any, line: int) -> None:
        kind, about = _variant(detail)
        element: Element
        if kind == "Heading":
            element = [about["level"].lower(), {"line": line}]
        elif kind == "List":
            element = ["ul", {}] if about is None else ["ol", {"start": about}]
        elif kind in ("Link", "Image"):
            start = "mailto:" if about["link_type"] == "Email" else ""
            element = self._link(start + about["dest_url"], is_image=kind == "Image")
        elif kind in _BLOCKS:
            element = [_BLOCKS[kind], {"line": line}]
        else:
            element = [_SPANS.get(kind, "span"), {}]
        if kind == "FootnoteDefinition":
            element.append(["sup", {}, self._as_written(about)])
        self._html = [] if kind == "HtmlBlock" else None
        self._ends_line &= kind not in _BLOCKS
        if len(self._open) > _DEEPEST:
            self._too_deep += 1
        else:
            self._enter(element)

    def _enter(self, element: Element) -> None:
        self._add(element)
        self._open.append(element)

    def _leave(self) -> None:
        element = self._open.pop()
        element[2:] = list(self._finished(element))

    def _leave_html_link(self) -> None:
        if self._open[-1] is self._html_link:
            self._html_link = None
            self._leave()

    def _link(self, address: str, *, is_image: bool) -> Element:
        if (held := _HELD.fullmatch(address)) and isinstance(shown := self._piece(held)[1], list):
            return shown[:2]  # [text]([[Page]])
        target = self._as_written("https:" + address if address.startswith("//") else address)
        leads_to = self._destination(target if is_url(target) else unquote(target)) if target else {}
        return ["a", leads_to | {"image": target.rpartition("/")[2]} if is_image else leads_to]

    def _end(self) -> None:
        if self._html is not None:
            self._markup("".join(self._html))
            self._html = None
        if self._too_deep:
            self._too_deep -= 1
        else:
            self._leave_html_link()
            self._leave()

    def _finished(self, element: Element) -> Iterator[Element | str]:
        """The children, with runs of text joined, and the links in those found."""
        is_plain = element[0] in ("pre", "a") or any(each[0] == "a" for each in self._open)
        for is_text, run in groupby(element[2:], lambda child: isinstance(child, str)):
            if not is_text:
                yield from run
            elif is_plain:
                yield self._as_written("".join(run))
            else:
                yield from filter(None, self._linked("".join(run)))

    def _linked(self, text: str) -> Iterator[Element | str]:
        position = 0
        for match in _HELD_OR_URL.finditer(text):
            yield text[position : match.start()]
            if match[1]:
                yield self._piece(match)[1]
                position = match.end()
            else:
                url = trim_url(match[0])
                yield ["a", {"url": url}, url]
                position = match.start() + len(url)
        yield text[position:]

    def _leaf(self, kind: str, detail: Any, line: int) -> None:
        if kind == "Rule":
            self._add(["hr", {"line": line}])
        elif kind == "HardBreak":
            self._add(["br", {}])
        elif kind == "TaskListMarker":
            self._add("☑ " if detail else "☐ ")
        elif kind == "FootnoteReference":
            self._add(["sup", {}, self._as_written(detail)])
        elif kind in ("Code", "InlineMath", "DisplayMath"):
            self._add(["code", {}, self._as_written(detail)])
        elif self._html is not None:
            self._html.append(detail)
        elif kind == "InlineHtml":
            self._markup(detail)
        else:
            shown = (self._piece(match)[1] for match in _HELD.finditer(detail))
            self._ends_line |= any(each[0] == "label" for each in shown)  # A callout's title.
            self._add(detail)

    def _markup(self, html: str) -> None:
        """The text of some HTML, with a link for each address in it."""
        position = 0
        for match in _HTML.finditer(html):
            self._add(unescape(html[position : match.start()]))
            position, name = match.end(), (match[2] or "").lower()
            address = name in ("a", "img") and _HTML_ADDRESS.search(match[3] or "")
            if address:
                link = self._link(
                    unescape(address[1] or address[2] or address[3] or ""), is_image=name == "img"
                )
                if name == "img":
                    self._add(link)
                elif not self._html_link:
                    self._html_link = link
                    self._enter(link)
            elif name == "a":
                self._leave_html_link()
            elif name and _HTML_LINE_END.fullmatch(match[1] + name):
                self._break_line()
            elif name and not _HTML_DRESS.fullmatch(name):
                self._add(["code", {}, self._as_written(match[0])])
        self._add(unescape(html[position:]))

    def _break_line(self) -> None:
        """Once, and only after some text, though HTML may close many blocks in a row."""
        siblings = self._open[-1]
        while len(siblings) > 2 and isinstance(siblings[-1], str) and not siblings[-1].strip():
            siblings.pop()
        if len(siblings) > 2 and siblings[-1] != ["br", {}]:
            self._add(["br", {}])

    def _add(self, child: Element | str) -> None:
        self._open[-1].append(child)

    def _piece(self, match: re.Match[str]) -> tuple[str, Element | str]:
        """Code and character references can spell a stand-in that was never made."""
        is_ours = len(match[1]) < 10 and int(match[1]) < len(self._held)
        return self._held[int(match[1])] if is_ours else (match[0], match[0])

    def _as_written(self, text: str) -> str:
        return _HELD.sub(lambda match: self._piece(match)[0], text)


def _variant(value: Any) -> tuple[str, Any]:
    """pyromark gives a kind as a name, or as a name with what belongs to it."""
    return next(iter(value.items())) if isinstance(value, dict) else (value, None)


def _spaced(parts: list[Element | str]) -> list[Element | str]:
    return [each for part in parts for each in (" ", part)][1:]


def _line_ends(data: bytes) -> list[int]:
    return [match.end() for match in re.finditer(b"\n", data)]
