"""What a comparison needs of one revision, kept while its compilation moves on to the other."""

from urllib.parse import unquote

import msgspec

from wikigraph.base.rdf import RDFS, WG, Term, Triple, is_iri, text_of
from wikigraph.export.dataset import Dataset
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display, Kind
from wikigraph.graph.facts import Facts
from wikigraph.graph.identity import Identity
from wikigraph.read.tree import Tree


class Snapshot(msgspec.Struct, frozen=True):
    """With no arguments but the tree, that of a revision which has no wiki yet."""

    tree: Tree
    base: str = ""
    files: dict[str, str] = {}  # By path, as are the next three.
    keys: dict[str, bytes] = {}
    iris: dict[str, Term] = {}
    identities: dict[str, Identity] = {}
    paths: dict[Term, str] = {}
    facts: Facts = msgspec.field(default_factory=Facts)
    schema: list[Triple] = []
    edges: dict[Term, str] = {}  # The properties that authors write between pages, and their spellings.
    labels: dict[Term, Term] = {}
    statuses: dict[str, str] = {}  # By path.

    @classmethod
    def of(cls, compilation: Compilation, tree: Tree) -> "Snapshot":
        site, display, facts = compilation.site, Display(compilation), Facts()
        facts.stated |= {predicate: dict(pairs) for predicate, pairs in compilation.facts.stated.items()}
        facts.inferred |= {predicate: dict(pairs) for predicate, pairs in compilation.facts.inferred.items()}
        return cls(
            tree,
            compilation.project.base,
            dict(site.listing.pages),
            {path: site.library.key(path) for path in site.listing.pages},
            dict(site.iris),
            dict(compilation.statements.identities),
            dict(site.paths),
            facts,
            Dataset(compilation).schema,
            {each: display.name(each) for each in display.edge_properties()},
            dict(facts.stated[RDFS.label].keys()),
            _statuses(compilation),
        )

    def target(self, term: Term) -> tuple[Kind, str]:
        """What an edge leads to: a page's or a file's path, the name of a missing page, or a URL."""
        if term in self.paths:
            return "page", self.paths[term]
        if term.startswith(self.base + ".missing/", 1) and term in self.labels:
            return "missing", text_of(self.labels[term])
        if term.startswith(self.base + ".file/", 1):
            return "file", unquote(text_of(term)[len(self.base) :].partition("/")[2])
        return "url", text_of(term)


def _statuses(compilation: Compilation) -> dict[str, str]:
    paths, found = compilation.site.paths, dict[str, list[str]]()
    for page, status in compilation.facts.pairs(WG.status):
        if page in paths and not is_iri(status):
            found.setdefault(paths[page], []).append(text_of(status))
    return {path: ", ".join(sorted(each)) for path, each in found.items()}
