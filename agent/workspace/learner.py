"""Reads each message for lasting facts, once, while no reply is being written.

Ollama serves one request at a time, so a new turn cancels the request in flight. The message stays
in the queue until its facts are saved, so nothing is lost.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from langchain_core.messages import BaseMessage

from ..background.event_loop import BackgroundLoop, until_idle
from ..background.stop_signal import StoppedError, StopSignal
from ..errors import StorageError, ThreadglassError, describe
from ..memory.learning.queue import LearningQueue, QueuedMessage
from ..memory.learning.save import UserMessage, learn
from ..memory.memory import Source
from ..models.fair_queue import Requester
from ..prompts.request import judge_for
from ..storage.backend import Lock
from ..storage.error_messages import translate_errors
from ..threads.runs.run import Run
from ..threads.runs.runner import Runner
from ..threads.thread import Thread
from .user import User

log = logging.getLogger(__name__)

# One whole transcript, by its last checkpoint. Reading it for each message of a backlog would take
# a time that grows with the square of the thread's length.
Folded = dict[str, dict[str | None, BaseMessage]]


class Learner:
    def __init__(
        self,
        loop: BackgroundLoop,
        runner: Runner,
        queue: LearningQueue,
        open_user: Callable[[str, str], User],
        lock: Callable[[str], Lock],
    ) -> None:
        self._loop, self._runner, self._queue, self._open_user = loop, runner, queue, open_user
        self._lock = lock("learning")
        self._stop = StopSignal()
        self._task: asyncio.Task[None] | None = None
        self._halted = False
        self._folded: Folded = {}
        self.failures = 0  # lets a page notice a new one
        runner.listeners.append(self._reconsider)

    def wake(self) -> None:
        """Take up whatever waits, such as what an earlier process left."""

        async def on_the_loop() -> None:
            self._reconsider()

        self._loop.call(on_the_loop())

    def unread(self, thread: Thread, message_ids: list[str]) -> dict[str, str | None]:
        """For each message that has not been learned from: why that failed, or None if it waits."""
        record = thread.record()
        return self._queue.problems(record.id, message_ids) if record else {}

    def try_again(self, thread: Thread) -> None:
        if record := thread.record():
            self._queue.try_again(record.id)
            self.wake()

    def wait(self) -> None:
        self._loop.call(self.idle())

    async def idle(self) -> None:
        await until_idle(lambda: self._task)

    def halt(self) -> None:
        self._halted = True
        self._stop.set()

    def _reconsider(self) -> None:
        if self._runner.active():
            self._stop.set()
        elif not self._halted:
            if self._stop.is_set():
                self._stop = StopSignal()
            self._task = asyncio.create_task(self._work(self._task, self._stop))

    async def _work(self, previous: asyncio.Task[None] | None, stop: StopSignal) -> None:
        if previous:
            await asyncio.wait([previous])
        # If another process is already learning, or the database is down, this can wait.
        with suppress(TimeoutError, StorageError), translate_errors():
            self._lock.acquire(blocking=False)
            await self._work_through(stop)

    async def _work_through(self, stop: StopSignal) -> None:
        try:
            while not stop.is_set() and (unread := await asyncio.to_thread(self._queue.oldest)):
                try:
                    await self._read(unread, stop)
                except StoppedError:
                    return
                except Exception as error:
                    if not isinstance(error, ThreadglassError):
                        log.exception("Learning failed")
                    await asyncio.to_thread(self._queue.fail, unread, describe(error))
                    self.failures += 1
        finally:
            self._folded.clear()
            self._lock.release()

    async def _read(self, unread: QueuedMessage, stop: StopSignal) -> None:
        user = self._open_user(unread.user, unread.tenant)
        thread, memories = user.thread(unread.thread_id), user.memories
        is_wanted = partial(self._is_wanted, unread, thread)
        found = await asyncio.to_thread(_find, unread, thread, self._folded)
        if found is None or not await asyncio.to_thread(is_wanted):
            await asyncio.to_thread(self._queue.remove, unread)
            return

        said, state = found
        context = await asyncio.to_thread(lambda: thread.context(thread.existing(), Run()))
        context = replace(context, stop=stop, requester=Requester(background=True))
        judge = await judge_for(said.earlier, context, memories.store)
        must_ask = context.options.policy("remember") == "ask"
        await learn(said, memories, judge, must_ask=must_ask, is_wanted=is_wanted)
        await asyncio.to_thread(self._queue.remove, unread)
        if await asyncio.to_thread(self._queue.oldest) is None:
            await (await judge_for(state, context, memories.store)).restore_cache()

    def _is_wanted(self, unread: QueuedMessage, thread: Thread) -> bool:
        """The thread may have been deleted, or learning switched off, while the model worked."""
        record = self._queue.reload(unread) and thread.record()
        return bool(record and thread.may_learn(record.options))


def _find(
    unread: QueuedMessage, thread: Thread, folded: Folded
) -> tuple[UserMessage, list[BaseMessage]] | None:
    """The message, and the thread's state. None if it was edited away, or the tool has read it."""
    record, memories = thread.record(), thread.memories
    if not (record and record.head) or memories.learned_from(unread.message_id) is not None:
        return None
    source = Source("learned", unread.thread_id, unread.message_id)
    state = thread.state(record.head).messages
    for position, message in enumerate(state):
        if (message.id, message.text) == (unread.message_id, unread.text):
            return UserMessage(message, state[:position], source), state
    if record.head not in folded:  # a summary may stand for it by now
        folded.clear()
        folded[record.head] = {each.id: each for each in thread.transcript(at=record.head).messages}
    old = folded[record.head].get(unread.message_id)
    return (UserMessage(old, [], source), state) if old and old.text == unread.text else None
