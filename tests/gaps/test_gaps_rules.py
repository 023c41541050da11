"""near-duplicate, unused-file and behind-sources, cold and after edits."""

import random
import unicodedata

import pytest
from conftest import TODAY

from wikigraph import Wiki
from wikigraph.base.feedback import Collected
from wikigraph.check.run import Check
from wikigraph.graph.workspace import Workspace

RULES = ["near-duplicate", "unused-file", "behind-sources"]


def page(*keys, body=""):
    return "---\n" + "".join(key + "\n" for key in keys) + "---\n" + body


def essay(seed, sentences=12):
    chance = random.Random(seed)
    return " ".join(" ".join(f"w{chance.randrange(999)}" for _ in range(9)) + "." for _ in range(sentences))


def messages(folder, rule):
    return [f"{each.path}: {each.message}" for each in Wiki(folder.wiki).check(select=rule, today=TODAY)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("acme", "acme-labs"),
        ("Acme", "Acme, Inc."),
        ("Owl", "Owls"),
        ("policy", "policies"),
        ("movie", "movies"),
        ("cache", "caches"),
        ("class", "classes"),
        ("LLM", "LLMs"),
        ("Hague", "The Hague"),
        ("openai", "Open_AI"),
        ("Bank of England", "Bank of England (BE)"),
        ("central-limit-theorem", "Central_Limit_Theorem_CLT"),
        ("сова-ушастая", "Сова  ушастая"),
    ],
)
def test_names_of_one_subject(folder, one, other):
    found = messages(folder.write({f"{one}.md": "", f"{other}.md": ""}), "near-duplicate")
    assert found == [f"{other}.md: This page has nearly the name of {one}.md."]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("gpt-4", "gpt-4o"),
        ("v1.10", "v11.0"),
        ("C", "C++"),
        ("(swap)", "(swap!)"),
        ("(=)", "(==)"),
        ("HTTP", "HTTPS"),
        ("new", "news"),
        ("acme", "acme-cloud"),
        ("guide/owl", "api/owls"),
        ("2026-1-11", "2026-11-1"),
    ],
)
def test_versions_and_siblings_are_no_twins(folder, one, other):
    assert folder.write({f"{one}.md": "", f"{other}.md": ""}).findings("near-duplicate") == []


def test_twins_by_alias_name_key_and_address(folder):
    folder.write(
        {
            "ibm.md": page("aliases: [Big Blue]"),
            "Big Blue.md": "",
            "p1.md": page("name: Ada Byron"),
            "lovelace.md": page("type: ", "name: ada byron"),
            "s/a.md": page("type: source", "url: https://www.example.org/paper/"),
            "s/bb.md": page("type: source", "url: http://example.org/paper?utm_source=x"),
            "s/site.md": page("type: source", "url: https://example.org"),
            "s/site-too.md": page("type: source", "url: https://example.org/"),
            "s/tool.md": page("type: entity", "url: https://example.org/paper"),
        }
    )
    assert messages(folder, "near-duplicate") == [
        "Big Blue.md: This page and ibm.md both go by the name 'Big Blue'.",
        "lovelace.md: This page and p1.md both go by the name 'ada byron'.",
        "s/bb.md: This page and s/a.md are both about http://example.org/paper?utm_source=x.",
    ]


def test_a_concept_and_an_entity_are_twins_across_folders_but_a_source_is_not(folder):
    folder.write(
        {
            "entities/acme-labs.md": page("type: entity"),
            "concepts/acme.md": page("type: concept"),
            "sources/acmes.md": page("type: source"),
        }
    )
    assert folder.findings("near-duplicate") == ["near-duplicate entities/acme-labs.md:1"]
    folder.write({"concepts/acme.md": page("type: concept", body="Not [[acme-labs]].")})
    assert folder.findings("near-duplicate") == []


def test_a_copy_is_found_though_rewrapped_and_edited(folder):
    text, chinese = essay(1), "".join(chr(0x4E00 + n * 7) + "。" * (n % 9 == 8) for n in range(120))
    edited = (text + " One more thing to say.").replace(" w1", "\r\nw1")
    folder.write({"a.md": text, "x/copy.md": edited.encode("utf-16"), "half.md": text[:250] + essay(2, 6)})
    folder.write(
        {"甲.md": chinese, "乙乙.md": chinese + "又一句。", "short.md": "Stub.", "brief.md": "Stub."}
    )
    assert messages(folder, "near-duplicate") == [
        "x/copy.md: This page has nearly the same text as a.md.",
        "乙乙.md: This page has nearly the same text as 甲.md.",
    ]


@pytest.mark.parametrize(
    "paths",
    [
        ("v1/api", "v2/api"),
        ("notes-1", "notes-2"),
        ("spec", "spec.v2"),
        ("en/a/b", "de/a/b"),
        ("tags/owl", "tags/tern"),
        "abcdef",
    ],
)
def test_the_same_text_in_a_series_is_no_copy(folder, paths):
    assert folder.write({f"{each}.md": essay(1) for each in paths}).findings("near-duplicate") == []


def test_siblings_that_say_the_same_of_their_own_subjects(folder):
    folder.write({f"{name}.md": f"{name} {name} {name}. {essay(1)}" for name in ("min", "max")})
    assert folder.findings("near-duplicate") == []


def test_a_templates_pages_are_siblings_but_a_retitled_copy_is_not(folder):
    folder.write({f"{n}.md": f"# {n}\n\nAs a user I {n}. {essay(1)}" for n in ("comment", "annotate")})
    folder.write({f"{n}.md": f"# {n}\n\n{essay(2)}" for n in ("deploying", "releases")})
    folder.write({f"stub-{n}.md": essay(3, 6) for n in "abc"})
    assert folder.findings("near-duplicate") == ["near-duplicate deploying.md:1"]


def test_a_first_section_is_no_name(folder):
    folder.write(
        {"lie.md": "# Example\n# Proof", "spin.md": "# Examples\n# Uses", "a.md": "# Owl", "b.md": "# Owls"}
    )
    assert folder.findings("near-duplicate") == ["near-duplicate b.md:1"]


def test_one_alias_of_many_and_one_address_of_many_are_topics(folder):
    folder.write(
        {
            "repo.md": page("aliases: [Repurchase, Haircut]"),
            "loan.md": page("aliases: [Credit, Haircut]"),
            "roundup.md": page("url: [https://example.org/a, https://example.org/b]"),
            "story.md": page("url: https://example.org/a"),
            "idea.md": page("type: concept", "source: https://example.org/c"),
            "other.md": page("type: concept", "source: https://example.org/c"),
        }
    )
    assert folder.findings("near-duplicate") == []
    folder.write({"pawn.md": page("aliases: [Repurchase]")})
    assert folder.findings("near-duplicate") == ["near-duplicate repo.md:1"]


def test_namesakes_with_one_title_are_twins(folder):
    folder.write({f"{kind}/owl.md": page(f"type: {kind}", "title: Owl") for kind in ("entity", "concept")})
    assert folder.findings("near-duplicate") == ["near-duplicate concept/owl.md:1"]


def test_new_warns_of_a_twin_unless_the_rule_is_off(folder):
    folder.write({"entities/acme-labs.md": page("type: entity"), "entities/owl.md": page("type: entity")})
    assert "entities/acme-labs.md may be about the same" in folder.run("new", "entity", "Acme").stderr
    assert "same subject" not in folder.run("new", "entity", "Fox").stderr
    folder.configure('[rules]\nnear-duplicate = "off"')
    assert "same subject" not in folder.run("new", "entity", "Owls").stderr
    assert folder.configure('[rules]\nno-such-rule = "off"').run("new", "entity", "Elk").stdout


def test_every_kind_of_use_spares_a_file(folder):
    used = ["linked.png", "cover.JPG", "my café.png", "board.png", "back.svg", "theme.png", "readme.gif"]
    spared = ["favicon.png", "static/x.png", "raw/paper.pdf", "02_sources/book.pdf", "data.csv"]
    spared += ["assets/book/12_00000000-0000-4000-8000-00000000abcd_1700000000000.png"]
    folder.write(dict.fromkeys([*used, *spared, "x/lost 100%.png", "ard.png"], b"\x89\0"))
    folder.write(
        {
            "a.md": page("cover: cover.jpg", body="![[linked.png]] ")
            + unicodedata.normalize("NFD", '<source srcset="my%20café.png 2x">'),
            "map.canvas": '{"nodes": [{"file": "board.png"}]}',
            "site.css": "a { background: url(back.svg) }",
            "../overrides/part/home.html": "theme.png",
            "../README.md": "![](wiki/readme.gif)",
        }
    )
    assert folder.findings("unused-file") == ["unused-file ard.png:1", "unused-file x/lost 100%.png:1"]
    assert "wiki/ard.png:1: info[unused-file]" in folder.run("check", "--show-info").stdout


def test_many_unused_files_are_one_finding_on_a_first_run(folder):
    folder.write({"a.md": ""} | {f"{n}.png": "" for n in range(9)})
    assert sum("unused-file" in each for each in folder.findings()) == 1


def test_sources_that_bear_on_a_page(folder):
    old = "updated: 2026-01-01"
    folder.write(
        {
            "linked.md": page(old),
            "citing.md": page(old, "sources: ['[[paper]]']"),
            "aware.md": page(old, body="[[survey]]"),
            "fresh.md": page("updated: 2026-05-30"),
            "retired.md": page(old, "status: deprecated"),
            "of-old.md": page(old),
            "paper.md": page("type: source", "created: 2026-05-01", body="[[linked]]"),
            "sources/survey.md": page(
                "updated: 2026-06-01", body="[[linked]] [[aware]] [[fresh]] [[retired]]"
            ),
            "sources/touched.md": page("created: 2025-01-01", "updated: 2026-06-01", body="[[of-old]]"),
        }
    )
    assert messages(folder, "behind-sources") == [
        "citing.md: This page last changed on 2026-01-01, and its source paper came on 2026-05-01.",
        "linked.md: This page last changed on 2026-01-01, and 2 sources on it came later. "
        "The newest is survey.",
    ]


def test_a_source_on_many_pages_does_not_count_alone(folder):
    links = " ".join(f"[[{n}]]" for n in range(9))
    folder.write({f"{n}.md": page("updated: 2026-01-01") for n in range(9)})
    assert (
        folder.write({"sources/a.md": page("created: 2026-06-01", body=links)}).findings("behind-sources")
        == []
    )
    folder.write({"sources/b.md": page("created: 2026-06-01", body=links)})
    assert len(folder.findings("behind-sources")) == 9


def test_a_source_is_dated_by_its_ingest_and_see_also_is_no_news(folder):
    folder.write({f"{n}.md": page("updated: 2026-01-01") for n in ("told", "listed", "aside", "keyed")})
    body = "Of [[told]].\n## Entities\n- [[listed]]\n## See also\n- [[aside]]\n- [[told]]"
    keys = "date: 2020-01-01", "ingested: 2026-06-01", "related: '[[keyed]]'"
    folder.write({"sources/a.md": page(*keys, body=body)})
    assert folder.findings("behind-sources") == ["behind-sources listed.md:1", "behind-sources told.md:1"]


def test_git_dates_an_untyped_wiki_and_a_workspace_sees_a_commit(folder):
    folder.commit({"owl.md": "Old."}, day="2026-01-01").write({"sources/survey.md": "[[owl]]"})
    workspace = Workspace(folder.wiki)

    def arrivals():
        hits = Check(workspace.compile(Collected()), today=TODAY, select=["behind-sources"]).hits
        return [hit.message[-11:-1] for hit in hits]

    assert arrivals() == []
    folder.commit(day="2026-03-01")
    assert arrivals() == ["2026-03-01"]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_a_workspace_finds_what_a_cold_run_does(folder, seed):
    chance, seen = random.Random(seed), set()
    names = ["owl", "owls", "acme", "acme-labs", "fox", "sources/a", "sources/b", "sources/c", "x/owl"]
    edges = ["source", "source_of", "supersedes", "basis_of"]
    files = ["p.png", "q.png", "x/r.pdf", "s.css", "../README.md"]

    def text():
        keys = [
            f"updated: 2026-0{chance.randint(1, 6)}-01",
            f"created: 2026-0{chance.randint(1, 6)}-01",
            f"ingested: 2026-0{chance.randint(1, 6)}-01",
            f"type: {chance.choice(['source', 'entity', 'meta', 'decision'])}",
            f"aliases: [{chance.choice(names)}]",
            f"{chance.choice(edges)}: '[[{chance.choice(names)}]]'",
            "url: https://example.org/x",
        ]
        parts = [
            f"[[{chance.choice(names)}]]",
            f"[[{chance.choice(names)}]]",
            "![[p.png]]",
            "\n## See also\n",
            "q.png",
            essay(1),
        ]
        body = " ".join(each for each in parts if chance.random() < 0.3)
        return page(keys[0], *(each for each in keys[1:] if chance.random() < 0.25), body=body)

    folder.write(
        {"keep.md": page("updated: 2026-01-01", "source: [sources/a, sources/b]")}
        | {f"{name}.md": text() for name in names}
        | {"lost.png": ""}
    )
    workspace = Workspace(folder.wiki, cache=False)
    for step in range(30):
        for name in chance.sample([f"{each}.md" for each in names] + files, chance.randint(1, 2)):
            if chance.random() < 0.2:
                (folder.wiki / name).unlink(missing_ok=True)
            else:
                folder.write({name: text() if name[:-3] in names else chance.choice(["", "r.pdf"])})
        if step % 4 == 3:
            Check(workspace.compile(Collected()), today=TODAY, select=RULES, pages={"keep.md"}).hits  # noqa: B018
            continue
        warm = Check(workspace.compile(Collected()), today=TODAY, select=RULES).hits
        assert warm == Check(folder.compile(), today=TODAY, select=RULES).hits, step
        seen |= {hit.rule for hit in warm}
    assert seen == set(RULES)
