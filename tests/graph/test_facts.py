import pytest

from wikigraph.base.rdf import WG


def about(folder, frontmatter, body="", **files):
    """What a.md states, without what every page has."""
    facts = folder.write({"a.md": f"---\n{frontmatter}\n---\n{body}", "b.md": "", "c.md": ""} | files).facts()
    usual = ("wg:path", "dcterms:", "rdfs:label", "prov:", "wg:linksTo", "wg:Page", "wg:ContentPage")
    own = (fact[5:] for fact in facts if fact.startswith("a.md "))
    return {
        fact
        for fact in own
        if not any(word in fact for word in usual) or fact.startswith(("dcterms:c", "dcterms:m"))
    }


@pytest.mark.parametrize(
    ("frontmatter", "expected"),
    [
        ("Part Of: b\nextended-by: [c.md]", {"wg:partOf b.md", "wg:extendedBy c.md"}),
        ("up: b, c", {"wg:up b.md", "wg:up c.md"}),
        ('up: "[B](b.md)"', {"wg:up b.md"}),
        ('up: "[[b]], mostly"', {"wg:up b.md", 'field:up "[[b]], mostly"'}),
        ("up: [none, N/A, null, '']\nrelated:", set()),
        (
            "source: https://a.example/x, https://b.example",
            {"wg:source https://a.example/x", "wg:source https://b.example"},
        ),
        ("status: null\naliases: ~\ntags: [null, a]", {'wg:tag "null"', 'wg:tag "a"'}),
        ("source: ſsh://x", {'field:source "ſsh://x"'}),
        ("up: a", {'field:up "a"'}),
        (
            "source: {url: 'https://example.org', page: 4}",
            {"wg:source https://example.org", 'field:source.page "4"^^integer'},
        ),
        ("type: [ADR, Field Note]", {"a wg:Decision", "a type:field_note"}),
        ('type: "[[b]]"', {"a type:b", "field:type b.md"}),
        ("category: Analyses", {"a wg:Analysis", 'field:category "Analyses"'}),
        ("category: entities\ntype: flow", {"a wg:Flow", 'field:category "entities"'}),
        ("category: cooking", {'field:category "cooking"'}),
        ("readTime: 12:30\nok: No\nn: '4'", {'field:read_time "12:30"', 'field:ok "No"', 'field:n "4"'}),
        (
            "a: -1.50\nb: True\nc: 2026-01-02",
            {'field:a "-1.50"^^decimal', 'field:b "true"^^boolean', 'field:c "2026-01-02"^^date'},
        ),
        (
            "at: 2026-01-02 03:04\nx: 2026-13-02",
            {'field:at "2026-01-02T03:04:00"^^dateTime', 'field:x "2026-13-02"'},
        ),
        (
            "version: 2\naliases: [1.0]\ntags: [2026]",
            {'field:version "2"', 'skos:altLabel "1.0"', 'wg:tag "2026"'},
        ),
        ("tags: #a #b\ncolour: #fff", {'wg:tag "a"', 'wg:tag "b"'}),
        ("tags: a, b c", {'wg:tag "a"', 'wg:tag "b c"'}),
        ('note: "see [[b]]"', {"field:note b.md", 'field:note "see [[b]]"'}),
        (
            'created: "[[2026-01-02]]"',
            {'dcterms:created "2026-01-02"^^date', "field:created missing:2026-01-02"},
        ),
        ("type: decision\ndate: 2 Jan 2026", {"a wg:Decision", 'wg:decidedAt "2026-01-02"^^date'}),
        ("date: 2026-01-02", {'field:date "2026-01-02"^^date'}),
        (
            "type: decision\ndate: 2026-01-02\ndecided_at: 2026-01-03",
            {"a wg:Decision", 'wg:decidedAt "2026-01-03"^^date', 'field:date "2026-01-02"^^date'},
        ),
    ],
)
def test_frontmatter(folder, frontmatter, expected):
    assert about(folder, frontmatter) == expected


def test_a_synonym_adds_the_canonical_section(folder):
    assert about(folder, "", "## Open questions\nOne.\n## Empty\n") == {
        'wg:section "open questions"',
        'wg:section "open follow-ups"',
    }


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("---\ntitle: T\n---\n# H", "T"),
        ("---\ntitle: Issue #42 fix\n---\n", "Issue #42 fix"),
        ("---\ntitle: T # a comment\n---\n", "T"),
        ("## Two\n# *H*", "H"),
        ("---\ntitle:\n---\n", "a"),
    ],
)
def test_title(folder, text, title):
    assert [fact for fact in folder.write({"a.md": text}).facts() if "title" in fact] == [
        f'a.md dcterms:title "{title}"'
    ]


@pytest.mark.parametrize(
    ("path", "kind", "role"),
    [
        ("x/README.md", "", "Index"),
        ("INDEX.fr.md", "", "Index"),
        ("Home_tool.md", "reference", "Index"),
        ("Home_Assistant.md", "entity", "ContentPage"),
        ("Home_Depot.md", "company", "ContentPage"),
        ("x/_index.md", "folder-index", "Index"),
        ("index.md", "concept", "Index"),
        ("x/index.md", "concept", "ContentPage"),
        ("log-2026.md", "meta", "Log"),
        ("log-scale.md", "", "ContentPage"),
        ("Claude.md", "untyped", "Meta"),
        ("x/Claude.md", "", "ContentPage"),
        ("x/lint-report-1.md", "", "Meta"),
        ("Birds.md", "MOC", "Index"),
    ],
)
def test_a_page_has_one_role(folder, path, kind, role):
    facts = folder.write({path: f"---\ntype: {kind}\n---\n"}).facts()
    assert [each for each in ("Index", "Log", "Meta", "ContentPage") if f"{path} a wg:{each}" in facts] == [
        role
    ]


def test_each_fact_keeps_its_line(folder):
    compilation = folder.write(
        {"a.md": "---\nsupports:\n  - b\n  - c\n---\n\n[[b]]", "b.md": "", "c.md": ""}
    ).compile()
    a, b, c = compilation.site.iris.values()
    line = compilation.facts.line
    assert (line(a, WG.supports, b), line(a, WG.supports, c), line(a, WG.mentions, b)) == (3, 4, 7)
    assert line(b, WG.supportedBy, a) is None
    assert compilation.facts.origin(b, WG.supportedBy, a) == (a, WG.supports, b)


def test_a_project_spells_its_own_keys(folder):
    ontology = """
        ex:tests a owl:ObjectProperty ; skos:notation "tests" ; owl:inverseOf ex:testedBy .
        ex:due a owl:DatatypeProperty ; skos:notation "due" ; rdfs:range xsd:date .
        wg:up skos:notation "parent" .
    """
    facts = about(folder, "tested_by: b\ndue: 2 Jan 2026\nparent: c", **{"../.wiki/ontology/x.ttl": ontology})
    assert facts == {"ex:testedBy b.md", 'ex:due "2026-01-02"^^date', "wg:up c.md"}


@pytest.mark.parametrize(
    ("heading", "counts"),
    [
        ("## Decision: use X", True),
        ("## Final decision (June)", True),
        ("# Decision: use X", False),
        ("## Decision log", False),
    ],
)
def test_a_subheading_that_starts_with_a_known_name(folder, heading, counts):
    assert ('wg:section "decision"' in about(folder, "", heading + "\nText.")) == counts
