"""The time in LangGraph's checkpoint ids. It is apart from langgraph_internals.py, so that the
catalogue can be read without loading a graph."""

from typing import Any

from langgraph.checkpoint.base import id as checkpoint_ids

UUID_EPOCH = 0x01B21DD213814000  # tenths of microseconds from 1582 to 1970


def time_of(checkpoint_id: str) -> float:
    """In seconds since 1970."""
    return (checkpoint_ids.UUID(checkpoint_id).time - UUID_EPOCH) / 1e7


def keep_ids_above(checkpoint_id: str) -> None:
    """LangGraph makes ids from the clock, and finds ancestors and the newest checkpoint by their
    order. It keeps them rising within a process, but not if the clock goes back between two."""
    ids: Any = checkpoint_ids
    ids._last_v6_timestamp = max(ids._last_v6_timestamp or 0, ids.UUID(checkpoint_id).time)
