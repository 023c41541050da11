"""Replacing a named graph in a triple store, so that a failure leaves the old one whole."""

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress

from wikigraph.base.errors import WikigraphError
from wikigraph.base.feedback import Feedback
from wikigraph.base.rdf import PRIVATE, text_of
from wikigraph.base.stopping import stopping_between_steps
from wikigraph.stores.client import StoreClient, StoreError
from wikigraph.stores.endpoints import Endpoints
from wikigraph.stores.upload import Upload

# A younger staging graph may belong to a push that is still running.
_ABANDONED_SECONDS = 24 * 3600


class Push:
    def __init__(self, client: StoreClient, endpoints: Endpoints, graph: str, feedback: Feedback) -> None:
        self._client, self._endpoints, self._graph, self._feedback = client, endpoints, graph, feedback
        self._staging_start = f"{graph}.staging/"
        self._staging = f"{self._staging_start}{int(time.time())}-{os.urandom(4).hex()}"
        # Lets a later push find this graph by an index, should this one be killed.
        self._marker = f"<{self._staging}> {PRIVATE.stagingFor} <{graph}> ."

    def clear_abandoned(self) -> None:
        """Drop what killed pushes left. Being a query, it also tries the store before any long work."""
        found = f"SELECT ?graph WHERE {{ GRAPH ?graph {{ ?marked {PRIVATE.stagingFor} <{self._graph}> }} }}"
        for row in self._client.select(self._endpoints.query, found):
            named = re.fullmatch(rf"{re.escape(self._staging_start)}(\d+)-[0-9a-f]+", text_of(row["graph"]))
            if named and time.time() - int(named[1]) > _ABANDONED_SECONDS:
                self._drop(named[0])

    def replace_with(self, upload: Upload) -> int:
        """How many triples the graph now holds."""
        # A chunk that is cut off on its way could arrive after the drop, and make the staging graph anew.
        with stopping_between_steps() as stop_if_asked:
            try:
                count = self._stage(upload, stop_if_asked)
                stop_if_asked()
                self._feedback.notice("Uploaded and counted. Swapping the new graph in.")
            except BaseException as error:
                with suppress(StoreError):
                    self._drop(self._staging)
                unchanged = f"The graph <{self._graph}> is unchanged."
                if isinstance(error, StoreError):
                    raise WikigraphError(f"{error}\n{unchanged}") from error
                if isinstance(error, SystemExit):
                    self._feedback.notice(f"Stopped. {unchanged}")
                raise
            self._swap(count)
        return count

    def _stage(self, upload: Upload, stop_if_asked: Callable[[], None]) -> int:
        url = self._endpoints.graph_store
        # Each request is safe to repeat: a PUT replaces, and only blank nodes would be added twice.
        self._client.upload("PUT", url, self._staging, f"{self._marker}\n".encode() + upload.with_blank_nodes)
        for chunk in self._feedback.track(upload.chunks, "Uploading"):
            stop_if_asked()
            self._client.upload("POST", url, self._staging, chunk)
        count = self._count(self._staging) - 1
        if not upload.fewest <= count <= upload.triples:
            raise StoreError(
                f"{upload.triples:,} triples were sent, but the store counts {max(count, 0):,}. "
                "Check its log, and that the query endpoint is the same store's and infers nothing."
            )
        return count

    def _swap(self, expected: int) -> None:
        staging, graph = f"<{self._staging}>", f"<{self._graph}>"
        unmark = f"DELETE DATA {{ GRAPH {graph} {{ {self._marker} }} }}"
        try:
            self._client.update(self._endpoints.update, f"MOVE {staging} TO {graph} ; {unmark}")
        except StoreError as error:
            if error.transient:  # The store may still be reading the staging graph, so it stays.
                raise WikigraphError(
                    f"{error}\nThe store may or may not finish swapping {staging} in for {graph}. Push again."
                ) from error
            with suppress(StoreError):
                self._drop(self._staging)
            raise WikigraphError(
                f"{error}\nThe store refused to swap the new graph in for {graph}."
            ) from error
        if (count := self._count(self._graph)) != expected:
            raise WikigraphError(
                f"After the swap {graph} holds {count:,} triples, not {expected:,}. Check that the update "
                "endpoint is the same store's and that nothing else writes to this graph, then push again."
            )

    def _count(self, graph: str) -> int:
        counting = f"SELECT (COUNT(*) AS ?count) WHERE {{ GRAPH <{graph}> {{ ?s ?p ?o }} }}"
        rows = self._client.select(self._endpoints.query, counting)
        return int(text_of(rows[0]["count"])) if rows else 0

    def _drop(self, graph: str) -> None:
        self._client.update(self._endpoints.update, f"DROP SILENT GRAPH <{graph}>")
