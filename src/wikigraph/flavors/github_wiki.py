"""A GitHub wiki, which is a repository of its own that Gollum renders."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from wikigraph.base.text import fold_name
from wikigraph.flavors.flavor import Absence, Flavor, Place, has_extension
from wikigraph.read.links import is_picture_name
from wikigraph.read.page import Link, Page, Syntax

_ON_GITHUB = re.compile(
    r"(?:(?:\.\./)*\.\.|/[\w.-]+/[\w.-]+)?/"
    r"(?:wiki(?:/(?P<page>.*)|\Z)|(?:issues|pulls?|blob|tree|raw|releases|commits?|actions|discussions)\b)"
)
_WIKI_ADDRESS = re.compile(r"(?i)https?://(?:www\.)?github\.com/[\w.-]+/([\w.-]+)/wiki/([^?]+)")
_PAGE_ADDRESS = re.compile(
    r"(?:\]\((?:wiki/)?|(?:\]\(|github\.com)/[\w.-]+/[\w.-]+/wiki/)([\w+-]{1,100})[)#\s]"
)
_AFTER_PIPE = re.compile(r"\[\[[^\[\]|\n]{1,100}\|([\w .-]{1,100})\]\]")
# A wikilink that other tools would not follow: its page comes after the pipe, or has hyphens for the spaces.
_GOLLUM_LINK = re.compile(r"\[\[(?:[^\[\]|\n]{1,100}\||(?=[\w.-]{1,100} ))([\w .-]{1,100})\]\]")
_BEFORE_PIPE = re.compile(r"\[\[([\w -]{1,100})\|")
_OWN_PAGES = ("Home.md", "_Sidebar.md", "_Footer.md")
_MOST_TRIED = 20


class GitHubWiki(Flavor):
    name = "github-wiki"
    tool = "GitHub"
    syntax = Syntax(label="first")
    mild_rules = frozenset({"bad-frontmatter"})  # GitHub takes nothing from it.
    invited_cases = frozenset({"placeholder"})  # A click on a link to no page offers to make it.
    link_form = "markdown"  # All editors read it alike, which cannot be said of [[a|b]].
    writes_extension = False
    minds_underscores = True
    shows_name = True
    separator = "-"

    def __init__(self, place: Place, home: Path) -> None:
        super().__init__(place, home)
        self.page_folder = ""
        self.has_navigation = any(place.view.kind(home / name) for name in ("_Sidebar.md", "_sidebar.md"))
        self.lists_every_page = not self.has_navigation  # It folds that list away for a sidebar.

    @classmethod
    def is_marked(cls, place: Place, folder: Path) -> bool:
        return folder == place.wiki and folder.suffix == ".wiki"

    @staticmethod
    def has_its_pages(place: Place) -> bool:
        """As in a clone under another name: two of GitHub's own pages, or one that links as it does."""

        def has(name: str) -> bool:
            return place.view.kind(place.wiki / name) == "file"

        if sum(map(has, _OWN_PAGES)) > 1:
            return True
        home = next((place.glance(place.wiki / name) for name in _OWN_PAGES if has(name)), "")

        def pages(pattern: re.Pattern[str], text: str = home) -> set[str]:
            names = (re.sub("[+ ]", "-", each) for each in pattern.findall(text)[:_MOST_TRIED])
            return {each for each in names if has(each + ".md")}

        linked = pages(_PAGE_ADDRESS) | pages(_GOLLUM_LINK)
        # Before the pipe, GitHub has the label. A home seldom has labels, so the pages behind it count too.
        near = home + "".join(place.glance(place.wiki / f"{each}.md") for each in sorted(linked))
        is_page_first = len(pages(_BEFORE_PIPE, near)) > len(pages(_AFTER_PIPE, near))
        against = pages(_BEFORE_PIPE, near if is_page_first else home)
        return len(linked) > 1 + 2 * len(against)

    def spellings(self, link: Link, path: str) -> list[str]:
        if link.form == "url":
            return []
        if address := _ON_GITHUB.match(link.target):
            return [address["page"] or "Home", link.target] if "/wiki" in address[0] else [link.target]
        # A page's name has no folder, and a hyphen for each of these marks in its title.
        name = link.target.removeprefix("./").removeprefix("wiki/")
        unasked = re.sub(r"\?(?=#|\Z)", "", name) if link.form == "markdown" else name  # An empty query.
        return list(dict.fromkeys([link.target, name, re.sub("[/+<>]", "-", name), unasked]))

    def absence(self, link: Link, path: str) -> Absence:
        address = _ON_GITHUB.match(link.target)
        # In a wikilink, a picture's path may start at the wiki's root. Any other starts at GitHub's.
        is_picture = link.form == "wiki" and is_picture_name(link.target)
        starts = ("include:", "_") if is_picture else ("include:", "_", "/")
        is_elsewhere = not address["page"] if address else link.target.startswith(starts)
        is_elsewhere = is_elsewhere or link.target.endswith(("/_history", "/_edit"))
        is_red = not (link.is_embed or has_extension(link.target))
        return "elsewhere" if is_elsewhere else "placeholder" if is_red else "dead"

    def implied_links(self, path: str, page: Page) -> Iterable[list[Link]]:
        """People paste the full address of a page of the same wiki. A menu's may have a former name."""
        is_any_name = path in _OWN_PAGES or self.home.suffix != ".wiki"
        for link in page.links:
            address = link.form == "url" and _WIKI_ADDRESS.match(link.target)
            if address and (is_any_name or fold_name(address[1]) == fold_name(self.home.stem)):
                yield [Link(unquote(address[2]), link.line, "markdown")]
