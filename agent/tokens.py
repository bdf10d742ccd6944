"""Token counts without a tokenizer. Ollama cuts a long prompt silently, so these err high."""

import re
from functools import lru_cache

# A token is up to six letters of a word, or one digit, sign, line break or non-English letter.
_TOKEN = re.compile(r"[A-Z]?[a-z]{1,6}|[A-Z]{1,2}|\S|\n| {2,8}|\t")
_WIDE = re.compile("[\u0800-\U0010ffff]")  # these often take two


@lru_cache(maxsize=2048)
def count_tokens(text: str) -> int:
    return len(_TOKEN.findall(text)) + (0 if text.isascii() else len(_WIDE.findall(text)))


def clip(text: str, tokens: int) -> str:
    """The start of a text, saying so if there was more."""
    kept = text
    while (size := count_tokens(kept)) > tokens:
        kept = kept[: len(kept) * tokens // size]
    if kept == text:
        return text
    return f"{kept}\n[cut to fit: {len(text) - len(kept):,} more characters]"
