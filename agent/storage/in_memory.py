"""The backend that a restart forgets: MemorySaver, InMemoryStore and a catalogue in RAM."""

import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from langgraph.checkpoint.memory import MemorySaver
from langgraph.store.memory import InMemoryStore
from sqlalchemy import QueuePool, create_engine

from .backend import Backend, strict_serializer
from .migrations import migrate


class _Unshared:
    """No other process can see this storage, so there is nobody to keep out."""

    def acquire(self, *, blocking: bool) -> None:
        pass

    def release(self) -> None:
        pass


@asynccontextmanager
async def open_in_memory() -> AsyncIterator[Backend]:
    with closing(sqlite3.connect(":memory:", check_same_thread=False)) as connection:
        connection.execute("PRAGMA foreign_keys=ON")
        # The database is this one connection, so the pool lends it to one caller at a time.
        catalogue = create_engine(
            "sqlite://",
            creator=lambda: connection,
            poolclass=QueuePool,
            pool_size=1,
            max_overflow=0,
        )
        migrate(catalogue)
        checkpointer = MemorySaver(serde=strict_serializer())
        yield Backend(checkpointer, InMemoryStore(), catalogue, lambda _: _Unshared(), "memory")
