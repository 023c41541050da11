"""Which named graph a wiki has in a store."""

from wikigraph.base.errors import WikigraphError, did_you_mean
from wikigraph.base.turtle import is_valid_iri
from wikigraph.policy.project import Project


def own_graph(project: Project) -> str | None:
    """The wiki's base, if someone chose it. One that comes from a folder's name could be any wiki's."""
    config = project.config
    primary = config.wikis.get(config.primary_wiki or "")
    return project.base if config.name or config.base or (primary and primary.base) else None


def configured_graphs(project: Project) -> dict[str, str]:
    """The base of each wiki that the config names, where it can be known."""
    config = project.config
    graphs = {}
    for name, other in config.wikis.items():
        if other.base:
            graphs[name] = project.checked_base(other.base, f"wikis.{name}.base")
        elif other.path and (folder := (project.root / other.path).expanduser()).is_dir():
            graphs[name] = project.neighbour(folder, None).base
    if own := config.primary_wiki or config.name:
        graphs[own] = project.base
    return graphs


def graph_named(project: Project, given: str) -> str:
    """An IRI, with or without brackets, or the name of a wiki in the config."""
    iri = given.strip().removeprefix("<").removesuffix(">")
    if is_valid_iri(iri):
        return iri
    graphs = configured_graphs(project)
    if given not in graphs:
        raise WikigraphError(
            f"The graph '{given}' is neither an absolute IRI, such as urn:wiki:notes/, "
            f"nor a wiki in the config.{did_you_mean(given, graphs)}"
        )
    return graphs[given]
