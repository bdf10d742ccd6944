"""One writer per thread, across tabs and processes, and repair after one that died.

LangGraph locks nothing: of two runs at once, one answer would vanish.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from ...errors import GraphError, NotFoundError
from ...storage.backend import Backend
from ..catalogue.checkpoint_row import NewCheckpoint
from ..catalogue.tables import ThreadTables
from ..catalogue.threads import ThreadRecord
from ..read_state import UNREADABLE, StateReader

RETRY_SECONDS = 0.05


@dataclass
class ThreadLock:
    _backend: Backend
    _tables: ThreadTables
    _reader: StateReader
    _queues: WeakValueDictionary[str, asyncio.Lock] = field(default_factory=WeakValueDictionary)

    @asynccontextmanager
    async def lock(self, key: str, *, wait: bool = True) -> AsyncIterator[None]:
        """First come, first served."""
        queue = self._queues.setdefault(key, asyncio.Lock())
        if queue.locked() and not wait:
            raise TimeoutError
        async with queue:
            lock = self._backend.lock(key)
            while True:
                try:
                    lock.acquire(blocking=False)
                    break
                except TimeoutError:
                    if not wait:
                        raise
                    await asyncio.sleep(RETRY_SECONDS)
            try:
                yield
            finally:
                lock.release()

    @asynccontextmanager
    async def holding(
        self, record: ThreadRecord, *, wait: bool = True
    ) -> AsyncIterator[ThreadRecord]:
        """Takes the lock, repairs what a crash left, and yields the thread's current row."""
        async with self.lock(record.key, wait=wait):
            yield await self._repaired(record)

    async def clear(self, record: ThreadRecord) -> None:
        async with self.holding(record):
            await asyncio.to_thread(self._tables.threads.change, record, pending="clear")
            await self._repaired(record)

    async def repair(self, record: ThreadRecord, *, wait: bool = False) -> None:
        """Finish what was left half done, unless someone is still at it."""
        with suppress(TimeoutError, NotFoundError, GraphError):  # a broken graph can wait
            async with self.holding(record, wait=wait):
                pass

    async def _repaired(self, record: ThreadRecord) -> ThreadRecord:
        current = await asyncio.to_thread(self._tables.threads.reload, record)
        if current and current.pending == "run":
            saved: list[NewCheckpoint] = []
            # Damage must not keep the workspace from opening. Reading the thread reports it.
            with suppress(*UNREADABLE):
                saved = await self._reader.unrecorded(current)
            await asyncio.to_thread(self._tables.checkpoints.record, current, saved)
            current = await asyncio.to_thread(self._tables.threads.reload, record)
        if current and current.pending == "clear":
            await self._backend.checkpointer.adelete_thread(current.key)
            await asyncio.to_thread(self._tables.threads.empty, current)
            current = await asyncio.to_thread(self._tables.threads.reload, record)
        if current and current.pending == "delete":
            await self._backend.checkpointer.adelete_thread(current.key)
            await asyncio.to_thread(self._tables.threads.remove, current)
            current = None
        if current is None:
            raise NotFoundError(f"The thread {record.thread_id} has been deleted.")
        return current
