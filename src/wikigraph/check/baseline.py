"""A baseline: the findings that a wiki already had, so that only new ones are reported."""

from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

import msgspec

from wikigraph.base.atomic import write_atomically
from wikigraph.base.errors import error_in
from wikigraph.base.text import read_text
from wikigraph.check.finding import Hit
from wikigraph.policy.project import Project

VERSION = 1


class _Entry(msgspec.Struct):
    """No line and no message, since both change while the fault stays."""

    rule: str
    path: str
    subject: str
    count: int = 1


class _Header(msgspec.Struct):
    version: int


class _Baseline(_Header):
    accepted: list[_Entry]


def configured_baseline(project: Project) -> Path | None:
    if not (setting := project.config.baseline):
        return None
    file = project.root / setting.replace("\\", "/")
    if not file.resolve().is_relative_to(project.root):
        raise project.error("baseline", f"'baseline' names {setting}, which is outside the project.")
    return file


def read_baseline(file: Path) -> Counter[tuple[str, str, str]]:
    if not file.exists():
        raise error_in(file, None, "there is no such baseline. Make one with --write-baseline.")
    text = read_text(file)
    try:
        if (version := msgspec.json.decode(text, type=_Header).version) > VERSION:
            raise error_in(file, None, f"version {version} is from a newer wikigraph. Upgrade wikigraph.")
        entries = msgspec.json.decode(text, type=_Baseline).accepted
    except msgspec.DecodeError as error:
        raise error_in(file, None, f"this is not a wikigraph baseline: {error}.") from error
    return Counter({(entry.rule, entry.path, entry.subject): entry.count for entry in entries})


def write_baseline(file: Path, accepted: Counter[tuple[str, str, str]], rules: Collection[str]) -> None:
    """The entries of rules that did not run stay. A file that is no baseline is refused."""
    earlier = read_baseline(file) if file.is_file() and file.stat().st_size else Counter()
    kept = Counter({identity: count for identity, count in earlier.items() if identity[0] not in rules})
    file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(file, baseline_bytes(kept + accepted))


def baseline_bytes(accepted: Counter[tuple[str, str, str]]) -> bytes:
    counts = sorted(accepted.items())
    lines = b",\n".join(b"  " + msgspec.json.encode(_Entry(*identity, count)) for identity, count in counts)
    return b'{"version": %d, "accepted": [\n%s\n]}\n' % (VERSION, lines)


def beyond(hits: Iterable[Hit], accepted: Counter[tuple[str, str, str]]) -> list[Hit]:
    """The hits that the accepted ones do not account for."""
    left, new = accepted.copy(), []
    for hit in hits:
        left[hit.identity] -= 1
        if left[hit.identity] < 0:
            new.append(hit)
    return new
