"""What a page is: its title, other names, types and role."""

from bisect import bisect_left
from operator import attrgetter

import msgspec

from wikigraph.base.rdf import DCTERMS, PRIVATE, SKOS, TYPE, WG, Term
from wikigraph.base.text import fold_key, fold_name, nfc, snake
from wikigraph.policy.axioms import Axioms
from wikigraph.policy.vocabulary import ROLES, Vocabulary
from wikigraph.read.discover import name_of
from wikigraph.read.page import Heading, Page, Value

TYPE_KEY = "type"
_CATEGORY_KEY = "category"


class Identity(msgspec.Struct, frozen=True, gc=False):
    title: str
    title_line: int
    role: Term
    types: tuple[tuple[Term, Value], ...]  # Role names such as `meta` are among them.
    is_history: bool  # A log or a lint report.


def is_null(value: Value) -> bool:
    text = value.text.strip()
    return not text or value.style == "comment" or (value.style == "plain" and text.lower() in ("null", "~"))


class Identifier:
    def __init__(self, vocabulary: Vocabulary, axioms: Axioms) -> None:
        self._vocabulary, self._superclasses = vocabulary, axioms.superclasses
        self._anywhere = [(role, vocabulary.name_pattern(role, PRIVATE.fileName)) for role in ROLES]
        self._at_top = [(role, vocabulary.name_pattern(role, PRIVATE.topLevelName)) for role in ROLES]
        self._reserved = {name for role in ROLES for name in vocabulary.texts(role, PRIVATE.reservedName)}
        self._report_name = vocabulary.name_pattern(WG.Meta, PRIVATE.reportName)
        self._report_types = set(map(fold_key, vocabulary.texts(WG.Meta, PRIVATE.reportType)))
        self._catalog_name = vocabulary.name_pattern(WG.Index, PRIVATE.catalogName)
        self.weak_types = set(map(self._class, vocabulary.texts(WG.Meta, PRIVATE.weakType)))
        self._title_keys = set(map(fold_key, vocabulary.spellings.get(DCTERMS.title, ())))
        self._alias_keys = set(map(fold_key, vocabulary.spellings.get(SKOS.altLabel, ())))

    def _class(self, name: str) -> Term:
        return self._vocabulary.types.get(fold_key(name)) or TYPE[snake(name)]

    def is_a(self, kind: Term, other: Term | None) -> bool:
        return kind == other or other in self._superclasses.get(kind, ())

    def has_catalog_name(self, path: str) -> bool:
        return self._catalog_name.match(name_of(path)) is not None

    def title(self, path: str, page: Page) -> tuple[str, int]:
        for value in page.values:
            if fold_key(value.key) in self._title_keys and not value.subkey and value.text.strip():
                return nfc(value.text.strip() + value.cut_off), value.line
        heading = next((each for each in page.headings if each.level == 1 and each.text), None)
        if not heading or self._names_another_page(heading, path, page):
            return name_of(path), 1
        return nfc(heading.text), heading.line

    def _names_another_page(self, heading: Heading, path: str, page: Page) -> bool:
        """As `# [[Owl]]` does in a journal."""
        at = bisect_left(page.links, heading.line, key=attrgetter("line"))
        link = page.links[at] if at < len(page.links) else None
        if not link or (link.line, link.form, link.target) != (heading.line, "wiki", heading.text):
            return False
        return fold_name(heading.text) not in map(fold_name, (name_of(path), *self.aliases(page)))

    def aliases(self, page: Page) -> tuple[str, ...]:
        named = (v.text.strip() for v in page.values if fold_key(v.key) in self._alias_keys and not v.subkey)
        return tuple(filter(None, named))

    def identify(self, path: str, page: Page, *, is_index: bool = False) -> Identity:
        types = self._types(page)
        name = name_of(path)
        at_top = "/" not in path or path.startswith("../")
        patterns = self._anywhere + self._at_top if at_top else self._anywhere
        named = next((role for role, pattern in patterns if pattern.match(name)), None)
        reserved = at_top and name.lower() in self._reserved
        if named and not reserved and any(self._is_content(kind, value, name) for kind, value in types):
            named = None
        declared = next(
            (role for kind, _ in types for role in ROLES if self.is_a(kind, role)), WG.ContentPage
        )
        role = WG.Index if is_index else named or declared
        is_report = role == WG.Meta and (
            bool(self._report_name.match(name))
            or any(fold_key(v.text) in self._report_types for _, v in types)
        )
        return Identity(*self.title(path, page), role, types, is_report or role == WG.Log)

    def _is_content(self, kind: Term, value: Value, name: str) -> bool:
        if kind in self.weak_types or any(self.is_a(kind, role) for role in ROLES):
            return False
        # An unknown type that only restates the role, as `folder-index` or `hot-cache` does, is no content.
        words = snake(value.text).split("_") if kind in TYPE else ()
        return not any(word == name.lower() or self._class(word) in ROLES for word in words)

    def _types(self, page: Page) -> tuple[tuple[Term, Value], ...]:
        types, categories = [], []
        for value in page.values:
            key = fold_key(value.key)
            is_type_key = key in self._vocabulary.type_keys
            if (is_type_key or key == _CATEGORY_KEY) and not value.subkey and not is_null(value):
                linked = [name_of(link.target.partition("#")[0]) for link in value.links]
                for name in filter(fold_key, linked if value.only_links else [value.text.strip()]):
                    if is_type_key:
                        types.append((self._class(name), value))
                    elif kind := self.type_called(name):
                        categories.append((kind, value))
        return tuple(types or categories)

    def type_called(self, written: str) -> Term | None:
        """A known one, by its singular or its plural."""
        name = fold_key(written)
        endings = (("", ""), ("s", ""), ("es", ""), ("ies", "y"), ("es", "is"))
        forms = (
            name.removesuffix(plural) + singular for plural, singular in endings if name.endswith(plural)
        )
        return next(filter(None, map(self._vocabulary.types.get, forms)), None)
