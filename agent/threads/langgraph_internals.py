"""Every use of LangGraph's private interfaces. A test checks that each still behaves as needed."""

from collections.abc import Sequence
from copy import copy
from typing import Any

from langchain_core.messages import BaseMessage
from langgraph.channels import DeltaChannel
from langgraph.checkpoint.base import DeltaChannelHistory, PendingWrite
from langgraph.checkpoint.base import id as checkpoint_ids
from langgraph.graph.state import CompiledStateGraph

Compiled = CompiledStateGraph[Any, Any, Any, Any]

AS_INPUT = "__input__"  # as `as_node`, it writes the checkpoint that holds a run's input
AS_COPY = "__copy__"  # and this one copies a checkpoint
UUID_EPOCH = 0x01B21DD213814000  # tenths of microseconds from 1582 to 1970


def time_of(checkpoint_id: str) -> float:
    """In seconds since 1970."""
    return (checkpoint_ids.UUID(checkpoint_id).time - UUID_EPOCH) / 1e7


def keep_ids_above(checkpoint_id: str) -> None:
    """LangGraph makes ids from the clock, and finds ancestors and the newest checkpoint by their
    order. It keeps them rising within a process, but not if the clock goes back between two."""
    ids: Any = checkpoint_ids
    ids._last_v6_timestamp = max(ids._last_v6_timestamp or 0, ids.UUID(checkpoint_id).time)


def with_known_parent(graph: Compiled, key: str, messages: Sequence[BaseMessage]) -> Compiled:
    """A copy of the graph that takes `messages` for the parent's state. Otherwise LangGraph would
    rebuild that state from the ancestors, for each of an import's thousands of checkpoints."""

    async def history(**_: Any) -> dict[str, DeltaChannelHistory]:
        return {key: {"seed": list(messages), "writes": []}}

    saver: Any = copy(graph.checkpointer)
    saver.aget_delta_channel_history = history
    graph = copy(graph)
    graph.checkpointer = saver
    return graph


def apply_writes(reducer: Any, messages: Any, writes: Sequence[PendingWrite]) -> list[BaseMessage]:
    """The messages after a checkpoint's writes. `messages` may be a stored snapshot, or None."""
    channel = DeltaChannel[list[BaseMessage]](reducer).from_checkpoint(messages)
    channel.replay_writes(writes)
    return list(channel.get())
