"""Rewriting a link that names a page's alias or title, so that it names the page and reads as before."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from wikigraph.edit.links import Linker
from wikigraph.edit.prose import inline
from wikigraph.graph.resolve import Resolution
from wikigraph.graph.site import Site
from wikigraph.read.page import Link, Page
from wikigraph.read.parse import parse_page
from wikigraph.read.yaml_repair import quoted

_ADDRESS = re.compile(r"""(?<=\]\()(?:<[^<>\n]*>|[^()\n"]*[^()\s"])|(?<=href=["'])[^"'\n]*""")
_DEFINITION = re.compile(r"(?m)^ {0,3}\[[^\[\]\n]+\]:[ \t]*(<[^<>\n]*>|\S+)")
_TABLE_RULE = re.compile(r"[\s>]*\|?\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)*\|\s*(?::?-+:?\s*)?")
_Replacement = tuple[int, int, str]


class LinkRewriter:
    """For one loose name in one page. The same characters may stand in code, so each edit is read back."""

    def __init__(self, site: Site, path: str, written: str, found: Resolution) -> None:
        self._site, self._written = site, written
        linker = Linker(site, path)
        self._name, self._address = linker.wiki_name(found.path), linker.address(found.path)
        anchor = re.search(rf"#?{re.escape(found.anchor)}\Z", written) if found.anchor else None
        self._anchor = anchor[0] if anchor else ""

    def rewrite(self, text: str, line: int) -> str:
        lines = text.split("\n")
        start = sum(len(each) + 1 for each in lines[: line - 1])
        end = start + len(lines[line - 1])
        page = self._parse(text)
        in_frontmatter = any(value.line == line for value in page.values)
        replacements = [
            *self._wikilinks(text, start, end, in_frontmatter, _is_in_table(lines, line)),
            *self._addresses(text, start, end),
            *(self._bare_names(text, start, end) if in_frontmatter else ()),
        ]
        done = len(text)
        for first, last, new in sorted(replacements, key=lambda each: -each[0]):
            if last <= done:
                edited = text[:first] + new + text[last:]
                if self._is_better(page, after := self._parse(edited)):
                    text, page, done = edited, after, first
        return text

    def _parse(self, text: str) -> Page:
        return parse_page(text.encode(), self._site.project.config.limits)

    def _wikilinks(
        self, text: str, start: int, end: int, in_frontmatter: bool, in_table: bool
    ) -> Iterator[_Replacement]:
        pattern = re.compile(rf"(!?)\[\[\s*{re.escape(self._written)}\s*(\\?\|[^\[\]\n]*)?\]\]")
        for found in pattern.finditer(text, start, end):
            if self._site.project.is_on_github and not in_frontmatter and not found[2]:
                # GitHub reads [[text|Page]], and other editors the reverse. All read this alike.
                yield from self._markdown_link(found)
            elif self._name:
                # After an embed's pipe comes its size, not its text.
                label = found[2] or ("" if found[1] else ("\\|" if in_table else "|") + self._written)
                yield *found.span(), f"{found[1]}[[{self._name}{self._anchor}{label}]]"

    def _markdown_link(self, found: re.Match[str]) -> Iterator[_Replacement]:
        if self._address:
            anchor = self._anchor.replace(" ", "%20")
            yield *found.span(), f"{found[1]}[{inline(self._written)}]({self._address}{anchor})"

    def _addresses(self, text: str, start: int, end: int) -> Iterator[_Replacement]:
        spans = [found.span() for found in _ADDRESS.finditer(text, start, end)]
        spans += [found.span(1) for found in _DEFINITION.finditer(text)]
        for first, last in spans if self._address else ():
            if unquote(text[first:last].strip("<> ")) == self._written:
                yield first, last, f"{self._address}{self._anchor.replace(' ', '%20')}"

    def _bare_names(self, text: str, start: int, end: int) -> Iterator[_Replacement]:
        pattern = re.compile(rf"""(?<!\[\[)(["']?){re.escape(self._written)}\1(?!\]\])""")
        for found in pattern.finditer(text, start, end) if self._name else ():
            yield *found.span(), quoted(f"[[{self._name}{self._anchor}|{self._written}]]")

    def _is_better(self, before: Page, after: Page) -> bool:
        """Whether the loose name is used less, and the rest of the page reads as it did."""

        def loose(page: Page) -> int:
            bare = sum(value.text.strip() == self._written for value in page.values)
            return bare + sum(link.target == self._written for link in _links(page))

        def rest(page: Page) -> tuple[object, ...]:
            keys = [(value.key, value.subkey) for value in page.values]
            return keys, len(page.links), page.headings, len(page.marks), len(page.problems)

        return loose(after) < loose(before) and rest(after) == rest(before)


def _links(page: Page) -> list[Link]:
    return [*page.links, *(link for value in page.values for link in value.links)]


def _is_in_table(lines: list[str], line: int) -> bool:
    """Whether a table's rule comes right after this line, or before it with no blank line between."""
    if line < len(lines) and _TABLE_RULE.fullmatch(lines[line]):
        return True
    while line > 0 and lines[line - 1].strip(" >\t"):
        if _TABLE_RULE.fullmatch(lines[line - 1]):
            return True
        line -= 1
    return False
