"""`wikigraph build`."""

import sys
from collections import Counter
from pathlib import Path

import click

from wikigraph.base.atomic import replacing
from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import WG
from wikigraph.base.text import counted
from wikigraph.cli.options import Location, reads_wiki, say
from wikigraph.export.dataset import Dataset
from wikigraph.export.formats import FORMATS, choose_format, write_dataset
from wikigraph.graph.compilation import Compilation, Reasoner
from wikigraph.graph.history import history_of
from wikigraph.read.discover import is_page_name

_MOST_LISTED = 5


@click.command()
@reads_wiki(argument=True)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, dir_okay=False, allow_dash=True),
    help="The file to write, or - for stdout.  [default: graph.ttl]",
)
@click.option(
    "--format",
    "format_name",
    metavar="FORMAT",
    help=f"One of {', '.join(FORMATS)}. By default the file's extension decides.",
)
@click.option("--base", metavar="IRI", help="What every page's IRI starts with.")
@click.option("--no-infer", is_flag=True, help="Write only what the pages state.")
@click.option(
    "--reasoner",
    type=click.Choice(["auto", "owlrl"]),
    default="auto",
    help="owlrl forces the full, slow OWL 2 RL reasoner.",
)
@click.option("--history", is_flag=True, help="Add the log's entries and the ingests, as PROV-O activities.")
def build(
    location: Location,
    output: Path | None,
    format_name: str | None,
    base: str | None,
    no_infer: bool,
    history: bool,
    reasoner: Reasoner,
) -> None:
    """Compile the wiki into a reasoned RDF graph."""
    if no_infer and reasoner != "auto":
        raise click.UsageError("--no-infer and --reasoner contradict each other. Pass one of them.")
    chosen = choose_format(format_name, output)
    output = output or Path(
        "graph." + (FORMATS[chosen][0] if chosen != "jsonld" and FORMATS[chosen] else chosen)
    )
    if is_page_name(output.name):
        raise WikigraphError(f"{output} would be a page, and build never writes one. Choose another name.")
    compilation = Compilation(location.open(base=base), reasoner="none" if no_infer else reasoner)
    activities = history_of(compilation) if history else None
    if activities and no_infer:
        activities.inferred.clear()
    dataset = Dataset(compilation, activities)
    if str(output) == "-":
        write_dataset(dataset, chosen, sys.stdout.buffer)
    else:
        try:
            output.parent.mkdir(parents=True, exist_ok=True)
            with replacing(output) as stream:
                write_dataset(dataset, chosen, stream)
        except OSError as error:
            raise WikigraphError(
                f"{output} could not be written: {error.strerror}. Choose another file with -o."
            ) from error
    _summarize(dataset, "stdout" if str(output) == "-" else str(output))


def _summarize(dataset: Dataset, destination: str) -> None:
    compilation = dataset.compilation
    stated, inferred = dataset.counts()
    missing = counted(len(compilation.facts.instances(WG.MissingPage)), "missing page")
    say(
        f"Built {destination}: {counted(len(compilation.pages), 'page')}, "
        f"{stated:,} stated and {inferred:,} inferred triples, {missing}."
    )
    skipped = sorted(compilation.site.listing.skipped)
    folders = sum(path.endswith("/") for path in skipped)
    listed = (
        ": " + ", ".join(skipped[:_MOST_LISTED]) + ", …" * (len(skipped) > _MOST_LISTED) if skipped else "."
    )
    say(f"Skipped {counted(len(skipped) - folders, 'file')} and {counted(folders, 'folder')}{listed}")
    problems: list[tuple[str, int, str, str]] = [
        (path, each.line, each.rule, each.detail)
        for path, page in compilation.pages.items()
        for each in page.problems
    ]
    problems += [
        (note.page, note.line, note.oddity, f"'{note.key}' is not a date")
        for note in compilation.statements.notes
        if note.oddity == "bad-date"
    ]
    kinds = ", ".join(
        f"{count} {rule}" for rule, count in sorted(Counter(each[2] for each in problems).items())
    )
    say(
        counted(len(problems), "reading problem")
        + (f" ({kinds}). `wikigraph lint` explains each." if problems else ".")
    )
    for path, line, rule, detail in sorted(problems, key=lambda each: each[2] != "unreadable-page")[
        :_MOST_LISTED
    ]:
        say(f"  {path}:{line}: {rule}: {detail}")
