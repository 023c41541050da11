"""RDF terms as their N-Triples text. Strings hash, sort and serialize faster than any term object."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from urllib.parse import quote

from wikigraph.base.patterns import lazy_pattern

Term = str
Pair = tuple[Term, Term]
Triple = tuple[Term, Term, Term]

PREFIXES = {
    "wg": "https://w3id.org/wikigraph#",
    "field": "https://w3id.org/wikigraph/field#",
    "type": "https://w3id.org/wikigraph/type#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "sh": "http://www.w3.org/ns/shacl#",
    "dcterms": "http://purl.org/dc/terms/",
    "prov": "http://www.w3.org/ns/prov#",
}


class Namespace:
    """`WG.Page` is the term `<https://w3id.org/wikigraph#Page>`."""

    def __init__(self, iri: str) -> None:
        self._start = "<" + iri

    def __getattr__(self, name: str) -> Term:
        if name.startswith("__"):
            raise AttributeError(name)
        term = self.__dict__[name] = f"{self._start}{name}>"
        return term

    def __getitem__(self, name: str) -> Term:
        return f"{self._start}{encode_iri_part(name)}>"

    def __contains__(self, term: Term) -> bool:
        return term.startswith(self._start)


WG, FIELD, TYPE, RDF, RDFS, OWL, XSD, SKOS, SH, DCTERMS, PROV = map(Namespace, PREFIXES.values())
# What only the reader and the built-in rules need. It is never exported.
PRIVATE = Namespace("https://w3id.org/wikigraph/private#")

# Beyond ASCII: what RFC 3987 allows in an IRI, less the spaces and direction marks that trip parsers.
IRI_UNICODE = (
    "\u00a1-\u167f\u1681-\u1fff\u2010-\u2027\u2030-\u205e\u2070-\u2fff\u3001-\ud7ff\uf900-\ufdcf"
    "\ufdf0-\ufefe\uff00-\uffef\U00010000-\U0001fffd\U00020000-\U0002fffd"
)
_IN_PATH = r"A-Za-z0-9\-._~!$&'()*+,;=:@/"
_NOT_IN_PATH = lazy_pattern(f"[^{_IN_PATH}{IRI_UNICODE}]+")
_NOT_IN_ASCII_PATH = lazy_pattern(f"[^{_IN_PATH}]+")  # Far quicker to compile.
_NOT_IN_LITERAL = lazy_pattern('["\\\\\x00-\x1f\x7f\x85\u2028\u2029]')
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def percent_encode(match: re.Match[str]) -> str:
    return quote(match[0], safe="", errors="surrogatepass")


def encode_iri_part(text: str) -> str:
    return (_NOT_IN_ASCII_PATH if text.isascii() else _NOT_IN_PATH).sub(percent_encode, text)


def literal(text: str, datatype: Term = "") -> Term:
    escaped = _NOT_IN_LITERAL.sub(_escape, text)
    return f'"{escaped}"^^{datatype}' if datatype else f'"{escaped}"'


def _escape(match: re.Match[str]) -> str:
    return _ESCAPES.get(match[0]) or f"\\u{ord(match[0]):04X}"


def is_literal(term: Term) -> bool:
    return term[0] == '"'


def is_iri(term: Term) -> bool:
    return term[0] == "<"


def text_of(term: Term) -> str:
    """A literal's text, or an IRI without its brackets."""
    if not is_literal(term):
        return term[1:-1] if is_iri(term) else term
    quoted = term[: term.rindex('"') + 1]
    return str(json.loads(quoted, strict=False)) if "\\" in quoted else quoted[1:-1]


def datatype_of(term: Term) -> Term:
    """Empty for plain and language-tagged text."""
    return term[term.rindex('"') + 3 :] if is_literal(term) and term[-1] == ">" else ""


@lru_cache(maxsize=4096)
def local_name(term: Term) -> str:
    return re.split("[#/:]", text_of(term))[-1]


def prefixed(term: Term, prefixes: Mapping[str, str]) -> str:
    """For people to read: a prefixed name, else the IRI."""
    for prefix, iri in prefixes.items():
        if term.startswith(iri, 1):
            return f"{prefix}:{term[len(iri) + 1 : -1]}"
    return text_of(term)


def ntriples(triples: Iterable[Triple]) -> str:
    return "".join([f"{s} {p} {o} .\n" for s, p, o in triples])
