"""A key or a type that a user names in `list`, as the graph has it."""

from functools import cached_property

import msgspec

from wikigraph.base.errors import WikigraphError, did_you_mean
from wikigraph.base.rdf import DCTERMS, FIELD, RDF, WG, Pair, Term, is_iri, prefixed
from wikigraph.base.text import fold_key, snake
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display, vocabulary_name
from wikigraph.graph.identity import TYPE_KEY

PAGE = "page"
# What every page has. A key of the wiki's own with such a name goes first.
_IMPLIED = {PAGE: (), "name": (), "path": (WG.path,), "sections": (WG.section,), "links": (WG.linksTo,)}


class ListedKey(msgspec.Struct, frozen=True):
    name: str
    properties: tuple[Term, ...]  # None for the page's own name.
    pairs: list[Pair]  # In the order in which the pages give them.

    @property
    def is_type(self) -> bool:
        return self.properties == (RDF.type,)

    @property
    def has_links(self) -> bool:
        return any(is_iri(value) for _, value in self.pairs)

    @property
    def has_lists(self) -> bool:
        return len(dict(self.pairs)) < len(self.pairs)

    def by_page(self) -> dict[Term, list[Term]]:
        values: dict[Term, list[Term]] = {}
        for page, value in self.pairs:
            values.setdefault(page, []).append(value)
        return values


class ListedKeys:
    def __init__(self, compilation: Compilation) -> None:
        self._compilation, self._facts = compilation, compilation.facts
        self._project, self._vocabulary = compilation.project, compilation.project.vocabulary

    @cached_property
    def _fields(self) -> dict[str, list[Term]]:
        """`imdbId` and `imdbid` are two properties, and one key."""
        fields: dict[str, list[Term]] = {}
        for term in self._facts.predicates():
            if term in FIELD:
                fields.setdefault(fold_key(self._vocabulary.spelling(term)), []).append(term)
        return fields

    @cached_property
    def _written(self) -> set[str]:
        """With the keys that no page has filled in yet."""
        values = (value for page in self._compilation.pages.values() for value in page.values)
        return {f"{each.key}.{each.subkey}" if each.subkey else each.key for each in values}

    @cached_property
    def _stated_types(self) -> set[Term]:
        identities = self._compilation.statements.identities.values()
        return {kind for identity in identities for kind, _ in identity.types}

    def key(self, name: str) -> ListedKey:
        folded, paths = fold_key(name), self._compilation.site.paths
        if folded == TYPE_KEY:
            pairs = [(s, o) for s, o in self._facts.pairs(RDF.type) if o in self._stated_types]
            return ListedKey(name, (RDF.type,), pairs)
        known = self._vocabulary.keys.get(folded)
        spellings = map(fold_key, self._vocabulary.spellings[known.term]) if known else [folded]
        # A declared key leaves in its field what its term cannot take, such as prose under an edge.
        found = [field for each in spellings for field in self._fields.get(each, ())]
        if known:
            found = [known.term] if known.term == DCTERMS.title else [known.term, *found]
        elif folded in self._vocabulary.fallbacks:
            found.append(self._vocabulary.fallbacks[folded][0].term)
        elif not found and folded in _IMPLIED:
            found = list(_IMPLIED[folded])
        elif not found:
            if folded not in map(fold_key, self._written):
                raise WikigraphError(f"No page has the key '{name}'.{self._key_hint(name)}")
            found = [FIELD[snake(name)]]
        stated, inferred = self._facts.stated, self._facts.inferred
        every = (pair for term in found for pair in (*stated.get(term, ()), *sorted(inferred.get(term, ()))))
        pairs = [pair for pair in every if pair[0] in paths]
        return ListedKey(name, tuple(dict.fromkeys(found)), pairs)

    def _key_hint(self, name: str) -> str:
        declared = {
            spelling for key in self._vocabulary.keys.values() for spelling in self._spelled(key.term)
        }
        hint = did_you_mean(name, self._written) or did_you_mean(name, declared | {PAGE, "path"})
        return hint or " `wikigraph schema` lists the keys in use."

    def _spelled(self, term: Term) -> list[str]:
        return self._vocabulary.spellings.get(term) or [vocabulary_name(self._project, term)]

    def type(self, name: str) -> Term:
        folded = fold_key(name.removeprefix("[[").removesuffix("]]"))
        used = {o for _, o in self._facts.pairs(RDF.type)}
        known = {spelling: kind for kind in sorted(used) for spelling in self._spelled(kind)}
        known |= {prefixed(kind, self._project.prefixes): kind for kind in used}
        found = self._vocabulary.types.get(folded) or next(
            (kind for spelling, kind in known.items() if fold_key(spelling) == folded), None
        )
        if found is None:
            names = {each for kind in self._stated_types for each in self._spelled(kind)}
            hint = self._as_value(folded) or did_you_mean(name, names)
            raise WikigraphError(f"No page has the type '{name}'.{hint}")
        return found

    def _as_value(self, folded: str) -> str:
        """Many vaults say what a page is under a key such as `categories`."""
        name = Display(self._compilation).name
        for fields in self._fields.values():
            for value in dict.fromkeys(value for _, value in self._facts.pairs(fields[0])):
                if fold_key(name(value)) in (folded, folded + "s"):
                    key = self._vocabulary.spelling(fields[0])
                    return f" Try --where '{key}={name(value)}', or add '{key}' to `type_keys` in the config."
        return ""
