"""Turtle that people can read and diff: sorted, one value a line, the same bytes on every machine."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import DCTERMS, PRIVATE, RDF, RDFS, WG, Pair, Term, Triple, datatype_of, is_iri
from wikigraph.base.turtle import Document
from wikigraph.policy.declarations import public_ontology

Relations = Mapping[Term, Iterable[Pair]]
_LOCAL_NAME = lazy_pattern(r"[A-Za-z_](?:[\w.-]*\w)?", re.ASCII)
_FIRST = (RDF.type, WG.path, DCTERMS.title, RDFS.label)


def by_predicate(triples: Iterable[Triple]) -> dict[Term, list[Pair]]:
    relations = defaultdict(list)
    for subject, predicate, value in triples:
        relations[predicate].append((subject, value))
    return relations


class TurtleWriter:
    def __init__(self, prefixes: Mapping[str, str]) -> None:
        self._prefixes = prefixes
        self._short: dict[Term, str] = {}

    def header(self) -> str:
        return "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in sorted(self._prefixes.items()))

    def shorten(self, term: Term) -> str:
        short = term
        if datatype := datatype_of(term):
            short = term.removesuffix(datatype) + self.shorten(datatype)
        elif is_iri(term):
            for prefix, iri in self._prefixes.items():
                if term.startswith(iri, 1) and _LOCAL_NAME.fullmatch(local := term[len(iri) + 1 : -1]):
                    short = f"{prefix}:{local}"
        self._short[term] = short
        return short

    def statements(self, relations: Relations) -> Iterator[str]:
        """One block a subject."""
        short, shorten = self._short.get, self.shorten
        blocks: dict[Term, list[str]] = defaultdict(list)
        for predicate in sorted(
            relations, key=lambda p: (_FIRST.index(p) if p in _FIRST else len(_FIRST), p)
        ):
            values: dict[Term, list[str]] = defaultdict(list)
            for subject, value in relations[predicate]:
                values[subject].append(short(value) or shorten(value))
            verb, separator = (
                ("a ", ", ") if predicate == RDF.type else (shorten(predicate) + " ", ",\n        ")
            )
            for subject, shown in values.items():
                shown.sort()
                blocks[subject].append(verb + separator.join(shown))
        for subject in sorted(blocks):
            yield (
                f"\n{short(subject) or shorten(subject)}\n    "
                + " ;\n    ".join(blocks.pop(subject))
                + " .\n"
            )


def turtle_text(triples: Iterable[Triple], prefixes: Mapping[str, str]) -> str:
    writer = TurtleWriter(prefixes)
    return writer.header() + "".join(writer.statements(by_predicate(triples)))


def ontology_turtle(ontology: Document, prefixes: Mapping[str, str]) -> str:
    return turtle_text(public_ontology(ontology), prefixes)


def public_turtle(document: Document, prefixes: Mapping[str, str]) -> str:
    """Shapes, without the terms that only steer wikigraph."""
    return turtle_text((triple for triple in document.triples if triple[1] not in PRIVATE), prefixes)
