"""One turn as it happens. Any number of readers can replay it from its start, at any time."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from langchain_core.messages import HumanMessage

from ...approval import Approval
from ...background.activity import Activity
from ...background.stop_signal import StopSignal
from ...events import Event, Reply
from ..catalogue.checkpoint_row import NewCheckpoint


@dataclass(frozen=True)
class Answer:
    approval: str
    decisions: dict[str, Any]  # by the id of each call or interrupt


@dataclass(eq=False, kw_only=True)
class Run:
    question: HumanMessage | None = None  # None when a turn is resumed or tried again
    at: str | None = None  # the checkpoint that it continues; None is the head, until it begins
    answer: Answer | None = None
    model: str | None = None  # in place of the thread's
    metadata: dict[str, Any] | None = None
    declines: str | None = None  # the approval that was waiting when its question was sent
    one_step: bool = False  # pause before the next node
    adopted: bool = False  # left by a crash: its question is saved, and not answered

    @classmethod
    def asking(cls, question: HumanMessage, at: str | None, **options: Any) -> Self:
        return cls(question=question, at=at, **options)

    @classmethod
    def resuming(cls, at: str, model: str | None) -> Self:
        return cls(at=at, model=model)

    @classmethod
    def answering(cls, approval: Approval, decisions: dict[str, Any]) -> Self:
        return cls(answer=Answer(approval.id, decisions), model=approval.model)

    def __post_init__(self) -> None:
        self.begun = self.done = False
        self.error: Exception | None = None
        self.signal = StopSignal()
        self.activity, self.saved = Activity(), list[NewCheckpoint]()  # so far
        self._events: list[Event] = []
        self._changed = threading.Condition()
        if self.adopted:
            self.stop()

    def stop(self) -> None:
        """Keep what has been said so far, and end the turn."""
        self.signal.set()

    def read(self, start: int, timeout: float | None = None) -> tuple[list[Event], bool]:
        """The events from `start` on, waiting for one if need be, and whether that is all."""
        with self._changed:
            self._changed.wait_for(lambda: self.done or len(self._events) > start, timeout)
            return self._events[start:], self.done

    def __iter__(self) -> Iterator[Event]:
        position, done = 0, False
        while not done:
            events, done = self.read(position)
            position += len(events)
            yield from events
        if self.error:
            raise self.error

    def wait(self, seconds: float | None = None) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self.done, seconds)

    def result(self) -> Reply:
        self.wait()
        return next(event for event in [*self] if isinstance(event, Reply))

    def emit(self, event: Event) -> None:
        with self._changed:
            self._events.append(event)
            self._changed.notify_all()

    def finish(self, error: Exception | None) -> None:
        with self._changed:
            self.error, self.done = error, True
            self._changed.notify_all()
