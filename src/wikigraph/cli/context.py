"""`wikigraph context` and `wikigraph search`."""

import functools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import msgspec

from wikigraph.base.text import counted
from wikigraph.cli.options import Location, format_option, from_here, print_json, reads_wiki, say
from wikigraph.retrieval.context import BUDGETS, Depth, context_for
from wikigraph.retrieval.page_facts import Filter
from wikigraph.retrieval.search import USUAL_LIMIT, match_text
from wikigraph.retrieval.search import search as search_in
from wikigraph.retrieval.search_index import SearchIndex


def _filter_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds `--type`, `--tag` and `--since`. The command gets `only`."""

    @click.option("--type", "types", multiple=True, metavar="TYPES", help="Only pages of any of these types.")
    @click.option("--tag", "tags", multiple=True, metavar="TAGS", help="Only pages with all of these tags.")
    @click.option("--since", metavar="DAY", help="Only pages dated from then on: YYYY-MM-DD, 7d or 2w.")
    @functools.wraps(command)
    def filtered(types: tuple[str, ...], tags: tuple[str, ...], since: str | None, **others: Any) -> Any:
        return command(only=Filter.of(types, tags, since), **others)

    return filtered


def _joined(words: tuple[str, ...]) -> str:
    if words[1:] and (" " in words[0] or "/" in words[-1]) and os.path.isdir(words[-1]):
        raise click.UsageError(f"{words[-1]} is a folder. To ask that wiki, write --wiki {words[-1]}.")
    return " ".join(words)


@click.command()
@click.argument("question", nargs=-1, required=True)
@click.option(
    "--depth",
    type=click.Choice(list(BUDGETS)),
    default="standard",
    show_default=True,
    help="1,500, 3,000 or 8,000 tokens.",
)
@click.option(
    "--budget",
    type=click.IntRange(min=1),
    metavar="TOKENS",
    help="Overrides the depth's budget. A token is 4 bytes.",
)
@_filter_options
@format_option("text", "json")
@reads_wiki()
def context(
    location: Location,
    question: tuple[str, ...],
    depth: Depth,
    budget: int | None,
    only: Filter,
    output_format: str,
) -> None:
    """Gather the passages to read for a question, within a token budget."""
    asked = _joined(question)
    found = context_for(SearchIndex.of(location.compile()), asked, depth, budget, only)
    if not found.text:
        say(f"Nothing fits in {counted(found.budget, 'token')}. Raise --budget.")
    if output_format == "json":
        print_json({"version": 1, **msgspec.structs.asdict(found)})
    else:
        sys.stdout.write(found.text)


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    default=USUAL_LIMIT,
    show_default=True,
    metavar="PAGES",
    help="The most pages to list.",
)
@_filter_options
@format_option("text", "json")
@reads_wiki()
def search(location: Location, words: tuple[str, ...], limit: int, only: Filter, output_format: str) -> None:
    """List the pages that fit some words, each with its best passage and line."""
    asked, compilation = _joined(words), location.compile()
    found = search_in(SearchIndex.of(compilation), asked, limit, only)
    if output_format == "json":
        print_json({"version": 1, "matches": found.matches, "fits": not found.remark})
    else:
        for match in found.matches:
            file = Path(compilation.site.listing.pages[match.path])
            sys.stdout.write(match_text(match, from_here(file)) + "\n")
    if found.remark:
        say(found.remark)
