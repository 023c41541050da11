"""A page's tags, as Dataview and Bases match them."""

from collections.abc import Iterator
from itertools import accumulate

from wikigraph.base.text import fold_key, fold_name
from wikigraph.read.page import Page


def tags_of(page: Page) -> Iterator[str]:
    """Folded, from its keys and its text. `a/b` is also `a`."""
    in_keys = (value.text.lstrip("#") for value in page.values if fold_key(value.key) == "tags")
    for tag in (*in_keys, *(mark.text for mark in page.marks if mark.kind == "tag")):
        yield from levels_of(tag)


def levels_of(name: str) -> Iterator[str]:
    """A nested tag or a path, folded, with each one above it."""
    return accumulate(fold_name(name).split("/"), "{}/{}".format)
