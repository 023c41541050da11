import shutil

import networkx as nx
import pyoxigraph as ox
import pytest
import rdflib
from conftest import EXAMPLE
from rdflib import OWL, RDF, RDFS, SKOS
from rdflib.compare import isomorphic

from wikigraph import Wiki

WG = rdflib.Namespace("https://w3id.org/wikigraph#")
PARSERS = {"ttl": "turtle", "nt": "nt", "nq": "nquads", "trig": "trig", "jsonld": "json-ld", "rdf": "xml"}
AWKWARD = {
    'a "b" <c> {d} 100% #e\\f^`|.md': '---\ntitle: "\\"\\"\\" \\\\ \\r\\n\\t & <x> \\u2028 😀"\n'
    "日本 語: 1.10\n---\n[[é ?]]",
    "new\nline.md": "[x](http://a:b/c) [x](https://例え.jp/a#b#c%) "
    "<http://[::1]/[x]> [x](<doi:10/a b>) [x](http://[/)",
    "../.wiki/ontology/x.ttl": "ex:p owl:propertyChainAxiom ( wg:up wg:up ) ; rdfs:label 'p'@en .",
}


def parsed(file):
    list(ox.parse(path=file))
    dataset = rdflib.Dataset()
    dataset.parse(file, format=PARSERS[file.suffix[1:]])
    graph = rdflib.Graph()
    for s, p, o, _ in dataset.quads():
        graph.add((s, p, o))
    return graph


@pytest.mark.parametrize("extension", PARSERS)
def test_every_format_holds_the_same_triples(folder, extension):
    folder.write(AWKWARD).run("build", "-o", f"out.{extension}")
    assert isomorphic(parsed(folder.root / f"out.{extension}"), Wiki(folder.wiki).to_rdflib())


def test_what_xml_cannot_hold_still_gives_valid_xml(folder):
    folder.write({"a.md": '---\ntitle: "a\\x01b"\n2024: x\n"?": y\n😀: "[[b]]"\n---\n'})
    folder.run("build", "-o", "out.rdf")
    folder.run("build", "-o", "out.graphml")
    assert rdflib.Literal("a\ufffdb") in set(parsed(folder.root / "out.rdf").objects())
    assert nx.read_graphml(folder.root / "out.graphml").number_of_edges() == 1


def test_sample_wikis_parse_in_both_libraries(folder, sample_wiki):
    folder.run("build", sample_wiki)
    assert len(set(parsed(folder.root / "graph.ttl").subjects(RDF.type, WG.Page))) >= 25


@pytest.mark.parametrize("name", ["turtle", "trig", "nquads", "jsonld", "rdfxml", "graphml"])
def test_output_is_the_same_bytes_anywhere(folder, tmp_path, name):
    shutil.copytree(EXAMPLE.parent, tmp_path / "copy")
    for page in (tmp_path / "copy").rglob("*.md"):
        page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))
    one = folder.run("build", EXAMPLE, "-o", "-", "--format", name, env={"PYTHONHASHSEED": "1"})
    other = folder.run(
        "build",
        tmp_path / "copy/wiki",
        "-o",
        "-",
        "--format",
        name,
        env={"PYTHONHASHSEED": "2", "LC_ALL": "C"},
    )
    assert one.stdout == other.stdout


@pytest.mark.parametrize("extension", ["nq", "trig"])
def test_inferred_triples_have_a_graph_of_their_own(folder, extension):
    folder.write({"a.md": "up:: [[b]]", "b.md": ""}).run("build", "--base", "urn:x/", "-o", f"g.{extension}")
    graphs = {
        quad.predicate.value: quad.graph_name.value for quad in ox.parse(path=folder.root / f"g.{extension}")
    }
    assert (graphs[str(WG.up)], graphs[str(WG.upOf)]) == ("urn:x/", "urn:x/.inferred")


def test_the_export_stands_alone_and_holds_nothing_private(folder):
    graph = Wiki(folder.write({"a.md": "---\ntype: recipe\nserves: 4\n---\n"}).wiki).to_rdflib()
    assert (
        rdflib.URIRef("https://w3id.org/wikigraph/field#serves"),
        RDF.type,
        OWL.AnnotationProperty,
    ) in graph
    assert (rdflib.URIRef("https://w3id.org/wikigraph/type#recipe"), RDF.type, OWL.Class) in graph
    assert (WG.extends, OWL.inverseOf, WG.extendedBy) in graph
    assert "private" not in graph.serialize(format="nt")


def test_every_term_has_a_label_and_a_definition(folder):
    graph = Wiki(
        folder.configure('profile = ["research", "docs", "personal"]').write({"a.md": ""}).wiki
    ).to_rdflib()
    terms = {
        term
        for kind in (OWL.Class, OWL.ObjectProperty, OWL.DatatypeProperty)
        for term in graph.subjects(RDF.type, kind)
        if not graph.value(term, RDFS.isDefinedBy)
    }
    assert len(terms) > 60
    assert [
        term for term in terms if not (graph.value(term, RDFS.label) and graph.value(term, SKOS.definition))
    ] == []


def test_networkx_has_pages_and_their_edges(folder):
    folder.configure('base = "urn:x/"').write(
        {"a.md": "---\ntype: concept\nup: b\n---\n[[Gone]]", "b.md": ""}
    )
    graph = Wiki(folder.wiki).to_networkx()
    assert graph.nodes["urn:x/a"] == {
        "kind": "page",
        "name": "a",
        "path": "a.md",
        "title": "a",
        "role": "content_page",
        "type": "concept",
    }
    assert set(graph.edges(keys=True, data="inferred")) == {
        ("urn:x/a", "urn:x/b", "up", False),
        ("urn:x/b", "urn:x/a", "up_of", True),
        ("urn:x/a", "urn:x/.missing/gone", "mentions", False),
    }


def test_the_summary(folder):
    done = folder.write({"a.md": "---\nup: b\nx: a: b\n---\n", "b.md": b"\0", "raw/c.md": ""}).run("build")
    assert done.stdout == ""
    for part in (
        "2 pages",
        "13 stated and 3 inferred",
        "1 folder: raw/",
        "2 reading problems",
        "a.md:3: bad-frontmatter",
    ):
        assert part in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "nowhere does not exist"),
        (["wiki/a.md"], "is a file"),
        (["-o", "graph.xyz"], "--format"),
        (["--format", "turtel"], "Did you mean 'turtle'"),
        (["-o", "wiki/a.md", "--format", "turtle"], "would be a page"),
        (["-o", "wiki/a.md/x.ttl"], "could not be written"),
        (["--base", "not an iri"], "absolute IRI"),
    ],
)
def test_a_build_that_cannot_run_says_why(folder, arguments, cause):
    assert cause in folder.write({"a.md": ""}).run("build", *arguments, exits=(2,)).stderr
    assert (folder.wiki / "a.md").read_text() == ""


def test_version_and_completion(folder):
    assert folder.run("--version").stdout.startswith("wikigraph 0.")
    words = {"_WIKIGRAPH_COMPLETE": "bash_complete", "COMP_WORDS": "wikigraph bu", "COMP_CWORD": "1"}
    assert folder.run(env=words).stdout.strip() == "plain,build"


def test_no_output_reaches_a_page_through_a_link(folder):
    (folder.write({"a.md": "Mine."}).root / "graph.ttl").symlink_to("wiki/a.md")
    for arguments in (["build"], ["build", "-o", "graph.ttl"], ["validate", "--report", "graph.ttl"]):
        folder.run(*arguments, exits=(2,))
    assert (folder.wiki / "a.md").read_text() == "Mine."


def test_json_ld_keeps_an_iri_that_looks_like_a_prefixed_name(folder):
    own = {"../.wiki/ontology/x.ttl": "ex:a rdfs:seeAlso <type:odd> ."}
    folder.write({"a.md": "---\ntype: odd\n---\n"} | own).run("build", "-o", "out.jsonld")
    graph = parsed(folder.root / "out.jsonld")
    assert rdflib.URIRef("type:odd") in set(graph.objects())
    assert isomorphic(graph, Wiki(folder.wiki).to_rdflib())


def test_a_borrowed_term_is_declared_unless_the_project_does_and_is_no_edge(folder):
    own = "dcterms:source a owl:AnnotationProperty . ex:p a owl:DatatypeProperty ; rdfs:subPropertyOf ex:q ."
    wiki = Wiki(folder.write({"a.md": "up:: [[b]]", "b.md": "", "../.wiki/ontology/x.ttl": own}).wiki)
    graph = wiki.to_rdflib()
    terms = (rdflib.DCTERMS.isPartOf, rdflib.DCTERMS.source, rdflib.URIRef("https://example.org/ns#q"))
    kinds = [list(graph.objects(term, RDF.type)) for term in terms]
    assert kinds == [[OWL.ObjectProperty], [OWL.AnnotationProperty], [OWL.DatatypeProperty]]
    assert not [row for row in wiki.query("neighborhood", {"page": "a"}) if "dcterms" in row["edge"]]
