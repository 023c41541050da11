"""Which pages Dataview's queries list. A query is read as data, and one that we cannot follow lists none."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.text import fold_key, fold_name
from wikigraph.graph.tags import levels_of, tags_of
from wikigraph.read.discover import without_suffix
from wikigraph.read.page import Page

# ("/", a folder or a page), ("#", a tag), or a key and its value.
_Trait = tuple[str, str]

_TOKEN = lazy_pattern(r'"[^"\n]*+"|\[\[[^\[\]\n]*+\]\]|!?=|[^\s"()=!-][^\s"()=!]*+|\S')
_COMMANDS = {"from", "where", "sort", "group", "flatten", "limit"}
_NOT = ("-", "!")


class Dataview:
    def __init__(self, queries: Mapping[str, str], wiki_prefix: str) -> None:
        """With each query comes the page that has it, if only one does. That page cannot list itself."""
        self._wiki_prefix = wiki_prefix
        asked = {
            (frozenset(each), page) for text, page in queries.items() for each in _alternatives(text) if each
        }
        uses = Counter(trait for traits, _ in asked for trait in traits)
        self._wanted: dict[_Trait, list[tuple[frozenset[_Trait], str]]] = defaultdict(list)
        for traits, page in asked:  # Under its rarest trait, so that a page meets few queries.
            self._wanted[min(traits, key=uses.__getitem__)].append((traits, page))

    def lists(self, path: str, page: Page) -> bool:
        if not self._wanted:
            return False
        own = {(fold_key(value.key), fold_name(value.text)) for value in page.values}
        own |= {("#", tag) for tag in tags_of(page)}
        own |= {
            ("/", each) for top in ("", self._wiki_prefix) for each in levels_of(top + without_suffix(path))
        }
        met = (each for trait in own & self._wanted.keys() for each in self._wanted[trait])
        return any(traits <= own and holder != path for traits, holder in met)


def _alternatives(query: str) -> Iterator[set[_Trait]]:
    """A page is listed if it has all the traits of one. Its exceptions are passed over."""
    clauses: dict[str, list[str]] = defaultdict(list)
    tokens, command = _TOKEN.findall(query), ""
    for token in tokens:
        if token.lower() in _COMMANDS:
            command = token.lower()
            clauses[command].append("and")
        else:
            clauses[command].append(token)
    if (
        not tokens
        or tokens[0].lower() not in ("list", "table")
        or "limit" in clauses
        or "(" in clauses["from"]
    ):
        return
    conditions = set[_Trait]()
    for part in _split(clauses["where"], "and"):
        if len(part) == 3 and part[1] == "=" and part[2][0] == '"':
            conditions.add((fold_key(part[0]), fold_name(part[2].strip('"'))))
        elif len(part) != 3 or part[1] != "!=":
            return
    for option in _split(clauses["from"], "or") or [[]]:
        sources = [each for each in _split(option, "and") if each[0] not in _NOT and each != ['""']]
        if all(len(each) == 1 and each[0][0] in '"#' for each in sources):
            yield conditions | {_source(each[0]) for each in sources}


def _split(tokens: list[str], word: str) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for token in tokens:
        if token.lower() == word:
            parts.append([])
        else:
            parts[-1].append(token)
    return list(filter(None, parts))


def _source(token: str) -> _Trait:
    return ("#" if token[0] == "#" else "/"), fold_name(without_suffix(token.strip('"#')))
