"""Every unambiguous way to write a day."""

from datetime import date, timedelta
from functools import lru_cache
from unicodedata import normalize

from wikigraph.base.patterns import lazy_pattern

_MONTH_NAMES = (
    "january januar janvier enero janeiro gennaio januari",
    "february februar février febrero fevereiro febbraio februari",
    "march märz mars marzo março maart",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august août agosto augustus",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dezembro dicembre",
)
_TIME = (
    r"(?:(?:t|,? (?:at |- )?|_)\d{1,2}[:.h时時]?\d\d[\d:.,分秒]* ?(?:[ap]\.?m\.?)?"
    r" ?(?:[a-z]{1,5})? ?(?:[+-][\d:]{1,5})?(?: ?[(\[][^)\]]*[)\]])?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er)?"
_NAMED_MONTH = r"(?P<month>[^\W\d_]{3,10})\.?"
_ISO_DAY = lazy_pattern("[0-9]{4}-[0-9]{2}-[0-9]{2}")
_EPOCH = lazy_pattern("1[0-9]{9}(?:[0-9]{3})?")  # Seconds or milliseconds, from 2001 to 2033.
_FORMS = [
    lazy_pattern(_WEEKDAY + form + r"(?:(?:,| -)? \(?(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\)?)?" + _TIME)
    for form in (
        r"(?P<year>\d{4}) ?[-/.年년 ] ?(?P<month>\d{1,2}) ?[-/.月월 ] ?(?P<day>\d{1,2})[日일.]?",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?:\d{4}|\d{6}|\d{9})?",
        rf"{_DAY}\.?[ /-]?(?:of |de )?{_NAMED_MONTH},?[ /-]?(?:de )?(?P<year>\d{{4}})",
        rf"{_NAMED_MONTH}[ /-]{_DAY}(?:, ?|[ /-])(?P<year>\d{{4}})",
        rf"(?P<year>\d{{4}})[ /-]{_NAMED_MONTH}[ /-]{_DAY}",
        r"(?P<first>\d{1,2})[-/.] ?(?P<second>\d{1,2})[-/.] ?(?P<year>\d{4})",
    )
]


@lru_cache(maxsize=4096)
def parse_date(text: str) -> date | None:
    """The day as written, whatever the time zone. None if it is impossible or could be two days."""
    if _ISO_DAY.fullmatch(text):  # The usual spelling, which spares compiling the others.
        return _day(*map(int, text.split("-")))
    if _EPOCH.fullmatch(text):
        return date(1970, 1, 1) + timedelta(seconds=int(text[:10]))
    text = " ".join(normalize("NFKC", text[:200]).lower().replace("–", "-").split())
    parts = next((match.groupdict() for form in _FORMS if (match := form.fullmatch(text))), None)
    if parts is None:
        return None
    if "first" in parts:
        month, day = sorted((int(parts["first"]), int(parts["second"])))
        if day <= 12 and month != day:
            return None
    else:
        month, day = _month(parts["month"]), int(parts["day"])
    return _day(int(parts["year"]), month, day)


def _day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _month(text: str) -> int:
    if text.isdecimal():
        return int(text)
    months = [n for n, names in enumerate(_MONTH_NAMES, 1) if f" {text}" in f" {names}"]
    return months[0] if len(months) == 1 else 0
