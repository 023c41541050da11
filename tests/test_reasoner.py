import random
from pathlib import Path

import owlrl
import pytest
import rdflib
from conftest import EXAMPLE, TURTLE_PREFIXES

from wikigraph import Wiki
from wikigraph.base.cache import Cache
from wikigraph.base.rdf import RDF, ntriples
from wikigraph.base.turtle import Document
from wikigraph.graph.facts import Facts
from wikigraph.graph.reason import apply_rules
from wikigraph.policy.axioms import individual_facts, rules_of, uncovered_axioms

EX = "https://example.org/ns#"


def ontology_of(text):
    document = Document()
    document.parse(TURTLE_PREFIXES + text, Path("test.ttl"), "o")
    return document


def random_axiom(rng):
    p, q, r, s = (f"ex:p{rng.randrange(5)}" for _ in range(4))
    c, d = (f"ex:C{rng.randrange(4)}" for _ in range(2))
    return rng.choice(
        [
            f"{p} owl:inverseOf {q} .",
            f"{p} a owl:SymmetricProperty .",
            f"{p} a owl:TransitiveProperty .",
            f"{p} rdfs:subPropertyOf {q} .",
            f"{p} owl:equivalentProperty {q} .",
            f"{c} rdfs:subClassOf {d} .",
            f"{c} owl:equivalentClass {d} .",
            f"{p} rdfs:domain {c} .",
            f"{p} rdfs:range {c} .",
            f"{p} owl:propertyChainAxiom ( {q} {r} ) .",
            f"{p} owl:propertyChainAxiom ( {q} [ owl:inverseOf {r} ] {s} ) .",
            f"{c} owl:disjointWith {d} . {p} a owl:AsymmetricProperty .",
            f"<urn:page:0> {p} <urn:page:1> ; a {c} .",
        ]
    )


def about_pages(triples):
    """Less what owlrl says of everything, and what RDF cannot state."""
    ours = (triple for triple in triples if triple[0].startswith("<urn:page:") and triple[2][0] != "_")
    return {(s, p, o) for s, p, o in ours if EX in p or (p == RDF.type and EX in o)}


@pytest.mark.parametrize("seed", range(60))
def test_the_rules_give_the_same_triples_as_owlrl(seed):
    rng = random.Random(seed)
    ontology = ontology_of("\n".join(random_axiom(rng) for _ in range(rng.randint(2, 9))))
    assert uncovered_axioms(ontology) == []
    facts, pages = Facts(), [f"<urn:page:{number}>" for number in range(5)]
    for _ in range(rng.randint(3, 9)):
        facts.state(rng.choice(pages), f"<{EX}p{rng.randrange(5)}>", rng.choice([*pages, '"text"']))
    facts.state(rng.choice(pages), RDF.type, f"<{EX}C{rng.randrange(4)}>")
    graph = rdflib.Graph().parse(data=ntriples([*facts.triples(), *ontology.triples]), format="nt")
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)

    apply_rules(facts, rules_of(ontology, Cache(Path("."), enabled=False)), individual_facts(ontology))

    assert about_pages([*facts.triples(), *ontology.triples]) == about_pages(
        tuple(n.n3() for n in t) for t in graph
    )


@pytest.mark.parametrize(
    "axiom",
    [
        "ex:p a owl:FunctionalProperty .",
        "ex:p a owl:InverseFunctionalProperty .",
        "ex:a owl:sameAs ex:b .",
        "owl:sameAs a owl:ObjectProperty ; skos:notation 'same_as' .",
        "ex:C owl:hasKey ( ex:p ) .",
        "ex:C owl:unionOf ( ex:D ex:E ) .",
        "ex:C rdfs:subClassOf [ owl:onProperty ex:p ; owl:allValuesFrom ex:D ] .",
        "ex:p rdfs:subPropertyOf owl:sameAs .",
        "ex:p rdfs:subPropertyOf rdfs:subClassOf .",
        "owl:Thing rdfs:subClassOf ex:C .",
        "ex:Kind rdfs:subClassOf owl:SymmetricProperty .",
    ],
)
def test_any_other_entailing_axiom_is_noticed(axiom):
    assert uncovered_axioms(ontology_of(axiom))


def test_such_an_axiom_sends_the_build_to_owlrl_with_a_notice(folder):
    axiom = (
        "ex:Backed owl:equivalentClass [ owl:onProperty wg:supportedBy ; owl:someValuesFrom wg:Concept ] ."
    )
    folder.write(
        {"a.md": "---\ntype: concept\nsupports: b\n---\n", "b.md": "", "../.wiki/ontology/x.ttl": axiom}
    )
    facts = folder.facts()
    assert {fact for fact in facts if "ex:Backed" in fact} == {"b.md a ex:Backed"}
    assert not [fact for fact in facts if "_:" in fact or "sameAs" in fact]
    assert "owl:someValuesFrom" in folder.run("build").stderr


def test_forcing_owlrl_gives_the_same_file(folder):
    fast, full = (
        folder.run("build", EXAMPLE, "-o", "-", *flags).stdout for flags in ([], ["--reasoner", "owlrl"])
    )
    assert fast == full


def test_no_infer_leaves_out_what_was_inferred():
    inverse = rdflib.URIRef("https://w3id.org/wikigraph#upOf")
    assert (None, inverse, None) in Wiki(EXAMPLE).to_rdflib()
    assert (None, inverse, None) not in Wiki(EXAMPLE).to_rdflib(infer=False)
