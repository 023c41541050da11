"""A wiki together with the policy in force for it."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from wikigraph.base.cache import Cache
from wikigraph.base.errors import WikigraphError, did_you_mean
from wikigraph.base.feedback import Feedback
from wikigraph.base.git import repository_of
from wikigraph.base.rdf import OWL, PREFIXES, encode_iri_part
from wikigraph.base.text import nfc
from wikigraph.base.turtle import Document, is_valid_iri
from wikigraph.flavors.detect import FLAVORS, find_flavor
from wikigraph.flavors.flavor import Flavor, Place
from wikigraph.policy import layers
from wikigraph.policy.axioms import Axioms, axioms_of
from wikigraph.policy.config import load_config, setting_error
from wikigraph.policy.locate import (
    POLICY_FOLDER,
    config_file,
    default_name,
    default_wiki,
    existing_wiki,
    project_root,
    wiki_by_convention,
)
from wikigraph.policy.mapping import add_mapping, add_required
from wikigraph.policy.query_file import QueryFile, parse_query_file
from wikigraph.policy.vocabulary import Vocabulary
from wikigraph.read.tree import Tree, View

T = TypeVar("T")


def imports_notice(kind: str) -> str:
    return f"owl:imports is not followed. Copy what you need into {POLICY_FOLDER}/{kind}/."


class Project:
    """Policy is read on first use and then kept. Once it `has_changed`, it takes a new Project."""

    def __init__(
        self,
        wiki: Path | None = None,
        *,
        base: str | None = None,
        cache: bool = True,
        allow_service: bool = False,
        feedback: Feedback | None = None,
        tree: Tree | None = None,
    ) -> None:
        self.wiki = existing_wiki(wiki)
        self.root = project_root(self.wiki)
        self.policy_folder = self.root / POLICY_FOLDER
        self.config_file = config_file(self.root)
        self.tree = tree or Tree()
        self.view = View(self.tree)  # Of the policy, and of other tools' settings.
        self.config = load_config(self.config_file, self.view)
        self.cache = Cache(self.wiki, enabled=cache)
        self.allow_service = allow_service
        self.feedback = feedback or Feedback()
        self._base = base
        self._notices: dict[str, str] = {}
        self._derived: dict[object, Any] = {}
        self._queries: dict[Path, QueryFile] = {}
        for profile in self.config.profiles:
            if profile not in (known := layers.known_profiles()):
                raise self.error("profile", f"there is no profile '{profile}'.{did_you_mean(profile, known)}")

    def has_changed(self) -> bool:
        if any(self.view.catch_up()) or project_root(self.wiki) != self.root:
            return True
        if flavor := self.__dict__.get("flavor"):  # A marker may stand in a page.
            found = find_flavor(flavor.place, self.config.flavor)
            return found != (type(flavor), flavor.home) or flavor.is_outdated()
        return False

    def derived(self, make: Callable[["Project"], T]) -> T:
        """Something that follows from the policy alone, made once."""
        if make not in self._derived:
            self._derived[make] = make(self)
        made: T = self._derived[make]
        return made

    def stand(self, notice: str, *, about: str = "") -> None:
        """A notice of work that is not done again, so it must be repeated to whoever comes next.

        A later one `about` the same thing takes its place, and an empty one withdraws it.
        """
        self._notices[about or notice] = notice
        if notice:
            self.feedback.notice(notice)

    def repeat_notices(self) -> None:
        for notice in filter(None, self._notices.values()):
            self.feedback.notice(notice)

    def neighbour(self, folder: Path, base: str | None) -> "Project":
        """Another wiki, given by its own folder or by its project's."""
        wiki = default_wiki(folder) if config_file(folder).is_file() else wiki_by_convention(folder)
        return Project(wiki, base=base, cache=self.cache.enabled, feedback=self.feedback, tree=self.tree)

    def error(self, setting: str, message: str) -> WikigraphError:
        """A mistake in the config, at the line of the dotted setting."""
        return setting_error(self.config_file, setting, message)

    @cached_property
    def flavor(self) -> Flavor:
        if self.config.flavor not in (None, *FLAVORS):
            hint = did_you_mean(self.config.flavor or "", FLAVORS)
            raise self.error("flavor", f"there is no flavor '{self.config.flavor}'.{hint}")
        place = Place(self.wiki, self.view, self.stand)
        kind, home = find_flavor(place, self.config.flavor)
        return kind(place, home)

    @cached_property
    def name(self) -> str:
        if not self.config.name and (repository := repository_of(self.root)):
            self.view.key(str(repository / ".git" / "config"))  # So that a new remote counts as a change.
        return nfc(self.config.name or os.fsencode(default_name(self.root)).decode(errors="replace"))

    @cached_property
    def base(self) -> str:
        if self._base is None and self.config.base is None:
            primary = self.config.wikis.get(self.config.primary_wiki or "")
            if primary and primary.base:
                return self.checked_base(primary.base, f"wikis.{self.config.primary_wiki}.base")
            return f"urn:wiki:{encode_iri_part(self.name)}/"
        return self.checked_base(self._base or self.config.base or "", "base" if self._base is None else None)

    def checked_base(self, base: str, setting: str | None) -> str:
        """The base, ending in a separator so that a page's path can follow it."""
        ended = base if base.endswith(("/", "#", ":")) else base + "/"
        if not is_valid_iri(ended + "page"):
            message = f"'{base}' is not an absolute IRI. Write a base such as https://example.org/wiki/."
            raise self.error(setting, message) if setting else WikigraphError(message)
        return ended

    def files(self, kind: str) -> dict[str, Path]:
        return layers.layered_files(kind, self.config.profiles, self.policy_folder, self.view)

    def queries(self, kind: str) -> dict[str, QueryFile]:
        return {name: self.query_file(file) for name, file in sorted(self.files(kind).items())}

    def query_file(self, file: Path) -> QueryFile:
        if file not in self._queries:
            self._queries[file] = parse_query_file(self.view.text(file), file)
        return self._queries[file]

    def _document(self, kind: str) -> Document:
        document = Document()
        for file in self.files(kind).values():
            document.parse(self.view.text(file), file, kind[0], self.cache)
        return document

    @cached_property
    def ontology(self) -> Document:
        ontology = self._document(layers.ONTOLOGY)
        if ontology.pairs(OWL.imports):
            self.stand(imports_notice(layers.ONTOLOGY))
        add_mapping(ontology, self.config, self.config_file)
        return ontology

    @cached_property
    def shapes(self) -> Document:
        shapes = self._document(layers.SHAPES)
        add_required(shapes, self.vocabulary, self.config, self.config_file)
        return shapes

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.ontology)

    @cached_property
    def axioms(self) -> Axioms:
        return axioms_of(self.ontology, self.cache)

    @cached_property
    def prefixes(self) -> dict[str, str]:
        """The standard prefixes and those of the project's own ontology."""
        own = self.ontology.prefixes.items()
        return PREFIXES | {
            prefix: iri
            for prefix, iri in sorted(own)
            if prefix not in PREFIXES
            and iri not in PREFIXES.values()
            and not iri.endswith("wikigraph/private#")
        }
