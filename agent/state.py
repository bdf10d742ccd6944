"""The state of the graph, which is what each checkpoint saves."""

from collections.abc import Sequence
from typing import Annotated, Any, TypedDict

from langchain_core.messages import BaseMessage, RemoveMessage, SystemMessage, convert_to_messages
from langgraph.channels import DeltaChannel
from langgraph.graph.message import REMOVE_ALL_MESSAGES


def merge_messages(messages: list[BaseMessage], writes: Sequence[Any]) -> list[BaseMessage]:
    """The reducer: a new id is appended, a known id is replaced, a RemoveMessage removes."""
    by_id = {message.id: message for message in messages}
    for write in writes:
        for message in convert_to_messages(write if isinstance(write, list) else [write]):
            if not isinstance(message, RemoveMessage):
                by_id[message.id] = message
            elif message.id == REMOVE_ALL_MESSAGES:
                by_id.clear()
            else:
                by_id.pop(message.id, None)
    # The summary replaces the oldest messages, so it comes first.
    return sorted(by_id.values(), key=lambda message: not isinstance(message, SystemMessage))


class State(TypedDict):
    # DeltaChannel stores only what each step added. With `add_messages`, every checkpoint
    # would hold the whole conversation again.
    messages: Annotated[list[BaseMessage], DeltaChannel(merge_messages)]
