"""What an agent is told about its wiki. It is worded as facts, since agents distrust injected orders."""

from posixpath import normpath

from wikigraph.base.text import printable
from wikigraph.graph.site import Site
from wikigraph.policy.project import Project
from wikigraph.policy.prose import reciprocity_rule
from wikigraph.read.discover import portable


def from_root(site: Site, path: str) -> str:
    return printable(normpath(site.files.wiki_prefix + path))


def wiki_place(project: Project) -> str:
    folder = portable(project.wiki.relative_to(project.root).as_posix())
    return "the project's top folder" if folder == "." else f"`{printable(folder)}/`"


def wiki_rules(project: Project) -> str:
    return "\n".join(
        [
            f"This project keeps its memory in a wiki, in {wiki_place(project)}. Its conventions:",
            '- `wikigraph context "QUESTION"` gives what the wiki knows. Answers cite `[[Page]]`.',
            "- Reasoning worth keeping becomes a page: `wikigraph new analysis TITLE` or "
            "`wikigraph new decision TITLE`. A new source updates every page that it bears on.",
            f'- Edges are frontmatter keys, as in `extends: "[[Page]]"`. {reciprocity_rule(project)} '
            "`wikigraph schema` lists the types and edges.",
            "- Work on pages ends with `wikigraph check`, and `wikigraph record` logs it.",
            "- Facts about the project go in the wiki, and facts about the user in the agent's own memory.",
        ]
    )
