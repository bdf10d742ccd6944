"""What every view of one thread starts from: whose it is, and its row in the catalogue."""

from contextlib import suppress
from functools import partial
from typing import Any

from ..context import Context
from ..errors import ConflictError, DamageError, NotFoundError
from ..events import InLine
from ..memory.memories import Memories
from ..messages.chat import replies_in
from ..messages.notes import request_of
from ..models.fair_queue import Requester
from ..text.validation import clean_name
from ..thread_options import ThreadOptions
from .catalogue.checkpoint_row import CheckpointRow
from .catalogue.threads import ThreadRecord
from .read_state import Snapshot, Transcript
from .runs.run import Run
from .services import Services


class ThreadBase:
    def __init__(self, services: Services, memories: Memories, thread_id: str) -> None:
        self.id = clean_name(thread_id, "A thread_id")
        self.services = services
        self.memories = memories

    def record(self) -> ThreadRecord | None:
        """Its row in the catalogue, or None if it has not been started."""
        profile = self.memories.account.find()
        record = self.services.catalogue.find(profile, self.id) if profile else None
        if record and (record.pending or record.has_outbox):
            return record if self.services.runner.active(record) else self._after_a_crash(record)
        return record

    def existing(self) -> ThreadRecord:
        if (record := self.record()) is None:
            raise NotFoundError(f"There is no thread called {self.id}.")
        return record

    def ensure(self, options: ThreadOptions | None = None, title: str = "") -> ThreadRecord:
        if record := self.record():
            return record
        profile = self.memories.account.ensure()
        made = self.services.catalogue.create(profile, self.id, options or ThreadOptions(), title)
        if record := made or self.record():  # another program may have made it meanwhile
            return record
        raise ConflictError(f"The thread {self.id} is being deleted or copied. Try again.")

    def idle(self) -> ThreadRecord:
        record = self.existing()
        if record.pending or self.services.runner.active(record):
            raise ConflictError("A reply is still being written. Stop it, or wait for it.")
        return record

    def checkpoints(self, limit: int | None = None) -> list[CheckpointRow]:
        """The current branch, newest first."""
        record = self.record()
        return (
            self.services.steps.branch(record, record.head, limit) if record and record.head else []
        )

    def checkpoint(self, at: str) -> CheckpointRow:
        return self.services.history.checkpoint(self.existing(), at)

    def state(self, at: str) -> Snapshot:
        return self.services.loop.call(self.services.history.snapshot(self.existing(), at))

    def transcript(self, turns: int | None = None, *, at: str | None = None) -> Transcript:
        record = self.record() if at is None else self.existing()
        if record is None or (at := record.head if at is None else at) is None:
            return Transcript()
        return self.services.loop.call(self.services.history.transcript(record, at, turns))

    def may_learn(self, record: ThreadRecord) -> bool:
        modes = (self.memories.account.learning(), record.options.policy("remember"))
        return record.options.memory and "off" not in modes

    def model_in(self, record: ThreadRecord) -> str | None:
        """The one that was chosen, else the one that has been answering."""
        if record.options.model or not record.head:
            return record.options.model
        with suppress(DamageError):
            for reply in reversed(replies_in(self.state(record.head).messages)):
                if request_of(reply):  # else it was imported
                    return str(reply.response_metadata["model"])
        return None

    def launch(self, record: ThreadRecord, run: Run) -> Run:
        self.services.pace(record.profile)
        if (model := self.model_in(record)) != record.options.model:
            options = record.options.changed(model=model).model_dump(exclude_defaults=True)
            self.services.catalogue.change(record, options=options)
        start = partial(self.services.runner.start, record, make_turn=self.turn)
        # Messages that waited at an approval go after its answer, or before a newer message.
        at = run.at or record.head
        if run.question is None:
            run = start(run)
        if run.question is None or run.declines:
            for held in self.services.outbox.adopt(record, at, declines=run.declines):
                start(held)
        return start(run) if run.question else run

    def turn(self, record: ThreadRecord, run: Run) -> Context:
        """What a run in this thread may use."""
        changes: dict[str, Any] = {"model": run.model} if run.model else {}
        return Context(
            thread_id=self.id,
            options=record.options.changed(**changes) if changes else record.options,
            models=self.services.models,
            memories=self.memories if record.options.memory else None,
            may_learn=self.may_learn(record),
            stop=run.signal,
            requester=Requester(str(record.profile), tell=lambda place: run.emit(InLine(place))),
            asked_about=frozenset(run.answer.decisions if run.answer else ()),
        )

    def _after_a_crash(self, record: ThreadRecord) -> ThreadRecord | None:
        """Saves what a process left half done. One that is still at it is left alone."""
        services = self.services
        services.loop.call(services.guard.repair(record))
        if (current := services.catalogue.reload(record)) and not current.pending:
            for run in services.outbox.adopt(current, adopted=True):
                services.runner.start(current, run, self.turn).wait()
            return services.catalogue.reload(record)
        return current
