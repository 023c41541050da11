"""The XSD datatypes that a key may declare."""

from math import inf

# Each kind of whole number, with its least and its greatest value.
INTEGERS: dict[str, tuple[float, float]] = {
    "integer": (-inf, inf),
    "nonNegativeInteger": (0, inf),
    "positiveInteger": (1, inf),
    "nonPositiveInteger": (-inf, 0),
    "negativeInteger": (-inf, -1),
}
for _name, _bits in (("byte", 8), ("short", 16), ("int", 32), ("long", 64)):
    INTEGERS[_name] = (-(2 ** (_bits - 1)), 2 ** (_bits - 1) - 1)
    INTEGERS[f"unsigned{_name.title()}"] = (0, 2**_bits - 1)

# By local name, each with a value that it takes.
EXAMPLES = {
    **{name: "-7" if most < 1 else "7" for name, (_, most) in INTEGERS.items()},
    **dict.fromkeys(("decimal", "double", "float"), "7.5"),
    **dict.fromkeys(("string", "normalizedString", "token"), "one line"),
    "boolean": "true",
    "date": "2026-03-31",
    "dateTime": "2026-03-31T14:30",
    "dateTimeStamp": "2026-03-31T14:30Z",
    "time": "14:30",
    "gYear": "2026",
    "gYearMonth": "2026-03",
    "duration": "PT1H30M",
    "anyURI": "https://example.org/",
    "language": "en-GB",
}
