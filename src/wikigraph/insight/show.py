"""A page's edges both ways, each with the line that states it or the reason it was inferred."""

from collections.abc import Iterator
from functools import cache
from typing import Literal

import msgspec

from wikigraph.base.rdf import RDF, Term, is_iri, text_of
from wikigraph.base.text import printable
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display, Kind
from wikigraph.graph.facts import Reason
from wikigraph.graph.inference.routes import Routes
from wikigraph.policy.hierarchy import INVERSE
from wikigraph.query.text_formats import aligned

_LONGEST_ROUTE = 6  # Pages on one line of text.


class Edge(msgspec.Struct, frozen=True):
    direction: Literal["out", "in"]
    edge: str
    other: str
    kind: Kind  # Of the other end.
    inferred: bool
    # Where it is stated, or where the edge that it follows from is. None if it follows from several.
    path: str | None
    line: int | None
    reason: str | None
    via: list[str]  # The pages in between, if a chain or transitivity gave it. In the edge's direction.


class Described(msgspec.Struct, frozen=True):
    version: int
    page: str
    path: str
    iri: str
    title: str
    role: str
    types: list[str]
    edges: list[Edge]


def describe_page(compilation: Compilation, name: str) -> Described:
    return describe_path(compilation, compilation.site.find_page(name))


def describe_path(compilation: Compilation, path: str) -> Described:
    site, display = compilation.site, Display(compilation)
    identity, iri = compilation.statements.identities[path], site.iris[path]
    edges = sorted(
        _edges(compilation, display, iri),
        key=lambda each: (each.direction == "in", each.edge == "mentions", each.edge, each.other),
    )
    types = [display.name(kind) for kind, _ in identity.types]
    return Described(
        1, site.link_name(path), path, text_of(iri), identity.title, display.name(identity.role), types, edges
    )


def page_text(page: Described) -> str:
    lines = [printable(page.title), printable(f"{page.path} ({', '.join(page.types or [page.role])})")]
    for direction, heading in (("out", "Outgoing"), ("in", "Incoming")):
        rows = [_row(edge) for edge in page.edges if edge.direction == direction]
        lines += ["", heading, *(aligned(rows, "  ") or ["  none"])]
    return "\n".join(lines)


def _row(edge: Edge) -> tuple[str, str, str]:
    other = f"{edge.other} (missing)" if edge.kind == "missing" else edge.other
    origin = f"{edge.path}:{edge.line}" if edge.path else ""
    if edge.inferred:
        origin = f"inferred: {edge.reason} at {origin}" if origin else f"inferred: {edge.reason}"
    if edge.via:
        hidden = len(edge.via) - _LONGEST_ROUTE + 1
        shown = (
            [*edge.via[: _LONGEST_ROUTE - 2], f"({hidden} more)", edge.via[-1]] if hidden > 1 else edge.via
        )
        origin += ", through " + " → ".join(shown)
    return (edge.edge, other, origin) if edge.direction == "out" else (other, edge.edge, origin)


def _edges(compilation: Compilation, display: Display, page: Term) -> Iterator[Edge]:
    facts = compilation.facts
    routes, name = Routes(facts), cache(display.name)
    for predicate in display.edge_properties():
        for subject, value in facts.pairs(predicate):
            if page not in (subject, value) or not is_iri(value):
                continue
            other = value if subject == page else subject
            origin = facts.origin(subject, predicate, value)
            reason = facts.inferred.get(predicate, {}).get((subject, value))
            yield Edge(
                direction="out" if subject == page else "in",
                edge=display.name(predicate),
                other=display.name(other),
                kind=display.kind(other),
                inferred=reason is not None,
                path=compilation.site.paths.get(origin[0]) if origin else None,
                line=facts.line(*origin) if origin else None,
                reason=because(display, predicate, reason) if reason else None,
                via=list(map(name, routes.between((subject, predicate, value), page))),
            )


def because(display: Display, predicate: Term, reason: Reason) -> str:
    """Why an edge under `predicate` was inferred, in words."""
    if reason.rule == "same":
        return "holds of a page that is declared the same"
    if reason.rule == "value" and reason.premises[0] == RDF.type:
        kind = reason.premises[1]
        return f"holds of every `{display.name(kind)}`" if is_iri(kind) else "holds of its class"
    names = [_step_name(display, each) for each in reason.premises]
    from_itself = set(reason.premises) == {predicate}
    if reason.rule == "inverse":
        return f"{names[0]} is symmetric" if from_itself else f"inverse of {names[0]}"
    if reason.rule == "chain":
        return f"{names[0]} is transitive" if from_itself else "chain of " + " then ".join(names)
    return f"implied by {names[0]}" if names else "entailed by the ontology (owlrl)"


def _step_name(display: Display, step: Term) -> str:
    name = f"`{display.name(step.removeprefix(INVERSE))}`"
    return f"{name} backwards" if step.startswith(INVERSE) else name
