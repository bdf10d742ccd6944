"""Token counts without a tokenizer. Ollama's own counts correct them: see `Budget` in window.py."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache

from langchain_core.messages import AIMessage, BaseMessage

FRAME_TOKENS = 6  # what a chat template puts around each message

# Plain ASCII: a token is a short word, or one digit, sign or line break.
_SHORT = re.compile(r"[A-Z]?[a-z]{1,6}|[A-Z]{1,2}|[!-~]|\n| {2,8}|\t")
# Tokens for each character beyond that, near what tokenizers of 100,000 words or more need.
_RATES = {
    re.compile("[a-z]{10,}"): 0.2,  # very long words are rarely English, and split finer
    re.compile("[\u0080-\u036f]+"): 1.3,  # an accented letter cuts its word in two
    re.compile("[\u0370-\u07ff]+"): 0.5,  # Greek, Cyrillic, Hebrew, Arabic
    re.compile("[\u0800-\u1fff]+"): 0.85,  # Indic scripts, Thai
    re.compile("[\u2000-\uffff]+"): 1.0,  # Chinese, Japanese, Korean, signs
    re.compile("[\U00010000-\U0010ffff]+"): 3.0,  # emoji
}


@lru_cache(maxsize=2048)
def count_tokens(text: str) -> int:
    more = sum(rate * len("".join(kind.findall(text))) for kind, rate in _RATES.items())
    return len(_SHORT.findall(text)) + math.ceil(more)


def size_of(messages: Sequence[BaseMessage]) -> int:
    size = 0
    for message in messages:
        size += FRAME_TOKENS + count_tokens(message.text)
        for call in message.tool_calls if isinstance(message, AIMessage) else ():
            size += 2 * FRAME_TOKENS + count_tokens(str(call["args"]))
    return size


def start_of(text: str, tokens: int) -> str:
    """As much of a text as fits."""
    while (size := count_tokens(text)) > tokens:
        text = text[: len(text) * tokens // size]
    return text
