"""Why a wiki's owner might not want a fix that is safe. Each gives a sentence, or nothing."""

from collections import Counter
from functools import lru_cache
from itertools import chain

from wikigraph.base.rdf import WG
from wikigraph.base.text import counted, fold_name, letters
from wikigraph.check.doubts import Doubts
from wikigraph.check.finding import Hit
from wikigraph.check.purpose import Purposes
from wikigraph.edit.index import MOST_UNASKED, is_generated, listed_in, rows_with_gaps, with_own_sections
from wikigraph.graph.compilation import Compilation
from wikigraph.read.discover import folder_of, name_of

_FEW_LINES, _MOST_GAPPED_ROWS = 10, 3


def is_set_aside(compilation: Compilation, path: str) -> bool:
    """In an archive or among templates, or a guide. A typed page called `agents` is about agents."""
    purpose, identity = compilation.project.derived(Purposes).of, compilation.statements.identities[path]
    if (own := purpose(path)) != "guide":
        return own == "archive"
    is_about_a_subject = identity.types and identity.role == WG.ContentPage
    is_a_template = purpose(folder_of(path) + "_") == "guide" or letters(name_of(path)) == "template"
    return is_a_template or not is_about_a_subject


def to_editing(compilation: Compilation, path: str, _hits: list[Hit]) -> str:
    if is_set_aside(compilation, path) or Doubts(compilation, ()).is_imported(path):
        return "Templates, guides, archives, fixtures and generated pages were left as they are."
    return ""


def to_quoting(compilation: Compilation, _path: str, hits: list[Hit]) -> str:
    flavor = compilation.site.flavor
    if hits[0].rule in flavor.mild_rules:
        return f"{flavor.tool} does not read frontmatter as YAML, so no quotes were added."
    return ""


def to_listing(compilation: Compilation, index: str, hits: list[Hit]) -> str:
    site, count = compilation.site, len(hits)
    listed = len(listed_in(site, index, site.pages[index]))
    if count > MOST_UNASKED or count > max(_FEW_LINES, listed):
        return (
            f"{count:,} pages are too many to add unasked to {index}, which lists {counted(listed, 'page')}."
        )
    if is_generated(compilation, index) or Doubts(compilation, ()).is_put_away(index):
        return f"{index} seems to be generated or put away, so no page was added."
    is_main = all(each.startswith(folder_of(index)) for each in compilation.catalogs)
    if not listed and not is_main and index != site.configured_index:
        return "A folder's index that lists nothing was taken for its front page, and was given no list."
    if rows_with_gaps(site, index, [hit.path for hit in hits]) > _MOST_GAPPED_ROWS:
        return f"{index} has a table with columns that only you can fill, so no page was added."
    return ""


def to_listing_each(compilation: Compilation, index: str, hits: list[Hit]) -> list[str]:
    site = compilation.site
    found = [site.follow(link, index).found for link in site.pages[index].links]
    dead = {fold_name(name_of(each.path)) for each in found if each.kind == "missing"}
    namesakes = (path for path in (site.listing.pages if dead else ()) if fold_name(name_of(path)) in dead)
    names = Counter(fold_name(name_of(path)) for path in namesakes if not is_set_aside(compilation, path))
    listed = {each.path for each in found if each.kind == "page"}
    tops = {"", *map(_top_folder, listed)}
    apart = [hit.path for hit in hits if len(listed) >= _FEW_LINES and _top_folder(hit.path) not in tops]
    unwanted = set(apart) - with_own_sections(site, index, apart) if apart else set()

    def reason(path: str) -> str:
        if names[fold_name(name_of(path))] == 1:
            return f"A dead link in {index} seems to mean {path}, so it got no second entry."
        if path in unwanted:
            return f"{index} lists nothing in {_top_folder(path)}, so its pages were not added."
        return ""

    return [reason(hit.path) for hit in hits]


def _top_folder(path: str) -> str:
    return path[: path.find("/") + 1]


def to_linking_back(compilation: Compilation, path: str, hits: list[Hit]) -> str:
    pages = compilation.site.pages
    in_prose = (any(each.line == hit.line for each in pages[hit.path].record) for hit in hits)
    if not pages[path].values and all(in_prose):
        return "Records that name their successors in prose were given no frontmatter."
    return ""


def to_naming_pages(compilation: Compilation, _path: str, _hits: list[Hit]) -> str:
    loose, links = _loose_share(compilation, compilation.version)
    if loose > max(MOST_UNASKED, links / 2):
        return f"{loose:,} of {links:,} links are loose. That seems to be the wiki's way, so they were left."
    return ""


@lru_cache(maxsize=1)
def _loose_share(compilation: Compilation, _version: int) -> tuple[int, int]:
    notes, pages = compilation.statements.every_note(), compilation.pages.values()
    links = (each for page in pages for each in chain(page.links, *(value.links for value in page.values)))
    loose = sum(each.oddity == "loose" and each.link is not None for each in notes)
    return loose, sum(each.form != "url" for each in links)
