"""The interface that each flavor refines. By itself, it reads markdown as no tool in particular does."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from posixpath import normpath
from typing import ClassVar, Literal, TypeVar
from unicodedata import category

import msgspec

from wikigraph.base.errors import WikigraphError
from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.text import decode, printable, shorten
from wikigraph.read.discover import is_page_name, name_of, relative_path
from wikigraph.read.links import is_document_name
from wikigraph.read.page import Link, Page, Syntax, Unreadable
from wikigraph.read.tree import View

T = TypeVar("T")

# What a link that leads nowhere is. placeholder: it may be meant, for a page yet to be written.
# doubtful: it may lead somewhere in the built site. optional: it needs no file. elsewhere: it is not ours.
Absence = Literal["dead", "placeholder", "doubtful", "optional", "elsewhere"]

_GLANCE_BYTES = 4096
_EXTENSION = lazy_pattern(r"\.(?:[A-Za-z][A-Za-z0-9]{1,3}|canvas|drawio|excalidraw|ipynb|markdown)\Z")
_NOT_IN_WIKI_ANCHOR = lazy_pattern(r"[\[\]|#^]")
_RENDERER = lazy_pattern(r'"(?:gray-matter|remark[\w-]*|markdown-it|marked|astro|@11ty/eleventy)"\s*:')
_IN_REPOSITORY = lazy_pattern(
    r"(?:\.\./)+(?:issues|pulls?|blob|tree|raw|releases|commits?|actions|wiki)(?:/|\Z)"
)


class Place(msgspec.Struct, frozen=True):
    """A wiki, and the means to look around it."""

    wiki: Path
    view: View
    notice: Callable[[str], None]

    def upward(self) -> Iterator[Path]:
        """The wiki's folder and those above it, within its repository."""
        for folder in (self.wiki, *self.wiki.parents):
            yield folder
            if self.view.kind(folder / ".git"):
                return

    def prefix_of(self, folder: Path) -> str | None:
        """What the paths of the pages in a folder start with. None if the folder holds none of them."""
        folder = Path(os.path.normpath(folder))
        if self.wiki.is_relative_to(folder):
            return ""
        return relative_path(folder, self.wiki) + "/" if folder.is_relative_to(self.wiki) else None

    def glance(self, page: Path) -> str:
        """The start of a page. The view keeps no watch on it, since an edit to a page is none of settings."""
        try:
            return decode(self.view.tree.read(str(page), self.view.most_bytes)[1][:_GLANCE_BYTES])
        except Unreadable:
            return ""

    def settings(self, file: Path, parse: Callable[[str], T]) -> T | None:
        """Another tool's file, if it is there and can be read. It is data, and nothing in it is run."""
        if self.view.kind(file) != "file":
            return None
        try:
            return parse(self.view.text(file))
        except (WikigraphError, ValueError, RecursionError) as error:
            cause = shorten(printable(str(error).removeprefix(f"{file}: ")).rstrip("."), 150)
            self.notice(f"{relative_path(file, self.wiki)} could not be read, so it is left out: {cause}.")
            return None


class Flavor:
    name: ClassVar[str] = "plain"
    tool: ClassVar[str] = "An editor"
    # What the tool keeps at the top of a wiki. A folder ends in `/`.
    markers: ClassVar[tuple[str, ...]] = ()
    syntax: ClassVar[Syntax] = Syntax()
    # Rules that ask for what the tool or the owner does not. The config can still turn them on.
    idle_rules: frozenset[str] = frozenset({"split-link", "lost-page"})
    # Rules whose findings are only info, unless the config says otherwise.
    mild_rules: frozenset[str] = frozenset()
    # Cases of rules that the tool invites. A first run lets them pass, unless a page seems lost.
    invited_cases: ClassVar[frozenset[str]] = frozenset()
    # Whether it gathers the links to a name that has no page, so that they are of use as tags.
    gathers_red_links: ClassVar[bool] = False
    # Whether a page named `index` lists the pages, and is not just the home page of a site.
    keeps_index: ClassVar[bool] = True
    # How to write a link where the wiki shows no habit, or with `insists_on_form` in any case.
    link_form: ClassVar[Literal["wiki", "markdown"]] = "wiki"
    insists_on_form: ClassVar[bool] = False
    writes_extension: ClassVar[bool] = True
    # Whether a link may be an address in the built site.
    serves_addresses: ClassVar[bool] = False
    # Whether a link's path may start in the middle of a folder's name.
    takes_any_ending: ClassVar[bool] = False
    # Whether a `_` in a name is no space and no hyphen, though those two are alike.
    minds_underscores: ClassVar[bool] = False
    # Whether `name_of` gives names.
    names_pages: ClassVar[bool] = False
    # Whether links in a page's keys are read as those in its text. If not, they are read with no flavor.
    reads_keys: ClassVar[bool] = False
    # Whether we know how links resolve well enough to rewrite them unasked.
    is_understood: ClassVar[bool] = True
    # Whether it shows a page under the page's name, so that a first heading is only a section's.
    shows_name: ClassVar[bool] = False
    # Whether a `type` on some pages means that all should have one.
    types_all_pages: ClassVar[bool] = True
    # What stands between the words of a new page's name, if the tool decides that.
    separator: ClassVar[str | None] = None

    def __init__(self, place: Place, home: Path) -> None:
        """`home` is the folder that has the tool's marker."""
        self.place, self.home = place, home
        self.title = self.name
        self.excluded: list[str] = []  # As gitignore patterns, the files that are no pages.
        self.file_folders: list[Path] = []  # Outside the wiki, those whose files links may name.
        self.page_folder: str | None = None  # Where a new page must go.
        self.shown_folder = ""  # The part of the wiki that the tool shows, if that is not all.
        self.has_navigation = False  # Whether its owner keeps a menu of the pages.
        self.lists_every_page = False  # Which will do for a wiki with no index.

    @classmethod
    def is_marked(cls, place: Place, folder: Path) -> bool:
        """Whether this folder shows that the wiki, or what lies in both, is this tool's."""
        return any(
            place.view.kind(folder / each) == ("folder" if each.endswith("/") else "file")
            for each in cls.markers
        )

    @staticmethod
    def has_its_pages(place: Place) -> bool:
        """The sign of a wiki that lacks the marker. It is weaker than any tool's marker."""
        return False

    def is_outdated(self) -> bool:
        """Whether what it took from pages, which no view watches, has changed."""
        return False

    def seen_through(self, view: View) -> "Flavor":
        """The same flavor for the wiki as it would be after some edits."""
        return self

    @property
    def has_a_tool(self) -> bool:
        """If not, what reads the wiki may be an agent, or a script of its own."""
        return self.tool != Flavor.tool

    @cached_property
    def has_own_site(self) -> bool:
        """Whether the wiki has no tool that we know, and code around it renders markdown by its own rules."""
        files = () if self.has_a_tool else (folder / "package.json" for folder in self.place.upward())
        return any(self.place.settings(file, _RENDERER.search) for file in files)

    def is_an_index(self, path: str) -> bool:
        """Whether the format keeps this name for an index, whatever type the page has."""
        return False

    def is_muted(self, path: str) -> bool:
        """Whether the tool was told to keep this page out of sight."""
        return False

    def attachment_folders(self, path: str) -> list[Path]:
        """Where the tool puts a file that is pasted into the page at `path`, if not beside it."""
        return []

    def name_of(self, path: str, page: Page) -> str:
        """What links call the page, where the tool does not go by the file's name. Else nothing."""
        return ""

    def levels_above(self, name: str) -> list[str]:
        """The parts of a page's name that stand for folders."""
        return []

    def spellings(self, link: Link, path: str) -> list[str]:
        """The targets that a link in the page at `path` may mean, in turn. For a URL, mostly none."""
        return [] if link.form == "url" else [link.target]

    def follows(self, link: Link, path: str, name: str, found: str, by_alias: bool) -> bool:
        """Whether the tool too gets from a spelling's `name`, without its anchor, to the path `found`."""
        is_respelled = (
            self.minds_underscores and name and name_of(name).count("_") != name_of(found).count("_")
        )
        return not (by_alias or is_respelled)

    def absence(self, link: Link, path: str) -> Absence:
        if link.form == "wiki":
            return "placeholder" if is_plain_name(link) else "dead"
        return "elsewhere" if _IN_REPOSITORY.match(link.target) and not has_extension(link.target) else "dead"

    def stub_prefixes(self, name: str) -> list[str]:
        """If a page's path starts so, in any case, the tool makes up a page of this name to hold it."""
        return []

    def implied_links(self, path: str, page: Page) -> Iterable[list[Link]]:
        """What only this tool takes for a link. Of each list, the first that leads to a page counts."""
        return ()

    def reaches(self, path: str, page: Page) -> bool:
        """Whether the tool's own navigation leads to the page."""
        return False

    def wikilink(self, name: str, label: str = "", *, in_table: bool = False) -> str | None:
        """None if the tool has no such link."""
        parts = (label, name) if self.syntax.label == "first" else (name, label)
        return "[[" + ("\\|" if in_table else "|").join(filter(None, parts)) + "]]"

    def anchor(self, heading: str, form: str) -> str:
        """What a link of this form says after its `#` to name a heading."""
        if form == "wiki":
            return " ".join(_NOT_IN_WIKI_ANCHOR.sub(" ", heading).split())
        kept = (char for char in heading.lower() if char in " -_" or category(char)[0] in "LMN")
        return "".join(kept).replace(" ", "-")


def without_anchor(target: str) -> str:
    return target.partition("#")[0].partition("?")[0]


def has_extension(target: str) -> bool:
    return _EXTENSION.search(without_anchor(target)) is not None


def is_plain_name(link: Link) -> bool:
    """Whether a wikilink is one that people write before its page exists."""
    return not link.is_embed and "/" not in link.target and not is_document_name(without_anchor(link.target))


def joined(path: str, target: str) -> str:
    """Where a relative address leads from the page at `path`."""
    return normpath(path[: path.rfind("/") + 1] + target)


def as_site_address(link: Link, path: str) -> list[str]:
    """What a link means in a site that serves `a.md` at `a/` or at `a.html`."""
    name, mark, anchor = link.target.partition("#")
    if link.form != "markdown" or not name or is_page_name(name):
        return []
    if name.endswith(".html"):
        name = name.removesuffix(".html").removesuffix("index") or "./"
    is_folder_page = path.rpartition("/")[2].lower() in ("index.md", "_index.md", "readme.md")
    inner = name[3:] or "./" if name.startswith("../") and not is_folder_page else name
    return [each + mark + anchor for each in dict.fromkeys([inner, name])]


def folder_pattern(prefix: str) -> str:
    """The gitignore pattern for just this path from the wiki root."""
    escaped = re.sub(r"[*?\[\]\\]", r"\\\g<0>", prefix.strip("/"))
    return "/" + re.sub(r"\s\Z", r"[\g<0>]", escaped)  # A pattern loses the space at its end.


def texts(value: object) -> list[str]:
    """The strings of a setting that may be one, a list, or by mistake anything else."""
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str) and each
    ]


def setting(settings: object, *keys: str) -> object:
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings
