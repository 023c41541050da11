"""Each place where a page names a page or a file, and how to put another name there."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import normpath
from typing import Literal

import msgspec

from wikigraph.base.text import fold_key
from wikigraph.edit.prose import Replacement
from wikigraph.graph.resolve import Resolution
from wikigraph.graph.site import Followed, Site
from wikigraph.graph.stating.frontmatter import NO_EDGE, field_of
from wikigraph.read.blocks import find_blocks
from wikigraph.read.links import is_url
from wikigraph.read.page import Link, Page, Value
from wikigraph.read.yaml_repair import quoted

_NEEDS_QUOTES = re.compile(r"""\A[^\w./]|[,\[\]{}]|:(?: |\Z)| #|\A(?i:null|none|true|false|[\d.-]+)\Z""")


class Reference(msgspec.Struct, frozen=True, gc=False):
    """What is no link of the page itself is given as the link that it amounts to."""

    link: Link
    # key: a link in a key's value. name and source: a value without link syntax.
    # implied: a tag or an address that only the wiki's tool takes for a link. path: in an index's backticks.
    kind: Literal["body", "key", "name", "source", "implied", "path"] = "body"
    value: Value | None = None


def references_in(site: Site, path: str, page: Page) -> Iterator[Reference]:
    vocabulary = site.project.vocabulary
    for value in page.values:
        if value.links:
            yield from (Reference(link, "key", value) for link in value.links)
            continue
        key = vocabulary.keys.get(fold_key(value.key))
        if not key or not key.is_edge or value.subkey.lower() not in ("", "path", "url"):
            key = vocabulary.also.get(field_of(value))
        text = value.text.strip()
        if key and key.is_edge and text.lower() not in NO_EDGE and not is_url(text):
            yield from _names(site, path, value, "source" if key.reads == "source" else "name")
    yield from map(Reference, page.links)


def _names(site: Site, path: str, value: Value, kind: Literal["name", "source"]) -> list[Reference]:
    """The whole value, or the names between its commas if only those lead somewhere."""

    def at(found: re.Match[str]) -> Reference:
        start, end = (value.start and value.start + len(value.text[:each].encode()) for each in found.span())
        return Reference(Link(found[0], value.line, "wiki", "", "", start, end, start, end), kind, value)

    def resolve(names: list[Reference]) -> bool:
        return all(follow(site, each, path).found.kind != "missing" for each in names)

    whole = list(map(at, re.finditer(r"(?s)\S(?:.*\S)?", value.text)))
    if "," not in value.text or resolve(whole):
        return whole
    parts = list(map(at, re.finditer(r"[^\s,](?:[^,]*[^\s,])?", value.text)))
    return parts if resolve(parts) else whole


def follow(site: Site, reference: Reference, path: str) -> Followed:
    link, kind = reference.link, reference.kind
    if kind in ("name", "source"):
        found = site.resolver.bare(link.target, path, files_first=kind == "source")
        return Followed(found, link.target, not found.loose)
    return site.follow(link, path, site.flavor_of_keys if kind == "key" else site.flavor)


def rooted(site: Site, path: str) -> str:
    """A page's path from the project root."""
    path = site.files.wiki_prefix + path
    return normpath(path) if "../" in path else path


def place_of(site: Site, found: Resolution) -> str:
    """From the project root. Empty for what is neither a page nor a file."""
    return rooted(site, found.path) if found.kind == "page" else found.path if found.kind == "file" else ""


class Spelled:
    """A page's text, in which the targets of references can be read and replaced."""

    def __init__(self, text: str) -> None:
        self._text, self.data = text, text.encode()
        self._taken: set[int] = set()

    @cached_property
    def _head(self) -> int:
        blocks = find_blocks(self._text)
        return len(self._text[: blocks[-1].end].encode()) if blocks else 0

    def target(self, reference: Reference) -> tuple[int, int, str] | None:
        """Its span, and its text without the escapes of a quoted value."""
        link = reference.link
        if link.target_end:
            return link.target_start, link.target_end, self.data[link.target_start : link.target_end].decode()
        # A value with escapes, or of several lines, has no spans.
        line_start = sum(len(line) + 1 for line in self.data.split(b"\n", link.line)[: link.line - 1])
        for text in (link.target, link.target.replace(" ", "%20")):
            as_yaml = text.replace('"', '\\"').encode("ascii", "backslashreplace").decode()
            forms = {text, text.replace("'", "''"), json.dumps(text)[1:-1], quoted(text)[1:-1], as_yaml}
            lead = r"(?<=[\[(<])" if reference.kind == "key" else r"""(?<=["' ,])"""
            pattern = f"(?i){lead}(?:{'|'.join(map(re.escape, sorted(forms)))})(?=[\\])>|\"',\\n])"
            for found in re.compile(pattern.encode()).finditer(self.data, line_start, self._head):
                if found.start() not in self._taken:
                    self._taken.add(found.start())
                    return *found.span(), text
        return None

    def replacement(self, reference: Reference, start: int, end: int, new: str) -> Replacement:
        """With the escapes or the quotes that the text needs where it stands."""
        value = reference.value
        if self.data[start - 1 : start] == b"<" and b"%" not in self.data[start:end]:
            new = new.replace("%20", " ").replace("%28", "(").replace("%29", ")")
        if value is None or start >= self._head:
            return start, end, new
        line = self.data[self.data.rfind(b"\n", 0, start) + 1 : value.start or start]
        quote = line[-1:] if value.start else b"".join(re.findall(rb"""[:,\[-] *(["'])""", line)[-1:])
        if quote == b'"':
            return start, end, quoted(new)[1:-1]
        if quote == b"'":
            return start, end, new.replace("'", "''")
        is_bare = reference.kind != "key" or (not new.startswith("[") and start == value.start)
        if is_bare and value.style == "plain" and value.start and _NEEDS_QUOTES.search(new):
            whole = self.data[value.start : start].decode() + new + self.data[end : value.end].decode()
            return value.start, value.end, quoted(whole)
        return start, end, new
