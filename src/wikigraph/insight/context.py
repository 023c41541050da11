"""What to read for a question, within a budget of tokens."""

import re
from contextlib import closing
from math import ceil
from typing import Literal, NamedTuple

import msgspec

from wikigraph.base.errors import WikigraphError, did_you_mean
from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.text import printable, shorten
from wikigraph.graph.compilation import Compilation
from wikigraph.insight.indexing import HOT_PAGE, SUPERSEDED_BY
from wikigraph.insight.passages import PROPERTIES_LINE, Passage, body_lines, byte_size, trimmed
from wikigraph.insight.ranking import Ranking, rank
from wikigraph.insight.search_index import SearchIndex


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
    compilation: Compilation, question: str, depth: Depth = "standard", budget: int | None = None
) -> Context:
    if depth not in BUDGETS:
        raise WikigraphError(f"There is no depth '{depth}'.{did_you_mean(depth, BUDGETS)}")
    if budget is not None and budget < 1:
        raise WikigraphError("The budget must be at least 1 token.")
    if not question.strip():
        raise WikigraphError("The question is empty. Say what you want to know.")
    with closing(SearchIndex(compilation)) as index:
        return _Writer(compilation, index, rank(index, question), depth, budget or BUDGETS[depth]).write()


class _Writer:
    def __init__(
        self, compilation: Compilation, index: SearchIndex, ranking: Ranking, depth: Depth, budget: int
    ) -> None:
        self._compilation, self._index, self._ranking = compilation, index, ranking
        self._depth, self._budget = depth, budget
        self._left = budget * BYTES_PER_TOKEN
        self._quoted: list[str] = []

    def write(self) -> Context:
        ranking, whole, is_deep = self._ranking, self._left, self._depth == "deep"
        shares = _SHARES[self._depth]
        remark = self._take(self._remark()) if not ranking.pages or (ranking.thin and is_deep) else ""
        hot = self._take(self._hot(int(whole * shares.hot)))
        lines = self._take(self._index_lines(min(self._left, int(whole * shares.lines))))
        excerpts = self._excerpts(self._left - int(whole * shares.unread)) if self._depth != "quick" else ""
        more = [path for path in ranking.pages if path not in self._quoted]
        unread = self._take(self._unread(more)) if is_deep else ""
        text = (hot + lines + excerpts + unread + remark).removesuffix("\n")
        tokens = ceil(byte_size(text) / BYTES_PER_TOKEN)
        return Context(text, tokens, self._budget, self._quoted, more[:_MOST_UNREAD], ranking.thin)

    def _take(self, block: str) -> str:
        """The block if the budget still has room for it. All text passes through here."""
        if byte_size(block) > self._left:
            return ""
        self._left -= byte_size(block)
        return block

    def _cite(self, path: str) -> str:
        return printable(f"[[{self._compilation.site.link_name(path)}]]")

    def _marks(self, path: str) -> str:
        doubts = self._index.doubts(path)
        marks = [
            f"{each.mark} {self._cite(each.other)}" if each.other else each.mark
            for each in doubts[:_MOST_DOUBTS]
        ]
        if len(doubts) > _MOST_DOUBTS:
            marks.append("and others")
        return f" ({'; '.join(marks)})" if marks else ""

    def _remark(self) -> str:
        if not self._ranking.pages:
            cause = "no page matches the question"
        elif self._ranking.absent:
            cause = f"no page mentions {shorten(', '.join(self._ranking.absent))}"
        else:
            cause = "few pages match the question"
        return f"Coverage is thin: {cause}.\n\n"

    def _hot(self, room: int) -> str:
        path = self._compilation.site.top_page(HOT_PAGE)
        if not path or room < _SMALLEST_EXCERPT:
            return ""
        head = f"## Recent context, from {self._cite(path)}\n\n"
        body = "\n".join(body_lines(self._compilation, path)).strip()
        body = re.sub(r"\A# .*\n*", "", body)
        body = re.sub(r"(?m)^##? ", "### ", body)  # Its headings go below ours.
        body = trimmed(body, room - byte_size(head) - 2)
        return f"{head}{body}\n\n" if body else ""

    def _index_lines(self, room: int) -> str:
        """The index's own lines where it has them, and lines like them for the best pages that it lacks."""
        entries = self._index.entries(self._ranking.terms, 10 * _MOST_LINES)
        ranked = self._ranking.pages
        best = [path for place, path in enumerate(ranked) if path in entries or place < _STANDARD_PAGES]
        block = head = "## Index\n\n"
        for path in list(dict.fromkeys([*best, *entries]))[:_MOST_LINES]:
            line = f"- {self._index_line(path, entries.get(path, ''))}{self._marks(path)}\n"
            if byte_size(block + line) < room:
                block += line
        return block + "\n" if block != head else ""

    def _index_line(self, path: str, written: str) -> str:
        written = _LIST_MARK.sub("", written).strip("| ")
        if "[[" in written:
            return written
        about = _LEADING_LINK.sub("", written) or self._index.description(path)
        about = trimmed(" ".join(about.split()), 300)
        return f"{self._cite(path)}: {about}" if about else self._cite(path)

    def _with_doubters(self, path: str) -> list[str]:
        """The page, then those that supersede or dispute it, and whatever in turn superseded those."""
        group = [path]
        for member in group:
            for mark, other in self._index.doubts(member)[:_MOST_DOUBTS]:
                if other and other not in group and (member == path or mark == SUPERSEDED_BY):
                    group.append(other)
            if len(group) >= _STANDARD_PAGES:
                break
        return group[:_STANDARD_PAGES]

    def _choose_pages(self, room: int) -> list[str]:
        """The best pages that the room allows. A page and its doubters come together or not at all."""
        most = max(1, min(room // _STANDARD_EXCERPT, _STANDARD_PAGES))
        if self._depth == "deep":
            most = max(most, room // _DEEP_EXCERPT)
        chosen: list[str] = []
        for path in self._ranking.pages[: 4 * most]:
            new = [each for each in self._with_doubters(path) if each not in chosen]
            if not chosen or len(chosen) + len(new) <= most:
                chosen += new
        return chosen

    def _excerpts(self, room: int) -> str:
        """The best page gets a double share of the room, and each page leaves on what it spares."""
        chosen = self._choose_pages(room)
        heads = {path: self._head(path) for path in chosen}
        # The heads are set aside first, so that a long excerpt cannot crowd out the page that disputes it.
        room -= sum(map(byte_size, heads.values()))
        text, shares_left = "", len(chosen) + 1
        for path in chosen:
            shares = 2 if path == chosen[0] else 1
            body = self._sections(path, room * shares // shares_left)
            room, shares_left = room - byte_size(body), shares_left - shares
            if excerpt := self._take(heads[path] + body):
                self._quoted.append(path)
                text += excerpt
            elif path == chosen[0]:
                break
        return text

    def _head(self, path: str) -> str:
        source = self._ranking.reached_from.get(path)
        via = f", linked with {self._cite(source)}" if source else ""
        return f"## {self._cite(path)}{self._marks(path)}\n\nFrom {printable(path)}{via}.\n\n"

    def _sections(self, path: str, room: int) -> str:
        """The passages that match best, then the page's opening, put back in the page's order."""
        matching = self._ranking.passages.get(path, [])
        opening = self._index.opening(path, 1 if matching else 3)
        taken: dict[int, Passage] = {}
        for passage in _worth_quoting(matching) + _worth_quoting(opening):
            fits = room - byte_size(_title(passage.heading)) - 2
            if passage.line in taken or (taken and fits < _SMALLEST_EXCERPT):
                continue
            if text := trimmed(passage.text, fits):
                taken[passage.line] = passage._replace(text=text)
                room = fits - byte_size(text)
        text, above = "", self._compilation.site.link_name(path)
        for _, passage in sorted(taken.items()):
            text += (_title(passage.heading) if passage.heading != above else "") + passage.text + "\n\n"
            above = passage.heading or above
        return text

    def _unread(self, paths: list[str]) -> str:
        head, names = "## Also relevant\n\n", []
        room = self._left - byte_size(f"{head}and {len(paths)} more.\n\n")
        for path in paths:
            name = self._cite(path) + self._marks(path)
            room -= byte_size(name + ", ")
            if room < 0:
                break
            names.append(name)
        if not names:
            return ""
        if len(names) < len(paths):
            names.append(f"and {len(paths) - len(names)} more")
        return f"{head}{', '.join(names)}.\n\n"


def _title(heading: str) -> str:
    return f"### {printable(shorten(heading))}\n\n" if heading else ""


def _worth_quoting(passages: list[Passage]) -> list[Passage]:
    """Frontmatter mostly repeats the title and the links, so it is quoted only if it comes first."""
    return passages[:1] + [each for each in passages[1:] if each.line != PROPERTIES_LINE]
