"""Asks a model for the lasting facts in one message, and keeps those that it can back up."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import BaseMessage
from pydantic import BaseModel, ValidationError

from .. import wording
from ..errors import ModelError
from ..models.line import Ticket
from ..models.registry import ModelInfo, Models
from ..models.streaming import read_reply
from ..state import ending_of
from ..stopping import StoppedError, StopSignal
from .evidence import (
    claims_in,
    closest,
    is_about_the_user,
    is_faithful,
    may_be_translated,
    overlap,
    straighten,
)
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
    reply = await read_reply(bound, prompt, model, models, stop, Ticket(background=True))
    if ending_of(reply) == "stopped":
        raise StoppedError
    return supported_facts(reply.text, message, " ".join(earlier.text for earlier in prompt[1:-1]))


def supported_facts(reply: str, message: str, conversation: str) -> list[Fact]:
    try:
        facts = Facts.model_validate_json(reply).facts
    except ValidationError:
        raise ModelError("The model did not answer in the form that was asked for.") from None
    kept = []
    for fact in facts[:MAX_FACTS]:
        quote = straighten(fact.quote).strip(" \"'.!").casefold()
        claims = [
            claim
            for claim in claims_in(message)
            if overlap(claim, quote) and is_about_the_user(claim, message)
        ]
        if quote not in straighten(message).casefold() or not claims:
            continue
        claim = closest(claims, fact.fact) or next(filter(may_be_translated, claims), "")
        # Where the model's wording cannot be trusted, the user's own can.
        if claim and not is_faithful(fact.fact, claim, message, conversation, fact.replaces):
            fact.fact = claim
        if claim and len(fact.fact) <= MAX_FACT_LENGTH:
            kept.append(fact)
    return kept
