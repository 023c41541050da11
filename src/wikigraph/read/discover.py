"""Which files are the wiki's pages."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import msgspec

from wikigraph.base.text import decode, nfc
from wikigraph.read.tree import View

PAGE_SUFFIXES = (".md", ".markdown")
ROOT_PAGES = ("index", "log")
LONGEST_NAME = 255
_SKIPPED_AT_TOP = ("raw", "templates", "_templates")
_LEFT_BY_TOOLS = ("._", ".#")  # macOS resource forks and Emacs locks.


class Listing(msgspec.Struct):
    """Paths are from the wiki root, in NFC, with `/`. A page in the project root starts with `../`."""

    pages: dict[str, str] = {}  # Path to the file on disk, in path order.
    others: list[str] = []  # Files that are not pages, outside the skipped folders.
    skipped: list[str] = []  # Excluded files, links that leave the wiki, and folders, which end in `/`.
    unlisted: list[str] = []  # Folders that could not be opened.
    linked: list[str] = []  # The symbolic links that were followed.

    def mirrors(self) -> dict[str, str]:
        """The pages that a symbolic link shows in a second place, each with its own path."""
        if not (links := tuple(self.linked)):
            return {}
        own = {file: path for path, file in self.pages.items() if not path.startswith(links)}
        real = ((path, os.path.realpath(file)) for path, file in self.pages.items() if path.startswith(links))
        return {path: first for path, file in real if (first := own.setdefault(file, path)) != path}


def portable(name: str) -> str:
    """A file's name as valid text that is the same on every machine, whatever its locale."""
    return name if name.isascii() else nfc(_decoded(name))


def _decoded(name: str) -> str:
    data = os.fsencode(name)
    try:
        return data.decode()
    except UnicodeDecodeError:
        return decode(data)


def relative_path(file: str | Path, folder: Path) -> str:
    try:
        return portable(os.path.relpath(file, folder)).replace(os.sep, "/")
    except ValueError:  # On another drive.
        return str(file)


def is_page_name(name: str) -> bool:
    return name.lower().endswith(PAGE_SUFFIXES)


def without_suffix(path: str) -> str:
    return path.rpartition(".")[0] if is_page_name(path) else path


def name_of(path: str) -> str:
    return without_suffix(path.rpartition("/")[2])


def folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def is_tool_folder(name: str) -> bool:
    return name.startswith(".") or name.lower() == "node_modules"


def pattern_matcher(patterns: Iterable[str]) -> Callable[[str], bool | None]:
    """For gitignore patterns: True if a path matches, False if a `!` pattern takes it back, else None."""
    from pathspec import PathSpec

    spec = PathSpec.from_lines("gitignore", [nfc(pattern).lower() for pattern in patterns], backend="simple")
    return lambda path: spec.check_file(path.lower()).include


def discover(view: View, wiki: Path, root: Path, exclude: Sequence[str]) -> Listing:
    listing = Listing()
    chosen = pattern_matcher(exclude) if exclude else None
    followed: set[str] = set()
    found: list[tuple[str, str]] = []
    folders = [(str(wiki), "")]
    while folders:
        location, folder = folders.pop()
        if (entries := view.entries(location)) is None:
            listing.unlisted.append(folder)
            continue
        inside = os.path.join(location, "")
        for spelled in sorted(entries):
            kind, file = entries[spelled], inside + spelled
            if (
                kind == "file"
                and not chosen
                and spelled[-3:] == ".md"
                and spelled[0] != "."
                and spelled.isascii()
            ):
                found.append(
                    (folder + spelled, file)
                )  # As below, for nearly every page, in a third of the time.
                continue
            name = portable(spelled)
            is_folder = kind.endswith("folder")
            path = folder + name + "/" * is_folder
            if not is_folder and not is_page_name(name):
                listing.others.append(path)
                continue
            excluded = _is_skipped(folder, name, is_folder, chosen)
            if excluded or (kind.startswith("linked") and not _may_follow(file, wiki, is_folder, followed)):
                listing.skipped.append(path)
                continue
            if kind.startswith("linked"):
                listing.linked.append(path)
            if is_folder:
                folders.append((file, path))
            else:
                found.append((path, file))
    found = sorted([*found, *_root_pages(view, wiki, root, found)])
    listing.pages = dict(found)
    if len(listing.pages) == len(found):
        return listing
    listing.pages = {}
    for path, file in sorted(found, key=_nfc_spelling_first):
        # Twins that differ only in Unicode form are two files, so the second keeps its own spelling.
        while path in listing.pages:
            spelled = path.rpartition("/")[0] + "/" * ("/" in path) + _decoded(os.path.basename(file))
            path = spelled if spelled not in listing.pages else without_suffix(path) + "\u200b.md"
        listing.pages[path] = file
    return listing


def _nfc_spelling_first(page: tuple[str, str]) -> tuple[str, bool, str]:
    return page[0], not page[1].endswith(page[0]), page[1]


def is_left_out(path: str, chosen: Callable[[str], bool | None]) -> bool:
    """Whether a page at this path would be skipped. `chosen` matches the excluded ones."""
    above, parts = "", path.split("/")
    for depth, name in enumerate(parts, 1):
        if _is_skipped(above, name, depth < len(parts), chosen):
            return True
        above += name + "/"
    return False


def _is_skipped(folder: str, name: str, is_folder: bool, chosen: Callable[[str], bool | None] | None) -> bool:
    if chosen and (is_excluded := chosen(folder + name + "/" * is_folder)) is not None:
        return is_excluded
    if not is_folder:
        return name.startswith(_LEFT_BY_TOOLS)
    return is_tool_folder(name) or (not folder and name.lower() in _SKIPPED_AT_TOP)


def _may_follow(link: str, wiki: Path, is_folder: bool, followed: set[str]) -> bool:
    target = os.path.realpath(link)
    if not Path(target).is_relative_to(wiki):
        return False
    if is_folder:
        # Once at most, and never upward, so that links can neither loop nor multiply.
        if target in followed or Path(os.path.realpath(os.path.dirname(link))).is_relative_to(target):
            return False
        followed.add(target)
    return True


def _root_pages(view: View, wiki: Path, root: Path, found: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """The project root's index.md and log.md, for a wiki with no page of that name."""
    entries = (view.entries(root) or {}) if root != wiki and found else {}
    wanted = [f"{each}.md" for each in ROOT_PAGES]
    names = [name for name, kind in entries.items() if kind == "file" and name.lower() in wanted]
    if not names:
        return []
    own = {name_of(path).lower().lstrip("_") for path, _ in found if "/" not in path}
    up = "../" * len(wiki.relative_to(root).parts)
    return [(up + name, str(root / name)) for name in names if name_of(name).lower() not in own]
