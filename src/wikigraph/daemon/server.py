"""The daemon itself. It runs one command at a time, while threads tell those who wait that it is alive."""

import fcntl
import gc
import io
import os
import queue
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from wikigraph.base.process import NotResident
from wikigraph.daemon.client import DECLINED, DONE, SILENCE_SECONDS, WORKING, installation, receive, send

_IDLE_SECONDS = 30 * 60
_LOOK_SECONDS = 5.0
_LOCK_SECONDS = 1.0
# A command that takes this long, or this many times as long as the start did, is stuck.
_STUCK_SECONDS, _STUCK_FACTOR = 20, 4
_REQUESTS_PER_FULL_COLLECTION = 500
_PACKAGE = Path(__file__).parent.parent

_Answer = tuple[int, list[tuple[int, bytes]]]


class _Job:
    def __init__(self, request: dict[str, Any]) -> None:
        self.request, self.done = request, threading.Event()
        self.answer: _Answer | None = None
        self.is_wanted = True


class Server:
    def __init__(self, address: str, wiki: Path) -> None:
        """Raises BlockingIOError if the wiki has a daemon."""
        self._address, self._wiki = address, wiki
        self._lock = _locked(address + ".lock")
        self._sources = [str(file) for file in _PACKAGE.rglob("*.py")]
        self._code = self._code_stamp()
        self._jobs: queue.SimpleQueue[_Job] = queue.SimpleQueue()
        self._started, self._busy_since, self._patience = time.monotonic(), 0.0, float("inf")
        self.facts: dict[str, Any] = {"pid": os.getpid(), "wiki": str(wiki), "ready": False, "requests": 0}
        with suppress(FileNotFoundError):
            os.unlink(address)
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(address)
        os.chmod(address, 0o600)
        listener.listen(128)
        self._inode = os.stat(address).st_ino
        threading.Thread(target=self._accept, args=(listener,), daemon=True).start()

    def _code_stamp(self) -> list[int] | None:
        try:
            return [os.stat(file).st_ctime_ns for file in self._sources]
        except OSError:
            return None

    def _is_needless(self) -> bool:
        """Whether its wiki is gone, wikigraph was upgraded, or no one can reach it any more."""
        try:
            is_reachable = os.stat(self._address).st_ino == self._inode
        except OSError:
            return True
        return not is_reachable or not self._wiki.is_dir() or self._code_stamp() != self._code

    def leave(self) -> NoReturn:
        with suppress(OSError):
            if os.stat(self._address).st_ino == self._inode:
                os.unlink(self._address)
        os._exit(0)

    def _accept(self, listener: socket.socket) -> None:
        while True:
            with suppress(OSError):
                threading.Thread(target=self._attend, args=(listener.accept()[0],), daemon=True).start()

    def _attend(self, connection: socket.socket) -> None:
        with connection, suppress(OSError, EOFError, ValueError, TypeError, AttributeError):
            connection.settimeout(10 * SILENCE_SECONDS)
            job = _Job(receive(connection))
            answer: object = None
            if self._is_needless():
                self.leave()
            elif job.request.get("installation") == installation():
                answer = self._awaited(job, connection) if "arguments" in job.request else dict(self.facts)
            connection.sendall(DECLINED if answer is None else DONE)
            send(connection, answer)

    def _awaited(self, job: _Job, connection: socket.socket) -> _Answer | None:
        if not self.facts["ready"]:  # One command's work is less than the wait would be.
            return None
        self._jobs.put(job)
        try:
            while not job.done.wait(SILENCE_SECONDS / 10):
                if self._busy_since and time.monotonic() - self._busy_since > self._patience:
                    self.leave()
                connection.sendall(WORKING)
        finally:
            job.is_wanted = False  # If its client has given up, that will do the work itself.
        return job.answer

    def serve(self, run: Callable[[], int]) -> NoReturn:
        """`run` is the command line, which reads `sys.argv`."""
        self._patience = max(_STUCK_SECONDS, _STUCK_FACTOR * (time.monotonic() - self._started))
        self.facts["ready"] = True
        idle, last = float(os.environ.get("WIKIGRAPH_DAEMON_IDLE") or _IDLE_SECONDS), time.monotonic()
        gc.disable()  # A full collection would take longer than an answer may.
        while True:
            try:
                job = self._jobs.get(timeout=min(idle, _LOOK_SECONDS))
            except queue.Empty:
                if time.monotonic() - last >= idle or self._is_needless():
                    self.leave()
                continue
            self._busy_since = time.monotonic()
            if job.is_wanted:
                job.answer = _answer(job.request, run)
            self.facts["requests"] += job.answer is not None
            self._busy_since, last = 0.0, time.monotonic()
            job.done.set()
            time.sleep(0.002)  # So that the answer is on its way first.
            gc.collect(1 if self.facts["requests"] % _REQUESTS_PER_FULL_COLLECTION else 2)


def _locked(path: str) -> int:
    """Someone who only asks who has the lock holds it for a moment too."""
    handle, deadline = os.open(path, os.O_RDWR | os.O_CREAT, 0o600), time.monotonic() + _LOCK_SECONDS
    while True:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.01)
        else:
            os.ftruncate(handle, 0)
            os.write(handle, b"%d" % os.getpid())
            return handle


_PRINTED: list[tuple[int, bytes]] = []  # By the command that is running: to which stream, and what.


class _Sink(io.RawIOBase):
    """One of a client's streams. Both write to one list, which keeps their order."""

    def __init__(self, number: int, is_terminal: bool) -> None:
        self._number, self._is_terminal = number, is_terminal

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._is_terminal

    def write(self, data: Any) -> int:
        _PRINTED.append((self._number, bytes(data)))
        return len(data)


@cache  # click never lets go of a stream that it has seen.
def _stream(number: int, is_terminal: bool, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BufferedWriter(_Sink(number, is_terminal)), encoding, "backslashreplace")


def _answer(request: dict[str, Any], run: Callable[[], int]) -> _Answer | None:
    """None if the client must run it. That goes for a bug too, which it will then report as its own."""
    try:
        with _as_client(request):
            code = run()
        return code, _PRINTED.copy()
    except (NotResident, Exception):
        return None
    finally:
        _PRINTED.clear()


@contextmanager
def _as_client(request: dict[str, Any]) -> Iterator[None]:
    saved = sys.stdin, sys.stdout, sys.stderr
    os.chdir(request["folder"])
    if os.environ != request["environment"]:
        os.environ.clear()
        os.environ.update(request["environment"])
        time.tzset()
    sys.argv = ["wikigraph", *request["arguments"]]
    sys.stdin = io.TextIOWrapper(io.BytesIO(request["stdin"]))
    sys.stdout, sys.stderr = (_stream(number, *kind) for number, kind in enumerate(request["streams"], 1))
    try:
        yield
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        sys.stdin, sys.stdout, sys.stderr = saved
        os.chdir("/")  # So that it keeps no folder from being unmounted.
