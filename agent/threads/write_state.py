"""Changes a stored thread without running the graph: edits, forks, imports and deletion."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from langchain_core.messages import BaseMessage
from langgraph.graph import START
from langgraph.types import Overwrite
from sqlalchemy import ColumnElement

from ..background.event_loop import BackgroundLoop, no_tracing
from ..errors import ConflictError
from ..messages.notes import fold_of, with_notes
from ..storage.backend import Backend
from ..storage.error_messages import translate_errors
from ..thread_options import ThreadOptions
from .base import ThreadBase
from .catalogue.checkpoint_row import CheckpointCollector, NewCheckpoint, config_for
from .catalogue.tables import ThreadTables
from .catalogue.threads import ThreadRecord
from .graph_adapter import GraphAdapter
from .langgraph_internals import AS_INPUT, with_known_parent
from .read_state import Snapshot, StateReader, Transcript
from .runs.runner import Runner
from .runs.thread_lock import ThreadLock


@dataclass
class ThreadWriter:
    _loop: BackgroundLoop
    _adapter: GraphAdapter
    _tables: ThreadTables
    _reader: StateReader
    _lock: ThreadLock
    _runner: Runner
    backend: Backend

    def write_state(
        self,
        record: ThreadRecord,
        parent: Snapshot | NewCheckpoint | None,
        update: Any,
        messages: Sequence[BaseMessage],
        node: str,
        saver: Any = None,
    ) -> NewCheckpoint:
        """Writes a child of `parent`. Its state, after `update`, must be `messages`. It waits
        for the loop, so call it from another thread."""
        schema, is_input = self._adapter.schema, node == "input"
        as_node, following = AS_INPUT, [START]
        if not is_input:
            as_node, following = self._adapter.as_node(node, messages)
        before, known = (parent.checkpoint, parent.messages) if parent else (None, [])
        saver = saver or self.backend.checkpointer
        graph = with_known_parent(self._adapter.graph, saver, schema.messages_key, known)
        config = config_for(record.key, before.id if before else None)
        with no_tracing(), translate_errors():
            config = graph.update_state(config, {schema.messages_key: update}, as_node)
        collector = CheckpointCollector(before, known, schema.approval_node)
        step = {"step": before.step + 1 if before else -is_input}
        collector.follow(config["configurable"]["checkpoint_id"], step, following, messages, node)
        return collector.saved[0]

    def rewrite(self, record: ThreadRecord, at: str, messages: Sequence[BaseMessage]) -> str:
        """Make `messages` the whole state, on a new branch from `at`. Returns its checkpoint."""

        async def write() -> str:
            async with self._lock.holding(record):
                parent = await self._reader.snapshot(record, at)
                await self._reader.step_past_damage(record, at)
                begin = self._tables.threads.begin_run
                await asyncio.to_thread(begin, record, {}, last_model=None, left_branch=True)
                update = Overwrite(list(messages))
                saved = await asyncio.to_thread(
                    self.write_state, record, parent, update, messages, "update"
                )
                await asyncio.to_thread(self._tables.checkpoints.record, record, [saved])
            return saved.checkpoint.id

        return self._loop.call(write())

    def write_with(self, record: ThreadRecord, write: Callable[[], Awaitable[object]]) -> None:
        """Lets `write` add checkpoints in its own way, and then lists them in the catalogue."""

        async def locked() -> None:
            async with self._lock.holding(record):
                await asyncio.to_thread(self._tables.threads.begin_run, record, {})
                finish = partial(self._tables.checkpoints.record, record)
                try:
                    await write()
                except Exception:
                    await asyncio.to_thread(finish, [], approval=record.approval)  # it still waits
                    raise
                await asyncio.to_thread(finish, await self._reader.unrecorded(record))

        self._loop.call(locked())

    def switch(self, record: ThreadRecord, turn: int) -> None:
        async def move() -> None:
            async with self._lock.holding(record) as current:
                await asyncio.to_thread(self._tables.turns.switch, current, turn)

        self._loop.call(move())

    @contextmanager
    def creating(
        self, thread: ThreadBase, options: ThreadOptions, title: str
    ) -> Iterator[ThreadRecord]:
        """Makes a hidden thread. Unless the caller reveals it, it is removed again."""
        profile, held = thread.memories.account.ensure(), AsyncExitStack()
        taken = ConflictError(f"There is already a thread called {thread.id}.")
        if thread.record():
            raise taken
        lock = self._lock.lock(profile.scope.thread_key(thread.id))
        self._loop.call(held.enter_async_context(lock))
        record = None
        try:
            record = self._tables.threads.create(profile, thread.id, options, title, hidden=True)
            if record is None:
                raise taken
            yield record
        finally:
            self._loop.call(held.aclose())
            if record:
                self._loop.call(self._lock.repair(record))

    def copy_chat(self, source: ThreadRecord, transcript: Transcript, target: ThreadRecord) -> None:
        """A full copy. It shares no checkpoint with its source, so it outlives it."""
        chat = list(transcript.messages)
        self._tables.threads.begin_run(target, self._tables.threads.parts(source))
        saved = [self.write_state(target, None, chat, chat, "copy")]
        if summary := transcript.summary:
            fold = fold_of(summary) | {"checkpoint": saved[0].checkpoint.id}
            live = [with_notes(summary, fold=fold), *chat[fold["count"] :]]
            saved.append(self.write_state(target, saved[0], Overwrite(live), live, "copy"))
        self._tables.checkpoints.record(target, saved, copied=True)

    def clear(self, record: ThreadRecord) -> None:
        self._runner.stop(record)
        self._loop.call(self._lock.clear(record))

    def delete(self, record: ThreadRecord, *only_if: ColumnElement[bool]) -> bool:
        if not self._tables.threads.hide(record, *only_if):
            return False
        self._runner.stop(record)  # a run that went on would write the thread back
        self._loop.call(self._lock.repair(record, wait=True))
        return True

    def repair_all(self) -> None:
        for record in self._tables.threads.unsettled():
            self._loop.call(self._lock.repair(record))
