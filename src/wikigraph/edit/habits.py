"""How a wiki's own pages of one type are written, for a new one to follow."""

import re
from collections import Counter

import msgspec

from wikigraph.base.rdf import DCTERMS, WG, Term
from wikigraph.base.text import fold_key
from wikigraph.edit.links import Linker
from wikigraph.graph.site import Site
from wikigraph.insight.usage import KeyUse, Usage, commonest, key_uses, usual_keys
from wikigraph.read.discover import name_of

_FEWEST_PEERS = 2  # One page shows no habit, unless it is all that there is to know of its type.
_SAMPLE_PAGES = 20
_OF_ANY_PAGE = (DCTERMS.title, DCTERMS.created, DCTERMS.modified, WG.tag, WG.status)
_LIST_ITEM = re.compile(r"\s*-\s|[^:]*:\s*\[(?!\[[^\[\]\"']*\]\]\s*$)")


class Habits(msgspec.Struct, frozen=True):
    type_key: str
    type_value: str
    keys: tuple[str, ...] = ()
    has_our_keys: bool = True  # `title` and `created`, even if they are not among `keys`.
    lists: frozenset[str] = frozenset()  # By `fold_key`, as are `links`.
    links: frozenset[str] = frozenset()
    has_heading: bool = True


def habits_of(site: Site, usage: Usage, kind: Term, path: str) -> Habits:
    """With no page of the type yet, the wiki's other typed pages show the way."""
    peers = usage.types.get(kind, {})
    typed = {each: page for pages in usage.types.values() for each, page in pages.items()}
    models = peers or ({} if kind in WG else typed)
    uses = key_uses(usage.pages) | key_uses(models)
    usual = tuple(use.name for use in usual_keys(models) if not use.looks["maps"])
    if not peers:  # Other types' own keys are not this one's.
        shared = {
            fold_key(each)
            for term in _OF_ANY_PAGE
            for each in site.project.vocabulary.spellings.get(term, ())
        }
        usual = tuple(name for name in usual if fold_key(name) in shared)
    is_own = kind not in WG and bool(models)
    with_heading = sum(any(each.level == 1 for each in page.headings[:1]) for page in models.values())
    return Habits(
        *_type_entry(site, usage, kind, path),
        keys=usual if is_own or len(peers) >= _FEWEST_PEERS else (),
        has_our_keys=not is_own,
        lists=frozenset(name for name, use in uses.items() if _is_list(site, use)),
        links=frozenset(name for name, use in uses.items() if use.is_mostly_links),
        has_heading=not is_own or 2 * with_heading >= len(models),
    )


def _type_entry(site: Site, usage: Usage, kind: Term, path: str) -> tuple[str, str]:
    vocabulary = site.project.vocabulary
    stated = [
        (each, value)
        for identity in usage.identities.values()
        for each, value in identity.types
        if fold_key(value.key) in vocabulary.type_keys
    ]
    own = [value for each, value in stated if each == kind]
    if alike := [value for value in own if not value.links or _is_one_wikilink(value.text)]:
        return Counter((value.key, value.text.strip()) for value in alike).most_common(1)[0][0]
    values = own or [value for _, value in stated]
    key = commonest(value.key for value in values) if values else next(iter(vocabulary.type_keys.values()))
    if 2 * sum(value.only_links for value in values) > len(values):
        for spelling in vocabulary.spellings.get(kind, [vocabulary.spelling(kind)]):
            found = site.resolver.link(spelling, "")
            if found.kind == "page" and fold_key(name_of(found.path)) == fold_key(spelling):
                return key, Linker(site, path).in_frontmatter(found.path)
    return key, vocabulary.spelling(kind)


def _is_one_wikilink(text: str) -> bool:
    """Other links may lead elsewhere from the new page's folder."""
    return re.fullmatch(r"\[\[[^\[\].][^\[\]]*\]\]", text.strip()) is not None


def _is_list(site: Site, use: KeyUse) -> bool:
    """A list of one reads just as that one value does, so only the text tells."""
    votes, name = [], fold_key(use.name)
    for path in list(use.pages)[:_SAMPLE_PAGES]:
        value = next(each for each in site.pages[path].values if fold_key(each.key) == name)
        line = "".join(site.text(path).split("\n", value.line)[value.line - 1 : value.line])
        votes.append(bool(_LIST_ITEM.match(line)))
    return 2 * sum(votes) > len(votes)
