"""After any run of changes, a Workspace answers as a new one with no cache does."""

import os
import random
import shutil
from hashlib import sha256

import pytest
from conftest import TODAY

from wikigraph import WikigraphError
from wikigraph.base.feedback import Collected
from wikigraph.check.run import Check
from wikigraph.graph.workspace import Workspace
from wikigraph.insight.metrics import metrics
from wikigraph.insight.show import describe_page
from wikigraph.query.listing import Listing, list_pages
from wikigraph.query.run import run_limited, run_query
from wikigraph.retrieval.context import context_for
from wikigraph.retrieval.search_index import SearchIndex

pytestmark = pytest.mark.slow

SEEDS = range(int(os.environ.get("WIKIGRAPH_FUZZ_SEEDS", 1)))
STEPS = 25
NAMES = ["owl", "owls", "barn owl", "Wren", "finch", "rook", "jay", "README", "birds.owl", "birds", "adr-1"]
FOLDERS = ["", "", "", "x/", "x/y/", "sources/", "pages/"]
FILES = ["pic.png", "x/pic.png", "../raw/paper.pdf", "../raw/notes.txt", "../README.md", "x/y/.keep"]
EDGES = [
    "up",
    "extends",
    "extended_by",
    "supersedes",
    "superseded_by",
    "criticizes",
    "supports",
    "depends_on",
]
TYPES = ["concept", "concept", "decision", "analysis", "source-summary", "entity", "consept", "index"]
MARKERS = {
    "plain": {},
    "obsidian": {".obsidian/app.json": "{}"},
    "logseq": {"logseq/config.edn": "{}"},
    "dendron": {"../dendron.yml": "workspace: {vaults: [{fsPath: wiki}]}"},
    "mkdocs": {"../mkdocs.yml": "docs_dir: wiki\nnav: [owl.md, x/jay.md]"},
    "github-wiki": {"Home.md": "[[owl]]", "_Sidebar.md": "[[jay]]"},
}
POLICIES = {
    "../.wiki/config.toml": [
        'name = "x"',
        'profile = "adr"',
        "limits.values = 3",
        'exclude = ["x/"]',
        "name =",
    ],
    "../.wiki/ontology/x.ttl": [
        "wg:up a owl:TransitiveProperty .",
        "ex:p owl:propertyChainAxiom ( wg:up wg:up ) .",
        "wg:up rdfs:subPropertyOf wg:supports . wg:Concept owl:disjointWith wg:Entity .",
        "wg:dependsOn rdfs:range wg:Entity . wg:Concept owl:disjointWith wg:Entity .",
    ],
    "../.wiki/shapes/x.ttl": [
        "ex:S sh:targetClass wg:Concept ; sh:property [ sh:path wg:upOf ; sh:minCount 1 ] .",
        "ex:S sh:targetClass wg:Concept ; sh:property [ sh:path ( wg:up wg:status ) ; sh:maxCount 0 ] .",
        "ex:S sh:targetClass wg:Page ; sh:property [ sh:path [ sh:inversePath wg:up ] ; sh:maxCount 0 ] .",
    ],
    "../.wiki/queries/lint/mine.rq": ["SELECT ?page { ?page wg:up/wg:up ?top }"],
    "../.gitignore": ["jay.md", "x/", "*.png"],
    "x/.gitignore": ["owl.md", "!jay.md"],
    ".obsidian/app.json": ['{"userIgnoreFilters": ["x/"]}', '{"attachmentFolderPath": "x"}'],
    "plan.canvas": ['{"nodes": [{"type": "file", "file": "rook.md"}]}', "{}"],
}
QUERIES = [
    "SELECT * { ?s ?p ?o FILTER (!isBlank(?s) && !isBlank(?o)) }",
    "hubs",
    "wanted",
    "current-decisions",
]


def random_page(rng):
    def name():
        return rng.choice(NAMES)

    def link():
        forms = [
            "[[{}]]",
            "[[{}]]",
            "[[x/{}]]",
            "[[{}#Notes]]",
            "[[{}#^b]]",
            "[it](<{}.md>)",
            "[it](<../{}.md>)",
        ]
        forms += [
            "[[en/{}]]",
            "[[z/{}]]",
            "[[Source: {}]]",
            "[[ADR-1]]",
            "[[{}]] (planned)",
            "[it](/z/a.png)",
        ]
        return rng.choice([*forms, "![[pic.png]]", "[[raw/paper.pdf]]", "[a][nowhere]"]).format(name())

    fields = {
        "type": rng.choice(TYPES),
        "title": name().title(),
        "aliases": f"[{name()}]",
        "status": rng.choice(["active", "superseded", "rejected"]),
        "updated": rng.choice(["2026-06-01", "2025-01-01", "2024-01-01", "soon"]),
        "tags": rng.choice(["[a]", "[a, b]"]),
        "sources": rng.choice(["[raw/paper.pdf]", "[raw/notes.txt]", f"['[[{name()}]]']"]),
        "sha256": sha256(b"1").hexdigest(),
        "weight": rng.choice(["1.0", "1.00", "2"]),
        rng.choice(["extnds", "lint_ignore", "name"]): "orphan",
        **{rng.choice(EDGES): rng.choice(["'[[{}]]'", "{}"]).format(name()) for _ in range(5)},
    }
    head = "".join(f"{key}: {value}\n" for key, value in fields.items() if rng.random() < 0.5)
    parts = [
        "## Notes",
        "## Question\nWhy?",
        "TODO: more",
        "A barn owl. ^b",
        "alias:: rook",
        "",
        f"# {name()}",
    ]
    body = "\n\n".join(rng.choice([rng.choice(parts), f"See {link()}."]) for _ in range(rng.randrange(7)))
    return rng.choice([f"---\n{head}---\n"] * 8 + ["", "---\n: [\n---\n"]) + body + "\n"


def random_path(rng):
    return f"{rng.choice(FOLDERS)}{rng.choice(NAMES)}.md"


def listing(rng, line):
    return "".join(line.format(day=day, name=rng.choice(NAMES)) for day in range(1, rng.randrange(2, 7)))


def change_something(folder, rng):
    pages = sorted(folder.wiki.rglob("*.md"))
    page = rng.choice(pages)
    kinds = ["add", "write", "same", "line", "rename", "delete"] * 2
    match kind := rng.choice([*kinds, "index", "log", "file", "folder", "policy", "commit", "checkout"]):
        case "add":
            folder.write({random_path(rng): random_page(rng)})
        case "write":
            page.write_text(random_page(rng))
        case "same":
            status, text = page.stat(), page.read_text()
            page.write_text(text.replace("owl", "jay") if "owl" in text else text.replace("jay", "owl"))
            os.utime(page, ns=(status.st_atime_ns, status.st_mtime_ns))
        case "line":
            page.write_text(page.read_text().replace("\n", "\n\n", rng.randrange(1, 9)))
        case "rename":
            (target := folder.wiki / random_path(rng)).parent.mkdir(parents=True, exist_ok=True)
            page.replace(target)
        case "delete" if len(pages) > 3:
            page.unlink()
        case "index":
            folder.write({rng.choice(["index.md", "index.md", "x/index.md"]): listing(rng, "- [[{name}]]\n")})
        case "log":
            folder.write({"log.md": listing(rng, "## [2026-06-0{day}] ingest | A\n- [[{name}]]\n")})
        case "file":
            file = folder.wiki / (name := rng.choice(FILES))
            file.unlink() if file.exists() and rng.random() < 0.6 else folder.write({name: rng.choice("12")})
        case "folder" if (folder.wiki / "x").is_dir():
            shutil.rmtree(folder.wiki / "z", ignore_errors=True)
            (folder.wiki / "x").rename(folder.wiki / "z")
        case "policy":
            name = rng.choice(sorted(POLICIES))
            file = folder.wiki / name
            file.unlink() if file.exists() else folder.write({name: rng.choice(POLICIES[name])})
        case "commit":
            folder.commit(day=f"2026-0{rng.randrange(1, 7)}-01")
        case "checkout":
            folder.git("checkout", "-qf", rng.choice(folder.git("rev-list", "HEAD").split()))
    return kind


def findings(compilation, **options):
    return [hit.finding() for hit in Check(compilation, today=TODAY, **options).hits]


QUESTIONS = {
    "facts": lambda graph, page: (
        sorted(graph.facts.triples()),
        {p: set(each) for p, each in graph.facts.stated.items() if each},
    ),
    "page": lambda graph, page: findings(graph, pages=[page]),
    "one rule": lambda graph, page: findings(graph, select=["orphan", "dead-link"], pages=[page]),
    "check": lambda graph, page: findings(graph),
    "report": lambda graph, page: Check(graph, today=TODAY).validation,
    "queries": lambda graph, page: [run_query(graph, each, {}, TODAY).rows for each in QUERIES],
    "backlinks": lambda graph, page: run_query(graph, "backlinks", {"page": page}, TODAY).rows,
    "list": lambda graph, page: list_pages(graph, Listing(columns=("links", "type", "tags", *EDGES))).rows,
    "show": lambda graph, page: describe_page(graph, page),
    "metrics": lambda graph, page: metrics(graph, TODAY),
    "context": lambda graph, page: context_for(SearchIndex.of(graph), "barn owl notes"),
}


def answers(workspace, names, page):
    heard = Collected()
    try:
        compilation = workspace.compile(heard)
        return {name: QUESTIONS[name](compilation, page) for name in names}
    except WikigraphError as error:
        return {"error": str(error)}


def start(folder, rng, flavor):
    pages = {random_path(rng): random_page(rng) for _ in range(14)}
    folder.commit(MARKERS[flavor] | pages | {"index.md": listing(rng, "- [[{name}]]\n")})


@pytest.mark.parametrize("flavor", MARKERS)
@pytest.mark.parametrize("seed", SEEDS)
def test_every_answer_equals_a_cold_one(folder, seed, flavor):
    rng = random.Random(f"{seed} {flavor}")
    start(folder, rng, flavor)
    live, graphs = Workspace(folder.wiki), set()
    for step in range(STEPS):
        changes = [change_something(folder, rng) for _ in range(rng.choice([1, 1, 1, 3]))]
        page = rng.choice(sorted(folder.wiki.rglob("*.md"))).relative_to(folder.wiki).as_posix()
        # What is not asked for stays out of date, and must catch up later.
        names = rng.sample(sorted(QUESTIONS), rng.randrange(1, len(QUESTIONS)))
        found, cold = answers(live, names, page), answers(Workspace(folder.wiki, cache=False), names, page)
        for name in found.keys() | cold.keys():
            assert found.get(name) == cold.get(name), (step, changes, name, page)
        if rng.random() < 0.2:
            assert answers(Workspace(folder.wiki), names, page) == cold, (step, "from the cache")
        graphs |= set() if "error" in found else {live.compile(Collected())}
    assert len(graphs) < STEPS * 0.6  # Or it would pass by compiling anew each time.


def test_a_store_in_another_process_follows_too(folder):
    rng = random.Random(0)
    start(folder, rng, "plain")
    live, query = Workspace(folder.wiki), QUERIES[0] + " ORDER BY ?s ?p STR(?o) ?o"
    for _ in range(12):
        folder.write({random_path(rng): random_page(rng)})
        rng.choice(sorted(folder.wiki.rglob("*.md"))).unlink()
        found = run_limited(live.compile(Collected()), query, 60, 2**24)
        assert found.rows == run_query(folder.compile(), query, {}, TODAY).rows


def test_unsaved_text_stands_in_for_a_file_until_it_is_dropped(folder):
    live = Workspace(folder.write({"a.md": "[[b]]", "b.md": "[[a]]"}).wiki)

    def dead(**options):
        return [each.path for each in findings(live.compile(Collected(), **options), select=["dead-link"])]

    assert dead() == []
    assert dead(unsaved={str(folder.wiki / "b.md"): b"[[c]]"}, only=[str(folder.wiki / "b.md")]) == ["b.md"]
    assert dead(unsaved={str(folder.wiki / "b.md"): None}) == ["a.md"]
    assert dead() == []


def test_a_neighbouring_wiki_that_arrives_is_seen(folder):
    folder.configure('[wikis.ops]\nbase = "urn:ops/"\npath = "ops"')
    live = Workspace(folder.write({"a.md": "---\ncross_wiki_link: ops:Nope\n---\n"}).wiki)
    before = findings(live.compile(Collected()))
    folder.write({"../ops/x.md": ""})
    assert findings(live.compile(Collected())) == findings(folder.compile()) != before
