"""A wiki's compounding and health. docs/metrics.md defines each figure."""

from datetime import date
from statistics import median
from typing import Any

from wikigraph.base import sparql
from wikigraph.base.memory import collector_paused
from wikigraph.base.rdf import RDF, WG
from wikigraph.check.helper_facts import helper_quads
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display
from wikigraph.insight.compounding import compounding
from wikigraph.insight.structure import structure
from wikigraph.policy import layers
from wikigraph.policy.activity import page_writes
from wikigraph.query import store
from wikigraph.query.rows import python_value

_FRESH_DAYS = 30


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None


def _sessions(compilation: Compilation) -> dict[str, Any]:
    """Over the agent sessions that wrote a content page on this machine. A page counts once a session."""
    identities = compilation.statements.identities
    upkeep = {path for path, identity in identities.items() if identity.role != WG.ContentPage}
    written = {
        (each.session, each.page) for each in page_writes(compilation.project) if each.page not in upkeep
    }
    count = len({session for session, _ in written})
    return {"count": count, "pages_per_session": _share(len(written), count)}


@collector_paused()
def metrics(compilation: Compilation, today: date) -> dict[str, Any]:
    queries = compilation.project.queries(layers.METRICS)
    named = {term for query in queries.values() for term in sparql.named_iris(query.text)}
    loaded = store.load(
        [*compilation.facts.ntriples(named | {RDF.type}), helper_quads(compilation, today, named)]
    )
    display = Display(compilation)

    def rows(name: str) -> list[dict[str, Any]]:
        found = store.select(loaded, queries[name].text)
        return [{column: python_value(term, display.name) for column, term in row.items()} for row in found]

    def totals(name: str, *columns: str) -> list[int]:
        row = next(iter(rows(name)), {})
        return [row.get(column, 0) for column in columns]

    sources, uses = totals("sources", "sources", "uses")
    edges, returned = totals("reciprocity", "edges", "returned")
    content, orphans = totals("orphans", "pages", "orphans")
    links, dead = totals("dead-links", "links", "dead")
    pairs = {"typed": 0, "related": 0, "mentions": 0} | {row["kind"]: row["pairs"] for row in rows("links")}
    ages = [max(0, row["age"]) for row in rows("freshness")]
    return {
        "version": 1,
        "pages": {
            "total": len(compilation.pages),
            "content": content,
            "by_type": {row["type"]: row["pages"] for row in rows("types")},
        },
        "compounding": compounding(compilation),
        "sessions": _sessions(compilation),
        "sources": {"count": sources, "pages_per_source": _share(uses, sources)},
        "links": pairs | {"typed_share": _share(pairs["typed"], sum(pairs.values()))},
        "reciprocity": {"edges": edges, "returned": returned, "rate": _share(returned, edges)},
        "orphans": {"count": orphans, "rate": _share(orphans, content)},
        "dead_links": {"count": dead, "rate": _share(dead, links)},
        "freshness": {
            "dated": len(ages),
            "median_age_days": median(ages) if ages else None,
            "recent_share": _share(sum(age <= _FRESH_DAYS for age in ages), len(ages)),
        },
        **structure(compilation),
    }
