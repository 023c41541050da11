"""The private facts that built-in rules and metrics query, in two named graphs that are never exported.

`x:stated` holds the typed edges as their authors wrote them. `x:facts` holds what RDF does not keep, such
as a link's spelling, and what lies outside the pages, such as git dates. A group of facts is worked out
only if some query names it.
"""

import re
from collections.abc import Callable, Collection, Iterator
from datetime import date
from functools import cached_property
from itertools import combinations
from urllib.parse import unquote

from wikigraph.base.git import blob_hash
from wikigraph.base.rdf import (
    FIELD,
    OWL,
    PRIVATE,
    RDF,
    TYPE,
    WG,
    XSD,
    Term,
    Triple,
    is_iri,
    is_literal,
    literal,
    text_of,
)
from wikigraph.base.text import fold_key, letters, shorten
from wikigraph.check.cycles import loops
from wikigraph.check.suggest import Suggester
from wikigraph.graph.ages import file_days, page_days
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display
from wikigraph.graph.identity import TYPE_KEY, is_null
from wikigraph.graph.literals import date_literal
from wikigraph.graph.state import Note, Oddity
from wikigraph.read.discover import name_of, without_suffix
from wikigraph.read.page import Page

X = PRIVATE
_Triples = Iterator[Triple]
_PROBLEMS = {
    "unreadable-page": X.Unreadable,
    "bad-encoding": X.BadEncoding,
    "bad-frontmatter": X.BadFrontmatter,
}
_MARKS = {"todo": X.Todo, "contradiction": X.Contradiction}
_WEB_ADDRESS = re.compile(r"(?:https?://(?:www\.)?|(?=doi:))([^#]*?)/?(?:#.*)?", re.IGNORECASE)
_BROWSER_ANCHOR = re.compile(r"top|L\d+(?:-L\d+)?|:~:.*|/.*")
_MOST_NAMED = 6


def _integer(number: int) -> Term:
    return f'"{number}"^^{XSD.integer}'


def _anchor(path: str, name: str) -> Term:
    return X[f"anchor/{path}/{letters(name)}"]


class HelperFacts:
    def __init__(self, compilation: Compilation, today: date) -> None:
        self._compilation, self._today = compilation, today
        self._site, self._project = compilation.site, compilation.project
        self._facts, self._iris = compilation.facts, compilation.site.iris
        self._identities = compilation.statements.identities
        self._count = 0

    def nquads(self, named: Collection[Term]) -> Iterator[bytes]:
        groups: dict[Callable[[], _Triples], tuple[Term, ...]] = {
            self._problems: tuple(_PROBLEMS.values()),
            self._marks: tuple(_MARKS.values()),
            self._dead_links: (X.DeadLink,),
            self._odd_values: (X.BadDate, X.UnlinkedValue, X.LooseLink, X.AmbiguousLink),
            self._anchors: (X.AnchoredLink,),
            self._edges: (X.Edge, X.inverse),
            self._disjoint_terms: (X.disjointClass, X.disjointProperty),
            self._backlinks: (X.linkedFromRole, X.listedIn, X.Catalog),
            self._cycles: (X.Cycle,),
            self._checksums: (X.Checksum,),
            self._web_links: (X.WebLink,),
            self._page_days: (X.lastChanged, X.ageInDays),
            self._file_days: (X.fileChanged,),
            self._required_keys: (X.requiredKey,),
            self._unknown_types: (X.UnknownType,),
            self._empty_sections: (X.EmptySection,),
        }
        for group, terms in groups.items():
            if any(term in named for term in terms):
                yield "".join([f"{s} {p} {o} {X.facts} .\n" for s, p, o in group()]).encode()
        for edge in sorted(self._project.vocabulary.edges) if X.stated in named else ():
            yield "".join(
                [f"{s} {edge} {o} {X.stated} .\n" for s, o in self._facts.stated.get(edge, ())]
            ).encode()

    def _node(self, kind: Term, path: str, line: int, *more: tuple[Term, Term], **texts: str) -> _Triples:
        self._count += 1
        node = X[f"n{self._count}"]
        yield from ((node, RDF.type, kind), (node, X.page, self._iris[path]), (node, X.line, _integer(line)))
        yield from ((node, predicate, value) for predicate, value in more)
        yield from ((node, getattr(X, name), literal(text)) for name, text in texts.items())

    def _notes(self, oddity: Oddity) -> Iterator[Note]:
        return (note for note in self._compilation.statements.notes if note.oddity == oddity)

    @cached_property
    def _page_names(self) -> Suggester:
        return Suggester({name_of(path): self._site.link_name(path) for path in self._iris})

    def _problems(self) -> _Triples:
        for path, page in self._compilation.pages.items():
            for problem in page.problems:
                yield from self._node(_PROBLEMS[problem.rule], path, problem.line, detail=problem.detail)

    def _marks(self) -> _Triples:
        for path, page in self._compilation.pages.items():
            for mark in page.marks:
                if mark.kind in _MARKS:
                    yield from self._node(_MARKS[mark.kind], path, mark.line, written=shorten(mark.text))

    def _dead_links(self) -> _Triples:
        for note in self._notes("dead"):
            if note.found and not self._identities[note.page].is_history:
                is_local = note.property != WG.crossWikiLink
                yield from self._node(
                    X.DeadLink,
                    note.page,
                    note.line,
                    (X.target, note.target),
                    (X.property, note.property),
                    key=note.key,
                    written=note.written,
                    suggestion=self._page_names.sentence(note.found.path) if is_local else "",
                )

    def _odd_values(self) -> _Triples:
        for note in self._notes("bad-date"):
            yield from self._node(X.BadDate, note.page, note.line, key=note.key, written=note.written)
        for note in self._notes("unlinked"):
            near = self._page_names.sentence(without_suffix(note.written))
            yield from self._node(
                X.UnlinkedValue, note.page, note.line, key=note.key, written=note.written, suggestion=near
            )
        for note in self._notes("loose"):
            yield from self._node(
                X.LooseLink, note.page, note.line, (X.target, note.target), written=note.written
            )
        for note in self._notes("ambiguous"):
            tied = note.found.tied if note.found else ()
            clash = " or ".join(tied[:_MOST_NAMED]) + " or others" * (len(tied) > _MOST_NAMED)
            yield from self._node(X.AmbiguousLink, note.page, note.line, written=note.written, clash=clash)

    def _anchors(self) -> _Triples:
        targets: dict[str, Page] = {}
        for note in self._notes("anchored"):
            page = self._compilation.pages.get(note.found.path) if note.found else None
            if (
                note.found
                and page
                and not page.is_unreadable
                and not _BROWSER_ANCHOR.fullmatch(note.found.anchor)
            ):
                targets[note.found.path] = page
                anchor = note.found.anchor
                # Obsidian nests headings with #, and GitHub numbers a repeated one.
                spellings = {anchor, anchor.rpartition("#")[2], re.sub(r"-\d{1,3}\Z", "", anchor)}
                more = [(X.anchor, _anchor(note.found.path, each)) for each in spellings]
                yield from self._node(
                    X.AnchoredLink, note.page, note.line, (X.target, note.target), *more, written=anchor
                )
        for path, page in targets.items():
            names = [each.text for each in page.headings] + [
                each.text for each in page.marks if each.kind == "anchor"
            ]
            yield from ((_anchor(path, name), RDF.type, X.Anchor) for name in names)

    def _edges(self) -> _Triples:
        vocabulary = self._project.vocabulary
        for edge in vocabulary.edges:
            yield edge, RDF.type, X.Edge
            if (inverse := vocabulary.inverses.get(edge)) and inverse in vocabulary.edges:
                yield edge, X.inverse, inverse

    def _disjoint_terms(self) -> _Triples:
        """OWL's several ways to say that two terms are disjoint, as one."""
        ontology = self._project.ontology
        for predicate, axioms, group in (
            (X.disjointClass, (OWL.disjointWith, OWL.complementOf), OWL.AllDisjointClasses),
            (X.disjointProperty, (OWL.propertyDisjointWith,), OWL.AllDisjointProperties),
        ):
            pairs = [pair for axiom in axioms for pair in ontology.pairs(axiom)]
            for node in ontology.subjects(RDF.type, group):
                pairs += combinations(ontology.members(ontology.value(node, OWL.members)), 2)
            yield from ((min(pair), predicate, max(pair)) for pair in pairs if all(map(is_iri, pair)))

    def _backlinks(self) -> _Triples:
        """Which kinds of page link to each page. A tied link counts for every page that it may mean."""
        roles = {
            self._iris[path]: each.role for path, each in self._identities.items() if not each.is_history
        }
        catalogs = {self._iris[path] for path in self._compilation.catalogs}
        ties = {
            (self._iris[note.page], id(note.found.tied)): note.found.tied
            for note in self._notes("ambiguous")
            if note.found
        }
        # Pages of one role stand for each other here, so a large tie is not counted out for each.
        by_role = {
            (roles.get(source), source in catalogs, tie): (source, tied)
            for (source, tie), tied in ties.items()
        }
        tied_links = [(source, self._iris[path]) for source, tied in by_role.values() for path in tied]
        for links in (self._facts.stated[WG.linksTo], tied_links):
            linked = {
                (target, roles[source]) for source, target in links if source != target and source in roles
            }
            yield from ((target, X.linkedFromRole, role) for target, role in linked)
            yield from ((target, X.listedIn, source) for source, target in links if source in catalogs)
        yield from ((catalog, RDF.type, X.Catalog) for catalog in catalogs)

    def _cycles(self) -> _Triples:
        display, paths = Display(self._compilation), self._site.paths
        for edge, _ in self._project.ontology.pairs(X.acyclic):
            for loop in loops([(s, o) for s, o in self._facts.pairs(edge) if s in paths and o in paths]):
                names = list(map(display.name, loop))
                shown = " → ".join([*names[:_MOST_NAMED], *["…"] * (len(names) > _MOST_NAMED), names[0]])
                members = shorten(f"{display.name(edge)} {' '.join(sorted(names))}", 500)
                for source, target in zip(loop, [*loop[1:], loop[0]], strict=True):
                    origin = self._facts.origin(source, edge, target) or (source, edge, target)
                    line = self._facts.line(*origin) or 1
                    yield from self._node(
                        X.Cycle, paths[origin[0]], line, (X.edge, edge), loop=shown, members=members
                    )

    def _checksums(self) -> _Triples:
        known: dict[str | None, list[str] | None] = {None: []}
        for each in self._compilation.statements.checksums:
            if each.file is not None and each.file not in known:
                known[each.file] = self._hashes(each.file)
            if (hashes := known[each.file]) is not None:
                more = [(X.hash, literal(name)) for name in hashes] + [
                    (X.current, literal(name)) for name in hashes[:1]
                ]
                yield from self._node(
                    X.Checksum, each.page, each.line, *more, written=each.written, recorded=each.sha
                )

    def _hashes(self, path: str) -> list[str] | None:
        """Each hash that git might give the file: it may convert line ends. None if there is no telling."""
        file = self._site.files.on_disk(path)
        try:
            data = file.read_bytes() if file and file.is_file() else None
        except OSError:
            return None
        if data is None:
            return None
        return [
            blob_hash(each, name)
            for name in ("sha1", "sha256")
            for each in (data, data.replace(b"\r\n", b"\n"))
        ]

    def _web_links(self) -> _Triples:
        for predicate in (WG.linksTo, FIELD.url):
            for page, target in self._facts.stated.get(predicate, ()):
                if (
                    target[1] in "hHd"
                    and (address := _WEB_ADDRESS.fullmatch(text_of(target).strip()))
                    and target not in self._site.paths
                    and not target.startswith(self._project.base + ".", 1)
                ):
                    is_link = literal(str(not is_literal(target)).lower(), XSD.boolean)
                    yield from self._node(
                        X.WebLink,
                        self._site.paths[page],
                        1,
                        (X.target, target),
                        (X.isLink, is_link),
                        address=unquote(address[1]),
                    )

    def _page_days(self) -> _Triples:
        for page, day in page_days(self._compilation, self._today).items():
            yield page, X.lastChanged, date_literal(day)
            yield page, X.ageInDays, _integer((self._today - day).days)

    def _file_days(self) -> _Triples:
        tracked = {target for _, target in self._facts.pairs(WG.readme)}
        files = [(file, text_of(path)) for file, path in self._facts.pairs(WG.filePath) if file in tracked]
        for file, day in file_days(self._compilation, files, self._today).items():
            yield file, X.fileChanged, date_literal(day)

    def _required_keys(self) -> _Triples:
        keys = self._project.vocabulary.keys
        for required in self._project.config.required_keys:
            name, term = fold_key(required), literal(required)
            spellings = {name, *(each for each, key in keys.items() if key == keys.get(name))}
            yield X.config, X.requiredKey, term
            for path, page in self._compilation.pages.items():
                typed = name == TYPE_KEY and self._identities[path].types
                if typed or any(
                    fold_key(each.key) in spellings and not is_null(each) for each in page.values
                ):
                    yield self._iris[path], X.hasKey, term

    def _unknown_types(self) -> _Triples:
        vocabulary, ontology = self._project.vocabulary, self._project.ontology
        known = Suggester(
            {name: name for kind in vocabulary.types.values() for name in vocabulary.spellings[kind]}
        )
        for path, identity in self._identities.items():
            for kind, value in identity.types:
                if (
                    kind in TYPE
                    and kind not in self._site.identifier.weak_types
                    and not ontology.objects(kind, RDF.type)
                ):
                    near = known.sentence(vocabulary.spelling(kind))
                    yield from self._node(
                        X.UnknownType, path, value.line, (X.target, kind), written=value.text, suggestion=near
                    )

    def _empty_sections(self) -> _Triples:
        for path, page in self._compilation.pages.items():
            inside = 7  # The level of the empty section that we are in. Its subsections are the same fault.
            for index, heading in enumerate(page.headings):
                is_title = index == 0 and heading.level == 1
                if heading.level <= inside:
                    inside = 7 if heading.filled or is_title else heading.level
                    if inside < 7:
                        yield from self._node(X.EmptySection, path, heading.line, written=heading.text)
