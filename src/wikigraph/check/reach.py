"""The part of the graph that the shapes can see. pySHACL gives the same results on it, much sooner."""

from collections import defaultdict
from collections.abc import Callable, Collection

from wikigraph.base.rdf import RDF, RDFS, SH, Pair, Term, Triple
from wikigraph.base.turtle import Document
from wikigraph.export.dataset import Dataset
from wikigraph.export.turtle import by_predicate
from wikigraph.graph.compilation import Compilation
from wikigraph.policy.project import Project
from wikigraph.policy.shapes import active_shapes, target_classes

# With any of these a shape can read properties that it does not name.
_UNBOUNDED = (SH.sparql, SH.select, SH.ask, SH.construct, SH.closed, SH.target, SH.expression)


def is_bounded(shapes: Document) -> bool:
    return not any(shapes.pairs(predicate) for predicate in _UNBOUNDED)


def reachable_triples(compilation: Compilation, pages: Collection[str] | None = None) -> list[Triple]:
    """With `pages`, enough for the results on those paths and on whatever is no page."""
    shapes = compilation.project.shapes
    if not is_bounded(shapes):
        return list(Dataset(compilation).triples())
    schema, paths = by_predicate(compilation.schema), compilation.site.paths

    def pairs(predicate: Term) -> list[Pair]:
        return compilation.facts.pairs(predicate) + schema.get(predicate, [])

    # Each focus node, with the triple that makes it one.
    classes = _targeted_classes(compilation.project)
    focus = [(s, (s, RDF.type, kind)) for s, kind in pairs(RDF.type) if kind in classes]
    focus += [(s, (s, p, o)) for _, p in shapes.pairs(SH.targetSubjectsOf) for s, o in pairs(p)]
    focus += [(o, (s, p, o)) for _, p in shapes.pairs(SH.targetObjectsOf) for s, o in pairs(p)]
    if pages is not None:
        focus = [(node, triple) for node, triple in focus if node not in paths or paths[node] in pages]
    pending = [node for node, _ in focus] + [node for _, node in shapes.pairs(SH.targetNode)]
    found = {triple for _, triple in focus}
    steps = _steps(shapes, pairs) if pending else {}
    while pending:
        for triple, following in steps.pop(pending.pop(), ()):
            found.add(triple)
            pending.append(following)
    return sorted(found)


def _targeted_classes(project: Project) -> set[Term]:
    classes = {
        kind for shape in active_shapes(project.shapes) for kind in target_classes(project.shapes, shape)
    }
    return classes | {
        kind for kind, parents in project.rules.superclasses.items() if classes.intersection(parents)
    }


def _steps(shapes: Document, pairs: Callable[[Term], list[Pair]]) -> dict[Term, list[tuple[Triple, Term]]]:
    """From each node, the triples that some path might follow, and where each leads."""
    named = {value for _, _, value in shapes.triples}
    goes_back = bool(shapes.pairs(SH.inversePath))
    steps: dict[Term, list[tuple[Triple, Term]]] = defaultdict(list)
    for predicate in named | {RDF.type, RDFS.subClassOf}:
        for s, o in pairs(predicate):
            steps[s].append(((s, predicate, o), o))
            if goes_back and predicate in named:
                steps[o].append(((s, predicate, o), s))
    return steps
