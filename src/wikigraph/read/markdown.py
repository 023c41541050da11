"""The links, headings and marks of a markdown body.

Two passes share the work. pyromark finds the structure: code, headings and standard links. Those are
blanked out of a copy of the text, and one scan of that copy finds what CommonMark does not know or
gets wrong for wikis: wikilinks, bare URLs, math, comments, tags and callouts. All positions are byte
offsets, and every blanking keeps them.
"""

import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import groupby
from typing import Any

import pyromark

from wikigraph.base.patterns import lazy_pattern
from wikigraph.read.headings import plain_heading, section_name
from wikigraph.read.links import Definitions, FoundLink, finish_links, is_url, trim_url
from wikigraph.read.page import Heading, Link, Mark, MarkKind, Syntax
from wikigraph.read.table_blocks import table_blocks, without_tables

_PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES)
_BLANK = bytes(10 if byte == 10 else 1 for byte in range(256))  # Not a space: code fills a section.
ERASE = bytes(10 if byte == 10 else 32 for byte in range(256))
_INNER = rb"(?!\[[^\[\]\n]*+\]\]\])(?:[^\[\]\n]|\[[^\[\]\n]*+\](?!\](?!\])))++"
# `[[1]](url)` is a citation. In a script that has no spaces, a remark in round brackets may hold a slash.
_NO_REMARK = rb"""[a-zA-Z]++:|/|[^\s)`]{0,2000}?[.\#]
    |(?:(?<=\d\]\]\()|(?![^)\n]{0,2000}?[\x80-\xff]))[^\s)`]{0,2000}?/"""
# What the parser should see as a plain word: its pipe would split a table cell.
# An embedded file is one whatever follows it.
_PLAIN_WIKILINK = lazy_pattern(
    rb"\[\[(?:[^\[\]\n`<]++\]\](?!\((?:%s))|(?<=!\[\[)[^\[\]\n`<]*\.[a-z]{3,4}\]\])" % _NO_REMARK, re.VERBOSE
)
# Each branch starts with a rare literal, which lets the engine skip ordinary text at full speed.
_INLINE = lazy_pattern(
    rb"""\[(?:\[(?P<wiki>%s)\]\]
           |!(?i:contradiction)\](?P<callout>)
           |\^(?P<footnote>[\w\x80-\xff-]++)\]
           |(?P<label>[^\[\]\n^][^\[\]\n]*+)\]:[ \t]*+
            (?P<definition><[^<>\n]*+>|[^\s]++)(?P<title>[^\n]{0,500}+))
    |\](?:\((?P<spaced>(?:[^()\[\n]|\([^()\[\n]*+\))++)\)
        |\[(?P<reference>[^\[\]\n^\x01]{0,200}+)\](?![(\[\]]))
    |\{(?:\#(?<!\{\{\#)-?\s(?:[^{\#]|\{(?!\#-?\s)|\#(?!\})|(?<![\s-])\#)*+\#\}(?P<jinja>)
        |[:\s]{0,3}(?:\#|id=["']?)(?P<identifier>[\w:.-]++)[^{}\n]{0,200}+\})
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
_ATTRIBUTE = lazy_pattern(rb"""(?i)\s(href|src|id|name)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))""")
_CODE_ELEMENTS = (b"code", b"pre", b"script", b"style")
_EMBEDDING_ELEMENTS = (b"img", b"video", b"audio", b"source")
_HTML_HEADING = lazy_pattern(rb"([^<>]{1,200}+)</[hH]\d>")
# MkDocs indents the body of these blocks. As a list item of the same width, the parser reads it as text.
_BLOCK_OPENER = lazy_pattern(rb"\n *+(?:!!! |\?\?\?[+ ]|===[!+ ](?=.?\")|:   )")
_BULLETS_UNDER_TEXT = lazy_pattern(rb"(?m)(^[^\s-].*+\n++|\A)((?:\t|    )- .*+(?:\n++[ \t].*+)*+)")
_BRACKETED = lazy_pattern(rb"\[\[[^\[\]]*+\]\]")
_INCLUSION = lazy_pattern(rb"\n[ \t]*+(?:::: [\w-]++[.\n]|-+8<-+|\{[{%][#<% -]*+include)")
_ADDRESS = lazy_pattern(rb"\s*+(?:<([^<>\n]*+)|((?:[^\s()\\]|\\.|\([^\s()]*+\))*+))")
_TOML_TABLE = lazy_pattern(
    rb"""\[\[[a-z][\w.-]*+\]\] *+\n *+[a-z][\w.-]*+ *+= *+(?:["'{]|\[(?!\[)|true|false)"""
)
_AFTER_A_WORD = lazy_pattern(rb"(?:<code>)?[\s.,;:)/\"'*_\x80-\xff-]")
_CHARACTER_CLASS = lazy_pattern(rb"(?:\w-\w)++.*")
_CONTENT = lazy_pattern(rb"[^\s*_-]")
_HEX_COLOUR = lazy_pattern(r"[0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8}", re.IGNORECASE)
_EMOJI = "\u2600-\u27bf\u2b00-\u2bff\U0001f1e6-\U0001faff"
_TAG = lazy_pattern(rf"[\w/\u0300-\u036f\u0900-\u0dff\u0e00-\u0eff\ufe0f\u200d{_EMOJI}-]+")
_LETTER_OR_EMOJI = lazy_pattern(rf"[^\W\d_]|[{_EMOJI}]")
_LINK_TITLE = lazy_pattern(r"""(?<=\s)(?:"[^"]*"|'[^']*')\Z""")
_HEADING_ATTRIBUTES = lazy_pattern(r"\{[:\s]*(?:[#.]|[\w-]+=)[^{}]*\}\Z")
_DRAWING = lazy_pattern(rb"\s*+#++ (?:Excalidraw Data|Text Elements)")
_MOST_RESCANS, _LONGEST_QUERY = 20, 2000
_USUAL = Syntax()

Scanned = tuple[tuple[Link, ...], tuple[Heading, ...], tuple[Mark, ...]]


def scan_markdown(text: str, syntax: Syntax = _USUAL) -> Scanned:
    return scan_body(text.encode(), syntax)[0]


def scan_body(data: bytes, syntax: Syntax) -> tuple[Scanned, Callable[[int], bool]]:
    """Also gives the test of whether a position is in prose, and not in code, math or a comment."""
    scan = _scanned(data, syntax)
    shown = [link for link in scan.links if not scan.is_hidden(link[0])] if scan.hidden else scan.links
    links = finish_links(scan.data, shown, scan.definitions, scan.tables, syntax)
    return (links, scan.finish_headings(), scan.finish_marks(links)), scan.is_prose


def only_prose(data: bytes, syntax: Syntax) -> bytearray:
    """With code, math, comments and standard links blanked out."""
    scan = _scanned(data, syntax)
    for start, end in zip(scan.hidden[::2], scan.hidden[1::2], strict=True):
        scan.masked[start:end] = data[start:end].translate(_BLANK)
    return scan.masked


def _scanned(data: bytes, syntax: Syntax) -> "_Scan":
    if rendered := table_blocks(data):
        data = without_tables(data, rendered)
    for _ in range(_MOST_RESCANS):
        scan = _Scan(data, syntax)
        scan.structure()
        for table in rendered:  # Like code, it states nothing and fills its section, written yet or not.
            scan.masked[table.opener : table.end] = data[table.opener : table.end].translate(_BLANK)
            scan.marks.append((table.opener, "table", ""))
        scan.inline()
        if scan.comment_with_open_fence is None:
            break
        start, end = scan.comment_with_open_fence
        data = data[:start] + data[start:end].translate(ERASE) + data[end:]
    return scan


def as_commonmark(data: bytes, syntax: Syntax = _USUAL) -> bytes:
    """The same structure at the same offsets, in what a standard parser knows."""
    source = _PLAIN_WIKILINK.sub(lambda match: b"x" * len(match[0]), data)
    if syntax.is_outline:
        source = _BULLETS_UNDER_TEXT.sub(lambda match: match[1] + _as_list(match[2]), source)
    return _BLOCK_OPENER.sub(lambda match: match[0][:-4] + b"-   ", b"\n" + source)[1:]


def _as_list(bullets: bytes) -> bytes:
    """Less indented, or where no tab can give way, inside an item."""
    return (b"\n" + bullets).replace(b"\n\t", b"\n ")[1:] if bullets[:1] == b"\t" else b"-" + bullets[1:]


class _Scan:
    def __init__(self, data: bytes, syntax: Syntax) -> None:
        self.data, self._syntax = data, syntax
        self.masked = bytearray(data)
        self.links: list[FoundLink] = []
        self.headings: list[tuple[int, int, int]] = []  # Start, end, level.
        self.marks: list[tuple[int, MarkKind, str]] = []
        self.definitions: Definitions = {}
        self.tables: list[int] = []  # Starts and ends, in turn.
        self.comment_with_open_fence: tuple[int, int] | None = None
        self._fences: list[int] = []  # Starts and ends, in turn.
        self._footnotes: set[bytes] = set()
        self._by_reference: list[tuple[int, int, str, str]] = []  # Start, end, target, label.
        self.hidden: list[int] = []  # Starts and ends, in turn, of comments and math.
        self._next_closers: dict[tuple[bytes, bool], int] = {}

    def structure(self) -> None:
        data, masked = self.data, self.masked
        source = as_commonmark(data, self._syntax)
        events: Any = _PARSER.events_with_range(source.decode(), merge_text=True)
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
                    if "Table" in tag:
                        self.tables += start, end
                    continue
                elif tag["CodeBlock"] != "Indented":
                    self._fences += start, end
                    self._plugin_block(tag["CodeBlock"]["Fenced"], start, end)
            elif "Code" in event:
                start, end = span["start"], span["end"]
                if event["Code"].endswith(".md"):
                    self.marks.append((start, "path", event["Code"]))
            else:
                continue
            if end > blanked_to:  # Nested spans are blank already.
                masked[start:end] = data[start:end].translate(_BLANK)
                blanked_to = end

    def _plugin_block(self, language: str, start: int, end: int) -> None:
        """Code to other tools, so it states nothing. In Obsidian it leads to pages."""
        if language == "dataview" and end - start < _LONGEST_QUERY:
            lines = self.data[start:end].decode().split("\n")[1:]
            self.marks.append((start, "query", " ".join(each.strip("> \t`~") for each in lines).strip()))
        elif language.startswith("ad-"):
            self._shown(start, end, at=start)

    def _shown(self, start: int, end: int, *, at: int) -> None:
        for link in _PLAIN_WIKILINK.finditer(self.data, start, end):
            self.marks.append((at, "shown", link[0][2:-2].decode().partition("|")[0].rstrip("\\")))

    def _standard_link(self, link: dict[str, Any], start: int, end: int, source: bytes) -> bool:
        """Note the link, and say whether the second pass should pass over its text."""
        target = link["dest_url"]
        if source[end - 3 : end] == b"xx)" and self.data[end - 3 : end] == b"]])":  # [text]([[Page]])
            return False
        if link["link_type"] == "Inline":
            address = _ADDRESS.match(self.data, self.data.rfind(b"](", start, end) + 2, end - 1)
            first, last = address.span(address.lastindex or 0) if address else (0, 0)
            self.links.append((start, end, target, "markdown", first, last))
        elif link["link_type"] == "Email":
            self.links.append((start, end, "mailto:" + target, "markdown", start + 1, end - 1))
        elif link["link_type"] == "Autolink":
            if is_url(target):  # <wg:Page> is no address.
                self.links.append((start, end, target, "markdown", start + 1, end - 1))
        elif self.data[start - 1 : start] == b"[" and self.data[end : end + 1] == b"]":
            return False
        else:
            self._by_reference.append((start, end, target, link["id"]))
        return True

    def inline(self) -> None:
        data, search, text = self.data, _INLINE.search, bytes(self.masked)
        position = 0
        while match := search(text, position):
            start, position = match.span()
            kind = match.lastgroup
            if kind == "wiki":
                if self._is_toml(start):
                    continue
                self.links.append((start, position, data[start + 2 : position - 2].decode(), "wiki", 0, 0))
            elif kind is not None:
                position = _HANDLERS[kind](self, match) or position
        for start, end, target, label in self._by_reference:
            _, first, last = self.definitions.get(" ".join(label.casefold().split()), ("", 0, 0))
            self.links.append((start, end, target, "reference", first, last))

    def _is_toml(self, start: int) -> bool:
        return _TOML_TABLE.match(self.data, start) is not None and not self._line_before(start).strip()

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
        first, last = match.span("definition")
        if self.data[first:last].startswith(b"<"):
            first, last = first + 1, last - self.data[first:last].endswith(b">")
        label = " ".join(self.data[match.start("label") : match.end("label")].decode().casefold().split())
        self.definitions.setdefault(label, (self.data[first:last].decode(), first, last))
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
        start = match.start() - len(before) + opener - (glued == b"!")
        first = self.data.find(target.encode(), match.start())
        self.links.append((start, match.end(), target, "markdown", first, first + len(target.encode())))
        return None

    def _reference(self, match: re.Match[bytes]) -> int:
        """`[text][label]` that the parser took for no link."""
        before = self.masked[max(0, match.start() - 200) : match.start()].rpartition(b"\n")[2]
        opener = before.rfind(b"[")
        text, glued = before[opener + 1 :], before[max(0, opener - 1) : opener]
        label = (match["reference"] or bytes(text)).decode(errors="ignore").strip()
        # Not `grid[x][y]`, nor citations such as `[1][2]`, nor a row of tags or keys.
        is_link = opener >= 0 and b"]" not in text and glued in b' \t(*_>"!' and re.search(b"[a-z]{2}", text)
        if is_link and label.isprintable():
            self.marks.append((match.start(), "reference", label))
        return match.start() + 1

    def _footnote(self, match: re.Match[bytes]) -> None:
        name = match["footnote"]
        if self.data.startswith(b":", match.end()) and not self._line_before(match.start()).strip(b" >\t-*"):
            self._footnotes.add(name.lower())
        elif not _CHARACTER_CLASS.fullmatch(name):
            self.marks.append((match.start(), "reference", "^" + name.decode()))

    def _identifier(self, match: re.Match[bytes]) -> None:
        self.marks.append((match.start(), "anchor", match["identifier"].decode()))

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
        self.links.append((scheme.start(), end, url, "url", scheme.start(), end))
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
        if self._syntax.any_tags:
            is_tag = bool(name) and not name.isdecimal()
        else:
            is_tag = bool(_LETTER_OR_EMOJI.search(name)) and not _HEX_COLOUR.fullmatch(name)
        if is_tag:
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
        end = self._hide_comment(match, b"%%")
        if end and _DRAWING.match(self.data, match.end()):
            self._shown(match.start(), end, at=end)  # The comment does not hide them.
        return end

    def _jinja(self, match: re.Match[bytes]) -> None:
        self.hidden += match.span()
        self._erase(*match.span())

    def _comment(self, match: re.Match[bytes]) -> int | None:
        return self._hide_comment(match, b"-->")

    def _hide_comment(self, match: re.Match[bytes], closer: bytes) -> int | None:
        end = self._closer(closer, match.end(), self.data)  # An indented last line looks like code.
        if end and b"`" in (self.data[end : end + 1], self.data[end - len(closer) - 1 : end - len(closer)]):
            end = self._closer(closer, match.end(), match.string)
        if end:
            self.hidden += (match.start(), end)
            self._erase(match.start(), end)
            if bisect_right(self._fences, end - 1) % 2 and not self.comment_with_open_fence:
                self.comment_with_open_fence = match.start(), end
        return end

    def _attributes(self, match: re.Match[bytes]) -> int | None:
        """An HTML tag."""
        element = match["element"].lower()
        if element in _CODE_ELEMENTS and (end := self._end_of_code(match)):
            self.hidden += (match.start(), end)
            return end
        from html import unescape

        for attribute in _ATTRIBUTE.finditer(match.string, *match.span("attributes")):
            name, group = attribute[1].lower(), attribute.lastindex or 0
            written = attribute[group].strip()  # As a browser does.
            value, first = unescape(written.decode()), attribute.start(group) + attribute[group].find(written)
            if name in (b"id", b"name"):
                self.marks.append((match.start(), "anchor", value))
            elif (element == b"a") if name == b"href" else (element in _EMBEDDING_ELEMENTS):
                self.links.append((*match.span(), value, "html", first, first + len(written)))
        if element[:1] == b"h" and (heading := _HTML_HEADING.match(match.string, match.end())):
            self.marks.append((match.start(), "anchor", heading[1].decode()))
        # Without an `=` this is prose between a less-than and a greater-than sign.
        return None if b"=" in match["attributes"] else match.end("element")

    def _end_of_code(self, opener: re.Match[bytes]) -> int | None:
        """In running text, a lone `<code>` is a word, and does not reach into later paragraphs."""
        end = self._closer(b"</%s>" % opener["element"], opener.end(), opener.string)
        before = self._line_before(opener.start())
        is_in_text = before.strip(b" >\t") and not before.removesuffix(b"<pre>").endswith(b">")
        is_word = is_in_text and not opener["attributes"] and _AFTER_A_WORD.match(opener.string, opener.end())
        return None if end and is_word and opener.string.find(b"\n\n", opener.end(), end) >= 0 else end

    def _closer(self, closer: bytes, start: int, text: bytes) -> int | None:
        """Where the next closer ends. The last answer is kept, so that no stretch is searched twice."""
        key = closer, text is self.data
        found = self._next_closers.get(key, 0)
        if 0 <= found < start:
            found = self._next_closers[key] = text.find(closer, start)
        return found + len(closer) if found >= 0 else None

    def _erase(self, start: int, end: int) -> None:
        self.masked[start:end] = self.data[start:end].translate(ERASE)

    def is_hidden(self, position: int) -> bool:
        return bisect_right(self.hidden, position) % 2 == 1

    def is_prose(self, position: int) -> bool:
        return self.masked[position] == self.data[position] and not self.is_hidden(position)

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
            if source.endswith("}") and (attributes := _HEADING_ATTRIBUTES.search(source[-200:])):
                source = source.removesuffix(attributes[0])
            text = plain_heading(re.sub("%%.*?%%", "", source) if "%%" in source else source)
            if "{{" in text or (not text and "<!--" in source):  # A site's macro, so its anchor is unknown.
                self.marks.append((start, "included", ""))
            headings.append(Heading(text, section_name(text), level, line, is_filled, start, end))
        return tuple(headings)

    def finish_marks(self, links: tuple[Link, ...]) -> tuple[Mark, ...]:
        data = self.data
        labelled = (link for link in (links if self.tables else ()) if link.in_table and link.label)
        split = (link for link in labelled if b"\\|" not in data[link.start : link.end])
        for _, (first, *rest) in groupby(split, lambda link: link.line):
            start, end = data.rfind(b"\n", 0, first.start) + 1, data.find(b"\n", first.end)
            # With no pipe of its own, it is prose under a table, and was not meant for a row.
            if b"|" in _BRACKETED.sub(b"", data[start : end if end >= 0 else None]):
                self.marks += [(link.start, "split", link.target) for link in (first, *rest)]
        if found := _INCLUSION.search(b"\n" + data):
            self.marks.append((found.start(), "included", ""))
        marks, line, counted = [], 1, 0
        for position, kind, text in sorted(self.marks):
            if kind == "reference" and text[:1] == "^" and text[1:].encode().lower() in self._footnotes:
                continue
            if kind in ("path", "query", "shown") and self.is_hidden(position):
                continue
            line, counted = line + self.data.count(b"\n", counted, position), position
            marks.append(Mark(kind, text, line))
        return tuple(marks)


# By the last group of `_INLINE` that matched. Each may return where the scan goes on.
_HANDLERS: dict[str, Callable[[_Scan, re.Match[bytes]], int | None]] = {
    "callout": _Scan._callout,
    "title": _Scan._title,
    "spaced": _Scan._spaced,
    "reference": _Scan._reference,
    "footnote": _Scan._footnote,
    "identifier": _Scan._identifier,
    "url": _Scan._url,
    "todo": _Scan._todo,
    "tag": _Scan._tag,
    "block": _Scan._block,
    "math": _Scan._math,
    "display": _Scan._display,
    "percent": _Scan._percent,
    "jinja": _Scan._jinja,
    "comment": _Scan._comment,
    "attributes": _Scan._attributes,
}


def _without_hashes(source: str) -> str:
    text = source.lstrip("#")
    closed = text.rstrip("#")
    return closed if closed[-1:] in (" ", "\t") else text
