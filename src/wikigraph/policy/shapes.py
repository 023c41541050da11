"""What the shapes in force ask of a page, for those who explain it or write a page to fit."""

from pathlib import Path

import msgspec

from wikigraph.base.rdf import OWL, RDF, RDFS, SH, WG, Term, is_iri, local_name, text_of
from wikigraph.base.text import snake
from wikigraph.base.turtle import Document
from wikigraph.policy.project import Project

TARGETS = (SH.targetClass, SH.targetNode, SH.targetSubjectsOf, SH.targetObjectsOf, SH.target)


class Requirement(msgspec.Struct, frozen=True):
    property: Term  # `wg:section` for a section.
    name: str  # The key as an author writes it, or the heading.
    hint: str
    value: Term | None = None  # The value that the shape insists on, if any.


def target_classes(shapes: Document, shape: Term) -> list[Term]:
    is_class = {RDFS.Class, OWL.Class}.intersection(shapes.objects(shape, RDF.type))
    return shapes.objects(shape, SH.targetClass) + ([shape] if is_class else [])


def active_shapes(shapes: Document) -> list[Term]:
    """The shapes that select nodes by themselves. Each is a rule."""
    typed = [shape for shape in shapes.subjects(RDF.type, SH.NodeShape) if target_classes(shapes, shape)]
    found = dict.fromkeys([shape for target in TARGETS for shape, _ in shapes.pairs(target)] + typed)
    return [shape for shape in found if first_text(shapes, shape, SH.deactivated) != "true"]


def file_of(shapes: Document, shape: Term) -> Path:
    return next(file for triple, file in shapes.triples.items() if triple[0] == shape and file)


def rule_name(shapes: Document, shape: Term) -> str:
    return snake(local_name(shape) if is_iri(shape) else file_of(shapes, shape).stem).replace("_", "-")


def first_text(shapes: Document, shape: Term, predicate: Term) -> str:
    value = shapes.value(shape, predicate)
    return text_of(value) if value else ""


def order_of(shapes: Document, part: Term) -> float:
    return _number(first_text(shapes, part, SH.order), float("inf"))


def heading_of(shapes: Document, part: Term) -> str:
    """The heading that a property shape asks for, or nothing if it asks for something else."""
    wanted = first_text(shapes, part, SH.hasValue) if shapes.value(part, SH.path) == WG.section else ""
    name = first_text(shapes, part, SH.name)
    return name if wanted and name.lower() == wanted else wanted.capitalize()


def requirements(project: Project, kind: Term) -> list[Requirement]:
    """The keys and sections that every page of a type must have, in the order that the shapes give."""
    shapes = project.shapes
    kinds = {kind, WG.Page, WG.ContentPage, *project.axioms.superclasses.get(kind, ())}
    pending = [shape for shape in active_shapes(shapes) if kinds.intersection(target_classes(shapes, shape))]
    parts = []
    for shape in pending:
        inner = [each for head in shapes.objects(shape, SH["and"]) for each in shapes.members(head)]
        if shapes.value(shape, SH.path):
            parts.append(shape)
        else:
            inner += shapes.objects(shape, SH.node) + shapes.objects(shape, SH.property)
            pending += [each for each in inner if each not in pending]
    found: dict[tuple[Term, str], Requirement] = {}
    for part in sorted(parts, key=lambda each: order_of(shapes, each)):
        path, value = shapes.value(part, SH.path) or "", shapes.value(part, SH.hasValue)
        is_required = value or _number(first_text(shapes, part, SH.minCount), 0) > 0
        if is_iri(path) and is_required and first_text(shapes, part, SH.deactivated) != "true":
            name = heading_of(shapes, part) if path == WG.section else project.vocabulary.spelling(path)
            if name:
                found.setdefault(
                    (path, name), Requirement(path, name, first_text(shapes, part, SH.description), value)
                )
    return list(found.values())


def _number(text: str, default: float) -> float:
    try:
        return float(text)
    except ValueError:
        return default
