"""Text as search terms."""

import re
from unicodedata import normalize

# Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean: no spaces between words, or none before endings.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]+"
)
_WORD = re.compile("(?:[^\\W_]|[\u0300-\u036f\u0590-\u0dff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff])+")
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a about an and any are as at be been but by can could did do does for from had has have how i if in "
        "into is it its me my of on or our s should so t tell than that the their them then there these they "
        "this to us was we were what when where which who why will with would you your",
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


def search_terms(question: str) -> list[str]:
    """FTS5 phrases. Each is quoted and holds only letters and digits, so no punctuation is syntax."""
    text = normalize("NFKC", question.encode(errors="replace").decode()).lower()
    pairs = [pair for run in _UNSPACED.findall(text) for pair in _pairs(run)[: max(1, len(run) - 1)]]
    words = _WORD.findall(_UNSPACED.sub(" ", text))
    telling = [word for word in words if word not in _STOP_WORDS]
    terms = [f'"{word}"' for word in (telling if telling or pairs else words)]
    terms += [f'"{pair}"' + "*" * (len(pair) == 1) for pair in pairs]
    return list(dict.fromkeys(terms))[:_MOST_TERMS]
