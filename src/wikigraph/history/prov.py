"""What was done to the wiki, as PROV-O activities, from its logs and from git."""

from collections import Counter

from wikigraph.base import sparql
from wikigraph.base.cache import digest
from wikigraph.base.rdf import DCTERMS, RDF, RDFS, WG, literal
from wikigraph.base.text import shorten
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.facts import Facts
from wikigraph.graph.inference.closure import apply_axioms
from wikigraph.graph.literals import date_literal
from wikigraph.history.settings import history_rules


def is_about_history(query: str) -> bool:
    """If not, the query is spared the cost of reading logs and git."""
    return not history_rules().terms.isdisjoint(sparql.named_iris(query))


def history_for(compilation: Compilation, query: str) -> Facts:
    """The history, or no facts if the query cannot be about it."""
    return history_of(compilation) if is_about_history(query) else Facts()


def history_of(compilation: Compilation) -> Facts:
    # Every query imports this module, and few need logs and git.
    from wikigraph.history.activities import activities_of

    project, iris = compilation.project, compilation.site.iris
    facts, seen = Facts(), Counter[str]()
    for each in activities_of(compilation).all:
        seen[each.key] += 1
        node = f"<{project.base}.activity/{each.day}-{digest(each.key, seen[each.key])[:12]}>"
        facts.state(node, RDF.type, WG.Ingest if each.is_ingest else WG.Activity)
        facts.state(node, RDFS.label, literal(shorten(each.subject or each.operation or str(each.day), 300)))
        facts.state(node, WG.date, date_literal(each.day))
        if each.operation:
            facts.state(node, WG.operation, literal(each.operation))
        if each.log:
            facts.state(node, WG.recordedIn, iris[each.log])
        if each.evidence and each.is_ingest:
            facts.state(node, WG.evidence, literal(each.evidence))
        for path in sorted(each.pages):
            facts.state(node, WG.touched if each.is_ingest else DCTERMS.references, iris[path])
    apply_axioms(facts, project.axioms, [])
    return facts
