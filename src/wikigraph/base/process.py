"""Starting one of our modules as a worker process."""

import os
import sys
from typing import TYPE_CHECKING, Any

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
