"""A frontmatter scalar as an RDF literal."""

import re
from datetime import date, datetime

from wikigraph.base import xsd
from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import XSD, Term, literal, local_name, text_of
from wikigraph.read.dates import parse_date
from wikigraph.read.page import Value

_NUMBER = lazy_pattern(r"-?(?:0|[1-9][0-9]{0,999})(\.[0-9]{1,999})?")
_TIMESTAMP = lazy_pattern(
    r"([0-9]{4}-[0-9]{2}-[0-9]{2})"
    r"(?:[Tt ]([0-9]{2}:[0-9]{2})(:[0-9]{2}(?:\.[0-9]+)?)? ?(Z|[+-](?:0[0-9]|1[0-3]):[0-5][0-9])?)?"
)
_DECIMAL = r"[+-]?(?:[0-9]{1,999}(?:\.[0-9]{0,999})?|\.[0-9]{1,999})"
_WHOLE = lazy_pattern(r"([+-]?[0-9]{1,999})(?:\.0*)?")
_TIME = lazy_pattern(r"([01]?[0-9]|2[0-3])(:[0-5][0-9])(:[0-5][0-9](?:\.[0-9]+)?)?(Z|[+-]\d\d:\d\d)?")
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), "true") | dict.fromkeys(
    ("false", "no", "off", "0"), "false"
)
# The datatypes that take a text just as it is, if it has this form.
_FORMS = {
    "decimal": _DECIMAL,
    **dict.fromkeys(("double", "float"), _DECIMAL + "(?:[eE][+-]?[0-9]+)?|-?INF|NaN"),
    "gYear": "-?[0-9]{4}",
    "gYearMonth": "-?[0-9]{4}-(?:0[1-9]|1[0-2])",
    "duration": r"-?P(?=.)(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?=.)(?:\d+H)?(?:\d+M)?(?:\d+(?:\.\d+)?S)?)?",
    "anyURI": r"[^\s<>]+",
    "language": "[a-zA-Z]{1,8}(?:-[a-zA-Z0-9]{1,8})*",
    "normalizedString": r"[^\t\n\r]*",
    "token": r"\S+(?: \S+)*",
}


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


def literal_as(text: str, datatype: Term) -> Term | None:
    """None if the text is no certain value of that datatype. `1,5` is no number, and `92` no year."""
    form = _lexical_form(text.replace("−", "-"), local_name(datatype))
    return None if form is None else literal(form, datatype)


def _lexical_form(text: str, name: str) -> str | None:
    if name in _FORMS and re.fullmatch(_FORMS[name], text, re.ASCII):
        return text
    if name in xsd.INTEGERS:
        whole, (least, most) = _WHOLE.fullmatch(text), xsd.INTEGERS[name]
        return str(int(whole[1])) if whole and least <= int(whole[1]) <= most else None
    if name == "boolean":
        return _BOOLEANS.get(text.lower())
    if name == "time" and (time := _TIME.fullmatch(text)):
        return f"{time[1]:0>2}{time[2]}{time[3] or ':00'}{time[4] or ''}"
    if name == "gYear" and re.fullmatch("[0-9]{3}", text):
        return "0" + text
    if name in ("gYear", "gYearMonth") and (day := parse_date(text)):
        return day.isoformat()[: 4 if name == "gYear" else 7]
    if name in ("dateTime", "dateTimeStamp"):
        return _moment(text, needs_zone=name == "dateTimeStamp")
    return None


def _moment(text: str, *, needs_zone: bool) -> str | None:
    """A day alone stands for its start, as in XSD's own casts."""
    stamp = _TIMESTAMP.fullmatch(text)
    if not (day := parse_date(text)) or (needs_zone and not (stamp and stamp[4])):
        return None
    if stamp and stamp[2]:
        term = typed_literal(Value("", text, 1))
        return text_of(term) if term.endswith(">") else None
    has_time = len(re.findall("[0-9]", text)) > 8 or len(re.findall("[0-9]+", text)) > 3 or ":" in text
    return None if has_time else f"{day.isoformat()}T00:00:00"


def tags_in(value: Value) -> list[str]:
    """`a, b` and `#a #b` are two tags each."""
    text = value.text.strip()
    parts = re.split(r"[,\s]+", text) if text.startswith("#") else text.split(",")
    return [tag for part in parts if (tag := part.strip().removeprefix("#"))]
