"""Changing a text file so that nothing else about it changes, and nobody else's change is lost."""

import io
import os
import re
import stat
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import msgspec

from wikigraph.base.atomic import refuse_if_read_only, replacing
from wikigraph.base.errors import WikigraphError
from wikigraph.base.text import FALLBACK_ENCODING, counted, decode, encode_as, sniff, unix_lines
from wikigraph.edit.lock import locked
from wikigraph.flavors.mkdocs import YAML_FILES
from wikigraph.policy.project import Project

_LINE_END = re.compile(r"\r\n|\r|\n")
_MOST_OPEN_FILES = 100


class Change(msgspec.Struct, frozen=True):
    """A file's bytes as they were read and as they should be. None means that there is no file."""

    file: Path
    before: bytes | None
    after: bytes | None
    executable: bool = False


class TextFile(msgspec.Struct, frozen=True):
    """A file as it was when it was read."""

    file: Path
    data: bytes | None

    @property
    def exists(self) -> bool:
        return self.data is not None

    @property
    def text(self) -> str:
        """With `\\n` line ends. Empty if there is no file."""
        return decode(self.data or b"")

    def changed_to(self, text: str, *, executable: bool = False) -> Change:
        """`text` has `\\n` line ends. It is written with the file's own, and in its own encoding."""
        bom, encoding, old = sniff(self.data or b"")
        if encoding == FALLBACK_ENCODING and not _changes_only_ascii(unix_lines(old), text):
            raise WikigraphError(
                f"{self.file} is not UTF-8, and this edit could damage its text, so it was left alone. "
                "Save the file as UTF-8."
            )
        try:
            data = bom + encode_as(_with_line_ends_of(old, text), encoding)
        except UnicodeEncodeError as error:
            raise WikigraphError(
                f"{self.file} is in {encoding}, which cannot hold {error.object[error.start]!a}. "
                "Leave that character out."
            ) from error
        if decode(data) != text:
            raise WikigraphError(
                f"{self.file} would not read back as it was written. "
                "Save it as UTF-8 with one kind of line end."
            )
        return Change(self.file, self.data, data, executable)

    def removed(self) -> Change:
        return Change(self.file, self.data, None)


def read_file(project: Project, file: Path) -> TextFile:
    """A file that may be changed or created. Raises if it is outside the project, or is no text."""
    stay_inside(project, file)
    is_unsaved = not project.tree.is_on_disk(str(file)) and project.tree.kind(str(file)) == "file"
    found = TextFile(file, project.tree.read(str(file), sys.maxsize)[1] if is_unsaved else bytes_of(file))
    if "\0" in found.text:
        raise WikigraphError(f"{file} is not a text file, so it was left alone. Save it as UTF-8.")
    return found


def save(project: Project, changes: Iterable[Change]) -> list[Path]:
    """Make the changes, in order and under the lock. Returns the files that were written or removed.

    Nothing is written if a file is read-only, or no longer what was read. Each file is replaced atomically,
    and only after the others of its batch are on the disk too. Editors take no lock, so each file is checked
    again just before its rename. If that stops the work half-way, the error says which files were written.
    """
    real = [change for change in changes if change.after != change.before]
    done: list[Path] = []
    with locked(project):
        for change in real:
            refuse_unless_writable(project, change)
        try:
            for start in range(0, len(real), _MOST_OPEN_FILES):
                _save_batch(project, real[start : start + _MOST_OPEN_FILES], done)
        except WikigraphError as error:
            if not done:
                raise
            named = ", ".join(shown_path(project, file) for file in done[:3]) + ", …" * bool(done[3:])
            raise WikigraphError(
                f"{error}\nOf {counted(len(real), 'file')}, {len(done):,} had been written by then: {named}"
            ) from error
    return [change.file for change in real]


def refuse_unless_writable(project: Project, change: Change) -> None:
    file = change.file
    stay_inside(project, file)
    if bytes_of(file) != change.before:
        raise changed_meanwhile(file)
    refuse_if_read_only(file)


def changed_meanwhile(file: Path) -> WikigraphError:
    return WikigraphError(f"{file} changed after it was read, so it was left alone. Run the command again.")


def make_executable(file: Path) -> None:
    """For all who may read it."""
    mode = stat.S_IMODE(file.stat().st_mode)
    if not mode & stat.S_IXUSR:
        file.chmod(mode | (mode & 0o444) >> 2)


def shown_path(project: Project, file: Path) -> str:
    """From the project root."""
    return os.path.relpath(file, project.root).replace(os.sep, "/")


def lines_with_ends(text: str) -> list[str]:
    """Unlike `splitlines`, it breaks only where an editor does."""
    return io.StringIO(text, newline="").readlines()


def _save_batch(project: Project, changes: list[Change], done: list[Path]) -> None:
    with ExitStack() as drafts:
        renames = {
            change.file: drafts.enter_context(_staged(change.file, change.after))
            for change in reversed(changes)
            if change.after is not None
        }
        for change in changes:  # The disk may have been slow, and it is best to stop before the first.
            refuse_unless_writable(project, change)
        for change in sorted(changes, key=lambda each: each.after is None):
            refuse_unless_writable(project, change)
            if change.after is None:
                change.file.unlink()
            else:
                renames[change.file].close()
                if change.executable:
                    make_executable(change.file)
            done.append(change.file)


def _staged(file: Path, data: bytes) -> ExitStack:
    """The data on the disk beside the file. Closing the stack renames it, and an error discards it."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as staging:
            stream = staging.enter_context(replacing(file, durable=False))
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
            return staging.pop_all()
    except OSError as error:
        raise WikigraphError(
            f"{file} could not be written ({error.strerror}), and is as it was. "
            "Check the free space and the permissions, then run the command again."
        ) from error


def stay_inside(project: Project, file: Path) -> None:
    """The file that names the wiki's folder as a site's pages belongs to the project, wherever it is."""
    if (resolved := os.path.realpath(file)).startswith(os.path.join(project.root, "")):
        return
    real = Path(resolved)
    is_menu = (
        real.name in YAML_FILES and project.flavor.name == "mkdocs" and real.parent == project.flavor.home
    )
    if not real.is_relative_to(project.root) and not is_menu:
        raise WikigraphError(
            f"{file} leads out of the project {project.root}, so it was left alone. "
            "Put the file or folder itself in the place of the link."
        )


def bytes_of(file: Path) -> bytes | None:
    if not file.is_file():
        if os.path.lexists(file):
            raise WikigraphError(f"{file} is in the way, and is not a regular file. Move it.")
        return None
    try:
        with open(file, "rb", buffering=0) as stream:
            return stream.read()
    except OSError as error:
        raise WikigraphError(f"{file} cannot be read ({error.strerror}). Check its permissions.") from error


def _changes_only_ascii(old: str, new: str) -> bool:
    """Whether the edit means the same in Shift-JIS, GBK, Big5 or whichever encoding the file really has.

    In those the byte after one beyond ASCII may be the rest of a character, even if it looks like `\\`.
    """
    old_lines, new_lines = ([line for line in text.split("\n") if not line.isascii()] for text in (old, new))
    if len(old_lines) != len(new_lines):
        return False
    for lines in zip(old_lines, new_lines, strict=True):
        start = _common_start(*lines)
        end = _common_start(*[line[len(start) :][::-1] for line in lines])
        changed = "".join(line[len(start) : len(line) - len(end)] for line in lines)
        if changed and not (start[-1:] + changed).isascii():
            return False
    return True


def _common_start(one: str, other: str) -> str:
    differences = (index for index, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return one[: next(differences, len(other))]


def _with_line_ends_of(old: str, text: str) -> str:
    """Each line that stays keeps its own end, and a new line gets the usual one."""
    if "\r" not in old:
        return text
    ends = Counter(_LINE_END.findall(old))
    usual = ends.most_common(1)[0][0] if ends else "\n"
    if len(ends) <= 1:
        return text.replace("\n", usual)
    old_lines, lines = lines_with_ends(old), lines_with_ends(text)
    result = [line.replace("\n", usual) for line in lines]
    for old_index, index in _counterparts([unix_lines(line) for line in old_lines], lines):
        old_line = old_lines[old_index]
        result[index] = lines[index].replace("\n", old_line[len(old_line.rstrip("\r\n")) :] or usual)
    return "".join(result)


def _counterparts(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """The index of each old line, with that of the same line or of the one that it became."""
    from difflib import SequenceMatcher

    same = 0  # Most edits are near the end, and a long file is slow to match.
    while same < min(len(old), len(new)) and old[same] == new[same]:
        yield same, same
        same += 1
    for _, old_start, old_stop, start, stop in SequenceMatcher(None, old[same:], new[same:]).get_opcodes():
        for step in range(min(old_stop - old_start, stop - start)):
            yield same + old_start + step, same + start + step
