"""A disposable cache. An entry is used only if its key and its checksum match, so it is never wrong.

Entries appear by atomic rename and never change afterwards, which makes parallel runs safe without locks.
Any trouble with the cache folder is a miss.
"""

import hashlib
import os
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from wikigraph.base.atomic import replacing

if TYPE_CHECKING:
    from tempfile import TemporaryDirectory

T = TypeVar("T")
_MOST_BYTES = 2 * 2**30
_MOST_WIKIS = 50
_PARSERS = ("pyromark", "pyyaml", "pyoxigraph", "pyshacl", "rdflib", "owlrl", "python_frontmatter")


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()[:32]


@cache
def _code_version() -> str:
    """Changes with our source and with the libraries whose results we keep, so no one must bump it."""
    sources = sorted(Path(__file__).parent.parent.rglob("*.py"))
    site = Path(msgspec.__file__).parent.parent
    libraries = sorted(name for name in os.listdir(site) if name.lower().startswith(_PARSERS))
    return digest(sys.version, libraries, [zlib.crc32(file.read_bytes()) for file in sources])


def cache_home() -> Path:
    if chosen := os.environ.get("WIKIGRAPH_CACHE_DIR"):
        return Path(chosen).absolute()
    from platformdirs import user_cache_path

    return user_cache_path("wikigraph", appauthor=False)


class Cache:
    """The entries of one wiki. A name holds one entry, so a new key replaces the old one."""

    def __init__(self, wiki: Path, *, enabled: bool = True) -> None:
        name = "wiki-" + digest(os.fsencode(wiki))
        self.enabled = enabled
        self.folder = cache_home() / name if enabled else None
        self.scratch: dict[str, TemporaryDirectory[str]] = {}

    def read(self, name: str, key: str, kind: type[T]) -> T | None:
        if self.folder is None:
            return None
        try:
            data = memoryview((self.folder / name).read_bytes())
            if data[:32] != stamp(key, zlib.crc32(data[32:])):
                return None
            return msgspec.msgpack.decode(data[32:], type=kind)
        except (OSError, msgspec.DecodeError):
            return None

    def write(self, name: str, key: str, value: Any) -> None:
        if self.folder is None:
            return
        with suppress(OSError, UnicodeEncodeError):
            data = msgspec.msgpack.encode(value)
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            with replacing(self.folder / name, durable=False) as stream:
                stream.write(stamp(key, zlib.crc32(data)))
                stream.write(data)
            evict(self.folder)

    def remember(self, name: str, key: str, kind: type[T], compute: Callable[[], T]) -> T:
        value = self.read(name, key, kind)
        if value is None:
            value = compute()
            self.write(name, key, value)
        return value


def stamp(key: str, checksum: int) -> bytes:
    """Vouches for an entry: its key, its content, and the code that wrote it."""
    return digest(_code_version(), key, checksum).encode()


def evict(current: Path) -> None:
    """Drop the wikis written longest ago until the cache is within its bounds."""
    import shutil

    ours = current.parent.glob("wiki-" + "[0-9a-f]" * 32)
    total = 0
    for rank, folder in enumerate(sorted(ours, key=lambda each: -each.stat().st_mtime)):
        total += sum(file.stat().st_size for file in folder.rglob("*"))
        if folder != current and (total > _MOST_BYTES or rank >= _MOST_WIKIS):
            shutil.rmtree(folder, ignore_errors=True)
