"""`wikigraph context`."""

import os
import sys

import click
import msgspec

from wikigraph.base.text import counted
from wikigraph.cli.options import Location, format_option, print_json, reads_wiki, say
from wikigraph.graph.compilation import Compilation
from wikigraph.insight.context import BUDGETS, Depth, context_for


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
@format_option("text", "json")
@reads_wiki()
def context(
    location: Location, question: tuple[str, ...], depth: Depth, budget: int | None, output_format: str
) -> None:
    """Gather the passages to read for a question, within a token budget."""
    if question[1:] and (" " in question[0] or "/" in question[-1]) and os.path.isdir(question[-1]):
        raise click.UsageError(f"{question[-1]} is a folder. To ask that wiki, write --wiki {question[-1]}.")
    found = context_for(Compilation(location.open()), " ".join(question), depth, budget)
    if not found.text:
        say(f"Nothing fits in {counted(found.budget, 'token')}. Raise --budget.")
    if output_format == "json":
        print_json({"version": 1, **msgspec.structs.asdict(found)})
    else:
        sys.stdout.write(found.text)
