"""A disposable cache. An entry is used only if its key and its checksum match, so it is never wrong.

Entries appear by atomic rename and never change afterwards, which makes parallel runs safe without locks.
Any trouble with the cache folder is a miss.
"""

import hashlib
import os
import sys
import time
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
# Another process may still be reading a folder that was replaced this recently.
_GRACE_SECONDS = 120
_MOST_REPLACED = 3
_SEAL = "wikigraph.seal"
_PARSERS = ("pyromark", "pyyaml", "pyoxigraph", "pyshacl", "rdflib", "owlrl", "python_frontmatter")


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()[:32]


@cache
def _code_version() -> str:
    """Changes with our source and with the libraries whose results we keep, so no one must bump it."""
    sources = sorted(Path(__file__).parent.parent.glob("*/*.py"))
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
        self._folder = cache_home() / name if enabled else None
        self._scratch: dict[str, TemporaryDirectory[str]] = {}

    def read(self, name: str, key: str, kind: type[T]) -> T | None:
        if self._folder is None:
            return None
        try:
            data = memoryview((self._folder / name).read_bytes())
            if data[:32] != _stamp(key, zlib.crc32(data[32:])):
                return None
            return msgspec.msgpack.decode(data[32:], type=kind)
        except (OSError, msgspec.DecodeError):
            return None

    def write(self, name: str, key: str, value: Any) -> None:
        if self._folder is None:
            return
        with suppress(OSError, UnicodeEncodeError):
            data = msgspec.msgpack.encode(value)
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            with replacing(self._folder / name, durable=False) as stream:
                stream.write(_stamp(key, zlib.crc32(data)))
                stream.write(data)
            _evict(self._folder)

    def remember(self, name: str, key: str, kind: type[T], compute: Callable[[], T]) -> T:
        value = self.read(name, key, kind)
        if value is None:
            value = compute()
            self.write(name, key, value)
        return value

    def find_folder(self, name: str, key: str) -> Path | None:
        """The folder that `folder` built for this key, if it is still whole."""
        for folder in self._folder.glob(f"{name}-{digest(_code_version(), key)}-*") if self._folder else ():
            with suppress(OSError):
                if (folder / _SEAL).read_bytes() == _stamp(key, _checksum(folder)):
                    os.utime(folder)
                    return folder
        return None

    def folder(self, name: str, key: str, build: Callable[[Path], None]) -> Path:
        """A folder that `build` filled, for databases. Without a cache it lasts as long as this object."""
        import shutil
        from tempfile import TemporaryDirectory

        if found := self.find_folder(name, key):
            return found
        if self._folder is not None:
            folder = self._folder / f"{name}-{digest(_code_version(), key)}-{os.urandom(4).hex()}"
            try:
                self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
                folder.mkdir()
                build(folder)
                with replacing(folder / _SEAL, durable=False) as stream:
                    stream.write(_stamp(key, _checksum(folder)))
            except BaseException as error:
                shutil.rmtree(folder, ignore_errors=True)
                if not isinstance(error, OSError):
                    raise
            else:
                with suppress(OSError):
                    _drop_replaced(folder, name)
                    _evict(self._folder)
                return folder
        if name + key not in self._scratch:
            scratch = TemporaryDirectory(prefix="wikigraph-", ignore_cleanup_errors=True)
            build(Path(scratch.name))
            self._scratch[name + key] = scratch
        return Path(self._scratch[name + key].name)


def _stamp(key: str, checksum: int) -> bytes:
    return digest(_code_version(), key, checksum).encode()


def _checksum(folder: Path) -> int:
    checksum = 0
    for file in sorted(folder.iterdir()):
        if file.name != _SEAL and not file.name.startswith((".", "LOG")):
            with file.open("rb") as stream:
                while block := stream.read(2**20):
                    checksum = zlib.crc32(block, checksum)
    return checksum


def _drop_replaced(current: Path, name: str) -> None:
    import shutil

    others = [(each.stat().st_mtime, each) for each in current.parent.glob(f"{name}-*") if each != current]
    sealed = 0
    for used, folder in sorted(others, reverse=True):
        is_sealed = (folder / _SEAL).exists()  # If not, another process may be building it right now.
        sealed += is_sealed
        expired = time.time() - used > (_GRACE_SECONDS if is_sealed else 3600)
        if expired or (is_sealed and sealed > _MOST_REPLACED):
            shutil.rmtree(folder, ignore_errors=True)


def _evict(current: Path) -> None:
    """Drop the wikis written longest ago until the cache is within its bounds."""
    import shutil

    ours = current.parent.glob("wiki-" + "[0-9a-f]" * 32)
    total = 0
    for rank, folder in enumerate(sorted(ours, key=lambda each: -each.stat().st_mtime)):
        total += sum(file.stat().st_size for file in folder.rglob("*"))
        if folder != current and (total > _MOST_BYTES or rank >= _MOST_WIKIS):
            shutil.rmtree(folder, ignore_errors=True)
