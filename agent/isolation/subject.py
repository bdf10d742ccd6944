"""What is being checked: this app on scratch data, or anyone's LangGraph chat graph."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from ..memory.transfer import export_memories
from ..scratch import Exchange, Scratch, finish
from ..threads.files.export import to_json, to_markdown
from ..threads.run import Run
from ..threads.thread import Thread
from ..user import User
from .findings import Seat


class Subject(Protocol):
    is_this_app: bool  # only then are there tenants and a memory switch
    survives_restart: bool

    def say(self, seat: Seat, text: str, at: str | None = None) -> Exchange: ...

    def say_at_once(self, turns: Sequence[tuple[Seat, str]]) -> list[Exchange]:
        """The texts must differ, since they tell the requests apart."""

    def remember(self, seat: Seat, text: str) -> bool:
        """False if that did not reach a store that we can see."""

    def memories(self, seat: Seat) -> list[str]: ...

    def thread_storage(self, seat: Seat) -> dict[str, str]:
        """What storage returns for this thread, by place."""

    def user_storage(self, seat: Seat, markers: Sequence[str]) -> dict[str, str]:
        """What it returns when this user searches for these markers."""

    def checkpoint(self, seat: Seat) -> str | None: ...

    def restart(self) -> None: ...


def sort_out(prompts: Sequence[str], text: str, reply: str) -> Exchange:
    """The requests that answered `text`: those in which no later user message follows it."""
    mine = [prompt for prompt in prompts if text in prompt.rpartition("[human]")[2]]
    return Exchange("\n\n".join(mine), reply)


class App:
    is_this_app = True

    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self.survives_restart = scratch.workspace.settings.database != "memory"

    def user(self, seat: Seat) -> User:
        return self.scratch.workspace.user(seat.user, seat.tenant)

    def thread(self, seat: Seat) -> Thread:
        return self.user(seat).thread(seat.thread)

    def say(self, seat: Seat, text: str, at: str | None = None) -> Exchange:
        return self.scratch.hear(lambda: self._start(seat, text, at))

    def say_at_once(self, turns: Sequence[tuple[Seat, str]]) -> list[Exchange]:
        runs = [self._start(seat, text, None) for seat, text in turns]
        with ThreadPoolExecutor(len(runs)) as pool:
            replies = list(pool.map(finish, runs))
        prompts = self.scratch.recorder.prompts
        return [
            sort_out(prompts, text, reply) for (_, text), reply in zip(turns, replies, strict=True)
        ]

    def remember(self, seat: Seat, text: str) -> bool:
        self.user(seat).memories.add(text)
        return True

    def memories(self, seat: Seat) -> list[str]:
        return [memory.text for memory in self.user(seat).memories.list()] if seat.memory else []

    def thread_storage(self, seat: Seat) -> dict[str, str]:
        thread = self.thread(seat)
        if thread.record() is None:
            return {}
        return {
            "the thread's messages": "\n".join(message.text for message in thread.messages()),
            "the thread's exports": to_json(thread) + to_markdown(thread),
        }

    def user_storage(self, seat: Seat, markers: Sequence[str]) -> dict[str, str]:
        user = self.user(seat)
        found = [
            memory for marker in markers for memory in user.memories.search(marker, wait=False)
        ]
        matches = [marker for marker in markers if user.search_threads(marker)]
        return {
            "memory search": "\n".join(memory.text for memory in found),
            "the memory export": export_memories(user.memories, "json"),
            "thread search": "\n".join(matches),
        }

    def checkpoint(self, seat: Seat) -> str | None:
        return next((step.id for step in self.thread(seat).checkpoints(1)), None)

    def restart(self) -> None:
        self.scratch.restart()

    def _start(self, seat: Seat, text: str, at: str | None) -> Run:
        thread = self.thread(seat)
        if thread.options.memory != seat.memory:
            thread.configure(memory=seat.memory)
        return thread.start(text, at=at)
