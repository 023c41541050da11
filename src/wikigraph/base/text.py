"""Decoding text, and comparing and printing it."""

import codecs
import re
from functools import lru_cache
from pathlib import Path
from unicodedata import category, normalize

from wikigraph.base.errors import error_in
from wikigraph.base.patterns import lazy_pattern

_BOMS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
# Five bytes have no meaning in Windows-1252. They map to themselves, as in browsers, so none is lost.
_WINDOWS_1252 = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))
NOT_IN_XML = lazy_pattern("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CONTROL = lazy_pattern("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ACTIVE_IN_JSON = lazy_pattern("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_CAMEL_HUMP = lazy_pattern(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_SEPARATORS = lazy_pattern(r"[\s_-]+")
FALLBACK_ENCODING = "cp1252"


def sniff(data: bytes) -> tuple[bytes, str, str]:
    """The byte order mark, the encoding and the text of a file, with its line ends as they are."""
    bom, encoding = next(((bom, name) for bom, name in _BOMS if data.startswith(bom)), (b"", "utf-8"))
    try:
        return bom, encoding, data[len(bom) :].decode(encoding)
    except UnicodeDecodeError:
        return bom, FALLBACK_ENCODING, codecs.charmap_decode(data[len(bom) :], "strict", _WINDOWS_1252)[0]


def encode_as(text: str, encoding: str) -> bytes:
    """The reverse of `sniff`, less the byte order mark."""
    if encoding == FALLBACK_ENCODING:
        return codecs.charmap_encode(text, "strict", codecs.charmap_build(_WINDOWS_1252))[0]
    return text.encode(encoding)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def decode(data: bytes) -> str:
    return unix_lines(sniff(data)[2])


def read_text(file: Path) -> str:
    try:
        return decode(file.read_bytes())
    except OSError as error:
        raise error_in(file, None, f"cannot be read ({error.strerror}).") from error


def nfc(text: str) -> str:
    return text if text.isascii() else normalize("NFC", text)


def fold_name(name: str) -> str:
    """Equal for names that differ only in case, or in space against `-` against `_`."""
    return plain_spaces(nfc(name.casefold())).replace(" ", "-").replace("_", "-")


def plain_spaces(name: str) -> str:
    """A no-break space comes with pasted text, and a narrow one with the name of a screenshot on macOS."""
    return name if name.isascii() else name.replace("\u00a0", " ").replace("\u202f", " ")


@lru_cache(maxsize=4096)
def fold_key(key: str) -> str:
    """Equal for every spelling of a key or type: `derived_from`, `derivedFrom`, `Derived From`."""
    return _SEPARATORS.sub("", nfc(key.casefold()))


@lru_cache(maxsize=4096)
def snake(key: str) -> str:
    parts = (_SEPARATORS.sub("_", _CAMEL_HUMP.sub("_", part.strip())) for part in key.split("."))
    return nfc(".".join(parts).lower())


def letters(text: str) -> str:
    """Only the letters, marks and digits, so that a heading equals its anchor in any editor's style."""
    text = nfc(text.casefold())
    if text.isascii():
        return re.sub("[^a-z0-9]+", "", text)
    return "".join(char for char in text if category(char)[0] in "LMN" and char != "\ufe0f")


def printable(text: str) -> str:
    """One line that cannot move a terminal's cursor or start a new command in a CI log."""
    text = text.replace("##[", "## [")  # The older form of a workflow command works anywhere in a line.
    if text.isprintable():
        return text
    return _CONTROL.sub(lambda match: " " if match[0] in "\n\t" else ascii(match[0])[1:-1], text)


def inert_json(text: str) -> str:
    """The same JSON, with escapes for what it allows raw and a terminal or a CI log would act on."""
    return _ACTIVE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text).replace("##[", "##\\u005b")


def markdown_text(text: str) -> str:
    """One line that markdown shows as it is, in a table cell too, and in which it finds no link."""
    return re.sub(r"[\\`*_\[\]<>|&#$%~=@]|:(?=//|:)|(?<=www)\.", r"\\\g<0>", printable(text))


def shorten(text: str, most: int = 120) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
