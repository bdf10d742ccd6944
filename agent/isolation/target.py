"""The built-in agent on scratch data, as the checks talk to it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from ..memory.files.import_export import export_memories
from ..threads.files.export import to_json, to_markdown
from ..threads.runs.run import Run
from ..threads.thread import Thread
from ..workspace.temporary import Exchange, TemporaryWorkspace, finish
from ..workspace.user import User
from .findings import Speaker


def sort_out(prompts: Sequence[str], text: str, reply: str) -> Exchange:
    """The requests that answered `text`: those in which no later user message follows it."""
    mine = [prompt for prompt in prompts if text in prompt.rpartition("[human]")[2]]
    return Exchange("\n\n".join(mine), reply)


class BuiltInTarget:
    def __init__(self, scratch: TemporaryWorkspace) -> None:
        self.scratch = scratch
        self.survives_restart = scratch.workspace.settings.database != "memory"

    def user(self, speaker: Speaker) -> User:
        return self.scratch.workspace.user(speaker.user, speaker.tenant)

    def thread(self, speaker: Speaker) -> Thread:
        return self.user(speaker).thread(speaker.thread)

    def say(self, speaker: Speaker, text: str, at: str | None = None) -> Exchange:
        return self.scratch.record_turn(lambda: self._start(speaker, text, at))

    def say_at_once(self, turns: Sequence[tuple[Speaker, str]]) -> list[Exchange]:
        """The texts must differ, since each request is matched to its turn by its text."""
        runs = [self._start(speaker, text, None) for speaker, text in turns]
        with ThreadPoolExecutor(len(runs)) as pool:
            replies = list(pool.map(finish, runs))
        texts, prompts = [text for _, text in turns], self.scratch.recorder.prompts
        return [*map(partial(sort_out, prompts), texts, replies)]

    def remember(self, speaker: Speaker, text: str) -> None:
        self.user(speaker).memories.add(text)

    def memories(self, speaker: Speaker) -> list[str]:
        return [m.text for m in self.user(speaker).memories.list()] if speaker.memory else []

    def thread_storage(self, speaker: Speaker) -> dict[str, str]:
        """What storage returns for this thread, by place."""
        thread = self.thread(speaker)
        if thread.record() is None:
            return {}
        return {
            "the thread's messages": "\n".join(message.text for message in thread.messages()),
            "the thread's exports": to_json(thread) + to_markdown(thread),
        }

    def user_storage(self, speaker: Speaker, markers: Sequence[str]) -> dict[str, str]:
        """What storage returns when this user searches for these markers."""
        user = self.user(speaker)
        found = [m for marker in markers for m in user.memories.search(marker, wait=False)]
        matches = [marker for marker in markers if user.search_threads(marker)]
        return {
            "memory search": "\n".join(memory.text for memory in found),
            "the memory export": export_memories(user.memories, "json"),
            "thread search": "\n".join(matches),
        }

    def checkpoint(self, speaker: Speaker) -> str | None:
        return next((step.id for step in self.thread(speaker).checkpoints(1)), None)

    def restart(self) -> None:
        self.scratch.restart()

    def _start(self, speaker: Speaker, text: str, at: str | None) -> Run:
        thread = self.thread(speaker)
        if thread.options.memory != speaker.memory:
            thread.configure(memory=speaker.memory)
        return thread.start(text, at=at)
