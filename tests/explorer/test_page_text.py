"""A page's text as the explorer is given it."""

import random
import re

import msgspec
import pytest

from wikigraph.base.rdf import WG
from wikigraph.explorer.data import node_key
from wikigraph.explorer.page_text import PageTexts
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display
from wikigraph.policy.project import Project

OTHERS = {"b.md": "Start\n\n## Far down\n\nWords ^block", "My Page.md": "", "chart.png": ""}


def sketch(tree):
    """A link is `{text>where}`, and any other element `tag(children)`."""
    if isinstance(tree, str):
        return tree
    tag, attributes, *children = tree
    inside = "".join(map(sketch, children))
    if tag == "a":
        where = ":".join(str(attributes[name]) for name in ("key", "url", "at") if name in attributes)
        return f"{{{inside}>{where}}}"
    return f"{tag}({inside})"


def elements(trees):
    for tree in trees:
        if isinstance(tree, list):
            yield tree
            yield from elements(tree[2:])


def read(folder, text):
    return PageTexts(folder.write(OTHERS | {"a.md": text}).compile()).of("a.md")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("[[b]], [[b|it]] and *[[Gone]]*", "p({b>b.md}, {it>b.md} and em({Gone>/missing/Gone}))"),
        (
            "[[b#Far down]] [x](b.md#far-down) [[b#^block]]",
            "p({b#Far down>b.md:3} {x>b.md:3} {b#^block>b.md:5})",
        ),
        ("# Top\n[up](#top)", "h1(Top)p({up>a.md:1})"),
        ("[x](My Page.md) [y](My%20Page.md) f[0](a b)", "p({x>My Page.md} {y>My Page.md} f[0](a b))"),
        ("[x]([[b]]) [y][r]\n\n[r]: b.md", "p({x>b.md} {y>b.md})"),
        ("| h |\n|---|\n| [[b|one]] [[b\\|two]] |", "table(tr(td(h))tr(td({one>b.md} {two>b.md})))"),
        ("`[[b]]` \\[[b]]\n```\n[[b]] %% x\n```\n%% y", "p(code([[b]]) [[b]])pre([[b]] %% x\n)p(%% y)"),
        (
            "(see https://example.org/a_b_c).",
            "p((see {https://example.org/a_b_c>https://example.org/a_b_c}).)",
        ),
        (
            "![[chart.png]] ![alt](chart.png)",
            "p({chart.png>/file/wiki/chart.png} {alt>/file/wiki/chart.png})",
        ),
        ("One %%private\nnote%% two<!-- private -->", "p(One two)"),
        ("> [!note] Title\n> Words\n> go on", "blockquote(p(label(note) Titlebr()Words go on))"),
        ("**By:** me\n**On:** Monday", "p(strong(By:) mebr()strong(On:) Monday)"),
        ('<kbd>K</kbd> <name> <a href="b.md">*it*</a> end', "p(K code(<name>) {em(it)>b.md} end)"),
        ("<div>\n<p>One &amp; [[b]]</p></div>\n<!-- private -->", "p(\nOne & {b>b.md}br()\n)"),
        ("- [x] done[^1] $a_b$\n\n[^1]: Note", "ul(li(☑ donesup(1) code(a_b)))aside(sup(1)p(Note))"),
        ("[![badge](chart.png)](b.md)", "p({span(badge)>b.md})"),
        ("[[it]]\n\n[it]: b.md", "p({it>b.md})"),
        ("!!! note\n\n    See [[b]].", "div(blockquote(p(note)p(See {b>b.md}.)))"),
        ("```\n!!! note\n```", "pre(!!! note\n)"),
        ("<div>\n[x](b.md)</div>", "p(\n{x>b.md}br())"),
        ("%%private\n\nnote%% One", "p( One)"),
    ],
)
def test_markdown_as_people_write_it(folder, text, shown):
    assert re.sub(" +", " ", "".join(map(sketch, read(folder, text)["body"]))) == shown


@pytest.mark.parametrize("encode", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
def test_blocks_and_properties_keep_their_lines(folder, encode):
    text = read(folder, encode("---\nup: '[[b]]'\nby:\n  name: Zoë\n---\nÉté\n\n%%a\nb%%\n\n- one\n- [[b]]"))
    properties = [
        (key, [(sketch(each), each[1]["line"]) for each in values]) for key, values in text["properties"]
    ]
    assert properties == [("up", [("span({b>b.md})", 2)]), ("by", [("span(name: Zoë)", 4)])]
    assert [each[1]["line"] for each in elements(text["body"]) if "line" in each[1]] == [6, 11, 12]


def test_the_target_may_follow_the_pipe_in_a_github_wiki(folder):
    folder.wiki = folder.root / "project.wiki"
    assert sketch(read(folder, "[[these words|b]]")["body"][0]) == "p({these words>b.md})"


def test_every_mention_of_a_page_is_a_link_in_the_text(sample_wiki):
    """But for those that a tool implies, as Logseq does by a tag."""
    compilation = Compilation(Project(sample_wiki))
    texts, display, paths = PageTexts(compilation), Display(compilation), compilation.site.paths
    linked = {
        (path, each[1].get("key")) for path in compilation.pages for each in elements(texts.of(path)["body"])
    }
    flavor = compilation.site.flavor
    implying = {path for path, page in compilation.pages.items() if list(flavor.implied_links(path, page))}
    stated = compilation.facts.stated[WG.mentions]
    mentions = [(page, other) for page, other in stated if other in paths and paths[page] not in implying]
    assert linked and {(paths[page], node_key(display, paths, other)) for page, other in mentions} <= linked


def test_any_mix_of_markup_gives_a_shallow_tree_with_its_last_words(folder):
    pieces = [
        *"b|][()!`*>-#$\\é0 \n",
        "[[",
        "]]",
        "[^1]",
        "<a href=b>",
        "</a>",
        "<br>",
        "<div>",
        "&amp;",
        "!!! ",
        "http://a",
    ]
    chance = random.Random(1)
    pages = {f"{n}.md": "".join(chance.choices(pieces, k=60)) for n in range(300)}
    pages |= {"deep.md": "> " * 5000 + "x", "links.md": "<a href=b>*" * 500 + "x" + "*" * 500}
    texts = PageTexts(folder.write({name: text + "\n\nLast" for name, text in pages.items()}).compile())
    assert [name for name in pages if b"Last" not in msgspec.json.encode(texts.of(name))] == []
