"""Listing pages in the index, beside the pages that are most like them."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache

import msgspec

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import DCTERMS, WG, Term
from wikigraph.base.text import fold_key, letters, shorten
from wikigraph.check.doubts import Doubts
from wikigraph.edit.draft import Draft
from wikigraph.edit.links import Linker
from wikigraph.edit.names import plural
from wikigraph.edit.prose import appended, inline, inserted
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.site import Site
from wikigraph.policy.vocabulary import Vocabulary
from wikigraph.read.discover import folder_of
from wikigraph.read.markdown import only_prose
from wikigraph.read.page import Page

# A list item that starts with a link, or a table's row.
_ITEM = re.compile(r"(?P<lead>(?P<indent> *)(?:[-*+]|\d+[.)]) +)[*_]*\[|\|")
_CLOSING_MARK = re.compile(r"(?i)<!--(?: */|.*\bend\b).*--> *")
_AFTER_LINK = re.compile(r"(?:\]\]|\))[*_]*(: | [-–—] )")
_LOOP = re.compile(rb"\{%-? *for ")  # In Liquid and Jinja.
_SPHINX_MENU = re.compile(r"(?m)^(?:```+|:::+) *\{toctree\}")
_REST = re.compile(r"(?:others?|miscellaneous|miscellany|misc|uncategori[sz]ed|unsorted)(.*)")
_SHARE_OF_A_HOME = 2 / 3

MOST_UNASKED = 40  # Lines that `fix` adds to one index, or links that it takes for slips.
_LEAST_SHARE = 0.05  # Of the pages. An `INDEX.md` that lists fewer may well be about indexes.


class _Group(msgspec.Struct, frozen=True):
    folder: str
    kind: Term | None


class _Listed(msgspec.Struct, frozen=True):
    group: _Group
    line: int
    section: int  # The line of its heading.
    lead: str  # The indent and the bullet. Empty for a row.


def index_for(compilation: Compilation, path: str) -> str | None:
    """Of the indexes above a page, the one with most of its folder. Else the main one, if it looks so far."""
    site, catalogs, folder = compilation.site, compilation.catalogs, folder_of(path)
    if site.configured_index:
        return site.configured_index
    above = [each for each in catalogs if path.startswith(folder_of(each).lstrip("./"))]
    above = above or [
        each for each in catalogs[:1] if not _keeps_to_its_folder(compilation, compilation.version, each)
    ]

    def peers(index: str) -> int:
        listed = listed_in(site, index, site.library.some([index])[index]) - set(catalogs)
        return sum(folder_of(each) == folder for each in listed)

    return max(above, key=peers) if above[1:] else next(iter(above), None)


@lru_cache(maxsize=1)
def _keeps_to_its_folder(compilation: Compilation, _version: int, index: str) -> bool:
    site = compilation.site
    listed = listed_in(site, index, site.library.some([index])[index])
    return 2 * sum(each.startswith(folder_of(index)) for each in listed) >= len(listed)


def list_new_page(draft: Draft, path: str) -> tuple[Draft, list[str]]:
    """Also returns what the user should know."""
    compilation = Compilation(draft.site)
    index, catalogs = index_for(compilation, path), compilation.catalogs
    if index is None:
        if draft.site.navigation.lists(path, draft.page(path)):
            return draft, []
        return draft, [f"No index is meant to list it, so link to {path} from a page that it bears on."]
    listed, pages = listed_in(draft.site, index, draft.page(index)), len(draft.site.listing.pages)
    if path in listed:
        return draft, []
    is_only_index = len(catalogs) == 1 and not draft.site.configured_index
    if is_only_index and pages > MOST_UNASKED and len(listed) < _LEAST_SHARE * pages:
        return draft, [f"{index} lists few of the pages, so link to {path} from a page that it bears on."]
    if is_generated(compilation, index):
        return draft, [f"{index} seems to be generated, so run what writes it to list {path}."]
    return draft.with_text(index, with_pages_listed(draft, index, [path])), []


def is_generated(compilation: Compilation, index: str) -> bool:
    text = compilation.site.text(index)
    has_loop = _LOOP.search(only_prose(text.encode(), compilation.site.flavor.syntax))
    return bool(has_loop or _SPHINX_MENU.search(text)) or Doubts(compilation, ()).is_imported(index)


def with_pages_listed(draft: Draft, index: str, paths: Iterable[str]) -> str:
    """The index's new text."""
    site, wanted = draft.site, list(paths)
    page = _Index(site, index, draft.text(index))
    if wanted[1:]:  # One page that no link can name must not keep out the rest.
        wanted = list(filter(page.can_list, wanted))
    text = page.listing(wanted)
    if not listed_in(site, index, site.parse(text)).issuperset(wanted):
        raise WikigraphError(
            f"A link added to {index} would not be read as one, so nothing was written. "
            "Look for a code block or a comment in it that is never closed."
        )
    return text


def rows_with_gaps(site: Site, index: str, paths: list[str]) -> int:
    """How many of these pages would get a table's row with an empty cell."""
    return _Index(site, index, site.text(index)).rows_with_gaps(paths)


def with_own_sections(site: Site, index: str, paths: list[str]) -> set[str]:
    """Those of the pages whose type or folder has a heading in the index."""
    return _Index(site, index, site.text(index)).with_own_sections(paths)


def collective_names(vocabulary: Vocabulary, kind: Term) -> list[str]:
    """What a folder or a section of such pages may be called. The first is the name to give a new one."""
    main = vocabulary.spelling(kind)
    spellings = sorted(
        vocabulary.spellings.get(kind, [main]), key=lambda each: (not main.startswith(each), len(each))
    )
    return [*map(plural, spellings), *spellings]


def listed_in(site: Site, index: str, page: Page) -> set[str]:
    found = (site.follow(link, index).found for link in page.links)
    return {each.path for each in found if each.kind == "page"}


class _Index:
    def __init__(self, site: Site, path: str, text: str) -> None:
        self._site, self._path, self._text = site, path, text
        self._lines, self._page = text.split("\n"), site.pages[path]
        self._link_to = cache(Linker(site, path).in_body)
        self._listed = self._items()
        separators = Counter(
            found[1] for item in self._listed if (found := _AFTER_LINK.search(self._lines[item.line - 1]))
        )
        self._separator = separators.most_common(1)[0][0] if separators else ": "

    def can_list(self, path: str) -> bool:
        """If not, a notice says why."""
        try:
            self._link_to(path)
        except WikigraphError as error:
            self._site.project.feedback.notice(str(error))
            return False
        return True

    def listing(self, paths: list[str]) -> str:
        groups: dict[_Group, list[str]] = defaultdict(list)
        for path in paths:
            groups[self._group(path)].append(path)
        additions: dict[int, list[str]] = defaultdict(list)
        sections: dict[str, list[str]] = defaultdict(list)
        for group, members in groups.items():
            if neighbour := self._neighbour(group):
                additions[self._end_of(neighbour)] += [self._entry(path, neighbour) for path in members]
            elif heading := self._heading_line(group):
                end = self._end_of_section(heading)
                # Right under a list they join it. Anything else must be kept apart.
                gap = [] if additions[end] or _is_bullet(self._lines[end - 1]) else [""]
                additions[end] += gap + [self._entry(path) for path in members]
            else:
                sections[self._names(group)[0]] += [self._entry(path) for path in members]
        text = inserted(self._text, additions)
        for name, entries in sections.items():
            title = re.sub("[-_]", " ", name[0].upper() + name[1:])
            text = appended(text, "\n".join([f"## {inline(title)}", "", *entries, ""]))
        return text

    def rows_with_gaps(self, paths: list[str]) -> int:
        neighbour = cache(self._neighbour)
        rows = ((path, item) for path in paths if (item := neighbour(self._group(path))) and not item.lead)
        return sum("|  |" in self._entry(path, item) for path, item in rows if self.can_list(path))

    def with_own_sections(self, paths: list[str]) -> set[str]:
        heading = cache(self._heading_line)
        return {path for path in paths if heading(self._group(path))}

    def _group(self, path: str) -> _Group:
        types = self._site.identify(path, self._site.pages[path]).types
        return _Group(folder_of(path), types[0][0] if types else None)

    def _items(self) -> list[_Listed]:
        site, items = self._site, {}
        starts = [0, *(heading.line for heading in self._page.headings)]
        for link in self._page.links:
            item = _ITEM.match(self._lines[link.line - 1])
            if item and link.form != "url" and link.line not in items:
                found = site.follow(link, self._path).found
                if (
                    found.kind == "page"
                    and site.identify(found.path, site.pages[found.path]).role == WG.ContentPage
                ):
                    section = starts[bisect_left(starts, link.line) - 1]
                    items[link.line] = _Listed(
                        self._group(found.path), link.line, section, item["lead"] or ""
                    )
        return list(items.values())

    def _neighbour(self, group: _Group) -> _Listed | None:
        """The last of the page's peers in the section that has most of them, or in one for the rest."""
        listed, heading = self._listed, self._heading_line(group)
        peers = [item for item in listed if item.section == heading]
        if not peers:
            peers = [item for item in listed if item.group == group]
        if not peers and not heading:
            peers = (
                [item for item in listed if group.folder and item.group.folder == group.folder]
                or [item for item in listed if group.kind and item.group.kind == group.kind]
                or (listed if len(self._page.headings) <= 1 else [])
            )
        if not peers or (section := self._home(group, peers)) is None:
            return None
        return max(
            (item for item in peers if item.section == section),
            key=lambda item: (-_indent(item.lead), item.line),
        )

    def _home(self, group: _Group, peers: list[_Listed]) -> int | None:
        sections = Counter(item.section for item in peers)
        section, count = sections.most_common(1)[0]
        if count >= _SHARE_OF_A_HOME * len(peers):
            return section
        # They are sorted by something that only the owner knows.
        nouns = {"", "pages", *map(letters, self._names(group))}
        for heading in self._page.headings:
            rest = _REST.fullmatch(heading.name)
            if rest and heading.line in sections and letters(rest[1]) in nouns:
                return heading.line
        return None

    def _names(self, group: _Group) -> list[str]:
        by_type = collective_names(self._site.project.vocabulary, group.kind) if group.kind else []
        by_folder = group.folder.split("/")[-2:-1]
        return by_type + by_folder or ["pages"]

    def _heading_line(self, group: _Group) -> int | None:
        """`Decisions (ADRs)` is a heading for decisions."""
        lines = {letters(each.name.partition("(")[0]): each.line for each in reversed(self._page.headings)}
        return next(
            (lines[name] for name in map(letters, self._names(group)) if name and name in lines), None
        )

    def _end_of(self, item: _Listed) -> int:
        """The last line of a list item, with what is nested in it."""
        end = item.line
        for number in range(item.line + 1, len(self._lines) + 1) if item.lead else ():
            line = self._lines[number - 1]
            if line.strip() and _indent(line) <= _indent(item.lead):
                break
            end = number if line.strip() else end
        # Between such marks some other tool generates the list, or strips it.
        return (
            end + 1
            if end < len(self._lines) and item.lead and _CLOSING_MARK.fullmatch(self._lines[end])
            else end
        )

    def _end_of_section(self, heading: int) -> int:
        following = (each.line for each in self._page.headings if each.line > heading)
        end = next(following, len(self._lines) + 1) - 1
        while end > heading + 1 and not self._lines[end - 1].strip(" -*_"):  # Blank lines and rules.
            end -= 1
        return end if self._lines[end - 1].strip() else heading

    def _entry(self, path: str, neighbour: _Listed | None = None) -> str:
        link, description = self._link_to(path), self._description(path)
        if neighbour and not neighbour.lead:
            cells = re.split(r"(?<!\\)\|", re.sub(r"\[\[.*?\]\]", "[", self._lines[neighbour.line - 1]))
            cells = cells[1:] if cells[-1].strip() else cells[1:-1]
            column = next((number for number, cell in enumerate(cells) if "[" in cell), 0)
            row = [""] * len(cells)
            row[-1] = description
            row[column] = link
            return f"| {' | '.join(row)} |"
        return (neighbour.lead if neighbour else "- ") + self._separator.join(
            filter(None, (link, description))
        )

    def _description(self, path: str) -> str:
        keys = set(map(fold_key, self._site.project.vocabulary.spellings.get(DCTERMS.description, ())))
        values = (each for each in self._site.pages[path].values if fold_key(each.key) in keys)
        text = next((each.text for each in values if not each.subkey and not each.links), "")
        is_guessed = any(each.rule == "bad-encoding" for each in self._site.pages[path].problems)
        return "" if is_guessed and not text.isascii() else inline(shorten(text.strip(), 200))


def _is_bullet(line: str) -> bool:
    return line.startswith("- ")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
