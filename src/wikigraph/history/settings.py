"""The words, terms and thresholds in the header of queries/metrics/ingests.rq, which explains them."""

from functools import cache

import msgspec

from wikigraph.base.rdf import PREFIXES, Term
from wikigraph.policy import layers
from wikigraph.policy.query_file import load_query_file


class HistoryRules(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    ingest_words: frozenset[str]
    other_work_words: frozenset[str]
    plain_operations: frozenset[str]
    mirror_below: float
    compounding_above: float
    enough_ingests: int
    recent_weeks: int
    falling_at: float
    routine_share: float
    outlier_above: int
    outlier_factor: float
    terms: frozenset[Term]


@cache
def history_rules() -> HistoryRules:
    header = load_query_file(layers.BUILT_IN / layers.METRICS / "ingests.rq").parameters
    values = {name: text if text[0].isdigit() else text.split() for name, text in header.items() if text}
    names = (name.partition(":") for name in values["terms"])
    values["terms"] = [f"<{PREFIXES[prefix]}{name}>" for prefix, _, name in names]
    return msgspec.convert(values, HistoryRules, strict=False)
