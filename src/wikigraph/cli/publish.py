"""`wikigraph publish`."""

from datetime import date
from pathlib import Path

import click

from wikigraph.base.text import counted
from wikigraph.cli.options import Location, reads_wiki, say, today_option

_MOST_LISTED = 10


@click.command()
@reads_wiki(argument=True)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, file_okay=False),
    help="The folder to write to.  [default: .wiki/dist]",
)
@click.option("--with-text", is_flag=True, help="Include each page's text, to be read in the explorer.")
@click.option("--force", is_flag=True, help="Publish even if the check finds errors.")
@click.option(
    "--baseline",
    type=click.Path(path_type=Path, dir_okay=False),
    help="Accept the errors that this file holds.",
)
@today_option
def publish(
    location: Location, output: Path | None, with_text: bool, force: bool, baseline: Path | None, today: date
) -> int:
    """Write the graph, its schema, a VoID description and the explorer as static files."""
    from wikigraph.check.run import Check
    from wikigraph.explorer.files import require_extra
    from wikigraph.explorer.publish import default_folder, published_files, write_published

    require_extra("publish")
    project = location.open()
    folder = output or default_folder(project)
    check = Check(location.compile(), today=today, baseline=baseline or "configured")
    errors = [hit for hit in check.hits if hit.severity == "error"]
    if errors and not force:
        say(f"Nothing was published, as the wiki has {counted(len(errors), 'error')}:")
        for hit in errors[:_MOST_LISTED]:
            say(f"  {hit.path}:{hit.line}: {hit.rule}: {hit.message}")
        say("`wikigraph check` lists them all with their remedies. Fix them, or pass --force.")
        return 1
    write_published(folder, published_files(check, today, with_text=with_text))
    in_spite = f", in spite of {counted(len(errors), 'error')}" if errors else ""
    say(f"Published {counted(len(check.compilation.pages), 'page')}{in_spite}. Open {folder / 'index.html'}")
    return 0
