"""x"""

import time
from typing import Literal, cast

from langchain_core.messages import BaseMessage, HumanMessage
from typing_extensions import TypedDict  # pydantic cannot check typing's before Python 3.12

from ..text.ids import new_id

Ending = Literal["complete", "stopped", "length", "tool_limit", "broken", "waiting"]


ENDINGS = {
    "stopped": "Stopped.",
    "length": "The reply ran out of room in the model's window.",
    "tool_limit": "The model made too many tool calls, so the turn was ended.",
    "broken": "The reply broke off.",
    "waiting": "A tool call waits for your approval.",
}


class Request(TypedDict):
    """What was sent to the model, by reference, so that no text is stored twice."""

    checkpoint: str  # whose state the prompt was made from
    digest: str  # hash of the prompt, to check a rebuilt one against
    folded: int  # messages that had left that state
    system: str  # hash of the system prompt
    tools: str | None  # hash of the tool schemas, if any were offered
    layout: str  # hash of the fixed words around the messages
    spelled_tools: bool  # whether the system prompt named the tools too
    utc_offset: int  # of the dates in the prompt
    span: list[str]  # ids of the first and last message sent
    left_out: int  # older messages of the state that did not fit
    calls: bool  # whether tool calls and their results were sent
    cuts: dict[str, int]  # call id: how many characters of its long result were sent
    blanked: list[str]  # memory-tool calls sent without their words
    recalled: dict[str, float]  # memory id: score, for those that this turn found or added
    memories: dict[str, int]  # memory id: version, for all that the prompt held
    tokens: int  # our estimate of the prompt's size
    window: int
    reply_tokens: int
    temperature: float
    think: bool | str  # some models take a level


class Fold(TypedDict):
    """Rides on the summary, and says where the messages that it stands for are kept."""

    checkpoint: str  # the last checkpoint whose state held them
    count: int  # how many have left the state, in all folds together
    covers: int  # how many of those the summary has read; the rest were only trimmed
    problem: str | None


def new_question(text: str, *, memory: bool) -> HumanMessage:
    # Marked for good, so that switching memory or learning on later cannot expose this turn.
    notes = {"at": time.time(), "memory": memory}
    return HumanMessage(text, id=new_id(), response_metadata=notes)


def said_at(question: BaseMessage) -> float:
    """Zero if that is not known."""
    return float(question.response_metadata.get("at", 0))


def first_said_at(question: BaseMessage) -> float:
    """An edited question may repeat words from when it was first sent."""
    return float(question.response_metadata.get("first_at") or said_at(question))


def may_learn_from(question: BaseMessage) -> bool:
    return bool(question.response_metadata.get("memory"))


def request_of(message: BaseMessage) -> Request | None:
    return message.response_metadata.get("request")


def ending_of(reply: BaseMessage) -> Ending:
    return cast(Ending, reply.response_metadata.get("ending", "complete"))


def fold_of(summary: BaseMessage) -> Fold:
    return cast(Fold, summary.response_metadata["fold"])


def folded_count(summary: BaseMessage | None) -> int:
    return fold_of(summary)["count"] if summary else 0
