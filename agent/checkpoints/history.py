"""One thread, as any LangGraph checkpointer holds it.

A checkpoint does not name the nodes that made it, nor those that come next. Both are worked out
here from its channels.
"""

import re
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.graph import END, START, add_messages
from langgraph.types import Send

from ..errors import DamageError, NotFoundError
from ..memory.memory import text_of
from ..messages.values import changed_fields, has_messages, messages_in, plain_value
from ..text.preview import preview
from ..threads.catalogue.checkpoint_row import (
    CheckpointCollector,
    CheckpointRow,
    config_for,
    name_nodes,
)
from ..threads.langgraph_internals import (
    ERROR,
    INTERRUPT,
    PULL,
    PUSH,
    SENDS,
    TRIGGER,
    apply_writes,
    task_id,
    without_snapshot,
)
from ..threads.read_state import UNREADABLE


@dataclass(frozen=True)
class Task:
    """One run of one node."""

    node: str
    writes: list[tuple[str, Any]]  # each field, with the value that the node returned for it
    error: str | None
    interrupts: list[Any]
    subgraphs: list[str]  # the `checkpoint_ns` of each that it ran


@dataclass(frozen=True)
class SavedCheckpoint:
    raw: CheckpointTuple

    @property
    def id(self) -> str:
        return self.raw.checkpoint["id"]

    @property
    def subgraph(self) -> str:
        return str(self.raw.config["configurable"].get("checkpoint_ns", ""))

    @property
    def parent(self) -> str | None:
        config = self.raw.parent_config
        return config["configurable"]["checkpoint_id"] if config else None

    @property
    def step(self) -> int:
        return self.raw.metadata.get("step", 0)

    @property
    def source(self) -> str:
        return self.raw.metadata.get("source", "loop")

    @property
    def sends(self) -> list[Send]:
        checkpoint: Any = self.raw.checkpoint
        sends = checkpoint["channel_values"].get(SENDS) or checkpoint.get("pending_sends") or []
        return [send for send in sends if isinstance(send, Send)]

    @property
    def triggered(self) -> list[str]:
        """The nodes that an edge leads to."""
        nodes = []
        for channel, value in self.raw.checkpoint["channel_values"].items():
            if channel.startswith(("branch:", "start:")) or channel == START:
                nodes.append(channel.rpartition(":")[2])
            elif channel.startswith("join:") and isinstance(value, set):
                _, awaited, node = channel.split(":")
                nodes += [node] if value == {*awaited.split("+")} else []
        return nodes

    @property
    def next(self) -> list[str]:
        return self.triggered + [send.node for send in self.sends]

    @property
    def names_what_is_next(self) -> bool:
        """Before its format 3, a plain edge left no trace of where it leads."""
        return self.raw.checkpoint.get("v", 0) >= 3


class History:
    def __init__(
        self, saver: BaseCheckpointSaver[Any], key: str, namespaces: Callable[[str], list[str]]
    ) -> None:
        self._saver, self.key, self._namespaces = saver, key, namespaces

    def get(self, at: str | None = None, subgraph: str = "") -> SavedCheckpoint:
        """By default the newest."""
        try:
            raw = self._saver.get_tuple(config_for(self.key, at, subgraph))
        except UNREADABLE as error:
            raise DamageError(f"This checkpoint cannot be read ({error!s:.200}).") from error
        if raw is None:
            raise NotFoundError(f"There is no {f'checkpoint {at:.60}' if at else 'such thread'}.")
        if not isinstance(raw.checkpoint, dict) or "channel_values" not in raw.checkpoint:
            raise DamageError("This checkpoint cannot be read without the app's code.")
        return SavedCheckpoint(raw)

    def parent_of(self, saved: SavedCheckpoint) -> SavedCheckpoint | None:
        """None for the first, and if the app that wrote it has pruned the older ones."""
        with suppress(NotFoundError):
            return self.get(saved.parent, saved.subgraph) if saved.parent else None
        return None

    def steps(self, subgraph: str, limit: int | None = None) -> list[SavedCheckpoint]:
        """Newest first."""
        config = config_for(self.key, subgraph=subgraph)
        return [*map(SavedCheckpoint, self._saver.list(config, limit=limit))]

    def values(self, saved: SavedCheckpoint) -> dict[str, Any]:
        """The state. A DeltaChannel's reducer is not stored, so its writes are put in a list."""
        channels = saved.raw.checkpoint["channel_values"]
        values = {name: value for name, value in channels.items() if _is_field(name, value)}
        if deltas := [*saved.raw.metadata.get("counters_since_delta_snapshot", ())]:
            found = self._saver.get_delta_channel_history(config=saved.raw.config, channels=deltas)
            for name, history in found.items():
                values[name] = apply_writes(_gather, history.get("seed"), history["writes"])
        return {name: without_snapshot(value) for name, value in values.items()}

    def nodes_run(self, saved: SavedCheckpoint, parent: SavedCheckpoint) -> list[str]:
        return _nodes_between(parent, saved) + [send.node for send in parent.sends]

    def made_by(self, saved: SavedCheckpoint, parent: SavedCheckpoint | None) -> str:
        """Its nodes, or else how it came about, such as "input", "fork" or "update"."""
        if saved.source != "loop":
            return saved.source
        return name_nodes(self.nodes_run(saved, parent) if parent else []) or "state saved"

    def row(self, at: str) -> CheckpointRow:
        """A checkpoint in brief, as a timeline lists it."""
        parent = self.parent_of(saved := self.get(at))
        before, after = self.values(parent) if parent else {}, self.values(saved)
        old, new = (messages_in(values.get(chat_field(after))) for values in (before, after))
        about, node = {"step": saved.step, "source": saved.source}, self.made_by(saved, parent)
        (collector := CheckpointCollector(None, old, None)).follow(at, about, saved.next, new, node)
        row = collector.saved[-1].checkpoint
        added = row.added or preview(text_of(plain_value(changed_fields(before, after))))
        following = row.next or (None if saved.names_what_is_next else "not recorded")
        return replace(row, parent=saved.parent, added=added, next=following)

    def tasks(self, start: SavedCheckpoint, end: SavedCheckpoint | None = None) -> list[Task]:
        """Those that started from a checkpoint. `end` is the one that they led to, if any."""
        pulled = _nodes_between(start, end) if end else start.triggered
        names = {
            task_id(start.raw, s.node, PUSH, str(i)): s.node for i, s in enumerate(start.sends)
        }
        for node in pulled:
            joins = [c for c in start.raw.checkpoint["channel_versions"] if c.startswith("join:")]
            joins = sorted(channel for channel in joins if channel.endswith(f":{node}"))
            for triggers in ([TRIGGER + node], [TRIGGER + node, *joins], [START]):
                names[task_id(start.raw, node, PULL, *triggers)] = node
        writes: dict[str, list[tuple[str, Any]]] = {}
        for id_, channel, value in start.raw.pending_writes or ():
            writes.setdefault(id_, []).append((channel, value))
        writes.pop(str(uuid.UUID(int=0)), None)  # the answer to an interrupt
        # Older LangGraphs made ids in another way. With one node left over, it is that one.
        unnamed = [id_ for id_ in writes if id_ not in names]
        left = [node for node in pulled if node not in map(names.get, writes)]
        names |= {unnamed[0]: left[0]} if len(unnamed) == len(left) == 1 else {}
        namespaces = self._namespaces(self.key)
        return [
            _task(names.get(id_, "a task"), id_, written, start.subgraph, namespaces)
            for id_, written in writes.items()
            if id_ in names or "__return__" in dict(written) or not any(map(names.get, writes))
        ]

    def with_subgraphs(self, ids: Sequence[str], cut: bool = False) -> Iterator[CheckpointTuple]:
        """These checkpoints, then their subgraphs'. `cut` leaves out what the last one led to."""
        for id_ in ids:
            raw = self.get(id_).raw
            yield raw._replace(pending_writes=[]) if cut and id_ == ids[-1] else raw
        starts = {*(ids[:-1] if cut else ids)}
        for subgraph in filter(None, self._namespaces(self.key)):
            for saved in reversed(self.steps(subgraph)):
                if saved.raw.metadata.get("parents", {}).get("") in starts:
                    yield saved.raw


def chat_field(values: Mapping[str, Any]) -> str:
    """`messages`, or else the first field that holds messages, such as `chat_history`."""
    others = (name for name, value in values.items() if has_messages(value))
    return "messages" if "messages" in values else next(others, "messages")


def _is_field(channel: str, value: Any) -> bool:
    if isinstance(value, str) and value == channel:  # so older LangGraphs said that a node had run
        return False
    is_private = channel.startswith("__") and channel not in (END, "__previous__", "__return__")
    return ":" not in channel and not is_private


def _nodes_between(start: SavedCheckpoint, end: SavedCheckpoint) -> list[str]:
    """A node records the versions of the channels that it has seen, each time that it runs."""
    before, after = (each.raw.checkpoint["versions_seen"] for each in (start, end))
    return [n for n, seen in after.items() if seen and seen != before.get(n) and n != INTERRUPT]


def _task(
    node: str, id_: str, written: list[tuple[str, Any]], outer: str, namespaces: list[str]
) -> Task:
    special, prefix = dict(written), re.escape(f"{outer}|" if outer else "")
    own = re.compile(rf"{prefix}([^|]*:{id_}|{re.escape(node)})(\|\d+)?")
    has_ended = not written or any(c not in (INTERRUPT, ERROR, "__resume__") for c in special)
    interrupts = [] if has_ended else special.get(INTERRUPT) or []
    interrupts = interrupts if isinstance(interrupts, list | tuple) else [interrupts]
    return Task(
        node,
        [(channel, value) for channel, value in written if _is_field(channel, value)],
        str(special[ERROR]) if ERROR in special and not has_ended else None,
        [getattr(interrupt, "value", interrupt) for interrupt in interrupts],
        sorted(filter(own.fullmatch, namespaces)),
    )


def _gather(items: Any, writes: Sequence[Any]) -> list[Any]:
    items = list(items) if isinstance(items, list) else [items] if items else []
    for write in writes:
        new = write if isinstance(write, list) else [write]
        is_chat = has_messages(new) and (not items or has_messages(items))
        items = add_messages(items, new) if is_chat else items + new
    return list(items)
