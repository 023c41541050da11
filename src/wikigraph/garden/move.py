"""`mv`: a page, an attachment or a folder gets another place, and every link follows."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from posixpath import basename

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import WG, literal
from wikigraph.edit.draft import Draft
from wikigraph.edit.files import Change, stay_inside
from wikigraph.edit.prose import replaced
from wikigraph.edit.references import rooted
from wikigraph.garden.beside import baseline_change, changes_beside, notes_on_old_paths, notes_on_settings
from wikigraph.garden.compare import Difference, notes_on_views, refuse_unless_meant
from wikigraph.garden.plan import Plan, refuse_if_unfinished
from wikigraph.garden.relink import Relinker
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.iris import file_iri
from wikigraph.graph.site import Site
from wikigraph.read.discover import LONGEST_NAME, is_page_name, name_of, portable, relative_path

_NOT_IN_NAME = re.compile(r"[\x00-\x1f\x7f\\]")
_UNREADABLE = b"\0"


def plan_move(compilation: Compilation, old: Path, new: Path) -> Plan:
    """The paths are absolute, and `new` is the whole new name. Nothing is written."""
    site, project = compilation.site, compilation.project
    refuse_if_unfinished(project)
    _refuse_bad_paths(site, old, new)
    pages = {file: path for path, file in site.listing.pages.items()}
    files = {each: new / each.relative_to(old) for each in _within(site, old)}
    moved = {relative_path(a, project.root): relative_path(b, project.root) for a, b in files.items()}
    own = {pages[str(each)]: target for each, target in files.items() if str(each) in pages}
    refuse_if_needed(site, own)
    # Only a page's content bears on the graph.
    overlay: dict[str, bytes | None] = {str(b): b"" for a, b in files.items() if site.view.kind(a) == "file"}
    overlay |= dict.fromkeys(map(str, files))
    for path, target in own.items():
        overlay[str(target)] = _UNREADABLE if site.pages[path].is_unreadable else site.library.data(path)
    relinker = Relinker(site, site.with_files(overlay), moved)
    paths = {path: relinker.new_path(path) for path in own}
    _refuse_other_pages(site, relinker.after, paths)

    with site.library.parsing() as parsing:
        changes = relinked_pages(relinker, lambda change: parsing.add((b"", change.after or b"")))
        _ = compilation.facts  # While other cores parse the edited pages.
        edited = parsing.finish(project.feedback)
    overlay |= {str(own.get(path, change.file)): change.after for path, change in changes.items()}
    after = site.with_files(overlay)
    after.library.learn(edited)
    renamed = {iri: to for path, iri in site.iris.items() if (to := after.iris[paths.get(path, path)]) != iri}
    renamed |= {file_iri(project.base, a): file_iri(project.base, b) for a, b in moved.items()}
    old_paths = {new_path: path for path, new_path in paths.items()}

    def is_meant(each: Difference) -> bool:
        path = each.path if each.is_lost else old_paths.get(each.path, each.path)
        if (path, each.line) in relinker.revived:
            return not each.is_lost or not each.is_edge
        return not each.is_edge and (
            (path, each.line) in relinker.touched or (path in own and each.follows_name)
        )

    result = Compilation(after, reasoner="none")
    notes = refuse_unless_meant(compilation, result, renamed, is_meant)
    notes += [
        f"{paths[path]} is still called '{name}' in {site.flavor.tool}, by its `title`."
        for path in own
        if site.flavor.names_pages
        and name_of(path) != name_of(paths[path])
        and (name := site.link_name(path)) == after.link_name(paths[path])
    ]
    notes += [*notes_on_views(compilation, result, paths), *notes_on_settings(relinker)]
    notes += notes_on_old_paths(site, result)
    others = [*changes_beside(relinker), *baseline_change(relinker, renamed)]
    return Plan(
        f"move {relative_path(old, project.root)} to {relative_path(new, project.root)}",
        [*changes.values(), *others],
        [(old, new)],
        emptied_folders(compilation, old, new),
        relinker.links,
        relinker.notes() + notes,
    )


def relinked_pages(
    relinker: Relinker, tell: Callable[[Change], object] = lambda _: None
) -> dict[str, Change]:
    """`tell` gets each change as soon as it is made."""
    site, changes = relinker.before, {}
    draft = Draft(site)
    for path, page in site.pages.items():
        text = site.text(path)
        if edits := relinker.edits(path, text, relinker.references(path, page, text)):
            changes[path] = draft.change(path, replaced(text, edits))
            tell(changes[path])
    return once_each(site, changes)


def once_each(site: Site, changes: dict[str, Change]) -> dict[str, Change]:
    """Also says which pages could not be looked at."""
    for path, page in site.pages.items():
        if page.is_unreadable:
            site.project.feedback.notice(f"{path} cannot be read, so any links in it stay as they are.")
    results: dict[bytes | None, list[str]] = {}
    for path, change in changes.items():
        results.setdefault(change.before, []).append(path)
    for twins in (each for each in results.values() if each[1:]):
        by_file: dict[str, str] = {}
        for path in twins:
            first = by_file.setdefault(os.path.realpath(changes[path].file), path)
            if first != path and changes.pop(path).after != changes[first].after:
                raise WikigraphError(
                    f"{first} and {path} are one file, whose links cannot be right in both places. "
                    "Remove the symbolic link."
                )
    return changes


def refuse_if_needed(site: Site, paths: Collection[str]) -> None:
    """A page that the config or a symbolic link names cannot leave its place."""
    if site.configured_index in paths:
        raise site.project.error("index", f"'index' names {site.configured_index}. Take that out first.")
    files = {site.listing.pages[path]: path for path in paths}
    names = set(map(os.path.basename, files))  # For a link to a folder above the page.
    for path, file in site.listing.pages.items():
        folder, name = os.path.split(file)
        is_link = (site.view.entries(folder) or {}).get(name) == "linked file"
        if (is_link or name in names) and path not in paths and (target := files.get(os.path.realpath(file))):
            raise WikigraphError(f"{path} is {target}, by a symbolic link. Remove that link first.")


def emptied_folders(compilation: Compilation, old: Path, new: Path | None = None) -> list[Path]:
    """Those that hold nothing but `old`, and that no link names."""
    project, found = compilation.project, []
    linked = {value for _, value in compilation.facts.stated.get(WG.filePath, ())}
    for folder in old.parents:
        is_kept = project.wiki not in folder.parents or (new is not None and folder in new.parents)
        is_linked = literal(relative_path(folder, project.root)) in linked
        if is_kept or is_linked or len(compilation.site.view.entries(folder) or ()) != 1:
            break
        found.append(folder)
    return found


def _within(site: Site, top: Path) -> Iterator[Path]:
    pending = [top]
    while pending:
        yield (each := pending.pop())
        if not each.is_symlink():
            pending += [each / name for name in site.view.entries(each) or ()]


def _refuse_bad_paths(site: Site, old: Path, new: Path) -> None:
    project = site.project
    was, now = (relative_path(each, project.root) for each in (old, new))
    if _NOT_IN_NAME.search(now) or max(len(os.fsencode(part)) for part in new.parts) > LONGEST_NAME:
        raise WikigraphError(f"{now!r} cannot be a file's name. Choose a shorter or plainer one.")
    if site.view.kind(old) is None:
        raise WikigraphError(f"{old} does not exist.")
    for each in (old, new):
        if not each.is_relative_to(project.root):
            raise WikigraphError(f"{each} is outside the project {project.root}. Name a place in the wiki.")
        stay_inside(project, each)
        top = project.wiki if each.is_relative_to(project.wiki) else project.root
        is_in_tool_folder = {".git", project.policy_folder.name} & {*each.relative_to(top).parts}
        if is_in_tool_folder or each == project.config_file:
            raise WikigraphError(f"{each} is not part of the wiki. Name a page, an attachment or a folder.")
    if old.is_symlink():
        raise WikigraphError(f"{was} is a symbolic link, which might lead nowhere from another place.")
    if project.wiki.is_relative_to(old):
        raise WikigraphError(f"{old} is the whole wiki. Move it with `git mv`, and set `wiki` in the config.")
    if new.is_relative_to(old):
        raise WikigraphError(f"{was} is there already." if new == old else f"{was} cannot move into itself.")
    if file := next((each for each in new.parents if site.view.kind(each) == "file"), None):
        raise WikigraphError(f"{file} is a file, so it cannot hold {new.name}. Choose another name.")
    # A twin that differs in case alone would be the same file on macOS and Windows.
    for name in site.view.entries(new.parent) or ():
        if portable(name).casefold() == portable(new.name).casefold() and new.parent / name != old:
            hint = ", or join the two with `wikigraph merge`" if is_page_name(name) else ""
            taken = relative_path(new.parent / name, project.root)
            raise WikigraphError(f"{taken} exists already. Choose another name{hint}.")


def _refuse_other_pages(before: Site, after: Site, paths: dict[str, str]) -> None:
    expected = {paths.get(path, path) for path in before.listing.pages}
    if odd := sorted(expected ^ after.listing.pages.keys()):
        what = "would not be a page of the wiki" if odd[0] in expected else "would become a new page"
        raise WikigraphError(
            f"{rooted(before, odd[0])} {what}, so nothing was changed. "
            "A page is a .md file in the wiki's folder that `exclude` does not name."
        )


def paths_meant(site: Site, old: str, new: str) -> tuple[Path, Path]:
    """What a user means: paths from the shell or the wiki root, or for `old` a page's name."""
    project = site.project
    if not new.strip() or not old.strip():
        raise WikigraphError("A path is empty. Name what to move, and its new place.")
    for base in (Path.cwd(), project.wiki, project.root):
        file = _absolute(base, old)
        if file.is_relative_to(project.root) and os.path.lexists(file := _as_on_disk(site, file)):
            break
    else:
        file, base = Path(site.listing.pages[one_page(site, old)]), project.wiki
        base = base if "/" in new else file.parent
    lead = site.files.wiki_prefix
    if lead and new.startswith(lead) and not (base / lead).is_dir():
        base = project.root
    target = _absolute(base, new)
    if not target.is_relative_to(project.wiki) and file.is_relative_to(project.wiki) and ".." not in new:
        # From the project root, `mv wiki/a.md b.md` cannot mean a place outside the wiki.
        is_attachment = not is_page_name(file.name) and file.is_file() and target.parent.is_dir()
        target = target if is_attachment and "/" in new else _absolute(project.wiki, new)
    # A folder that exists takes a file in. It takes a folder in only if a slash says so.
    has_slash = new.endswith("/")
    if (has_slash or target.is_dir()) if file.is_file() else (has_slash and target.is_dir()):
        return file, target / file.name
    if is_page_name(file.name) and file.is_file() and not is_page_name(basename(new)):
        target = target.with_name(target.name + file.suffix)
    return file, target


def one_page(site: Site, name: str) -> str:
    """As `Site.find_page`, but a command that changes a page may not guess which."""
    if not os.path.isfile(name) and (tied := site.resolver.link(name.strip("[]"), "").tied):
        raise WikigraphError(f"'{name}' could be {' or '.join(tied[:5])}. Give its path.")
    return site.find_page(name)


def _absolute(base: Path, path: str) -> Path:
    file = Path(os.path.normpath(base / path))
    return Path(os.path.realpath(file.parent)) / file.name


def _as_on_disk(site: Site, file: Path) -> Path:
    """A name typed in another Unicode form than the disk has."""
    path = relative_path(file, site.project.root)
    return file if os.path.lexists(file) or site.files.at(path) != path else site.files.on_disk(path) or file
