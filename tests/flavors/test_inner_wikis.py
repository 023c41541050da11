"""A wiki in a subfolder of a code base, seen from the top."""

import tomllib

import pytest
from conftest import TODAY

from wikigraph import Wiki

BUNDLE = {
    "index.md": "---\nokf_version: '0.2'\n---\n- [Owl](/birds/owl.md)\n- [Tern](/birds/tern.md)\n",
    "birds/owl.md": "See [the tern](/birds/tern.md).",
    "birds/tern.md": "See [the owl](owl.md).",
}
UNMARKED = BUNDLE | {"index.md": BUNDLE["index.md"].rpartition("---\n")[2]}
LOGGED = {"index.md": "- [[owl]]\n", "log.md": "", "owl.md": "Text."}
CODE = {"README.md": "[Usage](docs/usage.md)", "docs/usage.md": "Text."}


def code_base(folder, place, pages):
    folder.wiki.rmdir()
    folder.wiki = folder.root
    return folder.commit(CODE | {f"{place}/{name}": text for name, text in pages.items()})


@pytest.mark.parametrize("place", ["docs/okf", "examples/todo/knowledge"])
@pytest.mark.parametrize("pages", [BUNDLE, UNMARKED])
def test_a_bundles_links_start_at_its_own_top_and_move_so(folder, place, pages):
    code_base(folder, place, pages)
    assert folder.findings("dead-link", "stale-index-entry") == []
    folder.run("mv", f"{place}/birds/tern.md", f"{place}/sea/tern.md", "--write")
    assert (folder.root / place / "birds/owl.md").read_text() == "See [the tern](/sea/tern.md)."


def test_in_a_wiki_with_an_index_a_folders_index_makes_no_top(folder):
    code_base(folder, "kb", UNMARKED).write({"index.md": "# Pages"})
    assert folder.findings("dead-link") == ["dead-link kb/birds/owl.md:1"]


def test_an_open_wiki_notices_a_new_bundle(folder):
    wiki = Wiki(code_base(folder, "kb", UNMARKED).write({"index.md": "# Pages"}).root)
    assert wiki.check(select=["dead-link"])
    folder.write({"kb/index.md": BUNDLE["index.md"]})
    assert not wiki.check(select=["dead-link"])


def test_fix_lists_no_outside_page_in_a_bundle(folder):
    code_base(folder, "knowledge", BUNDLE | {"birds/gull.md": "Text."}).run("fix", "--write")
    index = (folder.root / "knowledge/index.md").read_text()
    assert "gull" in index and "usage" not in index


@pytest.mark.parametrize(("place", "pages"), [(".okf", BUNDLE), ("docs/kb", LOGGED), (".wiki", LOGGED)])
def test_check_names_it_and_init_adopts_it(folder, place, pages):
    assert (
        f"`wikigraph check {place}` checks just that" in code_base(folder, place, pages).run("check").stderr
    )
    assert f"Chose the wiki in {place}." in folder.run("init", "--ci").stderr
    assert tomllib.loads((folder.root / ".wiki/config.toml").read_text())["wiki"] == place
    assert folder.commit().json("check")["summary"]["pages"] == 3
    next((folder.root / place).rglob("owl.md")).unlink()
    folder.commit().run("check", exits=(1,))


@pytest.mark.parametrize(
    "files", [{"index.md": ""}, {".obsidian/app.json": "{}"}, {"memory/index.md": "", "memory/log.md": ""}]
)
def test_init_keeps_a_folder_that_is_a_wiki_or_has_two(folder, files):
    code_base(folder, "kb", LOGGED).write(files).run("init")
    assert tomllib.loads((folder.root / ".wiki/config.toml").read_text())["wiki"] == "."


def test_a_path_from_the_wrong_folder_is_loose_in_a_bundle(folder):
    folder.write(BUNDLE | {"sea/gull.md": "[a](./birds/owl.md)\n[b](../birds/owl.md)\n[c](/birds/owl.md)"})
    assert folder.findings("loose-link") == ["loose-link sea/gull.md:1"]


def test_init_keeps_the_rule_that_reports_an_expired_page(folder):
    old = {f"p{number}.md": "---\nupdated: 2020-01-01\n---\n" for number in range(6)}
    folder.write(old | {"a.md": "---\nstale_after: 2021-01-01\n---\n"}).run("init")
    assert ("stale-page", "a.md") in {(each.rule, each.path) for each in Wiki(folder.wiki).check(today=TODAY)}


def test_fix_follows_a_renamed_pages_link_to_its_own_heading(folder):
    folder.commit({"owl.md": "[x](owl.md#call)\n\n## Call\n"}).git("mv", "wiki/owl.md", "wiki/strix.md")
    folder.commit().run("fix", "--write")
    assert (folder.wiki / "strix.md").read_text().startswith("[x](strix.md#call)")


@pytest.mark.parametrize("why", ["archive", "ignored", "nested"])
def test_init_adopts_no_side_folder(folder, why):
    code_base(folder, "archive" if why == "archive" else "kb", LOGGED)
    if why == "nested":
        folder.git("init", "-q", "kb")
    folder.write({".gitignore": "kb/" if why == "ignored" else ""}).run("init")
    assert tomllib.loads((folder.root / ".wiki/config.toml").read_text())["wiki"] == "."


def test_a_bundle_that_moved_brings_no_findings(folder):
    code_base(folder, "kb", BUNDLE).git("mv", "kb", "knowledge")
    assert (
        folder.json("check", "--since", "HEAD", "--select", "dead-link,stale-index-entry")["findings"] == []
    )


def test_a_page_moves_within_a_wiki_that_is_the_policy_folder(folder):
    code_base(folder, ".wiki", LOGGED).run("init")
    folder.run("mv", ".wiki/owl.md", ".wiki/strix.md", "--write")
    assert (folder.root / ".wiki/index.md").read_text() == "- [[strix]]\n"
    folder.run("mv", ".wiki/config.toml", ".wiki/other.toml", "--write", exits=(2,))


def test_a_bundles_fence_may_end_in_spaces(folder):
    folder.write(BUNDLE | {"index.md": BUNDLE["index.md"].replace("\n", "  \n")})
    assert folder.compile().site.flavor.name == "okf"


@pytest.mark.parametrize("move", [("README.md", "index.md"), ("kb/index.md", "kb/contents.md")])
def test_a_move_that_takes_away_a_top_keeps_the_links_that_started_there(folder, move):
    code_base(folder, "kb", UNMARKED).run("mv", *move, "--write")
    assert folder.findings("dead-link", "stale-index-entry") == []


def test_a_bundle_that_moves_keeps_its_links_as_they_are(folder):
    code_base(folder, "kb", BUNDLE).run("mv", "kb", "knowledge", "--write")
    assert (folder.root / "knowledge/birds/owl.md").read_text() == BUNDLE["birds/owl.md"]


def test_only_the_outermost_index_makes_a_top(folder):
    code_base(folder, "kb", UNMARKED | {"birds/index.md": "[x](/owl.md)"})
    assert folder.findings("stale-index-entry") == ["stale-index-entry kb/birds/index.md:1"]
