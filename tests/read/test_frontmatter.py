import pytest

from wikigraph.edit.frontmatter import with_quotes
from wikigraph.read.dates import parse_date
from wikigraph.read.page import Limits
from wikigraph.read.parse import parse_page


def read(text, **limits):
    return parse_page(text.encode(), Limits(**limits))


def values(text):
    return [(".".join(filter(None, (v.key, v.subkey))), v.text, v.line) for v in read(text).values]


def problems(text):
    return [(each.rule, each.line) for each in read(text).problems]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("---\ntype: a\n---\n", 2),
        ("\n\n---  \ntype: a\n---\n", 4),
        ("---\ntype: a\n...\n", 2),
        ("---\ntype: a\n---", 2),
        ("---\n  type: a\n---\n", 2),
        ("<!--\n---\ntype: a\n---\n-->\n", 3),
        ('+++\n\ntype = "a"\n+++\n', 3),
        ('{\n  "type": "a"\n}\nText', 2),
        ('{"type": "a"}\nText', 1),
        ('---\n{"type": "a"}\n---\n', 2),
        ("\ufeff---\r\ntype: a\r\n---\r\n", 2),
        ("---\rtype: a\r---\r", 2),
    ],
)
def test_forms(text, line):
    assert values(text) == [("type", "a", line)]
    assert problems(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "---\nJust a line about [[b]].\n---\n",
        "# Title\n\n---\nNote: see [[b]]\n---\n",
        "---\nSee https://example.org and [[b]]\n---\n",
        "<!-- note -->\n[[b]]",
        "{{< figure >}} [[b]]\n",
    ],
)
def test_what_only_looks_like_frontmatter_is_body(text):
    page = read(text)
    assert (page.values, page.problems, page.links[-1].target) == ((), (), "b")


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("title: Owls: a guide", ["Owls: a guide"]),
        ('title: "Say "hi" now"', ['Say "hi" now']),
        ('title: "Quoted" then more', ['"Quoted" then more']),
        ("title: `code` first", ["`code` first"]),
        ("title: @someone", ["@someone"]),
        ("title: *starred*", ["*starred*"]),
        ("title:glued", ["glued"]),
        ("tags: [#a, #b]", ["#a", "#b"]),
        ("up: [[a, b]], [[c]]", ["[[a, b]]", "[[c]]"]),
        ("up: [[a]] because", ["[[a]] because"]),
        ("up: [Text](a.md)", ["[Text](a.md)"]),
        ("tags:\n\t- a\n\t- b", ["a", "b"]),
        ("tags:\n  - a: b: c\n  - d", ["b: c", "d"]),
        ("title: One: two\n  and three", ["One: two and three"]),
        ('title: "never closed', ["never closed"]),
        ('path: "C:\\Users\\x"', ["C:\\Users\\x"]),
        ("title: a\x07b", ["a\x07b"]),
    ],
)
def test_invalid_yaml_is_recovered_and_its_neighbours_stay(block, expected):
    text = f"---\nfirst: 1\n{block}\nlast: [x]\n---\n"
    assert [each[1] for each in values(text)] == ["1", *expected, "x"]
    assert values(text)[-1][2] == 4 + block.count("\n")
    assert problems(text) == [("bad-frontmatter", 3)]


def test_a_line_with_no_key_is_kept_apart():
    assert values("---\ntype: a\nstray words\nb: c: d\n---\n")[:2] == [
        ("type", "a", 2),
        ("unparsed", "stray words", 3),
    ]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("---\ntags: a\ntags: b\n---\n", 3),
        ("---\ntags: a\n---\n\n---\nmore: b\n---\n", 5),
        ("# Title\n\n---\ntags: a\nmore: b\n---\n", 3),
        ("---\ntags: a\nmore: b\n\n# Title\n", 1),
        ('+++\ntags = "a"\nmore = b\n+++\n', 3),
        ("---\ntags: a\nmore: b\n\n# Title\n\nText.\n\n---\n\nMore.", 1),
        ('{"tags": "a", "tags": "b"}\n', 1),
        ('{\n"tags": "a"\n"more": "b"\n}\n', 3),
    ],
)
def test_misplaced_or_repeated_frontmatter_is_merged_with_a_warning(text, line):
    assert [each[1] for each in values(text)] == ["a", "b"]
    assert problems(text) == [("bad-frontmatter", line)]


def test_unquoted_links_and_placeholders_are_text_but_a_matrix_is_not():
    text = "---\nup: [[é, b#c|d]]\nmore: [[[x]], [[y]]]\ncreated: {{date}}\ngrid: [[1], [2]]\n---\n"
    assert [each[1] for each in values(text)] == ["[[é, b#c|d]]", "[[x]]", "[[y]]", "{{date}}", "1", "2"]


def test_a_unicode_line_separator_moves_no_line():
    assert values("---\na: x\u2028y\nb: z\n---\n") == [("a", "x\u2028y", 2), ("b", "z", 3)]


def test_aliases_and_merges_expand():
    assert values("---\na: &m {x: 1}\nb:\n  <<: *m\n---\n") == [("a.x", "1", 2), ("b.x", "1", 2)]


@pytest.mark.parametrize(
    ("text", "limits"),
    [
        ("---\na: [[[[1], 2]]]\n---\n", {"nesting": 2}),
        ("---\na: [1, 2, 3, 4, 5, 6]\n---\n", {"values": 5}),
        ("---\na: some words\n---\n", {"frontmatter_bytes": 5}),
        ("---\na: &a [*a]\n---\n", {}),
        ("+++\na = " + "[" * 5000 + "]" * 5000 + "\n+++\n", {}),
        ('{"a": ' + "[" * 50_000 + "]" * 50_000 + "}\n", {}),
        ("---\nbad: a: b\na: " + "[" * 5000 + "]" * 5000 + "\n---\n", {}),
        ("text\0", {}),
        ("+++\n" + "a." * 8000 + "a = 1\n+++\n", {}),
    ],
    ids=range(9),
)
def test_past_a_limit_the_page_is_unreadable(text, limits):
    assert read(text, **limits).is_unreadable


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    page = parse_page("---\na: b\ntitle: Café €\n---\n".encode(encoding), Limits())
    assert page.values[1].text == "Café €"
    assert [(each.rule, each.line) for each in page.problems] == [("bad-encoding", 3)] * (
        encoding == "cp1252"
    )


@pytest.mark.parametrize(
    "text",
    [
        *("2026-04-28", "2026/4/28", "2026.04.28", "20260428", "2026年04月28日", "2026년 4월 28일"),
        *("28 April 2026", "April 28th, 2026", "28-Apr-2026", "Tuesday, 28 Apr. 2026", "28. April 2026"),
        *(
            "28 de abril de 2026",
            "28/04/2026",
            "4/28/2026",
            "28.4.2026",
            "２０２６-０４-２８",
            "2026-04-28 Tue",
        ),
        *("2026-04-28T23:59:59-11:00", "2026-04-28 04:30", "2026-04-28T04:30:00.123Z", "2026-04-28 4:30 PM"),
        "Tue, 28 Apr 2026 04:30:00 +0200",
        "Tuesday, April 28th 2026, 4:30:00 pm",
    ],
)
def test_date_spellings(text):
    assert str(parse_date(text)) == "2026-04-28"


@pytest.mark.parametrize(
    "text", ["03/04/2026", "2026-13-45", "2026-02-30", "2026", "2026-04", "28/04/26", "soon"]
)
def test_impossible_or_ambiguous_dates(text):
    assert parse_date(text) is None


def test_a_huge_toml_integer_is_kept():
    assert values("+++\na = 0x" + "f" * 5000 + "\n+++\n") == [("a", "0x" + "f" * 5000, 2)]


@pytest.mark.parametrize(("written", "meant"), [('"[[A]]', "[[A]]"), ('[[A]]"', "[[A]]"), ("'90s", "'90s")])
def test_a_quote_without_its_partner_is_no_part_of_the_value(written, meant):
    assert [each[1] for each in values(f"---\nkey: {written}\nlast: 1\n---\n")] == [meant, "1"]


def fixed(lines):
    text = with_quotes(f"---\n{lines}\n---\n", 2, Limits())
    return text and text[4:-5]


@pytest.mark.parametrize(
    ("written", "texts", "mended"),
    [
        ("who:\n- @bob # lead\n- @al", ["@bob", "@al"], 'who:\n- "@bob" # lead\n- "@al"'),
        ("up: [[B]], [[C]] # both old", ["[[B]]", "[[C]]"], 'up: ["[[B]]", "[[C]]"] # both old'),
        ("who: [@a, @b]  #two", ["@a", "@b"], 'who: ["@a", "@b"]  #two'),
        ("title: A: it's b\t# it's c", ["A: it's b"], "title: \"A: it's b\"\t# it's c"),
        ('title: "A "b" c" # d', ['A "b" c'], 'title: "A \\"b\\" c" # d'),
        ("title: A: b\n  c # d\n# e", ["A: b c"], 'title: "A: b\n  c" # d\n# e'),
        ("title: A: b\n  # d", ["A: b"], 'title: "A: b"\n  # d'),
        (
            "title: Fix: issue #12 in C# too",
            ["Fix: issue #12 in C# too"],
            'title: "Fix: issue #12 in C# too"',
        ),
        ("title: A: `b # c` [[D # e]]", ["A: `b # c` [[D # e]]"], 'title: "A: `b # c` [[D # e]]"'),
        ('say: "hoot" / "screech"', ['"hoot" / "screech"'], 'say: "\\"hoot\\" / \\"screech\\""'),
        ('file: "a.md"seen:\n  by: al', ["a.md", "al"], None),
        ('title: "A"-ish: b', ['"A"-ish: b'], 'title: "\\"A\\"-ish: b"'),
        ('say: "Al\\\'s"', ["Al's"], 'say: "Al\'s"'),
        ("tags: [a  # first, b]", ["a  # first", "b"], None),
        ("say: 'Al\\'s'", ["Al's"], 'say: "Al\'s"'),
        ("tags: [a, b  # see [1]", ["a", "b"], 'tags: ["a", "b"]  # see [1]'),
        ('obj:: key:: "x"', ['obj:: key:: "x"'], None),
        # Text or a comment? Reading keeps it, and only the author may settle it.
        ("who: @bob #lead", ["@bob #lead"], None),
        ("title: A: b # c\n  d", ["A: b # c d"], None),
    ],
)
def test_a_comment_stays_a_comment_when_a_value_is_quoted(written, texts, mended):
    assert [text for _, text, _ in values(f"---\n{written}\n---\n")] == texts
    assert fixed(written) == mended


@pytest.mark.parametrize("key", ["Categoría", "Status", "date made", "分类", '"x"'])
@pytest.mark.parametrize("gap", ["\n", "# A comment\n"])
def test_any_key_may_follow_a_gap(key, gap):
    text = f"---\ntags: a\n{gap}{key}: b\n---\n"
    assert ([each[1] for each in values(text)], problems(text)) == (["a", "b"], [])


@pytest.mark.parametrize(("rest", "lines"), [("more: [\n  b\n]", []), ("more:b", [3])])
def test_a_long_fence_may_hold_a_closing_bracket_or_a_glued_key(rest, lines):
    text = f"----\ntags: a\n{rest}\n----\n"
    assert [each[1] for each in values(text)] == ["a", "b"]
    assert [each[1] for each in problems(text)] == lines


@pytest.mark.parametrize(
    ("rest", "texts", "fault"),
    [
        ("aliases:\n  ---\n\n# Owl\n", ["a", ""], "is indented"),
        ("note: >\n  b\nmore: 'a: >1'\n  ---\n", ["a", "b\n", "a: >1"], "is indented"),
        ("by: b\n\nand c\n---\n", ["a", "b"], "before the first line of prose"),
        ("meta:\n  note: |\n    b\n    ---\n\nText", ["a", "b\n---\n"], "no closing"),
        ("aliases:\n\t---", ["a", ""], "is indented"),
        ("note: |\n  b\n  ---\n  c\n", ["a", "b\n---\nc\n"], "no closing"),
        ("note: |\n  b\n  ---\n\nText", ["a", "b\n---\n"], "no closing"),
    ],
)
def test_an_indented_fence_ends_the_block_and_is_named(rest, texts, fault):
    text = f"---\ntags: a\n{rest}"
    [problem] = read(text).problems
    assert [each[1] for each in values(text)] == texts and fault in problem.detail
