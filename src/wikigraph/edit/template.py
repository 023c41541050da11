"""The text of a page that is being made, and what its shapes still ask of it."""

import re
from collections.abc import Sequence
from datetime import date

import yaml
from frontmatter.default_handlers import YAMLHandler

from wikigraph.base.errors import WikigraphError, did_you_mean
from wikigraph.base.rdf import DCTERMS, FIELD, TYPE, WG, Term, datatype_of, is_literal, text_of
from wikigraph.base.text import fold_key, snake
from wikigraph.edit.draft import Draft
from wikigraph.edit.habits import Habits
from wikigraph.edit.links import Linker
from wikigraph.edit.prose import inline
from wikigraph.graph.identity import TYPE_KEY, is_null
from wikigraph.graph.inference.closure import apply_axioms
from wikigraph.graph.literals import tags_in, typed_literal
from wikigraph.graph.site import Site
from wikigraph.graph.stating.pages import state_facts
from wikigraph.policy.project import Project
from wikigraph.policy.shapes import active_shapes, requirements, target_classes
from wikigraph.policy.vocabulary import ROLES
from wikigraph.read.discover import is_left_out, name_of, pattern_matcher
from wikigraph.read.links import is_url
from wikigraph.read.page import Value

Settings = Sequence[tuple[str, str]]
_KEY = re.compile(r"\w[\w .-]{0,99}")


class _Unquoted(str):
    """A number, a date, a boolean or nothing, exactly as it was typed."""


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)  # Lists are indented, as editors write them.

    def text(self, text: str) -> yaml.Node:
        needs_quotes = text.startswith("[") or not text.isprintable()
        return self.represent_scalar("tag:yaml.org,2002:str", text, '"' if needs_quotes else None)

    def unquoted(self, text: str) -> yaml.Node:
        tag = self.resolve(yaml.ScalarNode, text, (True, False))  # type: ignore[no-untyped-call]
        return self.represent_scalar(tag, str(text))


_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(_Unquoted, _Dumper.unquoted)


def content_type(site: Site, name: str) -> Term:
    """A type that the ontology declares, a shape targets, or some page already has."""
    project = site.project
    known = dict(project.vocabulary.types)
    if fold_key(name) not in known:
        targeted = (
            kind for shape in active_shapes(project.shapes) for kind in target_classes(project.shapes, shape)
        )
        used = (kind for path, page in site.pages.items() for kind, _ in site.identify(path, page).types)
        known |= {
            fold_key(project.vocabulary.spelling(kind)): kind for kind in (*targeted, *used) if kind in TYPE
        }
    known = {
        key: kind
        for key, kind in known.items()
        if not any(site.identifier.is_a(kind, role) for role in ROLES)
    }
    if fold_key(name) not in known:
        hint = did_you_mean(name, set(map(project.vocabulary.spelling, known.values())))
        raise WikigraphError(
            f"There is no type of content page '{name}'.{hint} "
            "`wikigraph schema` lists the types, and `wikigraph schema infer` proposes the wiki's own."
        )
    return known[fold_key(name)]


class PageTemplate:
    def __init__(
        self, site: Site, path: str, type_name: str, title: str, today: date, habits: Habits | None = None
    ) -> None:
        self._site, self._path, self._title = site, path, title
        self._vocabulary = vocabulary = site.project.vocabulary
        self._habits = habits = habits or Habits(next(iter(vocabulary.type_keys.values())), type_name)
        kind = vocabulary.types.get(fold_key(type_name)) or TYPE[snake(type_name)]
        self._requirements = requirements(site.project, kind)
        self._keys: dict[str, list[str]] = {habits.type_key: [habits.type_value]}
        self._fixed = {self._meaning(habits.type_key), DCTERMS.title}
        known: dict[Term, str] = {DCTERMS.title: title, DCTERMS.created: _Unquoted(today)}
        ours = [DCTERMS.title, DCTERMS.created] if habits.has_our_keys else []
        if not habits.has_heading and name_of(path) != title:
            ours.append(DCTERMS.title)
        if site.identifier.is_a(kind, WG.Decision):
            ours.append(WG.decidedAt)
        known |= dict.fromkeys((WG.decidedAt, DCTERMS.modified), _Unquoted(today))
        for key in (*map(vocabulary.spelling, ours), *habits.keys):
            if not self._spelling_in(self._keys, key):
                self._keys[key] = [known[meaning]] if (meaning := self._meaning(key)) in known else []

    def set(self, settings: Settings) -> None:
        """A key that is given twice gets a list."""
        given: dict[str, list[str]] = {}
        for key, text in settings:
            if not _KEY.fullmatch(key):
                raise WikigraphError(f"'{key}' cannot be a key. Use letters, digits, _ and -.")
            if self._meaning(key) in self._fixed:
                raise WikigraphError(f"'{key}' cannot be set: the page has its type and its title already.")
            spelled = self._spelling_in({**self._keys, **given}, key) or key
            given.setdefault(spelled, []).extend(self._values(key, text))
        self._keys |= given

    def add_required_keys(self) -> None:
        """They stay empty, unless a shape allows just one value."""
        for each in self._requirements:
            is_key = each.property in self._vocabulary.spellings or each.property in FIELD
            if is_key and not self._spelling_in(self._keys, each.name):
                is_fixed = each.value and is_literal(each.value)
                self._keys[each.name] = self._values(each.name, text_of(each.value or "")) if is_fixed else []
        for key in self._site.project.config.required_keys:
            if fold_key(key) != TYPE_KEY:
                self._keys.setdefault(self._spelling_in(self._keys, key) or key, [])

    def empty_sections(self) -> str:
        """A comment says what belongs in each, and does not count as filling it."""
        parts = []
        for each in self._requirements:
            if each.property == WG.section:
                hint = re.sub("--+", "-", " ".join(each.hint.split()))
                parts += [f"## {inline(each.name)}", *([f"<!-- {hint} -->"] if hint else [])]
        return "\n\n".join(parts)

    def text(self, body: str) -> str:
        metadata: dict[str, object] = {
            key: values if len(values) > 1 or self._is_list(key) else next(iter(values), _Unquoted())
            for key, values in self._keys.items()
        }
        keys = YAMLHandler().export(metadata, Dumper=_Dumper, sort_keys=False, width=2**30)
        heading = f"# {inline(self._title)}" if self._habits.has_heading and not body.startswith("# ") else ""
        return "\n\n".join(filter(None, (f"---\n{keys}\n---", heading, body))) + "\n"

    def _meaning(self, key: str) -> str:
        return meaning_of(self._site.project, key)

    def _spelling_in(self, keys: dict[str, list[str]], key: str) -> str | None:
        return next((each for each in keys if self._meaning(each) == self._meaning(key)), None)

    def _is_list(self, key: str) -> bool:
        return self._meaning(key) == WG.tag or fold_key(key) in self._habits.lists

    def _values(self, key: str, text: str) -> list[str]:
        known, value = self._vocabulary.keys.get(fold_key(key)), Value(key, text, 1)
        if not text:
            return []
        if re.fullmatch(r"\[[^\[\]]*\]", text):  # A list, as one would write it in the frontmatter.
            items = (item.strip().strip("\"'") for item in text[1:-1].split(","))
            return [each for item in items for each in self._values(key, item)]
        if known and known.reads == "tag":
            return tags_in(value)
        is_lenient = not known or known.is_lenient
        if is_lenient and fold_key(key) in self._habits.links and not re.search(r"[\[\]|#^]|://", text):
            link = self._as_link(text, files_first=False)
            return [f"[[{text}]]" if link == text else link]  # As its peers do, even with no such page yet.
        if known and known.is_edge:
            return [self._as_link(text, files_first=known.reads == "source")]
        is_text = known.reads == "text" if known else FIELD[snake(key)] in self._vocabulary.text_fields
        return [text if is_text or not datatype_of(typed_literal(value)) else _Unquoted(text)]

    def _as_link(self, text: str, *, files_first: bool) -> str:
        """A page's name becomes a link, so that editors follow it too."""
        if "[" in text or is_url(text):
            return text
        found = self._site.resolver.bare(text, self._path, files_first=files_first)
        if found.kind != "page" or found.anchor or found.tied:
            return text
        return Linker(self._site, self._path).in_frontmatter(found.path)


def with_new_page(draft: Draft, path: str, text: str) -> Draft:
    """Raises unless the wiki would read the file as a content page."""
    if _is_left_out(draft.site, path):
        raise WikigraphError(
            f"The wiki would leave {path} out, so it was not made. See `exclude` in the config."
        )
    edited = draft.with_text(path, text)
    page = edited.page(path)
    if page.problems:
        raise WikigraphError(
            f"{path} was not made, as it could not be read: {page.problems[0].detail}. Write less."
        )
    if edited.site.identify(path, page).role != WG.ContentPage:
        raise WikigraphError(f"{path} is a name for an index, a log or a meta page. Choose another title.")
    return edited


def _is_left_out(site: Site, path: str) -> bool:
    is_linked_away = path.startswith(tuple(each for each in site.listing.skipped if each.endswith("/")))
    return is_linked_away or path in site.listing.skipped or is_left_out(path, pattern_matcher(site.excluded))


def lacking(draft: Draft, path: str) -> str:
    """The required keys and sections that a page does not have, in words. Empty if it has them all."""
    project, site, page = draft.project, draft.site, draft.page(path)
    facts, iri = state_facts(site, {path: page}).facts, site.iris[path]
    apply_axioms(facts, project.axioms, project.axioms.premises)
    kinds = [kind for kind, _ in site.identify(path, page).types] or [WG.ContentPage]
    given = {meaning_of(project, value.key) for value in page.values if not is_null(value)}
    given |= {TYPE_KEY} if site.identify(path, page).types else set()
    keys = [key for key in project.config.required_keys if meaning_of(project, key) not in given]
    sections: list[str] = []
    for each in (each for kind in kinds for each in requirements(project, kind)):
        values = {value for subject, value in facts.pairs(each.property) if subject == iri}
        if not (each.value in values if each.value else values):
            (sections if each.property == WG.section else keys).append(each.name)
    return " and ".join(
        _listed(noun, names) for noun, names in (("key", keys), ("section", sections)) if names
    )


def _listed(noun: str, names: list[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return f"the {noun}{'s' * (len(distinct) > 1)} {', '.join(distinct)}"


def meaning_of(project: Project, key: str) -> str:
    """Equal for all spellings and synonyms of a key."""
    known = project.vocabulary.keys.get(fold_key(key))
    return known.term if known else fold_key(key)
