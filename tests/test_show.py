"""`wikigraph show`."""

import pytest

from wikigraph import Wiki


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
