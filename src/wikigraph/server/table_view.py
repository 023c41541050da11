"""What stands behind the explorer's table: `list`, and the keys that there are to choose from."""

from collections import Counter

import msgspec

from wikigraph.base.feedback import Collected
from wikigraph.base.text import fold_key
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display
from wikigraph.graph.identity import is_null
from wikigraph.query.listing import Listing, list_pages
from wikigraph.server.sparql_box import cell, telling

_COLUMNS_AT_FIRST = 4
# The first column or the menu shows these, or they are too long to start with.
_NOT_AT_FIRST = {"title", "type", "description", "aliases"}


def page_table(compilation: Compilation, listing: Listing) -> bytes:
    """With no columns named, it has the keys that most of these pages fill in."""
    display, paths = Display(compilation), compilation.site.paths
    heard = Collected()

    def keys_of(chosen: Listing) -> list[str]:
        return _keys(compilation, [paths[row[0][0]] for row in list_pages(compilation, chosen).rows])

    with telling(compilation.project, heard):
        keys = keys_of(Listing(types=listing.types, where=listing.where))
        usual = tuple(key for key in keys if fold_key(key) not in _NOT_AT_FIRST)[:_COLUMNS_AT_FIRST]
        table = list_pages(compilation, msgspec.structs.replace(listing, columns=listing.columns or usual))
    rows = [[[cell(display, paths, term) for term in values] for values in row] for row in table.rows]
    return msgspec.json.encode(
        {"keys": keys, "columns": table.columns, "rows": rows, "sparql": table.sparql, "notes": heard.notices}
    )


def _keys(compilation: Compilation, paths: list[str]) -> list[str]:
    """The most used first, each in its first spelling."""
    counts, spellings = Counter[str](), dict[str, str]()
    for path in paths:
        values = (each for each in compilation.pages[path].values if not is_null(each))
        names = dict.fromkeys(f"{each.key}.{each.subkey}" if each.subkey else each.key for each in values)
        counts.update(list(dict.fromkeys(spellings.setdefault(fold_key(name), name) for name in names)))
    return [key for key, _ in counts.most_common() if fold_key(key)]
