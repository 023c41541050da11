"""An Obsidian vault."""

import json
import re
from pathlib import Path

from wikigraph.base.text import nfc, plain_spaces
from wikigraph.flavors.flavor import Absence, Flavor, Place, folder_pattern, joined, setting, texts
from wikigraph.read.dates import parse_date
from wikigraph.read.discover import folder_of, relative_path, without_suffix
from wikigraph.read.page import Link, Page, Syntax

_PERIODS = ("daily", "weekly", "monthly", "quarterly", "yearly")
# Obsidian Publish and Quartz show every page in a tree.
_PUBLISHERS = (".obsidian/publish.json", "publish.css", "quartz.config.ts", "quartz.config.yaml")
_PERIOD_NAME = re.compile(r"(?i)\d{4}(?:[ -]+(?:W|Q|Week |Quarter )?\d\d?)?")


class Obsidian(Flavor):
    name = "obsidian"
    tool = "Obsidian"
    markers = (".obsidian/",)
    syntax = Syntax(inline_keys="anywhere", any_tags=True)
    idle_rules = Flavor.idle_rules - {"split-link"}
    invited_cases = frozenset({"placeholder"})  # A click on a red link makes its page.
    gathers_red_links = True
    takes_any_ending = True
    reads_keys = True
    shows_name = True

    def __init__(self, place: Place, home: Path) -> None:
        super().__init__(place, home)

        def read(name: str) -> object:
            return place.settings(home / ".obsidian" / name, json.loads)

        # From the vault's root to the wiki's, or the other way.
        self._lead = relative_path(place.wiki, home) + "/" if home in place.wiki.parents else ""
        self._prefix = place.prefix_of(home) or ""
        self.file_folders = [home] if self._lead else []
        templates = [
            setting(read("templates.json"), "folder"),
            setting(read("plugins/templater-obsidian/data.json"), "templates_folder"),
        ]
        self.excluded = [folder_pattern(each) + "/" for each in self._prefixes(templates)]
        periodic = read("plugins/periodic-notes/data.json")
        journals = [read("daily-notes.json"), *(setting(periodic, each) for each in _PERIODS)]
        self._journals = tuple(self._prefixes([setting(each, "folder") for each in journals]))
        self._is_published = any(
            place.view.kind(folder / name) for folder in place.upward() for name in _PUBLISHERS
        )
        app = read("app.json")
        self._muted = tuple(map(_ignored_start, texts(setting(app, "userIgnoreFilters"))))
        self._attachments = texts(setting(app, "attachmentFolderPath"))

    def _prefixes(self, folders: list[object]) -> list[str]:
        """The vault's own root, which is what an empty setting means, is no special folder."""
        found = (self.place.prefix_of(self.home / nfc(each).strip("/")) for each in texts(folders))
        return [each for each in found if each and each != self._prefix]

    def is_muted(self, path: str) -> bool:
        if not self._muted or not path.startswith(self._prefix):
            return False
        return (self._lead + path[len(self._prefix) :]).casefold().startswith(self._muted)

    def attachment_folders(self, path: str) -> list[Path]:
        beside = self.place.wiki / folder_of(path)
        return [
            (beside if each.startswith("./") else self.home) / each.strip("/") for each in self._attachments
        ]

    def spellings(self, link: Link, path: str) -> list[str]:
        name, mark, anchor = link.target.partition("#")
        if link.target.startswith(("./", "../")) and path.startswith(self._prefix):
            # `..` stops at the vault's root, and what is left may be the end of any path.
            rest = joined("/" + self._lead + path[len(self._prefix) :], name).lstrip("/")
            return [link.target, rest + mark + anchor] if rest else [link.target]
        if self._lead and link.form != "url" and link.target.lstrip("/").startswith(self._lead):
            return [link.target, link.target.lstrip("/")[len(self._lead) - 1 :]]
        if link.form == "wiki" and name and "." not in name and "^" not in name:
            # A file of that name comes before a folder's page.
            return [link.target, f"{name.rstrip()}.md{mark}{anchor}"]
        return super().spellings(link, path)

    def follows(self, link: Link, path: str, name: str, found: str, by_alias: bool) -> bool:
        """It ignores case, but a space is no hyphen, and a folder no page."""
        if not path.startswith(self._prefix):
            return not by_alias
        tail = "/".join(part for part in without_suffix(name).split("/") if part.strip("."))
        wholes = (plain_spaces(f"/{self._lead}{each}".casefold()) for each in (without_suffix(found), found))
        return not by_alias and any(whole.endswith("/" + plain_spaces(tail.casefold())) for whole in wholes)

    def absence(self, link: Link, path: str) -> Absence:
        name = link.target.partition("#")[0].rpartition("/")[2]
        is_day_note = link.form == "wiki" and (parse_date(name) or _PERIOD_NAME.fullmatch(name))
        return "optional" if is_day_note else super().absence(link, path)

    def reaches(self, path: str, page: Page) -> bool:
        return self._is_published or path.startswith(self._journals)


def _ignored_start(written: str) -> str:
    """A filter is the start of a path. Of a `/regular expression/` we take a plain one, and run no other."""
    plain = re.fullmatch(r"/\^?((?:[\w -]|\\[./])+)(?:\.\*)?/", written)
    return nfc(plain[1].replace("\\", "") if plain else written).casefold()
