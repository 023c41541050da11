"""Helper facts about links: how each was written, and how it resolved."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from heapq import nsmallest
from posixpath import relpath
from urllib.parse import quote, unquote

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import FIELD, RDF, WG, XSD, Term, is_iri, literal, text_of
from wikigraph.base.text import fold_name
from wikigraph.check.helper_facts.dead_cases import DeadCases
from wikigraph.check.helper_facts.hints import Hints
from wikigraph.check.helper_facts.source import MOST_NAMED, Changed, Source, Triples, X
from wikigraph.check.suggest import question
from wikigraph.graph.dataview import Dataview
from wikigraph.graph.guesses import is_a_guess
from wikigraph.graph.site import Site
from wikigraph.graph.stating.record import Note, Oddity
from wikigraph.read.anchors import Anchors
from wikigraph.read.discover import folder_of
from wikigraph.read.page import Link

_WEB_ADDRESS = lazy_pattern(r"(?:https?://(?:www\.)?|(?=doi:))([^#]*?)/?(?:#.*)?", re.IGNORECASE)
# What a browser, a site or a plugin gives a meaning, as Dendron's `#>title` and Excalidraw's `#^group=a`.
_FOREIGN_ANCHOR = lazy_pattern(r"top|readme|L\d+(?:-L\d+)?|(?::~:|[/!>]|fn(?:ref)?[:-]|__|\^[a-z]++=).*")
_BARE = {"form": "", "label": ""}  # A name under a key.
_HAS_PARTS = lazy_pattern(r"[/\\:]|\A[A-Za-z]{2,3}[ _-]?\d")  # A folder, a label or the number of a record.


def dead_links(source: Source) -> Triples:
    cases, hints = DeadCases(source.site), Hints(source)
    entries = cache(lambda path: _entries(source, path))
    for note in source.notes("dead"):
        if note.found and note.absence != "optional" and not source.identities[note.page].is_history:
            if source.may_stay_dead(note):
                continue
            absence, near = _case_and_hint(source.site, cases, hints, note)
            is_lenient = literal(str(source.is_lenient(note.property)).lower(), XSD.boolean)
            terms = (X.target, note.target), (X.property, note.property), (X.isLenient, is_lenient)
            texts = {"key": note.key, "written": note.written, "suggestion": near, "absence": absence}
            texts |= {"form": note.link.form, "label": note.link.label} if note.link else _BARE
            is_entry = note.property == WG.mentions and (not note.link or note.link in entries(note.page))
            stands = "entry" if is_entry else "text"
            yield from source.place(X.DeadLink, note.page, note.line, *terms, **texts, standsAs=stands)


def _case_and_hint(site: Site, cases: DeadCases, hints: Hints, note: Note) -> tuple[str, str]:
    if (label := _label_before(site, note)) and (named := _other_page_named(site, label, note)):
        return "swapped", question(named)
    near = hints.of(note) if note.property != WG.crossWikiLink else ""
    case = cases.of(note, near)
    return case, "" if case in ("ignored", "submodule", "local", "schemeless", "nested") else question(near)


def _label_before(site: Site, note: Note) -> str:
    """What stands before a wikilink's pipe, where that is the label."""
    is_labelled = note.link and note.link.form == "wiki" and site.flavor.syntax.label == "first"
    return note.link.label if note.link and is_labelled else ""


def _other_page_named(site: Site, label: str, note: Note) -> str:
    """The name of the page whose file the label names, as in a link that was written for Obsidian."""
    if fold_name(note.written).startswith(fold_name(label) + "-("):  # As in `[[Owl|Owl (constellation)]]`.
        return ""
    found, _, by_tool = site.follow(Link(label, note.line, "wiki"), note.page)
    if found.kind != "page" or found.path == note.page or found.loose:
        return ""
    return label if by_tool else site.link_name(found.path)


def _entries(source: Source, path: str) -> set[Link]:
    """What a page lists, if it is an index: the first link of each line. The others are in its summary."""
    if source.identities[path].role != WG.Index or source.compilation.is_about_indexes(path):
        return set()
    links = (each for each in reversed(source.pages[path].links) if each.form != "url" and not each.is_embed)
    return set({each.line: each for each in links}.values())


def with_other_hints(source: Source, changed: Changed) -> Iterable[str]:
    """A name that comes or goes may be the one that a dead link was nearest to, or a folder in its path."""
    loose = _linking_to_edited(source, changed, "loose")  # Its target's headings have a say.
    if not (changed.has_other_pages or changed.has_other_names):
        return loose
    notes = [
        (each.page, each.found.path if each.found else each.written, each.written)
        for each in source.every_note("dead", "unlinked")
    ]
    near = set() if changed.has_other_files else source.suggester.near_changes({each[1] for each in notes})
    hinted = {
        page
        for page, name, written in notes
        if changed.has_other_files or name in near or _HAS_PARTS.search(written)
    }
    labelled = {each.page for each in source.every_note("dead") if _label_before(source.site, each)}
    return loose | hinted | labelled


def _linking_to_edited(source: Source, changed: Changed, oddity: Oddity) -> set[str]:
    notes = source.every_note(oddity) if changed.edited else ()
    return {each.page for each in notes if each.found and each.found.path in changed.edited}


def doubtful_links(source: Source) -> Triples:
    hints = Hints(source)
    for note in source.notes("unlinked"):
        if not source.may_stay_missing(note.written):
            near = question(hints.of(note))
            yield from source.place(
                X.UnlinkedValue, note.page, note.line, key=note.key, written=note.written, suggestion=near
            )
    for note in source.notes("lost-source"):
        if not source.may_stay_missing(note.written):
            yield from source.place(X.LostSource, note.page, note.line, key=note.key, written=note.written)
    for note in source.notes("loose"):
        texts = {
            "written": note.written,
            "instead": _instead(source.site, note),
            "tool": source.site.flavor.tool,
            "case": _looseness(source.site, note),
        }
        yield from source.place(X.LooseLink, note.page, note.line, (X.target, note.target), **texts)
    for note in source.notes("ambiguous"):
        tied = note.found.tied if note.found else ()
        clash = " or ".join(tied[:MOST_NAMED]) + (" or others" if len(tied) > MOST_NAMED else "")
        is_alias = note.found is not None and (note.found.loose or source.site.flavor.names_pages)
        texts = {"written": note.written, "clash": clash, "case": "name" if is_alias else "path"}
        yield from source.place(X.AmbiguousLink, note.page, note.line, **texts)


def _looseness(site: Site, note: Note) -> str:
    if note.link and note.link.manner == "html" and site.flavor.serves_addresses:
        return "html"
    return "guess" if is_a_guess(site, note) else "alias" if note.found and note.found.loose else "spelling"


def _instead(site: Site, note: Note) -> str:
    assert note.found is not None
    link, is_page = note.link, note.found.kind == "page"
    path = note.found.path if is_page else note.found.path.removeprefix(site.files.wiki_prefix)
    flavor = site.flavor_of_keys if note.key else site.flavor
    name = site.link_name(path) if is_page else path.rpartition("/")[2]
    label = "" if link and link.is_embed else (link and link.label) or note.written
    is_wikilink = (link is None or link.form == "wiki") and flavor.link_form == "wiki"
    written = flavor.wikilink(name, label) if is_wikilink else None
    return written or f"[…]({quote(relpath('/' + path, '/' + folder_of(note.page)))})"


def anchors(source: Source) -> Triples:
    known: dict[str, Anchors] = {}
    for note in source.notes("anchored"):
        assert note.found is not None
        path, anchor = note.found.path, note.found.anchor
        page = source.compilation.pages.get(path)
        if not anchor or page is None or page.is_unreadable or _FOREIGN_ANCHOR.fullmatch(anchor):
            continue
        if path not in known:
            known[path] = Anchors(page)
        if not known[path].line_of(anchor) and not any(each.kind == "included" for each in page.marks):
            yield from source.place(
                X.DeadAnchor, note.page, note.line, (X.target, note.target), written=anchor
            )


def with_anchors_into(source: Source, changed: Changed) -> Iterable[str]:
    return _linking_to_edited(source, changed, "anchored")


def reached(source: Source) -> Triples:
    site, shown = source.site, source.now["shown"]
    is_all_listed = site.flavor.lists_every_page and not source.compilation.catalogs
    if source.compilation.catalogs or site.flavor.has_navigation:
        yield X.config, RDF.type, X.Navigation
    dataview = _dataview(frozenset(source.now["queries"].items()), site.files.wiki_prefix)
    for path, page in source.pages.items():
        if is_all_listed or path in shown or site.navigation.lists(path, page) or dataview.lists(path, page):
            yield site.iris[path], RDF.type, X.Reached


@lru_cache(maxsize=1)
def _dataview(queries: frozenset[tuple[str, str]], wiki_prefix: str) -> Dataview:
    """Most edits change no query."""
    return Dataview(dict(queries), wiki_prefix)


def shown_otherwise(source: Source, _: Changed) -> Iterable[str] | None:
    site, queries = source.site, dict[str, str]()
    linked = site.navigation.linked(site.resolver)
    for path, page in source.compilation.pages.items():
        for mark in page.marks:
            if mark.kind == "query":
                queries[mark.text] = path if queries.get(mark.text, path) == path else ""
            elif (
                mark.kind == "shown"
                and (found := site.resolver.link(mark.text, folder_of(path))).kind == "page"
            ):
                linked |= {found.path, *found.tied} - {path}
    shown = source.differing("shown", dict.fromkeys(linked, True))
    return None if source.differing("queries", queries) else shown


def backlinks(source: Source) -> Triples:
    """Which kinds of page link to each page. Logs and lint reports are told apart."""
    site, identities, tied = source.site, source.compilation.statements.identities, source.now["tied"]
    linkers, catalogs = (
        source.compilation.index.side(WG.linksTo, 1),
        {site.iris[each] for each in source.compilation.catalogs},
    )
    role_of = cache(lambda page: "" if (each := identities[site.paths[page]]).is_history else each.role)
    for path in source.pages:
        target = site.iris[path]
        linking = {*linkers.get(target, ()), *tied.get(path, ())}
        linking.discard(target)
        for role in sorted(set(map(role_of, linking))):
            yield (target, X.linkedFromRole, role) if role else (target, RDF.type, X.Logged)
        yield from ((target, X.listedIn, page) for page in sorted(catalogs & linking))
    if catalogs:
        yield X.config, RDF.type, X.Catalog


def with_other_backlinks(source: Source, changed: Changed) -> Iterable[str]:
    """A tied link counts for every page that it may mean. Two links of each kind are enough for a tie."""
    site, identities, catalogs = (
        source.site,
        source.compilation.statements.identities,
        source.compilation.catalogs,
    )
    kinds: dict[object, tuple[set[str], tuple[str, ...]]] = {}
    for note in source.every_note("ambiguous"):
        tied, linker = note.found.tied if note.found else (), identities[note.page]
        kind = linker.role, linker.is_history, note.page in catalogs, tied[:MOST_NAMED], len(tied)
        kinds.setdefault(kind, (set(), tied))[0].add(note.page)
    linkers: dict[str, set[Term]] = {}
    for pages, tied in kinds.values():
        some = [site.iris[each] for each in nsmallest(2, pages)]
        for path in tied:
            linkers.setdefault(path, set()).update(some)
    index = source.compilation.index
    targets = {
        each
        for path in changed.recast & site.iris.keys()
        for each in index.objects(site.iris[path], WG.linksTo)
    }
    is_tie_recast = any(not pages.isdisjoint(changed.recast) for pages, _ in kinds.values())
    return (
        source.differing("tied", linkers)
        | (linkers.keys() if is_tie_recast else set())
        | {site.paths[each] for each in targets & site.paths.keys()}
    )


def web_links(source: Source) -> Triples:
    """Links to the web and `url` keys, each with an address that the usual variants of a URL share."""
    base = source.project.base
    for predicate in (WG.linksTo, FIELD.url):
        for page, target in source.stated(predicate):
            if target in source.site.paths or target.startswith(base + ".", 1):
                continue
            if address := _WEB_ADDRESS.fullmatch(text_of(target).strip()):
                terms = (X.target, target), (X.isLink, literal(str(is_iri(target)).lower(), XSD.boolean))
                yield from source.place(
                    X.WebLink, source.site.paths[page], 1, *terms, address=unquote(address[1])
                )
