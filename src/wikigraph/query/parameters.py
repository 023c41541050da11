"""A parameter's text as an RDF term."""

import re

from wikigraph.base.rdf import XSD, Term, literal
from wikigraph.graph.literals import typed_literal
from wikigraph.read.page import Value


def literal_parameter(value: object) -> Term:
    """Numbers, dates, `true` and `false` get their datatype. Anything else, or anything in quotes, is text."""
    if isinstance(value, float):
        return literal(repr(value), XSD.double)
    text = str(value).strip()
    if quoted := re.fullmatch(r'"(.*)"', text, re.DOTALL):
        return literal(quoted[1])
    return typed_literal(Value("", text, 1))
