"""One student's way through one lesson."""

import threading
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from ..background.stop_signal import StopSignal
from ..errors import ConflictError
from ..settings import Settings
from .contents import contents_of
from .lesson import CodeStep, Lesson, Step
from .sandbox import Sandbox


@dataclass(frozen=True)
class Result:
    prediction: str
    answer: str
    log: list[tuple[str, str]]
    requests: list[str]
    checkpoints: list[str]  # one line for each that is new
    store: list[str]  # one line for each change
    question: str = ""  # so that it is never shown as the result of another
    picture: list[list[Any]] = field(default_factory=list)  # the lists of `Contents`


class Attempt:
    def __init__(self, lesson: Lesson, settings: Settings, results: Sequence[Result] = ()) -> None:
        """`results` are those of the steps that were done before, in an earlier process."""
        self.lesson = lesson
        self.results = [*results]
        self._settings = settings
        self._sandbox: Sandbox | None = None  # open only from the first step to the last
        self._lock = threading.Lock()

    def run(self, number: int, prediction: str, stop: StopSignal | None = None) -> Result:
        """Steps build on each other, so each runs once, in order."""
        with self._lock, ExitStack() as unless_it_goes_on:
            if number < len(self.results):
                return self.results[number]
            if number > len(self.results):
                raise ConflictError("The steps before this one have not been run.")
            # After a stop, an error or a restart, make a new sandbox and repeat the earlier steps.
            if self._sandbox and self._sandbox.stop.is_set():
                self._sandbox.close()
                self._sandbox = None
            is_new = self._sandbox is None
            box, self._sandbox = self._sandbox or Sandbox(self._settings), None
            unless_it_goes_on.callback(box.close)
            if stop:
                stop.then(box.stop.set)
            if is_new:
                box.run_code(self.lesson.setup)
                for step in self.lesson.steps[:number]:
                    step.run(box)
            self.results.append(_observe(box, self.lesson.steps[number], prediction))
            if len(self.results) < len(self.lesson.steps):
                unless_it_goes_on.pop_all()
                self._sandbox = box
            return self.results[number]

    def close(self) -> None:
        """Waits for a step that is running, so stop that first."""
        with self._lock:
            if box := self._sandbox:
                self._sandbox = None
                box.close()


def _observe(box: Sandbox, step: CodeStep | Step, prediction: str) -> Result:
    box.log, heard, before = [], len(box.recorder.prompts), contents_of(box)
    answer = step.run(box)
    box.stop.check()
    if problem := box.embeddings.problem:
        box.note(f"There is no embedder here, so only shared words count. {problem}")
    after = contents_of(box).since(before)
    is_yes_no = isinstance(answer, bool) and str(answer) not in step.choices
    return Result(
        prediction,
        ("Yes" if answer else "No") if is_yes_no else str(answer),
        box.log,
        box.recorder.prompts[heard:],
        [
            f"{saved.thread}  step {saved.step:>2}  {', '.join(saved.state)}".rstrip()
            for saved in after.checkpoints
            if saved.is_new
        ],
        [
            f"{'-' if item.change == 'removed' else '+'} {item.namespace} {item.key}: {item.value}"
            for item in after.items
            if item.change
        ],
        step.question,
        [after.checkpoints, after.items],
    )
