"""A Dendron workspace."""

import re
from collections.abc import Iterable
from pathlib import Path

from wikigraph.flavors.flavor import Absence, Flavor, Place, folder_pattern, has_extension, setting, texts
from wikigraph.read.data import plain_yaml
from wikigraph.read.discover import name_of
from wikigraph.read.page import Link, Page, Syntax

_VAULT = re.compile(r"dendron://([^/]*)/")
# The end of a range, an offset in lines, and the anchors that every note has.
_AFTER_ANCHOR = re.compile(r"(?:,\d+)?:#.*|,\d+\Z|#(?:\^begin|\^end|\*).*")


class Dendron(Flavor):
    name = "dendron"
    tool = "Dendron"
    syntax = Syntax(label="first")
    idle_rules = Flavor.idle_rules | {"duplicate-title"}  # A title is only the last part of a name.
    keeps_index = False
    insists_on_form = True
    separator = "-"

    def __init__(self, place: Place, home: Path) -> None:
        super().__init__(place, home)
        settings = place.settings(home / "dendron.yml", plain_yaml)
        listed = setting(settings, "workspace", "vaults") or setting(settings, "vaults")
        vaults_listed = listed if isinstance(listed, list) else []
        vaults = [
            home / path / ("notes" if setting(vault, "selfContained") == "true" else "")
            for vault in vaults_listed
            for path in texts(setting(vault, "fsPath"))
        ]
        self._names = {
            name
            for vault in vaults_listed
            for key in ("name", "seed", "fsPath")
            for each in texts(setting(vault, key))
            for name in (each, (home / each).name)
        }
        self._lacks_vaults = any(place.view.kind(each) != "folder" for each in vaults)
        self._prefixes = prefixes = [each for each in map(place.prefix_of, vaults) if each is not None] or [
            ""
        ]
        self.page_folder = prefixes[0]
        if all(prefixes):  # What lies around the vaults, such as a published copy, is no note.
            kept = {"/".join(each.split("/")[:n]) for each in prefixes for n in range(1, each.count("/") + 1)}
            self.excluded = ["/*", *("!" + folder_pattern(each) + "/" for each in sorted(kept))]

    @classmethod
    def is_marked(cls, place: Place, folder: Path) -> bool:
        return place.view.kind(folder / "dendron.yml") == "file"

    def is_muted(self, path: str) -> bool:
        return name_of(path).startswith(("templates.", "dendron.templates."))

    def spellings(self, link: Link, path: str) -> list[str]:
        if link.form == "markdown":  # An asset's path starts at the vault, with a slash or without.
            return list(dict.fromkeys([link.target, link.target.lstrip("/") or "/"]))
        vault = _VAULT.match(link.target)
        if link.form == "url" and not (vault and (vault[1] in self._names or not self._names)):
            return []
        name, mark, anchor = link.target[vault.end() if vault else 0 :].partition("#")
        names = dict.fromkeys([name, name.replace("/", ".")])  # It may be a file's path too.
        return [each + _AFTER_ANCHOR.sub("", mark + anchor) for each in names]

    def absence(self, link: Link, path: str) -> Absence:
        if link.form == "markdown":
            return "dead" if has_extension(link.target) and ".html" not in link.target else "doubtful"
        if "*" in link.target:
            return "elsewhere"
        if self._lacks_vaults or link.target.startswith("../"):
            return "doubtful"
        return "dead" if link.is_embed else "placeholder"

    def stub_prefixes(self, name: str) -> list[str]:
        return [f"{vault}{name.lower()}." for vault in self._prefixes]

    def implied_links(self, path: str, page: Page) -> Iterable[list[Link]]:
        """A note hangs from the nearest note above it in the hierarchy, and `#x` is the note `tags.x`."""
        parts = name_of(path).split(".")
        parents = [".".join(parts[:count]) for count in range(len(parts) - 1, 0, -1)]
        if parts != ["root"]:
            yield [Link(f"./{each}.md", 1, "markdown", "up") for each in (*parents, "root")]
        yield from (
            [Link(f"tags.{each.text}", each.line, "wiki")] for each in page.marks if each.kind == "tag"
        )

    def reaches(self, path: str, page: Page) -> bool:
        return True
