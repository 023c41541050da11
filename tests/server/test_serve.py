"""`serve`, as SPARQL clients see it."""

import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import psutil
import pytest
import rdflib
from conftest import Folder
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from servers import proxy, serving

from wikigraph.query.replica import Job, QueryFault
from wikigraph.query.store import Stores

pytestmark = pytest.mark.slow

PAGES = {"a.md": "---\ntitle: Été\nup: '[[b]]'\n---\n", "b.md": "# B"}
LOG = {"log.md": "## [2026-01-05] ingest | A source\n\nTouched [[a]]."}
PATHS = "SELECT ?path { ?page wg:path ?path } ORDER BY ?path"
GRAPH = "CONSTRUCT { ?s wg:upOf ?o } { ?s wg:upOf ?o }"
ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?o ?p }"
WG = rdflib.Namespace("https://w3id.org/wikigraph#")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("served") / "project").write(PAGES).configure('name = "w"')
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WIKIGRAPH_CACHE_DIR", str(folder.root.parent / "cache"))
        with serving(folder, "--allow-host", "wiki.example") as address:
            yield address


def ask(root, query, **headers):
    return httpx2.get(root + "/sparql", params={"query": query}, headers=headers, timeout=120)


def paths(root):
    return ask(root, PATHS, Accept="text/csv").text.split()[1:]


@pytest.mark.parametrize("method", ["GET", "POST", "POST_FORM"])
@pytest.mark.parametrize("syntax", ["xml", "json"])
def test_rdflib_is_a_client(root, method, syntax):
    graph = rdflib.Graph(SPARQLStore(root + "/sparql", method=method, returnFormat=syntax), "urn:wiki:w/")
    a, b = rdflib.URIRef("urn:wiki:w/a"), rdflib.URIRef("urn:wiki:w/b")
    assert list(graph.objects(b, WG.upOf)) == [a]
    assert [
        str(row.title) for row in graph.query("SELECT ?title { ?s wg:up ?o ; dcterms:title ?title }")
    ] == ["Été"]
    assert graph.query("ASK { ?s dcterms:title 'Été' }").askAnswer
    assert set(graph.query(GRAPH).graph) == {(b, WG.upOf, a)}


@pytest.mark.parametrize(
    ("query", "accept", "media_type", "text"),
    [
        (PATHS, "*/*", "application/sparql-results+json", '"value":"a.md"'),
        (PATHS, "application/json", "application/json", '"value":"a.md"'),
        (PATHS, "text/html, application/xml;q=0.9, */*;q=0.8", "application/xml", "<literal>a.md"),
        (PATHS, "text/csv;q=0.5, text/tab-separated-values", "text/tab-separated-values", '?path\n"a.md"'),
        (PATHS, "text/*, text/csv;q=0", "text/tab-separated-values", "?path"),
        (PATHS, "text/csv, application/sparql-results+json", "text/csv", "path"),
        (PATHS, "csv, Text/CSV", "text/csv", "path"),
        (GRAPH, "*/*", "text/turtle", "<urn:wiki:w/b>"),
        (GRAPH, "application/ld+json", "application/ld+json", '"@id"'),
        ("DESCRIBE <urn:wiki:w/a>", "application/n-triples", "application/n-triples", '"Été" .'),
    ],
)
def test_content_is_negotiated(root, query, accept, media_type, text):
    response = ask(root, query, Accept=accept)
    assert response.headers["Content-Type"].partition(";")[0] == media_type and text in response.text


@pytest.mark.parametrize(
    ("request_", "status", "said"),
    [
        ({"data": {"update": "DROP ALL"}}, 403, "read-only"),
        ({"content": "DROP ALL", "headers": {"Content-Type": "application/sparql-update"}}, 403, "read-only"),
        ({"data": {"query": "DELETE WHERE { ?s ?p ?o }"}}, 400, "read-only"),
        ({"data": {"query": "SELECT ?s { ?s"}}, 400, "syntax error"),
        ({"data": {"query": [PATHS, PATHS]}}, 400, "one SPARQL query"),
        ({"data": {"query": PATHS, "default-graph-uri": "urn:other"}}, 400, "urn:wiki:w/"),
        ({"content": b"\xff", "headers": {"Content-Type": "application/sparql-query"}}, 400, "UTF-8"),
        ({"json": {"query": PATHS}}, 415, "application/sparql-query"),
        ({"data": {"query": PATHS}, "headers": {"Accept": "text/turtle"}}, 406, "text/csv"),
        ({"data": {"query": PATHS + " " * 2**20}}, 413, "request is over"),
    ],
)
def test_bad_requests_are_explained(root, request_, status, said):
    response = httpx2.post(root + "/sparql", timeout=120, **request_)
    assert (response.status_code, said in response.text) == (status, True), response.text
    assert paths(root) == ["a.md", "b.md"]


def test_nothing_is_fetched_for_a_query(root):
    with proxy("", lambda _: (500, {}, "")) as other:
        for query in (f"SELECT * {{ SERVICE <{other.root}> {{ ?s ?p ?o }} }}", f"LOAD <{other.root}>"):
            box = httpx2.post(root + "/api/query", json={"query": query}, timeout=120)
            assert (ask(root, query).status_code, box.status_code) == (400, 400)
            assert "--allow-service" not in box.text
    assert other.seen == []


def box(root, query, **parameters):
    return httpx2.post(root + "/api/query", json={"query": query, "parameters": parameters}, timeout=120)


@pytest.mark.parametrize(
    ("query", "parameters", "said"),
    [
        (
            "SELECT ?x { ?page wg:up ?x ?today }",
            {"page": "a"},
            "Line 1: SPARQL syntax error at column 28: unexpected '?today'\n"
            "    SELECT ?x { ?page wg:up ?x ?today }\n" + " " * 31 + "^\n",
        ),
        (
            "ASK { ?a ?b ?n ?c }",
            {"n": "1"},
            "Line 1: SPARQL syntax error at column 16: unexpected '?c'\n    ASK { ?a ?b ?n ?c }\n"
            + " " * 19
            + "^\n",
        ),
        ("# param: page\nASK { ?page ?p ?o }", {}, "Fill in 'page', and run the query again.\n"),
        ("ASK { ?page ?p ?o }", {"page": "bb"}, "No page is named 'bb'. Did you mean 'b'?\n"),
        ("DROP ALL", {}, "DROP is an update, and the graph is read-only. Edit the pages instead.\n"),
        (" ", {}, "Type a query, or choose a named one.\n"),
    ],
)
def test_the_box_explains_a_fault_in_the_words_that_were_typed(root, query, parameters, said):
    assert box(root, query, **parameters).text == said


def test_the_box_has_the_hints_of_the_command_each_time(root):
    for query in ("SELECT * { ?a wg:up_of ?b }", "ASK { ?a wg:up_of ?b }"):
        assert box(root, query).json()["notes"] == ["The ontology has no term wg:up_of. Did you mean 'upOf'?"]
    assert box(root, GRAPH).json()["rows"][0][::2] == [["b", "b.md"], ["a", "a.md"]]


def test_the_box_sees_the_history(folder):
    with serving(folder.write(PAGES | LOG)) as root:
        assert box(root, "SELECT ?page { ?ingest wg:touched ?page }").json()["rows"] == [[["a", "a.md"]]]


def test_only_pages_of_the_wiki_can_be_read(root):
    for path, status in (("b.md", 200), ("../.wiki/config.toml", 404), ("", 404)):
        assert httpx2.get(root + "/api/text", params={"path": path}, timeout=120).status_code == status


def test_the_box_reads_no_files(root, tmp_path):
    (tmp_path / "private.rq").write_text(PATHS)
    response = httpx2.post(root + "/api/query", json={"query": str(tmp_path / "private.rq")}, timeout=120)
    assert response.status_code == 400
    assert httpx2.get(root + "/explorer/%2e%2e/server.py").status_code == 404


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "Wiki.Example"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_other_hosts_and_sites_are_refused(root, headers, status):
    assert root.startswith("http://127.0.0.1:")
    assert ask(root, PATHS, **headers).status_code == status
    assert httpx2.get(root + "/api/revision", headers=headers).status_code == status


def test_query_can_ask_the_server(root, folder):
    done = folder.run(
        "query", "children", "--param", "page=b", "--endpoint", root + "/sparql", "--format", "csv"
    )
    assert done.stdout == "child,description\na,\n"


def test_a_slow_query_is_killed_while_others_are_answered(folder):
    def workers():
        descendants = psutil.Process().children(recursive=True)
        return [each for each in descendants if each.ppid() == server.pid]

    with serving(folder.write(PAGES), "--timeout", "12") as root, ThreadPoolExecutor() as pool:
        server = next(each for each in psutil.Process().children() if "12" in each.cmdline())
        slow = pool.submit(ask, root, ENDLESS)
        while not workers() and not slow.done():
            httpx2.get(root + "/api/revision")
        (runaway,) = workers()
        assert paths(root) == ["a.md", "b.md"] and not slow.done()
        assert slow.result().status_code == 503 and "stopped after 12 seconds" in slow.result().text
        assert runaway not in workers() and paths(root) == ["a.md", "b.md"]


def test_a_result_is_capped(folder):
    job = Job("SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }", {}, 120, 100_000)
    with pytest.raises(QueryFault, match="over 100,000 bytes") as caught:
        folder.write(PAGES).compile().follower(Stores).replica(job.query).run(job)
    assert caught.value.fault == "too-large"


@pytest.mark.parametrize("options", [(), ("--no-cache",)])
def test_edits_are_followed_and_a_broken_config_passes(folder, options, tmp_path, monkeypatch):
    monkeypatch.setenv("WIKIGRAPH_CACHE_DIR", str(tmp_path / "cache"))
    with serving(folder.write(PAGES), *options) as root:
        assert paths(root) == ["a.md", "b.md"]
        (folder.write({"c.md": "New"}).wiki / "a.md").unlink()
        assert paths(root) == ["b.md", "c.md"]
        folder.configure("name = ")
        broken = ask(root, PATHS)
        assert broken.status_code == 503 and "config.toml" in broken.text
        folder.configure("")
        shutil.rmtree(tmp_path / "cache", ignore_errors=True)
        assert paths(root) == ["b.md", "c.md"]


def test_a_port_in_use_is_explained(folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = folder.write(PAGES).run("serve", "--port", taken.getsockname()[1], exits=(2,))
    assert "Choose another --host or --port" in done.stderr


@pytest.mark.parametrize("command", ["serve", "publish"])
def test_without_the_extra_the_command_says_what_to_install(folder, command):
    hidden = "import sys; sys.modules.update(xstatic=None, starlette=None, uvicorn=None)"
    script = f"{hidden}; from wikigraph.__main__ import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, command], cwd=folder.write(PAGES).root, capture_output=True, text=True
    )
    assert done.returncode == 2 and 'pip install ".[explorer]"' in done.stderr
