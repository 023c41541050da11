"""A dead link that a first run would let pass is a warning where something shows what it meant."""

import pytest
from conftest import TODAY

from wikigraph import Wiki

GITHUB = {"Home.md": "", "_Sidebar.md": ""}
WISHES = {f"p{number}.md": f"[x](wish-{number}.md) ![x](img/wish-{number}.png)" for number in range(12)}


def on_page(folder):
    found = Wiki(folder.wiki).check(today=TODAY)
    return [each for each in found if each.rule == "dead-link" and each.path == "notes/a.md"]


@pytest.mark.parametrize(
    ("text", "files", "hint"),
    [
        ("![x](img/owl.png)", {"notes/img/owl.jpg": ""}, "img/owl.jpg"),
        ("![x](../img/owl.jpg)", {"img/owl.jpeg": ""}, "../img/owl.jpeg"),
        ("![[owl.png]]", {"img/owl.webp": ""}, "owl.webp"),
        ("[x](api/owl)", GITHUB | {"api/birds/owl.md": ""}, "owl"),
        ("![x](owl.png)", {"notes/owl.JPG": ""}, "owl.JPG"),
        ("- [Barn owl](Barn-Owl)\n\n## Barn owl", GITHUB, "#barn-owl"),
        (
            "[x](../../raw/owl.md)",
            {"../raw/papers/owl.md": "", "birds/owl.md": ""},
            "../../raw/papers/owl.md",
        ),
        ("![x](old/owl.png)", {"img/owl.png": ""}, "../img/owl.png"),
        ("[x](../fowl/owl.md)", {"../raw/papers/owl.md": "", "birds/owl.md": ""}, "../birds/owl.md"),
    ],
)
def test_the_hint_names_what_the_link_meant(folder, text, files, hint):
    [finding] = on_page(folder.commit(WISHES | files | {"notes/a.md": text}))
    assert finding.severity == "warning" and finding.help.startswith(f"Did you mean '{hint}'?")


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("![x](img/owl.png)", {"notes/img/owl.jpg": "", "notes/img/owl.gif": ""}),
        ("![x](img/owl.png)", {"notes/img/owl.pdf": ""}),
        ("[x](owl.pdf)", {"notes/owl.png": ""}),
        ("[[Barn owl]]\n\n## Barn owl", {}),
        ("[x](../birds/owl.md)", {"_sources/owl.md": ""}),
        ("[[__dict__]]", {"dict.md": ""}),
        ("[[source-]]", {"source.md": ""}),
        ("[[Interface]]", {"@interface.md": ""}),
        ("[[self]]", {"self...md": ""}),
        ("[x](...)\n\n## 상세\n\n## ***", {}),
        ("[[owl-2]]", {"owl-2.png": ""}),
        ("## [Barn owl](Barn-Owl)", GITHUB),
        ("## Barn owl\n\nSee [its page](Barn-Owl).", GITHUB),
        ("[[robots]]", {"site/robots.txt": ""}),
        ("![x](owl.png)", {"far/owl.jpg": ""}),
    ],
)
def test_a_namesake_of_another_kind_is_no_hint(folder, text, files):
    [finding] = on_page(folder.commit(WISHES | files | {"notes/a.md": text}))
    assert finding.severity == "info" and "mean" not in finding.help


def test_a_link_pasted_in_the_place_of_an_address(folder):
    [finding] = on_page(folder.commit(WISHES | {"notes/a.md": "[Owl]([owl](https://example.org/owl))"}))
    assert finding.severity == "warning" and "itself a link" in finding.help


@pytest.mark.parametrize(("marker", "severity"), [({".obsidian/app.json": "{}"}, "warning"), ({}, "info")])
def test_only_an_agent_finds_a_document_without_its_extension(folder, marker, severity):
    folder.commit(WISHES | marker | {"notes/a.md": "[[owl-survey]]", "../raw/owl-survey.pdf": ""})
    [finding] = on_page(folder)
    assert finding.severity == severity and "'owl-survey.pdf'" in finding.help
