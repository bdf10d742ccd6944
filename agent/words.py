"""Text as the words that carry its meaning, for keyword search and for spotting repeats."""

import re
import threading
import unicodedata
from functools import lru_cache
from hashlib import sha256

from Stemmer import Stemmer

# Scripts written without spaces: Thai, Lao, Japanese, Chinese, and Korean with its suffixes.
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Indic vowel signs are not \w. A trailing + or # keeps C, C++ and C# apart.
_WORD = re.compile(rf"([{UNSPACED}]+)|((?:[^\W_{UNSPACED}]|[\u0900-\u0dff])+[+#]*)")
_SIGN = re.compile(r"(?<!\w)[-−](?=\d)|(?<=\w)-(?!\S)|[<>$€£%]")
_ACCENT = re.compile("[\u0300-\u036f]")

# Words that differ between "I live in Bern" and "The user lives in Bern".
_PERSON = "i me my mine am m s ve is are has have a an the user they their"
_COMMON = (
    f"{_PERSON} you your yours we our us he him his she her it its them this that these those "
    "was were be been being had do does did doing will would shall should can could may might "
    "must what which who whom whose when where why how and or but if so as than then of in on at "
    "to for from by with about into over up out not no t don d ll re there here any some all "
    "very just also too please tell know hello hi thanks thank"
)
PERSON_WORDS = frozenset(_PERSON.split())
COMMON_WORDS = frozenset(_COMMON.split())

_stemmer = Stemmer("english")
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


def any_case(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


def plain_keywords(text: str) -> list[str]:
    return [word for word in _words(text) if word not in COMMON_WORDS]


def keywords(text: str) -> list[str]:
    """Stemmed, so that "lives" finds "live"."""
    return [_stem(word) for word in plain_keywords(text)]


def gist(text: str) -> str:
    """Equal for two wordings of one fact. Order, signs and "not" still count."""
    stems = [_stem(word) for word in _words(text) if word not in PERSON_WORDS]
    stems += _SIGN.findall(text)
    return sha256((" ".join(stems) or text).encode()).hexdigest()[:16]
