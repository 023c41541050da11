"""Seeded queries whose every solution has ?page, and a small wiki to ask them of."""

import random

NAMES = ("a", "b", "c", "old")
PAGES = {
    "a.md": "---\nup: '[[b]]'\n---\n[[old]] [[c]]",
    "b.md": "---\nup: '[[c]]'\nextends: '[[a]]'\n---\n",
    "c.md": "---\nup: '[[old]]'\n---\n[[c]]",
    "old.md": "",
}
_EDGES = ("wg:linksTo", "wg:up", "wg:mentions", "wg:extends")


def _triple(chance, first=None):
    ends = [first or chance.choice(["?page", "?x", "?y"]), chance.choice(["?x", "?y"])]
    if chance.random() < 0.3:
        return f"{ends[0]} a wg:Page ."
    chance.shuffle(ends)
    return f"{ends[0]} {chance.choice(_EDGES)} {ends[1]} ."


def _subquery(chance, depth):
    pattern = _group(chance, depth, _triple(chance, "?page"))
    return chance.choice(
        [
            f"SELECT ?page ?x {{ {pattern} }}",
            f"SELECT DISTINCT ?page WHERE {{ {pattern} }}",
            f"SELECT * {{ {pattern} }}",
            f"SELECT DISTINCT ?x {{ {pattern} }}",
            f"SELECT ?page (COUNT(*) AS ?n{depth}) {{ {pattern} }} GROUP BY ?page",
            f"SELECT DISTINCT ?page {{ {pattern} }} ORDER BY DESC(?page) LIMIT 2",
        ]
    )


def _element(chance, depth):
    if depth == 0:
        return _triple(chance)

    def inner():
        return _group(chance, depth - 1, _triple(chance))

    return chance.choice(
        [
            lambda: _triple(chance),
            lambda: f"OPTIONAL {{ {inner()} }}",
            lambda: f"MINUS {{ {inner()} }}",
            lambda: f"MINUS {{ {_subquery(chance, depth - 1)} }}",
            lambda: f"{{ {inner()} }} UNION {{ {inner()} }}",
            lambda: f"{{ {_subquery(chance, depth - 1)} }}",
        ]
    )()


def _group(chance, depth, required):
    elements = [required, *(_element(chance, depth) for _ in range(chance.randint(0, 2)))]
    chance.shuffle(elements)
    return " ".join(elements)


def generated_query(seed):
    chance = random.Random(seed)
    pattern = _group(chance, 2, _triple(chance, "?page"))
    test = chance.choice(
        ["", "", "FILTER (BOUND(?page) && ?x != ?page)", "FILTER NOT EXISTS { ?page wg:up ?x }"]
    )
    columns = chance.choice(["*", "?page ?x ?y", "DISTINCT ?x ?page"])
    return f"SELECT {columns} {{ {pattern} {test} }}"


# The forms that people write, which every store must get right.
USUAL = [
    "SELECT ?page { ?page a wg:Page MINUS { ?x wg:linksTo ?page } }",
    "SELECT ?page ?x { ?x wg:linksTo ?page MINUS { ?x wg:up ?page } }",
    "SELECT ?page { ?page a wg:Page FILTER NOT EXISTS { ?x wg:up ?page } }",
    "SELECT ?page ?x { ?page a wg:Page OPTIONAL { ?x wg:up ?page } }",
    "SELECT * { ?x wg:linksTo ?page }",
    "SELECT ?page (COUNT(?x) AS ?n) { ?x wg:up ?page } GROUP BY ?page",
    "SELECT ?page ?n { { SELECT ?page (COUNT(?x) AS ?n) { ?x wg:linksTo ?page } GROUP BY ?page } }",
    "SELECT ?page ?x { ?page a wg:Page { SELECT ?page ?x { ?x wg:up ?page } } }",
    "SELECT ?page ?n { ?page a wg:Page { SELECT (COUNT(?page) AS ?n) { ?page a wg:Page } } }",
    "SELECT ?page { { SELECT ?page { ?page wg:path ?path } ORDER BY ?path LIMIT 2 } }",
    "SELECT ?page { ?page a wg:Page MINUS { SELECT ?page { ?x wg:up ?page } } }",
    "SELECT ?page ?x { { ?x wg:up ?page } UNION { ?page wg:up ?x } MINUS { ?page wg:extends ?y } }",
]


def bag(rows):
    return sorted(sorted(row.items()) for row in rows)
