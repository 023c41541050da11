"""All that the explorer shows, as one JSON document. It ships with the page that reads it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from datetime import date
from typing import Any, Generic, TypeVar

import msgspec

from wikigraph.base.process import collector_paused
from wikigraph.base.rdf import DCTERMS, SKOS, WG, Term, is_iri, text_of
from wikigraph.check.run import Check
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display
from wikigraph.graph.facts import Reason
from wikigraph.history.compounding import compounding, compounding_sentence
from wikigraph.insight.show import because

T = TypeVar("T", bound=Hashable)
_DETAILS = {
    "description": DCTERMS.description,
    "status": WG.status,
    "modified": DCTERMS.modified,
    "tags": WG.tag,
    "aliases": SKOS.altLabel,
}


class _Numbered(dict[T, int], Generic[T]):
    """Numbers each value at first sight, so that a large wiki's data names it once."""

    def __missing__(self, value: T) -> int:
        number = self[value] = len(self)
        return number


def node_key(display: Display, paths: Mapping[Term, str], term: Term) -> str:
    """What the explorer's address calls a page, a missing page, a file or a URL."""
    return paths.get(term) or f"/{display.kind(term)}/{display.name(term)}"


@collector_paused()
def explorer_data(check: Check, today: date) -> bytes:
    compilation = check.compilation
    project, iris = compilation.project, compilation.site.iris
    display, nodes, texts = Display(compilation), _Numbered[Term](), _Numbered[str]()
    nodes.update({iris[path]: number for number, path in enumerate(compilation.pages)})
    relations = [_relation(compilation, display, each, nodes, texts) for each in display.edge_properties()]
    findings = [
        (
            nodes[iris[hit.path]],
            hit.line,
            *(texts[each] for each in (hit.severity, hit.rule, hit.message, hit.help)),
        )
        for hit in check.hits
    ]
    trend = compounding(compilation)
    return msgspec.json.encode(
        {
            "name": project.name,
            "today": today,
            "nodes": list(_nodes(compilation, display, list(nodes))),
            "relations": [each for each in relations if each["stated"] or each["inferred"]],
            "findings": findings,
            "rules": {rule.name: rule.description for rule in check.rules},
            "texts": list(texts),
            "compounding": trend | {"sentence": compounding_sentence(trend)},
        }
    )


def _relation(
    compilation: Compilation, display: Display, predicate: Term, nodes: _Numbered[Term], texts: _Numbered[str]
) -> dict[str, Any]:
    """Edges are flat runs of three numbers: from, to, and the line that states it or the reason's text."""
    facts, vocabulary = compilation.facts, compilation.project.vocabulary
    stated: list[int] = []
    for (subject, value), line in sorted(facts.stated.get(predicate, {}).items()):
        if is_iri(value):
            stated += (nodes[subject], nodes[value], line)
    inferred: list[int] = []
    reasons: dict[Reason, int] = {}
    for (subject, value), reason in sorted(facts.inferred.get(predicate, {}).items()):
        if is_iri(value) and is_iri(subject):
            if reason not in reasons:
                reasons[reason] = texts[because(display, predicate, reason)]
            inferred += (nodes[subject], nodes[value], reasons[reason])
    inverse = vocabulary.inverses.get(predicate)
    return {
        "name": display.name(predicate),
        "definition": vocabulary.definition(predicate),
        "inverse": inverse and display.name(inverse),
        "isMention": predicate == WG.mentions,
        "stated": stated,
        "inferred": inferred,
    }


def _nodes(compilation: Compilation, display: Display, terms: list[Term]) -> Iterator[dict[str, Any]]:
    details: dict[Term, dict[str, list[str]]] = defaultdict(dict)
    for key, predicate in _DETAILS.items():
        for subject, value in compilation.facts.stated.get(predicate, ()):
            details[subject].setdefault(key, []).append(text_of(value))
    for term in terms:
        node: dict[str, Any] = {"kind": display.kind(term), "name": display.name(term)}
        if path := compilation.site.paths.get(term):
            identity = compilation.statements.identities[path]
            is_content = identity.role == WG.ContentPage
            types = [kind for kind, _ in identity.types] if is_content else [identity.role]
            node |= details[term] | {
                "path": path,
                "title": identity.title,
                "types": list(dict.fromkeys(map(display.name, types))),
                "isContent": is_content,
            }
        yield node
