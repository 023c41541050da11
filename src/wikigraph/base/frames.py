"""Messages over a pipe: MessagePack, each after its length."""

from typing import IO

import msgspec

_HEAD_BYTES = 8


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
