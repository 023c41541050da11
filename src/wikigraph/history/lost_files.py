"""The files that git has seen in a wiki's folder and that are not there now."""

import re
from functools import cached_property

from wikigraph.base.text import fold_name
from wikigraph.graph.names import suffixes
from wikigraph.graph.site import Site
from wikigraph.history.commits import Repository
from wikigraph.read.discover import folder_of, is_page_name, name_of, without_suffix
from wikigraph.read.page import Page


class LostFiles:
    def __init__(self, site: Site) -> None:
        self._site = site

    def named(self, written: str) -> str:
        """The path that a link's target once had, or nothing."""
        name = re.split(r"#(?=\S)|\^", written, maxsplit=1)[0].strip()
        name = fold_name(without_suffix(name)).replace("../", "").removeprefix("./").strip("/")
        return self._by_name.get(name, "")

    @cached_property
    def repository(self) -> Repository | None:
        return Repository.around(self._site.project.wiki, self._site.project)

    @cached_property
    def prefix(self) -> str:
        """What the paths of the wiki's files start with in git."""
        return self.repository.path_of(str(self._site.project.wiki / "_"))[:-1] if self.repository else ""

    @cached_property
    def _by_name(self) -> dict[str, str]:
        """By each name that a link may give it, the latest."""
        if not self.repository:
            return {}
        site, files, wiki, ages = self._site, self._site.files, self.prefix, self.repository.ever_written
        once = {path[len(wiki) :] for path in ages if path.startswith(wiki)} - site.listing.pages.keys()
        gone = sorted((-ages[wiki + path], path) for path in once if not files.at(files.wiki_prefix + path))
        folder_pages = site.project.vocabulary.folder_pages
        by_ending = {
            name: path
            for _, path in gone
            for stem in (without_suffix(path), folder_of(path)[:-1] * (name_of(path).lower() in folder_pages))
            for name in suffixes(fold_name(stem))
        }
        by_tool = ((site.flavor.name_of(path, Page()), path) for _, path in gone if is_page_name(path))
        whole = {fold_name(without_suffix(path)): path for _, path in gone if "/" in path}
        return by_ending | {fold_name(name): path for name, path in by_tool if name} | whole
