"""Loose links whose target is only a guess, so that nobody should rewrite them unread."""

from wikigraph.base.text import fold_name
from wikigraph.graph.site import Site
from wikigraph.graph.stating.record import Note
from wikigraph.read.discover import name_of


def is_a_guess(site: Site, note: Note) -> bool:
    found = note.found
    if not found or found.kind != "page":
        return False
    if found.path == note.page:
        return not found.anchor
    name = note.written.removesuffix(found.anchor)
    if not any(map(str.isalnum, name)):  # As the placeholder `/^TK`.
        return not note.written.startswith(".")
    return found.loose and _has_a_chance_title(site, found.path, name)


def _has_a_chance_title(site: Site, path: str, written: str) -> bool:
    """Whether that is its title, but only the first of several sections, or the last part of its name."""
    page = site.pages[path]
    title, line = site.identifier.title(path, page)
    if fold_name(title) != fold_name(written.rstrip("# ")):
        return False
    tops = [each.line for each in page.headings if each.level == 1]
    is_section = line in tops and (len(tops) > 1 or any(each.line == line for each in page.links))
    return (is_section and site.flavor.shows_name) or bool(site.flavor.levels_above(name_of(path)))
