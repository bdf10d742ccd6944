"""Gets the model ready for a thread's next message while the user reads or types.

A local model spends most of a slow turn reading its prompt, or writing a summary. Both can be done
beforehand. Nothing is stored, and any turn cancels this.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from langgraph.runtime import Runtime

from ..background.event_loop import BackgroundLoop, until_idle
from ..background.stop_signal import StopSignal
from ..context import Context, SummaryDraft
from ..errors import ThreadglassError, UnusableReplyError
from ..graphs.builtin import BuiltInAdapter
from ..models.fair_queue import Requester
from ..models.practice.model import PRACTICE
from ..prompts.ahead import draft_summary, read_ahead
from ..threads.runs.runner import Runner
from ..threads.thread import Thread
from .learner import Learner
from .user import User

log = logging.getLogger(__name__)
QUIET_SECONDS = 0.5  # a script that sends one message after another gains nothing
MAX_DRAFTS = 200


@dataclass(frozen=True)
class _Target:
    user: str
    tenant: str
    thread_id: str
    model: str


class Preparer:
    def __init__(
        self,
        loop: BackgroundLoop,
        runner: Runner,
        learner: Learner,
        adapter: BuiltInAdapter,
        open_user: Callable[[str, str], User],
    ) -> None:
        self._loop, self._runner, self._learner = loop, runner, learner
        self._adapter, self._open_user = adapter, open_user
        self._target: _Target | None = None
        self._read: _Target | None = None  # the thread that is in the model's cache
        self._seen: object = None
        self._stop, self._halted = StopSignal(), False
        self._task: asyncio.Task[None] | None = None
        adapter.on_turn = self._follow
        runner.listeners.append(self._reconsider)

    def prepare(self, thread: Thread, model: str, version: object) -> None:
        """For a thread that has been opened. It is prepared again when `version` changes."""

        async def on_the_loop() -> None:
            self._target = target
            self._reconsider()

        account = thread.memories.account
        target = _Target(account.name, account.tenant.name, thread.id, model)
        if (target, version) != self._seen:
            self._seen = target, version
            self._loop.submit(on_the_loop())

    def wait(self) -> None:
        self._loop.call(until_idle(lambda: self._task))

    def forget(self) -> None:
        """Something is being erased, and a draft may hold its words."""
        self._stop.set()
        self._adapter.drafts.clear()

    def halt(self) -> None:
        self._halted = True
        self._stop.set()

    def _follow(self, context: Context) -> None:
        account, model = context.account, context.models.canonical(context.options.model)
        self._target = self._read = _Target(
            account.name, account.tenant.name, context.thread_id, model
        )

    def _reconsider(self) -> None:
        if self._runner.active() or self._halted:
            self._stop.set()
        elif (target := self._target) and target.model != PRACTICE:
            # Work for the same thread goes on: a summary that is half written is worth ending.
            if self._task and self._task.get_name() != str(target):
                self._stop.set()
            if self._stop.is_set():
                self._stop = StopSignal()
            work = self._work(self._task, target, self._stop)
            self._task = asyncio.create_task(work, name=str(target))

    async def _work(
        self, previous: asyncio.Task[None] | None, target: _Target, stop: StopSignal
    ) -> None:
        if previous:
            await asyncio.wait([previous])
        try:
            with suppress(ThreadglassError):  # the turn itself will say what is wrong
                await stop.race(asyncio.sleep(QUIET_SECONDS))
                await stop.race(self._learner.idle())
                await self._prepare(target, stop)
        except Exception:
            log.exception("Preparing a turn failed")

    async def _prepare(self, target: _Target, stop: StopSignal) -> None:
        thread = self._open_user(target.user, target.tenant).thread(target.thread_id)
        record = await asyncio.to_thread(thread.record)
        if record and (record.approval or record.pending):
            return
        head = record.head if record else None
        state = (await asyncio.to_thread(thread.state, head)).messages if head else []
        context = replace(
            await asyncio.to_thread(self._adapter.idle_context, thread, record, target.model),
            stop=stop,
            requester=Requester(background=True),
        )
        has_read = self._read == target
        if (await context.model()).is_metered and not has_read:
            return  # only looking at a thread must cost nothing
        runtime = Runtime(context=context, store=thread.memories.store)
        if record:
            self._read = None  # a summary takes its place there
            async for draft in draft_summary(state, runtime):
                stop.check()
                self._keep(record.key, draft)
            runtime = replace(runtime, context=replace(context, summary_draft=draft))
        with suppress(UnusableReplyError):  # one token is often no word
            await read_ahead(state, runtime, has_read=has_read)
        self._read = target

    def _keep(self, thread_key: str, draft: SummaryDraft | None) -> None:
        drafts = self._adapter.drafts
        drafts.pop(thread_key, None)
        if draft:
            drafts[thread_key] = draft
        for key in [*drafts][:-MAX_DRAFTS]:
            drafts.pop(key, None)
