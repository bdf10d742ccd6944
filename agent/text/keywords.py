"""Text as words, for keyword search and for telling whether two texts are the same."""

import re
import threading
import unicodedata
from functools import lru_cache
from hashlib import sha256

import snowballstemmer

# Scripts written without spaces: Thai, Lao, Japanese, Chinese, and Korean with its suffixes.
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Indic vowel signs are not \w. A trailing + or # keeps C, C++ and C# apart.
_WORD = re.compile(rf"([{UNSPACED}]+)|((?:[^\W_{UNSPACED}]|[\u0900-\u0dff])+[+#]*)")
_ACCENT = re.compile("[\u0300-\u036f]")

_QUOTES = str.maketrans("‘’“”", "''\"\"")

# Keyword search passes over these. They have no part in what is saved.
_COMMON = (
    "i me my mine am m s ve is are has have a an the user they their "
    "you your yours we our us he him his she her it its them this that these those "
    "was were be been being had do does did doing will would shall should can could may might "
    "must what which who whom whose when where why how and or but if so as than then of in on at "
    "to for from by with about into over up out not no t don d ll re there here any some all "
    "very just also too please tell know hello hi thanks thank"
)
COMMON_WORDS = frozenset(_COMMON.split())

_stemmer = snowballstemmer.stemmer("english")
_stemmer_lock = threading.Lock()  # a Stemmer is not safe to share between threads


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))


def _words(text: str) -> list[str]:
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", text)
    words: list[str] = []
    for unspaced, word in _WORD.findall(text.casefold()):
        if word:
            words.append(word)
        else:
            words += [unspaced[i : i + 2] for i in range(max(1, len(unspaced) - 1))]
    return words


def plain_keywords(text: str) -> list[str]:
    return [word for word in _words(text) if word not in COMMON_WORDS]


def keywords(text: str) -> list[str]:
    """Stemmed, so that "lives" finds "live"."""
    return [_stem(word) for word in plain_keywords(text)]


def straighten(text: str) -> str:
    """The same however its quotes, accents and spaces were typed."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_QUOTES).split())


def fingerprint(text: str) -> str:
    """Equal for the very same words, whatever their letter case and closing full stop."""
    return sha256(straighten(text).casefold().rstrip(".!。！").encode()).hexdigest()[:16]


def overlap(first: str, second: str) -> float:
    """The share of the shorter text whose words the other has too. Long words count more."""
    one, other = ({*map(_stem, _words(text))} for text in (first, second))
    shared, *sizes = (sum(map(len, words)) for words in (one & other, one, other))
    return shared / (min(sizes) or 1)
