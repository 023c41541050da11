"""Which findings a wiki with no config is warned of: those that its owner did not mean, by all we can see."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from posixpath import splitext

import msgspec

from wikigraph.base.rdf import WG, text_of
from wikigraph.base.text import fold_name
from wikigraph.check.finding import Hit
from wikigraph.check.habits import FEWEST_FOR_A_HABIT, Habit, case_of
from wikigraph.check.rules import Rule
from wikigraph.check.suggest import name_asked
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.names import suffixes
from wikigraph.history.commits import Repository
from wikigraph.policy.layers import is_built_in
from wikigraph.read.discover import folder_of, is_page_name, without_suffix

_MANY_LINKS, _LINKS_TO_A_HUB, _LEAD_OF_A_HUB = 3, 5, 3
_FEWEST_PAGES_TO_JUDGE = 10
_LINK_RULE, _INDEX_RULE = "dead-link", "stale-index-entry"


class FirstRun:
    """`hits` are those of the whole wiki."""

    def __init__(
        self, compilation: Compilation, hits: Collection[Hit], rules: Iterable[Rule], habits: list[Habit]
    ) -> None:
        self._compilation, self._site, self._hits = compilation, compilation.site, hits
        self._rules = {rule.name: rule for rule in rules if is_built_in(rule.file)}
        self._about_targets = {name for name, rule in self._rules.items() if rule.is_grouped}
        self._habits: dict[str, list[Habit]] = defaultdict(list)
        for habit in habits:
            self._habits[habit.rule.name].append(habit)
        self._meant = self._cases("meant")
        self._unsure = self._cases("unsure") | {
            (_LINK_RULE, case) for case in self._site.flavor.invited_cases
        }
        self._dead = [hit for hit in hits if hit.rule in self._about_targets and not self._is_meant(hit)]
        self._links = Counter(hit.subject for hit in self._dead)

    def _cases(self, key: str) -> set[tuple[str, str]]:
        return {(name, case) for name, rule in self._rules.items() for case in rule.header(key).split()}

    def reported(self, pages: set[str] | None) -> Iterator[Hit]:
        """The findings on these pages, or on all."""
        for habits in self._habits.values():
            folded = (each for each in habits if each.is_folded)
            if habit := next((each for each in folded if pages is None or each.first.path in pages), None):
                yield habit.finding()
        for hit in (each for each in self._hits if pages is None or each.path in pages):
            habit = next((each for each in self._habits.get(hit.rule, ()) if each.covers(hit)), None)
            if habit and habit.is_folded:
                continue
            is_mild = hit.severity != "info" and (
                self._is_meant(hit) or ((habit or self._is_unsure(hit)) and not self._is_lost(hit))
            )
            yield msgspec.structs.replace(hit, severity="info") if is_mild else hit

    def _is_meant(self, hit: Hit) -> bool:
        return (hit.rule, case_of(hit)) in self._meant

    def _is_unsure(self, hit: Hit) -> bool:
        if (hit.rule, case_of(hit)) in self._unsure:
            return self._links[hit.subject] < _MANY_LINKS or hit.rule in self._habits
        if hit.rule not in self._rules or len(self._site.iris) < _FEWEST_PAGES_TO_JUDGE:
            return False
        if share := self._rules[hit.rule].header("listed"):
            others, listed = (counts[folder_of(hit.path)] for counts in self._listed_by_folder)
            return listed < max(FEWEST_FOR_A_HABIT, float(share) * (others - 1)) or hit.path in self._hinted
        return case_of(hit) == "attachment" and _kind_of(hit.subject) not in self._kinds_of_file

    @cached_property
    def _listed_by_folder(self) -> tuple[Counter[str], Counter[str]]:
        """How many content pages each folder has, and how many of them an index lists."""
        compilation, iris = self._compilation, self._site.iris
        identities = compilation.statements.identities
        content = [path for path, each in identities.items() if each.role == WG.ContentPage]
        listed = {
            each
            for path in compilation.catalogs
            for each in compilation.index.objects(iris[path], WG.linksTo)
        }
        folders = list(map(folder_of, content))
        return Counter(folders), Counter(
            f for f, path in zip(folders, content, strict=True) if iris[path] in listed
        )

    @cached_property
    def _hinted(self) -> set[str]:
        """The pages that a dead link probably meant. Mending that link is all that they need."""
        names = {name_asked(text_of(hit.row.get("suggestion", '""'))) for hit in self._dead}
        return {self._site.resolver.link(name, "").path for name in names if name}

    @cached_property
    def _kinds_of_file(self) -> set[str]:
        """A wiki with not one PDF keeps its PDFs elsewhere."""
        return set(map(_kind_of, self._site.files.paths))

    def _is_lost(self, hit: Hit) -> bool:
        """Whether it is about a link to a page that was there once."""
        if hit.rule not in self._about_targets:
            return False
        if hit.subject in self._missed:
            return True
        name = fold_name(without_suffix(text_of(hit.row["written"]).partition("#")[0].strip()))
        return name.replace("../", "").removeprefix("./").lstrip("/") in self._deleted

    @cached_property
    def _missed(self) -> set[str]:
        """The targets that were there once, to judge by their links alone."""
        is_index_kept = _INDEX_RULE not in self._habits
        listed = [hit for hit in self._dead if hit.rule == _INDEX_RULE and is_index_kept]
        linked = {hit.subject for hit in listed if self._links[hit.subject] >= _MANY_LINKS}
        # Where a red link is a plan, an index's entry is what tells a loss from one.
        unplanned = {hit.subject for hit in listed if case_of(hit) in self._site.flavor.invited_cases}
        lost = set().union(*(each for each in (linked, unplanned) if len(each) <= FEWEST_FOR_A_HABIT))
        (hub, most), (_, next_most), *_ = *self._links.most_common(2), ("", 0), ("", 0)
        return lost | {hub} if most >= max(_LINKS_TO_A_HUB, _LEAD_OF_A_HUB * next_most) else lost

    @cached_property
    def _deleted(self) -> set[str]:
        """Each name by which a link may have led to a page that git has seen and that is gone."""
        project = self._compilation.project
        if not (repository := Repository.around(project.wiki, project)):
            return set()
        wiki = repository.path_of(str(project.wiki / "_"))[:-1]
        once = {path.removeprefix(wiki) for path in repository.ever_written if path.startswith(wiki)}
        gone = filter(is_page_name, once - self._site.listing.pages.keys())
        return {name for path in gone for name in suffixes(fold_name(without_suffix(path)))}


def _kind_of(path: str) -> str:
    return splitext(path)[1].lower()
