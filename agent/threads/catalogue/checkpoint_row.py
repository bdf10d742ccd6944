"""A light row for each checkpoint, so that a timeline need not load any state."""

import re
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.runnables import RunnableConfig

from ...text.preview import preview
from .id_internals import time_of

NOT_NODES = ("input", "fork", "update", "copy")  # what else can make a checkpoint


@dataclass(frozen=True)
class CheckpointRow:
    id: str
    parent: str | None
    step: int
    node: str  # what made it: its nodes, or one of NOT_NODES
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
        self.last = base

    def follow(
        self,
        checkpoint_id: str,
        metadata: Mapping[str, Any],
        next_nodes: Sequence[str],
        messages: Sequence[BaseMessage],
        node: str | None = None,
    ) -> NewCheckpoint | None:
        last = self.last
        if last and last.id == checkpoint_id:
            return None
        before = {message.id: message for message in self.messages}
        added = [m for m in messages if (old := before.get(m.id)) is not m and old != m]
        # LangGraph does not say which node made a checkpoint, but the one before says what is next.
        node = node or (last.next if last and metadata["source"] == "loop" else None)
        node = node or str(metadata["source"])
        self.last = CheckpointRow(
            id=checkpoint_id,
            parent=last.id if last else None,
            step=int(metadata["step"]),
            node=node,
            next=name_nodes(next_nodes),
            added=_describe(added, node, self._approval_node),
            message_count=len(messages),
            created_at=min(time_of(checkpoint_id), time.time()),
        )
        self.messages = list(messages)
        self.saved.append(NewCheckpoint(self.last, added, self.messages))
        return self.saved[-1]


def name_nodes(nodes: Sequence[str]) -> str | None:
    """Such as `plan, search ×3`. None for no nodes."""
    names = {name: f"{name} (node)" if name in NOT_NODES else name for name in nodes}
    counts = Counter(map(names.__getitem__, nodes))
    return ", ".join(name if n == 1 else f"{name} ×{n}" for name, n in counts.items()) or None


def nodes_in(names: str | None) -> list[str]:
    """The reverse of `name_nodes`, with each node once."""
    return [
        re.sub(r"( \(node\))?( ×\d+)?$", "", name) for name in (names or "").split(", ") if name
    ]


def config_for(
    thread_key: str, checkpoint: str | None = None, subgraph: str = ""
) -> RunnableConfig:
    address = {"thread_id": thread_key, "checkpoint_ns": subgraph}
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
