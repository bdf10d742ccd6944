"""Long work on a thread of its own, so that a page can watch it and a click cannot end it."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from .errors import ThreadglassError, describe

Stage = TypeVar("Stage")
Result = TypeVar("Result")


class Job(Generic[Stage, Result]):
    """`work` is given a function to report its progress to, which raises once it is cancelled."""

    def __init__(self, work: Callable[[Callable[[Stage], None]], Result], start: Stage) -> None:
        self.progress = start
        self.result: Result | None = None
        self.problem: str | None = None
        self.cancelled = False
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def cancel(self) -> None:
        self.cancelled = True

    def _run(self, work: Callable[[Callable[[Stage], None]], Result]) -> None:
        try:
            self.result = work(self._report)
        except Exception as error:
            self.problem = None if self.cancelled else describe(error)

    def _report(self, progress: Stage) -> None:
        if self.cancelled:
            raise ThreadglassError("It was cancelled.")
        self.progress = progress
