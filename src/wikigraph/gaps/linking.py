"""Turning mentions into links that show the same words."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, takewhile
from typing import NamedTuple

from wikigraph.base.errors import WikigraphError
from wikigraph.edit.draft import Draft
from wikigraph.edit.files import Change, refuse_unless_writable
from wikigraph.edit.links import Linker
from wikigraph.edit.prose import Replacement, replaced
from wikigraph.gaps.mentions import Mention
from wikigraph.graph.site import Site
from wikigraph.read.page import Link, Page


class Linking(NamedTuple):
    draft: Draft
    linked: list[Mention]
    refusals: list[str]  # Why some pages were left as they are.


def link_mentions(site: Site, mentions: Iterable[Mention]) -> Linking:
    """Those beyond doubt. Nothing is written."""
    by_page: dict[str, list[Mention]] = defaultdict(list)
    for mention in mentions:
        if not mention.doubt:
            by_page[mention.path].append(mention)
    draft, changes, linked, refusals = Draft(site), dict[str, Change](), list[Mention](), []
    for path, found in by_page.items():
        try:
            text, made = _with_links(site, path, draft.text(path), found)
            if made:
                refuse_unless_writable(site.project, change := draft.change(path, text))
                changes[path] = change
                linked += made
        except WikigraphError as error:
            refusals.append(str(error))
    return Linking(draft.with_changes(changes), linked, refusals)


def _with_links(site: Site, path: str, text: str, mentions: list[Mention]) -> tuple[str, list[Mention]]:
    """The page is read back, and keeps only the links that add themselves and change nothing else."""
    linker, page = Linker(site, path), site.pages[path]

    def links_of(each: Page) -> list[str]:
        return sorted(site.follow(link, path).found.path for link in each.links)

    before, faults = links_of(page), _faults(page)

    def is_sound(chosen: dict[Mention, Replacement]) -> bool:
        after = site.parse(replaced(text, chosen.values()))
        return (
            links_of(after) == sorted(before + [each.target for each in chosen]) and _faults(after) == faults
        )

    lines = text.split("\n")
    made = {each: _replacement(site, linker, each, _is_in_table(lines, each.line - 1)) for each in mentions}
    chosen = {mention: replacement for mention, replacement in made.items() if replacement}
    if not is_sound(chosen):
        chosen = {mention: each for mention, each in chosen.items() if is_sound({mention: each})}
        chosen = chosen if is_sound(chosen) else {}
    return replaced(text, chosen.values()), list(chosen)


def _faults(page: Page) -> object:
    """With all else that a new link must leave as it is."""
    embeds = sum(each.is_embed for each in page.links)
    return [(each.kind, each.line) for each in page.marks], [each.text for each in page.headings], embeds


def _replacement(site: Site, linker: Linker, mention: Mention, in_table: bool) -> Replacement | None:
    written, link = mention.written, None
    if linker.uses_markdown:
        link = (address := linker.address(mention.target)) and f"[{written}]({address})"
    elif "\n" not in written and (name := linker.wiki_name(mention.target)):
        is_bare = written.lower() == name.lower() and _leads_there(site, mention)
        link = f"[[{written}]]" if is_bare else site.flavor.wikilink(name, written, in_table=in_table)
    return (mention.start, mention.end, link) if link else None


def _leads_there(site: Site, mention: Mention) -> bool:
    found, _, by_tool = site.follow(Link(mention.written, mention.line, "wiki"), mention.path)
    return by_tool and not found.tied and found.path == mention.target


def _is_in_table(lines: list[str], index: int) -> bool:
    """Whether a row of dashes follows the line, or stands above it with no blank line between."""
    above = takewhile(str.strip, (lines[each] for each in range(index, -1, -1)))
    near = chain(lines[index + 1 : index + 2], above) if "|" in lines[index] else ()
    return any("|" in each and "-" in each and not each.strip("|-: >\t") for each in near)
