"""An MkDocs site, or one of Zensical, which has the same settings in TOML."""

import re
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote

from wikigraph.base.text import nfc
from wikigraph.flavors.flavor import (
    Absence,
    Flavor,
    Place,
    as_site_address,
    has_extension,
    joined,
    setting,
    texts,
    without_anchor,
)
from wikigraph.read.data import plain_yaml
from wikigraph.read.discover import is_page_name, name_of, pattern_matcher, relative_path, without_suffix
from wikigraph.read.page import Link, Page

YAML_FILES, ZENSICAL_FILE = ("mkdocs.yml", "mkdocs.yaml"), "zensical.toml"
_FILES = (*YAML_FILES, ZENSICAL_FILE)
_MOST_INHERITED, _MOST_LANGUAGES = 5, 100
_FROM_THE_BLOG = re.compile(r"/blog/index\.md\Z|/(?:category|archive|author)/[^/]+\.md\Z")
_SITE_PATH = re.compile(r"\w+://[^/]*(/.*)")
_NEVER_BUILT = (".*", "/templates/")
_FROM_THE_THEME = (".html", ".ico", ".css", ".js", ".xml")
# By plugin, what it does that the files do not show.
_LIST_PAGES = {"awesome-pages", "awesome-nav", "literate-nav", "include_dir_to_nav"}
_FIND_BY_NAME = {"roamlinks", "ezlinks", "autolinks", "wikilinks", "obsidian-bridge", "pub-obsidian", "i18n"}
_MAKE_PAGES = {"gen-files", "monorepo", "multirepo", "api-autonav", "mkapi"}
_DEFINE_REFERENCES = {"autorefs", "mkdocstrings", "pymdownx.snippets"}


class MkDocs(Flavor):
    name = "mkdocs"
    tool = "MkDocs"
    markers = _FILES
    mild_rules = frozenset({"orphan"})  # As in its own build. Such a page is still served and searched.
    serves_addresses = True
    keeps_index = False
    link_form = "markdown"
    insists_on_form = True

    def __init__(self, place: Place, home: Path) -> None:
        super().__init__(place, home)
        settings = _settings(place, home)
        docs = _docs_folder(home, settings)
        self.docs, self._prefix = docs, place.prefix_of(docs) or ""
        self.page_folder, self.shown_folder = self._prefix or None, self._prefix
        # From the site's root to the wiki's, if the wiki is only a part of it.
        self._lead = relative_path(place.wiki, docs) + "/" if docs in place.wiki.parents else ""
        self._plugins = {
            name.rpartition("/")[2]
            for key in ("plugins", "markdown_extensions")
            for name in _names(settings.get(key))
        }
        if self._plugins & _DEFINE_REFERENCES:
            self.idle_rules = self.idle_rules | {"dead-reference"}
        # Hooks are its own code, which may be there for wikilinks.
        self._has_own_wikilinks = bool(settings.get("hooks")) or "alias" in self._plugins
        self._is_zensical = bool(settings) and _settings_file(place, home) == home / ZENSICAL_FILE
        self._languages = _languages(settings.get("plugins"))
        self._themes = [
            home / each.replace("\0", "") for each in texts(setting(settings, "theme", "custom_dir"))
        ]
        nav = settings.get("nav") or settings.get("pages")
        self._nav = {nfc(unquote(each)).removeprefix("./") for each in _leaves(nav)} if nav else None
        self.has_navigation = self._nav is not None
        self._folders = tuple(each for each in self._nav or () if each.endswith("/"))
        self._is_unlisted = _matcher(place, settings, "not_in_nav")
        self._is_left_out = _matcher(place, settings, "exclude_docs", "draft_docs", always=_NEVER_BUILT)
        address = _SITE_PATH.match("".join(texts(settings.get("site_url"))))
        self._base = (
            unquote(address[1]).rstrip("/") + "/" if address else "/"
        )  # Where the site's root is served.
        self._serves_folders = str(settings.get("use_directory_urls")).lower() not in ("false", "no", "off")

    @classmethod
    def is_marked(cls, place: Place, folder: Path) -> bool:
        if not super().is_marked(place, folder):
            return False
        return place.prefix_of(_docs_folder(folder, _settings(place, folder))) is not None

    def _in_site(self, path: str) -> str | None:
        return self._lead + path[len(self._prefix) :] if path.startswith(self._prefix) else None

    def is_muted(self, path: str) -> bool:
        return (inside := self._in_site(path)) is not None and bool(self._is_left_out(inside))

    def spellings(self, link: Link, path: str) -> list[str]:
        if link.form != "markdown" or self._in_site(path) is None:
            return super().spellings(link, path)
        if link.target.startswith("/"):
            inside = dict.fromkeys([link.target.removeprefix(self._base).lstrip("/"), link.target[1:]])
            # With a folder for each language, the default one is served at the root.
            folders = ["", *(f"{each}/" for each in self._languages[:1])]
            return [
                "/" + self._prefix + (top + each).removeprefix(self._lead)
                for top in folders
                for each in inside
            ]
        name, mark, anchor = link.target.partition("#")
        if name in (".", "./") and self._serves_folders:  # The browser takes the page for a folder.
            return [path.rpartition("/")[2] + mark + anchor]
        below = self._below(link, path)
        spellings = [*below, *as_site_address(link, path), link.target, *self._translations(link, path)]
        return list(dict.fromkeys(spellings))

    def _below(self, link: Link, path: str) -> list[str]:
        """HTML is left as it is, and the browser takes the page `a.md` for the folder `a/`."""
        is_served = link.manner == "html" and self._serves_folders and not _is_folder_page(path)
        is_below = not link.target.startswith(("..", "#")) and not is_page_name(without_anchor(link.target))
        return [f"./{name_of(path)}/{link.target}"] if is_served and is_below else []

    def _translations(self, link: Link, path: str) -> list[str]:
        """With the plugin i18n, `a.md` means `a.de.md` too. The page's own language comes first."""
        name, mark, anchor = link.target.partition("#")
        stem, _, extension = name.rpartition(".")
        own = without_suffix(path).rpartition(".")[2]
        languages = sorted(self._languages, key=own.__ne__) if has_extension(name) else ()
        return [f"{stem}.{each}.{extension}{mark}{anchor}" for each in languages]

    def follows(self, link: Link, path: str, name: str, found: str, by_alias: bool) -> bool:
        """It takes a path from the page's own folder, spelled exactly, and finds nothing by name."""
        if link.form == "wiki" and self._has_own_wikilinks and self._in_site(path) is not None:
            return True
        if by_alias or self._in_site(path) is None or self._plugins & _FIND_BY_NAME:
            return not by_alias
        if link.form == "wiki":
            return False
        if name.startswith("/"):
            return True
        if self._by_theme(link, path) == "elsewhere" or name in map(without_anchor, self._below(link, path)):
            return True
        if is_page_name(name.rstrip("/")) or not is_page_name(found):
            return joined(path, name) == found
        # Any other address is left as it is, for the browser to resolve from the page's own.
        meant = {joined(path, without_anchor(each)) for each in as_site_address(link, path)[:1]}
        is_sibling = not link.target.startswith("../") and not _is_folder_page(path)
        served_at = found.rpartition("/")[0] or "." if _is_folder_page(found) else without_suffix(found)
        is_rewritten = self._is_zensical and _is_folder_page(found) and served_at == joined(path, name)
        return is_rewritten or (served_at in meant and (not is_sibling or ".html" in link.target))

    def absence(self, link: Link, path: str) -> Absence:
        if self._in_site(path) is None:
            return super().absence(link, path)
        if link.form == "wiki":  # Without a plugin it is only text.
            return super().absence(link, path) if self._plugins & _FIND_BY_NAME else "doubtful"
        if by_theme := self._by_theme(link, path):
            return by_theme
        if "blog" in self._plugins and _FROM_THE_BLOG.search("/" + self._aim(link, path)):
            return "doubtful"
        is_built = link.target[0] == "/" or without_anchor(link.target).endswith(_FROM_THE_THEME)
        is_file = has_extension(link.target) and not is_built
        return "dead" if is_file and not self._plugins & _MAKE_PAGES else "doubtful"

    def _aim(self, link: Link, path: str) -> str:
        """Where a link leads, from the site's root."""
        return joined(self._in_site(path) or "", without_anchor(link.target).replace("\0", ""))

    def _by_theme(self, link: Link, path: str) -> Absence | None:
        """The build copies the theme's files in among the pages. Some may be in a submodule."""
        if not self._themes or (aim := self._aim(link, path)).startswith(("..", "/")):
            return None
        for theme in self._themes:
            if self.place.view.kind(theme / aim):
                return "elsewhere"
            if "/" in aim and self.place.view.kind(theme / aim.partition("/")[0]):
                return "doubtful"
        return None

    def reaches(self, path: str, page: Page) -> bool:
        inside = self._in_site(path)
        if inside is None or self._nav is None or self._plugins & _LIST_PAGES:
            return True
        is_post = "blog" in self._plugins and "/posts/" in "/" + inside
        stem, _, language = without_suffix(inside).rpartition(".")
        originals = (f"{stem}.md", inside.partition("/")[2]) if "i18n" in self._plugins and language else ()
        is_listed = not self._nav.isdisjoint((inside, *originals)) or inside.startswith(self._folders)
        return is_listed or is_post or bool(self._is_unlisted(inside))

    def wikilink(self, name: str, label: str = "", *, in_table: bool = False) -> str | None:
        return super().wikilink(name, label, in_table=in_table) if self._plugins & _FIND_BY_NAME else None

    def anchor(self, heading: str, form: str) -> str:
        plain = normalize("NFKD", heading).encode("ascii", "ignore").decode()
        return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", plain).strip().lower())


def _is_folder_page(path: str) -> bool:
    return path.rpartition("/")[2].lower() in ("index.md", "readme.md")


def _settings_file(place: Place, home: Path) -> Path | None:
    return next((home / name for name in _FILES if place.view.kind(home / name)), None)


def _settings(place: Place, home: Path) -> dict[str, object]:
    file = _settings_file(place, home)
    merged: dict[str, object] = {}
    for _ in range(_MOST_INHERITED):
        found = file and place.settings(file, _project_table if file.name == ZENSICAL_FILE else plain_yaml)
        if file is None or not isinstance(found, dict):
            break
        merged = found | merged
        file = next((file.parent / each for each in texts(found.get("INHERIT"))), None)
    return merged


def _project_table(text: str) -> object:
    return tomllib.loads(text).get("project")


def _docs_folder(home: Path, settings: dict[str, object]) -> Path:
    return (home / next(iter(texts(setting(settings, "docs_dir"))), "docs").replace("\0", "")).resolve()


def _names(listed: object) -> list[str]:
    """Of plugins, given as a map, or as a list of names and maps."""
    items = listed if isinstance(listed, list) else [listed]
    return [name for item in items for name in (list(item) if isinstance(item, dict) else texts(item))]


def _languages(plugins: object) -> list[str]:
    """The default one first."""
    for plugin in plugins if isinstance(plugins, list) else [plugins]:
        if isinstance(listed := setting(plugin, "i18n", "languages"), list):
            ranked = sorted(listed, key=lambda each: str(setting(each, "default")).lower() != "true")
            return texts([setting(each, "locale") for each in ranked])[:_MOST_LANGUAGES]
        if listed:
            default = texts(setting(plugin, "i18n", "default_language"))
            return list(dict.fromkeys([*default, *_names(listed)]))[:_MOST_LANGUAGES]
    return []


def _leaves(value: object) -> Iterator[str]:
    pending = [value]
    while pending:
        if isinstance(value := pending.pop(), str):
            yield value
        elif isinstance(value, list | dict):
            pending += value.values() if isinstance(value, dict) else value


def _matcher(
    place: Place, settings: dict[str, object], *keys: str, always: tuple[str, ...] = ()
) -> Callable[[str], bool | None]:
    try:
        lines = (line for key in keys for text in texts(settings.get(key)) for line in text.split("\n"))
        return pattern_matcher([*always, *map(str.strip, lines)])
    except (ValueError, re.error) as error:
        place.notice(f"`{keys[0]}` in mkdocs.yml has a bad pattern, so it is left out: {error}")
        return pattern_matcher(always)
