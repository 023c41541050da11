"""The IRIs of pages, missing pages, files and URLs."""

import re
from collections.abc import Iterable
from functools import lru_cache

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import IRI_UNICODE, Term, encode_iri_part, percent_encode
from wikigraph.base.text import fold_name
from wikigraph.base.turtle import is_valid_iri
from wikigraph.read.discover import without_suffix

_NOT_IN_URL = lazy_pattern(rf"[^A-Za-z0-9\-._~!$&'()*+,;=:@/?%{IRI_UNICODE}]+|%(?![0-9A-Fa-f]{{2}})")
_AUTHORITY = lazy_pattern(r"([^:]+://)([^/?#]*)(.*)", re.DOTALL)
_DOT_SEGMENT = lazy_pattern(r"(?<![^/])\.\.?(?![^/])")


def _segments(path: str) -> str:
    """Stores and parsers resolve `..` away, which would merge different names."""
    encoded = encode_iri_part(path)
    return _DOT_SEGMENT.sub(lambda dots: "%2E" * len(dots[0]), encoded) if "." in encoded else encoded


def page_iri(base: str, path: str) -> Term:
    stem = without_suffix(path)
    return f"<{base}{_segments('.root/' + stem.rpartition('/')[2] if path.startswith('../') else stem)}>"


def page_iris(base: str, paths: Iterable[str]) -> dict[str, Term]:
    """Of `a.md` and `a.markdown`, the `.md` has the plain IRI and the other keeps its extension."""
    iris, taken = {}, set()
    for path in sorted(paths, key=lambda each: not each.endswith(".md")):
        iri = page_iri(base, path)
        if iri in taken:
            iri = f"{iri[:-1]}%2E{path.rpartition('.')[2]}>"
        taken.add(iri)
        iris[path] = iri
    return iris


def missing_iri(base: str, name: str) -> Term:
    return f"<{base}.missing/{_segments(fold_name(name))}>"


def file_iri(base: str, path: str) -> Term:
    return f"<{base}.file/{_segments(path)}>"


@lru_cache(maxsize=4096)
def url_iri(url: str) -> Term:
    """The URL, with whatever an IRI may not hold percent-encoded."""
    if url.count("#") < 2 and url.isascii() and is_valid_iri(url):
        return f"<{url}>"
    start, rest = "", url
    if parts := _AUTHORITY.fullmatch(url):
        scheme, host, rest = parts.groups()
        hosts = (host if host.isascii() else "%", _NOT_IN_URL.sub(percent_encode, host))
        valid = next((each for each in hosts if is_valid_iri(scheme + each)), None)
        start = scheme + (re.sub(r"[^A-Za-z0-9.-]+", percent_encode, host) if valid is None else valid)
    return "<" + start + "#".join(_NOT_IN_URL.sub(percent_encode, part) for part in rest.split("#", 1)) + ">"
