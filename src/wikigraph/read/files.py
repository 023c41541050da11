"""A page's bytes, within the limits."""

import hashlib
import os
import stat

from wikigraph.read.page import Limits, Unreadable

# Without O_NONBLOCK, opening a named pipe would wait for a writer for ever.
_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def read_bytes(file: str, limits: Limits) -> bytes:
    try:
        handle = os.open(file, _FLAGS)
        try:
            status = os.fstat(handle)
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable("it is not a regular file")
            if status.st_size > limits.page_bytes:
                raise Unreadable(f"it is over the limit of {limits.page_bytes:,} bytes")
            data = os.read(handle, status.st_size + 1)
            while len(data) < status.st_size and (more := os.read(handle, status.st_size)):
                data += more
            return data
        finally:
            os.close(handle)
    except OSError as error:
        raise Unreadable(f"it could not be opened ({error.strerror})") from error


def content_key(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


def failure_key(cause: Unreadable) -> bytes:
    return b"!" + content_key(str(cause).encode())


def file_key(file: str, limits: Limits) -> bytes:
    """Identifies the file's content. Sizes and times can lie, and hashing costs little more than asking."""
    try:
        return content_key(read_bytes(file, limits))
    except Unreadable as cause:
        return failure_key(cause)
