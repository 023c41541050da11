"""`wikigraph show`."""

import pytest

from wikigraph import Wiki
from wikigraph.insight.show import describe_page, page_text


@pytest.fixture
def linked(folder):
    return folder.write(
        {
            "notes/A.md": '---\ntype: concept\nextends: "[[B]]"\nowner: "[[Nobody]]"\n---\n\nSee https://example.org/x\n',
            "B.md": "# Bee\n\nBack to [[A]].\n",
            "C.md": "---\ncontradicts: A\n---\n",
        }
    )


def edges(folder, name):
    keys = ("direction", "edge", "other", "path", "line", "reason")
    return [tuple(edge[key] for key in keys) for edge in folder.json("show", name)["edges"]]


def test_edges_both_ways_with_their_line_or_reason(linked):
    assert edges(linked, "A") == [
        ("out", "contradicts", "C", "C.md", 2, "`contradicts` is symmetric"),
        ("out", "extends", "B", "notes/A.md", 3, None),
        ("out", "owner", "Nobody", "notes/A.md", 4, None),
        ("out", "mentions", "https://example.org/x", "notes/A.md", 7, None),
        ("in", "contradicts", "C", "C.md", 2, None),
        ("in", "extended_by", "B", "notes/A.md", 3, "inverse of `extends`"),
        ("in", "mentions", "B", "B.md", 3, None),
    ]


def test_text(linked):
    lines = [" ".join(line.split()) for line in linked.run("show", "A").stdout.splitlines()]
    assert lines[:2] == ["A", "notes/A.md (concept)"]
    assert "owner Nobody (missing) notes/A.md:4" in lines
    assert "B extended_by inferred: inverse of `extends` at notes/A.md:3" in lines


@pytest.mark.parametrize("name", ["b", "[[B|text]]", "B.md", "wiki/B.md", "Bee", "B#Part"])
def test_a_page_is_named_as_in_a_link_or_by_path(linked, name):
    assert linked.json("show", name)["path"] == "B.md"


def test_an_unknown_page(folder):
    folder.write({"Tree Canopy.md": "Text."})
    assert "Did you mean 'Tree Canopy'?" in folder.run("show", "Tree Canopi", exits=(2,)).stderr


def test_reasons_from_a_projects_axioms(folder):
    ontology = """
        ex:within a owl:ObjectProperty, owl:TransitiveProperty ; skos:notation "within" .
        ex:refines a owl:ObjectProperty ; skos:notation "refines" ; rdfs:subPropertyOf wg:extends ."""
    folder.write({"../.wiki/ontology/more.ttl": ontology, "c.md": "Text."})
    folder.write({"a.md": "---\nwithin: b\nrefines: b\n---\n", "b.md": "---\nwithin: c\n---\n"})
    found = edges(folder, "a")
    assert ("out", "within", "c", None, None, "`within` is transitive") in found
    assert ("out", "extends", "b", "a.md", 3, "implied by `refines`") in found


def test_page_text_cannot_drive_the_terminal(folder):
    folder.write({"a.md": "# Red \x1b[31m\n\n[[b\x1b[2J]]\n"})
    text = folder.run("show", "a").stdout
    assert "Red" in text and "\x1b" not in text


def test_every_backlink_of_a_hub_is_shown(folder, sample_wiki):
    wiki = Wiki(sample_wiki)
    hub = wiki.query("hubs")[0]["hub"]
    shown = folder.json("show", hub, "--wiki", sample_wiki)["edges"]
    stated = {edge["other"] for edge in shown if edge["direction"] == "in" and not edge["inferred"]}
    assert stated - {hub} == {row["from"] for row in wiki.query("backlinks", {"page": hub})}


def routes(folder, name):
    found = describe_page(folder.compile(), name).edges
    return {(edge.direction, edge.edge, edge.other): " ".join(edge.via) for edge in found if edge.via}


def test_transitivity_is_explained_by_the_pages_in_between(folder):
    axioms = "wg:extends a owl:TransitiveProperty . wg:extendedBy a owl:TransitiveProperty ."
    keys = {"a": "extends: b", "b": "extends: c", "c": "", "d": "extended_by: c"}
    folder.write({f"{name}.md": f"---\n{key}\n---\n" for name, key in keys.items()})
    assert routes(folder.write({"../.wiki/ontology/more.ttl": axioms}), "a") == {
        ("out", "extends", "c"): "b",
        ("out", "extends", "d"): "b c",
        ("in", "extended_by", "c"): "b",
        ("in", "extended_by", "d"): "c b",
    }


def test_so_is_a_chain(folder):
    axioms = "wg:supports owl:propertyChainAxiom ( wg:up wg:extends [ owl:inverseOf wg:defines ] ) ."
    keys = {"a": "up: [b, x]", "b": "extends: c", "c": "", "d": "defines: c", "x": ""}
    folder.write({f"{name}.md": f"---\n{key}\n---\n" for name, key in keys.items()})
    folder.write({"../.wiki/ontology/more.ttl": axioms})
    assert routes(folder, "d") == {("in", "supports", "a"): "b c", ("out", "supported_by", "a"): "c b"}
    text = page_text(describe_page(folder.compile(), "a"))
    assert "inferred: chain of `up` then `extends` then `defines` backwards, through b → c" in text


def test_a_long_route_is_cut_short_in_text(folder):
    folder.write({f"p{n}.md": f"---\nup: p{(n + 1) % 10}\n---\n" for n in range(10)})
    folder.write({"../.wiki/ontology/more.ttl": "wg:up a owl:TransitiveProperty ."})
    assert routes(folder, "p0")["out", "up", "p0"] == "p1 p2 p3 p4 p5 p6 p7 p8 p9"
    assert "through p1 → p2 → p3 → p4 → (3 more) → p8" in page_text(describe_page(folder.compile(), "p0"))
