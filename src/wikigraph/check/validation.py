"""The W3C validation report. After an edit, pySHACL sees only the nodes whose results it can change."""

from collections import defaultdict
from collections.abc import Collection

from wikigraph.base.cache import digest
from wikigraph.base.rdf import RDF, SH, XSD, Term, Triple, literal
from wikigraph.base.turtle import Document
from wikigraph.check.reach import is_bounded, reachable_triples
from wikigraph.graph.compilation import Compilation
from wikigraph.policy.layers import is_built_in
from wikigraph.policy.project import Project

_REPORT = "_:report"
# The triples of each focus node's results.
_Results = dict[Term, list[Triple]]
_LOOKS_BACK = (SH.inversePath, SH.targetObjectsOf, SH.targetNode)


def validation_report(compilation: Compilation, pages: Collection[str] | None = None) -> list[Triple]:
    """With `pages`, it is complete only for those."""
    project = compilation.project
    _vet(project)
    data = reachable_triples(compilation, pages)
    if is_bounded(project.shapes):
        results = _cached_results(project, data, "validation" if pages is None else "page-validation")
    else:  # Its SPARQL may read anything, even the time.
        results = _validate(project, data)
    triples = [triple for node in sorted(results) for triple in results[node]]
    head = [
        (_REPORT, RDF.type, SH.ValidationReport),
        (_REPORT, SH.conforms, literal("false" if triples else "true", XSD.boolean)),
    ]
    blank_shapes = _by_subject([triple for triple in project.shapes.triples if triple[0].startswith("_:")])
    return head + triples + _reached(blank_shapes, {value for _, _, value in triples})


def _vet(project: Project) -> None:
    def vet() -> bool:
        from wikigraph.check.pyshacl_run import vet_shapes

        vet_shapes(project)
        return True

    if not all(file and is_built_in(file) for file in set(project.shapes.triples.values())):
        project.cache.remember(
            "shapes", digest(list(project.shapes.triples), project.allow_service), bool, vet
        )


def _cached_results(project: Project, data: list[Triple], name: str) -> _Results:
    key = digest(list(project.shapes.triples), project.prefixes)
    earlier = project.cache.read(name, key, tuple[list[Triple], _Results])
    if earlier and earlier[0] == data:
        return earlier[1]
    if earlier and _only_looks_ahead(project.shapes):
        affected = _leading_to({subject for subject, _, _ in set(data) ^ set(earlier[0])}, data)
        results = {node: triples for node, triples in earlier[1].items() if node not in affected}
        results |= _validate(project, _reached(_by_subject(data), affected))
    else:
        results = _validate(project, data)
    project.cache.write(name, key, (data, results))
    return results


def _only_looks_ahead(shapes: Document) -> bool:
    """Whether a node's results follow from the triples that can be reached from it, and from no others."""
    # A property shape within another reports on the value, for as long as something leads to it.
    is_nested = any(shapes.value(shape, SH.path) for shape, _ in shapes.pairs(SH.property))
    return not is_nested and not any(map(shapes.pairs, _LOOKS_BACK))


def _by_subject(triples: list[Triple]) -> dict[Term, list[Triple]]:
    grouped = defaultdict(list)
    for triple in triples:
        grouped[triple[0]].append(triple)
    return grouped


def _reached(by_subject: dict[Term, list[Triple]], starts: set[Term]) -> list[Triple]:
    """The triples that can be reached from some nodes. They are taken out of `by_subject`."""
    pending, found = list(starts), []
    while pending:
        triples = by_subject.pop(pending.pop(), [])
        found += triples
        pending += [value for _, _, value in triples]
    return sorted(found)


def _leading_to(nodes: set[Term], data: list[Triple]) -> set[Term]:
    backwards = _by_subject([(value, predicate, subject) for subject, predicate, value in data])
    return nodes | {subject for _, _, subject in _reached(backwards, nodes)}


def _validate(project: Project, data: list[Triple]) -> _Results:
    shapes = project.shapes
    if not data and not shapes.pairs(SH.targetNode):
        return {}
    from wikigraph.check import pyshacl_run

    report = pyshacl_run.validation_report(project, data)
    given = {term for triple in (*data, *shapes.triples) for term in triple}
    own = _by_subject([triple for triple in report if triple[0] not in given])
    document = Document(report)
    results: _Results = defaultdict(list)
    for result in sorted(
        (value for _, value in document.pairs(SH.result)), key=lambda each: _outline(own, each)
    ):
        node = document.value(result, SH.focusNode) or ""
        label = f"_:r{digest(node)[:12]}n{len(results[node])}"
        results[node] += [(_REPORT, SH.result, label), *_relabelled(own, result, label)]
    return results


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
