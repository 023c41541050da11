"""The types and keys that a wiki's content pages really use, whether or not anything declares them."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import WG, Term, datatype_of, local_name
from wikigraph.base.text import fold_key, markdown_text, shorten
from wikigraph.graph.identity import Identity, is_null
from wikigraph.graph.literals import typed_literal
from wikigraph.graph.site import Site
from wikigraph.policy.project import Project
from wikigraph.policy.prose import prose_schema
from wikigraph.read.links import is_url
from wikigraph.read.page import Page, Value

_MOST_ROWS = 60
_MOST_KEYS_OF_A_TYPE = 20
_LOOKS = {
    "integer": "numbers",
    "decimal": "numbers",
    "date": "dates",
    "dateTime": "dates",
    "boolean": "booleans",
}


def commonest(names: Iterable[str]) -> str:
    return Counter(names).most_common(1)[0][0]


def look_of(value: Value) -> str:
    """Links, numbers, dates, booleans, URLs, maps or text."""
    if value.subkey:
        return "maps"
    if value.only_links:
        return "links"
    if is_url(value.text):
        return "URLs"
    return _LOOKS.get(local_name(datatype_of(typed_literal(value)) or "<>"), "text")


class KeyUse:
    def __init__(self) -> None:
        self.values: list[Value] = []
        self.pages: dict[str, None] = {}

    @property
    def name(self) -> str:
        return commonest(value.key for value in self.values)

    @cached_property
    def filled(self) -> list[Value]:
        return [value for value in self.values if not is_null(value)]

    @cached_property
    def looks(self) -> Counter[str]:
        return Counter(map(look_of, self.filled))

    @property
    def is_mostly_links(self) -> bool:
        return 2 * self.looks["links"] > len(self.filled)


def key_uses(pages: dict[str, Page]) -> dict[str, KeyUse]:
    """By `fold_key`, in the order in which they first appear."""
    uses: dict[str, KeyUse] = {}
    for path, page in pages.items():
        for value in page.values:
            use = uses.get(name := fold_key(value.key)) or uses.setdefault(name, KeyUse())
            use.values.append(value)
            use.pages[path] = None
    uses.pop("", None)
    return uses


class Usage:
    def __init__(self, site: Site) -> None:
        identities = {path: site.identify(path, page) for path, page in site.pages.items()}
        self.identities: dict[str, Identity] = {
            path: each for path, each in identities.items() if each.role == WG.ContentPage
        }
        self.pages = {path: site.pages[path] for path in self.identities}

    @cached_property
    def keys(self) -> list[KeyUse]:
        """The most used first, as with `types`."""
        return sorted(key_uses(self.pages).values(), key=lambda use: -len(use.pages))

    @cached_property
    def types(self) -> dict[Term, dict[str, Page]]:
        found: dict[Term, dict[str, Page]] = {}
        for path, identity in self.identities.items():
            for kind, _ in identity.types:
                found.setdefault(kind, {})[path] = self.pages[path]
        return dict(sorted(found.items(), key=lambda each: -len(each[1])))


def usual_keys(pages: dict[str, Page]) -> list[KeyUse]:
    """Those that more than half of the pages have."""
    return [use for use in key_uses(pages).values() if 2 * len(use.pages) > len(pages)]


def schema_in_use(project: Project) -> str:
    """The schema in prose, led by the wiki's own types and keys."""
    try:
        site = Site(project)
    except WikigraphError as error:  # A wiki with no page yet has a schema too.
        project.feedback.notice(str(error))
        return prose_schema(project)
    return prose_schema(project, _usage_section(site))


def _usage_section(site: Site) -> str:
    usage, vocabulary = Usage(site), site.project.vocabulary
    types = [
        (
            _code(vocabulary.spelling(kind)),
            f"{len(pages):,}",
            ", ".join(_code(use.name) for use in usual_keys(pages)[:_MOST_KEYS_OF_A_TYPE]),
        )
        for kind, pages in usage.types.items()
    ]
    keys = [
        (_code(use.name), f"{len(use.pages):,}", ", ".join(look for look, _ in use.looks.most_common()))
        for use in usage.keys
    ]
    tables = _table(("Type", "Pages", "Usual keys"), types) + _table(("Key", "Pages", "Holds"), keys)
    return "\n".join(["## In use in this wiki", "", *tables]) if tables else ""


def _code(name: str) -> str:
    is_plain = name.isprintable() and not {"`", "|"} & set(name)
    return f"`{shorten(name)}`" if is_plain else markdown_text(shorten(name))


def _table(head: tuple[str, ...], rows: list[tuple[str, str, str]]) -> list[str]:
    lines = [f"| {' | '.join(row)} |" for row in (head, ("---",) * len(head), *rows[:_MOST_ROWS])]
    more = [f"And {len(rows) - _MOST_ROWS:,} rarer ones.", ""] if len(rows) > _MOST_ROWS else []
    return [*lines, "", *more] if rows else []
