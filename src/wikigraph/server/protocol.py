"""Reading a request of the SPARQL 1.1 Protocol."""

from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import parse_qsl

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request

from wikigraph.base import sparql

MOST_REQUEST_BYTES = 2**20
_FORM, _QUERY, _UPDATE = (
    "application/x-www-form-urlencoded",
    "application/sparql-query",
    "application/sparql-update",
)
_RESULT_TYPES = (
    "application/sparql-results+json",
    "application/sparql-results+xml",
    "text/csv",
    "text/tab-separated-values",
    "application/json",
    "application/xml",
)
_GRAPH_TYPES = ("text/turtle", "application/n-triples", "application/rdf+xml", "application/ld+json")
_READ_ONLY = "This endpoint is read-only. Edit the pages instead."


class Asked(msgspec.Struct, frozen=True):
    query: str
    media_type: str
    default_graphs: list[str]
    named_graphs: list[str]


def gives_graph(query: str) -> bool:
    return sparql.form_of(query) in ("CONSTRUCT", "DESCRIBE")


async def read_body(request: Request) -> bytes:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > MOST_REQUEST_BYTES:
            raise HTTPException(413, f"The request is over {MOST_REQUEST_BYTES:,} bytes. Shorten the query.")
    return bytes(body)


async def read_request(request: Request) -> Asked:
    try:
        fields = await _fields(request)
    except UnicodeDecodeError as error:
        raise HTTPException(400, "The request is not UTF-8.") from error

    def values(name: str) -> list[str]:
        return [value for key, value in fields if key == name]

    if values("update"):
        raise HTTPException(403, _READ_ONLY)
    if len(values("query")) != 1:
        raise HTTPException(400, "Send one SPARQL query, as the parameter `query`. The explorer is at /.")
    query = values("query")[0]
    accept = ", ".join(request.headers.getlist("Accept")) or "*/*"
    if "application/sparql-results" in accept:
        # Clients such as rdflib ask for rows whatever the query, and then read the graph that comes.
        accept += ", application/rdf+xml;q=0.001"
    media_type = negotiate(accept, _GRAPH_TYPES if gives_graph(query) else _RESULT_TYPES)
    return Asked(query, media_type, values("default-graph-uri"), values("named-graph-uri"))


async def _fields(request: Request) -> list[tuple[str, str]]:
    fields = parse_qsl(request.scope["query_string"].decode(), errors="strict")
    if request.method != "POST":
        return fields
    content_type = request.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    if content_type == _UPDATE:
        raise HTTPException(403, _READ_ONLY)
    if content_type not in (_FORM, _QUERY):
        raise HTTPException(415, f"POST a query as {_QUERY} or as {_FORM}.")
    body = (await read_body(request)).decode("utf-8-sig")
    return fields + (parse_qsl(body, errors="strict") if content_type == _FORM else [("query", body)])


def negotiate(accept: str, offered: Sequence[str]) -> str:
    """The offer that the client likes best. Among equals, the one that it names first."""
    wishes: dict[str, tuple[float, int]] = {}
    for position, wish in enumerate(accept.lower().replace(" ", "").split(",")):
        media_range, *parameters = wish.split(";")
        quality = 1.0
        for parameter in parameters:
            with suppress(ValueError):
                quality = float(parameter[2:]) if parameter.startswith("q=") else quality
        wishes.setdefault(media_range, (quality, -position))

    def liking(offer: str) -> tuple[float, int]:
        ranges = (offer, offer.partition("/")[0] + "/*", "*/*")
        return next((wishes[each] for each in ranges if each in wishes), (0, 0))

    best = max(offered, key=liking)
    if liking(best)[0] <= 0:
        raise HTTPException(406, f"This query's result comes as one of: {', '.join(offered)}.")
    return best
