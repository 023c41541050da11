"""A site whose generator we do not read, so its addresses and its navigation are unknown."""

import os
from pathlib import Path

from wikigraph.base.patterns import lazy_pattern
from wikigraph.flavors.flavor import Absence, Flavor, Place, as_site_address, without_anchor
from wikigraph.read.discover import is_page_name
from wikigraph.read.page import Link, Page

# Each generator's marker files, and the folder beside them that holds its pages.
_GENERATORS = {
    "Hugo": (("hugo.toml", "hugo.yaml", "hugo.json", "config/_default", "archetypes"), "content"),
    "Docusaurus": (("docusaurus.config.js", "docusaurus.config.ts", "docusaurus.config.mjs"), "docs"),
    "mdBook": (("book.toml",), "src"),
    "Jekyll": (("_config.yml", "_config.yaml"), ""),
    "Starlight": (("astro.config.mjs", "astro.config.ts"), "src/content/docs"),
    "VitePress": ((".vitepress",), ""),
    "Zola": (("zola.toml",), "content"),
}
# Any program may have a `config.toml`, so these two are known by their spelling of the site's address.
_BEFORE_TABLES = r"(?:(?! *\[).*+\n)*?"
_ADDRESS_KEYS = {
    "Hugo": lazy_pattern(rf"(?i){_BEFORE_TABLES}baseurl *[=:]"),
    "Zola": lazy_pattern(rf"{_BEFORE_TABLES}base_url *="),
}
_PLAIN_SETTINGS = ("config.toml", "config.yaml", "config.yml")
# Where a site may lie below the folder that holds it and its pages.
_BESIDE = ("", "website", "docs")


class OtherSite(Flavor):
    serves_addresses = True
    keeps_index = False
    link_form = "markdown"
    is_understood = False
    idle_rules = Flavor.idle_rules | {"dead-reference"}

    def __init__(self, place: Place, home: Path) -> None:
        super().__init__(place, home)
        generator, self._prefix = _generator_in(place, home) or ("", "")
        self.title = f"{'an' if generator == 'mdBook' else 'a'} {generator} site"
        place.notice(
            f"This is {self.title}, whose addresses and navigation wikigraph does not read. "
            "Only links to .md files are checked, no page counts as an orphan, and `fix` leaves links alone."
        )

    @classmethod
    def is_marked(cls, place: Place, folder: Path) -> bool:
        return _generator_in(place, folder) is not None

    def spellings(self, link: Link, path: str) -> list[str]:
        return super().spellings(link, path) + as_site_address(link, path)

    def follows(self, link: Link, path: str, name: str, found: str, by_alias: bool) -> bool:
        return True

    def absence(self, link: Link, path: str) -> Absence:
        if not path.startswith(self._prefix):
            return super().absence(link, path)
        is_file = is_page_name(without_anchor(link.target)) and not link.target.startswith(("/", "@"))
        return "dead" if is_file else "elsewhere"

    def reaches(self, path: str, page: Page) -> bool:
        return path.startswith(self._prefix)


def _generator_in(place: Place, folder: Path) -> tuple[str, str] | None:
    """Its name, and what the paths of its pages start with."""
    for name, (markers, pages) in _GENERATORS.items():
        for inner in _BESIDE:
            is_marked = any(place.view.kind(os.path.join(folder, inner, marker)) for marker in markers)
            if is_marked or (name in _ADDRESS_KEYS and _has_address(place, folder / inner, name)):
                homes = (folder / inner / pages, folder / pages) if pages else (folder / inner,)
                prefixes = (place.prefix_of(each) for each in homes if place.view.kind(each))
                if (prefix := next((each for each in prefixes if each is not None), None)) is not None:
                    return name, prefix
    return None


def _has_address(place: Place, folder: Path, generator: str) -> bool:
    files = _PLAIN_SETTINGS if place.view.kind(folder / _GENERATORS[generator][1]) == "folder" else ()
    return any(place.settings(folder / each, _ADDRESS_KEYS[generator].match) for each in files)
