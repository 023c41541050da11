"""What the rest of a wiki says against a finding. docs/checking.md lists it under "The first run"."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import cache, cached_property, lru_cache
from posixpath import splitext
from unicodedata import combining, normalize
from urllib.parse import quote

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import PRIVATE, WG, text_of
from wikigraph.base.text import fold_key, letters
from wikigraph.check.finding import Hit
from wikigraph.check.habits import FEWEST_FOR_A_HABIT, case_of, form_of, hint_of
from wikigraph.check.purpose import Purposes
from wikigraph.flavors.flavor import has_extension
from wikigraph.graph.compilation import Compilation
from wikigraph.read.discover import folder_of, is_page_name, name_of
from wikigraph.read.links import is_url

_GENERATED = lazy_pattern(
    r"(?i)(?:<!--[^>]{0,200}?|%%[^%\n]{0,200}?)"
    r"(?:do not edit|auto(?:matically)?[ -]?generated|自动生成|自動生成)"
)
_OVERWRITTEN = lazy_pattern(
    r"(?im)^[^a-z\n]*+(?:this \w+ (?:is|was) )?auto(?:matically)?[ -]?generated"
    r"(?: *+[^\w\s]| (?:from|by|on|at|and) ).{0,200}?(?:do not edit|overwritten)"
)
_TOP_OF_PAGE, _END_OF_PAGE = 2000, 300
_BARE_NAME = "slip"  # The case of `unlinked-value` that has a hint.


class Doubts:
    def __init__(self, compilation: Compilation, dead: Collection[Hit]) -> None:
        """`dead` are all the wiki's findings about dead links."""
        self._compilation, self._site, self._dead = compilation, compilation.site, dead
        self._import_marks = compilation.project.vocabulary.name_pattern(WG.Page, PRIVATE.importMark)
        self._list_names = compilation.project.vocabulary.name_pattern(WG.Page, PRIVATE.listName)
        self._purpose = cache(compilation.project.derived(Purposes).of)
        self.is_imported = cache(self._has_import_mark)

    def may_stand_alone(self, path: str, share: float) -> bool:
        """Whether an index lists less than this share of the page's neighbours, or a link may aim at it."""
        pages, listed = (counts[folder_of(path)] for counts in self._listed_by_folder)
        return (
            listed < max(FEWEST_FOR_A_HABIT, share * (pages - 1))
            or not self._aims.isdisjoint(self._slugs_of_page(path))
            or self._has_hidden_pages
        )

    def may_be_in_submodule(self, hit: Hit) -> bool:
        """A wikilink finds its page in any folder, so also in one that this clone left empty."""
        return form_of(hit) == "wiki" and self._lacks_submodule

    def is_retired(self, path: str) -> bool:
        statuses = self._compilation.index.objects(self._site.iris[path], WG.status)
        return any(self._compilation.project.vocabulary.is_retired(text_of(each)) for each in statuses)

    def is_put_away(self, path: str) -> bool:
        """Whether it is in an archive, or beside the folder that the site is built from."""
        return not path.startswith(self._site.flavor.shown_folder) or self._purpose(path) == "archive"

    def is_about_its_kind(self, path: str) -> bool:
        """Whether it has a type as a template has, or as the page that lists its folder."""
        name, folder = name_of(path), name_of(folder_of(path)[:-1])
        is_named_as_a_list = _slug(name) == _slug(folder) or self._list_names.match(name)
        is_folder_page = name.lower() in self._compilation.project.vocabulary.folder_pages
        is_index = is_folder_page or self._compilation.statements.identities[path].role == WG.Index
        is_a_list = bool(is_index or is_named_as_a_list) and self._links_below(path)
        heads_a_kind = is_folder_page and self._site.identifier.type_called(folder) is not None
        return is_a_list or heads_a_kind or self._purpose(path) == "guide"

    def _links_below(self, path: str) -> bool:
        linked = self._compilation.index.objects(self._site.iris[path], WG.linksTo)
        others = {self._site.paths[each] for each in linked if each in self._site.paths} - {path}
        return any(each.startswith(folder_of(path)) for each in others)

    def may_work(self, hit: Hit) -> bool:
        """Whether a dead link may lead somewhere for the wiki's owner."""
        written = text_of(hit.row["written"])
        if form_of(hit) != "wiki":  # No tool follows a bare name under a key.
            return case_of(hit) == _BARE_NAME and _slug(written) in self._slugs
        if _slug(written) in self._identifiers:
            return True
        if self._site.flavor.has_a_tool:
            return False
        # An agent, or a script that makes slugs, would follow it.
        slugs = _slugs_of_link(written, text_of(hit.row["label"]))
        return splitext(hint_of(hit))[0] == written or not self._slugs.isdisjoint(slugs)

    def _has_import_mark(self, path: str) -> bool:
        """Whether it says that a program wrote it, or a key gives the address of its original."""
        original, text = "/" + quote(path.rpartition("/")[2]), self._site.text(path)
        says_so = _GENERATED.search(text, 0, _TOP_OF_PAGE) or _OVERWRITTEN.search(text[-_END_OF_PAGE:])
        return bool(says_so) or any(
            self._import_marks.match(f"{each.key}: {each.text}")
            or (is_url(each.text) and each.text.endswith(original))
            for each in self._site.pages[path].values
        )

    @cached_property
    def _listed_by_folder(self) -> tuple[Counter[str], Counter[str]]:
        """How many content pages each folder has, and how many of them an index lists."""
        index, iris, content = self._compilation.index, self._site.iris, self._compilation.content_pages
        listed = {
            each for path in self._compilation.catalogs for each in index.objects(iris[path], WG.linksTo)
        }
        return Counter(map(folder_of, content)), Counter(folder_of(p) for p in content if iris[p] in listed)

    @cached_property
    def _lacks_submodule(self) -> bool:
        return self._site.git_ignores.may_lack_pages()

    @cached_property
    def _has_hidden_pages(self) -> bool:
        """Whether there are pages whose links we cannot see."""
        ignored = (hit for hit in self._dead if case_of(hit) == "ignored")
        is_any_unread = any(page.is_unreadable for page in self._site.pages.values())
        return is_any_unread or self._lacks_submodule or any(map(self._is_to_a_page, ignored))

    @cached_property
    def _is_raw(self) -> Callable[[str], object]:
        return self._compilation.project.vocabulary.name_pattern(WG.Page, PRIVATE.rawFolder).match

    def _is_to_a_page(self, hit: Hit) -> bool:
        name = text_of(hit.row["written"])
        is_bare_wikilink = form_of(hit) == "wiki" and not has_extension(name)
        return (is_page_name(name) or is_bare_wikilink) and not any(map(self._is_raw, name.split("/")[:-1]))

    @cached_property
    def _aims(self) -> set[str]:
        """What dead links, an index's entries and names under the wiki's own keys may have meant."""
        hinted = map(hint_of, self._dead)
        listed = (link for path in self._compilation.catalogs for link in self._site.pages[path].links)
        return {
            *map(_slug, map(name_of, hinted)),
            *self._named_under_own_keys(),
            *(each for link in listed for each in _slugs_of_link(link.target, link.label)),
        }

    def _named_under_own_keys(self) -> Iterator[str]:
        known = self._compilation.project.vocabulary.keys
        for path, page in self._site.pages.items():
            names = {_slug(each.text) for each in page.values if fold_key(each.key) not in known}
            yield from names.difference(self._slugs_of_page(path), [""])

    @cached_property
    def _identifiers(self) -> set[str]:
        keys = set(map(fold_key, self._compilation.project.vocabulary.texts(WG.Page, PRIVATE.identifierKey)))
        values = (value for page in self._site.pages.values() for value in page.values)
        return {_slug(value.text) for value in values if fold_key(value.key) in keys} - {""}

    @cached_property
    def _slugs(self) -> set[str]:
        return self._identifiers.union(*map(self._slugs_of_page, self._site.iris)) - {""}

    def _slugs_of_page(self, path: str) -> tuple[str, str]:
        return _slug(name_of(path)), _slug(self._compilation.statements.identities[path].title)


def _slugs_of_link(target: str, label: str) -> set[str]:
    """A title may have a slash, or a pipe."""
    name = target.partition("#")[0]
    return {_slug(name), _slug(name_of(name)), _slug(target + label)} - {""}


@lru_cache(maxsize=2**16)
def _slug(name: str) -> str:
    return letters(
        name if name.isascii() else "".join(c for c in normalize("NFKD", name) if not combining(c))
    )
