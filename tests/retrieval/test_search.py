"""`wikigraph search`, and the filters that it shares with `context`."""

from datetime import date, timedelta

import pytest

from wikigraph import Wiki, WikigraphError

PAGES = {
    "a.md": "---\ntype: decision\ntags: [birds/night, Field]\nupdated: 2026-03-01\n---\nAn owl. [[d]]",
    "b.md": "---\ntype: Field Note\nupdated: 2026-01-01\nsuperseded_by: d\n---\nAn owl. #birds",
    "c.md": "An owl. #birdsong",
    "d.md": "Other words.",
    "hot.md": "Lately, much.",
    "index.md": "- [[a]]: an owl\n- [[b]]: an owl\n- [[c]]: an owl\n",
}


def test_a_match_has_the_best_passage_and_its_line(folder):
    body = "Nothing of note. " * 400 + "\n\n## Feeding\n\n\nOwls eat voles.\n"
    folder.write({"Owl.md": f"---\nupdated: 2026-01-02\nstatus: deprecated\n---\n{body}", "b.md": "Voles."})
    assert folder.json("search", "eat", "voles", "--limit", 1) == {
        "version": 1,
        "matches": [
            {
                "page": "Owl",
                "path": "Owl.md",
                "line": 10,
                "heading": "Feeding",
                "text": "Owls eat voles.",
                "date": "2026-01-02",
                "doubts": ["deprecated"],
            }
        ],
        "fits": True,
    }
    assert folder.run("search", "eat voles").stdout.splitlines() == [
        "wiki/Owl.md:10: [[Owl]] > Feeding (2026-01-02; deprecated)",
        "    Owls eat voles.",
        "wiki/b.md:1: [[b]]",
        "    Voles.",
    ]


def test_every_line_is_where_its_passage_starts(sample_wiki):
    wiki = Wiki(sample_wiki)
    matches = wiki.search(wiki.query("hubs")[0]["hub"], limit=50)
    assert len(matches) > 1
    for match in matches:
        lines = (sample_wiki / match.path).read_text(encoding="utf-8").split("\n")
        is_rewritten = match.text.startswith(("```", "~~~")) or (not match.heading and match.text[:2] == "- ")
        assert is_rewritten or match.text.split("\n")[0] in lines[match.line - 1]


def test_the_limit_may_be_large(folder):
    wiki = Wiki(folder.write({f"p{n}.md": "An owl." for n in range(200)}).wiki)
    assert [len(wiki.search("owl")), len(wiki.search("owl", limit=500))] == [10, 200]


def test_it_says_when_nothing_fits(folder):
    done = folder.write(PAGES).run("search", "chromodynamics")
    assert (done.stdout, done.stderr) == ("", "Nothing fits: no page matches the question.\n")


@pytest.mark.parametrize(
    ("only", "pages"),
    [
        ({"type": "Decision"}, "a"),
        ({"type": "field-note"}, "b"),
        ({"type": ["decision", "Field Note"]}, "ab"),
        ({"type": "analysis"}, ""),
        ({"tag": "#birds"}, "ab"),
        ({"tag": "birds, field"}, "a"),
        ({"tag": "bird"}, ""),
        ({"since": "2026-01-01"}, "ab"),
        ({"since": date(2026, 1, 2)}, "a"),
        ({"since": "2026-01-01", "type": "field_note"}, "b"),
    ],
)
def test_filters(folder, only, pages):
    wiki, paths = Wiki(folder.write(PAGES).wiki), [f"{name}.md" for name in pages]
    assert sorted(each.path for each in wiki.search("owl", **only)) == paths
    found = wiki.context("owl", **only)
    assert sorted(found.pages + found.more) == paths
    assert "[[c]]" not in found.text and "Lately" not in found.text


def test_since_takes_a_time_ago_and_says_what_has_no_date(folder):
    page = "---\nupdated: {}\n---\nAn owl.".format
    folder.write({f"p{n}.md": page(date.today() - timedelta(n)) for n in (3, 10, 20)} | {"x.md": "An owl."})
    assert [each.page for each in Wiki(folder.wiki).search("owl", since="7d")] == ["p3"]
    done = folder.run("context", "owl", "--since", "2w")
    assert "[[p10]]" in done.stdout and "[[p20]]" not in done.stdout
    assert "for want of a date in the frontmatter or in git: 1 page." in done.stderr


@pytest.mark.parametrize(
    ("words", "options", "message"),
    [
        (" ", {}, "empty"),
        ("owl", {"limit": 0}, "at least 1"),
        ("owl", {"since": "spring"}, "'spring' is no day"),
        ("owl", {"type": "decison"}, "Did you mean 'decision'"),
    ],
)
def test_bad_input(folder, words, options, message):
    with pytest.raises(WikigraphError, match=message):
        Wiki(folder.write(PAGES).wiki).search(words, **options)
