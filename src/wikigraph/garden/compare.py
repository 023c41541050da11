"""Whether the graph after a command is the graph before it, with the names changed."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from wikigraph.base.errors import error_in
from wikigraph.base.rdf import DCTERMS, RDF, RDFS, WG, Term, local_name, text_of
from wikigraph.base.text import counted, shorten
from wikigraph.edit.references import rooted
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.iris import file_iri, missing_iri
from wikigraph.graph.site import Site
from wikigraph.policy.vocabulary import ROLES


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


def differences(before: Compilation, after: Site, renamed: Mapping[Term, Term]) -> Iterator[Difference]:
    """Of pages only, and without dead links, whose targets have no name to keep."""
    old, new = before.facts.stated, Compilation(after, reasoner="none").facts.stated
    missing, file = (iri(before.project.base, "")[:-1] for iri in (missing_iri, file_iri))
    name = renamed.get
    for predicate in sorted(old.keys() | new.keys()):
        was, now = old.get(predicate, {}), new.get(predicate, {})
        lost, gained = was.keys() - now.keys(), now.keys() - was.keys()
        named = {(s, o) for s, o in was if s in renamed or o in renamed}
        expected = {(s, o): (name(s, s), name(o, o)) for s, o in lost | named}
        wanted = set(expected.values())
        gained |= {pair for pair in named if pair in now}
        for is_lost, site, lines, pairs in (
            (True, before.site, was, [pair for pair, later in expected.items() if later not in now]),
            (False, after, now, list(gained - wanted)),
        ):
            for subject, value in sorted(pairs):
                if subject in site.paths and not value.startswith(missing):
                    line, is_edge = lines[subject, value], value in site.paths or value.startswith(file)
                    yield Difference(is_lost, site.paths[subject], line, predicate, value, is_edge)


def refuse_unless_meant(
    before: Compilation, after: Site, renamed: Mapping[Term, Term], is_meant: Callable[[Difference], bool]
) -> list[str]:
    """Returns notes on what changes because the wiki's tool or wikigraph reads it from a name."""
    notes, rehung = [], set()
    for each in differences(before, after, renamed):
        site = before.site if each.is_lost else after
        if each.predicate == WG.up and each.line == 1 and _hangs_by_name(site, each.path):
            rehung.add(each.path)
        elif not is_meant(each):
            value = site.paths.get(each.value) or shorten(text_of(each.value))
            raise error_in(
                rooted(site, each.path),
                each.line,
                f"this would {'lose' if each.is_lost else 'gain'} `{local_name(each.predicate)}: {value}`, "
                "so nothing was changed. Write it as a link, or choose another name.",
            )
        elif each.predicate == RDF.type and not each.is_lost and each.value in ROLES:
            notes.append(f"By its name, {each.path} now has the role {local_name(each.value)}.")
    if children := sorted(rehung & before.site.listing.pages.keys() & after.listing.pages.keys()):
        notes.append(
            f"In {after.flavor.tool} a name gives a page its parent, "
            f"so {counted(len(children), 'other page')} will hang elsewhere, such as {children[0]}."
        )
    return notes


def _hangs_by_name(site: Site, path: str) -> bool:
    return any(links[0].key for links in site.flavor.implied_links(path, site.pages[path]))
