"""A triple store's addresses."""

import httpx2
import msgspec

from wikigraph.base.errors import WikigraphError
from wikigraph.stores.credentials import PASSWORD, USER

# How a Graph Store endpoint's path ends, then how those for query and update do.
_LAYOUTS = {
    "Oxigraph": ("/store", "/query", "/update"),
    "Virtuoso": ("/sparql-graph-crud-auth", "/sparql-auth", "/sparql-auth"),
    "Virtuoso without a login": ("/sparql-graph-crud", "/sparql", "/sparql"),
    "Fuseki": ("/data", "/query", "/update"),
    "GraphDB": ("/rdf-graphs/service", "", "/statements"),
}


class Endpoints(msgspec.Struct, frozen=True):
    graph_store: httpx2.URL
    query: httpx2.URL
    update: httpx2.URL


def checked_url(text: str) -> httpx2.URL:
    """No error repeats the text, which may hold a password."""
    try:
        url = httpx2.URL(text.strip())
    except (httpx2.InvalidURL, UnicodeError):
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise WikigraphError("The store's address is not an HTTP URL. Write it as http://HOST:PORT/PATH.")
    if url.userinfo:
        raise WikigraphError(f"Leave the credentials out of the URL, and set {USER} and {PASSWORD} instead.")
    return url


def shown_url(url: httpx2.URL) -> str:
    """Without the parts that may hold a secret."""
    return f"{url.scheme}://{url.netloc.decode()}{url.path}"


def endpoints_of(graph_store: str, query: str | None = None, update: str | None = None) -> Endpoints:
    url = checked_url(graph_store)
    if {"graph", "graph-uri", "default"} & set(url.params):
        raise WikigraphError("The URL names a graph. Leave that part out, and pass --graph IRI instead.")
    if query and update:
        return Endpoints(url, checked_url(query), checked_url(update))
    path = url.path.rstrip("/")
    for ending, query_ending, update_ending in _LAYOUTS.values():
        if path.endswith(ending):
            start = path.removesuffix(ending)
            return Endpoints(
                url.copy_with(path=path),
                checked_url(query) if query else url.copy_with(path=start + query_ending),
                checked_url(update) if update else url.copy_with(path=start + update_ending),
            )
    known = ", ".join(f"{layout[0]} ({store})" for store, layout in _LAYOUTS.items())
    raise WikigraphError(
        f"{shown_url(url)} is no Graph Store endpoint that wikigraph knows. Those end in {known}. "
        "For another store, pass --query-url and --update-url too."
    )
