"""`wikigraph embed`."""

import click

from wikigraph.base.text import counted
from wikigraph.cli.options import Location, format_option, print_json, reads_wiki, say
from wikigraph.retrieval.embedding import embed_wiki
from wikigraph.retrieval.model import DEFAULT_MODEL


@click.command()
@click.option(
    "--model",
    metavar="NAME|FOLDER",
    help=f"An ONNX model on Hugging Face or in a folder. By default the one in use, else {DEFAULT_MODEL}.",
)
@format_option("text", "json")
@reads_wiki()
def embed(location: Location, model: str | None, output_format: str) -> None:
    """Fetch a model and index the wiki by meaning. It can be stopped, and goes on when run again."""
    done = embed_wiki(location.compile(), model)
    if output_format == "json":
        print_json({"version": 1, **done._asdict()})
    say(
        f"Embedded {counted(done.new, 'new passage')} with {done.model}, of {done.passages:,} in all. "
        "`search` and `context` now rank by meaning too."
    )
