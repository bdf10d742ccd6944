"""One thread of a graph of your own."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage
from langgraph.checkpoint.base import CheckpointTuple

from ...checkpoints.database import Database, DataOnly
from ...checkpoints.history import History, SavedCheckpoint
from ...errors import ConflictError, InputError, NotFoundError
from ...messages.notes import with_notes
from ...messages.values import plain_value
from ...storage.schema import steps as steps_table
from ...text.ids import new_id
from ...text.validation import clean_text
from ...thread_options import ThreadOptions
from ...threads.base import MAX_MESSAGE_LENGTH
from ...threads.catalogue.checkpoint_row import CheckpointRow
from ...threads.catalogue.metadata import Metadata, clean_metadata
from ...threads.catalogue.threads import ThreadRecord
from ...threads.files.export import as_json, markdown_of, to_json, to_markdown
from ...threads.files.validation import as_shape, read_json, title_of
from ...threads.langgraph_internals import Compiled
from ...threads.runs.run import Run
from ...threads.thread import Thread
from ...threads.time_travel.timeline import clean_tags
from .adapter import EVERY_NODE, CustomAdapter
from .branches import GraphBranches
from .calls import Call, calls_from
from .classes import classes_of
from .copying import ThreadCopy
from .fields import StateField, input_fields, takes_one_value
from .files import KIND, GraphThreadFile, Labels, pack, unpack
from .reader import GraphReader
from .store_history import StoreItem
from .turns import GraphTurn, read_turns, steps_by_turn


@dataclass(eq=False, repr=False)
class GraphThread(Thread):
    _reader: GraphReader

    def __post_init__(self) -> None:
        super().__post_init__()
        self.adapter = cast(CustomAdapter, self._graph)
        parts = self._graph.schema, self._tables.turns, self._writer
        self.branches: GraphBranches = GraphBranches(self, *parts)
        self.copier = ThreadCopy(
            self, self._loop, self.adapter, self._tables, self._reader, self._writer
        )

    @property
    def lenient_graph(self) -> Compiled:
        """For reading and editing a state, even one that is not valid."""
        return self._reader.graph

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
        """The last turns, oldest first, with any messages that the graph has since removed."""
        if (record := self.record()) is None or (tip := at or record.head) is None:
            return []
        groups = steps_by_turn(self._tables.checkpoints, record, self.checkpoint(tip).id, limit)
        return self._loop.call(read_turns(self._reader, record, groups))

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
        with fork.copier.creating(saved, record.options, self._tables.threads.typed_title(record)):
            return fork

    def copy_from(self, database: Database, thread_id: str, at: str | None = None) -> None:
        """Creates this thread from one in another app's database, up to the checkpoint `at`."""
        history = database.history(thread_id, DataOnly(classes_of(self.adapter.graph)))
        ids, newest = [], history.get()
        step: SavedCheckpoint | None = history.get(at)
        while step:
            ids.append(step.id)
            step = history.parent_of(step)
        with self.copier.creating(
            history.with_subgraphs(ids[::-1], cut=ids[0] != newest.id), ThreadOptions()
        ) as record:
            self.copier.check_nodes(record)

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
        with self.copier.creating(
            saved, file.options, title_of(file), file.metadata, file.head
        ) as record:
            self.copier.check_nodes(record)
            turns = {row.id: row.turn for row in self._tables.checkpoints.where(record)}
            for labels in (each for each in file.checkpoints if each.id in turns):
                if labels.tags:
                    self._tables.checkpoints.set_tags(record, labels.id, clean_tags(labels.tags))
                if labels.metadata:
                    self._tables.turns.annotate(turns[labels.id], clean_metadata(labels.metadata))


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
