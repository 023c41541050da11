"""What wikigraph writes, in the hands of the tools that it is written for."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import EXAMPLE, REPOSITORY, Folder
from npm_tools import node
from servers import program

from wikigraph.policy.layers import known_profiles

pytestmark = pytest.mark.slow

ROTTEN = {"a b.md": "---\ntype: decision\nup: '[[{0} Gone]]'\n---\n[[Lost]] [[Lost]]", "é.md": "TODO"}
# One rule would fetch every address in the file.
OFFLINE = """<Properties><Properties Key="SARIF2006.UrisShouldBeReachable.Options">
<Property Key="RuleEnabled" Value="Disabled" Type="Driver.RuleEnabledState" /></Properties></Properties>"""


def sarif(folder):
    return json.loads(folder.run("check", "--format", "sarif", exits=(0, 1)).stdout)


def sarif_errors(log, folder):
    # The package's own launcher hands its arguments to a shell, which would split them at the `;`.
    validator = node("@microsoft/sarif-multitool", "console.log(tool)").strip()
    folder.mkdir()
    (folder / "in.sarif").write_text(json.dumps(log))
    (folder / "offline.xml").write_text(OFFLINE)
    options = ["--rule-kind", "Sarif;Gh", "--config", "offline.xml", "--output", "out.sarif"]
    env = os.environ | {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}  # So that it needs no libicu.
    subprocess.run(
        [validator, "validate", "in.sarif", *options], cwd=folder, env=env, check=True, timeout=300
    )
    results = json.loads((folder / "out.sarif").read_bytes())["runs"][0]["results"]
    return {each["ruleId"] for each in results if each.get("level") == "error"}


def test_microsofts_validator_takes_the_sarif_by_githubs_rules(folder, tmp_path):
    own = {"../.wiki/queries/lint/bare.rq": "SELECT ?page { ?page a wg:Page }"}
    log = sarif(folder.write(ROTTEN | own))
    assert {"bare", "dead-link", "decision-shape"} <= {each["ruleId"] for each in log["runs"][0]["results"]}
    assert sarif_errors(log, tmp_path / "whole") == set()
    del log["runs"][0]["tool"]["driver"]["rules"][0]["fullDescription"]
    assert sarif_errors(log, tmp_path / "broken") == {"GH2012"}


def test_an_alert_keeps_its_fingerprint_when_its_line_moves(folder):
    def fingerprints():
        results = sarif(folder)["runs"][0]["results"]
        return sorted(each["partialFingerprints"]["primaryLocationLineHash"] for each in results)

    folder.write({"a.md": "[[Lost]]\n\n[[Lost]]\n[[Gone]]"})
    before = fingerprints()
    folder.write({"a.md": "New.\n\n[[Lost]]\n\n[[Lost]]\n[[Gone]]"})
    assert fingerprints() == before and len(set(before)) == len(before) > 1


def test_sarif_keeps_the_gravest_results_that_github_would(folder):
    links = "\n".join(f"[[{number}]]" for number in range(5001))
    folder.write({"a.md": links, "z.md": "up:: [[Gone]]"})
    done = folder.run("check", "--format", "sarif", "--select", "dead-link,dead-edge", exits=(1,))
    results = json.loads(done.stdout)["runs"][0]["results"]
    assert (len(results), results[0]["ruleId"]) == (5000, "dead-edge")
    assert "5,000 of 5,002" in done.stderr


@pytest.mark.parametrize(
    "command",
    [
        ("check", "--format", "json"),
        ("check", "--format", "sarif"),
        ("query", "SELECT ?t { ?page dcterms:title ?t }", "--format", "json"),
        ("build", "-o", "-", "--format", "jsonld"),
    ],
)
def test_json_gives_a_ci_log_no_command(folder, command):
    folder.write({"a.md": "---\ntitle: '###[error]\u202e'\ncreated: '##[error]'\n---\n"})
    printed = folder.run(*command, exits=(0, 1)).stdout
    assert "##[" not in printed and "\u202e" not in printed
    assert "sarif" in command or "##[error]" in str(json.loads(printed))


def test_json_ld_can_be_framed_by_type(folder):
    decision = "---\ntype: decision\ndecided_at: 2026-03-01\nup: '[[b]]'\n---\n# Use clay"
    folder.write({"a.md": decision, "b.md": "# Soil"}).run("build", "-o", "out.jsonld")
    script = """const graph = JSON.parse(require('fs').readFileSync(process.argv[1]));
    tool.frame(graph, {'@context': graph['@context'], '@type': 'wg:Decision'}, {safe: true})
        .then(framed => console.log(JSON.stringify(framed)));"""
    framed = json.loads(node("jsonld", script, folder.root / "out.jsonld"))
    assert (framed["@id"], framed["dcterms:title"]) == ("urn:wiki:project/a", "Use clay")
    assert framed["wg:decidedAt"] == {"@type": "xsd:date", "@value": "2026-03-01"}
    assert framed["wg:up"]["@id"] == "urn:wiki:project/b"


def test_the_ontology_is_in_owl_2_dl_and_rl_and_a_graph_leaves_them_only_by_its_dates(folder):
    jars = Path("/usr/share/java")
    if not (jars / "owlapi-api.jar").exists() or not shutil.which("javac"):
        pytest.skip("needs Debian's libowlapi-java and default-jdk-headless")
    folder.write({"a.md": ""}).configure(f"profile = {sorted(known_profiles())}")
    (folder.root / "ontology.ttl").write_text(folder.run("schema", "ontology").stdout, encoding="utf-8")
    folder.run("build", EXAMPLE, "-o", "graph.ttl")
    command = ["java", "-cp", jars / "*", REPOSITORY / "tests/OwlProfiles.java", "ontology.ttl", "graph.ttl"]
    done = subprocess.run(command, cwd=folder.root, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    violations = done.stdout.splitlines()
    assert [each for each in violations if not (each.startswith("graph.ttl") and "xsd:date" in each)] == []
    assert {each.split("\t")[1] for each in violations} == {"OWL 2 DL", "OWL 2 RL"}


def test_pre_commit_stops_a_commit_that_only_deletes_a_page(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    hooks = Folder(tmp_path / "hooks")
    hooks.commit({"../.pre-commit-hooks.yaml": (REPOSITORY / ".pre-commit-hooks.yaml").read_bytes()})
    # `system` takes the wikigraph under test, where `python` would install one.
    hook = {"id": "wikigraph-check", "language": "system"}
    source = {"repo": str(hooks.root), "rev": hooks.git("rev-parse", "HEAD").strip(), "hooks": [hook]}
    config = {"../.pre-commit-config.yaml": json.dumps({"repos": [source]})}
    folder.commit({"a.md": "up:: [[b]]", "b.md": "B", "c.md": "C"} | config)
    subprocess.run([program("pre-commit", "pip's pre-commit"), "install"], cwd=folder.root, check=True)
    (folder.wiki / "c.md").unlink()
    folder.commit()
    (folder.wiki / "b.md").unlink()
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        folder.commit()
    assert "dead-edge" in refusal.value.stderr
