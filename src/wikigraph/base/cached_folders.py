"""Cache entries that are whole folders, for databases. A folder is sealed once, and never changes after."""

import os
import shutil
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from wikigraph.base.cache import Cache, evict, stamp

_SEAL, _DRAFT = "wikigraph.seal", ".draft"
# Another process may still be reading a folder that was replaced this recently, or building one.
_GRACE_SECONDS, _BUILD_SECONDS = 120, 3600
_MOST_REPLACED = 3

# Brings a folder up to date, and says whether it may be kept under its key.
Update = Callable[[Path], bool]


def cached_folder(cache: Cache, name: str, key: str, update: Update) -> Path:
    """`update` gets a copy of the latest folder of this name, or an empty one.

    Without a usable cache, the folder is a temporary one that lasts as long as `cache` does.
    """
    entry = f"{name}-{stamp(key, 0).decode()}"
    if cache.folder is not None:
        with suppress(OSError):
            return _find(cache.folder / entry) or _make(cache.folder / entry, name, update)
    if entry not in cache.scratch:
        scratch = TemporaryDirectory(prefix="wikigraph-", ignore_cleanup_errors=True)
        update(Path(scratch.name))
        cache.scratch[entry] = scratch
    return Path(cache.scratch[entry].name)


def _seal_of(folder: Path, name: str) -> bytes:
    checksum = 0
    for file in sorted(folder.iterdir()):
        if file.name != _SEAL and not file.name.startswith("LOG"):
            with file.open("rb") as stream:
                while block := stream.read(2**20):
                    checksum = zlib.crc32(block, checksum)
    return stamp(name, checksum)


def _is_whole(folder: Path, name: str) -> bool:
    try:
        return (folder / _SEAL).read_bytes() == _seal_of(folder, name)
    except OSError:
        return False


def _find(folder: Path) -> Path | None:
    if not _is_whole(folder, folder.name):
        return None
    with suppress(OSError):
        os.utime(folder)
    return folder


def _make(final: Path, name: str, update: Update) -> Path:
    home = final.parent
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    earlier = [(used, each) for used, each in _newest_first(home, name) if each != final]
    draft = home / f"{name}-{os.urandom(8).hex()}{_DRAFT}"
    try:
        _start_from(next((each for _, each in earlier if each.suffix != _DRAFT), None), draft)
        folder = _publish(draft, final) if update(draft) else draft
    except BaseException:
        shutil.rmtree(draft, ignore_errors=True)
        raise
    with suppress(OSError):
        _drop_replaced(earlier)
        evict(home)
    return folder


def _publish(draft: Path, final: Path) -> Path:
    (draft / _SEAL).write_bytes(_seal_of(draft, final.name))
    try:
        return draft.rename(final)
    except OSError:
        if _is_whole(final, final.name):  # Another process was quicker.
            shutil.rmtree(draft, ignore_errors=True)
            return final
    shutil.rmtree(final, ignore_errors=True)  # It is damaged. The next run makes it again.
    return draft


def _start_from(latest: Path | None, folder: Path) -> None:
    """The copy is what gets checked, since the original may be dropped at any moment."""
    if latest:
        with suppress(OSError):
            shutil.copytree(latest, folder, ignore=shutil.ignore_patterns("LOG*"))
        if _is_whole(folder, latest.name):
            (folder / _SEAL).unlink()
            return
        shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()


def _newest_first(home: Path, name: str) -> list[tuple[float, Path]]:
    found = []
    for folder in home.glob(f"{name}-*"):
        with suppress(OSError):
            found.append((folder.stat().st_mtime, folder))
    return sorted(found, reverse=True)


def _drop_replaced(earlier: list[tuple[float, Path]]) -> None:
    sealed = 0
    for used, folder in earlier:
        is_sealed = folder.suffix != _DRAFT
        sealed += is_sealed
        is_expired = time.time() - used > (_GRACE_SECONDS if is_sealed else _BUILD_SECONDS)
        if is_expired or (is_sealed and sealed > _MOST_REPLACED):
            shutil.rmtree(folder, ignore_errors=True)
