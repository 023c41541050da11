"""Loose links whose target is only a guess, so that nobody should rewrite them unread."""

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.text import fold_name
from wikigraph.graph.site import Site
from wikigraph.graph.stating.record import Note
from wikigraph.read.discover import name_of

_LIKE_A_PATH = lazy_pattern(r"[a-z][/:][a-z]")


def is_a_guess(site: Site, note: Note) -> bool:
    found = note.found
    if not found:
        return False
    if found.kind == "page" and found.path == note.page:
        return not found.anchor
    if found.kind == "page" and site.flavor.is_muted(found.path) and site.flavor.serves_addresses:
        return True  # The site does not have that page.
    name = note.written.removesuffix(found.anchor)
    form, label = (note.link.form, note.link.label) if note.link else ("", "")
    if form == "wiki" and _LIKE_A_PATH.search(label):
        return True  # It may have been written for a tool that has the two the other way round.
    if form == "wiki" and name.rstrip("# ").endswith("/"):
        return True  # A site may have a page for the folder.
    if not any(map(str.isalnum, name)):  # As the placeholder `/^TK`.
        return not (form == "markdown" and note.written.startswith("."))
    return (
        found.kind == "page"
        and found.loose
        and any(sign(site, found.path, name) for sign in (_has_a_chance_title, _is_an_acronym, _links_to_it))
    )


def _links_to_it(site: Site, path: str, written: str) -> bool:
    """A page that tells meanings apart has their names as aliases, and links to them."""
    return any(each.form == "wiki" and each.target == written for each in site.pages[path].links)


def _is_an_acronym(site: Site, path: str, written: str) -> bool:
    """Whether it is written as a word, and the page has only an acronym of those letters: `Dip` and `DIP`."""
    names = {each for kind in site.own_names(path, site.pages[path]) for each in kind}
    word = written.rstrip("# ")
    return word.isalpha() and word.istitle() and word not in names and word.upper() in names


def _has_a_chance_title(site: Site, path: str, written: str) -> bool:
    """Whether that is its title, but only the first of several sections, or the last part of its name."""
    page = site.pages[path]
    title, line = site.identifier.title(path, page)
    if fold_name(title) != fold_name(written.rstrip("# ")):
        return False
    tops = [each.line for each in page.headings if each.level == 1]
    is_section = line in tops and (len(tops) > 1 or any(each.line == line for each in page.links))
    return (is_section and site.flavor.shows_name) or bool(site.flavor.levels_above(name_of(path)))
