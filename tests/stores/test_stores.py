"""`push` and `query --endpoint`, against a real Oxigraph and a real Virtuoso."""

import base64
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from urllib.parse import unquote_plus

import generated_queries
import pytest
import servers
from conftest import EXAMPLE, TODAY, Folder
from servers import proxy

from wikigraph.base.errors import WikigraphError
from wikigraph.base.feedback import Collected
from wikigraph.base.rdf import XSD, literal, text_of
from wikigraph.export.dataset import Dataset
from wikigraph.graph.display import Display
from wikigraph.policy import layers
from wikigraph.query.run import run_query
from wikigraph.query.text_formats import cells
from wikigraph.stores import client
from wikigraph.stores.endpoints import endpoints_of
from wikigraph.stores.push import Push
from wikigraph.stores.remote import RemoteWikis
from wikigraph.stores.upload import cut_up

pytestmark = pytest.mark.slow

PAGES = {"a.md": "---\nup: '[[b]]'\n---\n[[gone]]", "b.md": "# B"}


@pytest.fixture(scope="module")
def oxigraph(tmp_path_factory):
    with servers.oxigraph(tmp_path_factory.mktemp("oxigraph")) as started:
        yield started


@pytest.fixture(scope="module")
def virtuoso(tmp_path_factory):
    with servers.virtuoso(tmp_path_factory.mktemp("virtuoso")) as started:
        yield started


@pytest.fixture(params=["oxigraph", "virtuoso"])
def store(request, monkeypatch):
    started = request.getfixturevalue(request.param)
    for name, value in started.env.items():
        monkeypatch.setenv(name, value)
    return started


@pytest.fixture(autouse=True)
def no_login_and_no_pauses(monkeypatch):
    for name in ("USER", "PASSWORD", "TOKEN"):
        monkeypatch.delenv(f"WIKIGRAPH_STORE_{name}", raising=False)
    monkeypatch.setattr(client, "_PAUSES", (0, 0, 0))


@pytest.fixture
def graph(folder):
    """Names the wiki, so that tests can share a store."""
    name = "w" + os.urandom(4).hex()
    folder.configure(f'name = "{name}"')
    return f"urn:wiki:{name}/"


@pytest.fixture
def elsewhere(tmp_path):
    (tmp_path / "empty").mkdir()
    return tmp_path / "empty"


def push_in_small_chunks(folder, url, seconds=60):
    compilation = folder.compile()
    with client.StoreClient(Collected(), seconds) as http:
        pushing = Push(http, endpoints_of(url), compilation.project.base, Collected())
        return pushing.replace_with(cut_up(Dataset(compilation).triples(), 10_000))


def is_chunk(request):
    return request.method == "POST" and "graph=" in request.path


def is_swap(request):
    return request.body.startswith(b"update=MOVE")


def parameter_sets(compilation, query):
    display, facts = Display(compilation), compilation.facts
    found = {
        "page": list(compilation.pages),
        "type": [
            display.name(kind)
            for each in compilation.statements.identities.values()
            for kind, _ in each.types
        ],
        "tag": [text_of(tag) for _, tag in facts.pairs("<https://w3id.org/wikigraph#tag>")],
    }
    for name in query.parameters:
        values = sorted(set(found[name]))
        return [{name: value} for value in values[:: len(values) // 16 + 1]]
    return [{}]


def assert_same_answers(folder, store):
    """Gives the names of the queries that had rows."""
    compilation, answered = folder.compile(), set()
    with client.StoreClient(Collected(), 60) as http:
        remote = RemoteWikis(compilation.project, http, store.query_url, [])
        for name, query in compilation.project.queries(layers.EXPLORE).items():
            for values in parameter_sets(compilation, query):
                local = run_query(compilation, name, values, TODAY)
                if len(local.rows) < 200:  # The test's Virtuoso sends no more.
                    stored = remote.run(name, values, TODAY)
                    assert stored == local, (name, values)
                    assert cells(stored, remote.name) == cells(local, Display(compilation).name), (
                        name,
                        values,
                    )
                    answered |= {name} if local.rows else set()
    return answered


def test_named_queries_answer_as_they_do_locally(store, folder, graph, sample_wiki):
    shutil.copytree(sample_wiki, folder.wiki, dirs_exist_ok=True)
    folder.write({"wish.md": "[[Not Yet Written]]"}).run("push", store.url)
    answered = assert_same_answers(folder, store)
    assert answered >= {"backlinks", "hubs", "neighborhood", "wanted"}
    if sample_wiki == EXAMPLE:
        assert answered == set(folder.compile().project.queries(layers.EXPLORE))


def test_cycles_odd_names_and_odd_values_survive(store, folder, graph):
    looped = (
        "---\ntype: decision\nup: '[[{0}]]'\nextends: '[[{0}]]'\nsupersedes: '[[{0}]]'\ntags: [Été/x]\n---\n"
    )
    folder.write(
        {
            "Café 100%.md": looped.format("日本語"),
            "日本語.md": looped.format("x/Same"),
            "x/Same.md": looped.format("Café 100%"),
            "y/Same.md": "---\ntitle: 'Say \"hi\" \\ 😀'\nn: [1.10, 1.1, 1, 1.0, true]\n"
            "up: '[[y/Same]]'\n---\n[[Ünknown]]",
        }
    ).run("push", store.url)
    assert assert_same_answers(folder, store) >= {"ancestors", "impact", "lineage", "by-tag"}
    title = 'SELECT ?title { ?page wg:path "y/Same.md" ; dcterms:title ?title }'
    assert folder.json("query", title, "--endpoint", store.query_url) == folder.json("query", title)


def test_a_second_push_removes_a_deleted_page_and_leaves_other_graphs(store, folder, graph):
    folder.write(PAGES).run("push", store.url, "--graph", graph + "copy")
    folder.run("push", store.url)
    (folder.wiki / "a.md").unlink()
    done = folder.run("push", store.url)
    triples = len(folder.run("build", "-o", "-", "--format", "nt").stdout.splitlines())
    assert (store.paths(graph), store.count(graph)) == (["b.md"], triples)
    assert f"now holds {triples:,} triples" in done.stderr and not done.stdout
    assert store.paths(graph + "copy") == ["a.md", "b.md"]
    assert store.graphs(graph) == [graph, graph + "copy"]


@pytest.mark.parametrize("fault", ["cut", (500, {}, "The disk is full"), (204, {}, "")])
def test_a_push_that_fails_half_way_leaves_the_old_graph(store, folder, graph, fault):
    before = push_in_small_chunks(folder.write(PAGES), store.url)
    chunks = set()

    def after_two_chunks(request):
        if is_chunk(request):
            chunks.add(request.body)
            return fault if len(chunks) > 2 else None
        return None

    said = {"c": "did not answer", 500: "500 .*The disk is full", 204: "were sent, but the store counts"}
    with (
        proxy(store.root, after_two_chunks) as between,
        pytest.raises(WikigraphError, match=f"(?s){said[fault[0]]}.*is unchanged"),
    ):
        push_in_small_chunks(folder.write({"c.md": "New"}), store.url.replace(store.root, between.root))
    assert (store.paths(graph), store.count(graph)) == (["a.md", "b.md"], before)
    assert store.graphs(graph) == [graph]


def test_a_killed_push_leaves_the_old_graph_and_is_cleared_away_later(store, folder, graph, monkeypatch):
    folder.write(PAGES).run("push", store.url)
    folder.write({"c.md": "New"})
    with proxy(
        store.root, lambda request: (process.kill() or "cut") if is_chunk(request) else None
    ) as between:
        command = [sys.executable, "-m", "wikigraph", "push", store.url.replace(store.root, between.root)]
        process = subprocess.Popen(command, cwd=folder.root)
        assert process.wait(120) != 0
    assert store.paths(graph) == ["a.md", "b.md"]
    folder.run("push", store.url)
    assert len(store.graphs(graph)) == 2  # For all that this push knew, the other was still running.
    later = time.time() + 25 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    with client.StoreClient(Collected(), 60) as http:
        Push(http, endpoints_of(store.url), graph, Collected()).clear_abandoned()
    assert store.graphs(graph) == [graph]


@pytest.mark.parametrize(
    ("number", "is_slow"), [(signal.SIGTERM, False), (signal.SIGHUP, False), (signal.SIGTERM, True)]
)
def test_a_stopped_push_takes_its_staging_graph_away(oxigraph, folder, graph, number, is_slow):
    folder.write(PAGES).run("push", oxigraph.url)
    folder.write({"c.md": "New"})

    def stop(request):
        if is_chunk(request):
            process.send_signal(number)
            if is_slow:
                return process.wait(120) and "cut"
            time.sleep(0.3)  # The chunk reaches the store after a drop that did not wait for it.
        return None

    with proxy(oxigraph.root, stop) as between:
        process = subprocess.Popen(
            [sys.executable, "-m", "wikigraph", "push", between.root + "/store"], cwd=folder.root
        )
        assert process.wait(120) == 128 + number
    assert (oxigraph.graphs(graph), oxigraph.paths(graph)) == ([graph], ["a.md", "b.md"])


def test_blank_nodes_stay_whole_across_chunks(store, folder, graph):
    members = " ".join(f"ex:member{number}" for number in range(150))
    folder.write(PAGES | {"../.wiki/ontology/own.ttl": f"ex:list ex:has ({members}) ."})
    push_in_small_chunks(folder, store.url)
    rdf = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
    joined = f"SELECT ?first {{ GRAPH <{graph}> {{ ?cell <{rdf}rest> ?next . ?next <{rdf}first> ?first }} }}"
    assert len([each for each in store.column(joined) if "#member" in each]) == 149


def test_values_that_a_store_may_merge_are_counted_once():
    values = [
        literal("1.10", XSD.decimal),
        literal("1.1", XSD.decimal),
        literal("1.1"),
        literal("2", XSD.integer),
    ]
    upload = cut_up([("<urn:s>", "<urn:p>", value) for value in values], 1)
    assert (upload.triples, upload.fewest, len(upload.chunks)) == (4, 3, 4)


def test_a_busy_store_is_asked_again_but_not_for_ever(oxigraph, folder, graph):
    folder.write(PAGES)
    with proxy(
        oxigraph.root, lambda _: (503, {}, "Busy") if len(busy.seen) % 2 and not is_swap(_) else None
    ) as busy:
        assert push_in_small_chunks(folder, busy.root + "/store") == oxigraph.count(graph)
    with (
        proxy(oxigraph.root, lambda _: (503, {}, "Busy")) as down,
        pytest.raises(WikigraphError, match="Busy"),
    ):
        push_in_small_chunks(folder, down.root + "/store")
    assert [request.method for request in down.seen].count("PUT") == 4


@pytest.mark.parametrize(("fault", "said"), [("cut", "may or may not"), ((403, {}, "No"), "refused to swap")])
def test_the_swap_is_never_sent_twice(oxigraph, folder, graph, fault, said):
    with (
        proxy(oxigraph.root, lambda request: fault if is_swap(request) else None) as between,
        pytest.raises(WikigraphError, match=said),
    ):
        push_in_small_chunks(folder.write(PAGES), between.root + "/store")
    assert sum(map(is_swap, between.seen)) == 1


def test_a_swap_that_did_nothing_is_no_success(oxigraph, folder, graph):
    with (
        proxy(oxigraph.root, lambda request: (200, {}, "Welcome") if is_swap(request) else None) as between,
        pytest.raises(WikigraphError, match="After the swap"),
    ):
        push_in_small_chunks(folder.write(PAGES), between.root + "/store")


def test_a_silent_store_times_out(folder, graph):
    ended = threading.Event()
    with proxy("", lambda _: ended.wait(60) and "cut") as silent:
        with pytest.raises(WikigraphError, match=r"within 0\.1 seconds"):
            push_in_small_chunks(folder.write(PAGES), silent.root + "/store", 0.1)
        ended.set()


@pytest.mark.parametrize(
    ("login", "header"),
    [
        ({"TOKEN": "s3cret"}, "Bearer s3cret"),
        ({"USER": "me", "PASSWORD": "s3cret"}, "Basic " + base64.b64encode(b"me:s3cret").decode()),
    ],
)
def test_credentials_are_sent_but_never_printed_or_redirected(oxigraph, folder, graph, login, header):
    env = {f"WIKIGRAPH_STORE_{name}": value for name, value in login.items()}
    folder.write(PAGES)

    def guarded(then):
        challenge = (401, {"WWW-Authenticate": 'Basic realm="store"'}, "Who?")
        return lambda request: then if request.headers["Authorization"] == header else challenge

    with proxy(oxigraph.root, guarded(None)) as gate:
        assert "Set WIKIGRAPH_STORE_USER" in folder.run("push", gate.root + "/store", exits=(2,)).stderr
        folder.run("push", gate.root + "/store", env=env)
        assert "b" in folder.run("query", "hubs", "--endpoint", gate.root + "/query", env=env).stdout.split()
    with proxy("", guarded((400, {}, f"Bad header {header} for s3cret"))) as echo:
        said = folder.run("push", echo.root + "/store", env=env, exits=(2,)).stderr
    assert "Bad header" in said and "s3cret" not in said and header not in said
    with (
        proxy(oxigraph.root) as other,
        proxy("", guarded((307, {"Location": other.root + "/query"}, ""))) as moved,
    ):
        assert other.root in folder.run("push", moved.root + "/store", env=env, exits=(2,)).stderr
    assert other.seen == []


def test_a_redirect_within_the_server_is_followed(oxigraph, folder, graph):
    def moved(request):
        return (308, {"Location": request.path[4:]}, "") if request.path.startswith("/old") else None

    with proxy(oxigraph.root, moved) as between:
        folder.write(PAGES).run("push", between.root + "/old/store")
    assert oxigraph.paths(graph) == ["a.md", "b.md"]


def test_digest_never_sends_the_password_and_a_wrong_one_is_explained(virtuoso, folder, graph):
    env = {"WIKIGRAPH_STORE_USER": "dba", "WIKIGRAPH_STORE_PASSWORD": "mistyped"}
    with proxy(virtuoso.root) as between:
        url = between.root + "/sparql-graph-crud-auth"
        said = folder.write(PAGES).run("push", url, env=env, exits=(2,)).stderr
    assert "401" in said and "Check WIKIGRAPH_STORE_USER" in said and "mistyped" not in said
    assert {each.headers.get("Authorization", "none").split()[0] for each in between.seen} == {
        "none",
        "Digest",
    }


@pytest.mark.parametrize(
    ("config", "arguments", "said"),
    [
        ("", ["{}/store"], "Set `name` or `base`"),
        ("", ["{}/store", "--graph", "not an iri>"], "neither an absolute IRI"),
        ("", ["{}/store", "--graph", ""], "neither an absolute IRI"),
        ('name = "n"', ["{}/sparql"], "--query-url and --update-url"),
        ('name = "n"', ["{}/store?graph=urn:x"], "pass --graph"),
        ('name = "n"', ["{}/store", "--timeout", "nan"], "more than 0 seconds"),
        ('name = "n"', ["store"], "not an HTTP URL"),
        ('name = "n"', ["http://me:s3cret@{host}/store"], "Leave the credentials out"),
    ],
)
def test_a_push_that_makes_no_sense_sends_nothing(oxigraph, folder, config, arguments, said):
    with proxy(oxigraph.root) as between:
        given = [each.format(between.root, host=between.root[7:]) for each in arguments]
        done = folder.write(PAGES).configure(config).run("push", *given, exits=(2,))
    assert said in done.stderr and "s3cret" not in done.stderr and not between.seen


@pytest.mark.parametrize(
    ("graph_store", "query", "update"),
    [
        ("/ds/data", "/ds/query", "/ds/update"),
        ("/repositories/r/rdf-graphs/service", "/repositories/r", "/repositories/r/statements"),
        ("/behind/store/", "/behind/query", "/behind/update"),
    ],
)
def test_endpoints_follow_from_the_url(graph_store, query, update):
    endpoints = endpoints_of("https://store.example" + graph_store)
    assert (endpoints.query.path, endpoints.update.path) == (query, update)


def test_endpoints_can_be_given_by_hand(oxigraph, folder, graph):
    def renamed(request):
        request.path = request.path.replace("/graphs", "/store")

    with proxy(oxigraph.root, renamed) as between:
        by_hand = ["--query-url", oxigraph.query_url, "--update-url", oxigraph.root + "/update"]
        folder.write(PAGES).run("push", between.root + "/graphs", *by_hand)
    assert oxigraph.paths(graph) == ["a.md", "b.md"]
    assert all(graph + ".staging/" in unquote_plus(each.path) for each in between.seen)


def test_a_store_is_queried_from_a_folder_with_no_wiki(store, folder, graph, elsewhere):
    folder.write(PAGES | {"x/Big Idea.md": "---\ntitle: Grand\n---\n", "c.md": "[[Big Idea]]"}).run(
        "push", store.url
    )

    def ask(*arguments, exits=(0,)):
        where = ["--endpoint", store.query_url, "--graph", graph]
        return folder.run("query", *arguments, *where, cwd=elsewhere, exits=exits)

    for page in ("big-idea", "[[x/Big Idea.md]]", "Grand", graph + "x/Big%20Idea", f"<{graph}x/Big%20Idea>"):
        assert ask("backlinks", "--param", f"page={page}", "--format", "csv").stdout == "from,path\nc,c.md\n"
    assert ask("wanted", "--format", "csv").stdout == "missing,demand\ngone,1\n"
    assert graph + ".missing/gone" in ask("wanted", "--iris").stdout
    assert (ask("ASK { ?s wg:up ?o }").stdout, ask("ASK { ?s wg:extends ?o }").stdout) == (
        "true\n",
        "false\n",
    )
    built = ask("CONSTRUCT { ?s wg:up ?o } WHERE { ?s wg:up ?o }", "--format", "nt").stdout
    assert built == f"<{graph}a> <https://w3id.org/wikigraph#up> <{graph}b> .\n"
    assert "Did you mean 'Big Idea'?" in ask("backlinks", "--param", "page=Big Ideal", exits=(2,)).stderr
    assert "read-only" in ask("DROP ALL", exits=(2,)).stderr
    assert "no graph <urn:wiki:typo/>" in ask("hubs", "--graph", "urn:wiki:typo/", exits=(2,)).stderr
    assert list(elsewhere.iterdir()) == []


def test_an_answer_that_the_store_cut_short_is_an_error_but_names_still_come(virtuoso, folder, graph):
    folder.write({f"p{number}.md": "[[p7]]" * (number == 9) for number in range(250)})
    folder.run("push", virtuoso.url, env=virtuoso.env)
    where = ["--endpoint", virtuoso.query_url, "--format", "csv"]
    assert folder.run("query", "backlinks", "--param", "page=p7", *where).stdout == "from,path\np9,p9.md\n"
    assert "at 200 rows" in folder.run("query", "SELECT * { ?s wg:path ?o }", *where, exits=(2,)).stderr


def test_what_is_no_endpoint_is_explained(folder):
    with proxy("", lambda _: (200, {"Content-Type": "text/html"}, "<h1>Please sign in</h1>")) as portal:
        assert "Please sign in" in folder.run("query", "hubs", "--endpoint", portal.root, exits=(2,)).stderr
    assert "Pass --endpoint" in folder.run("query", "hubs", "--graph", "urn:x", exits=(2,)).stderr


@pytest.fixture
def team(tmp_path, folder, graph):
    """A second wiki, which the first names as `team`."""
    other = Folder(tmp_path / "team").configure(f'base = "https://example.org/{graph[9:-1]}/team/"')
    other.write({"ops/On Call.md": "---\nup: '[[Home Base]]'\n---\n", "Home Base.md": "", "b.md": ""})
    folder.configure(f'primary_wiki = "own"\n[wikis.own]\nbase = "{graph}"\n[wikis.team]\npath = "../team"')
    folder.write({"a.md": '---\ncross_wiki_link: "team:on-call"\n---\n', "b.md": ""})
    return other


def test_graphs_join_across_wikis(store, folder, graph, team, elsewhere):
    folder.run("push", store.url)
    team.run("push", store.url)
    where = ["--endpoint", store.query_url, "--format", "csv"]
    both = [*where, "--graph", "own", "--graph", "team"]
    joined = "SELECT ?from ?to ?top { ?from wg:crossWikiLink ?to . ?to wg:up ?top }"
    assert folder.run("query", joined, *both).stdout == "from,to,top\nown:a,team:On Call,team:Home Base\n"
    assert folder.run("query", joined, *where).stdout == "from,to,top\n"
    assert "own:a,a.md" in folder.run("query", "backlinks", "--param", "page=team:On Call", *both).stdout
    clash = folder.run("query", "backlinks", "--param", "page=b", *both, exits=(2,)).stderr
    assert "'own:b'" in clash and "'team:b'" in clash
    where_is = 'SELECT ?g { GRAPH ?g { ?page wg:path "a.md" } }'
    assert folder.run("query", where_is, *both, "--iris").stdout == f"g\n{graph}\n"
    everywhere = folder.run("query", joined, *where, "--iris", cwd=elsewhere)
    assert f"{graph}a,https://example.org/{graph[9:-1]}/team/ops/On%20Call" in everywhere.stdout


def test_a_link_to_a_wiki_on_disk_is_checked(folder, team):
    folder.write({"b.md": '---\ncross_wiki_link:\n  - "team:Gone"\n  - "own:a"\n  - "own:Gone"\n---\n'})
    assert folder.findings("dead-edge") == ["dead-edge b.md:3", "dead-edge b.md:5"]
    assert "b.md wg:crossWikiLink a.md" in folder.facts()
    team.write({"Gone.md": "Back"})
    assert folder.findings("dead-edge") == ["dead-edge b.md:5"]


def test_a_link_to_a_wiki_that_is_not_on_disk_goes_by_its_base(folder):
    folder.configure('[wikis.team]\nbase = "https://example.org/team"\npath = "../absent"')
    folder.write({"a.md": '---\ncross_wiki_link: ["team:ops/On Call", "https://example.org/x/Y"]\n---\n'})
    assert folder.facts() >= {
        "a.md wg:crossWikiLink https://example.org/team/ops/On%20Call",
        "a.md wg:crossWikiLink https://example.org/x/Y",
    }
    assert folder.findings("dead-edge") == []


def test_a_parameter_filters_on_a_store_too(store, folder, graph):
    compilation = folder.write(generated_queries.PAGES).compile()
    folder.run("push", store.url)
    with client.StoreClient(Collected(), 60) as http:
        remote = RemoteWikis(compilation.project, http, store.query_url, [])
        for query in generated_queries.USUAL:
            free = run_query(compilation, query, {}, TODAY).rows
            for name in generated_queries.NAMES:
                wanted = generated_queries.bag(row for row in free if row["page"] == f"<{graph}{name}>")
                assert generated_queries.bag(remote.run(query, {"page": name}, TODAY).rows) == wanted, (
                    query,
                    name,
                )
        remote.run("SELECT ?x { ?x field:ratng ?y }", {}, TODAY)
    assert compilation.project.feedback.notices == ["No page has field:ratng."]
