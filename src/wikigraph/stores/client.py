"""Talking to a triple store over HTTP: timeouts, retries, and errors that say what the server said."""

import html
import re
import time
from collections.abc import Sequence
from types import TracebackType
from typing import Any, Self

import httpx2
import pyoxigraph as ox

from wikigraph import __version__
from wikigraph.base import sparql
from wikigraph.base.errors import WikigraphError
from wikigraph.base.feedback import Feedback
from wikigraph.base.text import shorten
from wikigraph.query.answer import Answer, Row, Table, answer_of
from wikigraph.stores.credentials import Credentials
from wikigraph.stores.endpoints import shown_url

_PAUSES = (0.5, 1, 2)  # Seconds before each retry.
_LONGEST_PAUSE, _CONNECT_SECONDS, _MOST_REDIRECTS = 30, 10, 3
_BUSY = (408, 429, 502, 503, 504)
_RESULTS = "application/sparql-results+json, application/sparql-results+xml;q=0.9"
_GRAPHS = "text/turtle, application/n-triples;q=0.9, application/rdf+xml;q=0.8"


class StoreError(WikigraphError):
    def __init__(self, message: str, *, transient: bool = False, pause: float = 0) -> None:
        """A transient fault may pass, and the request may have taken effect in spite of it."""
        super().__init__(message)
        self.transient, self.pause = transient, pause


class CutShort(StoreError):
    """The store sent only the first rows of an answer."""

    def __init__(self, most_rows: int) -> None:
        super().__init__(
            f"The store cut the answer off at {most_rows:,} rows. "
            "Add a lower LIMIT, or raise ResultSetMaxRows in virtuoso.ini."
        )


class StoreClient:
    def __init__(self, feedback: Feedback, seconds: float) -> None:
        self._feedback, self._seconds = feedback, seconds
        self._credentials = Credentials()
        self._http = httpx2.Client(
            auth=self._credentials,
            timeout=httpx2.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS)),
            headers={"User-Agent": f"wikigraph/{__version__}"},
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._http.close()

    def upload(self, method: str, url: httpx2.URL, graph: str, triples: bytes) -> None:
        # N-Triples is Turtle, which every store takes.
        address = url.copy_merge_params({"graph": graph})
        self._retried(method, address, content=triples, headers={"Content-Type": "text/turtle"})

    def update(self, url: httpx2.URL, text: str) -> None:
        """Sent once, since an update that seems to have failed may have run."""
        self._send("POST", url, data={"update": text})

    def query(
        self, url: httpx2.URL, text: str, graphs: Sequence[str] = (), named: Sequence[str] = ()
    ) -> Answer:
        form = sparql.form_of(text)
        wants_graph = form in ("CONSTRUCT", "DESCRIBE")
        response = self._retried(
            "POST",
            url,
            data={"query": text, "default-graph-uri": list(graphs), "named-graph-uri": list(named)},
            headers={"Accept": _GRAPHS if wants_graph else _RESULTS},
        )
        answer = self._parse(response, wants_graph)
        # Virtuoso answers 200 with part of a result, and says so only in these headers.
        if response.headers.get("X-SQL-State") == "S1TAT":
            raise StoreError("The store ran out of time and sent part of the answer. Narrow the query.")
        if (most_rows := response.headers.get("X-SPARQL-MaxRows", "")).isdecimal():
            raise CutShort(int(most_rows))
        if form == "ASK" and isinstance(answer, Table):  # Virtuoso's way to say it.
            return any(not value.startswith('"0"') for row in answer.rows for value in row.values())
        return answer

    def select(self, url: httpx2.URL, text: str, graphs: Sequence[str] = ()) -> list[Row]:
        answer = self.query(url, sparql.with_prefixes(text), graphs)
        if not isinstance(answer, Table):
            raise StoreError(f"{shown_url(url)} answered a SELECT without rows. Is it a SPARQL endpoint?")
        return answer.rows

    def _parse(self, response: httpx2.Response, wants_graph: bool) -> Answer:
        media_type = response.headers.get("Content-Type", "").partition(";")[0].strip()
        try:
            if wants_graph and (syntax := ox.RdfFormat.from_media_type(media_type)):
                return answer_of(ox.parse(response.content, syntax))  # type: ignore[arg-type]
            if results := ox.QueryResultsFormat.from_media_type(media_type):
                return answer_of(ox.parse_query_results(response.content, results))
            cause = f"{media_type or 'no content type'}: {self._said(response)}"
        except (SyntaxError, ValueError) as error:
            cause = self._credentials.hidden_in(str(error))
        raise StoreError(
            f"{shown_url(response.url)} did not answer with SPARQL results ({cause}). "
            "Check that it is the store's query endpoint."
        )

    def _retried(self, method: str, url: httpx2.URL, **request: Any) -> httpx2.Response:
        for pause in _PAUSES:
            try:
                return self._send(method, url, **request)
            except StoreError as error:
                if not error.transient:
                    raise
                self._feedback.notice(f"Trying again, as {str(error).splitlines()[0]}")
                time.sleep(min(max(pause, error.pause), _LONGEST_PAUSE))
        return self._send(method, url, **request)

    def _send(self, method: str, url: httpx2.URL, **request: Any) -> httpx2.Response:
        for _ in range(_MOST_REDIRECTS + 1):
            try:
                response = self._http.request(method, url, **request)
            except httpx2.RequestError as error:
                raise self._unanswered(url, error) from None
            if response.is_success:
                return response
            if response.next_request is None:
                raise self._refused(response)
            target = response.next_request.url
            # Other redirects turn an upload into a GET, and another origin must not see the credentials.
            if response.status_code not in (307, 308) or target.origin != url.origin:
                break
            url = target
        raise StoreError(
            f"{shown_url(url)} redirects to {self._credentials.hidden_in(shown_url(target))}, "
            "which was not followed. If that is the store, give its address."
        )

    def _unanswered(self, url: httpx2.URL, error: httpx2.RequestError) -> StoreError:
        if isinstance(error, httpx2.ReadTimeout | httpx2.WriteTimeout):
            cause = f"did not answer within {self._seconds:g} seconds.\nIf it is just slow, raise --timeout."
        else:
            detail = self._credentials.hidden_in(str(error)).rstrip(".") or type(error).__name__
            cause = f"did not answer: {detail}.\nCheck the address, and that the store is running."
        return StoreError(f"{shown_url(url)} {cause}", transient=True)

    def _refused(self, response: httpx2.Response) -> StoreError:
        status, wait = response.status_code, response.headers.get("Retry-After", "")
        reason = self._credentials.hidden_in(response.reason_phrase)
        message = f"{shown_url(response.url)} answered {status} {reason}: {self._said(response)}"
        if status in (401, 403):
            message += "\n" + self._credentials.advice()
        elif status in (404, 405):
            message += "\nCheck the endpoint's path."
        return StoreError(message, transient=status in _BUSY, pause=float(wait) if wait.isdecimal() else 0)

    def _said(self, response: httpx2.Response) -> str:
        text = response.text[:100_000]
        if "html" in response.headers.get("Content-Type", ""):
            text = html.unescape(re.sub(r"<[^<>]*>", " ", text))
        return shorten(" ".join(self._credentials.hidden_in(text).split()), 500) or "(no message)"
