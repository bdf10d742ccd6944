"""Runs turns on the background loop, so that no click, refresh or closed tab can cut one."""

import asyncio
import logging
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from functools import partial
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langgraph.types import Command

from ...approval import NO_LONGER_WAITING, declined
from ...background.event_loop import BackgroundLoop
from ...context import Context
from ...errors import (
    ConflictError,
    DamageError,
    InputError,
    NotFoundError,
    ThreadglassError,
    describe,
)
from ...events import Reply
from ...graph import Graph
from ...prompts.rendering import as_part
from ...state import State
from ...storage.error_messages import translate_errors
from ...text.prompt_text import LAYOUT
from ...tools import schemas_for
from ..catalogue.checkpoint_row import CheckpointCollector, config_for
from ..catalogue.checkpoints import CheckpointTable
from ..catalogue.threads import ThreadRecord, ThreadTable
from ..read_state import Snapshot, StateReader
from .outbox import Outbox
from .run import Run
from .stream_to_events import stream_turn
from .thread_lock import ThreadLock

log = logging.getLogger(__name__)
MAX_WAITING = 50

TurnMaker = Callable[[ThreadRecord, Run], Context]


class Runner:
    def __init__(
        self,
        loop: BackgroundLoop,
        graph: Graph,
        catalogue: ThreadTable,
        steps: CheckpointTable,
        history: StateReader,
        guard: ThreadLock,
        outbox: Outbox,
    ) -> None:
        self.on_change: Callable[[], None] = lambda: None  # called on the loop
        self._loop = loop
        self._graph = graph
        self._catalogue = catalogue
        self._steps = steps
        self._history = history
        self._guard = guard
        self._outbox = outbox
        self._lock = threading.Lock()
        self._halted = False
        self._active: dict[Run, tuple[int | None, Future[None]]] = {}

    def start(self, record: ThreadRecord, run: Run, make_turn: TurnMaker) -> Run:
        if run.question and not self._outbox.has(run.question):
            if len(self.active(record)) >= MAX_WAITING:
                raise InputError(f"{MAX_WAITING} messages are already waiting in this thread.")
            self._outbox.put(record, run, run.question)
        with self._lock:
            ahead = [other for other, (id_, _) in self._active.items() if id_ == record.id]
            if run.question is None and ahead:
                if _is_the_same(run, ahead[-1]):
                    return ahead[-1]
                raise ConflictError("A reply is still being written. Stop it, or wait for it.")
            if self._halted:
                run.stop()
            work = self._execute(record, run, make_turn)
            self._active[run] = (record.id, self._loop.submit(self._supervise(run, work)))
        return run

    def dry_run(self, run: Run, turn: Context, messages: list[BaseMessage]) -> Run:
        """Run a turn on a copy of the graph that has no checkpointer, and so saves nothing."""

        async def work() -> None:
            run.begun = True
            graph = self._graph.copy({"checkpointer": None})
            outcome = await stream_turn(graph, State(messages=messages), {}, run, turn, None)
            run.emit(outcome.reply())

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
            self.on_change()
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
                self._outbox.let_go(run.question)
            run.finish(failure)
            self.on_change()

    async def _execute(self, record: ThreadRecord, run: Run, make_turn: TurnMaker) -> None:
        async with self._guard.holding(record) as record:
            if run.answer and (not record.approval or record.approval.id != run.answer.approval):
                raise ConflictError(NO_LONGER_WAITING)
            is_unseen = record.approval and record.approval.id != run.declines
            if run.question and is_unseen and not run.at:
                # Its sender has not seen that approval, so it must not decline it.
                await asyncio.to_thread(self._outbox.hold, run.question, record.head or "")
                run.emit(Reply("", record.options.model or "", "waiting"))
                return
            run.at, run.begun = run.at or record.head, True
            base = await self._base(record, run)
            turn = await asyncio.to_thread(self._begin, record, run, make_turn, base)
            collector = (
                CheckpointCollector(base.checkpoint, base.messages)
                if base
                else CheckpointCollector(None, [])
            )
            config, start = config_for(record.key, run.at), _input(run, base)
            finish = partial(self._steps.record, record, metadata=run.metadata)
            try:
                with translate_errors():
                    outcome = await stream_turn(self._graph, start, config, run, turn, collector)
            except Exception as error:
                # A checkpoint is announced before it is saved, so after a fault ask what is there.
                saved = (await self._history.unrecorded(record)).saved
                problem = None if run.adopted else describe(error)
                await asyncio.to_thread(finish, saved, problem=problem)
                raise
            await asyncio.to_thread(
                finish, collector.saved, approval=outcome.approval, sent=run.question
            )
        run.emit(outcome.reply())

    async def _base(self, record: ThreadRecord, run: Run) -> Snapshot | None:
        try:
            base = await self._history.snapshot(record, run.at) if run.at else None
        except (DamageError, NotFoundError):
            if run.question and not run.adopted:  # its sender is there to hear that it was refused
                await asyncio.to_thread(self._outbox.withdraw, run.question)
            raise
        await self._history.step_past_damage(record, run.at)
        return base

    def _begin(
        self, record: ThreadRecord, run: Run, make_turn: TurnMaker, base: Snapshot | None
    ) -> Context:
        if run.question:
            self._outbox.check(record, run.question)
        turn = make_turn(record, run)
        parts = dict(
            [as_part(turn.options.system_prompt), as_part(schemas_for(turn)), as_part(LAYOUT)]
        )
        # A turn that only goes on still owes the answer about a branch that it left.
        left = run.at != record.head or bool(record.left_branch and run.question is None)
        self._catalogue.begin_run(
            record, parts, base.checkpoint if base else None, last_model=run.model, left_branch=left
        )
        return turn


def _is_the_same(run: Run, other: Run) -> bool:
    """Retry, pressed twice or in two tabs, is one retry."""
    asks_the_same = (other.question, other.answer, other.model) == (None, run.answer, run.model)
    return asks_the_same and run.at in (None, other.at)


def _input(run: Run, base: Snapshot | None) -> State | Command[Any] | None:
    """None tells LangGraph to go on from the checkpoint as it is."""
    if run.answer:
        return Command(resume={run.answer.approval: run.answer.decisions})
    if run.question is None:
        return None
    # A new message drops an interrupt without a word, and would leave its calls unanswered.
    last = base.messages[-1] if base and base.messages else None
    open_calls = last.tool_calls if isinstance(last, AIMessage) else []
    results = [declined(call, "They sent another message instead.") for call in open_calls]
    return State(messages=[*results, run.question])
