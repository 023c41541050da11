"""Writing a file so that it is whole or untouched, whatever happens to the process or the disk."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from wikigraph.base.errors import WikigraphError


@contextmanager
def replacing(file: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """A stream whose bytes become `file` when the block ends well. An existing file keeps its mode."""
    if file.exists() and not file.is_file():  # A device or a pipe, such as /dev/stdout, cannot be swapped.
        with file.open("wb") as stream:
            yield stream
        return
    file = Path(os.path.realpath(file))
    draft = file.with_name(f".wikigraph-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            with suppress(FileNotFoundError):
                _copy_attributes(file, draft)
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        os.replace(draft, file)
    finally:
        draft.unlink(missing_ok=True)


def _copy_attributes(file: Path, draft: Path) -> None:
    """The mode, and as far as we may, the owner and the extended attributes."""
    status = file.stat()
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(draft, status.st_uid, status.st_gid)
    if sys.platform == "linux":
        with suppress(OSError):
            for name in os.listxattr(file):
                os.setxattr(draft, name, os.getxattr(file, name))
    draft.chmod(stat.S_IMODE(status.st_mode))


def refuse_if_read_only(file: Path) -> None:
    """A rename would get past the file's own mode, and so would root, whom `os.access` never refuses."""
    if file.exists() and not (file.stat().st_mode & stat.S_IWUSR and os.access(file, os.W_OK)):
        raise WikigraphError(f"{file} is read-only, so it was left alone. Make it writable to change it.")


def write_atomically(file: Path, data: bytes) -> None:
    with replacing(file) as stream:
        stream.write(data)
