"""`wikigraph push`."""

import click

from wikigraph.base.errors import WikigraphError
from wikigraph.base.text import counted
from wikigraph.cli.options import STORE_SECONDS, Location, reads_wiki, say, timeout_option


@click.command()
@click.argument("url")
@click.option("--graph", metavar="IRI", help="The named graph to replace.  [default: the wiki's base]")
@click.option("--query-url", metavar="URL", help="The store's query endpoint, if URL does not imply it.")
@click.option("--update-url", metavar="URL", help="The store's update endpoint, if URL does not imply it.")
@timeout_option("How long to wait for each answer of the store.", STORE_SECONDS)
@reads_wiki()
def push(
    location: Location,
    url: str,
    graph: str | None,
    query_url: str | None,
    update_url: str | None,
    seconds: float,
) -> None:
    """Replace the wiki's named graph in a triple store. URL is the store's Graph Store endpoint.

    Credentials come from WIKIGRAPH_STORE_USER and WIKIGRAPH_STORE_PASSWORD, or WIKIGRAPH_STORE_TOKEN.
    """
    from wikigraph.export.dataset import Dataset
    from wikigraph.stores.client import StoreClient
    from wikigraph.stores.endpoints import endpoints_of, shown_url
    from wikigraph.stores.graphs import graph_named, own_graph
    from wikigraph.stores.push import Push
    from wikigraph.stores.upload import cut_up

    project = location.open()
    target = own_graph(project) if graph is None else graph_named(project, graph)
    if target is None:
        raise WikigraphError(
            f"This wiki has no name of its own, so its graph <{project.base}> could be another wiki's too. "
            f"Set `name` or `base` in {project.config_file}, or pass --graph IRI."
        )
    endpoints, compilation = endpoints_of(url, query_url, update_url), location.compile()
    with StoreClient(project.feedback, seconds) as client:
        pushing = Push(client, endpoints, target, project.feedback)
        pushing.clear_abandoned()
        upload = cut_up(Dataset(compilation).triples())
        say(f"Uploading {counted(upload.triples, 'triple')} to {shown_url(endpoints.graph_store)}.")
        count = pushing.replace_with(upload)
    say(f"Pushed {counted(len(compilation.pages), 'page')}: <{target}> now holds {counted(count, 'triple')}.")
