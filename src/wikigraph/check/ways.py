"""Ways of writing a link that nearly never work in a wiki. Some tool that we do not know may follow them."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from wikigraph.base.rdf import text_of
from wikigraph.base.text import counted
from wikigraph.check.finding import Hit
from wikigraph.flavors.flavor import has_extension, without_anchor
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.stating.record import Note
from wikigraph.history.lost_files import LostFiles
from wikigraph.read.discover import is_page_name
from wikigraph.read.page import Link

_FEWEST_TARGETS, _SHARE_OF_TARGETS = 10, 0.8


class Way(NamedTuple):
    form: str  # Of a link. For a bare name, its key.
    has_label: bool
    start: str
    ending: str


def _way(target: str, link: Link | None, key: str = "") -> Way:
    name = without_anchor(target)
    start = name[0] if name.startswith(("/", ".")) else "folder" if "/" in name else "name"
    ending = "page" if is_page_name(name) else "file" if has_extension(name) else ""
    return Way(link.form if link else key + ":", bool(link and link.label), start, ending)


class FailingWays:
    def __init__(self, compilation: Compilation) -> None:
        self._compilation = compilation

    def of(self, hit: Hit) -> Way | None:
        """The failing way in which a finding's dead link is written."""
        return self._by_link.get((hit.path, text_of(hit.row["written"])))

    def finding(self, first: Hit, way: Way) -> Hit:
        share = f"{len(self._dead[way]):,} of {counted(len(self._targets[way]), 'target')}"
        return Hit(
            first.rule,
            "info",
            first.path,
            first.line,
            f"{share} that are written like '{text_of(first.row['written'])}' lead nowhere, "
            "so this was taken for the way of a tool that wikigraph does not see.",
            f"If a `flavor` fits that tool, set it. `wikigraph check --select {first.rule}` lists the links.",
            "way " + " ".join(map(str, way)),
            wiki_wide=True,
            is_always_shown=True,
        )

    @cached_property
    def _notes(self) -> list[tuple[Note, Way]]:
        notes = () if self._compilation.site.flavor.has_a_tool else self._compilation.statements.every_note()
        dead = (each for each in notes if each.oddity in ("dead", "unlinked"))
        return [(each, _way(each.written, each.link, each.key)) for each in dead]

    @cached_property
    def _dead(self) -> dict[Way, set[str]]:
        """By target, so that the many links to one deleted page count once."""
        dead = defaultdict(set)
        for note, way in self._notes:
            dead[way].add(without_anchor(note.written))
        return dead

    @cached_property
    def _targets(self) -> dict[Way, set[str]]:
        targets = defaultdict(set, {way: set(dead) for way, dead in self._dead.items()})
        for target, link, key in self._written():
            targets[_way(target, link, key)].add(without_anchor(target))
        return targets

    def _written(self) -> Iterator[tuple[str, Link | None, str]]:
        keys = {note.key for note, _ in self._notes if not note.link}
        for page in self._compilation.pages.values():
            links = (*page.links, *(link for value in page.values for link in value.links))
            yield from ((link.target, link, "") for link in links if link.form != "url")
            yield from (
                (each.text, None, each.key) for each in page.values if each.key in keys and not each.links
            )

    @cached_property
    def _by_link(self) -> dict[tuple[str, str], Way]:
        """A page that git has lost shows that its links once worked."""
        was_there = LostFiles(self._compilation.site).named
        many = {way: dead for way, dead in self._dead.items() if len(dead) >= _FEWEST_TARGETS}
        failing = {
            way
            for way, dead in many.items()
            if sum(not was_there(each) for each in dead) >= _SHARE_OF_TARGETS * len(self._targets[way])
        }
        return {(note.page, note.written): way for note, way in self._notes if way in failing}
