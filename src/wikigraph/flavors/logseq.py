"""A Logseq graph."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote, unquote

from wikigraph.flavors.flavor import Absence, Flavor, Place, folder_pattern, has_extension
from wikigraph.read.dates import parse_date
from wikigraph.read.discover import is_page_name, name_of, without_suffix
from wikigraph.read.page import Link, Page, Syntax

_EDN_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|;.*|\\.|[\[\]{}()]|[^\s,;"\[\]{}()]++|"')
_ASSET = re.compile(r"[./]*(assets/.*)")


class Logseq(Flavor):
    name = "logseq"
    tool = "Logseq"
    markers = ("logseq/config.edn",)
    syntax = Syntax(label="none", inline_keys="top", any_tags=True, is_outline=True)
    idle_rules = Flavor.idle_rules | {"unknown-type", "empty-section", "dead-anchor"}
    # Pages are found by search, and made by being named. Frontmatter is read line by line, not as YAML.
    mild_rules = frozenset({"orphan", "bad-frontmatter"})
    names_pages = True
    reads_keys = True
    shows_name = True
    types_all_pages = False
    keeps_index = False
    insists_on_form = True
    separator = " "

    def __init__(self, place: Place, home: Path) -> None:
        super().__init__(place, home)
        settings = place.settings(home / "logseq" / "config.edn", _settings) or {}

        def prefix(key: str, default: str) -> str | None:
            return place.prefix_of(home / next(iter(settings.get(key, ())), default))

        hidden = ["logseq", *settings.get(":hidden", ())]
        inside = (place.prefix_of(home / each.strip("/")) for each in hidden)
        self.excluded = [folder_pattern(each) for each in inside if each]
        self.page_folder = prefix(":pages-directory", "pages")
        self._journals = prefix(":journals-directory", "journals")
        self._has_dotted_names = settings.get(":file/name-format") != [":triple-lowbar"]
        starts = ["contents", *settings.get(":favorites", ()), *settings.get(":default-home", ())]
        self._starts = {each.casefold() for each in starts}
        self.file_folders = [home] if home in place.wiki.parents else []

    def is_muted(self, path: str) -> bool:
        """It writes such a page for each PDF that is opened."""
        return name_of(path).startswith("hls__")

    def attachment_folders(self, path: str) -> list[Path]:
        return [self.home / "assets"]

    def name_of(self, path: str, page: Page) -> str:
        if title := next((each.text for each in page.values if each.key.lower() == "title"), ""):
            return title.strip()
        name = name_of(path).removesuffix("___").replace("___", "/")  # That ending only guards a last dot.
        return unquote(name.replace(".", "/") if self._has_dotted_names else name)

    def spellings(self, link: Link, path: str) -> list[str]:
        if link.form == "wiki" and link.target[-1:].isdecimal() and (day := parse_date(link.target)):
            return [link.target, f"{day:%Y_%m_%d}"]
        if link.form == "markdown" and (asset := _ASSET.fullmatch(link.target)):
            return [link.target, asset[1], quote(asset[1])]  # The mobile app saves under the encoded name.
        return super().spellings(link, path)

    def follows(self, link: Link, path: str, name: str, found: str, by_alias: bool) -> bool:
        return True

    def absence(self, link: Link, path: str) -> Absence:
        """`[Label](Name.md)` is a reference too."""
        is_file = has_extension(link.target) and not is_page_name(link.target)
        return "dead" if is_file and link.form != "wiki" and not link.target.startswith("((") else "optional"

    def implied_links(self, path: str, page: Page) -> Iterable[list[Link]]:
        """A tag is a page, and so is each part of a namespace."""
        tags = [(each.text, each.line) for each in page.marks if each.kind == "tag"]
        tags += [(each.text.lstrip("#"), each.line) for each in page.values if each.key.lower() == "tags"]
        yield from ([Link(name, line, "wiki")] for name, line in tags if name)
        if parent := self.name_of(path, page).rpartition("/")[0]:
            yield [Link(parent, 1, "wiki", "up")]

    def reaches(self, path: str, page: Page) -> bool:
        """A page that is tagged, or in a namespace, is listed on the page of that tag or namespace."""
        name = self.name_of(path, page)
        is_journal = self._journals is not None and path.startswith(self._journals) and self._journals != ""
        is_listed = "/" in name or any(each.links or each.key.lower() == "tags" for each in page.values)
        return is_journal or is_listed or name.casefold() in self._starts or name.startswith("hls__")

    def wikilink(self, name: str, label: str = "", *, in_table: bool = False) -> str:
        return f"[{label}]([[{without_suffix(name)}]])" if label else f"[[{name}]]"


def _settings(text: str) -> dict[str, list[str]]:
    """Each key of an EDN map, with the strings and words of its value."""
    settings: dict[str, list[str]] = {}
    depth, key = 0, ""
    for token in _EDN_TOKEN.findall(text):
        if token[0] == ";" or token == "#":
            continue
        if token == '"':
            raise ValueError("a string is not closed")
        if token in "[{(" or token in "]})":
            depth += 1 if token in "[{(" else -1
        elif depth == 1 and not key:
            key, settings[token] = token, []
            continue
        elif key:
            settings[key].append(token[1:-1] if token[0] == '"' else token)
        key = key if depth > 1 else ""
    if depth:
        raise ValueError("its brackets do not pair up")
    return settings
