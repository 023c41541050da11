"""JSON-LD with a context, one node a line. Oxigraph's own writer has no `@type`, which framing needs."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import groupby
from operator import itemgetter

import msgspec

from wikigraph.base.rdf import RDF, Term, Triple, datatype_of, is_iri, is_literal, text_of
from wikigraph.base.text import inert_json


def jsonld_lines(triples: list[Triple], prefixes: Mapping[str, str]) -> Iterator[str]:
    """The triples are sorted. Properties and types are shortened, and a node's `@id` is its full IRI."""
    context = _context(triples, prefixes)

    @cache
    def short(term: Term) -> str:
        text = text_of(term)
        for prefix, iri in context.items():
            if text.startswith(iri) and text[len(iri) :] and not text.startswith("//", len(iri)):
                return f"{prefix}:{text[len(iri) :]}"
        return text

    def value(term: Term) -> object:
        if not is_literal(term):
            return {"@id": text_of(term)}
        if datatype := datatype_of(term):
            return {"@value": text_of(term), "@type": short(datatype)}
        language = term[term.rindex('"') + 2 :]
        return {"@value": text_of(term), "@language": language} if language else text_of(term)

    yield f'{{"@context":{_json(context)},\n"@graph":['
    for number, (subject, own) in enumerate(groupby(triples, itemgetter(0))):
        values: dict[str, list[object]] = {}
        for _, predicate, term in own:
            if predicate == RDF.type and not is_literal(term):
                values.setdefault("@type", []).append(short(term))
            else:
                values.setdefault(short(predicate), []).append(value(term))
        yield (",\n" if number else "\n") + _json({"@id": text_of(subject), **values})
    yield "\n]}\n"


def _context(triples: list[Triple], prefixes: Mapping[str, str]) -> dict[str, str]:
    """The prefixes that JSON-LD takes, less any that is also the scheme of an IRI, which it would expand."""
    terms = {term for triple in triples for term in triple}
    iris = {*map(text_of, filter(is_iri, terms)), *map(text_of, filter(None, map(datatype_of, terms)))}
    schemes = {iri.partition(":")[0] for iri in (*iris, *prefixes.values())}
    return {
        prefix: iri
        for prefix, iri in sorted(prefixes.items())
        if prefix and prefix not in schemes and iri.endswith(("/", "#", ":"))
    }


def _json(value: object) -> str:
    return inert_json(msgspec.json.encode(value).decode())
