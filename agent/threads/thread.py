"""One thread of one user. Looking at it writes nothing; its first change creates it."""

from collections.abc import Iterator
from typing import Any

from langchain_core.messages import BaseMessage

from ..errors import ConflictError, InputError, NotFoundError
from ..events import Event, Reply
from ..identity import clean_name, clean_text
from ..memory.memories import Memories
from ..options import ThreadOptions
from ..state import new_question
from ..stopping import StopSignal
from ..turn import Turn
from ..window import check_fits
from .catalogue import ThreadRecord
from .checkpoint import Checkpoint, preview
from .fork import copy_into
from .history import Snapshot, Transcript
from .run import Run
from .services import Services

MAX_MESSAGE_LENGTH = 1_000_000


class Thread:
    def __init__(self, services: Services, memories: Memories, thread_id: str) -> None:
        self.id = clean_name(thread_id, "A thread_id")
        self._services = services
        self._memories = memories
        self._account = memories.account

    def __repr__(self) -> str:
        return f"Thread({self.id!r})"

    def record(self) -> ThreadRecord | None:
        """Its row in the catalogue, or None if it has not been started."""
        profile = self._account.find()
        record = self._services.catalogue.find(profile, self.id) if profile else None
        if record and record.pending and not self._services.runner.active(record):
            self._services.loop.call(self._services.guard.repair(record))
            return self._services.catalogue.reload(record)
        return record

    @property
    def title(self) -> str:
        return record.title if (record := self.record()) else ""

    @property
    def options(self) -> ThreadOptions:
        return record.options if (record := self.record()) else ThreadOptions()

    def configure(self, **changes: Any) -> None:
        """Set `model`, `memory`, `thinking`, `temperature` or `system_prompt` for later turns."""
        record = self._ensure(self.options.changed(**changes))
        options = record.options.changed(**changes).model_dump(exclude_defaults=True)
        self._services.catalogue.change(record, options=options)

    def rename(self, title: str) -> None:
        title = clean_name(title, "A title")
        self._services.catalogue.change(self._ensure(), title=title)

    def send(self, text: str, *, at: str | None = None) -> Reply:
        """Ask, and wait for the reply. `at` names an earlier checkpoint to branch from."""
        return self.start(text, at=at).result()

    def stream(self, text: str, *, at: str | None = None) -> Iterator[Event]:
        """Like `send`, event by event. The turn finishes even if you stop reading."""
        return iter(self.start(text, at=at))

    def start(self, text: str, *, at: str | None = None) -> Run:
        """Like `send`, without waiting. A busy thread takes its messages in order."""
        clean_text(text, "A message", MAX_MESSAGE_LENGTH)
        record, models = self.record(), self._services.models
        model = record.options.model if record else None
        check_fits(text, models.window(model or models.settings.ollama_model))
        if at is not None:
            self.state(at)
        # The first message is the title: asking the model for one would wipe its prompt cache.
        record = record or self._ensure(title=preview(text))
        if not record.title:
            self._services.catalogue.change(record, title=preview(text))
        run = Run(new_question(text, memory=record.options.memory), at)
        return self._services.runner.start(record, run, self.turn)

    def retry(self) -> Run:
        """Finish the last turn from its last checkpoint or, if it ended, answer it anew."""
        record = self.record()
        if record is None or record.head is None:
            raise InputError("There is nothing to retry in this thread.")
        steps = self._services.timeline.branch(record, record.head, 100)
        at = None
        if steps[0].next is None:
            asked = [step for step in steps if step.node in ("__start__", "summarise")]
            if not asked:
                raise InputError("This reply was copied from another thread. Ask again instead.")
            at = asked[0].id
        return self._services.runner.start(record, Run(None, at), self.turn)

    def runs(self) -> list[Run]:
        """The turn that is running, then those that wait."""
        return self._services.runner.active(record) if (record := self.record()) else []

    def stop(self) -> None:
        for run in self.runs()[:1]:
            run.stop()

    def messages(self, *, at: str | None = None) -> list[BaseMessage]:
        """The whole of the current branch, also what a summary now stands for."""
        return list(self.transcript(at=at).messages)

    def transcript(self, turns: int | None = None, *, at: str | None = None) -> Transcript:
        record = self.record() if at is None else self._existing()
        if record is None or (at := record.head if at is None else at) is None:
            return Transcript()
        return self._services.loop.call(self._services.history.transcript(record, at, turns))

    def checkpoints(self, limit: int | None = None) -> list[Checkpoint]:
        """The current branch, newest first."""
        record = self.record()
        return (
            self._services.timeline.branch(record, record.head, limit)
            if record and record.head
            else []
        )

    def state(self, at: str) -> Snapshot:
        return self._services.loop.call(self._services.history.snapshot(self._existing(), at))

    def fork(self, thread_id: str, *, at: str | None = None) -> "Thread":
        """A new, independent thread with this one's options and its messages up to `at`."""
        source, transcript = self._existing(), self.transcript(at=at)
        fork = Thread(self._services, self._memories, thread_id)
        target = self._services.catalogue.create(
            self._account.ensure(), fork.id, source.options, source.title
        )
        if target is None:
            raise ConflictError(f"There is already a thread called {fork.id}.")
        if transcript.messages:
            self._services.loop.call(copy_into(self._services, source, transcript, target))
        return fork

    def delete(self) -> None:
        """Remove it and all its checkpoints. Memories that it saved stay in the store."""
        if (record := self.record()) is None:
            return
        self._services.catalogue.change(record, pending="delete")
        # A run that went on would write the thread back.
        for run in self._services.runner.active(record):
            run.stop()
        self._services.loop.call(self._services.guard.repair(record, wait=True))

    def turn(self, record: ThreadRecord, stop: StopSignal) -> Turn:
        """What a run in this thread may use."""
        memories = self._memories if record.options.memory else None
        may_learn = self._account.learning() != "off"
        return Turn(self.id, record.options, self._services.models, memories, may_learn, stop)

    def _existing(self) -> ThreadRecord:
        if (record := self.record()) is None:
            raise NotFoundError(f"There is no thread called {self.id}.")
        return record

    def _ensure(self, options: ThreadOptions | None = None, title: str = "") -> ThreadRecord:
        catalogue, options = self._services.catalogue, options or ThreadOptions()
        record = self.record() or catalogue.create(self._account.ensure(), self.id, options, title)
        if record := record or self.record():
            return record
        raise ConflictError(f"The thread {self.id} is still being deleted. Try again.")
