"""Each wiki is read, checked and edited as its own tool would have it."""

import json
import re
import subprocess
import sys

import pytest
from conftest import TODAY
from npm_tools import node

from wikigraph import Wiki
from wikigraph.base.errors import WikigraphError
from wikigraph.edit.fix import plan_fixes
from wikigraph.edit.links import Linker
from wikigraph.graph.site import Site
from wikigraph.policy.project import Project

VAULT = {".obsidian/app.json": "{}"}
LOGSEQ = {"logseq/config.edn": "{:file/name-format :triple-lowbar}"}
DENDRON = {"dendron.yml": "version: 5\n"}
MKDOCS = {"../mkdocs.yml": "site_name: Tides\ndocs_dir: wiki\n"}
GITHUB = {"../.wiki/config.toml": 'flavor = "github-wiki"'}
OKF = {"index.md": '---\nokf_version: "0.2"\n---\n'}
LINK_RULES = ("dead-link", "loose-link", "ambiguous-link", "stale-index-entry", "dead-anchor")


def site_of(folder):
    return Site(Project(folder.wiki))


def graded(folder, *rules):
    return [f"{each.severity} {each.path}:{each.line}" for each in Wiki(folder.wiki).check(select=rules)]


def fixed(folder, path, **options):
    return plan_fixes(site_of(folder), today=TODAY, **options).draft.text(path)


@pytest.mark.parametrize(
    ("files", "title"),
    [
        ({}, "plain"),
        (VAULT, "obsidian"),
        ({"../.obsidian/app.json": "{}"}, "obsidian"),
        (LOGSEQ, "logseq"),
        (DENDRON | VAULT, "dendron"),
        ({"../dendron.yml": "vaults: [{fsPath: elsewhere}]"}, "plain"),
        (MKDOCS, "mkdocs"),
        (MKDOCS | VAULT, "obsidian"),
        ({"../mkdocs.yml": "docs_dir: manual"}, "plain"),
        (GITHUB | VAULT, "github-wiki"),
        (VAULT | {"../.wiki/config.toml": 'flavor = "plain"'}, "plain"),
        (OKF, "okf"),
        ({"index.md": "* [B](b.md)", "b.md": "---\ntype: Table\ngenerated: {by: bot}\n---\n"}, "okf"),
        ({"index.md": "* [B](b.md)", "b.md": "---\ngenerated: true\n---\n"}, "plain"),
        ({"_config.yml": ""}, "a Jekyll site"),
        ({"book.toml": "", "src/SUMMARY.md": ""}, "an mdBook site"),
        ({"hugo.toml": "", "content/b.md": ""}, "a Hugo site"),
        ({"config.yaml": "baseURL: /", "content/b.md": ""}, "a Hugo site"),
        ({"config.toml": 'base_url = "/"', "content/b.md": ""}, "a Zola site"),
        ({"config.toml": 'base_url = "/"'}, "plain"),
        ({"config.toml": '[llm]\nbase_url = "/"', "content/b.md": ""}, "plain"),
        ({"config.yaml": "api:\n  baseUrl: /", "content/b.md": ""}, "plain"),
        ({"website/docusaurus.config.js": "", "docs/b.md": ""}, "a Docusaurus site"),
        ({"vault/.obsidian/app.json": "{}"}, "obsidian"),
        ({"notes/logseq/config.edn": "{}"}, "logseq"),
        ({"docs/mkdocs.yml": "", "docs/docs/b.md": ""}, "mkdocs"),
        ({"site/book.toml": "", "site/src/b.md": ""}, "an mdBook site"),
    ],
)
def test_the_marker_or_the_setting_decides(folder, files, title):
    assert Project(folder.write({"a.md": ""} | files).wiki).flavor.title == title


def test_an_unknown_flavor_is_refused_with_a_hint(folder):
    with pytest.raises(WikigraphError, match=r"no flavor 'obsidain'.*obsidian"):
        site_of(folder.write({"a.md": ""}).configure('flavor = "obsidain"'))


def test_a_marker_beyond_the_repository_does_not_count(folder):
    folder.commit({"a.md": ""}).write({"../../.obsidian/app.json": "{}"})
    assert Project(folder.wiki).flavor.name == "plain"


def test_the_summary_names_the_flavor_and_a_wiki_further_down(folder):
    folder.write(
        {"README.md": "", "My Notes/.obsidian/app.json": "{}", "My Notes/a.md": "", "My Notes/b.md": ""}
    )
    said = folder.run("check").stderr
    assert "(plain)" in said and "Obsidian" in said and "`wikigraph check 'wiki/My Notes'`" in said
    assert "(obsidian)" in folder.run("check", "wiki/My Notes").stderr


def test_a_vault_below_holds_only_its_own_pages_to_its_ways(folder):
    folder.write(
        {
            "vault/.obsidian/app.json": '{"userIgnoreFilters": ["old/"]}',
            "vault/.obsidian/templates.json": '{"folder": "/"}',
            "vault/a.md": "[[Barn Owl]]",
            "vault/barn-owl.md": "",
            "vault/old/b.md": "[[gone]]",
            "outside.md": "[[Barn Owl]]",
        }
    )
    assert folder.findings(*LINK_RULES) == ["loose-link vault/a.md:1"]


@pytest.mark.parametrize(
    ("files", "link"),
    [
        (VAULT, "[[barn-owl]]"),
        (DENDRON, "[[barn-owl]]"),
        (LOGSEQ, "[[Barn Owl]]"),
        (MKDOCS, "[Barn Owl](barn-owl.md)"),
        (OKF, "[Barn Owl](barn-owl.md)"),
        (GITHUB, "[Barn Owl](barn-owl)"),
    ],
)
def test_a_new_link_is_in_the_tools_syntax(folder, files, link):
    folder.write(files | {"a.md": "", "barn-owl.md": "---\ntitle: Barn Owl\n---\n"})
    assert Linker(site_of(folder), "a.md").in_body("barn-owl.md") == link


@pytest.mark.parametrize(
    ("files", "before", "after"),
    [
        (VAULT, "[[Barn Owl#Diet]] ![[Hoot|200]]", "[[barn-owl#Diet|Barn Owl#Diet]] ![[barn-owl|200]]"),
        (
            VAULT,
            "| a |\n|-|\n| [[Hoot]] [[barn-owl|it]] |",
            "| a |\n|-|\n| [[barn-owl\\|Hoot]] [[barn-owl\\|it]] |",
        ),
        (
            DENDRON,
            "[[Hoot|barn-owl]] [[it|Hoot]] [[Hoot]]",
            "[[Hoot|barn-owl]] [[it|barn-owl]] [[Hoot|barn-owl]]",
        ),
        (LOGSEQ, "- [[Hoot]]", "- [[Hoot]]"),
        (MKDOCS, "[it](barn-owl#diet) [[Hoot]]", "[it](barn-owl.md#diet) [Hoot](barn-owl.md)"),
        (GITHUB, "[[it|Barn Owl]] [it](Hoot)", "[[it|Barn Owl]] [it](barn-owl)"),
        ({"_config.yml": ""}, "[it](Hoot)", "[it](Hoot)"),
    ],
)
def test_fix_writes_the_tools_syntax_and_keeps_what_the_reader_sees(folder, files, before, after):
    folder.write(files | {"a.md": before, "barn-owl.md": "---\naliases: Hoot\n---\n## Diet\nVoles."})
    assert fixed(folder, "a.md") == after


def test_obsidian_follows_names_and_path_endings_in_any_case_but_nothing_looser(folder):
    links = [
        "[[BARN-OWL]]",
        "[[birds/barn-owl.md]]",
        "[x](../birds/barn-owl.md)",
        "[[barn owl]]",
        "[[birds]]",
    ]
    folder.write(VAULT | {"x/a.md": "\n".join(links), "birds/barn-owl.md": "", "birds/index.md": ""})
    assert folder.findings(*LINK_RULES) == ["loose-link x/a.md:4", "loose-link x/a.md:5"]


def test_obsidians_settings_name_templates_journals_and_hidden_folders(folder):
    folder.write(
        {
            ".obsidian/app.json": json.dumps({"userIgnoreFilters": ["Attic/", "/^Cellar/", "/(a+)+$/"]}),
            ".obsidian/plugins/templater-obsidian/data.json": '{"templates_folder": "x/[Forms]"}',
            ".obsidian/plugins/periodic-notes/data.json": '{"weekly": {"folder": "Weeks"}}',
            "x/[Forms]/visit.md": "[[gone]]",
            "Attic/a.md": "[[gone]]",
            "Cellar/b.md": "[[gone]]",
            "Weeks/first.md": "[[2026-06-01]] [[2026-W23]] [[visit]]",
            "c.md": "",
        }
    )
    assert "x/[Forms]/visit.md" not in site_of(folder).pages
    assert folder.findings("orphan", *LINK_RULES) == ["orphan c.md:1"]


@pytest.mark.parametrize("sign", [".obsidian/publish.json", "../quartz.config.ts"])
def test_a_published_vault_lists_every_page(folder, sign):
    assert folder.write(VAULT | {"a.md": ""}).findings("orphan") == ["orphan a.md:1"]
    assert folder.write({sign: ""}).findings("orphan") == []


def test_in_a_wider_vault_a_path_starts_at_its_root(folder):
    folder.write({"../.obsidian/app.json": "{}", "../art/tern.png": "", "b.md": ""})
    folder.write({"a.md": "[[wiki/b]] ![[tern.png]]\n![[gull.png]]"})
    assert folder.findings(*LINK_RULES) == ["dead-link a.md:2"]


def test_dataview_fields_are_keys_outside_code(folder):
    folder.write(
        VAULT | {"a.md": "pages:: 12\n\nIt was [mood:: calm] `x:: y` std::vector\n\n```\nz:: 1\n```"}
    )
    assert {each for each in folder.facts() if " field:" in each} == {
        'a.md field:pages "12"^^integer',
        'a.md field:mood "calm"',
    }


def test_logseq_names_pages_by_title_namespace_and_date(folder):
    folder.write(
        {
            "logseq/config.edn": '{:hidden ["/attic"] ; "\n :file/name-format :triple-lowbar}',
            "logseq/bak/a.md": "",
            "attic/b.md": "",
            "pages/sea___tide%3F.md": "",
            "pages/sea.md": "",
            "pages/x.md": "title:: A|B\nalias:: [[Wren, Winter]], Jenny\n",
            "journals/2026_06_01.md": "",
            "pages/c.md": "- [[sea/tide?]] [[A|B]] [[Jun 1st, 2026]] #sea [[Unwritten]]\n"
            "- ![](../assets/gone.png)",
            "pages/d.md": "- [it]([[Wren, Winter]])",
        }
    )
    assert folder.facts() >= {
        "pages/c.md wg:mentions pages/sea___tide%3F.md",
        "pages/c.md wg:mentions pages/x.md",
        "pages/c.md wg:mentions journals/2026_06_01.md",
        "pages/c.md wg:mentions pages/sea.md",
        "pages/d.md wg:mentions pages/x.md",
        "pages/sea___tide%3F.md wg:up pages/sea.md",
    }
    assert {path.split("/")[0] for path in site_of(folder).pages} == {"pages", "journals"}
    assert folder.findings(*LINK_RULES) == ["dead-link pages/c.md:2"]


def test_dendron_has_a_hierarchy_stubs_and_ranges(folder):
    links = "[[birds.owls]] [[tags.new]] ![[birds#diet,1:#*]] [[B|dendron://wiki/birds]]\n[[it|birds.gone]]"
    folder.write(DENDRON | {"root.md": links, "birds.md": "## Diet\nSeeds.", "birds.owls.barn.md": ""})
    assert {"birds.owls.barn.md wg:up birds.md", "birds.md wg:up root.md"} <= folder.facts()
    assert folder.findings("orphan", *LINK_RULES) == ["dead-link root.md:2"]


@pytest.mark.parametrize("top", ["", "notes/"])
def test_only_the_files_at_the_top_of_a_dendron_vault_are_notes(folder, top):
    others = ("docs/a.md", "v/README.md", "v/one/.git/a.md", "v/one/node_modules/a.md", "v/one/._a.md")
    folder.write({top + name: "" for name in (*others, "v/one/assets/tern.png")})
    folder.write({top + "dendron.yml": "workspace:\n  vaults:\n    - fsPath: v/one\n", "beside.md": ""})
    folder.write({top + "v/one/a.md": "![](/assets/tern.png)"})
    assert list(site_of(folder).pages) == ["beside.md"] * bool(top) + [top + "v/one/a.md"]
    assert folder.findings(*LINK_RULES) == []


def test_a_github_wiki_knows_its_own_addresses(folder):
    folder.wiki = folder.wiki / "tides.wiki"
    home = "[a](../issues/4) [b](/sea/tides/wiki/Neap-Tide) [[Ebb/Flow]] [[Old]]\n[c](../wiki/Gone)\n"
    folder.write(
        {
            "Home.md": home + "https://github.com/sea/tides/wiki/Moon",
            "_Sidebar.md": "[[Home]]",
            "Old.asciidoc": "",
        }
        | dict.fromkeys(["x/Neap-Tide.md", "Ebb-Flow.md", "Moon.md", "Stray.md"], "")
    )
    assert [each.split()[1] for each in folder.findings("orphan", *LINK_RULES)] == ["Home.md:2", "Stray.md:1"]


def test_okf_provenance_reaches_the_graph(folder):
    keys = (
        "type: Metric\ngenerated: {by: bot/1, at: 2026-01-02T09:00:00Z}\nstale_after: 2026-06-30\n"
        "verified:\n  - {by: 'human:kim', at: 2026-02-03T10:00:00Z}\n"
        "sources:\n  - {id: rule, resource: /b.md}"
    )
    folder.write(
        OKF | {"a.md": f"---\n{keys}\n---\nSo.[^rule]", "b.md": "---\nstale_after: 2026-07-01\n---\n"}
    )
    assert folder.facts() >= {
        "a.md wg:source b.md",
        'a.md dcterms:modified "2026-01-02"^^date',
        'a.md wg:generatedBy "bot/1"',
        'a.md wg:verifiedBy "human:kim"',
        'a.md wg:verifiedAt "2026-02-03"^^date',
        'a.md field:stale_after "2026-06-30"^^date',
    }
    assert folder.findings("stale-page", "dead-reference") == ["stale-page a.md:4"]


def test_a_site_that_is_not_read_gets_one_notice_and_only_sure_findings(folder):
    folder.write({"hugo.toml": "", "content/a.md": "[a](/about/) [b](../b/) [c](x.png)\n[d](gone.md)"})
    folder.write({"content/b.md": ""})
    assert folder.findings("orphan", *LINK_RULES) == ["dead-link content/a.md:2"]
    assert ["Hugo" in each for each in site_of(folder).project.feedback.notices] == [True]


def test_mkdocs_settings_are_data_and_may_be_inherited(folder):
    ran = folder.root / "ran"
    folder.write(
        {
            "../mkdocs.yml": f"INHERIT: base.yml\nx: !!python/object/apply:os.mkdir ['{ran}']\nnav: [a.md]\n",
            "../base.yml": "docs_dir: wiki\nnot_in_nav: /b.md\nexclude_docs: |\n  drafts/\n",
            "drafts/d.md": "[x](gone.md)",
        }
        | dict.fromkeys(["a.md", "b.md", "c.md"], "")
    )
    assert (folder.findings("orphan", *LINK_RULES), ran.exists()) == (["orphan c.md:1"], False)


def test_mkdocs_own_build_faults_the_same_links(folder):
    pytest.importorskip("mkdocs")
    lines = [
        "[x](../ref/glazes.md)",
        "[x](ref/glazes.md)",
        "[x](../ref/Glazes.md)",
        "[x](../ref/glazes)",
        "[x](../../ref/glazes/)",
        "[x](../ref/glazes.md#cone-6-10)",
        "[x](../ref/glazes.md#care_1)",
        "[x](../ref/glazes.md#care_2)",
        "[x](../ref/glazes.md#hot)",
        "[x](../ref/glazes.md#9.7)",
        "[x](../ref/glazes.md#creme)",
        "[x](../ref/glazes.md#gone)",
        "[x](../ref/two%20words.md)",
        "![x](../ref/kiln.png)",
        "![x](kiln.png)",
        "!!! note\n\n    [x](gone.md)",
        "Text.\n\n    [x](gone.md)",
        "[x][r]\n\n[r]: gone.md",
    ]
    glazes = '## Cone 6 & 10\n## Care\n## Care\n## Heat {: #hot }\n## New { id="9.7" }\n## Crème\n'
    folder.write({f"guide/{number}.md": line for number, line in enumerate(lines)})
    folder.write({"ref/glazes.md": glazes, "ref/two words.md": "", "ref/kiln.png": ""})
    folder.write({"../mkdocs.yml": MKDOCS["../mkdocs.yml"] + "markdown_extensions: [admonition, attr_list]"})
    command = [sys.executable, "-m", "mkdocs", "build"]
    said = subprocess.run(command, cwd=folder.root, capture_output=True, text=True, check=True).stderr
    # It remarks on every address of the built site, even on one that works.
    theirs = set(re.findall(r"Doc file '(guide/\d+\.md)'", said)) - {"guide/4.md"}
    assert len(theirs) == 8
    assert {each.path for each in Wiki(folder.wiki).check(select=LINK_RULES)} == theirs


def test_every_anchor_that_github_makes_is_known(folder):
    headings = [
        *("What's new?", "C++ & C#", "a.b/c (d)", "snake_case -- dash", "Crème brûlée", "潮汐 表", "Ёж и İs"),
        *("🌊 Waves", "1.2. Step", "Care", "Care", "Care", "v1", "v1", "🌊", "🐚", "½ ² №", "हिन्दी"),
    ]
    script = (
        "const s = new tool.default(); console.log(JSON.stringify(process.argv.slice(1).map(x => s.slug(x))))"
    )
    slugs = json.loads(node("github-slugger", script, *headings))
    links = "".join(f"[x](b.md#{slug})\n" for slug in ["care-3", "whats-old", *slugs])
    folder.write({"a.md": links, "b.md": "".join(f"## {each}\n" for each in headings)})
    assert folder.findings("dead-anchor") == ["dead-anchor a.md:1", "dead-anchor a.md:2"]


def test_a_heading_that_a_macro_fills_in_may_have_any_anchor(folder):
    folder.write({"a.md": "[x](b.md#y) [x](c.md#y)", "b.md": "## {{ name }}", "c.md": "## <!-- md:key y -->"})
    assert folder.findings("dead-anchor") == []


def test_an_address_of_the_built_site_is_only_doubtful(folder):
    folder.write(MKDOCS | {"a.md": "[x](/api/)\n[x](gone.md)"})
    assert graded(folder, "dead-link") == ["info a.md:1", "warning a.md:2"]


@pytest.mark.parametrize(
    ("head", "status", "successor"),
    [
        ("Date: 2025-02-03\n\n## Status\n\nAccepted.", "Accepted", False),
        ("* **Status:** proposed\n* **Date:** 3 February 2025", "proposed", False),
        ("| Status | Accepted |\n|-|-|\n| Date | 2025-02-03 |", "Accepted", False),
        ("Date: 2025-02-03\n\n## Status\n\n✅ **Accepted** on 2025-02-04", "Accepted", False),
        ("Date: 2025-02-03\n\n## Status\n\n<!-- or rejected -->\nAccepted", "Accepted", False),
        ("Date: 2025-02-03\n\nStatus: superseded by ADR-0002", "superseded", True),
        ("Date: 2025-02-03\n\n## Status\n\nSuperceded by [2. Web](0002-web.md)", "Superceded", True),
        ("Date: 2025-02-03\n\n## Status\n\n~~Accepted~~ Superseded by [[0002-web]]", "Superseded", True),
        ("Date: 2025-02-03\n\n## Status\n\nAccepted\n\nSuperseded by 2", "Accepted", True),
        ("Date: 2025-02-03\n\n## Status\n\nWe have yet to talk this over.", None, False),
        ("Date: 2025-02-03\n\n## Status\n\n```\nok\n```", None, False),
    ],
)
def test_a_record_gives_its_status_date_and_successor_in_its_body(folder, head, status, successor):
    text = (
        f"---\ntype: decision\n---\n# 1. Paper\n\n{head}\n\n## Context\n\nStatus: none\n\n## Decision\n\nSo."
    )
    facts = folder.write({"0001-paper.md": text, "0002-web.md": ""}).facts()
    assert [each.split('"')[1] for each in facts if " wg:status " in each] == [status] * bool(status)
    assert '0001-paper.md wg:decidedAt "2025-02-03"^^date' in facts
    assert ("0001-paper.md wg:supersededBy 0002-web.md" in facts) == successor


def test_only_a_record_is_read_so_and_its_frontmatter_comes_first(folder):
    record = "Status: accepted\n\n## Context\nA.\n## Decision\nB."
    folder.write({"a.md": "Status: accepted", "b.md": record, "c.md": "---\nstatus: draft\n---\n" + record})
    assert {each for each in folder.facts() if " wg:status " in each} == {
        'b.md wg:status "accepted"',
        'c.md wg:status "draft"',
    }


def test_fix_gives_no_frontmatter_to_records_unasked(folder):
    folder.write({"1.md": "Superseded by [2](2.md)\n\n## Context\nA.\n## Decision\nB.", "2.md": "Text.\n"})
    assert fixed(folder, "2.md") == "Text.\n"
    assert "supersedes:" in fixed(folder, "2.md", select=["one-way-edge"])


def test_a_page_that_git_ignores_is_in_the_graph_without_findings(folder):
    folder.commit({"../.gitignore": "private/\n", "a.md": "[[b]] [[gone]]", "private/b.md": "[[gone]]"})
    assert "a.md wg:mentions private/b.md" in folder.facts()
    assert folder.findings("dead-link") == ["dead-link a.md:1"]
    folder.git("rm", "-qr", "--cached", "wiki")
    assert len(folder.commit({"../.gitignore": "wiki/\n"}).findings("dead-link")) == 2


def test_epoch_dates_count_in_any_wiki(folder):
    folder.write({"a.md": "---\ncreated: 1704456000000\nupdated: 1736078400\n---\n"})
    assert {
        'a.md dcterms:created "2024-01-05"^^date',
        'a.md dcterms:modified "2025-01-05"^^date',
    } <= folder.facts()


def test_pages_beside_a_site_are_named_as_such(folder):
    folder.write({"mkdocs.yml": "site_name: x", "docs/index.md": "", "README.md": "", "src/notes.md": ""})
    assert "2 pages here are no part of the MkDocs site" in folder.run("check", "wiki").stderr
    assert "no part" not in folder.run("check", "wiki/docs").stderr
