"""A light row for each checkpoint, so that a timeline need not load any state."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.runnables import RunnableConfig

from ...text.preview import preview
from ..langgraph_internals import time_of


@dataclass(frozen=True)
class CheckpointRow:
    id: str
    parent: str | None
    step: int
    node: str  # what made it: a node, or "input", "fork", "update" or "copy"
    next: str | None  # None at the end of a turn
    added: str  # one line on what it added to the state
    message_count: int  # a state that loads with any other number is damaged
    created_at: float
    turn: int = 0  # given when it is recorded


@dataclass(frozen=True)
class NewCheckpoint:
    """A checkpoint on its way into the catalogue."""

    checkpoint: CheckpointRow
    added: list[BaseMessage]  # new or changed
    messages: Sequence[BaseMessage]


class CheckpointCollector:
    """Collects a run's checkpoints, oldest first."""

    def __init__(
        self, base: CheckpointRow | None, messages: Sequence[BaseMessage], approval_node: str | None
    ) -> None:
        self._approval_node = approval_node
        self.saved: list[NewCheckpoint] = []
        self.messages = messages
        self._last = base

    def follow(
        self,
        checkpoint_id: str,
        metadata: Mapping[str, Any],
        next_nodes: Sequence[str],
        messages: Sequence[BaseMessage],
        node: str | None = None,
    ) -> NewCheckpoint | None:
        last = self._last
        if last and last.id == checkpoint_id:
            return None
        before = {message.id: message for message in self.messages}
        added = [m for m in messages if (old := before.get(m.id)) is not m and old != m]
        # LangGraph does not say which node made a checkpoint, but the one before says what is next.
        node = node or (last.next if last and metadata["source"] == "loop" else None)
        node = node or str(metadata["source"])
        self._last = CheckpointRow(
            id=checkpoint_id,
            parent=last.id if last else None,
            step=int(metadata["step"]),
            node=node,
            next=next(iter(next_nodes), None),
            added=_describe(added, node, self._approval_node),
            message_count=len(messages),
            created_at=min(time_of(checkpoint_id), time.time()),
        )
        self.messages = list(messages)
        self.saved.append(NewCheckpoint(self._last, added, self.messages))
        return self.saved[-1]


def config_for(thread_key: str, checkpoint: str | None = None) -> RunnableConfig:
    address = {"thread_id": thread_key, "checkpoint_ns": ""}
    return {"configurable": address | ({"checkpoint_id": checkpoint} if checkpoint else {})}


def _describe(added: Sequence[BaseMessage], node: str, approval_node: str | None) -> str:
    if not added:
        return ""
    if node == "copy":
        return f"{len(added):,} copied"
    if node == "update":
        return f"Edited: {preview(added[-1].text)}"
    if node == approval_node:
        return "The user's decisions"
    match message := added[-1]:
        case SystemMessage():
            return "Older turns left the state"
        case HumanMessage():
            return f"User: {preview(message.text)}"
        case AIMessage(tool_calls=[_, *_]):
            return preview("Calls " + ", ".join(call["name"] for call in message.tool_calls))
        case AIMessage():
            return f"Reply: {preview(message.text)}"
        case _:
            return f"Result: {preview(' | '.join(result.text for result in added))}"
