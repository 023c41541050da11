"""Which findings a wiki with no config is warned of: those that its owner did not mean, by all we can see."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache
from posixpath import splitext
from unicodedata import combining, normalize
from urllib.parse import quote

import msgspec

from wikigraph.base.rdf import PRIVATE, WG, text_of
from wikigraph.base.text import letters
from wikigraph.check.finding import Hit
from wikigraph.check.habits import FEWEST_FOR_A_HABIT, Habit, case_of
from wikigraph.check.lost_pages import LostPages
from wikigraph.check.rules import Rule
from wikigraph.check.suggest import name_asked
from wikigraph.graph.compilation import Compilation
from wikigraph.policy.layers import is_built_in
from wikigraph.read.discover import folder_of, name_of
from wikigraph.read.links import is_url
from wikigraph.read.page import Link

_FEWEST_PAGES_TO_JUDGE = 10
_LINK_RULE = "dead-link"


class FirstRun:
    """`hits` are those of the whole wiki. docs/checking.md has the reasons."""

    def __init__(
        self, compilation: Compilation, hits: Collection[Hit], rules: Iterable[Rule], habits: list[Habit]
    ) -> None:
        self._compilation, self._site, self._hits = compilation, compilation.site, hits
        self._rules = {rule.name: rule for rule in rules if is_built_in(rule.file)}
        self._about_targets = {name for name, rule in self._rules.items() if rule.is_grouped}
        self._habits: dict[str, list[Habit]] = defaultdict(list)
        for habit in habits:
            self._habits[habit.rule.name].append(habit)
        invited = {(_LINK_RULE, case) for case in self._site.flavor.invited_cases}
        self._meant, self._unsure = self._cases("meant"), self._cases("unsure") | invited
        self._dead = [hit for hit in hits if hit.rule in self._about_targets and not self._is_meant(hit)]
        self._import_marks = compilation.project.vocabulary.name_pattern(WG.Page, PRIVATE.importMark)
        self._lost = LostPages(self._site, self._dead, self._habits)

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
            if not (habit and habit.is_folded):
                is_mild = hit.severity != "info" and hit.rule in self._rules and self._is_mild(hit, habit)
                yield msgspec.structs.replace(hit, severity="info") if is_mild else hit

    def _is_meant(self, hit: Hit) -> bool:
        return (hit.rule, case_of(hit)) in self._meant

    def _is_mild(self, hit: Hit, habit: Habit | None) -> bool:
        rule = self._rules[hit.rule]
        if self._is_meant(hit) or (rule.query and not rule.header("history") and self._is_not_own(hit.path)):
            return True
        if not (habit or (hit.rule, case_of(hit)) in self._unsure or self._is_doubted(hit)):
            return False
        return hit.rule not in self._about_targets or not self._lost.include_target_of(hit)

    def _is_not_own(self, path: str) -> bool:
        """Whether its keys say that a program wrote the page, or give the address of its original."""
        original = "/" + quote(path.rpartition("/")[2])
        return any(
            self._import_marks.match(f"{each.key}: {each.text}")
            or (is_url(each.text) and each.text.endswith(original))
            for each in self._site.pages[path].values
        )

    def _is_doubted(self, hit: Hit) -> bool:
        """By the rest of the wiki, if there is enough of it."""
        if len(self._site.iris) < _FEWEST_PAGES_TO_JUDGE:
            return False
        if share := self._rules[hit.rule].header("listed"):
            pages, listed = (counts[folder_of(hit.path)] for counts in self._listed_by_folder)
            return listed < max(FEWEST_FOR_A_HABIT, float(share) * (pages - 1)) or self._is_aimed_at(hit.path)
        if case_of(hit) == "attachment":
            # A wiki with not one PDF keeps its PDFs elsewhere, and a bare name may be in any folder.
            is_bare = self._site.flavor.link_form == "wiki" and "/" not in text_of(hit.row["written"])
            return _kind_of(hit.subject) not in self._kinds_of_file or (is_bare and self._lacks_a_folder)
        return hit.rule in self._about_targets and not self._site.flavor.is_known and self._names_a_page(hit)

    @cached_property
    def _listed_by_folder(self) -> tuple[Counter[str], Counter[str]]:
        """How many content pages each folder has, and how many of them an index lists."""
        index, iris, identities = (
            self._compilation.index,
            self._site.iris,
            self._compilation.statements.identities,
        )
        content = [path for path, each in identities.items() if each.role == WG.ContentPage]
        listed = {
            each for path in self._compilation.catalogs for each in index.objects(iris[path], WG.linksTo)
        }
        return Counter(map(folder_of, content)), Counter(folder_of(p) for p in content if iris[p] in listed)

    @cached_property
    def _kinds_of_file(self) -> set[str]:
        return set(map(_kind_of, self._site.files.paths))

    @cached_property
    def _lacks_a_folder(self) -> bool:
        return self._site.git_ignores.lacks_a_folder()

    def _is_aimed_at(self, path: str) -> bool:
        """Whether a link that leads elsewhere or nowhere meant this page, which then needs no other."""
        return not self._aims.isdisjoint(self._slugs_of_page(path))

    @cached_property
    def _aims(self) -> set[str]:
        hinted = (name_asked(text_of(hit.row.get("suggestion", '""'))) for hit in self._dead)
        listed = (link for path in self._compilation.catalogs for link in self._site.pages[path].links)
        return {
            *map(_slug, map(name_of, hinted)),
            *(each for link in listed for each in _slugs_of_link(link)),
        }

    def _names_a_page(self, hit: Hit) -> bool:
        """Whether it is a wikilink that an agent, or a script that makes slugs, would follow."""
        page, written = self._site.pages[hit.path], text_of(hit.row["written"])
        links = (*page.links, *(link for value in page.values for link in value.links))
        link = next((each for each in links if (each.target, each.form) == (written, "wiki")), None)
        return link is not None and not self._slugs.isdisjoint(_slugs_of_link(link))

    @cached_property
    def _slugs(self) -> set[str]:
        return {each for path in self._site.iris for each in self._slugs_of_page(path)} - {""}

    def _slugs_of_page(self, path: str) -> tuple[str, str]:
        return _slug(name_of(path)), _slug(self._compilation.statements.identities[path].title)


def _slugs_of_link(link: Link) -> set[str]:
    """A title may have a slash, or a pipe."""
    name = link.target.partition("#")[0]
    return {_slug(name), _slug(name_of(name)), _slug(link.target + link.label)} - {""}


@lru_cache(maxsize=2**16)
def _slug(name: str) -> str:
    return letters(
        name if name.isascii() else "".join(c for c in normalize("NFKD", name) if not combining(c))
    )


def _kind_of(path: str) -> str:
    return splitext(path)[1].lower()
