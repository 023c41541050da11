"""Whether a dead link's target was there once. Git knows, and without it the links may show it."""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache, cached_property

import msgspec

from wikigraph.base.rdf import text_of
from wikigraph.base.text import fold_name
from wikigraph.check.finding import Hit
from wikigraph.check.habits import FEWEST_FOR_A_HABIT, case_of, hint_of
from wikigraph.check.rules import Rule
from wikigraph.check.suggest import question
from wikigraph.flavors.flavor import joined, without_anchor
from wikigraph.graph.compilation import Compilation
from wikigraph.history.git_evidence import GitEvidence
from wikigraph.history.lost_files import LostFiles
from wikigraph.policy.layers import is_built_in
from wikigraph.read.discover import name_of, without_suffix

_MANY_LINKS, _LINKS_TO_A_HUB, _LEAD_OF_A_HUB = 3, 5, 3
INDEX_RULE = "stale-index-entry"


def about_targets(rules: Iterable[Rule]) -> set[str]:
    """The built-in rules that report a dead link."""
    return {rule.name for rule in rules if rule.is_grouped and is_built_in(rule.file)}


class LostPages:
    def __init__(
        self, compilation: Compilation, dead: Collection[Hit] = (), habitual: Collection[str] = ()
    ) -> None:
        """`dead` are all the wiki's findings about dead links, and `habitual` the rules that have a habit."""
        site, self._moves = compilation.site, GitEvidence(compilation, [])
        self._site, self._dead, self._habitual = site, dead, habitual
        self._gone = LostFiles(site)
        self._is_ignored = cache(lambda path: site.git_ignores.ignores(site.project.wiki / path))

    def is_lost(self, hit: Hit) -> bool:
        if self.former_path(hit):
            return True
        # Nobody links to a picture before they have it.
        is_telling = self._links[hit.subject] >= _MANY_LINKS or case_of(hit) == "attachment"
        seems_lost = (is_telling and hit.rule not in self._habitual) or hit.subject in self._missed
        return seems_lost and hit.subject not in self._never_there

    def former_path(self, hit: Hit) -> str:
        written = text_of(hit.row["written"])
        name = without_anchor(written)
        is_folder_page = name_of(name).lower() in self._site.project.vocabulary.folder_pages
        if is_folder_page and name.startswith(("./", "../")):  # Any folder may have had one.
            path = joined(hit.path, name)
            former = self._gone.named(path)
            return former if fold_name(without_suffix(former)) == fold_name(without_suffix(path)) else ""
        return self._gone.named(written)

    def present_path(self, hit: Hit) -> str:
        """Where the lost page is now, if git saw it move."""
        path = (former := self.former_path(hit)) and self._moves.last_path(former)
        return path if path and path in self._site.iris else ""

    def with_history(self, hits: Iterable[Hit], rules: Iterable[Rule]) -> list[Hit]:
        """The findings. The help of a grave dead link says what became of the target, if git knows."""
        names = about_targets(rules)
        return [self._explained(hit) if hit.rule in names and hit.severity != "info" else hit for hit in hits]

    def _explained(self, hit: Hit) -> Hit:
        if not (former := self.former_path(hit)):
            return hit
        present, hint = self.present_path(hit), hint_of(hit)
        is_misleading = present and fold_name(name_of(hint)) != fold_name(name_of(present))
        advice = hit.help.removeprefix(question(hint)) if is_misleading else hit.help
        known = f"Git saw {former} move to {present}." if present else f"Git once had {former}."
        return msgspec.structs.replace(hit, help=f"{advice} {known}")

    def was_at_its_path(self, hit: Hit) -> bool:
        """Whether git had a file just where a relative link leads, and not only one of that name."""
        path = joined(hit.path, without_anchor(text_of(hit.row["written"])))
        return self._gone.named(path) == path

    def was_never_there(self, hit: Hit) -> bool:
        return hit.subject in self._never_there and not self.former_path(hit)

    def is_withheld(self, hit: Hit) -> bool:
        """Whether the page only left the repository: git ignores its place now, or a folder of that name."""
        if not (path := self.former_path(hit)):
            return False
        files, folders = self._site.files, path.split("/")[:-1]
        return self._is_ignored(path) or (
            not self.present_path(hit)
            and any(
                name in self._site.git_ignores.folder_names
                and not files.at(files.wiki_prefix + "/".join(folders[:depth]))
                for depth, name in enumerate(folders, 1)
            )
        )

    def was_pruned(self, hit: Hit) -> bool:
        """Whether a commit deleted its page, in a wiki that lives with red links. A lone hub is a loss."""
        return hit.subject in self._pruned and (
            len(self._pruned) >= FEWEST_FOR_A_HABIT or self._links[hit.subject] < _LINKS_TO_A_HUB
        )

    @cached_property
    def _pruned(self) -> set[str]:
        red = [hit for hit in self._dead if case_of(hit) in ("placeholder", "aside")]
        deleted = [hit for hit in red if self.former_path(hit) and not self.present_path(hit)]
        if not (deleted and self._gone.repository) or len({hit.subject for hit in red}) < FEWEST_FOR_A_HABIT:
            return set()
        committed = set(self._gone.repository.files())
        return {hit.subject for hit in deleted if self._gone.prefix + self.former_path(hit) not in committed}

    @cached_property
    def _never_there(self) -> set[str]:
        """The targets of links that are committed. Git would have seen such a page."""
        repository, files = self._gone.repository, self._site.listing.pages
        if not repository or repository.cut_off:
            return set()
        committed = repository.ever_written.keys() - repository.edited()
        return {hit.subject for hit in self._dead if repository.path_of(files[hit.path]) in committed}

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
