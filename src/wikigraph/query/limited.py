"""Running a client's query within limits. Oxigraph has no timeout, so it runs in a process we can kill."""

import io
import os
import sys
from pathlib import Path
from typing import Literal

import msgspec
import pyoxigraph as ox

from wikigraph.base import sparql
from wikigraph.base.errors import WikigraphError
from wikigraph.base.process import start_worker

_MOST_MEMORY = 4 * 2**30
Fault = Literal["refused", "too-slow", "too-large"]


class QueryFault(WikigraphError):
    def __init__(self, fault: Fault, message: str) -> None:
        super().__init__(message)
        self.fault = fault


class Job(msgspec.Struct, frozen=True):
    query: str
    prefixes: dict[str, str]
    seconds: float
    most_bytes: int
    # Media types: the first for SELECT and ASK, the second for CONSTRUCT and DESCRIBE.
    results_type: str = "application/sparql-results+json"
    graph_type: str = "text/turtle"


class _Outcome(msgspec.Struct):
    data: bytes
    fault: Fault | None = None


def run_limited(store_folder: Path, job: Job) -> bytes:
    """The serialized result. An update, SERVICE or a syntax error is refused. Thread-safe."""
    import subprocess

    with start_worker("wikigraph.query.limited") as process:
        try:
            output, _ = process.communicate(
                msgspec.msgpack.encode((os.fsencode(store_folder), job)), job.seconds
            )
        except subprocess.TimeoutExpired as error:
            message = f"The query was stopped after {job.seconds:g} seconds. Narrow it, or add a LIMIT."
            raise QueryFault("too-slow", message) from error
        finally:
            process.kill()
    try:
        outcome = msgspec.msgpack.decode(output, type=_Outcome)
    except msgspec.DecodeError as error:
        raise QueryFault("too-large", "The query ran out of memory. Narrow it, or add a LIMIT.") from error
    if outcome.fault:
        raise QueryFault(outcome.fault, outcome.data.decode())
    return outcome.data


class _Capped(io.BytesIO):
    most = 0

    def write(self, data: "bytes") -> int:  # type: ignore[override]
        if self.tell() + len(data) > self.most:
            raise QueryFault("too-large", f"The result is over {self.most:,} bytes. Add a LIMIT.")
        return super().write(data)


def _evaluate(folder: str, job: Job) -> _Outcome:
    output = _Capped()
    output.most = job.most_bytes
    try:
        sparql.vet(job.query, "query", prefixes=job.prefixes)
        result = ox.Store.read_only(folder).query(job.query, prefixes=job.prefixes)
        if isinstance(result, ox.QueryTriples):
            result.serialize(output, ox.RdfFormat.from_media_type(job.graph_type))
        else:
            result.serialize(output, ox.QueryResultsFormat.from_media_type(job.results_type))
    except sparql.ServiceRefused:  # A client has no command line to pass a flag on.
        return _Outcome(
            b"SERVICE would use the network. It is refused here. Leave that clause out.", "refused"
        )
    except (WikigraphError, SyntaxError, OSError, RuntimeError, ValueError) as error:
        return _Outcome(str(error).encode(), error.fault if isinstance(error, QueryFault) else "refused")
    return _Outcome(output.getvalue())


if __name__ == "__main__":
    location, task = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=tuple[bytes, Job])
    if sys.platform != "win32":
        import resource
        import signal
        from contextlib import suppress

        signal.alarm(int(task.seconds) + 5)  # In case the process that would kill this one is gone.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    sys.stdout.buffer.write(msgspec.msgpack.encode(_evaluate(os.fsdecode(location), task)))
