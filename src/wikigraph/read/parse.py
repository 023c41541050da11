"""One file's bytes as a Page."""

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.text import FALLBACK_ENCODING, sniff, unix_lines
from wikigraph.read.blocks import Block, find_blocks
from wikigraph.read.body_keys import inline_values, record_values
from wikigraph.read.markdown import ERASE, scan_body
from wikigraph.read.page import Limits, Page, Problem, Syntax, Unreadable, unreadable
from wikigraph.read.sketch import sketch
from wikigraph.read.values import read_values

_USUAL = Syntax()
_CONTROL = lazy_pattern(rb"\xc2[\x80-\x9f]")


def parse_page(data: bytes, limits: Limits, syntax: Syntax = _USUAL) -> Page:
    if data.startswith(b"\0GITCRYPT\0"):
        return unreadable("it is encrypted with git-crypt", "locked")
    _, encoding, text = sniff(data)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        return unreadable(f"it has a NUL byte in line {line:,}, as a binary file would", "binary")
    text = unix_lines(text)
    blocks = find_blocks(text)
    try:
        head = text[: blocks[-1].end].encode() if blocks else b""
        # Frontmatter is not rendered, so a tool's own order of label and target does not hold there.
        values, problems = read_values(blocks, head, limits, _USUAL)
        body = blanked(text, blocks)
        (links, headings, marks), is_prose = scan_body(body, syntax)
        if syntax.inline_keys != "none":
            values += inline_values(body, syntax, is_prose)
        record = record_values(body, headings, links, is_prose)
    except Unreadable as cause:
        return unreadable(str(cause))
    except BaseException as error:
        # A panic in the Rust parser is no Exception, and has no class that could be imported.
        is_failure = isinstance(error, Exception) or type(error).__name__ == "PanicException"
        if not is_failure or isinstance(error, MemoryError):
            raise
        return unreadable(f"the parser failed on it with {type(error).__name__}")
    if encoding == FALLBACK_ENCODING:
        if _CONTROL.search(head):  # What YAML refuses is then the encoding's fault.
            problems.clear()
        problems.append(Problem("bad-encoding", _first_bad_line(data), "The file is not UTF-8"))
    return Page(tuple(values), links, headings, marks, tuple(problems), record, sketch(body))


def blanked(text: str, blocks: list[Block]) -> bytes:
    """The page with spaces for its frontmatter, so that every offset and line stays."""
    parts, done = [], 0
    for block in blocks:
        parts += [text[done : block.start].encode(), text[block.start : block.end].encode().translate(ERASE)]
        done = block.end
    return b"".join([*parts, text[done:].encode()])


def _first_bad_line(data: bytes) -> int:
    good = data.decode(errors="replace").partition("\ufffd")[0]
    return unix_lines(good).count("\n") + 1
