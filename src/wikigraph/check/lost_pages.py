"""Whether a dead link's target was there once. Git knows, and without it the links may show it."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property

from wikigraph.base.rdf import text_of
from wikigraph.base.text import fold_name
from wikigraph.check.finding import Hit
from wikigraph.check.habits import FEWEST_FOR_A_HABIT, case_of
from wikigraph.graph.names import Names, suffixes
from wikigraph.graph.site import Site
from wikigraph.history.commits import Repository
from wikigraph.read.discover import without_suffix

_MANY_LINKS, _LINKS_TO_A_HUB, _LEAD_OF_A_HUB = 3, 5, 3
_INDEX_RULE = "stale-index-entry"


class LostPages:
    def __init__(self, site: Site, dead: Collection[Hit], habitual: Collection[str]) -> None:
        """`dead` are all the wiki's findings about dead links, and `habitual` the rules that have a habit."""
        self._site, self._dead, self._habitual = site, dead, habitual

    def is_lost(self, hit: Hit) -> bool:
        if self._gone is not None:
            return bool(self._former_paths(hit))
        # Nobody links to a picture before they have it.
        is_telling = self._links[hit.subject] >= _MANY_LINKS or case_of(hit) == "attachment"
        return (is_telling and hit.rule not in self._habitual) or hit.subject in self._missed

    def is_withheld(self, hit: Hit) -> bool:
        """Whether the page only left the repository: git ignores its place now."""
        wiki = self._site.project.wiki
        return any(self._site.git_ignores.ignores(wiki / path) for path in self._former_paths(hit))

    def _former_paths(self, hit: Hit) -> Sequence[str]:
        name = fold_name(without_suffix(text_of(hit.row["written"]).partition("#")[0].strip()))
        return self._gone.all(name.replace("../", "").removeprefix("./").lstrip("/")) if self._gone else ()

    @cached_property
    def _gone(self) -> Names | None:
        """The files that git has seen and that are not here, by each name. None if git cannot tell."""
        project, pages, files = self._site.project, self._site.listing.pages, self._site.files
        if not (repository := Repository.around(project.wiki, project)) or repository.cut_off:
            return None
        wiki = repository.path_of(str(project.wiki / "_"))[:-1]
        once = {path[len(wiki) :] for path in repository.ever_written if path.startswith(wiki)}
        gone = sorted(path for path in once - pages.keys() if not files.at(files.wiki_prefix + path))
        names = Names((name, path) for path in gone for name in suffixes(fold_name(without_suffix(path))))
        return None if once.isdisjoint(pages) else names

    @cached_property
    def _links(self) -> Counter[str]:
        return Counter(hit.subject for hit in self._dead)

    @cached_property
    def _missed(self) -> set[str]:
        """The targets that stand out, whatever else the wiki leaves unwritten."""
        listed = [hit for hit in self._dead if hit.rule == _INDEX_RULE and _INDEX_RULE not in self._habitual]
        linked = {hit.subject for hit in listed if self._links[hit.subject] >= _MANY_LINKS}
        # Where a red link is a plan, an index's entry is what tells a loss from one.
        unplanned = {hit.subject for hit in listed if case_of(hit) in self._site.flavor.invited_cases}
        lost = set().union(*(each for each in (linked, unplanned) if len(each) <= FEWEST_FOR_A_HABIT))
        (hub, most), (_, next_most), *_ = *self._links.most_common(2), ("", 0), ("", 0)
        return lost | {hub} if most >= max(_LINKS_TO_A_HUB, _LEAD_OF_A_HUB * next_most) else lost
