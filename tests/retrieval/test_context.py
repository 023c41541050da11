"""`wikigraph context`."""

import random
import re
import string

import pytest
from conftest import EXAMPLE

from wikigraph import Wiki, WikigraphError
from wikigraph.retrieval.passages import trimmed

FILLER = {f"filler{number}.md": f"Plain remarks, number {number}." for number in range(8)}


def ask(folder, question, **options):
    return Wiki(folder.wiki).context(question, **options)


def test_quick_gives_hot_and_the_index_lines_that_match():
    found = Wiki(EXAMPLE).context("white roofs", depth="quick")
    assert (found.budget, found.pages) == (1500, [])
    assert "from [[hot]]" in found.text and "Where the study stands" in found.text
    index = found.text.partition("## Index")[2]
    assert "- [[Cool Roofs]]: " in index and "[[Sensor Bias]]" not in index


def test_standard_quotes_three_to_five_pages_and_deep_more():
    wiki, question = Wiki(EXAMPLE), "How much do the sensors over-read in the sun?"
    standard, deep = wiki.context(question), wiki.context(question, depth="deep")
    assert (standard.budget, deep.budget) == (3000, 8000)
    assert 3 <= len(standard.pages) <= 5 < len(deep.pages)
    assert "concepts/Sensor Bias.md" in standard.pages
    assert "\n## [[Sensor Bias]]\n" in standard.text and "0.9 °C" in standard.text


def test_the_best_section_of_a_long_page_is_quoted(folder):
    sections = [f"## Part {number}\n\n{'Nothing of note here. ' * 50}\n" for number in range(40)]
    sections[30] = "## Feeding\n\nAxolotls eat worms.\n"
    found = ask(folder.write(FILLER | {"long.md": "\n".join(sections)}), "what does an axolotl eat?")
    assert "### Feeding\n\nAxolotls eat worms." in found.text and "Part 20" not in found.text


def test_a_short_list_is_filled_from_two_hops_and_no_further(folder):
    chain = {
        "a.md": "---\nextends: b\n---\nAxolotls.",
        "b.md": "See [[c]].",
        "c.md": "See [[d]].",
        "d.md": "End.",
    }
    found = ask(folder.write(FILLER | chain), "axolotl", depth="deep")
    assert found.pages + found.more == ["a.md", "b.md", "c.md"]
    assert "From c.md, linked with [[b]]." in found.text


def test_frontmatter_is_searched(folder):
    folder.write(FILLER | {"film.md": '---\ndirector: "[[Ada Quill]]"\n---\nA film.'})
    assert "- director: [[Ada Quill]]" in ask(folder, "What did Quill make?").text


@pytest.mark.parametrize(
    ("key", "mark"),
    [("supersedes", "superseded"), ("criticizes", "criticized"), ("contradicts", "contradicted")],
)
@pytest.mark.parametrize("budget", [120, 3000])
def test_a_doubted_page_is_marked_and_comes_with_the_page_that_does_it(folder, key, mark, budget):
    rivals = {f"rival{number}.md": "Axolotls, and much else besides." for number in range(8)}
    old, new = "# Axolotl\n\n" + "Axolotl. " * 200, f"---\n{key}: old\n---\nOther words entirely."
    found = ask(folder.write(rivals | {"old.md": old, "new.md": new}), "axolotl", budget=budget)
    assert found.pages[:2] == ["old.md", "new.md"]
    assert f"## [[old]] ({mark} by [[new]])" in found.text and "Other words entirely." in found.text


def test_a_chain_of_successors_is_followed_to_its_end(folder):
    folder.write(
        {"v1.md": "Axolotl.", **{f"v{n}.md": f"---\nsupersedes: v{n - 1}\n---\nNew." for n in (2, 3, 4)}}
    )
    assert ask(folder, "axolotl").pages == ["v1.md", "v2.md", "v3.md", "v4.md"]


def test_a_retired_status_is_marked_even_in_quick(folder):
    folder.write({"old.md": "---\nstatus: Deprecated\n---\nAxolotls eat worms."})
    assert "- [[old]]: Axolotls eat worms. (deprecated)" in ask(folder, "axolotl", depth="quick").text


def test_a_project_says_which_edges_and_statuses_cast_doubt(folder):
    ontology = """ex:refutedBy a owl:ObjectProperty ; skos:notation "refuted_by" ;
        <https://w3id.org/wikigraph/private#doubt> "refuted by" .
        wg:status wg:retiredStatus "shelved" ."""
    page = "---\nrefuted_by: b\nstatus: Shelved\n---\nAxolotls."
    folder.write({"../.wiki/ontology/own.ttl": ontology, "a.md": page, "b.md": "No."})
    assert "## [[a]] (shelved; refuted by [[b]])" in ask(folder, "axolotl").text


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("Compare Night Heron and tree frog in ponds", {"Night Heron.md", "frog.md"}),
        ("Do ponds suit a Newt?", {"newt.md"}),
        ("Do ponds suit [[newt]]?", {"newt.md"}),
        ("ponds 大熊猫吃什么", {"大熊猫.md"}),
    ],
)
def test_a_page_that_the_question_names_comes_first(folder, question, first):
    rivals = {
        f"r{n}.md": "Compare night heron, tree frog, newt: ponds suit 大熊猫吃. " * 9 for n in range(20)
    }
    named = dict.fromkeys(["Night Heron.md", "Heron.md", "newt.md", "大熊猫.md"], "Other words. " * 300)
    folder.write(rivals | named | {"frog.md": "---\naliases: [Tree Frog]\n---\nGreen."})
    found = ask(folder, question)
    assert set(found.pages[: len(first)]) == first and "Heron.md" not in found.pages


def test_a_common_word_that_is_a_name_is_quoted_but_not_first(folder):
    rivals = {f"r{n}.md": "Herons nest in tall trees by ponds." for n in range(20)}
    found = ask(folder.write(rivals | {"ponds.md": "Water."}), "do herons nest in tall trees by ponds?")
    assert found.pages[0] == "r0.md" and "ponds.md" in found.pages


def test_each_page_has_its_date(folder):
    folder.commit({"a.md": "---\nupdated: 2024-03-01\n---\nOwl.", "b.md": "Owl."}, day="2025-02-03")
    folder.write({"c.md": "---\ncreated: 2023-01-02\n---\nOwl.", "d.md": "Owl."})
    heads = re.findall("From .*", ask(folder, "owl").text)
    assert sorted(heads) == [
        "From a.md, updated 2024-03-01.",
        "From b.md, updated 2025-02-03.",
        "From c.md, created 2023-01-02.",
        "From d.md.",
    ]
    assert "- [[a]]: Owl. (updated 2024-03-01)" in ask(folder, "owl", depth="quick").text


@pytest.mark.parametrize(
    "links",
    [
        "- [[Owl Pellets]]\n- [[Barn Owl]] (draft)",
        "[Owl Pellets](https://example.org/owl), [Barn Owl](barn.md)",
        "[Owl Pellets]: https://example.org/owl\n[Barn Owl]: barn.md",
    ],
)
def test_a_list_of_links_is_quoted_only_if_nothing_else_matches(folder, links):
    folder.write(
        FILLER | {"a.md": f"An owl hunts, as [[x]] and [[y]] both say at length.\n\n## See\n\n{links}"}
    )
    assert "hunts" in (text := ask(folder, "owl").text) and "Pellets" not in text
    assert "Pellets" in ask(folder, "pellets").text


@pytest.mark.parametrize(
    "question", ["What changed this week?", "what's new", "recent changes", "What changed"]
)
def test_a_question_about_time_lists_the_newest_pages_and_quotes_none(folder, question):
    page = "---\nupdated: 2026-0{}-01\n---\nNew and recent changes: it changed this week.".format
    found = ask(folder.write({"a.md": page(1), "b.md": page(3), "c.md": page(2)}), question)
    assert found.thin and (found.pages, found.more) == ([], ["b.md", "c.md", "a.md"])
    assert found.text.startswith("Coverage is thin: the question names no subject")
    assert "## Changed last\n\n- [[b]]: New and" in found.text


def test_words_that_are_scattered_over_the_wiki_are_no_fit(folder):
    words = ["owl", "tax", "moon", "rust"]
    folder.write({f"p{n}.md": f"About {word}." for n, word in enumerate(words * 2)})
    found = ask(folder, " ".join(words))
    assert found.thin and found.text.startswith("Coverage is thin: no page has more than a little")


def test_a_sixth_page_takes_room_from_weak_passages(folder):
    weak = "".join(f"\n\n## Part {n}\n\nThe owl. {'Other words. ' * 45}" for n in range(9))
    folder.write({f"p{n}.md": f"The owl eats voles in barn {n}.{weak}" for n in range(8)})
    text = ask(folder, "owl eats voles").text
    assert [n for n in range(8) if f"in barn {n}." not in text] == []


def test_deep_lists_what_does_not_fit(folder):
    folder.write({f"p{number}.md": "Axolotls eat worms. " * 100 for number in range(90)})
    found = ask(folder, "axolotl", depth="deep")
    listed = re.findall(r"\[\[(\w+)\]\]", found.text.partition("## Also relevant")[2])
    assert [f"{name}.md" for name in listed] == found.more
    assert len(found.pages) + len(found.more) == 90 and found.more and not found.thin


def test_thin_coverage():
    wiki = Wiki(EXAMPLE)
    assert "Coverage is thin" not in wiki.context("street trees", depth="deep").text
    partly = wiki.context("quantum chromodynamics of trees", depth="deep")
    assert partly.thin and "Coverage is thin: no page mentions quantum, chromodynamics." in partly.text
    assert "no page matches" in wiki.context("chromodynamics").text


@pytest.mark.parametrize(
    ("question", "page"),
    [
        ("什么是注意力机制？", "zh1.md"),
        ("熊猫吃什么", "zh2.md"),
        ("竹", "zh2.md"),
        ("GPU显存", "zh3.md"),
        ("ช้างกินอะไร", "th1.md"),
        ("ต้มยำกุ้งทำอย่างไร", "th2.md"),
        ("東京の天気は？", "ja.md"),
        ("고양이는 어디에", "ko.md"),
        ("हिन्दी क्या", "hi.md"),
        ("CAFE", "fr.md"),
    ],
)
def test_any_script_without_hot_or_an_index(folder, question, page):
    texts = {
        "zh1": "模型用注意力机制处理长序列。",
        "zh2": "大熊猫主要吃竹子。",
        "zh3": "训练需要很多GPU显存。",
        "th1": "ช้างเป็นสัตว์ขนาดใหญ่ที่กินพืชเป็นอาหาร",
        "th2": "ต้มยำกุ้งเป็นอาหารไทยที่มีรสเผ็ด",
        "ja": "東京の天気は晴れです。",
        "ko": "고양이가 집에 있다.",
        "hi": "हिन्दी एक भाषा है।",
        "fr": "Un café noir.",
    }
    folder.write({f"{name}.md": text for name, text in texts.items()})
    assert ask(folder, question).pages[0] == page


def test_coverage_of_unspaced_text_ignores_the_seams_between_words(folder):
    folder.write({f"p{number}.md": "熊猫住在山里。它们喜欢吃。竹子很多。" for number in range(3)})
    assert not ask(folder, "为什么熊猫喜欢竹子？").thin
    assert "no page mentions 量子力学" in ask(folder, "量子力学 熊猫", depth="deep").text


def test_punctuation_is_never_syntax(folder):
    wiki = Wiki(folder.write(FILLER | {"a.md": "Axolotls."}).wiki)
    pieces = [
        *string.punctuation,
        " AND ",
        " NOT ",
        "NEAR(",
        "text:",
        "\0",
        "\ud800",
        "・",
        "฿",
        "\u0301",
        "\u0e31",
        "😀",
    ]
    chance = random.Random(1)
    for _ in range(40):
        noise = "".join(chance.choices(pieces, k=8))
        assert wiki.context(f"{noise} axolotl {noise}").pages[0] == "a.md", noise
        assert wiki.context(noise).thin, noise


@pytest.mark.parametrize("depth", ["quick", "standard", "deep"])
def test_the_budget_is_never_exceeded(sample_wiki, depth):
    wiki = Wiki(sample_wiki)
    question = wiki.query("hubs")[0]["hub"] + " 中文"
    for budget in (1, 9, 33, 150, 700, None):
        found = wiki.context(question, depth=depth, budget=budget)
        assert len(found.text.encode()) <= 4 * found.tokens <= 4 * found.budget
    assert "[[" in found.text


def test_trimming_fits_and_leaves_nothing_open():
    chance = random.Random(2)
    pieces = ["word ", "中文", "\n", "\n```\n", "[[A Page]] ", "\x1b", "😀"]
    for _ in range(500):
        room = chance.randrange(-5, 120)
        text = trimmed("".join(chance.choices(pieces, k=30)), room)
        assert len(text.encode()) <= max(0, room)
        assert len(re.findall("(?m)^```", text)) % 2 == 0
        assert text.count("[[") == text.count("]]")


def test_a_piece_of_a_long_code_block_is_still_code(folder):
    folder.write({"a.md": "Intro.\n\n~~~\n" + "x = 1\n" * 900 + "axolotl = 2\n~~~\n\nAfter."})
    before, _, after = ask(folder, "axolotl").text.partition("axolotl = 2")
    assert (before.count("~~~") % 2, after.count("~~~")) == (1, 1)


def test_an_edit_shows_at_once(folder):
    folder.write(FILLER | {"a.md": "Axolotls."})
    assert ask(folder, "newt").pages == []
    assert ask(folder.write({"a.md": "Newts too."}), "newt").pages == ["a.md"]


def test_the_command(folder):
    arguments = ("context", "--wiki", EXAMPLE, "--budget", 400, "pale", "roads?")
    found = folder.json(*arguments)
    assert set(found) == {"version", "text", "tokens", "budget", "pages", "more", "thin"}
    assert found["text"] == folder.run(*arguments, "--no-cache").stdout
    assert found["text"] == str(Wiki(EXAMPLE).context("pale roads?", budget=400))


@pytest.mark.parametrize(
    ("question", "options", "message"),
    [(" ", {}, "empty"), ("x", {"depth": "deeep"}, "'deep'"), ("x", {"budget": 0}, "at least 1")],
)
def test_bad_input(question, options, message):
    with pytest.raises(WikigraphError, match=message):
        Wiki(EXAMPLE).context(question, **options)


def test_a_budget_that_fits_nothing_says_so(folder):
    done = folder.write({"a.md": "An owl."}).run("context", "owl", "--budget", "1")
    assert done.stdout == "" and "Raise --budget" in done.stderr
