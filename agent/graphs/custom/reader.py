"""Reads the state of a graph of your own, and lists its checkpoints for the catalogue."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointMetadata
from langgraph.graph import END, START

from ...errors import DamageError, NotFoundError
from ...memory.memory import text_of
from ...messages.notes import with_notes
from ...messages.values import changed_fields, has_messages, messages_in, plain_value
from ...text.preview import preview
from ...text.storable import storable
from ...threads.catalogue.checkpoint_row import (
    CheckpointCollector,
    CheckpointRow,
    NewCheckpoint,
    config_for,
)
from ...threads.catalogue.threads import ThreadRecord
from ...threads.langgraph_internals import Compiled, reusing_messages
from ...threads.read_state import UNREADABLE, Snapshot, StateReader

QUESTION_ID = "question_id"  # in a checkpoint's metadata
AS_NODES = "as_nodes"  # there too: the nodes that an edit was written as
REMOVED = "Messages removed: "  # how the row of such a step begins
OUTPUT = "output"  # the one field of a state that is not an object, as an @entrypoint's may be


def as_fields(values: Any) -> dict[str, Any]:
    if has_messages(values):
        return {"messages": values}
    return values if isinstance(values, dict) else {} if values is None else {OUTPUT: values}


class GraphCollector(CheckpointCollector):
    """It also follows the fields besides `messages`, and knows the turn's question."""

    def __init__(self, base: Snapshot | None, question: HumanMessage | None) -> None:
        super().__init__(base.checkpoint if base else None, base.messages if base else [], None)
        self.values, self.question = base.values if base else {}, question

    def follow_state(
        self, id_: str, metadata: Mapping[str, Any], next_nodes: Sequence[str], values: Any
    ) -> None:
        before, self.values, messages_before = self.values, as_fields(values), self.messages
        messages = messages_in(self.values.get("messages"))
        if (step := self.follow(id_, metadata, next_nodes, messages)) is None:
            return
        row, asked, words = step.checkpoint, [self.question] if self.question else [], step.added
        if row.node == "input":
            words, summary = [*asked], ""
        elif fields := changed_fields(before, self.values):
            summary = text_of(plain_value(fields))
            texts = "\n".join(value for value in fields.values() if isinstance(value, str))
            words = [*words, AIMessage(storable(texts), id=id_)]  # so that a search finds them
            summary = row.added or preview(summary)
        else:
            summary = row.added
        if gone := len({m.id for m in messages_before} - {m.id for m in messages}):
            summary = " · ".join(filter(None, (f"{REMOVED}{gone:,}", summary)))
        self.saved[-1] = NewCheckpoint(replace(row, added=summary), words, asked)


class GraphReader(StateReader):
    _copy: tuple[Compiled, Compiled] | None = None

    @property
    def graph(self) -> Compiled:
        """A copy for reading. It makes no node's input, so a state that is not valid can be read.

        A run must not use it: its messages are shared, and a node might change one."""
        graph = self._adapter.graph
        if self._copy is None or self._copy[0] is not graph:
            nodes = {name: node.copy({"mapper": None}) for name, node in graph.nodes.items()}
            saver = reusing_messages(self._checkpointer)
            self._copy = graph, graph.copy({"checkpointer": saver, "nodes": nodes})
        return self._copy[1]

    async def snapshot(self, record: ThreadRecord, checkpoint_id: str) -> Snapshot:
        row = await asyncio.to_thread(self.checkpoint, record, checkpoint_id)
        return await self._snapshot(record, row)

    async def step_past_damage(self, record: ThreadRecord, at: str | None) -> None:
        """Nothing is ever written into someone's thread but what their graph writes."""

    def collector(self, base: Snapshot | None, question: HumanMessage | None) -> GraphCollector:
        return GraphCollector(base, question)

    async def unrecorded(
        self, record: ThreadRecord, announced: Sequence[NewCheckpoint] = ()
    ) -> list[NewCheckpoint]:
        ids: list[str] = []
        places = {step.checkpoint.id: n for n, step in enumerate(announced)}
        config: RunnableConfig | None = config_for(record.key)
        while config and (saved := await self._checkpointer.aget_tuple(config)):
            if (id_ := saved.checkpoint["id"]) in places:  # a run saves its checkpoints in order
                return await self.rows_for(record, ids[::-1], announced[: places[id_] + 1])
            if await asyncio.to_thread(self._checkpoints.get, record, id_):
                break
            ids.append(id_)
            config = saved.parent_config
        return await self.rows_for(record, ids[::-1])

    async def rows_for(
        self, record: ThreadRecord, ids: Sequence[str], earlier: Sequence[NewCheckpoint] = ()
    ) -> list[NewCheckpoint]:
        """For saved checkpoints of any branches. Parents must come first."""
        found = {step.checkpoint.id: step for step in earlier}
        collector, last = GraphCollector(None, None), None
        for id_ in ids:
            state = await self.graph.aget_state(config_for(record.key, id_))
            parent = (state.parent_config or {}).get("configurable", {}).get("checkpoint_id")
            if parent != last:
                known = await asyncio.to_thread(self._checkpoints.get, record, parent or "")
                row = found[parent].checkpoint if parent in found else known
                base = await self._snapshot(record, row) if row else None
                asked = found[parent].messages if parent in found else []
                collector = GraphCollector(base, cast(HumanMessage, asked[0]) if asked else None)
            metadata: Mapping[str, Any] = state.metadata or {}
            if metadata["source"] == "input":
                collector.question = await self.question_at(record, id_)
            collector.follow_state(id_, metadata, [task.name for task in state.tasks], state.values)
            found[last := id_] = collector.saved[-1]
        return [*found.values()]

    async def question_at(self, record: ThreadRecord, at: str) -> HumanMessage:
        """What was sent to the graph, from its input checkpoint."""
        saver: Any = self.graph.checkpointer
        if (raw := await saver.aget_tuple(config_for(record.key, at))) is None:
            raise NotFoundError(f"The thread {record.thread_id} has been cleared or deleted.")
        id_ = str(dict(raw.metadata).get(QUESTION_ID, at))
        return question_in(raw.checkpoint["channel_values"].get(START), id_)

    async def _snapshot(self, record: ThreadRecord, row: CheckpointRow) -> Snapshot:
        try:
            state = await self.graph.aget_state(config_for(record.key, row.id))
        except UNREADABLE as error:
            raise DamageError(
                f"Step {row.step} of the thread {record.thread_id} cannot be read by this graph "
                f"({type(error).__name__}: {error!s:.200})."
            ) from error
        if state.metadata is None:
            raise NotFoundError(f"The thread {record.thread_id} has been cleared or deleted.")
        values, metadata = as_fields(state.values), own_metadata(state.metadata)
        return Snapshot(row, messages_in(values.get("messages")), metadata, values)


async def written_fields(
    saver: Any, key: str, start: str | None, end: str, values: Mapping[str, Any]
) -> dict[str, Any]:
    """Those that were written between two checkpoints, even with the value that they had."""

    async def versions(at: str | None) -> Any:
        saved = await saver.aget_tuple(config_for(key, at)) if at else None
        return saved.checkpoint["channel_versions"] if saved else {}

    before, after = await versions(start), await versions(end)
    whole = next((name for name in (END, "__root__") if name in after), None)  # one for all fields
    channels = {name: whole or name for name in values if name != "messages"}
    return {
        n: values[n] for n, channel in channels.items() if before.get(channel) != after.get(channel)
    }


def own_metadata(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """LangGraph also copies the run's config there, which may hold a secret."""
    names = {*CheckpointMetadata.__annotations__, QUESTION_ID, AS_NODES}
    return {"source": "loop"} | {name: value for name, value in metadata.items() if name in names}


def question_in(given: Any, id_: str) -> HumanMessage:
    """A graph's input as the chat shows it: a message's text, or else its JSON."""
    chat = given["messages"] if isinstance(given, dict) and {*given} == {"messages"} else given
    if isinstance(chat, str):
        return HumanMessage(chat, id=id_)
    if chat is not given or has_messages(given):
        last = messages_in(chat)[-1:]
        if last and last[0].type == "human":
            has_id = isinstance(chat, list) and getattr(chat[-1], "id", None)
            return HumanMessage(last[0].text, id=last[0].id if has_id else id_)
    text = json.dumps(plain_value(given), ensure_ascii=False)
    return with_notes(HumanMessage(text, id=id_), is_input=True)
