"""`wikigraph serve`."""

from datetime import date

import click

from wikigraph.base.process import collect_often
from wikigraph.base.text import counted
from wikigraph.cli.options import Location, reads_wiki, say, timeout_option, today_option


@click.command()
@reads_wiki(argument=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes any free port."
)
@click.option(
    "--allow-host", "names", multiple=True, metavar="NAME", help="Another name for this server. Repeatable."
)
@timeout_option("How long a query may run.", 30)
@today_option
def serve(
    location: Location, host: str, port: int, names: tuple[str, ...], seconds: float, today: date
) -> None:
    """Serve the explorer and a read-only SPARQL endpoint. Both follow edits to the wiki."""
    from wikigraph.explorer.files import require_extra

    require_extra("serve", "starlette", "uvicorn")
    from wikigraph.server import app as server
    from wikigraph.server.live import LiveWiki

    collect_often()
    location.open()
    feedback = location.feedback
    is_fixed = click.get_current_context().get_parameter_source("today") != click.core.ParameterSource.DEFAULT
    with server.listen(host, port) as listener:
        wiki = LiveWiki(location.workspace(), feedback, lambda: today if is_fixed else date.today())
        on_loopback = server.is_loopback(listener)
        app = server.application(wiki, seconds, [host, *names], on_loopback=on_loopback)
        if not on_loopback:
            feedback.notice("There is no login: anyone who can reach this address can read the whole wiki.")
        address, port = listener.getsockname()[:2]
        url = f"http://[{address}]:{port}/" if ":" in address else f"http://{address}:{port}/"
        with wiki.now() as snapshot:
            pages = counted(len(snapshot.compilation.site.listing.pages), "page")
        say(f"Serving {pages} at {url} with SPARQL at {url}sparql (Ctrl-C stops it).")
        server.run(app, listener)
