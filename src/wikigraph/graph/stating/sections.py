"""The edges that links state by the section in which they stand."""

from bisect import bisect_left
from collections.abc import Iterator

from wikigraph.base.rdf import Term
from wikigraph.policy.vocabulary import Vocabulary
from wikigraph.read.page import Heading, Link, Page


def links_by_section(page: Page) -> Iterator[tuple[Heading, tuple[Link, ...]]]:
    """A section takes in its subsections, and not its own heading."""
    lines = [link.line for link in page.links]
    ends = [len(lines)] * 7  # By level, where a section that starts here would end.
    for heading in reversed(page.headings):
        yield heading, page.links[bisect_left(lines, heading.line + 1) : ends[heading.level]]
        ends[heading.level :] = [bisect_left(lines, heading.line)] * (7 - heading.level)


def section_edges(page: Page, vocabulary: Vocabulary) -> list[tuple[Link, Term]]:
    """In the page's order. A link that is typed by itself keeps just that type."""
    if not vocabulary.section_edges:
        return []
    found = [
        (link, edge)
        for heading, links in links_by_section(page)
        for name in vocabulary.section_names(heading.name, heading.level)
        for edge in vocabulary.section_edges.get(name, ())
        for link in links
        if not link.key
    ]
    return sorted(found, key=lambda each: each[0].line)
