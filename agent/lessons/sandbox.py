"""Where a lesson runs: the real app on scratch data, with a log of all that happens in it."""

from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from ..messages.notes import notes_of
from ..models.practice.model import PRACTICE
from ..settings import Settings
from ..threads.runs.run import Run
from ..threads.thread import Thread
from ..workspace.temporary import Exchange, TemporaryWorkspace
from ..workspace.user import User

T = TypeVar("T")


class Sandbox(TemporaryWorkspace):
    def __init__(self, settings: Settings) -> None:
        # Always on disk, whatever the app uses: some lessons restart it.
        changes = {"database": "sqlite", "overflow": "summarise"}
        super().__init__(settings.model_copy(update=changes))
        self.log: list[tuple[str, str]] = []  # who or what, and the words
        self.kept: dict[str, Any] = {}  # for one step to hand something to the next

    def user(self, name: str = "alice") -> User:
        return self.workspace.user(name)

    def thread(self, thread_id: str = "chat-1", user: str = "alice") -> Thread:
        return self.user(user).thread(thread_id)

    def note(self, text: str) -> None:
        self.log.append(("", text))

    def say(self, text: str, thread: Thread | None = None, *, at: str | None = None) -> Exchange:
        """Send a message. Judge by `request`, since any model may answer anything."""
        thread = thread or self.thread()
        self.log.append((f"{thread.memories.account.name} in {thread.id}", text))
        return self.follow(lambda: thread.start(text, at=at))

    def follow(self, start: Callable[[], Run]) -> Exchange:
        exchange = self.record_turn(start)
        for result in exchange.results:
            reused = " (reused, not run again)" if notes_of(result).get("reused") else ""
            self.log.append((f"{result.name}{reused}", result.text))
        if exchange.reply:
            self.log.append(("model", exchange.reply))
        return exchange

    def wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        """For a step's own graph or request, so that Stop ends it too."""
        return self.workspace.loop.call(self.stop.race(work))

    def use_tools(self, thread: Thread) -> Thread:
        """If the chosen model cannot call tools, switch to the practice model and say so."""
        name, models = self.workspace.settings.ollama_model, self.workspace.models.registry
        if not self.wait_for(models.describe(name)).tools:
            thread.configure(model=PRACTICE)
            self.note(f"{name} cannot call tools, so the practice model answers in {thread.id}.")
        return thread
