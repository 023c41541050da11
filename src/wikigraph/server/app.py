"""The web application: a read-only SPARQL endpoint, and the explorer."""

import socket
from collections.abc import Callable, Collection
from functools import partial
from ipaddress import ip_address
from typing import TypeVar

import anyio
import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from wikigraph.base.errors import WikigraphError
from wikigraph.explorer.files import explorer_files
from wikigraph.explorer.page_text import PageTexts
from wikigraph.graph.compilation import Compilation
from wikigraph.query.listing import Listing
from wikigraph.query.replica import Job, QueryFault
from wikigraph.query.store import Stores
from wikigraph.retrieval.search import search
from wikigraph.retrieval.search_index import SearchIndex
from wikigraph.server import sparql_box
from wikigraph.server.guard import Guard
from wikigraph.server.live import Hold, LiveWiki, Unavailable
from wikigraph.server.protocol import MOST_REQUEST_BYTES, Asked, read_body, read_request
from wikigraph.server.table_view import page_table

T = TypeVar("T")
MOST_RESULT_BYTES = 64 * 2**20
_MOST_AT_ONCE = 4  # Each has a copy of the graph in memory.
_STATUSES = {"refused": 400, "too-large": 413, "too-slow": 503}
_MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}


class _Sought(msgspec.Struct, frozen=True):
    words: str
    limit: int


class _Handlers:
    def __init__(self, wiki: LiveWiki, seconds: float) -> None:
        self._wiki, self._seconds = wiki, seconds
        self._files = explorer_files()
        # Queries queue for these slots, and so cannot starve the other requests of threads.
        self._slots = anyio.CapacityLimiter(_MOST_AT_ONCE)

    async def sparql(self, request: Request) -> Response:
        asked = await read_request(request)
        result = await anyio.to_thread.run_sync(self._answer, asked, limiter=self._slots)
        return Response(result, media_type=asked.media_type, headers={"Vary": "Accept"})

    def _answer(self, asked: Asked) -> bytes:
        hold = self._wiki.from_now()
        with hold() as snapshot:
            base = snapshot.compilation.project.base
        if asked.named_graphs or set(asked.default_graphs) - {base}:
            raise HTTPException(400, f"This endpoint has just a default graph, <{base}>. Name no other.")
        return self._run(hold, asked.query, asked.media_type, with_history=False)

    async def box(self, request: Request) -> Response:
        asked = await _read_json(request, sparql_box.Typed)
        return _json(await anyio.to_thread.run_sync(self._answer_box, asked, limiter=self._slots))

    def _answer_box(self, asked: sparql_box.Typed) -> bytes:
        hold = self._wiki.from_now()
        return sparql_box.answer(hold, asked, partial(self._run, hold, with_history=True))

    def _run(self, hold: Hold, query: str, media_type: str, *, with_history: bool) -> bytes:
        with hold() as snapshot:
            prefixes = snapshot.compilation.project.prefixes
            replica = snapshot.compilation.follower(Stores).replica(query, with_history=with_history)
        return replica.run(Job(query, prefixes, self._seconds, MOST_RESULT_BYTES, media_type, media_type))

    def revision(self, request: Request) -> Response:
        with self._wiki.now() as snapshot:
            return PlainTextResponse(snapshot.revision)

    def data(self, request: Request) -> Response:
        with self._wiki.now() as snapshot:
            return _json(snapshot.data, {"X-Revision": snapshot.revision})

    def queries(self, request: Request) -> Response:
        return self._read(lambda compilation: sparql_box.named_queries(compilation.project))

    def text(self, request: Request) -> Response:
        def answer(compilation: Compilation) -> bytes:
            if (path := request.query_params.get("path", "")) not in compilation.pages:
                raise HTTPException(404, f"The wiki has no page {path}.")
            return msgspec.json.encode(PageTexts(compilation).of(path))

        return self._read(answer)

    async def table(self, request: Request) -> Response:
        listing = await _read_json(request, Listing)
        return await anyio.to_thread.run_sync(self._read, partial(page_table, listing=listing))

    async def search(self, request: Request) -> Response:
        asked = await _read_json(request, _Sought)

        def answer(compilation: Compilation) -> bytes:
            return msgspec.json.encode(search(SearchIndex.of(compilation), asked.words, asked.limit))

        return await anyio.to_thread.run_sync(self._read, answer)

    async def file(self, request: Request) -> Response:
        name = request.path_params["name"] or "index.html"
        if name not in self._files:
            raise HTTPException(404, "There is nothing here. The explorer is at /, and SPARQL at /sparql.")
        return Response(self._files[name], media_type=_MEDIA_TYPES[name.rpartition(".")[2]])

    def _read(self, answer: Callable[[Compilation], bytes]) -> Response:
        with self._wiki.now() as snapshot:
            return _json(answer(snapshot.compilation))


async def _read_json(request: Request, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(await read_body(request), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise HTTPException(400, f"The request is malformed: {error}.") from error


def _json(data: bytes, headers: dict[str, str] | None = None) -> Response:
    return Response(data, media_type="application/json", headers=headers)


def _explain(request: Request, error: Exception) -> Response:
    status = _STATUSES[error.fault] if isinstance(error, QueryFault) else 400
    status = 503 if isinstance(error, Unavailable) else status
    return PlainTextResponse(f"{error}\n".encode(errors="replace"), status)


def listen(host: str, port: int) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise WikigraphError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port."
        ) from error


def is_loopback(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback


def application(wiki: LiveWiki, seconds: float, names: Collection[str], *, on_loopback: bool) -> Starlette:
    handlers = _Handlers(wiki, seconds)
    return Starlette(
        routes=[
            Route("/sparql", handlers.sparql, methods=["GET", "POST"]),
            Route("/api/revision", handlers.revision),
            Route("/api/data", handlers.data),
            Route("/api/text", handlers.text),
            Route("/api/list", handlers.table, methods=["POST"]),
            Route("/api/search", handlers.search, methods=["POST"]),
            Route("/api/queries", handlers.queries),
            Route("/api/query", handlers.box, methods=["POST"]),
            Route("/{name:path}", handlers.file),
        ],
        middleware=[Middleware(Guard, names=names, on_loopback=on_loopback)],
        exception_handlers=dict.fromkeys((WikigraphError, Unavailable, ClientDisconnect), _explain),
    )


def run(app: Starlette, listener: socket.socket) -> None:
    config = uvicorn.Config(
        app,
        http="h11",  # Unlike httptools, it bounds the size of a request's head.
        h11_max_incomplete_event_size=MOST_REQUEST_BYTES,
        ws="none",
        lifespan="off",
        log_level="error",
        server_header=False,
    )
    uvicorn.Server(config).run([listener])
