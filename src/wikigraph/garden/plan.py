"""What a command would do to the files, and doing it so that it can always be taken back."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import msgspec

from wikigraph.base.atomic import replacing, write_atomically
from wikigraph.base.errors import WikigraphError, error_in
from wikigraph.base.text import counted, printable
from wikigraph.edit.diff import diff_lines
from wikigraph.edit.files import Change, bytes_of, refuse_unless_writable, save, shown_path, stay_inside
from wikigraph.edit.lock import locked
from wikigraph.policy.project import Project

JOURNAL = ".wikigraph-unfinished"
_VERSION = 1
_WRITERS = 4


class Plan(msgspec.Struct, frozen=True):
    """The changes come first, so they name a file that moves by its old name."""

    action: str  # As in "move a.md to b.md".
    changes: list[Change]
    renames: list[tuple[Path, Path]] = []  # Of files or folders.
    emptied: list[Path] = []  # Folders to remove at the end, the innermost first.
    links: int = 0  # How many are rewritten.
    notes: list[str] = []

    @property
    def summary(self) -> str:
        edited = sum(each.after is not None for each in self.changes)
        return f"{self.action}, with {counted(self.links, 'link')} and {counted(edited, 'file')} changed"


class _Header(msgspec.Struct):
    version: int


class _Journal(_Header):
    """Paths are from the project root, as bytes, since a name need not be text."""

    action: str
    changes: list[tuple[bytes, bytes | None, bytes | None]]
    renames: list[tuple[bytes, bytes]]


def plan_lines(project: Project, plan: Plan) -> Iterator[str]:
    """The renames and the diff, with line ends."""
    for old, new in plan.renames:
        yield f"rename from {printable(shown_path(project, old))}\n"
        yield f"rename to {printable(shown_path(project, new))}\n"
    for change in plan.changes:
        yield from diff_lines(project, change)


def carry_out(project: Project, plan: Plan) -> None:
    """All of it or nothing. If the process dies, the journal lets `take_back` restore every file."""

    def stored(file: Path) -> bytes:
        return os.fsencode(os.path.relpath(file, project.root))

    changes = [(stored(each.file), each.before, each.after) for each in plan.changes]
    journal = _Journal(_VERSION, plan.action, changes, [(stored(a), stored(b)) for a, b in plan.renames])
    with locked(project):
        refuse_if_unfinished(project)
        for old, new in plan.renames:
            _refuse_if_taken(old, new)
        try:
            write_atomically(project.root / JOURNAL, msgspec.msgpack.encode(journal))
            _write_all(project, [each for each in plan.changes if each.after not in (None, each.before)])
            for old, new in plan.renames:
                _rename(old, new)
            save(project, [each for each in plan.changes if each.after is None])
        except (WikigraphError, OSError) as error:
            _undo(project, journal)
            cause = str(error).partition("\n")[0]
            raise WikigraphError(f"Could not {plan.action}, and every file is as it was. {cause}") from error
        for folder in plan.emptied:
            with suppress(OSError):
                folder.rmdir()
        (project.root / JOURNAL).unlink()


def _write_all(project: Project, changes: list[Change]) -> None:
    """`save` looks before it starts and keeps an order. With a journal, the disk's waits may overlap."""

    def write(change: Change) -> None:
        with replacing(change.file, durable=False) as stream:
            stream.write(change.after or b"")
            stream.flush()
            os.fsync(stream.fileno())
            refuse_unless_writable(project, change)

    with ThreadPoolExecutor(_WRITERS) as pool:
        list(pool.map(write, changes))


def refuse_if_unfinished(project: Project) -> None:
    if journal := _read_journal(project):
        raise WikigraphError(
            f"An attempt to {journal.action} was cut short. Run that command again, with --write."
        )


def take_back(project: Project) -> None:
    """Undo what a command did before it was cut short. A file that was edited since keeps its edits."""
    with locked(project):
        if journal := _read_journal(project):
            _undo(project, journal)
            project.feedback.notice(f"An attempt to {journal.action} was cut short, and has been taken back.")


def _undo(project: Project, journal: _Journal) -> None:
    for old, new in reversed([[_file(project, each) for each in pair] for pair in journal.renames]):
        if _is_there(new) and not _is_there(old):
            _rename(new, old)
    undone = [Change(_file(project, name), after, before) for name, before, after in journal.changes]
    save(project, [each for each in undone if bytes_of(each.file) == each.before])
    for folder in {each.file.parent for each in undone} | {project.root}:
        for draft in folder.glob(".wikigraph-*.tmp"):
            draft.unlink()
    (project.root / JOURNAL).unlink(missing_ok=True)


def _read_journal(project: Project) -> _Journal | None:
    if (data := bytes_of(file := project.root / JOURNAL)) is None:
        return None
    try:
        if msgspec.msgpack.decode(data, type=_Header).version > _VERSION:
            raise error_in(file, None, "a newer wikigraph left this. Finish its command with that version.")
        return msgspec.msgpack.decode(data, type=_Journal)
    except msgspec.DecodeError as error:
        raise error_in(file, None, "this is no record of an unfinished command. Delete it.") from error


def _file(project: Project, name: bytes) -> Path:
    """A journal may have come with a stranger's repository."""
    stay_inside(project, file := Path(os.path.normpath(project.root / os.fsdecode(name))))
    if ".git" in Path(os.path.realpath(file).lower()).parts[len(project.root.parts) :]:
        raise error_in(project.root / JOURNAL, None, "this names one of git's own files. Delete it.")
    return file


def _is_there(file: Path) -> bool:
    """By this very spelling, also where the disk ignores case."""
    return os.path.lexists(file) and file.name in os.listdir(file.parent)


def _refuse_if_taken(old: Path, new: Path) -> None:
    if os.path.lexists(new) and (_is_there(new) or not new.samefile(old)):
        raise WikigraphError(f"{new} exists already. Choose another name.")


def _rename(old: Path, new: Path) -> None:
    _refuse_if_taken(old, new)
    new.parent.mkdir(parents=True, exist_ok=True)
    old.rename(new)
