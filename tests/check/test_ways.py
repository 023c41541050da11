"""A way of writing links that nearly never works is said once, where no tool is known."""

import pytest
from first_runs import VAULT, found

NAMES = [f"{letter * 4}" for letter in "abcdefghijkl"]
PAGES = {f"birds/{name}.md": "Text." for name in NAMES}


def linking(way, names=NAMES):
    return {"all.md": "\n".join(way.format(name) for name in names)}


def told(folder):
    hits = found(folder)
    return sum(each.severity == "warning" for each in hits), [
        each.message for each in hits if "written like" in each.message
    ]


@pytest.mark.parametrize("way", ["[x](old/{}.md)", "[[{}s|birds/owl]]"])
def test_a_way_that_always_fails_is_info_and_said_once(folder, way):
    warnings, [message] = told(folder.commit(PAGES | linking(way)))
    assert warnings == 0 and message.startswith("12 of 12 targets that are written like")
    assert message in folder.run("check", "--fail-on", "warning", "--ignore", "orphan").stdout


def test_so_is_a_way_to_name_pages_under_a_key(folder):
    names = ", ".join(f"kb/birds/{name}.md" for name in NAMES)
    warnings, [message] = told(folder.commit(PAGES | {"all.md": f"---\nrelated: [{names}]\n---\n"}))
    assert warnings == 0 and "'kb/birds/" in message


@pytest.mark.parametrize(
    ("files", "warnings"),
    [
        (linking("[x](old/{}.md)") | VAULT, 12),
        (linking("[x](old/{}.md)", NAMES[:9]), 9),
        (linking("[x](old/{0}.md) [y](birds/{0}.md)"), 12),
        ({f"p{name}.md": "[x](old/aaaa.md)" for name in NAMES}, 12),
    ],
    ids=["the tool is known", "too few", "the way works too", "one target"],
)
def test_what_is_no_failing_way(folder, files, warnings):
    assert told(folder.commit(PAGES | files)) == (warnings, [])


def test_links_to_a_deleted_folder_once_worked(folder):
    folder.commit(PAGES | linking("[x](birds/{}.md)")).git("rm", "-rq", "wiki/birds")
    assert told(folder) == (12, [])


def test_a_slip_in_another_way_stays_a_warning(folder):
    files = PAGES | linking("[x](old/{}.md)") | {"b.md": "[x](aaaas.md)"}
    assert told(folder.commit(files))[0] == 1


def test_a_lost_page_stays_a_warning_in_a_failing_way(folder):
    files = PAGES | linking("[x](old/{}.md)") | {"b.md": "[x](birds/aaaa.md)"}
    folder.commit(files).git("rm", "-q", "wiki/birds/aaaa.md")
    assert [each.path for each in found(folder) if each.severity == "warning"] == ["b.md"]


def test_without_a_history_a_folder_may_just_have_moved(folder):
    assert told(folder.write(PAGES | linking("[x](old/{}.md)"))) == (12, [])
