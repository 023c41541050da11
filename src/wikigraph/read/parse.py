"""One file's bytes as a Page."""

from wikigraph.base.text import FALLBACK_ENCODING, sniff, unix_lines
from wikigraph.read.blocks import body_of, find_blocks
from wikigraph.read.markdown import scan_markdown
from wikigraph.read.page import Limits, Page, Problem, Unreadable, unreadable
from wikigraph.read.values import read_values


def parse_page(data: bytes, limits: Limits) -> Page:
    _, encoding, text = sniff(data)
    if "\0" in text:
        return unreadable("it is a binary file")
    text = unix_lines(text)
    blocks = find_blocks(text)
    try:
        values, problems = read_values(blocks, limits)
        links, headings, marks = scan_markdown(body_of(text, blocks))
    except Unreadable as cause:
        return unreadable(str(cause))
    except BaseException as error:
        # A panic in the Rust parser is no Exception, and has no class that could be imported.
        is_failure = isinstance(error, Exception) or type(error).__name__ == "PanicException"
        if not is_failure or isinstance(error, MemoryError):
            raise
        return unreadable(f"the parser failed on it with {type(error).__name__}")
    if encoding == FALLBACK_ENCODING:
        problems.append(Problem("bad-encoding", _first_bad_line(data), "The file is not UTF-8"))
    return Page(tuple(values), links, headings, marks, tuple(problems))


def _first_bad_line(data: bytes) -> int:
    good = data.decode(errors="replace").partition("\ufffd")[0]
    return unix_lines(good).count("\n") + 1
