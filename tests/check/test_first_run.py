"""What a first check of a stranger's wiki lets pass, and the defects that it must not."""

import pytest
from conftest import TODAY

from wikigraph import Wiki

VAULT = {".obsidian/app.json": "{}"}
LOGSEQ = {"logseq/config.edn": "{}"}
MKDOCS = {"../mkdocs.yml": "docs_dir: wiki"}
GITHUB = {"Home.md": "", "_Sidebar.md": ""}
LINK_RULES = ("dead-link", "dead-edge", "stale-index-entry", "unlinked-value")


def found(folder, *rules):
    return [each for each in Wiki(folder.wiki).check(today=TODAY) if each.rule in (rules or LINK_RULES)]


def severities(folder, *rules):
    return [each.severity for each in found(folder, *rules)]


@pytest.mark.parametrize(
    "files",
    [
        {"../.gitignore": "!\n/wiki/ref/cli.md", "a.md": "[x](ref/cli.md#run)", "auth/cli.md": ""},
        {"../.gitignore": "ref/", ".gitignore": "*.tmp", "index.md": "[[ref/cli]]"},
        {"../.gitignore": "/raw/", "a.md": "---\nextends: '[[raw/paper]]'\n---\n"},
        {".gitignore": "assets/books", "pages/a.md": "file:: [x](books/x.pdf)"} | LOGSEQ,
        {
            ".gitignore": "pics/",
            "a.md": "![[x.png]]",
            ".obsidian/app.json": '{"attachmentFolderPath": "pics"}',
        },
    ],
)
def test_a_target_that_git_ignores_is_info_with_no_hint(folder, files):
    [finding] = found(folder.write(files).configure(""))
    assert finding.severity == "info" and "git ignores" in finding.message and "mean" not in finding.help


@pytest.mark.parametrize("patterns", ["wiki/", "*.md", "/*\n!/wiki", "gone", "gone.md\n!wiki/x/gone.md"])
def test_other_patterns_excuse_no_link(folder, patterns):
    assert severities(folder.write({"../.gitignore": patterns, "x/a.md": "[[gone]]"})) == ["warning"]


@pytest.mark.parametrize(
    "text",
    [
        "[x](C:/Users/me/paper.pdf)",
        "[x](/home/me/notes.md)",
        r"[x](\\\\server\\share)",
        '<a href="/admin">x</a>',
        "<img src=x onerror=y>",
        '<video src="/img/blog/clip.mp4"></video>',
        "[x](/t/owl)",
        "[x](user?id=me)",
    ],
)
def test_what_may_work_elsewhere_is_info(folder, text):
    assert severities(folder.write({"a.md": text, "owl.md": ""}).configure("")) == ["info"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", "[x](entities/foo.md)"),
        ("a.md", "Use [[wikilinks]]."),
        ("SCHEMA.md", "[[Tern]]"),
        ("days/2023-10-30.md", "[[Tern]]"),
        ("Clippings/a.md", "[x](tern.md)"),
        ("a.md", "- [x] Read [[Tern]]"),
        ("a.md", "[[Tern]] (to be written)"),
        ("a.md", "![x](img/tern.png)"),
        ("a.md", "[x](platforms/ios)"),
        ("a.md", "[x](../raw/paper.md)"),
        ("chats/2026-03-01-on-terns.md", "[[Tern]]"),
        ("a.md", "---\nstatus: imported\n---\n[x](www.example.org)"),
        ("index.md", "---\ngenerated: true\n---\n[[Tern]]"),
        ("a.md", "[[a]] says: see [x](docs/INSTALL.md) and [y](docs/INSTALL.md#linux)"),
        ("a.md", "---\ndepends_on: '[[Dependency: ui/Wrapper]]'\n---\n"),
        ("a.md", "---\ndepends_on: numpy\n---\n"),
    ],
)
def test_what_may_be_meant_is_info_until_there_is_a_config(folder, path, text):
    assert severities(folder.write({path: text})) == ["info"]
    assert severities(folder.configure("")) in (["warning"], ["error"])


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", "- [ ] Read [[Tern]]"),
        ("2023-10-30.md", "[[Albatorss]]"),
        ("a.md", '<img src="tern.png">'),
        ("a.md", "[x](/gone.md)"),
        ("a.md", "[x](../gone.md)"),
        ("a.md", "---\ngenerated: { by: bot }\n---\n[[Tern]]"),
        ("a.md", "[[a]] [x](Albatross.md) [y](gone.md) [z](a.md)"),
        ("a.md", "---\nup: Albatorss\n---\n"),
    ],
)
def test_their_neighbours_are_warnings(folder, path, text):
    assert severities(folder.write({path: text, "Albatross.md": ""})) == ["warning"]


@pytest.mark.parametrize(
    ("marker", "link"),
    [
        ({}, "[[birds/Hub]]"),
        (VAULT, "[[Hub]]"),
        (MKDOCS, "[x](birds/hub.md)"),
        ({"../dendron.yml": "workspace: {vaults: [{fsPath: wiki}]}"}, "[[hub]]"),
        ({"../.wiki/config.toml": 'flavor = "github-wiki"'}, "[x](Hub)"),
        ({"index.md": "---\nokf_version: 0.1\n---\n"}, "[x](/hub.md)"),
    ],
)
def test_a_target_of_three_pages_is_a_warning_even_from_an_archive(folder, marker, link):
    folder.write(marker | {f"archive/p{number}.md": link for number in (1, 2, 3)})
    assert severities(folder) == ["warning"] * 3


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_link_to_a_page_that_git_has_seen_is_a_warning_but_in_a_record(folder, is_committed):
    records = ["2026-W12.md", "periodic/2026.md", "eval_report_2026-07-06.md", "sessions/first.md"]
    folder.write(VAULT | dict.fromkeys(records, "[[Tern]]") | {"done.md": "- [x] Read [[Tern]]"})
    folder.commit({"birds/Tern.md": "Text.", "Blank.md": "", "a.md": "[[tern#Diet]] [[Blank]] [[Wish]]"})
    for name in ("birds/Tern.md", "Blank.md"):
        (folder.wiki / name).unlink()
    if is_committed:
        folder.commit()
    warned = [each for each in found(folder) if each.severity == "warning"]
    assert [(each.path, each.message) for each in warned] == [
        ("a.md", "The link to 'tern#Diet' leads nowhere.")
    ]
    assert len(found(folder)) == 8


def listed_wiki(folder, more):
    pages = {f"birds/p{number}.md": "Text." for number in range(10)}
    return folder.write(pages | {"index.md": "".join(f"- [[{path}]]\n" for path in pages)} | more)


def test_an_orphan_is_a_warning_where_the_index_lists_its_neighbours(folder):
    listed_wiki(folder, {"birds/Tern.md": "", "backlog.md": "", "setup/agent.md": ""})
    assert {each.path: each.severity for each in found(folder, "orphan")} == {
        "birds/Tern.md": "warning",
        "backlog.md": "info",
        "setup/agent.md": "info",
    }
    assert severities(folder.configure(""), "orphan") == ["warning"] * 3


def test_an_orphan_that_a_dead_link_meant_is_one_warning(folder):
    listed_wiki(folder, {"birds/Albatross.md": "", "birds/p0.md": "[[Albatorss]]"})
    assert severities(folder, "orphan") == ["info"] and severities(folder) == ["warning"]


def test_a_missing_picture_is_a_warning_if_git_can_bring_it_back(folder):
    listed_wiki(folder, {"birds/p0.md": "![[gone.png]]\n\n![x](never.png)", "pics/gone.png": "png"})
    assert severities(folder) == ["warning"]
    folder.commit()
    (folder.wiki / "pics/gone.png").unlink()
    assert severities(folder) == ["warning", "info"]


@pytest.mark.parametrize(
    ("text", "severity"),
    [
        ("---\nsource_url: https://example.org/repo/main/Guide.md\n---\n[x](docs/Albatross.md)", "info"),
        ("---\nsource_url: https://example.org/birds\n---\n[x](docs/Albatross.md)", "warning"),
        ("[x](/contributing.md)" + " https://example.org/" * 10, "info"),
        ("[x](/contributing.md) [y](Albatross.md)" + " https://example.org/" * 10, "warning"),
    ],
)
def test_the_links_of_a_copied_page_are_not_the_wikis(folder, text, severity):
    assert severities(folder.write({"Guide.md": text, "Albatross.md": ""})) == [severity]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"../package.json": '{"dependencies": {"remark-gfm": "4"}}'}, ["info", "info", "warning"]),
        ({"../package.json": '{"dependencies": {"react": "18"}}'}, ["warning"] * 3),
        ({"../package.json": '{"dependencies": {"remark-gfm": "4"}}'} | VAULT, ["warning"] * 3),
    ],
)
def test_a_site_of_its_own_may_resolve_names_loosely(folder, files, expected):
    folder.write(files | {"a.md": "[[old/birds/Tern]]\n\n[[BarnOwl]]\n\n[[Albatorss]]"})
    assert (
        severities(folder.write(dict.fromkeys(["x/Tern.md", "barn-owl.md", "Albatross.md"], ""))) == expected
    )


@pytest.mark.parametrize(
    "files",
    [
        VAULT | {"a.md": "[[Barn\u00a0Owl]] ![[Shot 9 AM.png]]", "Barn Owl.md": "", "Shot 9\u202fAM.png": ""},
        LOGSEQ | {"pages/a.md": "![x](../assets/9%3A30%20am.png)", "assets/9%3A30%20am.png": ""},
        {"a.md": "[[b|B.md]](`B.md`)", "b.md": ""},
        {"Home.md": "[x](Barn+Owl) [y](C++)", "_Sidebar.md": "", "Barn-Owl.md": "", "C++.md": ""},
    ],
)
def test_a_link_is_read_as_its_tool_reads_it(folder, files):
    assert not found(folder.write(files), *LINK_RULES, "loose-link")


def test_a_file_with_only_an_extension_is_not_its_folders_page(folder):
    folder.write({"birds/.md": "", "birds/index.md": "", "fish/.md": "", "a.md": "[[birds]] [x](fish/)"})
    assert {"a.md wg:mentions birds/index.md", "a.md wg:mentions file:wiki/fish"} <= set(folder.facts())


def test_a_second_block_is_one_fault(folder):
    folder.write({"a.md": "---\ntitle: A\ntags: x\n---\n---\ntitle: A\ntags: y\n---\n"})
    assert [each.message for each in found(folder, "bad-frontmatter")] == [
        "There is a second frontmatter block."
    ]


def test_git_knows_that_a_much_wanted_page_was_never_there(folder):
    folder.write(VAULT | {f"p{number}.md": "[[Wish]]" for number in range(6)})
    assert severities(folder) == ["warning"] * 6
    assert severities(folder.commit()) == ["info"] * 6


@pytest.mark.parametrize(
    ("link", "page"),
    [
        ("[[Crème Brûlée (Dessert)]]", {"birds/creme-brulee-dessert.md": ""}),
        ("[[Terns | A Guide]]", {"birds/guide.md": "# Terns | A Guide"}),
        ("[[fish/Tern]]", {"birds/Tern.md": "", "fish/index.md": ""}),
    ],
)
def test_where_no_tool_is_known_a_pages_slug_may_do(folder, link, page):
    listed_wiki(folder, page | {"birds/p0.md": link})
    assert severities(folder) == ["info"]
    assert severities(folder.write(GITHUB)) == ["warning"]


def test_a_page_whose_title_the_index_spells_is_no_orphan_to_warn_of(folder):
    listed_wiki(
        folder, {"../NOTES.md": "", "birds/notes-md.md": "# NOTES.md", "index_more.md": "[[NOTES.md]]"}
    )
    assert severities(folder, "orphan") == ["info"]


def test_logseq_needs_no_file_for_a_reference_and_no_strict_yaml(folder):
    text = "---\ntype: [[a]], [[b]]\n---\n- [Tern](Tern.md) ![x](../assets/gone.png)"
    folder.write(LOGSEQ | {"pages/a.md": text, "assets/here.png": ""})
    assert [each.message for each in found(folder)] == ["The link to '../assets/gone.png' leads nowhere."]
    assert severities(folder, "bad-frontmatter") == ["info"]


@pytest.mark.parametrize(
    ("files", "rule"),
    [
        ({"a.md": "[[Problem]]", "b.md": "# Problem", "c.md": "# Problem"}, "ambiguous-link"),
        ({"a.md": "[[owl]]", "x/owl.md": "", "y/owl.md": ""}, "ambiguous-link"),
        ({"a.md": "---\ncreated: 02-05-2026\n---\n"}, "bad-date"),
        ({"a.md": "---\ncreated: 2026-04-30b\n---\n"}, "bad-date"),
        ({"README.md": "[owls](./tags/owls)"}, "stale-index-entry"),
        ({"a.md": "[[birds.owl]]", "b.md": "---\nid: birds.owl\n---\n"}, "dead-link"),
        (VAULT | {"a.md": "[[sea.heron]]", "sea/heron.md": "---\nid: sea.heron\n---\n"}, "dead-link"),
        (
            VAULT | {"a.md": "---\nrelated: sea.heron\n---\n", "sea/heron.md": "# Sea heron!"},
            "unlinked-value",
        ),
    ],
)
def test_what_a_grown_wiki_has_lived_with_is_info(folder, files, rule):
    assert severities(folder.write(files), rule) == ["warning"]
    assert severities(listed_wiki(folder, {}), rule) == ["info"]
    assert severities(folder.configure(""), rule) == ["warning"]


def test_a_page_that_only_left_the_repository_is_not_lost(folder):
    folder.commit({"index.md": "[[Tern]]\n[[Gull]]", "private/Tern.md": "Text.", "Gull.md": "Text."})
    folder.git("rm", "-rq", "wiki/private", "wiki/Gull.md")
    assert severities(folder.commit({"../.gitignore": "wiki/private/"})) == ["info", "warning"]


@pytest.mark.parametrize(
    ("written", "other"), [("March/05", "June/05"), ("Systemd", "Systems"), ("Reflexion", "Reflection")]
)
def test_another_day_or_word_is_no_hint(folder, written, other):
    [finding] = found(folder.write({"a.md": f"[[{written}]]", f"{other}.md": ""}))
    assert "mean" not in finding.help


def test_a_dendron_vault_without_its_workspace_is_one(folder):
    folder.write(
        {"root.md": "", "root.schema.yml": "", "a.md": "[[the tern|birds.tern]]", "birds.tern.md": ""}
    )
    assert not found(folder) and "(dendron)" in folder.run("check").stderr


def test_a_date_may_end_in_milliseconds(folder):
    folder.write({"a.md": "---\ncreated: 20210304101502123\n---\n"})
    assert 'a.md dcterms:created "2021-03-04"^^date' in folder.facts()


@pytest.mark.parametrize("link", ["[x](birds/)", "[[birds]]", "[[README^a1]]"])
def test_git_names_the_page_that_a_link_has_lost(folder, link):
    folder.commit(VAULT | {"a.md": link, "birds/README.md": "Text."}).git("rm", "-rq", "wiki/birds")
    [finding] = found(folder)
    assert finding.severity == "warning" and finding.help.endswith("Git once had birds/README.md.")


def test_git_cannot_speak_for_links_that_it_has_not_seen(folder):
    folder.commit(VAULT | {f"p{number}.md": "Text." for number in range(2)})
    assert severities(folder.write({f"p{number}.md": "[[Hub]]" for number in range(3)})) == ["warning"] * 3


def test_a_page_that_came_out_of_an_ignored_folder_can_be_lost(folder):
    folder.commit({"a.md": "[[owl]]", "later/owl.md": "Text."}).git("mv", "wiki/later/owl.md", "wiki")
    folder.commit({".gitignore": "later/"}).git("rm", "-q", "wiki/owl.md")
    assert severities(folder) == ["warning"]


def test_a_page_that_went_into_an_ignored_folder_is_not_lost(folder):
    folder.commit({"a.md": "[[owl]]", "owl.md": "Text.", "later/b.md": ""}).git(
        "mv", "wiki/owl.md", "wiki/later"
    )
    folder.commit().git("rm", "-rq", "wiki/later")
    assert severities(folder.commit({".gitignore": "later/"})) == ["info"]
