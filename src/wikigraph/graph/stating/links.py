"""The edges that a page's links state, and notes on those that resolved oddly."""

from wikigraph.base.rdf import FIELD, RDF, RDFS, WG, Term, literal
from wikigraph.base.text import fold_key, snake
from wikigraph.flavors.flavor import Absence, Flavor
from wikigraph.graph.iris import file_iri, missing_iri, url_iri
from wikigraph.graph.resolve import Resolution
from wikigraph.graph.site import Site
from wikigraph.graph.stating.record import Note, Oddity, Statements
from wikigraph.read.discover import folder_of, is_page_name
from wikigraph.read.page import Link, Page

NUMBERED = "\0"  # Among the names that a page looked up, any record by its number.


class LinkFacts:
    """`turn_to` chooses the page that states them."""

    def __init__(self, site: Site, result: Statements) -> None:
        self._site, self._project, self._result = site, site.project, result
        self._state, self._flavor = result.facts.state, site.flavor
        self._key_flavor = site.flavor_of_keys
        self.path = self.iri = ""
        self._labelled: set[Term] = set()
        # The pages behind untroubled links, by folder, form and target. Most links take this short cut.
        self._plain_by_folder: dict[str, dict[str, dict[str, Term]]] = {}
        self._plain: dict[str, dict[str, Term]] = {}

    def turn_to(self, path: str) -> None:
        self.path, self.iri, folder = path, self._site.iris[path], folder_of(path)
        if folder not in self._plain_by_folder:
            wiki: dict[str, Term] = {}
            key = wiki if self._key_flavor is self._flavor else {}
            self._plain_by_folder[folder] = {"wiki": wiki, "markdown": {}, "url": {}, "key": key}
        self._plain = self._plain_by_folder[folder]

    def body(self, page: Page) -> None:
        stated, plain, iri = self._result.facts.stated, self._plain, self.iri
        mentions, links_to = stated[WG.mentions], stated[WG.linksTo]
        for link in page.links:
            if target := plain[link.form].get(link.target):  # As `link` would do, in the hottest loop.
                pair = (iri, target)
                mentions.setdefault(pair, link.line)
                links_to.setdefault(pair, link.line)
            else:
                self._link(link, WG.mentions, "", self._flavor, plain[link.form])
            if link.key:
                self._link(link, self._predicate(link.key), link.key, self._flavor, plain[link.form])
        for links in self._flavor.implied_links(self.path, page):
            self.implied(links, self._predicate(links[0].key) if links[0].key else WG.mentions)

    def also(self, link: Link, predicate: Term) -> None:
        """One more edge for a link in the body, whose faults are noted already."""
        noted = len(self._result.notes.get(self.path, ()))
        self._link(link, predicate, "", self._flavor, self._plain[link.form])
        del self._result.notes.get(self.path, [])[noted:]

    def _predicate(self, name: str) -> Term:
        key = self._project.vocabulary.keys.get(fold_key(name))
        return key.term if key and key.holds_links else FIELD[snake(name)]

    def link(self, link: Link, predicate: Term, key: str) -> None:
        """One that stands in a key's value."""
        self._link(link, predicate, key, self._key_flavor, self._plain["key"] if link.form == "wiki" else {})

    def _link(self, link: Link, predicate: Term, key: str, flavor: Flavor, plain: dict[str, Term]) -> None:
        if target := plain.get(link.target):
            self.edge(predicate, target, link.line)
            return
        found, spelling, by_tool = self._site.follow(link, self.path, flavor)
        if spelling != link.target or not by_tool:
            for each in flavor.spellings(link, self.path):
                self._look_up(each)
        if found.kind == "missing" and spelling[0] in "#^":
            here = Resolution("page", self.path, spelling.removeprefix("#"))
            self.note(Note("anchored", self.path, link.line, key, link.target, predicate, self.iri, here))
            return
        absence = self._site.absence(link, self.path, spelling, flavor) if found.kind == "missing" else "dead"
        if found.kind == "url" or (link.form == "url" and absence in ("elsewhere", "doubtful")):
            self.edge(predicate, url_iri(link.target), link.line)
        elif absence != "elsewhere":
            target = self.resolved(
                found,
                predicate,
                link.line,
                key,
                link.target,
                is_loose=not by_tool,
                link=link,
                absence=absence,
            )
            is_plain = by_tool and not found.tied and not found.anchor and spelling == link.target
            # What any other address of a site means depends on the page, and not just on its folder.
            if found.kind == "page" and is_plain and (not flavor.serves_addresses or is_page_name(spelling)):
                plain[link.target] = target

    def implied(self, links: list[Link], predicate: Term) -> None:
        """State the first that leads to another page. None of them is a fault."""
        for link in links:
            for each in self._flavor.spellings(link, self.path):
                self._look_up(each)
            found, _, by_tool = self._site.follow(link, self.path)
            if found.kind == "page" and found.path != self.path and not found.tied and by_tool:
                self._state(self.iri, predicate, self._site.iris[found.path], link.line)
                if not link.key:
                    self._state(self.iri, WG.linksTo, self._site.iris[found.path], link.line)
                return

    def numbered(self, text: str, predicate: Term, line: int) -> None:
        self._look_up(NUMBERED)
        if found := self._site.resolver.numbered(text, self.path):
            self.edge(predicate, self._site.iris[found.path], line)

    def bare(self, name: str, *, files_first: bool) -> Resolution:
        self._look_up(name)
        return self._site.resolver.bare(name, self.path, files_first=files_first)

    def needs_page(self, name: str) -> bool:
        return self._key_flavor.absence(Link(name, 1, "wiki"), self.path) != "optional"

    def resolved(
        self,
        found: Resolution,
        predicate: Term,
        line: int,
        key: str,
        written: str,
        target: Term = "",
        *,
        is_loose: bool = False,
        link: Link | None = None,
        absence: Absence = "dead",
    ) -> Term:
        """State the edge and what its target is. `target` is for a missing page whose IRI is known."""
        oddities: dict[Oddity, object] = {"loose": is_loose, "ambiguous": found.tied}
        if found.kind == "page":
            target = self._site.iris[found.path]
            oddities["anchored"] = found.anchor
        elif found.kind == "file":
            target = file_iri(self._project.base, found.path)
            self._state(target, RDF.type, WG.File)
            self._state(target, WG.filePath, literal(found.path))
        else:
            target = target or missing_iri(self._project.base, found.path)
            oddities = {"dead": True}
            if target not in self._labelled:
                self._labelled.add(target)
                self._state(target, RDF.type, WG.MissingPage)
                self._state(target, RDFS.label, literal(found.path))
        self.edge(predicate, target, line)
        for oddity, holds in oddities.items():
            if holds:
                self.note(
                    Note(oddity, self.path, line, key, written, predicate, target, found, link, absence)
                )
        return target

    def edge(self, predicate: Term, target: Term, line: int) -> None:
        self._state(self.iri, predicate, target, line)
        self._state(self.iri, WG.linksTo, target, line)

    def _look_up(self, name: str) -> None:
        self._result.looked_up.setdefault(self.path, []).append(name)

    def note(self, note: Note) -> None:
        self._result.notes.setdefault(self.path, []).append(note)
