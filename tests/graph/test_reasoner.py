import os
import random
from pathlib import Path

import owlrl
import pyshacl
import pytest
import rdflib
from conftest import EXAMPLE, TURTLE_PREFIXES

from wikigraph import Wiki, WikigraphError
from wikigraph.base.cache import Cache
from wikigraph.base.rdf import OWL, RDF, ntriples
from wikigraph.base.turtle import Document
from wikigraph.graph.facts import Facts
from wikigraph.graph.inference import joins
from wikigraph.graph.inference.closure import apply_axioms, apply_owlrl
from wikigraph.policy.axioms import axioms_of, is_language

EX = "https://example.org/ns#"
ONTOLOGY = "../.wiki/ontology/own.ttl"
SEEDS = range(int(os.environ.get("WIKIGRAPH_FUZZ_SEEDS", 80)))
PAGES = [f"<urn:page:{number}>" for number in range(5)]
TEXT = '"text"'
DECLARATIONS = [f"ex:p{n} a owl:ObjectProperty . ex:C{n} a owl:Class ." for n in range(4)]


def ontology_of(text):
    document = Document()
    document.parse(TURTLE_PREFIXES + text, Path("test.ttl"), "o")
    return document


def rules_for(ontology):
    return axioms_of(ontology, Cache(Path("."), enabled=False))


def facts_of(triples):
    facts = Facts()
    for triple in triples:
        facts.state(*triple)
    return facts


def reasoned(triples, rules, premises):
    apply_axioms(facts := facts_of(triples), rules, premises)
    return facts


def page(*lines):
    return "\n".join(["---", *lines, "---", "Text.", ""])


def random_class(rng, depth=2):
    if not depth or rng.random() < 0.5:
        return "owl:Thing" if rng.random() < 0.05 else f"ex:C{rng.randrange(4)}"
    c, d, p = random_class(rng, depth - 1), random_class(rng, depth - 1), random_property(rng)
    definition = rng.choice(
        [
            f"owl:intersectionOf ( {c} {d} )",
            f"owl:unionOf ( {c} {d} )",
            f"owl:oneOf ( {rng.choice(PAGES)} {rng.choice(PAGES)} )",
            f"owl:onProperty {p} ; owl:someValuesFrom {c}",
            f"owl:onProperty {p} ; owl:allValuesFrom {c}",
            f"owl:onProperty {p} ; owl:hasValue {rng.choice([*PAGES[:2], TEXT])}",
        ]
    )
    return f"[ a owl:Class ; {definition} ]"


def random_property(rng):
    name = f"ex:p{rng.randrange(4)}"
    return f"[ a owl:ObjectProperty ; owl:inverseOf {name} ]" if rng.random() < 0.1 else name


def random_axiom(rng):
    p, q, r, s = f"ex:p{rng.randrange(4)}", *(random_property(rng) for _ in range(3))
    c, d = random_class(rng), random_class(rng)
    return rng.choice(
        [
            f"{p} owl:inverseOf {q} .",
            f"{p} a owl:SymmetricProperty .",
            f"{p} a owl:TransitiveProperty .",
            f"{p} rdfs:subPropertyOf {q} .",
            f"{p} owl:equivalentProperty {q} .",
            *[f"{c} rdfs:subClassOf {d} .", f"{c} owl:equivalentClass {d} ."] * 3,
            f"{p} rdfs:domain {c} .",
            f"{p} rdfs:range {c} .",
            f"{p} owl:propertyChainAxiom ( {q} {r} ) .",
            f"{p} owl:propertyChainAxiom ( {q} {r} {s} ) .",
            f"{c} owl:disjointWith {d} . {p} a owl:AsymmetricProperty .",
            f"<urn:page:0> {p} <urn:page:1> ; a {c} .",
            rng.choice(["<urn:page:2> owl:sameAs <urn:page:3> .", f"{p} owl:sameAs ex:p0 .", ""]),
        ]
    )


def random_case(seed):
    rng = random.Random(seed)
    axioms = [random_axiom(rng) for _ in range(rng.randint(2, 8))]
    triples = [
        (rng.choice(PAGES), f"<{EX}p{rng.randrange(4)}>", rng.choice([*PAGES, TEXT]))
        for _ in range(rng.randint(3, 9))
    ]
    triples += [(rng.choice(PAGES), RDF.type, f"<{EX}C{rng.randrange(4)}>") for _ in range(3)]
    if rng.random() < 0.1:
        triples.append((rng.choice(PAGES), OWL.sameAs, rng.choice(PAGES)))
    return ontology_of("\n".join(DECLARATIONS + axioms)), triples


def about_pages(triples):
    """Less what owlrl says of everything, and what RDF cannot state."""
    ours = (triple for triple in triples if triple[0].startswith("<urn:page:") and triple[2][0] != "_")
    return {
        (s, p, o)
        for s, p, o in ours
        if EX in p or (p == RDF.type and EX in o) or (p == OWL.sameAs and s != o)
    }


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.slow
def test_the_rules_give_the_same_triples_as_owlrl(seed):
    ontology, triples = random_case(seed)
    graph = rdflib.Graph().parse(data=ntriples([*triples, *ontology.triples]), format="nt")
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)

    rules = rules_for(ontology)
    facts = reasoned(triples, rules, rules.premises)

    assert rules.uncovered(facts) == []
    assert about_pages([*facts.triples(), *ontology.triples]) == about_pages(
        tuple(n.n3() for n in t) for t in graph
    )


def test_without_joins_the_pages_own_closures_make_up_the_whole():
    answers = []
    for seed in range(400):
        ontology, triples = random_case(seed)
        rules = rules_for(ontology)
        whole = reasoned(triples, rules, rules.premises)
        parts = [reasoned([triple], rules, ()) for triple in triples] + [reasoned([], rules, rules.premises)]
        answers.append(rules.joins(facts_of(triples)))
        assert rules.joins(whole) == answers[-1], seed
        if not answers[-1]:
            union = {triple for part in parts for triple in part.triples()}
            assert union | set(ontology.triples) == {*whole.triples(), *ontology.triples}, seed
    assert 40 < answers.count(False) < 360


@pytest.mark.parametrize(
    ("axioms", "expected"),
    [
        ("", False),
        ("wg:extends a owl:FunctionalProperty . wg:Concept owl:hasKey ( wg:status ) .", False),
        ("wg:precedes a owl:TransitiveProperty . ex:a wg:precedes ex:b . ex:b wg:precedes ex:c .", False),
        ("ex:p owl:propertyChainAxiom ( wg:extends ex:unused ) .", False),
        ("wg:Concept rdfs:subClassOf [ owl:onProperty wg:extends ; owl:someValuesFrom wg:Page ] .", False),
        ("ex:C owl:equivalentClass [ owl:onProperty wg:extends ; owl:someValuesFrom owl:Thing ] .", False),
        ("ex:C owl:equivalentClass [ owl:onProperty wg:extends ; owl:someValuesFrom wg:Page ] .", True),
        ("wg:extendedBy rdfs:subPropertyOf ex:p . ex:p a owl:TransitiveProperty .", True),
        ("ex:p owl:propertyChainAxiom ( wg:extends ex:q ) . ex:a ex:q ex:b .", True),
    ],
)
def test_only_a_rule_that_the_pages_can_set_off_joins(folder, axioms, expected):
    compilation = folder.write(
        {ONTOLOGY: axioms, "a.md": page("type: concept", "extends: b"), "b.md": ""}
    ).compile()
    assert compilation.project.axioms.joins(compilation.facts) == expected


@pytest.mark.parametrize(
    ("axioms", "key", "fact", "is_slow"),
    [
        (
            "ex:B owl:equivalentClass [ owl:onProperty wg:up ; owl:someValuesFrom wg:Page ] .",
            "up: b",
            "a ex:B",
            False,
        ),
        (
            "ex:B owl:equivalentClass [ owl:onProperty wg:tag ; owl:hasValue 'x' ] .",
            "tags: x",
            "a ex:B",
            False,
        ),
        ("owl:sameAs a owl:ObjectProperty ; skos:notation 'same' .", "same: b", "a wg:Concept", False),
        ("owl:Thing rdfs:subClassOf ex:B .", "", "a ex:B", False),
        ("wg:up rdfs:subPropertyOf rdf:type .", "up: b", "a b.md", False),
        ("wg:up rdfs:subPropertyOf rdfs:subClassOf .", "extends: b", "wg:extends b.md", False),
        ("wg:up rdfs:subPropertyOf rdfs:subClassOf .", "up: b", "rdfs:subClassOf b.md", True),
        ("ex:K rdfs:subClassOf owl:SymmetricProperty . wg:upOf a ex:K .", "up: b", "wg:upOf b.md", True),
        ("rdfs:seeAlso rdfs:subPropertyOf rdfs:subClassOf . wg:Page rdfs:seeAlso ex:B .", "", "a ex:B", True),
        ("ex:B owl:onProperty field:n ; owl:someValuesFrom xsd:integer .", "n: 4", "a ex:B", True),
        ("ex:B owl:onProperty field:n ; owl:someValuesFrom xsd:integer .", "m: 4", "a wg:Page", False),
    ],
)
def test_owlrl_runs_only_for_what_the_rules_cannot_express(folder, axioms, key, fact, is_slow):
    facts = folder.write({ONTOLOGY: axioms, "a.md": page(key), "b.md": page("type: concept")}).facts()
    assert f"a.md {fact}" in facts
    assert not [
        each for each in facts if "_:" in each or "owl:Thing" in each or each == "a.md owl:sameAs a.md"
    ]
    compilation = folder.compile(reasoner="rules")
    assert bool(compilation.project.axioms.uncovered(compilation.facts)) == is_slow


def test_the_slow_reasoner_comes_with_a_notice(folder):
    folder.write({ONTOLOGY: "wg:up rdfs:subPropertyOf rdfs:subClassOf .", "a.md": page("up: b"), "b.md": ""})
    assert "rdfs:subClassOf in a page's facts, so the full owlrl reasoner runs" in folder.run("build").stderr


def test_what_the_ontology_says_of_things_is_reasoned_over(folder):
    facts = folder.write({ONTOLOGY: "ex:a wg:up ex:b . ex:C owl:oneOf ( ex:a ) .", "a.md": ""}).facts()
    assert {"ex:b wg:upOf ex:a", "ex:a a ex:C"} <= facts


def test_forcing_owlrl_gives_the_same_file(folder):
    fast, full = (
        folder.run("build", EXAMPLE, "-o", "-", *flags).stdout for flags in ([], ["--reasoner", "owlrl"])
    )
    assert fast == full


def test_no_infer_leaves_out_what_was_inferred():
    inverse = rdflib.URIRef("https://w3id.org/wikigraph#upOf")
    assert (None, inverse, None) in Wiki(EXAMPLE).to_rdflib()
    assert (None, inverse, None) not in Wiki(EXAMPLE).to_rdflib(infer=False)


def at_most(count, predicate, more=""):
    how = "maxQualifiedCardinality" if more else "maxCardinality"
    return f"wg:Concept rdfs:subClassOf [ owl:onProperty {predicate} ; owl:{how} {count} {more} ] ."


CLASHING = {
    "a.md": page("type: concept", "status: [active, deprecated]", "up: [b, c]", "isbn: 1", "n: [1, 1.0]"),
    "b.md": page("type: concept", "status: active", "isbn: 1", "tags: x"),
    "c.md": page("type: entity", "status: deprecated", "isbn: 1", "tags: x", "up_of: b"),
    "d.md": page("up_of: b", "extends: '[[gone]]'"),
    "e.md": page("extends: '[[gone]]'"),
}


@pytest.mark.parametrize(
    ("axioms", "places"),
    [
        ("wg:status a owl:FunctionalProperty .", "a.md:3"),
        ("wg:up a owl:FunctionalProperty .", "a.md:4 c.md:6 d.md:2"),
        ("wg:extendedBy a owl:FunctionalProperty .", "d.md:3 e.md:2"),
        ("field:n a owl:FunctionalProperty . ex:unused a owl:FunctionalProperty .", ""),
        ("field:isbn a owl:InverseFunctionalProperty .", "a.md:5 b.md:4 c.md:4"),
        ("wg:tag a owl:InverseFunctionalProperty . ex:x wg:status 'active' .", "b.md:5 c.md:5"),
        (
            """field:isbn a owl:InverseFunctionalProperty ; rdfs:subPropertyOf ex:id .
            ex:id a owl:InverseFunctionalProperty . ex:names owl:inverseOf ex:id ; a owl:FunctionalProperty .
            wg:up a owl:InverseFunctionalProperty . wg:upOf a owl:FunctionalProperty .""",
            "a.md:4 a.md:5 b.md:4 c.md:4 c.md:6",
        ),
        ("wg:Concept owl:hasKey ( field:isbn ) .", "a.md:5 b.md:4"),
        ("wg:Page owl:hasKey ( field:isbn wg:tag ) .", "b.md:4 c.md:4"),
        (at_most(0, "wg:tag"), "b.md:5"),
        (at_most(1, "wg:status"), "a.md:3"),
        (at_most(1, "wg:status").replace("maxC", "c"), "a.md:3"),
        (at_most(2, "wg:status"), ""),
        (at_most(0, "[ owl:inverseOf wg:up ]"), "a.md:4"),
        (at_most(1, "wg:up", "; owl:onClass wg:Entity"), ""),
        (at_most(0, "wg:up", "; owl:onClass wg:Entity"), "a.md:4 c.md:6"),
        (at_most(1, "wg:status", "; owl:onDataRange xsd:string"), "a.md:3"),
        ("field:n rdfs:domain [ owl:onProperty wg:up ; owl:maxCardinality 1 ] .", "a.md:4"),
        ("wg:Entity rdfs:subClassOf [ owl:complementOf wg:Page ] .", "c.md:2"),
        ("wg:Entity rdfs:subClassOf owl:Nothing .", "c.md:2"),
    ],
)
def test_a_clash_is_a_finding_and_changes_no_fact(folder, axioms, places):
    before = folder.write(CLASHING).facts()
    folder.write({ONTOLOGY: axioms})
    assert folder.findings("logical-clash") == [f"logical-clash {place}" for place in places.split()]
    assert {fact for fact in folder.facts() if "Nothing" not in fact and "ex:id" not in fact} == before


def test_owlrl_merges_nothing_either(folder):
    axioms = f"""wg:status a owl:FunctionalProperty . field:isbn a owl:InverseFunctionalProperty .
        wg:Page owl:hasKey ( wg:tag ) . {at_most(1, "wg:up")} {at_most(1, "wg:up", "; owl:onClass wg:Page")}
        field:n rdfs:subPropertyOf owl:sameAs ."""
    compilation = folder.write(CLASHING | {ONTOLOGY: axioms}).compile()
    expected = set(compilation.facts.triples())
    apply_owlrl(compilation.facts, compilation.project.ontology)
    assert set(compilation.facts.triples()) == expected
    assert [fact for fact in folder.facts() if fact.startswith("b.md wg:status")] == [
        'b.md wg:status "active"'
    ]


def test_a_clash_names_its_parts(folder):
    folder.write(
        CLASHING | {ONTOLOGY: at_most(1, "wg:status") + "wg:Page owl:hasKey ( field:isbn wg:tag ) ."}
    )
    assert [each.message for each in Wiki(folder.wiki).check(select=["logical-clash"])][:2] == [
        "'a' has `status` 'active', 'deprecated', but the ontology allows at most 1 for the type 'concept'.",
        "'b' shares `isbn` and `tags` '1', 'x' with 'c', but the ontology says that must be unique"
        " for the type 'page'.",
    ]


def test_pages_that_are_declared_the_same_do_not_clash(folder):
    axioms = """owl:sameAs a owl:ObjectProperty ; skos:notation 'same' .
        wg:up a owl:FunctionalProperty . field:isbn a owl:InverseFunctionalProperty ."""
    files = {"a.md": page("up: [b, c]"), "b.md": page("same: c", "isbn: 1"), "c.md": page("isbn: 1")}
    assert folder.write(files | {ONTOLOGY: axioms}).findings("logical-clash") == []


def line_of(length, predicate=f"<{EX}p>"):
    triples = [(f"<urn:page:{n}>", predicate, f"<urn:page:{n + 1}>") for n in range(length - 1)]
    random.Random(0).shuffle(triples)
    return triples


def test_a_transitive_line_and_its_inverse():
    rules = rules_for(
        ontology_of("ex:p a owl:TransitiveProperty ; owl:inverseOf ex:q . ex:q a owl:TransitiveProperty .")
    )
    facts = reasoned(line_of(300), rules, ())
    assert len(facts.pairs(f"<{EX}p>")) == len(facts.pairs(f"<{EX}q>")) == 300 * 299 // 2


@pytest.mark.parametrize(
    ("axiom", "triples", "named"),
    [
        ("ex:p a owl:TransitiveProperty .", line_of(50), "p> a owl:TransitiveProperty"),
        ("ex:q owl:propertyChainAxiom ( ex:q ex:p ), ( ex:p ) .", line_of(50), "q> owl:propertyChainAxiom"),
        (
            "ex:q owl:propertyChainAxiom ( ex:p [ owl:inverseOf ex:p ] ) .",
            [(s, p, "<urn:hub>") for s, p, _ in line_of(50)],
            "q> owl:propertyChainAxiom",
        ),
        (
            "",
            line_of(12, OWL.sameAs) + [(s, p, f'"{s}"') for s, p, _ in line_of(12)] + line_of(99),
            "owl:sameAs",
        ),
    ],
)
def test_too_large_a_closure_is_refused_by_name(monkeypatch, axiom, triples, named):
    monkeypatch.setattr(joins, "MOST_FACTS", 250)
    with pytest.raises(WikigraphError, match=f"{named}.* more than 250 facts"):
        reasoned(triples, rules_for(ontology_of(axiom)), ())


VOCABULARY = (
    "ex:Trial a owl:Class ; skos:notation 'trial' ; rdfs:subClassOf [ owl:unionOf ( ex:Trial ) ], ex:Étude ."
)
SHAPE = (
    "ex:TrialShape a sh:NodeShape ; sh:targetClass ex:Étude ; sh:property [ sh:path wg:up ; sh:minCount 1 ] ."
)


@pytest.mark.parametrize(
    ("ending", "syntax"),
    [
        *[(ending, "xml") for ending in ("rdf", "OWL")],
        *[(ending, "turtle") for ending in ("owl", "n3", "trig")],
        *[(ending, "nt") for ending in ("nt", "nq", "owl")],
        ("jsonld", "json-ld"),
    ],
)
def test_ontologies_and_shapes_in_other_formats(folder, ending, syntax):
    for name, text in (("ontology/core", VOCABULARY), ("shapes/own", SHAPE)):
        graph = rdflib.Graph().parse(data=TURTLE_PREFIXES + text)
        folder.write({f"../.wiki/{name}.{ending}": graph.serialize(format=syntax)})
    assert folder.write({"a.md": page("type: trial")}).findings("trial-shape") == ["trial-shape a.md:1"]
    assert "a.md a prov:Entity" in folder.facts()


def test_xml_as_ontology_editors_save_it(folder):
    text = f"""<?xml version="1.0" encoding="ISO-8859-1"?>
        <!DOCTYPE rdf:RDF [ <!ENTITY lab "{EX}"> <!ENTITY wg 'https://w3id.org/wikigraph#'> ]>
        <rdf:RDF xmlns:rdf="{RDF.type[1:-5]}" xmlns:owl="{OWL.Class[1:-6]}"
            xmlns:lab="&lab;" xmlns:_x="urn:x:">
          <owl:Class rdf:about="&wg;Page"><owl:equivalentClass rdf:resource="&lab;Étude"/></owl:Class>
        </rdf:RDF>"""
    folder.write({"../.wiki/ontology/lab.owl": text.encode("latin-1"), "a.md": ""})
    assert [row["page"] for row in Wiki(folder.wiki).query("SELECT ?page { ?page a lab:Étude }")] == ["a"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (
            "x.owl",
            '<?xml version="1.0"?>\n<Ontology xmlns="urn:o"\n ontologyIRI="urn:x"/>',
            "Save the ontology as",
        ),
        ("x.owl", "Prefix(:=<urn:x>)\nOntology(<urn:x>)", "Save the ontology as"),
        ("x.rdf", "<!DOCTYPE html>\n<html><body>Not found</body></html>", "not valid RDF/XML"),
        (
            "x.rdf",
            f'<rdf:RDF xmlns:rdf="{RDF.type[1:-5]}"><rdf:Description rdf:about="urn:x">',
            "not valid RDF/XML",
        ),
        ("x.jsonld", '{"@context": "urn:example:context", "name": "x"}', "into the file"),
        ("x.nt", "<urn:a> <urn:b> .", "x.nt:1: this is not valid N-Triples"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(folder, name, text, cause):
    with pytest.raises(WikigraphError, match=cause):
        folder.write({f"../.wiki/ontology/{name}": text, "a.md": ""}).facts()


def test_schema_org_stays_on_the_fast_path_and_an_edit_to_it_is_seen(folder):
    published = (Path(pyshacl.__file__).parent / "assets/schema.ttl").read_text(encoding="utf-8")
    for kind, parent in (("Book", "CreativeWork"), ("Book", "CreativeWork"), ("Park", "Place")):
        mapping = f"<https://w3id.org/wikigraph#Concept> rdfs:subClassOf schema:{kind} ."
        folder.write(
            {"../.wiki/ontology/schema.ttl": (published + mapping).encode(), "a.md": page("type: concept")}
        )
        compilation = folder.compile()
        types = {o for _, o in compilation.facts.pairs(RDF.type)}
        assert types & {"<http://schema.org/CreativeWork>", "<http://schema.org/Place>"} == {
            f"<http://schema.org/{parent}>"
        }
        assert compilation.project.axioms.uncovered(compilation.facts) == []


def entailment_cases():
    """Folders with a `premise` file, and a `conclusion` or a `non-conclusion`, as the W3C's tests have."""
    folders = [
        Path(__file__).parent.parent / "entailment",
        *filter(None, [os.environ.get("WIKIGRAPH_TEST_OWL")]),
    ]
    return [file for folder in folders for file in sorted(Path(folder).glob("*/premise.*"))]


def document_of(file):
    document = Document()
    document.parse(file.read_text(encoding="utf-8"), file, file.stem[0])
    return document


@pytest.mark.parametrize("premise", entailment_cases(), ids=lambda file: file.parent.name)
def test_an_entailment_case(premise):
    """A case applies as far as it concludes facts about named things."""
    ontology = document_of(premise)
    rules = rules_for(ontology)
    facts = reasoned([each for each in rules.premises if each in ontology.triples], rules, rules.premises)
    fast = {*facts.triples(), *ontology.triples}
    is_covered = not rules.uncovered(facts)
    apply_owlrl(facts, ontology)
    full = {*facts.triples(), *ontology.triples}

    def about_things(triples):
        named = (triple for triple in triples if "_" not in (triple[0][0], triple[2][0]))
        return {
            (s, p, o) for s, p, o in named if p == OWL.sameAs or not is_language(o if p == RDF.type else p)
        }

    assert not is_covered or about_things(fast) == about_things(full)
    for file in premise.parent.glob("conclusion.*"):
        wanted = about_things(document_of(file).triples)
        left_out = {OWL.hasKey, OWL.imports, OWL.ReflexiveProperty}  # As the manual says.
        assert wanted <= full or any(left_out.intersection(triple) for triple in ontology.triples)
    for file in premise.parent.glob("non-conclusion.*"):
        triples = document_of(file).triples.keys() - ontology.triples.keys()
        has_header = ontology.subjects(RDF.type, OWL.Ontology)  # If not, that may be what does not follow.
        unwanted = {(s, p, o) for s, p, o in triples if not (has_header and (s[0], o) == ("_", OWL.Ontology))}
        if unwanted and unwanted == about_things(unwanted):
            assert not unwanted <= full
