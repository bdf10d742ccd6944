"""Reads each message for lasting facts, once, while no reply is being written.

Ollama serves one request at a time, so a new turn cancels the request in flight. The message stays
in the backlog until its facts are saved, so giving way loses nothing.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from langchain_core.messages import BaseMessage, HumanMessage

from .errors import StorageError, ThreadglassError, describe
from .memory.backlog import Backlog, Unread
from .memory.extraction import Fact, extract, instruction
from .memory.learning import is_news, learn
from .memory.record import Source
from .models.registry import ModelInfo
from .request import Prompt, prepare
from .state import new_id
from .stopping import StoppedError, StopSignal
from .storage.backend import Lock
from .storage.faults import explained
from .threads.run import Run
from .threads.services import Services
from .threads.thread import Thread
from .turn import Turn
from .user import User

log = logging.getLogger(__name__)
KNOWN_FACTS = 5


class Learner:
    def __init__(
        self,
        services: Services,
        backlog: Backlog,
        open_user: Callable[[str, str], User],
        lock: Callable[[str], Lock],
    ) -> None:
        self._services = services
        self._backlog = backlog
        self._open_user = open_user
        self._lock = lock("learning")
        self._stop = StopSignal()
        self._task: asyncio.Task[None] | None = None
        self._closed = False
        self.failures = 0  # lets a page notice a new one
        services.runner.on_change = self._reconsider

    def wake(self) -> None:
        """Take up whatever waits, such as what an earlier process left."""

        async def on_the_loop() -> None:
            self._reconsider()

        self._services.loop.call(on_the_loop())

    def unread(self, thread: Thread, message_ids: list[str]) -> dict[str, str | None]:
        """For each message that has not been learned from: why that failed, or None if it waits."""
        record = thread.record()
        return self._backlog.problems(record.id, message_ids) if record else {}

    def try_again(self, thread: Thread) -> None:
        if record := thread.record():
            self._backlog.try_again(record.id)
            self.wake()

    def wait(self) -> None:
        async def until_idle() -> None:
            while self._task and not self._task.done():
                await asyncio.wait([self._task])

        self._services.loop.call(until_idle())

    def close(self) -> None:
        self._closed = True
        self._stop.set()
        self.wait()

    def _reconsider(self) -> None:
        if self._services.runner.active():
            self._stop.set()
        elif not self._closed:
            if self._stop.is_set():
                self._stop = StopSignal()
            self._task = asyncio.create_task(self._work(self._task, self._stop))

    async def _work(self, previous: asyncio.Task[None] | None, stop: StopSignal) -> None:
        if previous:
            await asyncio.wait([previous])
        # Another process is at the same backlog, or the database is away: it can wait.
        with suppress(TimeoutError, StorageError), explained():
            self._lock.acquire(blocking=False)
            await self._work_through(stop)

    async def _work_through(self, stop: StopSignal) -> None:
        try:
            while not stop.is_set() and (unread := await asyncio.to_thread(self._backlog.oldest)):
                try:
                    await self._read(unread, stop)
                except StoppedError:
                    return
                except Exception as error:
                    if not isinstance(error, ThreadglassError):
                        log.exception("Learning failed")
                    await asyncio.to_thread(self._backlog.fail, unread, describe(error))
                    self.failures += 1
        finally:
            self._lock.release()

    async def _read(self, unread: Unread, stop: StopSignal) -> None:
        user = self._open_user(unread.user, unread.tenant)
        thread = user.thread(unread.thread_id)
        facts: list[Fact] = []
        if record := await asyncio.to_thread(thread.record):
            turn = await asyncio.to_thread(thread.turn, record, Run(None, None))
            if turn.may_learn and record.head:
                model = await stop.race(turn.models.describe(turn.model_name))
                state = (await self._services.history.snapshot(record, record.head)).messages
                prompt = await asyncio.to_thread(_prompt, unread, state, user, turn, model)
                facts = await extract(
                    prompt.messages, prompt.tools, unread.text, turn.models, model, stop
                )
        await asyncio.to_thread(self._save, unread, facts, user)

    def _save(self, unread: Unread, facts: list[Fact], user: User) -> None:
        memories = user.memories
        with memories.store.changing():
            # The thread, or a memory that this message states, may have been deleted meanwhile.
            if facts and (current := self._backlog.reload(unread)):
                for fact in facts:
                    source = Source("learned", unread.thread_id, unread.message_id, fact.quote)
                    if is_news(memories, fact.fact, current):
                        learn(memories, fact.fact, source, fact.replaces)
            self._backlog.remove(unread)


def _prompt(
    unread: Unread, state: list[BaseMessage], user: User, turn: Turn, model: ModelInfo
) -> Prompt:
    """The chat's own prompt with one more message, so Ollama's cache of it survives."""
    found = user.memories.search(unread.text, KNOWN_FACTS, wait=False)
    known = [memory for memory in found if memory.owner == user.memories.owner()]
    ask = HumanMessage(instruction(unread.text, known), id=new_id())
    return prepare([*state, ask], {}, turn, model)
