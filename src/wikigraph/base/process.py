"""Starting one of our modules as a worker process."""

import os
import subprocess
import sys


def start_worker(module: str) -> "subprocess.Popen[bytes]":
    """A process with pipes for stdin and stdout.

    Unlike multiprocessing this needs no fork and never re-imports the caller's script, so it works the
    same from notebooks, threads and every platform. `-P` keeps the wiki's own files off the import path.
    """
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))},
    )


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
