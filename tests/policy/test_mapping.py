"""The config's types, keys and sections, `schema infer`, and `new` in a wiki with types of its own."""

import re
import shutil
import tomllib

import pyshacl
import pytest
from conftest import REPOSITORY, TODAY
from rdflib import SH, Graph, Literal

from wikigraph import Wiki, WikigraphError
from wikigraph.base.rdf import XSD, text_of
from wikigraph.edit.new import new_page
from wikigraph.graph.literals import literal_as
from wikigraph.insight.proposal import proposed_config
from wikigraph.insight.usage import schema_in_use
from wikigraph.policy.project import Project

MANUAL = (REPOSITORY / "docs/vocabulary.md").read_text(encoding="utf-8")
CONFIG = re.search(r"(?s)```toml\n(.*?)```", MANUAL)[1].replace(
    "https://schema.org/", "https://example.org/ns#"
)
EX = '[prefixes]\nex = "https://example.org/ns#"\n'


def page(keys, body=""):
    return f"---\n{keys}\n---\n{body}"


BOOK = 'categories:\n  - "[[Books]]"\n'
SUMMARY = "## Summary\nText.\n"
VAULT = {
    "shelf/Tides.md": page(
        BOOK + 'author:\n  - "[[Gone]]"\nyear: 1992\ncreated: 2026-01-01',
        f"[[Books]]\n{SUMMARY}## 2. Pages Updated (3)\n- [[Moon]]\n### [[Sun]]\n[[Lost]] up:: [[Ada]]\n"
        "## Notes on [[Knots]]\n[[Sails]]",
    ),
    "shelf/Knots.md": page(BOOK + 'author: ["[[Ada]]"]\nyear: "2004"\ncreated: 2026-01-01', SUMMARY),
    "shelf/Sails.md": page(BOOK + "author: The Harbour Office\nyear: 2010", SUMMARY),
    **dict.fromkeys(("Books.md", "Films.md", "Moon.md", "Sun.md", "Ada.md"), "Text.\n"),
}


def grave(folder):
    return {
        (each.rule, each.path, each.line) for each in Wiki(folder.wiki).check() if each.severity != "info"
    }


def test_the_manuals_config_maps_a_vault(folder):
    before = grave(folder.write(VAULT))
    facts = folder.configure(CONFIG).facts()
    assert {
        "shelf/Tides.md a ex:Book",
        "shelf/Tides.md field:categories Books.md",
        "shelf/Tides.md ex:author missing:gone",
        'shelf/Knots.md ex:copyrightYear "2004"^^gYear',
        'shelf/Sails.md ex:author "The Harbour Office"',
        "Moon.md wg:source shelf/Tides.md",
    } <= facts
    assert {fact.split()[2] for fact in facts if " wg:sourceOf " in fact} == {
        "Moon.md",
        "Sun.md",
        "missing:lost",
    }
    assert grave(folder) == before
    assert [row["dependent"] for row in Wiki(folder.wiki).query("impact", {"page": "Tides"})] == [
        "Moon",
        "Sun",
    ]
    assert Wiki(folder.wiki).query("ASK { ?book a schema:Book }")


def test_the_printed_turtle_does_what_the_config_does(folder):
    folder.write(VAULT | {"Charts.md": page(BOOK + "year: long ago")}).configure(CONFIG)
    facts, findings = folder.facts(), folder.findings()
    assert {"book-shape Charts.md:1", "bad-value Charts.md:4"} <= set(findings)
    turtle = folder.run("schema", "mapping").stdout.encode()
    folder.configure("").write({"../.wiki/ontology/own.ttl": turtle, "../.wiki/shapes/own.ttl": turtle})
    assert (folder.facts(), folder.findings()) == (facts, findings)


def test_plain_pyshacl_finds_the_same(folder):
    folder.write(VAULT | {"Charts.md": page(BOOK, SUMMARY)}).configure(CONFIG)
    shapes = Graph().parse(data=folder.run("schema", "shapes").stdout)
    _, report, _ = pyshacl.validate(Wiki(folder.wiki).to_rdflib(), shacl_graph=shapes)
    assert [node.rpartition("/")[2] for node in report.objects(None, SH.focusNode)] == ["Charts"]


@pytest.mark.parametrize(
    ("config", "keys", "has", "lacks"),
    [
        (
            '[keys.by]\niri = "ex:by"',
            'by: ["[[b]]", 4]',
            ["ex:by b.md", 'ex:by "4"^^integer'],
            'ex:by "[[b]]"',
        ),
        ('[keys.by]\niri = "ex:by"', "by: b", ['ex:by "b"'], "ex:by b.md"),
        ("[keys.by]\nlink = true", "by: [b, none]", ["field:by b.md", 'field:by "none"'], 'field:by "b"'),
        ('[keys.by]\ninverse = "wrote"', "wrote: b", ["field:wrote b.md"], "field:by b.md"),
        ('[keys.title]\niri = "ex:name"', "title: T", ['ex:name "T"', 'dcterms:title "T"'], ""),
        ('[keys.status]\niri = "ex:is"\nlink = true', "status: b", ["ex:is b.md"], 'wg:status "b"'),
        ('[keys.parent]\niri = "wg:up"', "parent: b", ["wg:up b.md"], ""),
        ('[keys.isbn]\ndatatype = "string"', "isbn: 12", ['field:isbn "12"'], ""),
        ('[keys.y]\ndatatype = "xsd:gYear"', 'y: "[[1992]]"', ['field:y "1992"^^gYear'], ""),
        ('[types.concept]\niri = "ex:Idea"', "type: concept", ["a ex:Idea", "a wg:Concept"], ""),
        ('type_keys = ["kind"]', "kind: flow\ntype: x", ["a wg:Flow", 'field:type "x"'], "a type:x"),
    ],
)
def test_a_setting_gives_these_facts(folder, config, keys, has, lacks):
    facts = folder.configure(f"{config}\n{EX}").write({"a.md": page(keys), "b.md": ""}).facts()
    assert {f"a.md {fact}" for fact in has} <= facts and f"a.md {lacks}" not in facts


def test_a_key_with_an_inverse_is_checked_as_an_edge(folder):
    folder.configure('[keys.by]\ninverse = "wrote"\n[keys.wrote]\nlink = true')
    folder.write({"a.md": page('by: "[[b]]"\nwrote: "[[Gone]]"'), "b.md": ""})
    assert "b.md field:wrote a.md" in folder.facts()
    assert folder.findings("dead-edge", "one-way-edge") == ["one-way-edge a.md:2", "dead-edge a.md:3"]


def test_a_published_ontology_gives_a_key_its_reading(folder):
    published = "ex:knows a owl:ObjectProperty . ex:born a owl:DatatypeProperty ; rdfs:range xsd:gYear ."
    folder.configure('[keys]\nknows.iri = "ex:knows"\nborn.iri = "ex:born"')
    folder.write(
        {"../.wiki/ontology/p.ttl": published, "a.md": page("knows: [b, c]\nborn: 1992"), "b.md": ""}
    )
    assert {"a.md ex:knows b.md", 'a.md ex:born "1992"^^gYear'} <= folder.facts()
    assert folder.findings("unlinked-value") == []


@pytest.mark.parametrize(
    ("name", "taken", "refused"),
    [
        ("integer", {"007": "7", "7.0": "7", "−3": "-3"}, ["7.5", "1,000", "٣"]),
        ("unsignedByte", {"255": "255"}, ["256", "-1"]),
        ("decimal", {"7": "7", "1.10": "1.10"}, ["1,5", "1e3", "."]),
        ("double", {"1e3": "1e3"}, ["infinite"]),
        ("boolean", {"Yes": "true", "0": "false"}, ["maybe"]),
        ("gYear", {"800": "0800", "3 May 1992": "1992"}, ["92", "1990s"]),
        ("gYearMonth", {"1992-05": "1992-05", "1992-05-03": "1992-05"}, ["1992-13"]),
        (
            "dateTime",
            {"2026-03-31 14:30": "2026-03-31T14:30:00", "31 March 2026": "2026-03-31T00:00:00"},
            ["2026-03-31 25:00", "31 March 2026 14:30", "1 May 2026 9h30", "2026-02-30"],
        ),
        ("dateTimeStamp", {"2026-03-31T14:30Z": "2026-03-31T14:30:00Z"}, ["2026-03-31T14:30"]),
        ("time", {"9:30": "09:30:00"}, ["9:60"]),
        ("duration", {"PT1H30M": "PT1H30M"}, ["P", "PT", "90 min"]),
        ("anyURI", {"https://example.org/a": "https://example.org/a"}, ["see the site"]),
    ],
)
def test_a_value_takes_a_datatype_only_if_that_is_certain(name, taken, refused):
    assert {text: text_of(literal_as(text, XSD[name])) for text in taken} == taken
    assert [text for text in refused if literal_as(text, XSD[name])] == []
    assert not any(Literal(form, datatype=text_of(XSD[name])).ill_typed for form in taken.values())


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ('[keys.year]\ndatatype = "xsd:gyear"', "Did you mean 'xsd:gYear'?"),
        ('[keys.year]\ndatatyp = "xsd:gYear"', "Did you mean 'datatype'?"),
        ('[keys.year]\nlink = "yes"', "'keys.year.link' has a wrong value"),
        ('[keys.year]\nlink = true\ndatatype = "xsd:date"', "have no datatype"),
        ('[keys.year]\niri = "exx:year"', "Did you mean 'ex'?"),
        ('[keys.year]\niri = "year"', "is no IRI"),
        ('[keys.year]\niri = "wg:extend"', "Did you mean 'wg:extends'?"),
        ('[keys.year]\niri = "ex:Book"', "is a class"),
        ('[keys.year]\niri = "ex:day"', "[keys.day] has that IRI"),
        ('[keys.year]\ninverse = "status"', "holds no links"),
        ('[types.film]\niri = "wg:up"', "is a property"),
        ("[types.Book]", "also a spelling of [types.book]"),
        ('[sections."Fed pages"]\nedge = "sorce_of"', "Did you mean 'source_of'?"),
        ('[sections]\nFed = "source_of"', "a table of its own"),
        ('schema = "https://schema.org"', "End it with / or #"),
        ('wg = "https://example.org/"', "already stands for"),
    ],
)
def test_a_mistake_gets_its_line_and_a_hint(folder, mistake, words):
    start = '[types.book]\niri = "ex:Book"\nkeys = ["year"]\n[keys.day]\niri = "ex:day"\nlink = false\n'
    config = f'{start}datatype = "xsd:date"\n{EX}{mistake}'
    with pytest.raises(WikigraphError) as error:
        folder.configure(config).write({"a.md": ""}).facts()
    assert f"config.toml:{len(config.splitlines())}: " in str(error.value) and words in str(error.value)


def test_infer_proposes_what_is_in_use(folder):
    odd = page('"a.b \\"c\\"": 1\nversion: 2\ntype: "x]\\n[y"')
    text = proposed_config(folder.write(VAULT | {"odd.md": odd}).compile().site)
    assert tomllib.loads(text) == {
        "type_keys": ["type", "categories"],
        "types": {"Books": {"keys": ["author", "year"], "sections": ["Summary"]}},
        "keys": {
            "author": {"link": True},
            "year": {"datatype": "xsd:gYear"},
            'a.b "c"': {"datatype": "xsd:integer"},
            "version": {},
        },
        "sections": {"Pages Updated": {"edge": "source_of"}},
    }
    assert "[types.Books]  # 3 pages" in text
    assert tomllib.loads(proposed_config(folder.configure(text).compile().site)) == {}


def test_the_proposal_brings_no_new_warning(folder, sample_wiki):
    shutil.copytree(sample_wiki, folder.wiki, dirs_exist_ok=True, copy_function=shutil.copyfile)
    before = grave(folder.write(VAULT).configure(""))  # Any config ends the ease of a first run.
    assert grave(folder.configure(proposed_config(folder.compile().site))) <= before


def test_schema_shows_the_wikis_own_types_and_keys(folder):
    text = schema_in_use(Project(folder.write(VAULT).configure(CONFIG).wiki))
    assert "| `book` | 3 | `categories`, `author`, `year`, `created` |" in text
    assert "| `author` | 3 | links, text |" in text
    assert "| `book` | In RDF it is `schema:Book`. Also written `Books`. | `author` | Summary |" in text
    assert "| pages updated | `source_of` |" in text


def test_new_follows_the_pages_of_its_type(folder):
    project = Project(folder.write(VAULT).configure(CONFIG).wiki)
    outcome = new_page(project, "book", "Charts", [("author", "Jo Reed")], TODAY)
    assert outcome.files[0] == folder.wiki / "shelf/Charts.md"
    assert outcome.files[0].read_text() == (
        f'---\n{BOOK}author:\n  - "[[Jo Reed]]"\nyear:\ncreated: 2026-06-30\n---\n\n## Summary\n'
    )
    assert outcome.notes[0] == "Still to fill in: the section Summary."
    assert "title: Why? How?" in new_page(project, "Books", "Why? How?", [], TODAY).files[0].read_text()


def test_the_first_page_of_a_type_follows_the_other_types(folder):
    folder.write(VAULT | {"shelf/Jazz.md": page("categories: [Albums]")})
    folder.configure(CONFIG + '[types.film]\nspellings = ["Films"]')
    file = new_page(Project(folder.wiki), "film", "Gulls", [], TODAY).files[0]
    assert file == folder.wiki / "shelf/Gulls.md"
    assert file.read_text() == '---\ncategories:\n  - "[[Films]]"\n---\n'
