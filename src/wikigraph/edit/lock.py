"""One writer at a time in a project, whichever user, container or cache folder each has."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from wikigraph.base.errors import WikigraphError
from wikigraph.policy.project import Project

PATIENCE_SECONDS = 120
_held: set[tuple[int, Path]] = set()


@contextmanager
def locked(project: Project) -> Iterator[None]:
    """Waits for other processes and threads. A thread may nest it, and a killed process lets go."""
    holder = (threading.get_ident(), project.root)
    if holder in _held:
        yield
        return
    with ExitStack() as release:
        try:
            if not _lock_folder(project.root, release):
                _lock_file(project.root, release)
        except TimeoutError as error:
            raise WikigraphError(
                f"Another wikigraph has been writing to {project.root} for {PATIENCE_SECONDS} seconds. "
                "Nothing was written. Try again when it is done."
            ) from error
        _held.add(holder)
        release.callback(_held.remove, holder)
        yield


def _lock_folder(folder: Path, release: ExitStack) -> bool:
    """Locking the folder itself leaves no file behind, and works on a full disk."""
    if sys.platform == "win32":
        return False
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    release.callback(os.close, handle)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.02)
        except OSError:  # NFS locks only what is open for writing, which a folder never is.
            return False
        else:
            return True
    raise TimeoutError


def _lock_file(folder: Path, release: ExitStack) -> None:
    from filelock import FileLock

    release.enter_context(FileLock(folder / ".wikigraph.lock", timeout=PATIENCE_SECONDS))
