"""A wiki that is kept compiled while it is edited. Every front end gets its graph from one of these."""

from collections.abc import Collection
from pathlib import Path

from wikigraph.base.feedback import Feedback
from wikigraph.graph.compilation import Compilation, Reasoner
from wikigraph.policy.locate import existing_wiki
from wikigraph.policy.notices import notice_policy
from wikigraph.policy.project import Project
from wikigraph.read.tree import Tree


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
        self._wiki, self._tree, self._reasoner = wiki, tree, reasoner
        self._base, self._cache, self._allow_service = base, cache, allow_service
        self._project: Project | None = None
        self._compilation: Compilation | None = None

    def project(self, feedback: Feedback) -> Project:
        """The policy alone, which can be had for a wiki with no pages too."""
        project, self._project = self._project, None
        if project is None or project.wiki != existing_wiki(self._wiki) or project.has_changed():
            self._compilation = None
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

    def compile(self, feedback: Feedback, *, only: Collection[str] | None = None) -> Compilation:
        """With `only`, the caller knows that no other file's content has changed."""
        project = self.project(feedback)
        compilation, self._compilation = self._compilation, None  # If it fails half-way, it is dropped.
        if compilation is None or not compilation.catch_up(only):
            compilation = None  # Its memory is free for the next.
            compilation = Compilation(project, reasoner=self._reasoner)
        self._compilation = compilation
        project.repeat_notices()
        return compilation


class NotResident(BaseException):
    """A daemon was asked about another wiki, or in another manner. No handler of errors may take this."""


_resident: list[tuple[Path, Workspace]] = []


def reside(wiki: Path, workspace: Workspace) -> None:
    """From now on, this process answers for this one wiki."""
    _resident[:] = [(wiki, workspace)]


def is_resident() -> bool:
    return bool(_resident)


def workspace_for(
    wiki: Path | None,
    *,
    base: str | None = None,
    cache: bool = True,
    allow_service: bool = False,
    reasoner: Reasoner = "auto",
) -> Workspace:
    """For a command or a hook: in a daemon its one workspace, and anywhere else a new one."""
    for served, workspace in _resident:
        if existing_wiki(wiki) != served or base or not cache or allow_service:
            raise NotResident
        return workspace
    return Workspace(wiki, base=base, cache=cache, allow_service=allow_service, reasoner=reasoner)
