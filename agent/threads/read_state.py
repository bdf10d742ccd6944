"""Reads a thread's state. If messages are missing it raises, instead of showing a shorter chat."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage
from langgraph.checkpoint.base import BaseCheckpointSaver, PendingWrite

from ..errors import DamageError, NotFoundError
from ..messages.chat import split_summary, split_turns
from ..messages.notes import fold_of, folded_count
from ..text.html_table import html_table
from .catalogue.checkpoint_row import CheckpointCollector, CheckpointRow, NewCheckpoint, config_for
from .catalogue.checkpoints import CheckpointTable
from .catalogue.threads import ThreadRecord
from .graph_adapter import GraphAdapter
from .langgraph_internals import AS_COPY, apply_writes

UNREADABLE = (ValueError, TypeError, LookupError, AttributeError, NotImplementedError)
MESSAGES_SHOWN = 40


@dataclass(frozen=True)
class Snapshot:
    """What LangGraph holds at one checkpoint."""

    checkpoint: CheckpointRow
    messages: list[BaseMessage]
    metadata: dict[str, Any]
    values: dict[str, Any]  # every field of the state

    def as_html(self) -> str:
        step, recent = self.checkpoint, self.messages[-MESSAGES_SHOWN:]
        rows: list[tuple[str, object]] = []
        if earlier := len(self.messages) - len(recent):
            rows.append(("…", f"{earlier:,} earlier messages"))
        for message in recent:
            calls = [f"{c['name']}({c['args']})" for c in getattr(message, "tool_calls", ())]
            rows.append((message.type, "\n".join(filter(None, [message.text, *calls]))))
        rows += [(k, v) for k, v in self.values.items() if k != "messages" or not self.messages]
        caption = f"Step {step.step}, after {step.node}. Next: {step.next or 'nothing'}."
        return html_table(caption, ["Message or field", "Content"], rows)

    _repr_html_ = as_html  # for a notebook


@dataclass(frozen=True)
class Transcript:
    """The last turns of a chat, including those that a summary has replaced in the state."""

    messages: Sequence[BaseMessage] = ()
    earlier: int = 0  # how many messages come before these
    summary: BaseMessage | None = None
    checkpoint: CheckpointRow | None = None
    damage: str | None = None  # why the messages before these cannot be read

    def through(self, message_id: str) -> "Transcript":
        """A whole transcript, cut off after the turn that holds this message."""
        kept: list[BaseMessage] = []
        for turn in split_turns(self.messages):
            kept += turn
            if any(message.id == message_id for message in turn):
                # Drop the summary if it also covers turns after the cut.
                summary = self.summary if folded_count(self.summary) < len(kept) else None
                return replace(self, messages=kept, summary=summary)
        raise NotFoundError(f"This branch has no message {message_id}.")


@dataclass
class StateReader:
    _adapter: GraphAdapter
    _checkpointer: BaseCheckpointSaver[str]
    _checkpoints: CheckpointTable

    def checkpoint(self, record: ThreadRecord, checkpoint_id: str) -> CheckpointRow:
        if (checkpoint := self._checkpoints.get(record, checkpoint_id)) is None:
            # LangGraph would start from an empty state, and the chat would look wiped.
            thread = f"The thread {record.thread_id}"
            raise NotFoundError(f"{thread} has no checkpoint {checkpoint_id:.60}.")
        return checkpoint

    async def snapshot(self, record: ThreadRecord, checkpoint_id: str) -> Snapshot:
        checkpoint = await asyncio.to_thread(self.checkpoint, record, checkpoint_id)
        try:
            state = await self._adapter.graph.aget_state(config_for(record.key, checkpoint_id))
            messages = self._adapter.schema.messages(state.values)
            if state.metadata is not None and len(messages) == checkpoint.message_count:
                return Snapshot(checkpoint, messages, dict(state.metadata), state.values)
            fault = f"{len(messages)} of its {checkpoint.message_count} messages are left"
        except UNREADABLE:
            fault = "a checkpoint cannot be read"
        if await asyncio.to_thread(self._checkpoints.is_being_removed, record, checkpoint_id):
            raise NotFoundError(f"The thread {record.thread_id} has been cleared or deleted.")
        raise DamageError(
            f"The thread {record.thread_id} is damaged at step {checkpoint.step}: {fault}."
        )

    async def transcript(self, record: ThreadRecord, at: str, turns: int | None) -> Transcript:
        """The last `turns` turns, or all. Only as many checkpoints are read as that takes."""
        snapshot = await self.snapshot(record, at)
        summary, messages = split_summary(snapshot.messages)
        link, damage = summary, None
        while link and (turns is None or len(_question_positions(messages)) < turns):
            try:
                before = await self.snapshot(record, fold_of(link)["checkpoint"])
            except DamageError as error:
                damage = str(error)
                break
            older_link, older = split_summary(before.messages)
            messages = older[: folded_count(link) - folded_count(older_link)] + messages
            link = older_link
        starts = _question_positions(messages)
        cut = starts[-turns] if turns and len(starts) > turns else 0
        earlier = folded_count(link) + cut
        return Transcript(messages[cut:], earlier, summary, snapshot.checkpoint, damage)

    async def step_past_damage(self, record: ThreadRecord, at: str | None) -> None:
        """Before it writes, LangGraph reads the newest checkpoint, whichever branch that is on.
        If that one is unreadable, a copy of a good one becomes the newest."""
        try:
            await self._checkpointer.aget_tuple(config_for(record.key))
        except UNREADABLE:
            await self._adapter.graph.aupdate_state(config_for(record.key, at), None, AS_COPY)

    async def all_states(
        self, record: ThreadRecord, rows: Sequence[CheckpointRow]
    ) -> dict[str, list[BaseMessage]]:
        """The state at each checkpoint that is whole, in one pass. `get_state` would replay the
        same writes again for every one of them."""
        saver, schema = self._checkpointer, self._adapter.schema
        states: dict[str, list[BaseMessage]] = {}
        writes: dict[str | None, list[PendingWrite]] = {}
        for row in rows:
            try:
                if (saved := await saver.aget_tuple(config_for(record.key, row.id))) is None:
                    continue
                snapshot = saved.checkpoint["channel_values"].get(schema.messages_key)
                if snapshot is None and row.parent and row.parent not in states:
                    snapshot = (await self.snapshot(record, row.id)).messages
                pending = writes.get(row.parent, []) if snapshot is None else []
                start = states.get(row.parent or "") if snapshot is None else snapshot
                state = apply_writes(schema.reducer, start, pending)
            except (*UNREADABLE, DamageError):
                continue
            if len(state) == row.message_count:
                states[row.id], pending = state, saved.pending_writes or []
                writes[row.id] = [write for write in pending if write[1] == schema.messages_key]
        return states

    def collector(
        self, base: Snapshot | None, question: HumanMessage | None
    ) -> CheckpointCollector:
        """For a run that goes on from `base`."""
        parent, messages = (base.checkpoint, base.messages) if base else (None, [])
        return CheckpointCollector(parent, messages, self._adapter.schema.approval_node)

    async def unrecorded(
        self, record: ThreadRecord, announced: Sequence[NewCheckpoint] = ()
    ) -> list[NewCheckpoint]:
        """The checkpoints that a run saved before it died, which the catalogue has not seen. Those
        that it had `announced` need not be read again."""
        missed, known, schema = [], None, self._adapter.schema
        state = await self._adapter.graph.aget_state(config_for(record.key))
        while state.metadata is not None:
            id_ = state.config["configurable"]["checkpoint_id"]
            if known := await asyncio.to_thread(self._checkpoints.get, record, id_):
                break
            # Asked for by id, a state leaves out writes that no later checkpoint took up.
            missed.append(await self._adapter.graph.aget_state(config_for(record.key, id_)))
            if state.parent_config is None:
                break
            state = await self._adapter.graph.aget_state(state.parent_config)
        before = schema.messages(state.values) if known else []
        collector = CheckpointCollector(known, before, schema.approval_node)
        for state in reversed(missed):
            collector.follow(
                state.config["configurable"]["checkpoint_id"],
                state.metadata or {},
                [task.name for task in state.tasks],
                schema.messages(state.values),
            )
        return collector.saved


def _question_positions(messages: Sequence[BaseMessage]) -> list[int]:
    return [i for i, message in enumerate(messages) if isinstance(message, HumanMessage)]
