"""`wikigraph show`."""

import click

from wikigraph.cli.options import Location, format_option, print_json, reads_wiki
from wikigraph.insight.show import describe_page, page_text


@click.command()
@click.argument("page")
@format_option("text", "json")
@reads_wiki()
def show(location: Location, page: str, output_format: str) -> None:
    """Show a page's edges both ways, and where each comes from. PAGE is a name, as in a link, or a path."""
    described = describe_page(location.compile(), page)
    if output_format == "json":
        print_json(described)
    else:
        click.echo(page_text(described))
