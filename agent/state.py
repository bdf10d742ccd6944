"""What a checkpoint holds: the messages, and the notes that ride on them.

Notes live in each message's `response_metadata`, which is stored but never sent to a model.
"""

import secrets
import time
from collections.abc import Sequence
from typing import Annotated, Any, Literal, cast

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    RemoveMessage,
    SystemMessage,
    convert_to_messages,
)
from langgraph.channels import DeltaChannel
from typing_extensions import TypedDict  # pydantic cannot check typing's before Python 3.12


def merge_messages(messages: list[BaseMessage], writes: Sequence[Any]) -> list[BaseMessage]:
    """The reducer: a new id is appended, a known id is replaced, a RemoveMessage removes."""
    by_id = {message.id: message for message in messages}
    for write in writes:
        for message in convert_to_messages(write if isinstance(write, list) else [write]):
            if isinstance(message, RemoveMessage):
                by_id.pop(message.id, None)
            else:
                by_id[message.id] = message
    # The summary stands for the oldest messages, so it comes first.
    return sorted(by_id.values(), key=lambda message: not isinstance(message, SystemMessage))


class State(TypedDict):
    # DeltaChannel stores what each step added. With `add_messages`, every checkpoint
    # would hold the whole conversation again.
    messages: Annotated[list[BaseMessage], DeltaChannel(merge_messages)]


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


def new_id() -> str:
    return secrets.token_hex(8)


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


def split_summary(
    messages: Sequence[BaseMessage],
) -> tuple[SystemMessage | None, list[BaseMessage]]:
    if messages and isinstance(messages[0], SystemMessage):
        return messages[0], list(messages[1:])
    return None, list(messages)


def split_turns(messages: Sequence[BaseMessage]) -> list[list[BaseMessage]]:
    """A turn is a question with all that answered it, tool calls and results included."""
    turns: list[list[BaseMessage]] = []
    for message in messages:
        if isinstance(message, HumanMessage) or not turns:
            turns.append([])
        turns[-1].append(message)
    return turns


def replies_in(messages: Sequence[BaseMessage]) -> list[AIMessage]:
    return [message for message in messages if isinstance(message, AIMessage)]
