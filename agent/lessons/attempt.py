"""One student's way through one lesson."""

import threading
from dataclasses import dataclass

from langgraph.checkpoint.base import CheckpointTuple

from ..errors import ConflictError
from ..settings import Settings
from ..threads.checkpoint import preview
from ..workspace import Workspace
from .lesson import Lesson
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
    def __init__(self, lesson: Lesson, settings: Settings) -> None:
        self.lesson = lesson
        self.results: list[Result] = []
        self.failed = False  # a step broke off, so the sandbox is in no known state
        self._settings = settings
        self._sandbox: Sandbox | None = None  # open only from the first step to the last
        self._lock = threading.RLock()

    def run(self, number: int, prediction: str) -> Result:
        """Steps build on each other, so each runs once, in order."""
        with self._lock:
            if number < len(self.results):
                return self.results[number]
            if number > len(self.results) or self.failed:
                raise ConflictError("This lesson has to start again. Press Reset.")
            box = self._sandbox = self._sandbox or Sandbox(self._settings)
            box.log, box.requests = [], []
            checkpoints, store = _checkpoints(box.workspace), _store(box.workspace)
            self.failed = True
            answer = self.lesson.steps[number].run(box)
            self.failed = False
            after = _store(box.workspace)
            changes = [f"+ {line}" for line in after if line not in store]
            changes += [f"- {line}" for line in store if line not in after]
            self.results.append(
                Result(
                    prediction,
                    answer if isinstance(answer, str) else "Yes" if answer else "No",
                    box.log,
                    box.requests,
                    [
                        line
                        for id_, line in _checkpoints(box.workspace).items()
                        if id_ not in checkpoints
                    ],
                    changes,
                )
            )
            if len(self.results) == len(self.lesson.steps):
                self.close()
            return self.results[number]

    def close(self) -> None:
        with self._lock:
            if self._sandbox:
                self._sandbox.close()
            self._sandbox, self.failed = None, True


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
    values = {
        k: v for k, v in saved.checkpoint["channel_values"].items() if not k.startswith("branch:")
    }
    what = known.get(saved.checkpoint["id"]) or preview(str(values), 100)
    thread, step = saved.config["configurable"]["thread_id"], saved.metadata["step"]
    return f"{thread}  step {step:>2}  {what}".rstrip()
