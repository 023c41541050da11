"""Text as search terms."""

import re
from collections.abc import Callable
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
_MOST_TERMS = 64


def searchable(text: str) -> str:
    """Unspaced scripts become overlapping pairs of characters, which match words without a dictionary."""
    if text.isascii():
        return text
    return _UNSPACED.sub(lambda run: f" {' '.join(_pairs(run[0]))} ", normalize("NFKC", text))


def _pairs(run: str) -> list[str]:
    # The last character stands alone too, so that every character starts some term.
    return [run[index : index + 2] for index in range(len(run))]


class Question:
    """A question's telling words, and its runs of unspaced text."""

    def __init__(self, text: str) -> None:
        text = normalize("NFKC", text.encode(errors="replace").decode()).lower()
        self._words, self._runs = _parts(_QUESTION_PHRASES.sub(" ", text))
        self._words = [word for word in self._words if word not in _STOP_WORDS]
        if not self._words and not self._runs:
            self._words, self._runs = _parts(text)
        terms = [f'"{word}"' for word in self._words]
        terms += [term for run in self._runs for term, _ in _windows(run)]
        # FTS5 phrases. Each is quoted and holds only letters and digits, so no punctuation is syntax.
        self.terms = list(dict.fromkeys(terms))[:_MOST_TERMS]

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
