"""Generate a wiki to time things on: `python benchmarks/generate.py PAGES FOLDER [--seed N]`.

The same page count and seed give the same bytes. The folder is flat, and holds PAGES content pages, an
index that lists them all, and a log with one ingest for every ten pages.

A page is about 4 KB: frontmatter with about four edges, five sections, a code block and a table. Its twelve
body links follow Zipf's law, so a few pages collect most of the backlinks. The wiki has faults on purpose,
to give the checks work: dead links, undated decisions, and edges drawn with no regard for what they mean.
"""

import argparse
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path
from random import Random

# Word lengths set the page size, so check it after changing either list.
NOUNS = [
    *("river", "delta", "estuary", "sediment", "channel", "current", "rainfall", "basin"),
    *("aquifer", "gauge", "runoff", "terrace", "wetland", "erosion", "meander", "gravel"),
    *("spring", "tide", "salinity", "glacier", "catchment", "outflow", "reservoir", "levee"),
]
WORDS = [*NOUNS, "an", "at", "by", "on", "or", "as", "from", "over", "its", "was"]

# Each entry is equally likely, so one page in ten is an analysis or a decision.
TYPE_DECK = (
    ["concept"] * 9 + ["source-summary"] * 4 + ["entity"] * 3 + ["synthesis"] * 2 + ["analysis", "decision"]
)
STATUSES = ("active", "archived", "draft")
USUAL_HEADINGS = ("Overview", "Evidence", "Method", "Caveats", "Reading")
REQUIRED_HEADINGS = {
    "analysis": ("Question", "Context", "Analysis", "Conclusion", "Open follow-ups"),
    "decision": ("Question", "Options considered", "Decision", "Rejected alternatives", "Revisit triggers"),
}

CHILDREN_PER_PAGE = 8
PAGES_PER_INGEST = 10
MOST_PAGES_IN_AN_INGEST = 9

# Probabilities: per page for the edges, per decision for the date, per link in prose for the rest.
EXTENDS_RATE = 0.5
RELATED_RATE = 0.7
SINGLE_EDGE_RATES = {"supports": 0.6, "criticizes": 0.2, "source": 0.4}
UNDATED_DECISION_RATE = 0.1
DEAD_LINK_RATE = 0.01
LINK_FORMS = ("[[{page}]]",) * 5 + ("[{text}]({page})",) * 4 + ("[[{page}|{text}]]",)


class Dice(Random):
    """A seeded source of the words, dates and page names that a wiki is made from."""

    def __init__(self, pages: int, seed: int) -> None:
        super().__init__(seed)
        self.names = ["-".join([*self.choices(NOUNS, k=2), str(n)]).title() for n in range(pages)]
        # Shuffled, so that a page's popularity has nothing to do with its place in the `up` tree.
        self.ranked = self.names.copy()
        self.shuffle(self.ranked)
        self._cumulative = list(accumulate(1 / (place + 1) for place in range(pages)))

    def happens(self, probability: float) -> bool:
        return self.random() < probability

    def phrase(self, length: int) -> str:
        return " ".join(self.choices(WORDS, k=length))

    def day(self) -> date:
        return date(2026, 1, 1) + timedelta(days=self.randrange(365))

    def popular_page(self) -> str:
        """Draw a page name, with a probability inversely proportional to its rank."""
        (name,) = self.choices(self.ranked, cum_weights=self._cumulative)
        return name


def edge_value(name: str) -> str:
    return f'"[[{name}]]"'


def prose_link(dice: Dice) -> str:
    if dice.happens(DEAD_LINK_RATE):
        page = f"Unwritten-{dice.randrange(len(dice.names))}"
    else:
        page = dice.popular_page()
    return dice.choice(LINK_FORMS).format(page=page, text=dice.phrase(2))


def frontmatter_lines(dice: Dice, number: int, page_type: str, title: str) -> Iterator[str]:
    yield f"title: {title}"
    yield f"type: {page_type}"
    yield f"status: {dice.choice(STATUSES)}"
    yield f"tags: [{', '.join(dice.sample(NOUNS, 3))}]"
    yield f"updated: {dice.day()}"
    if page_type == "decision" and not dice.happens(UNDATED_DECISION_RATE):
        yield f"decided_at: {dice.day()}"

    # `up` and `extends` only point at earlier pages, which keeps both free of cycles.
    if number == 0:
        yield f"up: {edge_value('index')}"
    else:
        yield f"up: {edge_value(dice.names[(number - 1) // CHILDREN_PER_PAGE])}"
        if dice.happens(EXTENDS_RATE):
            yield f"extends: {edge_value(dice.names[dice.randrange(number)])}"

    for key, rate in SINGLE_EDGE_RATES.items():
        if dice.happens(rate):
            yield f"{key}: {edge_value(dice.popular_page())}"
    if page_type == "analysis":
        yield f"derived_from: [{', '.join(edge_value(dice.popular_page()) for _ in range(2))}]"
    if dice.happens(RELATED_RATE):
        yield "related:"
        for _ in range(2):
            yield f"  - {edge_value(dice.popular_page())}"


def section_lines(dice: Dice, heading: str) -> Iterator[str]:
    """Yield a heading and five sentences: one plain, one with bold, one with code and two with a link."""
    yield f"## {heading}"
    yield ""
    plain, code = dice.choices(NOUNS, k=2)
    for middle in (plain, prose_link(dice), f"`{code}`", f"**{dice.phrase(2)}**", prose_link(dice)):
        yield f"{dice.phrase(9).capitalize()} {middle} {dice.phrase(10)}."
    yield ""


def page_lines(dice: Dice, number: int) -> Iterator[str]:
    page_type = dice.choice(TYPE_DECK)
    title = dice.names[number].replace("-", " ")
    yield "---"
    yield from frontmatter_lines(dice, number, page_type, title)
    yield from ("---", "", f"# {title}", "")
    for heading in REQUIRED_HEADINGS.get(page_type, USUAL_HEADINGS):
        yield from section_lines(dice, heading)

    yield from ("| topic | page |", "|---|---|")
    for _ in range(2):
        yield f"| {dice.phrase(2)} | [{dice.choice(NOUNS)}]({dice.popular_page()}) |"
    # The brackets look like two wikilinks, which a reader must pass over because they are in code.
    yield from ("", "```python", f"flow = gauges[[{number}]]", "plot(flow)  # [[Only-In-Code]]", "```")


def index_lines(dice: Dice) -> Iterator[str]:
    yield from ("# Index", "")
    for name in dice.names:
        yield f"- [[{name}]]: {dice.phrase(8)}"


def log_lines(dice: Dice) -> Iterator[str]:
    yield "# Log"
    days = [dice.day() for _ in range(len(dice.names) // PAGES_PER_INGEST)]
    for day in sorted(days):
        changed = dice.sample(dice.names, dice.randint(1, MOST_PAGES_IN_AN_INGEST))
        yield from ("", f"## [{day}] ingest | {dice.phrase(4)}", "")
        yield "- Updated: " + ", ".join(f"[[{name}]]" for name in changed)


def write_wiki(folder: Path, pages: int, seed: int = 1) -> None:
    """Write `pages` content pages, `index.md` and `log.md` into `folder`, creating it if need be.

    Other files in the folder are left alone, so use an empty one for a measurement.
    """
    if pages < 1:
        raise ValueError(f"a wiki needs at least one page, not {pages}")
    folder.mkdir(parents=True, exist_ok=True)

    def save(name: str, lines: Iterator[str]) -> None:
        (folder / f"{name}.md").write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")

    dice = Dice(pages, seed)
    for number, name in enumerate(dice.names):
        save(name, page_lines(dice, number))
    save("index", index_lines(dice))
    save("log", log_lines(dice))


def main() -> None:
    parser = argparse.ArgumentParser(description="Generate a seeded wiki for benchmarks.")
    parser.add_argument("pages", metavar="PAGES", type=int, help="how many content pages to write")
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="where to write them")
    parser.add_argument("--seed", metavar="N", type=int, default=1, help="random seed (default: 1)")
    args = parser.parse_args()
    try:
        write_wiki(args.folder, args.pages, args.seed)
    except (ValueError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
