import pytest

from wikigraph.read.markdown import scan_markdown


def targets(text):
    return [link.target for link in scan_markdown(text)[0]]


def marks(text, kind):
    return [(mark.text, mark.line) for mark in scan_markdown(text)[2] if mark.kind == kind]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[[a]] [[b|text]] ![[c#h]] [[d^x]] [[ e ]]", ["a", "b", "c#h", "d^x", "e"]),
        ("| x |\n|---|\n| [[a|1]] [b](b) |\n| [[c\\|2]] |", ["a", "b", "c"]),
        ("[[a|`code`]] [[b_c_d]] [[e [v2] f]] [[[g]]]", ["a", "b_c_d", "e [v2] f", "g"]),
        ("[t](My Page) [t](<A B.md>) [t](a%20b 'title') ![i](p.png)", ["My Page", "A B.md", "a b", "p.png"]),
        ("[t][r] and [r]\n\n[r]: x.md\n[unused]: https://example.org", ["x.md", "x.md"]),
        (
            '[[x]] [[y|Y]]\n\n[//begin]: # "auto"\n[x]: sub/x.md "X"\n[y|Y]: sub/y.md',
            ["sub/x.md", "sub/y.md"],
        ),
        ("[[a]](验证/回压) [[1]](docs/intro) [[2]](/回压)", ["a", "docs/intro", "/回压"]),
        ("[[a]](maker/checker 分裂) [[b]](docs/intro 'Intro')", ["a", "docs/intro"]),
        ("[[1]](docs/café) [[b]](docs/c++) [[c]](<docs/a_(2)>)", ["docs/café", "docs/c++", "docs/a_(2)"]),
        ("[[a]](机制:转发) [[1]](mailto:jo)", ["a", "mailto:jo"]),
        ("[[1]](https://example.org/a) [[b]](2024)", ["https://example.org/a", "b"]),
        ("[![alt](i.png)](page)", ["page", "i.png"]),
        ("<div>\n<a href='a&amp;b'>x</a> [[c]] [t](d)\n</div>", ["a&b", "c", "d"]),
        ('<img src=" https://example.org/i.png\n"> <a href="b.md ">', ["https://example.org/i.png", "b.md"]),
        ('<img src="https://example.org/i.png" style="color: #red">', ["https://example.org/i.png"]),
        (
            "> [!note]\n> [[a]]\n\nx[^1]\n\n[^1]: [[b]]\n\n[^2]: https://example.org",
            ["a", "b", "https://example.org"],
        ),
        (
            "(see https://example.org/a_(b)), **https://example.org/c**.",
            ["https://example.org/a_(b)", "https://example.org/c"],
        ),
        ("见https://example.org/中文。然后", ["https://example.org/中文"]),
        (
            "mailto:a@example.org urn:isbn:1 doi:10.1/x <b@example.org>",
            ["mailto:a@example.org", "urn:isbn:1", "doi:10.1/x", "mailto:b@example.org"],
        ),
        ("return:value, https://, [call](tel:1), [top](#), <wg:Page>", []),
        ("https://example.org/?$top=1&$skip=2#part [[a]]", ["https://example.org/?$top=1&$skip=2#part", "a"]),
        ("`[[a]]` ``[t](b)`` \n\n    [[c]]\n\n~~~\n[[d]]\n~~~\n<code>[[e]]</code>", []),
        ("$[[a]]$ $$\n[t](b)\n$$ <!-- [t](c)\n\n[[d]] --> %% [t](e)\n\n[[f]] %%", []),
        ("<!--\n[[a]]\n\n[t](b)\n-->\n[[c]]", ["c"]),
        ("$5 for [[a]] and $10, or $ [[b]] $", ["a", "b"]),
        ("Price $$ at [[a]].\n\nPrice $$ at [[b]].", ["a", "b"]),
        ("%% note\n\n    more %%\n\n[[a]]\n\n%% c %%", ["a"]),
        ("The <code> tag.\n\n[[a]]\n\nAnd <code>[[b]]</code>. [[_TOC_]]", ["a"]),
        ('<td><pre><b>[[a]]</b>\n\nx</pre></td> See <code class="x">[[b]]\n\n</code> [[c]]', ["c"]),
        ("Use <pre><code> tags.\n\n[[a]]\n\nAs <code>x</code></pre>.", ["a"]),
        ('[[a.b]]  \nname = "x"\nSee [[c]]\nname = "x"\n[[d]]\nx = [[e]]', ["c", "d", "e"]),
        ("<b>Note:</b> the <code> tag.\n\n[[a]]\n\nAs <code>x</code>.", ["a"]),
        ("<td>" + "long " * 30 + "</td><td><pre>if [[ -f x ]]\n\n[[a]]</pre></td>", []),
        ("<td>Run: <pre>if [[ -f x ]]\n\n[[a]]</pre></td> <td><pre> b\n\n[[c]]</pre></td>", []),
        ("100%% [[a]] and `%%`", ["a"]),
        ("\\[[a]] \\[t](b c) table[row](x y) [[]] [[{{title}}]]", []),
        ("- [ ] [[a]]\n- [x] (done) a < b [[c]] > d", ["a", "c"]),
    ],
)
def test_links(text, expected):
    assert targets(text) == expected


def test_lines_count_characters_of_any_width():
    assert [link.line for link in scan_markdown("日本語 é\n\n[[a]] 😀\n[t](b)\n")[0]] == [3, 4]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "[B](B)<!-- rel=\"extends\" --> [[C]] <!-- rel='up' --> [[D]]",
            [("B", "extends"), ("C", "up"), ("D", "")],
        ),
        ("extends:: [[B]], [[C]] but not [[D]]", [("B", "extends"), ("C", "extends"), ("D", "")]),
        ("- Derived from:: [[B]]\n\nText [up:: [[C]]] more", [("B", "Derived from"), ("C", "up")]),
        ("[B](B) ([*partOf*](Edge-Types#partOf))", [("B", "partOf")]),
        ("See [the list](Edge-Types#partOf).", [("Edge-Types#partOf", "")]),
        ("std::vector and [[B]]", [("B", "")]),
    ],
)
def test_typed_links(text, expected):
    assert [(link.target, link.key) for link in scan_markdown(text)[0]] == expected


def test_tags_have_a_letter_and_are_no_colour():
    text = "#one #two/sub, (#日本) #123 #fff #A1B2C3 a#b `#code` "
    text += "[x](#anchor) https://example.org/#frag &#x41;\n# Head"
    assert [tag for tag, _ in marks(text, "tag")] == ["one", "two/sub", "日本"]


def test_todos_and_callouts():
    text = "TODO: a\n`TODO: b` MASTODO: c\n- FIXME: d\n\n> [!Contradiction]- Two\n\n[!contradiction] in prose"
    assert marks(text, "todo") == [("TODO: a", 1), ("FIXME: d", 3)]
    assert marks(text, "contradiction") == [("Two", 5)]


@pytest.mark.parametrize(
    ("heading", "name"),
    [
        ("## 1. Question", "question"),
        ("## 2.1 **Options** considered: ##", "options considered"),
        ("## IV) Decision?", "decision"),
        ("## ✅ Decision {#d}", "decision"),
        ("## [[Page|Context]] <!-- x -->", "context"),
        ("Open `follow-ups`\n---", "open follow-ups"),
        ("## 2026 plans", "2026 plans"),
        ("## C#", "c#"),
        ("## 一、Decision", "decision"),
    ],
)
def test_section_names(heading, name):
    assert [each.name for each in scan_markdown(heading + "\nText")[1]] == [name]


def test_what_fills_a_section():
    text = "## a\n### b\n```\nx\n```\n## c\n<!-- x -->\n%% y %%\n\n---\n"
    text += "## d\n### e\n## f\n![i](i.png)\n%%\n## g\n%%"
    assert {each.name: each.filled for each in scan_markdown(text)[1]} == {
        "a": True,
        "b": True,
        "c": False,
        "d": False,
        "e": False,
        "f": True,
    }
