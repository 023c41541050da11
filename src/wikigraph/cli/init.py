"""`wikigraph init`."""

from datetime import date

import click

from wikigraph.agent.clients import CLIENTS
from wikigraph.base.errors import WikigraphError
from wikigraph.cli.options import Location, Terminal, reads_wiki, say, today_option
from wikigraph.edit.files import shown_path
from wikigraph.edit.init import init_project
from wikigraph.policy.layers import known_profiles


@click.command()
@click.option(
    "--profile",
    "profiles",
    multiple=True,
    type=click.Choice(sorted(known_profiles())),
    help="Add the page types and rules for this kind of wiki. May be repeated.",
)
@click.option("--agent", type=click.Choice(list(CLIENTS)), help="Also set the project up for this agent.")
@click.option("--ci", is_flag=True, help="Also write a GitHub workflow, and a baseline of today's findings.")
@click.option("--uninstall", is_flag=True, help="Only remove what --agent added.")
@today_option
@reads_wiki(argument=True)
def init(
    location: Location, profiles: tuple[str, ...], agent: str | None, ci: bool, uninstall: bool, today: date
) -> None:
    """Adopt a wiki, or start one. It changes no page, and nothing that you edited."""
    if uninstall:
        from wikigraph.agent.install import uninstall_agent

        if profiles or ci:
            raise WikigraphError("--uninstall sets nothing up. Leave out --profile and --ci.")
        lines = uninstall_agent(location.open())
    else:
        project, outcome = init_project(
            location.wiki, profiles, today, cache=location.cache, feedback=Terminal()
        )
        files, notes = outcome.files, outcome.notes
        if ci:
            from wikigraph.edit.ci import set_up_ci

            more = set_up_ci(project, today)
            files, notes = list(dict.fromkeys(files + more.files)), notes + more.notes
        for line in [*(f"Wrote {shown_path(project, file)}." for file in files), *notes]:
            say(line)
        lines = [f"The wiki is {project.wiki}. Next: `wikigraph check`, in {project.root}."]
        if agent:
            from wikigraph.agent.install import install_agent

            lines = install_agent(project, agent) + lines
    for line in lines:
        say(line)
