"""The part of the graph that the shapes can see. pySHACL gives the same results on it, much sooner."""

from collections import defaultdict

from wikigraph.base.rdf import RDF, RDFS, SH, Term, Triple, is_literal
from wikigraph.base.turtle import Document
from wikigraph.export.dataset import Dataset
from wikigraph.export.turtle import by_predicate
from wikigraph.graph.compilation import Compilation
from wikigraph.policy.shapes import active_shapes, target_classes

# With any of these a shape can read properties that it does not name.
_UNBOUNDED = (SH.sparql, SH.select, SH.ask, SH.construct, SH.closed, SH.target, SH.expression)


def is_bounded(shapes: Document) -> bool:
    return not any(shapes.pairs(predicate) for predicate in _UNBOUNDED)


def reachable_triples(compilation: Compilation) -> list[Triple]:
    shapes = compilation.project.shapes
    if not is_bounded(shapes):
        return list(Dataset(compilation).triples())
    schema = by_predicate(compilation.schema)

    def pairs(predicate: Term) -> list[tuple[Term, Term]]:
        return compilation.facts.pairs(predicate) + schema.get(predicate, [])

    classes = {kind for shape in active_shapes(shapes) for kind in target_classes(shapes, shape)}
    classes |= {
        kind
        for kind, parents in compilation.project.rules.superclasses.items()
        if classes.intersection(parents)
    }
    pending = [node for node, kind in pairs(RDF.type) if kind in classes]
    pending += [node for _, node in shapes.pairs(SH.targetNode)]
    pending += [s for _, p in shapes.pairs(SH.targetSubjectsOf) for s, _ in pairs(p)]
    targeted = [(s, p, o) for _, p in shapes.pairs(SH.targetObjectsOf) for s, o in pairs(p)]
    pending += [value for _, _, value in targeted]
    goes_back = bool(shapes.pairs(SH.inversePath))
    steps: dict[Term, list[tuple[Triple, Term]]] = defaultdict(list)
    named = {value for _, _, value in shapes.triples}
    for predicate in named | {RDF.type, RDFS.subClassOf} if pending else ():
        for s, o in pairs(predicate):
            steps[s].append(((s, predicate, o), o))
            if goes_back and predicate in named:
                steps[o].append(((s, predicate, o), s))
    found = set(targeted)
    while pending:
        for triple, following in steps.pop(pending.pop(), ()):
            found.add(triple)
            if goes_back or not is_literal(following):
                pending.append(following)
    return sorted(found)
