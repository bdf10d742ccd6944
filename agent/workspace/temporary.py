"""A workspace in a temporary folder, for checks and lessons. It never touches anyone's data."""

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage

from ..background.stop_signal import StoppedError, StopSignal
from ..events import Thought, Token, ToolAnswered
from ..memory.learning.judge import TAG
from ..memory.memory import text_of
from ..settings import Settings
from ..storage.open_backend import scratch_database
from ..threads.runs.run import Run
from .workspace import Workspace

REPLY_TOKENS = 80  # enough to show an answer; a small model would go on for minutes


@dataclass(frozen=True)
class Exchange:
    """What the model was sent during one turn, and what it said."""

    request: str
    reply: str
    results: Sequence[BaseMessage] = ()  # of its tool calls


class Recorder(BaseCallbackHandler):
    """Records every call to a chat model as it is made, whichever graph makes it."""

    run_inline = True

    def __init__(self) -> None:
        self.prompts: list[str] = []
        self._lock = threading.Lock()

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], **details: Any
    ) -> None:
        # Learning mostly runs in the background, where it could be about anybody's turn.
        if TAG not in (details.get("tags") or ()):
            with self._lock:
                self.prompts += map(transcribe, messages)


def transcribe(prompt: Sequence[BaseMessage]) -> str:
    """Each message's role and words. Ids are left out, since a phrase could match one by chance."""

    def words(message: BaseMessage) -> str:
        arguments = [call["args"].values() for call in vars(message).get("tool_calls", ())]
        return " ".join([message.text, *(text_of([*values]) for values in arguments)])

    return "\n".join(f"[{message.type}] {words(message)}".rstrip() for message in prompt)


class TemporaryWorkspace:
    def __init__(
        self,
        settings: Settings,
        workspace_type: type[Workspace] = Workspace,
        stop: StopSignal | None = None,
    ) -> None:
        """Once `stop` is set, all that waits for a model gives up, and it can only be closed."""
        self._settings, self.recorder = settings, Recorder()
        self.stop = stop or StopSignal()
        with ExitStack() as parts:
            own = {
                "home": Path(parts.enter_context(TemporaryDirectory(prefix="threadglass-"))),
                "database": parts.enter_context(scratch_database(settings)),
                # It shares the queue for the model, but has no rate limit.
                "share": False,
                "ollama_num_parallel": settings.model_slots,
            }
            self.workspace = self._open(workspace_type, own)
            self._parts = parts.pop_all()

    def restart(self, workspace_type: type[Workspace] | None = None, **changes: Any) -> None:
        """Close everything and open the same folder again, as a new process would."""
        self.workspace.close()
        self.workspace = self._open(workspace_type or type(self.workspace), changes)

    def record_turn(self, start: Callable[[], Run]) -> Exchange:
        """Run one turn, and wait until it has been learned from."""
        heard = len(self.recorder.prompts)
        reply = finish(run := start())
        self.workspace.wait()
        self.stop.check()
        results = [event.result for event in run.read(0)[0] if isinstance(event, ToolAnswered)]
        return Exchange("\n\n".join(self.recorder.prompts[heard:]), reply, results)

    def close(self) -> None:
        self.workspace.close(wait=False)
        self._parts.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, workspace_type: type[Workspace], changes: dict[str, Any]) -> Workspace:
        self._settings = self._settings.model_copy(update=changes)
        workspace = workspace_type(self._settings)
        workspace.models.registry.listeners.append(self.recorder)
        workspace.models.registry.sole_requester = str(self._settings.home)
        if workspace.preparer:  # its requests would be recorded as some turn's
            workspace.preparer.halt()
        self.stop.then(workspace.halt)
        return workspace


def finish(run: Run) -> str:
    """The start of the reply."""
    pieces = 0
    with suppress(StoppedError):
        for event in run:
            if (pieces := pieces + isinstance(event, Token | Thought)) == REPLY_TOKENS:
                run.stop()
        return run.result().text
    return ""
