"""A light row for each checkpoint, so that a timeline need not load any state."""

from collections.abc import Sequence
from dataclasses import dataclass

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.runnables import RunnableConfig

PREVIEW_LENGTH = 60


@dataclass(frozen=True)
class Checkpoint:
    id: str
    parent: str | None
    step: int
    node: str  # what ran to make it: a node, or "input", "fork" or "update"
    next: str | None  # None at the end of a turn
    added: str  # one line on what it added to the state
    message_count: int  # a state that loads with any other number is damaged
    created_at: float


def config_for(thread_key: str, checkpoint: str | None = None) -> RunnableConfig:
    address = {"thread_id": thread_key, "checkpoint_ns": ""}
    return {"configurable": address | ({"checkpoint_id": checkpoint} if checkpoint else {})}


def preview(text: str, length: int = PREVIEW_LENGTH) -> str:
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def describe_added(messages: Sequence[BaseMessage]) -> str:
    if not messages:
        return ""
    if len(messages) > 1 and any(message.type != "tool" for message in messages):
        return f"{len(messages)} messages"
    match message := messages[0]:
        case SystemMessage():
            return "Older turns left the state"
        case HumanMessage():
            return f"User: {preview(message.text)}"
        case AIMessage(tool_calls=[_, *_]):
            return preview("Calls " + ", ".join(call["name"] for call in message.tool_calls))
        case AIMessage():
            return f"Reply: {preview(message.text)}"
        case _:
            return f"Result: {preview(' | '.join(result.text for result in messages))}"
