"""Running a client's query within limits. Oxigraph has no timeout, so it runs in a process we can kill."""

import io
import signal
import sys
import threading
import weakref
from contextlib import suppress
from subprocess import Popen
from typing import Literal

import msgspec
import pyoxigraph as ox

from wikigraph.base import sparql
from wikigraph.base.errors import WikigraphError
from wikigraph.base.process import receive, send, start_worker
from wikigraph.query.store import Mirror, Patch

_MOST_MEMORY = 8 * 2**30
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


class Replica:
    """A store in a process of its own. It serves one query at a time, and dies with one that runs away."""

    def __init__(self, mirror: Mirror) -> None:
        self.mirror, self.is_busy = mirror, False
        self._process = start_worker("wikigraph.query.replica")
        self._patch: Patch | None = None
        self._stop = weakref.finalize(self, _stop, self._process)

    @property
    def is_alive(self) -> bool:
        return self._stop.alive and self._process.poll() is None

    def take(self, patch: Patch) -> None:
        self.is_busy, self._patch = True, patch

    def run(self, job: Job) -> bytes:
        """The serialized result. An update, SERVICE or a syntax error is refused."""
        pipe, answers = self._process.stdin, self._process.stdout
        assert pipe is not None and answers is not None
        late = threading.Event()
        clock = threading.Timer(job.seconds, self._give_up, [late])
        clock.daemon = True
        try:
            send(pipe, (self._patch, job))
            self._patch = None
            receive(answers)  # The store is loaded, and only now does the query's time count.
            clock.start()
            outcome = msgspec.msgpack.decode(receive(answers), type=_Outcome)
        except BaseException as error:
            self._stop()
            if not isinstance(error, OSError | EOFError):
                raise
            if late.is_set():
                message = f"The query was stopped after {job.seconds:g} seconds. Narrow it, or add a LIMIT."
                raise QueryFault("too-slow", message) from error
            raise QueryFault(
                "too-large", "The query ran out of memory. Narrow it, or add a LIMIT."
            ) from error
        finally:
            clock.cancel()
            self.is_busy = False
        if outcome.fault:
            raise QueryFault(outcome.fault, outcome.data.decode())
        return outcome.data

    def _give_up(self, late: threading.Event) -> None:
        late.set()
        self._process.kill()


def _stop(process: "Popen[bytes]") -> None:
    process.kill()
    with suppress(OSError), process:
        pass


class _Capped(io.BytesIO):
    most = 0

    def write(self, data: "bytes") -> int:  # type: ignore[override]
        if self.tell() + len(data) > self.most:
            raise QueryFault("too-large", f"The result is over {self.most:,} bytes. Add a LIMIT.")
        return super().write(data)


def _evaluate(store: ox.Store, job: Job) -> _Outcome:
    output = _Capped()
    output.most = job.most_bytes
    try:
        sparql.vet(job.query, "query", prefixes=job.prefixes)
        result = store.query(job.query, prefixes=job.prefixes)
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


def _serve() -> None:
    """Until the other end is gone."""
    store = None
    if sys.platform != "win32":
        import resource

        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the process that started this one.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    alarm = getattr(signal, "alarm", lambda seconds: 0)
    while True:
        patch, job = msgspec.msgpack.decode(receive(sys.stdin.buffer), type=tuple[Patch, Job])
        store = patch.applied_to(store)
        del patch
        send(sys.stdout.buffer, "loaded")
        alarm(int(job.seconds) + 5)  # In case the process that would kill this one is gone.
        send(sys.stdout.buffer, _evaluate(store, job))
        alarm(0)


if __name__ == "__main__":
    _serve()
