"""Links to pages, written as a wiki already writes them."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import percent_encode
from wikigraph.base.text import shorten
from wikigraph.edit.prose import inline
from wikigraph.flavors.flavor import Flavor
from wikigraph.graph.resolve import Resolution
from wikigraph.graph.site import Site
from wikigraph.read.discover import folder_of, is_page_name, without_suffix
from wikigraph.read.markdown import scan_markdown
from wikigraph.read.page import Link

NOT_IN_ADDRESS = re.compile(r"[\s\x00-\x1f\x7f%()<>\[\]\"'`#?^|\\&:${}]+")
_NOT_IN_NAME = re.compile(r"[|\[\]]")  # Tools differ on where `[[a[1]]]` ends.
_SAMPLE_PAGES = 20


class Linker:
    """Writes links for one page. Each is read back, and must lead to its target and nowhere else."""

    def __init__(self, site: Site, source: str, *, typed_line: int = 0) -> None:
        """The links on `typed_line` are half written, so they show no habit."""
        self._site, self._source, self._typed_line = site, source, typed_line
        self.flavor, self.flavor_of_keys = site.flavor, site.flavor_of_keys

    @cached_property
    def uses_markdown(self) -> bool:
        has_habit = not self.flavor.insists_on_form and self._body_links
        return _mostly_markdown(self._body_links) if has_habit else self.flavor.link_form == "markdown"

    def in_body(self, target: str) -> str:
        return self._link(target, self.uses_markdown, self.flavor)

    def in_frontmatter(self, target: str) -> str:
        return self._link(target, self._keys_use_markdown, self.flavor_of_keys)

    def wiki_name(self, target: str, flavor: Flavor | None = None) -> str | None:
        """What to put between `[[` and `]]`, if anything will do. `target` may be a file of the wiki too."""
        names = (self._site.link_name(target), without_suffix(target), self._relative(target), "/" + target)
        allowed = (name for name in names if not _NOT_IN_NAME.search(name))
        return next((name for name in allowed if self._leads(f"[[{name}]]", target, flavor)), None)

    def address(self, target: str) -> str | None:
        """What to put between the round brackets of a markdown link."""
        relative = self._relative(target)
        paths = [relative] if self._uses_extensions else [without_suffix(relative), relative]
        addresses = (NOT_IN_ADDRESS.sub(percent_encode, path) for path in paths)
        return next((each for each in addresses if self._leads(f"[a]({each})", target)), None)

    def _link(self, target: str, is_markdown: bool, flavor: Flavor) -> str:
        if not is_markdown and (name := self.wiki_name(target, flavor)):
            return f"[[{name}]]"
        if address := self.address(target):
            title, _ = self._site.identifier.title(target, self._site.library.some([target])[target])
            return f"[{inline(shorten(title))}]({address})"
        raise WikigraphError(f"No link can name {target} and no other page. Rename the page.")

    def _relative(self, target: str) -> str:
        wiki = self._site.project.wiki
        return Path(os.path.relpath(wiki / target, wiki / folder_of(self._source))).as_posix()

    def _leads(self, text: str, target: str, flavor: Flavor | None = None) -> bool:
        site, flavor = self._site, flavor or self.flavor
        is_page = target in site.listing.pages
        wanted = (
            Resolution("page", target) if is_page else Resolution("file", site.files.wiki_prefix + target)
        )
        followed = [site.follow(link, self._source, flavor) for link in scan_markdown(text, flavor.syntax)[0]]
        return [(each.found, each.by_tool) for each in followed] == [(wanted, True)]

    @cached_property
    def _body_links(self) -> list[Link]:
        """The page's own, or if it has none, those of a few other pages."""
        site = self._site
        for paths in (site.listing.pages.keys() & {self._source}, self._sample()):
            written = ((path, link) for path, page in site.library.some(paths).items() for link in page.links)
            typed = self._source, self._typed_line
            if links := _to_pages(link for path, link in written if (path, link.line) != typed):
                return links
        return []

    @cached_property
    def _keys_use_markdown(self) -> bool:
        pages = self._site.library.some(self._sample()).values()
        links = (link for page in pages for value in page.values for link in value.links)
        return _mostly_markdown(_to_pages(links))

    @cached_property
    def _uses_extensions(self) -> bool:
        targets = [link.target.partition("#")[0] for link in self._body_links if link.form == "markdown"]
        has_habit = targets and not self.flavor.insists_on_form
        return (
            2 * sum(map(is_page_name, targets)) >= len(targets) if has_habit else self.flavor.writes_extension
        )

    def _sample(self) -> Iterator[str]:
        paths = self._site.listing.pages
        return islice(paths, 0, None, len(paths) // _SAMPLE_PAGES + 1)


def _to_pages(links: Iterable[Link]) -> list[Link]:
    """Without URLs, anchors and attachments, which are written in markdown whatever the wiki's style."""
    return [
        link
        for link in links
        if link.form != "url"
        and not link.target.startswith("#")
        and (is_page_name(link.target) or not re.search(r"\.[A-Za-z]\w{1,5}\Z", link.target))
    ]


def _mostly_markdown(links: list[Link]) -> bool:
    return 2 * sum(link.form == "markdown" for link in links) > len(links)
