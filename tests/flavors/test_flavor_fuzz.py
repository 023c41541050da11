"""Other tools' files in any state, and the spans that edits rely on."""

import json
import os
import random
from urllib.parse import unquote

import pytest

from wikigraph.base.feedback import Collected
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.site import Site
from wikigraph.policy.project import Project
from wikigraph.read.page import Limits, Syntax
from wikigraph.read.parse import parse_page

SEEDS = range(int(os.environ.get("WIKIGRAPH_FUZZ_SEEDS", 3)))
SYNTAXES = [Syntax(), Syntax("first"), Syntax("none", "top", True), Syntax("last", "anywhere", True)]
SETTINGS = {
    ".obsidian/app.json": {"userIgnoreFilters": ["old/", "/^x/"]},
    ".obsidian/templates.json": {"folder": "forms"},
    ".obsidian/daily-notes.json": {"folder": "days"},
    ".obsidian/plugins/periodic-notes/data.json": {"weekly": {"folder": "weeks"}},
    "plan.canvas": {"nodes": [{"file": "a.md"}, {"text": "[[b]]"}]},
    "list.base": {
        "filters": {"and": ['file.hasTag("x")', {"or": ['k == "v"']}]},
        "views": [{"filters": "x"}],
    },
    "dendron.yml": {"workspace": {"vaults": [{"fsPath": "docs", "name": "n", "selfContained": False}]}},
    "mkdocs.yml": {
        "INHERIT": "base.yml",
        "docs_dir": "docs",
        "nav": [{"A": "a.md"}],
        "plugins": ["blog", {"i18n": {"languages": [{"locale": "de"}, {"locale": "en", "default": True}]}}],
        "not_in_nav": "b.md",
        "exclude_docs": "x/",
    },
}
EDN = '{:hidden ["old"] :pages-directory "docs" ; so\n :journals-directory "days" :default-home {:page "a"}}'
ODD_TEXTS = [
    "",
    "/",
    "..",
    "\0",
    "\ud800",
    "a\nb",
    "!",
    "[",
    "\\",
    "a\\",
    "**",
    " ",
    "é" * 300,
    "mkdocs.yml",
    "#",
]
ODD_VALUES = [*ODD_TEXTS, None, True, 7, [], {}, [[]], [None], {"a": []}]
SCRAPS = [
    '"',
    "[",
    "]",
    "{",
    "}",
    "\\",
    ";",
    "\n",
    ": ",
    "&a ",
    "*a",
    "!!x ",
    "\t",
    "\0",
    "[" * 3000,
    "9" * 5000,
]


def reshaped(value, chance):
    if chance.random() < 0.2:
        return chance.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: reshaped(each, chance) for key, each in value.items()}
    if isinstance(value, list):
        return [reshaped(each, chance) for each in value]
    return chance.choice([value, *chance.sample(ODD_TEXTS, 1)])


def damaged(text, chance):
    for _ in range(chance.randrange(3)):
        at = chance.randrange(len(text) + 1)
        text = text[:at] + chance.choice(SCRAPS) + text[at + chance.randrange(4) :]
    return text


def versions(name, chance):
    for number in range(24):
        if name in SETTINGS:
            text = json.dumps(reshaped(SETTINGS[name], chance))
        elif name == "zensical.toml":
            settings = reshaped(SETTINGS["mkdocs.yml"], chance)
            text = "project = " + json.dumps(settings, separators=(",", "=")).replace("null", "1979-05-27")
        else:
            text = EDN.replace(chance.choice(["old", "docs", "days"]), chance.choice(ODD_TEXTS))
        yield (damaged(text, chance) if number % 2 else text).encode(errors="surrogatepass")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", [*SETTINGS, "logseq/config.edn", "zensical.toml"])
@pytest.mark.slow
def test_no_state_of_another_tools_file_stops_a_run(folder, name, seed):
    folder.write({"docs/a.md": "[[b]] [c](c.md) [d](/d)", "docs/b.md": "---\ntags: x\n---\n", "top.md": ""})
    for data in versions(name, random.Random(f"{name}{seed}")):
        site = Site(Project(folder.write({name: data}).wiki, cache=False, feedback=Collected()))
        assert Compilation(site).statements.identities.keys() == site.pages.keys(), data
        assert site.navigation.linked(site.resolver) <= site.pages.keys()
        for path, page in site.pages.items():
            site.navigation.lists(path, page), site.flavor.is_muted(path)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("name", "text", "beside"),
    [
        ("dendron.code-workspace", '{"folders": [{"path": "content"}]}', {"dendron.yml": ""}),
        ("config.toml", 'title = "content"\nbase_url = "/"\n[a]\n', {}),
    ],
)
def test_no_state_of_a_file_that_is_only_searched_stops_a_run(folder, name, text, beside, seed):
    chance = random.Random(seed)
    folder.write(beside | {"content/root.md": "[[a]]"})
    for odd in ODD_TEXTS:
        data = damaged(text.replace("content", odd), chance).encode(errors="surrogatepass")
        site = Site(Project(folder.write({name: data}).wiki, cache=False, feedback=Collected()))
        assert "content/root.md" in Compilation(site).statements.identities, data


@pytest.mark.parametrize("name", [*SETTINGS, "logseq/config.edn", "zensical.toml"])
def test_a_file_that_cannot_be_read_is_one_notice(folder, name):
    site = Site(Project(folder.write({"docs/a.md": "", name: '{"a": ['}).wiki, feedback=Collected()))
    assert site.navigation.linked(site.resolver) == set()
    assert [each.startswith(f"{name} could not be read") for each in site.project.feedback.notices] == [True]


@pytest.mark.parametrize("seed", SEEDS)
def test_no_body_key_makes_a_page_unreadable(seed):
    chance = random.Random(seed)
    parts = [
        "k::",
        ":: ",
        "é",
        "潮",
        "\u00a0",
        "[",
        "]",
        "(",
        ")",
        "[[a]]",
        ", ",
        "\n",
        "- ",
        "tags:: ",
        "**",
        "`",
    ]
    parts += ["Status: ", "## Status\n", "Date:", "Superseded by ", "é" * 251, "|", "x" * 59, "%%", "\r\n"]
    for _ in range(300):
        text = "".join(chance.choices(parts, k=chance.randrange(1, 25)))
        assert parse_page(text.encode(), Limits(), chance.choice(SYNTAXES)).problems == (), text


NAMES = ["Owl", "Crème brûlée", "潮汐", "🌊 wave", "a/b"]
LINKS = [
    *("[[{0}]]", "![[{0}]]", "[[ {0} |é]]", "[[é|{0}]]", "[é]({1})", '[é](<{0}> "é")', "![é]({1}#é)"),
    *("[é]({0})", '<a href="{1}">', "<img alt='é' src='{1}'>", "https://example.org/{1}", "[é][r]"),
]
LEADS = ["", "é ", "> 潮 ", "- `é` ", "## é ", "k:: ", "| a |\n|-|\n| é ", "!!! note\n\n    é ", "%% é %% "]
KEYS = ["k{2}: {0}", 'k{2}: "[[{0}]]"', "k{2}: [é, '{0}', é]", "k{2}:\n  - é [[{0}]] é", "é{2}: {{a: {0}}}"]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_every_span_covers_its_text(seed, newline):
    chance = random.Random(seed)

    def filled(forms, number=0):
        name = chance.choice(NAMES)
        return chance.choice(forms).format(name, name.replace(" ", "%20"), number)

    for _ in range(100):
        head = "".join(filled(KEYS, number) + "\n" for number in range(3))
        body = "".join(f"{chance.choice(LEADS)}{filled(LINKS)} é {filled(LINKS)}\n\n" for _ in range(4))
        text = f"---\n{head}---\n{body}Crème\n=====\n\n[r]: 潮.md\n"
        saved = chance.choice(["", "\ufeff"]) + text.replace("\n", newline)
        page, data = parse_page(saved.encode(), Limits(), chance.choice(SYNTAXES)), text.encode()
        assert len(page.links) == 8 and len(page.values) >= 3, text
        for link in [*page.links, *(link for value in page.values for link in value.links)]:
            whole, target = data[link.start : link.end].decode(), data[link.target_start : link.target_end]
            assert link.target in (target.decode(), unquote(target.decode())), text
            assert whole[0] + whole[-1] in ("[]", "!]", "[)", "!)", "<>") or whole == link.target, text
            assert link.manner == "reference" or link.start <= link.target_start < link.target_end <= link.end
            assert data.count(b"\n", 0, link.start) + 1 == link.line
        for value in page.values:
            assert data[value.start : value.end].decode() == value.text, text
        for heading in page.headings:
            assert data[heading.start : heading.end].decode().startswith(("## é ", "Crème\n====="))
            assert data.count(b"\n", 0, heading.start) + 1 == heading.line
