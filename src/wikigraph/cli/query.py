"""`wikigraph query`."""

import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date

import click

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import text_of
from wikigraph.base.text import counted
from wikigraph.cli.options import (
    STORE_SECONDS,
    Location,
    allow_service_option,
    print_json,
    reads_wiki,
    say,
    timeout_option,
    today_option,
)
from wikigraph.export.formats import FORMATS, format_named, serialize_triples
from wikigraph.graph.display import Display
from wikigraph.policy import layers
from wikigraph.policy.project import Project
from wikigraph.query.answer import Answer, Table
from wikigraph.query.run import run_query
from wikigraph.query.text_formats import TEXT_FORMATS, Namer, aligned, as_w3c_json

_TRIPLE_COLUMNS = ["subject", "predicate", "object"]
_RDF_FORMATS = [name for name in FORMATS if name != "graphml"]


@click.command()
@click.argument("given", metavar="QUERY", required=False)
@click.option("--param", "pairs", multiple=True, metavar="NAME=VALUE", help="Bind a variable. Repeatable.")
@click.option(
    "--format",
    "format_name",
    metavar="FORMAT",
    help=f"For rows: table (the default), json, csv, tsv, markdown. For graphs: {', '.join(_RDF_FORMATS)}.",
)
@click.option("--iris", is_flag=True, help="Show IRIs instead of page names.")
@click.option("--list", "list_queries", is_flag=True, help="List the named queries.")
@click.option("--endpoint", metavar="URL", help="Ask this SPARQL endpoint instead of the wiki on disk.")
@click.option(
    "--graph",
    "graphs",
    multiple=True,
    metavar="IRI",
    help="With --endpoint, a graph to query, or a wiki's name in the config. Repeatable.",
)
@timeout_option("With --endpoint, how long to wait for the store.", STORE_SECONDS)
@today_option
@allow_service_option
@reads_wiki()
def query(
    location: Location,
    given: str | None,
    pairs: tuple[str, ...],
    format_name: str | None,
    iris: bool,
    list_queries: bool,
    endpoint: str | None,
    graphs: tuple[str, ...],
    seconds: float,
    today: date,
    allow_service: bool,
) -> None:
    """Run SPARQL. QUERY is a query's name, a .rq file, SPARQL text, or - for stdin."""
    project = location.open(allow_service=allow_service)
    chosen = _format(format_name)
    if list_queries and chosen not in (None, "table", "json"):
        raise click.UsageError("--list prints a table, or with --format json, JSON.")
    if list_queries:
        _list(project, as_json=chosen == "json")
        return
    if not given:
        raise click.UsageError("Give a query, or see the named ones with --list.")
    if given == "-":
        given = sys.stdin.buffer.read().decode(errors="replace")
    for pair in pairs:
        if "=" not in pair:
            raise click.UsageError(f"Write --param as NAME=VALUE, such as page={pair}.")
    values = dict(pair.split("=", 1) for pair in pairs)
    if endpoint is not None:
        from wikigraph.stores.client import StoreClient
        from wikigraph.stores.remote import RemoteWikis

        with StoreClient(project.feedback, seconds) as client:
            remote = RemoteWikis(project, client, endpoint, graphs)
            _print(
                remote.run(given, values, today), chosen, text_of if iris else remote.name, project.prefixes
            )
        return
    if graphs:
        raise click.UsageError("--graph chooses among the graphs of a store. Pass --endpoint URL too.")
    compilation = location.compile()
    with _interruptible():
        answer = run_query(compilation, given, values, today)
    _print(answer, chosen, text_of if iris else Display(compilation).name, project.prefixes)


@contextmanager
def _interruptible() -> Iterator[None]:
    """Python's own Ctrl-C handler would wait for Oxigraph to finish."""
    previous = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def _format(name: str | None) -> str | None:
    if name and name.lower() == "text":  # As the other commands call their default.
        return "table"
    if name is None or name.lower() in (*TEXT_FORMATS, "json"):
        return name and name.lower()
    if (chosen := format_named(name)) not in _RDF_FORMATS:
        raise WikigraphError(
            f"There is no format '{name}'. Choose from: {', '.join([*TEXT_FORMATS, 'json', *_RDF_FORMATS])}."
        )
    return chosen


def _list(project: Project, *, as_json: bool) -> None:
    queries = project.queries(layers.EXPLORE).values()
    if as_json:
        listed = [
            {"name": each.name, "parameters": list(each.parameters), "description": each.description}
            for each in queries
        ]
        print_json({"version": 1, "queries": listed})
    else:
        rows = [
            (each.name, " ".join(f"{name}=" for name in each.parameters), each.description)
            for each in queries
        ]
        click.echo("\n".join(aligned(rows)))


def _print(answer: Answer, chosen: str | None, name: Namer, prefixes: Mapping[str, str]) -> None:
    if isinstance(answer, list) and chosen not in TEXT_FORMATS:
        sys.stdout.buffer.write(serialize_triples(answer, format_named(chosen or "turtle") or "", prefixes))
        return
    if chosen in _RDF_FORMATS:
        raise WikigraphError(
            f"Only CONSTRUCT and DESCRIBE give a graph to write as {chosen}. Choose table or json."
        )
    if isinstance(answer, list):
        answer = Table(
            _TRIPLE_COLUMNS, [dict(zip(_TRIPLE_COLUMNS, triple, strict=True)) for triple in answer]
        )
    if chosen == "json":
        print_json(as_w3c_json(answer))
    elif isinstance(answer, bool):
        click.echo(str(answer).lower())
    else:
        sys.stdout.write(TEXT_FORMATS[chosen or "table"](answer, name))
        if chosen in (None, "table"):
            sys.stdout.flush()
            say(counted(len(answer.rows), "row") + ".")
