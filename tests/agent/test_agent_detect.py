"""What should and should not make a hook speak."""

import pytest

from wikigraph.agent.detect import asks_to_save, is_synthesis_question, lasting_content
from wikigraph.agent.on_user_prompt_submit import names_a_page

QUESTIONS = [
    "Why did we choose Postgres over SQLite?",
    "why do trees cool a street",
    "OK, so why is the cache keyed by content?",
    "Can you explain why we shard by tenant?",
    "Why do we use error budgets?",
    "Why did the pavement trial fail?",
    "Why does the API return cursors instead of offsets?",
    "Compare cool roofs and street trees.",
    "Could you compare RAG with a wiki?",
    "Should we move to a monorepo?",
    "Which database should we use?",
    "What's the best way to version the API?",
    "What’s the best approach to error handling?",
    "How does albedo relate to radiant heat?",
    "How does `Site` relate to `Project`?",
    "What are the trade-offs of server rendering?",
    "What is the tradeoff here?",
    "Tell me about the sensor network",
    "What's the difference between a source and a synthesis?",
]
OTHER_PROMPTS = [
    "why is this test failing",
    "Why is the build broken?",
    "Why does this crash on startup?",
    "why doesn't this work?",
    "Why isn't my component rendering?",
    "Why am I getting a 500 from the login page?",
    "Why does `parse()` throw a TypeError?",
    "why is CI red",
    "why is user undefined",
    "Why does test_login fail?",
    "Why does npm install hang?",
    "Why does the function return None here?",
    "What's the best way to fix this error?",
    "Tell me about this stack trace",
    "Tell me about the build error",
    "Why is it so?\nTraceback (most recent call last):\n  File 'a.py'",
    "Why did you delete that file?",
    "why?",
    "Should we commit now?",
    "Compare the two files",
    "Write a function to compare two dates",
    "Rename compare_items to rank_items",
    "That's why I asked. Carry on.",
    "Fix the typo in the README",
    "Add this:\n```\n# why do we need this at all? tradeoff\n```",
    "/wiki-query why do trees cool a street",
    "",
]


@pytest.mark.parametrize("prompt", QUESTIONS + OTHER_PROMPTS)
def test_synthesis_questions(prompt):
    assert is_synthesis_question(prompt) == (prompt in QUESTIONS)


SAVES = [
    "Save this",
    "save this to the wiki",
    "Please file that as a decision",
    "Remember that we dropped Python 3.9",
    "Write this down.",
    "Add the benchmark results to the wiki",
    "Record the decision",
]
NOT_SAVES = [
    "Save the file and run the tests",
    "Save this file as config.json",
    "Fix the save button",
    "Do you remember that bug?",
    "Don't save this to the wiki",
    "Note that the port is 8080",
    "Delete that record",
]


@pytest.mark.parametrize("prompt", SAVES + NOT_SAVES)
def test_wishes_to_save(prompt):
    assert asks_to_save(prompt) == (prompt in SAVES)


NAMING = [
    "Update tree canopy",
    "see [[Testing|it]]",
    "open wiki/Testing.md",
    "the testing page is old",
    "Tree-Canopy?",
]
NOT_NAMING = [
    "start testing",
    "a tree",
    "street canopy",
    "if [[ -f x ]]; then",
    "x[[0]]",
    "edit README.md",
    "the log page",
]


@pytest.mark.parametrize("prompt", NAMING + NOT_NAMING)
def test_naming_a_page(folder, prompt):
    folder.write(dict.fromkeys(["Tree Canopy.md", "Testing.md", "README.md", "log.md", "---.md"], "a"))
    assert names_a_page(folder.compile().site, prompt) == (prompt in NAMING)


FILLER = "The street runs from east to west and has houses of three floors on both of its sides. " * 8
WEIGHING = (
    "The trade-off is time against comfort, because trees take ten years to give shade. Paint, on the other "
    "hand, works at once, but its drawback is glare. On balance shade matters more. "
)
CHOICE = "We decided on trees instead of paint, because people feel radiant heat. "


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (WEIGHING + FILLER, "analysis"),
        (CHOICE + FILLER, "decision"),
        (
            "## Recommendation\n\nTrees. The alternative is paint, which loses because of glare. " + FILLER,
            "decision",
        ),
        (WEIGHING, None),
        (CHOICE, None),
        (FILLER * 3, None),
        ("However, it is slow because of the network. " + FILLER * 2, None),
        ("I recommend that you restart it, because it is stuck. " + FILLER, None),
        ("I fixed the import. " + CHOICE + FILLER, None),
        (CHOICE + FILLER + "All tests pass.", None),
        (f"Here it is:\n```\n{WEIGHING}{CHOICE}{FILLER}\n```", None),
        ("", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_lasting_content(answer, kind):
    assert lasting_content(answer) == kind
