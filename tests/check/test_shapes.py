import random

import pyshacl
import pytest
import rdflib
from conftest import TODAY
from rdflib import RDF, SH

from wikigraph import Wiki
from wikigraph.base.rdflib_terms import to_graph
from wikigraph.check.run import Check
from wikigraph.check.shapes import pyshacl_run
from wikigraph.check.shapes.kept_results import Validation
from wikigraph.graph.compilation import Compilation
from wikigraph.policy.project import Project

SHAPES = [
    "ex:A sh:targetClass wg:Concept ; sh:property [ sh:path ( wg:up wg:status ) ; sh:minCount 1 ] .",
    "ex:B sh:targetClass wg:Page ; "
    "sh:property [ sh:path [ sh:inversePath wg:mentions ] ; sh:class wg:Concept ] .",
    "ex:C sh:targetSubjectsOf wg:extends ; "
    "sh:property [ sh:path [ sh:oneOrMorePath wg:extends ] ; sh:maxCount 1 ] .",
    "ex:D sh:targetObjectsOf wg:supports ; sh:class wg:Entity .",
    "ex:E sh:targetClass wg:Entity ; "
    "sh:property [ sh:path wg:up ; sh:disjoint wg:extends ; sh:node ex:Live ] ."
    'ex:Live sh:property [ sh:path wg:status ; sh:in ( "active" ) ] .',
    "ex:F sh:targetClass wg:Entity ; "
    "sh:property [ sh:path [ sh:alternativePath ( wg:upOf wg:tag ) ] ; sh:minCount 2 ] .",
    "ex:G sh:targetNode <urn:w/p0> ; "
    "sh:property [ sh:path [ sh:inversePath ( wg:up wg:up ) ] ; sh:minCount 1 ] .",
    'ex:H sh:targetClass wg:Concept ; sh:sparql [ sh:select """SELECT $this ?value { $this ?p ?value . '
    '?value a <https://w3id.org/wikigraph#MissingPage> }""" ] .',
]


def random_wiki(rng):
    def link():
        return f'"[[p{rng.randrange(9)}]]"'

    files = {}
    for number in range(8):
        keys = [
            f"{key}: {link()}"
            for key in ("up", "extends", "supports", "basis_of", "superseded_by")
            if rng.random() < 0.4
        ]
        keys += [f"type: {rng.choice(['concept', 'entity', 'analysis', 'decision'])}"]
        keys += rng.sample(["status: active", "status: draft", "date: 2026-01-01", "decided_at: soon"], 2)
        files[f"p{number}.md"] = "---\n" + "\n".join(keys) + f"\n---\n## Question\n{link()}\n"
    return files


def results(report):
    def named(result, predicate):
        value = report.value(result, predicate)
        return "" if isinstance(value, rdflib.BNode) else str(value)

    parts = (SH.focusNode, SH.resultPath, SH.value, SH.sourceConstraintComponent, SH.resultSeverity)
    return sorted([named(result, part) for part in parts] for result in report.objects(None, SH.result))


@pytest.mark.parametrize("seed", range(16))
@pytest.mark.slow
def test_the_reachable_part_validates_like_the_whole_graph(folder, seed):
    rng = random.Random(seed)
    chosen = {SHAPES[seed % 8], rng.choice(SHAPES[:-1])}
    folder.configure('base = "urn:w/"').write(
        random_wiki(rng) | {"../.wiki/shapes/x.ttl": "\n".join(sorted(chosen))}
    )
    compilation = folder.compile()
    _, whole, _ = pyshacl.validate(
        Wiki(folder.wiki).to_rdflib(), shacl_graph=to_graph(compilation.project.shapes.triples)
    )
    assert results(to_graph(Validation(compilation).report())) == results(whole) != []
    every = Check(compilation, today=TODAY, kinds=["shape"]).hits
    uncached = Project(folder.wiki, cache=False)
    for path in compilation.pages:
        alone = Check(Compilation(uncached), today=TODAY, kinds=["shape"], pages=[path])
        assert alone.hits == [hit for hit in every if hit.path == path]


@pytest.mark.parametrize("shapes", [SHAPES[:-1], SHAPES], ids=["paths", "sparql"])
def test_stock_pyshacl_finds_the_same_on_the_exported_files(folder, shapes):
    folder.configure('base = "urn:w/"').write(
        random_wiki(random.Random(1)) | {"../.wiki/shapes/x.ttl": "\n".join(shapes)}
    )
    folder.run("build")
    (folder.root / "shapes.ttl").write_text(folder.run("schema", "shapes").stdout, encoding="utf-8")
    folder.run("validate", "--report", "report.ttl", exits=(1,))
    _, stock, _ = pyshacl.validate(
        str(folder.root / "graph.ttl"), shacl_graph=str(folder.root / "shapes.ttl")
    )
    ours = rdflib.Graph().parse(folder.root / "report.ttl")
    assert results(ours) == results(stock) != []
    assert (None, RDF.type, SH.ValidationReport) in ours
    assert not [
        each for each in Wiki(folder.wiki).check() if "urn:" in each.message or "http" in each.message
    ]


def test_a_project_shape_speaks_of_keys_and_finds_the_line(folder):
    shape = """ex:LiveEntityShape sh:targetClass wg:Entity ; sh:property
        [ sh:path wg:status ; sh:in ( "active" "draft" ) ; sh:severity sh:Info ],
        [ sh:path field:owner ; sh:minCount 1 ] ."""
    folder.write(
        {"a.md": "---\ntype: entity\nstatus: odd\n---\n", "b.md": "---\ntype: entity\nstatus: Draft\n---\n"}
    )
    found = Wiki(folder.write({"../.wiki/shapes/x.ttl": shape}).wiki).check(select="live-entity-shape")
    assert [(each.path, each.line, each.severity) for each in found] == [
        ("a.md", 1, "error"),
        ("a.md", 3, "info"),
        ("b.md", 1, "warning"),
        ("b.md", 3, "info"),
    ]
    assert (found[0].message, found[1].help) == ("This page has no `owner`.", "Write one of: active, draft.")


def test_a_project_file_replaces_the_built_in_one_of_its_name(folder):
    folder.write({"a.md": "---\ntype: decision\n---\n", "../.wiki/shapes/decision.ttl": ""})
    assert folder.json("validate")["findings"] == []


def test_a_subclass_inherits_the_shape(folder):
    ontology = 'ex:Ruling a owl:Class ; skos:notation "ruling" ; rdfs:subClassOf wg:Decision .'
    folder.write({"a.md": "---\ntype: ruling\n---\n", "../.wiki/ontology/x.ttl": ontology})
    assert folder.findings("decision-shape") == ["decision-shape a.md:1"] * 6
    assert "| `ruling` |  | `decided_at` | Question, Options considered" in folder.run("schema").stdout


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_validating_after_edits_equals_validating_afresh(folder, seed):
    rng = random.Random(seed)
    shapes = [SHAPES[index] for index in (0, 2, 4, 5)] + [SHAPES[1]] * (seed == 0)
    folder.write(random_wiki(rng) | {"../.wiki/shapes/x.ttl": "\n".join(shapes)})
    uncached = Project(folder.wiki, cache=False)
    for _ in range(8):
        afresh = Compilation(uncached)
        assert Validation(folder.compile()).report() == Validation(afresh).report()
        name, text = rng.choice(sorted(random_wiki(rng).items()))
        folder.write({name: text})
        if rng.random() < 0.3:
            (folder.wiki / name).unlink()


OWNED = "ex:S sh:targetClass {} ; sh:property [ sh:path {} ; sh:minCount 1 ] .".format
QUALIFIED = (
    "[ sh:path wg:up ; sh:qualifiedValueShape [ sh:class {} ] ; sh:qualifiedMinCount 1 ; {} true ]".format
)
APART = ", ".join(QUALIFIED(kind, "sh:qualifiedValueShapesDisjoint") for kind in ("wg:Entity", "wg:Page"))


@pytest.mark.parametrize(
    ("shape", "ontologies"),
    [
        (OWNED("wg:Concept", "( rdf:type ex:owner )"), ['wg:Concept ex:owner "me" .', ""]),
        (OWNED("wg:Concept", "ex:owner"), ['<urn:w/a> ex:owner "me" .', ""]),
        (OWNED("ex:Team", "rdfs:label"), ["ex:red a ex:Team .", 'ex:red a ex:Team ; rdfs:label "red" .']),
        (OWNED("ex:Team", "rdfs:label"), ["ex:red a ex:Crew . ex:Crew rdfs:subClassOf ex:Team ."]),
        ("ex:S sh:targetClass wg:Concept ; sh:closed true ; sh:property [ sh:path wg:up ] .", [""]),
        (f"ex:S sh:targetClass wg:Concept ; sh:property {APART} .", [""]),
    ],
)
def test_shapes_that_read_the_ontology_or_their_own_parts(folder, shape, ontologies):
    pages = {"a.md": "---\ntype: concept\nup: b\n---\n", "b.md": "---\ntype: entity\n---\n"}
    folder.configure('base = "urn:w/"').write(pages | {"../.wiki/shapes/x.ttl": shape})
    for ontology in ontologies:
        compilation = folder.write({"../.wiki/ontology/x.ttl": ontology}).compile()
        shapes = to_graph(compilation.project.shapes.triples)
        _, whole, _ = pyshacl.validate(Wiki(folder.wiki).to_rdflib(), shacl_graph=shapes)
        assert results(to_graph(Validation(compilation).report())) == results(whole)
        alone, every = (
            Check(folder.compile(), today=TODAY, kinds=["shape"], pages=chosen).hits
            for chosen in (["a.md"], None)
        )
        assert alone == [hit for hit in every if hit.path == "a.md"]


@pytest.fixture
def validated(monkeypatch):
    """The names of the pages that pySHACL is asked about."""
    seen, validate = [], pyshacl_run.validation_report

    def noting(compilation, nodes):
        seen.extend(compilation.site.paths[node] for node in nodes)
        return validate(compilation, nodes)

    monkeypatch.setattr(pyshacl_run, "validation_report", noting)
    return seen


def test_after_an_edit_pyshacl_sees_only_what_it_can_affect(folder, validated):
    decision = "---\ntype: decision\nsuperseded_by: {}\n---\n"
    folder.write(
        {"a.md": decision.format("c"), "b.md": decision.format("none"), "c.md": decision.format("none")}
    )
    folder.findings("decision-shape")
    validated.clear()
    assert "decision-shape a.md:3" in folder.write({"c.md": ""}).findings("decision-shape")
    assert validated == ["a.md"]


def test_a_sparql_shape_validates_only_the_page_that_is_asked_about(folder, validated):
    shape = 'ex:S sh:targetClass wg:Page ; sh:sparql [ sh:select "SELECT $this { $this ?p ?o }" ] .'
    folder.write({"../.wiki/shapes/x.ttl": shape, "a.md": "", "b.md": ""})
    hits = Check(folder.configure("").compile(), today=TODAY, kinds=["shape"], pages=["a.md"]).hits
    assert {hit.path for hit in hits} == {"a.md"} and validated == ["a.md"]
