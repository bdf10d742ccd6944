"""Reading one thread, and starting runs in it. `Thread` and its timeline build on this."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import BaseMessage

from ..background.event_loop import BackgroundLoop
from ..errors import ConflictError, DamageError, NotFoundError
from ..memory.memories import Memories
from ..messages.chat import replies_in
from ..messages.notes import notes_of, request_of
from ..text.validation import clean_text
from ..thread_options import ThreadOptions
from .catalogue.checkpoint_row import CheckpointRow
from .catalogue.search import all_said
from .catalogue.tables import ThreadTables
from .catalogue.threads import ThreadRecord
from .graph_adapter import GraphAdapter
from .read_state import Snapshot, StateReader, Transcript
from .runs.run import Run
from .runs.runner import Runner

MAX_MESSAGE_LENGTH = 1_000_000


@dataclass(eq=False, repr=False)
class ThreadBase:
    id: str
    memories: Memories
    _loop: BackgroundLoop
    _graph: GraphAdapter
    _tables: ThreadTables
    _reader: StateReader
    _runner: Runner

    def record(self) -> ThreadRecord | None:
        """Its row in the catalogue, or None if it has not been started."""
        profile = self.memories.account.find()
        record = self._tables.threads.find(profile, self.id) if profile else None
        if record and (record.pending or record.has_outbox):
            is_ours = self._runner.active(record)
            return record if is_ours else self._runner.recover(record, self.context)
        return record

    def existing(self) -> ThreadRecord:
        if (record := self.record()) is None:
            raise NotFoundError(f"There is no thread called {self.id}.")
        return record

    def ensure(self, options: ThreadOptions | None = None, title: str = "") -> ThreadRecord:
        if record := self.record():
            return record
        profile = self.memories.account.ensure()
        made = self._tables.threads.create(profile, self.id, options or ThreadOptions(), title)
        if record := made or self.record():  # another program may have made it meanwhile
            return record
        raise ConflictError(f"The thread {self.id} is being deleted or copied. Try again.")

    def idle(self) -> ThreadRecord:
        record = self.existing()
        if record.pending or self._runner.active(record):
            raise ConflictError("A reply is still being written. Stop it, or wait for it.")
        return record

    def checkpoints(self, limit: int | None = None) -> list[CheckpointRow]:
        """The current branch, newest first."""
        if (record := self.record()) and record.head:
            return self._tables.checkpoints.branch(record, record.head, limit)
        return []

    def checkpoint(self, at: str) -> CheckpointRow:
        return self._reader.checkpoint(self.existing(), at)

    def state(self, at: str) -> Snapshot:
        return self._loop.call(self._reader.snapshot(self.existing(), at))

    def transcript(self, turns: int | None = None, *, at: str | None = None) -> Transcript:
        record = self.record() if at is None else self.existing()
        if record is None or (at := record.head if at is None else at) is None:
            return Transcript()
        return self._loop.call(self._reader.transcript(record, at, turns))

    def all_states(self) -> tuple[list[CheckpointRow], dict[str, list[BaseMessage]]]:
        """The checkpoints of all branches, oldest first, and the state at each that is whole."""
        rows = self._tables.checkpoints.where(record := self.existing())[::-1]
        return rows, self._loop.call(self._reader.all_states(record, rows))

    def all_said(self) -> list[str]:
        """Every message's text, from the search index. That survives damaged checkpoints."""
        return all_said(self._tables.catalogue, self.existing())

    def parts(self) -> dict[str, str]:
        """The system prompts and tool lists that its requests refer to, by hash."""
        return self._tables.threads.parts(self.existing())

    def check_message(self, text: str, record: ThreadRecord | None) -> None:
        clean_text(text, "A message", MAX_MESSAGE_LENGTH)
        self._graph.check_message(text, record.options if record else ThreadOptions())

    def may_learn(self, options: ThreadOptions) -> bool:
        return options.learns and self.memories.account.learning() != "off"

    def model_in(self, record: ThreadRecord) -> str | None:
        """The one that was chosen, else the one that has been answering."""
        if record.options.model or not record.head:
            return record.options.model
        with suppress(DamageError):
            for reply in reversed(replies_in(self.state(record.head).messages)):
                if request_of(reply):  # else it was imported
                    return str(notes_of(reply)["model"])
        return None

    def launch(self, record: ThreadRecord, run: Run) -> Run:
        self._runner.rate_limit(record.profile)
        if (model := self.model_in(record)) != record.options.model:
            options = record.options.changed(model=model).model_dump(exclude_defaults=True)
            self._tables.threads.change(record, options=options)
        return self._runner.launch(record, run, self.context)

    def context(self, record: ThreadRecord, run: Run) -> Any:
        return self._graph.context(record, run, self.memories, self.may_learn(record.options))
