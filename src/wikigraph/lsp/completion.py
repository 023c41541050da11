"""What may be typed next: a page, a heading, a key or a type."""

import re
from collections.abc import Iterator
from contextlib import suppress
from heapq import nsmallest
from typing import Literal, NamedTuple
from urllib.parse import unquote

from lsprotocol import types

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import FIELD, RDF, SKOS, TYPE, text_of
from wikigraph.base.text import fold_key, fold_name
from wikigraph.edit.links import Linker
from wikigraph.graph.compilation import Compilation
from wikigraph.lsp.session import Document, Session
from wikigraph.read.blocks import find_blocks
from wikigraph.read.page import Link
from wikigraph.read.yaml_repair import quoted

Kind = types.CompletionItemKind
MOST_PAGES = 50
_WIKILINK = re.compile(r"\[\[([^\[\]]*+)\Z")
_ADDRESS = re.compile(r"\]\(([^()\s:]*+)\Z")
_REST_OF_WIKILINK = re.compile(r"([^\[\]|#\\]*+)[^\[\]]*+\]\]")
_REST_OF_ADDRESS = re.compile(r"([^()\s#]*+)[^()]*+\)")
_KEY = re.compile(r"([^\s:#-][^:]*+):(?:\s|\Z)")
_VALUE = re.compile(r"""(?:[^\s:#-][^:]*+:|\s*+-)\s++(?:\[(?:.*,)?\s*+)?+(["']?)([^,\[\]"']*+)\Z""")


class _Choice(NamedTuple):
    label: str
    text: str
    kind: types.CompletionItemKind
    detail: str = ""


class _Choices(NamedTuple):
    """What may stand in place of so many characters before the cursor and after it."""

    each: Iterator[_Choice]
    before: int
    after: int = 0


def pages_named(compilation: Compilation, typed: str) -> list[str]:
    """The first few whose name, title, alias or path holds this text. Those that start with it come first."""
    site, wanted = compilation.site, fold_name(typed.strip())
    aliases, ranked = compilation.index.side(SKOS.altLabel, 0), []
    for path, identity in compilation.statements.identities.items():
        others = map(text_of, aliases.get(site.iris[path], ()))
        names = (site.link_name(path), identity.title, *others, path)
        if (at := (text := fold_name("\n" + "\n".join(names))).find(wanted)) >= 0:
            ranked.append((at > 1, "\n" + wanted not in text, len(names[0]), path))
    return [each[-1] for each in nsmallest(MOST_PAGES, ranked)]


def completions(session: Session, document: Document, position: types.Position) -> types.CompletionList:
    text = document.text
    row, column = text.cursor(position)
    completer = _Completer(session.compilation, document, row, column)
    choices, before, after = completer.in_link() or completer.in_frontmatter() or _Choices(iter(()), 0)
    typed = text.lines[row][column - before : column]
    replaced = text.range(text.offset(row, column - before), text.offset(row, column + after))
    items = [
        types.CompletionItem(
            each.label,
            kind=each.kind,
            detail=each.detail or None,
            text_edit=types.TextEdit(replaced, each.text),
            sort_text=f"{rank:04}",
            # An editor would drop a page that matches only by its title or an alias.
            filter_text=each.label if each.label.startswith(typed) else f"{typed} {each.label}",
        )
        for rank, each in enumerate(choices)
    ]
    return types.CompletionList(is_incomplete=True, items=items)


class _Completer:
    def __init__(self, compilation: Compilation, document: Document, row: int, column: int) -> None:
        self._compilation, self._site, self._document = compilation, compilation.site, document
        self._vocabulary = compilation.project.vocabulary
        self._linker = Linker(self._site, document.path, typed_line=row + 1)
        lines = document.text.lines
        self._above, self._below = lines[:row], lines[row + 1 :]
        self._before, self._after = lines[row][:column], lines[row][column:]
        # While a key is half typed, its block may not be frontmatter yet.
        start, blocks = sum(len(each) + 1 for each in self._above), find_blocks(self._with_line("key: value"))
        self._language = next((each.language for each in blocks if each.start < start < each.end), None)
        if lines[row].startswith(("---", "+++", "...")):
            self._language = None
        self._flavor = self._site.flavor_of_keys if self._language else self._site.flavor

    def _with_line(self, line: str) -> str:
        return "\n".join([*self._above, line, *self._below])

    def in_link(self) -> _Choices | None:
        form: Literal["wiki", "markdown"]
        if opened := _WIKILINK.search(self._before):
            form, closer, rest = "wiki", "]]", _REST_OF_WIKILINK.match(self._after)
        elif opened := _ADDRESS.search(self._before):
            form, closer, rest = "markdown", ")", _REST_OF_ADDRESS.match(self._after)
        else:
            return None
        typed = opened[1]
        if form == "wiki" and "|" in typed:
            if self._language or self._flavor.syntax.label != "first":
                return None
            typed = typed.rpartition("|")[2]
        if not self._language and not self._is_link(self._before.removesuffix(typed) + "x", closer, rest):
            return None
        name, has_anchor, anchor = (unquote(typed) if form == "markdown" else typed).partition("#")
        found = self._headings(name, anchor, form) if has_anchor else self._pages(name, form)
        choices = (each._replace(text=each.text + closer * (not rest)) for each in found)
        return _Choices(
            choices, len(typed.partition("#")[2] if has_anchor else typed), len(rest[1]) if rest else 0
        )

    def _is_link(self, start: str, closer: str, rest: re.Match[str] | None) -> bool:
        """In code or in a comment, it is none."""
        line = start + (self._after if rest else closer + self._after)
        at = self._document.text.starts[len(self._above)] + len(start.encode())
        return any(each.start < at < each.end for each in self._site.parse(self._with_line(line)).links)

    def _pages(self, typed: str, form: str) -> Iterator[_Choice]:
        for path in pages_named(self._compilation, typed.lstrip("./")):
            name = (
                self._linker.wiki_name(path, self._flavor) if form == "wiki" else self._linker.address(path)
            )
            if name:
                yield _Choice(name, name, Kind.File, self._compilation.statements.identities[path].title)

    def _headings(self, name: str, typed: str, form: Literal["wiki", "markdown"]) -> Iterator[_Choice]:
        path = self._document.path
        if name:
            found = self._site.follow(Link(name, 1, form), path, self._flavor).found
            if found.kind != "page":
                return
            path = found.path
        page = self._site.pages[path]
        anchors = {
            self._flavor.anchor(each.text, form): "#" * each.level + " " + each.text for each in page.headings
        }
        anchors |= {each.text: "" for each in page.marks if each.kind == "anchor"}
        for anchor, detail in anchors.items():
            if anchor and fold_name(typed) in fold_name(anchor):
                yield _Choice(anchor, anchor, Kind.Reference, detail)

    def in_frontmatter(self) -> _Choices | None:
        if self._language != "yaml":
            return None
        if re.fullmatch(r"(?:\w[\w-]*)?", self._before):
            rest = re.match(r"([\w-]*)(\s*:)?", self._after)
            assert rest is not None
            return _Choices(self._keys("" if rest[2] else ": "), len(self._before), len(rest[1]))
        value = _VALUE.match(self._before)
        key = next(filter(None, map(_KEY.match, [self._before, *reversed(self._above)])), None)
        if not value or not key:
            return None
        name, typed = fold_key(key[1]), value[2]
        if name in self._vocabulary.type_keys:
            return _Choices(self._types(typed), len(typed))
        if name in self._vocabulary.keys and self._vocabulary.keys[name].is_edge:
            return _Choices(self._links(typed, quote=value[1]), len(typed))
        return None

    def _keys(self, ending: str) -> Iterator[_Choice]:
        """Those of the vocabulary and those that other pages use, if the page has them nowhere else."""
        vocabulary, line = self._vocabulary, len(self._above) + 1
        taken = {fold_key(each.key) for each in self._document.page.values if each.line != line}
        facts, own = self._compilation.facts, self._site.iris[self._document.path]
        fields = (each for each in facts.predicates() if each in FIELD)
        used = sorted(each for each in fields if any(page != own for page, _ in facts.pairs(each)))
        names = dict.fromkeys(vocabulary.type_keys.values(), "The page's type.")
        for term in (*(key.term for key in vocabulary.keys.values()), *used):
            names.setdefault(vocabulary.spelling(term), vocabulary.definition(term))
        for name, definition in names.items():
            if fold_key(name) not in taken and "." not in name and fold_key(self._before) in fold_key(name):
                yield _Choice(name, name + ending, Kind.Property, definition)

    def _types(self, typed: str) -> Iterator[_Choice]:
        """Those of the vocabulary, and those of other pages as they spell them."""
        vocabulary, compilation = self._vocabulary, self._compilation
        names = {vocabulary.spelling(each): vocabulary.definition(each) for each in vocabulary.types.values()}
        for kind, members in sorted(compilation.index.side(RDF.type, 1).items()):
            others = {self._site.paths.get(each, "") for each in members} if kind in TYPE else set()
            if path := min(others - {"", self._document.path}, default=None):
                written = compilation.statements.identities[path].types
                names |= {value.text: "" for each, value in written if each == kind and not value.links}
        for name, definition in names.items():
            if fold_key(typed) in fold_key(name):
                yield _Choice(name, name, Kind.Class, definition)

    def _links(self, typed: str, quote: str) -> Iterator[_Choice]:
        for path in pages_named(self._compilation, typed):
            with suppress(WikigraphError):  # No link can name that page.
                link = self._linker.in_frontmatter(path)
                inner = link.replace("'", "''") if quote == "'" else quoted(link)[1:-1]
                text = inner + quote * (quote not in self._after) if quote else quoted(link)
                title = self._compilation.statements.identities[path].title
                yield _Choice(self._site.link_name(path), text, Kind.File, title)
