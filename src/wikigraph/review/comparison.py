"""Two revisions of a wiki. One compilation moves from one to the other, and redoes only what differs."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, TypeVar

import msgspec

from wikigraph.base.cache import Cache
from wikigraph.base.errors import WikigraphError
from wikigraph.base.feedback import Collected
from wikigraph.base.process import collector_paused
from wikigraph.base.text import decode
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.site import NoPages
from wikigraph.policy import layers
from wikigraph.policy.project import Project
from wikigraph.read.page import Unreadable
from wikigraph.read.tree import Overlay, Tree
from wikigraph.review.naming import Named, Span
from wikigraph.review.renames import find_renames
from wikigraph.review.revision import Revision
from wikigraph.review.snapshot import Snapshot

T = TypeVar("T")
# Where wikigraph runs from a clone that holds the wiki too, its own policy is still today's.
_BUILT_IN = [layers.BUILT_IN / each for each in (layers.ONTOLOGY, layers.SHAPES, "queries")]


class _Remembering(Cache):
    """So that where the second revision needs a compilation of its own, no page is parsed again."""

    def __init__(self, cache: Cache) -> None:
        vars(self).update(vars(cache))
        self._written: dict[tuple[str, str], Any] = {}

    def read(self, name: str, key: str, kind: type[T]) -> T | None:
        if (name, key) in self._written:
            return msgspec.msgpack.decode(msgspec.msgpack.encode(self._written[name, key]), type=kind)
        return super().read(name, key, kind)

    def write(self, name: str, key: str, value: Any) -> None:
        if name == "pages":
            self._written[name, key] = value
        super().write(name, key, value)


class Comparison(Generic[T]):
    """`earlier` is what `look` saw in the first revision, or None if that has no wiki."""

    @collector_paused()
    def __init__(self, project: Project, span: Span, look: Callable[[Compilation], T]) -> None:
        self.span, self._project, self._cache = span, project, _Remembering(project.cache)
        self._tree = Overlay(first := self._tree_of(span.old))
        self.earlier: T | None = None
        self.old, moving = Snapshot(first), None
        try:
            moving = self._compile()
            self.earlier, self.old = look(moving), Snapshot.of(moving, first)
        except NoPages:
            project.feedback.notice(f"{span.old.name} has no pages in {project.wiki}, so all are new.")
        except WikigraphError as error:
            raise WikigraphError(f"At {span.old.name}: {error}") from error
        self._tree.under = self._tree_of(span.new)
        try:
            if moving is None or moving.project.has_changed() or not moving.catch_up():
                moving = None  # Its memory is free for the next.
                moving = self._compile()
            moving.project.feedback = project.feedback
            moving.project.repeat_notices()
            self.compilation, self.new = moving, Snapshot.of(moving, self._tree.under)
        except WikigraphError as error:
            raise WikigraphError(f"At {span.new.name}: {error}" if span.new else str(error)) from error

    def _tree_of(self, named: Named | None) -> Tree:
        if named is None:
            return self._project.tree
        return Revision(self.span.top, named.commit, self._project.wiki, from_disk=_BUILT_IN)

    def _compile(self) -> Compilation:
        like = self._project
        project = Project(like.wiki, allow_service=like.allow_service, feedback=Collected(), tree=self._tree)
        project.cache = self._cache
        return Compilation(project)

    def text(self, side: Snapshot, path: str) -> str:
        try:
            return decode(side.tree.read(side.files[path], self._project.config.limits.page_bytes)[1])
        except Unreadable:
            return ""

    @cached_property
    def renames(self) -> dict[str, str]:
        """The new path of each page that moved."""
        old, new = self.old, self.new
        removed, added = old.files.keys() - new.files.keys(), new.files.keys() - old.files.keys()
        if not removed or not added:
            return {}
        return find_renames(
            {path: self.text(old, path) for path in removed}, {path: self.text(new, path) for path in added}
        )
