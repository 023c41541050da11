"""`wikigraph daemon`."""

import click

from wikigraph.base.text import counted
from wikigraph.cli.options import Location, format_option, from_here, print_json, reads_wiki, say
from wikigraph.daemon import control


@click.command()
@click.argument("action", type=click.Choice(["start", "stop", "status"]))
@format_option("text", "json")
@reads_wiki()
def daemon(location: Location, action: str, output_format: str) -> int:
    """Keep the wiki compiled in the background, so that commands answer at once.

    `start` returns when it is ready. `status` exits 1 if none is running.
    """
    if action == "start" and not location.cache:
        raise click.UsageError("A daemon is a cache of its own. Leave out --no-cache.")
    wiki, root = location.folders()
    place = from_here(wiki)
    if action == "start":
        say(
            f"Started a daemon for {place}."
            if control.start(root, wiki)
            else f"{place} has a daemon already."
        )
    elif action == "stop":
        say(f"Stopped the daemon for {place}." if control.stop(root, wiki) else f"{place} has no daemon.")
    found = control.status(root, wiki)
    if output_format == "json":
        print_json({"version": 1, "running": found is not None, "pid": found and found["pid"]})
    elif action == "status" and found:
        state = f"has run {counted(found['requests'], 'command')}" if found["ready"] else "is compiling"
        click.echo(f"The daemon for {place} is process {found['pid']}. It {state}.")
    elif action == "status":
        click.echo(f"{place} has no daemon. `wikigraph daemon start` starts one.")
    return int(action == "status" and found is None)
