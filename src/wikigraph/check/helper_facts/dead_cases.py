"""Why a link leads nowhere, which decides how it is reported. docs/checking.md has the cases."""

from collections import Counter
from functools import lru_cache
from posixpath import basename, normpath
from typing import Literal

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.text import letters
from wikigraph.check.purpose import Purposes
from wikigraph.flavors.flavor import as_site_address, has_extension, without_anchor
from wikigraph.graph.site import Site
from wikigraph.graph.stating.record import Note
from wikigraph.read.discover import LONGEST_NAME, folder_of, is_page_name, name_of, without_suffix
from wikigraph.read.links import is_document_name, is_on_a_machine, is_url, starts_with_host
from wikigraph.read.page import Link

_EXAMPLE = lazy_pattern(
    r"(?i)(?:.*/)?(?:foo|bar|baz|x+|y|url|links?|wiki-?links?|slug|path|target|(?:file|page|note)[ _-]?name"
    r"|(?:other|some|another|related|my|new)[ _-](?:page|note|file)|page[ _-]?[ab]?"
    r"|(?:page|note|concept|topic|entity)[ _-]?[1-3]"
    r"|\.\.\.|…|链接|页面名?称?|ページ名)(?:\.\w+)?\Z|.*(?:path/to/|<[^<>]+>|\{[^{}]+\}|YYYY)|\$(?-i:[A-Z_]+)\Z"
    r"|[\d. -]++(?:,[\d. -]++)++\Z|:[a-z]++:\Z"  # An array of numbers, or a class of characters.
)
_TICKET = lazy_pattern(r"(?!ADR|RFC)[A-Z]{2,10}-\d{2,6}\Z")
_GENERATOR_ROOT = lazy_pattern(r"@(?:site)?/")  # Of Zola and Docusaurus.
_OWN_SCHEME = lazy_pattern(r"[a-z][a-z+-]++:[^\s/]")  # As Jupyter's `attachment:a.png`.
_PLANNED = lazy_pattern(
    r"(?i)\b(?:todo|tbd|planned|not yet|to be (?:created|written|added)|page to (?:create|write)"
    r"|redlinks?|(?:a|as|deliberate) red links?)\b|待(?:创建|建|补充|写)|未作成|미작성"
)
_NESTED = lazy_pattern(r"\[[^\[\]]*+\]\(")
_TICKED = lazy_pattern(r"[\s>]*[-*+] \[[xX-]\] ")
_FEWEST_IN_A_COPY, _FEWEST_AMONG_WIKILINKS, _WEB_LINKS_OF_A_COPY = 5, 2, 10
_DEEPEST_IN_A_VAULT = 8
# Where Quartz and most other generators write a page for each tag.
_TAG_PAGES = lazy_pattern(r"(?:\.{0,2}/)*+tags(?![^/])")


class DeadCases:
    """For one pass over the notes, which come page by page."""

    def __init__(self, site: Site) -> None:
        self._site, self._lines = site, lru_cache(maxsize=1)(lambda page: site.text(page).split("\n"))
        self._is_planned = lru_cache(maxsize=1)(_PLANNED.search)
        self._is_copied = lru_cache(maxsize=1)(self._looks_copied)
        self._is_unlinked = lru_cache(maxsize=1)(self._has_only_dead_wikilinks)
        self._purpose = lru_cache(maxsize=1)(site.project.derived(Purposes).of)

    def of(self, note: Note, hinted: str) -> str:
        """`hinted` is the name that the link probably meant, if there is one."""
        name = without_anchor(note.written).strip()
        is_wikilink = note.link is None or note.link.form == "wiki"
        is_attachment = not is_page_name(name) and (is_document_name if is_wikilink else has_extension)(name)
        if note.absence == "doubtful" or (not is_wikilink and _GENERATOR_ROOT.match(name)):
            return "doubtful"
        if note.link and is_url(note.link.label) and not self._site.flavor.has_a_tool:
            return "aside"  # As Gollum has a link to the web.
        if not is_wikilink and _NESTED.match(note.written):
            return "nested"
        if _is_too_long_here(name) or self._is_offloaded(
            name if is_attachment else without_suffix(name) + ".md"
        ):
            return "doubtful"
        if is_on_a_machine(name):
            return "local"
        if not is_wikilink and starts_with_host(name):
            return "schemeless"
        for each in self._readings(note, name):
            file = each if is_attachment or is_page_name(each) else each + ".md"
            if kept_out := self._kept_out(file, note.page):
                return kept_out
        if is_wikilink and (depth := self._folders_before_a_path(name)):
            return "prefixed" if depth == 1 else "foreign"
        if not is_wikilink and (self._is_address(note, name) or (not hinted and _OWN_SCHEME.match(name))):
            return "doubtful"
        if is_wikilink and self._site.flavor.has_own_site and self._may_be_served(name, note.page, hinted):
            return "doubtful"
        tags = _TAG_PAGES.match(name)
        if tags and not (hinted and "/" not in name) and not self._has_folder(tags[0] + "/", note.page):
            return "doubtful"
        if self._is_served_by_quartz(name):
            return "doubtful"
        is_served = name.startswith("/") and hinted.endswith(name) and not self._site.flavor.has_a_tool
        if not is_wikilink and (is_served or self._is_mounted(name)):  # From a folder such as `public`.
            return "foreign"
        if hinted:  # A name so near to a page's is a slip, and was not meant for a new page.
            return "dead"
        if _EXAMPLE.match(name[:200]):
            return "example"
        purpose = self._purpose(note.page)
        if purpose == "guide" or _TICKET.match(name):
            return "aside"
        line = "" if is_attachment else "".join(self._lines(note.page)[note.line - 1 : note.line])
        if purpose == "archive" or (not is_attachment and (purpose == "record" or _TICKED.match(line))):
            return "record"
        if not is_attachment and self._is_planned(line):
            return "aside"
        flavor = self._site.flavor
        if flavor.serves_addresses and not is_wikilink:  # Readers of the site see the gap.
            return note.absence
        is_outside = note.found is not None and note.found.path.startswith("../")
        if (is_wikilink or is_attachment or is_outside) and not self._has_folder(name, note.page):
            return "foreign"
        is_beside = "/" not in name.removeprefix("./").lstrip("/") or not self._has_folder(name, note.page)
        if not is_wikilink and is_beside and flavor.writes_extension and self._is_copied(note.page):
            return "copied"
        if is_attachment:
            return "attachment"
        if is_wikilink:
            is_embed = note.link and note.link.is_embed
            return "dead" if is_embed else "aside" if self._is_unlinked(note.page) else "placeholder"
        return "path" if is_page_name(name) else "foreign" if flavor.writes_extension else note.absence

    def _readings(self, note: Note, name: str) -> list[str]:
        """The name as a path, and in a site also as an address."""
        if not note.link or not self._site.flavor.serves_addresses:
            return [name]
        return list(dict.fromkeys([name, *map(without_anchor, as_site_address(note.link, note.page))]))

    def _is_offloaded(self, file: str) -> bool:
        """iCloud leaves a stand-in for a file that it has taken off the disk."""
        folder = folder_of(file).rpartition("./")[2].lstrip("/")
        return self._site.files.named(f"{folder}.{basename(file)}.icloud", "") is not None

    def _kept_out(self, name: str, page: str) -> Literal["ignored", "submodule", ""]:
        """Why a clone may lack the file."""
        site, name = self._site, name.replace("\\", "/")
        wiki, ignores = site.project.wiki, site.git_ignores.ignores
        folders = [] if name.startswith("/") else [wiki / folder_of(page)]
        folders += () if is_page_name(name) else site.flavor.attachment_folders(page)
        if "/" in name and not name.startswith(("./", "../")):
            is_in_wiki = site.files.at(site.files.wiki_prefix + name.lstrip("/").partition("/")[0])
            folders += [wiki] if is_in_wiki else [wiki, site.project.root]
        files = [each / name.lstrip("/") for each in folders]
        if any(map(ignores, files)) and not ignores(wiki / page):  # The wiki may be ignored as a whole.
            return "ignored"
        return "submodule" if any(map(site.git_ignores.is_in_absent_submodule, files)) else ""

    def _folders_before_a_path(self, name: str) -> int:
        """How many unknown ones stand before a whole path, as a site's or a wider vault's do."""
        parts = name.split("/", _DEEPEST_IN_A_VAULT)
        if not parts[1:] or not parts[0].strip(".") or self._has_folder(parts[0] + "/", ""):
            return 0
        depths = range(1, max(2, len(parts) - 1))  # After several, a name alone would be chance.
        rests = ((depth, "/" + "/".join(parts[depth:])) for depth in depths)
        return next(
            (depth for depth, rest in rests if self._site.resolver.link(rest, "").kind != "missing"), 0
        )

    def _is_address(self, note: Note, name: str) -> bool:
        """Whether it is one on some web site, as in a clipping or a pasted response."""
        if is_page_name(name):
            return False
        if name.startswith("/"):
            return self._is_mounted(name + "/")
        is_html = note.link is not None and note.link.manner == "html"
        is_served = is_html or "=" in note.written.partition("?")[2] or name.endswith(".php")
        return is_served and not is_document_name(name) and self._site.flavor.writes_extension

    def _may_be_served(self, name: str, page: str, hinted: str) -> bool:
        """A site's code may find a page by a looser name, and write an index for each folder."""
        is_folder_index = name.endswith("/index") and self._has_folder(name, page)
        return is_folder_index or (hinted != "" and _is_alike(name, hinted))

    def _is_served_by_quartz(self, name: str) -> bool:
        place, address = self._site.flavor.place, name.lstrip("./")
        folders = place.upward() if address.startswith("static/") and "\0" not in address else ()
        return any(place.view.kind(each / "quartz" / normpath(address)) for each in folders)

    def _is_mounted(self, name: str) -> bool:
        """Whether it starts at the root with a folder that is not here, which a viewer may serve."""
        return name.startswith("/") and not self._has_folder(name[: name.find("/", 1) + 1], "")

    def _has_folder(self, name: str, page: str) -> bool:
        files, folder = self._site.files, folder_of(name.replace("\\", "/")).lstrip("/")
        starts = (files.wiki_prefix + folder_of(page), files.wiki_prefix, "")
        return any(files.at(normpath(start + folder)) for start in starts)

    def _looks_copied(self, page: str) -> bool:
        """Whether its markdown links all fail and it seems to be from elsewhere, as a pasted README does."""
        links = self._site.pages[page].links
        paths = [each for each in links if each.form == "markdown" and each.target[0] != "#"]
        forms = Counter(each.form for each in links)
        fewest = _FEWEST_AMONG_WIKILINKS if forms["wiki"] else _FEWEST_IN_A_COPY
        if len(paths) < fewest and forms["url"] < _WEB_LINKS_OF_A_COPY:
            return False
        return self._are_dead(paths, page)

    def _has_only_dead_wikilinks(self, page: str) -> bool:
        """As on a page that plans a part of the wiki, or quotes another."""
        links = [each for each in self._site.pages[page].links if each.form == "wiki"]
        return len(links) >= _FEWEST_IN_A_COPY and self._are_dead(links, page)

    def _are_dead(self, links: list[Link], page: str) -> bool:
        return all(self._site.follow(each, page).found.kind == "missing" for each in links)


def _is_too_long_here(name: str) -> bool:
    """Windows and macOS count a name's characters, and Linux its bytes. So a clone may lack the file."""
    file = name.rpartition("/")[2] + ("" if has_extension(name) else ".md")
    return len(file) <= LONGEST_NAME < len(file.encode(errors="replace"))


def _is_alike(one: str, other: str) -> bool:
    """Whether two names differ only in their folders, or in what is no letter."""
    return letters(name_of(one)) == letters(name_of(other))
