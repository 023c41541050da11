"""A Dendron workspace."""

import re
from collections.abc import Iterable
from pathlib import Path

from wikigraph.flavors.flavor import Absence, Flavor, Place, folder_pattern, has_extension, setting, texts
from wikigraph.read.data import plain_yaml
from wikigraph.read.discover import is_page_name, name_of
from wikigraph.read.page import Link, Page, Syntax

_VAULT = re.compile(r"dendron://([^/]*)/")
_FOLDER = re.compile(r'"path"\s*:\s*"([\w ./-]+)"')  # Its JSON may have comments.
# The end of a range, an offset in lines, and the anchors that every note has.
_AFTER_ANCHOR = re.compile(r"(?:,\d+)?:#.*|,\d+\Z|#(?:\^begin|\^end|\*).*")


class Dendron(Flavor):
    name = "dendron"
    tool = "Dendron"
    markers = ("dendron.yml",)
    syntax = Syntax(label="first")
    idle_rules = Flavor.idle_rules | {"duplicate-title"}  # A title is only the last part of a name.
    invited_cases = frozenset({"placeholder"})  # "Go to" on a red link makes its note.
    minds_underscores = True
    keeps_index = False
    insists_on_form = True
    separator = "-"

    def __init__(self, place: Place, home: Path) -> None:
        super().__init__(place, home)
        vaults = _vaults(place, home)
        self._names = {
            name
            for vault in vaults.values()
            for key in ("name", "seed", "fsPath")
            for each in texts(setting(vault, key))
            for name in (each, (home / each).name)
        }
        self._lacks_vaults = any(place.view.kind(each) != "folder" for each in vaults)
        if self._lacks_vaults:
            place.notice("dendron.yml lists a vault that is not here, so dead wikilinks are only info.")
        top = place.prefix_of(home) or ""
        present = (place.prefix_of(each) for each in vaults if place.view.kind(each) == "folder")
        self._prefixes = [each for each in present if each is not None] or [top]
        self.page_folder = self._prefixes[0]
        self.excluded = _all_but(self._prefixes, top) if top not in self._prefixes else []

    @classmethod
    def is_marked(cls, place: Place, folder: Path) -> bool:
        if not super().is_marked(place, folder):
            return False
        vaults = _vaults(place, folder)
        return folder == place.wiki or any(place.prefix_of(each) is not None for each in vaults or [folder])

    @staticmethod
    def has_its_pages(place: Place) -> bool:
        """As in a vault that is a repository of its own, apart from its workspace."""
        return all(place.view.kind(place.wiki / name) == "file" for name in ("root.md", "root.schema.yml"))

    def is_muted(self, path: str) -> bool:
        return name_of(path).startswith(("templates.", "dendron.templates."))

    def levels_above(self, name: str) -> list[str]:
        return name.split(".")[:-1]

    def spellings(self, link: Link, path: str) -> list[str]:
        if link.form == "markdown" or link.target.startswith("/assets/"):
            # An asset's path starts at the vault, with a slash or without.
            return list(dict.fromkeys([link.target, link.target.lstrip("/") or "/"]))
        vault = _VAULT.match(link.target)
        if link.form == "url" and not (vault and (vault[1] in self._names or not self._names)):
            return []
        name, mark, anchor = link.target[vault.end() if vault else 0 :].partition("#")
        names = dict.fromkeys([name, name.replace("/", ".")])  # It may be a file's path too.
        return [each + _AFTER_ANCHOR.sub("", mark + anchor) for each in names]

    def follows(self, link: Link, path: str, name: str, found: str, by_alias: bool) -> bool:
        """A note's name has no folder. Among several vaults, a folder is how we tell namesakes apart."""
        is_path = link.form == "wiki" and "/" in name and is_page_name(found) and not self._prefixes[1:]
        return not is_path and super().follows(link, path, name, found, by_alias)

    def anchor(self, heading: str, form: str) -> str:
        return super().anchor(heading, "markdown")

    def absence(self, link: Link, path: str) -> Absence:
        if link.form == "markdown":
            return "dead" if has_extension(link.target) and ".html" not in link.target else "doubtful"
        if "*" in link.target:
            return "elsewhere"
        if link.target.startswith(("tags.", "user.")) and not link.is_embed:  # As `#x` and `@x` are.
            return "optional"
        if self._lacks_vaults or link.target.lstrip("/").startswith(".."):
            return "doubtful"
        return "dead" if link.is_embed else "placeholder"

    def stub_prefixes(self, name: str) -> list[str]:
        return [f"{vault}{name}." for vault in self._prefixes]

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
        return path.startswith(tuple(self._prefixes))


def _vaults(place: Place, home: Path) -> dict[Path, object]:
    """By the folder of its notes, each vault's settings."""
    settings = place.settings(home / "dendron.yml", plain_yaml)
    listed = setting(settings, "workspace", "vaults") or setting(settings, "vaults")
    if not listed:  # The first releases kept them only in the editor's workspace.
        folders = place.settings(home / "dendron.code-workspace", _FOLDER.findall) or ()
        listed = [{"fsPath": each} for each in folders if place.view.kind(home / each / "root.md")]
    return {
        home / path / ("notes" if setting(vault, "selfContained") == "true" else ""): vault
        for vault in (listed if isinstance(listed, list) else [])
        for path in texts(setting(vault, "fsPath"))
    }


def _all_but(vaults: list[str], top: str) -> list[str]:
    """Patterns for what lies in a workspace but is no note: a published copy, or a folder in a vault."""
    ways = {each[: at + 1] for each in vaults for at, char in enumerate(each) if char == "/"}
    patterns = [folder_pattern(top).rstrip("/") + "/*"]
    for folder in sorted(each for each in ways if len(each) > len(top)):
        start = folder_pattern(folder)
        patterns += [f"!{start}/", *([f"{start}/*/", f"{start}/.*"] if folder in vaults else [f"{start}/*"])]
    return patterns
