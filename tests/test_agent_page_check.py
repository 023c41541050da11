"""The check of one page finds what a check of the whole wiki finds on it."""

import random

import pytest
from conftest import TODAY
from wikigraph.graph.edited import EditedSite

from wikigraph.agent.page_check import LOCAL_RULES, PageCheck
from wikigraph.check.run import Check
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.site import Site
from wikigraph.policy.project import Project

SHAPE = "ex:Own a sh:NodeShape ; {} ; sh:property [ sh:path wg:status ; sh:minCount 1 ] ."
POLICIES = {
    "default": {},
    "typed": {"../.wiki/config.toml": 'reciprocity = "typed"'},
    "range": {
        "../.wiki/ontology/own.ttl": "wg:supports rdfs:range ex:Claim .",
        "../.wiki/shapes/own.ttl": SHAPE.format("sh:targetClass ex:Claim"),
    },
    "role by range": {"../.wiki/ontology/own.ttl": "wg:supports rdfs:range wg:ContentPage ."},
    "objects": {"../.wiki/shapes/own.ttl": SHAPE.format("sh:targetObjectsOf wg:extends")},
    "missing pages": {"../.wiki/shapes/own.ttl": SHAPE.format("sh:targetClass wg:MissingPage")},
    "own rule": {
        "../.wiki/queries/lint/one-way-edge.rq": "SELECT ?page { [] wg:linksTo ?page . ?page a wg:Page }"
    },
}


def random_wiki(rng):
    paths = ["A b.md", "C.md", "D.md", "x/C.md", "x/E_f.md", "x/index.md", "index.md", "log.md", "G.md"]
    names = ["A b", "a-B", "C", "x/C", "D#Part", "e f", "x/", "./", "index", "G.md", "Gone", "Nick", "Grand"]
    keys = ["extends", "supports", "extended_by", "up", "basis_of", "derived_from", "superseded_by", "other"]
    extras = [
        "aliases: [Nick]",
        "title: Grand",
        "hub: true",
        "type: analysis",
        "type: decision",
        "",
        "",
        "",
        "",
    ]
    forms = ["[[{}]]", "[text](<{}>)", "\n\nextends:: [[{}]]\n\n"]
    files = {}
    for path in paths:
        head = [f'{key}: "[[{rng.choice(names)}]]"' for key in rng.sample(keys, 3)] + [rng.choice(extras)]
        body = [rng.choice(forms).format(name) for name in rng.sample(names, 4)]
        files[path] = "\n".join(["---", *head, "---", *body])
    return files


def assert_same_as_whole_check(wiki, step=1):
    whole = Check(Compilation(Project(wiki), reasoner="rules"), today=TODAY)
    wanted = {rule.name for rule in whole.rules if rule.kind == "shape"} | set(LOCAL_RULES)
    site = Site(whole.compilation.project)
    for path in list(site.listing.pages)[::step]:
        expected = [hit.finding() for hit in whole.hits if hit.path == path and hit.rule in wanted]
        assert [hit.finding() for hit in PageCheck(site, path, TODAY).hits()] == expected
    return {hit.rule for hit in whole.hits}


@pytest.mark.parametrize("policy", POLICIES)
def test_on_random_wikis(folder, policy):
    folder.write(POLICIES[policy])
    rules = set()
    for seed in range(12 if policy == "default" else 2):
        rules |= assert_same_as_whole_check(folder.write(random_wiki(random.Random(seed))).wiki)
    assert {"one-way-edge", "dead-link"} <= rules


def test_on_real_wikis(sample_wiki):
    assert_same_as_whole_check(sample_wiki, step=5)


def test_only_the_page_and_its_edge_targets_are_read(folder, monkeypatch):
    folder.write({"A.md": "---\nextends: '[[B]]'\n---\n[[C]]", "B.md": "[[Gone]]", "C.md": "c"})
    site = Site(Project(folder.wiki))
    monkeypatch.setattr(site.library, "all", lambda: pytest.fail("Every page was read."))
    assert [hit.rule for hit in PageCheck(site, "A.md", TODAY).hits()] == ["one-way-edge"]


def test_an_overridden_page_never_reaches_the_cache(folder):
    site = Site(Project(folder.write({"A.md": "[[On disk]]"}).wiki))
    assert EditedSite(site, {"A.md": b"[[Other]]"}).pages["A.md"].links[0].target == "Other"
    for each in (site.library, Site(Project(folder.wiki)).library):
        assert each.all()["A.md"].links[0].target == each.some(["A.md"])["A.md"].links[0].target == "On disk"


def test_a_page_check_leaves_the_whole_wikis_cached_rows_alone(folder):
    folder.write({"A.md": "---\nextends: '[[B]]'\n---\n", "B.md": "", "C.md": "[[Gone]]"}).findings()
    project = Project(folder.wiki)
    before = (project.cache.folder / "lint").read_bytes()
    assert [hit.rule for hit in PageCheck(Site(project), "A.md", TODAY).hits()] == ["one-way-edge"]
    assert (project.cache.folder / "lint").read_bytes() == before
