"""Runs turns on the background loop, so that no click, refresh or closed tab can cut one."""

import asyncio
import logging
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from langchain_core.messages import BaseMessage

from ...approval import NO_LONGER_WAITING
from ...background.activity import current_activity
from ...background.event_loop import BackgroundLoop
from ...errors import (
    ConflictError,
    DamageError,
    GraphError,
    InputError,
    NotFoundError,
    ThreadglassError,
    describe,
)
from ...events import Reply
from ...storage.error_messages import translate_errors
from ..catalogue.checkpoint_row import config_for
from ..catalogue.tables import ThreadTables
from ..catalogue.threads import ThreadRecord
from ..graph_adapter import GraphAdapter
from ..read_state import Snapshot, StateReader
from .outbox import Outbox
from .run import Run
from .thread_lock import ThreadLock

log = logging.getLogger(__name__)
MAX_WAITING = 50

ContextMaker = Callable[[ThreadRecord, Run], Any]


@dataclass(eq=False)
class Runner:
    _loop: BackgroundLoop
    _graph: GraphAdapter
    _tables: ThreadTables
    _reader: StateReader
    _thread_lock: ThreadLock
    outbox: Outbox
    rate_limit: Callable[[int], None] = lambda _: None  # given the id of a profile

    def __post_init__(self) -> None:
        self.listeners: list[Callable[[], None]] = []  # called on the loop, as a run starts or ends
        self._lock = threading.Lock()
        self._halted = False
        self._active: dict[Run, tuple[int | None, Future[None]]] = {}

    def launch(self, record: ThreadRecord, run: Run, make_context: ContextMaker) -> Run:
        """Starts a run. Messages held at an approval run after its answer, or before a new one."""
        at = run.at or record.head
        if run.question is None:
            run = self._start(record, run, make_context)
        if run.question is None or run.declines:
            for held in self.outbox.adopt(record, at, declines=run.declines):
                self._start(record, held, make_context)
        return self._start(record, run, make_context) if run.question else run

    def recover(self, record: ThreadRecord, make_context: ContextMaker) -> ThreadRecord | None:
        """Finishes what a crashed process left half done. A running process is left alone."""
        self._loop.call(self._thread_lock.repair(record))
        if (current := self._tables.threads.reload(record)) and not current.pending:
            for run in self.outbox.adopt(current, adopted=True):
                self._start(current, run, make_context).wait()
            return self._tables.threads.reload(record)
        return current

    def _start(self, record: ThreadRecord, run: Run, make_context: ContextMaker) -> Run:
        if run.question and not self.outbox.has(run.question):
            if len(self.active(record)) >= MAX_WAITING:
                raise InputError(f"{MAX_WAITING} messages are already waiting in this thread.")
            self.outbox.put(record, run, run.question)
        with self._lock:
            ahead = [other for other, (id_, _) in self._active.items() if id_ == record.id]
            if run.question is None and ahead:
                if _is_the_same(run, ahead[-1]):
                    return ahead[-1]
                raise ConflictError("A reply is still being written. Stop it, or wait for it.")
            if self._halted:
                run.stop()
            work = self._execute(record, run, make_context)
            self._active[run] = (record.id, self._loop.submit(self._supervise(run, work)))
        return run

    def dry_run(self, run: Run, context: Any, messages: list[BaseMessage]) -> Run:
        """Run a turn without saving anything."""

        async def work() -> None:
            run.begun = True
            after, _ = await self._graph.stream(run, {}, messages, context, None)
            run.emit(self._graph.reply(after))

        with self._lock:
            self._active[run] = (None, self._loop.submit(self._supervise(run, work())))
        return run

    def active(self, record: ThreadRecord | None = None) -> list[Run]:
        """Running or waiting, in order: in one thread, or in all."""
        with self._lock:
            return [run for run, (id_, _) in self._active.items() if not record or id_ == record.id]

    def stop(self, record: ThreadRecord | None = None) -> None:
        for run in self.active(record):
            run.stop()

    def halt(self) -> None:
        """Stop every run, and each later one as it starts."""
        self._halted = True
        self.stop()

    def wait(self) -> None:
        with self._lock:
            futures = [future for _, future in self._active.values()]
        wait(futures)

    async def _supervise(self, run: Run, work: Coroutine[Any, Any, None]) -> None:
        failure = None
        try:
            self._tell()
            with translate_errors():
                await work
        except ThreadglassError as error:
            failure = error
        except Exception as error:
            log.exception("A turn failed")
            failure = ThreadglassError(describe(error))
        finally:
            with self._lock:
                del self._active[run]
            if run.question:
                self.outbox.let_go(run.question)
            run.finish(failure)
            self._tell()

    def _tell(self) -> None:
        for listener in self.listeners:
            listener()

    async def _execute(self, record: ThreadRecord, run: Run, make_context: ContextMaker) -> None:
        async with self._thread_lock.holding(record) as record:
            if run.answer and (not record.approval or record.approval.id != run.answer.approval):
                raise ConflictError(NO_LONGER_WAITING)
            is_unseen = record.approval and record.approval.id != run.declines
            if run.question and is_unseen and not run.at:
                # This message was sent before the approval appeared, so it waits for the answer.
                await asyncio.to_thread(self.outbox.hold, run.question, record.head or "")
                run.emit(Reply("", record.options.model or "", "waiting"))
                return
            run.at, run.begun = run.at or record.head, True
            base = await self._base(record, run)
            context = await asyncio.to_thread(self._begin, record, run, make_context, base)
            collector = self._reader.collector(base, run.question)
            config = config_for(record.key, run.at)
            run.saved, before = collector.saved, base.messages if base else []
            finish = partial(self._tables.checkpoints.record, record, metadata=run.metadata)
            watching = current_activity.set(run.activity)
            try:
                with translate_errors():
                    stream = self._graph.stream(run, config, before, context, collector)
                    after, approval = await stream
            except Exception as error:
                # A checkpoint is announced before it is saved, so after a fault ask what is there.
                is_the_graphs = isinstance(error, GraphError)
                saved = await self._reader.unrecorded(record, run.saved if is_the_graphs else ())
                problem = None if run.adopted else describe(error)
                # Sending it to a failing graph again would fail again.
                sent = run.question if is_the_graphs else None
                await asyncio.to_thread(finish, saved, problem=problem, sent=sent)
                raise
            finally:
                current_activity.reset(watching)
            saved = run.saved
            if run.signal.is_set():
                saved = await self._reader.unrecorded(record, saved)
            await asyncio.to_thread(finish, saved, approval=approval, sent=run.question)
        reply = self._graph.reply(after)
        run.emit(replace(reply, ending="waiting") if approval else reply)

    async def _base(self, record: ThreadRecord, run: Run) -> Snapshot | None:
        try:
            base = await self._reader.snapshot(record, run.at) if run.at else None
        except (DamageError, NotFoundError):
            if run.question and not run.adopted:  # the sender gets the error, and can send it again
                await asyncio.to_thread(self.outbox.withdraw, run.question)
            raise
        await self._reader.step_past_damage(record, run.at)
        return base

    def _begin(
        self, record: ThreadRecord, run: Run, make_context: ContextMaker, base: Snapshot | None
    ) -> Any:
        if run.question:
            self.outbox.check(record, run.question)
        context = make_context(record, run)
        parts = self._graph.parts(context)
        # After a change of branch, the page offers to undo the old branch's memories.
        left = run.at != record.head or bool(record.left_branch and run.question is None)
        self._tables.threads.begin_run(
            record, parts, base.checkpoint if base else None, last_model=run.model, left_branch=left
        )
        return context


def _is_the_same(run: Run, other: Run) -> bool:
    """Retry, pressed twice or in two tabs, is one retry."""
    asks_the_same = (other.question, other.answer, other.model) == (None, run.answer, run.model)
    return asks_the_same and run.at in (None, other.at)
