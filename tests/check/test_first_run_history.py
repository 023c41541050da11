"""What git's history tells a first check about a dead link."""

import pytest
from first_runs import GITHUB, MKDOCS, VAULT, found, severities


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


def test_git_knows_that_a_much_wanted_page_was_never_there(folder):
    folder.write(VAULT | {f"p{number}.md": "[[Wish]]" for number in range(6)})
    assert severities(folder) == ["warning"] * 6
    assert severities(folder.commit()) == ["info"] * 6


def test_a_page_that_only_left_the_repository_is_not_lost(folder):
    folder.commit({"index.md": "[[Tern]]\n[[Gull]]", "private/Tern.md": "Text.", "Gull.md": "Text."})
    folder.git("rm", "-rq", "wiki/private", "wiki/Gull.md")
    assert severities(folder.commit({"../.gitignore": "wiki/private/"})) == ["info", "warning"]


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


WISHES = {f"wish{letter}.md": f"[[Unwritten {letter * 3}]]" for letter in "abcde"}


def warned(folder):
    return {each.path for each in found(folder) if each.severity == "warning"}


@pytest.mark.parametrize(
    ("files", "once_committed"),
    [
        (VAULT | WISHES, set()),
        (VAULT, {"a.md"}),
        (VAULT | WISHES | {"log.md": ""}, {"a.md"}),
        (GITHUB | WISHES, {"a.md"}),
    ],
)
def test_a_deleted_page_is_one_more_red_link_in_a_persons_vault(folder, files, once_committed):
    folder.commit(files | {"a.md": "[[Essay]]", "Essay.md": "Words."}).git("rm", "-q", "wiki/Essay.md")
    assert warned(folder) == {"a.md"}
    assert warned(folder.commit()) == once_committed


@pytest.mark.parametrize(("others", "is_missed"), [(3, True), (4, False)])
def test_a_deleted_hub_is_missed_unless_pages_went_by_the_handful(folder, others, is_missed):
    deleted = {f"old/{name}.md": name for name in ["Hub", "Tern", "Gull", "Skua", "Auk"][: others + 1]}
    linking = {f"p{number}.md": "[[Hub]]" for number in range(5)}
    folder.commit(VAULT | WISHES | deleted | linking | {"a.md": "[[Tern]] [[Gull]] [[Skua]] [[Auk]] [[p0]]"})
    folder.git("rm", "-rq", "wiki/old")
    assert warned(folder.commit()) == (set(linking) if is_missed else set())


def test_a_renamed_page_is_missed_and_the_help_says_where_it_is(folder):
    text = "".join(f"Line {number} of an essay.\n" for number in range(20))
    folder.commit(VAULT | WISHES | {"a.md": "[[Essay]]", "Essay.md": text})
    folder.git("mv", "wiki/Essay.md", "wiki/Draft.md")
    folder.commit({"Draft.md": text + "More."}).git("mv", "wiki/Draft.md", "wiki/On Terns.md")
    [finding] = [each for each in found(folder.commit()) if each.severity == "warning"]
    assert finding.help.endswith("Git saw Essay.md move to On Terns.md.")


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        ({"../build.sh": "list > wiki/made/list.md"}, "info"),
        ({"../build.sh": "list > wiki/made/checklist.md", "../README.md": "list.md"}, "warning"),
        ({"../build.sh": "list > wiki/other/list.md", "other/list.md": ""}, "warning"),
    ],
)
def test_a_page_that_a_script_names_may_be_written_in_the_sites_build(folder, files, severity):
    assert severities(folder.commit(MKDOCS | files | {"a.md": "[x](made/list.md#top)"})) == [severity]


@pytest.mark.parametrize(("marker", "severity"), [({}, "info"), (GITHUB, "warning")])
def test_a_file_beside_a_plain_wiki_may_be_in_its_owners_vault(folder, marker, severity):
    folder.commit(marker | {"../outputs/Report.md": "", "index.md": "", "log.md": ""})
    assert severities(folder.commit({"index.md": "- [[report]]\n- [[Gone]]"})) == [severity, "warning"]


def test_pictures_that_left_the_repository_together_are_a_habit(folder):
    folder.commit({f"p{number}.md": f"![[{number}.png]]" for number in range(5)})
    folder.commit({f"pics/{number}.png": "png" for number in range(5)}).git("rm", "-rq", "wiki/pics")
    assert severities(folder) == ["info"] * 5


def test_a_link_into_a_submodule_is_dead_only_if_that_is_checked_out(folder):
    modules = '[submodule "tool"]\r\n\tpath = raw/tool\r\n\turl = ../tool\r\n'
    folder.commit({"../.gitmodules": modules, "index.md": "- [x](../raw/tool/guide.md)", "guide.md": ""})
    (folder.root / "raw/tool").mkdir(parents=True)
    [finding] = found(folder.configure(""))
    assert finding.severity == "info" and "submodule" in finding.message and "mean" not in finding.help
    assert severities(folder.write({"../raw/tool/.git": "gitdir: ../../.git/modules/tool"})) == ["warning"]


@pytest.mark.parametrize("marker", [VAULT, GITHUB])
def test_a_persons_index_may_list_a_plan_and_an_agents_may_not(folder, marker):
    folder.commit(marker | {"index.md": "- [[Wish]]\n- [[Tern]]", "Tern.md": "Text."})
    folder.git("rm", "-q", "wiki/Tern.md")
    assert severities(folder) == ["info", "warning"]
    assert severities(folder.write({"log.md": ""})) == ["warning"] * 2


@pytest.mark.parametrize(("count", "severity"), [(4, "warning"), (5, "info")])
@pytest.mark.parametrize("in_index", [0, 3])
def test_five_pages_that_git_never_had_are_plans_or_out_of_sight(folder, count, in_index, severity):
    wishes = [f"- [x](wish{number}.md)\n" for number in range(count)]
    pages = {f"p{number}.md": "".join(wishes[in_index:][number : number + 1]) for number in range(120)}
    pages["index.md"] = "".join(wishes[:in_index])
    folder.commit(pages | {"slip.md": "[[Albatorss]]", "Albatross.md": ""}).write({"today.md": "[x](new.md)"})
    assert severities(folder) == [severity] * count + ["warning"] * 2


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        ({"p0.md": "[[private/diary]]"}, "info"),
        ({"diary.md": b"\0GITCRYPT\0"}, "info"),
        ({"../.gitmodules": "path = wiki/School"}, "info"),
        ({"p0.md": "[[raw/paper]] ![[private/map.png]] [x](private/) [y](private/build)"}, "warning"),
    ],
)
def test_a_page_that_we_cannot_see_may_link_to_an_orphan(folder, files, severity):
    pages = {f"p{number}.md": "Text." for number in range(30)}
    index = "".join(f"- [[{name}]]\n" for name in pages | files)
    folder.commit(pages | files | {"index.md": index, "lone.md": "Text.", ".gitignore": "private/\nraw/"})
    assert severities(folder, "orphan") == [severity]


def test_a_markdown_link_does_not_find_a_file_elsewhere_in_the_repository(folder):
    folder.commit({"../tools/deploy.sh": "", "a.md": "[x](deploy.sh)", "b.md": "[[deploy.sh]]"})
    assert severities(folder) == ["warning", "info"]


def test_the_help_names_the_lost_page_at_the_very_path_of_the_link(folder):
    folder.commit({"a/owl.md": "One.", "b/a/owl.md": "Two.", "a/tern.md": "", "p.md": "[x](a/owl.md)"})
    folder.git("rm", "-q", "wiki/a/owl.md")
    folder.commit().git("mv", "wiki/b/a/owl.md", "wiki/b/a/ontology.md")
    [finding] = found(folder.commit())
    assert finding.help.endswith("Git once had a/owl.md.")


@pytest.mark.parametrize("marker", [GITHUB, {"root.md": "", "root.schema.yml": ""}])
def test_a_link_with_its_page_in_the_place_of_the_label_is_a_slip(folder, marker):
    folder.commit(marker | {"a.md": "[[tyto|The Hunter]]\n\n[[see this|Wish]]", "tyto.md": ""})
    assert [(each.severity, "Swap" in each.help) for each in found(folder)] == [
        ("warning", True),
        ("info", False),
    ]


def test_the_summary_counts_the_dead_links_that_it_leaves_out(folder):
    folder.commit(VAULT | {"a.md": "[[Wish]]\n\n[[Other wish]]"})
    assert "with 2 links that may be dead" in folder.run("check").stderr
    assert "may be dead" not in folder.run("check", "--show-info").stderr


@pytest.mark.parametrize(
    ("path", "severity"), [("wiki/School", "info"), ("wiki/.obsidian/theme", "warning"), ("tool", "warning")]
)
def test_a_wikilinks_page_may_have_moved_into_a_submodule_that_is_absent(folder, path, severity):
    folder.commit({"a.md": "[[Tern]]\n\n[x](gull.md)", "Tern.md": "Text.", "gull.md": "More."})
    folder.git("rm", "-q", "wiki/Tern.md", "wiki/gull.md")
    folder.commit({"../.gitmodules": f'[submodule "x"]\n\tpath = {path}\n'})
    assert severities(folder) == [severity, "warning"]
    assert severities(folder.write({f"../{path}/.git": "gitdir: x"})) == ["warning"] * 2


@pytest.mark.parametrize(
    ("link", "severity"),
    [("Study/• Birds/owls/tyto", "info"), ("My birds/owls/tyto", "info"), ("owls/old/owls/tyto", "warning")],
)
def test_a_link_may_start_at_the_root_of_a_wider_vault(folder, link, severity):
    assert severities(folder.commit(VAULT | {"a.md": f"[[{link}]]", "owls/tyto.md": ""})) == [severity]


@pytest.mark.parametrize(("ignored", "severity"), [("work/clients/", "info"), ("work/staff/", "warning")])
def test_a_lost_folder_may_have_moved_to_where_git_ignores_it(folder, ignored, severity):
    folder.commit({"a.md": "[[Acme]]", "clients/Acme.md": "Text."}).git("rm", "-qr", "wiki/clients")
    assert severities(folder.commit({"../.gitignore": f"*.log\n{ignored}\n"})) == [severity]


def test_a_changelog_names_pages_that_are_gone(folder):
    folder.commit({"Changelog.md": "[[Tern]]", "a.md": "[[Tern]]", "Tern.md": "Text."})
    folder.git("rm", "-q", "wiki/Tern.md")
    assert severities(folder.commit()) == ["info", "warning"]


@pytest.mark.parametrize("change", [("mv", "wiki/api/v1", "wiki/docs"), ("rm", "-qr", "wiki/api/v1")])
def test_an_ignored_namesake_excuses_no_move_and_no_folder_that_is_still_there(folder, change):
    files = {"a.md": "[x](api/v1/keys.md)", "api/v1/keys.md": "Text.", "../.gitignore": "/server/api/"}
    folder.commit(files | ({"api/b.md": ""} if change[0] == "rm" else {})).git(*change)
    assert severities(folder.commit()) == ["warning"]


@pytest.mark.parametrize("text", ["[x](htps:/example.org)", "[x](api:setup.md)"])
def test_a_slip_is_no_scheme(folder, text):
    folder.commit({"a.md": text, "api:setups.md": ""})
    assert severities(folder.configure("")) == ["warning"]


@pytest.mark.parametrize("path", ["logseq/bak/pages/a.md", "site/content/raw/a.md"])
def test_backups_and_raw_sources_are_not_kept_true(folder, path):
    assert severities(folder.commit({path: "[x](../b/owl.md)", "c/owl.md": ""})) == ["info"]


@pytest.mark.parametrize(("ignored", "severity"), [(".obsidian/", "info"), ("*.tmp", "warning")])
def test_a_vault_that_git_ignores_may_find_a_markdown_links_file(folder, ignored, severity):
    folder.commit({"../.gitignore": ignored, "a.md": "[x](birds/owl.md)", "../old/birds/owl.md": "Text."})
    assert severities(folder) == [severity]


def test_a_move_that_git_saw_takes_the_place_of_a_guess(folder):
    folder.commit({"a.md": "[[kestrel]]", "kestrel.md": "A falcon.", "kestrels.md": "A band."})
    folder.git("mv", "wiki/kestrel.md", "wiki/falco.md")
    [finding] = found(folder.commit())
    assert "move to falco.md" in finding.help and "kestrels" not in finding.help
