"""One thread of one user. Looking at it writes nothing; its first change creates it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from html import escape
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage

from ..errors import DamageError, InputError
from ..events import Reply
from ..messages.notes import new_question
from ..text.preview import preview
from ..text.validation import clean_name
from ..thread_options import ThreadOptions
from .approvals import Approvals
from .base import ThreadBase
from .catalogue.metadata import Metadata, clean_metadata
from .files.importing import FileImport
from .files.schema import ThreadFile
from .files.validation import read_thread_file, title_of
from .graph_picture import graph_svg
from .inspector import Inspector
from .runs.run import Events, Run
from .time_travel.branches import Branches
from .time_travel.memory_changes import MemoryChanges, written_in
from .time_travel.timeline import Timeline
from .write_state import ThreadWriter


@dataclass(eq=False, repr=False)
class Thread(ThreadBase):
    _writer: ThreadWriter

    def __post_init__(self) -> None:
        self.id = clean_name(self.id, "A thread_id")
        self.timeline = Timeline(self, self._tables)
        self.branches = Branches(self, self._graph.schema, self._tables.turns, self._writer)
        self.approvals = Approvals(self, self._runner.outbox)
        self.inspector = Inspector(self, self._graph, self._tables.checkpoints, self._runner)
        self.traces = MemoryChanges(self, self._graph.schema, self._tables)

    def __repr__(self) -> str:
        return f"Thread({self.id!r})"

    def _repr_html_(self) -> str:
        """For a notebook."""
        head = record.head if (record := self.record()) else None
        state = self.state(head).as_html() if head else "<p>It has no checkpoint yet.</p>"
        return f"<p><b>Thread {escape(self.id)}</b></p>{graph_svg(self._graph.graph)}{state}"

    @property
    def title(self) -> str:
        return record.title if (record := self.record()) else ""

    @property
    def options(self) -> ThreadOptions:
        return record.options if (record := self.record()) else ThreadOptions()

    @property
    def model(self) -> str | None:
        """None until one has been chosen or has answered."""
        return self.model_in(record) if (record := self.record()) else None

    @property
    def metadata(self) -> Metadata:
        return record.metadata if (record := self.record()) else {}

    def configure(self, **changes: Any) -> None:
        """Set `model`, `memory`, `thinking`, `temperature`, `system_prompt` or `tools`."""
        self._graph.check_tools(changes.get("tools", ()))
        record = self.ensure(self.options.changed(**changes))
        options = record.options.changed(**changes).model_dump(exclude_defaults=True)
        last_model = None if "model" in changes else record.last_model
        self._tables.threads.change(record, options=options, last_model=last_model)

    def rename(self, title: str) -> None:
        title = clean_name(title, "A title")
        self._tables.threads.change(self.ensure(), title=title)

    def pin(self, pinned: bool = True) -> None:
        """Cleanup spares a pinned thread."""
        self._tables.threads.change(self.ensure(), pinned=pinned)

    def annotate(self, metadata: Metadata) -> None:
        """Replace the thread's own metadata."""
        metadata = clean_metadata(metadata)
        self._tables.threads.change(self.ensure(), metadata=metadata)

    def send(self, text: str, *, at: str | None = None, metadata: Metadata | None = None) -> Reply:
        """Ask, and wait for the reply. `at` names an earlier checkpoint to branch from."""
        return self.start(text, at=at, metadata=metadata).result()

    def stream(
        self, text: str, *, at: str | None = None, metadata: Metadata | None = None
    ) -> Events:
        """Like `send`, event by event. The turn finishes even if you stop reading."""
        return Events(self.start(text, at=at, metadata=metadata))

    def start(self, text: str, *, at: str | None = None, metadata: Metadata | None = None) -> Run:
        """Like `send`, without waiting. A busy thread takes its messages in order."""
        self.check_message(text, record := self.record())
        may_learn = self.may_learn(record.options if record else ThreadOptions())
        return self._ask(new_question(text, memory=may_learn), at, metadata)

    def _ask(self, question: HumanMessage, at: str | None, metadata: Metadata | None) -> Run:
        record, metadata, text = self.record(), clean_metadata(metadata or {}), question.text
        if at is not None:
            self.state(at)
        # The first message is the title: asking the model for one would wipe its prompt cache.
        record = record or self.ensure(title=preview(text))
        if not record.title:
            self._tables.threads.change(record, title=preview(text))
        declines = record.approval.id if record.approval and at in (None, record.head) else None
        run = Run.asking(question, None if declines else at, metadata=metadata, declines=declines)
        return self.launch(record, run)

    def retry(self) -> Run:
        """Finish the last turn from its last checkpoint or, if it ended, answer it anew."""
        if not (steps := self.checkpoints(1)):
            raise InputError("There is nothing to retry in this thread.")
        if steps[0].next:
            return self.branches.resume(steps[0].id)
        return self.branches.regenerate(model=self.existing().last_model)

    def runs(self) -> list[Run]:
        """The turn that is running, then those that wait."""
        return self._runner.active(record) if (record := self.record()) else []

    def stop(self) -> None:
        for run in self.runs()[:1]:
            run.stop()

    def messages(self, *, at: str | None = None) -> list[BaseMessage]:
        """The whole of the current branch, also what a summary now stands for."""
        transcript = self.transcript(at=at)
        if transcript.damage:
            raise DamageError(transcript.damage)
        return list(transcript.messages)

    def fork(
        self, thread_id: str, *, at: str | None = None, through: str | None = None
    ) -> "Thread":
        """A new, independent thread with this one's options, and its messages up to the
        checkpoint `at`, or through the turn that holds the message `through`."""
        source, transcript = self.existing(), self.transcript(at=at)
        if transcript.damage:
            raise DamageError(transcript.damage)
        if through is not None:
            transcript = transcript.through(through)
        fork = replace(self, id=thread_id)
        first = preview(transcript.messages[0].text) if transcript.messages else ""
        title = self._tables.threads.typed_title(source) or first
        with self._writer.creating(fork, source.options, title) as target:
            if transcript.messages:
                self._writer.copy_chat(source, transcript, target)
            self._tables.threads.reveal(target)
        return fork

    def read_file(self, data: bytes) -> Any:
        """Checks a thread's file, for `restore`."""
        return read_thread_file(data, self._graph.schema)

    def restore(
        self,
        file: ThreadFile,
        report: Callable[[float], object] = lambda _: None,
        **columns: object,
    ) -> None:
        """Create this thread from its file. `report` is told the share that is done, and can end
        the import by raising. `columns` go into the thread's row."""
        with self._writer.creating(self, file.options, title_of(file)) as record:
            parts = self._graph.schema, self._tables, self._writer
            FileImport(file, record, *parts).run(report)
            self._tables.threads.reveal(record, metadata=clean_metadata(file.metadata), **columns)

    def clear(self) -> None:
        """Remove every message and checkpoint. The thread_id, settings and a typed title stay."""
        if record := self.record():
            with self.memories.store.vacuum.erasing():
                self._writer.clear(record)

    def delete(self, *, undo_memories: bool = False) -> None:
        """Remove it and all its checkpoints. Its changes to the store stay, unless undone."""
        if record := self.record():
            with self.memories.store.vacuum.erasing():
                self._writer.delete(record)
                if undo_memories:  # only now can nothing more be written
                    self.memories.take_back(written_in(self.memories, record))
