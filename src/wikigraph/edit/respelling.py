"""A link's target, written anew for where its page and its target now are, in the style that it had."""

import html
import re
from collections.abc import Iterator
from itertools import islice
from posixpath import basename, dirname, join, normpath, relpath
from typing import NamedTuple
from urllib.parse import unquote

import msgspec

from wikigraph.base.rdf import percent_encode
from wikigraph.base.text import fold_name, nfc
from wikigraph.edit.links import NOT_IN_ADDRESS
from wikigraph.edit.references import Reference, follow, place_of, rooted
from wikigraph.flavors.github_wiki import GitHubWiki
from wikigraph.graph.site import Site
from wikigraph.read.discover import is_page_name, name_of
from wikigraph.read.markdown import scan_markdown
from wikigraph.read.page import Link

_NOT_IN_BRACKETS = re.compile(r"[\x00-\x1f%<>#?^|\\&]+")
_DOCUMENT_SUFFIX = re.compile(r"(?i)\.(?:md|markdown|mdx|canvas|base)\Z")
_SAMPLE_PAGES = 40
_FOLDER_PAGES = ("index", "_index", "readme")


class Ends(NamedTuple):
    """Of a link, from the project root."""

    page: str
    target: str
    by_alias: bool = False


def respelled(
    site: Site, path: str, reference: Reference, written: str, was: Ends, target: str, *, strict: bool
) -> str | None:
    """What to put for `written` in the page at `path`, so that it leads to `target` and nowhere else.

    With `strict`, the wiki's own tool must follow it too. None if no such link can be written.
    """
    name, anchor = split_anchor(written, was.target)
    is_address = reference.link.form == "markdown"
    plain = plain_name(name, reference.link)
    candidates = _candidates(site, plain, is_address, was, Ends(rooted(site, path), target))
    for candidate in dict.fromkeys(candidates):
        is_encoded = is_address and reference.kind != "path"
        new = name if candidate == plain else encoded(candidate, name) if is_encoded else candidate
        if (link := _read_back(site, reference, new + anchor)) is not None:
            found, _, by_tool = follow(site, Reference(link, reference.kind), path)
            is_whole = bool(anchor) or not found.anchor
            if place_of(site, found) == target and not found.tied and is_whole and (by_tool or not strict):
                return new + anchor
    return None


def split_anchor(written: str, target: str) -> tuple[str, str]:
    """The `#` of `C# notes` is part of the name."""
    for mark in re.finditer(r"[#^?]", written):
        if not fold_name(basename(target)).startswith(fold_name(basename(written[: mark.end()]))):
            name = written[: mark.start()].rstrip()
            return name, written[len(name) :]
    return written, ""


def plain_name(name: str, link: Link) -> str:
    if link.form == "markdown":
        name = unquote(html.unescape(name) if ";" in name else name)
        name = re.sub(r"\\(?=[()\[\] _*&#<>])", "", name)
    return nfc(name).replace("\\", "/")


def encoded(name: str, like: str) -> str:
    """An address with the escapes of `like`. The parts that it shares with that keep their bytes."""
    kept = {nfc(unquote(part)): part for part in like.split("/")}
    unsafe = _NOT_IN_BRACKETS if " " in like else NOT_IN_ADDRESS
    is_ascii = re.search(r"%[89A-Fa-f]\w", like)

    def part(text: str) -> str:
        text = unsafe.sub(percent_encode, text)
        text = text.replace("%26", "&") if "& " in like else text
        return re.sub(r"[^\x00-\x7f]+", percent_encode, text) if is_ascii else text

    return "/".join(kept.get(each) or part(each) for each in name.split("/"))


def _read_back(site: Site, reference: Reference, written: str) -> Link | None:
    if reference.kind in ("name", "source"):
        return Link(written, 1, "wiki")
    is_wiki = reference.link.form != "markdown"
    links = scan_markdown(f"[[{written}]]" if is_wiki else f"[a](<{written}>)", site.flavor.syntax)[0]
    is_whole = len(links) == 1 and (not is_wiki or links[0].target == written)
    return msgspec.structs.replace(links[0], manner=reference.link.manner) if is_whole else None


def _as_stem(path: str) -> str:
    return _DOCUMENT_SUFFIX.sub("", path)


def _as_html(path: str) -> str:
    return _as_stem(path) + ".html"


def _as_folder(path: str) -> str:
    """Where a site serves the page."""
    is_folder_page = is_page_name(path) and name_of(path).lower() in _FOLDER_PAGES
    return dirname(path) if is_folder_page else _as_stem(path)


def _candidates(site: Site, name: str, is_address: bool, was: Ends, now: Ends) -> Iterator[str]:
    """The best first. They are guesses, and the resolver is the judge."""
    flavor, prefix = site.flavor, site.files.wiki_prefix
    page = relpath("/" + now.target, "/" + prefix)
    # Words that are not the file's name may be its title too, and lead there still.
    if was.by_alias or not (is_address or "/" in name or name.lower() in basename(was.target).lower()):
        yield name
    if flavor.names_pages and not is_address and not is_page_name(name) and page in site.listing.pages:
        own = site.link_name(page)
        yield name if fold_name(own) == fold_name(name) and name != name_of(was.target) else own
    stem, slash = name.rstrip("/"), "/" * name.endswith("/")
    is_served = is_address and flavor.serves_addresses and not is_page_name(stem)
    # GitHub serves every page of a wiki by its name alone.
    is_path = is_address and not (isinstance(flavor, GitHubWiki) and is_page_name(was.target))
    folders = [(_as_folder(was.page), _as_folder(now.page))] if is_served else []
    folders.append((dirname(was.page), dirname(now.page)))
    endings = (_as_folder, _as_stem) if is_served else (_as_stem, _as_folder)
    for ending in (str, *endings, _as_html):
        old, new = ending(was.target), ending(now.target)
        tails = _by_tail(stem, old, new)
        relative = [each for pair in folders for each in _by_folder(site, stem, old, new, pair, tails)]
        is_relative = is_path or stem.startswith(("./", "../"))
        yield from (each + slash for each in (relative + tails if is_relative else tails + relative))
    yield name
    has_suffix = _as_stem(stem) != stem
    for ending in (str,) if has_suffix else (_as_stem, str):
        new = ending(now.target)
        from_page, from_top = (relpath("/" + new, "/" + each) for each in (dirname(now.page), prefix))
        yield from [from_page] if is_path else [basename(new), from_top.replace("../", "")]
        yield from (from_page if from_page.startswith("../") else "./" + from_page, "/" + from_top)


def _by_folder(
    site: Site, name: str, old: str, new: str, folders: tuple[str, str], tails: list[str]
) -> list[str]:
    """If the name is the way from its page's old folder, the way from the new one."""
    if name.startswith("/") or fold_name(normpath(join(folders[0], name))) != fold_name(old or "."):
        return []
    way = relpath("/" + new, "/" + folders[1])
    is_detour = name.count("../") > relpath("/" + old, "/" + folders[0]).count("../")
    still_right = [each for each in (name, *tails) if is_detour and normpath(join(folders[1], each)) == new]
    if not way.startswith(".") and (_writes_dot(site) if name.startswith("../") else name.startswith("./")):
        way = "./" + way
    return [*still_right, way]


def _writes_dot(site: Site) -> bool:
    """Whether the wiki's ways down from a page start with `./`. A way up does not show that."""
    paths = site.listing.pages
    pages = site.library.some(islice(paths, 0, None, len(paths) // _SAMPLE_PAGES + 1)).values()
    targets = [link.target for page in pages for link in page.links if link.form == "markdown"]
    ways = [each for each in targets if not each.startswith(("../", "/", "#"))]
    return 2 * sum(each.startswith("./") for each in ways) > len(ways)


def _by_tail(name: str, old: str, new: str) -> list[str]:
    """If the name ends as the old path does, the name with that end of the new path."""
    written, before, after = name.split("/"), old.split("/"), new.split("/")
    count = 0
    while count < min(len(written), len(before)):
        if fold_name(written[-1 - count]) != fold_name(before[-1 - count]):
            break
        count += 1
    if not count:
        return []
    lead, left_out = written[:-count], before[:-count]
    kept = dict(zip(before[-count:], written[-count:], strict=True))
    if " " in written[-1] and " " not in before[-1]:
        kept.setdefault(after[-1], after[-1].replace("-", " "))
    tails = [after[len(left_out) :]] if written[1:] and after[: len(left_out)] == left_out else []
    tails += [after[-count:]] if count == 1 or not tails else []
    return ["/".join(lead + [kept.get(part, part) for part in tail]) for tail in tails if tail]
