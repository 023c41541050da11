"""Whether a dead link's target was there once. Git knows, and without it the links may show it."""

import re
from collections import Counter
from collections.abc import Collection
from functools import cache, cached_property
from urllib.parse import unquote

from wikigraph.base.rdf import text_of
from wikigraph.base.text import decode, fold_name
from wikigraph.check.finding import Hit
from wikigraph.check.habits import FEWEST_FOR_A_HABIT, case_of
from wikigraph.graph.names import suffixes
from wikigraph.graph.site import Site
from wikigraph.history.commits import Repository
from wikigraph.history.past import Past
from wikigraph.read.discover import folder_of, name_of, without_suffix

_MANY_LINKS, _LINKS_TO_A_HUB, _LEAD_OF_A_HUB = 3, 5, 3
_STUB_BYTES = 150
INDEX_RULE = "stale-index-entry"


class LostPages:
    def __init__(self, site: Site, dead: Collection[Hit], habitual: Collection[str]) -> None:
        """`dead` are all the wiki's findings about dead links, and `habitual` the rules that have a habit."""
        self._site, self._dead, self._habitual = site, dead, habitual
        self._is_ignored = cache(lambda path: site.git_ignores.ignores(site.project.wiki / path))

    def is_lost(self, hit: Hit) -> bool:
        if self.former_path(hit):
            return True
        # Nobody links to a picture before they have it.
        is_telling = self._links[hit.subject] >= _MANY_LINKS or case_of(hit) == "attachment"
        seems_lost = (is_telling and hit.rule not in self._habitual) or hit.subject in self._missed
        return seems_lost and hit.subject not in self._never_there

    def former_path(self, hit: Hit) -> str:
        """Where the link once led. One that was written after its target had gone never led anywhere."""
        return "" if (hit.path, hit.subject) in self._later_links else self._last_path(hit)

    def _last_path(self, hit: Hit) -> str:
        return self._gone.get(_name_in(hit), "")

    def was_never_there(self, hit: Hit) -> bool:
        return hit.subject in self._never_there and not self._last_path(hit)

    def is_withheld(self, hit: Hit) -> bool:
        """Whether the page only left the repository: git ignores its place now."""
        return bool(path := self._last_path(hit)) and self._is_ignored(path)

    def was_a_stub(self, hit: Hit) -> bool:
        """Whether its page never held more than a template. To delete that is to make the link red again."""
        return self.former_path(hit) in self._stubs

    @cached_property
    def _stubs(self) -> set[str]:
        if not (repository := self._repository):
            return set()
        wanted = {self._wiki + path: path for path in filter(None, map(self.former_path, self._dead))}
        written = [
            each for one in repository.commits for each in one.changes if each.after and each.path in wanted
        ]
        sizes = repository.sizes([each.after for each in written]) if written else {}
        filled = {each.path for each in written if sizes.get(each.after, _STUB_BYTES) >= _STUB_BYTES}
        return {path for name, path in wanted.items() if name not in filled}

    @cached_property
    def _later_links(self) -> set[tuple[str, str]]:
        """The page and subject of each link that its page lacked when the target was removed."""
        lost = [(hit, self._wiki + path) for hit in self._dead if (path := self._last_path(hit))]
        if not (lost and self._repository):
            return set()
        past, files = Past(self._repository), self._site.listing.pages
        versions = [past.versions(self._repository.path_of(files[hit.path]), gone) for hit, gone in lost]
        blobs = self._repository.blobs(list({blob for each in versions for blob in each or ()}))
        texts = {blob: fold_name(unquote(decode(data))) for blob, data in blobs.items()}
        return {
            (hit.path, hit.subject)
            for (hit, _), former in zip(lost, versions, strict=True)
            for name in [_name_in(hit).rpartition("/")[2]]
            if former is not None and not any(name in texts.get(blob, name) for blob in former)
        }

    @cached_property
    def _wiki(self) -> str:
        """What the paths of its pages start with in git."""
        return self._repository.path_of(str(self._site.project.wiki / "_"))[:-1] if self._repository else ""

    @cached_property
    def _never_there(self) -> set[str]:
        """The targets of links that are committed. Git would have seen such a page."""
        repository, files = self._repository, self._site.listing.pages
        if not repository or repository.cut_off:
            return set()
        committed = repository.ever_written.keys() - repository.edited()
        return {hit.subject for hit in self._dead if repository.path_of(files[hit.path]) in committed}

    @cached_property
    def _repository(self) -> Repository | None:
        return Repository.around(self._site.project.wiki, self._site.project)

    @cached_property
    def _gone(self) -> dict[str, str]:
        """By each name that a link may give it, the latest file that git has seen and that is not here."""
        if not (repository := self._repository):
            return {}
        project, files, pages = self._site.project, self._site.files, self._site.listing.pages
        wiki, ages = self._wiki, repository.ever_written
        once = {path[len(wiki) :] for path in ages if path.startswith(wiki)} - pages.keys()
        gone = sorted((-ages[wiki + path], path) for path in once if not files.at(files.wiki_prefix + path))
        folder_pages = project.vocabulary.folder_pages
        return {
            name: path
            for _, path in gone
            for stem in (without_suffix(path), folder_of(path)[:-1] * (name_of(path).lower() in folder_pages))
            for name in suffixes(fold_name(stem))
        }

    @cached_property
    def _links(self) -> Counter[str]:
        return Counter(hit.subject for hit in self._dead)

    @cached_property
    def _missed(self) -> set[str]:
        """The targets that stand out, whatever else the wiki leaves unwritten."""
        listed = [hit for hit in self._dead if hit.rule == INDEX_RULE and INDEX_RULE not in self._habitual]
        linked = {hit.subject for hit in listed if self._links[hit.subject] >= _MANY_LINKS}
        # Where a red link is a plan, an index's entry is what tells a loss from one.
        unplanned = {hit.subject for hit in listed if case_of(hit) in self._site.flavor.invited_cases}
        lost = set().union(*(each for each in (linked, unplanned) if len(each) <= FEWEST_FOR_A_HABIT))
        (hub, most), (_, next_most), *_ = *self._links.most_common(2), ("", 0), ("", 0)
        return lost | {hub} if most >= max(_LINKS_TO_A_HUB, _LEAD_OF_A_HUB * next_most) else lost


def _name_in(hit: Hit) -> str:
    name = re.split("[#^]", text_of(hit.row["written"]), maxsplit=1)[0].strip()
    return fold_name(without_suffix(name)).replace("../", "").removeprefix("./").strip("/")
