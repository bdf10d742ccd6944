"""Asks a model for the lasting facts in one message, and keeps only those that it can back up.

Small models list whatever is in front of them, so every check here is made in code.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import BaseMessage
from pydantic import BaseModel, ValidationError

from .. import wording
from ..errors import ModelError
from ..models.registry import ModelInfo, Models
from ..models.streaming import read_reply
from ..state import ending_of
from ..stopping import StoppedError, StopSignal
from ..words import keywords
from .record import Memory

MAX_FACTS = 8
MAX_FACT_LENGTH = 300
REPLY_TOKENS = 512


class Fact(BaseModel):
    # The quote comes first, so that the model finds its evidence before it concludes.
    quote: str
    fact: str
    replaces: str = ""


class Facts(BaseModel):
    facts: list[Fact]


_TEXT = {"type": "string", "maxLength": MAX_FACT_LENGTH}
_FACT = {
    "type": "object",
    "properties": dict.fromkeys(Fact.model_fields, _TEXT),
    "required": list(Fact.model_fields),
}
SCHEMA = {
    "type": "object",
    "properties": {"facts": {"type": "array", "items": _FACT, "maxItems": MAX_FACTS}},
    "required": ["facts"],
}

_SENTENCE_END = re.compile(r"(?<=[.!?])\s|。")
_SUPPOSING = re.compile(r"\b(?:if i|if my|imagine|suppose|pretend|i wish|let's say)\b")
_NOT = re.compile(r"\b(?:not|no|never)\b|n't\b")
_ASKING = re.compile(
    r"^\W*(?:what|where|who|which|when|why|how|do|does|did|am|is|are|can|should)\b"
)


def instruction(message: str, known: Sequence[Memory]) -> str:
    facts = "".join(f"- {' '.join(memory.text.split())}\n" for memory in known) or "(none)\n"
    return wording.EXTRACT + wording.KNOWN_HEADING + facts + wording.MESSAGE_HEADING + message


async def extract(
    prompt: Sequence[BaseMessage],
    tools: list[dict[str, Any]],
    message: str,
    models: Models,
    model: ModelInfo,
    stop: StopSignal,
) -> list[Fact]:
    """`prompt` ends with the instruction. The schema makes even a model without tools comply."""
    chat = models.chat(model, temperature=0, format=SCHEMA, num_predict=REPLY_TOKENS)
    # No tool can be called here, but they are part of the prompt that Ollama has cached.
    bound = chat.bind(tools=tools) if tools else chat
    reply = await read_reply(bound, prompt, model.name, models.settings, stop)
    if ending_of(reply) == "stopped":
        raise StoppedError
    return supported_facts(reply.text, message, " ".join(earlier.text for earlier in prompt[1:-1]))


def supported_facts(reply: str, message: str, conversation: str) -> list[Fact]:
    try:
        facts = Facts.model_validate_json(reply).facts
    except ValidationError:
        raise ModelError("The model did not answer in the form that was asked for.") from None
    facts = [fact for fact in facts[:MAX_FACTS] if _is_supported(fact, _plain(message))]
    for fact in facts:
        # Where the wording borrows from the rest of the chat, or loses or gains a "not", keep the
        # user's own words instead.
        added = set(keywords(fact.fact)) - set(keywords(f"{message} {fact.replaces}"))
        flips = bool(_NOT.search(_plain(fact.quote))) != bool(_NOT.search(_plain(fact.fact)))
        if flips or (added and added & set(keywords(conversation))):
            fact.fact = fact.quote
    return facts


def _is_supported(fact: Fact, message: str) -> bool:
    quote = _plain(fact.quote).strip(" \"'.!")
    if not keywords(quote) or quote not in message or len(fact.fact) > MAX_FACT_LENGTH:
        return False
    # A real quote must not carry in a fact from elsewhere: a memory, a tool, or the model's head.
    claimed = set(keywords(fact.fact))
    if not claimed & set(keywords(quote)) or len(claimed & set(keywords(message))) * 2 < len(
        claimed
    ):
        return False
    before, _, after = message.partition(quote)
    before = _SENTENCE_END.split(before)[-1]
    sentence = before + quote + _SENTENCE_END.split(after)[0]
    lead_in = before.rpartition(",")[2].split()
    is_asked = "?" in sentence and (
        quote.endswith("?") or (len(lead_in) <= 3 and _ASKING.match(" ".join([*lead_in, quote])))
    )
    is_denied = _NOT.search(" ".join(lead_in[-2:]))
    return not (is_asked or is_denied or _SUPPOSING.search(sentence))


def _plain(text: str) -> str:
    """Models straighten quotes and change case and spacing when they copy."""
    text = unicodedata.normalize("NFKC", text).translate(str.maketrans("‘’“”", "''\"\""))
    return " ".join(text.casefold().split())
