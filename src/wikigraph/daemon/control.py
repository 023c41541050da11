"""Starting, stopping and asking after a wiki's daemon."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from wikigraph.base.errors import WikigraphError
from wikigraph.base.process import worker_command, worker_environment
from wikigraph.daemon.client import ask, installation, short_name, socket_folder
from wikigraph.policy.project import Project

# With fewer pages, a command that does the work itself is about as quick.
_PAGES_WORTH_A_DAEMON = 300
_STOP_SECONDS = 10
READY = b"ready"


def address_of(root: Path, wiki: Path, *, create: bool = False) -> str | None:
    folder = socket_folder(create=create)
    return folder and os.path.join(folder, f"{short_name(str(root))}-{short_name(str(wiki))}.sock")


def status(root: Path, wiki: Path) -> dict[str, Any] | None:
    """None if no daemon of this wikigraph answers."""
    address = address_of(root, wiki)
    found: dict[str, Any] | None = ask(address, {"installation": installation()}) if address else None
    return found


def start(root: Path, wiki: Path, *, wait: bool = True) -> bool:
    """False if one was running already. With `wait`, it returns when the wiki is compiled."""
    if not address_of(root, wiki, create=True):
        raise WikigraphError(
            "A daemon needs Unix sockets, in a folder that only you can open. Commands work without one."
        )
    is_new = status(root, wiki) is None
    if is_new:
        stop(root, wiki)  # One that is stuck, or of another wikigraph.
        _launch(wiki, wait=wait)
    while wait and not (status(root, wiki) or {"ready": True})["ready"]:
        time.sleep(0.05)
    return is_new


def _launch(wiki: Path, *, wait: bool) -> None:
    process = subprocess.Popen(
        [*worker_command("wikigraph.cli.resident"), str(wiki)],
        cwd="/",
        env=worker_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE if wait else subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    if process.stdout:
        with process.stdout:
            if (said := process.stdout.read()) != READY:
                raise WikigraphError(said.decode(errors="replace") or "The daemon ended as it started.")


def start_if_it_pays(project: Project, pages: int) -> bool:
    """Whether one is on its way."""
    if pages >= _PAGES_WORTH_A_DAEMON and project.cache.enabled:
        with suppress(WikigraphError, OSError):
            return start(project.root, project.wiki, wait=False)
    return False


def holder_of(lock: str) -> int | None:
    """The process that has a daemon's lock, which even `kill -9` gives up."""
    if sys.platform == "win32":
        return None
    import fcntl

    try:
        with open(lock, "rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return int(file.read() or 0) or None
    except (OSError, ValueError):
        pass
    return None


def stop(root: Path, wiki: Path) -> bool:
    """False if there was none. It keeps nothing that is not in the files, so it needs no time to finish."""
    address = address_of(root, wiki)
    if not address or not (process := holder_of(address + ".lock")) or sys.platform == "win32":
        return False
    with suppress(ProcessLookupError):
        os.killpg(process, signal.SIGKILL)
    deadline = time.monotonic() + _STOP_SECONDS
    while holder_of(address + ".lock") == process and time.monotonic() < deadline:
        time.sleep(0.01)
    if not holder_of(address + ".lock"):
        Path(address).unlink(missing_ok=True)
    return True
