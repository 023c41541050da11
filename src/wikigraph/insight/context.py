"""What to read for a question, within a budget of tokens."""

import re
from contextlib import closing
from typing import Literal

import msgspec

from wikigraph.base.errors import WikigraphError, did_you_mean
from wikigraph.base.text import printable, shorten
from wikigraph.graph.compilation import Compilation
from wikigraph.insight.ranking import Ranking, rank
from wikigraph.insight.search_index import HOT_PAGE, SearchIndex, body_lines

Depth = Literal["quick", "standard", "deep"]
BUDGETS: dict[Depth, int] = {"quick": 1500, "standard": 3000, "deep": 8000}
BYTES_PER_TOKEN = 4
# The shares of the budget that hot.md and the index lines may take.
_SHARES: dict[Depth, tuple[float, float]] = {
    "quick": (0.55, 1.0),
    "standard": (0.2, 0.12),
    "deep": (0.1, 0.06),
}
_STANDARD_PAGES, _ENOUGH_PAGES = 5, 3
_SMALLEST_EXCERPT, _DEEP_EXCERPT = 160, 1100
_MOST_LINES, _MOST_DOUBTS, _MOST_UNREAD = 20, 3, 40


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


def _size(text: str) -> int:
    return len(text.encode())


def trimmed(text: str, most_bytes: int) -> str:
    """As much of the text as fits, cut between words where it has any, with no code fence left open."""
    text = "\n".join(printable(line.expandtabs(4)) for line in text.split("\n"))
    if _size(text) > most_bytes:
        cut = text.encode()[: max(0, most_bytes - 8)].decode(errors="ignore")
        end = max(cut.rfind("\n"), cut.rfind(" "))
        cut = re.sub(r"\[\[[^\]]*\Z", "", cut[:end] if end > len(cut) * 0.7 else cut).rstrip()
        text = cut + " …" if cut else ""
    if len(re.findall(r"(?m)^ {0,3}```", text)) % 2 and _size(text) + 4 <= most_bytes:
        text += "\n```"
    return text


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
        ranking, whole = self._ranking, self._left
        known = sum(map(self._index.occurs, ranking.terms))
        thin = len(ranking.passages) < _ENOUGH_PAGES or known * 2 <= len(ranking.terms)
        remark = self._take(self._remark() if not ranking.pages or (thin and self._depth == "deep") else "")
        hot_share, lines_share = _SHARES[self._depth]
        # With a small budget the pages matter most, so the preamble gets room only if it can say something.
        hot = self._take(self._hot(int(whole * hot_share)))
        lines = self._take(self._index_lines(min(self._left, int(whole * lines_share))))
        reserve = min(1200, self._left // 6) if self._depth == "deep" else 0
        self._left -= reserve
        excerpts = self._excerpts() if self._depth != "quick" else ""
        self._left += reserve
        more = [path for path in ranking.pages if path not in self._quoted]
        unread = self._take(self._unread(more) if self._depth == "deep" else "")
        text = (hot + lines + excerpts + unread + remark).removesuffix("\n")
        return Context(
            text, -(-_size(text) // BYTES_PER_TOKEN), self._budget, self._quoted, more[:_MOST_UNREAD], thin
        )

    def _take(self, block: str) -> str:
        if _size(block) > self._left:
            return ""
        self._left -= _size(block)
        return block

    def _cite(self, path: str) -> str:
        return printable(f"[[{self._compilation.site.link_name(path)}]]")

    def _marks(self, path: str) -> str:
        doubts = self._index.doubts(path)
        marks = [
            f"{each.mark} {self._cite(each.other)}" if each.other else each.mark
            for each in doubts[:_MOST_DOUBTS]
        ]
        return f" ({'; '.join(marks)}{'; and others' * (len(doubts) > _MOST_DOUBTS)})" if marks else ""

    def _remark(self) -> str:
        if not self._ranking.pages:
            return "Coverage is thin: no page matches the question.\n\n"
        absent = [term.strip('"*') for term in self._ranking.terms if not self._index.occurs(term)]
        cause = f"no page mentions {shorten(', '.join(absent))}" if absent else "few pages match the question"
        return f"Coverage is thin: {cause}.\n\n"

    def _hot(self, room: int) -> str:
        path = self._compilation.site.top_page(HOT_PAGE)
        if not path or room < _SMALLEST_EXCERPT:
            return ""
        head = f"## Recent context, from {self._cite(path)}\n\n"
        body = re.sub(r"\A# .*\n+", "", "\n".join(body_lines(self._compilation, path)).strip())
        body = trimmed(re.sub(r"(?m)^(?=##? )", "#", body), room - _size(head) - 2)
        return f"{head}{body}\n\n" if body else ""

    def _index_lines(self, room: int) -> str:
        """The index's own lines where it has them, and lines like them for the best pages that it lacks."""
        entries = dict(reversed(self._index.entries(self._ranking.terms, 10 * _MOST_LINES)))
        ranked = self._ranking.pages
        paths = [path for place, path in enumerate(ranked) if path in entries or place < _STANDARD_PAGES]
        block = head = "## Index\n\n"
        for path in list(dict.fromkeys([*paths, *reversed(entries)]))[:_MOST_LINES]:
            line = entries.get(path, "")
            if "[[" not in line:
                about = re.sub(r"^[-*+] +|\[[^\]]*\]\([^)]*\)[\s:—–-]*", "", line) or self._index.description(
                    path
                )
                line = self._cite(path) + (f": {shorten(about, 200)}" if about else "")
            line = printable("- " + re.sub(r"^[-*+] +", "", line)) + self._marks(path) + "\n"
            if _size(block + line) < room:
                block += line
        return block + "\n" if block != head else ""

    def _with_doubters(self, path: str) -> list[str]:
        """The page, then those that supersede or dispute it, and whatever in turn superseded those."""
        group = [path]
        for each in group:
            doubts = [
                d
                for d in self._index.doubts(each)[:_MOST_DOUBTS]
                if each == path or d.mark.startswith("super")
            ]
            group += [
                d.other for d in doubts if d.other and d.other not in group and len(group) < _STANDARD_PAGES
            ]
        return group

    def _excerpts(self) -> str:
        is_deep = self._depth == "deep"
        most = max(1, self._left // (_DEEP_EXCERPT if is_deep else 3 * _SMALLEST_EXCERPT))
        most = most if is_deep else min(most, _STANDARD_PAGES)
        chosen: list[str] = []
        for path in self._ranking.pages[: 4 * most]:
            new = [each for each in self._with_doubters(path) if each not in chosen]
            if not chosen or len(chosen) + len(new) <= most:
                chosen += new
        text = ""
        for place, path in enumerate(
            chosen
        ):  # The best page gets a double share, and each leaves on what it spares.
            shares = 2 if place == 0 and chosen[1:] else 1
            if excerpt := self._take(
                self._excerpt(path, self._left * shares // (len(chosen) - place + shares - 1))
            ):
                self._quoted.append(path)
                text += excerpt
        return text

    def _excerpt(self, path: str, room: int) -> str:
        source = self._ranking.reached_from.get(path)
        via = f" Linked with {self._cite(source)}." if source else ""
        head = f"## {self._cite(path)}{self._marks(path)}\n\n{printable(path)}.{via}\n\n"
        room -= _size(head)
        matching = self._ranking.passages.get(path, [])
        pieces: dict[int, str] = {}
        for passage in [*matching, *self._index.opening(path, 1 if matching else 3)]:
            title = f"### {printable(shorten(passage.heading))}\n\n" if passage.heading else ""
            fits = room - _size(title) - 2
            if (
                passage.line not in pieces
                and (fits >= _SMALLEST_EXCERPT or not pieces)
                and (body := trimmed(passage.text, fits))
            ):
                pieces[passage.line] = f"{title}{body}\n\n"
                room -= _size(pieces[passage.line])
        return head + "".join(pieces[line] for line in sorted(pieces))

    def _unread(self, paths: list[str]) -> str:
        for count in range(min(len(paths), _MOST_UNREAD), 0, -1):
            others = f", and {len(paths) - count} more" if count < len(paths) else ""
            listed = ", ".join(self._cite(path) + self._marks(path) for path in paths[:count])
            if _size(block := f"## Also relevant\n\n{listed}{others}.\n\n") <= self._left:
                return block
        return ""
