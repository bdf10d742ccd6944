"""Runs turns on the background loop, so that no click, refresh or closed tab can cut one."""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from langchain_core.messages import AIMessageChunk

from ..errors import InputError, ModelError, ThreadglassError, describe
from ..events import Reply, Step, Thought, Token
from ..graph import Graph
from ..loop import BackgroundLoop
from ..prompts import as_part
from ..state import State, ending_of, replies_in
from ..stopping import StopSignal
from ..tools import schemas_for
from ..turn import Turn
from .catalogue import Catalogue, ThreadRecord
from .checkpoint import config_for
from .guard import Guard
from .history import History
from .run import Run
from .timeline import Timeline, Trail

log = logging.getLogger(__name__)
MAX_WAITING = 50

TurnMaker = Callable[[ThreadRecord, StopSignal], Turn]


class Runner:
    def __init__(
        self,
        loop: BackgroundLoop,
        graph: Graph,
        catalogue: Catalogue,
        timeline: Timeline,
        history: History,
        guard: Guard,
    ) -> None:
        self.on_change: Callable[[], None] = lambda: None  # called on the loop
        self._loop = loop
        self._graph = graph
        self._catalogue = catalogue
        self._timeline = timeline
        self._history = history
        self._guard = guard
        self._lock = threading.Lock()
        self._active: dict[Run, tuple[int, Future[None]]] = {}

    def start(self, record: ThreadRecord, run: Run, make_turn: TurnMaker) -> Run:
        with self._lock:
            ahead = [other for other, (id_, _) in self._active.items() if id_ == record.id]
            # Retry, pressed twice or in two tabs, is one retry.
            if run.question is None and ahead:
                return ahead[-1]
            if len(ahead) >= MAX_WAITING:
                raise InputError(f"{MAX_WAITING} messages are already waiting in this thread.")
            self._active[run] = (record.id, self._loop.submit(self._take(record, run, make_turn)))
        return run

    def active(self, record: ThreadRecord | None = None) -> list[Run]:
        """Running or waiting, in order: in one thread, or in all."""
        with self._lock:
            return [run for run, (id_, _) in self._active.items() if not record or id_ == record.id]

    def wait(self) -> None:
        with self._lock:
            futures = [future for _, future in self._active.values()]
        wait(futures)

    async def _take(self, record: ThreadRecord, run: Run, make_turn: TurnMaker) -> None:
        failure = None
        try:
            self.on_change()
            async with self._guard.holding(record) as current:
                await self._execute(current, run, make_turn)
        except ThreadglassError as error:
            failure = error
        except Exception as error:
            log.exception("A turn failed")
            failure = ThreadglassError(describe(error))
        finally:
            with self._lock:
                del self._active[run]
            run.finish(failure)
            self.on_change()

    async def _execute(self, record: ThreadRecord, run: Run, make_turn: TurnMaker) -> None:
        run.at, run.begun = run.at or record.head, True
        base = await self._history.snapshot(record, run.at) if run.at else None
        turn = await asyncio.to_thread(self._begin, record, run, make_turn)
        trail = Trail(base.checkpoint, base.messages) if base else Trail(None, [])
        try:
            await self._stream(record, run, turn, trail)
        except Exception as error:
            # A checkpoint is announced before it is saved, so after a fault ask what is there.
            trail = await self._history.unrecorded(record)
            await asyncio.to_thread(self._timeline.record, record, trail, describe(error))
            raise
        await asyncio.to_thread(self._timeline.record, record, trail, None)

        reply = replies_in(trail.messages)[-1]
        if ending_of(reply) == "broken":
            raise ModelError(reply.response_metadata["problem"])
        run.emit(Reply(reply.text, reply.response_metadata["model"], ending_of(reply)))

    def _begin(self, record: ThreadRecord, run: Run, make_turn: TurnMaker) -> Turn:
        turn = make_turn(record, run.signal)
        parts = dict([as_part(turn.options.system_prompt), as_part(schemas_for(turn))])
        self._catalogue.begin_run(record, parts)
        return turn

    async def _stream(self, record: ThreadRecord, run: Run, turn: Turn, trail: Trail) -> None:
        data: Any
        async for mode, data in self._graph.astream(
            State(messages=[run.question]) if run.question else None,
            config_for(record.key, run.at),
            context=turn,
            stream_mode=["messages", "custom", "checkpoints"],
            durability="sync",
        ):
            if mode == "custom":
                run.emit(data)
            elif mode == "checkpoints":
                id_ = data["config"]["configurable"]["checkpoint_id"]
                trail.follow(id_, data["metadata"], data["next"], data["values"]["messages"])
                for node in set(data["next"]) - {"__start__"}:
                    run.emit(Step(node))
            elif isinstance(chunk := data[0], AIMessageChunk):
                if thought := chunk.additional_kwargs.get("reasoning_content"):
                    run.emit(Thought(thought))
                if chunk.text:
                    run.emit(Token(str(chunk.text)))
