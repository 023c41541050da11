"""What to read for a question, within a budget of tokens."""

import re
from math import ceil
from typing import Literal, NamedTuple

import msgspec

from wikigraph.base.errors import WikigraphError, did_you_mean
from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.text import printable, shorten
from wikigraph.retrieval.page_facts import NO_FILTER, Filter
from wikigraph.retrieval.passages import Passage, body_lines, byte_size, trimmed, worth_quoting
from wikigraph.retrieval.ranking import Ranking, rank
from wikigraph.retrieval.search_index import Reader, SearchIndex


class _Shares(NamedTuple):
    """Of the budget: the most for hot.md and for index lines, and the least for naming unquoted pages."""

    hot: float
    lines: float
    unread: float


Depth = Literal["quick", "standard", "deep"]
BUDGETS: dict[Depth, int] = {"quick": 1500, "standard": 3000, "deep": 8000}
BYTES_PER_TOKEN = 4
_SHARES: dict[Depth, _Shares] = {
    "quick": _Shares(0.55, 1, 0),
    "standard": _Shares(0.2, 0.12, 0),
    "deep": _Shares(0.1, 0.06, 0.12),
}
_STANDARD_PAGES = 5
# More pages may compete for the room, with a passage that has this share of the best one's score.
_MOST_PAGES, _RUNNER_UP = 15, 0.45
_SMALLEST_EXCERPT, _STANDARD_EXCERPT, _DEEP_EXCERPT = 160, 400, 1000  # In bytes.
_MOST_LINES, _MOST_DOUBTS, _MOST_UNREAD = 20, 3, 100
_LIST_MARK = lazy_pattern(r"\A(?:[-*+]|\d+\.|#+) +")
_LEADING_LINK = lazy_pattern(r"\A[*_]*\[[^\]]*\]\([^)]*\)[\s*_|:—–-]*")


class Context(msgspec.Struct, frozen=True):
    """`text` is markdown within the budget. The rest describes it, with pages as their paths."""

    text: str
    tokens: int
    budget: int
    pages: list[str]  # Quoted in the text.
    more: list[str]  # Relevant too, but not quoted.
    thin: bool  # The wiki says little about the question.

    def __str__(self) -> str:
        return self.text


def context_for(
    index: SearchIndex,
    question: str,
    depth: Depth = "standard",
    budget: int | None = None,
    only: Filter = NO_FILTER,
) -> Context:
    if depth not in BUDGETS:
        raise WikigraphError(f"There is no depth '{depth}'.{did_you_mean(depth, BUDGETS)}")
    if budget is not None and budget < 1:
        raise WikigraphError("The budget must be at least 1 token.")
    tokens = budget or BUDGETS[depth]
    return index.read(lambda reader: _Writer(reader, rank(reader, question, only), depth, tokens).write())


class _Writer:
    def __init__(self, index: Reader, ranking: Ranking, depth: Depth, budget: int) -> None:
        self._index, self._facts, self._ranking = index, index.facts, ranking
        self._depth, self._budget = depth, budget
        self._left = budget * BYTES_PER_TOKEN
        self._quoted: list[str] = []

    def write(self) -> Context:
        ranking, whole, is_deep = self._ranking, self._left, self._depth == "deep"
        shares = _SHARES[self._depth]
        is_said = ranking.shortfall and (is_deep or not ranking.fits)
        remark = self._take(f"Coverage is thin: {ranking.shortfall}.\n\n") if is_said else ""
        hot = self._take(self._hot(int(whole * shares.hot)))
        if ranking.newest:
            lines = self._take(self._list("Changed last", dict.fromkeys(ranking.newest, ""), self._left))
        else:
            lines = self._take(self._list("Index", self._index_lines(), int(whole * shares.lines)))
        excerpts = self._excerpts(self._left - int(whole * shares.unread)) if self._depth != "quick" else ""
        more = [path for path in ranking.pages or ranking.newest if path not in self._quoted]
        unread = self._take(self._unread(more)) if is_deep and ranking.pages else ""
        text = (remark + hot + lines + excerpts + unread).removesuffix("\n")
        tokens = ceil(byte_size(text) / BYTES_PER_TOKEN)
        return Context(text, tokens, self._budget, self._quoted, more[:_MOST_UNREAD], bool(ranking.shortfall))

    def _take(self, block: str) -> str:
        """The block if the budget still has room for it. All text passes through here."""
        if byte_size(block) > self._left:
            return ""
        self._left -= byte_size(block)
        return block

    def _marks(self, path: str) -> str:
        marks = self._facts.marks(path, _MOST_DOUBTS)
        return f" ({'; '.join(marks)})" if marks else ""

    def _date(self, path: str) -> str:
        return f", {dated}" if (dated := self._facts.dated(path)) else ""

    def _hot(self, room: int) -> str:
        path = self._index.hot
        if not path or room < _SMALLEST_EXCERPT or self._ranking.among is not None:
            return ""
        head = f"## Recent context, from {self._facts.cite(path)}{self._date(path)}\n\n"
        body = "\n".join(body_lines(self._index.compilation, path)).strip()
        body = re.sub(r"\A# .*\n*", "", body)
        body = re.sub(r"(?m)^##? ", "### ", body)  # Its headings go below ours.
        body = trimmed(body, room - byte_size(head) - 2)
        return f"{head}{body}\n\n" if body else ""

    def _index_lines(self) -> dict[str, str]:
        """The index's own lines. Where no page is quoted, the best pages get a line even if it has none."""
        ranked = self._ranking.pages
        entries = self._index.entries(self._ranking.terms, 10 * _MOST_LINES, self._ranking.among)
        unlisted = {*ranked[:_STANDARD_PAGES], *self._ranking.named} if self._depth == "quick" else ()
        best = [path for path in ranked if path in entries or path in unlisted]
        return {path: entries.get(path, "") for path in list(dict.fromkeys([*best, *entries]))[:_MOST_LINES]}

    def _list(self, title: str, written: dict[str, str], room: int) -> str:
        block = head = f"## {title}\n\n"
        for path, text in written.items():
            dated = self._facts.dated(path) if self._depth == "quick" or self._ranking.newest else None
            line = f"- {self._line(path, text)}{self._marks(path)}{f' ({dated})' if dated else ''}\n"
            if byte_size(block + line) < min(room, self._left):
                block += line
        return block + "\n" if block != head else ""

    def _line(self, path: str, written: str) -> str:
        written = _LIST_MARK.sub("", written).strip("| ")
        if "[[" in written:
            return written
        about = _LEADING_LINK.sub("", written) or self._index.description(path)
        about = trimmed(" ".join(about.split()), 300)
        return f"{self._facts.cite(path)}: {about}" if about else self._facts.cite(path)

    def _with_doubters(self, path: str) -> list[str]:
        """The page, then those that supersede or dispute it, and whatever in turn superseded those."""
        group, among = [path], self._ranking.among
        for member in group:
            for _, other, is_successor in self._facts.doubts(member)[:_MOST_DOUBTS]:
                is_new = other not in group and (among is None or other in among)
                if other and is_new and (member == path or is_successor):
                    group.append(other)
            if len(group) >= _STANDARD_PAGES:
                break
        return group[:_STANDARD_PAGES]

    def _choose_pages(self, room: int) -> list[str]:
        """The best pages that the room allows, and those that are named. A page brings its doubters."""
        most = max(1, min(room // _STANDARD_EXCERPT, _STANDARD_PAGES))
        if self._depth == "deep":
            most = max(most, room // _DEEP_EXCERPT)
        chosen: list[str] = []
        for path in self._ranking.pages[: 4 * most]:
            new = [each for each in self._with_doubters(path) if each not in chosen]
            if not chosen or len(chosen) + len(new) <= most:
                chosen += new
            elif path in self._ranking.named and path not in chosen:
                chosen.append(path)
        return list(dict.fromkeys([*chosen, *self._ranking.named]))

    def _excerpts(self, room: int) -> str:
        """Each page gets its best passage, and the rest of the room goes to the best passages of them all."""
        excerpts: list[_Excerpt] = []
        for excerpt in map(self._excerpt, self._choose_pages(room)):
            # The heads are set aside first, so that a long excerpt cannot crowd out a page that disputes it.
            if byte_size(excerpt.head) > room:
                break
            room -= byte_size(excerpt.head)
            excerpt.is_open = True
            excerpts.append(excerpt)
        for number, excerpt in enumerate(excerpts):
            for place in excerpt.offered[:1]:
                room -= excerpt.add(place, room // (len(excerpts) - number), may_cut=True)
        offers = [(each, place) for each in excerpts for place in each.offered[1:]]
        if sum(byte_size(each.passages[place].text) for each, place in offers) > room:
            others, least = self._runners_up([each.path for each in excerpts])
            offers += [(each, at) for each in others for at in each.offered if each.score(at) >= least]
            excerpts += others
        for excerpt, place in sorted(offers, key=lambda offer: -offer[0].score(offer[1])):
            room -= excerpt.add(place, room, may_cut=False)
        self._quoted = [each.path for each in excerpts if each.is_open]
        return self._take("".join(str(each) for each in excerpts if each.is_open))

    def _runners_up(self, chosen: list[str]) -> tuple[list["_Excerpt"], float]:
        """Further pages that may take room from the chosen ones' weaker passages, and the score to reach."""
        others = [
            self._excerpt(path)
            for path in self._ranking.pages[:_MOST_PAGES]
            if path not in chosen and set(self._with_doubters(path)[1:]) <= set(chosen)
        ]
        scores = (score for each in self._ranking.passages.values() for score in each.values())
        return others, _RUNNER_UP * max(scores, default=0)

    def _excerpt(self, path: str) -> "_Excerpt":
        source, cite = self._ranking.reached_from.get(path), self._facts.cite
        via = f", linked with {cite(source)}" if source else ""
        head = f"## {cite(path)}{self._marks(path)}\n\nFrom {printable(path)}{self._date(path)}{via}.\n\n"
        name, scores = self._index.site.link_name(path), self._ranking.passages.get(path, {})
        return _Excerpt(path, head, name, self._index.passages(path), scores)

    def _unread(self, paths: list[str]) -> str:
        head, names = "## Also relevant\n\n", []
        room = self._left - byte_size(f"{head}and {len(paths)} more.\n\n")
        for path in paths:
            name = self._facts.cite(path) + self._marks(path)
            room -= byte_size(name + ", ")
            if room < 0:
                break
            names.append(name)
        if not names:
            return ""
        if len(names) < len(paths):
            names.append(f"and {len(paths) - len(names)} more")
        return f"{head}{', '.join(names)}.\n\n"


class _Excerpt:
    """The passages that are taken from one page, which are printed in the page's order."""

    def __init__(
        self, path: str, head: str, name: str, passages: list[Passage], scores: dict[int, float]
    ) -> None:
        self.path, self.head, self.passages = path, head, passages
        self.offered = worth_quoting(passages, scores)
        self.is_open = False  # Whether its head is paid for.
        self._name, self._scores = name, scores
        self._taken: dict[int, str] = {}
        # A section's heading is paid for once. Two sections may share one, so each is known by its start.
        self._titled: set[int] = set()
        self._starts: list[int] = []
        for place, each in enumerate(passages):
            goes_on = place and passages[place - 1].heading == each.heading
            self._starts.append(self._starts[-1] if goes_on else place)

    def score(self, place: int) -> float:
        return self._scores.get(place, 0)

    def add(self, place: int, room: int, *, may_cut: bool) -> int:
        """Returns the bytes that it took."""
        passage = self.passages[place]
        start = self._starts[place]
        markup = 2 if start in self._titled else byte_size(self._title(passage)) + 2
        markup += 0 if self.is_open else byte_size(self.head)
        if not may_cut and byte_size(passage.text) + markup > room:
            return 0
        if not (text := trimmed(passage.text, room - markup)):
            return 0
        self._taken[place], self.is_open = text, True
        self._titled.add(start)
        return markup + byte_size(text)

    def _title(self, passage: Passage) -> str:
        return (
            f"### {printable(shorten(passage.heading))}\n\n"
            if passage.heading not in ("", self._name)
            else ""
        )

    def __str__(self) -> str:
        text, above = self.head, ""
        for place, quoted in sorted(self._taken.items()):
            passage = self.passages[place]
            text += (self._title(passage) if passage.heading != above else "") + quoted + "\n\n"
            above = passage.heading
        return text
