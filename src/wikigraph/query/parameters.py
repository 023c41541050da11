"""A parameter's value as an RDF term."""

import re
from collections.abc import Callable
from math import isfinite

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import RDF, TYPE, WG, XSD, Term, literal
from wikigraph.base.text import fold_key, nfc, snake
from wikigraph.base.turtle import is_valid_iri
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.iris import file_iri, missing_iri, url_iri
from wikigraph.graph.literals import typed_literal
from wikigraph.policy.project import Project
from wikigraph.read.links import is_url
from wikigraph.read.page import Value


def literal_parameter(value: object) -> Term:
    """Numbers, dates, `true` and `false` get their datatype. The rest, and anything quoted, is text."""
    if isinstance(value, float) and isfinite(value):  # A decimal, as in frontmatter, or it would match none.
        from decimal import Decimal

        return literal(format(Decimal(str(value)), "f"), XSD.decimal)
    text = str(value).strip()
    if quoted := re.fullmatch(r'"(.*)"', text, re.DOTALL):
        return literal(quoted[1])
    return typed_literal(Value("", text, 1))


def parameter_term(name: str, value: object, project: Project, compiled: Callable[[], Compilation]) -> Term:
    """`page`, `type` and `tag` are read as in frontmatter. Under any name, so are `[[Page]]` and `<iri>`."""
    text = nfc(str(value).strip()).encode(errors="replace").decode()
    if re.fullmatch("<[^<>]*>", text):
        if not is_valid_iri(text[1:-1]):
            raise WikigraphError(f"The parameter '{name}' is not an absolute IRI: {text}")
        return text
    if name == "page" or (text.startswith("[[") and text.endswith("]]")):
        return url_iri(text) if is_url(text) else _linked(text, compiled())
    if name == "type":
        return project.vocabulary.types.get(fold_key(text)) or TYPE[snake(text)]
    if name == "tag":
        return literal(text.removeprefix("#"))
    return literal_parameter(text if isinstance(value, str) else value)


def _linked(text: str, compilation: Compilation) -> Term:
    site = compilation.site
    found = site.resolver.link(text.removeprefix("[[").removesuffix("]]").partition("|")[0], "")
    if found.kind == "file":
        return file_iri(site.project.base, found.path)
    if found.kind == "missing":  # Asking about a missing page makes sense if something links to it.
        missing = missing_iri(site.project.base, found.path)
        if compilation.facts.holds(missing, RDF.type, WG.MissingPage):
            return missing
    return site.iris[site.find_page(text)]
