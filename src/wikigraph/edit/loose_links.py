"""Rewriting links that the wiki's own tool does not follow, so that it does and they read as before."""

from collections.abc import Iterable
from urllib.parse import quote

from wikigraph.edit.links import Linker
from wikigraph.edit.prose import Replacement, inline, replaced
from wikigraph.graph.guesses import is_a_guess
from wikigraph.graph.site import Site
from wikigraph.graph.stating.record import Note
from wikigraph.read.page import Link, Page
from wikigraph.read.yaml_repair import quoted


def with_links_named(site: Site, path: str, text: str, notes: Iterable[Note]) -> str:
    """`notes` are the page's loose links. One that may mean another page stays: only the author knows."""
    data, linker, page = text.encode(), Linker(site, path), site.pages[path]
    sure = (note for note in notes if note.found and not note.found.tied and not is_a_guess(site, note))
    edits = (_edit(site, linker, page, data, note) for note in sure)
    return replaced(text, filter(None, edits))


def with_pipes_escaped(text: str, page: Page, lines: Iterable[int]) -> str:
    data, wanted = text.encode(), set(lines)
    split = (link for link in page.links if link.line in wanted and link.in_table and link.label)
    pipes = (data.index(b"|", link.start, link.end) for link in split)
    return replaced(text, ((pipe, pipe, "\\") for pipe in pipes if data[pipe - 1 : pipe] != b"\\"))


def _edit(site: Site, linker: Linker, page: Page, data: bytes, note: Note) -> Replacement | None:
    assert note.found is not None
    link, is_page = note.link, note.found.kind == "page"
    target = note.found.path if is_page else note.found.path.removeprefix(site.files.wiki_prefix)
    anchor = (
        note.found.anchor
        and ("" if note.found.anchor[0] == "^" and "#" not in note.written else "#") + note.found.anchor
    )
    if link is None:
        return _bare_name(linker, page, data, note, anchor)
    # HTML is for a browser, where a page's file may be no address, and a slug may be one.
    is_alias = note.found.loose and not site.flavor.serves_addresses
    if not link.target_start or (link.manner == "html" and not is_alias):
        return None
    if link.form == "markdown":
        address = linker.address(target)
        return (link.target_start, link.target_end, address + quote(anchor, "#^")) if address else None
    is_in_key = any(link in value.links for value in page.values) if note.key else False
    return _wikilink(linker, link, target, anchor, is_in_key)


def _wikilink(linker: Linker, link: Link, target: str, anchor: str, is_in_key: bool) -> Replacement | None:
    flavor = linker.flavor_of_keys if is_in_key else linker.flavor
    name = linker.wiki_name(target, flavor)
    # After an embed's pipe comes its size, not its text.
    if name and (link.label or link.is_embed):
        return link.target_start, link.target_end, name + anchor
    if name and flavor.link_form == "wiki":
        written = flavor.wikilink(name + anchor, link.target, in_table=link.in_table)
        return (link.start, link.end, written) if written else None
    if address := linker.address(target):
        label = inline(link.label or link.target)
        if flavor.serves_addresses and anchor.startswith("#") and "^" not in anchor:
            slug = flavor.anchor(anchor.rpartition("#")[2], "markdown")
            anchor = f"#{slug}" if slug else anchor
        return link.start + link.is_embed, link.end, f"[{label}]({address}{quote(anchor, '#^')})"
    return None


def _bare_name(linker: Linker, page: Page, data: bytes, note: Note, anchor: str) -> Replacement | None:
    """A name that is a key's whole value. One between commas has no place of its own."""
    assert note.found is not None
    values = (each for each in page.values if each.line == note.line and each.text.strip() == note.written)
    value, name = next(values, None), linker.wiki_name(note.found.path, linker.flavor_of_keys)
    if not value or not value.start or not name:
        return None
    quotes = data[value.start - 1] == data[value.end : value.end + 1].ljust(1)[0] in b"\"'"
    link = linker.flavor_of_keys.wikilink(name + anchor, note.written)
    return (value.start - quotes, value.end + quotes, quoted(link)) if link else None
