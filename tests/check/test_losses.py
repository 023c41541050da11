"""A page that is deleted fails CI in every flavor, even where links to it need no page."""

import tomllib

import pytest
from conftest import TODAY

from wikigraph import Wiki

LOGSEQ = {"logseq/config.edn": "{:file/name-format :triple-lowbar}"}
DENDRON = {"root.md": "", "root.schema.yml": "", "birds.owl.md": ""}
VAULT = {".obsidian/app.json": "{}"}
LOSSES = [
    (LOGSEQ | {"pages/a.md": "- [[Owl]]"}, "pages/Owl.md"),
    (LOGSEQ | {"pages/a.md": "- [[birds/owl]]"}, "pages/Birds___Owl.md"),
    (LOGSEQ | {"pages/a.md": "- [[Jan 5th, 2024]]"}, "journals/2024_01_05.md"),
    (DENDRON | {"a.md": "[[birds]]"}, "birds.md"),
    (VAULT | {"a.md": "[[2026-01-02]]"}, "days/2026-01-02.md"),
    (VAULT | {"a.md": "---\nhabitat: '[[Barn]]'\n---\n"}, "places/Barn.md"),
]


@pytest.mark.parametrize(("files", "lost"), LOSSES)
def test_after_init_ci_a_deleted_page_fails(folder, files, lost):
    folder.commit(files | {lost: "Text."}).run("init", "--ci")
    folder.commit().run("check")
    (folder.wiki / lost).unlink()
    for options in ((), ("--since", "HEAD^")):
        assert (
            f"warning[lost-page] {lost} is gone" in folder.commit().run("check", *options, exits=(1,)).stdout
        )
        folder.git("reset", "-q", "--soft", "HEAD^")


@pytest.mark.parametrize(
    ("files", "text"),
    [
        (LOGSEQ | {"pages/a.md": "- [[Owl]]"}, ""),
        (LOGSEQ | {"log.md": "- [[Owl]]"}, "Text."),
        (LOGSEQ | {"pages/a.md": "- [[Owl]]", "../.wiki/config.toml": 'ignore_links = ["Owl"]'}, "Text."),
        (VAULT | {"a.md": "---\nhabitat: '[[Owl]]'\n---\n", "b.md": "[[Owl]]"}, "Text."),
    ],
    ids=["it was empty", "only the log names it", "it may stay missing", "a warning names it"],
)
def test_what_is_no_loss_to_report(folder, files, text):
    (folder.commit(files | {"pages/Owl.md": text}).wiki / "pages/Owl.md").unlink()
    assert folder.findings("lost-page") == []


def test_a_kept_wiki_gives_one_finding_for_as_long_as_the_page_is_gone(folder):
    wiki = Wiki(folder.write(LOGSEQ | {"pages/a.md": "- [[Owl]]", "pages/b.md": "- [[owl]]"}).wiki)

    def lost():
        return [(each.path, each.severity) for each in wiki.check(select=["lost-page"], today=TODAY)]

    assert lost() == []
    (folder.commit({"pages/Owl.md": "Text."}).wiki / "pages/Owl.md").unlink()
    assert lost() == [("pages/a.md", "info")]
    folder.write({"pages/a.md": ""})
    assert lost() == [("pages/b.md", "info")]
    folder.write({"pages/Tyto.md": "alias:: Owl"})
    assert lost() == []


@pytest.mark.parametrize(
    ("config", "rules"),
    [
        ("", {"lost-page": "warning"}),
        ('rules = {lost-page = "off"}', {"lost-page": "off"}),
        ('rules = {orphan = "off"}', {"lost-page": "warning", "orphan": "off"}),
        ("rules.orphan = 'off'", {"lost-page": "warning", "orphan": "off"}),
        ("[rules.stale-page]\ndays = 9\n", {"lost-page": "warning", "stale-page": {"days": 9}}),
    ],
)
def test_init_ci_turns_the_rule_on_in_a_config_of_any_form(folder, config, rules):
    folder.write({"a.md": ""}).configure(config).run("init", "--ci")
    settings = tomllib.loads((folder.root / ".wiki/config.toml").read_text())
    assert (settings["rules"], settings["fail_on"]) == (rules, "warning")


def test_github_finds_a_picture_from_the_wikis_root(folder):
    links = "[[/images/x.png|alt]]\n[[/images/gone.png|alt]]\n[r](/owner/repo)"
    folder.write({"Home.md": "[x](a)", "a.md": links, "_Sidebar.md": "", "images/x.png": ""})
    assert folder.findings("dead-link") == ["dead-link a.md:2"]


def test_an_old_loss_is_not_reported_unasked(folder):
    (
        folder.commit(LOGSEQ | {"pages/a.md": "- [[Owl]]", "pages/Owl.md": "Text."}).wiki / "pages/Owl.md"
    ).unlink()
    assert folder.findings("lost-page") and not any("lost-page" in each for each in folder.findings())


@pytest.mark.parametrize("path", ["logseq/bak/pages/C#.md", ".trash/C#.md", "raw/C#.md", "pages/C.md"])
def test_a_backup_or_another_name_is_no_lost_page(folder, path):
    (folder.commit(LOGSEQ | {"pages/a.md": "- [[C#]]", path: "Text."}).wiki / path).unlink()
    assert folder.findings("lost-page") == []


def test_init_ci_turns_on_no_rule_that_a_kept_baseline_has_not_seen(folder):
    (
        folder.commit(LOGSEQ | {"pages/a.md": "- [[Owl]]", "pages/Owl.md": "Text."}).wiki / "pages/Owl.md"
    ).unlink()
    folder.run("check", "--write-baseline", ".wiki/baseline.json")
    folder.run("init", "--ci")
    assert folder.findings() == []


def test_a_page_is_lost_from_a_folder_that_the_config_takes_back(folder):
    files = {"pages/a.md": "- [[Owl]]", "raw/Owl.md": "Text.", "../.wiki/config.toml": 'exclude = ["!raw/"]'}
    (folder.commit(LOGSEQ | files).wiki / "raw/Owl.md").unlink()
    assert [each.path for each in Wiki(folder.wiki).check(select=["lost-page"], today=TODAY)] == [
        "pages/a.md"
    ]


def test_after_init_ci_the_help_still_says_where_a_page_went(folder):
    folder.commit({"a.md": "[[Owl]]", "Owl.md": "Text."}).run("init", "--ci")
    (folder.commit().wiki / "Owl.md").rename(folder.wiki / "Strix.md")
    assert "Git saw Owl.md move to Strix.md." in folder.commit().run("check", exits=(1,)).stdout
