"""What a checkpoint holds: the messages, and the notes that ride on them.

Notes live in each message's `response_metadata`, which is stored but never sent to a model.
"""

from collections.abc import Sequence
from typing import Annotated, Any, TypedDict

from langchain_core.messages import (
    BaseMessage,
    RemoveMessage,
    SystemMessage,
    convert_to_messages,
)
from langgraph.channels import DeltaChannel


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
