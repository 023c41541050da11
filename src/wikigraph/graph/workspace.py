"""A wiki that is kept compiled while it is edited. Every front end gets its graph from one of these."""

import gc
from collections.abc import Collection, Mapping
from pathlib import Path

from wikigraph.base.feedback import Feedback
from wikigraph.base.process import RESIDENT, NotResident
from wikigraph.graph.compilation import Compilation, Reasoner
from wikigraph.policy.locate import existing_wiki
from wikigraph.policy.notices import notice_policy
from wikigraph.policy.project import Project
from wikigraph.read.tree import Overlay, Tree


class Workspace:
    """Each call sees the tree as it is then, and redoes only what its changes reach. Not for two threads."""

    def __init__(
        self,
        wiki: Path | None,
        *,
        base: str | None = None,
        cache: bool = True,
        allow_service: bool = False,
        tree: Tree | None = None,
        reasoner: Reasoner = "auto",
    ) -> None:
        """Without `wiki`, it is found from the current folder at each call."""
        self._wiki, self._tree, self._reasoner = wiki, Overlay(tree or Tree()), reasoner
        self._base, self._cache, self._allow_service = base, cache, allow_service
        self._project: Project | None = None
        self._compilation: Compilation | None = None
        self._has_dropped = False

    def project(self, feedback: Feedback) -> Project:
        """The policy alone, which can be had for a wiki with no pages too."""
        project, self._project = self._project, None
        if project is None or project.wiki != existing_wiki(self._wiki) or project.has_changed():
            self._has_dropped, self._compilation = self._compilation is not None, None
            project = Project(
                self._wiki,
                base=self._base,
                cache=self._cache,
                allow_service=self._allow_service,
                feedback=feedback,
                tree=self._tree,
            )
        project.feedback = feedback
        notice_policy(project)
        self._project = project
        return project

    @property
    def uses_owlrl(self) -> bool:
        return self._compilation is not None and self._compilation.needs_owlrl

    def compile(
        self,
        feedback: Feedback,
        *,
        unsaved: Mapping[str, bytes | None] | None = None,
        only: Collection[str] | None = None,
    ) -> Compilation:
        """`unsaved` has bytes that stand in for files. With `only`, no other changed. Paths are full."""
        self._tree.lay(unsaved or {})
        project = self.project(feedback)
        compilation, self._compilation = self._compilation, None  # If it fails half-way, it is dropped.
        if compilation is None or not compilation.catch_up(only):
            if compilation or self._has_dropped:
                compilation, self._has_dropped = None, False
                gc.collect()  # So that there are never two in memory.
            compilation = Compilation(project, reasoner=self._reasoner)
        self._compilation = compilation
        project.repeat_notices()
        return compilation


def reside(wiki: Path, workspace: Workspace) -> None:
    """From now on, this process answers for this one wiki."""
    RESIDENT[:] = [(wiki, workspace)]


def workspace_for(
    wiki: Path | None,
    *,
    base: str | None = None,
    cache: bool = True,
    allow_service: bool = False,
    reasoner: Reasoner = "auto",
) -> Workspace:
    """For a command or a hook: in a daemon its one workspace, and anywhere else a new one."""
    for served, resident in RESIDENT:
        workspace: Workspace = resident
        is_alike = (
            cache and not base and not allow_service and (reasoner == "auto" or not workspace.uses_owlrl)
        )
        if existing_wiki(wiki) != served or not is_alike:
            raise NotResident
        return workspace
    return Workspace(wiki, base=base, cache=cache, allow_service=allow_service, reasoner=reasoner)
