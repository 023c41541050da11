"""SHACL results, kept by node. After a change, pySHACL sees only the nodes whose results it can alter."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from wikigraph.base.cache import digest
from wikigraph.base.rdf import OWL, RDF, SH, WG, XSD, Term, Triple, is_iri, literal
from wikigraph.base.turtle import Document
from wikigraph.check.finding import Hit
from wikigraph.check.rules import Rule
from wikigraph.check.shapes.findings import ShapeFindings
from wikigraph.graph.compilation import Compilation, Delta
from wikigraph.policy.layers import SHAPES, is_built_in
from wikigraph.policy.project import Project, imports_notice
from wikigraph.policy.shapes import active_shapes, target_classes

_REPORT = "_:report"
_Results = dict[Term, list[Triple]]  # The triples of each focus node's results.
# With any of these a shape can read what it does not name, or what does not lie ahead of its node.
_UNBOUNDED = (
    *(SH.sparql, SH.select, SH.ask, SH.construct, SH.closed, SH.target, SH.expression),
    *(SH.inversePath, SH.zeroOrMorePath, SH.oneOrMorePath),
)
_INNER = (SH.node, SH.property, SH["not"], SH.qualifiedValueShape, SH["and"], SH["or"], SH.xone)
_OTHER_TARGETS = (SH.targetObjectsOf, SH.targetNode, SH.target)
_DEEPEST = 12


class Validation:
    def __init__(self, compilation: Compilation) -> None:
        self._compilation, self._project = compilation, compilation.project
        shapes = self._shapes = compilation.project.shapes
        self._project.derived(_vet)
        # A property shape within another reports on the value, and not on the node that was asked about.
        is_nested = any(shapes.value(shape, SH.path) for shape, _ in shapes.pairs(SH.property))
        self._classes = {kind for shape in active_shapes(shapes) for kind in target_classes(shapes, shape)}
        self._is_by_node = not (
            is_nested or any(map(shapes.pairs, _OTHER_TARGETS)) or self._aims_at_ontology()
        )
        depth = max((_depth(shapes, shape, 0) for shape in active_shapes(shapes)), default=0)
        is_local = self._is_by_node and depth < _DEEPEST and not any(map(shapes.pairs, _UNBOUNDED))
        self._depth = depth if is_local else None
        self._named = {value for _, _, value in shapes.triples if is_iri(value)} | {RDF.type}
        self._results: _Results = {}
        self._hits: dict[Term, list[Hit]] = {}
        self._stale: set[Term] | None = None  # None is all.

    def _aims_at_ontology(self) -> bool:
        """Whether a shape targets a term, or a thing that the ontology describes."""
        ontology, above = self._compilation.ontology, self._project.axioms.superclasses
        keys = {key for _, key in self._shapes.pairs(SH.targetSubjectsOf)}
        kinds = {value for _, predicate, value in ontology if predicate == RDF.type}
        return any(predicate in keys for _, predicate, _ in ontology) or any(
            not self._classes.isdisjoint([kind, *above.get(kind, ())]) for kind in kinds
        )

    def follow(self, delta: Delta) -> None:
        site = self._compilation.site
        # A finding about what is no page stands at a link to it, which any edit may move.
        kept = site.paths.keys() - {site.iris.get(path) for path in delta.pages} if self._hits else set()
        self._hits = (
            {} if delta.is_sweeping else {node: self._hits[node] for node in self._hits.keys() & kept}
        )
        if self._depth is None:
            self._stale = None
        elif self._stale is not None:
            nodes = set().union(*(delta.subjects[term] for term in self._named & delta.subjects.keys()))
            self._stale |= self._within_reach(nodes, end=1)

    def _within_reach(self, nodes: set[Term], end: int) -> set[Term]:
        """With `end` 0, what the shapes can reach from these nodes. With 1, from where they reach these."""
        index, found, frontier = self._compilation.index, set(nodes), nodes
        steps = self._named.intersection(self._compilation.facts.predicates()) - {RDF.type}
        for _ in range(self._depth or 0):
            sides = (index.side(step, end) for step in steps if step != WG.section)
            frontier = {other for side in sides for node in frontier for other in side.get(node, ())} - found
            found |= frontier
        return found

    def _bring_up_to_date(self, pages: Collection[str] | None) -> None:
        wanted = None if pages is None or not self._is_by_node else self._nodes_of(pages)
        if self._depth is None:
            if self._stale is None or self._shapes.pairs(SH.select) or self._shapes.pairs(SH.ask):
                self._results, self._hits = self._validate(wanted), {}  # Its SPARQL may read the time.
                self._stale = set() if wanted is None else None
            return
        is_first = self._stale is None
        stale = self._focus_nodes() | self._results.keys() if self._stale is None else self._stale
        due = stale if wanted is None else stale & wanted
        focus = set(filter(self._is_focus, due))
        found = (
            self._remembered(focus, is_whole=wanted is None) if is_first and focus else self._validate(focus)
        )
        for node in due:
            self._results.pop(node, None)
            self._hits.pop(node, None)
        self._results |= found
        self._stale = stale - due

    def _nodes_of(self, pages: Collection[str]) -> set[Term]:
        """The pages, and the files, missing pages and URLs whose findings may stand in them."""
        site, index = self._compilation.site, self._compilation.index
        nodes = {site.iris[path] for path in pages if path in site.iris}
        return nodes | {
            each for node in nodes for each in index.objects(node, WG.linksTo) if each not in site.paths
        }

    def _focus_nodes(self) -> set[Term]:
        index = self._compilation.index
        nodes = {node for kind in self._classes for node in index.subjects(RDF.type, kind)}
        return nodes.union(*(index.side(each, 0) for _, each in self._shapes.pairs(SH.targetSubjectsOf)))

    def _is_focus(self, node: Term) -> bool:
        facts, index = self._compilation.facts, self._compilation.index
        return any(facts.holds(node, RDF.type, kind) for kind in self._classes) or any(
            index.objects(node, each) for _, each in self._shapes.pairs(SH.targetSubjectsOf)
        )

    def _remembered(self, nodes: set[Term], *, is_whole: bool) -> _Results:
        """By all that the shapes can read of each node. Importing pySHACL takes longer than a small check."""
        project = self._project
        if not project.cache.enabled:
            return self._validate(nodes)
        version = digest(list(self._shapes.triples), list(project.ontology.triples), project.prefixes)
        known = project.cache.read("validation", version, dict[str, list[Triple]]) or {}
        keys = {node: self._key_of(node) for node in nodes}
        if new := {node for node, key in keys.items() if key not in known}:
            found = self._validate(new)
            known = {key: known[key] for key in keys.values() if key in known} if is_whole else known
            known |= {keys[node]: found.get(node, []) for node in new}
            project.cache.write("validation", version, known)
        return {node: known[key] for node, key in keys.items() if known[key]}

    def _key_of(self, node: Term) -> str:
        index, facts = self._compilation.index, self._compilation.facts
        named = [each for each in sorted(self._named) if each in facts.stated or each in facts.inferred]
        near = sorted(filter(is_iri, self._within_reach({node}, end=0)))
        return digest(
            node, [(s, p, sorted(values)) for s in near for p in named if (values := index.objects(s, p))]
        )

    def _validate(self, nodes: set[Term] | None) -> _Results:
        if nodes is not None and not nodes:
            return {}
        from wikigraph.check.shapes.pyshacl_run import validation_report

        report = validation_report(self._compilation, None if nodes is None else sorted(nodes))
        given = {
            term for triple in (*self._shapes.triples, *self._project.ontology.triples) for term in triple
        }
        own = _by_subject(triple for triple in report if triple[0][0] == "_" and triple[0] not in given)
        document = Document(report)
        results: _Results = defaultdict(list)
        for result in sorted(
            (each for _, each in document.pairs(SH.result)), key=lambda each: _outline(own, each)
        ):
            node = document.value(result, SH.focusNode) or ""
            if nodes is None or node in nodes:
                label = f"_:r{digest(node)[:12]}n{len(results[node])}"
                results[node] += [(_REPORT, SH.result, label), *_relabelled(own, result, label)]
        return dict(results)

    def hits(self, rules: dict[str, Rule], pages: Collection[str] | None) -> list[Hit]:
        """Complete for `pages`."""
        if self._shapes.pairs(OWL.imports):
            self._project.feedback.notice(imports_notice(SHAPES))
        self._bring_up_to_date(pages)
        if unworded := self._results.keys() - self._hits.keys() - (self._stale or set()):
            findings = ShapeFindings(self._compilation, rules)
            self._hits |= {node: findings.hits(self._results[node]) for node in unworded}
        return [hit for node in sorted(self._hits.keys() & self._results.keys()) for hit in self._hits[node]]

    def report(self) -> list[Triple]:
        """The W3C validation report."""
        self._bring_up_to_date(None)
        triples = [triple for node in sorted(self._results) for triple in self._results[node]]
        conforms = literal("false" if triples else "true", XSD.boolean)
        head = [(_REPORT, RDF.type, SH.ValidationReport), (_REPORT, SH.conforms, conforms)]
        blank_shapes = _by_subject(triple for triple in self._shapes.triples if triple[0].startswith("_:"))
        pending, named = [value for _, _, value in triples], []
        while pending:
            named += (more := blank_shapes.pop(pending.pop(), []))
            pending += [value for _, _, value in more]
        return head + triples + sorted(named)


def _depth(shapes: Document, shape: Term, above: int) -> int:
    """How many steps from its node a shape can read. One that names itself reaches the limit."""
    if above >= _DEEPEST:
        return _DEEPEST
    inner = [
        part
        for key in _INNER
        for each in shapes.objects(shape, key)
        for part in shapes.members(each) or [each]
    ]
    path = shapes.value(shape, SH.path)
    return (_length(shapes, path, above) if path else 0) + max(
        (_depth(shapes, each, above + 1) for each in inner), default=0
    )


def _length(shapes: Document, path: Term, above: int) -> int:
    if is_iri(path) or above >= _DEEPEST:
        return 1 if is_iri(path) else _DEEPEST
    inner = shapes.value(path, SH.alternativePath) or shapes.value(path, SH.zeroOrOnePath) or path
    steps = shapes.members(inner) or [inner]
    return sum(_length(shapes, step, above + 1) for step in steps)


def _vet(project: Project) -> None:
    def vet() -> bool:
        from wikigraph.check.shapes.pyshacl_run import vet_shapes

        vet_shapes(project)
        return True

    if not all(file and is_built_in(file) for file in set(project.shapes.triples.values())):
        project.cache.remember(
            "shapes", digest(list(project.shapes.triples), project.allow_service), bool, vet
        )


def _by_subject(triples: Iterable[Triple]) -> dict[Term, list[Triple]]:
    grouped = defaultdict(list)
    for triple in triples:
        grouped[triple[0]].append(triple)
    return dict(grouped)


def _outline(own: dict[Term, list[Triple]], node: Term) -> list[tuple[Term, Term]]:
    return sorted((predicate, "" if value in own else value) for _, predicate, value in own[node])


def _relabelled(own: dict[Term, list[Triple]], node: Term, label: Term) -> list[Triple]:
    """pySHACL labels its blank nodes at random, and a report should be the same bytes each time."""
    triples = []
    ordered = sorted(
        own[node], key=lambda each: (each[1], _outline(own, each[2]) if each[2] in own else [("", each[2])])
    )
    for number, (_, predicate, value) in enumerate(ordered):
        inner = f"{label}x{number}" if value in own else value
        triples += [(label, predicate, inner), *(_relabelled(own, value, inner) if value in own else ())]
    return triples
