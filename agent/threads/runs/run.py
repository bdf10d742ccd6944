"""One turn as it happens. Any number of readers can replay it from its start, at any time."""

import asyncio
import threading
from collections import deque
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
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
        self._waiting: list[Future[None]] = []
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

    def __iter__(self) -> "Events":
        return Events(self)

    __aiter__ = __iter__

    async def more_than(self, count: int) -> None:
        """Waits for more events than that, or for the end, on any event loop."""
        with self._changed:
            if self.done or len(self._events) > count:
                return
            self._waiting.append(changed := Future[None]())
        await asyncio.wrap_future(changed)

    def wait(self, seconds: float | None = None) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self.done, seconds)

    def result(self) -> Reply:
        self.wait()
        return next(event for event in [*self] if isinstance(event, Reply))

    def emit(self, event: Event) -> None:
        with self._changed:
            self._events.append(event)
            self._notify()

    def finish(self, error: Exception | None) -> None:
        with self._changed:
            self.error, self.done = error, True
            self._notify()

    def _notify(self) -> None:
        self._changed.notify_all()
        while self._waiting:
            with suppress(InvalidStateError):  # its reader was cancelled
                self._waiting.pop().set_result(None)


class Events:
    """A run's events from its start, for `for` and for `async for`."""

    def __init__(self, run: Run) -> None:
        self._run, self._ready, self._count = run, deque[Event](), 0

    def __iter__(self) -> Self:
        return self

    __aiter__ = __iter__

    def __next__(self) -> Event:
        if not self._ready:
            self._ready += self._run.read(self._count)[0]
        if not self._ready:
            raise self._run.error or StopIteration
        self._count += 1
        return self._ready.popleft()

    async def __anext__(self) -> Event:
        await self._run.more_than(self._count)
        if (event := next(self, None)) is None:
            raise StopAsyncIteration
        return event

    def close(self) -> None:
        """Ends the reading, as a generator's does. The turn goes on."""
        self._run, self._ready, self._count = Run(), deque(), 0
        self._run.finish(None)
