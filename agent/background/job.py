"""Long work on a thread of its own, so that a page can watch it and a click cannot end it."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from ..errors import describe
from .stop_signal import StopSignal

Stage = TypeVar("Stage")
Result = TypeVar("Result")


class Job(Generic[Stage, Result]):
    """`work` is called with the job, so that it can `report` progress and watch `stop`."""

    def __init__(self, work: Callable[["Job[Stage, Result]"], Result], start: Stage) -> None:
        self.progress = start
        self.result: Result | None = None
        self.problem: str | None = None
        self.stop = StopSignal()
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def wait(self, seconds: float | None = None) -> None:
        self._thread.join(seconds)

    def report(self, progress: Stage) -> None:
        """Raises once it has been stopped."""
        self.stop.check()
        self.progress = progress

    def _run(self, work: Callable[["Job[Stage, Result]"], Result]) -> None:
        try:
            self.result = work(self)
        except Exception as error:
            self.problem = None if self.stop.is_set() else describe(error)
