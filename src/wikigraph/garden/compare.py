"""Whether the graph after a command is the graph before it, with the names changed."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from wikigraph.base.errors import error_in
from wikigraph.base.rdf import DCTERMS, RDF, RDFS, WG, Pair, Term, local_name, text_of
from wikigraph.base.text import counted, markdown_text, shorten
from wikigraph.edit.references import rooted
from wikigraph.garden.log_history import entries_that_lose_pages
from wikigraph.garden.relink import places
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display
from wikigraph.graph.iris import file_iri, missing_iri
from wikigraph.graph.site import Site
from wikigraph.policy.vocabulary import ROLES
from wikigraph.read.table_blocks import table_blocks


class Difference(NamedTuple):
    """A stated fact that only one graph has. The inferred ones follow from those."""

    is_lost: bool
    path: str  # As it is in the graph that has the fact.
    line: int
    predicate: Term
    value: Term
    is_edge: bool  # To a page or a file.

    @property
    def follows_name(self) -> bool:
        """Whether the name of a page's file may give it."""
        return self.predicate in (WG.path, DCTERMS.title, RDFS.label, RDF.type)


def differences(
    before: Compilation, after: Compilation, renamed: Mapping[Term, Term]
) -> Iterator[Difference]:
    """Of pages only, and without dead links, whose targets have no name to keep."""
    old, new = before.facts.stated, after.facts.stated
    missing, file = (iri(before.project.base, "")[:-1] for iri in (missing_iri, file_iri))
    name = renamed.get
    for predicate in sorted(old.keys() | new.keys()):
        was, now = old.get(predicate, {}), new.get(predicate, {})
        lost, gained = [pair for pair in was if pair not in now], set[Pair]()
        if len(was) - len(lost) < len(now):
            gained = {pair for pair in now if pair not in was}
        named = {pair for pair in was if pair[1] in renamed or pair[0] in renamed}
        expected = {(s, o): (name(s, s), name(o, o)) for s, o in named.union(lost)}
        wanted = set(expected.values())
        gained |= {pair for pair in named if pair in now}
        for is_lost, site, lines, pairs in (
            (True, before.site, was, [pair for pair, later in expected.items() if later not in now]),
            (False, after.site, now, list(gained - wanted)),
        ):
            for subject, value in sorted(pairs):
                if subject in site.paths and not value.startswith(missing):
                    line, is_edge = lines[subject, value], value in site.paths or value.startswith(file)
                    yield Difference(is_lost, site.paths[subject], line, predicate, value, is_edge)


def refuse_unless_meant(
    before: Compilation,
    after: Compilation,
    renamed: Mapping[Term, Term],
    is_meant: Callable[[Difference], bool],
) -> list[str]:
    """Returns notes on what changes because the wiki's tool or wikigraph reads it from a name."""
    notes, rehung = [], set()
    for each in differences(before, after, renamed):
        site = before.site if each.is_lost else after.site
        if each.predicate == WG.up and each.line == 1 and _hangs_by_name(site, each.path):
            rehung.add(each.path)
        elif not is_meant(each):
            value = site.paths.get(each.value) or shorten(text_of(each.value))
            raise error_in(
                rooted(site, each.path),
                each.line,
                f"this would {'lose' if each.is_lost else 'gain'} `{local_name(each.predicate)}: {value}`, "
                "so nothing was changed. Write it as a link from the page, or choose another name.",
            )
        elif each.predicate == RDF.type and not each.is_lost and each.value in ROLES:
            notes.append(f"By its name, {each.path} now has the role {local_name(each.value)}.")
    if children := sorted(rehung & before.site.listing.pages.keys() & after.site.listing.pages.keys()):
        notes.append(
            f"In {after.site.flavor.tool} a name gives a page its parent, "
            f"so {counted(len(children), 'other page')} will hang elsewhere, such as {children[0]}."
        )
    return notes


def notes_on_views(before: Compilation, after: Compilation, paths: Mapping[str, str]) -> Iterator[str]:
    """What the metrics and the rendered tables will miss. `paths` has each moved page's new path."""
    if lost := entries_that_lose_pages(before, after, paths):
        yield (
            "The metrics will no longer find every page that these log entries name: "
            f"{places(lost)}. Write the names there as links."
        )
    if tables := list(_tables_that_show(before, paths)):
        yield (
            f"These tables may be out of date after this: {places(tables)}. Run `wikigraph render --write`."
        )


def _tables_that_show(before: Compilation, paths: Mapping[str, str]) -> Iterator[tuple[str, int]]:
    """Those with a row for one of the pages, which a table calls as `Display` does."""
    site, name = before.site, Display(before).name
    names = [name(site.iris[each]) for each in {*paths, *paths.values()} if each in site.iris]
    shown = [f"[{form}]".encode() for each in names for form in {each, markdown_text(each)}]
    for path in (path for path, page in site.pages.items() if any(m.kind == "table" for m in page.marks)):
        data = site.text(path).encode()
        for table in table_blocks(data):
            if any(each in data[table.start : table.end] for each in shown):
                yield paths.get(path, path), table.line


def _hangs_by_name(site: Site, path: str) -> bool:
    return any(links[0].key for links in site.flavor.implied_links(path, site.pages[path]))
