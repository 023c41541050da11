"""`publish`, and the files that it writes."""

import shutil

import pyshacl
import rdflib
from rdflib.compare import isomorphic
from rdflib.namespace import OWL, RDF, SH, VOID

PAGES = {"a.md": '---\nup: "[[b]]"\ncross_wiki_link: "team:X"\n---\n', "b.md": "# B"}
CONFIG = 'name = "w"\n[wikis.team]\nbase = "urn:wiki:team/"'
WG = rdflib.Namespace("https://w3id.org/wikigraph#")


def contents(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_files_agree_with_each_other_and_with_build(folder):
    folder.write(PAGES).configure(CONFIG).run("publish")
    dist = folder.root / ".wiki" / "dist"
    names = ("graph.ttl", "graph.jsonld", "ontology.ttl", "shapes.ttl", "void.ttl")
    graph, json_ld, ontology, shapes, void = (rdflib.Graph().parse(dist / name) for name in names)
    assert (dist / "graph.ttl").read_text("utf-8") == folder.run("build", "-o", "-").stdout
    assert isomorphic(graph, json_ld)
    assert (WG.up, OWL.inverseOf, WG.upOf) in ontology
    assert (None, SH.targetClass, WG.Decision) in shapes and pyshacl.validate(graph, shacl_graph=shapes)[0]
    wiki = rdflib.URIRef("urn:wiki:w/")
    assert (void.value(wiki, VOID.triples).value, void.value(wiki, VOID.entities).value) == (len(graph), 2)
    assert {str(each) for each in void.objects(wiki, VOID.dataDump)} == {
        (dist / name).as_uri() for name in names[:2]
    }
    assert void.value(void.value(None, VOID["class"], WG.Page), VOID.entities).value == 2
    links = void.value(None, RDF.type, VOID.Linkset)
    assert (str(void.value(links, VOID.objectsTarget)), void.value(links, VOID.triples).value) == (
        "urn:wiki:team/",
        1,
    )


def test_text_is_published_only_when_asked_for(folder):
    folder.write({"a.md": "# A\n\nA sentence of the body."})
    for options in ([], ["--with-text"], []):
        folder.run("publish", *options)
        files = contents(folder.root / ".wiki" / "dist")
        assert any(b"sentence of the body" in data for data in files.values()) == bool(options)


def test_errors_stop_it_unless_forced(folder):
    dist = folder.root / ".wiki" / "dist"
    folder.write(PAGES).configure(CONFIG).run("publish")
    before = contents(dist)
    refused = folder.write({"c.md": "---\nextends: '[[Gone]]'\n---\n"}).run("publish", exits=(1,))
    assert "c.md:2: dead-edge" in refused.stderr and "--force" in refused.stderr
    assert contents(dist) == before
    assert "in spite of 1 error" in folder.run("publish", "--force").stderr
    assert b'"c.md"' in (dist / "graph.ttl").read_bytes()


def test_the_same_wiki_gives_the_same_bytes_and_no_local_path(folder, sample_wiki, tmp_path):
    shutil.copytree(sample_wiki, folder.wiki, dirs_exist_ok=True)
    for name in ("1", "2"):
        options = ["--force", "--with-text", "--no-cache", "--today", "2026-06-30", "-o", tmp_path / name]
        folder.run("publish", *options, env={"PYTHONHASHSEED": name})
    files = contents(tmp_path / "1")
    assert files == contents(tmp_path / "2")
    assert not any(str(tmp_path).encode() in data for data in files.values())


def test_only_its_own_files_are_replaced(folder):
    site = folder.root / "site"
    folder.write(PAGES | {"../site/index.html": "Mine", "../site/CNAME": "Mine too"}).configure(CONFIG)
    assert "index.html exists" in folder.run("publish", "-o", site, exits=(2,)).stderr
    assert contents(site) == {"index.html": b"Mine", "CNAME": b"Mine too"}
    (site / "index.html").unlink()
    for _ in range(2):
        folder.run("publish", "-o", site)
    assert (site / "CNAME").read_text() == "Mine too"


def test_a_symbolic_link_does_not_lead_the_files_elsewhere(folder, tmp_path):
    outside, dist = tmp_path / "outside", folder.root / ".wiki" / "dist"
    outside.mkdir()
    folder.write(PAGES).configure(CONFIG)
    for link in (dist, dist / "explorer"):
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(outside)
        assert "symbolic link" in folder.run("publish", exits=(2,)).stderr
        link.unlink()
    assert contents(outside) == {}


def test_a_baseline_accepts_old_errors_and_no_new_one(folder):
    broken = "---\nextends: '[[Gone]]'\n---\n"
    folder.write({"old.md": broken}).run("check", "--write-baseline", "b.json")
    folder.run("publish", "--baseline", "b.json")
    refused = folder.write({"new.md": broken}).run("publish", "--baseline", "b.json", exits=(1,))
    assert "new.md:2" in refused.stderr and "old.md" not in refused.stderr
