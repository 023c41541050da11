"""What a release wrote still opens whole. Never edit its files: add a later release's beside them."""

import shutil
from datetime import date

import pytest
from conftest import REPOSITORY

from wikigraph.agent.skill_files import is_sealed, sealed
from wikigraph.base.stamps import is_unedited, stamped
from wikigraph.policy.project import Project
from wikigraph.policy.state import last_lint, page_writes, record_writes

STORED = REPOSITORY / "tests/fixtures/stored-by-0.1.0"
DAY = ("--today", "2026-03-02")
REPORT = "wiki/meta/lint-report-2026-03-02.md"
SKILLS = [f".agents/skills/{name}/SKILL.md" for name in ("prune", "wiki-publish")]
GENERATED = [
    ".wiki/context/schema.md",
    *(f".wiki/scripts/{name}.sh" for name in ("verify", "freshness", "publish")),
]


@pytest.fixture
def stored(folder):
    """Hidden folders are kept as `dot-NAME`, so that no tool takes them for this repository's own."""
    for part in STORED.iterdir():
        shutil.copytree(part, folder.root / part.name.replace("dot-", "."), dirs_exist_ok=True)
    return folder


def text(folder, name):
    return (folder.root / name).read_text(encoding="utf-8")


def test_the_config_and_the_baseline_hold(stored):
    found = stored.json("check", *DAY)["findings"]
    errors = [(each["rule"], each["path"], each["line"]) for each in found if each["severity"] != "info"]
    assert errors == [("dead-edge", "Grafting.md", 3), ("dead-link", "Grafting.md", 8)]
    summary = stored.json("check", "--baseline", ".wiki/baseline.json", *DAY)["summary"]
    assert (summary["errors"], summary["baselined"]) == (0, 2)
    project = Project(stored.wiki)
    assert (project.base, project.config.reciprocity) == ("urn:wiki:orchard/", "typed")
    assert "experiment" in project.vocabulary.types


def test_the_state_is_read_and_added_to(stored):
    project = Project(stored.wiki)
    assert last_lint(project).date == date(2026, 3, 2)
    record_writes(project, "s2", ["Grafting.md"])
    writes = page_writes(project)
    assert [(each.page, each.session) for each in writes] == [("Pear.md", "s1"), ("Grafting.md", "s2")]
    assert writes[0].time < last_lint(project).time


@pytest.mark.parametrize("name", [*GENERATED, *SKILLS, REPORT])
def test_a_stamp_tells_an_untouched_file_from_an_edited_one(stored, name):
    written = text(stored, name)
    assert is_unedited(written)
    assert not is_unedited(written + "Mine.\n") and not is_unedited(written.replace("\n", "\nMine.\n", 1))


def test_a_new_stamp_is_not_misled_by_the_text(stored):
    skill = sealed("Shows {stamp} and wikigraph:generated v1 0123456789ab.\n")
    assert is_sealed(skill) and is_sealed(skill.rstrip()) and is_sealed(skill + "\n")
    assert not is_sealed("Mine. " + skill)
    assert is_unedited(stamped("# ", "\n" + text(stored, SKILLS[0])))


def test_init_brings_untouched_files_up_to_date_and_keeps_edited_ones(stored):
    edited = {name: text(stored, name) + "# Mine.\n" for name in (GENERATED[1], SKILLS[1])}
    stored.write({f"../{name}": content for name, content in edited.items()})
    stored.write({"../.wiki/skills/prune.md": "Start with the oldest.\n"})
    stored.configure(text(stored, ".wiki/config.toml").replace("research", "personal"))
    stored.run("init", "--agent", "generic")
    assert "journal" in text(stored, GENERATED[0]) and "oldest" in text(stored, SKILLS[0])
    assert {name: text(stored, name) for name in edited} == edited


def test_a_saved_report_is_replaced_and_so_is_its_successor(stored):
    for name in ("Rootstock", "Budding"):
        assert name in text(stored, REPORT)
        stored.write({f"{name}.md": "Text."})
        stored.run("check", "--save-report", "--select", "dead-link,dead-edge", *DAY, exits=(0, 1))
        assert name not in text(stored, REPORT)


def test_the_marked_part_of_hot_is_renewed_and_the_log_grows(stored):
    log = text(stored, "wiki/log.md")
    stored.write({"hot.md": text(stored, "wiki/hot.md").replace("- Pages:", "- Mine.\n- Pages:")})
    stored.run("record", "session_shutdown", "--today", "2026-03-03", stdin="Pruned.")
    hot = text(stored, "wiki/hot.md")
    assert hot.count("## Recent activity") == 1 and "- Mine." in hot and "What to know first" in hot
    assert "Pruned." in hot and "Summary, 2026-03-02" not in hot
    assert text(stored, "wiki/log.md").startswith(log)


def test_the_published_folder_is_known_as_ours(stored):
    stored.write({"../.wiki/dist/graph.ttl": b"# Out of date.\n", "../.wiki/dist/CNAME": "example.org"})
    stored.run("publish", "--force", "--today", "2026-03-03")
    assert "Grafting" in text(stored, ".wiki/dist/graph.ttl")
    assert "2026-03-03" in text(stored, ".wiki/dist/void.ttl")
    assert text(stored, ".wiki/dist/CNAME") == "example.org"
