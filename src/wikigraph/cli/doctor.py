"""`wikigraph doctor`."""

from datetime import date

import click

from wikigraph.agent.doctor import diagnose
from wikigraph.base.text import counted, printable
from wikigraph.cli.options import Location, reads_wiki, say, today_option


@click.command()
@today_option
@reads_wiki(argument=True)
def doctor(location: Location, today: date) -> int:
    """Show what is in force for coding agents, and try each hook. Exits 1 on a problem."""
    diagnoses = diagnose(location.open, today)
    for each in diagnoses:
        label = (
            click.style("problem", fg="red", bold=True) if each.remedy else click.style("ok     ", fg="green")
        )
        click.echo(f"{label} {each.subject}: {printable(each.detail)}")
        if each.remedy:
            click.echo(f"        help: {each.remedy}")
    problems = sum(bool(each.remedy) for each in diagnoses)
    say(f"Found {counted(problems, 'problem')}." if problems else "Found no problems.")
    return int(problems > 0)
