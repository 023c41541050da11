"""`wikigraph rules` and `schema`: the policy in force."""

import click

from wikigraph.check.rules import explain, level_of, named_rule, rules_in_force
from wikigraph.cli.options import Location, allow_service_option, format_option, print_json, reads_wiki
from wikigraph.export.turtle import ontology_turtle, public_turtle, turtle_text
from wikigraph.graph.site import Site
from wikigraph.insight.proposal import proposed_config
from wikigraph.insight.usage import schema_in_use


@click.command()
@click.argument("name", required=False)
@format_option("text", "json")
@allow_service_option
@reads_wiki()
def rules(location: Location, name: str | None, output_format: str, allow_service: bool) -> None:
    """List the rules in force, or explain one."""
    project = location.open(allow_service=allow_service)
    in_force = rules_in_force(project)
    chosen = [named_rule(in_force, name)] if name else list(in_force.values())
    if output_format == "json":
        listed = [
            {"name": each.name, "severity": level_of(each), "description": each.description}
            for each in chosen
        ]
        print_json({"version": 1, "rules": listed})
    elif name:
        click.echo(f"{explain(project, chosen[0])}\nDefined in {chosen[0].file}")
    else:
        width = max(map(len, in_force))
        for rule in chosen:
            click.echo(f"{rule.name:{width}}  {level_of(rule):7}  {rule.description}")


@click.command()
@click.argument(
    "part", type=click.Choice(["prose", "ontology", "shapes", "mapping", "infer"]), default="prose"
)
@reads_wiki()
def schema(location: Location, part: str) -> None:
    """Print the schema in force: in prose, or the ontology or the shapes as Turtle.

    `mapping` is the Turtle that the config's types, keys and sections compile to. `infer` proposes that
    config from what the pages use.
    """
    project = location.open()
    if part == "prose":
        click.echo(schema_in_use(project), nl=False)
    elif part == "infer":
        click.echo(proposed_config(Site(project)), nl=False)
    elif part == "mapping":
        triples = (project.ontology.triples | project.shapes.triples).items()
        mapped = (triple for triple, file in triples if file == project.config_file)
        click.echo(turtle_text(mapped, project.prefixes), nl=False)
    elif part == "ontology":
        click.echo(ontology_turtle(project.ontology, project.prefixes), nl=False)
    else:
        click.echo(public_turtle(project.shapes, project.prefixes), nl=False)
