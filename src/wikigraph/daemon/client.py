"""Handing a command to its wiki's daemon. Every command starts here, so it imports next to nothing."""

import io
import marshal
import os
import stat
import sys
from zlib import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    import socket
    from typing import Any

SILENCE_SECONDS = 3.0  # A daemon that is at work says so far more often.
WORKING, DECLINED, DONE = b"w", b"n", b"y"
_SERVED = ("check", "lint", "validate", "query", "show", "list", "metrics", "context", "search", "hook")
# These write where the user says, use the network, or last.
_LOCAL_OPTIONS = (
    *("--no-cache", "--write-baseline", "--save-report", "--report", "--watch", "--since"),
    *("--endpoint", "--allow-service", "--help", "-h"),
)
_HEAD_BYTES = 8


def socket_folder(*, create: bool = False) -> str | None:
    """None where there can be no daemon, or where others could get at the folder."""
    if sys.platform == "win32":
        return None
    # Not the temporary folder of the environment, which differs from one terminal to the next.
    folder = os.path.join(os.environ.get("WIKIGRAPH_DAEMON_DIR") or "/tmp", f"wikigraph-{os.getuid()}")
    try:
        if create:
            os.makedirs(folder, mode=0o700, exist_ok=True)
        status = os.lstat(folder)
    except OSError:
        return None
    is_private = stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077
    return folder if is_private else None


def short_name(path: str) -> str:
    """A socket's path is limited to about a hundred bytes. The daemon itself makes sure of the wiki."""
    data = os.fsencode(path + "\0" + os.environ.get("WIKIGRAPH_CACHE_DIR", ""))
    return f"{crc32(data):08x}{crc32(data[::-1]):08x}"


def installation() -> str:
    return f"{os.path.dirname(__file__)}\0{sys.prefix}"


def send(connection: "socket.socket", message: object) -> None:
    data = marshal.dumps(message)  # type: ignore[arg-type]
    connection.sendall(len(data).to_bytes(_HEAD_BYTES) + data)


def receive(connection: "socket.socket") -> "Any":
    """Only the user's own processes can reach the socket, so what comes is trusted."""
    return marshal.loads(_exactly(connection, int.from_bytes(_exactly(connection, _HEAD_BYTES))))


def _exactly(connection: "socket.socket", size: int) -> bytes:
    parts = []
    while size:
        if not (part := connection.recv(min(size, 2**20))):
            raise EOFError
        parts.append(part)
        size -= len(part)
    return b"".join(parts)


def ask(address: str, request: "dict[str, Any]") -> "Any":
    """The daemon's answer, or None if it is dead or stuck, or declines."""
    import _socket  # The module `socket` takes longer to import than a daemon to answer.

    connection: Any = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(SILENCE_SECONDS)
        connection.connect(address)
        send(connection, request)
        while (sign := _exactly(connection, 1)) == WORKING:
            pass
        return receive(connection) if sign == DONE else None
    except (OSError, EOFError, ValueError):
        return None
    finally:
        connection.close()


def _addresses(arguments: list[str]) -> list[str]:
    """Of the daemons whose project holds the current folder or a path that was named, the nearest first."""
    if not (folder := socket_folder()) or not (
        names := [n for n in os.listdir(folder) if n.endswith(".sock")]
    ):
        return []
    named = (each.rpartition("=")[2] for each in arguments[1:])
    starts = [*filter(os.path.exists, named), ".", os.environ.get("CLAUDE_PROJECT_DIR", ".")]
    roots = {}
    for path in map(os.path.realpath, starts):
        while path not in roots:
            roots[path], path = short_name(path), os.path.dirname(path)
    return [os.path.join(folder, name) for root in roots.values() for name in names if name.startswith(root)]


def forward(arguments: list[str]) -> int | None:
    """The exit code, if a daemon ran the command. If not, nothing was printed, and stdin is unread."""
    options = {each.partition("=")[0] for each in arguments}
    if not arguments or arguments[0] not in _SERVED or not options.isdisjoint(_LOCAL_OPTIONS):
        return None
    if any(each.rpartition("=")[2].startswith(("/dev/", "/proc/")) for each in arguments):
        return None  # As `<(...)` gives. It means something else in another process.
    try:
        addresses, here = _addresses(arguments), os.getcwd()
    except OSError:
        return None
    if not addresses or not (sys.stdin and sys.stdout and sys.stderr):
        return None
    given = b""
    if (arguments[0] == "hook" or "-" in arguments) and not sys.stdin.isatty():
        given = sys.stdin.buffer.read()
        sys.stdin = io.TextIOWrapper(io.BytesIO(given))
    elif "-" in arguments:
        return None
    request = {
        "installation": installation(),
        "arguments": arguments,
        "folder": here,
        "environment": dict(os.environ),
        "stdin": given,
        "streams": [(each.isatty(), each.encoding) for each in (sys.stdout, sys.stderr)],
    }
    answer = next(filter(None, (ask(address, request) for address in addresses)), None)
    return None if answer is None else _printed(*answer)


def _printed(code: int, pieces: list[tuple[int, bytes]]) -> int:
    try:
        for number, data in pieces:
            view = memoryview(data)
            while view:
                view = view[os.write(number, view) :]
    except BrokenPipeError:
        return 141
    except OSError as error:
        print(f"error: {error.strerror}.", file=sys.stderr)
        return 2
    return code
