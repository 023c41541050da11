"""A triple store's credentials. They come from the environment, and never appear in a message."""

import os
from base64 import b64encode
from collections.abc import Generator

import httpx2

from wikigraph.base.errors import WikigraphError

USER, PASSWORD, TOKEN = (f"WIKIGRAPH_STORE_{name}" for name in ("USER", "PASSWORD", "TOKEN"))


class Credentials(httpx2.Auth):
    """A token goes as Bearer. A password waits for the server to ask, so Digest never exposes it."""

    def __init__(self) -> None:
        self._user, self._password = os.environ.get(USER, ""), os.environ.get(PASSWORD, "")
        self._token = os.environ.get(TOKEN, "").strip()
        self._scheme: httpx2.Auth | None = None
        if self._token and self._user:
            raise WikigraphError(
                f"Both {TOKEN} and {USER} are set. Unset the one that the store does not use."
            )
        if self._password and not self._user:
            raise WikigraphError(f"{PASSWORD} is set, but {USER} is not. Set both.")
        if not (self._token.isascii() and self._token.isprintable()):
            raise WikigraphError(f"{TOKEN} has a character that HTTP cannot send. Copy the token again.")

    def auth_flow(self, request: httpx2.Request) -> Generator[httpx2.Request, httpx2.Response, None]:
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        if self._scheme is None:
            response = yield request
            if not self._user or response.status_code not in (401, 403):
                return
            challenges = response.headers.get_list("WWW-Authenticate")
            wants_digest = any(each.lower().startswith("digest ") for each in challenges)
            scheme = httpx2.DigestAuth if wants_digest else httpx2.BasicAuth
            self._scheme = scheme(os.fsencode(self._user), os.fsencode(self._password))
        yield from self._scheme.auth_flow(request)

    def advice(self) -> str:
        """The next step, once the store has refused a request."""
        if self._token or self._user:
            return f"Check {TOKEN if self._token else f'{USER} and {PASSWORD}'}, and that account's rights."
        return f"Set {USER} and {PASSWORD}, or {TOKEN}."

    def hidden_in(self, text: str) -> str:
        """Some servers repeat a request's headers in their errors."""
        basic = b64encode(os.fsencode(f"{self._user}:{self._password}")).decode() if self._user else ""
        for secret in filter(None, (basic, self._token, self._password)):
            text = text.replace(secret, "***")
        return text
