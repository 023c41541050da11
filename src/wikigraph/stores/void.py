"""A published wiki, described in the VoID vocabulary."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import date

from wikigraph.base.rdf import DCTERMS, PREFIXES, RDF, WG, XSD, Namespace, Term, Triple, literal, text_of
from wikigraph.export.dataset import Dataset
from wikigraph.export.turtle import turtle_text
from wikigraph.graph.literals import date_literal
from wikigraph.stores.graphs import configured_graphs

_VOID_IRI = "http://rdfs.org/ns/void#"
VOID = Namespace(_VOID_IRI)


def void_description(dataset: Dataset, dumps: Mapping[str, str], today: date) -> str:
    """`dumps` has each file's name and its format's IRI. The names stay relative, so the files can move."""
    wiki, triples = f"<{dataset.base}>", list(dataset.triples())
    described = [
        (wiki, RDF.type, VOID.Dataset),
        (wiki, DCTERMS.title, literal(dataset.compilation.project.name)),
        (wiki, DCTERMS.issued, date_literal(today)),
        (wiki, VOID.uriSpace, literal(dataset.base)),
        (wiki, VOID.vocabulary, f"<{PREFIXES['wg'].removesuffix('#')}>"),
        (wiki, VOID.triples, _number(len(triples))),
        (wiki, VOID.entities, _number(len(dataset.compilation.pages))),
        (wiki, VOID.distinctSubjects, _number(len({subject for subject, _, _ in triples}))),
        *((wiki, VOID.dataDump, f"<{name}>") for name in dumps),
        *((wiki, VOID.feature, f"<{syntax}>") for syntax in dumps.values()),
        *_partitions(wiki, triples),
        *_linksets(wiki, dataset),
    ]
    return turtle_text(described, dataset.prefixes | {"void": _VOID_IRI})


def _number(count: int) -> Term:
    return literal(str(count), XSD.integer)


def _partitions(wiki: Term, triples: list[Triple]) -> Iterator[Triple]:
    classes = Counter(value for _, predicate, value in triples if predicate == RDF.type and value[0] == "<")
    properties = Counter(predicate for _, predicate, _ in triples)
    for name, counts, total, size in (
        ("class", classes, VOID.classes, VOID.entities),
        ("property", properties, VOID.properties, VOID.triples),
    ):
        yield wiki, total, _number(len(counts))
        for number, (term, count) in enumerate(sorted(counts.items()), 1):
            part = f"_:{name}{number}"
            yield wiki, VOID[f"{name}Partition"], part
            yield part, VOID[name], term
            yield part, size, _number(count)


def _linksets(wiki: Term, dataset: Dataset) -> Iterator[Triple]:
    targets = [text_of(value) for _, value in dataset.compilation.facts.pairs(WG.crossWikiLink)]
    others = set(configured_graphs(dataset.compilation.project).values()) - {dataset.base}
    for number, base in enumerate(sorted(others), 1):
        if count := sum(target.startswith(base) for target in targets):
            links = f"_:links{number}"
            yield wiki, VOID.subset, links
            yield links, RDF.type, VOID.Linkset
            yield links, VOID.subjectsTarget, wiki
            yield links, VOID.objectsTarget, f"<{base}>"
            yield links, VOID.linkPredicate, WG.crossWikiLink
            yield links, VOID.triples, _number(count)
