"""Users' text as part of a page, where it must not change the meaning of what stands around it."""

import re
from collections.abc import Iterable
from unicodedata import category

from wikigraph.base.errors import WikigraphError
from wikigraph.base.text import markdown_text, nfc, printable

_MARKUP = re.compile(r"[\\`*\[\]<|~]|%%|\$.*\$|-->|==|:[:/]|(?<!\w)[#_]|&#?\w+;|www\.|@")
# Comments, math and raw HTML pair up with text far away, and a definition redirects every link of its name.
_REACHES_OUT = re.compile(r"(?im)%%|\$\$|<!--|-->|</?(?:code|pre|script|style)\b|^[\s>]*\[[^\]\n]+\]:")
_STRUCTURE = re.compile(r"(?m)^\s*(?:#|```|~~~|<|[-=]+\s*$)")

# A span, and the text to put in its place.
Replacement = tuple[int, int, str]


def one_line(text: str, what: str) -> str:
    """A title or an id, with each run of white space as one space."""
    line = nfc(" ".join(text.split()))
    if bad := next((char for char in line if category(char) in ("Cc", "Cs")), None):
        raise WikigraphError(f"The {what} holds {bad!a}, which is not printable text. Leave it out.")
    return line


def inline(text: str) -> str:
    """One line that shows as it is. Ordinary text gets no backslashes, so that grep still finds it."""
    line = " ".join(text.split())
    return markdown_text(line) if _MARKUP.search(line) else printable(line)


def quotation(body: str) -> list[str]:
    """The lines of a block quote. Markdown that would reach out of it is shown as code."""
    if _REACHES_OUT.search(body):
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", body)))
        body = f"{fence}\n{body}\n{fence}"
    return [f"> {line}" if line else ">" for line in body.split("\n")]


def contained(body: str) -> list[str]:
    """The lines of a body that can neither start a section nor hide what follows. Quoted only if need be."""
    return quotation(body) if _STRUCTURE.search(body) or _REACHES_OUT.search(body) else body.split("\n")


def appended(text: str, addition: str) -> str:
    """With a blank line between the two."""
    if not text or text.endswith("\n\n"):
        return text + addition
    return text + ("\n" if text.endswith("\n") else "\n\n") + addition


def inserted(text: str, additions: dict[int, list[str]]) -> str:
    """With lines added after those of the given numbers. 0 is the top."""
    lines = text.split("\n")
    for after in sorted(additions, reverse=True):
        lines[after:after] = additions[after]
    return "\n".join(lines)


def replaced(text: str, replacements: Iterable[Replacement]) -> str:
    """Of two that overlap, the first is made."""
    data, parts, done = text.encode(), [], 0
    for start, end, new in sorted(set(replacements)):
        if start >= done:
            parts += [data[done:start], new.encode()]
            done = end
    return b"".join([*parts, data[done:]]).decode()
