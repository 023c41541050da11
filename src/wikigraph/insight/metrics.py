"""A wiki's compounding and health. docs/metrics.md defines each figure."""

from collections.abc import Callable
from contextlib import closing
from datetime import date
from functools import partial
from statistics import median
from typing import Any

from wikigraph.base import sparql
from wikigraph.base.process import collector_paused
from wikigraph.base.rdf import RDF, WG, Term
from wikigraph.check.lint import Lint
from wikigraph.graph.compilation import Compilation, Delta
from wikigraph.graph.display import vocabulary_name
from wikigraph.history.compounding import compounding
from wikigraph.policy import layers
from wikigraph.policy.state import page_writes
from wikigraph.query.python_rows import python_value
from wikigraph.query.store import BackgroundStore, Mirror, rows_of

_FRESH_DAYS = 30
_QUERIES = ("sources", "reciprocity", "orphans", "dead-links", "links", "freshness", "types")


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
    from wikigraph.insight.structure import structure

    health = Health(compilation).start(today)
    others = {"sessions": _sessions(compilation), **structure(compilation)}
    return {"version": 1, **health(), **others}


class Health:
    """The figures that SPARQL gives. As a follower, it loads only what changed since it was last asked."""

    def __init__(self, compilation: Compilation) -> None:
        self._compilation, self._mirror = compilation, Mirror(compilation)
        self._store: BackgroundStore | None = None

    def follow(self, delta: Delta) -> None:
        self._mirror.follow(delta)

    def start(self, today: date) -> Callable[[], dict[str, Any]]:
        """The queries run in the background. Call the result, once, for the figures as they are now."""
        compilation, queries = self._compilation, self._compilation.project.queries(layers.METRICS)
        named = {term for query in queries.values() for term in sparql.named_iris(query.text)}
        helped = compilation.follower(Lint).helper_facts(named, today)
        patch = self._mirror.patch(named | {RDF.type}, helped)
        with closing(BackgroundStore(None if patch.starts_anew else self._store)) as store:
            store.take(patch)
            for name in _QUERIES:
                store.ask(queries[name].text)
        self._store, name_of = store, partial(vocabulary_name, compilation.project)
        return partial(_health, store, name_of, len(compilation.pages), compounding(compilation))


def _health(
    store: BackgroundStore, name_of: Callable[[Term], str], pages: int, compounded: dict[str, Any]
) -> dict[str, Any]:
    answers = {name: rows_of(store.next_answer()) for name in _QUERIES}

    def rows(name: str) -> list[dict[str, Any]]:
        return [
            {column: python_value(term, name_of) for column, term in row.items()} for row in answers[name]
        ]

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
        "pages": {
            "total": pages,
            "content": content,
            "by_type": {row["type"]: row["pages"] for row in rows("types")},
        },
        "compounding": compounded,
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
    }
