"""Ways of writing a link that nearly never work in a wiki. Some tool that we do not know may follow them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from wikigraph.base.rdf import text_of
from wikigraph.base.text import counted
from wikigraph.check.finding import Hit
from wikigraph.check.habits import form_of
from wikigraph.flavors.flavor import has_extension, without_anchor
from wikigraph.graph.site import Site
from wikigraph.read.discover import is_page_name

_FEWEST_TARGETS, _SHARE_OF_TARGETS = 10, 0.8


class Way(NamedTuple):
    form: str  # Empty for a bare name.
    key: str  # Of a bare name.
    has_label: bool
    start: str
    ending: str


def _way(target: str, form: str, key: str, label: str) -> tuple[Way, str]:
    """With the target's name."""
    name = without_anchor(target)
    start = name[0] if name.startswith(("/", ".")) else "folder" if "/" in name else "name"
    ending = "page" if is_page_name(name) else "file" if has_extension(name) else ""
    return Way(form, "" if form else key, bool(label), start, ending), name


def _way_of(hit: Hit) -> tuple[Way, str]:
    written, key, label = (text_of(hit.row.get(each, '""')) for each in ("written", "key", "label"))
    return _way(written, form_of(hit), key, label)


class FailingWays:
    def __init__(self, site: Site, dead: Collection[Hit], was_never_there: Callable[[Hit], bool]) -> None:
        """`dead` are all the wiki's findings about dead links."""
        self._site, self._was_never_there = site, was_never_there
        self._dead = () if site.flavor.has_a_tool else dead

    def of(self, hit: Hit) -> Way | None:
        """The failing way in which a finding's dead link is written."""
        way = _way_of(hit)[0]
        dead = len(self._failures.get(way, ()))
        is_failing = dead >= _FEWEST_TARGETS and dead >= _SHARE_OF_TARGETS * len(self._targets[way])
        return way if is_failing and self._was_never_there(hit) else None

    def finding(self, first: Hit, way: Way) -> Hit:
        share = f"{len(self._failures[way]):,} of {counted(len(self._targets[way]), 'target')}"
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
    def _failures(self) -> dict[Way, set[str]]:
        failures = defaultdict(set)
        for way, name in map(_way_of, filter(self._was_never_there, self._dead)):
            if way.ending != "file":  # Missing attachments are a habit apart.
                failures[way].add(name)
        return failures

    @cached_property
    def _targets(self) -> dict[Way, set[str]]:
        targets = defaultdict(set, {way: set(names) for way, names in self._failures.items()})
        for way, name in self._written():
            targets[way].add(name)
        return targets

    def _written(self) -> Iterator[tuple[Way, str]]:
        keys = {way.key for way in self._failures}
        for page in self._site.pages.values():
            links = (*page.links, *(link for value in page.values for link in value.links))
            yield from (_way(each.target, each.form, "", each.label) for each in links if each.form != "url")
            bare = (each for each in page.values if each.key in keys and not each.links)
            yield from (_way(each.text, "", each.key, "") for each in bare)
