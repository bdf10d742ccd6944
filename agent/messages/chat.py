"""Taking a list of messages apart."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from ..text.storable import storable
from .notes import notes_of


def split_summary(
    messages: Sequence[BaseMessage],
) -> tuple[SystemMessage | None, list[BaseMessage]]:
    if messages and isinstance(messages[0], SystemMessage) and "fold" in notes_of(messages[0]):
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


ROLES = {"system": "system", "human": "user", "ai": "assistant", "tool": "tool"}


def plain_message(message: BaseMessage) -> dict[str, Any]:
    """As JSON. Stored requests hold a hash of this, so it must never change."""
    calls = message.tool_calls if isinstance(message, AIMessage) else []
    fields = {
        "role": ROLES[message.type],
        "content": str(message.text),
        "tool_name": message.name if message.type == "tool" else None,
        "tool_calls": [
            {"function": {"name": c["name"], "arguments": storable(c["args"])}} for c in calls
        ],
    }
    return {name: value for name, value in fields.items() if value}
