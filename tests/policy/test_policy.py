import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import rdflib
from conftest import TODAY, TURTLE_PREFIXES

from wikigraph import Wiki, WikigraphError
from wikigraph.base import sparql
from wikigraph.base.sparql import bind, vet
from wikigraph.policy import layers
from wikigraph.policy.notices import notice_policy
from wikigraph.policy.project import Project

CONFIG, RULE = "config.toml", "queries/lint/x.rq"
SHAPE, ONTOLOGY = "shapes/x.ttl", "ontology/x.ttl"
FIRST = TURTLE_PREFIXES.count("\n") + 1


@pytest.mark.parametrize(
    ("file", "text", "line", "cause"),
    [
        (CONFIG, "\nname = ", 2, "not valid TOML"),
        (CONFIG, "# profil = 1\nprofil = 'adr'", 2, "Did you mean 'profile'"),
        (CONFIG, "profile = 'reserch'", 1, "Did you mean 'research'"),
        (CONFIG, "\nreciprocity = 'type'", 2, "Did you mean 'typed'"),
        (CONFIG, "[limits]\nnestng = 3", 2, "Did you mean 'nesting'"),
        (CONFIG, "[limits]\nnesting = 'deep'", 2, "wrong value"),
        (CONFIG, "exclude = 'old/'", 1, "wrong value"),
        (CONFIG, "version = 2", 1, "newer wikigraph"),
        (CONFIG, "base = 'no iri'", 1, "absolute IRI"),
        (CONFIG, "index = 'nowhere'", 1, "not a page"),
        (CONFIG, "[rules]\norphans = 'off'", 2, "Did you mean 'orphan'"),
        (CONFIG, "[rules]\norphan = 'warn'", 2, "Did you mean 'warning'"),
        (CONFIG, "[rules.stale-page]\nday = 3", 2, "Did you mean 'days'"),
        (CONFIG, "[rules.stale-page]\ndays = 'many'", 2, "must be a number"),
        (CONFIG, "[ignore]\n'x/' = ['orphn']", 1, "Did you mean 'orphan'"),
        (ONTOLOGY, "ex:a a owl:Class .\nex:b ex:c .", FIRST + 1, "not valid Turtle"),
        (ONTOLOGY, "ex:a skos:notation 'a' .", None, "has no type"),
        (
            SHAPE,
            "ex:S sh:targetClass wg:Flow ;\nsh:property [ sh:path wg:up ; sh:minCont 1 ] .",
            FIRST + 1,
            "'minCount'",
        ),
        (
            SHAPE,
            "ex:S sh:targetClass wg:Flow ;\nsh:property [ sh:path wg:up ; sh:minCount 'x' ] .",
            FIRST + 1,
            "cannot be x",
        ),
        (SHAPE, "ex:S sh:targetClass wg:Flow ; sh:property [ sh:minCount 1 ] .", None, "path"),
        (
            SHAPE,
            "ex:S sh:targetClass wg:Page ; sh:property [ sh:path wg:path ; sh:pattern '(' ] .",
            None,
            "cannot be used",
        ),
        (
            SHAPE,
            "ex:S sh:targetClass wg:Flow ; sh:sparql [ sh:select 'SELECT $this {' ] .",
            FIRST,
            "syntax error",
        ),
        (
            SHAPE,
            "ex:S sh:targetClass wg:Flow ; sh:sparql [ sh:select 'SELECT $this FROM <urn:x> {}' ] .",
            FIRST,
            "network",
        ),
        (
            SHAPE,
            "ex:S sh:targetClass wg:Flow ; sh:sparql [ sh:select 'SELECT $this { SERVICE <urn:x> {} }' ] .",
            FIRST,
            "network",
        ),
        (RULE, "# message: x\nSELECT ?page {\n?page ?p }", 3, "syntax error"),
        (RULE, "SELECT ?page {\n?page a foaf:Person }", 2, "'foaf:' is not declared"),
        (RULE, "\n# severity: eror\nSELECT ?page {}", 2, "Did you mean 'error'"),
        (RULE, "# message: {valeu}\nSELECT ?page ?value {}", 1, "Did you mean 'value'"),
        (RULE, "SELECT ?p { ?p a wg:Page }", None, "SELECT of ?page"),
        (RULE, "# severty: error\nSELECT ?page {}", 1, "Did you mean 'severity'"),
        (RULE, "SELECT ?page { FILTER " + "(" * 20_000 + "1" + ")" * 20_000 + "}", None, "nested"),
        (CONFIG, "[rules]\norphan = false", 2, 'or "off"'),
        (
            SHAPE,
            "ex:S sh:targetClass wg:Flow ;\nsh:path wg:section ; sh:hasValue 'Steps' .",
            FIRST + 1,
            'Write "steps"',
        ),
        (
            SHAPE,
            "ex:p sh:declare [ sh:prefix 'a' ; sh:namespace 'urn:a> SELECT'^^xsd:anyURI ] .",
            FIRST,
            "absolute IRI",
        ),
        (RULE, "LOAD <urn:x>", None, "read-only"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_mistake_names_its_file_and_line(folder, file, text, line, cause):
    with pytest.raises(WikigraphError) as raised:
        Wiki(folder.write({"a.md": "", f"../.wiki/{file}": text}).wiki).check()
    assert f"{file}:{line}: " in str(raised.value) if line else f"{file}: " in str(raised.value)
    assert cause in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_policy_saved_another_way_reads_the_same(folder, encoding):
    files = {
        CONFIG: 'name = "Café"\nprofile = "adr"\n',
        RULE: "# message: Café\nSELECT ?page { ?page a wg:Page }\n",
    }
    folder.write(
        {f"../.wiki/{name}": text.replace("\n", "\r\n").encode(encoding) for name, text in files.items()}
    )
    assert folder.write({"a.md": ""}).compile().project.base == "urn:wiki:Café/"
    assert Wiki(folder.wiki).check(select="x")[0].message == "Café"


def test_a_project_rule_gets_its_parameters_and_today(folder):
    rule = """# severity: info
        # message: {page} was due {value}, {rank} > {least}.
        # help: Do it by {today}.
        # param: least = 1
        SELECT ?page ?property ?value ?rank {
          ?page field:due ?value ; field:rank ?rank . BIND (field:due AS ?property)
          FILTER (?value < ?today && ?rank > ?least)
        }"""
    pages = {
        f"{name}.md": f"---\nrank: {rank}\ndue: {due}\n---\n"
        for name, rank, due in [("a", 3, "2026-01-01"), ("b", 2, "2026-01-01"), ("c", 3, "2027-01-01")]
    }
    folder.write(pages | {f"../.wiki/{RULE}": rule}).configure("rules.x.least = 2")
    (found,) = Wiki(folder.wiki).check(select="x", today=TODAY)
    assert (found.severity, found.line, found.message, found.help) == (
        "info",
        3,
        "a was due 2026-01-01, 3 > 2.",
        "Do it by 2026-06-30.",
    )


def test_the_users_folder_gives_no_rules_shapes_or_ontology(folder):
    before = folder.write({"a.md": ""}).findings()
    for name in (RULE, SHAPE, ONTOLOGY):
        file = Path(os.environ["XDG_CONFIG_HOME"]) / "wikigraph" / name
        file.parent.mkdir(parents=True)
        file.write_text("broken")
    assert folder.findings() == before


def test_the_network_is_used_only_when_allowed(folder):
    requests = []

    class Endpoint(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(self.rfile.read(int(self.headers["Content-Length"])))
            body = b'{"head": {"vars": []}, "results": {"bindings": [{}]}}'
            self.send_response(200)
            self.send_header("Content-Type", "application/sparql-results+json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Endpoint) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        rule = f"SELECT ?page {{ ?page a wg:Page SERVICE <{url}> {{}} }}"
        folder.write(
            {"a.md": "", f"../.wiki/{RULE}": rule, f"../.wiki/{ONTOLOGY}": f"ex:o owl:imports <{url}> ."}
        )
        assert "--allow-service" in folder.run("lint", exits=(2,)).stderr
        assert "owl:imports is not followed" in folder.run("build").stderr
        assert requests == []
        assert "warning[x]" in folder.run("lint", "--allow-service").stdout
        server.shutdown()
    assert requests


@pytest.mark.parametrize(
    "pattern",
    [
        "sErViCe<urn:x>{}",
        "SERVICESILENT<urn:x>{}",
        "?s ?p 1SERVICE<urn:x>{}",
        "FILTER(1<2)SERVICE?x#>\n{}",
        "\\u0053ERVICE <urn:x> {}",
    ],
)
def test_no_spelling_of_service_gets_through(pattern):
    with pytest.raises(WikigraphError):
        vet(f"SELECT * {{ {pattern} }}", "query")


def test_the_word_service_is_fine_in_names_strings_and_comments():
    assert vet("SELECT ?service { ?service field:service 'SERVICE <x> {}' } # SERVICE", "query") is None


def test_binding_reaches_every_use_but_no_string_or_comment():
    query = "SELECT ?x (STR(?x) AS ?y) { ?x ?xy '?x' FILTER (BOUND($x)) } GROUP BY ?x # ?x"
    expected = (
        "SELECT (<a:b> AS ?x) (STR( <a:b> ) AS ?y) { <a:b> ?xy '?x' FILTER ( (true )) } GROUP BY (<a:b>) # ?x"
    )
    assert bind(query, {"x": "<a:b>"}).split() == expected.split()


def test_a_comparison_without_spaces_is_no_iri(folder):
    rule = "# param: hi = 9\nSELECT ?page { ?page field:n ?n FILTER(?n<?hi&&?n>1 && 0<5&&?hi>1) }"
    assert folder.write({"a.md": "---\nn: 5\n---\n", f"../.wiki/{RULE}": rule}).findings("x") == ["x a.md:1"]


def test_the_guard_sees_the_text_that_runs(folder, monkeypatch):
    folder.write({"a.md": "", f"../.wiki/{RULE}": "SELECT ?page {}"})
    monkeypatch.setattr(sparql, "bind", lambda *_: "SELECT ?page { SERVICE <urn:x> {} }")
    for run in (lambda wiki: wiki.check(select="x"), lambda wiki: wiki.query("SELECT * {}")):
        with pytest.raises(WikigraphError, match="allow-service"):
            run(Wiki(folder.wiki))


def test_a_rule_may_set_today_itself_and_an_empty_file_drops_a_rule(folder):
    rule = "SELECT ?page { VALUES ?today { 1 } ?page a wg:Page }"
    folder.write({"a.md": "", f"../.wiki/{RULE}": rule, "../.wiki/queries/lint/orphan.rq": ""})
    assert [each for each in folder.findings() if "missing-field" not in each] == ["x a.md:1"]


def test_a_config_cannot_name_a_wiki_that_it_would_not_govern(folder):
    folder.configure('wiki = "../notes"').write({"../../notes/a.md": ""})
    assert "outside the project" in folder.run("check", exits=(2,)).stderr


def test_a_misspelt_term_in_an_empty_answer_gets_a_note(folder):
    folder.write({"a.md": ""})
    assert "Did you mean 'derivedFrom'" in folder.run("query", "SELECT * { ?a wg:derived_from ?b }").stderr
    assert "Did you mean 'concept'" in folder.run("query", "by-type", "--param", "type=concpet").stderr


def test_every_kind_of_value_reaches_a_message_whole(folder):
    values = r"""(-4 1.5 2e0 true "a\tb\u0007\"c" "fr"@fr "2026-01-02"^^xsd:date wg:dependsOn UNDEF)"""
    rule = "# message: {a}|{b}|{c}|{d}|{e}|{f}|{g}|{h}|{i}\n"
    rule += f"SELECT * {{ ?page a wg:Page VALUES (?a ?b ?c ?d ?e ?f ?g ?h ?i) {{ {values} }} }}"
    (found,) = Wiki(folder.write({"a.md": "", f"../.wiki/{RULE}": rule}).wiki).check(select="x")
    assert found.message == '-4|1.5|2|true|a\tb\x07"c|fr|2026-01-02|depends_on|'


VALUE_IN_MESSAGE = {
    "sparql": """sh:sparql [ sh:message "In {?value}, {$dir}." ; sh:select
        "SELECT $this ?value ?dir { $this <https://w3id.org/wikigraph/field#dir> ?value, ?dir }" ] .""",
    "component": """sh:property [ sh:path field:dir ; ex:banned true ] .
        ex:Ban a sh:ConstraintComponent ; sh:parameter [ sh:path ex:banned ] ; sh:validator [
          a sh:SPARQLAskValidator ; sh:message "In {?value}, {$value}." ;
          sh:ask "ASK { FILTER (isIRI($value)) }" ] .""",
}


@pytest.mark.parametrize("kind", VALUE_IN_MESSAGE)
@pytest.mark.parametrize("value", [r"C:\Users\me", r"C:\new\1 {?this}"])
def test_a_shapes_message_shows_a_value_as_it_is(folder, kind, value):
    shape = f"ex:Dir a sh:NodeShape ; sh:targetSubjectsOf field:dir ; {VALUE_IN_MESSAGE[kind]}"
    folder.write({"a.md": f"---\ndir: {value}\n---\n", f"../.wiki/{SHAPE}": shape})
    folder.run("validate", "--report", "report.ttl", exits=(1,))
    messages = rdflib.Graph().parse(folder.root / "report.ttl").objects(None, rdflib.SH.resultMessage)
    assert f"In {value}, {value}." in map(str, messages)


def notices(folder, files):
    project = Project(folder.write({f"../.wiki/{name}": text for name, text in files.items()}).wiki)
    notice_policy(project)
    return project.feedback.notices


@pytest.mark.parametrize(
    ("name", "text", "dropped"),
    [
        ("ontology/edges.ttl", "ex:p a owl:ObjectProperty .", "extends"),
        ("ontology/types.ttl", "", "Concept"),
        ("shapes/decision.ttl", "", "DecisionShape"),
        ("queries/lint/orphan.rq", "SELECT ?page { ?page field:orphan true }", "the rule orphan"),
    ],
)
def test_replacing_a_built_in_file_says_what_it_drops(folder, name, text, dropped):
    [notice] = notices(folder, {name: text})
    assert notice.startswith(f".wiki/{name} replaces the built-in") and dropped in notice
    assert notices(folder, {name: (layers.BUILT_IN / name).read_bytes() + b"\n# Edited.\n"}) == []


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("lab.owl", "ontology/NAME.ttl or .wiki/shapes/NAME.ttl"),
        ("ontology/lab.omn", "ontology/NAME.ttl"),
        ("ontology/lab.ttl.txt", "ontology/NAME.ttl"),
        ("shapes/team/x.ttl", "shapes/NAME.ttl"),
        ("queries/lint/x.sparql", "queries/lint/NAME.rq"),
        ("queries/x.rq", "queries/lint/NAME.rq or"),
        ("queries/metrics/x.rq", "queries/lint/NAME.rq or"),
        ("rules/x.rq", "queries/lint/NAME.rq or"),
        ("config.yaml", "config.toml"),
    ],
)
def test_a_file_that_is_not_read_gets_a_notice(folder, name, place):
    [notice] = notices(folder, {name: ""})
    assert notice.startswith(f".wiki/{name} is not read.") and f".wiki/{place}" in notice


def test_files_that_are_read_or_are_no_policy_get_none(folder):
    quiet = """ontology/x.ttl ontology/README.md ontology/.x.ttl.swp ontology/x.ttl~ shapes/LICENSE
    queries/lint/orphan.rq queries/explore/hubs.rq dist/graph.ttl scripts/verify-ext.sh baseline.json"""
    assert notices(folder, dict.fromkeys(quiet.split(), "")) == []


def test_commands_and_the_api_give_the_notices(folder, caplog):
    folder.write({"a.md": "up:: [[Gone]]", "../.wiki/ontology/edges.ttl": ""})
    assert "edges.ttl replaces" in folder.run("check").stderr
    Wiki(folder.wiki).check()
    assert "edges.ttl replaces" in caplog.text
