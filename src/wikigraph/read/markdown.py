"""The links, headings and marks of a markdown body.

Two passes share the work. pyromark finds the structure: code, headings and standard links. Those are
blanked out of a copy of the text, and one scan of that copy finds what CommonMark does not know or
gets wrong for wikis: wikilinks, bare URLs, math, comments, tags and callouts. All positions are byte
offsets, and every blanking keeps them.
"""

import re
from bisect import bisect_right
from collections.abc import Callable
from typing import Any, Literal

import pyromark

from wikigraph.base.patterns import lazy_pattern
from wikigraph.read.headings import plain_heading, section_name
from wikigraph.read.links import FoundLink, finish_links, is_url, trim_url
from wikigraph.read.page import Heading, Link, Mark

_PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES)
_BLANK = bytes(10 if byte == 10 else 1 for byte in range(256))  # Not a space: code fills a section.
_ERASE = bytes(10 if byte == 10 else 32 for byte in range(256))
_INNER = rb"(?!\[[^\[\]\n]*+\]\]\])(?:[^\[\]\n]|\[[^\[\]\n]*+\](?!\](?!\])))++"
# What the parser should see as a plain word: its pipe would split a table cell. `[[1]](url)` is a citation.
_PLAIN_WIKILINK = lazy_pattern(rb"\[\[[^\[\]\n`<]++\]\](?!\([^\s)]{0,2000}?[./#:])")
# Each branch starts with a rare literal, which lets the engine skip ordinary text at full speed.
_INLINE = lazy_pattern(
    rb"""\[(?:\[(?P<wiki>%s)\]\]
           |!(?i:contradiction)\](?P<callout>)
           |(?P<label>[^\[\]\n^][^\[\]\n]*+)\]:[ \t]*+
            (?P<definition><[^<>\n]*+>|[^\s]++)(?P<title>[^\n]{0,500}+))
    |\]\((?P<spaced>(?:[^()\[\n]|\([^()\[\n]*+\))++)\)
    |:(?:(?P<url>//|(?<=mailto:)|(?<=urn:)|(?<=doi:))(?=[^\s<>"'`\x01*:)\]])
         |(?:(?<=TODO:)|(?<=FIXME:))(?P<todo>))
    |\#(?<![^\s(*_,]\#)(?P<tag>[\w\x80-\xff][\w/\x80-\xff-]*+)
    |\$(?:(?P<display>\$)|(?P<math>(?![\s])(?:[^$\n\\]|\\.)++(?<!\s)\$(?!\d)))
    |%%(?P<percent>%%)
    |<(?:(?P<comment>!--)|(?P<element>[a-zA-Z][\w-]*+)(?P<attributes>(?:\s[^<>]*+)?)>)
    |\^(?<![^\s]\^)(?P<block>[\w-]++)[ \t]*+$
    |\\[\[\]$\#%%<\\]"""
    % _INNER,
    re.VERBOSE | re.MULTILINE,
)
_URL_REST = lazy_pattern(rb"[^\s<>\"`\x01|]*+")
_SCHEME = lazy_pattern(rb"(?<![a-zA-Z])[a-zA-Z][a-zA-Z0-9+]{0,30}(?:-[a-z]{1,20})?\Z")
_ATTRIBUTE = lazy_pattern(rb"""(?i)\s(href|id|name)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))""")
_CODE_ELEMENTS = (b"code", b"pre", b"script", b"style")
_CONTENT = lazy_pattern(rb"[^\s*_-]")
_HEX_COLOUR = lazy_pattern(r"[0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8}", re.IGNORECASE)
_TAG = lazy_pattern(r"(?:[\w/-]|[\u0300-\u036f\u0900-\u0dff\u0e00-\u0eff\ufe0f\U0001f300-\U0001faff])+")
_LINK_TITLE = lazy_pattern(r"""(?<=\s)(?:"[^"]*"|'[^']*')\Z""")
_CUSTOM_ID = lazy_pattern(r"\{#([\w-]+)\}\Z")


def scan_markdown(text: str) -> tuple[tuple[Link, ...], tuple[Heading, ...], tuple[Mark, ...]]:
    scan = _Scan(text.encode())
    scan.structure()
    scan.inline()
    shown = [link for link in scan.links if not scan.is_hidden(link[0])] if scan.hidden else scan.links
    return finish_links(scan.data, shown, scan.definitions), scan.finish_headings(), scan.finish_marks()


class _Scan:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.masked = bytearray(data)
        self.links: list[FoundLink] = []
        self.headings: list[tuple[int, int, int]] = []  # Start, end, level.
        self.marks: list[tuple[int, Literal["tag", "todo", "contradiction", "anchor"], str]] = []
        self.definitions: dict[str, str] = {}
        self.hidden: list[int] = []  # Starts and ends, in turn, of comments and math.
        self._next_closers: dict[tuple[bytes, bool], int] = {}

    def structure(self) -> None:
        data, masked = self.data, self.masked
        source = _PLAIN_WIKILINK.sub(lambda match: b"x" * len(match[0]), data)
        events: Any = _PARSER.events_with_range(source.decode())
        blanked_to = 0
        for event, span in events:
            if "Start" in event:
                tag = event["Start"]
                if tag.__class__ is str:
                    continue
                start, end = span["start"], span["end"]
                if "Heading" in tag:
                    self.headings.append((start, end, int(tag["Heading"]["level"][1])))
                    continue
                if link := tag.get("Link") or tag.get("Image"):
                    if not self._standard_link(link, start, end, source):
                        continue
                elif "CodeBlock" not in tag:
                    continue
            elif "Code" in event:
                start, end = span["start"], span["end"]
            else:
                continue
            if end > blanked_to:  # Nested spans are blank already.
                masked[start:end] = data[start:end].translate(_BLANK)
                blanked_to = end

    def _standard_link(self, link: dict[str, Any], start: int, end: int, source: bytes) -> bool:
        """Note the link, and say whether the second pass should pass over its text."""
        target = link["dest_url"]
        if source[end - 3 : end] == b"xx)" and self.data[end - 3 : end] == b"]])":  # [text]([[Page]])
            return False
        if link["link_type"] == "Email":
            target = "mailto:" + target
        elif link["link_type"] == "Autolink" and not is_url(target):  # <wg:Page> is no address.
            return True
        elif (
            link["link_type"] != "Inline"
            and self.data[start - 1 : start] == b"["
            and self.data[end : end + 1] == b"]"
        ):
            return False
        self.links.append((start, end, target, "markdown"))
        return True

    def inline(self) -> None:
        data, search, text = self.data, _INLINE.search, bytes(self.masked)
        position = 0
        while match := search(text, position):
            start, position = match.span()
            kind = match.lastgroup
            if kind == "wiki":
                self.links.append((start, position, data[start + 2 : position - 2].decode(), "wiki"))
            elif kind is not None:
                position = _HANDLERS[kind](self, match) or position

    def _line_before(self, position: int) -> bytes:
        """What stands before a position on its line, if that is short."""
        return self.data[max(0, position - 80) : position].rpartition(b"\n")[2]

    def _rest_of_line(self, position: int) -> str:
        return self.data[position : position + 300].partition(b"\n")[0].decode(errors="ignore").strip()

    def _callout(self, match: re.Match[bytes]) -> None:
        if self._line_before(match.start()).rstrip().endswith(b">"):
            self.marks.append((match.start(), "contradiction", self._rest_of_line(match.end()).lstrip("+- ")))

    def _title(self, match: re.Match[bytes]) -> int | None:
        """A `[label]: target "title"` definition. Its target is a link only where the label is used."""
        title = match["title"].strip()
        if self._line_before(match.start()).strip(b" >") or title[:1] not in (b"", b'"', b"'", b"("):
            return match.end("label")
        if match["definition"].startswith(b"[["):
            return match.end("label")
        target = self.data[match.start("definition") : match.end("definition")].decode().strip("<>")
        self.definitions.setdefault(match["label"].decode().casefold(), target)
        self._erase(*match.span())
        return None

    def _spaced(self, match: re.Match[bytes]) -> int | None:
        """`[text](My Page)`, and any inline link inside an HTML block."""
        before = self.masked[max(0, match.start() - 500) : match.start()]
        opener = before.rfind(b"[")
        target = _LINK_TITLE.sub("", match["spaced"].decode().strip()).strip().strip("<>")
        glued = before[max(0, opener - 1) : opener]  # table[row](a, b) is a call, not a link.
        prose = "\x01" in target or ", " in target or (is_url(target) and " " in target)
        if opener < 0 or b"]" in before[opener:] or glued.isalnum() or glued == b"\\" or prose:
            return match.start() + 2
        self.links.append((match.start() - len(before) + opener, match.end(), target, "markdown"))
        return None

    def _url(self, match: re.Match[bytes]) -> int | None:
        colon = match.start()
        scheme = _SCHEME.search(self.data, max(0, colon - 52), colon)
        if not scheme or not (match["url"] or is_url(scheme[0].decode() + ":")):
            return None
        rest = _URL_REST.match(match.string, colon)
        assert rest is not None
        url = trim_url((scheme[0] + rest[0]).decode())
        if url.endswith((":", "://")) or len(url) <= len(scheme[0]):
            return rest.end()
        end = scheme.start() + len(url.encode())
        self.links.append((scheme.start(), end, url, "url"))
        # Going back over a long cut-off tail would make the scan quadratic.
        return end if rest.end() - end < 2000 else rest.end()

    def _todo(self, match: re.Match[bytes]) -> None:
        word = b"TODO" if self.data.endswith(b"TODO", 0, match.start()) else b"FIXME"
        start = match.start() - len(word)
        if not self.data[max(0, start - 1) : start].isalnum():
            self.marks.append((start, "todo", self._rest_of_line(start)))

    def _tag(self, match: re.Match[bytes]) -> None:
        tag = _TAG.match(match["tag"].decode())
        name = tag[0].rstrip("/-_") if tag else ""
        if any(map(str.isalpha, name)) and not _HEX_COLOUR.fullmatch(name):
            self.marks.append((match.start(), "tag", name))

    def _block(self, match: re.Match[bytes]) -> None:
        self.marks.append((match.start(), "anchor", "^" + match["block"].decode()))

    def _math(self, match: re.Match[bytes]) -> None:
        self.hidden += match.span()

    def _display(self, match: re.Match[bytes]) -> int | None:
        end = self._closer(b"$$", match.end(), match.string)
        # In running text, `$$` is more often a price class than a formula that spans paragraphs.
        if end is None or (
            self._line_before(match.start()).strip(b" >\t") and b"\n\n" in match.string[match.end() : end]
        ):
            return None
        self.hidden += (match.start(), end)
        return end

    def _percent(self, match: re.Match[bytes]) -> int | None:
        return self._hide_comment(match, b"%%")

    def _comment(self, match: re.Match[bytes]) -> int | None:
        return self._hide_comment(match, b"-->")

    def _hide_comment(self, match: re.Match[bytes], closer: bytes) -> int | None:
        end = self._closer(closer, match.end(), self.data)  # An indented last line looks like code.
        if end and b"`" in (self.data[end : end + 1], self.data[end - len(closer) - 1 : end - len(closer)]):
            end = self._closer(closer, match.end(), match.string)
        if end:
            self.hidden += (match.start(), end)
            self._erase(match.start(), end)
        return end

    def _attributes(self, match: re.Match[bytes]) -> int | None:
        """An HTML tag."""
        element = match["element"].lower()
        if element in _CODE_ELEMENTS and (end := self._end_of_code(match)):
            self.hidden += (match.start(), end)
            return end
        from html import unescape

        for attribute in _ATTRIBUTE.finditer(match["attributes"]):
            value = unescape((attribute[2] or attribute[3] or attribute[4] or b"").decode())
            if attribute[1].lower() != b"href":
                self.marks.append((match.start(), "anchor", value))
            elif element == b"a":
                self.links.append((match.start(), match.end(), value, "markdown"))
        # Without an `=` this is prose between a less-than and a greater-than sign.
        return None if b"=" in match["attributes"] else match.end("element")

    def _end_of_code(self, opener: re.Match[bytes]) -> int | None:
        """In running text, a lone `<code>` is a word, and does not reach into later paragraphs."""
        end = self._closer(b"</%s>" % opener["element"], opener.end(), opener.string)
        is_inline = self._line_before(opener.start()).strip(b" >\t")
        return None if end and is_inline and opener.string.find(b"\n\n", opener.end(), end) >= 0 else end

    def _closer(self, closer: bytes, start: int, text: bytes) -> int | None:
        """Where the next closer ends. The last answer is kept, so that no stretch is searched twice."""
        key = closer, text is self.data
        found = self._next_closers.get(key, 0)
        if 0 <= found < start:
            found = self._next_closers[key] = text.find(closer, start)
        return found + len(closer) if found >= 0 else None

    def _erase(self, start: int, end: int) -> None:
        self.masked[start:end] = self.data[start:end].translate(_ERASE)

    def is_hidden(self, position: int) -> bool:
        return bisect_right(self.hidden, position) % 2 == 1

    def finish_headings(self) -> tuple[Heading, ...]:
        data = self.data
        spans = [span for span in self.headings if not self.is_hidden(span[0])]
        filled = [False] * len(spans)
        open_sections: list[int] = []
        for index, (_, end, level) in enumerate(spans):
            open_sections = [each for each in open_sections if spans[each][2] < level] + [index]
            following = spans[index + 1][0] if index + 1 < len(spans) else len(data)
            if _CONTENT.search(self.masked, end, following):
                for each in open_sections:
                    filled[each] = True
        headings, line, counted = [], 1, 0
        for (start, end, level), is_filled in zip(spans, filled, strict=True):
            line, counted = line + data.count(b"\n", counted, start), start
            source = data[start:end].decode().strip()
            source = source.rpartition("\n")[0] if "\n" in source else _without_hashes(source)
            if source.endswith("}") and (custom := _CUSTOM_ID.search(source[-200:])):
                self.marks.append((start, "anchor", custom[1]))
                source = source.removesuffix(custom[0])
            text = plain_heading(re.sub("%%.*?%%", "", source) if "%%" in source else source)
            headings.append(Heading(text, section_name(text), level, line, is_filled))
        return tuple(headings)

    def finish_marks(self) -> tuple[Mark, ...]:
        marks, line, counted = [], 1, 0
        for position, kind, text in sorted(self.marks):
            line, counted = line + self.data.count(b"\n", counted, position), position
            marks.append(Mark(kind, text, line))
        return tuple(marks)


# By the last group of `_INLINE` that matched. Each may return where the scan goes on.
_HANDLERS: dict[str, Callable[[_Scan, re.Match[bytes]], int | None]] = {
    "callout": _Scan._callout,
    "title": _Scan._title,
    "spaced": _Scan._spaced,
    "url": _Scan._url,
    "todo": _Scan._todo,
    "tag": _Scan._tag,
    "block": _Scan._block,
    "math": _Scan._math,
    "display": _Scan._display,
    "percent": _Scan._percent,
    "comment": _Scan._comment,
    "attributes": _Scan._attributes,
}


def _without_hashes(source: str) -> str:
    text = source.lstrip("#")
    closed = text.rstrip("#")
    return closed if closed[-1:] in (" ", "\t") else text
