"""The wiki as a fresh clone has it, as in CI: without what git ignores, and with its submodules empty."""

import os

from wikigraph.base.feedback import Collected
from wikigraph.base.git import ignored_in, repository_of
from wikigraph.graph.git_ignores import GitIgnores
from wikigraph.policy.project import Project
from wikigraph.read.tree import Overlay, Tree


def as_cloned(project: Project) -> Project | None:
    """None if a clone lacks nothing, or the wiki itself. The policy is taken to be there."""
    if not (top := repository_of(project.wiki)):
        return None
    lacking = [top / os.fsdecode(each) for each in ignored_in(top)]
    for submodule in GitIgnores(project.flavor.place).submodules:
        lacking += [submodule / name for name in project.view.entries(submodule) or ()]
    tree = Overlay(
        Tree(), {str(each): None for each in lacking if not each.is_relative_to(project.policy_folder)}
    )
    if not tree.files or not tree.kind(str(project.wiki)):
        return None
    return Project(
        project.wiki, cache=False, allow_service=project.allow_service, feedback=Collected(), tree=tree
    )
