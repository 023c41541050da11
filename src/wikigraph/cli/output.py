"""Writing a command's result to a file that the user named."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from wikigraph.base.atomic import replacing
from wikigraph.base.errors import WikigraphError
from wikigraph.read.discover import is_page_name


@contextmanager
def output_file(file: Path) -> Iterator[BinaryIO]:
    """Replaced atomically, and never a page, even by way of a symbolic link."""
    if is_page_name(file.name) or is_page_name(file.resolve().name):
        raise WikigraphError(f"{file} would be a page, and this command writes none. Choose another name.")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file) as stream:
            yield stream
    except OSError as error:
        raise WikigraphError(
            f"{file} could not be written: {error.strerror}. Choose another file."
        ) from error
