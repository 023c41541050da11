"""Which findings are news to a session, by comparing the wiki with the ledger of its last look.

Nothing here asks what a tool did. The files tell, so a write, a patch and a shell command are all alike.
"""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from wikigraph.agent import committed
from wikigraph.agent.session import Ledger, Session
from wikigraph.agent.turns import written_by_other_sessions
from wikigraph.base.cache import digest
from wikigraph.base.errors import WikigraphError, cause_of
from wikigraph.base.git import head_of
from wikigraph.check.baseline import beyond, configured_baseline
from wikigraph.check.finding import Hit
from wikigraph.graph.compilation import Compilation
from wikigraph.policy import layers
from wikigraph.policy.project import Project
from wikigraph.policy.query_file import load_query_file
from wikigraph.read.discover import is_page_name, is_tool_folder, name_of, without_suffix
from wikigraph.read.tree import content_key

if TYPE_CHECKING:
    from wikigraph.check.rules import Rule

_WIKI = ""  # In place of a path, for a fault that several pages share.
_Entries = dict[str, list[tuple[str, str]]]


def accept_as_found(session: Session, today: date) -> None:
    """What the agent finds as a session or a turn begins is not its doing."""
    if session.settings.check_writes:
        try:
            look = Look(session, today)
            if look.has_changes:
                look.settle()
                look.save(told=())
        except WikigraphError as error:  # A faulty rule must not cost the session its briefing.
            session.project.feedback.notice(f"Writes cannot be checked: {cause_of(error)}")


class Look:
    """One look at the wiki. `written` are the pages that a file tool wrote, and None after the shell."""

    def __init__(self, session: Session, today: date, written: Collection[str] | None = None) -> None:
        self._session, self._today, self._wiki = session, today, session.project.wiki
        self._written, self._is_file_tool = set(written or ()), written is not None
        self._old, self._new = session.ledger(), _unchecked(session.compilation)
        self._accepted: list[Hit] = []

    @property
    def has_changes(self) -> bool:
        old, new = self._old, self._new
        return old is None or (old.pages, old.others, old.policy) != (new.pages, new.others, new.policy)

    def settle(self) -> None:
        self._compare(self._old or Ledger(), waiting=set())

    def news(self) -> list[Hit]:
        old = self._old or self._as_committed()
        changed = _differing(old, self._new)
        # Calls may run side by side, so a page that this tool did not write is left to the next call.
        waiting = changed & self._new.pages.keys() - self._written if self._is_file_tool else set()
        hits = self._compare(old, waiting)
        if old.policy != self._new.policy:  # By another yardstick, an untouched page's findings differ too.
            hits = [hit for hit in hits if hit.path in changed or hit.path in self._written]
        if hits and not self._is_file_tool:
            theirs = written_by_other_sessions(self._session, since=old.time) & self._new.pages.keys()
            hits = [hit for hit in hits if hit.path not in theirs] if not changed or changed - theirs else []
        news = beyond(hits, self._in_git(old, changed - waiting, hits)) if hits else []
        self._accepted = beyond(hits, _counted(news))
        return news

    def save(self, told: Iterable[Hit]) -> None:
        for path, entries in _by_page([*told, *self._accepted]).items():
            self._new.told.setdefault(path, []).extend(entries)
        self._session.save_ledger(self._new)

    def _compare(self, old: Ledger, waiting: set[str]) -> list[Hit]:
        """Fills in the new ledger, and gives the findings that the old one does not account for."""
        compilation, new = self._session.compilation, self._new
        pages = self._revised(old)
        if pages is not None:
            pages |= _differing(old, new) | self._written
        hits = [hit for hit in self._hits(compilation, pages) if not self._is_early(hit, old)]
        hits = [hit for hit in hits if hit.wiki_wide or hit.path not in waiting]
        found = _by_page(hits)
        paths = {*old.known, *found, *waiting} if pages is None else {*pages, _WIKI}
        moves = _moves(old, new)
        new.known, new.told = (_carried(each, moves, paths) for each in (old.known, old.told))
        before = Counter[tuple[str, str, str]]()
        for path in paths - waiting:
            known, told = new.known.pop(path, []), new.told.pop(path, [])
            # A page that the agent wrote is its own to mend, even of a fault that it found there.
            before.update(
                (rule, path, subject) for rule, subject in (told if path in self._written else known)
            )
            if path in found:  # What was repaired is forgotten, so that it is news if it comes back.
                new.known[path] = found[path]
                new.told[path] = list((Counter(told) & Counter(found[path])).elements())
        new.pages |= dict.fromkeys(waiting, b"")  # So they still count as changed.
        new.head = head_of(self._wiki)
        return beyond(hits, before)

    def _revised(self, old: Ledger) -> set[str] | None:
        """The pages to look at. None is all, as for a graph that is not kept from call to call."""
        from wikigraph.check.revisions import Revisions

        compilation = self._session.compilation
        if not compilation.is_stated:
            return None
        revisions = compilation.follower(Revisions)
        pages = revisions.since(old.mark, self.rules.values(), self._today)
        self._new.mark = revisions.mark
        return pages if old.policy == self._new.policy else None

    @cached_property
    def rules(self) -> "dict[str, Rule]":
        return self._session.project.derived(_hook_rules)

    def _hits(self, compilation: Compilation, pages: Collection[str] | None) -> list[Hit]:
        from wikigraph.check.run import Check

        names = list(self.rules)
        return (
            Check(compilation, today=self._today, select=names, pages=pages, is_hurried=True).hits
            if names
            else []
        )

    def _is_early(self, hit: Hit, old: Ledger) -> bool:
        """What an outline lacks is no news until someone has written in it. `wikigraph new` leaves one."""
        if (
            not hit.is_lack
            or hit.path in self._written
            or (hit.rule, hit.subject) in old.told.get(hit.path, ())
        ):
            return False
        page = self._session.compilation.pages.get(hit.path)
        sections = [each for each in page.headings if each.level > 1] if page else []
        return bool(sections) and not any(each.filled for each in sections)

    def _hits_with(self, files: dict[str, bytes], pages: Collection[str] | None) -> tuple[list[Hit], Ledger]:
        """If these files had other bytes."""
        workspace, feedback = self._session.workspace, self._session.project.feedback
        compilation = workspace.compile(feedback, unsaved=files, only=files)
        found = self._hits(compilation, pages), _unchecked(compilation)
        self._session.compilation = workspace.compile(feedback, only=files)
        return found

    def _as_committed(self) -> Ledger:
        """For a first look that comes after an edit, as in a worktree that the agent has just entered."""
        files = set(map(self._file, self._written))
        if not self._is_file_tool and head_of(self._wiki):
            files = set(filter(self._is_of_wiki, committed.differing_files(self._wiki, "HEAD")))
        hits, ledger = self._hits_with(self._put_back("HEAD", files), None)
        return replace(ledger, known=_by_page(hits))

    def _is_of_wiki(self, file: str) -> bool:
        parts = os.path.relpath(file, self._wiki).split(os.sep)
        return not any(map(is_tool_folder, parts)) and (is_page_name(file) or not os.path.exists(file))

    def _file(self, path: str) -> str:
        return self._session.site.listing.pages.get(path) or os.path.normpath(self._wiki / path)

    def _put_back(self, commit: str, files: Collection[str]) -> dict[str, bytes]:
        """A page that the commit lacks is left empty, as the wiki may not do without it."""
        blank = {file: b"" for file in files if is_page_name(file) and os.path.exists(file)}
        return blank | committed.files_in(self._wiki, commit, files)

    def _in_git(self, old: Ledger, changed: set[str], hits: list[Hit]) -> Counter[tuple[str, str, str]]:
        """Those of the findings that were committed, or that a checkout or a pull brought."""
        wiki, head, edited = self._wiki, self._new.head, changed | self._written
        commit = head if self._is_file_tool else committed.last_taken(wiki, old.head, head)
        files = {self._file(path): path for path in edited | set(old.others) ^ set(self._new.others)}
        has_moved = not self._is_file_tool and old.head not in ("", commit)
        is_brought = has_moved and not committed.differing_files(wiki, old.head, commit).isdisjoint(files)
        if not is_brought and not any(hit.path in edited for hit in hits):
            return Counter()
        before = committed.files_in(wiki, commit, files)
        if not is_brought:
            hits = [hit for hit in hits if hit.path in edited and self._file(hit.path) in before]
        if not hits:
            return Counter()
        before = {file: b"" for file, path in files.items() if path in self._new.pages} | before
        keys = {files[file]: content_key(data) for file, data in before.items() if is_page_name(file)}
        if len(keys) == len(before) and keys.items() <= self._new.pages.items():
            return _counted(hits)
        if len(keys) == len(files) and keys.items() <= old.pages.items():
            known = (
                (rule, path, subject) for path in self._written for rule, subject in old.known.get(path, ())
            )
            return Counter(known) & _counted(hits)
        return _counted(self._hits_with(before, {hit.path for hit in hits})[0]) & _counted(hits)


def _hook_rules(project: Project) -> "dict[str, Rule]":
    """A file that replaces a built-in rule keeps that rule's `hook`, unless it has one of its own."""
    from wikigraph.check.rules import rules_in_force

    built_in, chosen = layers.built_in_files(layers.LINT, project.config.profiles), {}
    for name, rule in project.derived(rules_in_force).items():
        hook = rule.header("hook").lower()
        if hook not in ("yes", "no") and rule.query and built_in.get(name, rule.file) != rule.file:
            hook = load_query_file(built_in[name]).header.get("hook", "")
        if (
            rule.enabled
            and hook != "no"
            and (hook == "yes" or rule.kind == "shape" or rule.severity != "info")
        ):
            chosen[name] = rule
    return chosen


def _unchecked(compilation: Compilation) -> Ledger:
    """A ledger of the files alone."""
    project, site = compilation.project, compilation.site
    kinds = (layers.ONTOLOGY, layers.SHAPES, layers.LINT)
    policy = [project.config_file, *(file for kind in kinds for file in project.files(kind).values())]
    stamps = [project.tree.stamp(str(file)) for file in (*policy, configured_baseline(project)) if file]
    pages = site.view.keys(site.listing.pages)
    return Ledger(pages, site.listing.others, digest(repr(stamps)), time.time())


def _differing(old: Ledger, new: Ledger) -> set[str]:
    return {path for path, _ in old.pages.items() ^ new.pages.items()}


def _moves(old: Ledger, new: Ledger) -> dict[str, str]:
    """Where pages went: to one with the same content, else the same name, else to the only one that came."""
    gone, came = sorted(old.pages.keys() - new.pages.keys()), new.pages.keys() - old.pages.keys()
    if len(gone) == len(came) == 1:
        return {gone[0]: came.pop()}
    by_key, by_name = {new.pages[path]: path for path in sorted(came)}, {name_of(p): p for p in sorted(came)}
    return {path: to for path in gone if (to := by_key.get(old.pages[path]) or by_name.get(name_of(path)))}


def _carried(entries: _Entries, moves: dict[str, str], paths: Collection[str]) -> _Entries:
    """A page's old faults move with it, and so do those about an edge to it."""
    carried = dict(entries)
    if moves:
        carried |= {to: carried.pop(path) for path, to in moves.items() if path in carried}
        names = {without_suffix(path): without_suffix(to) for path, to in moves.items()}
        for path in carried.keys() & paths:
            parts = ((rule, *subject.partition(" ")) for rule, subject in carried[path])
            carried[path] = [(rule, key + gap + names.get(value, value)) for rule, key, gap, value in parts]
    return carried


def _by_page(hits: Iterable[Hit]) -> _Entries:
    entries = defaultdict(list)
    for rule, path, subject in (hit.identity for hit in hits):
        entries[path].append((rule, subject))
    return dict(entries)


def _counted(hits: Iterable[Hit]) -> Counter[tuple[str, str, str]]:
    return Counter(hit.identity for hit in hits)
