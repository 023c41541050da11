"""A heading's plain text, and the name that shapes know it by."""

from functools import lru_cache

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.text import nfc

_MARKUP = lazy_pattern(r"[*_`\[<&\\~]")
_NUMBERING = lazy_pattern(
    r"\(?(?:\d{1,3}(?:\.\d{1,3})*(?:[.):、]\s*(?!\d)|\s+[-–—:]\s+)|(?:[ivx]{1,4}|[a-z])[.)]\s+)"
    r"|\d{1,2}(?:\.\d{1,3})*\s+|[一二三四五六七八九十]{1,3}、"
)
_DECORATION = lazy_pattern("^[\u2190-\u2bff\ufe0f\u200d\U0001f000-\U0001faff\\s]+")
_TRAILING = " .:;,!?…。：！？-–—"


def plain_heading(source: str) -> str:
    """The text of a heading's inline markdown."""
    if not _MARKUP.search(source):
        return " ".join(source.split())
    import pyromark

    options = pyromark.Options.ENABLE_WIKILINKS | pyromark.Options.ENABLE_STRIKETHROUGH
    events = pyromark.events("# " + " ".join(source.split()), options=options)
    parts = (str(event.get("Text") or event.get("Code") or "") for event in events if isinstance(event, dict))
    return " ".join("".join(parts).split())


@lru_cache(maxsize=4096)
def section_name(heading: str) -> str:
    """In lower case, without numbering, a leading emoji or trailing punctuation."""
    name = heading.lower().strip() if heading.isascii() else _DECORATION.sub("", nfc(heading.lower()))
    if numbering := _NUMBERING.match(name):
        name = name[numbering.end() :] or name
    return name.rstrip(_TRAILING) or heading.lower()
