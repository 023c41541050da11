"""`wikigraph build`."""

import sys
from collections import Counter
from contextlib import nullcontext
from pathlib import Path

import click

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import WG
from wikigraph.base.text import counted
from wikigraph.cli.options import Location, from_here, reads_wiki, say
from wikigraph.cli.output import output_file
from wikigraph.export.dataset import Dataset
from wikigraph.export.formats import FORMATS, choose_format, write_dataset
from wikigraph.graph.compilation import Reasoner
from wikigraph.history.prov import history_of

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
    output = output or _default_output(chosen)
    to_stdout = str(output) in ("-", "/dev/stdout")
    compilation = location.compile(base=base, reasoner="none" if no_infer else reasoner)
    activities = history_of(compilation) if history else None
    if activities and no_infer:
        activities.inferred.clear()
    dataset = Dataset(compilation, activities)
    with nullcontext(sys.stdout.buffer) if to_stdout else output_file(output) as stream:
        write_dataset(dataset, chosen, stream)
    _summarize(dataset, "stdout" if to_stdout else str(output))


def _default_output(format_name: str) -> Path:
    file = Path("graph." + (FORMATS[format_name] or [format_name])[0])
    if file.is_symlink():  # It may have come with a clone, and lead anywhere.
        raise WikigraphError(f"{file} is a symbolic link. To write through it, name it with -o.")
    return file


def _summarize(dataset: Dataset, destination: str) -> None:
    compilation = dataset.compilation
    stated, inferred = dataset.counts()
    missing = counted(len(compilation.facts.instances(WG.MissingPage)), "missing page")
    say(
        f"Built {destination} from {from_here(compilation.project.wiki)}: "
        f"{counted(len(compilation.pages), 'page')}, "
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
        for note in compilation.statements.every_note()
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
