"""What the app records on a message, such as when it was sent or which model wrote it.

The notes are kept in `response_metadata`, which LangGraph stores but no model is sent.
"""

import time
from collections.abc import Sequence
from typing import Any, Literal, NotRequired, TypeVar, Unpack, cast

from langchain_core.messages import BaseMessage, HumanMessage
from typing_extensions import TypedDict  # pydantic cannot check typing's before Python 3.12

from ..text.ids import new_id

Ending = Literal["complete", "stopped", "length", "tool_limit", "broken", "waiting", "paused"]


AnyMessage = TypeVar("AnyMessage", bound=BaseMessage)

ENDINGS = {
    "stopped": "Stopped.",
    "length": "The reply ran out of room in the model's window.",
    "tool_limit": "The model made too many tool calls, so the turn was ended.",
    "broken": "The reply broke off.",
    "paused": "The graph has paused before its next node.",
    "waiting": "The turn waits for your answer.",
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
    omitted: NotRequired[list[str]]  # fields that the model's server does not take


class Fold(TypedDict):
    """A fold replaces old messages with a summary. This says where those messages are kept."""

    checkpoint: str  # the last checkpoint whose state held them
    count: int  # how many have left the state, in all folds together
    covers: int  # how many of those the summary has read; the rest were only trimmed
    problem: str | None


class Notes(TypedDict, total=False):
    edited: bool  # by hand, at a checkpoint
    at: float  # when the user sent it, or the tool ran
    # On a user's message:
    first_at: float  # when the message that it is an edit of was sent
    memory: bool  # whether it may be learned from
    is_input: bool  # its text is the JSON of a graph's whole input
    # On a reply:
    model: str
    ending: Ending
    problem: str  # why it broke off
    first_token: float  # seconds until it began
    seconds: float  # and until it ended
    request: Request
    decisions: dict[str, dict[str, Any]]  # what a person decided about each of its tool calls
    # On a tool's result:
    declined: bool
    reused: bool
    # On the summary:
    fold: Fold


def notes_of(message: BaseMessage) -> Notes:
    """The message's own record, not a copy."""
    return cast(Notes, message.response_metadata)


def with_notes(message: AnyMessage, **notes: Unpack[Notes]) -> AnyMessage:
    """A copy of the message, with these notes added."""
    return message.model_copy(update={"response_metadata": notes_of(message) | notes})


def new_question(text: str, *, memory: bool) -> HumanMessage:
    # The flag stays with the message, so switching memory on later does not learn from it.
    return with_notes(HumanMessage(text, id=new_id()), at=time.time(), memory=memory)


def said_at(question: BaseMessage) -> float:
    """Zero if that is not known."""
    return notes_of(question).get("at", 0)


def first_said_at(question: BaseMessage) -> float:
    """An edited question may repeat words from when it was first sent."""
    return notes_of(question).get("first_at") or said_at(question)


def may_learn_from(question: BaseMessage) -> bool:
    return notes_of(question).get("memory", False)


def request_of(message: BaseMessage) -> Request | None:
    return notes_of(message).get("request")


def ending_of(reply: BaseMessage) -> Ending:
    return notes_of(reply).get("ending", "complete")


def fold_of(summary: BaseMessage) -> Fold:
    return notes_of(summary)["fold"]


def folded_count(summary: BaseMessage | None) -> int:
    return fold_of(summary)["count"] if summary else 0


def first_request(turn: Sequence[BaseMessage]) -> Request | None:
    return next(filter(None, map(request_of, turn)), None)
