"""A frontmatter scalar as an RDF literal."""

import re
from datetime import date, datetime

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import XSD, Term, literal
from wikigraph.read.page import Value

_NUMBER = lazy_pattern(r"-?(?:0|[1-9][0-9]{0,999})(\.[0-9]{1,999})?")
_TIMESTAMP = lazy_pattern(
    r"([0-9]{4}-[0-9]{2}-[0-9]{2})"
    r"(?:[Tt ]([0-9]{2}:[0-9]{2})(:[0-9]{2}(?:\.[0-9]+)?)? ?(Z|[+-](?:0[0-9]|1[0-3]):[0-5][0-9])?)?"
)


def date_literal(day: date) -> Term:
    return literal(day.isoformat(), XSD.date)


def typed_literal(value: Value) -> Term:
    """Only what YAML's every version agrees on gets a datatype, so `No`, `010` and `12:30` stay text."""
    text = value.text
    if value.style != "plain":
        return literal(text)
    if text in ("true", "True", "TRUE", "false", "False", "FALSE"):
        return literal(text.lower(), XSD.boolean)
    if number := _NUMBER.fullmatch(text):
        return literal(text, XSD.decimal if number[1] else XSD.integer)
    if stamp := _TIMESTAMP.fullmatch(text):
        day, minute, second, zone = stamp.groups()
        moment = f"{day}T{minute}{second or ':00'}{zone or ''}" if minute else day
        try:
            datetime.fromisoformat(moment)
        except ValueError:
            return literal(text)
        return literal(moment, XSD.dateTime if minute else XSD.date)
    return literal(text)


def tags_in(value: Value) -> list[str]:
    """`a, b` and `#a #b` are two tags each."""
    text = value.text.strip()
    parts = re.split(r"[,\s]+", text) if text.startswith("#") else text.split(",")
    return [tag for part in parts if (tag := part.strip().removeprefix("#"))]
