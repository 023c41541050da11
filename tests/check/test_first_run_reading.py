"""A first check reads frontmatter and links as the wiki's own tool does."""

import pytest
from first_runs import GITHUB, LINK_RULES, LOGSEQ, MKDOCS, VAULT, found, severities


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
def test_a_target_of_three_pages_is_a_warning_even_if_called_planned(folder, marker, link):
    folder.write(marker | {f"p{number}.md": link + " (planned)" for number in (1, 2, 3)})
    assert severities(folder) == ["warning"] * 3


@pytest.mark.parametrize(
    "files",
    [
        VAULT | {"a.md": "[[Barn\u00a0Owl]] ![[Shot 9 AM.png]]", "Barn Owl.md": "", "Shot 9\u202fAM.png": ""},
        LOGSEQ | {"pages/a.md": "![x](../assets/9%3A30%20am.png)", "assets/9%3A30%20am.png": ""},
        GITHUB | {"Home.md": "![x](./wiki/images/logo.png)", "images/logo.png": ""},
        GITHUB | {"a.md": "[x](Why?#owls) [y](Why?)", "Why.md": "## Owls"},
        {"a.md": "[[b|B.md]](`B.md`)", "b.md": ""},
        {"Home.md": "[x](Barn+Owl) [y](C++)", "_Sidebar.md": "", "Barn-Owl.md": "", "C++.md": ""},
    ],
)
def test_a_link_is_read_as_its_tool_reads_it(folder, files):
    assert not found(folder.write(files), *LINK_RULES, "loose-link")


def test_a_second_block_is_one_fault(folder):
    folder.write({"a.md": "---\ntitle: A\ntags: x\n---\n---\ntitle: A\ntags: y\n---\n"})
    assert [each.message for each in found(folder, "bad-frontmatter")] == [
        "There is a second frontmatter block."
    ]


def test_logseq_needs_no_file_for_a_reference_and_no_strict_yaml(folder):
    text = "---\ntype: [[a]], [[b]]\n---\n- [Tern](Tern.md) ![x](../assets/gone.png)"
    folder.write(LOGSEQ | {"pages/a.md": text, "assets/here.png": ""})
    assert [each.message for each in found(folder)] == ["The link to '../assets/gone.png' leads nowhere."]
    assert severities(folder, "bad-frontmatter") == ["info"]


def test_a_dendron_vault_without_its_workspace_is_one(folder):
    folder.write(
        {"root.md": "", "root.schema.yml": "", "a.md": "[[the tern|birds.tern]]", "birds.tern.md": ""}
    )
    assert not found(folder) and "(dendron)" in folder.run("check").stderr


@pytest.mark.parametrize(("count", "severity"), [(9, "warning"), (10, "info")])
def test_a_site_that_seems_full_of_dead_links_is_built_in_a_way_that_we_miss(folder, count, severity):
    folder.write(MKDOCS | {"a.md": " ".join(f"[x](made{number}.md)" for number in range(count))})
    assert severities(folder) == [severity] * count


@pytest.mark.parametrize(
    ("content", "messages"),
    [
        ("\n---\n**Questions about git**: \n- [ ] Why: this?\n\n---\n", []),
        ("\n---\n### Owls\n- **Goal**: see one\n\nnote: at dusk\n\n---\n", []),
        ("\n---\nSpecial cases:\nCase:\n$0^a=0$\n---\n", []),
        ("---\nog:title: A: b\n---\n", ["The value of 'og' is not valid YAML."]),
        ("---\nsource:https://example.org\n---\n", ["The colon after 'source' needs a space."]),
        ("--- \nOwls hunt.\nThey are found by:\near\n---\n", []),
        ("--- \n# A comment\ndate made: A: b\n---\n", ["The value of 'date made' is not valid YAML."]),
        ("----\n\nWe have moved.\nNew place: the barn\n\n----\n", []),
        ("----------\nPresent: Ann, Bo\nWe met at noon.\n----------\n", []),
        ("----------\n\n  Club: the board\n  Minutes of May\n\n----------\n", []),
        ("-----\ntitle: A: b\ntags:\n- x\n-----\n", ["The value of 'title' is not valid YAML."]),
        ("\n---\ntitle: A: b\n---\n", ["The value of 'title' is not valid YAML."]),
        (
            "---\ntitle: 封装研究\n---\n".encode() + "封".encode()[:2],
            ["The file is not UTF-8, so it was read as Windows-1252."],
        ),
        (
            "---\n<<<<<<< HEAD\nid: a\n=======\nid: b\n>>>>>>> main\n---\n",
            ["The frontmatter holds a merge conflict. Keep one side of it."],
        ),
    ],
)
def test_a_fault_at_the_top_is_named_once_by_its_cause(folder, content, messages):
    assert [
        each.message for each in found(folder.write({"a.md": content}), "bad-frontmatter", "bad-encoding")
    ] == messages


@pytest.mark.parametrize(
    ("files", "flavor"),
    [
        ({"Home.md": "[x](Barn+Owl) [y](wiki/Gull#diet)"}, "github-wiki"),
        (
            {"Home.md": "[[the gull|Gull]] [y](Gull) https://github.com/birds/atlas/wiki/Barn-Owl\n"},
            "github-wiki",
        ),
        ({"Home.md": "[[Barn Owl]] [[the gull|Gull]]"}, "github-wiki"),
        ({"_Sidebar.md": "[[Barn Owl]] [[the gull|Gull]]"}, "github-wiki"),
        ({"Home.md": "[x](/birds/atlas/wiki/Barn-Owl) [y](/birds/atlas/wiki/Gull)"}, "github-wiki"),
        ({"Home.md": "[[Barn Owl]] [[Gull]] [[Gull|Gull]]"}, "plain"),
        ({"Home.md": "[x](Gull) [y](Gull)"}, "plain"),
        ({"Home.md": "[[Barn Owl]] [[Snowy Owl]]", "Snowy-Owl.md": ""}, "github-wiki"),
        (
            {"Home.md": "[[Barn Owl]] [[Snowy Owl]]", "Snowy-Owl.md": "[[Barn Owl|a]] [[Gull|b]] [[c|Home]]"},
            "plain",
        ),
        ({"Home.md": "[x](Barn-Owl) [y](Gull) [[Gull|the gull]]"}, "plain"),
        ({"_Sidebar.md": "", "_Footer.md": ""}, "github-wiki"),
        ({"Home.md": "[x](Barn-Owl.md) [[Barn-Owl]] [y](https://github.com/a/b/wiki/Tern)"}, "plain"),
        ({"Home.md": "[x](Barn-Owl) [y](Gull)"} | VAULT, "obsidian"),
    ],
)
def test_a_github_wiki_under_another_name_shows_in_its_home(folder, files, flavor):
    assert folder.write(files | {"Barn-Owl.md": "", "Gull.md": ""}).compile().site.flavor.name == flavor


@pytest.mark.parametrize(
    ("line", "message"),
    [
        *((each, "This line has no key.") for each in ["keywords [owls]", "[[Owl]]", "* x", "see a://b"]),
        ("```", "A code fence does not belong in the frontmatter."),
    ],
)
def test_a_stray_line_is_blamed_and_not_the_key_above(folder, line, message):
    folder.write({"a.md": f"---\ntitle: A\ndate: 2026-04-16\n{line}\n---\n"})
    assert [(each.line, each.message) for each in found(folder, "bad-frontmatter")] == [(4, message)]


@pytest.mark.parametrize(
    "files",
    [
        *({f"{name}/a.md": ""} for name in ["archive", "archive_2019", "Wiki Archive", "tests/fixtures"]),
        {"mkdocs.yml": "", "docs/index.md": "", "export/a.md": ""},
    ],
)
def test_a_fault_on_a_page_that_is_put_away_is_info(folder, files):
    folder.write(files | {[*files][-1]: "---\ntitle: A: b\n---\n"})
    assert severities(folder, "bad-frontmatter") == ["info"]
    assert severities(folder.configure(""), "bad-frontmatter") == ["warning"]


@pytest.mark.parametrize(
    "value", ['"{{ replace .Name "-" " " }}"', "<% tp.file.title %>: notes", "{{a}} {{b}}"]
)
def test_a_templates_frontmatter_is_yaml_only_once_it_is_filled_in(folder, value):
    assert severities(folder.write({"a.md": f"---\ntitle: {value}\n---\n"}), "bad-frontmatter") == ["info"]
    assert severities(folder.configure(""), "bad-frontmatter") == ["warning"]


def test_a_page_that_git_crypt_has_locked_is_info_and_says_so(folder):
    folder.write({"a.md": "[[diary#May]]", "diary.md": b"\0GITCRYPT\0\x9f\x02", "photo.md": b"\x89PNG\0"})
    locked, binary = found(folder.configure(""), "unreadable-page", "dead-anchor", *LINK_RULES)
    assert (locked.path, locked.severity, binary.severity) == ("diary.md", "info", "error")
    assert "git-crypt unlock" in locked.help


def test_dendron_finds_a_wikilinks_asset_in_the_vault(folder):
    config = "workspace:\n  vaults:\n    - {fsPath: ., selfContained: true}"
    folder.write({"dendron.yml": config, "notes/assets/map.pdf": ""})
    folder.write({"notes/root.md": "[[map|/assets/map.pdf]]\n\n[[/assets/gone.pdf]]"})
    assert [each.line for each in found(folder, "loose-link", *LINK_RULES)] == [3]


def test_logseqs_own_page_for_a_pdf_gets_no_findings(folder):
    link = "file:: [x](../assets/gone.pdf)"
    folder.write(LOGSEQ | {"pages/hls__gone.md": link, "pages/a.md": link}).configure("")
    assert [each.path for each in found(folder)] == ["pages/a.md"]


@pytest.mark.parametrize("link", ["[[the tern|Tern|]]", "[[the tern|Tern|x]]", "| [[a\\|Tern\\|]] |\n|-|"])
def test_github_drops_the_third_part_of_a_wikilink(folder, link):
    folder.write(GITHUB | {"a.md": link, "Tern.md": ""})
    assert "a.md wg:mentions Tern.md" in folder.facts()


def test_a_dendron_stub_may_have_capitals(folder):
    notes = {"root.md": "[[Birds.Owls]]", "root.schema.yml": "", "Birds.Owls.Tyto.md": ""}
    assert not found(folder.write(notes).configure(""))


@pytest.mark.parametrize(("marker", "count", "is_habit"), [({}, 6, True), (VAULT, 6, False), ({}, 4, False)])
def test_unquoted_links_throughout_a_wiki_with_no_tool_is_said_once(folder, marker, count, is_habit):
    pages = {f"p{number}.md": "---\nrelated: [[a]], [[b]]\n---\n" for number in range(count)}
    folder.write(marker | pages | {"a.md": "---\ntitle: Owls: a guide\n---\n", "b.md": ""})
    expected = ["info"] * (count + 1) if is_habit else ["warning"] * count
    assert severities(folder, "bad-frontmatter") == ["warning", *expected]
    assert ("6 of 8 pages have wikilinks without quotes" in folder.run("check").stdout) == is_habit


@pytest.mark.parametrize(
    ("path", "keys", "severity"),
    [
        ("commands/file.md", "description: Files it\nargument-hint: [url] [title]", "info"),
        ("setup/agents/judge.md", "name: judge\ndescription: Use when: asked", "info"),
        ("skills/ingest/SKILL.md", "name: ingest\ndescription: Use when: asked", "info"),
        ("agents/react.md", "title: ReAct\ndescription: In short: a loop", "warning"),
        ("agents/react.md", "description: A loop\ntags: a\ntags: b", "warning"),
        ("react.md", "description: In short: a loop", "warning"),
    ],
)
def test_an_agents_own_file_has_frontmatter_of_its_own_kind(folder, path, keys, severity):
    assert severities(folder.write({path: f"---\n{keys}\n---\n"}), "bad-frontmatter") == [severity]


def test_init_keeps_the_rule_that_unquoted_links_break(folder):
    pages = {f"p{number}/index.md": "---\nrelated: [[a]], [[b]]\n---\n" for number in range(5)}
    done = folder.write(pages | {"a.md": "", "b.md": ""}).run("init")
    assert "5 of 7 pages have wikilinks without quotes" in done.stdout + done.stderr
    assert severities(folder, "bad-frontmatter") == ["warning"] * 5


def test_github_has_a_history_and_an_editor_for_each_page(folder):
    assert not found(folder.write(GITHUB | {"Owl.md": "[x](Owl/_history) [y](Owl/_edit)"}).configure(""))


def test_a_control_character_in_a_value_is_named(folder):
    [finding] = found(folder.write({"a.md": "---\nauthor: Papp\x8e\n---\n"}), "bad-frontmatter")
    assert finding.line == 2 and "U+008E" in finding.message


@pytest.mark.parametrize(
    ("footer", "severity"),
    [
        ("*Auto-generated. Overwritten on the next sync.*", "info"),
        ("_This page is auto-generated and will be overwritten._", "info"),
        ("The auto-generated client is overwritten.", "warning"),
    ],
)
def test_a_page_that_a_program_will_overwrite_is_not_the_owners_to_mend(folder, footer, severity):
    folder.write({"a.md": "---\nname: [x] y\n---\n" + footer})
    assert severities(folder, "bad-frontmatter") == [severity]


@pytest.mark.parametrize("text", ['{\n"x": "y",\n}\n', "\n\n---\ntags: x\nlinks:\n"])
def test_what_opens_a_page_may_be_data_or_a_rule(folder, text):
    assert severities(folder.write({"a.md": text}), "bad-frontmatter") == ["info"]


@pytest.mark.parametrize(("name", "severity"), [("4-Archive.owl", "info"), ("birds.archive", "warning")])
def test_dendrons_levels_are_its_folders(folder, name, severity):
    folder.write({"root.md": "", "root.schema.yml": "", f"{name}.md": "![](old/x.png)", "pics/x.png": ""})
    assert severities(folder) == [severity]


@pytest.mark.parametrize(
    ("name", "severity"),
    [
        ("a.sync-conflict-20240222-101010-ABCDEFG", "info"),
        ("a (Ann's conflicted copy 2024-02-22)", "info"),
        ("a conflict", "warning"),
    ],
)
def test_a_sync_services_copy_is_not_kept_true(folder, name, severity):
    assert severities(folder.write({f"{name}.md": "---\ntitle: A: b\n---\n"}), "bad-frontmatter") == [
        severity
    ]


@pytest.mark.parametrize(("ignored", "severity"), [("private/", "info"), ("other/", "error")])
def test_a_symbolic_link_may_lead_to_a_page_that_git_ignores(folder, ignored, severity):
    (folder.write({"a.md": "", ".gitignore": ignored}).wiki / "b.md").symlink_to("private/b.md")
    [finding] = found(folder, "unreadable-page")
    assert finding.severity == severity and "link to 'private/b.md', which is not there" in finding.message


@pytest.mark.parametrize(("letter", "severity"), [("ж", "info"), ("z", "warning")])
def test_a_clone_may_lack_a_file_whose_name_is_too_long(folder, letter, severity):
    assert severities(folder.write({"a.md": f"[x]({letter * 130}.md)"})) == [severity]


def test_a_label_that_only_shortens_its_target_is_not_swapped(folder):
    [finding] = found(folder.write(GITHUB | {"Owl.md": "", "a.md": "[[Owl|Owl (constellation)]]"}))
    assert finding.severity == "info" and "Swap" not in finding.help


def test_a_tags_folder_of_the_wikis_own_can_lose_a_page(folder):
    assert severities(folder.write({"kb/a/p.md": "[x](../tags/birds.md)", "kb/tags/fish.md": ""})) == [
        "warning"
    ]


@pytest.mark.parametrize("marker", [GITHUB, {"dendron.yml": ""}])
def test_a_space_may_stand_for_a_hyphen_but_not_for_an_underscore(folder, marker):
    links = "[[barn owl]] [[sea_gull]] [[#top]]\n[[sea gull]]\n[[sea gull|the gull]]\n# Top"
    folder.write(marker | {"barn-owl.md": "", "sea_gull.md": "", "a_b.md": links})
    assert folder.findings("loose-link") == ["loose-link a_b.md:2"]
    [swapped] = found(folder)
    assert swapped.help.startswith("Did you mean 'sea_gull'?") and "Swap" in swapped.help


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("---\na: b\n  ---\n", "white space"),
        ("---\na: b\n\nText.", "after the last key"),
        ("---\na: b\na: c\n---\n", "key once"),
        ("# Owl\n---\na: b\n---\n", "very top"),
    ],
)
def test_bad_frontmatter_is_promised_no_fix_where_quotes_would_not_help(folder, text, advice):
    [finding] = found(folder.write({"a.md": text}), "bad-frontmatter")
    assert advice in finding.help and "fix" not in finding.help


def test_a_dendron_note_may_take_the_name_of_one_in_another_vault(folder):
    vaults = {"dendron.yml": "workspace:\n  vaults:\n  - fsPath: one\n  - fsPath: two\n"}
    folder.write(vaults | {"one/a.md": "", "two/b.md": "", "one/c.md": "[[b]]"})
    folder.run("mv", "two/b.md", "two/a.md", "--write")
    assert "one/c.md wg:linksTo two/a.md" in folder.facts()


@pytest.mark.parametrize(
    ("link", "stand_in"), [("![[owl.png]]", ".owl.png.icloud"), ("[x](owl.md)", ".owl.md.icloud")]
)
def test_a_file_that_icloud_took_off_the_disk_is_not_lost(folder, link, stand_in):
    assert severities(folder.write({"a.md": link})) == ["warning"]
    assert severities(folder.write({f"files/{stand_in}": ""})) == ["info"]


def test_an_address_in_a_site_may_lead_into_a_folder_that_git_ignores(folder):
    folder.write(MKDOCS | {"cs/asm.md": "[x](../list/int.htm)", "../.gitignore": "wiki/cs/list"})
    [finding] = found(folder)
    assert finding.severity == "info" and "git ignores" in finding.message


def test_a_number_may_touch_the_name_of_an_inbox(folder):
    assert folder.write({"00Inbox/a.md": "", "b.md": ""}).findings("orphan") == ["orphan b.md:1"]


def test_a_stand_in_or_an_ignored_folder_elsewhere_excuses_no_link(folder):
    files = {"../.gitignore": "build/", "x/.owl.md.icloud": "", "y/b.md": ""}
    folder.write(MKDOCS | files | {"build.md": '<img src="gone.png"> [x](y/owl.md)'})
    assert severities(folder) == ["warning", "warning"]


@pytest.mark.parametrize(("link", "target"), [("deep/er", "../notes"), ("deep/a.md", "../notes/a.md")])
def test_a_page_that_a_symbolic_link_shows_again_gets_its_findings_once(folder, link, target):
    folder.write({"notes/a.md": "[b](../b.md) [c](gone.md)", "b.md": "", "deep/d.md": ""})
    (folder.wiki / link).symlink_to(target)
    assert [(each.path, "gone" in each.message) for each in found(folder)] == [("notes/a.md", True)]


def test_a_site_shows_a_linked_page_where_the_link_is(folder):
    folder.write({"mkdocs.yml": "site_name: A", "README.md": "[c](docs/gone.md)", "docs/b.md": ""})
    (folder.wiki / "docs/index.md").symlink_to("../README.md")
    assert "docs/index.md" in [each.path for each in found(folder)]


@pytest.mark.parametrize(("name", "severity"), [("owl.png", "info"), ("bat.png", "warning")])
def test_quartz_serves_its_static_folder(folder, name, severity):
    folder.write(VAULT | {"../quartz/static/owl.png": "", "a.md": f"![x](static/{name})"})
    assert severities(folder.configure("")) == [severity]


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ('---\nfile: "a.md"---\n\nText.\n', "line break"),
        ("---\ntags: [a]---\n\nText.\n\n---\n", "line break"),
        ('---\nfile: "a.md"seen: yes\n---\n', "line break"),
        ("---\ntitle: Owl\0\n---\n", "take out the NUL"),
        ("---\ntitle: Barn\nowl\n---\n", "indent it"),
    ],
)
def test_frontmatter_that_quotes_cannot_mend_gets_one_finding_with_its_own_remedy(folder, text, remedy):
    [finding] = found(folder.write({"a.md": text}), "bad-frontmatter", "unreadable-page")
    assert remedy in finding.help and folder.run("fix").stdout == ""


@pytest.mark.parametrize("text", ["Read @wiki/owl.md first.", "See [the owl](wiki/owl.md)."])
def test_a_page_that_an_agents_instructions_load_is_no_orphan(folder, text):
    folder.commit({"../AGENTS.md": text, "owl.md": "", "bat.md": ""})
    assert folder.findings("orphan") == ["orphan bat.md:1"]


def test_an_early_dendron_workspace_lists_its_vaults_for_the_editor(folder):
    workspace = '{"folders": [{"path": "vault"}, {"path": "docs"}], // Notes\n}'
    files = {"dendron.yml": "site: {}", "dendron.code-workspace": workspace, "docs/a.md": "[[gone]]"}
    folder.write(files | {"vault/root.md": "[[lost]]"})
    assert [each.path for each in found(folder)] == ["vault/root.md"]


def test_a_linked_page_has_the_findings_where_its_own_place_is_not_checked(folder):
    (folder.write({"notes/a.md": "[c](gone.md)", "c.md": ""}).wiki / "b.md").symlink_to("notes/a.md")
    assert "gone.md" in folder.run("check", "wiki/b.md").stdout
    assert [each.path for each in found(folder.configure('[ignore]\n"notes/**" = ["*"]'))] == ["b.md"]
    assert [each.path for each in found(folder.configure("").commit({".gitignore": "notes/"}))] == ["b.md"]


def test_a_heading_that_links_to_a_page_is_no_title(folder):
    folder.write(LOGSEQ | {f"journals/2024_01_0{day}.md": "# [[Owls]]" for day in (1, 2)})
    assert folder.findings("ambiguous-link", "loose-link") == []


def test_a_missing_picture_is_not_a_page_to_write(folder):
    assert [each.help for each in found(folder.write({"a.md": "![](owl.png)"}))] == [
        "Add the file, or remove the link."
    ]


def test_mv_names_an_agents_import_that_keeps_the_old_path(folder):
    folder.commit({"../CLAUDE.md": "Rules.\n@wiki/owl.md", "owl.md": ""})
    assert "CLAUDE.md:2" in folder.run("mv", "owl", "barn-owl").stderr


@pytest.mark.parametrize(
    ("text", "title"), [("---\naliases: [Owl]\n---\n# [[Owl]]", "Owl"), ("# [[Tern]]\n# Todo", "a")]
)
def test_a_title_may_link_only_to_its_own_page(folder, text, title):
    assert f'a.md dcterms:title "{title}"' in folder.write({"a.md": text}).facts()


def test_a_list_that_a_plugin_generates_is_not_the_owners_to_mend(folder):
    text = "%% Beginning of the autogenerated index file list %%\n[[old/owl]]"
    assert severities(folder.write(VAULT | {"a.md": text, "birds/owl.md": ""})) == ["info"]


def test_prose_under_a_table_has_no_split_link(folder):
    text = "| a | b |\n|---|---|\n| [[b|c]] | d |\nSee [[b|e]] and [[b|f]].\n"
    assert folder.write(VAULT | {"a.md": text, "b.md": ""}).findings("split-link") == ["split-link a.md:3"]


def test_the_index_that_another_folder_had_is_not_the_lost_one(folder):
    folder.commit({"fish/index.md": "Fish.", "birds/owls/a.md": "[x](../index.md#top)"}).git(
        "rm", "wiki/fish/index.md"
    )
    [finding] = found(folder.configure(""), "dead-link")
    assert "fish" not in finding.help
