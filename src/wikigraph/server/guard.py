"""Keeping other web sites away from a server on the user's own machine."""

from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """A site can point a name of its own at this address, so only the names that the user gave will do."""

    def __init__(self, app: ASGIApp, *, names: Collection[str], on_loopback: bool) -> None:
        self._app, self._on_loopback = app, on_loopback
        self._names = {"localhost", *(_host_of("//" + name) for name in names)} - {""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(Headers(scope=scope), scope["path"])
        await (PlainTextResponse(refusal, 403) if refusal else self._app)(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers, path: str) -> str | None:
        if not self._is_ours(_host_of("//" + headers.get("Host", ""))):
            return (
                "The Host header does not name this server. To use another name, pass it as --allow-host.\n"
            )
        is_foreign = headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") or (
            "Origin" in headers and not self._is_ours(_host_of(headers["Origin"]))
        )
        if is_foreign and path != "/":  # A link to the explorer does no harm.
            return "Requests from other web sites are refused.\n"
        return None

    def _is_ours(self, host: str) -> bool:
        try:
            return host in self._names or ip_address(host).is_loopback or not self._on_loopback
        except ValueError:
            return False


def _host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
