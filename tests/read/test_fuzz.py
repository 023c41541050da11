"""Seeded soup of everything that the readers treat specially. WIKIGRAPH_FUZZ_SEEDS runs it for longer."""

import os
import random

import pyoxigraph as ox
import pytest
import rdflib

from wikigraph import Wiki
from wikigraph.export.dataset import Dataset
from wikigraph.export.formats import write_dataset

SEEDS = range(int(os.environ.get("WIKIGRAPH_FUZZ_SEEDS", "4")))
PIECES = [
    *"[]()|\\#^!$%`<>:\"'{},&*-_ \t?/.=@~0",
    *(
        "[[",
        "]]",
        "](",
        "]:",
        "\n",
        "\n",
        "\n\n",
        "\n  ",
        "\n- ",
        "\n# ",
        "\n> ",
        "\n|-|-|\n",
        "\n---\n",
        "\n```\n",
    ),
    *(
        "$$",
        "%%",
        "<!--",
        "-->",
        "<a href=",
        "<code>",
        "</code>",
        ":: ",
        ": ",
        "[^",
        "[!contradiction]",
        "TODO:",
    ),
    *("http://", "mailto:", "doi:", "%2", "%ff", "..", "&a ", "*a", "<<: ", "\\ud800", "&#0;", "&#xD800;"),
    *(
        "é",
        "日",
        "😀",
        "\u2028",
        "\x85",
        "\xa0",
        "\x01",
        "\x0c",
        "\ufffe",
        "\r",
        "٣",
        "p1",
        "p2",
        "word",
        "2026-01-02",
    ),
    '<!-- rel="up" -->',
    "Edge-Types#",
]
KEYS = [
    "up",
    "source",
    "type",
    "title",
    "tags",
    "created",
    "category",
    "cross_wiki_link",
    "url",
    "x",
    "",
    "<<",
]


def soup(rng, most):
    return "".join(rng.choices(PIECES, k=rng.randint(0, most)))


def random_page(rng):
    fence, sign = rng.choice([("---", ": ")] * 6 + [("+++", " = "), ("", "")])
    lines = [f"{rng.choice(KEYS) or soup(rng, 2)}{sign}{soup(rng, 6)}" for _ in range(rng.randint(0, 4))]
    if not fence:
        return (
            "{\n" + ",\n".join(f'"{rng.choice(KEYS)}": "{line}"' for line in lines) + "\n}\n" + soup(rng, 60)
        )
    return "\n".join([fence, *lines, fence, soup(rng, 60)])


@pytest.mark.parametrize("seed", SEEDS)
def test_any_page_gives_valid_rdf_and_findings_on_real_lines(folder, seed):
    rng = random.Random(seed)
    pages = {f"p{number}.md": random_page(rng) for number in range(250)}
    dataset = Dataset(folder.write(pages).compile())
    expected = len(set(dataset.triples()))
    for name, extension, parser in (("turtle", "ttl", "turtle"), ("rdfxml", "rdf", "xml")):
        with (file := folder.root / f"graph.{extension}").open("wb") as stream:
            write_dataset(dataset, name, stream)
        assert len(list(ox.parse(path=file))) == expected
        assert len(rdflib.Graph().parse(file, format=parser)) >= expected * 0.99  # It merges equal values.
    for finding in Wiki(folder.wiki).check():
        assert finding.rule != "unreadable-page" or "nested" in finding.message
        assert (
            1
            <= finding.line
            <= len(pages[finding.path].replace("\r\n", "\n").replace("\r", "\n").split("\n"))
        )
