"""Text as search terms."""

import re
from collections.abc import Callable
from typing import NamedTuple
from unicodedata import normalize

from wikigraph.base.patterns import lazy_pattern

# Scripts with no spaces between words, or none before endings.
_UNSPACED_LETTERS = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3"  # Thai to Khmer.
_SYLLABLES = "\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U000323af"  # CJK.
_UNSPACED = lazy_pattern(f"(?P<letters>[{_UNSPACED_LETTERS}]+)|[{_SYLLABLES}]+")
# `\w` lacks combining marks, such as the vowels of Indic scripts.
_WORD = lazy_pattern("(?:[^\\W_]|[\u0300-\u036f\u0590-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0dff])+")
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a about an and any are as at be been but by can could did do does for from had has have how i if in "
        "into is it its me my of on or our s should so t tell than that the their them then there these they "
        "this to us was we were what when where which who why will with would you your",
    )
)
_QUESTION_PHRASES = lazy_pattern(
    normalize(
        "NFKC",
        "[为為是]?什[么麼]是?|怎[么麼][样樣]?|如何|哪些|[吗嗎呢]|とは|ですか|คือ|อะไร|อย่างไร|ทำไม|หรือไม่",
    )
)
# A question of these alone asks about time, and has no subject that a passage could be about.
_WHEN = frozenset(
    re.findall(r"\w+", "ago lately latest new newest recent recently since today week weeks yesterday month")
)
_WHAT_HAPPENED = frozenset(
    re.findall(
        r"\w+",
        "added anything change changed changes day days done edited few happened last learn learned modified "
        "page pages past updated updates wiki work worked",
    )
)
_MOST_TERMS = 64
_LONGEST_NAME, _MOST_NAMING_WORDS = 16, 400


def searchable(text: str) -> str:
    """Unspaced scripts become overlapping pairs of characters, which match words without a dictionary."""
    if text.isascii():
        return text
    return _UNSPACED.sub(lambda run: f" {' '.join(_pairs(run[0]))} ", normalize("NFKC", text))


def _pairs(run: str) -> list[str]:
    # The last character stands alone too, so that every character starts some term.
    return [run[index : index + 2] for index in range(len(run))]


def name_words(text: str) -> list[str]:
    """The words that a name is compared by. In an unspaced script, each character is one."""
    text = normalize("NFKC", text)
    return _WORD.findall(text if text.isascii() else _UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", text))


class Mention(NamedTuple):
    """A run of a question's words that may be a page's name."""

    name: str
    start: int
    end: int
    is_sure: bool  # A lone word in lower case may be meant as any word.


class Question:
    """A question's telling words, and its runs of unspaced text."""

    def __init__(self, text: str) -> None:
        self.text = text.encode(errors="replace").decode()
        text = normalize("NFKC", self.text).lower()
        self._words, self._runs = _parts(_QUESTION_PHRASES.sub(" ", text))
        self._words = [word for word in self._words if word not in _STOP_WORDS]
        if not self._words and not self._runs:
            self._words, self._runs = _parts(text)
        self.word_terms = [f'"{word}"' for word in self._words[:_MOST_TERMS]]
        terms = self.word_terms + [term for run in self._runs for term, _ in _windows(run)]
        # FTS5 phrases. Each is quoted and holds only letters and digits, so no punctuation is syntax.
        self.terms = list(dict.fromkeys(terms))[:_MOST_TERMS]

    @property
    def asks_for_news(self) -> bool:
        words = {word for word in self._words if not word.isdigit()}
        is_timed = bool(words & _WHEN) or words == {"changed"}
        return not self._runs and is_timed and words <= _WHEN | _WHAT_HAPPENED and " " in self.text.strip()

    def mentions(self) -> list[Mention]:
        words = name_words(self.text[: 20 * _MOST_NAMING_WORDS])[:_MOST_NAMING_WORDS]
        folded, found = [word.casefold() for word in words], []
        for start, word in enumerate(words):
            is_marked = (start > 0 and not word.islower()) or f"[[{word}" in self.text
            for end in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1):
                if not _STOP_WORDS.issuperset(folded[start:end]):
                    is_sure = is_marked or end > start + 1 or len(self.terms) == 1
                    found.append(Mention(" ".join(folded[start:end]), start, end, is_sure))
        return found

    def coverage(self, occurs: Callable[[str], bool]) -> tuple[float, list[str]]:
        """The share of the question that the wiki has words for, and the parts that it has none for."""
        absent = [word for word in self._words if not occurs(f'"{word}"')]
        shares = [float(word not in absent) for word in self._words]
        for run in self._runs:
            unmatched = list(run[0])
            for term, positions in _windows(run):
                if occurs(term):
                    unmatched[positions] = " " * len(unmatched[positions])
            shares.append(unmatched.count(" ") / len(unmatched))
            absent += [part for part in "".join(unmatched).split() if len(part) > 1]
        return sum(shares) / max(1, len(shares)), absent


def _parts(text: str) -> tuple[list[str], list[re.Match[str]]]:
    words = list(dict.fromkeys(_WORD.findall(_UNSPACED.sub(" ", text))))
    return words[: 2 * _MOST_TERMS], list(_UNSPACED.finditer(text[:1000]))


def _windows(run: re.Match[str]) -> list[tuple[str, slice]]:
    """Each term of a run, with the characters that it covers. Two letters of an alphabet say too little."""
    text = run[0]
    if len(text) == 1:
        return [(f'"{text}"*', slice(0, 1))]
    width = min(len(text), 3 if run["letters"] else 2)
    places = [slice(start, start + width) for start in range(len(text) - width + 1)]
    return [('"' + " ".join(_pairs(text[place])[:-1]) + '"', place) for place in places]
