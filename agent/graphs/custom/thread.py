"""One thread of a graph of your own."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, cast

from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage
from langgraph.checkpoint.base import CheckpointTuple

from ...approval import Approval, Interruption
from ...checkpoints.database import Database, DataOnly
from ...checkpoints.history import History, SavedCheckpoint
from ...errors import ConflictError, InputError, NotFoundError
from ...messages.notes import with_notes
from ...messages.values import changed_fields, plain_value
from ...storage.schema import steps as steps_table
from ...text.ids import new_id
from ...text.preview import preview
from ...text.validation import clean_text
from ...thread_options import ThreadOptions
from ...threads.base import MAX_MESSAGE_LENGTH
from ...threads.catalogue.checkpoint_row import CheckpointRow, config_for
from ...threads.catalogue.metadata import Metadata, clean_metadata
from ...threads.catalogue.threads import ThreadRecord
from ...threads.files.export import as_json, markdown_of, to_json, to_markdown
from ...threads.files.validation import as_shape, read_json, title_of
from ...threads.langgraph_internals import declared_classes
from ...threads.read_state import UNREADABLE
from ...threads.runs.run import Run
from ...threads.thread import Thread
from ...threads.time_travel.timeline import clean_tags
from .adapter import EVERY_NODE, CustomAdapter
from .branches import GraphBranches
from .calls import Call, calls_from
from .fields import StateField, input_fields, takes_one_value
from .files import KIND, GraphThreadFile, Labels, pack, unpack
from .reader import GraphReader, own_metadata
from .store_history import StoreItem


@dataclass(frozen=True)
class GraphTurn:
    """One input, and what the graph made of it."""

    question: HumanMessage  # its text, or its JSON
    messages: list[BaseMessage]  # those that the turn added
    fields: dict[str, Any]  # the other fields that it changed
    steps: list[CheckpointRow]  # oldest first

    @property
    def start(self) -> CheckpointRow:
        return self.steps[0]


@dataclass(eq=False, repr=False)
class GraphThread(Thread):
    _reader: GraphReader

    def __post_init__(self) -> None:
        super().__post_init__()
        self.adapter = cast(CustomAdapter, self._graph)
        parts = self._graph.schema, self._tables.turns, self._writer
        self.branches: GraphBranches = GraphBranches(self, *parts)

    def model_in(self, record: ThreadRecord) -> str | None:
        return record.options.model

    def configure(self, **changes: Any) -> None:
        """Set `context`, or `breakpoints`: the nodes to pause before, or "*" for each."""
        self.adapter.reload()
        if others := changes.keys() - {"context", "breakpoints"}:
            raise InputError(f"{', '.join(others)} can be set only for the built-in agent.")
        options, fields = self.options.changed(**changes), self.adapter.context_fields()
        if unknown := {*changes.get("breakpoints", ())} - {*self.adapter.nodes, EVERY_NODE}:
            raise InputError(f"The graph has no node called {', '.join(unknown)}.")
        for name, value in changes.get("context", {}).items():
            if name not in fields:
                allowed = ", ".join(fields) or "nothing"
                raise InputError(f"A thread can set {allowed} in the context, and not {name}.")
            fields[name].convert(value)
        clean_text(json.dumps(options.context, ensure_ascii=False), "A context", MAX_MESSAGE_LENGTH)
        super().configure(**changes)

    def launch(self, record: ThreadRecord, run: Run) -> Run:
        self.adapter.reload()
        return super().launch(record, run)

    def question_for(self, given: Any) -> HumanMessage:
        """Text is a chat message or, for a graph without messages, its only field or its JSON."""
        self.adapter.reload()
        is_input = not (isinstance(given, str) and self.adapter.is_chat)
        if is_input and isinstance(given, str):
            fields = input_fields(self.adapter.graph)
            if takes_one_value(self.adapter.graph) or given.lstrip().startswith("{"):
                given = StateField("The input", dict).parse(given)
            elif len(fields) == 1:
                given = {name: field.parse(given) for name, field in fields.items()}
        text = json.dumps(plain_value(given), ensure_ascii=False) if is_input else given
        question = HumanMessage(clean_text(text, "A message", MAX_MESSAGE_LENGTH), id=new_id())
        self.adapter.input_for(question := with_notes(question, is_input=is_input))
        return question

    def start(self, text: Any, *, at: str | None = None, metadata: Metadata | None = None) -> Run:
        """Takes a message, or the graph's whole input."""
        return self._ask(self.question_for(text), at, metadata)

    def answer(self, value: Any, approval_id: str | None = None) -> Run:
        """Answer the one interrupt that waits. For several, use `answer_each`."""
        waiting = self.approvals.waiting()
        if waiting and len(waiting.interrupts) > 1:
            raise InputError("Several interrupts wait. Answer them by id, with `answer_each`.")
        return self.answer_each({waiting.interrupts[0].id: value} if waiting else {}, approval_id)

    def answer_each(self, values: Mapping[str, Any], approval_id: str | None = None) -> Run:
        """By interrupt id. Those that are left out go on waiting."""
        record = self.existing()
        if (waiting := record.approval) is None or approval_id not in (None, waiting.id):
            raise ConflictError("That interrupt is no longer waiting.")
        if not values or values.keys() - {each.id for each in waiting.interrupts}:
            raise InputError("Name each answer by the id of an interrupt that waits.")
        return self.launch(record, Run.answering(waiting, dict(values)))

    def turns(self, limit: int | None = None, *, at: str | None = None) -> list[GraphTurn]:
        """The last turns, oldest first. They also have messages that the graph has since
        removed."""
        if (record := self.record()) is None or (tip := at or record.head) is None:
            return []
        groups = self._steps_by_turn(record, self.checkpoint(tip).id, limit)
        turns, before = [], self.state(groups[0][0].id)
        if before.checkpoint.node != "input":  # copied from an app that keeps only some checkpoints
            before = replace(before, messages=[], values={})
        states = [self.state(steps[-1].id) for steps in groups]
        now = {message.id: message for message in states[-1].messages}  # with any later edits
        for steps, after in zip(groups, states, strict=True):
            question = HumanMessage("", id=steps[0].id)
            if steps[0].node == "input":
                question = self._loop.call(self._reader.question_at(record, steps[0].id))
            old = {question.id, *(message.id for message in before.messages)}
            added = [now.get(m.id, m) for m in after.messages if m.id not in old]
            if isinstance(edited := now.get(question.id), HumanMessage):
                question = HumanMessage(edited.text, id=edited.id)
            turns.append(
                GraphTurn(question, added, changed_fields(before.values, after.values), steps)
            )
            before = after
        return turns

    def turn_with(self, message_id: str) -> GraphTurn:
        for depth in (8, None):
            for turn in reversed(self.turns(depth)):
                if message_id in (message.id for message in (turn.question, *turn.messages)):
                    return turn
        raise NotFoundError(f"The current branch has no message {message_id}.")

    def calls(self, steps: Sequence[CheckpointRow]) -> list[Call]:
        """The model calls and store calls of the nodes that started from these checkpoints."""
        return calls_from(self._tables.catalogue, self.existing(), [step.id for step in steps])

    def history(self) -> History:
        """For what each node wrote, and for the steps of subgraphs."""
        backend = self.adapter.backend
        return History(backend.checkpointer, self.existing().key, backend.namespaces)

    def store_at(self, at: str, **filters: Any) -> list[StoreItem]:
        return self.adapter.store.history.items(at=self.checkpoint(at).created_at, **filters)

    def fork(
        self, thread_id: str, *, at: str | None = None, through: str | None = None
    ) -> "GraphThread":
        """A new thread with copies of the checkpoints up to `at`, or through a message's turn."""
        record, table = self.existing(), self._tables.checkpoints
        tip = self.turn_with(through).steps[-1].id if through else at or record.head
        path = table.branch(record, self.checkpoint(tip).id, None)[::-1] if tip else []
        has_gone_on = bool(table.where(record, steps_table.c.parent == tip, limit=1))
        saved = self.history().with_subgraphs([step.id for step in path], cut=has_gone_on)
        fork = replace(self, id=thread_id)
        with fork.copying(saved, record.options, self._tables.threads.typed_title(record)):
            return fork

    def copy_from(self, database: Database, thread_id: str, at: str | None = None) -> None:
        """Creates this thread from one in another app's database, up to the checkpoint `at`."""
        declared = declared_classes(self.adapter.graph)
        history = database.history(thread_id, DataOnly(lambda *name: name in declared))
        ids, newest = [], history.get()
        step: SavedCheckpoint | None = history.get(at)
        while step:
            ids.append(step.id)
            step = history.parent_of(step)
        with self.copying(
            history.with_subgraphs(ids[::-1], cut=ids[0] != newest.id), ThreadOptions()
        ):
            pass

    def read_file(self, data: bytes) -> GraphThreadFile:
        return as_shape(GraphThreadFile, KIND, read_json(data))

    def restore(
        self, file: Any, report: Callable[[float], object] = lambda _: None, **_: object
    ) -> None:
        def counted(saved: Iterable[CheckpointTuple]) -> Iterator[CheckpointTuple]:
            for number, each in enumerate(saved):
                report(min(number / max(len(file.checkpoints), 1), 1))
                yield each

        saved = counted(unpack(file.data, self.adapter.graph))
        with self.copying(saved, file.options, title_of(file), file.metadata, file.head) as record:
            turns = {row.id: row.turn for row in self._tables.checkpoints.where(record)}
            for labels in (each for each in file.checkpoints if each.id in turns):
                if labels.tags:
                    self._tables.checkpoints.set_tags(record, labels.id, clean_tags(labels.tags))
                if labels.metadata:
                    self._tables.turns.annotate(turns[labels.id], clean_metadata(labels.metadata))

    @contextmanager
    def copying(
        self,
        saved: Iterable[CheckpointTuple],
        options: ThreadOptions,
        title: str = "",
        metadata: Metadata | None = None,
        head: str | None = None,
    ) -> Iterator[ThreadRecord]:
        """Creates this thread from another's checkpoints, all or nothing."""
        tables = self._tables
        with self._writer.creating(self, options, title) as record:
            ids = [*filter(None, (self._put(record, each) for each in saved))]
            try:
                rows = self._loop.call(self._reader.rows_for(record, ids))
            except UNREADABLE as error:
                raise InputError(f"This graph cannot read that thread ({error!s:.200}).") from error
            if head and head not in ids:
                raise InputError("The checkpoints in this file are damaged.")
            ran = {node for id_ in ids[-1:] for node in self._nodes_seen(record, id_)}
            if ran and not ran & {*self.adapter.nodes}:
                names = ", ".join(sorted(ran))
                raise InputError(f"That thread is another graph's: it has the nodes {names}.")
            tables.checkpoints.record(record, rows, copied=True)
            if head in ids and (row := tables.checkpoints.get(record, head or "")):
                tables.turns.switch(tables.threads.reload(record) or record, row.turn)
            yield record
            asked = [step.messages[0].text for step in rows if step.messages]
            tables.threads.reveal(
                record,
                title=title or preview(next(iter(asked), "")),
                metadata=clean_metadata(metadata or {}),
                approval=self._loop.call(self._waiting(tables.threads.reload(record) or record)),
            )

    def _put(self, record: ThreadRecord, raw: CheckpointTuple) -> str | None:
        """Returns its id, unless it is a subgraph's."""
        saver, step = self.adapter.backend.checkpointer, SavedCheckpoint(raw)
        config = config_for(record.key, step.parent, step.subgraph)
        metadata: Any = own_metadata(raw.metadata)
        config = saver.put(config, raw.checkpoint, metadata, raw.checkpoint["channel_versions"])
        for task, writes in groupby(raw.pending_writes or (), lambda write: write[0]):
            saver.put_writes(config, [write[1:] for write in writes], task)
        return None if step.subgraph else step.id

    def _nodes_seen(self, record: ThreadRecord, at: str) -> list[str]:
        backend = self.adapter.backend
        saved = History(backend.checkpointer, record.key, backend.namespaces).get(at)
        return [node for node in saved.raw.checkpoint["versions_seen"] if not node.startswith("__")]

    async def _waiting(self, record: ThreadRecord) -> dict[str, Any] | None:
        if record.head is None:
            return None
        state = await self.adapter.graph.aget_state(config_for(record.key, record.head))
        asked = [
            Interruption(id=each.id, node=task.name, value=plain_value(each.value))
            for task in state.tasks
            for each in task.interrupts
            if task.result is None
        ]
        return Approval(id=new_id(), interrupts=asked).model_dump() if asked else None

    def _steps_by_turn(
        self, record: ThreadRecord, tip: str, limit: int | None
    ) -> list[list[CheckpointRow]]:
        depth = limit and limit * 8
        while True:
            path = self._tables.checkpoints.branch(record, tip, depth)[::-1]
            groups: list[list[CheckpointRow]] = []
            for step in path:
                if step.node == "input" and groups and groups[-1][-1].node == "input":
                    groups.pop()  # a first message that was edited
                if step.node == "input" or not groups:
                    groups.append([])
                groups[-1].append(step)
            if not limit or not depth or len(path) < depth or len(groups) > limit:
                return groups[-limit:] if limit else groups
            depth *= 4


@to_json.register
def _to_json(thread: GraphThread) -> str:
    record, rows = thread.existing(), thread.timeline.find()[::-1]
    tags, notes = thread.timeline.tags(), {t.tip: t.metadata for t in thread.timeline.all_turns()}
    saved = thread.history().with_subgraphs([row.id for row in rows])
    return as_json(
        GraphThreadFile(
            format="threadglass-graph-thread",
            version=1,
            thread_id=thread.id,
            title=record.title,
            options=record.options,
            metadata=record.metadata,
            head=record.head,
            checkpoints=[
                Labels(id=r.id, tags=tags.get(r, []), metadata=notes.get(r.id, {})) for r in rows
            ],
            data=pack(saved, thread.adapter.backend.checkpointer.serde),
        )
    )


@to_markdown.register
def _to_markdown(thread: GraphThread) -> str:
    thread.existing()
    messages: list[BaseMessage] = []
    for turn in thread.turns():
        messages += [turn.question, *turn.messages]
        if turn.fields:
            fields = json.dumps(plain_value(turn.fields), ensure_ascii=False, indent=1)
            messages.append(ToolMessage(fields, name="the graph", tool_call_id=""))
    return markdown_of(thread, messages) + "\n"
