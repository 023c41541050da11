"""`wikigraph diff`."""

from datetime import date

import click

from wikigraph.base.errors import WikigraphError
from wikigraph.cli.options import (
    Location,
    allow_service_option,
    format_option,
    print_json,
    reads_wiki,
    say,
    today_option,
)
from wikigraph.policy.project import Project
from wikigraph.review import reports
from wikigraph.review.changes import changes_in
from wikigraph.review.comparison import Comparison
from wikigraph.review.naming import Span, span_of
from wikigraph.review.update import sparql_update
from wikigraph.stores.graphs import graph_named, own_graph

_DEFAULT_GRAPH = "default"


@click.command()
@click.argument("old", metavar="[REV", default="HEAD")
@click.argument("new", metavar="[REV]]", required=False)
@format_option("text", "json", "markdown", "sparql")
@click.option(
    "--graph",
    metavar="IRI",
    help="The graph that the SPARQL Update changes, or `default`.  [default: the one that push replaces]",
)
@today_option
@allow_service_option
@reads_wiki()
def diff(
    location: Location,
    old: str,
    new: str | None,
    output_format: str,
    graph: str | None,
    today: date,
    allow_service: bool,
) -> None:
    """Show what changed in the graph and the findings. By default, from HEAD to the files."""
    if graph is not None and output_format != "sparql":
        raise WikigraphError("--graph is for a SPARQL Update. Add --format sparql, or leave it out.")
    project = location.open(allow_service=allow_service)
    span = span_of(project.wiki, old, new)
    if output_format == "sparql":
        _print_update(project, span, graph)
        return
    changes = changes_in(project, span, today)
    if output_format == "json":
        print_json(changes)
    else:
        lines = reports.as_text(changes) if output_format == "text" else reports.as_markdown(changes)
        click.echo("".join(line + "\n" for line in lines), nl=False)
    say(f"{reports.headline(changes)}. {reports.summary_of(changes)}")


def _print_update(project: Project, span: Span, graph: str | None) -> None:
    target = None if graph in (None, _DEFAULT_GRAPH) else graph_named(project, graph or "")
    pair = Comparison(project, span, lambda earlier: [own_graph(earlier.project)])
    if graph is None:
        target = own_graph(pair.compilation.project)
        if pair.earlier not in (None, [target]):
            raise WikigraphError(
                "The wiki's name or base differs between the revisions, and so does its graph. "
                "Name the graph that holds the first with --graph, or run `wikigraph push`."
            )
    click.echo("\n".join(sparql_update(pair.old, pair.new, target)))
    say(f"This updates {f'the graph <{target}>' if target else 'the default graph'}.")
