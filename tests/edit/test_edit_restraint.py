"""What `fix` leaves alone, since the wiki's owner would not accept the diff."""

import pytest
from conftest import TODAY
from first_runs import LOGSEQ, MKDOCS, VAULT

from wikigraph.check.run import Check
from wikigraph.edit.fix import page_to_mend, plan_fixes

SITE = {"../mkdocs.yml": "docs_dir: wiki\nsite_url: https://example.org/notes/"}


def fixed(folder, name="a.md", **options):
    return plan_fixes(folder.compile().site, today=TODAY, **options).draft.text(name)


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("[x](./#call)\n\n## Call", MKDOCS | {"notes/index.md": ""}),
        ('<a href="barn-owl">x</a>', VAULT | {"birds/barn owl.md": ""}),
        ("[[Owl|doc birds/owl]]", MKDOCS | {"owl.md": ""}),
        ("[x](../mcp/overview.md)", {"tools/overview.md": ""}),
        ("[x](../old/barn-owl.md)", {"_trash/barn-owl.md": ""}),
        ("---\ntags: [[a]], b\n---\n", LOGSEQ),
        ("[x](/elsewhere/barn-owl/)", MKDOCS | {"barn-owl.md": ""}),
        (
            "[[hoot|Owl]]",
            {"../mkdocs.yml": "docs_dir: wiki\nplugins: [alias]", "owl.md": "---\nalias: hoot\n---\n"},
        ),
        ("[[birds/]]", VAULT | {"birds/index.md": ""}),
        ("[x](../plans/barn-owl.md)", {"_sources/barn-owl.md": ""}),
        ("[x](../mcp/Übersicht.md)", {"tools/Übersicht.md": ""}),
        ('<img src="../old/owl.jpg">', MKDOCS | {"pictures/owl.jpg": ""}),
        ("[x](@/guide/barn-owl.md)", {"birds/barn-owl.md": ""}),
        ("[x](../calculus/5.md)", {"notes/5.md": ""}),
        ("![x](../old/image-1.png)", {"pictures/image-1.png": ""}),
        ("[[Dip]]", {"inversion.md": "---\naliases: [DIP]\n---\n"}),
        ("The end[[.]]", VAULT | {"notes/index.md": ""}),
        ("The end[[.]]", VAULT | {"notes/notes.md": ""}),
        ('[[series]]\nname = "x"\n', {"list.md": "# series"}),
        ('---\ntitle: "{{ replace .Name "-" " " }}"\n---\n', {}),
    ],
)
def test_it_guesses_at_nothing_that_may_be_right(folder, text, files):
    assert fixed(folder.write(files | {"notes/a.md": text}), "notes/a.md") == text


def test_a_link_from_the_sites_root_may_have_the_path_of_site_url(folder):
    folder.write(
        SITE | {"a.md": "[x](/notes/owl/) [y](/owl/)\n[z](/notes/gone/)", "owl.md": "", "notes/owl.md": ""}
    )
    assert folder.findings("dead-link") == ["dead-link a.md:2"]
    folder.run("mv", "owl.md", "strix.md", "--write")
    assert (folder.wiki / "a.md").read_text().startswith("[x](/notes/strix/) [y](/strix/)")


def test_a_page_in_the_trash_is_deleted(folder):
    folder.commit(VAULT | {"a.md": "[[owl]]", "owl.md": "Text.", ".trash/x.md": ""})
    folder.git("mv", "wiki/owl.md", "wiki/.trash/owl.md")
    assert fixed(folder) == fixed(folder.commit()) == "[[owl]]"


def test_a_path_on_a_machine_becomes_one_from_the_page(folder):
    folder.write({"notes/a.md": "[x](/home/me/plans/big%20plan.md#I/O)", "plans/big plan.md": "# I/O"})
    assert fixed(folder, "notes/a.md") == "[x](../plans/big%20plan.md#I/O)"


def test_a_folder_may_be_called_storage_or_trash(folder):
    text = "[x](/storage/trash/{0}.md#I/O) [[/storage/trash/{0}#I/O]]"
    folder.commit({"a.md": text.format("disks"), "storage/trash/disks.md": "# I/O"})
    folder.git("mv", "wiki/storage/trash/disks.md", "wiki/storage/trash/drives.md")
    assert fixed(folder) == text.format("drives")


def test_a_common_name_in_one_commit_is_no_move(folder):
    folder.commit({"a.md": "[x](mcp/overview.md)", "mcp/overview.md": "Servers.", "overview.md": "All."})
    folder.git("rm", "-q", "wiki/mcp/overview.md")
    assert fixed(folder.commit({"tools/overview.md": "Hammers and saws."})) == "[x](mcp/overview.md)"


@pytest.mark.parametrize(
    ("marker", "text", "mended"),
    [
        (MKDOCS, "![[/pictures/owl.png]]", "![/pictures/owl.png](pictures/owl.png)"),
        ({"dendron.yml": ""}, "[[wiki/tern]]", "[[wiki/tern|tern]]"),
    ],
)
def test_it_writes_no_link_that_the_tool_cannot_follow(folder, marker, text, mended):
    assert fixed(folder.write(marker | {"a.md": text, "pictures/owl.png": "", "tern.md": ""})) == mended


def test_a_wiki_that_links_loosely_throughout_is_rewritten_only_if_asked(folder):
    folder.write({"a.md": "[[Hoot]]\n" * 41, "owl.md": "---\naliases: Hoot\n---\n"})
    assert "41 of 41 links are loose" in folder.run("fix").stderr
    assert fixed(folder) == "[[Hoot]]\n" * 41
    assert fixed(folder, select=["loose-link"]) == "[[owl|Hoot]]\n" * 41
    assert fixed(folder.write({"b.md": "[[owl]]\n" * 41})) == "[[owl|Hoot]]\n" * 41


@pytest.mark.parametrize(
    ("index", "is_added"),
    [
        ("- [[owl]]\n{% for page in site.pages %}{{ page.title }}{% endfor %}\n", False),
        ("- [[owl]]: on `{% for x in y %}`\n", True),
        ("- [[owl]]\n\n```{toctree}\nt0\n```\n", False),
        ("<!-- Generated. DO NOT EDIT. -->\n- [[owl]]\n", False),
        ("| Page | Kind | Since |\n|---|---|---|\n| [[owl]] | bird | 2020 |\n", False),
        ("| Page |\n|---|\n| [[owl]] |\n", True),
    ],
)
def test_an_index_that_is_generated_or_has_columns_to_fill_takes_no_pages(folder, index, is_added):
    folder.write({"index.md": index, "owl.md": ""} | {f"t{number}.md": "" for number in range(4)})
    assert ("[[t3]]" in fixed(folder, "index.md")) == is_added


@pytest.mark.parametrize("name", ["forms/bird-template.md", "fixtures/bad.md"])
def test_a_template_or_a_fixture_is_edited_only_if_asked(folder, name):
    text = "---\ntitle: a: b\n---\n[[Hoot]]"
    folder.write({name: text, "owl.md": "---\naliases: Hoot\n---\n"})
    assert fixed(folder, name) == text
    assert fixed(folder, name, select=["loose-link"]).endswith("[[owl|Hoot]]")


def test_a_folders_front_page_gets_no_list(folder):
    folder.write({"projects/index.md": "", "about/index.md": "About us.\n", "about/values.md": ""})
    assert fixed(folder, "about/index.md") == "About us.\n"


def test_a_bundles_index_is_one_whatever_its_type(folder):
    index = "---\nokf_version: '0.1'\n---\n- [Birds](birds/index.md)\n"
    inner = "---\ntype: Directory\n---\n- [Owl](owl.md)\n"
    assert (
        fixed(folder.write({"index.md": index, "birds/index.md": inner, "birds/owl.md": ""}), "index.md")
        == index
    )


def test_two_empty_files_are_no_move(folder):
    folder.commit({"a.md": "[[owl]]", "owl.md": ""}).git("mv", "wiki/owl.md", "wiki/taxes.md")
    assert fixed(folder) == fixed(folder.commit()) == "[[owl]]"


def test_an_empty_nested_index_takes_no_outside_page(folder):
    assert fixed(folder.write({"kb/index.md": "# KB\n", "docs/other.md": ""}), "kb/index.md") == "# KB\n"


@pytest.mark.parametrize(("listed", "is_added"), [("kb/owl", False), ("birds/owl", True)])
def test_a_nested_index_takes_an_outside_page_only_if_it_lists_such(folder, listed, is_added):
    folder.write({"kb/index.md": "- [[owl]]\n", f"{listed}.md": "", "birds/tern.md": ""})
    assert ("tern" in fixed(folder, "kb/index.md")) == is_added


def test_what_is_set_aside_is_not_listed_but_a_typed_page_is_mended(folder):
    aside = dict.fromkeys(["bird-template.md", "clippings/clip.md", "owl.sync-conflict-1.md"], "")
    folder.write(
        aside
        | {"index.md": "- [[owl]]\n", "owl.md": "", "x/tutorial.md": "---\ntype: concept\nby: a: b\n---\n"}
    )
    assert fixed(folder, "index.md") == "- [[owl]]\n- [[tutorial]]\n"
    assert '"a: b"' in fixed(folder, "x/tutorial.md")


def test_an_empty_index_above_all_others_gets_a_list(folder):
    folder.write({"kb/index.md": "# Index\n", "kb/birds/index.md": "", "kb/tern.md": ""})
    assert "tern" in fixed(folder, "kb/index.md")


@pytest.mark.parametrize(
    ("link", "file"),
    [("![x](../old/owl.png)", "raw/pictures/owl.png"), ("[x](old/가면올빼미.md)", "birds/가면올빼미.md")],
)
def test_it_follows_a_picture_among_the_sources_and_a_name_without_spaces(folder, link, file):
    assert file in fixed(folder.write({"notes/a.md": link, file: ""}), "notes/a.md")


@pytest.mark.parametrize(
    ("second", "heading"),
    [
        ("Other worlds", "## Birds\n\n"),
        ("Other\n## Coast", "## Birds\n\n"),
        ("Other birds", "## Other birds\n- [[tern]]\n"),
    ],
)
def test_a_page_is_not_put_in_one_of_several_sections_by_chance(folder, second, heading):
    index = f"# Index\n## Woods\n- [[owl]]\n## {second}\n- [[tern]]\n"
    folder.write({"index.md": index} | {f"birds/{name}.md": "" for name in ("owl", "tern", "wren")})
    assert fixed(folder, "index.md").endswith(heading + "- [[wren]]\n")


def test_a_page_whose_entry_is_dead_gets_no_second_one(folder):
    index = "- [Owl](birds/owl.md)\n- [Tern](birds/Tern.md)\n"
    folder.write({"index.md": index, "birds/owl.md": "", "coast/tern.md": "", "archive/tern.md": ""})
    assert fixed(folder, "index.md") == index
    compilation = folder.compile()
    [orphan] = Check(compilation, today=TODAY, select=["orphan"]).hits
    assert page_to_mend(compilation, orphan) is None


@pytest.mark.parametrize(("kind", "heading"), [("gaps", "Gaps"), ("ideas", "Ideas"), ("status", "Statuses")])
def test_a_type_may_be_a_plural_already(folder, kind, heading):
    folder.write({"index.md": "# Index\n", "a.md": f"---\ntype: {kind}\n---\n"})
    assert f"## {heading}\n" in fixed(folder, "index.md")


def test_a_name_with_brackets_gets_a_markdown_link(folder):
    folder.write({"index.md": "- [[owl]]\n", "owl.md": "", "tern[2].md": ""})
    assert "(tern%5B2%5D.md)" in fixed(folder, "index.md")


def test_a_heading_becomes_the_anchor_that_the_site_gives_it(folder):
    folder.write(MKDOCS | {"a.md": "[[owl#3. Its Call|call]]", "owl.md": "## 3. Its Call"})
    assert fixed(folder) == "[call](owl.md#3-its-call)"


def test_an_ampersand_stays_as_it_was_written(folder):
    folder.commit(VAULT | {"a.md": '<a href="Owls & Bat">x</a>', "Owls & Bat.md": "Words."})
    folder.git("mv", "wiki/Owls & Bat.md", "wiki/Owls & Bats.md")
    assert fixed(folder) == '<a href="Owls & Bats">x</a>'


def test_what_is_held_back_is_named_once_and_not_called_unsafe(folder):
    frozen = "---\nimmutable: true\nby: a: b\n---\n[[Hoot]]"
    said = folder.write(
        {"a.md": frozen, "b.md": frozen, "Owl.md": "---\naliases: [Hoot]\n---\n[[a]] [[b]]"}
    ).run("fix")
    assert said.stdout == "" and "No safe fix" not in said.stderr
    assert said.stderr.count("--select bad-frontmatter,loose-link` tries anyway, in a.md and 1 more.") == 1


def test_new_leaves_a_generated_index_alone(folder):
    index = "<!-- Auto-generated: do not edit -->\n- [[owl]]\n"
    said = folder.write({"index.md": index, "owl.md": ""}).run("new", "concept", "Tern").stderr
    assert (folder.wiki / "index.md").read_text() == index and "seems to be generated" in said


def test_one_dead_entry_does_not_stand_for_two_pages(folder):
    folder.write({"index.md": "- [[old/nest]]\n- [[birds/nest]]\n", "birds/nest.md": "", "wasps/nest.md": ""})
    assert "wasps/nest" in fixed(folder, "index.md")


def test_a_folder_that_the_index_leaves_out_is_listed_only_if_asked(folder):
    index = "".join(f"- [[b{number}]]\n" for number in range(10))
    birds = {f"birds/b{number}.md": "" for number in range(11)}
    folder.write(birds | {"index.md": index, "rules/style.md": ""})
    assert fixed(folder, "index.md") == index + "- [[b10]]\n"
    assert "style" in fixed(folder, "index.md", select=["orphan"])
    assert "style" in fixed(folder.write({"index.md": index + "\n## Rules\n"}), "index.md")


def test_a_language_that_the_site_serves_at_its_root_needs_no_folder(folder):
    settings = "docs_dir: wiki\nplugins:\n- i18n: {languages: [{locale: en}, {locale: bg, default: true}]}"
    folder.commit({"../mkdocs.yml": settings, "bg/a.md": "[x](/terms)", "terms.md": "Words."})
    folder.git("mv", "wiki/terms.md", "wiki/bg/terms.md")
    assert fixed(folder, "bg/a.md") == "[x](/terms)" and not folder.findings("dead-link")


def test_an_alias_that_its_page_links_to_is_another_page(folder):
    folder.write(
        VAULT | {"War.md": "---\naliases: [Warfare]\n---\nSee also [[Warfare]].", "a.md": "[[Warfare]]"}
    )
    assert fixed(folder) == "[[Warfare]]"


def test_a_link_to_a_folder_that_the_site_leaves_out_stays(folder):
    site = {"../mkdocs.yml": "docs_dir: wiki\nexclude_docs: examples/\n", "examples/owl/README.md": ""}
    assert fixed(folder.write(site | {"a.md": "[x](examples/owl)"})) == "[x](examples/owl)"
