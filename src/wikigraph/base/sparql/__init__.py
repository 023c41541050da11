"""SPARQL as text."""

from wikigraph.base.sparql.binding import bind, sets_itself, with_terms_joined
from wikigraph.base.sparql.tokens import (
    declared_prefixes,
    form_of,
    keywords,
    named_iris,
    selected_variables,
    tokenize,
    variables,
    with_prefixes,
)
from wikigraph.base.sparql.vetting import ServiceRefused, keep_offline, vet

__all__ = [
    "ServiceRefused",
    "bind",
    "declared_prefixes",
    "form_of",
    "keep_offline",
    "keywords",
    "named_iris",
    "selected_variables",
    "sets_itself",
    "tokenize",
    "variables",
    "vet",
    "with_prefixes",
    "with_terms_joined",
]
