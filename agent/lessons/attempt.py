"""One student's way through one lesson."""

import threading
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from langgraph.checkpoint.base import CheckpointTuple

from ..background.stop_signal import StopSignal
from ..errors import ConflictError
from ..settings import Settings
from ..text.preview import preview
from ..workspace.workspace import Workspace
from .lesson import Lesson, Step
from .sandbox import Sandbox


@dataclass(frozen=True)
class Result:
    prediction: str
    answer: str
    log: list[tuple[str, str]]
    requests: list[str]
    checkpoints: list[str]  # one line for each that is new
    store: list[str]  # one line for each change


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
            earlier = self.lesson.steps[:number] if self._sandbox is None else ()
            box, self._sandbox = self._sandbox or Sandbox(self._settings), None
            unless_it_goes_on.callback(box.close)
            if stop:
                stop.then(box.stop.set)
            for step in earlier:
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


def _observe(box: Sandbox, step: Step, prediction: str) -> Result:
    box.log, heard = [], len(box.recorder.prompts)
    checkpoints, store = _checkpoints(box.workspace), _store(box.workspace)
    answer = step.run(box)
    box.stop.check()
    after = _store(box.workspace)
    changes = [f"+ {line}" for line in after if line not in store]
    changes += [f"- {line}" for line in store if line not in after]
    return Result(
        prediction,
        answer if isinstance(answer, str) else "Yes" if answer else "No",
        box.log,
        box.recorder.prompts[heard:],
        [line for id_, line in _checkpoints(box.workspace).items() if id_ not in checkpoints],
        changes,
    )


def _checkpoints(workspace: Workspace) -> dict[str, str]:
    """Read from the checkpointer itself, so that a lesson's own little graphs show too."""
    users = map(workspace.user, workspace.users())
    threads = [user.thread(record.thread_id) for user in users for record in user.threads()]
    known = {step.id: f"{step.node}  {step.added}" for t in threads for step in t.timeline.find()}
    saved = sorted(workspace.checkpointer.list(None), key=lambda each: each.checkpoint["id"])
    return {each.checkpoint["id"]: _line(each, known) for each in saved}


def _store(workspace: Workspace) -> list[str]:
    items = workspace.store.search((), limit=1000)
    return [f"{'/'.join(item.namespace)}  {item.value}" for item in items]


def _line(saved: CheckpointTuple, known: dict[str, str]) -> str:
    channels = saved.checkpoint["channel_values"]
    values = {name: value for name, value in channels.items() if not name.startswith("branch:")}
    what = known.get(saved.checkpoint["id"]) or preview(str(values), 100)
    thread, step = saved.config["configurable"]["thread_id"], saved.metadata["step"]
    return f"{thread}  step {step:>2}  {what}".rstrip()
