"""What the rest of a repository knows of a dead link's target."""

from collections.abc import Collection
from functools import cached_property
from posixpath import basename

from wikigraph.base.rdf import text_of
from wikigraph.base.text import fold_name
from wikigraph.check.finding import Hit
from wikigraph.check.habits import form_of, hint_of
from wikigraph.flavors.flavor import has_extension, without_anchor
from wikigraph.flavors.obsidian import Obsidian
from wikigraph.graph.names import suffixes
from wikigraph.graph.site import Site
from wikigraph.history.commits import Repository
from wikigraph.read.discover import is_page_name, without_suffix


class Surroundings:
    def __init__(self, site: Site, dead: Collection[Hit]) -> None:
        self._site, self._dead = site, dead

    def may_supply(self, hit: Hit) -> bool:
        """Whether a site's build may write the file, or a wider vault than we see may hold it."""
        flavor, name = self._site.flavor, _name_in(hit)
        if flavor.serves_addresses:
            return not hint_of(hit) and basename(name) in self._named_in_code
        is_path = is_page_name(name) or form_of(hit) == "markdown"
        if flavor.has_a_tool or (is_path and not self._hides_a_vault):
            return False
        return fold_name(without_suffix(name)) in self._beside_the_wiki

    @cached_property
    def _hides_a_vault(self) -> bool:
        """Obsidian finds even a markdown link's file in any folder."""
        top = self._repository.top if self._repository else self._site.project.root
        return self._site.git_ignores.ignores(top / Obsidian.markers[0] / "_")

    @cached_property
    def _repository(self) -> Repository | None:
        return Repository.around(self._site.project.wiki, self._site.project)

    @cached_property
    def _named_in_code(self) -> set[str]:
        """The missing files that a script or a setting names, less those that lie in another folder."""
        if not (repository := self._repository):
            return set()
        names = {basename(_name_in(hit)) for hit in self._dead if not hint_of(hit)}
        files = {name for name in names if has_extension(name) and name.isprintable()}
        found = repository.occurrences(files) if files else ()
        return {name for file, name in found if not is_page_name(file)}

    @cached_property
    def _beside_the_wiki(self) -> set[str]:
        """What a wikilink may call the files above the wiki's folder."""
        repository, wiki = self._repository, self._site.project.wiki
        if not repository or repository.top == wiki:
            return set()
        inside = repository.path_of(str(wiki)) + "/"
        outside = (each for each in repository.files() if not each.startswith(inside))
        return {name for each in outside for name in suffixes(fold_name(without_suffix(each)))}


def _name_in(hit: Hit) -> str:
    return without_anchor(text_of(hit.row["written"])).strip()
