"""This process and its workers: starting one, messages to it, and the garbage collector."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any

import msgspec

if TYPE_CHECKING:
    import subprocess


def start_worker(module: str) -> "subprocess.Popen[bytes]":
    """A process with pipes for stdin and stdout.

    Unlike multiprocessing this needs no fork and never re-imports the caller's script, so it works the
    same from notebooks, threads and every platform.
    """
    import subprocess

    return subprocess.Popen(
        worker_command(module),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=worker_environment(),
    )


def worker_command(module: str) -> list[str]:
    """`-P` keeps the wiki's own files off the import path."""
    return [sys.executable, "-P", "-m", module]


def worker_environment() -> dict[str, str]:
    return os.environ | {"PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))}


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class NotResident(BaseException):
    """A daemon hands a command back to its client. No handler of errors may take this."""


RESIDENT: list[Any] = []  # In a daemon, its wiki's folder and its workspace.


def is_resident() -> bool:
    return bool(RESIDENT)


_HEAD_BYTES = 8
_MANY_OBJECTS = 500_000


def send(stream: IO[bytes], message: object) -> None:
    data = msgspec.msgpack.encode(message)
    stream.write(len(data).to_bytes(_HEAD_BYTES) + data)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes:
    """Raises EOFError if the other end is gone, or sent something else."""
    size = int.from_bytes(stream.read(_HEAD_BYTES))
    # Text that a start-up script prints would read as a size beyond any memory.
    if not 0 < size < 2**40 or len(data := stream.read(size)) < size:
        raise EOFError
    return data


@contextmanager
def collector_paused() -> Iterator[None]:
    """A compile makes millions of tuples and no cycles. Scanning them would double its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled and gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
            gc.freeze()  # There and back makes them old. Else the next allocation would scan them all.
            gc.unfreeze()
        if was_enabled:
            gc.enable()


def collect_often() -> None:
    """For a command that, unlike most, outlives its objects."""
    gc.set_threshold(50_000, 10, 10)
