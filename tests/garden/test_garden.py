"""`mv`, `merge`, `rm`, and the fix for links to a page that moved."""

import os
import random
import subprocess
import sys
from difflib import unified_diff
from posixpath import relpath
from urllib.parse import quote

import pytest
from conftest import TODAY

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import WG
from wikigraph.edit.diff import diff_lines
from wikigraph.edit.files import Change
from wikigraph.edit.fix import plan_fixes
from wikigraph.garden.merge import plan_merge
from wikigraph.garden.move import paths_meant, plan_move
from wikigraph.garden.plan import JOURNAL, carry_out
from wikigraph.garden.remove import plan_removal
from wikigraph.history.activities import activities_of

MKDOCS = "site_name: x\ndocs_dir: wiki\n"


def files(folder):
    found = (each for each in folder.root.rglob("*") if each.is_file() and ".git" not in each.parts)
    return {os.path.relpath(each, folder.wiki): each.read_bytes() for each in found}


def text(folder, name):
    return (folder.wiki / name).read_bytes().decode()


def do(folder, make, *arguments, **options):
    wiki = folder.compile()
    plan = make(wiki, *arguments, **options)
    carry_out(wiki.project, plan)
    return plan


def mv(folder, old, new):
    return do(folder, plan_move, folder.wiki / old, folder.wiki / new)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[[Owl]] ![[Owl#Diet|it]] [[ Owl ^b1]]", "[[Barn Owl]] ![[Barn Owl#Diet|it]] [[ Barn Owl ^b1]]"),
        (
            "[[a/Owl]] [[/a/Owl.md]] [[wiki/a/Owl]]",
            "[[b/c/Barn Owl]] [[/b/c/Barn Owl.md]] [[wiki/b/c/Barn Owl]]",
        ),
        ('[x](Owl.md#diet "t") [y](./Owl)', '[x](../b/c/Barn%20Owl.md#diet "t") [y](../b/c/Barn%20Owl)'),
        ("[x](<Owl.md>)", "[x](<../b/c/Barn Owl.md>)"),
        ("<a href='Owl.md'>x</a>", "<a href='../b/c/Barn%20Owl.md'>x</a>"),
        ("[x][r]\n\n[r]: Owl.md\n[u]: Owl.md", "[x][r]\n\n[r]: {0}\n[u]: {0}".format("../b/c/Barn%20Owl.md")),
        ('[[Owl]]\n\n[Owl]: Owl.md "T"', '[[Barn Owl]]\n\n[Barn Owl]: ../b/c/Barn%20Owl.md "T"'),
        ("|a|\n|-|\n|[[Owl\\|x]]|", "|a|\n|-|\n|[[Barn Owl\\|x]]|"),
        ("\ufeffé [[Owl]]\r\nOwl\n`[[Owl]]`\r\n", "\ufeffé [[Barn Owl]]\r\nOwl\n`[[Owl]]`\r\n"),
        ("[[Hoot]]\n```\n[u]: Owl.md\n```", "[[Hoot]]\n```\n[u]: Owl.md\n```"),
        ("---\nup: Owl # c\nx: [[Owl]]\n---\n", "---\nup: Barn Owl # c\nx: [[Barn Owl]]\n---\n"),
        ("---\nrelated: Z, Owl\ny: Owl\n---\n", "---\nrelated: Z, Barn Owl\ny: Owl\n---\n"),
        ("---\nsources:\n- path: a/Owl.md\n---\n", "---\nsources:\n- path: b/c/Barn Owl.md\n---\n"),
        ("---\nx: 'It''s [[Owl]]'\n---\n", "---\nx: 'It''s [[Barn Owl]]'\n---\n"),
        ('+++\nup = "[[Owl]]"\n+++\n', '+++\nup = "[[Barn Owl]]"\n+++\n'),
        (
            "<!-- wikigraph list -->\n[[Owl]]\n<!-- /wikigraph -->",
            "<!-- wikigraph list -->\n[[Barn Owl]]\n<!-- /wikigraph -->",
        ),
    ],
)
def test_a_link_keeps_its_style(folder, before, after):
    folder.write({"a/Owl.md": "---\naliases: Hoot\n---\n## Diet\n", "a/p.md": before, "Z.md": ""})
    mv(folder, "a/Owl.md", "b/c/Barn Owl.md")
    assert text(folder, "a/p.md") == after


@pytest.mark.parametrize(
    "name", ["owl", "Owl (barn)", "Owl [1] x", "梟 сова", 'Bob\'s "x"', "a: b, c", "C# 5%"]
)
def test_odd_names_go_there_and_back(folder, name):
    keys = "---\nup: '[[Owl]]'\nrelated: \"[[Owl]]\"\nextends: [Owl]\n---\n"
    folder.write({"Owl.md": "# T\n", "p.md": keys + "[[Owl#T]] [x](Owl.md#t)\n"})
    facts = folder.facts()
    mv(folder, "Owl.md", f"{name}.md")
    assert folder.facts() >= {each.replace("Owl.md", f"{name}.md") for each in facts}
    assert "Owl]]" not in text(folder, "p.md") and not folder.findings("bad-frontmatter", "dead-link")
    mv(folder, f"{name}.md", "Owl.md")
    assert folder.facts() == facts


def test_own_links_attachments_and_folders(folder):
    page = "![](i.png) [q](q.md) [z](../z.md) [gone](../no.md) [s](../../raw/s.txt) [top](#a)"
    folder.write(
        {"a/p.md": page, "a/q.md": "", "a/i.png": b"\0", "../raw/s.txt": "", "z.md": "[a](a/) ![[i.png]]"}
    )
    mv(folder, "a", "b/c")
    assert text(folder, "b/c/p.md") == page.replace("(../", "(../../")
    mv(folder, "b/c/i.png", "j k.png")
    assert text(folder, "z.md") == "[a](b/c/) ![[j k.png]]"
    assert text(folder, "b/c/p.md").startswith("![](../../j%20k.png)")
    assert (folder.wiki / "j k.png").read_bytes() == b"\0" and not (folder.wiki / "a").exists()


def test_a_link_that_would_be_captured_or_ambiguous_is_qualified(folder):
    folder.write({"a/Owl.md": "", "b/x.md": "", "b/p.md": "[[Owl]]", "top.md": "[[Owl]] [[x]]"})
    mv(folder, "b/x.md", "b/Owl.md")
    assert (text(folder, "b/p.md"), text(folder, "top.md")) == ("[[a/Owl]]", "[[a/Owl]] [[b/Owl]]")


def test_a_page_that_cannot_be_read_moves_whole(folder):
    folder.configure("[limits]\npage_bytes = 100").write({"a.md": "x" * 200, "p.md": "[[a]]"})
    mv(folder, "a.md", "b.md")
    assert (text(folder, "b.md"), text(folder, "p.md")) == ("x" * 200, "[[b]]")


def test_a_dead_link_that_comes_alive_is_told(folder):
    folder.write({"a.md": "", "p.md": "\n[[b]]"})
    assert "p.md:2" in mv(folder, "a.md", "b.md").notes[0]


def test_files_beside_the_pages_follow(folder):
    canvas = '{"nodes":[\n{"type":"file","file":"%s.md"},{"text":"é\\n[[%s]]"}]}'
    nav = MKDOCS + "nav:\n  - Ä: %s.md  # c\n  - '%s.md'\n"
    folder.write({"a.md": "", "c.canvas": canvas % ("a", "a"), "../mkdocs.yml": nav % ("a", "a")})
    folder.write({"../README.md": "[a](wiki/a.md)"})
    mv(folder, "a.md", "d/b.md")
    assert text(folder, "c.canvas") == canvas % ("d/b", "b")
    assert text(folder, "../mkdocs.yml") == nav % ("d/b", "d/b")
    assert text(folder, "../README.md") == "[a](wiki/d/b.md)"


@pytest.mark.parametrize(
    ("flavor", "old", "new", "before", "after"),
    [
        ("logseq", "a.md", "n___b c.md", "tags:: a\n\n- #a [[A]]", "tags:: n/b c\n\n- #[[n/b c]] [[n/b c]]"),
        ("dendron", "tags.a.md", "tags.b.md", "#a [[x|tags.a#h]]", "#b [[x|tags.b#h]]"),
        ("github-wiki", "A-B.md", "d/C-D.md", "[[x|A B]] [y](A-B)", "[[x|C D]] [y](C-D)"),
        ("mkdocs", "a.md", "d/index.md", "[x](../a/#h) [y](/a/)", "[x](../d/#h) [y](/d/)"),
    ],
)
def test_each_tools_own_links(folder, flavor, old, new, before, after):
    folder.configure(f'flavor = "{flavor}"').write({old: "", "p.md": before, "../mkdocs.yml": MKDOCS})
    mv(folder, old, new)
    assert text(folder, "p.md") == after


def test_the_menu_follows_where_docs_dir_is_inherited(folder):
    folder.write({"a.md": "", "../base.yml": MKDOCS, "../mkdocs.yml": "INHERIT: base.yml\nnav:\n  - a.md\n"})
    mv(folder, "a.md", "b.md")
    assert text(folder, "../mkdocs.yml") == "INHERIT: base.yml\nnav:\n  - b.md\n"


def test_the_baseline_follows(folder):
    folder.write({"d/a b.md": '---\nextends: "[[c]]"\n---\n[x](no.md) [[c#no]]', "d/c.md": "[[a b#no]]"})
    check = ("check", "--fail-on", "info")
    folder.run(*check, "--write-baseline", ".wiki/baseline.json", exits=(0, 1))
    mv(folder, "d/a b.md", "e/f g.md")
    mv(folder, "d/c.md", "h.md")
    assert folder.json(*check, "--baseline", ".wiki/baseline.json")["findings"] == []


def test_history_follows_a_page_that_is_renamed_and_edited(folder):
    body = "".join(f"Line {n} of the page.\n" for n in range(20)) + "[z](z.md)\n"
    entries = ["Nothing named.", "- Pages updated: owl, z", "- `[[owl]]`", "- Wrote wiki/owl.md."]
    log = "# Log\n"
    folder.commit({"z.md": "", "log.md": log})
    for day, entry in enumerate(entries, 2):
        log += f"\n## [2026-01-0{day}] ingest | S{day}\n\n{entry}\n"
        folder.commit({"owl.md": f"{body}{day}", "log.md": log}, day=f"2026-01-0{day}")
    mv(folder, "owl.md", "birds/barn.md")
    folder.commit(day="2026-01-09")
    assert ["birds/barn.md" in each.pages for each in activities_of(folder.compile()).all] == [True] * 4
    assert "owl" not in text(folder, "log.md")


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("a.md", "p.md", "exists already"),
        ("a.md", "P.md", "exists already"),
        ("a.md", "a.md", "there already"),
        ("no.md", "b.md", "does not exist"),
        ("a.md", "raw/a.md", "would not be a page"),
        ("a.md", "p.md/a.md", "is a file"),
        ("a.md", "x|y.md", "p.md:1: the link to 'a'"),
        ("d", "d/e", "into itself"),
        ("d/0002-y.md", "y.md", "0001-x.md:3: this would lose"),
    ],
)
def test_what_mv_refuses(folder, old, new, why):
    record = "---\ntype: decision\nstatus: superseded by ADR-0002\n---\n"
    before = files(folder.write({"a.md": "", "p.md": "[[a]]", "d/0001-x.md": record, "d/0002-y.md": ""}))
    with pytest.raises(WikigraphError, match=why):
        mv(folder, old, new)
    assert files(folder) == before


@pytest.mark.parametrize(
    ("old", "new", "meant"),
    [
        ("wiki/d/a.md", "wiki/b.md", "b.md"),
        ("d/a.md", "b", "b.md"),
        ("d/a.md", "wiki/e/", "e/a.md"),
        ("d/a.md", "f", "f/a.md"),
        ("a", "b v1.2", "d/b v1.2.md"),
        ("wiki/d/a.md", "b.md", "b.md"),
    ],
)
def test_paths_are_from_the_shell_or_the_wiki(folder, monkeypatch, old, new, meant):
    monkeypatch.chdir(folder.write({"d/a.md": "", "f/x.md": ""}).root)
    assert paths_meant(folder.compile().site, old, new) == (folder.wiki / "d/a.md", folder.wiki / meant)


def test_the_command_prints_first_and_writes_when_told(folder):
    before = files(folder.write({"a.md": "", "p.md": "[[a]]\n"}))
    assert "rename to wiki/b.md\n--- a/wiki/p.md" in folder.run("mv", "a", "b").stdout
    assert files(folder) == before
    done = folder.json("mv", "a", "b", "--write")
    assert done["renames"] == [{"from": "wiki/a.md", "to": "wiki/b.md"}]
    assert files(folder) == {"b.md": b"", "p.md": b"[[b]]\n"}


def test_lines_edited_in_place_get_the_usual_diff(folder):
    rng, project = random.Random(1), folder.write({"a.md": ""}).compile().project
    for size in range(1, 40):
        old = [f"line {n}\n" for n in range(size)]
        new = [line.upper() if rng.random() < 0.15 else line for line in old]
        change = Change(folder.wiki / "a.md", "".join(old).encode(), "".join(new).encode())
        assert list(diff_lines(project, change)) == list(unified_diff(old, new, "a/wiki/a.md", "b/wiki/a.md"))


def test_a_failure_puts_every_file_back(folder):
    before = files(folder.write({"a.md": "", "p.md": "[[a]]"}))
    wiki = folder.compile()
    plan = plan_move(wiki, folder.wiki / "a.md", folder.wiki / "d/b.md")
    folder.write({"d": "in the way"})
    with pytest.raises(WikigraphError, match="every file is as it was"):
        carry_out(wiki.project, plan)
    assert files(folder) == before | {"d": b"in the way"}
    assert not wiki.project.feedback.notices


DIES = """
import os, sys
from wikigraph.cli.main import run
left = int(sys.argv.pop(1))
def count(event, arguments):
    global left
    if event in ("os.rename", "os.remove") and ".tmp" not in str(arguments[event == "os.rename"]):
        if (left := left - 1) < 0:
            os._exit(9)
sys.addaudithook(count)
sys.exit(run())
"""


@pytest.mark.parametrize(
    ("command", "steps"), [("mv a d/b", 2), ("mv a d/b", 5), ("merge a --into q", 3), ("merge a --into q", 4)]
)
def test_a_command_that_was_killed_is_finished_by_running_it_again(folder, tmp_path, command, steps):
    pages = {"a.md": "Text. [q](q.md)\n", "p.md": "[[a]]\n", "q.md": "[a](a.md)\n"}
    arguments = [*command.split(), "--write", "--no-cache"]
    whole = type(folder)(tmp_path / "whole").write(pages)
    whole.run(*arguments)
    died = subprocess.run([sys.executable, "-c", DIES, str(steps), *arguments], cwd=folder.write(pages).root)
    assert died.returncode == 9 and (folder.root / JOURNAL).exists()
    folder.write({"p.md": text(folder, "p.md") + "Since.\n"}).run(*arguments)
    assert files(folder) == files(whole.write({"p.md": text(whole, "p.md") + "Since.\n"}))


STYLES = {
    "plain": ("[[{name}]]", "[x]({relative}#h)", "[[{name}|x]]"),
    "obsidian": ("![[{name}#h]]", "[x]({relative})", "[[{name}|x]]"),
    "github-wiki": ("[[x|{name}]]", "[x]({name})"),
    "logseq": ("[[{name}]]", "#{name}"),
    "dendron": ("[[x|{name}#h]]", "![[{name}]]"),
    "mkdocs": ("[x]({relative}#h)", "<a href='{relative}'>x</a>"),
    "okf": ("[x](/{path})", "[x]({relative})"),
}


@pytest.mark.parametrize("flavor", STYLES)
def test_random_pages_move_and_come_back(folder, flavor):
    rng, folders = random.Random(flavor), ["", "a/", "a/b/", "c/"]
    paths = [f"{rng.choice(folders)}p{n}.md" for n in range(10)]

    def link(source):
        path = rng.choice(paths)
        relative = quote(relpath("/" + path, "/" + os.path.dirname(source)))
        return rng.choice(STYLES[flavor]).format(
            name=os.path.basename(path)[:-3], path=path, relative=relative
        )

    def edges(old="", new=""):
        wiki = folder.compile()
        pairs = ([wiki.site.paths[each] for each in pair] for pair in wiki.facts.stated[WG.linksTo])
        return {tuple(new if each == old else each for each in pair) for pair in pairs}

    folder.configure(f'flavor = "{flavor}"').write({"../mkdocs.yml": MKDOCS})
    folder.write({path: "# h\n\n" + " ".join(link(path) for _ in range(4)) + "\n" for path in paths})
    before = files(folder)
    for old in rng.sample(paths, 4):
        new = rng.choice([*folders, "new/"]) + rng.choice(["Ünï", "名前", "x-y", old[-5:-3].upper()]) + ".md"
        wanted = edges(old, new)
        mv(folder, old, new)
        assert edges() == wanted
        mv(folder, new, old)
        assert files(folder) == before


def test_merge_joins_keys_and_bodies(folder):
    old = (
        '---\ntype: concept\nstatus: draft\ntags: [b, c]\nrelated: ["[[Owl]]", "[[Z]]"]\nn: 1.50 # m\n---\n'
        "# The Hoot\n\nCalls.[^1] [z][r]\n\n## Diet\n\n[^1]: Heard.\n\n[r]: ../Z.md\n"
    )
    kept = "---\ntype: concept\nstatus: done\ntags: [a, b]\n---\n"
    kept += "# Owl\n\nFlies.[^1] [p][r]\n\n[^1]: Seen.\n\n[r]: p.md\n"
    linking = '---\nrelated:\n  - "[[Hoot]]"\n  - "[[Owl]]"\n---\n[[Hoot#Diet]] [[The Hoot]]\n'
    index = "- [[Hoot]] — calls\n- [[Owl]] — flies\n"
    folder.write({"d/Hoot.md": old, "Owl.md": kept, "Z.md": "", "p.md": linking, "index.md": index})
    notes = do(folder, plan_merge, "d/Hoot.md", "Owl.md").notes
    assert text(folder, "Owl.md") == (
        '---\ntype: concept\nstatus: done\ntags: [a, b, "c"]\nrelated: ["[[Z]]"]\nn: 1.50 # m\n'
        'aliases:\n  - "Hoot"\n  - "The Hoot"\n---\n# Owl\n\nFlies.[^1] [p][r]\n\n[^1]: Seen.\n\n[r]: p.md\n'
        "\n## The Hoot\n\nBefore the merge, this page had:\n\n```\nstatus: draft\n```\n\n"
        "Calls.[^1-2] [z][r-2]\n\n### Diet\n\n[^1-2]: Heard.\n\n[r-2]: Z.md\n"
    )
    assert "`status` stays 'done'" in notes[0] and "'draft'" in notes[0] and "related: [[Owl]]" in notes[1]
    assert text(folder, "p.md") == '---\nrelated:\n  - "[[Owl]]"\n---\n[[Owl#Diet]] [[Owl]]\n'
    assert text(folder, "index.md") == "- [[Owl]] — flies\n" and not (folder.wiki / "d").exists()


def test_merge_in_logseq_and_of_lists_of_maps(folder):
    folder.write({name: f"---\nsources:\n  - url: https://x.org/{name}\n---\n" for name in ("a.md", "b.md")})
    do(folder, plan_merge, "a.md", "b.md")
    assert "  - url: https://x.org/b.md\n  - url: https://x.org/a.md\n" in text(folder, "b.md")
    folder.configure('flavor = "logseq"').write({"a.md": "tags:: x\n\n- A\n", "b.md": "tags:: y\n\n- B\n"})
    do(folder, plan_merge, "a.md", "b.md")
    assert text(folder, "b.md") == "tags:: y, x\nalias:: a\n\n- B\n\n- ## a\n\n- A\n"


def test_links_between_commas_are_joined_and_taken_out_one_by_one(folder):
    pages = dict.fromkeys(["x.md", "y.md", "z.md"], "")
    pages |= {"a.md": "---\nrelated: [[b]], [[x]], [[y]]\n---\n", "b.md": "---\nrelated: [[y]], [[z]]\n---\n"}
    do(folder.write(pages), plan_merge, "a.md", "b.md")
    assert text(folder, "b.md").startswith('---\nrelated: ["[[y]]", "[[z]]", "[[x]]"]\naliases:\n  - "a"')
    folder.configure('flavor = "logseq"').write({"p.md": "tags:: [[x]], [[y]], [[z]]\n"})
    mv(folder, "x.md", "w.md")
    do(folder, plan_removal, "y.md", unlink=True)
    assert text(folder, "p.md") == "tags:: [[w]], [[z]]\n"


def test_merge_refuses_to_hide_links(folder):
    folder.write({"a.md": "[[z]]", "b.md": "```\nnever closed\n", "z.md": ""})
    with pytest.raises(WikigraphError, match="would lose"):
        do(folder, plan_merge, "a.md", "b.md")


def test_rm_names_what_links_and_unlinks_when_told(folder):
    page = (
        '---\nup: "[[a]]"\nx: 1\n---\n[[a|The A]], [*b*](a.md), [c][r], <a href="a.md">d</a>.\n\n[r]: a.md\n'
    )
    nav = MKDOCS + "nav:\n  - S:\n    - A: a.md\n  - p.md\n"
    folder.configure('flavor = "plain"')
    folder.write({"a.md": "[[a]]", "p.md": page, "index.md": "- [[a]] x\n- [[p]]\n", "log.md": "[[a]]"})
    with pytest.raises(WikigraphError, match=r"2 files, so it was left alone: index\.md:1, p\.md:2\."):
        do(folder, plan_removal, "a.md")
    do(folder, plan_removal, "a.md", unlink=True)
    assert text(folder, "p.md") == "---\nx: 1\n---\nThe A, *b*, c, d.\n\n"
    assert (text(folder, "index.md"), text(folder, "log.md")) == ("- [[p]]\n", "[[a]]")
    folder.configure("").write({"a.md": "", "../mkdocs.yml": nav})
    with pytest.raises(WikigraphError, match=r"mkdocs\.yml:5"):
        do(folder, plan_removal, "a.md")
    do(folder, plan_removal, "a.md", unlink=True)
    assert text(folder, "../mkdocs.yml") == MKDOCS + "nav:\n  - p.md\n" and "a.md" not in files(folder)


def fixed(folder):
    plan_fixes(folder.compile().site, today=TODAY, select=["dead-link", "dead-edge"]).draft.save()
    return text(folder, "d/p.md")


@pytest.mark.parametrize("how", ["moved", "staged", "committed"])
def test_fix_follows_a_page_that_git_saw_move(folder, how):
    page = '---\nup: "[[%s]]"\n---\n[x](%s.md#h) [[Never]]\n'
    folder.commit({"d/Owl.md": "# h\nHoots.\n", "d/p.md": page % ("Owl", "Owl")})
    (folder.wiki / "d/Owl.md").rename(folder.wiki / "Barn.md")
    if how != "moved":
        folder.git("add", "-A")
    if how == "committed":
        folder.commit()
    assert fixed(folder) == page % ("Barn", "../Barn")


def test_fix_follows_a_unique_name_and_guesses_no_more(folder):
    doubtful = " [[x/A Twin]] [r](x/e/README.md) [s](raw/e/Owl.md) [t](../../docs/e/Owl.md) [[x/Owl]]"
    names = ["e/Owl.md", "e/Barn Owl.md", "e/A Twin.md", "f/A Twin.md", "e/README.md", "e/i.png"]
    folder.write(dict.fromkeys(names, ""))
    folder.write({"d/p.md": "[[x/Barn Owl|o]] [[x/e/Owl]] ![](../x/i.png)" + doubtful})
    assert fixed(folder) == "[[e/Barn Owl|o]] [[e/Owl]] ![](../e/i.png)" + doubtful


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[x](../reference/cli.md) [x](../reference/cli.md#log-in) [[reference/cli]]", None),
        ("[x](./cli.md) [x](../cli.md) [[deep/cli]] ![](../reference/i.png)", None),
        ("[x](../gone/cli.md#uv-run) [[gone/cli#Run]] [[gone/cli#^b2]]", None),
        ("[x](../gone/cli.md#log-in) [[gone/cli#^b1]]", "[x](../auth/cli.md#log-in) [[auth/cli#^b1]]"),
        (
            "[x](../gone/cli.md#Log%20in) ![](../gone/i.png#a)",
            "[x](../auth/cli.md#Log%20in) ![](../auth/i.png#a)",
        ),
    ],
)
def test_a_namesake_is_no_evidence_against_a_folder_or_an_anchor(folder, before, after):
    folder.write({"auth/cli.md": "# Log in\n\nText. ^b1\n", "auth/i.png": "", "reference/deep/a.md": ""})
    assert fixed(folder.write({"d/p.md": before})) == (after or before)


def logged(folder):
    return [each.pages for each in activities_of(folder.compile()).all]


def log_of(*entries):
    return "".join(f"## [2026-01-0{n}] ingest | S\n\n- {each}\n\n" for n, each in enumerate(entries, 1))


@pytest.mark.parametrize("name", ["Port", "Owl-B (port)", "a, b", "St. Owl", "x + y", "Owl — barn"])
def test_the_log_keeps_a_page_under_any_name(folder, name):
    log = log_of(
        "Updated entities/navigation: `z`, `Owl`, `y.md`, `hot.md`, `d/_index.md`",
        "Pages updated: z, Owl",
        "Updated: `Owl`, and `z`.",
        "Wrote wiki/d/Owl.md today.",
        "Wrote d/Owl, at last.",
    )
    folder.write(dict.fromkeys(["d/Owl.md", "z.md", "y.md", "hot.md", "d/_index.md"], "") | {"log.md": log})
    before = logged(folder)
    assert all("d/Owl.md" in each for each in before)
    assert mv(folder, "d/Owl.md", f"d/{name}.md").notes == []
    assert logged(folder) == [each - {"d/Owl.md"} | {f"d/{name}.md"} for each in before]
    mv(folder, f"d/{name}.md", "d/Owl.md")
    assert logged(folder) == before and name not in text(folder, "log.md")


def test_history_that_cannot_be_kept_is_told(folder):
    folder.write({"Owl.md": "", "z.md": "", "log.md": log_of("Updated: z", "Updated: Owl, z")})
    (note,) = mv(folder, "Owl.md", "a|b.md").notes
    assert "metrics" in note and ": log.md:5." in note


def test_old_paths_in_other_settings_are_told(folder):
    settings = MKDOCS + (
        "nav:\n  - d: d/a.md\nplugins:\n  - d\n  - llms:\n      - d/a.md\n      - d/b.md: B\n      - d/*.md\n"
        "      - p.md\n  - redirects:\n      redirect_maps:\n        d/b.md: d/a.md\n"
        "exclude_docs: |\n  other/\n  /d/b.md\nwatch: [wiki/d]\n"
    )
    pages = {"d/a.md": "", "d/b.md": "", "p.md": "", "../mkdocs.yml": settings}
    plan = mv(folder.write(pages), "d", "e")
    assert plan.notes == ["mkdocs.yml keeps an old path on 5 lines: 8-10, 17-18. Edit that by hand."]
    assert plan.links == 2
    folder.write(pages | {"../mkdocs.yml": MKDOCS + "nav:\n  - d/a.md\n  - p.md\nx: d/a.md\n"})
    assert "1 line: 5." in do(folder, plan_merge, "d/a.md", "p.md").notes[0]


def test_a_table_that_shows_the_page_is_to_be_rendered_again(folder):
    table = "<!-- wikigraph list --type concept --columns title -->\n<!-- /wikigraph -->\n"
    folder.write(dict.fromkeys(["a_1.md", "b.md"], "---\ntype: concept\n---\n") | {"t.md": table, "x.md": ""})
    folder.run("render", "--write")
    assert mv(folder, "x.md", "y.md").notes == []
    (note,) = mv(folder, "a_1.md", "c.md").notes
    assert "t.md:1. Run `wikigraph render --write`" in note
    folder.run("render", "--write")
    assert do(folder, plan_merge, "c.md", "b.md").notes == [note]


BACKTICKED = {
    "index.md": "- `birds/owl.md`: hoots\n\n| Name | Path |\n|---|---|\n"
    "| Fox | `wiki/fox.md` |\n\n```\n`fox.md`\n```\n",
    "birds/owl.md": "",
    "fox.md": "",
    "guide.md": "Text.\nEdit `birds/owl.md`, not `other/guide.md`.",
}


def test_a_path_in_backticks_follows_in_the_index_and_is_pointed_out_elsewhere(folder):
    before = files(folder.write(BACKTICKED))
    assert mv(folder, "birds/owl.md", "barn owl.md").notes == [
        "The old path still stands in code: guide.md:2. Edit that by hand."
    ]
    mv(folder, "fox.md", "a/fox.md")
    expected = BACKTICKED["index.md"].replace("birds/owl", "barn owl").replace("wiki/fox", "wiki/a/fox")
    assert text(folder, "index.md") == expected
    mv(folder, "barn owl.md", "birds/owl.md")
    mv(folder, "a/fox.md", "fox.md")
    assert files(folder) == before


def test_an_entry_in_backticks_goes_with_its_page(folder):
    folder.write(BACKTICKED)
    with pytest.raises(WikigraphError, match=r"index\.md:1"):
        do(folder, plan_removal, "birds/owl.md")
    do(folder, plan_merge, "fox.md", "birds/owl.md")
    assert "Fox" not in text(folder, "index.md")
    assert "guide.md:2" in do(folder, plan_removal, "birds/owl.md", unlink=True).notes[0]
    assert "owl" not in text(folder, "index.md")


@pytest.mark.parametrize("dot", ["./", ""])
def test_a_way_that_no_longer_goes_up_starts_as_the_wikis_others_do(folder, dot):
    folder.write({"a/b.md": f"[x]({dot}c.md) [y]({dot}d.md)", "a/c.md": f"[x]({dot}b.md)", "a/d.md": ""})
    before = files(folder)
    mv(folder, "a/c.md", "z/c.md")
    mv(folder, "z/c.md", "a/c.md")
    assert files(folder) == before


def test_a_link_by_a_title_that_is_like_the_files_name_stays(folder):
    folder.write({"barn-owl.md": "# Barn Owl", "a.md": "[[Barn Owl]] [[barn-owl]]"})
    folder.configure('flavor = "obsidian"')
    mv(folder, "barn-owl.md", "tyto.md")
    assert text(folder, "a.md") == "[[Barn Owl]] [[tyto]]"


def test_a_merge_names_the_links_that_now_lead_to_their_own_page(folder):
    folder.write({"a.md": "# A\n\nSee [[b]] and [[b#Diet]].\n", "b.md": "# Overview\n\n# Diet\n"})
    assert do(folder, plan_merge, "b.md", "a.md").notes == [
        "These links lead to the page that they are in: a.md:8. Reword those lines."
    ]
    assert text(folder, "a.md").startswith('---\naliases:\n  - "b"\n---\n')


def test_a_merge_follows_a_full_address_between_the_two_pages(folder):
    folder.configure('flavor = "github-wiki"')
    folder.commit({"a.md": "[x](https://github.com/o/r/wiki/b#diet)", "b.md": "## Diet"})
    subprocess.run(["git", "remote", "add", "origin", "https://github.com/o/r.wiki.git"], cwd=folder.root)
    do(folder, plan_merge, "b.md", "a.md")
    assert "https://github.com/o/r/wiki/a#diet" in text(folder, "a.md")


def test_a_link_may_give_a_page_another_extension(folder):
    folder.write({"owl.markdown": "Owl.\n", "hawk.md": "Hawk.\n", "a.md": "[o](owl.md)\n[[hawk.markdown]]\n"})
    assert folder.run("merge", "owl", "--into", "hawk", "--write").returncode == 0
    assert folder.run("mv", "hawk", "kite", "--write").returncode == 0
    assert [each for each in folder.facts() if each.startswith("a.md wg:mentions")] == [
        "a.md wg:mentions kite.md"
    ]


@pytest.mark.parametrize("indent", ["\t", "    "])
@pytest.mark.parametrize("top", ["# Birds\n", "Birds\n\n", ""])
def test_logseqs_bullets_under_a_heading_are_no_code(folder, top, indent):
    page = top + "~- [[{0}]]\n~~- and [[{0}]] `[[Owl]]`\n~- ```\n~  [[Owl]]\n~  ```\n~- [[{0}]]\n"
    page = page.replace("~", indent)
    folder.write({"logseq/config.edn": "{}", "pages/Owl.md": "", "pages/Birds.md": page.format("Owl")})
    mv(folder, "pages/Owl.md", "pages/Hoot.md")
    assert text(folder, "pages/Birds.md") == page.format("Hoot")


def test_a_moved_page_keeps_paths_that_are_not_relative(folder):
    page = "![a](C:\\Users\\jo\\a.pdf) ![b](~/b.png) ![c](www.example.org/c.png) [d](D:/notes/d.md)"
    mv(folder.write({"a.md": page}), "a.md", "deep/a.md")
    assert text(folder, "deep/a.md") == page


def test_links_beside_the_wiki_are_pointed_out(folder):
    folder.write(
        {"Owl.md": "", "Tern.md": "", "../AGENTS.md": "[t](wiki/Tern.md)\n[o](wiki/Owl.md) [x](gone.md)"}
    )
    assert mv(folder, "Owl.md", "Hoot.md").notes == [
        "Links outside the wiki keep the old path: AGENTS.md:2. Edit that by hand."
    ]


@pytest.mark.parametrize(("path", "into"), [("a.md", "b.md"), ("b.md", "a.md")])
def test_a_page_may_be_merged_with_one_that_it_cites_in_a_map(folder, path, into):
    folder.write(
        {"a.md": "---\nsources:\n  - id: talk\n    resource: b.md\n---\nOwls.[^talk]\n", "b.md": "Terns.\n"}
    )
    assert any("stay as text: `b.md`" in each for each in do(folder, plan_merge, path, into).notes)
    assert all(each in text(folder, into) for each in ("resource: b.md", "Owls.[^talk]", "Terns."))


def test_a_merge_names_the_links_that_another_section_takes(folder):
    folder.write({"a.md": "## Setup\nA\n## Own\nA\n", "b.md": "## Setup\nB\n"})
    folder.write({"c.md": "[[a#Own]] [[b#Setup]]\n\n![[a#Setup]]\n"})
    [note] = do(folder, plan_merge, "a.md", "b.md").notes
    assert "show that of b.md: c.md:3." in note


@pytest.mark.parametrize("blank", ["sources: []", "sources:"])
@pytest.mark.parametrize(("path", "into"), [("a.md", "b.md"), ("b.md", "a.md")])
def test_an_empty_key_is_no_conflict(folder, blank, path, into):
    folder.write({"a.md": f"---\n{blank}\n---\nA\n", "b.md": "---\nsources: [talk]\n---\nB\n", "talk.md": ""})
    assert not do(folder, plan_merge, path, into).notes
    assert f"{into} wg:source talk.md" in folder.facts()


def after_fix(folder, name):
    return plan_fixes(folder.compile().site, today=TODAY).draft.text(name)


def test_fix_follows_a_move_in_bare_names_and_sources(folder):
    page = "---\nextends: {0}\nsource: past/{0}.md\nsources:\n  - id: x\n    resource: ../past/{0}.md\n---\n"
    folder.commit({"now/a.md": page.format("talk"), "past/talk.md": "Words.", "past/b.md": ""})
    folder.git("mv", "wiki/past/talk.md", "wiki/past/session.md")
    assert after_fix(folder, "now/a.md") == page.format("session")


def test_fix_follows_a_staged_move_of_a_name_that_another_page_once_had(folder):
    folder.commit({"old/Get.md": "Old words.", "a.md": "[[Get]]"}).git("rm", "-q", "wiki/old/Get.md")
    folder.commit().commit({"Get.md": "Quite new text."}).git("mv", "wiki/Get.md", "wiki/Fetch.md")
    assert after_fix(folder, "a.md") == "[[Fetch]]"


def test_wikilinks_in_code_are_pointed_out(folder):
    folder.write({"Owl.md": "", "a.md": "[[Owl]] `[[Owls]]`\n`[[owl|it]]`\n```ad-note\n[[x/Owl]]\n```\n"})
    assert mv(folder, "Owl.md", "x/Owl.md").notes == []
    assert mv(folder, "x/Owl.md", "Hoot.md").notes == [
        "The old path still stands in code: a.md:2, a.md:4. Edit that by hand."
    ]


def test_a_page_that_a_linked_folder_shows_elsewhere_cannot_move(folder):
    folder.write({"birds/Owl.md": "", "docs/a.md": "[x](birds/Owl.md)"})
    (folder.wiki / "docs/birds").symlink_to("../birds")
    with pytest.raises(WikigraphError, match=r"docs/birds/Owl\.md is birds/Owl\.md, by a symbolic link"):
        mv(folder, "birds/Owl.md", "birds/Hoot.md")


def test_fix_takes_no_namesake_for_a_bare_value_or_a_committed_move(folder):
    page = "---\nup: CI/CD\nsource: papers/2024/report.pdf\n---\n[g]({})"
    others = dict.fromkeys(["music/CD.md", "papers/x.md", "invoices/report.pdf"], "")
    folder.commit(others | {"a.md": page.format("./Get.md"), "Get.md": "One.", "x/Get.md": "Quite another."})
    folder.git("mv", "wiki/Get.md", "wiki/Fetch.md")
    folder.commit().git("mv", "wiki/x/Get.md", "wiki/x/Other.md")
    assert after_fix(folder, "a.md") == page.format("./Fetch.md")
