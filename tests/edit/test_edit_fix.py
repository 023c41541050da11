"""`fix`."""

import codecs
import random
import re
import shutil
import subprocess
import sys
from collections import Counter

import pytest
from conftest import TODAY

from wikigraph import Wiki
from wikigraph.base.errors import WikigraphError
from wikigraph.edit.fix import plan_fixes
from wikigraph.edit.frontmatter import with_value
from wikigraph.graph.site import Site
from wikigraph.policy.project import Project

EXTENDS_B = '---\nextends: "[[B]]"\n---\n'
OWL = "---\naliases: [Hoot]\n---\n## Diet\nVoles.\n"


def plan(folder, *select):
    return plan_fixes(Site(Project(folder.wiki)), today=TODAY, select=select)


def fixed(folder, name, *select):
    plan(folder, *select).draft.save()
    return (folder.wiki / name).read_bytes().decode()


def fix_without_harm(folder):
    """Judged by fresh checks of the files on disk."""

    def findings():
        return Wiki(folder.wiki).check(today=TODAY)

    def serious(found):
        return Counter((each.rule, each.severity) for each in found if each.severity != "info")

    before, facts = findings(), folder.facts()
    fixes = plan(folder)
    fixes.draft.save()
    after = findings()
    gone = Counter(each.rule for each in before) - Counter(each.rule for each in after)
    assert fixes.fixed <= gone
    assert serious(after) <= serious(before)
    assert facts <= folder.facts()
    assert plan(folder).draft.changes == {}
    return fixes


RECIPROCAL_KEYS = pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Text", '---\nextended_by: "[[A]]"\n---\n\nText'),
        ("---\n---\n", '---\nextended_by: "[[A]]"\n---\n'),
        ("---\nz: 1  # c\n\na: 2\n---\n", '---\nz: 1  # c\n\na: 2\nextended_by: "[[A]]"\n---\n'),
        ("<!--\n---\n  z: 1\n---\n-->\n", '<!--\n---\n  z: 1\n  extended_by: "[[A]]"\n---\n-->\n'),
        ("---\nextendedBy: # c\nz: 1\n---\n", '---\nextendedBy: "[[A]]" # c\nz: 1\n---\n'),
        ("---\nextended_by: none\n---\n", '---\nextended_by: "[[A]]"\n---\n'),
        ("---\nextended_by: []\n---\n", '---\nextended_by: ["[[A]]"]\n---\n'),
        ("---\nextended_by: [é, C,] # c\n---\n", '---\nextended_by: [é, C, "[[A]]",] # c\n---\n'),
        ("---\nextended_by: [[C]] # c\n---\n", '---\nextended_by:\n  - [[C]] # c\n  - "[[A]]"\n---\n'),
        ("---\nextended_by:\n- C\n# c\nz: 1\n---\n", '---\nextended_by:\n- C\n- "[[A]]"\n# c\nz: 1\n---\n'),
        ("+++\nz = 1\n\n[t]\ny = 2\n+++\n", '+++\nz = 1\nextended_by = "[[A]]"\n\n[t]\ny = 2\n+++\n'),
        ('+++\nextended_by = "C"\n+++\n', '+++\nextended_by = ["C", "[[A]]"]\n+++\n'),
        ('{\n  "z": 1\n}\n', '{\n  "z": 1,\n  "extended_by": "[[A]]"\n}\n'),
        ('{"extended_by": ["C"]}\n', '{"extended_by": ["[[A]]", "C"]}\n'),
        ("---\n{z: 1}\n---\n", None),
        ("---\nextended_by: >\n  C\n---\n", None),
    ],
)


@RECIPROCAL_KEYS
def test_the_reciprocal_key(folder, before, after):
    folder.write({"A.md": EXTENDS_B, "B.md": before, "C.md": "[[B]]"})
    assert fixed(folder, "B.md", "one-way-edge") == (after or before)


@RECIPROCAL_KEYS
def test_many_edges_to_one_page_are_answered_in_one_edit(folder, before, after):
    project, links = folder.write({"B.md": ""}).compile().project, ["[[A]]", "[[D]]", "[[E]]"]
    edited = with_value(project, before, "extended_by", *links)
    if after is None:
        assert edited is None
    else:
        facts = folder.write({"A.md": "", "D.md": "", "E.md": "", "B.md": edited}).facts()
        assert {f"B.md wg:extendedBy {name}.md" for name in "ADE"} <= facts


def test_a_key_with_room_for_one_value_gets_one(folder):
    folder.write({"A.md": EXTENDS_B, "C.md": EXTENDS_B, "B.md": "---\nextended_by:\n  none\n---\n"})
    assert fixed(folder, "B.md", "one-way-edge") == '---\nextended_by:\n  "[[A]]"\n---\n'


def test_reciprocity_and_ignores_are_obeyed(folder):
    folder.write({"A.md": '---\nup: "[[B]]"\nextends: "[[B]]"\n---\n', "B.md": "[[A]]"})
    for config in ('reciprocity = "inferred"', "", 'reciprocity = "typed"\n[ignore]\n"A.md" = ["*"]'):
        assert fixed(folder.configure(config), "B.md") == "[[A]]"
    text = fixed(folder.configure('reciprocity = "typed"'), "B.md")
    assert text == '---\nup_of: "[[A]]"\nextended_by: "[[A]]"\n---\n\n[[A]]'


def test_a_link_back_names_one_page(folder):
    folder.write({"x/A.md": EXTENDS_B, "y/A.md": "", "B.md": ""})
    assert '"[[x/A]]"' in fixed(folder, "B.md")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[[Hoot]] `[[Hoot]]` [[Hoot|it]]", "[[Owl|Hoot]] `[[Hoot]]` [[Owl|it]]"),
        ("[[hoot#Diet]] ![[Hoot]]", "[[Owl#Diet|hoot#Diet]] ![[Owl]]"),
        ("| a |\n|---|\n| [[Hoot]] [[Hoot\\|it]] |", "| a |\n|---|\n| [[Owl\\|Hoot]] [[Owl\\|it]] |"),
        ('[it](Hoot#Diet "t") <a href="Hoot">it</a>', '[it](Owl#Diet "t") <a href="Owl">it</a>'),
        ("[it][1] [b](A.md)\n\n[1]: Hoot\n", "[it][1] [b](A.md)\n\n[1]: Owl.md\n"),
        ("## [[Hoot]]\nText", "## [[Owl|Hoot]]\nText"),
        ("---\nup: '[[Hoot]]'\n---\n", "---\nup: '[[Owl|Hoot]]'\n---\n"),
        ("---\nup: Hoot # Hoot\n---\n", '---\nup: "[[Owl|Hoot]]" # Hoot\n---\n'),
        ("---\nnote: see [[Hoot]]\n---\n[[Hoot]]", "---\nnote: see [[Hoot]]\n---\n[[Owl|Hoot]]"),
        ("[[Hooot]] [[Olw]]", "[[Hooot]] [[Olw]]"),
    ],
)
def test_loose_links_keep_their_text(folder, before, after):
    assert fixed(folder.write({"A.md": before, "Owl.md": OWL}), "A.md") == after


def test_a_github_wiki_gets_a_link_that_github_reads(folder):
    folder.write({"p.wiki/A.md": "[[Hoot]]", "p.wiki/Owl.md": OWL}).run("fix", "--write")
    assert (folder.wiki / "p.wiki/A.md").read_text() == "[Hoot](Owl)"


def test_nothing_is_guessed_between_two_pages(folder):
    folder.write({"A.md": EXTENDS_B + "[[Hoot]]", "x/B.md": OWL, "y/B.md": OWL})
    assert plan(folder).draft.changes == {}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# c\ntitle: a: b\nn: 010\nup: [[A]], [[B]]", '# c\ntitle: "a: b"\nn: 010\nup: ["[[A]]", "[[B]]"]'),
        ("  title: a: b\n  n: 1", '  title: "a: b"\n  n: 1'),
        ("a: 1\na: 2", "a: 1\na: 2"),
        ("a: &x 1\nb: *x\nc: d: e", "a: &x 1\nb: *x\nc: d: e"),
    ],
)
def test_frontmatter_is_quoted_as_it_was_read(folder, before, after):
    assert fixed(folder.write({"A.md": f"---\n{before}\n---\n"}), "A.md") == f"---\n{after}\n---\n"


def test_a_fix_that_would_break_a_rule_of_the_project_is_left_out(folder):
    rule = "# severity: error\nSELECT ?page WHERE { ?page wg:linksTo ?other . ?other field:secret true }"
    secret = EXTENDS_B.replace("---\n", "---\nsecret: true\n", 1)
    folder.write({"../.wiki/queries/lint/leak.rq": rule, "A.md": EXTENDS_B, "S.md": secret, "B.md": ""})
    assert fix_without_harm(folder).left["one-way-edge"] == 1
    assert (folder.wiki / "B.md").read_text() == '---\nextended_by: "[[A]]"\n---\n\n'


def test_the_diff_is_what_write_does(folder):
    pages = {"A a.md": EXTENDS_B + "[[Hoot]]", "B.md": "\ufeffText\r\n", "Owl.md": OWL, "index.md": "# Index"}
    done = folder.commit(pages | {"C.md": "A\rline\n[[Hoot]]\n", "D.md": "A\r[[Hoot]]\r"}).run("fix")
    assert "Would fix" in done.stderr and folder.git("status", "--porcelain") == ""
    with (folder.root / ".git/fix.patch").open("wb") as patch:
        subprocess.run([sys.executable, "-m", "wikigraph", "fix"], cwd=folder.root, stdout=patch, check=True)
    folder.git("apply", "--cached", ".git/fix.patch")
    assert folder.run("fix", "--write").stdout == done.stdout
    assert folder.git("diff") == "" and folder.git("diff", "--cached") != ""
    assert folder.run("fix", "--write").stdout == ""


def test_select_and_page_files_narrow_it(folder):
    folder.write({"A.md": EXTENDS_B + "[[Hoot]]", "B.md": "[[Hoot]]", "Owl.md": OWL})
    diff = folder.run("fix", "--select", "loose-link", "wiki/A.md").stdout
    assert "+[[Owl|Hoot]]" in diff and "B.md" not in diff
    assert "no safe fix for 'dead-anchor'" in folder.run("fix", "--select", "dead-anchor", exits=(2,)).stderr


def test_a_page_edited_meanwhile_is_not_overwritten(folder):
    draft = plan(folder.write({"A.md": EXTENDS_B, "B.md": ""})).draft
    folder.write({"B.md": "Mine"})
    with pytest.raises(WikigraphError, match="changed after it was read"):
        draft.save()
    assert (folder.wiki / "B.md").read_text() == "Mine"


def test_pages_that_cannot_be_edited_do_not_stop_the_rest(folder):
    folder.write({"梟.md": "---\nextends: [B, C, D]\n---\n", "B.md": b"caf\xe9", "C.md": b"\0", "D.md": ""})
    assert list(fix_without_harm(folder).draft.changes) == ["D.md"]


def test_real_wikis(folder, sample_wiki):
    shutil.copytree(sample_wiki, folder.wiki, dirs_exist_ok=True, copy_function=shutil.copyfile)
    # These can need a decision that only the owner can make.
    assert set(fix_without_harm(folder).left) <= {"orphan", "not-in-index", "dead-link", "dead-edge"}


def random_page(chance, number, names):
    def link():
        return chance.choice([*names, *(f"Alias {n}" for n in range(len(names))), "Gone"])

    edges = [
        "extends",
        "extended_by",
        "supports",
        "criticizes",
        "contradicts",
        "supersedes",
        "basis_of",
        "up",
    ]
    values = [
        '"[[{}]]"',
        "[[{}]]",
        "{}",
        '["[[{}]]", Gone]',
        '\n  - "[[{}]]" # why',
        "[[{}]], [[Gone]]",
        "none",
    ]
    keys = [f"{key}: {chance.choice(values).format(link())}" for key in chance.sample(edges, 2)]
    keys += [f"aliases: [Alias {number}]", "# a comment", f"updated: 2026-06-{chance.randint(10, 28)}"]
    keys += chance.sample(
        ["title: a: b", "type: decision", "type: concept", f"note: see [[{link()}]]", "n:1"], 2
    )
    chance.shuffle(keys)
    lines = [
        "[[{}]] café  ",
        "`[[{}]]`",
        "[text](<{}>)",
        "\n| a |\n|---|\n| [[{}]] |\n",
        "%% [[{}]] %%",
        "\n```\n[[{}]]\n```",
    ]
    body = [line.format(link()) for line in chance.sample(lines, 2)]
    return "\n".join((["---", *keys, "---"] if chance.random() < 0.85 else []) + body) + chance.choice(
        ["", "\n"]
    )


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_random_wikis(folder, seed):
    chance = random.Random(seed)
    paths = ["A.md", "B b.md", "x/C.md", "x/Dé.md", "y/C.md", "y/E (1).md", "F's.md"]
    names = [path.rpartition("/")[2][:-3] for path in paths]
    texts = {path: random_page(chance, number, names) for number, path in enumerate(paths)}
    texts["index.md"] = "# Index\n\n- [[A]]\n\n## End\nText."
    encodings = [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")]
    forms = {path: chance.choice(encodings) for path in texts}
    for path, text in texts.items():
        ends = chance.choice([["\n"], ["\r\n"], ["\n", "\r\n"]])
        texts[path] = "".join(chance.choice(ends) if char == "\n" else char for char in text)
        folder.write({path: forms[path][0] + texts[path].encode(forms[path][1])})
    assert fix_without_harm(folder.configure(f'reciprocity = "{chance.choice(["link", "typed"])}"')).fixed
    for path, (bom, encoding) in forms.items():
        data = (folder.wiki / path).read_bytes()
        assert data.startswith(bom)
        after = iter(data[len(bom) :].decode(encoding))
        # These fixes only insert, but for the `none` that a link replaces and an address that is renamed.
        kept = re.sub(r"none|<Alias \d>", "", texts[path])
        assert all(char in after for char in kept), path
        lines = data[len(bom) :].decode(encoding).splitlines(keepends=True)
        untouchable = [
            line
            for line in texts[path].splitlines(keepends=True)[:-1]
            if line[0] in "#`%" or line[:3] == "ali"
        ]
        assert Counter(untouchable) <= Counter(lines)


def test_ignore_leaves_a_rule_out(folder):
    folder.write({"a.md": "---\nextends: b\nx: a: b\n---\n", "b.md": ""})
    diff = folder.run("fix", "--ignore", "one-way-edge").stdout
    assert '+x: "a: b"' in diff and "extended_by" not in diff


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("tags:\n  - a\n  -b-2\n  - c", "tags:\n  - a\n  - b-2\n  - c"),
        ("tags:\n- a\n-b-2 # n\n-c", "tags:\n- a\n- b-2 # n\n- c"),
        ("tags:\n-a\n-b-2\n-c", "tags:\n- a\n- b-2\n- c"),
        ('tags:\n\t- a\n\t-"b-2"\n\t- c', 'tags:\n  - a\n  - "b-2"\n  - c'),
        ("tags: [a, b-2, c", 'tags: ["a", "b-2", "c"]'),
        ('tags: "a", "b-2", "c"', 'tags: ["a", "b-2", "c"]'),
        ("tags:\n   - a\n  - b-2\n  - c", None),
        ('tags: "a"\n  - b-2\n  - c', None),
    ],
)
def test_a_list_with_a_typo_stays_a_list(folder, before, after):
    clean = folder.write({"A.md": "---\ntags: [a, b-2, c]\n---\n"}).facts()
    assert folder.write({"A.md": f"---\n{before}\n---\n"}).facts() == clean
    assert fixed(folder, "A.md") == f"---\n{after or before}\n---\n"


def test_a_dash_in_a_block_of_text_gets_no_space(folder):
    page = "---\nsteps:\n  - |\n    - a\n    -v\n  -%sb\n---\n"
    assert fixed(folder.write({"A.md": page % ""}), "A.md") == page % " "
