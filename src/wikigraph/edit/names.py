"""File names that are safe on every system, and in the manner of a wiki's other names."""

import re
from collections import Counter
from unicodedata import category

from wikigraph.base.errors import WikigraphError
from wikigraph.base.text import shorten
from wikigraph.graph.site import Site
from wikigraph.read.discover import name_of, without_suffix

# What some file system forbids, and what would break a link to the page.
_UNSAFE = set('<>:"/\\|?*#^[]{}%`$')
_WINDOWS_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])(?= *\.|\Z)")
_MOST_BYTES = 150


def safe_name(text: str, separator: str = " ") -> str:
    """Without an extension."""
    kept = "".join(" " if char in _UNSAFE or category(char)[0] == "C" else char for char in text)
    words = [word for word in without_suffix(kept).split() if word.strip(".")]
    name = separator.join(words).encode()[:_MOST_BYTES].decode(errors="ignore").strip(". -")
    if not name:
        raise WikigraphError(f"'{shorten(text)}' gives no file name. Put a letter or a digit in it.")
    if device := _WINDOWS_DEVICE.match(name):
        return f"{device[0]}{separator}page{name[device.end() :]}"
    return name


def page_name(site: Site, title: str) -> str:
    """`Barn Owl`, `Barn-Owl`, `barn-owl` or `barn_owl`, as most names of several words are here."""
    manners: Counter[tuple[str, bool]] = Counter()
    for name in map(name_of, site.listing.pages):
        separator = next((each for each in " -_" if each in name.strip("_")), None)
        is_telling = separator and not re.search(r"\d", name)  # Dates and numbered pages have their own.
        if separator and is_telling:
            manners[separator, separator != " " and name.islower()] += 1
    separator, is_lower = manners.most_common(1)[0][0] if manners else (" ", False)
    return safe_name(title.lower() if is_lower else title, site.flavor.separator or separator)


def plural(noun: str) -> str:
    if noun.endswith("is"):
        return noun[:-2] + "es"
    if re.search(r"[^aeiou]y\Z", noun):
        return noun[:-1] + "ies"
    if noun.endswith("s") and not re.search(r"(?:ss|us|alias|atlas|bias|canvas|lens)\Z", noun):  # It is one.
        return noun
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")
